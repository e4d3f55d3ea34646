// Solves a chain's system in floats, where no unknown is cheap to eliminate. Elimination in full keeps every
// digit, and in the order of nested dissection (George and Liu 1978) it is quick on grids and whatever else
// small separators cut up. Those are the chains that mix slowly, so the others are left to GMRES.

#include <string.h>

#include "runtime/base/heap.h"
#include "runtime/base/solvers/solvers.h"

// Multiplications: a few milliseconds' worth, and about half a minute's.
static const double TRIVIAL_WORK = 2e6;
static const double MAX_WORK = 1e10;

typedef struct {
    uint32_t search; // The last one that reached it.
    uint32_t level;
    bool leads_on; // To the next level.
} Mark;

typedef struct {
    const SparseMatrix *graphs[2]; // The matrix and its transpose.
    uint32_t *places;              // In the order of elimination, which is filled from its end.
    Mark *marks;
    uint32_t *queue;
    uint32_t searches, count, boundary;
    double work;
} Dissection;

// Searches breadth first among the unknowns that have no place yet, and counts the others that they touch.
static void find_levels(Dissection *cut, uint32_t root) {
    enum { STEP_COST = 4 };
    cut->marks[root] = (Mark){++cut->searches};
    cut->queue[0] = root;
    cut->count = 1;
    cut->boundary = 0;
    for (size_t i = 0; i < 2 * (size_t)cut->count; i++) {
        Mark *mark = &cut->marks[cut->queue[i / 2]];
        FOR_EACH_ENTRY(entry, cut->graphs[i % 2], cut->queue[i / 2]) {
            uint32_t next = cut->graphs[i % 2]->columns.items[entry];
            bool is_open = cut->places[next] == NO_INDEX;
            if (cut->marks[next].search != cut->searches) {
                cut->marks[next] = (Mark){cut->searches, mark->level + 1};
                cut->boundary += !is_open;
                if (is_open)
                    cut->queue[cut->count++] = next;
            }
            mark->leads_on |= is_open && cut->marks[next].level > mark->level;
            cut->work += STEP_COST;
        }
    }
}

// A piece is cut at the level before its middle, as seen from one of its ends. It gives up past MAX_WORK.
static bool dissect(Context *context, Dissection *cut) {
    for (uint32_t seed = 0, left = cut->graphs[0]->size;
         left > 0 && cut->work <= MAX_WORK && keep_going(context);) {
        while (cut->places[seed] != NO_INDEX)
            seed++;
        find_levels(cut, seed);
        find_levels(cut, cut->queue[cut->count - 1]);
        uint32_t middle = cut->marks[cut->queue[cut->count / 2]].level;
        for (uint32_t i = 0; i < cut->count; i++) {
            Mark mark = cut->marks[cut->queue[i]];
            if (middle > 1 && !(mark.level == middle - 1 && mark.leads_on))
                continue;
            cut->places[cut->queue[i]] = --left;
            cut->work += (double)cut->boundary * cut->boundary;
            cut->boundary++;
        }
    }
    return keep_going(context);
}

// I - M = (pivots - lower)(I - upper), with the unknowns numbered by their places.
typedef struct {
    SparseMatrix lower, upper;
    Number *pivots, *leaks;
    Number *row; // The one being reduced, whose columns wait in the heap.
    Heap columns;
} Factors;

DEFINE_CLEANUP(Factors, factors) {
    sparse_matrix_clear(&factors->lower);
    sparse_matrix_clear(&factors->upper);
    RELEASE_ALL(factors->pivots, factors->leaks, factors->row, factors->columns.indices.items);
}

static bool is_earlier(void *data, uint32_t a, uint32_t b) {
    (void)data;
    return a < b;
}

static inline bool add_term(Context *context, Factors *factors, uint32_t column, Number weight,
                            Number entry) {
    if (number_is_zero(factors->row[column]) && !heap_push(context, &factors->columns, column))
        return false;
    number_add_product(&factors->row[column], weight, entry);
    return true;
}

