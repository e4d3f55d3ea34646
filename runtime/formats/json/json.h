// Machines and samples as JSON, in the layout that docs/formats.md gives.
// Version 1 is fixed: a later program may add members, which this one passes over, but not change these.
#pragma once

#include "runtime/formats/line_reader.h"
#include "runtime/formats/output_file.h"
#include "runtime/model/machine.h"
#include "runtime/model/sample.h"

// Version 2 is written only where 1 will not do: for what a reader of 1 does not know, such as a weighted
// ε-transition.
enum { JSON_VERSION = 2 };

typedef enum { JSON_LAYOUT_OTHER, JSON_LAYOUT_OURS, JSON_LAYOUT_HMMLEARN } JsonLayout;

// `matrices` gets the places of the three that hmmlearn has.
enum { HMMLEARN_MATRICES = 3 };
JsonLayout find_json_layout(Context *context, const LineReader *lines, const char **matrices);

// Sets one of the two.
bool read_our_json(Context *context, const LineReader *lines, Machine **machine, Sample **sample);

bool write_machine_json(Context *context, OutputFile *output, const Machine *machine);
bool write_sample_json(Context *context, OutputFile *output, const Sample *sample);

// In quotes, with escapes, and with U+FFFD for each byte that is not UTF-8.
void append_json_string(Text *out, Slice string);

// The same, but only the characters in `lettered` have short escapes such as \n.
void append_json_escaped(Text *out, Slice string, const char *lettered);

// A finite float, with a point or an exponent so that it reads back as one.
void append_json_float(Text *out, Number number);
