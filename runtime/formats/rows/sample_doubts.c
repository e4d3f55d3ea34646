#include "runtime/formats/rows/sample_doubts.h"

#include "runtime/formats/rows/sample_header.h"
#include "runtime/formats/rows/symbol_doubts.h"

static uint32_t label_count(const Sample *sample) {
    return sample->label_names ? names_count(sample->label_names) : 0;
}

// NULL unless there are two classes at most, one of which plainly says no.
static const char *find_denial(const Sample *sample) {
    static const char *const denials[] = {"0",   "0.0",      "-1",     "−1",       "false", "no",
                                          "neg", "negative", "reject", "rejected", "-",     NULL};
    for (uint32_t i = 0; label_count(sample) <= 2 && i < label_count(sample); i++)
        if (slice_is_among(slice_of(names_text(sample->label_names, i)), denials))
            return names_text(sample->label_names, i);
    return NULL;
}

static void note_denial(const RowReader *rows, const Sample *sample) {
    const char *label = find_denial(sample);
    if (label && names_find(sample->label_names, NEGATIVE_LABEL, strlen(NEGATIVE_LABEL)) == NO_INDEX)
        note(rows->context,
             "%s: only the label \"-\" marks a negative row, so learners take those labelled \"%s\" as "
             "positive; "
             "where(D, label) picks the rows of one label, and sample() takes negative:",
             rows->lines->name, label);
}

// Labels recur, and the words of a frequency list do not. Two words of bits may well have a label each.
static void warn_of_numbers_first(const RowReader *rows, const SampleLayout *layout, const Sample *sample) {
    size_t column = layout->columns[ROLE_LABEL];
    if (layout->columns[ROLE_WORD] != 0 || label_count(sample) < 2 || find_denial(sample) ||
        layout->leading_counts < layout->row_count)
        return;
    bool is_binary = true;
    for (Symbol symbol = 0; symbol < names_count(sample->alphabet); symbol++)
        is_binary &= strchr("01", names_text(sample->alphabet, symbol)[0]) != NULL;
    bool are_distinct = 4 * (size_t)label_count(sample) >= 3 * sample->count;
    if ((are_distinct || are_rows_numbered(layout)) && (sample->count > 2 || !is_binary))
        warn(rows->context,
             "%s: the numbers of column 1 are read as words, and column %zu as their labels; say word: %zu, "
             "with "
             "count: 1 if they are counts, or else word: 1",
             rows->lines->name, column + 1, column + 1);
}

// Over rows of two numbers, whether the second ones are more like words, or the first more like counts.
static bool are_counts_swapped(RowReader *rows, size_t column) {
    enum { SAMPLED_ROWS = 1000, FEWEST_ROWS = 3, MOST_DIGITS_OF_WORDS = 2 };
    size_t seen = 0;
    size_t length = 0;
    unsigned digits = 0;
    size_t previous[2] = {SIZE_MAX, SIZE_MAX};
    bool descends[2] = {true, true};
    for (size_t pair[2]; seen < SAMPLED_ROWS && row_reader_next_filled(rows); seen++) {
        Slice second = row_cell(rows, column);
        if (second.length > 1 && second.text[0] == '0' && strspn(second.text, "0123456789") >= second.length)
            return true;
        if (!slice_to_count(row_cell(rows, 0), &pair[0]) || !slice_to_count(second, &pair[1]))
            return false;
        for (size_t i = 0; i < 2; i++) {
            descends[i] &= pair[i] <= previous[i];
            previous[i] = pair[i];
        }
        for (size_t i = 0; i < second.length; i++, length++)
            digits |= 1U << (second.text[i] - '0');
    }
    return seen >= FEWEST_ROWS && length >= 2 * seen &&
           ((descends[0] && !descends[1]) || __builtin_popcount(digits) <= MOST_DIGITS_OF_WORDS);
}

