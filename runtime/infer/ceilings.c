#include "runtime/infer/ceilings.h"

#include <string.h>

#include "runtime/algebra/sums.h"
#include "runtime/algebra/trim.h"
#include "runtime/base/components.h"
#include "runtime/base/rational.h"

enum { MAX_PLAIN_RAISES = 8, MAX_PLAIN_BITS = 4096, MIN_WORK = 1000000, WORK_FOR_AN_ARC = 200 };

void ceilings_clear(Ceilings *ceilings) {
    numbers_free(ceilings->weights);
    release(ceilings->lengths);
    *ceilings = (Ceilings){0};
}

static Number rounded(Number number) {
    int64_t exponent = 0;
    double fraction = float_split(number, &exponent);
    return number_wide(round(fraction * 0x1p40) * 0x1p-40, exponent);
}

int compare_weights(Number a, Number b) {
    if (number_is_exact(a) || number_is_exact(b))
        return number_compare(a, b);
    if (number_is_double(a) && number_is_double(b) &&
        fabs(a.mantissa - b.mantissa) > 1e-11 * fabs(a.mantissa))
        return a.mantissa < b.mantissa ? -1 : 1;
    return number_compare(rounded(a), rounded(b));
}

typedef struct {
    const Automaton *model;
    bool exact;
    Ceilings *ceilings;
    uint32_t *raises;
    double work;
} Relaxation;

// Around the cycles of a nondeterministic model a ceiling only tends to its limit. Overshooting ends that.
static Number overshot(Number weight, bool exact) {
    Number higher = number_multiply(number_to_float(weight), number_float(1 + 1e-6));
    return exact ? number_true_value(higher) : higher;
}

// Whether a word of that weight and length betters what is known of the state.
static bool offer(Relaxation *relaxation, State state, Number weight, uint32_t length) {
    Ceilings *ceilings = relaxation->ceilings;
    int order = compare_weights(weight, ceilings->weights[state]);
    if (order < 0 || (order == 0 && length >= ceilings->lengths[state]))
        return false;
    bool creeps = !relaxation->model->machine.is_deterministic &&
                  (relaxation->raises[state] >= MAX_PLAIN_RAISES || number_bits(weight) > MAX_PLAIN_BITS);
    number_replace(&ceilings->weights[state],
                   creeps ? overshot(weight, relaxation->exact) : number_copy(weight));
    ceilings->lengths[state] = length;
    return true;
}

static bool relax(Relaxation *relaxation, State state) {
    const Automaton *model = relaxation->model;
    const Ceilings *ceilings = relaxation->ceilings;
    SCOPED_NUMBER Number stop = number_abs(weights_get_as(&model->final_weights, state, relaxation->exact));
    bool raised = model->is_final[state] && offer(relaxation, state, stop, 0);
    for (uint32_t arc = model->rows[state]; arc < model->rows[state + 1];) {
        SCOPED_NUMBER Number sum = number_whole(0, relaxation->exact);
        uint32_t length = 0;
        for (Symbol symbol = model->symbols[arc];
             arc < model->rows[state + 1] && model->symbols[arc] == symbol; arc++) {
            State target = model->targets[arc];
            SCOPED_NUMBER Number weight = number_abs(weights_get_as(&model->weights, arc, relaxation->exact));
            number_add_product(&sum, weight, ceilings->weights[target]);
            length = length > ceilings->lengths[target] ? length : ceilings->lengths[target];
            relaxation->work += 1 + (double)number_bits(sum) / 16;
        }
        raised |= offer(relaxation, state, sum, length + 1);
    }
    relaxation->raises[state] += raised;
    return raised;
}

// The queue is a ring with room for every state. It starts with successors first, so that a model with no
// cycle takes one pass. `*settled` stays false if the work runs out.
static bool relax_all(Context *context, Relaxation *relaxation, bool *settled) {
    const Automaton *model = relaxation->model;
    size_t size = model->state_count;
    SCOPED(IncomingArcs) incoming = {0};
    SCOPED(Components) components = {0};
    SCOPED_MEMORY bool *is_idle = ALLOCATE(context, size, bool);
    if (is_idle == NULL || !incoming_arcs_find(context, model, &incoming) ||
        !components_find(context, model->state_count, model->rows, model->targets, &components))
        return false;
    State *queue = components.members;
    double max_work = MIN_WORK + (double)WORK_FOR_AN_ARC * model->arc_count;
    size_t head = 0;
    size_t tail = size;
    while (head < tail && (head < size || relaxation->work < max_work) && keep_going(context)) {
        State state = queue[head++ % size];
        is_idle[state] = true;
        if (!relax(relaxation, state))
            continue;
        for (uint32_t i = incoming.rows[state]; i < incoming.rows[state + 1]; i++)
            if (is_idle[incoming.sources[i]]) {
                is_idle[incoming.sources[i]] = false;
                queue[tail++ % size] = incoming.sources[i];
            }
    }
    *settled = head == tail;
    return !context_failed(context);
}

// With no negative weight, no word weighs more than all words together.
static bool fall_back_on_sums(Context *context, const Automaton *model, Ceilings *ceilings) {
    Context attempt = context_silent(context, context->random);
    numbers_free(ceilings->weights);
    ceilings->weights = model->has_negative_weights ? NULL : completion_weights(&attempt, model);
    memset(ceilings->lengths, 0, model->state_count * sizeof(uint32_t));
    if (ceilings->weights)
        return true;
    if (attempt.error.kind > ERROR_INPUT)
        return context_adopt_error(context, &attempt);
    fail(context,
         "%sthe weights of this model's words grow with their length, so none is known to be the largest",
         model->has_negative_weights ? "without their signs, " : "");
    return hint(context, "`length:` keeps to the words of one length");
}

bool ceilings_find(Context *context, const Automaton *model, bool exact, Ceilings *ceilings) {
    SCOPED_MEMORY uint32_t *raises = ALLOCATE(context, model->state_count, uint32_t);
    ceilings->weights = numbers_create(context, model->state_count);
    ceilings->lengths = ALLOCATE(context, model->state_count, uint32_t);
    Relaxation relaxation = {model, exact, ceilings, raises, 0};
    bool settled = false;
    return raises && ceilings->weights && ceilings->lengths && relax_all(context, &relaxation, &settled) &&
           (settled || fall_back_on_sums(context, model, ceilings));
}
