#include "lang/eval/append.h"

#include "lang/value/words.h"

static bool holds_words(Value value) {
    return value.type == VALUE_SAMPLE || value.type == VALUE_LIST || value.type == VALUE_MAP;
}

bool can_append(Value left, Value right) {
    if (left.type == VALUE_SAMPLE || right.type == VALUE_SAMPLE)
        return holds_words(left) && holds_words(right);
    return (is_text(left) && is_text(right)) || (left.type == VALUE_LIST && right.type == VALUE_LIST);
}

static bool append_rows(Context *context, Value *left, Value right) {
    if (left->type != VALUE_SAMPLE) {
        SCOPED(Value) first = sample_value(read_sample(context, *left, right.sample->alphabet));
        if (is_failed(first) || !sample_extend(context, &first.sample, right.sample))
            return false;
        value_replace(left, value_take(&first));
        return true;
    }
    SCOPED(Sample) *more =
        read_sample(context, right, right.type == VALUE_SAMPLE ? NULL : left->sample->alphabet);
    return more && sample_extend(context, &left->sample, more);
}

// Two words give a word. A word and a string do if the string is empty or one symbol of the word's alphabet,
// so that `w + "ts"` keeps its boundaries while `w + ": "` is plain text.
static bool append_text(Context *context, Value *left, Value right) {
    if (left->type == VALUE_WORD && right.type == VALUE_WORD)
        return word_extend(context, left, right.word->alphabet,
                           (Word){right.word->symbols, right.word->length});
    if (left->type == right.type)
        return string_append(context, left, right.string->text, right.string->length);
    const Names *alphabet = (left->type == VALUE_WORD ? *left : right).word->alphabet;
    const String *string = (left->type == VALUE_WORD ? right : *left).string;
    Symbol symbol =
        string->length <= alphabet->longest ? names_find(alphabet, string->text, string->length) : NO_INDEX;
    Word one = {&symbol, string->length > 0};
    if (symbol == NO_INDEX && string->length > 0)
        return string_append(context, left, right.string->text, right.string->length);
    if (left->type == VALUE_WORD)
        return word_extend(context, left, alphabet, one);
    SCOPED(Value) word = word_value(context, alphabet, one.symbols, one.length);
    if (is_failed(word) || !append_text(context, &word, right))
        return false;
    value_replace(left, value_take(&word));
    return true;
}

bool append_value(Context *context, Value *left, Value right) {
    if (left->type == VALUE_LIST && right.type == VALUE_LIST)
        return list_extend(context, left, right.list->items, right.list->count);
    return is_text(right) ? append_text(context, left, right) : append_rows(context, left, right);
}
