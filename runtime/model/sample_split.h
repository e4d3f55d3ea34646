// Random splits of a sample for testing a model on words that it has not seen. The rows are shuffled, and a
// whole-number weight splits like that many rows. Each part keeps the alphabet.
#pragma once

#include "runtime/model/sample.h"

// `test_share` is in 0 to 1. If it is neither, and there are two rows or more, each part gets at least one.
bool sample_holdout(Context *context, const Sample *sample, double test_share, Random *random, Sample **train,
                    Sample **test);

// Fold `index` of `count`. The same state of `random` for every index makes the test parts a partition.
bool sample_fold(Context *context, const Sample *sample, size_t index, size_t count, Random random,
                 Sample **train, Sample **test);
