// Thompson's construction, as Aho, Sethi and Ullman draw it.
#pragma once

#include "runtime/algebra/regex/parse.h"
#include "runtime/model/builder.h"

// Each part has one start that no arc enters and one final state that no arc leaves, and a sequence makes one
// state of the two where its parts meet. States are numbered from left to right.
bool thompson_build(Context *context, Builder *builder, const RegexTree *tree, bool is_textbook);
