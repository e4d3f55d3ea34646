#include "runtime/base/number.h"

#include <stdlib.h>

#include "runtime/base/rational.h"

typedef void (*RationalOperation)(mpq_ptr, mpq_srcptr, mpq_srcptr);

// Up to this many bits in its operands, an exact operation takes microseconds.
enum { MAX_QUICK_BITS = 4096 };

static const int64_t LARGEST_EXPONENT = INT64_C(1) << 58;
static const int64_t LARGEST_EXACT_DOUBLE = INT64_C(1) << DBL_MANT_DIG;
static const int64_t LARGEST_SMALL_DENOMINATOR = (INT64_C(1) << 61) - 1;

Number number_wide(double mantissa, int64_t exponent) {
    if (mantissa == 0 || !isfinite(mantissa) || exponent < -LARGEST_EXPONENT)
        return (Number){.mantissa = mantissa == 0 || isfinite(mantissa) ? 0 : mantissa, .tag = NUMBER_FLOAT};
    if (exponent > LARGEST_EXPONENT)
        return (Number){.mantissa = copysign(INFINITY, mantissa), .tag = NUMBER_FLOAT};
    int own = 0;
    double fraction = frexp(mantissa, &own);
    exponent += own;
    if (exponent >= DBL_MIN_EXP && exponent <= DBL_MAX_EXP)
        return (Number){.mantissa = ldexp(fraction, (int)exponent), .tag = NUMBER_FLOAT};
    return (Number){.mantissa = fraction, .tag = exponent * 4 + NUMBER_FLOAT};
}

// ldexp for an exponent of any size.
static double scaled(double fraction, int64_t exponent) {
    enum { BEYOND_RANGE = 4096 };
    if (llabs(exponent) > BEYOND_RANGE)
        exponent = exponent < 0 ? -BEYOND_RANGE : BEYOND_RANGE;
    return ldexp(fraction, (int)exponent);
}

static Number apply_exactly(RationalOperation operation, Number a, Number b) {
    RationalView left;
    RationalView right;
    mpq_t result;
    mpq_init(result);
    // Once the alarm is up the result will be thrown away, so huge operands get no more time.
    if (alarm_current() == ALARM_NONE || number_bits(a) + number_bits(b) < MAX_QUICK_BITS)
        operation(result, rational_view(&left, a), rational_view(&right, b));
    return number_from_rational(result);
}

static uint64_t greatest_common_divisor(uint64_t a, uint64_t b) {
    if (a == 0 || b == 0)
        return a | b;
    int twos = __builtin_ctzll(a | b);
    a >>= __builtin_ctzll(a);
    while (b != 0) {
        b >>= __builtin_ctzll(b);
        uint64_t smaller = a < b ? a : b;
        b = (a < b ? b : a) - smaller;
        a = smaller;
    }
    return a << twos;
}

Number number_ratio(int64_t numerator, int64_t denominator) {
    if (denominator == 0 || denominator == 1)
        return number_integer(numerator * denominator);
    if (denominator < 0 || denominator > LARGEST_SMALL_DENOMINATOR)
        return apply_exactly(mpq_div, number_integer(numerator), number_integer(denominator));
    uint64_t size = numerator < 0 ? -(uint64_t)numerator : (uint64_t)numerator;
    int64_t divisor = (int64_t)greatest_common_divisor(size, (uint64_t)denominator);
    return (Number){.numerator = numerator / divisor, .tag = (denominator / divisor - 1) * 4};
}

Number number_to_float(Number number) {
    if (!number_is_exact(number))
        return number;
    if (number_kind(number) == NUMBER_SMALL && number.numerator <= LARGEST_EXACT_DOUBLE &&
        number.numerator >= -LARGEST_EXACT_DOUBLE && small_denominator(number) <= LARGEST_EXACT_DOUBLE)
        return number_float((double)number.numerator / (double)small_denominator(number));
    RationalView view;
    return rational_to_float(rational_view(&view, number));
}

double number_to_double(Number number) {
    Number wide = number_to_float(number);
    return number_is_double(wide) ? wide.mantissa : scaled(wide.mantissa, wide.tag >> 2);
}

