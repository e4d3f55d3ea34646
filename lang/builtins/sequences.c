// Lists, maps and the other sequences.
#include "lang/eval/interpreter.h"
#include "lang/eval/operators.h"
#include "runtime/algebra/combine.h"
#include "runtime/base/sort.h"
#include "runtime/model/factored.h"

static Value builtin_len(Call *call) {
    Value value = call->arguments[0];
    if (is_sequence(value))
        return count_value(sequence_count(value));
    fail(call->context, "%s has no length", type_phrase(value).text);
    if (value.type == VALUE_MACHINE)
        hint(call->context, "len(states(A)) counts its states");
    return blame(call, 0);
}

// `count` numbers, from `start` on. A loop runs over one without making its list.
typedef struct {
    Value start, step;
    size_t count;
} Range;

static void show_range(Text *out, const void *data) {
    text_printf(out, "<range of %zu numbers>", ((const Range *)data)->count);
}

static void free_range(void *data) {
    value_release(((Range *)data)->start);
    value_release(((Range *)data)->step);
}

static size_t count_range(const void *data) {
    return ((const Range *)data)->count;
}

static Value range_item(Context *context, const void *data, size_t index) {
    const Range *range = data;
    Value quick = apply_quickly(OPERATOR_ADD, range->start,
                                apply_quickly(OPERATOR_MULTIPLY, count_value(index), range->step));
    if (!is_failed(quick))
        return quick;
    SCOPED(Value) offset = apply_arithmetic(context, OPERATOR_MULTIPLY, count_value(index), range->step);
    return is_failed(offset) ? FAILED : apply_arithmetic(context, OPERATOR_ADD, range->start, offset);
}

static const ObjectType range_type = {"range", show_range, .free = free_range, .count = count_range,
                                      .item = range_item};

static bool count_steps(Context *context, Number start, Number stop, Number step, size_t *count) {
    if (number_is_zero(step) || !number_is_finite(step) || !number_is_finite(start))
        return fail(context, "a range needs a finite start, and a finite step that is not 0");
    SCOPED_NUMBER Number backwards = number_subtract(start, stop);
    SCOPED_NUMBER Number steps = number_divide(backwards, step);
    SCOPED_NUMBER Number rounded = number_floor(steps);
    int64_t negated = 0;
    if (number_sign(steps) < 0 && (!number_to_int64(rounded, &negated) || negated == INT64_MIN))
        return fail_limit(context, "this range is too long to count") ||
               hint(context, "`while true { ... }` loops without end");
    *count = (size_t)-negated;
    return true;
}

// With floats, rounding may carry the last item to the stop, which a range leaves out.
static bool drop_stop(Context *context, Range *range, Value stop) {
    if (range->count == 0)
        return true;
    SCOPED(Value) last = range_item(context, range, range->count - 1);
    if (is_failed(last))
        return false;
    int order = number_compare(value_number(last), value_number(stop));
    range->count -= number_sign(value_number(range->step)) > 0 ? order >= 0 : order <= 0;
    return true;
}

static Value builtin_range(Call *call) {
    bool has_start = is_given(call, 1);
    Value stop = call->arguments[has_start];
    Range range = {has_start ? call->arguments[0] : integer_value(0), call->arguments[2]};
    if (!count_steps(call->context, value_number(range.start), value_number(stop), value_number(range.step),
                     &range.count) ||
        !drop_stop(call->context, &range, stop))
        return FAILED;
    value_copy(range.start);
    value_copy(range.step);
    SCOPED(Value) lazy = object_value(call->context, &range_type, &range, sizeof range);
    return is_failed(lazy) || call->feeds_loop ? value_take(&lazy) : sequence_list(call->context, lazy);
}

static bool is_sample(Value value) {
    return value.type == VALUE_SAMPLE;
}

static bool is_summable_model(Value value) {
    return value.type == VALUE_MACHINE && !value.machine->is_acceptor && !value.machine->weighs_prefixes;
}

