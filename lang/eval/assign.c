// Assignments and updates. A variable that holds the only reference to its list, map, text or sample is
// changed in place, and one whose statement fails keeps the value that it had.
#include "lang/eval/append.h"
#include "lang/eval/frame.h"
#include "lang/eval/index.h"
#include "lang/eval/operators.h"

// A name that is not yet set here starts as whatever it reads as, so that a function may update a copy of a
// global.
static inline Value *find_variable(Frame *frame, const Node *name) {
    Value *place = variable_place(frame, name);
    if (is_failed(*place))
        *place = evaluate(frame, name);
    return is_failed(*place) ? NULL : place;
}

static Value *find_part(Frame *frame, const Node *target, bool may_add);

static inline Value *find_place(Frame *frame, const Node *target, bool may_add) {
    return target->kind == NODE_NAME ? find_variable(frame, target) : find_part(frame, target, may_add);
}

// The place that an index or a field names, in containers that nothing else shares. With `may_add`, a map
// gets a new key, and a table a new column. Each index is evaluated before its container is found, so no code
// runs while a place is held.
static Value *find_part(Frame *frame, const Node *target, bool may_add) {
    const Node *second = target->arguments->next;
    SCOPED(Value) index = evaluate(frame, target->arguments);
    if (is_failed(index))
        return NULL;
    SCOPED(Value) column = second ? evaluate(frame, second) : NIL;
    Value *container = is_failed(column) ? NULL : find_place(frame, target->subject, false);
    if (!container)
        return NULL;
    Value *place = NULL;
    if (target->kind == NODE_FIELD && container->type != VALUE_MAP)
        refuse_field(frame->context, *container, index);
    else if (!second)
        place = place_of_item(frame->context, container, index, may_add);
    else if (container->type == VALUE_TABLE && !second->next)
        place = place_of_cell(frame->context, container, index, column, may_add);
    else
        place = find_cell(frame->context, *container, index, column, second->next);
    if (!place)
        failed_at(frame, target->span);
    return place;
}

static bool unpack(Frame *frame, const Node *targets, Value sequence) {
    size_t wanted = count_nodes(targets->items);
    if (!is_sequence(sequence) || sequence.type == VALUE_STRING)
        return fail(frame->context, "%zu names need a list of %zu values, not %s", wanted, wanted,
                    type_phrase(sequence).text);
    size_t count = sequence_count(sequence);
    if (count != wanted)
        return fail(frame->context, "there are %zu names for %zu value%s", wanted, count, plural(count));
    // The items are all made first, so that a failure to make one assigns none.
    SCOPED(Value) items = sequence_list(frame->context, sequence);
    bool assigned = !is_failed(items);
    size_t index = 0;
    for (const Node *target = targets->items; assigned && target; target = target->next)
        assigned = assign(frame, target, value_copy(items.list->items[index++]));
    return assigned;
}

static bool assign_to_parts(Frame *frame, const Node *target, Value owned) {
    SCOPED(Value) value = owned;
    if (target->kind == NODE_LIST)
        return unpack(frame, target, value) || !is_failed(failed_at(frame, target->span));
    Value *place = find_place(frame, target, true);
    if (place)
        value_replace(place, value_take(&value));
    return place != NULL;
}

bool assign(Frame *frame, const Node *target, Value owned) {
    if (target->kind != NODE_NAME)
        return assign_to_parts(frame, target, owned);
    if (target->slot >= 0)
        value_replace(&frame->slots[target->slot], owned);
    else
        global_assign(target->binding, owned);
    return true;
}

static bool update(Frame *frame, const Node *node, Value *place, Value operand) {
    frame_mark(frame, node->span);
    if (node->operation == OPERATOR_ADD && can_append(*place, operand))
        return append_value(frame->context, place, operand);
    Value result = apply_binary(frame->interpreter, node->operation, *place, operand);
    if (!is_failed(result))
        value_replace(place, result);
    return !is_failed(result);
}

// Whether it is `x = x + e`, with something in x that can grow.
static inline bool appends_to_itself(const Frame *frame, const Node *node) {
    const Node *sum = node->value;
    return sum->kind == NODE_BINARY && sum->operation == OPERATOR_ADD && sum->left->kind == NODE_NAME &&
           node->target->kind == NODE_NAME && can_grow(*variable_place(frame, node->target)) &&
           variable_place(frame, node->target) == variable_place(frame, sum->left);
}

// It costs no more than `x += e`, unless e itself assigns to x.
static Value evaluate_self_append(Frame *frame, const Node *node) {
    SCOPED(Value) left = value_copy(*variable_place(frame, node->target));
    SCOPED(Value) operand = evaluate(frame, node->value->right);
    if (is_failed(operand))
        return FAILED;
    Value *place = variable_place(frame, node->target);
    if (place->type != left.type || place->shared != left.shared)
        return update(frame, node->value, &left, operand) && assign(frame, node->target, value_take(&left))
                   ? NIL
                   : FAILED;
    value_replace(&left, FAILED);
    return update(frame, node->value, place, operand) ? NIL : FAILED;
}

// Whether it is `x = f(x, …)` or `x, … = f(x, …)` in the library. Then f can change x in place, since nothing
// could see the old value, even after an error.
static inline bool hands_over(const Frame *frame, const Node *node) {
    const Node *target = node->target->kind == NODE_LIST ? node->target->items : node->target;
    const Node *first = node->value->kind == NODE_CALL ? node->value->arguments : NULL;
    return first && first->kind == NODE_NAME && first->slot >= 0 && target && target->kind == NODE_NAME &&
           target->slot == first->slot && frame->program->is_library;
}

Value evaluate_assignment(Frame *frame, const Node *node) {
    if (hands_over(frame, node))
        frame->taking_call = node->value;
    if (appends_to_itself(frame, node))
        return evaluate_self_append(frame, node);
    Value value = evaluate(frame, node->value);
    return !is_failed(value) && assign(frame, node->target, value) ? NIL : FAILED;
}

// `xs += [x]` is how a list grows, so its list of one item is not made unless `xs` is something else.
static Value evaluate_append(Frame *frame, const Node *node) {
    SCOPED(Value) item = evaluate(frame, node->value->items);
    Value *place = is_failed(item) ? NULL : find_place(frame, node->target, false);
    if (!place)
        return FAILED;
    if (place->type == VALUE_LIST)
        return list_extend(frame->context, place, &item, 1) ? NIL : FAILED;
    SCOPED(Value) list = list_value(frame->context);
    return list_add(frame->context, &list, value_take(&item)) && update(frame, node, place, list) ? NIL
                                                                                                  : FAILED;
}

Value evaluate_update(Frame *frame, const Node *node) {
    const Node *value = node->value;
    if (node->operation == OPERATOR_ADD && value->kind == NODE_LIST && value->items && !value->items->next)
        return evaluate_append(frame, node);
    SCOPED(Value) operand = evaluate(frame, value);
    Value *place = is_failed(operand) ? NULL : find_place(frame, node->target, false);
    if (!place)
        return FAILED;
    Value result = apply_quickly(node->operation, *place, operand);
    if (is_failed(result))
        return update(frame, node, place, operand) ? NIL : FAILED;
    *place = result;
    return NIL;
}
