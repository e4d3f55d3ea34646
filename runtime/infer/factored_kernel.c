#include "runtime/infer/factored_kernel.h"

#include <string.h>

#include "runtime/base/simd/lanes.h"

enum { MAX_ENTRIES = 1 << 26 };

static size_t count_rows(const Factored *product) {
    size_t rows = 0;
    for (uint32_t i = 0; i < product->factor_count; i++)
        rows += product->factors[i]->state_count;
    return rows;
}

// Without the tables, each symbol costs a row of every factor.
bool factored_kernel_pays(const Factored *product, size_t symbols_to_score) {
    size_t rows = count_rows(product);
    return product->machine.is_deterministic && rows <= symbols_to_score * product->factor_count &&
           rows * (machine_symbol_count(&product->machine) + (size_t)1) <= MAX_ENTRIES;
}

void factored_kernel_clear(FactoredKernel *kernel) {
    RELEASE_ALL(kernel->first_rows, kernel->logs, kernel->vetoes, kernel->next_rows);
    *kernel = (FactoredKernel){0};
}

static void allow_event(FactoredKernel *kernel, size_t row, size_t event, Number weight) {
    kernel->logs[row * kernel->event_count + event] = number_log(weight);
    kernel->vetoes[row * kernel->event_count + event] = 0;
}

static void fill_rows(FactoredKernel *kernel, const Automaton *factor, size_t first_row) {
    for (State state = 0; state < factor->state_count; state++) {
        size_t row = first_row + state;
        for (size_t event = 0; event < kernel->event_count; event++)
            kernel->vetoes[row * kernel->event_count + event] = 1;
        FOR_EACH_ARC(arc, factor, state) {
            allow_event(kernel, row, factor->symbols[arc], weights_get_float(&factor->weights, arc));
            kernel->next_rows[factor->symbols[arc] * kernel->row_count + row] =
                (uint32_t)first_row + factor->targets[arc];
        }
        if (factor->is_final[state])
            allow_event(kernel, row, kernel->event_count - 1,
                        weights_get_float(&factor->final_weights, state));
    }
}

bool factored_kernel_build(Context *context, const Factored *product, FactoredKernel *kernel) {
    kernel->product = product;
    kernel->event_count = machine_symbol_count(&product->machine) + (size_t)1;
    kernel->row_count = count_rows(product);
    size_t entries = kernel->row_count * kernel->event_count;
    kernel->first_rows = ALLOCATE(context, product->factor_count, size_t);
    kernel->logs = ALLOCATE(context, entries, double);
    kernel->vetoes = ALLOCATE(context, entries, double);
    kernel->next_rows = ALLOCATE(context, entries, uint32_t);
    if (!kernel->first_rows || !kernel->logs || !kernel->vetoes || !kernel->next_rows)
        return false;
    size_t first_row = 0;
    for (uint32_t i = 0; i < product->factor_count; first_row += product->factors[i++]->state_count) {
        kernel->first_rows[i] = first_row;
        fill_rows(kernel, product->factors[i], first_row);
    }
    return keep_going(context);
}

static void count_row(const FactoredKernel *kernel, double *sums, uint32_t row, double sign) {
    size_t events = kernel->event_count;
    add_multiple(sums, sign, kernel->logs + row * events, events);
    add_multiple(sums + events, sign, kernel->vetoes + row * events, events);
}

static void sum_afresh(const FactoredKernel *kernel, double *sums, const uint32_t *rows) {
    memset(sums, 0, 2 * kernel->event_count * sizeof *sums);
    for (uint32_t i = 0; i < kernel->product->factor_count; i++)
        count_row(kernel, sums, rows[i], 1);
}

static double log_probability(const double *sums, size_t events, size_t event) {
    const double *vetoes = sums + events;
    if (vetoes[event] != 0)
        return -INFINITY;
    size_t best = event;
    for (size_t i = 0; i < events; i++)
        best = vetoes[i] == 0 && sums[i] > sums[best] ? i : best;
    double others = 0;
    for (size_t i = 0; i < events; i++)
        others += vetoes[i] == 0 && i != best ? exp(sums[i] - sums[best]) : 0;
    return sums[event] - sums[best] - log1p(others);
}

static void advance(const FactoredKernel *kernel, double *sums, uint32_t *rows, Symbol symbol) {
    const uint32_t *next_rows = kernel->next_rows + symbol * kernel->row_count;
    for (uint32_t i = 0; i < kernel->product->factor_count; i++) {
        if (next_rows[rows[i]] == rows[i])
            continue;
        count_row(kernel, sums, rows[i], -1);
        rows[i] = next_rows[rows[i]];
        count_row(kernel, sums, rows[i], 1);
    }
}

double factored_log_weight(const FactoredKernel *kernel, double *sums, uint32_t *rows, Word word, bool prefix,
                           double *steps) {
    enum { STEPS_BETWEEN_FRESH_SUMS = 64 }; // Keeps rounding from building up in a long word.
    size_t events = kernel->event_count;
    for (uint32_t i = 0; i < kernel->product->factor_count; i++) {
        if (kernel->product->factors[i]->start_count == 0)
            return -INFINITY;
        rows[i] = (uint32_t)kernel->first_rows[i] + kernel->product->factors[i]->starts[0];
    }
    sum_afresh(kernel, sums, rows);
    double total = 0;
    for (size_t i = 0; i < word.length && alarm_current() == ALARM_NONE; i++) {
        double step =
            word.symbols[i] < events - 1 ? log_probability(sums, events, word.symbols[i]) : -INFINITY;
        if (isinf(step))
            return step;
        total += step;
        if (steps)
            steps[i] = step;
        advance(kernel, sums, rows, word.symbols[i]);
        if ((i + 1) % STEPS_BETWEEN_FRESH_SUMS == 0)
            sum_afresh(kernel, sums, rows);
    }
    double stop = prefix ? 0 : log_probability(sums, events, events - 1);
    if (steps)
        steps[word.length] = stop;
    return total + stop;
}
