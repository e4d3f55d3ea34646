// A word lies in one block: its head, its symbols, room for more, its text, and room for more of that.
#include "lang/value/collections.h"

static Word symbols_of(const WordValue *word) {
    return (Word){word->symbols, word->length};
}

// The room must be there.
static void fill(WordValue *word, Word more, const char *text, size_t length) {
    if (more.length > 0)
        memcpy(word->symbols + word->length, more.symbols, more.length * sizeof(Symbol));
    word->length += more.length;
    string_fill(&word->printed, text, length);
}

// A word with room for `spare` more symbols and as many more bytes.
static Value make_word(Context *context, const Names *alphabet, Word word, const char *text, size_t length,
                       size_t spare) {
    size_t head_size = sizeof(WordValue) + (word.length + spare) * sizeof(Symbol);
    Value value = shared_value(context, VALUE_WORD, head_size + length + spare + 1);
    if (is_failed(value))
        return FAILED;
    value.word->printed.text = (char *)value.word + head_size;
    value.word->alphabet = names_retain(alphabet);
    fill(value.word, word, text, length);
    return value;
}

Value word_value(Context *context, const Names *alphabet, const uint32_t *symbols, size_t length) {
    Word word = {symbols, length};
    WordStyle style = word_style(alphabet, word);
    SCOPED(Text) text = {0};
    word_show_in_style(&text, alphabet, word, style);
    Value value = text_check(context, &text)
                      ? make_word(context, alphabet, word, text_string(&text), text.length, 0)
                      : FAILED;
    if (!is_failed(value))
        value.word->style = style;
    return value;
}

Value word_respelled(Context *context, const WordValue *word, const Text *text) {
    Value value = make_word(context, word->alphabet, symbols_of(word), text_string(text), text->length, 0);
    if (!is_failed(value))
        value.word->is_respelled = true;
    return value;
}

static bool make_room(Context *context, Value *value, size_t symbols, size_t bytes) {
    const WordValue *word = value->word;
    const String *printed = &word->printed;
    size_t text_start = (size_t)(printed->text - (const char *)word);
    if (sizeof(WordValue) + (word->length + symbols) * sizeof(Symbol) <= text_start &&
        text_start + printed->length + bytes < allocation_size(word))
        return true;
    Value grown = make_word(context, word->alphabet, symbols_of(word), printed->text, printed->length,
                            bytes + printed->length / 2);
    if (!is_failed(grown))
        value_replace(value, grown);
    return !is_failed(grown);
}

// Numbers the symbols by `*alphabet`. One that it lacks is added, to a copy unless it `may_grow`.
static bool renumber(Context *context, Names **alphabet, bool may_grow, const Names *from, Word more,
                     IndexVector *symbols) {
    for (size_t i = 0; i < more.length; i++) {
        const char *name = names_text(from, more.symbols[i]);
        size_t length = names_length(from, more.symbols[i]);
        Symbol symbol = from == *alphabet ? more.symbols[i] : names_find(*alphabet, name, length);
        if (symbol == NO_INDEX && !may_grow) {
            Names *copy = names_copy(context, *alphabet);
            if (copy == NULL)
                return false;
            names_release(*alphabet);
            *alphabet = copy;
            may_grow = true;
        }
        if (symbol == NO_INDEX)
            symbol = names_add(context, *alphabet, name, length);
        if (symbol == NO_INDEX || !vector_push(context, symbols, symbol) || !keep_going_at(context, i))
            return false;
    }
    return true;
}

static bool remake(Context *context, Value *value, const Names *alphabet, Word more) {
    SCOPED_MEMORY IndexVector all = {0};
    if (!index_vector_append(context, &all, value->word->symbols, value->word->length) ||
        !index_vector_append(context, &all, more.symbols, more.length))
        return false;
    Value made = word_value(context, alphabet, all.items, all.count);
    if (!is_failed(made))
        value_replace(value, made);
    return !is_failed(made);
}

bool word_extend(Context *context, Value *value, const Names *from, Word more) {
    const WordValue *word = value->word;
    bool is_own = value->shared->references == 1 && !word->is_respelled;
    bool may_grow = is_own && word->alphabet->references == 1 && word->alphabet->has_long_names;
    SCOPED(Names) *alphabet = names_retain(word->alphabet);
    SCOPED_MEMORY IndexVector symbols = {0};
    if (!renumber(context, &alphabet, may_grow, from, more, &symbols))
        return false;
    more = (Word){symbols.items, symbols.count};
    WordStyle style = word_style_after(word->style, alphabet, more);
    if (!is_own || alphabet != word->alphabet || (style == WORD_QUOTED && word->style != WORD_QUOTED))
        return remake(context, value, alphabet, more);
    SCOPED(Text) text = {0};
    text_append(&text, style != WORD_JOINED && word->length > 0 && more.length > 0 ? " " : "");
    word_show_in_style(&text, alphabet, more, style);
    if (!text_check(context, &text) || !make_room(context, value, more.length, text.length))
        return false;
    fill(value->word, more, text_string(&text), text.length);
    value->word->style = style;
    return true;
}

bool words_equal(const Names *a_alphabet, Word a, const Names *b_alphabet, Word b) {
    for (size_t i = 0; a.length == b.length && i < a.length; i++)
        if (strcmp(names_text(a_alphabet, a.symbols[i]), names_text(b_alphabet, b.symbols[i])) != 0)
            return false;
    return a.length == b.length;
}
