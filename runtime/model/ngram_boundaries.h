// Text for n-gram models often marks where a word starts and ends, by <s> and </s>. The models have both
// boundaries already, so the marks are taken off. One may be repeated, as padding, or be cut into characters.
#pragma once

#include "runtime/model/ngram.h"
#include "runtime/model/sample.h"

// The sample to learn from, whose alphabet has neither mark. A mark inside a row cuts it in two, with a
// warning.
Sample *sample_without_boundaries(Context *context, const Sample *sample);

// The same rows for scoring, from a sample that is numbered by the model's alphabet. A mark that the model
// has as a symbol stays one. `ended` is optional, and gets for each row whether it had </s>.
Sample *sample_within_boundaries(Context *context, const Sample *sample, const Machine *model, bool *ended);
