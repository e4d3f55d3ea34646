// Gaussian elimination of the unknowns whose removal adds few entries. With no negative entry in M, the only
// subtraction is 1 - M[i][i], so no pivoting is needed, and a pivot that is not positive proves divergence.
// With leaks there is no subtraction at all.

#include "runtime/base/key_table.h"
#include "runtime/base/solvers/solvers.h"

enum { MAX_NEW_ENTRIES = 16 };

// The first so many entries of a row are found by its list, which unlike a hash table is mostly in the cache.
enum { MAX_UNHASHED = 16 };

// Up to so many unknowns, with fractions this short, elimination is done before FLINT would have started.
enum { MAX_TINY_SIZE = 12, MAX_TINY_BITS = 64 };

// Closer to 1 than this, a float loop cannot be told from one that diverges.
static const double SMALLEST_FLOAT_PIVOT = 4 * DBL_EPSILON;

// Entries off the diagonal stay in their lists for good; one is live while both of its unknowns are.
typedef struct {
    uint32_t row, column;
    uint32_t next_in_row, next_in_column;
    Number weight;
} Entry;

typedef struct {
    uint32_t first_in_row, first_in_column;
    uint32_t last_unhashed, unhashed_count;
    uint32_t row_count, column_count; // Of live entries.
    uint32_t rank; // 0 while it is live, then its place in the order of elimination, from 1.
    Number loop, leak;
} Unknown;

typedef struct {
    Context *context;
    const SparseMatrix *matrix;
    Number *values;
    size_t width;
    VECTOR(Unknown) unknowns;
    VECTOR(Entry) entries;
    KeyTable positions;
    IndexVector hashed, candidates, eliminated;
} Elimination;

DEFINE_CLEANUP(Elimination, work) {
    for (size_t i = 0; i < work->entries.count; i++)
        number_release(&work->entries.items[i].weight);
    for (size_t i = 0; i < work->unknowns.count; i++) {
        number_release(&work->unknowns.items[i].loop);
        number_release(&work->unknowns.items[i].leak);
    }
    RELEASE_ALL(work->entries.items, work->unknowns.items, work->hashed.items, work->candidates.items,
                work->eliminated.items);
    key_table_clear(&work->positions);
}

// The entry, or the number that it will have if it is new; NO_INDEX after an error.
static uint32_t find_entry(Elimination *work, uint32_t row, uint32_t column) {
    Unknown *from = &work->unknowns.items[row];
    uint32_t next = (uint32_t)work->entries.count;
    for (uint32_t i = from->last_unhashed; i != NO_INDEX; i = work->entries.items[i].next_in_row)
        if (work->entries.items[i].column == column)
            return i;
    if (from->unhashed_count < MAX_UNHASHED) {
        from->unhashed_count++;
        return from->last_unhashed = next;
    }
    uint32_t place = key_table_add_pair(work->context, &work->positions, row, column);
    if (place == NO_INDEX ||
        (place == work->hashed.count && !vector_push(work->context, &work->hashed, next)))
        return NO_INDEX;
    return work->hashed.items[place];
}

static bool add_entry(Elimination *work, uint32_t row, uint32_t column, Number weight) {
    Unknown *from = &work->unknowns.items[row];
    Unknown *to = &work->unknowns.items[column];
    if (row == column) {
        number_increase(&from->loop, weight);
        return true;
    }
    uint32_t index = find_entry(work, row, column);
    if (index == work->entries.count) {
        if (!vector_push(work->context, &work->entries,
                         (Entry){row, column, from->first_in_row, to->first_in_column}))
            return false;
        from->first_in_row = to->first_in_column = index;
        from->row_count++;
        to->column_count++;
    }
    if (index != NO_INDEX)
        number_increase(&work->entries.items[index].weight, weight);
    return index != NO_INDEX && keep_going(work->context);
}

static bool load(Elimination *work, const SparseMatrix *matrix) {
    for (uint32_t row = 0; row < matrix->size; row++)
        if (!vector_push(
                work->context, &work->unknowns,
                (Unknown){NO_INDEX, NO_INDEX, NO_INDEX,
                          .leak = matrix->leaks ? number_copy(matrix->leaks[row]) : number_integer(0)}) ||
            !vector_push(work->context, &work->candidates, row))
            return false;
    for (uint32_t row = 0; row < matrix->size; row++)
        FOR_EACH_ENTRY(entry, matrix, row)
            if (!add_entry(work, row, matrix->columns.items[entry], matrix->entries.items[entry]))
                return false;
    return true;
}

