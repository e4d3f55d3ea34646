#include <string.h>

#include "runtime/base/simd.h"
#include "runtime/infer/kernels.h"

enum { MOST_ENTRIES = 1 << 25 };

// About how many entries of a full matrix cost as much as one arc of the sparse kernel.
static const double ENTRIES_PER_ARC = 12;

static size_t symbol_count_of(const Lattice *lattice) {
    return machine_symbol_count(lattice->emissions ? &lattice->emissions->machine : &lattice->graph->machine);
}

bool dense_kernel_pays(const Lattice *lattice, size_t symbols_to_score) {
    const Automaton *graph = lattice->graph;
    double stride = (double)padded_to(graph->state_count, ROW_BLOCK);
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
    release(kernel->floors);
    release(kernel->matrix_memory);
    release(kernel->emissions);
    *kernel = (DenseKernel){0};
}

static bool build_emissions(Context *context, const Automaton *emissions, DenseKernel *kernel) {
    kernel->emissions = ALLOCATE(context, kernel->symbol_count * kernel->stride, double);
    for (State state = 0; kernel->emissions && state < emissions->state_count; state++)
        FOR_EACH_ARC(arc, emissions, state)
            kernel->emissions[emissions->symbols[arc] * kernel->stride + state] =
                emissions->weights.doubles[arc];
    return kernel->emissions != NULL;
}

static double smallest_of(const double *weights, size_t count) {
    double smallest = 1;
    for (size_t i = 0; i < count; i++)
        smallest = weights[i] < smallest ? weights[i] : smallest;
    return smallest;
}

// In a stochastic model nothing cancels or grows, so an entry that is safe, or a start weight, cannot
// underflow before the smallest weights have had time to take it there.
static size_t count_safe_steps(const Lattice *lattice) {
    const Automaton *graph = lattice->graph;
    const Automaton *emissions = lattice->emissions;
    if (!graph->machine.is_stochastic ||
        smallest_of(graph->start_weights.doubles, graph->start_count) < SAFE_ENTRY)
        return 1;
    double loss = 1 - log2(smallest_of(graph->weights.doubles, graph->arc_count));
    if (emissions)
        loss -= log2(smallest_of(emissions->weights.doubles, emissions->arc_count));
    return (size_t)fmax(1, log2(SAFE_ENTRY / DBL_MIN) / loss);
}

bool dense_kernel_build(Context *context, const Lattice *lattice, DenseKernel *kernel) {
    const Automaton *graph = lattice->graph;
    size_t states = graph->state_count;
    size_t height = kernel->height = padded_to(states, 2);
    size_t stride = kernel->stride = padded_to(states, ROW_BLOCK);
    kernel->symbol_count = symbol_count_of(lattice);
    kernel->is_stochastic = graph->machine.is_stochastic;
    kernel->safe_steps = count_safe_steps(lattice);
    kernel->starts = ALLOCATE(context, stride, double);
    kernel->finals = ALLOCATE(context, stride, double);
    kernel->floors = ALLOCATE(context, stride, double);
    kernel->matrix_memory =
        ALLOCATE(context, machine_symbol_count(&graph->machine) * height * stride + LINE_OF_DOUBLES, double);
    if (!kernel->starts || !kernel->finals || !kernel->floors || !kernel->matrix_memory)
        return false;
    kernel->matrices = start_of_cache_line(kernel->matrix_memory);
    kernel->multiply = row_products_for_this_processor();
    for (uint32_t start = 0; start < graph->start_count; start++)
        kernel->starts[graph->starts[start]] = graph->start_weights.doubles[start];
    for (State state = 0; state < states; state++) {
        kernel->finals[state] = number_to_double(lattice_final_weight(lattice, state));
        kernel->floors[state] = SAFE_ENTRY;
        FOR_EACH_ARC(arc, graph, state)
            kernel->matrices[(graph->symbols[arc] * height + state) * stride + graph->targets[arc]] =
                graph->weights.doubles[arc];
    }
    return lattice->emissions == NULL || build_emissions(context, lattice->emissions, kernel);
}
