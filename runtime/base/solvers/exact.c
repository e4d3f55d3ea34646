// Dense exact solving and multiplying by FLINT.

#include "runtime/base/rational.h"
#include "runtime/base/solvers/solvers.h"

#include <flint/fmpq.h>
#include <flint/fmpq_mat.h>
#include <flint/fmpz_mat.h>
#include <flint/fmpz_vec.h>

// In the units of estimated_work(): about a twentieth of a second, and about a minute.
static const double MAX_WORK_IN_PLACE = 1e8;
static const double MAX_WORK = 1e12;

// The bits of the row once it is multiplied out to whole numbers.
static double row_bits(const SparseMatrix *matrix, uint32_t row) {
    double longest = 8;
    mpz_t common;
    mpz_init_set_ui(common, 1);
    FOR_EACH_ENTRY(entry, matrix, row) {
        RationalView view;
        if (longest > NUMBER_MAX_BITS || alarm_current() >= ALARM_MEMORY)
            break;
        mpz_lcm(common, common, mpq_denref(rational_view(&view, matrix->entries.items[entry])));
        longest = fmax(longest, (double)number_bits(matrix->entries.items[entry]));
        longest = fmax(longest, (double)mpz_sizeinbase(common, 2));
    }
    mpz_clear(common);
    return longest;
}

// Lifting takes a product of the matrix and a vector for every word of the answer, and each unknown then
// needs a rational reconstruction.
static double work_for(double size, double bits) {
    return size * bits * (size + bits / 100);
}

// The answer has about as many bits as the rows together.
static double estimated_work(const SparseMatrix *matrix, const Number *values) {
    double size = matrix->size;
    double bits = 0;
    for (size_t i = 0; i < matrix->size * system_width(matrix); i++)
        bits = fmax(bits, (double)number_bits(values[i]));
    for (uint32_t row = 0; row < matrix->size && work_for(size, bits) <= MAX_WORK; row++)
        bits += row_bits(matrix, row);
    return work_for(size, bits) * (double)system_width(matrix);
}

static void set_entry(fmpq *entry, Number number) {
    RationalView view;
    fmpq_set_mpq(entry, rational_view(&view, number));
}

static Number entry_number(const fmpq *entry) {
    mpq_t value;
    mpq_init(value);
    fmpq_get_mpq(value, entry);
    return number_from_rational(value);
}

static void init_matrix(fmpq_mat_t matrix, const Number *cells, size_t height, size_t width) {
    fmpq_mat_init(matrix, (slong)height, (slong)width);
    for (size_t i = 0; i < height * width; i++)
        set_entry(fmpq_mat_entry(matrix, (slong)(i / width), (slong)(i % width)), cells[i]);
}

static SolverStatus solve_by_lifting(Context *context, const SparseMatrix *matrix, Number *values) {
    (void)context;
    fmpq_mat_t system;
    fmpq_mat_t right;
    fmpq_mat_t solution;
    fmpq_mat_init(system, matrix->size, matrix->size);
    slong width = (slong)system_width(matrix);
    init_matrix(right, values, matrix->size, (size_t)width);
    fmpq_mat_init(solution, matrix->size, width);
    for (uint32_t row = 0; row < matrix->size; row++) {
        FOR_EACH_ENTRY(entry, matrix, row)
            set_entry(fmpq_mat_entry(system, row, matrix->columns.items[entry]),
                      matrix->entries.items[entry]);
        fmpq_sub_si(fmpq_mat_entry(system, row, row), fmpq_mat_entry(system, row, row), 1);
    }
    fmpq_mat_neg(right, right);
    bool solved = (width == 1 ? fmpq_mat_solve_dixon : fmpq_mat_solve)(solution, system, right);
    for (slong i = 0; solved && i < matrix->size * width; i++)
        number_replace(&values[i], entry_number(fmpq_mat_entry(solution, i / width, i % width)));
    fmpq_mat_clear(system);
    fmpq_mat_clear(right);
    fmpq_mat_clear(solution);
    // Its caches would otherwise count against the memory limit for good.
    flint_cleanup();
    return solved ? SOLVED : UNSOLVABLE;
}

