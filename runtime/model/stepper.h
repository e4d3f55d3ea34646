// Steps through any machine without building its states: where it starts, the probabilities of what comes
// next, and where a symbol leads. A state is a key of `key_width` indices. Scoring, predicting, generating
// and expanding are written once against this. ε-transitions are not followed.
#pragma once

#include "runtime/model/automaton.h"

typedef struct {
    Symbol symbol; // Or END_OF_WORD.
    Number weight;
} Prediction;

// Start one as `SCOPED(Stepper) stepper = {context, machine, exact};`. It serves one thread.
struct Stepper {
    Context *context;
    const Machine *machine;
    bool exact; // If false, every weight comes as a float, whatever the machine holds.

    // The last answer of stepper_predict(): each event that can come next, ascending, with its total weight.
    VECTOR(Prediction) predictions;
    // The last answer of stepper_starts() or stepper_moves(): a key and a weight for each.
    VECTOR(Number) weights;
    IndexVector keys;

    // For the form's own use, such as remembering a normaliser from one call to the next.
    Number *scratch;
    IndexVector scratch_key;
    void *workspace;
};

// The key that is passed must not point into the stepper.
bool stepper_starts(Stepper *stepper);
bool stepper_predict(Stepper *stepper, const State *key);

// The arcs for a symbol of the alphabet. END_OF_WORD gives one move that stays in the state, with the
// stopping weight, or none.
bool stepper_moves(Stepper *stepper, const State *key, Symbol symbol);

static inline size_t stepper_move_count(const Stepper *stepper) {
    return stepper->weights.count;
}

static inline const State *stepper_move_key(const Stepper *stepper, size_t move) {
    return stepper->keys.items + move * stepper->machine->key_width;
}

void stepper_clear(Stepper *stepper);
DEFINE_SCOPED_VALUE(Stepper, stepper_clear)

// For the forms, which answer by adding to a list that is empty. Weights are borrowed, and 0 adds nothing.
bool stepper_add_move(Stepper *stepper, const State *key, Number weight);
bool stepper_add_prediction(Stepper *stepper, Symbol symbol, Number weight);

// The answers of an explicit automaton; the moves are multiplied by `factor`.
bool stepper_add_starts_of(Stepper *stepper, const Automaton *automaton);
bool stepper_add_predictions_of(Stepper *stepper, const Automaton *automaton, State state);
bool stepper_add_moves_of(Stepper *stepper, const Automaton *automaton, State state, Symbol symbol,
                          Number factor);

// For a form that works out a state's whole row at once, in the scratch: each symbol, and then stopping.
// Whether the scratch is that of this state; making it so, with room for `size` numbers; and answering with
// it.
bool stepper_remembers(const Stepper *stepper, const State *key);
bool stepper_remember(Stepper *stepper, const State *key, size_t size);
bool stepper_add_scratch(Stepper *stepper);
