#include "runtime/formats/counted_words.h"

#include "runtime/base/number_text.h"
#include "runtime/base/unicode.h"
#include "runtime/formats/format.h"
#include "runtime/model/sample_builder.h"

// The symbols that no word uses cost memory that the file's size does not bound.
enum { MAX_UNSEEN_SYMBOLS = 1000000, MAX_LINES = INT32_MAX };

typedef struct {
    size_t words, symbols, line_number;
} Header;

static bool parse_header(LineReader *lines, Header *header) {
    Slice fields[2];
    bool found = line_reader_next_filled(lines) && slice_split(lines->line, fields, 2) == 2 &&
                 slice_to_count(fields[0], &header->words) && slice_to_count(fields[1], &header->symbols);
    header->line_number = lines->line_number;
    return found;
}

static bool is_label(Slice text) {
    return slice_is(text, "1") || slice_is(text, "0") || slice_is(text, "-1");
}

CountedFit counted_words_fit(LineReader *lines) {
    Header header = {0};
    line_reader_rewind(lines);
    CountedFit fit = {.has_header = parse_header(lines, &header)};
    fit.declared = header.words;
    fit.has_tab = slice_has(lines->line, '\t');
    for (; fit.has_header && line_reader_next_filled(lines); fit.rows++) {
        Slice fields[2];
        size_t count = slice_split(lines->line, fields, 2);
        size_t length = 0;
        fit.plain += count >= 1 && slice_to_count(fields[0], &length) && length == count - 1;
        fit.labelled +=
            count >= 2 && is_label(fields[0]) && slice_to_count(fields[1], &length) && length == count - 2;
    }
    return fit;
}

static bool read_label(Context *context, Slice *rest, const char **label) {
    Slice field;
    slice_next_field(rest, &field);
    if (!is_label(field))
        return fail(context, "the label is %s, not 1, 0 or -1", slice_brief(field).text);
    if (!slice_is(field, "-1"))
        *label = slice_is(field, "1") ? "+" : NEGATIVE_LABEL;
    return true;
}

// Nearly every symbol has been seen before, and is then normalised already.
static bool add_symbol(Context *context, SampleBuilder *builder, Slice text) {
    Symbol known = builder->extended ? names_find(builder->extended, text.text, text.length) : NO_INDEX;
    return known != NO_INDEX ? vector_push(context, &builder->symbols, known)
                             : sample_builder_add_symbol(context, builder, text.text, text.length);
}

static bool read_word(Context *context, SampleBuilder *builder, Slice rest, bool labelled) {
    const char *label = NULL;
    Slice field;
    size_t length = 0;
    if (labelled && !read_label(context, &rest, &label))
        return false;
    if (!slice_next_field(&rest, &field) || !slice_to_count(field, &length))
        return fail(context, "the word's length is %s, not a whole number", slice_brief(field).text);
    size_t count = 0;
    for (; slice_next_field(&rest, &field); count++)
        if (!add_symbol(context, builder, field) || !keep_going(context))
            return false;
    if (count != length)
        return fail(context, "the word's length is given as %zu, but %zu symbol%s", length, count,
                    count == 1 ? " follows" : "s follow");
    return sample_builder_end_row(context, builder, number_integer(1), label);
}

static bool is_numeral(Slice text, size_t *value) {
    return slice_to_count(text, value) && (text.length == 1 || text.text[0] != '0');
}

// What is known of the symbols so far.
typedef struct {
    uint32_t checked;
    bool has_words;
    size_t stray_line; // Where a number first lay outside the alphabet.
    size_t stray;
} SymbolCheck;

static bool check_new_symbols(Context *context, const LineReader *lines, const Header *header,
                              const Names *seen, SymbolCheck *check) {
    for (; seen && check->checked < names_count(seen); check->checked++) {
        size_t value = 0;
        if (!is_numeral(slice_of(names_text(seen, check->checked)), &value))
            check->has_words = true;
        else if (value >= header->symbols && check->stray_line == 0)
            *check = (SymbolCheck){check->checked, check->has_words, lines->line_number, value};
        if (check->checked >= header->symbols)
            return fail(context, "the header gives an alphabet of %zu, but %s is one symbol more",
                        header->symbols, slice_brief(slice_of(names_text(seen, check->checked))).text);
    }
    return true;
}