static bool both_small(Number a, Number b) {
    return ((a.tag | b.tag) & 3) == NUMBER_SMALL;
}

static bool both_exact(Number a, Number b) {
    return number_is_exact(a) && number_is_exact(b);
}

static bool both_doubles(Number a, Number b) {
    return number_is_double(a) && number_is_double(b);
}

static Number add_floats(Number a, Number b) {
    if (number_is_zero(a) || number_is_zero(b))
        return number_is_zero(a) ? b : a;
    if (!isfinite(a.mantissa) || !isfinite(b.mantissa))
        return number_wide(a.mantissa + b.mantissa, 0);
    int64_t a_exponent = 0;
    int64_t b_exponent = 0;
    double left = float_split(a, &a_exponent);
    double right = float_split(b, &b_exponent);
    int64_t larger = a_exponent > b_exponent ? a_exponent : b_exponent;
    return number_wide(scaled(left, a_exponent - larger) + scaled(right, b_exponent - larger), larger);
}

Number number_add(Number a, Number b) {
    if (both_doubles(a, b) && isfinite(a.mantissa + b.mantissa))
        return number_float(a.mantissa + b.mantissa);
    if (!both_exact(a, b))
        return add_floats(number_to_float(a), number_to_float(b));
    if (number_is_zero(a) || number_is_zero(b))
        return number_copy(number_is_zero(a) ? b : a);
    int64_t left = 0;
    int64_t right = 0;
    int64_t denominator = 0;
    if (both_small(a, b) && !__builtin_mul_overflow(a.numerator, small_denominator(b), &left) &&
        !__builtin_mul_overflow(b.numerator, small_denominator(a), &right) &&
        !__builtin_mul_overflow(small_denominator(a), small_denominator(b), &denominator) &&
        !__builtin_add_overflow(left, right, &left))
        return number_ratio(left, denominator);
    return apply_exactly(mpq_add, a, b);
}

Number number_negate(Number number) {
    if (!number_is_exact(number))
        return number_is_zero(number) ? number : (Number){.mantissa = -number.mantissa, .tag = number.tag};
    if (number_kind(number) == NUMBER_SMALL && number.numerator != INT64_MIN)
        return (Number){.numerator = -number.numerator, .tag = number.tag};
    return apply_exactly(mpq_sub, number_integer(0), number);
}

Number number_abs(Number number) {
    return number_sign(number) < 0 ? number_negate(number) : number_copy(number);
}

Number number_subtract(Number a, Number b) {
    SCOPED_NUMBER Number negated = number_negate(b);
    return number_add(a, negated);
}

// a · b, or a / b, as floats whose result need not fit a double.
static Number scale_wide(Number a, Number b, bool divides) {
    int64_t a_exponent = 0;
    int64_t b_exponent = 0;
    double left = float_split(number_to_float(a), &a_exponent);
    double right = float_split(number_to_float(b), &b_exponent);
    return divides ? number_wide(left / right, a_exponent - b_exponent)
                   : number_wide(left * right, a_exponent + b_exponent);
}

Number number_multiply(Number a, Number b) {
    if (both_doubles(a, b) && isnormal(a.mantissa * b.mantissa))
        return number_float(a.mantissa * b.mantissa);
    if (!both_exact(a, b))
        return scale_wide(a, b, false);
    int64_t numerator = 0;
    int64_t denominator = 0;
    if (both_small(a, b) && !__builtin_mul_overflow(a.numerator, b.numerator, &numerator) &&
        !__builtin_mul_overflow(small_denominator(a), small_denominator(b), &denominator))
        return number_ratio(numerator, denominator);
    return apply_exactly(mpq_mul, a, b);
}

Number number_divide(Number a, Number b) {
    if (number_is_zero(b))
        return number_whole(0, both_exact(a, b));
    if (both_doubles(a, b) && isnormal(a.mantissa / b.mantissa))
        return number_float(a.mantissa / b.mantissa);
    if (!both_exact(a, b))
        return scale_wide(a, b, true);
    int64_t numerator = 0;
    int64_t denominator = 0;
    if (both_small(a, b) && !__builtin_mul_overflow(a.numerator, small_denominator(b), &numerator) &&
        !__builtin_mul_overflow(small_denominator(a), b.numerator, &denominator))
        return number_ratio(numerator, denominator);
    return apply_exactly(mpq_div, a, b);
}

