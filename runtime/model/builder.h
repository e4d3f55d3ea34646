// Collects starts, arcs and finals in any order, and makes the automaton. Time is linear in the arcs, plus
// a sort within each row that did not arrive in order.
//
//     SCOPED(Builder) builder = {.weights = WEIGHTS_EXACT};
//     if (!builder_add_start(context, &builder, 0, one) || !builder_add_arc(context, &builder, 0, a, 1,
//     half))
//         return NULL;
//     return builder_finish(context, &builder, alphabet);
#pragma once

#include "runtime/model/automaton.h"

// WEIGHTS_NONE builds an acceptor, which asks of a weight only whether it is 0. One float among exact
// weights makes them all floats.
typedef enum { WEIGHTS_NONE, WEIGHTS_EXACT, WEIGHTS_FLOAT } WeightKind;

// What builder_finish() checks. Its error then has `state`, `arc` and `other_arc` set where they apply;
// an error about the starts has none of them.
typedef enum { PROMISE_NOTHING, PROMISE_DFA, PROMISE_PFA } Promise;

typedef struct {
    State source;
    Symbol symbol;
    State target;
} ArcEnds;

typedef struct {
    VECTOR(ArcEnds) ends;
    VECTOR(Number) weights; // Empty in an acceptor.
} ArcList;

typedef struct {
    // Set by the caller.
    WeightKind weights;
    Promise promise;
    // A result is a PFA only if its float rows sum to 1 as well as those of its operands did, whose slack
    // adds up here. With `is_typed`, or a promise of a PFA, TYPED_SLACK is allowed instead.
    double slack;
    bool is_typed;
    bool rejects_repeats; // Otherwise the weights of a repeated arc, start or final add up.
    Names *state_names;   // Optional, and owned by the builder. It then has a name for every state.
    uint32_t state_count; // Grows to cover every state that is mentioned; raise it to add others.

    ArcList arcs, starts, finals;
} Builder;

static inline WeightKind weight_kind_of(const Machine *machine) {
    if (machine->is_acceptor)
        return WEIGHTS_NONE;
    return machine->is_exact ? WEIGHTS_EXACT : WEIGHTS_FLOAT;
}

// What a result made of both needs: an acceptor only from two, and floats if either has them.
static inline WeightKind weight_kind_of_both(const Machine *a, const Machine *b) {
    return weight_kind_of(a) > weight_kind_of(b) ? weight_kind_of(a) : weight_kind_of(b);
}

// Weights are borrowed, and one of 0 adds only the states. These check the state limit and the alarm, so a
// loop around them needs no checks of its own.
bool builder_add_start(Context *context, Builder *builder, State state, Number weight);
bool builder_add_final(Context *context, Builder *builder, State state, Number weight);
bool builder_add_arc(Context *context, Builder *builder, State source, Symbol symbol, State target,
                     Number weight);

// For a caller that numbered the symbols as it met them in `alphabet`: renumbers the arcs, and gives the
// sorted alphabet to finish with.
Names *builder_sort_alphabet(Context *context, Builder *builder, const Names *alphabet);

// Uses the builder up; it must still be cleared.
Automaton *builder_finish(Context *context, Builder *builder, const Names *alphabet);

void builder_clear(Builder *builder);
DEFINE_SCOPED_VALUE(Builder, builder_clear)
