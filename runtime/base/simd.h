// Vector arithmetic that is picked by CPU at run time. A VECTORISED function is compiled twice, for AVX2 and
// for any processor; both versions do the same operations in the same order, so they give the same bits.
#pragma once

#include <stdlib.h> // Defines __GLIBC__, whose loader is what picks a version.

#if defined(__x86_64__) && defined(__GLIBC__) && !defined(PORTABLE_KERNELS)
#define VECTORISED __attribute__((target_clones("avx2", "default")))
#else
#define VECTORISED
#endif

enum { LANES = 4 };

// Four doubles at any address that a double may have.
typedef double Lanes __attribute__((vector_size(LANES * sizeof(double)), aligned(sizeof(double)), may_alias));

#define LANES_AT(address) (*(Lanes *)(address))

static inline size_t padded_to(size_t count, size_t multiple) {
    return (count + multiple - 1) / multiple * multiple;
}

double dot_product(const double *a, const double *b, size_t count);

// sum += factor * term.
void add_multiple(double *sum, double factor, const double *term, size_t count);
