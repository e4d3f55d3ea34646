// What a drawing of a machine shows, before it has a layout or a file format.
#pragma once

#include "runtime/formats/pictures/label.h"
#include "runtime/model/machine.h"

typedef struct {
    Label label;     // The name, and then any stopping weight.
    Label start;     // On the arrow that marks a start.
    Label emissions; // Only in an HMM that emits in its states.
    bool is_start, is_final, is_silent, is_lit, starts_path;
} DiagramState;

typedef struct {
    uint32_t source, target;
    Label label;
    bool is_lit;
} DiagramArrow;

// A machine, or one factor of a product. No two arrows have the same ends.
typedef struct {
    VECTOR(DiagramState) states;
    VECTOR(DiagramArrow) arrows;
    Label title;
} DiagramPanel;

typedef struct {
    VECTOR(DiagramPanel) panels;
    Label caption;
    bool is_chain, is_unnormalized, is_transducer; // Which nothing in the picture shows.
    bool uses_fractions;                           // Even where a decimal would do.
} Diagram;

enum { USUAL_DRAWN_STATES = 25 };

typedef struct {
    size_t max_states; // Of each panel. The other limits follow from it, and SIZE_MAX lifts them all.
    // A word whose path is highlighted, or NULL. Its alphabet starts with the machine's.
    const Word *word;
    const Names *word_alphabet;
} DiagramOptions;

// What is left out is said in the caption and in a note.
bool make_diagram(Context *context, const Machine *machine, DiagramOptions options, Diagram *diagram);
void diagram_clear(Diagram *diagram);
DEFINE_SCOPED_VALUE(Diagram, diagram_clear)
