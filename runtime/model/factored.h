// The co-emission product, kept as its factors (Shibata and Heinz 2019). Stopping counts as one more symbol.
// With factor j in state q_j, the product emits s with a probability proportional to the product of the
// T_j(q_j, s), and every factor moves on s. If all factors are acceptors it is their intersection.
#pragma once

#include "runtime/model/automaton.h"

typedef struct {
    Machine machine;
    uint32_t factor_count;
    Automaton **factors; // All over the product's alphabet. Among models, an acceptor is a filter.
} Factored;

// NULL if the machine has another form.
static inline const Factored *as_factored(const Machine *machine) {
    return machine_form(machine) == FORM_FACTORED ? (const Factored *)machine : NULL;
}

static inline void factored_release(Factored *factored) {
    machine_release(AS_MACHINE(factored));
}

DEFINE_SCOPED(Factored, factored_release)

// From one or more borrowed factors, whose alphabets it unites. No weight may be negative, and an acceptor
// must be deterministic. If one factor has float weights, they all get them.
Factored *factored_create(Context *context, Automaton *const *factors, size_t count);

// A growing list that owns its automata.
typedef VECTOR(Automaton *) AutomatonList;

// Takes the automaton over, even when it fails; NULL, from a call that failed, is a failure too.
bool automaton_list_adopt(Context *context, AutomatonList *list, Automaton *automaton);

// Adds the factors of a product, or the expansion of any other machine.
bool automaton_list_add_factors(Context *context, AutomatonList *list, const Machine *machine);

void automaton_list_clear(AutomatonList *list);
DEFINE_SCOPED_VALUE(AutomatonList, automaton_list_clear)
