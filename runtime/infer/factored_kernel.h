// Scores words in a product of deterministic factors. It keeps the sum of the factors' log-weights for each
// event, and updates it for the factors that change state. It cannot underflow.
#pragma once

#include "runtime/model/factored.h"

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

// `sums` has room for two numbers an event, and `rows` for one index a factor. `steps` is optional,
// and gets the term of each symbol and of the stop, as far as those are finite.
double factored_log_weight(const FactoredKernel *kernel, double *sums, uint32_t *rows, Word word, bool prefix,
                           double *steps);
