// `+` on strings, words, lists and samples.
#pragma once

#include "lang/value/collections.h"

static inline bool can_grow(Value value) {
    return is_text(value) || value.type == VALUE_LIST || value.type == VALUE_SAMPLE;
}

bool can_append(Value left, Value right);

// Puts `*left + right` in `*left`. While nothing else shares that, it takes amortised time in the size of
// `right` alone. After a failure `*left` is as it was.
bool append_value(Context *context, Value *left, Value right);
