#include "runtime/learn/em/outer_products.h"

#include "runtime/learn/kernel.h"

#define FOR_EACH_SUM(i, count) _Pragma("GCC unroll 8") for (size_t i = 0; (i) < (count); (i)++)

// A tile of LANES rows and `vectors` vectors stays in registers while all the pairs pass.
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are a name and a type.
#define DEFINE_ADD_TO_TILE(name, Vector, vectors)                                                            \
    KERNEL_PART void name(RowPairs pairs, size_t width, double *matrix, size_t row, size_t column) {         \
        double *tile = matrix + row * width + column;                                                        \
        Vector sums[vectors * LANES];                                                                        \
        FOR_EACH_SUM(i, vectors *LANES) sums[i] = ((Vector *)(tile + i / vectors * width))[i % vectors];     \
        for (size_t pair = 0; pair < pairs.count; pair++) {                                                  \
            const double *left = pairs.lefts + pairs.offsets[pair] + row;                                    \
            const Vector *right = (const Vector *)(pairs.rights + pairs.offsets[pair] + column);             \
            FOR_EACH_SUM(i, vectors *LANES) sums[i] += left[i / vectors] * right[i % vectors];               \
        }                                                                                                    \
        FOR_EACH_SUM(i, vectors *LANES)((Vector *)(tile + i / vectors * width))[i % vectors] = sums[i];      \
    }
// NOLINTEND(bugprone-macro-parentheses)

DEFINE_ADD_TO_TILE(add_to_four_columns, Lanes, 1)
DEFINE_ADD_TO_TILE(add_to_eight_columns, Lanes, 2)

KERNEL_PART void finish_band(RowPairs pairs, size_t width, double *matrix, size_t row, size_t column) {
    for (; column + 8 <= width; column += 8)
        add_to_eight_columns(pairs, width, matrix, row, column);
    if (column < width)
        add_to_four_columns(pairs, width, matrix, row, column);
}

VECTORISED static void add_by_fours(RowPairs pairs, size_t width, double *matrix) {
    for (size_t row = 0; row < width && !is_abandoned(); row += LANES)
        finish_band(pairs, width, matrix, row, 0);
}

#if defined(__x86_64__) && !defined(PORTABLE_KERNELS)
typedef double EightLanes
    __attribute__((vector_size(8 * sizeof(double)), aligned(sizeof(double)), may_alias));

DEFINE_ADD_TO_TILE(add_to_sixteen_columns, EightLanes, 2)

__attribute__((target("avx512f"))) static void add_by_eights(RowPairs pairs, size_t width, double *matrix) {
    for (size_t row = 0; row < width && !is_abandoned(); row += LANES) {
        size_t column = 0;
        for (; column + 16 <= width; column += 16)
            add_to_sixteen_columns(pairs, width, matrix, row, column);
        finish_band(pairs, width, matrix, row, column);
    }
}

void add_outer_products(RowPairs pairs, size_t width, double *matrix) {
    if (width >= 16 && __builtin_cpu_supports("avx512f"))
        add_by_eights(pairs, width, matrix);
    else
        add_by_fours(pairs, width, matrix);
}
#else
void add_outer_products(RowPairs pairs, size_t width, double *matrix) {
    add_by_fours(pairs, width, matrix);
}
#endif
