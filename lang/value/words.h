// From the values that a user gives as words, samples and alphabets to the runtime's samples and names.
#pragma once

#include "lang/value/collections.h"
#include "runtime/model/sample_builder.h"

// Replaces `out` with the text, in NFC, of a value that names a state, a symbol or a key: a string, a word or
// a whole number. `what` is for the error, as in "a state".
bool read_name(Context *context, Value value, const char *what, Text *out);

// The names that a list gives, in its order. The same one twice is an error.
Names *read_names(Context *context, const List *list, const char *what);

// A list of symbols, a string of them, or the alphabet of a machine or sample.
Names *read_alphabet(Context *context, Value value);

// A sample from a sample, a list of words, a map from word to weight, or one word, which gives one row.
// With an alphabet, strings are read against it and the sample is numbered by it, any other symbols coming
// after its own. With NULL they are split as sample() does by default.
Sample *read_sample(Context *context, Value words, const Names *alphabet);

// The same against a machine's alphabet, with one warning if it lacks some of the symbols. For an n-gram
// model, <s> and </s> are taken off.
Sample *read_sample_for(Context *context, Value words, const Machine *machine);

// The same for prefixes. `*ended` gets an array, the caller's even after an error, of which rows had </s>.
Sample *read_prefixes_for(Context *context, Value words, const Machine *machine, bool **ended);

// The steps of read_sample(), for a caller that puts several parts in one sample. `label` may be NULL.
bool add_words(Context *context, SampleBuilder *builder, Value words, Split split, const char *label);
bool words_have_inner_space(Value words);

// For words that are split by default: one stray space changes what their symbols are.
void warn_of_stray_spaces(Context *context, Value words);

// After that split, whose rows come first in the sample: tells how quotes were read, and of tie bars cut.
void report_default_cut(Context *context, Value words, const Sample *sample, Split split);

// Of one word, a list or a map. Borrowed.
Value word_at(Value words, size_t index);

// The alphabet that all the words share, if none of them is a string; otherwise NULL. Borrowed.
const Names *own_alphabet(Value words);
