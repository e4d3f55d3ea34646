#include "runtime/formats/rows/sample_doubts.h"

#include <utf8proc.h>

#include "runtime/base/unicode.h"

typedef struct {
    RowReader *rows;
    const RowOptions *options;
    const SampleLayout *layout;
    const Sample *sample;
} Evidence;

// NULL unless there are two classes at most, one of which plainly says no.
static const char *find_denial(const Names *labels) {
    static const char *const denials[] = {"0",   "0.0",      "-1",     "−1",       "false", "no",
                                          "neg", "negative", "reject", "rejected", NULL};
    for (uint32_t i = 0; labels && names_count(labels) <= 2 && i < names_count(labels); i++)
        if (slice_is_among(slice_of(names_text(labels, i)), denials))
            return names_text(labels, i);
    return NULL;
}

static void report_labels(const Evidence *evidence) {
    const RowReader *rows = evidence->rows;
    const Names *labels = evidence->sample->label_names;
    if (labels && names_find(labels, NEGATIVE_LABEL, strlen(NEGATIVE_LABEL)) != NO_INDEX)
        return;
    const char *denial = find_denial(labels);
    if (evidence->options->negative)
        warn(rows->context, "%s: no row has the label %s, so none is negative%s", rows->lines->name,
             slice_brief(slice_of(evidence->options->negative)).text,
             labels ? "" : "; label: names the column of the labels");
    else if (denial)
        note(rows->context,
             "%s: learners take those labelled \"%s\" as positive, unless you say negative: \"%s\"",
             rows->lines->name, denial, denial);
}

static void warn_of_bits_as_counts(const Evidence *evidence) {
    const SampleLayout *layout = evidence->layout;
    size_t column = layout->columns[ROLE_COUNT];
    if (layout->header || chooses_columns(evidence->options) || column == NO_COLUMN ||
        layout->columns[ROLE_LABEL] != NO_COLUMN)
        return;
    const ColumnSurvey *counts = &layout->survey.items[column];
    if (counts->zeros > 0 && counts->ones > 0 && counts->zeros + counts->ones == counts->filled.count)
        warn(evidence->rows->context,
             "%s: the 0s and 1s of column %zu are read as counts; say negative: \"0\", label: %zu or count: "
             "%zu",
             evidence->rows->lines->name, column + 1, column + 1, column + 1);
}

// As a symbol, "#" would be in every word, or inside some.
static bool warn_of_comments(const Evidence *evidence) {
    const SampleLayout *layout = evidence->layout;
    if (evidence->options->header == HEADER_ABSENT || layout->comments.count == 0 ||
        layout->comments.count == layout->row_count || layout->hashes > 0)
        return false;
    warn(evidence->rows->context,
         "%s:%zu: this line looks like a comment, but is read as a word; remove it, pass over the top with "
         "skip:, or keep it with %s",
         evidence->rows->lines->name, layout->comments.first_line,
         layout->header ? "alphabet:" : "header: false");
    return true;
}

static void warn_of_rounding(const Evidence *evidence) {
    size_t column = evidence->layout->columns[ROLE_WORD];
    const Tally *exponents = &evidence->layout->survey.items[column].exponents;
    if (exponents->count > 0 && evidence->options->columns[ROLE_WORD].number == 0)
        warn(evidence->rows->context,
             "%s:%zu: a spreadsheet seems to have rounded this word as a number; format its column as text, "
             "or say word: %zu if it is right",
             evidence->rows->lines->name, exponents->first_line, column + 1);
}

static Slice symbol_text(const Sample *sample, Symbol symbol) {
    return (Slice){names_text(sample->alphabet, symbol), names_length(sample->alphabet, symbol)};
}

