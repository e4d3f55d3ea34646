// The functions of row_product.h. row_product.c includes this once for each WIDTH of vector, in doubles,
// since a compiler keeps in memory a vector that is wider than the registers. It also defines NAMED and
// TARGET.

typedef double NAMED(Vector)
    __attribute__((vector_size(WIDTH * sizeof(double)), aligned(sizeof(double)), may_alias));

#define VECTORS_AT(address) ((NAMED(Vector) *)(address))

// The even and the odd rows of the matrix are summed apart, so that no addition waits for the one before it.
TARGET static void NAMED(multiply_one)(const double *row, const FullMatrix *matrix, double *product) {
    enum { COUNT = WIDTH == 2 ? 4 : ROW_BLOCK / WIDTH };
    FullMatrix m = *matrix;
    for (size_t column = 0; column < m.width; column += COUNT * WIDTH) {
        NAMED(Vector) even[COUNT] = {0};
        NAMED(Vector) odd[COUNT] = {0};
        for (size_t state = 0; state < m.height; state += 2) {
            const double *entries = m.entries + state * m.width + column;
#pragma GCC unroll 4
            for (size_t i = 0; i < COUNT; i++) {
                even[i] += row[state] * VECTORS_AT(entries)[i];
                odd[i] += row[state + 1] * VECTORS_AT(entries + m.width)[i];
            }
        }
#pragma GCC unroll 4
        for (size_t i = 0; i < COUNT; i++)
            VECTORS_AT(product + column)[i] = even[i] + odd[i];
    }
}

TARGET static void NAMED(multiply_batch)(const double *rows, const FullMatrix *matrix, double *products) {
    FullMatrix m = *matrix;
    for (size_t column = 0; column < m.width; column += 2 * WIDTH) {
        NAMED(Vector) left[ROW_BATCH] = {0};
        NAMED(Vector) right[ROW_BATCH] = {0};
        for (size_t state = 0; state < m.height; state++) {
            const double *entries = m.entries + state * m.width + column;
#pragma GCC unroll 4
            for (size_t i = 0; i < ROW_BATCH; i++) {
                left[i] += rows[i * m.width + state] * VECTORS_AT(entries)[0];
                right[i] += rows[i * m.width + state] * VECTORS_AT(entries)[1];
            }
        }
#pragma GCC unroll 4
        for (size_t i = 0; i < ROW_BATCH; i++) {
            VECTORS_AT(products + i * m.width + column)[0] = left[i];
            VECTORS_AT(products + i * m.width + column)[1] = right[i];
        }
    }
}

static const RowProducts NAMED(products) = {NAMED(multiply_one), NAMED(multiply_batch)};

#undef VECTORS_AT
#undef WIDTH
#undef NAMED
#undef TARGET
