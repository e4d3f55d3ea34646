// One side of a distance: a model, or a sample that stands for its relative frequencies.
#pragma once

#include "runtime/model/automaton.h"
#include "runtime/model/sample.h"

// Just one of the two is set. Both are borrowed.
typedef struct {
    const Machine *model;
    const Sample *sample;
} Distribution;

static inline const Names *distribution_alphabet(Distribution distribution) {
    return distribution.model ? distribution.model->alphabet : distribution.sample->alphabet;
}

// Each distinct word of the sample once, weighted by its relative frequency. With a length, only the words
// of that length, which keep their share of the whole. It is an error if there is no word to count.
Sample *relative_frequencies(Context *context, const Sample *sample, size_t length);

// False, with the error set, if the model is endless and there is no length. `name` is that of the distance.
bool check_has_words(Context *context, Distribution distribution, size_t length, const char *name);

// The weight of each word of `words`, which may have any alphabet. An endless model gives that of the prefix.
Number *distribution_weights(Context *context, Distribution distribution, const Sample *words);