int number_sign(Number number) {
    if (!number_is_exact(number))
        return COMPARE(number.mantissa, 0);
    if (number_kind(number) == NUMBER_SMALL)
        return COMPARE(number.numerator, 0);
    RationalView view;
    return mpq_sgn(rational_view(&view, number));
}

bool number_is_one(Number number) {
    return number_is_double(number) ? number.mantissa == 1 : number.tag == 0 && number.numerator == 1;
}

bool number_is_finite(Number number) {
    return number_is_exact(number) || isfinite(number.mantissa);
}

bool number_is_nan(Number number) {
    return !number_is_exact(number) && isnan(number.mantissa);
}

bool number_is_integer(Number number) {
    RationalView view;
    if (number_is_exact(number))
        return mpz_cmp_ui(mpq_denref(rational_view(&view, number)), 1) == 0;
    if (!number_is_double(number))
        return number.tag > 0;
    return isfinite(number.mantissa) && number.mantissa == floor(number.mantissa);
}

static int compare_floats(Number a, Number b) {
    if (both_doubles(a, b))
        return COMPARE(a.mantissa, b.mantissa);
    return number_sign(add_floats(a, number_negate(b)));
}

static int compare_exactly(Number a, Number b) {
    if (both_small(a, b))
        return COMPARE((__int128_t)a.numerator * small_denominator(b),
                       (__int128_t)b.numerator * small_denominator(a));
    RationalView left;
    RationalView right;
    return mpq_cmp(rational_view(&left, a), rational_view(&right, b));
}

int number_compare(Number a, Number b) {
    if (both_exact(a, b))
        return compare_exactly(a, b);
    // Rounding keeps order, so only a tie needs a closer look.
    int order = compare_floats(number_to_float(a), number_to_float(b));
    if (order != 0 || number_is_exact(a) == number_is_exact(b))
        return order;
    SCOPED_NUMBER Number left = number_true_value(a);
    SCOPED_NUMBER Number right = number_true_value(b);
    return compare_exactly(left, right);
}

Number number_floor(Number number) {
    if (number_is_integer(number))
        return number_copy(number);
    if (!number_is_exact(number))
        return number_float(number_is_double(number) ? floor(number.mantissa) : -(number.mantissa < 0));
    if (number_kind(number) == NUMBER_SMALL)
        return number_integer(number.numerator / small_denominator(number) - (number.numerator < 0));
    RationalView view;
    mpq_srcptr value = rational_view(&view, number);
    mpq_t result;
    mpq_init(result);
    mpz_fdiv_q(mpq_numref(result), mpq_numref(value), mpq_denref(value));
    return number_from_rational(result);
}

static double log_of_integer(mpz_srcptr integer) {
    long exponent = 0;
    double fraction = mpz_get_d_2exp(&exponent, integer);
    return fraction == 0 ? 0 : log2(fabs(fraction)) + (double)exponent;
}

static Number exact_power(Number base, uint64_t exponent) {
    RationalView view;
    mpq_srcptr value = rational_view(&view, base);
    double bits = fmax(log_of_integer(mpq_numref(value)), log_of_integer(mpq_denref(value)));
    if (bits * (double)exponent > NUMBER_MAX_BITS) {
        alarm_raise(ALARM_HUGE_NUMBER);
        return number_integer(1);
    }
    // The base is 0, 1 or -1, and GMP would still size its result by the exponent.
    if (bits == 0 && exponent > 2)
        exponent = 2 - exponent % 2;
    mpq_t result;
    mpq_init(result);
    mpz_pow_ui(mpq_numref(result), mpq_numref(value), exponent);
    mpz_pow_ui(mpq_denref(result), mpq_denref(value), exponent);
    return number_from_rational(result);
}

static Number float_power(Number base, uint64_t exponent) {
    Number result = number_float(1);
    for (; exponent > 0; exponent /= 2, base = number_multiply(base, base))
        if (exponent % 2 == 1)
            result = number_multiply(result, base);
    return result;
}

