// Lists paths depth first, and enters only states from which the rest of the word can be read.

#include "runtime/infer/paths.h"

#include "runtime/infer/tables.h"

enum { MAX_PATHS = 100000, MAX_STEPS = 20000000 };

void paths_clear(Paths *paths) {
    numbers_reset(paths->weights.items, paths->weights.count);
    RELEASE_ALL(paths->weights.items, paths->states.items, paths->ends.items);
    *paths = (Paths){0};
}

bool paths_add(Context *context, Paths *paths, const Machine *machine, const State *states, size_t count,
               Number weight) {
    Lattice lattice = lattice_of(machine);
    size_t skipped = count > 0 && lattice_waits(&lattice, states[0], 0);
    return index_vector_append(context, &paths->states, states + skipped, count - skipped) &&
           vector_push(context, &paths->ends, paths->states.count) &&
           vector_push(context, &paths->weights, number_copy(weight)) && keep_going(context);
}

bool is_empty_hmm_word(const Machine *machine, Word word) {
    return word.length == 0 && lattice_of(machine).emissions && lattice_of(machine).ends_anywhere;
}

typedef struct {
    size_t position;
    uint32_t tried; // How many of its arcs: first those for the next symbol, then the ε-transitions.
    Number weight;
} Frame;

typedef struct {
    Context *context;
    const Machine *machine;
    Lattice lattice;
    Word word;
    bool *useful; // By position and state.
    VECTOR(Frame) frames;
    IndexVector states;
    size_t steps;
    bool skipped_cycle;
    Paths *paths;
} Walk;

static void leave(Walk *walk) {
    number_release(&walk->frames.items[--walk->frames.count].weight);
    walk->states.count--;
}

DEFINE_CLEANUP(Walk, walk) {
    while (walk->frames.count > 0)
        leave(walk);
    RELEASE_ALL(walk->useful, walk->frames.items, walk->states.items);
}

static bool *cells_with_backward_weight(Context *context, const Machine *machine, Word word) {
    Context quiet = context_silent(context, context->random);
    size_t count = (word.length + 1) * lattice_of(machine).graph->state_count;
    SCOPED_NUMBERS Number *table = backward_table(&quiet, machine, word, false);
    bool *flags = table || context_adopt_error(context, &quiet) ? ALLOCATE(context, count, bool) : NULL;
    for (size_t cell = 0; table && flags && cell < count; cell++)
        flags[cell] = !number_is_zero(table[cell]);
    return flags;
}

// Marks the cells that the word reaches and from which the rest of it can be read.
static bool *useful_cells(Context *context, const Machine *machine, Word word) {
    SCOPED(Trellis) trellis = {{context, machine}, lattice_of(machine), SEMIRING_OR, KEEP_PATHS};
    const Automaton *graph = trellis.lattice.graph;
    if (trellis.lattice.silence)
        return cells_with_backward_weight(context, machine, word);
    if (graph->has_epsilons)
        return backward_reach(context, graph, word);
    bool *useful =
        trellis_read(&trellis, word) ? allocate(context, word.length + 1, graph->state_count) : NULL;
    for (size_t position = trellis.kept_rows.count; useful && position-- > 0;) {
        KeptRow row = trellis.kept_rows.items[position];
        bool *flags = useful + position * graph->state_count;
        for (size_t cell = row.begin; cell < row.begin + row.count; cell++) {
            State state = trellis.kept.cells.items[cell].state;
            LatticeArcs arcs = position < word.length
                                   ? lattice_arcs(&trellis.lattice, &state, position, word.symbols[position])
                                   : (LatticeArcs){0};
            flags[state] =
                position == word.length && (trellis.lattice.ends_anywhere || graph->is_final[state]);
            for (uint32_t arc = arcs.range.begin; arc < arcs.range.end; arc++)
                flags[state] |= flags[graph->state_count + arcs.targets[arc]];
        }
    }
    return useful;
}

static bool closes_cycle(const Walk *walk, size_t position, State state) {
    for (size_t i = walk->frames.count; i-- > 0 && walk->frames.items[i].position == position;)
        if (walk->states.items[i] == state)
            return true;
    return false;
}

