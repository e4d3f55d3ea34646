// An automaton literal while it is evaluated: what literal.c builds and literal_errors.c explains.
#pragma once

#include "lang/eval/frame.h"
#include "runtime/model/builder.h"

typedef struct {
    Frame *frame;
    Context *context;
    const Node *node;
    Names *states, *alphabet;
    uint32_t declared_states, declared_symbols; // They come first.
    Builder arcs;                               // In an HMM, its transitions.
    Builder emissions;                          // Only in an HMM.
    KeyTable seen;                              // Only in an HMM: its transitions and emissions so far.
    IndexVector borrowers;                      // The emissions that have the weight of the next.
    IndexVector silent_states;
    bool is_unnormalized;
    Text label; // The one last read.
    const Node *weight_node;
    Number weight; // The value of `weight_node`, which neighbouring arcs may share.
} Literal;

static inline bool is_hidden_markov(const Literal *literal) {
    return literal->node->family >= LITERAL_HMM;
}

// False, with the error set and placed, if this family of literal has no such line.
bool check_fact(Literal *literal, const Fact *fact);

// Places an error of the builders, which names states and arcs, in the source.
void locate_builder_error(Literal *literal);

// Once the builders are filled, and before they are finished. False after an error.
bool warn_of_slips(Literal *literal);

// Where a state is named, if possible as the source of an arc.
Span find_mention(Literal *literal, State state);

// The span of the keyword.
Span literal_keyword_span(const Literal *literal);

// From the first of a fact's labels to the last.
Span fact_span(const Fact *fact);
