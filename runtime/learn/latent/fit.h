// Expectation-maximisation on a Latent: online (Liang and Klein's stepwise EM), or in whole passes.
#pragma once

#include "runtime/learn/latent/beam.h"

// Cheeseman and Stutz's bound on the marginal likelihood charges far too much for states that the words leave
// uncertain, and so prefers models that predict worse. This share of its charge is about 2 nats a parameter.
#define OCCAM_SHARE 0.3

typedef struct {
    double loglik;
    double evidence; // The log-likelihood, less that charge.
    double pass_work;
} LatentScore;

// Work ends when either is used up. Neither is a time, so a result does not depend on the machine or its
// load.
typedef struct {
    double steps; // Symbols read.
    double work;  // As the beam counts it.
} Budget;

// The counts stay scaled to all the copies.
bool latent_fit_online(Context *context, Latent *latent, Beam *beam, const Pieces *copies, Budget budget);

// One pass or more, with momentum and a discount, until one gains less evidence than `tolerance`.
// It fits the prior too, and leaves the weights fresh.
bool latent_converge(Context *context, Latent *latent, Beam *beam, const Pieces *pieces, Budget budget,
                     double tolerance, LatentScore *fit);

// Scores with a wide beam. `logs` is optional, and gets the logarithm of each piece's probability.
bool latent_score(Context *context, const Latent *latent, Beam *beam, const Pieces *pieces, double *logs,
                  double *loglik);

// The likeliest of `count` random models, after a short run of online EM on each.
Latent *latent_best_start(Context *context, const Corpus *corpus, uint32_t states, bool tied, size_t count,
                          uint64_t seed);

// Goes on fitting to a few more pieces, while the counts that the model has stand for all the others.
// It leaves the weights fresh.
bool latent_fit_extra(Context *context, Latent *latent, Beam *beam, const Pieces *extra, Budget budget);

// Passes that hold back the transitions with counts below about `discount`. Many models give the words the
// same probabilities, and this drifts towards one with few arcs.
bool latent_sparsify(Context *context, Latent *latent, Beam *beam, const Pieces *pieces, Budget budget,
                     double discount);