static void warn_of_counts(RowReader *rows, const SampleLayout *layout) {
    size_t column = layout->columns[ROLE_COUNT];
    if (column == NO_COLUMN)
        return;
    const ColumnSurvey *counts = &layout->survey.items[column];
    RowMark start = row_reader_mark(rows);
    if (layout->columns[ROLE_LABEL] == NO_COLUMN && counts->zeros > 0 && counts->ones > 0 &&
        counts->zeros + counts->ones == counts->filled.count)
        warn(rows->context,
             "%s: the 0s and 1s of column %zu are read as counts; say label: %zu or count: %zu",
             rows->lines->name, column + 1, column + 1, column + 1);
    else if (layout->leading_counts == layout->row_count && are_counts_swapped(rows, column))
        warn(rows->context,
             "%s: column 1 is read as words, and column %zu as their counts; say word: %zu, count: 1 if it "
             "is the "
             "other way round, or else word: 1",
             rows->lines->name, column + 1, column + 1);
    row_reader_seek(rows, start);
}

static void warn_of_columns(RowReader *rows, const RowOptions *options, const SampleLayout *layout,
                            const Sample *sample) {
    bool is_titled = layout->header && title_has_role(rows->context, options,
                                                      slice_of(names_text(layout->header, 0)), ROLE_WORD);
    if (options->columns[ROLE_WORD].number == 0 && !is_titled)
        warn_of_numbers_first(rows, layout, sample);
    if (layout->header || chooses_columns(options))
        return;
    warn_of_counts(rows, layout);
    if (layout->leading_signs == layout->row_count && label_count(sample) >= 2)
        warn(rows->context,
             "%s: the signs of column 1 are read as words; say word: 2, label: 1, or else word: 1",
             rows->lines->name);
}

// Whether the first row has the only label that does not recur, beside two or more that do.
static bool has_odd_first_label(Context *context, const Sample *sample) {
    if (label_count(sample) < 3 || sample->labels[0] == NO_INDEX)
        return false;
    SCOPED_MEMORY size_t *uses = ALLOCATE(context, label_count(sample), size_t);
    for (size_t row = 0; uses && row < sample->count; row++)
        if (sample->labels[row] != NO_INDEX)
            uses[sample->labels[row]]++;
    for (uint32_t label = 0; uses && label < label_count(sample); label++)
        if ((uses[label] == 1) != (label == sample->labels[0]))
            return false;
    return uses != NULL;
}

// R calls a column without a name x, and pandas 0; either is a word if its symbol comes again.
static bool is_lone_title(const RowReader *rows, const SampleLayout *layout) {
    Slice text = row_cell(rows, 0);
    if (!rows->has_quotes || layout->survey.count > 1 || layout->row_count < 2)
        return false;
    if (slice_is(text, "x") || slice_is(text, "0"))
        return strchr(rows->lines->line.text + rows->lines->line.length, text.text[0]) == NULL;
    return is_common_title(text);
}

// pandas numbers the columns that have no names.
static bool is_row_of_column_numbers(const RowReader *rows, const SampleLayout *layout) {
    if (!rows->has_quotes || layout->row_count < 2)
        return false;
    if (row_cell(rows, 0).length == 0)
        return slice_is(row_cell(rows, 1), "0");
    return slice_is(row_cell(rows, 0), "0") && slice_is(row_cell(rows, 1), "1") &&
           layout->leading_counts == 1;
}

// Where the first rows lack the count or label that every other row has, the line of the last of them; else
// 0.
static size_t last_bare_line(const RowReader *rows, const SampleLayout *layout) {
    enum { MOST_TITLE_LINES = 5 };
    Slice first = row_cell(rows, 0);
    for (ColumnRole role = ROLE_COUNT; rows->filled == 1 && role <= ROLE_LABEL; role++) {
        if (layout->columns[role] == NO_COLUMN)
            continue;
        Tally filled = layout->survey.items[layout->columns[role]].filled;
        size_t most_bare = has_inner_space(first.text, first.length) ? MOST_TITLE_LINES : 1;
        if (filled.count >= 3 && filled.count + most_bare >= layout->row_count &&
            filled.first_line > rows->line_number)
            return filled.first_line - 1;
    }
    return 0;
}

