// The maximum likelihood of a product of DFAs (Shibata and Heinz 2019), by a damped Newton method whose steps
// come from preconditioned conjugate gradients. The loss is convex, so the residual proves the result: it is
// the largest difference, over every visited state and event, between the relative frequency in the sample
// and the product's mean probability, with the penalty's term.
#pragma once

#include "runtime/learn/classes/structure.h"

#define FIT_TOLERANCE 1e-6

typedef struct ProductFit ProductFit;

typedef struct {
    double loglik, residual;
    FloatVector history; // The log-likelihood at the start and after each step. It belongs to the fit.
    const char *stopped;
} FitResult;

// It starts from uniform factors, and borrows the traced structure. Unless it will be `penalised`, an event
// that a visited state never saw has a probability of exactly 0.
ProductFit *fit_create(Context *context, Structure *structure, bool penalised);

// Sends a note, with the way out, if the fit is likely to take minutes.
void fit_note_if_slow(Context *context, const ProductFit *fit);

// Goes on from where the fit stands until the residual is within the tolerance, or nothing more is gained.
// The penalty is λ in λ/2 times the sum of the squared log-parameters.
bool fit_run(Context *context, ProductFit *fit, double penalty, double tolerance, FitResult *result);

Machine *fit_machine(Context *context, ProductFit *fit);

void fit_free(ProductFit *fit);
DEFINE_SCOPED(ProductFit, fit_free)
