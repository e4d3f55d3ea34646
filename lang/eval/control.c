// Blocks, conditions and loops.
#include "lang/eval/frame.h"
#include "lang/eval/index.h"

Value evaluate_block(Frame *frame, const Node *node) {
    const Node *statement = node->items;
    if (!statement)
        return NIL;
    for (; statement->next; statement = statement->next) {
        Value value = evaluate(frame, statement);
        if (is_failed(value))
            return FAILED;
        value_release(value);
    }
    return evaluate(frame, statement);
}

Value evaluate_if(Frame *frame, const Node *node) {
    Value condition = evaluate_condition(frame, node->condition);
    if (is_failed(condition))
        return FAILED;
    const Node *branch = condition.boolean ? node->then : node->otherwise;
    return branch ? evaluate_body(frame, branch) : NIL;
}

Value evaluate_jump(Frame *frame, const Node *node) {
    if (node->kind != NODE_RETURN) {
        frame->jump = node->kind == NODE_BREAK ? JUMP_BREAK : JUMP_CONTINUE;
        return FAILED;
    }
    Value value = node->left ? evaluate(frame, node->left) : NIL;
    if (!is_failed(value)) {
        frame->returned = value;
        frame->jump = JUMP_RETURN;
    }
    return FAILED;
}

typedef enum { TURN_AGAIN, TURN_LAST, TURN_FAILED } Turn;

static Turn take_turn(Frame *frame, const Node *body) {
    if (!keep_going(frame->context))
        return TURN_FAILED;
    Value value = evaluate_block(frame, body);
    if (!is_failed(value)) {
        value_release(value);
        return TURN_AGAIN;
    }
    Jump jump = frame->jump;
    if (jump != JUMP_BREAK && jump != JUMP_CONTINUE)
        return TURN_FAILED;
    frame->jump = JUMP_NONE;
    return jump == JUMP_BREAK ? TURN_LAST : TURN_AGAIN;
}

Value evaluate_while(Frame *frame, const Node *node) {
    Turn turn = TURN_AGAIN;
    while (turn == TURN_AGAIN) {
        Value condition = evaluate_condition(frame, node->condition);
        if (is_failed(condition))
            return FAILED;
        turn = condition.boolean ? take_turn(frame, node->then) : TURN_LAST;
    }
    return turn == TURN_FAILED ? FAILED : NIL;
}

static Value evaluate_sequence(Frame *frame, const Node *node) {
    SCOPED(Value) sequence = evaluate_for_loop(frame, node);
    if (is_failed(sequence) || is_sequence(sequence))
        return value_take(&sequence);
    fail(frame->context, "a loop cannot run over %s", type_phrase(sequence).text);
    if (is_number(sequence))
        hint(frame->context, "range(n) gives 0 to n - 1");
    else if (sequence.type == VALUE_MACHINE)
        hint(frame->context, "states(A), arcs(A) and words(A, max_length) give lists");
    return failed_at(frame, node->span);
}

static bool assign_item(Frame *frame, const Node *loop, Value sequence, size_t index) {
    Value item = sequence_item(frame->context, sequence, index);
    if (!is_failed(item) && assign(frame, loop->target, item))
        return true;
    if (sequence.type == VALUE_MAP)
        hint(frame->context, "a loop over a map gives its keys; items(m) gives [key, value] pairs");
    return false;
}

Value evaluate_for(Frame *frame, const Node *node) {
    SCOPED(Value) sequence = evaluate_sequence(frame, node->value);
    if (is_failed(sequence))
        return FAILED;
    Turn turn = TURN_AGAIN;
    for (size_t i = 0, count = sequence_count(sequence); i < count && turn == TURN_AGAIN; i++)
        turn = assign_item(frame, node, sequence, i) ? take_turn(frame, node->body) : TURN_FAILED;
    return turn == TURN_FAILED ? FAILED : NIL;
}

// As m[key] = value does, so a later entry replaces an earlier one with its key.
static bool add_entry(Frame *frame, const Node *pair, Value *map) {
    SCOPED(Value) key = evaluate(frame, pair->key);
    SCOPED(Value) value = is_failed(key) ? FAILED : evaluate(frame, pair->value);
    Value *place = is_failed(value) ? NULL : place_of_item(frame->context, map, key, true);
    if (place)
        value_replace(place, value_take(&value));
    return place || !is_failed(failed_at(frame, pair->key->span));
}

// Runs this clause and those after it, and then adds the element.
static bool collect(Frame *frame, const Node *clause, const Node *element, Value *result) {
    if (!clause)
        return element->kind == NODE_PAIR ? add_entry(frame, element, result)
                                          : list_add(frame->context, result, evaluate(frame, element));
    if (clause->kind != NODE_FOR) {
        Value condition = evaluate_condition(frame, clause);
        return !is_failed(condition) && (!condition.boolean || collect(frame, clause->next, element, result));
    }
    SCOPED(Value) sequence = evaluate_sequence(frame, clause->value);
    if (is_failed(sequence))
        return false;
    for (size_t i = 0, count = sequence_count(sequence); i < count; i++)
        if (!keep_going(frame->context) || !assign_item(frame, clause, sequence, i) ||
            !collect(frame, clause->next, element, result))
            return false;
    return true;
}

Value evaluate_comprehension(Frame *frame, const Node *node) {
    SCOPED(Value) result = (node->left->kind == NODE_PAIR ? map_value : list_value)(frame->context);
    return !is_failed(result) && collect(frame, node->right, node->left, &result) ? value_take(&result)
                                                                                  : FAILED;
}
