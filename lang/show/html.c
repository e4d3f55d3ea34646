#include "lang/show/html.h"

#include "lang/show/printer.h"
#include "lang/show/working.h"
#include "lang/value/collections.h"
#include "runtime/formats/slice.h"

enum { END_ROWS = 20 };

// These classes keep both generations of MathJax from taking a user's dollar signs for a formula.
#define NO_MATH "class=\"tex2jax_ignore mathjax_ignore\""

static void append_escaped(Text *out, const char *text, size_t length) {
    for (const char *end = text + length; text < end; text++) {
        if (strchr("<>&\"", *text))
            text_printf(out, "&#%d;", *text);
        else
            text_append_char(out, *text);
    }
}

static void append_element(Text *out, const char *tag, const char *style, const char *text) {
    text_printf(out, "<%s style=\"%s\">", tag, style);
    append_escaped(out, text, strlen(text));
    text_printf(out, "</%s>", tag);
}

static void append_text_cell(Text *out, const char *tag, const char *text) {
    append_element(out, tag, "text-align:left;white-space:pre-wrap", *text ? text : "\"\"");
}

static bool append_cell(Context *context, Text *out, Value value, NumberLook look) {
    if (is_text(value)) {
        append_text_cell(out, "td", value.string->text);
        return true;
    }
    SCOPED(Text) text = {0};
    if (!print_item(&(Printer){context, &text, .shortens = true, .budget = SIZE_MAX, .look = look}, value))
        return false;
    append_element(out, "td", "text-align:right", text_string(&text));
    return text_check(context, &text);
}

static bool append_row(Context *context, Text *out, const Table *table, size_t row, NumberLook look) {
    text_append(out, "<tr>");
    if (table->rows)
        append_text_cell(out, "th", names_text(table->rows, (uint32_t)row));
    else
        text_printf(out, "<th>%zu</th>", table->first_position + row);
    for (size_t column = 0; column < table_column_count(table); column++)
        if (!append_cell(context, out, table_cell(table, row, column), look))
            return false;
    text_append(out, "</tr>\n");
    return keep_going(context);
}

// Each heading stands on the same side as the first cell below it.
static void append_header(Text *out, const Table *table) {
    text_append(out, "<thead><tr><th></th>");
    for (uint32_t column = 0; column < table_column_count(table); column++) {
        if (table->row_count > 0 && is_text(table_cell(table, 0, column)))
            append_text_cell(out, "th", names_text(table->columns, column));
        else
            append_element(out, "th", "text-align:right", names_text(table->columns, column));
    }
    text_append(out, "</tr></thead>\n");
}

static bool append_table(Context *context, Text *out, const Table *table, bool is_whole) {
    NumberLook look = table_look(table);
    text_append(out, "<table " NO_MATH ">\n");
    append_header(out, table);
    text_append(out, "<tbody>\n");
    for (size_t row = 0; row < table->row_count; row++) {
        if (!is_whole && row == END_ROWS && table->row_count > MAX_HTML_ROWS) {
            row = table->row_count - END_ROWS;
            text_printf(out, "<tr><td colspan=\"%zu\">… %zu more rows</td></tr>\n",
                        table_column_count(table) + 1, row - END_ROWS);
        }
        if (!append_row(context, out, table, row, look))
            return false;
    }
    text_append(out, "</tbody></table>");
    return true;
}

// Sentences become paragraphs. The indented equations and tables, and the result, keep their columns.
static bool append_working(Context *context, Text *out, Value working) {
    SCOPED(Text) plain = {0};
    if (!show_value(context, &plain, working, SHOW_PRINTED))
        return false;
    text_append(out, "<div " NO_MATH ">\n");
    bool in_block = false;
    bool in_result = false;
    for (const char *rest = text_string(&plain); *rest;) {
        Slice line = slice_take_line(&rest);
        in_result |= slice_starts_with(line, "Result:");
        bool is_aligned = in_result || line.text[0] == ' ';
        if (is_aligned != in_block)
            text_append(out, is_aligned ? "<pre>" : "</pre>\n");
        in_block = is_aligned;
        text_append(out, is_aligned ? "" : "<p>");
        append_escaped(out, line.text, line.length);
        text_append(out, is_aligned ? "\n" : "</p>\n");
    }
    text_append(out, in_block ? "</pre></div>" : "</div>");
    return true;
}

static bool append_shown_table(Context *context, Text *out, Value owned, bool is_whole) {
    SCOPED(Value) table = owned;
    return !is_failed(table) && append_table(context, out, table.table, is_whole) && text_check(context, out);
}

bool append_html(Context *context, Text *out, Value value) {
    if (value.type == VALUE_TABLE)
        return append_shown_table(context, out, table_as_shown(context, value.table), false);
    return !working_latex(value) || (append_working(context, out, value) && text_check(context, out));
}

bool append_whole_html(Context *context, Text *out, Value value) {
    if (value.type == VALUE_TABLE || value.type == VALUE_MAP || value.type == VALUE_SAMPLE)
        return append_shown_table(context, out, value_as_table(context, value), true);
    if (working_latex(value))
        return append_html(context, out, value);
    SCOPED(Text) text = {0};
    bool is_shown = print_item(&(Printer){context, &text, false, SIZE_MAX, LOOK_READABLE}, value);
    append_escaped(out, text_string(&text), text.length);
    return is_shown && text_check(context, &text) && text_check(context, out);
}
