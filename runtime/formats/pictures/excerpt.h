// The part of an automaton or an n-gram model that a drawing has room for.
//
// It grows from the starts, always by the state that a walk through the states so far is likeliest to enter,
// so it hangs together. Weights count by their size within their row, so acceptors and weighted automata are
// treated as random walks. Only the rows of the chosen states are read: an n-gram model is not expanded.
#pragma once

#include "runtime/model/automaton.h"

typedef struct {
    Symbol symbol;
    State target;
    Number weight;
} Move;

typedef struct {
    State state;
    Number start, stop;
    VECTOR(Move) moves; // By target.
} ExcerptState;

// All the moves from one state to another.
typedef struct {
    uint32_t source, target; // Positions in `states`.
    const Move *moves;
    size_t count;
    double flow;
} ExcerptArrow;

typedef struct {
    VECTOR(ExcerptState) states; // In the machine's order.
    VECTOR(ExcerptArrow) arrows; // By source and then by target.
    size_t arrows_between;       // How many join these states, shown or not.
    bool lacks_states;
} Excerpt;

typedef struct {
    size_t max_states, max_arrows;
    size_t max_arrows_in_part; // The limit once some states are left out.
    // The states of a path, `stride` apart. It is kept first, arrows and all.
    const State *path;
    size_t path_length, stride;
} ExcerptOptions;

bool make_excerpt(Context *context, const Machine *machine, ExcerptOptions options, Excerpt *excerpt);

// The position of a state in `states`, or of the arrow between two positions; NO_INDEX if it was left out.
uint32_t excerpt_find_state(const Excerpt *excerpt, State state);
uint32_t excerpt_find_arrow(const Excerpt *excerpt, uint32_t source, uint32_t target);

void excerpt_clear(Excerpt *excerpt);
DEFINE_SCOPED_VALUE(Excerpt, excerpt_clear)
