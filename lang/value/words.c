#include "lang/value/words.h"

#include "runtime/base/number_text.h"
#include "runtime/base/unicode.h"

bool read_name(Context *context, Value value, const char *what, Text *out) {
    text_truncate(out, 0);
    if (!keep_going(context))
        return false;
    if (is_text(value))
        return unicode_append_normalized(context, out, value.string->text, value.string->length);
    if (!is_number(value) || !number_is_integer(value_number(value)))
        return fail(context, "%s must be a string or a whole number, not %s", what,
                    is_number(value) ? number_brief(value_number(value)).text : type_phrase(value).text);
    number_append(out, value_number(value), STYLE_FRACTION);
    return text_check(context, out);
}

Names *read_names(Context *context, const List *list, const char *what) {
    SCOPED(Names) *names = names_create(context);
    SCOPED(Text) name = {0};
    for (size_t i = 0; names && i < list->count; i++) {
        if (!read_name(context, list->items[i], what, &name))
            return NULL;
        uint32_t index = names_add(context, names, text_string(&name), name.length);
        if (index != i) {
            fail(context, "\"%s\" is listed twice as %s", text_string(&name), what);
            return NULL;
        }
    }
    return TAKE(names);
}

static bool add_symbols(Context *context, SampleBuilder *builder, const List *symbols) {
    SCOPED(Text) name = {0};
    for (size_t i = 0; i < symbols->count; i++)
        if (!read_name(context, symbols->items[i], "a symbol", &name) ||
            !sample_builder_add_symbol(context, builder, text_string(&name), name.length))
            return false;
    return true;
}

static bool add_word_value(Context *context, SampleBuilder *builder, const WordValue *word) {
    if (word->alphabet == builder->declared)
        return index_vector_append(context, &builder->symbols, word->symbols, word->length);
    for (size_t i = 0; i < word->length; i++)
        if (!sample_builder_add_symbol(context, builder, names_text(word->alphabet, word->symbols[i]),
                                       names_length(word->alphabet, word->symbols[i])))
            return false;
    return true;
}

static bool add_word(Context *context, SampleBuilder *builder, Value word, Split split) {
    switch (word.type) {
    case VALUE_STRING:
        return sample_builder_add_text(context, builder, word.string->text, word.string->length, split);
    case VALUE_WORD: return add_word_value(context, builder, word.word);
    case VALUE_LIST: return add_symbols(context, builder, word.list);
    default:
        return fail(context, "a list of words holds %s", type_phrase(word).text) ||
               hint(context, "a list is always several words; word([...]) spells one word from its symbols");
    }
}

Names *read_alphabet(Context *context, Value value) {
    if (value.type == VALUE_MACHINE)
        return names_retain(value.machine->alphabet);
    if (value.type == VALUE_SAMPLE)
        return names_retain(value.sample->alphabet);
    // Declaring no symbols keeps those that follow in their order.
    SCOPED(Names) *none = names_create(context);
    SCOPED(SampleBuilder) builder = {.declared = none};
    Split split = words_have_inner_space(value) ? SPLIT_SPACES : SPLIT_CHARS;
    if (!none || !add_word(context, &builder, value, split))
        return NULL;
    return names_retain(builder.extended ? builder.extended : none);
}

static size_t word_count(Value words) {
    return is_text(words) ? 1 : sequence_count(words);
}

// Of one word, a list or a map.
static Value word_at(Value words, size_t index) {
    if (is_text(words))
        return words;
    return words.type == VALUE_LIST ? words.list->items[index] : words.map->items[index].key;
}

// A look over the words ends at the alarm, which the reading that follows it then reports.
static bool is_worth_a_look(Value words, size_t index) {
    return words.type != VALUE_SAMPLE && index < word_count(words) && alarm_current() == ALARM_NONE;
}

bool words_have_inner_space(Value words) {
    for (size_t i = 0; is_worth_a_look(words, i); i++) {
        Value word = word_at(words, i);
        if (word.type == VALUE_STRING && has_inner_space(word.string->text, word.string->length))
            return true;
    }
    return false;
}

const Names *own_alphabet(Value words) {
    if (words.type == VALUE_SAMPLE)
        return words.sample->alphabet;
    const Names *alphabet = NULL;
    for (size_t i = 0; i < word_count(words); i++) {
        Value word = word_at(words, i);
        if (word.type != VALUE_WORD || (alphabet && alphabet != word.word->alphabet))
            return NULL;
        alphabet = word.word->alphabet;
    }
    return alphabet;
}

static bool add_sample(Context *context, SampleBuilder *builder, const Sample *sample, const char *label) {
    for (size_t row = 0; row < sample->count; row++) {
        Word word = sample_word(sample, row);
        for (size_t i = 0; i < word.length; i++)
            if (!sample_builder_add_symbol(context, builder, names_text(sample->alphabet, word.symbols[i]),
                                           names_length(sample->alphabet, word.symbols[i])))
                return false;
        if (!keep_going(context) || !sample_builder_end_row(context, builder, sample_weight(sample, row),
                                                            label ? label : sample_label(sample, row)))
            return false;
    }
    return true;
}

