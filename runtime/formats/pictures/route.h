// The path of a word that a drawing highlights: the best one, or in an acceptor the first accepting one.
// A deterministic machine that gives the word no weight still shows how far it got. Compact machines are
// not expanded. Time is the word's length times the arcs that it can reach.
#pragma once

#include "runtime/base/number.h"
#include "runtime/model/machine.h"

typedef enum { ROUTE_NONE, ROUTE_STUCK, ROUTE_NOT_FINAL, ROUTE_COMPLETE } RouteEnd;

typedef struct {
    RouteEnd end;
    size_t length;       // In states.
    IndexVector keys;    // The machine's key for each state.
    IndexVector symbols; // What each step reads, or EMPTY_MOVE. In an HMM, what each state emits.
    Number weight;
} Route;

bool find_route(Context *context, const Machine *machine, Word word, Route *route);
void route_clear(Route *route);
DEFINE_SCOPED_VALUE(Route, route_clear)