static Value sum_samples(Context *context, const Value *items, size_t count) {
    SCOPED_MEMORY const Sample **samples = ALLOCATE(context, count, const Sample *);
    for (size_t i = 0; samples && i < count; i++)
        samples[i] = items[i].sample;
    return samples ? sample_value(sample_concatenate_all(context, samples, count)) : FAILED;
}

static Value sum_models(Context *context, const Value *items, size_t count) {
    SCOPED(AutomatonList) terms = {0};
    for (size_t i = 0; i < count; i++)
        if (!automaton_list_adopt(context, &terms, machine_expand(context, items[i].machine)))
            return FAILED;
    return machine_value(automaton_sum(context, terms.items, count));
}

// `+` copies both sides, so the samples or models that the list starts with are added in one step.
static Value sum_leading(Context *context, const List *items, size_t *count) {
    bool (*is_alike)(Value) = is_sample(items->items[0]) ? is_sample : is_summable_model;
    *count = 0;
    while (*count < items->count && is_alike(items->items[*count]))
        ++*count;
    if (*count > 1)
        return (is_alike == is_sample ? sum_samples : sum_models)(context, items->items, *count);
    *count = 1;
    return value_copy(items->items[0]);
}

static Value builtin_sum(Call *call) {
    const List *items = call->arguments[0].list;
    size_t added = 0;
    SCOPED(Value) total = items->count > 0 ? sum_leading(call->context, items, &added) : integer_value(0);
    if (!is_failed(total) && !is_number(total) && total.type != VALUE_MACHINE && total.type != VALUE_SAMPLE &&
        total.type != VALUE_TABLE) {
        fail(call->context, "sum adds numbers, models, samples or tables, but the first item is %s",
             type_phrase(total).text);
        return HINT(call->context, total.type == VALUE_BOOLEAN
                                       ? "to count, write len([x for x in xs if c])"
                                       : "values(m) gives a map's values, and join(xs) joins strings");
    }
    for (size_t i = added; i < items->count && !is_failed(total); i++) {
        if (!keep_going(call->context))
            return FAILED;
        Value quick = apply_quickly(OPERATOR_ADD, total, items->items[i]);
        value_replace(&total, is_failed(quick)
                                  ? apply_binary(call->interpreter, OPERATOR_ADD, total, items->items[i])
                                  : quick);
    }
    return value_take(&total);
}

// The list of what `by` gives for each item; the items themselves if it is nil.
static Value keys_by(Call *call, Value items, Value by) {
    if (is_nil(by))
        return value_copy(items);
    Value keys = list_value(call->context);
    for (size_t i = 0; i < items.list->count && !is_failed(keys); i++)
        list_add(call->context, &keys, call_function(call->interpreter, by, &items.list->items[i], 1));
    return keys;
}

// `direction` is the order that a better item has against the best so far. The first of equals wins.
static Value find_extreme(Call *call, int direction) {
    Value given = call->arguments[0];
    bool is_one = given.list->count == 1 && is_sequence(given.list->items[0]);
    SCOPED(Value) items = sequence_list(call->context, is_one ? given.list->items[0] : given);
    SCOPED(Value) keys = is_failed(items) ? FAILED : keys_by(call, items, call->arguments[1]);
    if (is_failed(keys))
        return FAILED;
    if (keys.list->count == 0)
        return FAIL(call->context, "there is no %s of no items", call->builtin->name);
    size_t best = 0;
    for (size_t i = 1; i < keys.list->count; i++) {
        int order = 0;
        if (!values_order(call->context, keys.list->items[i], keys.list->items[best], &order))
            return FAILED;
        best = order != 0 && (order > 0) == (direction > 0) ? i : best;
    }
    return value_copy(items.list->items[best]);
}

static Value builtin_min(Call *call) {
    return find_extreme(call, -1);
}

static Value builtin_max(Call *call) {
    return find_extreme(call, 1);
}

typedef struct {
    Context *context;
    bool reverse;
} Sorting;

// The key lies beside its position, so that comparing reads memory in order.
typedef struct {
    Value key;
    size_t position;
} Keyed;

