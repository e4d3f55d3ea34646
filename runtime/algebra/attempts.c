#include "runtime/algebra/attempts.h"

#include "runtime/algebra/trim.h"
#include "runtime/model/builder.h"
#include "runtime/model/hmm.h"

enum { MOST_ARCS = 3000000, MOST_MULTIPLICATIONS = 60000000, EXACT_COST = 30 };

Context attempt_context(const Context *context, double most_states) {
    Context attempt = context_silent(context, context->random);
    attempt.limits.max_states = (size_t)fmin((double)context->limits.max_states, most_states);
    return attempt;
}

bool attempt_ended(Context *context, const Context *attempt) {
    return !context_failed(attempt) || attempt->error.kind == ERROR_LIMIT ||
           context_adopt_error(context, attempt);
}

static double affordable_states(const Machine *model) {
    double events = machine_symbol_count(model) + 1.0;
    const Hmm *hmm = as_hmm(model);
    if (hmm)
        return hmm->joint || hmm->transitions->arc_count * events <= MOST_ARCS ? INFINITY : 0;
    double cost = events * model->key_width * (model->is_exact ? EXACT_COST : 1);
    double states = fmin(MOST_ARCS / events, MOST_MULTIPLICATIONS / cost);
    return model->is_deterministic ? states : sqrt(states);
}

bool attempt_expansion(Context *context, const Machine *model, Automaton **expanded) {
    double states = as_automaton(model) ? INFINITY : affordable_states(model);
    Context attempt = attempt_context(context, states);
    *expanded = states >= 1 ? machine_expand(&attempt, model) : NULL;
    return attempt_ended(context, &attempt);
}

typedef struct {
    Builder builder;
    IndexVector originals; // For each new state, the model's.
    State *latest;         // For each state of the model, its last copy.
} Unrolling;

static void clear_unrolling(Unrolling *unrolling) {
    builder_clear(&unrolling->builder);
    release(unrolling->originals.items);
    release(unrolling->latest);
}

DEFINE_SCOPED_VALUE(Unrolling, clear_unrolling)

// Gives the state a copy at the position whose copies start at `first`, unless it has one.
static bool copy_state(Context *context, Unrolling *unrolling, State state, State first) {
    if (unrolling->latest[state] != NO_INDEX && unrolling->latest[state] >= first)
        return true;
    unrolling->latest[state] = (State)unrolling->originals.count;
    return vector_push(context, &unrolling->originals, state);
}

static bool add_position(Context *context, Unrolling *unrolling, const Automaton *model, State first) {
    State end = (State)unrolling->originals.count;
    for (State copy = first; copy < end; copy++)
        FOR_EACH_ARC(arc, model, unrolling->originals.items[copy])
            if (!copy_state(context, unrolling, model->targets[arc], end) ||
                !builder_add_arc(context, &unrolling->builder, copy, model->symbols[arc],
                                 unrolling->latest[model->targets[arc]], arc_weight(model, arc)))
                return false;
    return unrolling->builder.arcs.ends.count <= MOST_ARCS || fail_limit(context, "too many arcs");
}

static Automaton *unroll(Context *context, const Automaton *model, size_t length) {
    SCOPED(Unrolling) unrolling = {.builder = {.weights = weight_kind_of(&model->machine)}};
    unrolling.latest = indices_filled(context, model->state_count, NO_INDEX);
    if (unrolling.latest == NULL)
        return NULL;
    for (uint32_t start = 0; start < model->start_count; start++)
        if (!copy_state(context, &unrolling, model->starts[start], 0) ||
            !builder_add_start(context, &unrolling.builder, start, start_weight(model, start)))
            return NULL;
    State first = 0;
    for (size_t position = 0; position < length && first < unrolling.originals.count; position++) {
        State next = (State)unrolling.originals.count;
        if (!add_position(context, &unrolling, model, first))
            return NULL;
        first = next;
    }
    for (State copy = first; copy < unrolling.originals.count; copy++) {
        Number stop = final_weight(model, unrolling.originals.items[copy]);
        if (!builder_add_final(context, &unrolling.builder, copy,
                               model->machine.is_endless ? number_integer(1) : stop))
            return NULL;
    }
    SCOPED(Automaton) *whole = builder_finish(context, &unrolling.builder, model->machine.alphabet);
    return whole ? automaton_trim(context, whole) : NULL;
}

bool attempt_unrolling(Context *context, const Automaton *model, size_t length, Automaton **unrolled) {
    Context attempt = attempt_context(context, MOST_ARCS);
    *unrolled = unroll(&attempt, model, length);
    return attempt_ended(context, &attempt);
}
