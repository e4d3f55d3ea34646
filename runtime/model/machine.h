// What explicit automata, HMMs, factored and n-gram models share. Each of their structs starts with a
// Machine. A machine is reference-counted, and never changes once whoever made it has handed it on.
#pragma once

#include "runtime/model/report.h"
#include "runtime/model/word.h"

typedef struct Machine Machine;
typedef struct Automaton Automaton;
typedef struct Stepper Stepper;

typedef enum { FORM_AUTOMATON, FORM_HMM, FORM_FACTORED, FORM_NGRAM } Form;

typedef struct {
    Form form;
    // Frees what the form holds beyond its Machine. It must accept a machine that is only partly filled.
    void (*clear)(Machine *machine);
    // Called only on a model whose exactness is not the one asked for.
    Machine *(*convert)(Context *context, const Machine *machine, bool exact);
    size_t (*parameter_count)(const Machine *machine);
    // NULL where stepping through every state is the best way.
    Automaton *(*expand)(Context *context, const Machine *machine);

    // The stepping interface, which stepper.h describes.
    bool (*list_starts)(Stepper *stepper);
    bool (*list_chances)(Stepper *stepper, const State *key);
    bool (*list_moves)(Stepper *stepper, const State *key, Symbol symbol);
    void (*append_state_name)(Text *text, const Machine *machine, const State *key);
} MachineOperations;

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
    bool is_deterministic; // At most one start, no empty move, and at most one arc for a state and symbol.
    bool is_stochastic;    // What comes next is a distribution at every step: any model but a "wfa".
    bool is_endless;       // Stochastic and never stopping.
    Report report;         // Empty unless it was learned.
    Completions completions;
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

static inline uint32_t machine_symbol_count(const Machine *machine) {
    return names_count(machine->alphabet);
}

// The symbol itself if the machine knows it; else its stand-in, or NO_INDEX.
static inline Symbol machine_known_symbol(const Machine *machine, Symbol symbol) {
    return symbol < machine_symbol_count(machine) ? symbol : machine->unknown_symbol;
}

// "dfa", "nfa", "factored dfa", "dpfa", "pfa", "wfa", "hmm", "hmmt", "factored" or "ngram".
const char *machine_kind(const Machine *machine);

// The same machine with exact weights or with floats. An acceptor stays as it is.
Machine *machine_convert(Context *context, const Machine *machine, bool exact);

// The numbers that it takes to write the model down, zeros included: (|Σ| + 1)·|Q| for a DFA or DPFA.
static inline size_t machine_parameter_count(const Machine *machine) {
    return machine->operations->parameter_count(machine);
}

// An explicit automaton over the same alphabet, or an error at the state limit. An HMM gives a PFA that
// never stops.
Automaton *machine_expand(Context *context, const Machine *machine);
