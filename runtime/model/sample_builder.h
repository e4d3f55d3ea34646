// Makes a sample row by row, and is the one place where text is cut into symbols.
//
//     SCOPED(SampleBuilder) builder = {.declared = alphabet_or_null};
//     ... sample_builder_add_text(context, &builder, text, length, split) &&
//         sample_builder_end_row(context, &builder, number_integer(1), NULL) ...
//     return sample_builder_finish(context, &builder);
#pragma once

#include "runtime/model/sample.h"

typedef enum {
    SPLIT_CHARS,    // Grapheme clusters; a space is a symbol too.
    SPLIT_SPACES,   // At white space.
    SPLIT_IPA,      // The segments of unicode_segment_length(); white space only separates.
    SPLIT_ALPHABET, // Against the declared alphabet: at white space if the text has any inside, unless the
                    // space is itself a symbol; otherwise by longest match. Quotes are as in the next.
    SPLIT_SHOWN,    // At white space, but for the quoted symbols of word_text.h. Against a declared alphabet,
                    // only where it has such symbols.
} Split;

typedef struct {
    // Optional and borrowed. Its symbols keep their numbers and any others are added after them, where the
    // caller can tell by the size of the sample's alphabet. Without it the alphabet is sorted.
    const Names *declared;

    Names *extended; // The alphabet so far, once a symbol has been added.
    IndexVector symbols;
    SizeVector starts;
    VECTOR(Number) weights;
    Names *label_names;
    IndexVector labels;
    Text normalized;
} SampleBuilder;

// "chars", "spaces" or "ipa"; anything else is an error.
bool split_from_name(Context *context, const char *name, Split *split);

// Whether white space stands between other characters. If any word has some, the default is to cut there.
bool has_inner_space(const char *text, size_t length);

// For symbols that were cut from text by default: warns if one is half of a segment such as t͡ʃ.
void warn_of_cut_tie(Context *context, const Names *alphabet);

// The number of a symbol in NFC, which is added if it is new; NO_INDEX after an error.
Symbol sample_builder_number(Context *context, SampleBuilder *builder, const char *text, size_t length);

// These two add to the current row, and normalise their text.
bool sample_builder_add_symbol(Context *context, SampleBuilder *builder, const char *text, size_t length);
bool sample_builder_add_text(Context *context, SampleBuilder *builder, const char *text, size_t length,
                             Split split);

// The weight is borrowed, and must be finite and not negative. The label may be NULL.
bool sample_builder_end_row(Context *context, SampleBuilder *builder, Number weight, const char *label);

// A whole row, numbered by the declared alphabet.
bool sample_builder_add_row(Context *context, SampleBuilder *builder, Word word, Number weight,
                            const char *label);

static inline size_t sample_builder_row_count(const SampleBuilder *builder) {
    return builder->starts.count > 0 ? builder->starts.count - 1 : 0;
}

// Uses the builder up; it must still be cleared.
Sample *sample_builder_finish(Context *context, SampleBuilder *builder);

void sample_builder_clear(SampleBuilder *builder);
DEFINE_SCOPED_VALUE(SampleBuilder, sample_builder_clear)

// Puts the rows of both in `*sample`. While nothing else shares it, it grows in place, in amortised time in
// the size of `more` unless that brings a new symbol. After a failure it is as it was.
bool sample_extend(Context *context, Sample **sample, const Sample *more);
