#include "lang/show/latex.h"

#include "lang/show/printer.h"
#include "lang/show/working.h"
#include "lang/value/collections.h"
#include "runtime/base/unicode.h"
#include "runtime/formats/latex_text.h"
#include "runtime/formats/pictures/tikz.h"

// A longer numeral would run off the page, and TeX allows only 255 groups inside one another.
enum { MAX_NUMERAL_LENGTH = 160, MAX_DEPTH = 30 };

// What a page with margins of an inch holds. Widths are in digits, and the gap between columns is that of 2.
enum { PAGE_ROWS = 36, PAGE_WIDTH = 88, COLUMN_GAP = 2, SURE_TO_FIT = PAGE_WIDTH / 2 };

// The rows are spread so that fractions do not touch. The columns and a closing brace follow the opening.
#define BEGIN_TABULAR "{\\renewcommand{\\arraystretch}{1.3}%\n\\begin{tabular}{"
#define END_TABULAR "\\end{tabular}}"

typedef struct {
    Context *context;
    Text *out;
    NumberLook look;
    int depth;
} LatexWriter;

static bool write_item(LatexWriter *writer, Value value);

static void append_formula(const LatexWriter *writer, Number number) {
    SCOPED(Text) numeral = {0};
    bool is_rounded = append_in_look(&numeral, number, writer->look);
    if (numeral.length > MAX_NUMERAL_LENGTH) {
        is_rounded = true;
        text_truncate(&numeral, 0);
        number_append(&numeral, number_to_float(number), STYLE_SHOWN);
    }
    text_append(writer->out, is_rounded ? "{\\approx}" : "");
    writer->out->failed |= numeral.failed;
    latex_append_numeral(writer->out, text_string(&numeral), FRACTION_USUAL);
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

// A block of cells that fits a page. One without a header is a map's.
typedef struct {
    const Table *table;
    bool has_header;
    size_t first_row, end_row, first_column, end_column;
} Block;

static void append_header(Text *out, Block block) {
    const Table *table = block.table;
    text_append(out, table->rows ? BEGIN_TABULAR "l|" : BEGIN_TABULAR "r|");
    for (size_t column = block.first_column; column < block.end_column; column++) {
        bool has_text = false;
        for (size_t row = block.first_row; row < block.end_row; row++)
            has_text |= block.has_header ? is_text(table_cell(table, row, column))
                                         : !is_number(table_cell(table, row, column));
        text_append_char(out, has_text ? 'l' : 'r');
    }
    text_append(out, "}\n");
    for (size_t column = block.first_column; block.has_header && column < block.end_column; column++) {
        text_append(out, " & ");
        append_name(out, names_text(table->columns, (uint32_t)column));
    }
    text_append(out, block.has_header ? " \\\\\n\\hline\n" : "");
}

static bool write_block(LatexWriter *writer, Block block, bool may_overflow) {
    const Table *table = block.table;
    text_append(writer->out,
                may_overflow ? "\\resizebox{\\ifdim\\width>\\linewidth\\linewidth\\else\\width\\fi}{!}" : "");
    append_header(writer->out, block);
    for (size_t row = block.first_row; row < block.end_row; row++) {
        if (table->rows)
            append_name(writer->out, names_text(table->rows, (uint32_t)row));
        else
            text_printf(writer->out, "%zu", table->first_position + row);
        for (size_t column = block.first_column; column < block.end_column; column++) {
            Value cell = table_cell(table, row, column);
            text_append(writer->out, " & ");
            if ((!is_nil(cell) || !block.has_header) && !write_item(writer, cell))
                return false;
        }
        text_append(writer->out, " \\\\\n");
    }
    text_append(writer->out, END_TABULAR);
    return true;
}

static size_t text_width(const char *text) {
    return unicode_width(text, strlen(text));
}

// About how wide a column of the block's rows is, or with SIZE_MAX that of their names.
static size_t column_width(const LatexWriter *writer, Block block, size_t column) {
    const Table *table = block.table;
    size_t width = column == SIZE_MAX ? 3 : text_width(names_text(table->columns, (uint32_t)column));
    SCOPED(Text) cell = {0};
    for (size_t row = block.first_row; row < block.end_row; row++) {
        text_truncate(&cell, 0);
        if (column != SIZE_MAX)
            print_item(&(Printer){writer->context, &cell, true, PAGE_WIDTH, writer->look},
                       table_cell(table, row, column));
        else if (table->rows)
            text_append(&cell, names_text(table->rows, (uint32_t)row));
        width = text_width(text_string(&cell)) > width ? text_width(text_string(&cell)) : width;
    }
    writer->out->failed |= cell.failed;
    return width + COLUMN_GAP;
}

// A tabular neither wraps nor breaks across pages, so a large table becomes several, each a paragraph.
static bool write_blocks(LatexWriter *writer, const Table *table, bool has_header) {
    size_t columns = table_column_count(table);
    Block block = {table, has_header, .end_row = table->row_count, .end_column = columns};
    if (writer->depth > 1)
        return write_block(writer, block, false);
    size_t parts = table->row_count > PAGE_ROWS ? (table->row_count + PAGE_ROWS - 1) / PAGE_ROWS : 1;
    for (size_t part = 0; part < parts; part++) {
        block = (Block){table, has_header, part * table->row_count / parts,
                        (part + 1) * table->row_count / parts};
        do {
            size_t width = column_width(writer, block, SIZE_MAX);
            for (block.first_column = block.end_column; block.end_column < columns; block.end_column++) {
                size_t more = column_width(writer, block, block.end_column);
                if (width + more > PAGE_WIDTH && block.end_column > block.first_column)
                    break;
                width += more;
            }
            text_append(writer->out, part + block.first_column > 0 ? "\n\n\\medskip\n" : "");
            if (!write_block(writer, block, width > SURE_TO_FIT))
                return false;
        } while (block.end_column < columns);
    }
    return true;
}

static bool write_table(LatexWriter *writer, Value owned, bool has_header) {
    SCOPED(Value) table = owned;
    LatexWriter cells = *writer;
    if (!is_failed(table) && writer->look == LOOK_READABLE)
        cells.look = table_look(table.table);
    return !is_failed(table) && write_blocks(&cells, table.table, has_header);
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
        append_formula(writer, value_number(value));
        text_append(writer->out, writer->depth > 1 ? "$" : "}");
        return true;
    case VALUE_STRING:
    case VALUE_WORD:
        (writer->depth > 1 || value.type == VALUE_WORD ? append_name : latex_append_text)(writer->out,
                                                                                          value.string->text);
        return true;
    case VALUE_LIST: return write_list(writer, value.list);
    case VALUE_MAP:
        return writer->depth > 1 || value.map->count == 0
                   ? write_inline_map(writer, value.map)
                   : write_table(writer, value_as_table(writer->context, value), false);
    case VALUE_TABLE:
    case VALUE_SAMPLE: return write_table(writer, value_as_table(writer->context, value), true);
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

bool append_latex(Context *context, Text *out, Value value, NumberLook look) {
    return write_item(&(LatexWriter){context, out, look}, value);
}
