#include "runtime/formats/rows/symbol_doubts.h"

#include <ctype.h>

#include <utf8proc.h>

#include "runtime/base/unicode.h"

// How often a symbol occurs, and how often as a whole word.
typedef struct {
    size_t all, alone;
} Uses;

typedef struct {
    RowReader *rows;
    const RowOptions *options;
    const ColumnSurvey *cells; // Of the words.
    const Sample *sample;
    const Uses *uses;
} Evidence;

static Uses *count_uses(Context *context, const Sample *sample, size_t first_row) {
    Uses *uses = ALLOCATE(context, names_count(sample->alphabet), Uses);
    for (size_t row = first_row; uses && row < sample->count && keep_going(context); row++) {
        Word word = sample_word(sample, row);
        for (size_t i = 0; i < word.length; i++)
            uses[word.symbols[i]].all++;
        if (word.length == 1)
            uses[word.symbols[0]].alone++;
    }
    return uses;
}

static Slice symbol_text(const Sample *sample, Symbol symbol) {
    return (Slice){names_text(sample->alphabet, symbol), names_length(sample->alphabet, symbol)};
}

static bool starts_with_letters(Slice text, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (i == text.length || !isalpha((unsigned char)text.text[i]))
            return false;
    return true;
}

// The share of symbols that occur once in the other rows estimates the chance of a new one (Good 1953).
bool is_first_word_foreign(Context *context, const Sample *sample) {
    enum { FEWEST_ROWS = 3, LONGEST_TITLE = 200, FEWEST_BYTES = 3 };
    const double small_chance = 0.01;
    if (sample->count < FEWEST_ROWS || sample_word(sample, 0).length > LONGEST_TITLE)
        return false;
    SCOPED_MEMORY Uses *uses = count_uses(context, sample, 1);
    Word word = sample_word(sample, 0);
    double singles = 1;
    for (Symbol symbol = 0; uses && symbol < names_count(sample->alphabet); symbol++)
        singles += uses[symbol].all == 1;
    double chance_of_new = singles / (double)(sample_symbol_count(sample) - word.length + 2);
    double chance = 1;
    size_t found = 0;
    size_t bytes = 0;
    for (size_t i = 0; uses && i < word.length; i++) {
        Slice text = symbol_text(sample, word.symbols[i]);
        if (uses[word.symbols[i]].all++ > 0 || number_shape(text) != NOT_A_NUMBER)
            continue;
        chance *= chance_of_new * (double)(word.length - found) / (double)(found + 1);
        found++;
        bytes += starts_with_letters(text, 2) ? text.length : 1;
    }
    return bytes >= FEWEST_BYTES && chance < small_chance;
}

static bool has_symbol(Word word, Symbol symbol) {
    for (size_t i = 0; i < word.length; i++)
        if (word.symbols[i] == symbol)
            return true;
    return false;
}

// The line of the first word that has the symbol. It moves the reader.
static size_t line_with(const Evidence *evidence, Symbol symbol) {
    RowReader *rows = evidence->rows;
    for (size_t row = 0; (evidence->options->blank_is_word ? row_reader_next : row_reader_next_filled)(rows);
         row++)
        if (has_symbol(sample_word(evidence->sample, row), symbol))
            break;
    return rows->line_number;
}

// Digits with a needless 0 in front are a word.
static bool is_code(Slice text) {
    return text.length > 1 && text.text[0] == '0' && isdigit((unsigned char)text.text[1]);
}

static bool is_number_or_sign(Slice text) {
    return (is_count_text(text) && !is_code(text)) || slice_is(text, "+") || slice_is_minus(text);
}

// Whether all words, a header aside, have a number or a sign at this end, and few have one elsewhere.
static bool has_column_at_end(const Evidence *evidence, bool is_last) {
    const Sample *sample = evidence->sample;
    size_t fitting = 0;
    for (size_t row = 0; row < sample->count && row <= fitting + 1; row++) {
        Word word = sample_word(sample, row);
        fitting += word.length > 1 &&
                   is_number_or_sign(symbol_text(sample, word.symbols[is_last ? word.length - 1 : 0]));
    }
    if (fitting < 2 || fitting + (fitting > 2) < sample->count)
        return false;
    size_t numbers = 0;
    bool has_code = false;
    for (Symbol symbol = 0; symbol < names_count(sample->alphabet); symbol++) {
        numbers += is_number_or_sign(symbol_text(sample, symbol)) ? evidence->uses[symbol].all : 0;
        has_code |= is_code(symbol_text(sample, symbol));
    }
    return 2 * (numbers - fitting) < fitting ||
           (has_code && sample_symbol_count(sample) == 2 * sample->count);
}

static bool warn_of_column(const Evidence *evidence) {
    if (evidence->options->columns[ROLE_WORD].number > 0)
        return false;
    bool is_last = has_column_at_end(evidence, true);
    if (!is_last && !has_column_at_end(evidence, false))
        return false;
    warn(evidence->rows->context,
         "%s: the number or sign at the %s of each word is read as a symbol; if it is a count or a label, it "
         "must "
         "follow a tab, and if not, say split: \"spaces\"",
         evidence->rows->lines->name, is_last ? "end" : "start");
    return true;
}

static bool is_long(Slice text) {
    return unicode_grapheme_length(text.text, text.length) < text.length;
}