static bool record_if_complete(Walk *walk, size_t position, State state, Number weight) {
    Number stop = lattice_final_weight(&walk->lattice, state, position, walk->machine->is_exact);
    if (position < walk->word.length || number_is_zero(stop))
        return true;
    SCOPED_NUMBER Number total = number_multiply(weight, stop);
    return paths_add(walk->context, walk->paths, walk->machine, walk->states.items, walk->states.count,
                     total);
}

static bool enter(Walk *walk, size_t position, State state, Number weight) {
    if (!walk->useful[position * walk->lattice.graph->state_count + state] || number_is_zero(weight))
        return true;
    if (closes_cycle(walk, position, state)) {
        walk->skipped_cycle = true;
        return true;
    }
    if (walk->paths->ends.count >= MAX_PATHS || walk->steps++ + walk->paths->states.count > MAX_STEPS) {
        fail_limit(walk->context, "the word has too many paths to list");
        return hint(walk->context,
                    "prob sums them, viterbi finds the best, and forward shows the states that they reach");
    }
    return vector_reserve(walk->context, &walk->states, 1) &&
           vector_push(walk->context, &walk->frames, (Frame){position, 0, number_copy(weight)}) &&
           vector_push(walk->context, &walk->states, state) &&
           record_if_complete(walk, position, state, weight);
}

static bool try_next_arc(Walk *walk) {
    Frame frame = walk->frames.items[walk->frames.count - 1];
    State state = walk->states.items[walk->states.count - 1];
    walk->frames.items[walk->frames.count - 1].tried++;
    bool exact = walk->machine->is_exact;
    if (frame.position < walk->word.length) {
        Symbol symbol = walk->word.symbols[frame.position];
        LatticeArcs arcs = lattice_arcs(&walk->lattice, &state, frame.position, symbol);
        uint32_t arc = arcs.range.begin + frame.tried;
        if (arc < arcs.range.end) {
            SCOPED_NUMBER Number weight = number_multiply(frame.weight, weights_get(arcs.weights, arc));
            number_scale(&weight, lattice_emission(&walk->lattice, arcs.targets[arc], symbol, exact));
            return check_exact_growth(walk->context, number_bits(weight), frame.position, walk->word.length,
                                      GCD_COST) &&
                   enter(walk, frame.position + 1, arcs.targets[arc], weight);
        }
        frame.tried -= arcs.range.end - arcs.range.begin;
    }
    const Automaton *graph = walk->lattice.graph;
    bool has_silence = walk->lattice.silence && !lattice_waits(&walk->lattice, state, frame.position);
    uint32_t arc = automaton_seek(graph, state, has_silence ? 0 : EPSILON) + frame.tried;
    if (arc < graph->rows[state + 1] && has_silence &&
        !lattice_is_silent(&walk->lattice, graph->targets[arc]))
        return true;
    if (arc < graph->rows[state + 1]) {
        SCOPED_NUMBER Number weight = number_multiply(frame.weight, arc_weight(graph, arc));
        return enter(walk, frame.position, graph->targets[arc], weight);
    }
    leave(walk);
    return true;
}

bool all_paths(Context *context, const Machine *machine, Word word, Paths *paths) {
    machine = machine_as_written(machine);
    if (is_empty_hmm_word(machine, word)) {
        const Automaton *graph = lattice_of(machine).graph;
        SCOPED_NUMBER Number weight = number_whole(machine->is_stochastic, machine->is_exact);
        for (uint32_t start = 0; !machine->is_stochastic && start < graph->start_count; start++)
            number_increase(&weight, start_weight(graph, start));
        return paths_add(context, paths, machine, &(State){0}, 0, weight);
    }
    SCOPED(Walk)
    walk = {context,       machine, lattice_of(machine), word, useful_cells(context, machine, word),
            .paths = paths};
    const Automaton *graph = walk.lattice.graph;
    for (uint32_t start = 0; walk.useful && start < graph->start_count; start++) {
        if (!enter(&walk, 0, graph->starts[start], start_weight(graph, start)))
            return false;
        while (walk.frames.count > 0)
            if (!try_next_arc(&walk) || !keep_going(context))
                return false;
    }
    if (walk.skipped_cycle && !machine->is_acceptor)
        note(context, "the paths that go round %s are left out, so these do not add up to prob",
             walk.lattice.silence ? "a cycle of silent states" : "an ε-cycle");
    return walk.useful != NULL;
}
