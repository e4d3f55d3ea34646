// Expressions, and the table that sends each kind of node to its function.
#include "lang/eval/explain.h"
#include "lang/eval/frame.h"
#include "lang/eval/index.h"
#include "lang/eval/operators.h"
#include "lang/show/show.h"
#include "runtime/base/number_text.h"

Value failed_at(Frame *frame, Span span) {
    if (frame->jump == JUMP_NONE && !frame->program->is_library)
        interpreter_locate_error(frame->interpreter, program_place(frame->program, span));
    return FAILED;
}

Value read_number(Context *context, const Program *program, const Node *node) {
    Number number = {0};
    if (!number_parse(program->tree.source.text + node->span.start, span_length(node->span), &number))
        return keep_going(context) ? FAIL(context, "this number cannot be read") : FAILED;
    return number_value_taking(context, number);
}

static Value evaluate_constant(Frame *frame, const Node *node) {
    switch (node->kind) {
    case NODE_NIL: return NIL;
    case NODE_TRUE: return boolean_value(true);
    case NODE_FALSE: return boolean_value(false);
    case NODE_INFINITY: return float_value(frame->context, INFINITY);
    case NODE_NUMBER: return read_number(frame->context, frame->program, node);
    default: return value_copy(*(const Value *)node->binding);
    }
}

// The name's own place is not set, or evaluate() would have read it.
static Value evaluate_name(Frame *frame, const Node *node) {
    const Global *global = node->binding;
    if (!is_failed(global->value))
        return value_copy(global->value);
    if (!is_failed(global->provided))
        return evaluate_provided(frame, global->provided);
    if (strcmp(node->text, "here") != 0)
        return refuse_unknown_name(frame, node, false);
    SCOPED(Text) folder = {0};
    program_append_folder(&folder, frame->program);
    return text_value(frame->context, &folder);
}

static Value evaluate_list(Frame *frame, const Node *node) {
    SCOPED(Value) list = list_value(frame->context);
    for (const Node *item = node->items; item && !is_failed(list); item = item->next)
        list_add(frame->context, &list, evaluate(frame, item));
    return value_take(&list);
}

static Value evaluate_map(Frame *frame, const Node *node) {
    SCOPED(Value) map = map_value(frame->context);
    for (const Node *pair = node->items; pair && !is_failed(map); pair = pair->next) {
        Value key = *(const Value *)pair->key->binding;
        if (map_find(map.map, key.string->text, key.string->length)) {
            fail(frame->context, "this map has the key %s twice", value_brief(key).text);
            return failed_at(frame, pair->key->span);
        }
        map_put_value(frame->context, &map, value_copy(key), evaluate(frame, pair->value));
    }
    return value_take(&map);
}

static Value evaluate_unary(Frame *frame, const Node *node) {
    SCOPED(Value) operand = evaluate(frame, node->left);
    if (is_failed(operand))
        return FAILED;
    frame_mark(frame, node->span);
    return apply_unary(frame->interpreter, node->operation, operand);
}

static Value evaluate_binary(Frame *frame, const Node *node) {
    Value left = evaluate(frame, node->left);
    if (is_failed(left))
        return FAILED;
    Value right = evaluate(frame, node->right);
    Value result = apply_quickly(node->operation, left, right);
    if (!is_failed(result))
        return result;
    frame_mark(frame, node->span);
    if (!is_failed(right))
        result = apply_binary(frame->interpreter, node->operation, left, right);
    value_release(left);
    value_release(right);
    return result;
}

static __attribute__((cold)) Value refuse_condition(Frame *frame, const Node *node, Value owned) {
    SCOPED(Value) value = owned;
    fail(frame->context, "a condition must be true or false, not %s", type_phrase(value).text);
    if (is_number(value))
        hint(frame->context, "compare it, as in x != 0");
    else if (is_sequence(value))
        hint(frame->context, "to ask whether it has items, write len(x) > 0");
    else if (value.type == VALUE_MACHINE)
        hint(frame->context, "automata are combined with &, | and ~; is_empty(A) and `w in A` are tests");
    else if (is_nil(value))
        hint(frame->context, "compare it, as in x != nil");
    return failed_at(frame, node->span);
}