static bool is_live(const Elimination *work, uint32_t unknown) {
    return work->unknowns.items[unknown].rank == 0;
}

static void pass_on_leak(Elimination *work, uint32_t to, Number weight, uint32_t from) {
    number_add_product(&work->unknowns.items[to].leak, weight, work->unknowns.items[from].leak);
}

// Divides the row by its pivot and takes it out, leaving in `live` its entries.
static bool detach_row(Elimination *work, uint32_t unknown, Number pivot, IndexVector *live) {
    divide_row(work->values, work->width, unknown, pivot);
    divide_row(&work->unknowns.items[unknown].leak, 1, 0, pivot);
    for (uint32_t i = work->unknowns.items[unknown].first_in_row; i != NO_INDEX;
         i = work->entries.items[i].next_in_row) {
        Entry *entry = &work->entries.items[i];
        if (!is_live(work, entry->column))
            continue;
        if (work->matrix->leaks && work->matrix->is_transposed)
            pass_on_leak(work, entry->column, entry->weight, unknown);
        number_replace(&entry->weight, number_divide(entry->weight, pivot));
        work->unknowns.items[entry->column].column_count--;
        if (!vector_push(work->context, live, i) ||
            !vector_push(work->context, &work->candidates, entry->column))
            return false;
    }
    return true;
}

// Puts the detached row in place of the entry that refers to its unknown.
static bool substitute(Elimination *work, Entry reference, const IndexVector *live) {
    add_to_row(work->values, work->width, reference.row, reference.weight, reference.column);
    if (work->matrix->leaks && !work->matrix->is_transposed)
        pass_on_leak(work, reference.row, reference.weight, reference.column);
    work->unknowns.items[reference.row].row_count--;
    for (size_t i = 0; i < live->count; i++) {
        Entry onward = work->entries.items[live->items[i]];
        SCOPED_NUMBER Number weight = number_multiply(reference.weight, onward.weight);
        if (!add_entry(work, reference.row, onward.column, weight))
            return false;
    }
    return vector_push(work->context, &work->candidates, reference.row);
}

static Number find_pivot(const Elimination *work, const Unknown *unknown) {
    if (work->matrix->leaks == NULL)
        return number_subtract(number_integer(1), unknown->loop);
    bool down = work->matrix->is_transposed;
    Number pivot = number_copy(unknown->leak);
    for (uint32_t i = down ? unknown->first_in_column : unknown->first_in_row; i != NO_INDEX;) {
        const Entry *entry = &work->entries.items[i];
        if (is_live(work, entry->row) && is_live(work, entry->column))
            number_increase(&pivot, entry->weight);
        i = down ? entry->next_in_column : entry->next_in_row;
    }
    return pivot;
}

static SolverStatus eliminate(Elimination *work, uint32_t index) {
    Unknown *unknown = &work->unknowns.items[index];
    SCOPED_NUMBER Number pivot = find_pivot(work, unknown);
    if (number_is_exact(pivot) || work->matrix->leaks ? number_sign(pivot) <= 0
                                                      : number_to_double(pivot) < SMALLEST_FLOAT_PIVOT)
        return UNSOLVABLE;
    SCOPED_MEMORY IndexVector live = {0};
    if (!detach_row(work, index, pivot, &live) || !vector_push(work->context, &work->eliminated, index))
        return SOLVER_FAILED;
    unknown->rank = (uint32_t)work->eliminated.count;
    for (uint32_t i = unknown->first_in_column; i != NO_INDEX; i = work->entries.items[i].next_in_column)
        if (is_live(work, work->entries.items[i].row) && !substitute(work, work->entries.items[i], &live))
            return SOLVER_FAILED;
    return SOLVED;
}

