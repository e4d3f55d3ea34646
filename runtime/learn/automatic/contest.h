// Model selection: the candidates among which learn(D) chooses. Each is fitted to most of the sample and
// scored on the rest.
#pragma once

#include "runtime/learn/latent/search.h"
#include "runtime/learn/ngram_learner.h"

typedef enum { FAMILY_ANY, FAMILY_NGRAM, FAMILY_PFA, FAMILY_HMM } Family;

typedef struct {
    Family family;
    Latent *latent; // NULL in an n-gram model.
    NgramOptions ngram;
    size_t states;
    bool is_mixable;  // Small enough to be written out as part of a mixture.
    bool is_finalist; // An n-gram model, or where a search ended and not just a model on its way.
    double *held_logs;
    double held_loglik;
    double evidence; // Only of a Latent.
} Candidate;

typedef struct {
    const Sample *words; // Borrowed.
    Corpus whole;
    // Long words are cut into words of a piece each, so that even a single one can be divided.
    Sample *train_words, *held_words;
    Corpus train, held;
    bool has_long_words; // They hold most of the symbols.
    double work;         // For one search.
    Random random;
    VECTOR(Candidate) candidates;
    bool converged[FAMILY_HMM + 1]; // Whether some search in that family ran out of moves.
    Family leader;                  // Of PFAs and HMMs, the one that did better in the first round.
} Contest;

// Divides the words, which are those of training_words(), and enters every candidate.
bool contest_run(Context *context, Contest *contest, const Sample *words, double effort, uint64_t seed);

void contest_clear(Contest *contest);
DEFINE_SCOPED_VALUE(Contest, contest_clear)

// By the likelihood of the held-out words.
Candidate *best_candidate(const Contest *contest, Family family);
