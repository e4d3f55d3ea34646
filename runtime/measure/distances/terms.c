#include "runtime/measure/distances/terms.h"

// Below this, x - log(1 + x) cancels digits, and its series to the 18th power leaves less than 1e-16 of it.
static const double MAX_FOR_SERIES = 0.1;
enum { SERIES_DEGREE = 18 };

Number float_power(Number base, double exponent) {
    double power = pow(number_to_double(base), exponent);
    if (number_is_double(base) && isnormal(power))
        return number_float(power);
    return number_is_zero(base) ? number_float(0) : number_exp(number_log(base) * exponent);
}

static Number difference_of(Number p, Number q) {
    SCOPED_NUMBER Number difference = number_subtract(p, q);
    if (!number_is_exact(difference) && !number_is_zero(p) &&
        fabs(number_to_double(number_divide(difference, p))) <= WEIGHT_ROUNDING)
        return number_float(0);
    return number_to_float(difference);
}

// x - log(1 + x), by its series.
static Number logarithm_shortfall(Number x) {
    double step = -number_to_double(x);
    double sum = 0;
    for (int power = SERIES_DEGREE; power >= 2; power--)
        sum = sum * step + 1.0 / power;
    return number_multiply(number_multiply(x, x), number_float(sum));
}

static Number kl_term(Number p, Number q, Number difference) {
    if (number_is_zero(p))
        return q;
    if (number_is_zero(q))
        return number_float(INFINITY);
    Number excess = number_divide(number_negate(difference), p);
    if (fabs(number_to_double(excess)) < MAX_FOR_SERIES)
        return number_multiply(p, logarithm_shortfall(excess));
    return number_subtract(number_multiply(p, number_float(number_log(number_divide(p, q)))), difference);
}

Number measure_term(Measure measure, Number p, Number q) {
    if (measure.kind == MEASURE_CROSS_ENTROPY && number_is_zero(p))
        return number_float(0);
    if (measure.kind == MEASURE_CROSS_ENTROPY)
        return number_sign(q) <= 0 ? number_float(INFINITY)
                                   : number_multiply(p, number_float(-number_log(q)));
    Number difference = difference_of(p, q);
    if (number_is_zero(difference))
        return difference;
    p = number_to_float(p);
    q = number_to_float(q);
    switch (measure.kind) {
    case MEASURE_KL: return kl_term(p, q, difference);
    case MEASURE_HELLINGER:
        difference = number_divide(difference, number_add(number_sqrt(p), number_sqrt(q)));
        return number_multiply(number_multiply(difference, difference), number_float(0.5));
    case MEASURE_TRIANGLE: return number_divide(number_multiply(difference, difference), number_add(p, q));
    case MEASURE_LP: return float_power(number_abs(difference), measure.power);
    default: return number_abs(difference);
    }
}

Number measure_combine(Measure measure, Number total, Number term) {
    return measure.kind == MEASURE_LINF ? number_max(total, term) : number_add(total, term);
}

Number measure_finish(Measure measure, Number total) {
    if (measure.kind == MEASURE_HELLINGER)
        return number_sqrt(total);
    return measure.kind == MEASURE_LP ? float_power(total, 1 / measure.power) : total;
}