// Numbered symbols are 0 to size - 1, seen or not. Abbadingo's may be any words, and so any numbers.
static bool complete_alphabet(Context *context, const LineReader *lines, const Header *header,
                              const SymbolCheck *check, SampleBuilder *builder, bool labelled) {
    if (check->has_words || (check->stray_line > 0 && labelled))
        return true;
    if (check->stray_line > 0) {
        fail(context, "the symbol %zu is outside the header's alphabet, 0 to %zu", check->stray,
             header->symbols - 1);
        return blame_line_number(context, lines, check->stray_line);
    }
    if (header->symbols - check->checked > MAX_UNSEEN_SYMBOLS) {
        fail(context,
             "the header gives an alphabet of %zu, but the words use %u symbol%s, and at most %d may be "
             "unused",
             header->symbols, check->checked, plural(check->checked), MAX_UNSEEN_SYMBOLS);
        return blame_line_number(context, lines, header->line_number);
    }
    SCOPED(Names) *all = names_numbered(context, header->symbols);
    for (uint32_t i = 0; all && i < names_count(all); i++)
        if (sample_builder_number(context, builder, names_text(all, i), names_length(all, i)) == NO_INDEX)
            return false;
    return all != NULL;
}

static bool hint_header(Context *context, const char *cause) {
    return hint(context, "%sif the header is wrong, header: false reads the words without it", cause);
}

static bool read_under_header(Context *context, LineReader *lines, const Header *header,
                              SampleBuilder *builder, bool labelled) {
    SymbolCheck check = {0};
    while (line_reader_next_filled(lines)) {
        if (sample_builder_row_count(builder) == header->words)
            return fail_at_line(context, lines, "the header promises %zu word%s, but here is one more",
                                header->words, plural(header->words)) ||
                   hint_header(context, "");
        if (!read_word(context, builder, lines->line, labelled))
            return blame_line(context, lines);
        if (!check_new_symbols(context, lines, header, builder->extended, &check))
            return blame_line(context, lines) || hint_header(context, "");
    }
    if (sample_builder_row_count(builder) < header->words) {
        fail_at_line(context, lines, "the header promises %zu words, but the file ends after %zu",
                     header->words, sample_builder_row_count(builder));
        return hint_header(context, "the file may be cut off; ");
    }
    return complete_alphabet(context, lines, header, &check, builder, labelled) || hint_header(context, "");
}

// Two numbers are also a word, if they are a label and the length 0, or the length 1 and a symbol.
static bool may_be_word(const Header *header, bool labelled) {
    return labelled ? header->words <= 1 && header->symbols == 0 : header->words == 1;
}

static bool read_words(Context *context, LineReader *lines, const RowOptions *options, SampleBuilder *builder,
                       bool labelled) {
    if (!line_reader_skip(context, lines, options->skip))
        return false;
    bool is_needed =
        options->header == HEADER_UNKNOWN ? options->skip == 0 : options->header == HEADER_PRESENT;
    LineReader start = *lines;
    Header header = {0};
    bool has_header = parse_header(lines, &header) && (is_needed || !may_be_word(&header, labelled));
    if (has_header && options->header != HEADER_ABSENT)
        return read_under_header(context, lines, &header, builder, labelled);
    if (is_needed) {
        fail_at_line(context, lines, "the header must be the number of words and the size of the alphabet");
        return hint(context, "if there is none, say header: false; skip: passes over a title");
    }
    *lines = has_header ? *lines : start;
    while (line_reader_next_filled(lines))
        if (!read_word(context, builder, lines->line, labelled))
            return blame_line(context, lines);
    return true;
}

static void note_unlabelled(Context *context, const LineReader *lines, const Sample *sample) {
    size_t count = 0;
    for (size_t row = 0; sample->labels && row < sample->count; row++)
        count += sample->labels[row] == NO_INDEX;
    if (count > 0)
        note(context,
             "%s: learners of distributions take the %zu row%s with no label (-1) as positive; where(D, "
             "\"+\") "
             "picks those marked so",
             lines->name, count, plural(count));
}

