// Vector arithmetic that is picked by CPU at run time. A VECTORISED function is compiled twice, for AVX2 and
// for any processor; both versions do the same operations in the same order, so they give the same bits.
#pragma once

#include <stdint.h>
#include <stdlib.h> // Defines __GLIBC__, whose loader is what picks a version.

#if defined(__x86_64__) && defined(__GLIBC__) && !defined(PORTABLE_KERNELS)
#define VECTORISED __attribute__((target_clones("avx2", "default")))
#else
#define VECTORISED
#endif

enum { LANES = 4, LINE_OF_DOUBLES = 8 };

// Four doubles at any address that a double may have.
typedef double Lanes __attribute__((vector_size(LANES * sizeof(double)), aligned(sizeof(double)), may_alias));

#define LANES_AT(address) (*(Lanes *)(address))

// What comparing two Lanes gives: all ones where the comparison holds.
typedef int64_t LaneFlags __attribute__((vector_size(sizeof(Lanes))));

// Picks four of the eight lanes of two vectors.
#ifdef __clang__
#define SHUFFLED(a, b, ...) __builtin_shufflevector(a, b, __VA_ARGS__)
#else
#define SHUFFLED(a, b, ...) __builtin_shuffle(a, b, (LaneFlags){__VA_ARGS__})
#endif

static inline size_t padded_to(size_t count, size_t multiple) {
    return (count + multiple - 1) / multiple * multiple;
}

// A vector that lies across two cache lines costs two loads. The memory must have a line to spare.
static inline double *start_of_cache_line(double *memory) {
    return memory + -((uintptr_t)memory / sizeof *memory) % LINE_OF_DOUBLES;
}

// Writes the columns of a square of LANES vectors as rows that lie `stride` apart.
__attribute__((always_inline)) static inline void store_transposed(const Lanes *square, double *rows,
                                                                   size_t stride) {
    Lanes even_above = SHUFFLED(square[0], square[1], 0, 4, 2, 6);
    Lanes odd_above = SHUFFLED(square[0], square[1], 1, 5, 3, 7);
    Lanes even_below = SHUFFLED(square[2], square[3], 0, 4, 2, 6);
    Lanes odd_below = SHUFFLED(square[2], square[3], 1, 5, 3, 7);
    LANES_AT(rows) = SHUFFLED(even_above, even_below, 0, 1, 4, 5);
    LANES_AT(rows + stride) = SHUFFLED(odd_above, odd_below, 0, 1, 4, 5);
    LANES_AT(rows + 2 * stride) = SHUFFLED(even_above, even_below, 2, 3, 6, 7);
    LANES_AT(rows + 3 * stride) = SHUFFLED(odd_above, odd_below, 2, 3, 6, 7);
}

double dot_product(const double *a, const double *b, size_t count);

// sum += factor * term.
void add_multiple(double *sum, double factor, const double *term, size_t count);