// Puts the earlier rows in place of their unknowns, and appends what is left to the factors.
static bool reduce_row(Context *context, Factors *factors, uint32_t place) {
    SparseMatrix *upper = &factors->upper;
    Number *pivot = &factors->pivots[place];
    while (factors->columns.indices.count > 0) {
        uint32_t column = heap_pop(&factors->columns);
        Number weight = number_take(&factors->row[column]);
        if (column != place &&
            !sparse_matrix_add(context, column < place ? &factors->lower : upper, column, weight))
            return false;
        if (column > place)
            number_increase(pivot, weight);
        if (column >= place)
            continue;
        number_add_product(&factors->leaks[place], weight, factors->leaks[column]);
        FOR_EACH_ENTRY(entry, upper, column)
            if (!add_term(context, factors, upper->columns.items[entry], weight, upper->entries.items[entry]))
                return false;
    }
    number_increase(pivot, factors->leaks[place]);
    divide_row(factors->leaks, 1, place, *pivot);
    if (!sparse_matrix_end_row(context, upper) || !sparse_matrix_end_row(context, &factors->lower))
        return false;
    FOR_EACH_ENTRY(entry, upper, place)
        divide_row(upper->entries.items, 1, entry, *pivot);
    return true;
}

// Solves with one triangle, from the top or the bottom. In a transposed system a row gives instead of taking.
static bool sweep(Context *context, const SparseMatrix *system, const SparseMatrix *triangle,
                  const Number *pivots, const uint32_t *order, Number *values) {
    size_t width = system_width(system);
    bool gives = system->is_transposed;
    for (uint32_t i = 0; i < system->size && keep_going(context); i++) {
        uint32_t place = (pivots != NULL) == gives ? system->size - 1 - i : i;
        uint32_t own = order[place];
        if (pivots && gives)
            divide_row(values, width, own, pivots[place]);
        FOR_EACH_ENTRY(entry, triangle, place) {
            uint32_t other = order[triangle->columns.items[entry]];
            add_to_row(values, width, gives ? other : own, triangle->entries.items[entry],
                       gives ? own : other);
        }
        if (pivots && !gives)
            divide_row(values, width, own, pivots[place]);
    }
    return keep_going(context);
}

static bool eliminate_in_order(Context *context, const Dissection *cut, Number *values) {
    const SparseMatrix *system = cut->graphs[0];
    const SparseMatrix *chain = cut->graphs[system->is_transposed];
    SCOPED(Factors)
    factors = {.pivots = ALLOCATE(context, chain->size, Number),
               ALLOCATE(context, chain->size, Number),
               ALLOCATE(context, chain->size, Number),
               {.precedes = is_earlier}};
    uint32_t *order = cut->queue;
    if (context_failed(context))
        return false;
    for (uint32_t i = 0; i < chain->size; i++)
        order[cut->places[i]] = i;
    for (uint32_t place = 0; place < chain->size; place++) {
        factors.leaks[place] = number_to_float(chain->leaks[order[place]]);
        FOR_EACH_ENTRY(entry, chain, order[place])
            if (chain->columns.items[entry] != order[place] &&
                !add_term(context, &factors, cut->places[chain->columns.items[entry]], number_float(1),
                          chain->entries.items[entry]))
                return false;
        if (!reduce_row(context, &factors, place))
            return false;
    }
    return (!system->is_transposed || sweep(context, system, &factors.upper, NULL, order, values)) &&
           sweep(context, system, &factors.lower, factors.pivots, order, values) &&
           (system->is_transposed || sweep(context, system, &factors.upper, NULL, order, values));
}

