// Questions about a transducer as a channel: what comes out of it, and what went in.
#pragma once

#include "runtime/model/sample.h"
#include "runtime/model/transducer.h"

// What the transducer writes for the words of `source`. A distribution has its weights pushed, which makes it
// a PFA, unless it is so large that its sum would take long.
Automaton *channel_apply(Context *context, const Automaton *transducer, const Automaton *source);

// The PFA of the inputs, in proportion to the prior's weight times the channel's for giving a word of
// `observed`.
Machine *channel_decode(Context *context, const Automaton *prior, const Automaton *channel,
                        const Automaton *observed);

// The best path that reads x and writes y, which are numbered by the transducer's tapes. For each of its arcs
// `steps` gets an input and an output, either of which may be EPSILON. The weight is 0 if there is none, and
// owned.
bool channel_align(Context *context, const Automaton *transducer, Word x, const Automaton *y,
                   IndexVector *steps, Number *weight);
