#include "runtime/formats/rows/lexicon.h"

#include "runtime/base/system.h"
#include "runtime/base/unicode.h"
#include "runtime/formats/rows/notation.h"

// CMUdict has entries such as ;SEMI-COLON and #HASH-MARK, and Kaldi phones such as #1.
static bool is_comment(Slice line) {
    return slice_starts_with(line, ";;;") || slice_starts_with(line, "##") || slice_is(line, "#") ||
           (slice_starts_with(line, "# ") && !slice_starts_with(line, "#  "));
}

static Slice before_comment(Slice line) {
    Slice rest = line;
    Slice field;
    slice_next_field(&rest, &field);
    slice_next_field(&rest, &field);
    while (slice_next_field(&rest, &field))
        if (slice_is(field, "#") && rest.length > 0)
            return slice_trim((Slice){line.text, (size_t)(field.text - line.text)});
    return line;
}

// Before a tab, a spelling may have spaces.
static bool next_entry(LineReader *lines, Slice *spelling, Slice *rest) {
    do {
        if (!line_reader_next_filled(lines))
            return false;
    } while (is_comment(lines->line));
    Slice line = before_comment(lines->line);
    const char *tab = memchr(line.text, '\t', line.length);
    size_t length = tab ? (size_t)(tab - line.text) : unicode_token_length(line.text, line.length);
    *spelling = slice_trim((Slice){line.text, length});
    *rest = slice_trim(slice_after(line, length));
    return true;
}

// A second pronunciation of "either" is listed as "either(2)".
static Slice without_variant(Slice spelling) {
    const char *opening = find_last_byte(spelling.text, spelling.length, '(');
    size_t length = opening ? (size_t)(opening - spelling.text) : 0;
    size_t number = 0;
    bool has_variant = length > 0 && spelling.text[spelling.length - 1] == ')' &&
                       slice_to_count((Slice){opening + 1, spelling.length - length - 2}, &number);
    return has_variant ? (Slice){spelling.text, length} : spelling;
}

// Kaldi's lexiconp.txt puts a probability before the phones, and others may follow it, for silence. A digit
// alone is a phone in X-SAMPA, unless it is a 1 in a column of its own or every entry starts with a
// probability.
static bool take_probabilities(Context *context, Slice *rest, bool is_expected, Number *weight) {
    Slice ahead = *rest;
    Slice field;
    size_t whole = 0;
    for (bool is_first = true; slice_next_field(&ahead, &field); is_first = false) {
        bool is_one = slice_is(field, "1") && (slice_starts_with(ahead, "\t") || (is_first && is_expected));
        if (!is_one && (number_shape(field) != NUMBER_PLAIN || slice_to_count(field, &whole)))
            break;
        if (is_first && !notation_read(context, &(Notation){'.'}, field, weight))
            return false;
        *rest = slice_trim(ahead);
    }
    return true;
}

static bool all_have_probabilities(LineReader lines) {
    for (Slice spelling, rest, field; next_entry(&lines, &spelling, &rest);)
        if (!slice_next_field(&rest, &field) || rest.length == 0 ||
            !(slice_is(field, "1") || (slice_has(field, '.') && number_shape(field) == NUMBER_PLAIN)))
            return false;
    return true;
}

static bool read_entry(Context *context, SampleBuilder *builder, Slice spelling, Slice rest, Split split,
                       bool has_probability) {
    SCOPED_NUMBER Number weight = number_integer(1);
    SCOPED(Text) label = {0};
    if (!take_probabilities(context, &rest, has_probability, &weight))
        return false;
    if (rest.length == 0) {
        fail(context, "the entry %s has no pronunciation", slice_brief(spelling).text);
        return hint(context, "a line is a spelling and then its phones; skip: passes over a title");
    }
    spelling = without_variant(spelling);
    return unicode_append_normalized(context, &label, spelling.text, spelling.length) &&
           (slice_is(rest, EMPTY_WORD_NAME) ||
            sample_builder_add_text(context, builder, rest.text, rest.length, split)) &&
           sample_builder_end_row(context, builder, weight, text_string(&label));
}

Sample *read_lexicon(Context *context, LineReader *lines, const RowOptions *options) {
    SCOPED(SampleBuilder) builder = {0};
    if (!line_reader_skip(context, lines, options->skip))
        return NULL;
    bool has_probabilities = all_have_probabilities(*lines);
    for (Slice spelling, rest; next_entry(lines, &spelling, &rest);) {
        if (!read_entry(context, &builder, spelling, rest, options->has_split ? options->split : SPLIT_SPACES,
                        has_probabilities)) {
            blame_line(context, lines);
            return NULL;
        }
        if (slice_is(spelling, NEGATIVE_LABEL))
            note(context,
                 "%s:%zu: the spelling \"-\" is the label of a negative row, which learners pass over",
                 lines->name, lines->line_number);
    }
    return sample_builder_finish(context, &builder);
}

bool looks_like_lexicon(LineReader *lines) {
    enum { SAMPLED_ENTRIES = 200 };
    size_t seen = 0;
    size_t fitting = 0;
    line_reader_rewind(lines);
    for (Slice spelling, rest; seen < SAMPLED_ENTRIES && next_entry(lines, &spelling, &rest); seen++)
        fitting += rest.length > 0 && number_shape(rest) == NOT_A_NUMBER;
    return 2 * fitting > seen;
}
