// The one explicit automaton: acceptor, PFA or weighted. Make one with builder.h.
#pragma once

#include "runtime/model/machine.h"
#include "runtime/model/weights.h"

typedef struct Tape Tape;

struct Automaton {
    Machine machine;
    uint32_t state_count, arc_count, start_count;
    Names *state_names; // NULL where states go by their numbers.

    // The arcs of state p are rows[p] to rows[p + 1] - 1, sorted by symbol and then by target. None has
    // weight 0, no two are the same, and an EPSILON comes last. For a model's, see machine_as_written().
    uint32_t *rows;
    Symbol *symbols;
    State *targets;
    Weights weights;

    State *starts; // Ascending.
    Weights start_weights;
    bool *is_final;
    Weights final_weights; // One for each state.

    // In floats, by how much the sums of its rows miss 1, or those of the PFAs that it was made from.
    double slack;

    bool has_epsilons;
    bool has_negative_weights;
    bool fits_doubles;  // The doubles of all its weights are right to rounding.
    bool is_complement; // It came from ~L, so a symbol outside its alphabet is probably a slip.

    Tape *tapes; // Of a transducer, once they are asked for.
};

extern const MachineOperations automaton_operations;

// NULL if the machine has another form.
static inline const Automaton *as_automaton(const Machine *machine) {
    return machine_form(machine) == FORM_AUTOMATON ? (const Automaton *)machine : NULL;
}

static inline const Automaton *automaton_as_written(const Automaton *automaton) {
    return (const Automaton *)machine_as_written(&automaton->machine);
}

static inline Automaton *automaton_retain(const Automaton *automaton) {
    return (Automaton *)machine_retain(AS_MACHINE(automaton));
}

static inline void automaton_release(Automaton *automaton) {
    machine_release(AS_MACHINE(automaton));
}

DEFINE_SCOPED(Automaton, automaton_release)

#define FOR_EACH_ARC(arc, automaton, state)                                                                  \
    for (uint32_t arc = (automaton)->rows[state]; (arc) < (automaton)->rows[(state) + 1]; (arc)++)

// These three lend their result. In an acceptor it is 1, or 0 where there is none.
static inline Number arc_weight(const Automaton *automaton, uint32_t arc) {
    return weights_get(&automaton->weights, arc);
}

// `start` is a position in `starts`.
static inline Number start_weight(const Automaton *automaton, uint32_t start) {
    return weights_get(&automaton->start_weights, start);
}

static inline Number final_weight(const Automaton *automaton, State state) {
    if (!automaton->is_final[state])
        return number_whole(0, automaton->machine.is_exact);
    return weights_get(&automaton->final_weights, state);
}

typedef struct {
    uint32_t begin, end;
} ArcRange;

// The first arc of the state whose symbol is not less than the given one.
static inline uint32_t automaton_seek(const Automaton *automaton, State state, Symbol symbol) {
    uint32_t low = automaton->rows[state];
    uint32_t high = automaton->rows[state + 1];
    if (automaton->machine.is_deterministic && symbol < high - low &&
        automaton->symbols[low + symbol] == symbol)
        return low + symbol;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (automaton->symbols[middle] < symbol)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

// The first arc of the state for the symbol, or NO_INDEX.
static inline uint32_t automaton_find_arc(const Automaton *automaton, State state, Symbol symbol) {
    uint32_t arc = automaton_seek(automaton, state, symbol);
    return arc < automaton->rows[state + 1] && automaton->symbols[arc] == symbol ? arc : NO_INDEX;
}

static inline ArcRange automaton_arcs_for(const Automaton *automaton, State state, Symbol symbol) {
    ArcRange range = {.begin = automaton_seek(automaton, state, symbol)};
    range.end = range.begin;
    while (range.end < automaton->rows[state + 1] && automaton->symbols[range.end] == symbol)
        range.end++;
    return range;
}

// The arc with that symbol and target, or NO_INDEX.
uint32_t automaton_find_arc_to(const Automaton *automaton, State state, Symbol symbol, State target);

// Room to write the number of a state that has no name.
typedef struct {
    char digits[12];
} NameBuffer;

const char *automaton_state_name(const Automaton *automaton, State state, NameBuffer *buffer);

// The name, valid until the end of the enclosing block.
#define STATE_NAME(automaton, state) automaton_state_name(automaton, state, &(NameBuffer){{0}})

// The sum of the state's arcs and its stopping weight.
Number automaton_row_sum(const Automaton *automaton, State state);

// Whether every state has an arc for every symbol, and no weight is negative.
bool has_full_rows(const Automaton *automaton, bool must_stop);

// How far floats that people typed, or that a file holds, may miss a sum of 1: six digits, ten times over.
#define TYPED_SLACK 1.000001e-5

// Exactly 1, or a float within TYPED_SLACK of it.
bool sums_to_one(Number sum);

// Whether its rows miss 1 by more than arithmetic in floats would explain.
static inline bool has_rounded_digits(const Automaton *automaton) {
    return automaton->slack > 1e-11;
}

// Works out the facts of the Machine and those above, for the builder. It is a PFA if its rows miss 1 by no
// more than rounding and the slack that is allowed. Ctrl-C cuts it short, so call keep_going() next.
void automaton_find_facts(Automaton *automaton, double allowed_slack);
