// What the algorithms tell about their own run, for `explain`. An observer fills in the events that it wants,
// and returns false after an error. Threads and silent contexts have no observer. All that is passed is
// borrowed.
#pragma once

#include "runtime/base/linear.h"
#include "runtime/model/factored.h"
#include "runtime/model/sample.h"

// The cells of a word's trellis, as infer/tables.h lays them out.
typedef struct {
    const Machine *model;
    Word word;
    const Number *cells;
} TrellisEvent;

// A block of states is cut in two: on the symbol, its first members lead into the splitter, and the rest do
// not. In a model the symbol is only a number for an arc's symbol and weight together.
typedef struct {
    Symbol symbol;
    const State *splitter, *members;
    uint32_t splitter_count, first_count, count;
} SplitEvent;

// ALERGIA compares the frequencies of one event in two states: the pair under test, or with `is_descendant`
// two that the same symbols lead to from them. It is the event with the widest gap.
typedef struct {
    State kept;
    bool is_descendant, passed;
    const char *event;
    double counts[2], visits[2], bound;
} FrequencyTestEvent;

// A part of a regular expression and the states that it leads from and to. In state elimination it is the
// label of an arc that has gained the paths `through` a state; the two states after the automaton's are its
// new start and end.
typedef struct {
    const char *kind, *text;
    State from, to, through;
} RegexEvent;

struct ModelClass;
struct EmModel;

struct Observer {
    bool (*forward)(Context *context, TrellisEvent trellis);
    bool (*backward)(Context *context, TrellisEvent trellis);

    // The path is NULL if there is none, and else has a state for each row.
    bool (*viterbi)(Context *context, TrellisEvent trellis, const IndexVector *path, Number weight);
    // The last row of the forward trellis, times the backward weights, gives the word's weight.
    bool (*summed)(Context *context, TrellisEvent trellis, const Number *backward_weights, Number weight);
    // In a compact model, so do the probabilities of its symbols, and of stopping if there is one more.
    bool (*chained)(Context *context, const Machine *model, Word word, const Number *probabilities,
                    size_t count, Number weight);
    // The flags of forward_reach().
    bool (*reached)(Context *context, const Automaton *automaton, Word word, const bool *flags);

    // `sets` has the states of the NFA that each of the DFA's stands for.
    bool (*determinized)(Context *context, const Automaton *nfa, const KeyTable *sets, const Automaton *dfa);
    bool (*labelled)(Context *context, RegexEvent part);
    // Minimising starts from a trimmed deterministic automaton, and ends with a class for each state.
    bool (*refining)(Context *context, const Automaton *automaton);
    bool (*split)(Context *context, const Automaton *automaton, SplitEvent split);
    bool (*refined)(Context *context, const Automaton *automaton, const uint32_t *classes);

    // `pairs` has two states for each of the product's.
    bool (*intersected)(Context *context, const Automaton *left, const Automaton *right,
                        const KeyTable *pairs, const Automaton *product);
    bool (*multiplied)(Context *context, const Factored *product);
    // The probability of each symbol and of stopping in one state of a product, and last what they were
    // divided by.
    bool (*rescaled)(Context *context, const Factored *product, const State *key,
                     const Number *probabilities);
    // The solution of h = F + matrix·h.
    bool (*solved)(Context *context, const Automaton *model, const SparseMatrix *matrix,
                   const Number *completions);
    // The terms of l2 are inner(M, M), inner(M, N) and inner(N, N).
    bool (*term_started)(Context *context, size_t term);
    bool (*squared)(Context *context, const Number *terms, Number square);

    // A model of a class, from distinct words.
    bool (*counted)(Context *context, const struct ModelClass *model_class, const Sample *words,
                    Number smoothing, const Machine *model);
    bool (*fitted)(Context *context, const Sample *words, const Machine *model);
    // One step of Baum-Welch. The counts are for the words' weights over the largest.
    bool (*reestimated)(Context *context, const struct EmModel *model, const Sample *words,
                        const double *counts, double loglik);
    // State merging takes up the state that a symbol leads to from a kept one, tests it, and merges or keeps
    // it.
    bool (*taken_up)(Context *context, State parent, const char *symbol, double visits);
    bool (*tested)(Context *context, FrequencyTestEvent test);
    bool (*settled)(Context *context, State state, bool is_new);
};

#define OBSERVED(context, event) ((context)->observer != NULL && (context)->observer->event != NULL)

// True unless the observer fails.
#define OBSERVE(context, event, ...)                                                                         \
    (!OBSERVED(context, event) || (context)->observer->event(context, __VA_ARGS__))