// Divides each equation by the probability of leaving its state, so that no loop is subtracted from 1.
static bool remove_loops(Context *context, const Dissection *cut, SparseMatrix *jumps, Number *values) {
    const SparseMatrix *system = cut->graphs[0];
    const SparseMatrix *chain = cut->graphs[system->is_transposed];
    for (uint32_t row = 0; row < system->size; row++) {
        Number leaving = number_to_float(chain->leaks[row]);
        FOR_EACH_ENTRY(entry, chain, row)
            if (chain->columns.items[entry] != row)
                number_increase(&leaving, chain->entries.items[entry]);
        divide_row(values, system_width(system), row, leaving);
        FOR_EACH_ENTRY(entry, system, row)
            if (system->columns.items[entry] != row &&
                !sparse_matrix_add(context, jumps, system->columns.items[entry],
                                   number_divide(system->entries.items[entry], leaving)))
                return false;
        if (!sparse_matrix_end_row(context, jumps))
            return false;
    }
    return true;
}

static SolverStatus iterate(Context *context, const Dissection *cut, Number *values, SeriesOptions *options) {
    size_t width = system_width(cut->graphs[0]);
    SCOPED(SparseMatrix) jumps = {0};
    SCOPED_MEMORY Number *column = ALLOCATE(context, cut->graphs[0]->size, Number);
    SolverStatus outcome = column && remove_loops(context, cut, &jumps, values) ? SOLVED : SOLVER_FAILED;
    for (size_t i = 0; i < width && outcome == SOLVED; i++) {
        for (uint32_t row = 0; row < jumps.size; row++)
            column[row] = values[row * width + i];
        if (number_is_zero(numbers_sum(column, jumps.size)))
            continue;
        outcome = solve_nonnegative(context, &jumps, column, options);
        options->known_to_converge = true;
        for (uint32_t row = 0; row < jumps.size; row++)
            values[row * width + i] = column[row];
    }
    return outcome;
}

SolverStatus solve_with_leaks(Context *context, const SparseMatrix *matrix, Number *values) {
    // GMRES costs some hundred products a column, and loses as many digits as the amplification has.
    static const double PRODUCTS = 300;
    static const double HARMLESS_AMPLIFICATION = 1e4;
    double size = matrix->size;
    size_t cells = matrix->size * system_width(matrix);
    SCOPED(SparseMatrix) transposed = {0};
    SCOPED_MEMORY uint32_t *places = indices_filled(context, matrix->size, NO_INDEX);
    SCOPED_MEMORY uint32_t *queue = ALLOCATE(context, matrix->size, uint32_t);
    SCOPED_MEMORY Mark *marks = ALLOCATE(context, matrix->size, Mark);
    Dissection cut = {{matrix, &transposed}, places, marks, queue};
    if (context_failed(context) || !sparse_matrix_transpose(context, matrix, &transposed) ||
        !dissect(context, &cut))
        return SOLVER_FAILED;
    bool has_small_separators = cut.work <= size * size * size / 1000;
    double iterating = PRODUCTS * (double)(matrix->entries.count * system_width(matrix));
    if (cut.work > MAX_WORK || !(has_small_separators || cut.work <= fmax(iterating, TRIVIAL_WORK))) {
        SCOPED_MEMORY Number *trial = duplicate(context, values, cells, sizeof *values);
        SeriesOptions options = {0};
        SolverStatus outcome = trial ? iterate(context, &cut, trial, &options) : SOLVER_FAILED;
        if (outcome == SOLVED && (cut.work > MAX_WORK || options.amplification <= HARMLESS_AMPLIFICATION)) {
            memcpy(values, trial, cells * sizeof *values);
            warn_of_lost_digits(context, options.amplification);
            return SOLVED;
        }
        if (outcome == SOLVER_FAILED || cut.work > MAX_WORK) {
            fail_limit(context,
                       "%u states are too densely linked to eliminate, and too slow to mix or to leave for "
                       "an iteration to settle",
                       matrix->size);
            return SOLVER_FAILED;
        }
    }
    return eliminate_in_order(context, &cut, values) ? SOLVED : SOLVER_FAILED;
}
