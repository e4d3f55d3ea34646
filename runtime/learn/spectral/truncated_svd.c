#include "runtime/learn/spectral/truncated_svd.h"

#include <string.h>

#include <gsl/gsl_linalg.h>

#include "runtime/base/simd/lanes.h"

// Spare directions make the wanted ones converge sooner.
enum { SPARE_DIRECTIONS = 12, ITERATIONS = 4 };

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

static gsl_matrix corner_of(const Matrix *matrix, size_t first) {
    return gsl_matrix_view_array_with_tda(matrix_row(matrix, first) + first, matrix->height - first,
                                          matrix->width - first, matrix->width)
        .matrix;
}

// Reflects the target, from row and column `first` on, in the vector that `reflectors` has there.
static void reflect(const Matrix *reflectors, size_t first, double scale, const Matrix *target,
                    double *work) {
    gsl_matrix rest = corner_of(target, first);
    gsl_vector sums = gsl_vector_view_array(work, rest.size2).vector;
    gsl_vector normal = gsl_vector_view_array(matrix_row(reflectors, first) + first, rest.size1).vector;
    gsl_linalg_householder_left(scale, &normal, &rest, &sums);
}

// Writes tall = Q · R by Householder's method, and leaves Q in its place.
static bool orthonormalize(Context *context, Matrix *tall, Matrix *triangle) {
    size_t width = tall->width;
    SCOPED(Matrix) reflectors = {0};
    SCOPED_MEMORY double *scales = ALLOCATE(context, 2 * width, double);
    if (scales == NULL || !matrix_create(context, &reflectors, width, tall->height) ||
        !matrix_create(context, triangle, width, width))
        return false;
    for (size_t first = 0; first < width && keep_going(context); first++) {
        double *cells = matrix_row(&reflectors, first);
        for (size_t row = first; row < tall->height; row++)
            cells[row] = matrix_row(tall, row)[first];
        gsl_vector normal = gsl_vector_view_array(cells + first, tall->height - first).vector;
        scales[first] = gsl_linalg_householder_transform(&normal);
        cells[first] = 1;
        reflect(&reflectors, first, scales[first], tall, scales + width);
        for (size_t column = first; column < width; column++)
            matrix_row(triangle, first)[column] = matrix_row(tall, first)[column];
    }
    memset(tall->cells, 0, tall->height * width * sizeof(double));
    for (size_t first = width; first-- > 0 && keep_going(context);) {
        matrix_row(tall, first)[first] = 1;
        reflect(&reflectors, first, scales[first], tall, scales + width);
    }
    return keep_going(context);
}

// Turns the two orthonormal bases, between which the matrix is coreᵀ, into singular vectors.
static bool rotate(Context *context, const Matrix *range, const Matrix *domain, Matrix *core, Svd *svd) {
    SCOPED(Matrix) of_range = {0};
    SCOPED_MEMORY double *spare = ALLOCATE(context, core->width, double);
    if (spare == NULL || !matrix_create(context, &of_range, core->width, core->width))
        return false;
    gsl_matrix left = corner_of(core, 0);
    gsl_matrix right = corner_of(&of_range, 0);
    gsl_vector values = gsl_vector_view_array(svd->values, core->width).vector;
    gsl_vector work = gsl_vector_view_array(spare, core->width).vector;
    if (gsl_linalg_SV_decomp(&left, &right, &values, &work) != GSL_SUCCESS)
        return fail(context, "the singular value decomposition did not converge");
    return multiply(context, range, false, &of_range, &svd->left) &&
           multiply(context, domain, false, core, &svd->right);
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
        if (!multiply(context, matrix, false, &domain, &range) || !orthonormalize(context, &range, &core) ||
            !multiply(context, matrix, true, &range, &domain) || !orthonormalize(context, &domain, &core))
            return false;
    }
    return rotate(context, &range, &domain, &core, svd);
}
