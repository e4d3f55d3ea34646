// Arithmetic on numbers. Whatever IEEE would answer with NaN is an error.
#include "lang/eval/operators.h"
#include "lang/show/show.h"
#include "runtime/base/rational.h"

static Number floor_divide(Number a, Number b) {
    SCOPED_NUMBER Number quotient = number_divide(a, b);
    return number_floor(quotient);
}

static Number exact_remainder(Number a, Number b) {
    SCOPED_NUMBER Number quotient = floor_divide(a, b);
    SCOPED_NUMBER Number multiple = number_multiply(quotient, b);
    return number_subtract(a, multiple);
}

// It has the sign of the divisor.
static Number remainder_of(Number a, Number b) {
    if (number_is_exact(a) && number_is_exact(b))
        return exact_remainder(a, b);
    double dividend = number_to_double(a);
    double divisor = number_to_double(b);
    // An exact operand may be too large or too small to have a double.
    if (number_is_finite(a) && number_is_finite(b) && (isinf(dividend) || !isnormal(divisor))) {
        SCOPED_NUMBER Number true_a = number_true_value(a);
        SCOPED_NUMBER Number true_b = number_true_value(b);
        SCOPED_NUMBER Number rest = exact_remainder(true_a, true_b);
        return number_to_float(rest);
    }
    double rest = fmod(dividend, divisor);
    return number_float(rest != 0 && (rest < 0) != (divisor < 0) ? rest + divisor : rest);
}

// An exponent too large for 64 bits keeps its sign and parity: only those matter to a power that has an
// answer.
static int64_t whole_exponent(Number exponent) {
    int64_t whole = 0;
    if (number_to_int64(exponent, &whole))
        return whole;
    SCOPED_NUMBER Number parity = remainder_of(exponent, number_integer(2));
    return number_sign(exponent) * (INT64_MAX - number_is_zero(parity));
}

static Value power(Context *context, Number base, Number exponent) {
    if (number_is_zero(base) && number_sign(exponent) < 0)
        return FAIL(context, "0 to a negative power is a division by zero");
    if (number_is_exact(exponent) && number_is_integer(exponent))
        return number_value_taking(context, number_power(base, whole_exponent(exponent)));
    if (number_sign(base) < 0 && !number_is_integer(exponent))
        return FAIL(context, "a negative number has no real power unless the exponent is whole");
    double narrow = number_to_double(base);
    if (isnormal(narrow) || !number_is_exact(base) || number_sign(base) <= 0)
        return float_value(context, pow(narrow, number_to_double(exponent)));
    return float_value(context, exp(number_log(base) * number_to_double(exponent)));
}

static Number calculate(Operator operation, Number a, Number b) {
    switch (operation) {
    case OPERATOR_ADD: return number_add(a, b);
    case OPERATOR_SUBTRACT: return number_subtract(a, b);
    case OPERATOR_MULTIPLY: return number_multiply(a, b);
    case OPERATOR_DIVIDE: return number_divide(a, b);
    case OPERATOR_FLOOR_DIVIDE: return floor_divide(a, b);
    default: return remainder_of(a, b);
    }
}

Value apply_arithmetic(Context *context, Operator operation, Value left, Value right) {
    // A fraction meets a float as its nearest double, unless it is too small or large to have one.
    if (operation <= OPERATOR_DIVIDE && (left.type == VALUE_FLOAT || right.type == VALUE_FLOAT)) {
        double x = value_double(left);
        double y = value_double(right);
        Value result = isnormal(x) && isnormal(y) ? apply_to_floats(operation, x, y) : FAILED;
        if (!is_failed(result))
            return result;
    }
    Number a = value_number(left);
    Number b = value_number(right);
    if (operation == OPERATOR_POWER)
        return power(context, a, b);
    if (operation >= OPERATOR_DIVIDE && number_is_zero(b))
        return FAIL(context, "division by zero");
    SCOPED_NUMBER Number result = calculate(operation, a, b);
    if (number_is_nan(result))
        return FAIL(context, "%s %s %s has no value", value_brief(left).text, operator_text(operation),
                    value_brief(right).text);
    return number_value(context, result);
}
