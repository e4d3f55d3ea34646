// Every version of the matrix products gives the bits of the plain loops here.

#include <string.h>

#include "runtime/base/simd/products.h"
#include "tests/unit/support.h"

enum { MAX_WIDTH = 76, CELLS = MAX_WIDTH * MAX_WIDTH };

static const double *some_entries(Context *context) {
    static double entries[2 * CELLS];
    for (size_t i = 0; i < COUNT_OF(entries); i++)
        entries[i] = (double)random_below(&context->random, 2001) / 997 - 1;
    return entries;
}

// Adds every `stride`-th term of an entry of the product, from the `first` on.
static double plain_sum(const double *row, const double *column, size_t width, size_t first, size_t stride) {
    double sum = 0;
    for (size_t at = first; at < width; at += stride)
        sum += row[at] * column[at * width];
    return sum;
}

static size_t count_wrong_products(const MatrixProducts *version, const double *rows, size_t width) {
    const double *matrix = rows + CELLS;
    double called[MAX_WIDTH];
    double inlined[MAX_WIDTH];
    double batch[ROW_BATCH * MAX_WIDTH];
    version->row(rows, matrix, width, called);
    multiply_row(version, rows, matrix, width, inlined);
    version->batch(rows, matrix, width, batch);
    size_t wrong = 0;
    for (size_t i = 0; i < width; i++) {
        double sum = plain_sum(rows, matrix + i, width, 0, 2) + plain_sum(rows, matrix + i, width, 1, 2);
        wrong += called[i] != sum || inlined[i] != sum;
        for (size_t row = 0; row < ROW_BATCH; row++)
            wrong += batch[row * width + i] != plain_sum(rows + row * width, matrix + i, width, 0, 1);
    }
    return wrong;
}

static size_t count_wrong_outer_products(const MatrixProducts *version, const double *entries, size_t width) {
    static double matrix[CELLS];
    RowPairs pairs = {entries, entries + CELLS, (size_t[]){3 * width, 0, width}, 3};
    memcpy(matrix, entries, sizeof matrix);
    version->add_outer(pairs, width, matrix);
    size_t wrong = 0;
    for (size_t cell = 0; cell < CELLS; cell++) {
        double sum = entries[cell];
        for (size_t i = 0; i < pairs.count && cell < width * width; i++)
            sum +=
                pairs.lefts[pairs.offsets[i] + cell / width] * pairs.rights[pairs.offsets[i] + cell % width];
        wrong += matrix[cell] != sum;
    }
    return wrong;
}

TEST(matrix_products_have_the_same_bits_on_every_processor) {
    const double *entries = some_entries(context);
    for (size_t lanes = 2; lanes <= MAX_LANES; lanes *= 2) {
        for (size_t width = LANES; width <= MAX_WIDTH; width += LANES) {
            CHECK(count_wrong_products(matrix_products(lanes), entries, width) == 0);
            CHECK(count_wrong_outer_products(matrix_products(lanes), entries, width) == 0);
        }
    }
}