static bool add_remaining_row(Elimination *work, uint32_t row, const uint32_t *numbers, SparseMatrix *rest) {
    const Unknown *unknown = &work->unknowns.items[row];
    for (uint32_t i = unknown->first_in_row; i != NO_INDEX; i = work->entries.items[i].next_in_row) {
        const Entry *entry = &work->entries.items[i];
        if (is_live(work, entry->column) &&
            !sparse_matrix_add(work->context, rest, numbers[entry->column], entry->weight))
            return false;
    }
    return sparse_matrix_add(work->context, rest, numbers[row], unknown->loop) &&
           sparse_matrix_end_row(work->context, rest);
}

static SolverStatus solve_remaining(Elimination *work, Solver solver) {
    SCOPED_MEMORY uint32_t *numbers = ALLOCATE(work->context, work->unknowns.count, uint32_t);
    size_t size = work->unknowns.count - work->eliminated.count;
    SCOPED_NUMBERS Number *values = numbers_create(work->context, size_product(size, work->width));
    SCOPED_NUMBERS Number *leaks = numbers_create(work->context, size);
    SCOPED(SparseMatrix)
    rest = {.leaks = work->matrix->leaks ? leaks : NULL, work->matrix->is_transposed, work->matrix->width};
    if (numbers == NULL || values == NULL || leaks == NULL)
        return SOLVER_FAILED;
    uint32_t count = 0;
    for (uint32_t i = 0; i < work->unknowns.count; i++)
        numbers[i] = is_live(work, i) ? count++ : NO_INDEX;
    for (uint32_t i = 0; i < work->unknowns.count; i++) {
        if (!is_live(work, i))
            continue;
        if (!add_remaining_row(work, i, numbers, &rest))
            return SOLVER_FAILED;
        move_row(values, numbers[i], work->values, i, work->width);
        leaks[numbers[i]] = number_take(&work->unknowns.items[i].leak);
    }
    SolverStatus outcome = count > 0 ? solver(work->context, &rest, values) : SOLVED;
    for (uint32_t i = 0; i < work->unknowns.count; i++)
        if (is_live(work, i))
            move_row(work->values, i, values, numbers[i], work->width);
    return outcome;
}

static SolverStatus substitute_back(Elimination *work) {
    for (size_t rank = work->eliminated.count; rank > 0; rank--) {
        uint32_t row = work->eliminated.items[rank - 1];
        for (uint32_t i = work->unknowns.items[row].first_in_row; i != NO_INDEX;
             i = work->entries.items[i].next_in_row) {
            const Entry *entry = &work->entries.items[i];
            if (is_live(work, entry->column) || work->unknowns.items[entry->column].rank > rank)
                add_to_row(work->values, work->width, row, entry->weight, entry->column);
        }
        if (!keep_going(work->context))
            return SOLVER_FAILED;
    }
    return SOLVED;
}

static bool is_tiny(const SparseMatrix *matrix) {
    bool tiny = matrix->size <= MAX_TINY_SIZE;
    for (size_t i = 0; tiny && i < matrix->entries.count; i++)
        tiny = number_bits(matrix->entries.items[i]) <= MAX_TINY_BITS;
    return tiny;
}

SolverStatus solve_by_elimination(Context *context, const SparseMatrix *matrix, Number *values,
                                  Solver solve_rest) {
    if (solve_rest == solve_exactly && is_tiny(matrix))
        solve_rest = NULL;
    // Where rows are long on average, next to nothing would go.
    if (solve_rest && matrix->entries.count > (size_t)matrix->size * MAX_NEW_ENTRIES / 2)
        return solve_rest(context, matrix, values);
    SCOPED(Elimination) work = {context, matrix, values, system_width(matrix)};
    SolverStatus outcome = load(&work, matrix) ? SOLVED : SOLVER_FAILED;
    for (size_t next = 0; outcome == SOLVED && next < work.candidates.count; next++) {
        const Unknown *unknown = &work.unknowns.items[work.candidates.items[next]];
        bool is_cheap = (uint64_t)unknown->row_count * unknown->column_count <= MAX_NEW_ENTRIES;
        if (unknown->rank == 0 && (is_cheap || solve_rest == NULL))
            outcome = eliminate(&work, work.candidates.items[next]);
    }
    if (outcome == SOLVED && solve_rest)
        outcome = solve_remaining(&work, solve_rest);
    return outcome == SOLVED ? substitute_back(&work) : outcome;
}
