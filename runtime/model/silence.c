#include "runtime/model/silence.h"

#include <string.h>

#include "runtime/base/components.h"

// Eliminating so many states that all lead to each other takes seconds in floats.
enum { MAX_STATES_IN_CYCLE = 1000 };

void silence_clear(Silence *silence) {
    for (size_t i = 0; i < silence->steps.count; i++)
        number_release(&silence->steps.items[i].weight);
    release(silence->steps.items);
    release(silence->order.items);
    release(silence->is_silent);
    *silence = (Silence){0};
}

static bool add_step(Context *context, Silence *silence, State source, State target, Number weight) {
    return number_is_zero(weight) ||
           (vector_reserve(context, &silence->steps, 1) &&
            vector_push(context, &silence->steps,
                        (SilentStep){source, target, number_copy(weight), number_to_float(weight)}));
}

static bool fail_to_leave(Context *context, const Automaton *transitions, State state) {
    fail(context, "the cycles of silent states through %s weigh 1 or more, so there is no way out of them",
         STATE_NAME(transitions, state));
    context->error.state = state;
    return hint(context, "give one of their states a transition to a state that emits, or make it final");
}

// `matrix` has the transitions among the members of one component. Each in turn goes round its loops, passes
// its weight on to the later ones, and is bypassed; then the weight that comes back to it is added.
static bool eliminate(Context *context, Silence *silence, const Automaton *transitions, const State *members,
                      size_t size, Number *matrix) {
    bool going = true;
    for (size_t k = 0; going && k < size; k++) {
        const Number *row = matrix + k * size;
        SCOPED_NUMBER Number leaving = number_subtract(number_integer(1), row[k]);
        if (number_is_exact(leaving) ? number_sign(leaving) <= 0 : number_to_double(leaving) < 1e-14)
            return fail_to_leave(context, transitions, members[k]);
        SCOPED_NUMBER Number loops = number_divide(row[k], leaving);
        going = add_step(context, silence, members[k], members[k], loops);
        for (size_t i = k + 1; going && i < size; i++) {
            Number *entering = &matrix[i * size + k];
            number_replace(entering, number_divide(*entering, leaving));
            for (size_t j = k + 1; j < size && !number_is_zero(*entering); j++)
                number_add_product(&matrix[i * size + j], *entering, row[j]);
            going = add_step(context, silence, members[k], members[i], row[i]) && keep_going(context);
        }
    }
    for (size_t i = size; going && i-- > 0;)
        for (size_t k = 0; going && k < i; k++)
            going = add_step(context, silence, members[i], members[k], matrix[i * size + k]);
    return going;
}

// `places` has room for each state's place among the members.
static bool add_component(Context *context, Silence *silence, const Automaton *transitions,
                          const Weights *weights, const Components *components, uint32_t component,
                          uint32_t *places) {
    const State *members = components->members + components->starts[component];
    size_t size = components->starts[component + 1] - components->starts[component];
    if (size > MAX_STATES_IN_CYCLE)
        return fail_limit(context, "at most %d silent states may lie on cycles through each other, not %zu",
                          MAX_STATES_IN_CYCLE, size);
    SCOPED_NUMBERS Number *matrix = numbers_create(context, size_product(size, size));
    for (uint32_t i = 0; i < size; i++)
        places[members[i]] = i;
    for (size_t i = 0; matrix && i < size; i++)
        FOR_EACH_ARC(arc, transitions, members[i])
            if (components->of_node[transitions->targets[arc]] == component)
                matrix[i * size + places[transitions->targets[arc]]] = number_copy(weights_get(weights, arc));
    bool going = matrix && eliminate(context, silence, transitions, members, size, matrix);
    for (size_t i = 0; going && i < size; i++)
        FOR_EACH_ARC(arc, transitions, members[i]) {
            State target = transitions->targets[arc];
            if (going && silence->is_silent[target] && components->of_node[target] != component)
                going = add_step(context, silence, members[i], target, weights_get(weights, arc));
        }
    return going && index_vector_append(context, &silence->order, members, size);
}

bool silence_find(Context *context, const Automaton *transitions, const Weights *weights,
                  const bool *is_silent, Silence *silence) {
    uint32_t states = transitions->state_count;
    if (is_silent == NULL || memchr(is_silent, true, states) == NULL)
        return true;
    silence->is_silent = duplicate(context, is_silent, states, sizeof(bool));
    SCOPED_MEMORY uint32_t *rows = ALLOCATE(context, (size_t)states + 1, uint32_t);
    SCOPED_MEMORY uint32_t *places = ALLOCATE(context, states, uint32_t);
    SCOPED_MEMORY State *targets = ALLOCATE(context, transitions->arc_count, State);
    if (!silence->is_silent || !rows || !places || !targets)
        return false;
    for (State state = 0, count = 0; state < states; rows[++state] = count)
        FOR_EACH_ARC(arc, transitions, state)
            if (is_silent[state])
                targets[count++] = transitions->targets[arc];
    SCOPED(Components) components = {0};
    bool going = components_find(context, states, rows, targets, &components);
    for (uint32_t component = components.count; going && component-- > 0;)
        going = !is_silent[components.members[components.starts[component]]] ||
                add_component(context, silence, transitions, weights, &components, component, places);
    return going;
}

void silence_spread(const Silence *silence, Number *weights, bool exact, bool backwards) {
    for (size_t i = 0; i < silence->steps.count && alarm_current() == ALARM_NONE; i++) {
        const SilentStep *step = &silence->steps.items[backwards ? silence->steps.count - 1 - i : i];
        SCOPED_NUMBER Number flow = number_copy(weights[backwards ? step->target : step->source]);
        if (!number_is_zero(flow))
            number_add_product(&weights[backwards ? step->source : step->target], flow,
                               exact ? step->weight : step->float_weight);
    }
}
