// Dense exact solving by FLINT.

#include "runtime/base/rational.h"
#include "runtime/base/solvers/solvers.h"

#include <flint/fmpq.h>
#include <flint/fmpq_mat.h>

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
    for (uint32_t row = 0; row < matrix->size; row++)
        bits = fmax(bits, (double)number_bits(values[row]));
    for (uint32_t row = 0; row < matrix->size && work_for(size, bits) <= MAX_WORK; row++)
        bits += row_bits(matrix, row);
    return work_for(size, bits);
}

static void set_entry(fmpq *entry, Number number) {
    RationalView view;
    fmpq_set_mpq(entry, rational_view(&view, number));
}

static SolverStatus solve_by_lifting(Context *context, const SparseMatrix *matrix, Number *values) {
    (void)context;
    fmpq_mat_t system;
    fmpq_mat_t right;
    fmpq_mat_t solution;
    fmpq_mat_init(system, matrix->size, matrix->size);
    fmpq_mat_init(right, matrix->size, 1);
    fmpq_mat_init(solution, matrix->size, 1);
    for (uint32_t row = 0; row < matrix->size; row++) {
        FOR_EACH_ENTRY(entry, matrix, row)
            set_entry(fmpq_mat_entry(system, row, matrix->columns.items[entry]),
                      matrix->entries.items[entry]);
        fmpq_sub_si(fmpq_mat_entry(system, row, row), fmpq_mat_entry(system, row, row), 1);
        set_entry(fmpq_mat_entry(right, row, 0), values[row]);
    }
    fmpq_mat_neg(right, right);
    bool solved = fmpq_mat_solve_dixon(solution, system, right);
    for (uint32_t row = 0; solved && row < matrix->size; row++) {
        mpq_t value;
        mpq_init(value);
        fmpq_get_mpq(value, fmpq_mat_entry(solution, row, 0));
        number_replace(&values[row], number_from_rational(value));
    }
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
