// Functions that remember their answers.
//
// One has the name and the parameters of the original, and is its own `cache`. While it runs the original it
// is that function's `cache` too, which is how a recursion is remembered under whatever name it goes.
#include "lang/eval/frame.h"
#include "lang/eval/library.h"
#include "lang/show/show.h"
#include "runtime/base/number_text.h"

// Its captures. The keys of the map of answers are bytes, not text. Arguments that a key knows by their
// address are kept in a list, so that no other value can come to have it.
enum { ORIGINAL, ANSWERS, KEPT, CAPTURE_COUNT };

Value cached_function(Interpreter *interpreter, Value original) {
    Context *context = interpreter->context;
    if (original.function->cache == original.function)
        return value_copy(original);
    SCOPED(Value)
    value = library_load(interpreter, original.function)
                ? shared_value(context, VALUE_FUNCTION, sizeof(Function) + CAPTURE_COUNT * sizeof(Value))
                : FAILED;
    if (is_failed(value))
        return FAILED;
    Function *cache = value.function;
    *cache = (Function){
        cache->head, original.function->name,       original.function->builtin, original.function->routine,
        cache,       .capture_count = CAPTURE_COUNT};
    cache->captures[ORIGINAL] = value_copy(original);
    cache->captures[ANSWERS] = map_value(context);
    cache->captures[KEPT] = list_value(context);
    return context_failed(context) ? FAILED : value_take(&value);
}

static void append_whole(Text *key, int64_t whole) {
    text_append_bytes(key, (const char *)&whole, sizeof whole);
}

// Stricter than ==, since a function may tell 1 from float(1), or a word from the string that it is shown as.
static bool append_key(Context *context, Text *key, Value value, int depth) {
    if (depth == MAX_VALUE_DEPTH)
        return fail_limit(context, "this value nests more than %d deep, too deep to remember",
                          MAX_VALUE_DEPTH);
    text_append_char(key, (char)value.type);
    if (value.type >= VALUE_WORD && value.type <= VALUE_MAP) {
        append_whole(key, (int64_t)sequence_count(value));
        for (size_t i = 0; i < sequence_count(value); i++) {
            SCOPED(Value) item = sequence_item(context, value, i);
            if (is_failed(item) || !append_key(context, key, item, depth + 1) ||
                (value.type == VALUE_MAP && !append_key(context, key, value.map->items[i].value, depth + 1)))
                return false;
        }
    } else if (value.type == VALUE_STRING) {
        text_append_bytes(key, value.string->text, value.string->length + 1);
    } else if (value.type == VALUE_RATIONAL) {
        number_append(key, value_number(value), STYLE_FRACTION);
        text_append_char(key, ';');
    } else if (value.type != VALUE_NIL) {
        append_whole(key, value.type == VALUE_BOOLEAN ? value.boolean : value.integer);
    }
    return keep_going(context) && text_check(context, key);
}

// An argument counts the same by position and by name. The first number sets apart a call with a name that
// no parameter has.
static bool append_arguments(Context *context, Text *key, const Function *function,
                             const Arguments *arguments) {
    append_whole(key, (int64_t)arguments->count);
    const Node *named = arguments->nodes;
    size_t unnamed = 0;
    for (; unnamed < arguments->count && !(named && named->kind == NODE_PAIR); unnamed++) {
        append_whole(key, (int64_t)unnamed);
        if (!append_key(context, key, arguments->values[unnamed], 0))
            return false;
        named = named ? named->next : NULL;
    }
    const Builtin *signature = function_signature(function);
    bool needs_name = false; // Past a parameter that gathers arguments, a name stands for no position.
    for (int parameter = 0; named && function_parameter(function, parameter); parameter++) {
        size_t position = unnamed;
        needs_name |= signature && (signature->parameters[parameter].takes & TAKES_MANY);
        for (const Node *pair = named; pair; pair = pair->next, position++) {
            if (strcmp(pair->key->text, function_parameter(function, parameter)) != 0)
                continue;
            append_whole(key, needs_name ? -1 - parameter : parameter);
            if (!append_key(context, key, arguments->values[position], 0))
                return false;
        }
    }
    return text_check(context, key);
}

Value call_cached(Interpreter *interpreter, Function *cache, Arguments *arguments) {
    Context *context = interpreter->context;
    SCOPED(Text) key = {0};
    if (!append_arguments(context, &key, cache, arguments))
        return FAILED;
    const Value *known = map_find(cache->captures[ANSWERS].map, key.bytes, key.length);
    if (known)
        return value_copy(*known);
    for (size_t i = 0; i < arguments->count; i++)
        if (arguments->values[i].type >= VALUE_LIST &&
            !list_extend(context, &cache->captures[KEPT], &arguments->values[i], 1))
            return FAILED;
    Function *original = cache->captures[ORIGINAL].function;
    Function *outer = original->cache;
    original->cache = cache;
    SCOPED(Value) answer = call_uncached(interpreter, original, arguments);
    original->cache = outer;
    SCOPED(Value) bytes = is_failed(answer) ? FAILED : text_value(context, &key);
    Value *place = is_failed(bytes) ? NULL : map_place(context, &cache->captures[ANSWERS], bytes);
    if (place)
        value_replace(place, value_copy(answer));
    return place ? value_take(&answer) : FAILED;
}
