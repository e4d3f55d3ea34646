// How words act on the states of a language's minimal complete DFA. Symbols that act alike count as one
// letter, which changes no class of the subregular hierarchy.
#pragma once

#include "runtime/algebra/trail.h"
#include "runtime/model/automaton.h"

// The start is state 0.
typedef struct {
    Automaton *dfa;
    uint32_t states;
    State dead;          // NO_INDEX if every prefix can be finished.
    IndexVector letters; // The first symbol that acts in each way.
    KeyTable moves;      // For each letter, the target of each state.
    uint32_t *letter_of; // For each symbol.
} StateAction;

bool action_find(Context *context, const Automaton *acceptor, StateAction *action);
void action_clear(StateAction *action);
DEFINE_SCOPED_VALUE(StateAction, action_clear)

static inline State action_move(const StateAction *action, State state, uint32_t letter) {
    return ((const State *)action->moves.bytes.items)[(size_t)letter * action->states + state];
}

// Whether the letter moves no state, and so is on no tier.
bool action_is_neutral(const StateAction *action, uint32_t letter);

typedef struct {
    State left, right;
} StatePair;

typedef enum { PAIR_OPEN, PAIR_GOAL, PAIR_CLOSED } PairVerdict;

// A breadth-first search of the pairs of states that one word leads to. One that is all zeros, but for its
// first four members, is ready for its starts.
typedef struct PairSearch {
    const StateAction *action;
    PairVerdict (*judge)(const struct PairSearch *search, StatePair pair);
    const void *data;
    bool skips_neutral;

    KeyTable pairs;
    Trail trail;
    uint32_t start; // The one from which the goal was reached, by its place among the distinct starts.
} PairSearch;

bool pair_search_add(Context *context, PairSearch *search, StatePair start);

// Finds a shortest word of letters, but not the empty one, that leads from a start to a goal.
bool pair_search_run(Context *context, PairSearch *search, Witness *word);

void pair_search_clear(PairSearch *search);
DEFINE_SCOPED_VALUE(PairSearch, pair_search_clear)

// The same from one pair to another. With equal halves that is a path between two states.
bool word_between(Context *context, const StateAction *action, StatePair from, StatePair to, Witness *word);

// A word that leads the pair back to itself; with `on_tier`, one without neutral letters.
bool word_round(Context *context, const StateAction *action, StatePair pair, bool on_tier, Witness *word);

// A shortest word from the start, which may be the empty one.
bool word_to(Context *context, const StateAction *action, State state, Witness *word);