SolverStatus solve_exactly(Context *context, const SparseMatrix *matrix, Number *values) {
    double work = estimated_work(matrix, values);
    if (!keep_going(context))
        return SOLVER_FAILED;
    if (work <= MAX_WORK_IN_PLACE)
        return solve_by_lifting(context, matrix, values);
    if (work <= MAX_WORK)
        return solve_in_child(context, solve_by_lifting, matrix, values);
    fail_limit(context, "an exact answer needs %u equations solved together, which would take too long",
               matrix->size);
    hint(context, "use floats instead: float(M) converts a model");
    return SOLVER_FAILED;
}

// Whole numbers over a denominator for each row, or for each column.
typedef struct {
    fmpz_mat_t numerators;
    fmpz *denominators;
    slong count;
    double limbs; // Of the longest number.
} ClearedMatrix;

static void clear_matrix(ClearedMatrix *matrix) {
    fmpz_mat_clear(matrix->numerators);
    _fmpz_vec_clear(matrix->denominators, matrix->count);
    flint_cleanup();
}

DEFINE_SCOPED_VALUE(ClearedMatrix, clear_matrix)

static ClearedMatrix clear_denominators(const Number *cells, size_t height, size_t width, bool by_row) {
    slong count = (slong)(by_row ? height : width);
    ClearedMatrix cleared = {.denominators = _fmpz_vec_init(count), count};
    fmpq_mat_t matrix;
    init_matrix(matrix, cells, height, width);
    fmpz_mat_init(cleared.numerators, (slong)height, (slong)width);
    (by_row ? fmpq_mat_get_fmpz_mat_rowwise : fmpq_mat_get_fmpz_mat_colwise)(cleared.numerators,
                                                                             cleared.denominators, matrix);
    fmpq_mat_clear(matrix);
    cleared.limbs = 1 + fmax(fabs((double)fmpz_mat_max_bits(cleared.numerators)),
                             (double)_fmpz_vec_max_bits(cleared.denominators, count)) /
                            FLINT_BITS;
    return cleared;
}

// A row at a time, so that it can be stopped and zeros cost nothing.
bool multiply_exactly(Context *context, const Number *left, const Number *right, ProductShape shape,
                      Number *product) {
    // Multiplications of limbs in about a minute.
    static const double MAX_LIMB_PRODUCTS = 6e10;
    SCOPED(ClearedMatrix) x = clear_denominators(left, shape.height, shape.inner, true);
    SCOPED(ClearedMatrix) y = clear_denominators(right, shape.inner, shape.width, false);
    double work = (double)shape.height * GCD_COST * pow(x.limbs + y.limbs, 1.4);
    for (size_t i = 0; i < shape.height * shape.inner; i++)
        work += number_is_zero(left[i]) ? 0 : fmax(x.limbs, y.limbs) * pow(fmin(x.limbs, y.limbs), 0.6);
    if (work * (double)shape.width > MAX_LIMB_PRODUCTS) {
        fail_limit(context, "the exact product would have numbers of about %.0f digits, and take too long",
                   (x.limbs + y.limbs) * FLINT_BITS * log10(2));
        return hint(context, "use floats instead: float(X) converts a table");
    }
    for (slong row = 0; row < x.count && keep_going(context); row++) {
        fmpz *sums = _fmpz_vec_init(y.count);
        for (slong i = 0; i < (slong)shape.inner && keep_going(context); i++)
            _fmpz_vec_scalar_addmul_fmpz(sums, fmpz_mat_entry(y.numerators, i, 0), y.count,
                                         fmpz_mat_entry(x.numerators, row, i));
        for (slong column = 0; column < y.count && keep_going(context); column++) {
            fmpq cell = {sums[column]};
            fmpz_mul(&cell.den, &x.denominators[row], &y.denominators[column]);
            sums[column] = 0;
            fmpq_canonicalise(&cell);
            product[row * y.count + column] = entry_number(&cell);
            fmpq_clear(&cell);
        }
        _fmpz_vec_clear(sums, y.count);
    }
    return keep_going(context);
}
