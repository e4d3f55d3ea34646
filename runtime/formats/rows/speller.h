// Writes the words of a sample as text that is cut into the same symbols when it is read.
#pragma once

#include "runtime/model/sample.h"

// Start one as `SCOPED(Speller) speller = {sample};`.
typedef struct {
    const Sample *sample;
    bool spaced;
    const char *split; // The option that reading needs, or NULL if the default is right.
    Text word;
} Speller;

// Fails if no split would give the symbols back.
bool speller_start(Context *context, Speller *speller);

// Puts the row's text into `speller->word`.
bool speller_spell(Context *context, Speller *speller, size_t row);

// Warns if reading needs an option.
void speller_finish(Context *context, const Speller *speller);

void speller_clear(Speller *speller);
DEFINE_SCOPED_VALUE(Speller, speller_clear)
