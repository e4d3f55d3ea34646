#include "lang/eval/operators.h"

#include "lang/eval/append.h"
#include "lang/eval/index.h"
#include "lang/eval/library.h"
#include "lang/eval/machine_operators.h"
#include "lang/value/words.h"
#include "runtime/base/system.h"

static void hint_operands(Context *context, Operator operation, Value left, Value right) {
    bool has_number = is_number(left) || is_number(right);
    bool has_text = is_text(left) || is_text(right);
    bool has_list = left.type == VALUE_LIST || right.type == VALUE_LIST;
    if (left.type == VALUE_BOOLEAN &&
        (operation == OPERATOR_INTERSECT || operation == OPERATOR_UNION || operation == OPERATOR_COMPLEMENT))
        hint(context, "true and false are combined with and, or and not");
    else if (left.type == VALUE_FUNCTION || right.type == VALUE_FUNCTION)
        hint(context, "a function gives its value when it is called, as in f(x)");
    else if (operation == OPERATOR_ADD && left.type == VALUE_LIST)
        hint(context, "to add one item, write xs + [x]");
    else if (operation == OPERATOR_ADD && has_text && !has_list)
        hint(context, "str(x) turns a value into text, and number(text) reads a number");
    else if (operation == OPERATOR_MULTIPLY && has_number && has_text)
        hint(context, "repeat(x, n) repeats a string or a list");
    else if (operation == OPERATOR_REMAINDER && is_text(left))
        hint(context, "format(\"{} {:.3f}\", a, b) fills in a string");
    else if (has_number && has_list)
        hint(context,
             "a comprehension works on each item, as in [2 * x for x in xs]; repeat(xs, n) repeats a list");
    else if (has_text && operation >= OPERATOR_UNION && operation <= OPERATOR_INTERSECT)
        hint(context, "regex(text) makes an acceptor from a string");
}

// `right` is FAILED for a unary operator.
static Value refuse_operands(Context *context, Operator operation, Value left, Value right) {
    if (is_failed(right))
        fail(context, "%s is not defined for %s", operator_text(operation), type_phrase(left).text);
    else
        fail(context, "%s is not defined for %s and %s", operator_text(operation), type_phrase(left).text,
             type_phrase(right).text);
    hint_operands(context, operation, left, right);
    return FAILED;
}

static bool is_matrix_or_vector(Value value) {
    return value.type == VALUE_TABLE || value.type == VALUE_MAP;
}

// The standard library gives nil if the operator is not defined for them.
static Value apply_linear_algebra(Interpreter *interpreter, Operator operation, Value left, Value right) {
    SCOPED(Value) sign = string_value(interpreter->context, operator_text(operation));
    Value operands[] = {sign, left, is_failed(right) ? NIL : right};
    Value result = is_failed(sign)
                       ? FAILED
                       : library_call(interpreter, is_failed(right) ? "_unary_on_cells" : "_binary_on_cells",
                                      operands, is_failed(right) ? 2 : 3);
    return is_nil(result) ? refuse_operands(interpreter->context, operation, left, right) : result;
}

Value apply_unary(Interpreter *interpreter, Operator operation, Value operand) {
    Context *context = interpreter->context;
    if (is_matrix_or_vector(operand))
        return apply_linear_algebra(interpreter, operation, operand, FAILED);
    if (operand.type == VALUE_MACHINE)
        return apply_machine_operator(context, operation, operand, FAILED);
    if (!is_number(operand) || operation == OPERATOR_COMPLEMENT)
        return refuse_operands(context, operation, operand, FAILED);
    if (operation == OPERATOR_PLUS)
        return value_copy(operand);
    return number_value_taking(context, number_negate(value_number(operand)));
}

static Value join(Context *context, Value left, Value right) {
    if (!can_append(left, right))
        return refuse_operands(context, OPERATOR_ADD, left, right);
    SCOPED(Value) joined = value_copy(left);
    return append_value(context, &joined, right) ? value_take(&joined) : FAILED;
}

static Value list_holds(Context *context, const List *list, Value item) {
    for (size_t i = 0; i < list->count; i++) {
        Value equal = values_equal(context, item, list->items[i]);
        if (is_failed(equal) || equal.boolean)
            return equal;
    }
    return boolean_value(false);
}

