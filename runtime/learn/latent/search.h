// Searches for the states of a model as well as its weights. From a random start it merges the states that
// repeat one another, splits those that stand for two, and refits, for as long as the evidence (the marginal
// likelihood) grows.
#pragma once

#include "runtime/learn/latent/fit.h"
#include "runtime/model/automaton.h"

enum { MAX_SEARCH_RESULTS = 5 };

typedef struct {
    bool tied;
    uint32_t first_states, max_states;
    double work;
    Random random;
    const Automaton *start; // Optional and borrowed: a PFA in place of a random one of `first_states`.
} SearchPlan;

typedef struct {
    Latent *latent;
    double *held_logs; // For each distinct piece that was held out.
    double held_loglik;
    double evidence;
} SearchResult;

// The first has the greatest evidence; the others, met on the way, are those that fit the held-out words
// best.
typedef struct {
    SearchResult items[MAX_SEARCH_RESULTS];
    size_t count;
    bool converged; // It ended because nothing helped any more, with work to spare.
} SearchResults;

// The results must be cleared even after an error.
bool latent_search(Context *context, const Corpus *train, const Corpus *held, SearchPlan plan,
                   SearchResults *results);
void search_results_clear(SearchResults *results);

// Refits a model to another corpus with the same symbols, and leaves its weights fresh.
bool latent_polish(Context *context, Latent *latent, const Corpus *corpus, double work, Random random);
