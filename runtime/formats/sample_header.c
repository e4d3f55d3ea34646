#include "runtime/formats/sample_header.h"

#include "runtime/base/unicode.h"
#include "runtime/formats/notation.h"

enum { MOST_TITLE_ROWS = 30, MOST_ROWS_ABOVE_ONE_COLUMN = 4, SAMPLED_ROWS = 50 };

static const char *const usual_titles[ROLE_TOTAL][6] = {
    [ROLE_WORD] = {"word", "words"},
    [ROLE_COUNT] = {"count", "counts", "frequency", "freq", "weight"},
    [ROLE_LABEL] = {"label", "labels"},
};

static bool same_when_normalized(Context *context, Slice title, const char *name) {
    SCOPED(Text) left = {0};
    SCOPED(Text) right = {0};
    return unicode_append_normalized(context, &left, title.text, title.length) &&
           unicode_append_normalized(context, &right, name, strlen(name)) &&
           slice_is_like(slice_of_text(&left), text_string(&right));
}

bool title_has_role(Context *context, const RowOptions *options, Slice title, ColumnRole role) {
    title = slice_trim(title);
    if (options->columns[role].name)
        return same_when_normalized(context, title, options->columns[role].name);
    for (const char *const *usual = usual_titles[role]; *usual; usual++)
        if (slice_is_like(title, *usual))
            return true;
    return false;
}

bool is_total_title(Slice text) {
    if (text.length > 0 && text.text[text.length - 1] == ':')
        text.length--;
    return slice_is_like(text, "total") || slice_is_like(text, "totals") || slice_is_like(text, "sum") ||
           slice_is_like(text, "grand total");
}

Names *titles_of_row(const RowReader *rows, size_t count) {
    SCOPED(Names) *titles = names_create(rows->context);
    for (size_t column = 0; titles && column < count; column++) {
        SCOPED(Text) title = {0};
        Slice text = row_cell(rows, column);
        if (text.length == 0)
            text_printf(&title, "column %zu", column + 1);
        if (!unicode_append_normalized(rows->context, &title, text.text, text.length) ||
            names_add_unique(rows->context, titles, text_string(&title)) == NO_INDEX)
            return NULL;
    }
    return TAKE(titles);
}

void note_title(const RowReader *rows, size_t first_line) {
    if (first_line < rows->line_number)
        note(rows->context, "%s: skipped the title above the header on line %zu", rows->lines->name,
             rows->line_number);
}

typedef struct {
    size_t known;  // Roles that have a column here.
    size_t chosen; // Those of them that the user named.
    bool has_word, has_number;
} Titles;

static Titles look_at_titles(const RowReader *rows, const RowOptions *options) {
    Titles titles = {0};
    for (ColumnRole role = 0; role < ROLE_TOTAL; role++) {
        size_t column = 0;
        while (column < rows->extent && !title_has_role(rows->context, options, row_cell(rows, column), role))
            column++;
        bool found = column < rows->extent;
        titles.known += found;
        titles.chosen += found && options->columns[role].name != NULL;
        titles.has_word |= found && role == ROLE_WORD;
    }
    for (size_t column = 0; column < rows->extent; column++)
        titles.has_number |= number_shape(row_cell(rows, column)) != NOT_A_NUMBER;
    return titles;
}

// "word" and "count" are English words too, so one of them alone proves less than two.
static bool is_known_header(const RowReader *rows, const RowOptions *options, size_t rows_above,
                            size_t widest_above, bool below_phrases) {
    Titles titles = look_at_titles(rows, options);
    if (titles.chosen > 0 && (rows->filled > 1 || widest_above <= 1))
        return true;
    if (titles.known == 0 || titles.has_number || !rows->has_quotes || widest_above > 1)
        return false;
    if (rows->filled > 1)
        return true;
    return titles.has_word && (below_phrases || rows->follows_blank) &&
           rows_above <= MOST_ROWS_ABOVE_ONE_COLUMN;
}

// Whether the current row is all text, with numbers below it in some column after the first.
static bool stands_above_numbers(const RowReader *header, const RowOptions *options) {
    if (look_at_titles(header, options).has_number)
        return false;
    SCOPED_MEMORY size_t *numbers = ALLOCATE(header->context, header->extent, size_t);
    LineReader lines = *header->lines;
    SCOPED(RowReader) rows = {header->context, &lines, header->separator, header->has_quotes};
    size_t seen = 0;
    for (; numbers && seen < SAMPLED_ROWS && row_reader_next_filled(&rows); seen++)
        for (size_t column = 1; column < header->extent; column++)
            numbers[column] += number_shape(row_cell(&rows, column)) != NOT_A_NUMBER;
    size_t fewest = header->has_quotes || look_at_titles(header, options).known > 0 ? 1 : 2;
    for (size_t column = 1; seen >= fewest && column < header->extent; column++)
        if (numbers[column] == seen && row_cell(header, column).length > 0)
            return true;
    return false;
}

// A title such as "Counts, by word" may hold one known name, so a later row with two is preferred.
static bool seek_known_header(RowReader *rows, const RowOptions *options) {
    size_t widest = 0;
    bool found = false;
    bool below_phrases = true;
    RowMark place = row_reader_mark(rows);
    for (size_t above = 0; above <= MOST_TITLE_ROWS; above++) {
        RowMark mark = row_reader_mark(rows);
        if (!row_reader_next_filled(rows))
            break;
        if (look_at_titles(rows, options).known >= 2)
            return true;
        if (!found && is_known_header(rows, options, above, widest, below_phrases)) {
            found = true;
            place = mark;
        }
        widest = rows->filled > widest ? rows->filled : widest;
        below_phrases &= has_inner_space(row_cell(rows, 0).text, row_cell(rows, 0).length);
    }
    row_reader_seek(rows, place);
    return found && !context_failed(rows->context) && row_reader_next_filled(rows);
}

static bool names_a_column(const RowOptions *options) {
    for (ColumnRole role = 0; role < ROLE_TOTAL; role++)
        if (options->columns[role].name)
            return true;
    return false;
}

static bool seek_other_header(RowReader *rows, const RowOptions *options) {
    RowMark start = row_reader_mark(rows);
    bool is_expected = options->header == HEADER_PRESENT || names_a_column(options);
    for (size_t above = 0; above <= MOST_TITLE_ROWS && row_reader_next_filled(rows); above++)
        if (rows->filled > 1)
            return is_expected || stands_above_numbers(rows, options);
    row_reader_seek(rows, start);
    return is_expected && row_reader_next_filled(rows);
}

bool find_sample_header(RowReader *rows, const RowOptions *options, Names **header) {
    RowMark start = row_reader_mark(rows);
    if (options->header == HEADER_ABSENT)
        return true;
    size_t first_line = row_reader_next_filled(rows) ? rows->line_number : 0;
    row_reader_seek(rows, start);
    bool found = !context_failed(rows->context) && seek_known_header(rows, options);
    if (!found && !context_failed(rows->context)) {
        row_reader_seek(rows, start);
        found = seek_other_header(rows, options);
    }
    if (!found || context_failed(rows->context)) {
        row_reader_seek(rows, start);
        return !context_failed(rows->context);
    }
    note_title(rows, first_line);
    *header = titles_of_row(rows, rows->cells.count);
    return *header != NULL;
}
