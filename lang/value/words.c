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
    Split split = words_have_inner_space(value) ? SPLIT_SHOWN : SPLIT_CHARS;
    if (!none || !add_word(context, &builder, value, split))
        return NULL;
    if (value.type == VALUE_STRING && builder.extended)
        warn_of_cut_tie(context, builder.extended);
    return names_retain(builder.extended ? builder.extended : none);
}

static size_t word_count(Value words) {
    return is_text(words) ? 1 : sequence_count(words);
}

Value word_at(Value words, size_t index) {
    if (is_text(words))
        return words;
    return words.type == VALUE_LIST ? words.list->items[index] : words.map->items[index].key;
}

// A look over the words ends at the alarm, which the reading that follows it then reports.
static bool should_examine(Value words, size_t index) {
    return words.type != VALUE_SAMPLE && index < word_count(words) && alarm_current() == ALARM_NONE;
}

bool words_have_inner_space(Value words) {
    for (size_t i = 0; should_examine(words, i); i++) {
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
    for (size_t i = 0; should_examine(words, i); i++) {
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

void report_default_cut(Context *context, Value words, const Sample *sample, Split split) {
    bool has_string = false;
    for (size_t i = 0; should_examine(words, i); i++) {
        Value word = word_at(words, i);
        has_string |= word.type == VALUE_STRING;
        if (word.type == VALUE_STRING && split != SPLIT_CHARS &&
            is_quoted_word(word.string->text, word.string->length)) {
            note(context, "in %s, %s", word_brief(sample->alphabet, sample_word(sample, i)).text,
                 split == SPLIT_SHOWN
                     ? "what stands in quotes is one symbol; `split: \"spaces\"` cuts at every space"
                     : "the quotes are read as text; `word` takes what stands between them as one symbol");
            break;
        }
    }
    if (has_string)
        warn_of_cut_tie(context, sample->alphabet);
}

Sample *read_sample(Context *context, Value words, const Names *alphabet) {
    if (words.type == VALUE_SAMPLE)
        return alphabet ? sample_over(context, words.sample, alphabet) : sample_retain(words.sample);
    if (alphabet)
        return read_split(context, words, alphabet, SPLIT_ALPHABET);
    warn_of_stray_spaces(context, words);
    Split split = words_have_inner_space(words) ? SPLIT_SPACES : SPLIT_CHARS;
    Sample *sample = read_split(context, words, own_alphabet(words), split);
    if (sample)
        report_default_cut(context, words, sample, split);
    return sample;
}
