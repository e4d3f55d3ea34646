#include "runtime/algebra/attempts.h"

#include <string.h>

#include "runtime/algebra/trim.h"
#include "runtime/model/builder.h"
#include "runtime/model/hmm.h"
#include "runtime/model/stepper.h"

// About a second of work, in which an exact multiplication counts as EXACT_COST in floats.
enum { MAX_ARCS = 3000000, MAX_MULTIPLICATIONS = 60000000, EXACT_COST = 30 };

Context attempt_context(const Context *context, double max_states) {
    Context attempt = context_silent(context, context->random);
    attempt.limits.max_states = (size_t)fmin((double)context->limits.max_states, max_states);
    return attempt;
}

bool attempt_ended(Context *context, const Context *attempt) {
    return !context_failed(attempt) || attempt->error.kind == ERROR_LIMIT ||
           context_adopt_error(context, attempt);
}

static double affordable_states(const Machine *model) {
    double events = machine_symbol_count(model) + 1.0;
    const Hmm *hmm = as_hmm(model);
    switch (machine_form(model)) {
    case FORM_AUTOMATON: return INFINITY;
    case FORM_HMM: return hmm->joint || hmm->transitions->arc_count * events <= MAX_ARCS ? INFINITY : 0;
    case FORM_GATED:
    case FORM_POSTERIOR: return 0;
    case FORM_FACTORED:
    case FORM_NGRAM: break;
    }
    double cost = events * model->key_width * (model->is_exact ? EXACT_COST : 1);
    double states = fmin(MAX_ARCS / events, MAX_MULTIPLICATIONS / cost);
    return model->is_deterministic ? states : sqrt(states);
}

bool attempt_expansion(Context *context, const Machine *model, Automaton **expanded) {
    double states = affordable_states(model);
    Context attempt = attempt_context(context, states);
    *expanded = states >= 1 ? machine_expand(&attempt, model) : NULL;
    return attempt_ended(context, &attempt);
}

// A copy of a state is its key followed by its position.
typedef struct {
    Stepper stepper;
    Builder builder;
    KeyTable copies;
    State *source, *target;
} Unrolling;

DEFINE_CLEANUP(Unrolling, unrolling) {
    stepper_clear(&unrolling->stepper);
    builder_clear(&unrolling->builder);
    key_table_clear(&unrolling->copies);
    RELEASE_ALL(unrolling->source, unrolling->target);
}

// The moves of the stepper become arcs from that copy, or starts if it is NO_INDEX.
static bool add_moves(Context *context, Unrolling *unrolling, State copy, Symbol symbol) {
    const Stepper *stepper = &unrolling->stepper;
    size_t width = stepper->machine->key_width;
    for (size_t move = 0; move < stepper_move_count(stepper); move++) {
        memcpy(unrolling->target, stepper_move_key(stepper, move), width * sizeof(State));
        unrolling->target[width] = copy == NO_INDEX ? 0 : unrolling->source[width] + 1;
        State target =
            key_table_add(context, &unrolling->copies, unrolling->target, (width + 1) * sizeof(State));
        Number weight = stepper->weights.items[move];
        if (target == NO_INDEX ||
            !(copy == NO_INDEX ? builder_add_start(context, &unrolling->builder, target, weight)
                               : builder_add_arc(context, &unrolling->builder, copy, symbol, target, weight)))
            return false;
    }
    return unrolling->builder.arcs.ends.count <= MAX_ARCS || fail_limit(context, "too many arcs");
}

static bool add_row(Context *context, Unrolling *unrolling, State copy, size_t length) {
    Stepper *stepper = &unrolling->stepper;
    size_t width = stepper->machine->key_width;
    memcpy(unrolling->source, key_table_key(&unrolling->copies, copy), (width + 1) * sizeof(State));
    bool is_last = unrolling->source[width] == length;
    if (is_last && stepper->machine->is_endless)
        return builder_add_final(context, &unrolling->builder, copy, number_integer(1));
    if (!stepper_predict(stepper, unrolling->source))
        return false;
    for (size_t i = 0; i < stepper->predictions.count; i++) {
        Prediction prediction = stepper->predictions.items[i];
        if (is_last != (prediction.symbol == END_OF_WORD))
            continue;
        if (is_last)
            return builder_add_final(context, &unrolling->builder, copy, prediction.weight);
        if (!stepper_moves(stepper, unrolling->source, prediction.symbol) ||
            !add_moves(context, unrolling, copy, prediction.symbol))
            return false;
    }
    return true;
}

static Automaton *unroll(Context *context, const Machine *model, size_t length) {
    SCOPED(Unrolling) unrolling = {{context, model, model->is_exact}, {.weights = weight_kind_of(model)}};
    unrolling.source = ALLOCATE(context, model->key_width + 1, State);
    unrolling.target = ALLOCATE(context, model->key_width + 1, State);
    if (unrolling.source == NULL || unrolling.target == NULL || !stepper_starts(&unrolling.stepper) ||
        !add_moves(context, &unrolling, NO_INDEX, 0))
        return NULL;
    for (State copy = 0; copy < unrolling.copies.count; copy++)
        if (!add_row(context, &unrolling, copy, length))
            return NULL;
    SCOPED(Automaton) *whole = builder_finish(context, &unrolling.builder, model->alphabet);
    return whole ? automaton_trim(context, whole) : NULL;
}

bool attempt_unrolling(Context *context, const Machine *model, size_t length, Automaton **unrolled) {
    Context attempt = attempt_context(context, as_automaton(model) ? MAX_ARCS : affordable_states(model));
    *unrolled = unroll(&attempt, model, length);
    return attempt_ended(context, &attempt);
}
