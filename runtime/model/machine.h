// What explicit automata, HMMs, factored and n-gram models share. Each of their structs starts with a
// Machine. A machine is reference-counted, and never changes once whoever made it has handed it on.
#pragma once

#include "runtime/model/report.h"
#include "runtime/model/word.h"

typedef struct Machine Machine;
typedef struct Automaton Automaton;
typedef struct Stepper Stepper;

// What differs by form goes through the operations below, or through a switch with no default, so that the
// compiler shows all that a new form needs. as_automaton() and its like are for what only one form has, and
// for short cuts past a way that serves any.
typedef enum { FORM_AUTOMATON, FORM_HMM, FORM_FACTORED, FORM_NGRAM, FORM_GATED, FORM_POSTERIOR } Form;

// What a machine stores. If its key width is 1, its states are numbered below `states`.
typedef struct {
    size_t states, arcs;
} MachineSize;

typedef struct {
    Form form;
    const char *(*kind)(const Machine *machine);
    // Frees what the form holds beyond its Machine. It must accept a machine that is only partly filled.
    void (*clear)(Machine *machine);
    // Called only on a model whose exactness is not the one asked for.
    Machine *(*convert)(Context *context, const Machine *machine, bool exact);
    size_t (*parameter_count)(const Machine *machine);
    MachineSize (*stored_size)(const Machine *machine);
    bool (*has_full_support)(const Machine *machine);
    Automaton *(*expand)(Context *context, const Machine *machine);

    // The stepping interface, which stepper.h describes.
    bool (*list_starts)(Stepper *stepper);
    bool (*list_predictions)(Stepper *stepper, const State *key);
    bool (*list_moves)(Stepper *stepper, const State *key, Symbol symbol);
    void (*append_state_name)(Text *text, const Machine *machine, const State *key);
} MachineOperations;

// The table of a form whose file has a function of each name.
#define OPERATIONS_OF(form)                                                                                  \
    {                                                                                                        \
        form, kind, clear, convert, parameter_count, stored_size, has_full_support, expand, list_starts,     \
            list_predictions, list_moves, append_state_name                                                  \
    }

// The weight of all ways to finish a word from each state, which algebra/completions.h works out when it is
// first asked for. It is 1 everywhere if `weights` is NULL.
typedef struct {
    bool is_found, is_assumed;
    Number *weights;
    Machine *expansion; // Whose states they belong to, if the machine is compact.
} Completions;

struct Machine {
    atomic_size_t references;
    const MachineOperations *operations;
    Names *alphabet;
    Symbol unknown_symbol; // Stands in for the symbols that the alphabet lacks; usually NO_INDEX.
    uint32_t key_width;    // How many indices name a state: one for each factor, else 1.
    bool is_acceptor;
    bool is_exact;         // True of every acceptor.
    bool is_deterministic; // At most one start, no ε-transition, and at most one arc for a state and symbol.
    bool is_stochastic;    // What comes next is a distribution at every step: not so in a "wfa" or some HMMs.
    bool is_endless;       // Stochastic and never stopping.
    bool weighs_prefixes;  // Endless, and a word's probability is that of starting with it, as in an HMM.
    Report report;         // Empty unless it was learned.
    Completions completions;
    Number own_inner;      // Σ weight², or 0 until measure/inner.h has been asked for it.
    Machine *with_epsilon; // See machine_as_written().
};

// Zeroed memory for the struct of a form, with one reference, the alphabet retained and a key width of 1.
void *machine_allocate(Context *context, size_t size, const MachineOperations *operations,
                       const Names *alphabet);

// Both accept NULL.
Machine *machine_retain(const Machine *machine);
void machine_release(Machine *machine);
DEFINE_SCOPED(Machine, machine_release)

// The Machine of an Automaton, Hmm, Factored or Ngram pointer; NULL stays NULL.
#define AS_MACHINE(pointer) ((__typeof__(&(pointer)->machine))(pointer))

static inline Form machine_form(const Machine *machine) {
    return machine->operations->form;
}

// A model that was written with ε-transitions is held as its ε-free equivalent, with the same states, so no
// query need know of them. This lends the automaton that has them, for display, parts and paths.
static inline const Machine *machine_as_written(const Machine *machine) {
    return machine->with_epsilon ? machine->with_epsilon : machine;
}

static inline uint32_t machine_symbol_count(const Machine *machine) {
    return names_count(machine->alphabet);
}

// The symbol itself if the machine knows it; else its stand-in, or NO_INDEX.
static inline Symbol machine_known_symbol(const Machine *machine, Symbol symbol) {
    return symbol < machine_symbol_count(machine) ? symbol : machine->unknown_symbol;
}

// "dfa", "nfa", "factored dfa", "dpfa", "pfa", "wfa", "hmm", "hmmt", "chain", "factored", "ngram" or "fst".
static inline const char *machine_kind(const Machine *machine) {
    return machine->operations->kind(machine_as_written(machine));
}

static inline MachineSize machine_size(const Machine *machine) {
    return machine->operations->stored_size(machine_as_written(machine));
}

// True only if every word over the model's alphabet has a positive weight, as a prefix if the model is
// endless. It looks at each state on its own and never expands, so false proves nothing.
static inline bool gives_every_word(const Machine *model) {
    return model->operations->has_full_support(model);
}

// Whether it gives every whole word 0 because it never stops.
static inline bool gives_only_prefixes(const Machine *model) {
    return model->is_endless && !model->weighs_prefixes;
}

// The same machine with exact weights or with floats. An acceptor stays as it is.
Machine *machine_convert(Context *context, const Machine *machine, bool exact);

// The numbers that it takes to write the model down, zeros included: (|Σ| + 1)·|Q| for a DFA or DPFA.
static inline size_t machine_parameter_count(const Machine *machine) {
    return machine->operations->parameter_count(machine);
}

// An explicit automaton over the same alphabet, or an error at the state limit. An endless HMM gives a
// PFA that never stops.
static inline Automaton *machine_expand(Context *context, const Machine *machine) {
    return machine->operations->expand(context, machine);
}

// For the forms: the states that stepping reaches, breadth first. Once they are many, the probe, which may be
// NULL, is asked for a quick lower bound on their number.
typedef bool StateProbe(Context *context, const Machine *machine, size_t *at_least);
Automaton *expand_by_steps(Context *context, const Machine *machine, StateProbe *probe);
