// The trellis of a word: for each prefix a row of cells, one for each state that the prefix reaches. One step
// makes a row from the one before it, in time proportional to the arcs that it follows. The semiring decides
// whether that is the forward algorithm, Viterbi's or plain reachability (Mohri 2002). Nothing underflows.
#pragma once

#include "runtime/infer/lattice.h"
#include "runtime/model/stepper.h"

// How the paths into a cell combine.
typedef enum {
    SEMIRING_SUM, // Only for a machine without ε-transitions, whose cycles it would have to sum.
    SEMIRING_MAX, // A tie goes to the path through the lower state, from the end backwards.
    SEMIRING_OR,  // Weights are ignored and every cell has 1.
} Semiring;

// What stays of the rows behind: 8 bytes a cell for the paths, and 16 more for the weights.
typedef enum { KEEP_NOTHING, KEEP_PATHS, KEEP_WEIGHTS } TrellisKeeping;

typedef struct {
    State state; // Without a lattice, only the number of the key within its row.
    // The best or else the first way in: a place in the row before, or with `by_epsilon` in the same row.
    uint32_t parent : 30, by_epsilon : 1;
    uint32_t is_tied : 1; // Another way in is as good.
} TrellisCell;

// One row, or many end to end. There are keys only where there is no lattice.
typedef struct {
    VECTOR(TrellisCell) cells;
    VECTOR(Number) weights;
    IndexVector keys;
} TrellisCells;

typedef struct {
    size_t begin, count;
    Number divisor;
} KeptRow;

// Start one as `SCOPED(Trellis) trellis = {{context, machine, exact}, lattice_of(machine), semiring, keep};`.
// With a lattice the arcs are read in place, and an HMM has the rows of the textbooks (see lattice_arcs).
// Without one they come from the stepper, so a compact model stays compact and an HMM is read as its PFA.
typedef struct Trellis {
    Stepper stepper;
    Lattice lattice;
    Semiring semiring;
    TrellisKeeping keep;
    // Only the ratios within the last row matter, so trellis_read() may cancel what its weights have in
    // common.
    bool in_proportion;
    const Word *word; // While trellis_read() makes the first row, the word that will follow.
    // Optional: trellis_read() calls it after each row.
    bool (*visit)(struct Trellis *trellis, void *data);
    void *visitor_data;

    // The last row, whose true weights are these over the divisor. For floats that is a power of two, which
    // keeps them in the fast range of a double. For exact sums that are not kept it is a common denominator,
    // since reducing long fractions at every step would cost far more than the arithmetic itself.
    TrellisCells row;
    Number divisor;
    size_t row_count;
    size_t arc_count; // How many the last step followed.

    TrellisCells kept;
    VECTOR(KeptRow) kept_rows;

    TrellisCells next;
    TrellisCells moves;   // Arcs on their way into `next`: each a target, a source and a weight.
    uint32_t *places;     // With a lattice, where each state is in `next`, or NO_INDEX.
    KeyTable key_numbers; // Without one, the same for the keys.
} Trellis;

void trellis_clear(Trellis *trellis);
DEFINE_SCOPED_VALUE(Trellis, trellis_clear)

// Forgets all rows, and makes that of the empty prefix.
bool trellis_start(Trellis *trellis);

// A symbol that the machine lacks leads nowhere.
bool trellis_step(Trellis *trellis, Symbol symbol);

// In the lattice of an HMM, goes on to the states that would emit next.
bool trellis_move(Trellis *trellis);

// Starts, and steps until the word ends or a row is empty. An unknown symbol is read as the machine's
// stand-in, if it has one. A word whose exact weights would grow too long is refused early.
bool trellis_read(Trellis *trellis, Word word);

// Adds the last row to the kept ones, whatever `keep` says.
bool trellis_keep_row(Trellis *trellis);

// Makes a row whose weights were kept the last one again, to branch from it.
bool trellis_resume(Trellis *trellis, size_t row);

// Keeps only the first so many rows.
void trellis_truncate(Trellis *trellis, size_t row_count);

typedef struct {
    Number weight;
    uint32_t place; // Of the cell in which the best or else the first path ends, or NO_INDEX.
    bool is_tied;
} TrellisTotal;

// Combines the last row times the stopping weights, which are 1 if `lattice.ends_anywhere`, or else times the
// given backward weights of an explicit automaton's states. The caller owns the weight.
bool trellis_total(Trellis *trellis, const Number *backward_weights, TrellisTotal *total);

// Follows the kept parents back from a place in the last row that has any. Fills empty vectors with the key
// of each state on the path, and with what each step reads: a symbol of the word, or EPSILON. It sets
// `*is_tied` if a cell on the way is.
bool trellis_trace(const Trellis *trellis, Word word, uint32_t place, IndexVector *keys, IndexVector *symbols,
                   bool *is_tied);

// Owned. Most divisors are 1.
static inline Number over_divisor(Number weight, Number divisor) {
    bool is_one = number_is_double(divisor) ? divisor.mantissa == 1 : number_is_one(divisor);
    return is_one ? number_copy(weight) : number_divide(weight, divisor);
}

// These two are about the last row. The weight is the true one, and owned.
static inline const State *trellis_key(const Trellis *trellis, size_t place) {
    return trellis->lattice.graph ? &trellis->row.cells.items[place].state
                                  : trellis->row.keys.items + place * trellis->stepper.machine->key_width;
}

static inline Number trellis_weight(const Trellis *trellis, size_t place) {
    return over_divisor(trellis->row.weights.items[place], trellis->divisor);
}

// The rest is for the layer's own files.

static inline void truncate_cells(TrellisCells *cells, size_t count, size_t key_count, bool exact) {
    if (exact && count < cells->weights.count)
        numbers_reset(cells->weights.items + count, cells->weights.count - count);
    cells->cells.count = count;
    cells->weights.count = count < cells->weights.count ? count : cells->weights.count;
    cells->keys.count = key_count;
}

static inline bool holds_whole_numbers(const Trellis *trellis) {
    return trellis->stepper.exact && trellis->semiring == SEMIRING_SUM && trellis->keep == KEEP_NOTHING;
}

void rescale_floats(Number *weights, size_t count, Number *divisor);

// Brings floats back into the fast range by a power of two, and multiplies their divisor by the same. That is
// rare, and long before a double would fail.
static inline void rescale_row(Number *weights, size_t count, Number *divisor) {
    for (size_t i = 0; i < count; i++)
        if (number_is_double(weights[i]) && fabs(weights[i].mantissa) >= 0x1p-128 &&
            fabs(weights[i].mantissa) <= 0x1p128)
            return;
    if (!number_is_exact(*divisor))
        rescale_floats(weights, count, divisor);
}

// The bits of the longest of these, or 0 for NULL.
size_t longest_bits(const Number *numbers, size_t count);

// Refuses a pass whose fractions, after `done` of `total` steps of so many arcs, promise to grow too long.
bool check_row_growth(Context *context, const Number *weights, size_t count, size_t done, size_t total,
                      size_t arc_count);