// One title or "ice cream" in a list of words makes each of the others a symbol that no longer word has.
static bool warn_of_rare_spaces(const Evidence *evidence) {
    size_t loners = 0;
    for (Symbol symbol = 0; symbol < names_count(evidence->sample->alphabet); symbol++)
        if (evidence->uses[symbol].alone == evidence->uses[symbol].all &&
            is_long(symbol_text(evidence->sample, symbol)))
            loners += evidence->uses[symbol].all;
    const Tally *spaced = &evidence->cells->spaced;
    if (2 * loners <= spaced->count)
        return false;
    warn(evidence->rows->context,
         "%s:%zu: only %zu of %zu words have a space inside, yet that makes each of the others one symbol; "
         "say split: \"chars\" or split: \"spaces\", or pass over a title with skip:",
         evidence->rows->lines->name, spaced->first_line, spaced->count, evidence->cells->filled.count);
    return true;
}

static bool is_spelt_from(const Names *alphabet, Slice text) {
    for (size_t size = 0; text.length > 0; text = slice_after(text, size)) {
        size = unicode_grapheme_length(text.text, text.length);
        if (names_find(alphabet, text.text, size) == NO_INDEX)
            return false;
    }
    return true;
}

// Where most symbols are single characters, a long one that occurs once is prose, or a word without its
// spaces.
static bool warn_of_long_symbol(const Evidence *evidence) {
    const Sample *sample = evidence->sample;
    size_t short_uses = 0;
    Symbol stray = NO_INDEX;
    for (Symbol symbol = 0; symbol < names_count(sample->alphabet); symbol++) {
        Slice text = symbol_text(sample, symbol);
        Uses uses = evidence->uses[symbol];
        if (!is_long(text))
            short_uses += uses.all;
        else if (stray == NO_INDEX && uses.all == 1 &&
                 (starts_with_letters(text, 3) || (uses.alone == 1 && is_spelt_from(sample->alphabet, text))))
            stray = symbol;
    }
    if (stray == NO_INDEX || sample->count < 3 || 2 * short_uses < sample_symbol_count(sample))
        return false;
    warn(evidence->rows->context,
         "%s:%zu: %s is read as one symbol, though most are single characters; mend the line, or confirm it "
         "with "
         "split: \"spaces\"",
         evidence->rows->lines->name, line_with(evidence, stray),
         slice_brief(symbol_text(sample, stray)).text);
    return true;
}

static bool warn_of_punctuation(const Evidence *evidence) {
    const ColumnSurvey *cells = evidence->cells;
    Context *context = evidence->rows->context;
    const char *name = evidence->rows->lines->name;
    if (!evidence->rows->has_quotes && 2 * cells->with_commas > cells->filled.count)
        warn(context,
             "%s: commas and semicolons are read as symbols, or parts of them, which split: confirms; spaces "
             "separate symbols, and format: \"csv\" reads cells",
             name);
    else if (cells->marked_counts >= 2 && cells->marked_counts + 1 >= cells->filled.count)
        warn(context,
             "%s: the : or | and the number at the end of each word are read as symbols, which split: "
             "confirms; "
             "if that is a count, name the mark with separator:",
             name);
    else
        return false;
    return true;
}

static bool warn_of_odd_symbol(const Evidence *evidence, Symbol symbol) {
    Slice text = symbol_text(evidence->sample, symbol);
    int32_t first = 0;
    unicode_decode(text.text, text.length, &first);
    utf8proc_category_t category = utf8proc_category(first);
    Context *context = evidence->rows->context;
    const char *name = evidence->rows->lines->name;
    if ((slice_is(text, "ε") || slice_is(text, "λ") || slice_is(text, "ϵ")) &&
        evidence->uses[symbol].alone == evidence->uses[symbol].all)
        warn(context,
             "%s:%zu: %s is read as a symbol, which alphabet: confirms; the empty word is " EMPTY_WORD_NAME,
             name, line_with(evidence, symbol), text.text);
    else if ((category == UTF8PROC_CATEGORY_CC || category == UTF8PROC_CATEGORY_CF) &&
             !unicode_is_space(first))
        warn(context,
             "%s:%zu: the invisible character U+%04X is read as a symbol; delete it, or list it in alphabet:",
             name, line_with(evidence, symbol), (unsigned)first);
    else
        return false;
    return true;
}

static bool warn_of_split(const Evidence *evidence) {
    return warn_of_punctuation(evidence) ||
           (evidence->cells->spaced.count > 0 &&
            (warn_of_column(evidence) || warn_of_rare_spaces(evidence) || warn_of_long_symbol(evidence)));
}

void warn_of_symbols(RowReader *rows, const RowOptions *options, const SampleLayout *layout,
                     const Sample *sample) {
    if (options->alphabet || layout->columns[ROLE_GROUP] != NO_COLUMN)
        return;
    SCOPED_MEMORY Uses *uses = count_uses(rows->context, sample, 0);
    Evidence evidence = {rows, options, &layout->survey.items[layout->columns[ROLE_WORD]], sample, uses};
    bool is_done =
        uses == NULL || context_failed(rows->context) || (!options->has_split && warn_of_split(&evidence));
    for (Symbol symbol = 0; !is_done && symbol < names_count(sample->alphabet); symbol++)
        is_done = warn_of_odd_symbol(&evidence, symbol);
}
