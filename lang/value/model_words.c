// Words as a machine reads them: cut into its symbols, with a warning where that has probably gone wrong.
#include "lang/value/words.h"
#include "runtime/base/unicode.h"
#include "runtime/model/ngram_boundaries.h"

// What the symbols of a machine are, but for its stand-in for unknown ones.
typedef enum { SYMBOLS_CHARACTERS, SYMBOLS_MIXED, SYMBOLS_TOKENS } SymbolKind;

// A large alphabet is examined at even steps, since a sorted one starts with its digits and punctuation.
static SymbolKind kind_of_symbols(const Machine *machine) {
    enum { MIN_TOKEN_WIDTH = 3, MAX_EXAMINED = 100 };
    const Names *alphabet = machine->alphabet;
    if (alphabet->has_space || !alphabet->has_long_names)
        return SYMBOLS_CHARACTERS;
    size_t count = names_count(alphabet);
    size_t examined = count < MAX_EXAMINED ? count : MAX_EXAMINED;
    size_t tokens = 0;
    bool has_long = false;
    for (size_t i = 0; i < examined; i++) {
        Symbol symbol = (Symbol)(i * count / examined);
        const char *name = names_text(alphabet, symbol);
        size_t length = names_length(alphabet, symbol);
        tokens += symbol != machine->unknown_symbol && unicode_width(name, length) >= MIN_TOKEN_WIDTH;
        has_long |= symbol != machine->unknown_symbol && unicode_grapheme_length(name, length) < length;
    }
    if (has_long && 2 * tokens + 1 >= examined)
        return SYMBOLS_TOKENS;
    return has_long ? SYMBOLS_MIXED : SYMBOLS_CHARACTERS;
}

static size_t count_unknown(Word word, const Machine *machine) {
    size_t count = 0;
    for (size_t i = 0; i < word.length; i++)
        count += word.symbols[i] >= machine_symbol_count(machine);
    return count;
}

static void append_code_points(Text *out, const char *text) {
    text_printf(out, "\"%s\" (", text);
    for (size_t offset = 0, length = strlen(text), shown = 0; offset < length && shown < 4; shown++) {
        int32_t code_point = 0;
        offset += unicode_decode(text + offset, length - offset, &code_point);
        text_printf(out, "%sU+%04X%s", shown > 0 ? " " : "", (unsigned)code_point,
                    shown == 3 && offset < length ? " …" : "");
    }
    text_append_char(out, ')');
}

static void append_look_alike(Text *out, const Names *alphabet, const char *unknown) {
    for (uint32_t symbol = 0; symbol < names_count(alphabet); symbol++)
        if (unicode_look_alike(unknown, names_text(alphabet, symbol))) {
            text_append(out, "; it has the look-alike ");
            append_code_points(out, names_text(alphabet, symbol));
            return;
        }
}

// The slips that an unknown symbol may come from, other than a look-alike.
static void append_likely_cause(Text *out, const Names *alphabet, const char *unknown) {
    if (strcmp(unknown, "ε") == 0 || strcmp(unknown, "λ") == 0)
        text_append(out, "; the empty word is written \"\"");
    for (uint32_t symbol = 0; alphabet->has_long_names && symbol < names_count(alphabet); symbol++) {
        const char *name = names_text(alphabet, symbol);
        if (!strstr(name, unknown))
            continue;
        if (strchr(name, ' '))
            text_printf(out, "; a symbol with a space stands in quotes, as in '\"%s\"'", name);
        else
            text_append(out, "; a string is cut by longest match, so put spaces between the symbols if it "
                             "was cut wrongly");
        return;
    }
}

static void warn_of_unknown_symbols(Context *context, const Sample *sample, const Machine *machine) {
    uint32_t known = machine_symbol_count(machine);
    uint32_t unknown = names_count(sample->alphabet) - known;
    SCOPED(Text) text = {0};
    text_printf(&text, "the %s's alphabet lacks ", machine->is_acceptor ? "acceptor" : "model");
    if (unknown > 1)
        text_printf(&text, "%u symbols, first ", unknown);
    append_code_points(&text, names_text(sample->alphabet, known));
    size_t rows = 0;
    for (size_t row = 0; row < sample->count; row++)
        rows += count_unknown(sample_word(sample, row), machine) > 0;
    text_printf(&text, ", so %zu word%s ", rows, plural(rows));
    if (machine->is_acceptor)
        text_append(&text, rows == 1 ? "is rejected" : "are rejected");
    else
        text_append(&text, rows == 1 ? "gets probability 0" : "get probability 0");
    append_look_alike(&text, machine->alphabet, names_text(sample->alphabet, known));
    append_likely_cause(&text, machine->alphabet, names_text(sample->alphabet, known));
    if (text_check(context, &text))
        warn(context, "%s", text_string(&text));
}

static void warn_of_inner_boundary(Context *context, const Sample *sample, const Machine *machine) {
    for (uint32_t symbol = machine_symbol_count(machine); symbol < names_count(sample->alphabet); symbol++) {
        const char *name = names_text(sample->alphabet, symbol);
        if (strcmp(name, "<s>") == 0 || strcmp(name, "</s>") == 0) {
            warn(context,
                 "%s is a boundary only at the %s of a word, and is scored as %s elsewhere; give each "
                 "sentence "
                 "as a word of its own",
                 name, name[1] == '/' ? "end" : "start",
                 names_text(machine->alphabet, machine->unknown_symbol));
            return;
        }
    }
}

