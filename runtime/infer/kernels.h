// The float twins of the forward algorithm. Each is fast on one shape of model and says so when underflow
// may have cost it accuracy; the word then goes to the next, and last to frontier.h, which cannot underflow.
#pragma once

#include "runtime/infer/lattice.h"
#include "runtime/model/factored.h"
#include "runtime/model/sample.h"

// A scaled pass keeps its largest entry between 2^-100 and 2^100, so that what underflows in one step is
// negligible beside any entry of this size.
#define SAFE_ENTRY 0x1p-800

// In a stochastic model, what underflows cannot grow again, and so is negligible beside a result of this
// size.
#define SAFE_RESULT 0x1p-900

static inline bool needs_rescaling(double largest) {
    return largest > 0 && (largest < 0x1p-100 || largest > 0x1p100);
}

// Every weight must be a double, and the model deterministic. It cannot underflow.
Number deterministic_weight(const Lattice *lattice, Word word);

// Follows the arcs of the states that are active. `values` has two zeros for each state and `active` as much
// room; the zeros are left as they were.
typedef struct {
    const Lattice *lattice;
    double *values;
    State *active;
} SparseKernel;

bool sparse_weight(const SparseKernel *kernel, Word word, Number *weight);

// Keeps the sum of the factors' log-weights for each event, and updates it for the factors that change state.
// For a product of deterministic factors. It cannot underflow.
typedef struct {
    const Factored *product;
    size_t event_count;
    size_t *first_rows; // Of each factor; a row stands for one of its states.
    double *logs;       // By row and event; 0 where the event is ruled out, as `vetoes` then has a 1.
    double *vetoes;
    uint32_t *next_rows; // By event and row.
    size_t row_count;
} FactoredKernel;

bool factored_kernel_pays(const Factored *product, size_t symbols_to_score);
bool factored_kernel_build(Context *context, const Factored *product, FactoredKernel *kernel);
void factored_kernel_clear(FactoredKernel *kernel);

// `sums` has room for two numbers an event, and `rows` for one index a factor.
double factored_log_weight(const FactoredKernel *kernel, double *sums, uint32_t *rows, Word word,
                           bool prefix);
