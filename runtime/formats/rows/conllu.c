#include "runtime/formats/rows/conllu.h"

#include "runtime/formats/rows/notation.h"
#include "runtime/formats/rows/row_reader.h"

enum { USUAL_WIDTH = 10, TAG_COLUMN = 3, HEAD_COLUMN = 6 };

#define USUAL_COLUMNS "id form lemma upos xpos feats head deprel deps misc"

// CoNLL-U Plus names its columns in its first line.
static Slice list_columns(const LineReader *lines) {
    static const char start[] = "# global.columns =";
    LineReader ahead = *lines;
    bool is_plus = line_reader_next_filled(&ahead) && slice_starts_with(ahead.line, start);
    return is_plus ? slice_trim(slice_after(ahead.line, strlen(start))) : slice_of(USUAL_COLUMNS);
}

static bool find_column(Context *context, Slice columns, const ColumnChoice *choice, size_t *column) {
    Slice rest = columns;
    Slice title;
    for (*column = 0; slice_next_field(&rest, &title); ++*column)
        if (choice->number > 0 ? choice->number == *column + 1
                               : slice_is_like(title, choice->name ? choice->name : "form"))
            return true;
    return fail(context, "word: takes one of the columns %.*s", (int)columns.length, columns.text);
}

static bool next_token(RowReader *rows) {
    while (row_reader_next_filled(rows))
        if (!slice_starts_with(row_cell(rows, 0), "#"))
            return true;
    return false;
}

// A range such as 1-2 spells several tokens together, and an empty node such as 8.1 is not spoken.
static bool is_range_or_empty_node(Slice id) {
    size_t digits = strspn(id.text, "0123456789");
    size_t number = 0;
    return digits > 0 && digits < id.length && strchr("-.", id.text[digits]) &&
           slice_to_count(slice_after(id, digits + 1), &number);
}

// The numbers of the tokens show where a sentence starts, even if the blank lines were lost.
static bool read_token(const RowReader *rows, SampleBuilder *builder, size_t column, size_t *previous) {
    Context *context = rows->context;
    size_t id = 0;
    if (!slice_to_count(row_cell(rows, 0), &id) || (id != 1 && id != *previous + 1))
        return fail(context, "this token has the number %s, but %zu comes next",
                    slice_brief(row_cell(rows, 0)).text, *previous + 1);
    if (id == 1 && *previous > 0 && !sample_builder_end_row(context, builder, number_integer(1), NULL))
        return false;
    *previous = id;
    return sample_builder_add_symbol(context, builder, row_cell(rows, column).text,
                                     row_cell(rows, column).length);
}

static bool read_tokens(RowReader *rows, SampleBuilder *builder, size_t width, size_t column) {
    size_t previous = 0;
    while (next_token(rows)) {
        if (rows->extent != width)
            return fail_at_row(rows, "this line has %zu column%s between tabs, and a token has %zu",
                               rows->extent, plural(rows->extent), width);
        if (!is_range_or_empty_node(row_cell(rows, 0)) && !read_token(rows, builder, column, &previous))
            return blame_row(rows);
    }
    return !context_failed(rows->context) &&
           (previous == 0 || sample_builder_end_row(rows->context, builder, number_integer(1), NULL));
}

Sample *read_conllu(Context *context, LineReader *lines, const RowOptions *options) {
    SCOPED(RowReader) rows = {context, lines, '\t', false};
    SCOPED(SampleBuilder) builder = {0};
    if (!line_reader_skip(context, lines, options->skip))
        return NULL;
    Slice columns = list_columns(lines);
    size_t column = 0;
    if (!find_column(context, columns, &options->columns[ROLE_WORD], &column) ||
        !read_tokens(&rows, &builder, slice_split(columns, NULL, 0), column))
        return NULL;
    if (builder.extended && names_count(builder.extended) == 1 && names_find(builder.extended, "_", 1) == 0)
        warn(context, "%s: column %zu is \"_\" in every token, so the file leaves it out", lines->name,
             column + 1);
    return sample_builder_finish(context, &builder);
}

bool looks_like_conllu(LineReader *lines) {
    SCOPED(RowReader) rows = {lines->context, lines, '\t', false};
    size_t head = 0;
    line_reader_rewind(lines);
    if (!slice_is(list_columns(lines), USUAL_COLUMNS))
        return true;
    return next_token(&rows) && rows.extent == USUAL_WIDTH &&
           (slice_is(row_cell(&rows, 0), "1") || slice_starts_with(row_cell(&rows, 0), "1-")) &&
           number_shape(row_cell(&rows, TAG_COLUMN)) == NOT_A_NUMBER &&
           (slice_is(row_cell(&rows, HEAD_COLUMN), "_") ||
            slice_to_count(row_cell(&rows, HEAD_COLUMN), &head));
}