// The word or string of a row, or the sample that it is in.
static Value source_of(Value words, size_t row) {
    return words.type == VALUE_SAMPLE ? words : word_at(words, row);
}

static bool was_cut_by_longest_match(Value source) {
    return source.type == VALUE_STRING && !has_inner_space(source.string->text, source.string->length);
}

static bool was_cut_into_characters(Value source) {
    return (source.type == VALUE_SAMPLE || source.type == VALUE_WORD) &&
           !own_alphabet(source)->has_long_names;
}

static bool is_mostly_unknown(Word word, const Machine *machine) {
    return 2 * count_unknown(word, machine) > word.length;
}

// Among long symbols, a string in which longest match finds next to nothing is one unknown symbol.
static Sample *join_unknown_letters(Context *context, const Sample *sample, Value words,
                                    const Machine *machine) {
    SCOPED(SampleBuilder) builder = {.declared = sample->alphabet};
    for (size_t row = 0; row < sample->count; row++) {
        Word word = sample_word(sample, row);
        if (was_cut_by_longest_match(source_of(words, row)) && is_mostly_unknown(word, machine))
            word = (Word){&machine->unknown_symbol, 1};
        if (!sample_builder_add_row(context, &builder, word, sample_weight(sample, row),
                                    sample_label(sample, row)))
            return NULL;
    }
    return sample_builder_finish(context, &builder);
}

static bool spells_one_symbol(const Sample *sample, Word word, const Machine *machine) {
    SCOPED(Text) text = {0};
    if (word.length <= machine->alphabet->longest)
        word_show_in_style(&text, sample->alphabet, word, WORD_JOINED);
    return text.length > 0 && !text.failed &&
           names_find(machine->alphabet, text.bytes, text.length) != NO_INDEX;
}

// A stand-in gives every letter some probability, so nothing else would show that a word was read as letters.
static void warn_of_letters(Context *context, const Sample *sample, Value words, const Machine *machine,
                            SymbolKind kind) {
    for (size_t row = 0; row < sample->count && keep_going(context); row++) {
        Word word = sample_word(sample, row);
        Value source = source_of(words, row);
        if (word.length < 2)
            continue;
        if (was_cut_by_longest_match(source) && count_unknown(word, machine) > 0) {
            warn(context,
                 "longest match cuts a string into %s, with %s for each piece that the model lacks; "
                 "word([...]) spells out the symbols that are meant",
                 word_brief(sample->alphabet, word).text,
                 names_text(machine->alphabet, machine->unknown_symbol));
            return;
        }
        if (was_cut_into_characters(source) &&
            (kind == SYMBOLS_TOKENS
                 ? count_unknown(word, machine) > 0 || spells_one_symbol(sample, word, machine)
                 : is_mostly_unknown(word, machine))) {
            warn(context,
                 "%s is scored letter by letter, though the model has whole words for symbols; say split: "
                 "\"spaces\" in load, sample or word to keep each whole",
                 word_brief(sample->alphabet, word).text);
            return;
        }
    }
}

// Among tokens, longest match would cut a new word into old ones and unknown letters.
static Sample *cut_for(Context *context, Value words, const Machine *machine, SymbolKind kind) {
    if (words.type == VALUE_SAMPLE || kind != SYMBOLS_TOKENS)
        return read_sample(context, words, machine->alphabet);
    SCOPED(SampleBuilder) builder = {.declared = machine->alphabet};
    return add_words(context, &builder, words, SPLIT_SHOWN, NULL) ? sample_builder_finish(context, &builder)
                                                                  : NULL;
}

Sample *read_prefixes_for(Context *context, Value words, const Machine *machine, bool **ended) {
    bool has_stand_in = machine->unknown_symbol != NO_INDEX;
    SymbolKind kind = has_stand_in ? kind_of_symbols(machine) : SYMBOLS_CHARACTERS;
    SCOPED(Sample) *marked = cut_for(context, words, machine, kind);
    if (marked == NULL || (ended && !(*ended = ALLOCATE(context, marked->count, bool))))
        return NULL;
    SCOPED(Sample) *sample = sample_within_boundaries(context, marked, machine, ended ? *ended : NULL);
    bool has_unknown = sample && names_count(sample->alphabet) > machine_symbol_count(machine);
    if (has_unknown)
        (has_stand_in ? warn_of_inner_boundary : warn_of_unknown_symbols)(context, sample, machine);
    if (has_unknown && kind == SYMBOLS_MIXED) {
        SCOPED(Sample) *cut = TAKE(sample);
        sample = join_unknown_letters(context, cut, words, machine);
    }
    if (sample && kind != SYMBOLS_CHARACTERS)
        warn_of_letters(context, sample, words, machine, kind);
    return context_failed(context) ? NULL : TAKE(sample);
}

Sample *read_sample_for(Context *context, Value words, const Machine *machine) {
    return read_prefixes_for(context, words, machine, NULL);
}
