#include "lang/show/latex.h"

#include "lang/show/show.h"
#include "lang/show/working.h"
#include "lang/value/collections.h"
#include "runtime/formats/latex_text.h"
#include "runtime/formats/pictures/tikz.h"

// A longer numeral would run off the page, and TeX allows only 255 groups inside one another.
enum { MAX_NUMERAL_LENGTH = 160, MAX_DEPTH = 30 };

// The rows are spread so that fractions do not touch. The columns and a closing brace follow the opening.
#define BEGIN_TABULAR "{\\renewcommand{\\arraystretch}{1.3}%\n\\begin{tabular}{"
#define END_TABULAR "\\end{tabular}}"

typedef struct {
    Context *context;
    Text *out;
    int depth;
} LatexWriter;

static bool write_item(LatexWriter *writer, Value value);

static void append_formula(Text *out, Number number) {
    SCOPED(Text) numeral = {0};
    number_append(&numeral, number, STYLE_SHOWN);
    if (numeral.length > MAX_NUMERAL_LENGTH) {
        text_append(out, "{\\approx}");
        text_truncate(&numeral, 0);
        number_append(&numeral, number_to_float(number), STYLE_SHOWN);
    }
    out->failed |= numeral.failed;
    latex_append_numeral(out, text_string(&numeral), FRACTION_USUAL);
}

// Among other things, empty text is the empty word, and a blank cell would hide it.
static void append_name(Text *out, const char *text) {
    latex_append_text(out, *text ? text : "ε");
}

static bool write_list(LatexWriter *writer, const List *list) {
    text_append(writer->out, "{[}");
    for (size_t i = 0; i < list->count; i++) {
        if (i > 0)
            text_append(writer->out, i % 8 == 0 ? ",\n" : ", ");
        if (!write_item(writer, list->items[i]))
            return false;
    }
    text_append(writer->out, "{]}");
    return true;
}

static bool write_inline_map(LatexWriter *writer, const Map *map) {
    text_append(writer->out, "\\{");
    for (size_t i = 0; i < map->count; i++) {
        text_append(writer->out, i > 0 ? ",\n" : "");
        append_name(writer->out, map->items[i].key.string->text);
        text_append(writer->out, ": ");
        if (!write_item(writer, map->items[i].value))
            return false;
    }
    text_append(writer->out, "\\}");
    return true;
}

static bool write_map(LatexWriter *writer, const Map *map) {
    bool has_text = false;
    for (size_t i = 0; i < map->count; i++)
        has_text |= !is_number(map->items[i].value);
    text_append(writer->out, has_text ? BEGIN_TABULAR "l|l}\n" : BEGIN_TABULAR "l|r}\n");
    for (size_t i = 0; i < map->count; i++) {
        append_name(writer->out, map->items[i].key.string->text);
        text_append(writer->out, " & ");
        if (!write_item(writer, map->items[i].value))
            return false;
        text_append(writer->out, " \\\\\n");
    }
    text_append(writer->out, END_TABULAR);
    return true;
}

static void append_header(Text *out, const Table *table) {
    text_append(out, table->rows ? BEGIN_TABULAR "l|" : BEGIN_TABULAR "r|");
    for (size_t column = 0; column < table_column_count(table); column++) {
        bool has_text = false;
        for (size_t row = 0; row < table->row_count; row++)
            has_text |= is_text(table_cell(table, row, column));
        text_append_char(out, has_text ? 'l' : 'r');
    }
    text_append(out, "}\n");
    for (uint32_t column = 0; column < table_column_count(table); column++) {
        text_append(out, " & ");
        append_name(out, names_text(table->columns, column));
    }
    text_append(out, " \\\\\n\\hline\n");
}

static bool write_table(LatexWriter *writer, const Table *table) {
    append_header(writer->out, table);
    for (size_t row = 0; row < table->row_count; row++) {
        if (table->rows)
            append_name(writer->out, names_text(table->rows, (uint32_t)row));
        else
            text_printf(writer->out, "%zu", row);
        for (size_t column = 0; column < table_column_count(table); column++) {
            Value cell = table_cell(table, row, column);
            text_append(writer->out, " & ");
            if (!is_nil(cell) && !write_item(writer, cell))
                return false;
        }
        text_append(writer->out, " \\\\\n");
    }
    text_append(writer->out, END_TABULAR);
    return true;
}

