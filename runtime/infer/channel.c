#include "runtime/infer/channel.h"

#include "runtime/algebra/attempts.h"
#include "runtime/algebra/combine.h"
#include "runtime/algebra/compose.h"
#include "runtime/algebra/determinize.h"
#include "runtime/algebra/normalize.h"
#include "runtime/algebra/sums.h"
#include "runtime/algebra/trim.h"
#include "runtime/infer/trellis.h"
#include "runtime/model/posterior.h"
#include "runtime/model/rewrite.h"

// A product that may have more arcs than this is not written out.
enum { MAX_WRITTEN_ARCS = 20000 };

Automaton *channel_apply(Context *context, const Automaton *transducer, const Automaton *source) {
    enum { MAX_EXACT_STATES = 2000, MAX_FLOAT_STATES = 200000 };
    SCOPED(Automaton) *image = automaton_compose(context, source, transducer, KEEP_OUTPUT);
    if (image == NULL || image->machine.is_acceptor || image->machine.is_stochastic ||
        image->has_negative_weights ||
        image->state_count > (image->machine.is_exact ? MAX_EXACT_STATES : MAX_FLOAT_STATES))
        return TAKE(image);
    Context attempt = attempt_context(context, INFINITY);
    SCOPED_NUMBER Number mass = {0};
    if (!automaton_mass(&attempt, image, &mass))
        return attempt.error.kind == ERROR_INPUT || attempt_ended(context, &attempt) ? TAKE(image) : NULL;
    bool is_one = number_is_exact(mass) ? number_is_one(mass) : fabs(number_to_double(mass) - 1) < 1e-12;
    return is_one ? automaton_normalize(context, image) : TAKE(image);
}

static Automaton *weighted(Context *context, const Automaton *automaton, const Names *alphabet,
                           WeightKind weights) {
    SCOPED(Automaton) *once = automaton->machine.is_acceptor ? automaton_determinize(context, automaton)
                                                             : automaton_retain(automaton);
    SCOPED(Automaton) *over = once ? automaton_over(context, once, alphabet) : NULL;
    return over && weight_kind_of(&over->machine) != weights ? automaton_with_weights(context, over, weights)
                                                             : TAKE(over);
}

Machine *channel_decode(Context *context, const Automaton *prior, const Automaton *channel,
                        const Automaton *observed) {
    WeightKind weights = prior->machine.is_exact && channel->machine.is_exact ? WEIGHTS_EXACT : WEIGHTS_FLOAT;
    SCOPED(Automaton) *inputs = automaton_compose(context, channel, observed, KEEP_INPUT);
    SCOPED(Automaton) *likelihood =
        inputs ? weighted(context, inputs, prior->machine.alphabet, weights) : NULL;
    SCOPED(Automaton) *source =
        likelihood ? weighted(context, prior, prior->machine.alphabet, weights) : NULL;
    if (source == NULL)
        return NULL;
    double arcs =
        (double)source->arc_count * likelihood->arc_count / fmax(1, machine_symbol_count(&source->machine));
    Machine *compact =
        arcs > MAX_WRITTEN_ARCS && !source->has_negative_weights && !likelihood->has_negative_weights
            ? posterior_create(context, source, likelihood)
            : NULL;
    if (compact || context_failed(context))
        return compact;
    SCOPED(Automaton) *joint = automaton_intersect(context, source, likelihood);
    SCOPED(Automaton) *trim = joint ? automaton_trim(context, joint) : NULL;
    if (trim && trim->state_count == 0) {
        fail(context, "no word of the model can come out of the channel as this, so there is no posterior");
        hint(context, "check that the channel writes all its symbols, and allows enough changes");
        return NULL;
    }
    return trim ? AS_MACHINE(automaton_normalize(context, trim)) : NULL;
}

bool channel_align(Context *context, const Automaton *transducer, Word x, const Automaton *y,
                   IndexVector *steps, Number *weight) {
    // Its states know how much of y has been written, and the trellis how much of x has been read.
    SCOPED(KeyTable) states = {0};
    SCOPED(Automaton) *inputs =
        compose_reachable(context, automaton_as_written(transducer), y, KEEP_INPUT, &states);
    if (inputs == NULL)
        return false;
    SCOPED(Trellis)
    trellis = {{context, &inputs->machine, inputs->machine.is_exact},
               lattice_of(&inputs->machine),
               SEMIRING_MAX,
               KEEP_PATHS};
    TrellisTotal total = {0};
    if (!trellis_read(&trellis, x) || !trellis_total(&trellis, NULL, &total))
        return false;
    *weight = total.weight;
    SCOPED_MEMORY IndexVector path = {0};
    SCOPED_MEMORY IndexVector read = {0};
    if (total.place == NO_INDEX || !trellis_trace(&trellis, x, total.place, &path, &read, &total.is_tied))
        return !context_failed(context);
    for (size_t i = 0; i < read.count; i++) {
        State before = ((const ComposedState *)key_table_key(&states, path.items[i]))->second;
        State after = ((const ComposedState *)key_table_key(&states, path.items[i + 1]))->second;
        Symbol pair[] = {read.items[i], before == after ? EPSILON : y->symbols[y->rows[before]]};
        if ((pair[0] != EPSILON || pair[1] != EPSILON) && !index_vector_append(context, steps, pair, 2))
            return false;
    }
    return true;
}
