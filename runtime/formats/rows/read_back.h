// Checks a word list or CSV before it is saved, by reading it as load() would. The reader guesses at much,
// and a writer that foresaw each guess would have to repeat them all.
#pragma once

#include "runtime/formats/format.h"
#include "runtime/formats/output_file.h"
#include "runtime/formats/rows/speller.h"

// From worst to best.
typedef enum { BACK_CHANGED, BACK_WITH_FORMAT, BACK_SAME } ReadBack;

// How `text` comes back under the output's name, with the split that the speller asks for. Linear time.
ReadBack read_back(Context *context, const OutputFile *output, const Text *text, Format format,
                   const Speller *speller);

// Appends `text` to the output, and warns of the options that loading needs. Fails if none would do.
bool deliver_rows(Context *context, OutputFile *output, const Text *text, Format format,
                  const Speller *speller, ReadBack back);
