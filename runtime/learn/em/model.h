// What Baum-Welch re-estimates: the weights of a fixed set of arcs, as one vector of parameters. An arc that
// is not in the set stays 0.
#pragma once

#include "runtime/infer/lattice.h"
#include "runtime/model/sample.h"

typedef struct EmModel {
    Automaton *moves;     // The PFA, or the transitions of an HMM. Only its shape is read.
    Automaton *emissions; // Those of an HMM; else NULL.
    bool endless;
    bool is_hmmt; // It is fitted as its PFA, and converted back.
    bool is_chain;
    Silence silence; // For the present weights.

    // The parameters are the arcs of `moves`, its starts, a stop for each state, and the arcs of `emissions`.
    size_t first_start, first_stop, first_emission, size;
    Number *parameters; // Floats.
    double *doubles;    // The same, for the kernels.
    Lattice lattice;    // The arcs with these weights.
} EmModel;

// From any stochastic model.
bool em_model_start(Context *context, EmModel *model, const Machine *start);
void em_model_clear(EmModel *model);
DEFINE_SCOPED_VALUE(EmModel, em_model_clear)

// The stops go with the transitions.
enum { EM_START = 1, EM_TRANSITIONS = 2, EM_EMISSIONS = 4 };

// Clears the counts of the parts that are frozen, and adds the pseudo-count to the others. Gives the
// logarithm of the prior that this amounts to, which with that of the likelihood is what the steps raise.
double em_model_adjust_counts(const EmModel *model, double *counts, unsigned frozen, double pseudo_count);

// Makes each row of parameters proportional to its counts. A row without counts stays as it is, and a count
// below `least` is 0.
bool em_model_maximize(Context *context, EmModel *model, const double *counts, double least);

// A machine of the kind that it started from.
Machine *em_model_machine(Context *context, const EmModel *model);