Sample *read_counted_words(Context *context, LineReader *lines, const RowOptions *options, bool labelled) {
    SCOPED(SampleBuilder) builder = {0};
    Sample *sample = read_words(context, lines, options, &builder, labelled)
                         ? sample_builder_finish(context, &builder)
                         : NULL;
    if (sample)
        note_unlabelled(context, lines, sample);
    return sample;
}

static bool find_alphabet_size(Context *context, const Names *alphabet, bool labelled, size_t *size) {
    bool all_numerals = true;
    size_t largest = 0;
    for (Symbol symbol = 0; symbol < names_count(alphabet); symbol++) {
        Slice text = slice_of(names_text(alphabet, symbol));
        size_t value = 0;
        if (is_numeral(text, &value) && value < MAX_UNSEEN_SYMBOLS + (size_t)names_count(alphabet)) {
            largest = value > largest ? value : largest;
        } else if (!labelled) {
            fail(context, "PAutomaC's symbols are the numbers 0, 1, 2, ..., and %s is none",
                 slice_brief(text).text);
            return hint(context, "format: \"abbadingo\" and word lists take any symbols");
        } else if (unicode_token_length(text.text, text.length) < text.length) {
            fail(context, "the symbol %s cannot be written, since it has a space", slice_brief(text).text);
            return hint_json(context);
        } else {
            all_numerals = false;
        }
    }
    *size = all_numerals && !labelled && names_count(alphabet) > 0 ? largest + 1 : names_count(alphabet);
    return true;
}

static bool count_lines(Context *context, const Sample *sample, size_t *total) {
    for (size_t row = 0; row < sample->count; row++) {
        int64_t weight = 0;
        if (!number_to_int64(sample_weight(sample, row), &weight) || weight < 1 ||
            (size_t)weight > MAX_LINES - *total) {
            fail(context, "this format repeats a word for its weight, which cannot be done %s times",
                 number_brief(sample_weight(sample, row)).text);
            return hint(context, "a word list or a .json file can hold any weights");
        }
        *total += (size_t)weight;
    }
    return true;
}

static bool append_label(Context *context, Text *text, const char *label, bool labelled) {
    if (label && (!labelled || (strcmp(label, "+") != 0 && strcmp(label, NEGATIVE_LABEL) != 0))) {
        fail(context, "%s cannot hold the label %s", labelled ? "Abbadingo" : "PAutomaC",
             slice_brief(slice_of(label)).text);
        return hint(context,
                    "Abbadingo has \"+\" and \"-\"; a word list or a .json file can hold any labels");
    }
    if (labelled && label)
        text_append(text, label[0] == '+' ? "1 " : "0 ");
    else if (labelled)
        text_append(text, "-1 ");
    return true;
}

static bool write_line(Context *context, OutputFile *output, const Sample *sample, size_t row,
                       bool labelled) {
    if (!append_label(context, &output->text, sample_label(sample, row), labelled))
        return false;
    Word word = sample_word(sample, row);
    text_printf(&output->text, "%zu", word.length);
    for (size_t i = 0; i < word.length; i++) {
        text_append_char(&output->text, ' ');
        text_append(&output->text, names_text(sample->alphabet, word.symbols[i]));
    }
    text_append_char(&output->text, '\n');
    return output_flush(context, output);
}

bool write_counted_words(Context *context, OutputFile *output, const Sample *sample, bool labelled) {
    size_t symbols = 0;
    size_t total = 0;
    if (!find_alphabet_size(context, sample->alphabet, labelled, &symbols) ||
        !count_lines(context, sample, &total))
        return false;
    text_printf(&output->text, "%zu %zu\n", total, symbols);
    for (size_t row = 0; row < sample->count; row++) {
        int64_t weight = 0;
        number_to_int64(sample_weight(sample, row), &weight);
        for (int64_t i = 0; i < weight; i++)
            if (!write_line(context, output, sample, row, labelled))
                return false;
    }
    return true;
}
