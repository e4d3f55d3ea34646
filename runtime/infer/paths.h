// The paths that spell a word, in an explicit automaton or an HMM. A path has one state more than the word
// has symbols, plus one for each ε-transition; in an HMM it has one state a symbol, and the silent ones.
#pragma once

#include "runtime/model/machine.h"

typedef struct {
    IndexVector states; // Of all paths, end to end.
    SizeVector ends;
    VECTOR(Number) weights;
    size_t tie_count; // How many of viterbi()'s are no better than another path.
} Paths;

// Adds a path whose weight is borrowed. The states are those of the trellis, so an HMM's first comes twice
// unless it is silent.
bool paths_add(Context *context, Paths *paths, const Machine *machine, const State *states, size_t count,
               Number weight);
void paths_clear(Paths *paths);
DEFINE_SCOPED_VALUE(Paths, paths_clear)

// An HMM that never stops has no state to show for the empty word, so that has one path, whichever state
// would come first.
bool is_empty_hmm_word(const Machine *machine, Word word);

// The heaviest path, or none. No weight may be negative. Ties go to the earlier state, from the end
// backwards.
bool viterbi(Context *context, const Machine *model, Word word, bool exact, Paths *best);

typedef enum { ROUTE_NONE, ROUTE_STUCK, ROUTE_NOT_FINAL, ROUTE_COMPLETE } RouteEnd;

typedef struct {
    RouteEnd end;
    size_t length;       // In states.
    IndexVector keys;    // The machine's key for each state.
    IndexVector symbols; // What each step reads, or EPSILON. In an HMM, what each state emits, if anything.
    Number weight;
    bool is_tied;
} Route;

// The same path for a drawing, in any machine and without expanding it; in an acceptor, the first accepting
// one. A deterministic automaton that gives the word no weight still shows how far it got, and a model that
// never stops is asked about the word as a prefix.
bool find_route(Context *context, const Machine *machine, Word word, Route *route);
void route_clear(Route *route);
DEFINE_SCOPED_VALUE(Route, route_clear)

// Every accepting path, in the order of their states, but for those that go round a cycle of ε-transitions.
// More than 100,000 is an error.
bool all_paths(Context *context, const Machine *machine, Word word, Paths *paths);
