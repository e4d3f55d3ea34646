// The candidates among which learn(D) chooses. Each is fitted to most of the sample and scored on the rest.
#pragma once

#include "runtime/learn/latent/search.h"
#include "runtime/learn/ngram_learner.h"

typedef struct {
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
    Sample *kept_words, *held_words;
    Corpus kept, held;
    bool has_long_words; // They hold most of the symbols.
    double work;         // For one search.
    Random random;
    VECTOR(Candidate) candidates;
    bool settled[2]; // Whether some search for a PFA, and for an HMM, ran out of moves.
    bool tied_leads; // Whether HMMs did better than PFAs in the first round.
} Contest;

// Divides the words, which are those of training_words(), and enters every candidate.
bool contest_run(Context *context, Contest *contest, const Sample *words, double effort, uint64_t seed);

void contest_clear(Contest *contest);
DEFINE_SCOPED_VALUE(Contest, contest_clear)

// As in "PFA of 12 states" or "ngram(3)".
void candidate_describe(Text *text, const Candidate *candidate);
