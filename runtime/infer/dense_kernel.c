#include <string.h>

#include "runtime/base/simd.h"
#include "runtime/infer/kernels.h"

// A block of a row fills four vector registers.
enum { BLOCK = 4 * LANES, MOST_ENTRIES = 1 << 25 };

// About how many entries of a full matrix cost as much as one arc of the sparse kernel.
static const double ENTRIES_PER_ARC = 12;

static size_t symbol_count_of(const Lattice *lattice) {
    return machine_symbol_count(lattice->emissions ? &lattice->emissions->machine : &lattice->graph->machine);
}

bool dense_kernel_pays(const Lattice *lattice, size_t symbols_to_score) {
    const Automaton *graph = lattice->graph;
    double stride = (double)padded_to(graph->state_count, BLOCK);
    double entries = stride * graph->state_count * machine_symbol_count(&graph->machine);
    double table = entries + (lattice->emissions ? stride * (double)symbol_count_of(lattice) : 0);
    double arcs_to_follow =
        (double)symbols_to_score * graph->arc_count / machine_symbol_count(&graph->machine);
    return table <= MOST_ENTRIES && table < arcs_to_follow &&
           entries <= ENTRIES_PER_ARC * (graph->arc_count + 2.0 * graph->state_count);
}

void dense_kernel_clear(DenseKernel *kernel) {
    release(kernel->starts);
    release(kernel->finals);
    release(kernel->matrix_memory);
    release(kernel->emissions);
    *kernel = (DenseKernel){0};
}

static bool build_emissions(Context *context, const Automaton *emissions, DenseKernel *kernel) {
    kernel->emissions = ALLOCATE(context, kernel->symbol_count * kernel->stride, double);
    for (State state = 0; kernel->emissions && state < kernel->states; state++)
        FOR_EACH_ARC(arc, emissions, state)
            kernel->emissions[emissions->symbols[arc] * kernel->stride + state] =
                emissions->weights.doubles[arc];
    return kernel->emissions != NULL;
}

bool dense_kernel_build(Context *context, const Lattice *lattice, DenseKernel *kernel) {
    const Automaton *graph = lattice->graph;
    size_t states = kernel->states = graph->state_count;
    size_t stride = kernel->stride = padded_to(states, BLOCK);
    kernel->symbol_count = symbol_count_of(lattice);
    kernel->is_stochastic = graph->machine.is_stochastic;
    kernel->starts = ALLOCATE(context, stride, double);
    kernel->finals = ALLOCATE(context, stride, double);
    double *memory = kernel->matrix_memory =
        ALLOCATE(context, machine_symbol_count(&graph->machine) * states * stride + LANES, double);
    if (kernel->starts == NULL || kernel->finals == NULL || memory == NULL)
        return false;
    // A vector that lies across two cache lines costs two loads.
    kernel->matrices = memory + (LANES - (uintptr_t)memory / sizeof *memory % LANES);
    for (uint32_t start = 0; start < graph->start_count; start++)
        kernel->starts[graph->starts[start]] = graph->start_weights.doubles[start];
    for (State state = 0; state < states; state++) {
        kernel->finals[state] = number_to_double(lattice_final_weight(lattice, state));
        FOR_EACH_ARC(arc, graph, state)
            kernel->matrices[(graph->symbols[arc] * states + state) * stride + graph->targets[arc]] =
                graph->weights.doubles[arc];
    }
    return lattice->emissions == NULL || build_emissions(context, lattice->emissions, kernel);
}

// Sets product = row·matrix, and gives the sum of its squares.
VECTORISED static double multiply_row(const double *row, const double *matrix, size_t states, size_t stride,
                                      double *product) {
    Lanes total = {0};
    for (size_t column = 0; column < stride; column += BLOCK) {
        Lanes first = {0};
        Lanes second = {0};
        Lanes third = {0};
        Lanes fourth = {0};
        const double *entries = matrix + column;
        for (size_t state = 0; state < states; state++, entries += stride) {
            first += row[state] * LANES_AT(entries);
            second += row[state] * LANES_AT(entries + LANES);
            third += row[state] * LANES_AT(entries + 2 * LANES);
            fourth += row[state] * LANES_AT(entries + 3 * LANES);
        }
        LANES_AT(product + column) = first;
        LANES_AT(product + column + LANES) = second;
        LANES_AT(product + column + 2 * LANES) = third;
        LANES_AT(product + column + 3 * LANES) = fourth;
        total += (first * first + second * second) + (third * third + fourth * fourth);
    }
    return (total[0] + total[1]) + (total[2] + total[3]);
}

VECTORISED static void multiply_entries(double *row, const double *factors, size_t stride) {
    for (size_t i = 0; i < stride; i += LANES)
        LANES_AT(row + i) *= LANES_AT(factors + i);
}

VECTORISED static bool has_small_entry(const double *row, size_t states) {
    typedef int64_t Flags __attribute__((vector_size(sizeof(Lanes))));
    Flags small = {0};
    size_t state = 0;
    for (; state + LANES <= states; state += LANES)
        small |= (LANES_AT(row + state) < SAFE_ENTRY) & (LANES_AT(row + state) > -SAFE_ENTRY);
    bool found = (small[0] | small[1] | small[2] | small[3]) != 0;
    for (; state < states; state++)
        found |= fabs(row[state]) < SAFE_ENTRY;
    return found;
}

static int rescale(double *row, size_t states, double squares) {
    int shift = ilogb(squares) / 2;
    double factor = ldexp(1, -shift);
    for (size_t state = 0; state < states; state++)
        row[state] *= factor;
    return shift;
}

// Here an entry of 0 cannot be told from one that underflowed, so a long word with such a zero is given up.
bool dense_weight(const DenseKernel *kernel, double *rows, Word word, Number *weight) {
    size_t stride = kernel->stride;
    double *row = memcpy(rows, kernel->starts, stride * sizeof *rows);
    int64_t exponent = 0;
    bool at_risk = false;
    for (size_t i = 0; i < word.length; i++) {
        Symbol symbol = word.symbols[i];
        if (symbol >= kernel->symbol_count || alarm_current() != ALARM_NONE ||
            (at_risk && exponent < DBL_MIN_EXP))
            return false;
        if (kernel->emissions)
            multiply_entries(row, kernel->emissions + symbol * stride, stride);
        double *next = rows + (i + 1) % 2 * stride;
        const double *matrix = kernel->matrices + (kernel->emissions ? 0 : symbol * kernel->states * stride);
        double squares = multiply_row(row, matrix, kernel->states, stride, next);
        if (!isfinite(squares))
            return false;
        row = next;
        at_risk = at_risk || has_small_entry(row, kernel->states);
        if (needs_rescaling(squares))
            exponent += rescale(row, kernel->states, squares);
    }
    double total = dot_product(row, kernel->finals, stride);
    *weight = number_wide(total, exponent);
    return (!at_risk && fabs(total) >= SAFE_ENTRY && isfinite(total)) ||
           (kernel->is_stochastic && number_to_double(*weight) >= SAFE_RESULT);
}