// The search is over bytes, so it may also find the part across the boundaries of symbols.
static bool has_run(Context *context, Word word, Word part) {
    const char *start = (const char *)word.symbols;
    size_t size = word.length * sizeof(Symbol);
    for (size_t offset = 0; keep_going(context); offset++) {
        const char *found =
            find_bytes(start + offset, size - offset, part.symbols, part.length * sizeof(Symbol));
        if (!found)
            break;
        offset = (size_t)(found - start);
        if (offset % sizeof(Symbol) == 0)
            return true;
    }
    return false;
}

// Whether the word is a row of the sample, or with `as_part` a run of symbols in one.
static Value rows_hold(Context *context, Value rows, Value item, bool as_part) {
    SCOPED(Sample) *sample = read_sample(context, rows, NULL);
    SCOPED(Sample) *wanted = sample ? read_sample(context, item, sample->alphabet) : NULL;
    if (!wanted)
        return FAILED;
    Word part = sample_word(wanted, 0);
    for (size_t row = 0; row < sample->count; row++) {
        Word word = sample_word(sample, row);
        if ((as_part || word.length == part.length) && has_run(context, word, part))
            return boolean_value(true);
        if (context_failed(context))
            return FAILED;
    }
    return boolean_value(false);
}

static Value is_member(Context *context, Value item, Value container) {
    if (container.type == VALUE_MACHINE)
        return apply_machine_operator(context, OPERATOR_IN, item, container);
    if (container.type == VALUE_LIST)
        return list_holds(context, container.list, item);
    if (container.type == VALUE_MAP) {
        bool found = find_key(context, container.map, item) != NULL;
        return context_failed(context) ? FAILED : boolean_value(found);
    }
    if (is_text(item) && container.type == VALUE_STRING)
        return boolean_value(strstr(container.string->text, item.string->text) != NULL);
    if (is_text(item) && (container.type == VALUE_WORD || container.type == VALUE_SAMPLE))
        return rows_hold(context, container, item, container.type == VALUE_WORD);
    return refuse_operands(context, OPERATOR_IN, item, container);
}

static Value compare(Context *context, Operator operation, Value left, Value right) {
    int order = 0;
    if (!values_order(context, left, right, &order))
        return FAILED;
    return apply_to_integers(operation, order, 0);
}

// As apply_machine_operator() does, it gives FAILED with no error if the operator is not defined.
static Value ask_objects(Context *context, Operator operation, Value left, Value right) {
    Value result = FAILED;
    if (left.type == VALUE_OBJECT && left.object->type->operate)
        result = left.object->type->operate(context, operation, left, right);
    if (is_failed(result) && !context_failed(context) && right.type == VALUE_OBJECT &&
        right.object->type->operate)
        result = right.object->type->operate(context, operation, left, right);
    return result;
}

Value apply_binary(Interpreter *interpreter, Operator operation, Value left, Value right) {
    Context *context = interpreter->context;
    if (operation <= OPERATOR_POWER && is_number(left) && is_number(right))
        return apply_arithmetic(context, operation, left, right);
    if (operation == OPERATOR_EQUAL || operation == OPERATOR_UNEQUAL) {
        Value equal = values_equal(context, left, right);
        return is_failed(equal) ? FAILED : boolean_value(equal.boolean == (operation == OPERATOR_EQUAL));
    }
    if (operation == OPERATOR_IN)
        return is_member(context, left, right);
    Value result = FAILED;
    if (operation < OPERATOR_EQUAL && (left.type == VALUE_OBJECT || right.type == VALUE_OBJECT))
        result = ask_objects(context, operation, left, right);
    else if (left.type == VALUE_MACHINE || right.type == VALUE_MACHINE)
        result = apply_machine_operator(context, operation, left, right);
    else if (operation >= OPERATOR_LESS)
        result = compare(context, operation, left, right);
    else if ((is_matrix_or_vector(left) || is_matrix_or_vector(right)) && !can_append(left, right))
        result = apply_linear_algebra(interpreter, operation, left, right);
    else if (operation == OPERATOR_ADD)
        result = join(context, left, right);
    return is_failed(result) && !context_failed(context) ? refuse_operands(context, operation, left, right)
                                                         : result;
}