Value evaluate_condition(Frame *frame, const Node *node) {
    Value value = evaluate(frame, node);
    return value.type == VALUE_BOOLEAN || is_failed(value) ? value : refuse_condition(frame, node, value);
}

static Value evaluate_logic(Frame *frame, const Node *node) {
    Value left = evaluate_condition(frame, node->left);
    if (is_failed(left))
        return FAILED;
    if (node->kind == NODE_NOT)
        return boolean_value(!left.boolean);
    return left.boolean == (node->kind == NODE_OR) ? left : evaluate_condition(frame, node->right);
}

static Value evaluate_index(Frame *frame, const Node *node) {
    SCOPED(Value) subject = evaluate(frame, node->subject);
    SCOPED(Value) index = is_failed(subject) ? FAILED : evaluate(frame, node->arguments);
    if (is_failed(index))
        return FAILED;
    if (subject.type == VALUE_LIST && index.type == VALUE_INTEGER &&
        (size_t)index.integer < subject.list->count && !node->arguments->next)
        return value_copy(subject.list->items[index.integer]);
    if (node->kind == NODE_FIELD && subject.type != VALUE_MAP)
        return refuse_field(frame->context, subject, index);
    const Node *second = node->arguments->next;
    if (!second)
        return get_item(frame->context, subject, index);
    SCOPED(Value) column = evaluate(frame, second);
    const Value *cell =
        is_failed(column) ? NULL : find_cell(frame->context, subject, index, column, second->next);
    return cell ? value_copy(*cell) : FAILED;
}

static Value evaluate_bound(Frame *frame, const Node *bound) {
    return bound ? evaluate(frame, bound) : NIL;
}

static Value evaluate_slice(Frame *frame, const Node *node) {
    SCOPED(Value) subject = evaluate(frame, node->subject);
    SCOPED(Value) from = is_failed(subject) ? FAILED : evaluate_bound(frame, node->from);
    SCOPED(Value) to = is_failed(from) ? FAILED : evaluate_bound(frame, node->to);
    return is_failed(to) ? FAILED : get_slice(frame->context, subject, from, to);
}

static Value evaluate_import(Frame *frame, const Node *node) {
    SCOPED(Value) path = evaluate(frame, node->left);
    if (is_failed(path))
        return FAILED;
    if (!is_text(path))
        return FAIL(frame->context, "import needs the name of a file, not %s", type_phrase(path).text);
    return program_import(frame->interpreter, frame->program, path.string->text);
}

Evaluator *const evaluators[] = {
    [NODE_NIL] = evaluate_constant,
    [NODE_TRUE] = evaluate_constant,
    [NODE_FALSE] = evaluate_constant,
    [NODE_INFINITY] = evaluate_constant,
    [NODE_NUMBER] = evaluate_constant,
    [NODE_STRING] = evaluate_constant,
    [NODE_NAME] = evaluate_name,
    [NODE_LITERAL] = evaluate_literal,
    [NODE_LIST] = evaluate_list,
    [NODE_MAP] = evaluate_map,
    [NODE_COMPREHENSION] = evaluate_comprehension,
    [NODE_UNARY] = evaluate_unary,
    [NODE_BINARY] = evaluate_binary,
    [NODE_AND] = evaluate_logic,
    [NODE_OR] = evaluate_logic,
    [NODE_NOT] = evaluate_logic,
    [NODE_CALL] = evaluate_call,
    [NODE_INDEX] = evaluate_index,
    [NODE_FIELD] = evaluate_index,
    [NODE_SLICE] = evaluate_slice,
    [NODE_FUNCTION] = evaluate_function,
    [NODE_EXPLAIN] = evaluate_explained,
    [NODE_IF] = evaluate_if,
    [NODE_BLOCK] = evaluate_block,
    [NODE_ASSIGN] = evaluate_assignment,
    [NODE_UPDATE] = evaluate_update,
    [NODE_FOR] = evaluate_for,
    [NODE_WHILE] = evaluate_while,
    [NODE_BREAK] = evaluate_jump,
    [NODE_CONTINUE] = evaluate_jump,
    [NODE_RETURN] = evaluate_jump,
    [NODE_IMPORT] = evaluate_import,
};
