// Exact numbers as GMP sees them, for the few algorithms that work on numerators and denominators.
#pragma once

#include <stdio.h>

#include <gmp.h>

#include "runtime/base/number.h"

// GMP's own functions for whole numbers take a long, which may have 32 bits. These two take 64 on any system.
enum { LIMBS_IN_64_BITS = 64 / GMP_NUMB_BITS };

// A read-only integer that is valid while the view and the limbs are.
mpz_srcptr integer_view(mpz_ptr view, mp_limb_t *limbs, uint64_t size, bool is_negative);
#define INTEGER_VIEW(size) integer_view((mpz_t){{0}}, (mp_limb_t[LIMBS_IN_64_BITS]){0}, size, false)

// Of its absolute value.
uint64_t integer_low_bits(mpz_srcptr integer);

// Room for the digits of a small number, so that looking at one allocates nothing.
typedef struct {
    mpq_t rational;
    mp_limb_t limbs[2][LIMBS_IN_64_BITS];
} RationalView;

// A read-only rational that is valid while the view and the exact number are.
mpq_srcptr rational_view(RationalView *view, Number number);

// Takes over a rational in lowest terms, which the caller must not clear.
Number number_from_rational(mpq_t rational);

// The very value of a float, or the exact number itself; an infinity has none and gives 0.
Number number_true_value(Number number);

// The correctly rounded float.
Number rational_to_float(mpq_srcptr rational);

static inline int64_t small_denominator(Number number) {
    return (number.tag >> 2) + 1;
}

// A finite float as a fraction of size in [0.5, 1), or 0, and a power of two.
double float_split(Number number, int64_t *exponent);