// Ties go by position, which makes the sort stable. After an error all that is left is ties.
static int compare_keyed(const void *left, const void *right, void *data) {
    const Sorting *sorting = data;
    const Keyed *a = left;
    const Keyed *b = right;
    int order = 0;
    if (context_failed(sorting->context) || !values_order(sorting->context, a->key, b->key, &order) ||
        order == 0)
        return COMPARE(a->position, b->position);
    return (order > 0) != sorting->reverse ? 1 : -1;
}

static Value builtin_sort(Call *call) {
    Context *context = call->context;
    const List *items = call->arguments[0].list;
    SCOPED(Value) keys = keys_by(call, call->arguments[0], call->arguments[1]);
    SCOPED_MEMORY Keyed *keyed = is_failed(keys) ? NULL : ALLOCATE(context, items->count, Keyed);
    if (!keyed)
        return FAILED;
    for (size_t i = 0; i < items->count; i++)
        keyed[i] = (Keyed){keys.list->items[i], i};
    sort_items(context, keyed, items->count, sizeof *keyed, compare_keyed,
               &(Sorting){context, call->arguments[2].boolean});
    Value sorted = context_failed(context) ? FAILED : list_value(context);
    for (size_t i = 0; i < items->count && !is_failed(sorted); i++)
        list_add(context, &sorted, value_copy(items->items[keyed[i].position]));
    return sorted;
}

static Value builtin_zip(Call *call) {
    const List *lists = call->arguments[0].list;
    size_t count = lists->count > 0 ? SIZE_MAX : 0;
    for (size_t i = 0; i < lists->count; i++)
        count = lists->items[i].list->count < count ? lists->items[i].list->count : count;
    Value rows = list_value(call->context);
    for (size_t row = 0; row < count && !is_failed(rows); row++) {
        Value together = list_value(call->context);
        for (size_t i = 0; i < lists->count; i++)
            list_add(call->context, &together, value_copy(lists->items[i].list->items[row]));
        list_add(call->context, &rows, together);
    }
    return rows;
}

static Value builtin_keys(Call *call) {
    return sequence_list(call->context, call->arguments[0]);
}

static Value builtin_values(Call *call) {
    const Map *map = call->arguments[0].map;
    Value values = list_value(call->context);
    for (size_t i = 0; i < map->count && !is_failed(values); i++)
        list_add(call->context, &values, value_copy(map->items[i].value));
    return values;
}

static Value builtin_items(Call *call) {
    const Map *map = call->arguments[0].map;
    Value pairs = list_value(call->context);
    for (size_t i = 0; i < map->count && !is_failed(pairs); i++)
        list_add(call->context, &pairs,
                 pair_value(call->context, value_copy(map->items[i].key), value_copy(map->items[i].value)));
    return pairs;
}

// The bytes, `times` over; NULL after an error.
static void *repeat_bytes(Context *context, const void *bytes, size_t size, size_t times) {
    char *repeated = reallocate(context, NULL, times, size);
    for (size_t i = 0; repeated && size > 0 && i < times && keep_going(context); i++)
        memcpy(repeated + i * size, bytes, size);
    if (context_failed(context))
        release(TAKE(repeated));
    return repeated;
}

static Value repeat_list(Context *context, const List *items, size_t times) {
    SCOPED(Value) list = list_value(context);
    if (is_failed(list) ||
        !(list.list->items = repeat_bytes(context, items->items, items->count * sizeof(Value), times)))
        return FAILED;
    list.list->capacity = items->count * times;
    for (; list.list->count < list.list->capacity && keep_going(context); list.list->count++)
        value_copy(list.list->items[list.list->count]);
    return context_failed(context) ? FAILED : value_take(&list);
}