bool add_words(Context *context, SampleBuilder *builder, Value words, Split split, const char *label) {
    if (words.type == VALUE_SAMPLE)
        return add_sample(context, builder, words.sample, label);
    for (size_t i = 0; i < word_count(words); i++) {
        Value word = word_at(words, i);
        Value weight = words.type == VALUE_MAP ? words.map->items[i].value : integer_value(1);
        if (!is_number(weight))
            return fail(context, "the weight of \"%s\" must be a number, not %s", word.string->text,
                        type_phrase(weight).text);
        if (!keep_going(context) || !add_word(context, builder, word, split) ||
            !sample_builder_end_row(context, builder, value_number(weight), label))
            return false;
    }
    return true;
}

static Sample *read_split(Context *context, Value words, const Names *declared, Split split) {
    SCOPED(SampleBuilder) builder = {.declared = declared};
    return add_words(context, &builder, words, split, NULL) ? sample_builder_finish(context, &builder) : NULL;
}

void warn_of_stray_spaces(Context *context, Value words) {
    size_t spaced = 0;
    size_t long_unspaced = 0;
    const char *example = NULL;
    for (size_t i = 0; is_worth_a_look(words, i); i++) {
        Value word = word_at(words, i);
        if (word.type != VALUE_STRING)
            continue;
        const String *string = word.string;
        size_t token = unicode_token_length(string->text, string->length);
        if (token < string->length && spaced++ == 0)
            example = string->text;
        long_unspaced += token == string->length && string->characters > 2;
    }
    if (alarm_current() != ALARM_NONE)
        return;
    if (spaced > 0 && !words_have_inner_space(words))
        warn(context,
             "the white space around \"%s\" is taken as a symbol; `split: \"chars\"` says that it is meant",
             example);
    else if (spaced > 0 && long_unspaced >= 4 * spaced)
        warn(context,
             "\"%s\" has a space, so all words are split at spaces and most are a single symbol; "
             "`split: \"chars\"` or `split: \"spaces\"` in sample() settles it",
             example);
}

Sample *read_sample(Context *context, Value words, const Names *alphabet) {
    if (words.type == VALUE_SAMPLE)
        return alphabet ? sample_over(context, words.sample, alphabet) : sample_retain(words.sample);
    if (alphabet)
        return read_split(context, words, alphabet, SPLIT_ALPHABET);
    warn_of_stray_spaces(context, words);
    return read_split(context, words, own_alphabet(words),
                      words_have_inner_space(words) ? SPLIT_SPACES : SPLIT_CHARS);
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

static size_t count_rows_with_unknowns(const Sample *sample, uint32_t known) {
    size_t rows = 0;
    for (size_t row = 0; row < sample->count; row++) {
        Word word = sample_word(sample, row);
        bool unknown = false;
        for (size_t i = 0; i < word.length; i++)
            unknown |= word.symbols[i] >= known;
        rows += unknown;
    }
    return rows;
}

// The slips that an unknown symbol may come from, other than a look-alike.
static void append_likely_cause(Text *out, const Names *alphabet, const char *unknown) {
    if (strcmp(unknown, "ε") == 0 || strcmp(unknown, "λ") == 0)
        text_append(out, "; the empty word is written \"\"");
    for (uint32_t symbol = 0; alphabet->has_long_names && symbol < names_count(alphabet); symbol++) {
        if (strstr(names_text(alphabet, symbol), unknown)) {
            text_append(out, "; a string is cut by longest match, so put spaces between the symbols if it "
                             "was cut wrongly");
            return;
        }
    }
}

static void warn_of_unknown_symbols(Context *context, const Sample *sample, const Machine *machine) {
    uint32_t known = machine_symbol_count(machine);
    uint32_t unknown = names_count(sample->alphabet) - known;
    if (unknown == 0 || machine->unknown_symbol != NO_INDEX)
        return;
    SCOPED(Text) text = {0};
    text_printf(&text, "the %s's alphabet lacks ", machine->is_acceptor ? "acceptor" : "model");
    if (unknown > 1)
        text_printf(&text, "%u symbols, first ", unknown);
    append_code_points(&text, names_text(sample->alphabet, known));
    size_t rows = count_rows_with_unknowns(sample, known);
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

// In a model of sentences that has a stand-in for unknown symbols, longest match would silently cut a new
// word into old ones and unknown letters.
static bool takes_whole_tokens(const Machine *machine) {
    enum { FEWEST_CHARACTERS_IN_TOKEN = 3, MOST_EXAMINED = 100 };
    if (machine->unknown_symbol == NO_INDEX || machine->alphabet->has_space)
        return false;
    size_t examined =
        machine_symbol_count(machine) < MOST_EXAMINED ? machine_symbol_count(machine) : MOST_EXAMINED;
    size_t tokens = 0;
    for (Symbol symbol = 0; symbol < examined; symbol++)
        tokens += symbol != machine->unknown_symbol &&
                  unicode_width(names_text(machine->alphabet, symbol),
                                names_length(machine->alphabet, symbol)) >= FEWEST_CHARACTERS_IN_TOKEN;
    return 2 * tokens + 1 >= examined;
}

Sample *read_sample_for(Context *context, Value words, const Machine *machine) {
    SCOPED(Sample) *sample = words.type != VALUE_SAMPLE && takes_whole_tokens(machine)
                                 ? read_split(context, words, machine->alphabet, SPLIT_SPACES)
                                 : read_sample(context, words, machine->alphabet);
    if (sample)
        warn_of_unknown_symbols(context, sample, machine);
    return context_failed(context) ? NULL : TAKE(sample);
}
