#include "runtime/formats/rows/sample_layout.h"

#include <ctype.h>

#include "runtime/formats/rows/sample_header.h"

static const char *const role_names[ROLE_TOTAL] = {"word", "count", "label", "group"};

void sample_layout_clear(SampleLayout *layout) {
    names_release(TAKE(layout->header));
    release(TAKE(layout->survey.items));
}

static bool is_fraction(Slice text) {
    const char *slash = memchr(text.text, '/', text.length);
    size_t top = slash ? (size_t)(slash - text.text) : 0;
    return slash && number_shape((Slice){text.text, top}) == NUMBER_PLAIN &&
           number_shape(slice_after(text, top + 1)) == NUMBER_PLAIN;
}

bool is_count_text(Slice text) {
    return number_shape(text) != NOT_A_NUMBER || is_fraction(text);
}

static void tally(Tally *tally, size_t line) {
    if (tally->count++ == 0)
        tally->first_line = line;
}

static bool has_commas_between(Slice text) {
    for (size_t i = 1; i < text.length; i++)
        if (text.text[i] == ' ' && text.text[i - 1] != ',' && text.text[i - 1] != ';')
            return false;
    return slice_has(text, ',') || slice_has(text, ';');
}

// What stands before the digits that end the text; empty if there are none.
static Slice before_last_digits(Slice text) {
    size_t length = text.length;
    while (length > 0 && isdigit((unsigned char)text.text[length - 1]))
        length--;
    return (Slice){text.text, length < text.length ? length : 0};
}

static void survey_cell(SampleLayout *layout, size_t column, Slice text, size_t line) {
    ColumnSurvey *survey = &layout->survey.items[column];
    tally(&survey->filled, line);
    survey->zeros += slice_is(text, "0");
    survey->ones += slice_is(text, "1");
    // The first column nearly always holds words, which say nothing about the decimal mark.
    if ((column > 0 || layout->header) &&
        (notation_observe(&layout->notation, text) != NOT_A_NUMBER || is_fraction(text)))
        tally(&survey->numbers, line);
    if (has_inner_space(text.text, text.length))
        tally(&survey->spaced, line);
    survey->with_commas += has_commas_between(text);
    Slice head = before_last_digits(text);
    if (head.length < 2)
        return;
    survey->marked_counts += head.text[head.length - 1] == ':' || head.text[head.length - 1] == '|';
    if (slice_is(slice_after(head, head.length - 2), "E+") && number_shape(text) == NUMBER_PLAIN)
        tally(&survey->exponents, line);
}

// GNU's `uniq -c` pads a count to seven places, and BSD's to four.
static bool has_padded_count(Slice line) {
    size_t blanks = strspn(line.text, " ");
    size_t end = blanks + strspn(line.text + blanks, "0123456789");
    return blanks > 0 && end > blanks && (end == 7 || end == 4) && line.text[end] == ' ';
}

static bool starts_like_comment(Slice text) {
    return (text.length >= 3 && text.text[0] == '#') || slice_starts_with(text, "// ") ||
           slice_starts_with(text, ";;; ") || slice_starts_with(text, "% ");
}

static void survey_row_start(SampleLayout *layout, const RowReader *rows) {
    Slice first = row_cell(rows, 0);
    size_t number = 0;
    layout->padded_counts += has_padded_count(rows->lines->line);
    layout->quoted += first.length > 1 && first.text[0] == '"' && first.text[first.length - 1] == '"';
    if (starts_like_comment(first))
        tally(&layout->comments, rows->line_number);
    else if (slice_has(first, '#'))
        layout->hashes += strspn(first.text, "#-=") < first.length;
    if (rows->extent < 2 || (first.length > 1 && first.text[0] == '0' && first.text[1] >= '0'))
        return;
    layout->leading_signs += slice_is(first, "+") || slice_is_minus(first);
    layout->leading_counts += is_count_text(first);
    for (size_t from = 0; from < 2; from++)
        layout->numbered[from] += slice_to_count(first, &number) && number == layout->row_count + from;
}

static bool widen(Context *context, SampleLayout *layout, size_t width) {
    while (layout->survey.count < width)
        if (!vector_push(context, &layout->survey, (ColumnSurvey){0}))
            return false;
    return true;
}

static bool check_width(const RowReader *rows, SampleLayout *layout) {
    if (layout->usual_width == 0 && rows->cells.count > 1)
        layout->usual_width = rows->cells.count;
    if (rows->extent <= layout->usual_width || rows->extent <= 1 || (!rows->has_quotes && !layout->header))
        return true;
    fail_at_row(rows, "this row has %zu cells, but %s has %zu", rows->extent,
                layout->header ? "the header" : "an earlier one", layout->usual_width);
    return hint(rows->context, "a cell that holds the separator must stand in quotes");
}

