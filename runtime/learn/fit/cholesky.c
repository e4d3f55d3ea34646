#include "runtime/learn/fit/cholesky.h"

#include <math.h>

#include "runtime/base/simd/lanes.h"

// So many rows are reduced together, and share each load of an earlier row.
enum { BAND = 4 };

KERNEL_PART double sum_of_lanes(const Lanes *lanes) {
    return ((*lanes)[0] + (*lanes)[1]) + ((*lanes)[2] + (*lanes)[3]);
}

KERNEL_PART void finish_entry(double *row, const double *other, size_t done, size_t column,
                              const Lanes *partial) {
    double sum = sum_of_lanes(partial);
    for (size_t i = done; i < column; i++)
        sum += row[i] * other[i];
    row[column] = (row[column] - sum) * other[column];
}

// The entries of a band of rows, in the columns before the band.
VECTORISED static void reduce_band(double *triangle, size_t first) {
    double *rows[BAND];
    for (size_t i = 0; i < BAND; i++)
        rows[i] = triangle + triangle_start(first + i);
    for (size_t column = 0; column < first; column++) {
        const double *other = triangle + triangle_start(column);
        Lanes sums[BAND] = {{0}};
        size_t done = 0;
        for (; done + LANES <= column; done += LANES) {
            sums[0] += LANES_AT(rows[0] + done) * LANES_AT(other + done);
            sums[1] += LANES_AT(rows[1] + done) * LANES_AT(other + done);
            sums[2] += LANES_AT(rows[2] + done) * LANES_AT(other + done);
            sums[3] += LANES_AT(rows[3] + done) * LANES_AT(other + done);
        }
        finish_entry(rows[0], other, done, column, &sums[0]);
        finish_entry(rows[1], other, done, column, &sums[1]);
        finish_entry(rows[2], other, done, column, &sums[2]);
        finish_entry(rows[3], other, done, column, &sums[3]);
    }
}

static void finish_row(double *triangle, size_t index, size_t first_column, double floor) {
    double *row = triangle + triangle_start(index);
    for (size_t column = first_column; column < index; column++) {
        const double *other = triangle + triangle_start(column);
        row[column] = (row[column] - dot_product(row, other, column)) * other[column];
    }
    double pivot = row[index] - dot_product(row, row, index);
    row[index] = 1 / sqrt(pivot > floor / 2 ? pivot : row[index]);
}

bool triangle_decompose(Context *context, double *triangle, const double *floors, size_t size) {
    for (size_t first = 0; first < size && keep_going(context); first += BAND) {
        bool is_whole = first + BAND <= size;
        if (is_whole)
            reduce_band(triangle, first);
        for (size_t row = first; row < first + BAND && row < size; row++)
            finish_row(triangle, row, is_whole ? first : 0, floors[row]);
    }
    return !context_failed(context) && keep_going(context);
}

void triangle_solve(const double *triangle, double *vector, size_t size) {
    for (size_t i = 0; i < size; i++) {
        const double *row = triangle + triangle_start(i);
        vector[i] = (vector[i] - dot_product(row, vector, i)) * row[i];
    }
    for (size_t i = size; i-- > 0;) {
        const double *row = triangle + triangle_start(i);
        vector[i] *= row[i];
        add_multiple(vector, -vector[i], row, i);
    }
}