static Value builtin_repeat(Call *call) {
    Context *context = call->context;
    Value part = call->arguments[0];
    size_t times = (size_t)call->arguments[1].integer;
    if (part.type == VALUE_LIST)
        return repeat_list(context, part.list, times);
    if (part.type == VALUE_WORD) {
        SCOPED_MEMORY Symbol *symbols =
            repeat_bytes(context, part.word->symbols, part.word->length * sizeof(Symbol), times);
        return symbols ? word_value(context, part.word->alphabet, symbols, part.word->length * times)
                       : FAILED;
    }
    SCOPED_MEMORY char *text = repeat_bytes(context, part.string->text, part.string->length, times);
    return text ? string_value_sized(context, text, part.string->length * times) : FAILED;
}

static const Builtin builtins[] = {
    {"len",
     builtin_len,
     {{"x", TAKES_ANY}},
     "The number of items of a list or map, characters of a string, symbols of a word, or rows of a sample "
     "or table.",
     "[len([4, 5]), len(\"ʃa\"), len(word([\"ts\", \"a\"]))]  #=> [2, 2, 2]"},
    {"range",
     builtin_range,
     {{"start", TAKES_NUMBER}, {"stop", TAKES_NUMBER, OPTIONAL}, {"step", TAKES_NUMBER, "1"}},
     "The numbers from `start` up to, but without, `stop`; with one argument, from 0 up to it.",
     "range(3)  #=> [0, 1, 2]\nrange(1, 0, -0.25)  #=> [1, 0.75, 0.5, 0.25]"},
    {"sum",
     builtin_sum,
     {{"xs", TAKES_ITEMS}},
     "The sum of a list of numbers, or of models or samples; 0 for none.",
     "sum([1/2, 1/3, 1/6])  #=> 1"},
    {"min",
     builtin_min,
     {{"xs", TAKES_ANY | TAKES_MANY}, {"by", TAKES_FUNCTION, OPTIONAL}},
     "The least of a list or of several arguments; with `by`, the item for which that function is least.",
     "min(3, 1/2)  #=> 0.5\nmin([\"abc\", \"z\"], by: len)  #=> \"z\""},
    {"max",
     builtin_max,
     {{"xs", TAKES_ANY | TAKES_MANY}, {"by", TAKES_FUNCTION, OPTIONAL}},
     "The greatest of a list or of several arguments; with `by`, the item for which that function is "
     "greatest.",
     "p = {a: 0.2, b: 0.8}\nmax(p, by: fn(k) { p[k] })  #=> \"b\""},
    {"sort",
     builtin_sort,
     {{"xs", TAKES_ITEMS}, {"by", TAKES_FUNCTION, OPTIONAL}, {"reverse", TAKES_BOOLEAN, "false"}},
     "The items in order, or in the order of what `by` gives for them. Equal items keep their places. Text "
     "goes by "
     "code point, and lists item by item.",
     "sort([\"bb\", \"c\", \"aa\"], by: len, reverse: true)  #=> [\"bb\", \"aa\", \"c\"]"},
    {"zip",
     builtin_zip,
     {{"lists", TAKES_ITEMS | TAKES_MANY}},
     "The first items of the lists together, then the second ones, until the shortest ends.",
     "zip([1, 2], \"abc\")  #=> [[1, \"a\"], [2, \"b\"]]"},
    {"keys",
     builtin_keys,
     {{"m", TAKES_MAP}},
     "The keys of a map, in order.",
     "keys({b: 1, a: 2})  #=> [\"b\", \"a\"]"},
    {"values",
     builtin_values,
     {{"m", TAKES_MAP}},
     "The values of a map, in order.",
     "values({b: 1, a: 2})  #=> [1, 2]"},
    {"items",
     builtin_items,
     {{"m", TAKES_MAP}},
     "The `[key, value]` pairs of a map, in order.",
     "[k + str(v) for k, v in items({b: 1, a: 2})]  #=> [\"b1\", \"a2\"]"},
    {"repeat",
     builtin_repeat,
     {{"x", TAKES_STRING | TAKES_LIST}, {"times", TAKES_COUNT}},
     "A string, word or list, several times over.",
     "repeat(\"ab\", 3)  #=> \"ababab\"\nrepeat([0], 2)  #=> [0, 0]"},
};

const Topic sequences_topic = {"Lists and maps", SECTION_GENERAL, BUILTINS(builtins)};