Number number_power(Number base, int64_t exponent) {
    if (number_is_double(base) && isnormal(pow(base.mantissa, (double)exponent)))
        return number_float(pow(base.mantissa, (double)exponent));
    uint64_t size = exponent < 0 ? -(uint64_t)exponent : (uint64_t)exponent;
    SCOPED_NUMBER Number factor = exponent < 0 ? number_divide(number_integer(1), base) : number_copy(base);
    return number_is_exact(base) ? exact_power(factor, size) : float_power(factor, size);
}

bool number_to_int64(Number number, int64_t *value) {
    if (number_is_small_integer(number)) {
        *value = number.numerator;
        return true;
    }
    if (!number_is_double(number) || !number_is_integer(number) || fabs(number.mantissa) >= 0x1p63)
        return false;
    *value = (int64_t)number.mantissa;
    return true;
}

double number_log(Number number) {
    Number wide = number_to_float(number);
    if (number_is_exact(number) && fabs(wide.mantissa - 1) < 0x1p-10 && number_is_double(wide)) {
        // Near 1 the rounded number has lost the digits that its logarithm consists of.
        SCOPED_NUMBER Number excess = number_subtract(number, number_integer(1));
        return log1p(number_to_double(excess));
    }
    return log(wide.mantissa) + (double)(wide.tag >> 2) * M_LN2;
}

Number number_exp(double logarithm) {
    if (isnormal(exp(logarithm)) || !(fabs(logarithm) < (double)LARGEST_EXPONENT))
        return number_float(exp(logarithm));
    static const double LN2_REMAINDER = 2.3190468138462996e-17; // What M_LN2 lacks.
    double twos = floor(logarithm / M_LN2);
    return number_wide(exp(fma(-twos, M_LN2, logarithm) - twos * LN2_REMAINDER), (int64_t)twos);
}

Number number_sqrt(Number number) {
    int64_t exponent = 0;
    double fraction = float_split(number_to_float(number), &exponent);
    return number_wide(sqrt(exponent & 1 ? 2 * fraction : fraction), exponent >> 1);
}

size_t number_bits(Number number) {
    if (!number_is_exact(number))
        return 0;
    RationalView view;
    mpq_srcptr value = rational_view(&view, number);
    return mpz_sizeinbase(mpq_numref(value), 2) + mpz_sizeinbase(mpq_denref(value), 2);
}

Number *numbers_create(Context *context, size_t count) {
    return ALLOCATE(context, count, Number);
}

void numbers_reset(Number *numbers, size_t count) {
    for (size_t i = 0; i < count; i++)
        number_release(&numbers[i]);
}

void numbers_free(Number *numbers) {
    if (numbers)
        numbers_reset(numbers, allocation_size(numbers) / sizeof *numbers);
    release(numbers);
}

Number numbers_sum(const Number *numbers, size_t count) {
    Number sum = number_integer(0);
    for (size_t i = 0; i < count; i++)
        number_increase(&sum, numbers[i]);
    return sum;
}

bool check_exact_growth(Context *context, size_t bits, size_t done, size_t total, double operations) {
    enum { STEPS_TO_JUDGE_BY = 128, STEPS_TO_GUESS_BY = 8, ROOM_FOR_A_GUESS = 64 };
    // In operations on machine words: some ten seconds.
    static const double MAX_WORK = 5e9;
    double final_bits = done < STEPS_TO_GUESS_BY ? 0 : (double)bits / (double)done * (double)total;
    // The first steps overstate the rate, so they decide only if they are costly and leave no doubt.
    bool is_guess = done < STEPS_TO_JUDGE_BY;
    double judged_bits = is_guess ? final_bits / ROOM_FOR_A_GUESS : final_bits;
    if ((is_guess && operations * STEPS_TO_JUDGE_BY < MAX_WORK / 100) ||
        (judged_bits <= 2.0 * NUMBER_MAX_BITS && operations * (double)total * judged_bits / 128 <= MAX_WORK))
        return true;
    fail_limit(context, "after %zu symbols, an exact answer would have about %.0f digits", total,
               final_bits * log10(2));
    return hint(context, "float(M) gives a model that works in floats, and logprob always does");
}
