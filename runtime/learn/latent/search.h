// Searches for the states of a model as well as its weights. From a random start it merges the states that
// repeat one another, splits those that stand for two, and refits, for as long as the evidence grows.
#pragma once

#include "runtime/learn/latent/fit.h"
#include "runtime/model/automaton.h"

enum { MAX_FINDS = 5 };

typedef struct {
    bool tied;
    uint32_t first_states, most_states;
    double work;
    Random random;
    const Automaton
        *start; // Optional and borrowed: a PFA with `first_states` states, in place of a random one.
} SearchPlan;

typedef struct {
    Latent *latent;
    double *held_logs; // For each distinct piece that was held out.
    double held_loglik;
    double evidence;
} Find;

// The first has the greatest evidence; the others, met on the way, are those that fit the held-out words
// best.
typedef struct {
    Find items[MAX_FINDS];
    size_t count;
    bool settled; // It ended because nothing helped any more, with work to spare.
} Finds;

// The finds must be cleared even after an error.
bool latent_search(Context *context, const Corpus *kept, const Corpus *held, SearchPlan plan, Finds *finds);
void finds_clear(Finds *finds);

// Refits a model to another corpus with the same symbols, and leaves its weights fresh.
bool latent_polish(Context *context, Latent *latent, const Corpus *corpus, double work, Random random);
