#include "lang/value/collections.h"

Value list_value(Context *context) {
    return shared_value(context, VALUE_LIST, sizeof(List));
}

bool list_add(Context *context, Value *list, Value owned) {
    if (!is_failed(*list) && !is_failed(owned) && keep_going(context) && make_unique(context, list) &&
        vector_push(context, list->list, owned))
        return true;
    value_release(owned);
    value_replace(list, FAILED);
    return false;
}

bool list_extend(Context *context, Value *list, const Value *items, size_t count) {
    if (!make_unique(context, list) || !vector_reserve(context, list->list, count))
        return false;
    for (size_t i = 0; i < count; i++)
        list->list->items[list->list->count++] = value_copy(items[i]);
    return true;
}

Value names_list(Context *context, const Names *names, const uint32_t *indices, size_t count) {
    Value list = list_value(context);
    for (size_t i = 0; i < count && !is_failed(list); i++)
        list_add(context, &list, name_value(context, names, indices ? indices[i] : (uint32_t)i));
    return list;
}

Value numbers_list(Context *context, const Number *numbers, size_t count) {
    Value list = list_value(context);
    for (size_t i = 0; i < count && !is_failed(list); i++)
        list_add(context, &list, number_value(context, numbers[i]));
    return list;
}

Value floats_list(Context *context, const double *floats, size_t count) {
    Value list = list_value(context);
    for (size_t i = 0; i < count && !is_failed(list); i++)
        list_add(context, &list, float_value(context, floats[i]));
    return list;
}

Value pair_value(Context *context, Value owned_first, Value owned_second) {
    Value list = list_value(context);
    list_add(context, &list, owned_first);
    list_add(context, &list, owned_second);
    return list;
}
