#include "runtime/infer/kernels.h"

static double emission_of(const Lattice *lattice, State state, Symbol symbol) {
    if (lattice->emissions == NULL)
        return 1;
    uint32_t arc = automaton_find_arc(lattice->emissions, state, symbol);
    return arc == NO_INDEX ? 0 : lattice->emissions->weights.doubles[arc];
}

static double final_of(const Lattice *lattice, State state) {
    return lattice->ends_anywhere ? 1 : lattice->graph->final_weights.doubles[state];
}

// Multiplies by a factor, moving into the exponent whatever would leave the range of a double.
static void multiply(double *product, int64_t *exponent, double factor) {
    if (isnormal(*product * factor) || factor == 0) {
        *product *= factor;
        return;
    }
    int exponents[2];
    *product = frexp(*product, &exponents[0]) * frexp(factor, &exponents[1]);
    *exponent += exponents[0] + exponents[1];
}

Number deterministic_weight(const Lattice *lattice, Word word) {
    const Automaton *graph = lattice->graph;
    if (graph->start_count == 0)
        return number_float(0);
    State state = graph->starts[0];
    double product = graph->start_weights.doubles[0];
    int64_t exponent = 0;
    for (size_t i = 0; i < word.length; i++) {
        uint32_t arc = automaton_find_arc(graph, state, lattice->emissions ? 0 : word.symbols[i]);
        if (arc == NO_INDEX)
            return number_float(0);
        multiply(&product, &exponent, emission_of(lattice, state, word.symbols[i]));
        multiply(&product, &exponent, graph->weights.doubles[arc]);
        state = graph->targets[arc];
    }
    multiply(&product, &exponent, final_of(lattice, state));
    return number_wide(product, exponent);
}

// The values of the states that are not active are 0. An active one that underflowed holds DBL_TRUE_MIN.
typedef struct {
    double *values;
    State *active;
    size_t count;
} Row;

typedef struct {
    int64_t exponent;
    bool at_risk; // Some entry was small enough for underflow to matter to it.
} Scale;

static void add_to_row(Row *row, State state, double value) {
    if (row->values[state] == 0)
        row->active[row->count++] = state;
    double sum = row->values[state] + value;
    row->values[state] = sum != 0 ? sum : DBL_TRUE_MIN;
}

static void rescale(Row *row, Scale *scale) {
    double largest = 0;
    double smallest = 1;
    for (size_t i = 0; i < row->count; i++) {
        double size = fabs(row->values[row->active[i]]);
        largest = size > largest ? size : largest;
        smallest = size >= smallest ? smallest : size;
    }
    scale->at_risk |= !(smallest >= SAFE_ENTRY && largest <= 0x1p200);
    if (!needs_rescaling(largest) || !isfinite(largest))
        return;
    int shift = ilogb(largest);
    scale->exponent += shift;
    for (size_t i = 0; i < row->count; i++) {
        double value = ldexp(row->values[row->active[i]], -shift);
        row->values[row->active[i]] = value != 0 ? value : DBL_TRUE_MIN;
    }
}

// Empties `from`.
static void step(const Lattice *lattice, Row *from, Symbol symbol, Row *to) {
    const Automaton *graph = lattice->graph;
    Symbol label = lattice->emissions ? 0 : symbol;
    for (size_t i = 0; i < from->count; i++) {
        State state = from->active[i];
        double emission = emission_of(lattice, state, symbol);
        double value = from->values[state] * emission;
        from->values[state] = 0;
        uint32_t end = emission == 0 ? 0 : graph->rows[state + 1];
        for (uint32_t arc = automaton_seek(graph, state, label); arc < end && graph->symbols[arc] == label;
             arc++)
            add_to_row(to, graph->targets[arc], value * graph->weights.doubles[arc]);
    }
    from->count = 0;
}

bool sparse_weight(const SparseKernel *kernel, Word word, Number *weight) {
    const Automaton *graph = kernel->lattice->graph;
    Row rows[] = {{kernel->values, kernel->active},
                  {kernel->values + graph->state_count, kernel->active + graph->state_count}};
    Scale scale = {0};
    Row *row = &rows[0];
    for (uint32_t start = 0; start < graph->start_count; start++)
        add_to_row(row, graph->starts[start], graph->start_weights.doubles[start]);
    rescale(row, &scale);
    for (size_t i = 0; i < word.length && row->count > 0 && alarm_current() == ALARM_NONE; i++) {
        step(kernel->lattice, row, word.symbols[i], &rows[(i + 1) % 2]);
        row = &rows[(i + 1) % 2];
        rescale(row, &scale);
    }
    Number total = number_float(0);
    for (size_t i = 0; i < row->count; i++) {
        State state = row->active[i];
        number_add_product(&total, number_float(row->values[state]),
                           number_float(final_of(kernel->lattice, state)));
        row->values[state] = 0;
    }
    *weight = number_multiply(total, number_wide(1, scale.exponent));
    return !scale.at_risk || (graph->machine.is_stochastic && number_to_double(*weight) >= SAFE_RESULT);
}