// One "ice cream" in a list of words makes each of the others a symbol that no longer word has.
static void warn_of_rare_spaces(const Evidence *evidence, const bool *is_inner) {
    const Sample *sample = evidence->sample;
    const ColumnSurvey *cells = &evidence->layout->survey.items[evidence->layout->columns[ROLE_WORD]];
    if (evidence->options->has_split || cells->spaced.count == 0)
        return;
    size_t loners = 0;
    for (size_t i = 0; i < sample_symbol_count(sample); i++) {
        Slice text = symbol_text(sample, sample->symbols[i]);
        loners +=
            !is_inner[sample->symbols[i]] && unicode_grapheme_length(text.text, text.length) < text.length;
    }
    if (2 * loners > cells->spaced.count)
        warn(evidence->rows->context,
             "%s:%zu: only %zu of %zu words have a space inside, yet that makes each of the others one "
             "symbol; "
             "say split: \"chars\" or split: \"spaces\", or pass over a title with skip:",
             evidence->rows->lines->name, cells->spaced.first_line, cells->spaced.count, cells->filled.count);
}

// The line of the first word that has the symbol. It moves the reader.
static size_t line_with(const Evidence *evidence, Symbol symbol) {
    const Sample *sample = evidence->sample;
    size_t place = 0;
    while (sample->symbols[place] != symbol)
        place++;
    for (size_t row = 0; sample->starts[row] <= place; row++)
        (evidence->options->blank_is_word ? row_reader_next : row_reader_next_filled)(evidence->rows);
    return evidence->rows->line_number;
}

static bool warn_of_odd_symbol(const Evidence *evidence, Symbol symbol, bool is_inner) {
    Slice text = symbol_text(evidence->sample, symbol);
    int32_t first = 0;
    unicode_decode(text.text, text.length, &first);
    utf8proc_category_t category = utf8proc_category(first);
    Context *context = evidence->rows->context;
    const char *name = evidence->rows->lines->name;
    if (!is_inner && (slice_is(text, "ε") || slice_is(text, "λ") || slice_is(text, "ϵ")))
        warn(context,
             "%s:%zu: %s is read as a symbol, which alphabet: confirms; the empty word is " EMPTY_WORD_NAME,
             name, line_with(evidence, symbol), text.text);
    else if ((category == UTF8PROC_CATEGORY_CC || category == UTF8PROC_CATEGORY_CF) &&
             !unicode_is_space(first))
        warn(context,
             "%s:%zu: the invisible character U+%04X is read as a symbol; delete it, or list it in alphabet:",
             name, line_with(evidence, symbol), (unsigned)first);
    else if (!evidence->options->has_split && unicode_ends_in_tie(text.text, text.length))
        warn(context, "%s:%zu: the tie bar of %s is cut from the letter after it; say split: \"ipa\"", name,
             line_with(evidence, symbol), text.text);
    else
        return false;
    return true;
}

static void warn_of_symbols(const Evidence *evidence) {
    const Sample *sample = evidence->sample;
    // Whether some word has the symbol beside others.
    SCOPED_MEMORY bool *is_inner = ALLOCATE(evidence->rows->context, names_count(sample->alphabet), bool);
    if (is_inner == NULL)
        return;
    for (size_t row = 0; row < sample->count; row++) {
        Word word = sample_word(sample, row);
        for (size_t i = 0; word.length > 1 && i < word.length; i++)
            is_inner[word.symbols[i]] = true;
    }
    warn_of_rare_spaces(evidence, is_inner);
    for (Symbol symbol = 0; symbol < names_count(sample->alphabet); symbol++)
        if (warn_of_odd_symbol(evidence, symbol, is_inner[symbol]))
            return;
}

void report_doubts(RowReader *rows, const RowOptions *options, const SampleLayout *layout,
                   const Sample *sample) {
    Evidence evidence = {rows, options, layout, sample};
    if (layout->header && sample->count == 0)
        warn(rows->context, "%s has a header, but no rows below it", rows->lines->name);
    report_labels(&evidence);
    warn_of_bits_as_counts(&evidence);
    if ((options->alphabet == NULL && warn_of_comments(&evidence)) || options->is_wide)
        return;
    warn_of_rounding(&evidence);
    if (options->alphabet == NULL && layout->columns[ROLE_GROUP] == NO_COLUMN)
        warn_of_symbols(&evidence);
}
