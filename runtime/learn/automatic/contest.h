// Model selection: the candidates among which learn(D) chooses. Each is fitted to most of the sample and
// scored on the rest.
#pragma once

#include "runtime/learn/automatic/automatic.h"
#include "runtime/learn/gated_learner.h"
#include "runtime/learn/latent/search.h"
#include "runtime/learn/ngram_learner.h"

typedef enum { FAMILY_ANY, FAMILY_NGRAM, FAMILY_GATED, FAMILY_PFA, FAMILY_HMM } Family;

typedef struct {
    Family family;
    Latent *latent; // Only of a PFA or an HMM.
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
    AutomaticOptions options;
    Corpus whole;
    // Long words are cut into words of a piece each, so that even a single one can be divided.
    Sample *train_words, *held_words;
    Corpus train, held;
    bool has_long_words; // They hold most of the symbols.
    double work;         // For one search.
    Random random;
    VECTOR(Candidate) candidates;
    Candidate gated;                // From a short trial, if it has logarithms. It joins no mixture.
    bool converged[FAMILY_HMM + 1]; // Whether some search in that family ran out of moves.
    Family leader;                  // Of PFAs and HMMs, the one that did better in the first round.
} Contest;

// Divides the words, which are those of training_words(), and enters the n-gram models and a first round of
// searches. The later rounds are for the family that leads.
bool contest_start(Context *context, Contest *contest, const Sample *words, AutomaticOptions options);
bool contest_run_later_rounds(Context *context, Contest *contest);

// What the rest of the work affords on these words, which are counted.
GatedOptions contest_plan_gated(const Contest *contest, const Sample *words);

void contest_clear(Contest *contest);
DEFINE_SCOPED_VALUE(Contest, contest_clear)

// By the likelihood of the held-out words.
Candidate *best_candidate(const Contest *contest, Family family);
