#include "runtime/learn/spectral/truncated_svd.h"

#include <lapacke.h>

#include "runtime/base/simd/lanes.h"

// Spare directions make the wanted ones converge sooner.
enum { SPARE_DIRECTIONS = 12, ITERATIONS = 4 };

// LAPACK cannot be interrupted, so it gets only this many reflectors at a time.
enum { PANEL = 8 };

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
    return !context_failed(context) && keep_going(context);
}

static size_t smaller(size_t a, size_t b) {
    return a < b ? a : b;
}

static bool check_lapack(Context *context, lapack_int status) {
    return (status == 0 || fail(context, "the singular value decomposition did not converge")) &&
           keep_going(context);
}

// LAPACK reads our matrices as their transposes, so its LQ factorisation is the QR that we need.
// With no more workspace than a row it takes its unblocked path, which is all that a panel could use.
typedef struct {
    Matrix factored; // R on and above the diagonal, and the reflectors below it.
    double *scales, *work;
} Reflectors;

static void reflectors_clear(Reflectors *reflectors) {
    matrix_clear(&reflectors->factored);
    release(reflectors->scales);
    release(reflectors->work);
}

DEFINE_SCOPED_VALUE(Reflectors, reflectors_clear)

static bool factor_panel(Context *context, const Reflectors *reflectors, size_t first) {
    const Matrix *factored = &reflectors->factored;
    lapack_int width = (lapack_int)factored->width;
    return check_lapack(context, LAPACKE_dgelqf_work(LAPACK_COL_MAJOR,
                                                     (lapack_int)smaller(PANEL, factored->width - first),
                                                     (lapack_int)(factored->height - first),
                                                     matrix_row(factored, first) + first, width,
                                                     reflectors->scales + first, reflectors->work, width));
}

// Applies the panel that starts at `first`, or with 'T' its inverse, to the target from that column on.
static bool apply_panel(Context *context, const Reflectors *reflectors, size_t first, char transposed,
                        const Matrix *target, size_t column) {
    const Matrix *factored = &reflectors->factored;
    lapack_int width = (lapack_int)factored->width;
    return column >= factored->width ||
           check_lapack(context, LAPACKE_dormlq_work(
                                     LAPACK_COL_MAJOR, 'R', transposed, width - (lapack_int)column,
                                     (lapack_int)(factored->height - first),
                                     (lapack_int)smaller(PANEL, factored->width - first),
                                     matrix_row(factored, first) + first, width, reflectors->scales + first,
                                     matrix_row(target, first) + column, width, reflectors->work, width));
}

// Writes tall = Q · R, and leaves Q in its place. `triangle` is optional, and gets R.
static bool orthonormalize(Context *context, Matrix *tall, Matrix *triangle) {
    size_t width = tall->width;
    SCOPED(Reflectors)
    reflectors = {*tall, ALLOCATE(context, width, double), ALLOCATE(context, width, double)};
    tall->cells = NULL;
    if (context_failed(context) || !matrix_create(context, tall, tall->height, width) ||
        (triangle && !matrix_create(context, triangle, width, width)))
        return false;
    for (size_t first = 0; first < width; first += PANEL)
        if (!factor_panel(context, &reflectors, first) ||
            !apply_panel(context, &reflectors, first, 'T', &reflectors.factored, first + PANEL))
            return false;
    for (size_t row = 0; row < width; row++) {
        matrix_row(tall, row)[row] = 1;
        for (size_t column = row; triangle && column < width; column++)
            matrix_row(triangle, row)[column] = matrix_row(&reflectors.factored, row)[column];
    }
    for (size_t end = padded_to(width, PANEL); end > 0; end -= PANEL)
        if (!apply_panel(context, &reflectors, end - PANEL, 'N', tall, end - PANEL))
            return false;
    return true;
}

static void transpose(Matrix *square) {
    for (size_t row = 0; row < square->height; row++)
        for (size_t column = 0; column < row; column++) {
            double cell = matrix_row(square, row)[column];
            matrix_row(square, row)[column] = matrix_row(square, column)[row];
            matrix_row(square, column)[row] = cell;
        }
}

// Writes square = left · diag(values) · rightᵀ, and uses the square up. The workspace is what dgesdd
// documents as its least.
static bool decompose(Context *context, Matrix *square, double *values, Matrix *left, Matrix *right) {
    size_t size = square->width;
    size_t room = 4 * size * size + 7 * size;
    SCOPED_MEMORY double *work = ALLOCATE(context, room, double);
    SCOPED_MEMORY lapack_int *indices = ALLOCATE(context, 8 * size, lapack_int);
    lapack_int order = (lapack_int)size;
    if (!work || !indices || !matrix_create(context, left, size, size) ||
        !matrix_create(context, right, size, size) ||
        !check_lapack(context, LAPACKE_dgesdd_work(LAPACK_COL_MAJOR, 'S', order, order, square->cells, order,
                                                   values, right->cells, order, left->cells, order, work,
                                                   (lapack_int)room, indices)))
        return false;
    transpose(right);
    return true;
}

// Turns the two orthonormal bases, between which the matrix is coreᵀ, into singular vectors.
static bool rotate(Context *context, const Matrix *range, const Matrix *domain, Matrix *core, Svd *svd) {
    SCOPED(Matrix) of_domain = {0};
    SCOPED(Matrix) of_range = {0};
    return decompose(context, core, svd->values, &of_domain, &of_range) &&
           multiply(context, range, false, &of_range, &svd->left) &&
           multiply(context, domain, false, &of_domain, &svd->right);
}

bool truncated_svd(Context *context, const Matrix *matrix, size_t count, Svd *svd) {
    size_t width = smaller(count + SPARE_DIRECTIONS, smaller(matrix->height, matrix->width));
    SCOPED(Matrix) domain = {0};
    SCOPED(Matrix) range = {0};
    SCOPED(Matrix) core = {0};
    svd->count = smaller(count, width);
    svd->values = ALLOCATE(context, width, double);
    if (svd->values == NULL || !matrix_create(context, &domain, matrix->width, width))
        return false;
    Random random = random_stream(0, 0);
    for (size_t cell = 0; cell < matrix->width * width; cell++)
        domain.cells[cell] = random_uniform(&random) - 0.5;
    for (int iteration = 1; iteration <= ITERATIONS; iteration++) {
        progress(context, "singular values: pass %d of %d", iteration, ITERATIONS);
        if (!multiply(context, matrix, false, &domain, &range) || !orthonormalize(context, &range, NULL) ||
            !multiply(context, matrix, true, &range, &domain) || !orthonormalize(context, &domain, &core))
            return false;
    }
    return rotate(context, &range, &domain, &core, svd);
}
