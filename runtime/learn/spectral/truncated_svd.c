#include "runtime/learn/spectral/truncated_svd.h"

#include <lapacke.h>

#include "runtime/base/simd.h"

// Spare directions make the wanted ones converge sooner.
enum { SPARE_DIRECTIONS = 12, ITERATIONS = 4, WORK_FOR_A_ROW = 64 };

bool matrix_create(Context *context, Matrix *matrix, size_t height, size_t width) {
    matrix_clear(matrix);
    *matrix = (Matrix){height, width, allocate(context, height, width * sizeof(double))};
    return matrix->cells != NULL;
}

void matrix_clear(Matrix *matrix) {
    release(matrix->cells);
    *matrix = (Matrix){0};
}

void svd_clear(Svd *svd) {
    release(svd->values);
    matrix_clear(&svd->left);
    matrix_clear(&svd->right);
    *svd = (Svd){0};
}

// product = a · b, or aᵀ · b.
static bool multiply(Context *context, const Matrix *a, bool transposed, const Matrix *b, Matrix *product) {
    if (!matrix_create(context, product, transposed ? a->width : a->height, b->width))
        return false;
    for (size_t row = 0; row < a->height && keep_going(context); row++) {
        const double *cells = matrix_row(a, row);
        for (size_t column = 0; column < a->width; column++)
            if (cells[column] != 0)
                add_multiple(matrix_row(product, transposed ? column : row), cells[column],
                             matrix_row(b, transposed ? row : column), b->width);
    }
    return keep_going(context);
}

static bool check_lapack(Context *context, lapack_int status) {
    return (status == 0 || fail(context, "the singular value decomposition did not converge")) &&
           keep_going(context);
}

// LAPACK reads our matrices as their transposes, so its LQ factorisation is the QR that we need.
static bool orthonormalize(Context *context, Matrix *tall) {
    lapack_int width = (lapack_int)tall->width;
    lapack_int height = (lapack_int)tall->height;
    lapack_int room = WORK_FOR_A_ROW * width;
    SCOPED_MEMORY double *factors = ALLOCATE(context, tall->width, double);
    SCOPED_MEMORY double *work = ALLOCATE(context, (size_t)room, double);
    return factors && work &&
           check_lapack(context, LAPACKE_dgelqf_work(LAPACK_COL_MAJOR, width, height, tall->cells, width,
                                                     factors, work, room)) &&
           check_lapack(context, LAPACKE_dorglq_work(LAPACK_COL_MAJOR, width, height, width, tall->cells,
                                                     width, factors, work, room));
}

// Writes tall = U · diag(values) · rotationᵀ, and leaves U in its place.
static bool decompose(Context *context, Matrix *tall, double *values, Matrix *rotation) {
    lapack_int width = (lapack_int)tall->width;
    lapack_int height = (lapack_int)tall->height;
    lapack_int room = (WORK_FOR_A_ROW + width) * width + height;
    SCOPED_MEMORY double *work = ALLOCATE(context, (size_t)room, double);
    if (work == NULL || !matrix_create(context, rotation, tall->width, tall->width) ||
        !check_lapack(context,
                      LAPACKE_dgesvd_work(LAPACK_COL_MAJOR, 'S', 'O', width, height, tall->cells, width,
                                          values, rotation->cells, width, NULL, 1, work, room)))
        return false;
    for (size_t row = 0; row < rotation->height; row++)
        for (size_t column = 0; column < row; column++) {
            double cell = matrix_row(rotation, row)[column];
            matrix_row(rotation, row)[column] = matrix_row(rotation, column)[row];
            matrix_row(rotation, column)[row] = cell;
        }
    return true;
}

static size_t smaller(size_t a, size_t b) {
    return a < b ? a : b;
}

bool truncated_svd(Context *context, const Matrix *matrix, size_t count, Svd *svd) {
    size_t width = smaller(count + SPARE_DIRECTIONS, smaller(matrix->height, matrix->width));
    svd->count = smaller(count, width);
    svd->values = ALLOCATE(context, width, double);
    if (svd->values == NULL || !matrix_create(context, &svd->right, matrix->width, width))
        return false;
    Random random = random_stream(0, 0);
    for (size_t cell = 0; cell < matrix->width * width; cell++)
        svd->right.cells[cell] = random_uniform(&random) - 0.5;
    SCOPED(Matrix) range = {0};
    for (int iteration = 1; iteration <= ITERATIONS; iteration++) {
        progress(context, "singular values: pass %d of %d", iteration, ITERATIONS);
        if (!multiply(context, matrix, false, &svd->right, &range) || !orthonormalize(context, &range) ||
            !multiply(context, matrix, true, &range, &svd->right) ||
            (iteration < ITERATIONS && !orthonormalize(context, &svd->right)))
            return false;
    }
    SCOPED(Matrix) rotation = {0};
    return decompose(context, &svd->right, svd->values, &rotation) &&
           multiply(context, &range, false, &rotation, &svd->left);
}
