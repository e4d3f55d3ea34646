// Functions of numbers, and the conversions between exact and float.
#include "lang/builtins/format.h"
#include "lang/show/show.h"
#include "lang/value/builtin.h"
#include "runtime/algebra/epsilon.h"
#include "runtime/base/number_text.h"
#include "runtime/base/rational.h"

static Number first_number(const Call *call) {
    return value_number(call->arguments[0]);
}

static Value builtin_abs(Call *call) {
    return number_value_taking(call->context, number_abs(first_number(call)));
}

static bool check_not_negative(Call *call, const char *result) {
    Number number = first_number(call);
    return number_sign(number) >= 0 ||
           fail(call->context, "a negative number, here %s, has no %s", number_brief(number).text, result);
}

static Value builtin_sqrt(Call *call) {
    if (!check_not_negative(call, "square root"))
        return FAILED;
    double narrow = value_double(call->arguments[0]);
    return isnormal(narrow) ? float_value(call->context, sqrt(narrow))
                            : number_value(call->context, number_sqrt(first_number(call)));
}

static Value builtin_exp(Call *call) {
    return float_value(call->context, exp(value_double(call->arguments[0])));
}

// Powers of 2 and of 10 get whole logarithms, which a quotient of two logarithms would miss.
static double logarithm(Number number, double base) {
    double narrow = number_to_double(number);
    if (isnormal(narrow) && fabs(narrow - 1) > 0x1p-10 && (base == 2 || base == 10))
        return base == 2 ? log2(narrow) : log10(narrow);
    return number_log(number) / log(base);
}

static Value builtin_log(Call *call) {
    double base = argument_double(call, 1, M_E);
    if (!(base > 0) || base == 1 || isinf(base)) {
        fail(call->context, "the base of a logarithm must be positive, finite and not 1");
        return blame(call, 1);
    }
    if (!check_not_negative(call, "logarithm"))
        return FAILED;
    return float_value(call->context, logarithm(first_number(call), base));
}

static bool check_finite(Context *context, Number number, const char *result) {
    return number_is_finite(number) || fail(context, "%s has no %s", number_brief(number).text, result);
}

static Value builtin_floor(Call *call) {
    if (!check_finite(call->context, first_number(call), "whole number below it"))
        return FAILED;
    SCOPED_NUMBER Number whole = number_floor(first_number(call));
    return number_value_taking(call->context, number_true_value(whole));
}

// Each of these converts one item, and leaves as it is what is none of its business.
typedef Value Conversion(Call *call, Value value);

static Value to_rounded(Call *call, Value value) {
    bool has_digits = is_given(call, 1);
    if (!is_number(value) || (has_digits && !number_is_finite(value_number(value))))
        return value_copy(value);
    Number number = value_number(value);
    if (!check_finite(call->context, number, "nearest whole number"))
        return FAILED;
    int64_t digits = has_digits ? call->arguments[1].integer : 0;
    SCOPED_NUMBER Number rounded = round_to_digits(number, digits == INT64_MIN ? -INT64_MAX : digits);
    return number_value(call->context,
                        has_digits && !number_is_exact(number) ? number_to_float(rounded) : rounded);
}

static Value to_exact(Call *call, Value value) {
    if (value.type == VALUE_MACHINE)
        return machine_value(convert_as_written(call->context, value.machine, true));
    if (!is_number(value))
        return value_copy(value);
    return check_finite(call->context, value_number(value), "exact value")
               ? number_value_taking(call->context, number_to_exact(value_number(value)))
               : FAILED;
}

static Value to_float(Call *call, Value value) {
    if (value.type == VALUE_MACHINE)
        return machine_value(convert_as_written(call->context, value.machine, false));
    if (!is_number(value))
        return value_copy(value);
    Number number = value_number(value);
    double narrow = number_to_double(number);
    if ((narrow == 0 && !number_is_zero(number)) || (isinf(narrow) && number_is_finite(number)))
        warn(call->context, "%s is beyond the range of a float, and becomes %g; log(x) takes it as it is",
             number_brief(number).text, narrow);
    return float_value(call->context, narrow);
}

static Value *container_place(Value container, size_t index) {
    if (container.type == VALUE_MAP)
        return &container.map->items[index].value;
    return container.type == VALUE_LIST ? &container.list->items[index] : &container.table->cells[index];
}

