// A model or a sample, made ready to be compared with another.
#pragma once

#include "runtime/measure/distances/terms.h"

// For the closed forms: the unknowns up to which a system is solved exactly and not refined, and the
// multiplications that stepping to a length may take.
enum { MAX_SOLVED_EXACTLY = 40, MAX_STEPS = 1000000000 };

typedef struct {
    Distribution given;
    size_t length;
    Symbol *shared; // For each of its symbols, the number in the alphabet of the comparison.
    Symbol *own;    // And back, or NO_INDEX.
    Number scale;   // Multiplies the given weights.

    Sample *words;       // All of its words, if they have been listed.
    Automaton *written;  // An explicit automaton with the given weights, unless that would be too large.
    bool is_written_out; // That has been tried.

    // Each word weighs `mass` times its probability in `process`. That is a stochastic model, or has no
    // states if the mass is 0, or is only trimmed if the side `is_signed`.
    Machine *process;
    Number mass;
    bool is_signed; // It has negative weights, and the mass is not known.
    bool may_leak;  // A walk may end in no word of the right length, so the mass is only an upper bound.
} Operand;

typedef struct {
    DistanceOptions options;
    Names *alphabet;
    Operand *sides[2];   // They may be one and the same.
    BriefWord missed;    // Once it is found, a word that the first side has and the second lacks.
    bool misses_nothing; // It is certain that there is none.
} Comparison;

// A sample gets its words and its mass. The rest is made only when it is needed.
bool side_open(Context *context, Operand *side, Distribution given, size_t length, const Names *alphabet);

// Expands a model, or makes a sample a prefix tree.
bool side_write_out(Context *context, Operand *side);

// Sets the process and the mass. With `unroll`, even an endless model is laid out position by position.
bool side_find_process(Context *context, Operand *side, bool unroll);

// Rescales it to mass 1.
void side_make_whole(Operand *side);

// The weight of each word, over any alphabet. Without `exact` they may be floats. With `stand_in`, a model's
// symbol for what it does not know is used, as by prob.
Number *side_weights(Context *context, const Operand *side, const Sample *words, bool exact, bool stand_in);

static inline Symbol side_symbol_for(const Operand *side, const Operand *other, Symbol symbol) {
    return symbol == END_OF_WORD ? symbol : side->own[other->shared[symbol]];
}

static inline bool comparison_has_missed(const Comparison *comparison) {
    return comparison->missed.text[0] != '\0';
}

void side_clear(Operand *side);
DEFINE_SCOPED_VALUE(Operand, side_clear)
