// Equality and order, by value.
#include "lang/eval/machine_operators.h"
#include "lang/eval/operators.h"
#include "lang/show/show.h"
#include "runtime/base/unicode.h"

// The functions here answer false after an error too; their callers look in the context.
static bool are_equal(Context *context, Value left, Value right, int depth);

static bool may_descend(Context *context, int depth) {
    return keep_going(context) &&
           (depth < MAX_VALUE_DEPTH ||
            fail_limit(context, "these values nest more than %d deep, too deep to compare", MAX_VALUE_DEPTH));
}

// A word's symbols are in NFC, and the string that it was made from need not be.
static bool is_spelled_as(Context *context, const String *word, const String *string) {
    SCOPED(Text) normal = {0};
    return unicode_append_normalized(context, &normal, string->text, string->length) &&
           strcmp(text_string(&normal), word->text) == 0;
}

static bool texts_equal(Context *context, Value left, Value right) {
    if (left.type == VALUE_WORD && right.type == VALUE_WORD)
        return words_equal(left.word->alphabet, (Word){left.word->symbols, left.word->length},
                           right.word->alphabet, (Word){right.word->symbols, right.word->length});
    if (left.string->length == right.string->length &&
        memcmp(left.string->text, right.string->text, left.string->length) == 0)
        return true;
    if (left.type == right.type)
        return false;
    return left.type == VALUE_WORD ? is_spelled_as(context, left.string, right.string)
                                   : is_spelled_as(context, right.string, left.string);
}

static bool all_equal(Context *context, const Value *left, const Value *right, size_t count, int depth) {
    for (size_t i = 0; i < count; i++)
        if (!may_descend(context, depth) || !are_equal(context, left[i], right[i], depth + 1))
            return false;
    return true;
}

// The order of the keys does not count.
static bool maps_equal(Context *context, const Map *left, const Map *right, int depth) {
    for (size_t i = 0; left->count == right->count && i < left->count; i++) {
        const Value *other = map_find_value(context, right, left->items[i].key);
        if (!other || !all_equal(context, &left->items[i].value, other, 1, depth))
            return false;
    }
    return left->count == right->count;
}

static bool tables_equal(Context *context, const Table *left, const Table *right, int depth) {
    bool same_rows =
        left->rows && right->rows ? names_equal(left->rows, right->rows) : left->rows == right->rows;
    return same_rows && left->row_count == right->row_count && names_equal(left->columns, right->columns) &&
           all_equal(context, left->cells, right->cells, left->row_count * table_column_count(left), depth);
}

static bool samples_equal(Context *context, const Sample *left, const Sample *right) {
    for (size_t row = 0; left->count == right->count && row < left->count; row++) {
        const char *a = sample_label(left, row);
        const char *b = sample_label(right, row);
        if (!keep_going(context) || (a && b ? strcmp(a, b) != 0 : a != b) ||
            !number_equal(sample_weight(left, row), sample_weight(right, row)) ||
            !words_equal(left->alphabet, sample_word(left, row), right->alphabet, sample_word(right, row)))
            return false;
    }
    return left->count == right->count;
}

static bool objects_equal(const Object *left, const Object *right) {
    return left->type == right->type && left->type->equal && left->type->equal(left->data, right->data);
}

static const Function *original_of(const Function *function) {
    return function->original ? function->original : function;
}

static bool machines_equal(Context *context, Value left, Value right) {
    Value answer = apply_machine_operator(context, OPERATOR_EQUAL, left, right);
    return !is_failed(answer) && answer.boolean;
}

static bool are_equal(Context *context, Value left, Value right, int depth) {
    if (is_number(left) && is_number(right))
        return number_equal(value_number(left), value_number(right));
    if (is_text(left) && is_text(right))
        return texts_equal(context, left, right);
    if (left.type != right.type)
        return false;
    if (left.type == VALUE_NIL || (left.type >= VALUE_RATIONAL && left.shared == right.shared))
        return true;
    switch (left.type) {
    case VALUE_BOOLEAN: return left.boolean == right.boolean;
    case VALUE_LIST:
        return left.list->count == right.list->count &&
               all_equal(context, left.list->items, right.list->items, left.list->count, depth);
    case VALUE_MAP: return maps_equal(context, left.map, right.map, depth);
    case VALUE_TABLE: return tables_equal(context, left.table, right.table, depth);
    case VALUE_SAMPLE: return samples_equal(context, left.sample, right.sample);
    case VALUE_FUNCTION: return original_of(left.function) == original_of(right.function);
    case VALUE_OBJECT: return objects_equal(left.object, right.object);
    case VALUE_MACHINE: return machines_equal(context, left, right);
    default: return false;
    }
}

Value values_equal(Context *context, Value left, Value right) {
    bool equal = keep_going(context) && are_equal(context, left, right, 0);
    return context_failed(context) ? FAILED : boolean_value(equal);
}

static bool find_order(Context *context, Value left, Value right, int *order, int depth);

static bool order_lists(Context *context, const List *left, const List *right, int *order, int depth) {
    *order = 0;
    for (size_t i = 0; *order == 0 && left != right && i < left->count && i < right->count; i++)
        if (!may_descend(context, depth) ||
            !find_order(context, left->items[i], right->items[i], order, depth + 1))
            return false;
    if (*order == 0)
        *order = (left->count > right->count) - (left->count < right->count);
    return true;
}

static __attribute__((noinline)) bool refuse_order(Context *context, Value left, Value right) {
    fail(context, "%s and %s cannot be put in order", type_phrase(left).text, type_phrase(right).text);
    return (is_text(left) || is_text(right)) && (is_number(left) || is_number(right)) &&
           hint(context, "number(text) reads a number from a string");
}

static bool find_order(Context *context, Value left, Value right, int *order, int depth) {
    if (left.type == VALUE_FLOAT && right.type == VALUE_FLOAT)
        *order = (left.real > right.real) - (left.real < right.real);
    else if (is_number(left) && is_number(right))
        *order = number_compare(value_number(left), value_number(right));
    else if (is_text(left) && is_text(right))
        *order = strcmp(left.string->text, right.string->text);
    else if (left.type == VALUE_BOOLEAN && right.type == VALUE_BOOLEAN)
        *order = left.boolean - right.boolean;
    else if (left.type == VALUE_LIST && right.type == VALUE_LIST)
        return order_lists(context, left.list, right.list, order, depth);
    else
        return refuse_order(context, left, right);
    return true;
}

bool values_order(Context *context, Value left, Value right, int *order) {
    return keep_going(context) && find_order(context, left, right, order, 0);
}