static bool survey_rows(RowReader *rows, SampleLayout *layout) {
    RowMark start = row_reader_mark(rows);
    layout->usual_width = layout->header ? names_count(layout->header) : 0;
    if (!widen(rows->context, layout, layout->header ? layout->usual_width : 1))
        return false;
    for (; row_reader_next_filled(rows); layout->row_count++) {
        if (!check_width(rows, layout) || !widen(rows->context, layout, rows->extent))
            return false;
        survey_row_start(layout, rows);
        for (size_t column = 0; column < rows->extent; column++)
            if (row_cell(rows, column).length > 0)
                survey_cell(layout, column, row_cell(rows, column), rows->line_number);
    }
    row_reader_seek(rows, start);
    return !context_failed(rows->context);
}

static bool is_free(const SampleLayout *layout, size_t column) {
    for (ColumnRole role = 0; role < ROLE_TOTAL; role++)
        if (layout->columns[role] == column)
            return false;
    return true;
}

// The first column from `from` on that holds something and has no role yet.
static size_t next_unused(const SampleLayout *layout, size_t from) {
    for (size_t column = from; column < layout->survey.count; column++)
        if (is_free(layout, column) && layout->survey.items[column].filled.count > 0)
            return column;
    return NO_COLUMN;
}

static void list_unused(Text *text, const SampleLayout *layout) {
    enum { MOST_BYTES = 300 };
    size_t column = next_unused(layout, layout->has_row_numbers);
    for (; column != NO_COLUMN && text->length < MOST_BYTES; column = next_unused(layout, column + 1)) {
        text_append(text, text->length > 0 ? ", " : "");
        if (layout->header)
            text_append(text, slice_brief(slice_of(names_text(layout->header, (uint32_t)column))).text);
        else
            text_printf(text, "%zu", column + 1);
    }
    text_append(text, column != NO_COLUMN ? ", ..." : "");
}

static bool fail_missing(const RowReader *rows, const SampleLayout *layout, const char *name) {
    SCOPED(Text) others = {0};
    list_unused(&others, layout);
    fail(rows->context, "no column is called %s%s%s", slice_brief(slice_of(name)).text,
         others.length > 0 && layout->header ? "; there are " : "",
         layout->header ? text_string(&others) : "");
    return blame_file(rows->context, rows->lines);
}

static bool take_by_number(const RowReader *rows, SampleLayout *layout, ColumnRole role, size_t number) {
    if (number <= layout->survey.count && is_free(layout, number - 1)) {
        layout->columns[role] = number - 1;
        return true;
    }
    if (number <= layout->survey.count)
        fail(rows->context, "%s: %zu names a column that has another use", role_names[role], number);
    else
        fail(rows->context, "%s: %zu is past the last column, which is %zu", role_names[role], number,
             layout->survey.count);
    blame_file(rows->context, rows->lines);
    return hint(rows->context,
                "columns are numbered from 1, and the first holds the words unless word: is given");
}

static bool take_by_title(const RowReader *rows, const RowOptions *options, SampleLayout *layout,
                          ColumnRole role) {
    for (uint32_t column = 0; layout->header && column < names_count(layout->header); column++) {
        if (is_free(layout, column) &&
            title_has_role(rows->context, options, slice_of(names_text(layout->header, column)), role)) {
            layout->columns[role] = column;
            return true;
        }
    }
    return options->columns[role].name == NULL || fail_missing(rows, layout, options->columns[role].name);
}

static bool is_open(const RowOptions *options, const SampleLayout *layout, ColumnRole role) {
    return layout->columns[role] == NO_COLUMN && !options->columns[role].is_none;
}

static bool take_chosen(const RowReader *rows, const RowOptions *options, SampleLayout *layout) {
    for (ColumnRole role = 0; role < ROLE_TOTAL; role++) {
        const ColumnChoice *choice = &options->columns[role];
        if ((choice->number > 0 && !take_by_number(rows, layout, role, choice->number)) ||
            (choice->name && !take_by_title(rows, options, layout, role)))
            return false;
    }
    for (ColumnRole role = 0; role < ROLE_TOTAL; role++)
        if (is_open(options, layout, role))
            take_by_title(rows, options, layout, role);
    return true;
}

static size_t find_event_column(const SampleLayout *layout) {
    static const char *const titles[] = {"event", "symbol", "activity", "action"};
    for (uint32_t column = 0; column < names_count(layout->header); column++)
        for (size_t i = 0; is_free(layout, column) && i < COUNT_OF(titles); i++)
            if (slice_is_like(slice_of(names_text(layout->header, column)), titles[i]))
                return column;
    return NO_COLUMN;
}

