#include "runtime/infer/lattice.h"

static Lattice lattice_over(const Automaton *graph, const Automaton *emissions, bool ends_anywhere) {
    return (Lattice){graph,
                     emissions,
                     graph->weights,
                     graph->start_weights,
                     graph->final_weights,
                     emissions ? emissions->weights : (Weights){0},
                     graph->fits_doubles && (!emissions || emissions->fits_doubles),
                     ends_anywhere};
}

Lattice lattice_of(const Machine *machine) {
    const Hmm *hmm = as_hmm(machine);
    if (hmm == NULL)
        return as_automaton(machine) ? lattice_over(as_automaton(machine), NULL, false) : (Lattice){0};
    Lattice lattice = hmm->joint ? lattice_over(hmm->joint, NULL, !hmm->has_finals)
                                 : lattice_over(hmm->transitions, hmm->emissions, !hmm->has_finals);
    lattice.is_endless = machine->is_endless;
    lattice.silence = hmm->silence.is_silent ? &hmm->silence : NULL;
    return lattice;
}
