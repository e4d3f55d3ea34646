// One DFA of a class, built only as far as a sample visits it, with the sample's counts.
//
// A rule says how the DFA moves between keys; a state is made when a word first reaches its key. A factor
// reads values, which are the symbols themselves unless it sees them through a feature. An event is a value
// or, one past the last value, stopping.
#pragma once

#include "runtime/learn/classes/class.h"
#include "runtime/model/builder.h"
#include "runtime/model/sample.h"

typedef struct {
    Names *values;
    Symbol *value_of; // For each symbol of the alphabet; NULL if the values are the symbols.
    const char *feature;
} View;

static inline uint32_t view_stop(const View *view) {
    return names_count(view->values);
}

static inline uint32_t view_value(const View *view, Symbol symbol) {
    return view->value_of ? view->value_of[symbol] : symbol;
}

// The same where `stop` is the symbol that stands for stopping.
static inline uint32_t view_event(const View *view, Symbol symbol, Symbol stop) {
    return symbol == stop ? view_stop(view) : view_value(view, symbol);
}

typedef struct Factor Factor;

// Every key starts with a stage and a detail, which mean what the rule likes; what it remembers follows.
// States are ordered by those two, then by the length of the key, then by the rest.
enum { KEY_STAGE, KEY_DETAIL, KEY_HEAD };

typedef struct {
    // Changes the key to the one after the value, which is allowed there.
    bool (*move)(Context *context, Factor *factor, IndexVector *key, uint32_t value);
    // Optional. Changes the key of a state that the sample never visited to one that forgets whatever cannot
    // matter for coming back to a visited state, so that few such states are needed.
    bool (*back_off)(Context *context, Factor *factor, State source, IndexVector *key);
    void (*append_name)(Text *text, const Factor *factor, Word key);
    // Optional. Estimates from below the states that backing off leaves, where they can be far more than
    // those visited.
    bool (*estimate_states)(Context *context, Factor *factor, double *count);
} FactorRule;

extern const FactorRule dfa_rule;         // Follows `dfa`.
extern const FactorRule pattern_rule;     // Waits for `blocks`, then remembers the last symbols on `tier`.
extern const FactorRule subsequence_rule; // Remembers every subsequence of up to `memory` symbols.

// An event that the sample takes in a state.
typedef struct {
    State source, target;
    uint32_t event;
    Number count;
} Step;

struct Factor {
    const FactorRule *rule;
    const View *view;
    const ClassTerm *term;
    Automaton *dfa;   // Trim, and over the values.
    uint32_t memory;  // How many symbols a state remembers.
    const bool *tier; // For each value, whether it is on the tier; NULL if all are.
    Word blocks;      // Each is its length and then its values.
    KeyTable pieces;  // The rule's own.

    // For the subsequence rule: the states where a word ends that hold each piece, and those that hold all
    // the pieces of the state that was last asked about.
    IndexVector *holders;
    IndexVector supersets;
    uint64_t *sketches; // For each visited state, a bit for each piece, modulo 64.
    State subset;

    KeyTable states;  // The start is 0, and the visited ones come first, in order of arrival.
    uint32_t visited; // 0 until the factor is traced.
    VECTOR(Step) steps;
    const Step **by_state;
    uint32_t *rows; // The steps of state q are by_state[rows[q]] to by_state[rows[q + 1] - 1].

    // Finding a step: a full table for the first states, and a hash table for the rest.
    IndexVector near_steps;
    KeyTable far_events;
    IndexVector far_steps;
};

// Goes through pointers to the steps of the states from `first` up to `end`.
#define FOR_EACH_STEP(step, factor, first, end)                                                              \
    for (const Step **(step) = (factor)->by_state + (factor)->rows[first];                                   \
         (step) < (factor)->by_state + (factor)->rows[end]; (step)++)

void factor_clear(Factor *factor);

static inline Word factor_key(const Factor *factor, State state) {
    return key_table_word(&factor->states, state);
}

bool factor_add_start(Context *context, Factor *factor);

// Only a DFA of the user's forbids anything.
bool factor_allows(const Factor *factor, State state, uint32_t event);

// The state after an allowed value, which is made if it is new; NO_INDEX after an error. `key` is scratch.
State factor_follow(Context *context, Factor *factor, State state, uint32_t value, IndexVector *key);

// Runs the words through the factor and counts its steps. A word that it rejects is an error.
bool factor_trace(Context *context, Factor *factor, const Sample *words);

// The position in `steps`, or NO_INDEX if the sample never takes the event there.
static inline uint32_t factor_find_step(const Factor *factor, State state, uint32_t event) {
    size_t width = (size_t)view_stop(factor->view) + 1;
    if (state * width < factor->near_steps.count)
        return factor->near_steps.items[state * width + event];
    uint32_t found = key_table_find(&factor->far_events, (uint32_t[]){state, event}, 2 * sizeof event);
    return found == NO_INDEX ? NO_INDEX : factor->far_steps.items[found];
}

// The states in the order of their keys.
State *factor_sorted_states(Context *context, const Factor *factor);
Names *factor_state_names(Context *context, const Factor *factor, const State *states, size_t count);
