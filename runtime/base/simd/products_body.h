// The functions of products.h. products.c includes this once for each WIDTH of vector, in doubles, since a
// compiler keeps in memory a vector that is wider than the registers. Each works on strips of columns, whose
// sums stay in registers because the number of `vectors` is a constant.

typedef double NAMED(Vector) LANES_OF(double, WIDTH);

// The even and the odd rows of the matrix are summed apart, so that no addition waits for the one before it.
TARGET KERNEL_PART void NAMED(row_strip)(size_t vectors, size_t column, const double *row,
                                         const double *matrix, size_t width, double *product) {
    NAMED(Vector) even[4];
    NAMED(Vector) odd[4];
    UNROLLED(i, vectors) {
        even[i] = row[0] * VECTORS_AT(matrix + column)[i];
        odd[i] = row[1] * VECTORS_AT(matrix + width + column)[i];
    }
    for (size_t at = 2; at < width; at += 2)
        UNROLLED(i, vectors) {
            even[i] += row[at] * VECTORS_AT(matrix + at * width + column)[i];
            odd[i] += row[at + 1] * VECTORS_AT(matrix + (at + 1) * width + column)[i];
        }
    UNROLLED(i, vectors)
        VECTORS_AT(product + column)[i] = even[i] + odd[i];
}

TARGET KERNEL_PART void NAMED(batch_strip)(size_t vectors, size_t column, const double *rows,
                                           const double *matrix, size_t width, double *products) {
    NAMED(Vector) sums[2 * ROW_BATCH] = {0};
    for (size_t at = 0; at < width; at++)
        UNROLLED(i, vectors * ROW_BATCH)
            sums[i] += rows[i / vectors * width + at] * VECTORS_AT(matrix + at * width + column)[i % vectors];
    UNROLLED(i, vectors * ROW_BATCH)
        VECTORS_AT(products + i / vectors * width + column)[i % vectors] = sums[i];
}

// Into a band of LANES rows, at which the lefts start too.
TARGET KERNEL_PART void NAMED(outer_strip)(size_t vectors, size_t column, RowPairs pairs, size_t width,
                                           double *band) {
    NAMED(Vector) sums[2 * LANES];
    UNROLLED(i, vectors * LANES)
        sums[i] = VECTORS_AT(band + i / vectors * width + column)[i % vectors];
    for (const size_t *offset = pairs.offsets; offset < pairs.offsets + pairs.count; offset++)
        UNROLLED(i, vectors * LANES)
            sums[i] += (pairs.lefts + *offset)[i / vectors] *
                       VECTORS_AT(pairs.rights + *offset + column)[i % vectors];
    UNROLLED(i, vectors * LANES)
        VECTORS_AT(band + i / vectors * width + column)[i % vectors] = sums[i];
}

TARGET static void NAMED(row)(const double *row, const double *matrix, size_t width, double *product) {
    FOR_EACH_STRIP(row_strip, 4, row, matrix, width, product);
}

TARGET static void NAMED(batch)(const double *rows, const double *matrix, size_t width, double *products) {
    FOR_EACH_STRIP(batch_strip, 2, rows, matrix, width, products);
}

TARGET static void NAMED(add_outer)(RowPairs pairs, size_t width, double *matrix) {
    for (size_t row = 0; row < width && !is_abandoned(); row += LANES, pairs.lefts += LANES) {
        FOR_EACH_STRIP(outer_strip, 2, pairs, width, matrix + row * width);
    }
}

static const MatrixProducts NAMED(products) = {NAMED(row), NAMED(batch), NAMED(add_outer)};

#undef WIDTH
#undef NAMED
#undef TARGET
