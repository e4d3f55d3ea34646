// Learns a weighted automaton from the singular value decomposition of a Hankel matrix, with no search and no
// local optimum (Balle, Carreras, Luque and Quattoni 2014). The cell for u and v is how often uv occurs
// inside a word. Rows and columns are scaled by the roots of their frequencies, which evens out the noise.
//
// The result is no distribution: a word may get a negative weight, and the mass is only near 1.
// The time is linear in the sample, plus the rank times the square of the basis.
#pragma once

#include "runtime/learn/learner.h"

enum { SPECTRAL_MAX_RANK = 256, SPECTRAL_MAX_BASIS = 4096 };

// Zeros are the defaults.
typedef struct {
    size_t rank;  // The states. By default, as many as there are singular values above the sampling noise.
    size_t basis; // The most rows, and the most columns.
} SpectralOptions;

bool check_spectral_options(Context *context, const SpectralOptions *options);
Machine *learn_spectral(Context *context, const Sample *sample, const SpectralOptions *options);
