// A transducer is an automaton whose symbols are pairs of an input and an output, either of which may be ε.
// So what only copies symbols, such as trimming, the rational operations and drawing, serves it unchanged. A
// pair is named as it is shown: `a:b`, `a:ε`, or just `a` if it copies. A side that could be misread there is
// in double quotes. ε:ε is EPSILON.
#pragma once

#include "runtime/model/automaton.h"

static inline bool is_transducer(const Machine *machine) {
    return machine->alphabet->has_pairs;
}

// An alphabet with no pair yet.
Names *pairs_create(Context *context);

// The number of the pair, which is added if it is new; NO_INDEX after an error. "" is ε.
Symbol pairs_add(Context *context, Names *pairs, const char *input, const char *output);

typedef enum { TAPE_INPUT, TAPE_OUTPUT } TapeSide;

// Replaces `out` with one side of a pair, or of EPSILON, and lends its text.
const char *pair_side(Text *out, const Names *pairs, Symbol pair, TapeSide side);

// One side of an automaton's arcs. Both sides of what is no transducer are its own symbols.
struct Tape {
    Names *alphabet;
    Symbol *of_pair; // NULL, as is `arcs`, in what is no transducer.
    // In the place of each state's arcs, those arcs in the order of this side, with ε last; and their symbols
    // here.
    uint32_t *arcs;
    Symbol *symbols;
};

// Borrowed. A transducer remembers its tapes, so only one thread may ask.
bool tape_find(Context *context, const Automaton *automaton, TapeSide side, Tape *tape);

void tapes_free(Tape *tapes);

static inline Symbol tape_symbol(const Tape *tape, Symbol pair) {
    return tape->of_pair && pair != EPSILON ? tape->of_pair[pair] : pair;
}

static inline uint32_t tape_arc(const Tape *tape, uint32_t place) {
    return tape->arcs ? tape->arcs[place] : place;
}

// The first place in the range whose symbol is not less than the given one.
static inline uint32_t tape_seek(const Tape *tape, ArcRange range, Symbol symbol) {
    while (range.begin < range.end) {
        uint32_t middle = range.begin + (range.end - range.begin) / 2;
        if (tape->symbols[middle] < symbol)
            range.begin = middle + 1;
        else
            range.end = middle;
    }
    return range.begin;
}
