// An ordered list of rows: a word, a weight and perhaps a label. Immutable and reference-counted.
// Make one with sample_builder.h.
#pragma once

#include "runtime/base/number.h"
#include "runtime/model/word.h"

// The label of the rows that the learners of distributions skip.
#define NEGATIVE_LABEL "-"

typedef struct {
    atomic_size_t references;
    Names *alphabet;
    size_t count;
    size_t *starts; // Row i is symbols[starts[i]] to symbols[starts[i + 1] - 1].
    Symbol *symbols;
    Number *weights;    // None is negative. NULL if all are an exact 1.
    Names *label_names; // NULL, as is `labels`, if no row has a label.
    uint32_t *labels;   // NO_INDEX in a row without one.
    // Only in a sample of steps, whose rows each stand for their last step alone: whether that is the stop.
    bool *ends_in_stop;
} Sample;

// Both accept NULL.
Sample *sample_retain(const Sample *sample);
void sample_release(Sample *sample);
DEFINE_SCOPED(Sample, sample_release)

static inline Word sample_word(const Sample *sample, size_t row) {
    return (Word){sample->symbols + sample->starts[row], sample->starts[row + 1] - sample->starts[row]};
}

// Borrowed.
static inline Number sample_weight(const Sample *sample, size_t row) {
    return sample->weights ? sample->weights[row] : number_integer(1);
}

// NULL in a row without one.
static inline const char *sample_label(const Sample *sample, size_t row) {
    bool labelled = sample->labels && sample->labels[row] != NO_INDEX;
    return labelled ? names_text(sample->label_names, sample->labels[row]) : NULL;
}

// The positions of a row that count, of which the one after the last symbol is the stop.
typedef struct {
    size_t first, last;
} CountedSteps;

static inline CountedSteps sample_steps(const Sample *sample, size_t row) {
    size_t last = sample_word(sample, row).length - (sample->ends_in_stop && !sample->ends_in_stop[row]);
    return (CountedSteps){sample->ends_in_stop ? last : 0, last};
}

// The symbols of all rows together, whatever their weights.
static inline size_t sample_symbol_count(const Sample *sample) {
    return sample->starts[sample->count];
}

bool sample_is_negative(const Sample *sample, size_t row);
Number sample_total_weight(const Sample *sample);

// The same rows numbered by another alphabet, such as a model's. The symbols that it lacks and that some
// row uses are added after its own.
Sample *sample_over(Context *context, const Sample *sample, const Names *alphabet);

// The given rows, in that order, over the same alphabet.
Sample *sample_select(Context *context, const Sample *sample, const uint32_t *rows, size_t count);

// The rows of both, over the union of their alphabets.
Sample *sample_concatenate(Context *context, const Sample *a, const Sample *b);
Sample *sample_concatenate_all(Context *context, const Sample *const *samples, size_t count);

// What a learner of distributions sees: each distinct word once, in order of first appearance, with its
// total weight and no label. Negative rows and rows of weight 0 are left out.
Sample *sample_distinct(Context *context, const Sample *sample);
