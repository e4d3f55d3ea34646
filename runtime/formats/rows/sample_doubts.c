#include "runtime/formats/rows/sample_doubts.h"

#include "runtime/formats/rows/sample_header.h"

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
    bool are_distinct = 10 * (size_t)label_count(sample) >= 9 * sample->count;
    if ((are_distinct || are_rows_numbered(layout)) && (sample->count > 2 || !is_binary))
        warn(rows->context,
             "%s: the numbers of column 1 are read as words, and column %zu as their labels; say word: %zu, "
             "with "
             "count: 1 if they are counts, or else word: 1",
             rows->lines->name, column + 1, column + 1);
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

static void warn_of_first_row(RowReader *rows, const SampleLayout *layout, const Sample *sample) {
    if (row_reader_next_filled(rows) &&
        (is_lone_title(rows, layout) || is_row_of_column_numbers(rows, layout) ||
         (sample->weights == NULL && has_odd_first_label(rows->context, sample))))
        warn(rows->context,
             "%s:%zu: this row looks like a header, but is read as a word; say header: true or header: false",
             rows->lines->name, rows->line_number);
}

void report_doubts(RowReader *rows, const RowOptions *options, const SampleLayout *layout,
                   const Sample *sample) {
    const ColumnChoice *word = &options->columns[ROLE_WORD];
    bool is_titled = layout->header && title_has_role(rows->context, options,
                                                      slice_of(names_text(layout->header, 0)), ROLE_WORD);
    note_denial(rows, sample);
    if (word->number == 0 && !is_titled)
        warn_of_numbers_first(rows, layout, sample);
    if (layout->header == NULL && options->header == HEADER_UNKNOWN)
        warn_of_first_row(rows, layout, sample);
    if (has_comments(layout) && options->header != HEADER_ABSENT && options->alphabet == NULL)
        warn(rows->context,
             "%s:%zu: this line looks like a comment, but is read as a word; remove it, pass over the top "
             "with "
             "skip:, or keep it with %s",
             rows->lines->name, layout->comments.first_line, layout->header ? "alphabet:" : "header: false");
    if (!rows->has_quotes && layout->quoted > 1 && layout->quoted == layout->row_count && word->number == 0)
        warn(rows->context,
             "%s: the quotes around every word are read as symbols, which word: 1 confirms; from R, use "
             "write.csv",
             rows->lines->name);
    if (has_uniq_counts(layout) && word->number == 0)
        warn(rows->context,
             "%s: this looks like the output of uniq -c, whose counts are read as symbols; load the list "
             "that was "
             "counted, or say word: 1 if they are symbols",
             rows->lines->name);
}
