// The observers that turn a run into a working, which is the context's `observer_data`.
#pragma once

#include "lang/show/working.h"
#include "runtime/model/observer.h"

// A sum on the board has at most this many terms, and a set this many members.
enum { MAX_TERMS = 8, MAX_MEMBERS = 12 };

// The one for a built-in, or with NULL for the operators. It hears only what belongs to that question, and
// not each algorithm that the answer happens to use.
const Observer *narrator_for(const char *builtin);

extern const Observer deaf_narrator;

// A symbol's name, even if the machine lacks it.
static inline const char *shown_symbol(const Machine *machine, Symbol symbol) {
    return symbol < machine_symbol_count(machine) || symbol >= EPSILON
               ? symbol_name(machine->alphabet, symbol)
               : "?";
}

// Writes {p, q} as part of a sentence.
void say_states(Working *working, const Automaton *automaton, const State *states, size_t count);

// trellises.c
bool narrate_forward(Context *context, TrellisEvent trellis);
bool narrate_backward(Context *context, TrellisEvent trellis);
bool narrate_viterbi(Context *context, TrellisEvent trellis, const IndexVector *path, Number weight);
bool narrate_sum(Context *context, TrellisEvent trellis, const Number *backward_weights, Number weight);

// acceptors.c
bool narrate_reach(Context *context, const Automaton *automaton, Word word, const bool *flags);
bool narrate_subsets(Context *context, const Automaton *nfa, const KeyTable *sets, const Automaton *dfa);
bool narrate_refining(Context *context, const Automaton *automaton);
bool narrate_split(Context *context, const Automaton *automaton, SplitEvent split);
bool narrate_classes(Context *context, const Automaton *automaton, const uint32_t *classes);

// products.c
bool narrate_intersection(Context *context, const Automaton *left, const Automaton *right,
                          const KeyTable *pairs, const Automaton *product);
bool narrate_product(Context *context, const Factored *product);
bool narrate_step_rescaling(Context *context, const Factored *product, const State *key,
                            const Number *probabilities);
bool narrate_chain(Context *context, const Machine *model, Word word, const Number *probabilities,
                   size_t count, Number weight);

// sums.c
bool narrate_system(Context *context, const Automaton *model, const SparseMatrix *matrix,
                    const Number *completions);
bool narrate_term(Context *context, size_t term);
bool narrate_square(Context *context, const Number *terms, Number square);

// learners.c
bool narrate_counts(Context *context, const struct ModelClass *model_class, const Sample *words,
                    Number smoothing, const Machine *model);
bool narrate_fit(Context *context, const Sample *words, const Machine *model);
bool narrate_candidate(Context *context, State parent, const char *symbol, double visits);
bool narrate_test(Context *context, FrequencyTestEvent test);
bool narrate_decision(Context *context, State state, bool is_new);

// baum_welch.c
bool narrate_reestimation(Context *context, const struct EmModel *model, const Sample *words,
                          const double *counts, double loglik);
