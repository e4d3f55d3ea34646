// A number that is exact (a rational of any size) or a float with an exponent too wide to underflow.
//
// It is two words, passed by value; one that is all zeros is an exact 0. Only a rational that outgrows 62
// bits allocates. Arguments are borrowed and results are owned, so a result needs number_release() unless
// it is known to be a float. Exact with exact is exact; a float operand gives a float.
//
// Arithmetic never fails. A result past the size limit raises the alarm and is meaningless, as is whatever
// follows from it until keep_going() reports the error. Division by zero gives 0: callers check first.
#pragma once

#include <float.h>
#include <math.h>

#include "runtime/base/memory.h"

// The most bits in a numerator or a denominator: a little over a million digits.
enum { NUMBER_MAX_BITS = 3400000 };

typedef enum { NUMBER_SMALL, NUMBER_FLOAT, NUMBER_BIG } NumberKind;
typedef struct BigRational BigRational;

typedef struct {
    union {
        int64_t numerator;
        double mantissa;
        BigRational *big;
    };
    // The kind in the low two bits. Above them, a small number's denominator less one, or a float's
    // power of two, which is 0 whenever the value is a normal double, zero or infinite.
    int64_t tag;
} Number;

static inline NumberKind number_kind(Number number) {
    return (NumberKind)(number.tag & 3);
}

static inline bool number_is_exact(Number number) {
    return number_kind(number) != NUMBER_FLOAT;
}

// These two are the cases worth a fast path: `numerator`, or `mantissa`, is then the whole value.
static inline bool number_is_small_integer(Number number) {
    return number.tag == NUMBER_SMALL;
}

static inline bool number_is_double(Number number) {
    return number.tag == NUMBER_FLOAT;
}

static inline Number number_integer(int64_t value) {
    return (Number){.numerator = value, .tag = NUMBER_SMALL};
}

// mantissa * 2^exponent.
Number number_wide(double mantissa, int64_t exponent);

static inline Number number_float(double value) {
    if (fabs(value) >= DBL_MIN)
        return (Number){.mantissa = value, .tag = NUMBER_FLOAT};
    return value == 0 ? (Number){.mantissa = 0, .tag = NUMBER_FLOAT} : number_wide(value, 0);
}

// A whole number of the given exactness.
static inline Number number_whole(int value, bool exact) {
    return exact ? number_integer(value) : number_float(value);
}

Number number_ratio(int64_t numerator, int64_t denominator);

void big_rational_retain(BigRational *big);
void big_rational_release(BigRational *big);

static inline Number number_copy(Number number) {
    if (number_kind(number) == NUMBER_BIG)
        big_rational_retain(number.big);
    return number;
}

// Frees what `*slot` holds and stores `owned` there.
static inline void number_replace(Number *slot, Number owned) {
    if (number_kind(*slot) == NUMBER_BIG)
        big_rational_release(slot->big);
    *slot = owned;
}

// Leaves an exact 0.
static inline void number_release(Number *number) {
    number_replace(number, number_integer(0));
}

// Moves the number out and leaves an exact 0.
static inline Number number_take(Number *number) {
    Number taken = *number;
    *number = number_integer(0);
    return taken;
}

#define SCOPED_NUMBER __attribute__((cleanup(number_release)))

// The bits of both 0 and 0.0 are all zero, and a big rational is never 0.
static inline bool number_is_zero(Number number) {
    return number.numerator == 0;
}

int number_sign(Number number);
bool number_is_one(Number number);
bool number_is_finite(Number number);

// The runtime's floats follow IEEE, so inf - inf is not a number; the language makes that an error.
bool number_is_nan(Number number);

// Whole, whether exact or a float.
bool number_is_integer(Number number);

// Negative, zero or positive. An exact number and a float are compared by their true values.
int number_compare(Number a, Number b);

static inline bool number_equal(Number a, Number b) {
    return number_compare(a, b) == 0;
}

// These two lend their result.
static inline Number number_max(Number a, Number b) {
    return number_compare(a, b) >= 0 ? a : b;
}

static inline Number number_min(Number a, Number b) {
    return number_compare(a, b) <= 0 ? a : b;
}

Number number_add(Number a, Number b);
Number number_subtract(Number a, Number b);
Number number_multiply(Number a, Number b);
Number number_divide(Number a, Number b);
Number number_negate(Number number);
Number number_abs(Number number);
Number number_floor(Number number);
Number number_power(Number base, int64_t exponent);

// *sum += term.
static inline void number_increase(Number *sum, Number term) {
    if (number_is_double(*sum) && number_is_double(term) && isnormal(sum->mantissa + term.mantissa))
        sum->mantissa += term.mantissa;
    else
        number_replace(sum, number_add(*sum, term));
}

// *product *= factor.
static inline void number_scale(Number *product, Number factor) {
    if (number_is_double(*product) && number_is_double(factor) &&
        isnormal(product->mantissa * factor.mantissa))
        product->mantissa *= factor.mantissa;
    else
        number_replace(product, number_multiply(*product, factor));
}

// *sum += a * b.
static inline void number_add_product(Number *sum, Number a, Number b) {
    SCOPED_NUMBER Number product = number_copy(a);
    number_scale(&product, b);
    number_increase(sum, product);
}

// The nearest float; it neither underflows nor overflows.
Number number_to_float(Number number);

// The nearest double, which may be 0 or infinite.
double number_to_double(Number number);

// False unless the number is whole and fits.
bool number_to_int64(Number number, int64_t *value);

// These three are right far outside the range of a double. The logarithm of 0 is -inf.
double number_log(Number number);
Number number_exp(double logarithm);
Number number_sqrt(Number number);

// The bits of the numerator and the denominator together, as a measure of cost; 0 for a float.
size_t number_bits(Number number);

// A sum of doubles that carries its own rounding errors along (Neumaier 1974). One that is all zeros is 0.
typedef struct {
    double rounded, error;
} CompensatedSum;

static inline void compensated_add(CompensatedSum *sum, double term) {
    double total = sum->rounded + term;
    sum->error +=
        fabs(sum->rounded) >= fabs(term) ? (sum->rounded - total) + term : (term - total) + sum->rounded;
    sum->rounded = total;
}

static inline double compensated_total(CompensatedSum sum) {
    return isfinite(sum.rounded) ? sum.rounded + sum.error : sum.rounded;
}

// An array of exact zeros that knows its length.
Number *numbers_create(Context *context, size_t count);
void numbers_free(Number *numbers);

// Sets `count` numbers to an exact 0.
void numbers_reset(Number *numbers, size_t count);
Number numbers_sum(const Number *numbers, size_t count);

static inline void numbers_free_at(Number **numbers) {
    numbers_free(*numbers);
}

#define SCOPED_NUMBERS __attribute__((cleanup(numbers_free_at)))

// An operation on long fractions costs about this many on whole numbers, because of its greatest common
// divisor.
enum { GCD_COST = 40 };

// For a loop whose exact numbers grow at a steady rate and have `bits` after `done` of `total` steps, each
// of `operations` on whole numbers: false, with the error set, if the whole would take too long.
bool check_exact_growth(Context *context, size_t bits, size_t done, size_t total, double operations);
