#include "runtime/algebra/normalize.h"

#include "runtime/algebra/sums.h"
#include "runtime/algebra/trim.h"
#include "runtime/model/rewrite.h"

static bool check_normalizable(Context *context, const Automaton *model) {
    if (model->has_negative_weights)
        return fail(context, "a model with negative weights cannot be made a PFA by rescaling");
    return model->start_count > 0 ||
           fail(context, "no word has any weight, so there is nothing to normalise");
}

static Number share(Number weight, Number potential, Number total) {
    SCOPED_NUMBER Number scaled = number_multiply(weight, potential);
    return number_divide(scaled, total);
}

// Dividing by the row's own sum, which equals h(p) but for rounding, makes float rows sum to 1 too.
static bool add_row(Context *context, Builder *builder, const Automaton *model, const Number *potentials,
                    State state) {
    SCOPED_NUMBER Number total = number_copy(final_weight(model, state));
    FOR_EACH_ARC(arc, model, state)
        number_add_product(&total, arc_weight(model, arc), potentials[model->targets[arc]]);
    FOR_EACH_ARC(arc, model, state) {
        SCOPED_NUMBER Number weight = share(arc_weight(model, arc), potentials[model->targets[arc]], total);
        if (!builder_add_arc(context, builder, state, model->symbols[arc], model->targets[arc], weight))
            return false;
    }
    SCOPED_NUMBER Number stop = number_divide(final_weight(model, state), total);
    return builder_add_final(context, builder, state, stop);
}

static Automaton *pushed(Context *context, const Automaton *model, const Number *potentials) {
    SCOPED(Builder)
    builder = {.weights = weight_kind_of(&model->machine), .state_names = names_retain(model->state_names)};
    SCOPED_NUMBER Number mass = weigh_by_starts(model, potentials);
    for (uint32_t start = 0; start < model->start_count; start++) {
        SCOPED_NUMBER Number weight =
            share(start_weight(model, start), potentials[model->starts[start]], mass);
        if (!builder_add_start(context, &builder, model->starts[start], weight))
            return NULL;
    }
    for (State state = 0; state < model->state_count; state++)
        if (!add_row(context, &builder, model, potentials, state))
            return NULL;
    SCOPED(Automaton) *result = builder_finish(context, &builder, model->machine.alphabet);
    if (result == NULL || result->machine.is_stochastic)
        return TAKE(result);
    fail_limit(context, "the weights of the model's cycles span more than a float can hold");
    hint(context, "exact(M) gives a model that works in fractions");
    return NULL;
}

Automaton *automaton_normalize(Context *context, const Automaton *model) {
    SCOPED(Automaton) *trimmed = automaton_trim(context, model);
    if (trimmed == NULL || !check_normalizable(context, trimmed))
        return NULL;
    SCOPED_NUMBERS Number *completions = completion_weights(context, trimmed);
    return completions ? pushed(context, trimmed, completions) : NULL;
}

// Removing a state with an empty row may empty the rows that lead to it.
static bool *states_that_go_on(Context *context, const Automaton *model) {
    SCOPED(IncomingArcs) incoming = {0};
    SCOPED_MEMORY uint32_t *exits = ALLOCATE(context, model->state_count, uint32_t);
    SCOPED_MEMORY State *stuck = ALLOCATE(context, model->state_count, State);
    SCOPED_MEMORY bool *keep = ALLOCATE(context, model->state_count, bool);
    if (exits == NULL || stuck == NULL || keep == NULL || !incoming_arcs_find(context, model, &incoming))
        return NULL;
    uint32_t count = 0;
    for (State state = 0; state < model->state_count; state++) {
        exits[state] = model->rows[state + 1] - model->rows[state] + model->is_final[state];
        if (exits[state] == 0)
            stuck[count++] = state;
    }
    for (uint32_t next = 0; next < count; next++)
        for (uint32_t i = incoming.rows[stuck[next]]; i < incoming.rows[stuck[next] + 1]; i++)
            if (--exits[incoming.sources[i]] == 0)
                stuck[count++] = incoming.sources[i];
    for (State state = 0; state < model->state_count; state++)
        keep[state] = exits[state] > 0;
    return TAKE(keep);
}

Automaton *automaton_normalize_rows(Context *context, const Automaton *model) {
    SCOPED_MEMORY bool *keep = states_that_go_on(context, model);
    SCOPED(Automaton) *kept = keep ? automaton_restricted(context, model, keep) : NULL;
    if (kept == NULL || !check_normalizable(context, kept))
        return NULL;
    SCOPED_NUMBERS Number *ones = numbers_create(context, kept->state_count);
    for (State state = 0; ones && state < kept->state_count; state++)
        ones[state] = number_integer(1);
    return ones ? pushed(context, kept, ones) : NULL;
}
