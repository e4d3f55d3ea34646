// What the operators mean. Operands are borrowed.
#pragma once

#include "lang/eval/interpreter.h"

Value apply_unary(Interpreter *interpreter, Operator operation, Value operand);
Value apply_binary(Interpreter *interpreter, Operator operation, Value left, Value right);

// `+ - * / // % ^` on two numbers.
Value apply_arithmetic(Context *context, Operator operation, Value left, Value right);

// Whether they are equal by value, as a boolean; FAILED after an error.
Value values_equal(Context *context, Value left, Value right);

// Sets `*order` to negative, zero or positive. Numbers, text and lists of those have an order.
bool values_order(Context *context, Value left, Value right, int *order);

static inline Value apply_to_integers(Operator operation, int64_t a, int64_t b) {
    int64_t result = 0;
    switch (operation) {
    case OPERATOR_ADD: return __builtin_add_overflow(a, b, &result) ? FAILED : integer_value(result);
    case OPERATOR_SUBTRACT: return __builtin_sub_overflow(a, b, &result) ? FAILED : integer_value(result);
    case OPERATOR_MULTIPLY: return __builtin_mul_overflow(a, b, &result) ? FAILED : integer_value(result);
    case OPERATOR_FLOOR_DIVIDE: return a >= 0 && b > 0 ? integer_value(a / b) : FAILED;
    case OPERATOR_REMAINDER: return a >= 0 && b > 0 ? integer_value(a % b) : FAILED;
    case OPERATOR_EQUAL: return boolean_value(a == b);
    case OPERATOR_UNEQUAL: return boolean_value(a != b);
    case OPERATOR_LESS: return boolean_value(a < b);
    case OPERATOR_AT_MOST: return boolean_value(a <= b);
    case OPERATOR_GREATER: return boolean_value(a > b);
    case OPERATOR_AT_LEAST: return boolean_value(a >= b);
    default: return FAILED;
    }
}

static inline Value finite_value(double real) {
    return isfinite(real) ? (Value){.type = VALUE_FLOAT, .real = real + 0.0} : FAILED;
}

static inline Value apply_to_floats(Operator operation, double a, double b) {
    switch (operation) {
    case OPERATOR_ADD: return finite_value(a + b);
    case OPERATOR_SUBTRACT: return finite_value(a - b);
    case OPERATOR_MULTIPLY: return finite_value(a * b);
    case OPERATOR_DIVIDE: return finite_value(a / b);
    case OPERATOR_EQUAL: return boolean_value(a == b);
    case OPERATOR_UNEQUAL: return boolean_value(a != b);
    case OPERATOR_LESS: return boolean_value(a < b);
    case OPERATOR_AT_MOST: return boolean_value(a <= b);
    case OPERATOR_GREATER: return boolean_value(a > b);
    case OPERATOR_AT_LEAST: return boolean_value(a >= b);
    default: return FAILED;
    }
}

// Whether the value is a float, or an integer that a double holds exactly.
static inline bool is_double(Value value) {
    return value.type == VALUE_FLOAT ||
           (value.type == VALUE_INTEGER && value.integer == (int32_t)value.integer);
}

// The common cases of apply_binary(), on numbers that own nothing. FAILED, with no error, for any other.
static inline __attribute__((always_inline)) Value apply_quickly(Operator operation, Value left,
                                                                 Value right) {
    if (left.type == VALUE_INTEGER && right.type == VALUE_INTEGER)
        return apply_to_integers(operation, left.integer, right.integer);
    if (!is_double(left) || !is_double(right))
        return FAILED;
    return apply_to_floats(operation, left.type == VALUE_FLOAT ? left.real : (double)left.integer,
                           right.type == VALUE_FLOAT ? right.real : (double)right.integer);
}