static bool write_sample(LatexWriter *writer, Value value) {
    const Sample *sample = value.sample;
    Text *out = writer->out;
    text_append(out, BEGIN_TABULAR);
    text_printf(out, "lrl}\nword & %s & %s \\\\\n\\hline\n", sample->weights ? "weight" : "",
                sample->labels ? "label" : "");
    for (size_t row = 0; row < sample->count; row++) {
        SCOPED(Value) word = sequence_item(writer->context, value, row);
        if (is_failed(word) || !write_item(writer, word))
            return false;
        text_append(out, sample->weights ? " & $" : " &");
        if (sample->weights)
            append_formula(out, sample_weight(sample, row));
        text_append(out, sample->weights ? "$ & " : " & ");
        latex_append_text(out, sample_label(sample, row) ? sample_label(sample, row) : "");
        text_append(out, " \\\\\n");
    }
    text_append(writer->out, END_TABULAR);
    return true;
}

// A machine or a working. A paragraph cannot stand in a cell by itself, so there it gets a box.
static bool write_display(LatexWriter *writer, Value value) {
    const char *working = working_latex(value);
    SCOPED(Diagram) diagram = {0};
    if (working == NULL && value.type != VALUE_MACHINE) {
        fail(writer->context, "%s has no form in LaTeX", type_phrase(value).text);
        return hint(writer->context, "latex(str(x)) gives the text that it prints as");
    }
    if (!working &&
        !make_diagram(writer->context, value.machine, (DiagramOptions){USUAL_DRAWN_STATES}, &diagram))
        return false;
    bool needs_box = writer->depth > 1 && (working || diagram.panels.count > 1 || diagram.caption.count > 0);
    text_append(writer->out, needs_box ? "\\begin{minipage}{\\linewidth}\n" : "");
    if (working)
        text_append(writer->out, working);
    else if (append_tikz(writer->context, writer->out, &diagram))
        text_truncate(writer->out, writer->out->length - 1);
    text_append(writer->out, needs_box ? "\n\\end{minipage}" : "");
    return !context_failed(writer->context);
}

static bool write_by_type(LatexWriter *writer, Value value) {
    switch (value.type) {
    case VALUE_NIL:
    case VALUE_BOOLEAN: return show_value(writer->context, writer->out, value, SHOW_PRINTED);
    case VALUE_INTEGER:
    case VALUE_FLOAT:
    case VALUE_RATIONAL:
        text_append(writer->out, writer->depth > 1 ? "$" : "\\ensuremath{");
        append_formula(writer->out, value_number(value));
        text_append(writer->out, writer->depth > 1 ? "$" : "}");
        return true;
    case VALUE_STRING:
    case VALUE_WORD:
        (writer->depth > 1 || value.type == VALUE_WORD ? append_name : latex_append_text)(writer->out,
                                                                                          value.string->text);
        return true;
    case VALUE_LIST: return write_list(writer, value.list);
    case VALUE_MAP:
        return writer->depth > 1 || value.map->count == 0 ? write_inline_map(writer, value.map)
                                                          : write_map(writer, value.map);
    case VALUE_TABLE: return write_table(writer, value.table);
    case VALUE_SAMPLE: return write_sample(writer, value);
    default: return write_display(writer, value);
    }
}

static bool write_item(LatexWriter *writer, Value value) {
    if (writer->depth == MAX_DEPTH)
        return fail_limit(writer->context, "the value is nested more than %d deep, which LaTeX cannot set",
                          MAX_DEPTH);
    writer->depth++;
    bool written = write_by_type(writer, value);
    writer->depth--;
    return written && keep_going(writer->context) && text_check(writer->context, writer->out);
}

bool append_latex(Context *context, Text *out, Value value) {
    return write_item(&(LatexWriter){context, out}, value);
}
