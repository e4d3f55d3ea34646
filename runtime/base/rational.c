#include "runtime/base/rational.h"

#include <stdlib.h>

enum { SMALL_DENOMINATOR_BITS = 61 };

struct BigRational {
    atomic_size_t references;
    mpq_t value;
};

void big_rational_retain(BigRational *big) {
    big->references++;
}

void big_rational_release(BigRational *big) {
    if (--big->references > 0)
        return;
    mpq_clear(big->value);
    release(big);
}

mpz_srcptr integer_view(mpz_ptr view, mp_limb_t *limbs, uint64_t size, bool is_negative) {
    for (int i = 0; i < LIMBS_IN_64_BITS; i++)
        limbs[i] = (mp_limb_t)(size >> i * GMP_NUMB_BITS);
    return mpz_roinit_n(view, limbs, is_negative ? -LIMBS_IN_64_BITS : LIMBS_IN_64_BITS);
}

uint64_t integer_low_bits(mpz_srcptr integer) {
    uint64_t bits = 0;
    for (int i = 0; i < LIMBS_IN_64_BITS; i++)
        bits |= (uint64_t)mpz_getlimbn(integer, i) << i * GMP_NUMB_BITS;
    return bits;
}

mpq_srcptr rational_view(RationalView *view, Number number) {
    if (number_kind(number) == NUMBER_BIG)
        return number.big->value;
    bool is_negative = number.numerator < 0;
    integer_view(mpq_numref(view->rational), view->limbs[0],
                 is_negative ? -(uint64_t)number.numerator : (uint64_t)number.numerator, is_negative);
    integer_view(mpq_denref(view->rational), view->limbs[1], (uint64_t)small_denominator(number), false);
    return view->rational;
}

static Number give_up(mpq_t rational, Alarm alarm) {
    mpq_clear(rational);
    alarm_raise(alarm);
    return number_integer(1);
}

Number number_from_rational(mpq_t rational) {
    size_t denominator_bits = mpz_sizeinbase(mpq_denref(rational), 2);
    uint64_t size = integer_low_bits(mpq_numref(rational));
    bool is_negative = mpq_sgn(rational) < 0;
    if (denominator_bits <= SMALL_DENOMINATOR_BITS && mpz_size(mpq_numref(rational)) <= LIMBS_IN_64_BITS &&
        size <= (uint64_t)INT64_MAX + is_negative) {
        Number small = {.numerator = (int64_t)(is_negative ? -size : size),
                        .tag = (int64_t)(integer_low_bits(mpq_denref(rational)) - 1) * 4};
        mpq_clear(rational);
        return small;
    }
    if (denominator_bits > NUMBER_MAX_BITS || mpz_sizeinbase(mpq_numref(rational), 2) > NUMBER_MAX_BITS)
        return give_up(rational, ALARM_HUGE_NUMBER);
    BigRational *big = ALLOCATE(NULL, 1, BigRational);
    if (big == NULL)
        return give_up(rational, ALARM_MEMORY);
    big->references = 1;
    *big->value = *rational;
    return (Number){.big = big, .tag = NUMBER_BIG};
}

double float_split(Number number, int64_t *exponent) {
    int own = 0;
    double fraction = frexp(number.mantissa, &own);
    *exponent = (number.tag >> 2) + own;
    return fraction;
}

Number number_true_value(Number number) {
    if (number_is_exact(number))
        return number_copy(number);
    int64_t exponent = 0;
    mpq_t rational;
    mpq_init(rational);
    if (isfinite(number.mantissa))
        mpq_set_d(rational, float_split(number, &exponent));
    if (llabs(exponent) > NUMBER_MAX_BITS)
        return give_up(rational, ALARM_HUGE_NUMBER);
    if (exponent >= 0)
        mpq_mul_2exp(rational, rational, (mp_bitcnt_t)exponent);
    else
        mpq_div_2exp(rational, rational, (mp_bitcnt_t)-exponent);
    return number_from_rational(rational);
}

// GMP's own conversion truncates. A quotient of 62 or 63 bits, whose last bit records any remainder, is
// rounded by the conversion to a double just as the true value would be.
Number rational_to_float(mpq_srcptr rational) {
    int64_t shift = 62 + (int64_t)mpz_sizeinbase(mpq_denref(rational), 2) -
                    (int64_t)mpz_sizeinbase(mpq_numref(rational), 2);
    mpz_t quotient;
    mpz_t remainder;
    mpz_inits(quotient, remainder, NULL);
    mpz_mul_2exp(quotient, mpq_numref(rational), (mp_bitcnt_t)(shift > 0 ? shift : 0));
    mpz_mul_2exp(remainder, mpq_denref(rational), (mp_bitcnt_t)(shift < 0 ? -shift : 0));
    mpz_tdiv_qr(quotient, remainder, quotient, remainder);
    uint64_t bits = integer_low_bits(quotient) | (mpz_sgn(remainder) != 0);
    mpz_clears(quotient, remainder, NULL);
    return number_wide(mpq_sgn(rational) * (double)bits, -shift);
}
