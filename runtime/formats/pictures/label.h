// The lines of text on a state or an arrow.
#pragma once

#include "runtime/base/vector.h"
#include "runtime/formats/pictures/legible.h"
#include "runtime/model/word.h"

// It reads "text : weight", or just the one that is not empty.
typedef struct {
    char *text;
    BriefNumber weight;
    bool is_lit, is_exact;
    bool is_lossy; // The weight or a symbol cannot be read back from it.
    Symbol first_symbol;
} Line;

typedef VECTOR(Line) Label;

// The weight may be NULL.
bool label_add(Context *context, Label *label, const Text *text, const Number *weight, bool is_lit);
void label_clear(Label *label);

// Whether a weight is shown as n/d; and showing every exact one so, where that is short.
bool label_has_fraction(const Label *label);
void label_use_fractions(Label *label);

void line_append(Text *out, const Line *line);

// In columns.
size_t line_width(const Line *line);
size_t label_width(const Label *label);

typedef struct {
    Symbol symbol;
    Number weight; // Borrowed.
    bool is_lit;
} Entry;

typedef VECTOR(Entry) Entries;

typedef struct {
    const Names *alphabet;
    const char *prefix; // Of each line.
    bool shows_weights;
    size_t max_lines;
} EntryStyle;

// Symbols of equal weight share a line. If there are too many lines, those that are lit and then the heaviest
// stay, and a last one counts the rest. The entries are reordered.
bool label_add_entries(Context *context, Label *label, Entries *entries, EntryStyle style);