// A list, map or table is converted item by item.
static Value convert(Call *call, Value value, Conversion *conversion, int depth) {
    Context *context = call->context;
    if (!keep_going(context))
        return FAILED;
    if (value.type < VALUE_LIST || value.type > VALUE_TABLE)
        return conversion(call, value);
    SCOPED(Value) copy = value_copy(value);
    if (depth == MAX_VALUE_DEPTH) {
        fail_limit(context, "this value nests more than %d deep, too deep to convert", MAX_VALUE_DEPTH);
        return FAILED;
    }
    size_t count = sequence_count(value) * (value.type == VALUE_TABLE ? table_column_count(value.table) : 1);
    if (!make_unique(context, &copy))
        return FAILED;
    for (size_t i = 0; i < count; i++) {
        Value *item = container_place(copy, i);
        value_replace(item, convert(call, *item, conversion, depth + 1));
        if (is_failed(*item))
            return FAILED;
    }
    return value_take(&copy);
}

static Value builtin_float(Call *call) {
    return convert(call, call->arguments[0], to_float, 0);
}

static Value builtin_exact(Call *call) {
    return convert(call, call->arguments[0], to_exact, 0);
}

static Value builtin_round(Call *call) {
    return convert(call, call->arguments[0], to_rounded, 0);
}

static Value builtin_is_exact(Call *call) {
    Value value = call->arguments[0];
    return boolean_value(value.type == VALUE_MACHINE ? value.machine->is_exact : value.type != VALUE_FLOAT);
}

enum { TAKES_CONVERTIBLE = TAKES_NUMBER | TAKES_GRAPH | TAKES_LIST | TAKES_MAP | TAKES_TABLE };

static const Builtin builtins[] = {
    {"float",
     builtin_float,
     {{"x", TAKES_CONVERTIBLE}},
     "A number as a float, or a model with float weights. In a list, map or table it converts every number.",
     "float(1/3)  #=> 0.333333333333"},
    {"exact",
     builtin_exact,
     {{"x", TAKES_CONVERTIBLE}},
     "A float as its shortest decimal, or a model with such weights. In a list, map or table it converts "
     "every number.",
     "exact(float(0.1)) == 1/10  #=> true"},
    {"is_exact",
     builtin_is_exact,
     {{"x", TAKES_NUMBER | TAKES_GRAPH}},
     "Whether a number or a model is exact.",
     "[is_exact(0.1), is_exact(sqrt(4))]  #=> [true, false]"},
    {"abs", builtin_abs, {{"x", TAKES_NUMBER}}, "The size of a number.", "abs(-1/3)  #=> 1/3"},
    {"sqrt",
     builtin_sqrt,
     {{"x", TAKES_NUMBER}},
     "The square root, as a float.",
     "sqrt(2)  #=> 1.41421356237"},
    {"exp", builtin_exp, {{"x", TAKES_NUMBER}}, "e to a power, as a float.", "exp(1)  #=> 2.71828182846"},
    {"log",
     builtin_log,
     {{"x", TAKES_NUMBER}, {"base", TAKES_NUMBER, OPTIONAL}},
     "The logarithm, natural unless a base is given. That of 0 is `-inf`, and an exact number may be far too "
     "small for a float.",
     "log(1000, base: 10)  #=> 3\nlog(2^-5000)  #=> -3465.7359028"},
    {"floor",
     builtin_floor,
     {{"x", TAKES_NUMBER}},
     "The greatest whole number that is not above x; it is exact.",
     "[floor(7/2), floor(-7/2)]  #=> [3, -4]"},
    {"round",
     builtin_round,
     {{"x", TAKES_NUMBER | TAKES_LIST | TAKES_MAP | TAKES_TABLE}, {"digits", TAKES_INTEGER, OPTIONAL}},
     "The nearest whole number, or the nearest with so many decimals. A tie goes to the even one. In a list, "
     "map or table it rounds every number.",
     "[round(2.5), round(3.5), round(2/3, 2)]  #=> [2, 4, 0.67]\n"
     "round({a: [1/3, 2/3]}, digits: 1)  #=> {a: [0.3, 0.7]}"},
};

const Topic numbers_topic = {"Numbers", SECTION_GENERAL, BUILTINS(builtins)};