// The reader has the first row.
static bool warn_of_first_row(const RowReader *rows, const SampleLayout *layout, const Sample *sample) {
    if (is_lone_title(rows, layout) || is_row_of_column_numbers(rows, layout) ||
        (sample->weights == NULL && has_odd_first_label(rows->context, sample))) {
        warn(rows->context,
             "%s:%zu: this row looks like a header, but is read as a word; say header: true or header: false",
             rows->lines->name, rows->line_number);
        return true;
    }
    size_t last = last_bare_line(rows, layout);
    if (last == 0 && !is_first_word_foreign(rows->context, sample))
        return false;
    warn(rows->context,
         "%s:%zu: %s is read as a word; if it is a title, say skip: %zu, and if not, header: false",
         rows->lines->name, rows->line_number, slice_brief(row_cell(rows, layout->columns[ROLE_WORD])).text,
         last > 0 ? last : rows->lines->line_number);
    return true;
}

// As a symbol, "#" would be in every word, or inside some.
static bool warn_of_comments(const RowReader *rows, const SampleLayout *layout) {
    if (layout->comments.count == 0 || layout->comments.count == layout->row_count || layout->hashes > 0)
        return false;
    warn(rows->context,
         "%s:%zu: this line looks like a comment, but is read as a word; remove it, pass over the top with "
         "skip:, or keep it with %s",
         rows->lines->name, layout->comments.first_line, layout->header ? "alphabet:" : "header: false");
    return true;
}

// Marks that other programs leave on words.
static bool warn_of_origin(const RowReader *rows, const SampleLayout *layout) {
    const Tally *exponents = &layout->survey.items[layout->columns[ROLE_WORD]].exponents;
    if (!rows->has_quotes && layout->quoted > 1 && layout->quoted == layout->row_count)
        warn(rows->context,
             "%s: the quotes around every word are read as symbols, which word: 1 confirms; from R, use "
             "write.csv",
             rows->lines->name);
    else if (2 * layout->padded_counts > layout->row_count)
        warn(rows->context,
             "%s: this looks like the output of uniq -c, whose counts are read as symbols; load the list "
             "that was "
             "counted, or say word: 1 if they are symbols",
             rows->lines->name);
    else if (exponents->count > 0)
        warn(rows->context,
             "%s:%zu: a spreadsheet seems to have rounded this word as a number; format its column as text, "
             "or say "
             "word: %zu if it is right",
             rows->lines->name, exponents->first_line, layout->columns[ROLE_WORD] + 1);
    else
        return false;
    return true;
}

// One cause shows in several ways, so only the most telling is named.
static bool warn_of_rows(RowReader *rows, const RowOptions *options, const SampleLayout *layout,
                         const Sample *sample) {
    return (options->header != HEADER_ABSENT && options->alphabet == NULL &&
            warn_of_comments(rows, layout)) ||
           (options->columns[ROLE_WORD].number == 0 && warn_of_origin(rows, layout)) ||
           (layout->header == NULL && options->header == HEADER_UNKNOWN && row_reader_next_filled(rows) &&
            warn_of_first_row(rows, layout, sample));
}

void report_doubts(RowReader *rows, const RowOptions *options, const SampleLayout *layout,
                   const Sample *sample) {
    RowMark start = row_reader_mark(rows);
    if (layout->header && sample->count == 0)
        warn(rows->context, "%s has a header, but no rows below it", rows->lines->name);
    note_denial(rows, sample);
    warn_of_columns(rows, options, layout, sample);
    if (warn_of_rows(rows, options, layout, sample))
        return;
    row_reader_seek(rows, start);
    warn_of_symbols(rows, options, layout, sample);
}