static bool take_word_column(const RowReader *rows, const RowOptions *options, SampleLayout *layout) {
    size_t *word = &layout->columns[ROLE_WORD];
    if (*word == NO_COLUMN && layout->header && layout->columns[ROLE_GROUP] != NO_COLUMN)
        *word = find_event_column(layout);
    if (*word != NO_COLUMN)
        return true;
    layout->has_row_numbers = layout->header && strcmp(names_text(layout->header, 0), "column 1") == 0 &&
                              are_rows_numbered(layout) && next_unused(layout, 1) != NO_COLUMN;
    size_t first = next_unused(layout, layout->has_row_numbers);
    bool is_alone = first == NO_COLUMN || next_unused(layout, first + 1) == NO_COLUMN;
    if (layout->header && !is_alone && options->header != HEADER_PRESENT) {
        fail_missing(rows, layout, "word");
        if (layout->columns[ROLE_GROUP] == NO_COLUMN && find_event_column(layout) != NO_COLUMN)
            return hint(rows->context, "for an event log, group: names the column whose rows form one word; "
                                       "otherwise name the words' column with word:");
        return hint(rows->context, "name the columns with word:, count: and label:, or read them all with "
                                   "table: true; header: false makes the first row a word");
    }
    // A file of empty words and their counts has nothing in its first column.
    bool is_count = first != NO_COLUMN && is_alone && !layout->header && is_free(layout, 0) &&
                    layout->row_count == 1 && layout->survey.items[first].numbers.count == 1;
    *word = is_count || (first == NO_COLUMN && is_free(layout, 0)) ? 0 : first;
    return *word != NO_COLUMN || fail_missing(rows, layout, "word");
}

static void take_by_content(const RowOptions *options, SampleLayout *layout) {
    size_t column = next_unused(layout, layout->columns[ROLE_WORD]);
    for (; column != NO_COLUMN; column = next_unused(layout, column + 1)) {
        const ColumnSurvey *survey = &layout->survey.items[column];
        bool is_numeric = survey->numbers.count == survey->filled.count;
        if (is_numeric && is_open(options, layout, ROLE_COUNT)) {
            layout->columns[ROLE_COUNT] = column;
        } else if (!is_numeric && is_open(options, layout, ROLE_LABEL)) {
            layout->counts_mix_with_labels = survey->numbers.count > 0 &&
                                             is_open(options, layout, ROLE_COUNT) &&
                                             next_unused(layout, column + 1) == NO_COLUMN;
            layout->columns[ROLE_LABEL] = column;
        }
    }
}

// CSV with no header and more columns than a sample has may as well hold a symbol in each cell.
static bool report_unused(const RowReader *rows, const RowOptions *options, const SampleLayout *layout) {
    SCOPED(Text) ignored = {0};
    list_unused(&ignored, layout);
    bool is_guess = !layout->header && !chooses_columns(options);
    if (ignored.length > 0 && is_guess && rows->has_quotes) {
        fail(rows->context, "%s has no header, and more columns than a word, a count and a label",
             rows->lines->name);
        return hint(rows->context,
                    "pick columns by number with word:, count: and label:, or read them all with "
                    "table: true; the symbols of one word go in one cell, between spaces");
    }
    if (is_guess && layout->columns[ROLE_WORD] > 0)
        note(rows->context, "%s: the first column is empty, so the words are read from column %zu",
             rows->lines->name, layout->columns[ROLE_WORD] + 1);
    if (ignored.length > 0)
        note(rows->context, "%s: ignored column %s; count: and label: pick the columns to use",
             rows->lines->name, ignored.bytes);
    return true;
}

static bool take_columns(const RowReader *rows, const RowOptions *options, SampleLayout *layout) {
    for (ColumnRole role = 0; role < ROLE_TOTAL; role++)
        layout->columns[role] = NO_COLUMN;
    const ColumnChoice *word = &options->columns[ROLE_WORD];
    if (!layout->header && !word->name && word->number == 0 && options->columns[ROLE_GROUP].number == 0 &&
        layout->survey.items[0].filled.count > 0)
        layout->columns[ROLE_WORD] = 0;
    if (!take_chosen(rows, options, layout))
        return false;
    bool is_titled = layout->header && layout->columns[ROLE_WORD] != NO_COLUMN;
    if (!take_word_column(rows, options, layout))
        return false;
    if (!is_titled && layout->columns[ROLE_GROUP] == NO_COLUMN)
        take_by_content(options, layout);
    return report_unused(rows, options, layout);
}

static Split choose_split(const RowOptions *options, const SampleLayout *layout) {
    if (options->has_split || options->alphabet)
        return options->has_split ? options->split : SPLIT_ALPHABET;
    bool has_spaces = layout->survey.items[layout->columns[ROLE_WORD]].spaced.count > 0;
    return has_spaces && layout->columns[ROLE_GROUP] == NO_COLUMN ? SPLIT_SPACES : SPLIT_CHARS;
}

bool find_sample_layout(RowReader *rows, const RowOptions *options, SampleLayout *layout) {
    layout->notation = (Notation){options->decimal, rows->separator};
    if (!find_sample_header(rows, options, &layout->header) || !survey_rows(rows, layout) ||
        !take_columns(rows, options, layout))
        return false;
    layout->split = choose_split(options, layout);
    return !context_failed(rows->context);
}
