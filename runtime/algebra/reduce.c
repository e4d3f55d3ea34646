#include "runtime/algebra/reduce.h"

#include "runtime/algebra/language.h"
#include "runtime/algebra/linear_equality.h"
#include "runtime/algebra/lump.h"
#include "runtime/algebra/regular.h"
#include "runtime/algebra/span/exact.h"
#include "runtime/algebra/span/floating.h"
#include "runtime/model/rewrite.h"

// Tried in turn: a looser one finds more to drop, and a tighter one is surer to keep the weights.
static const double FLOAT_TOLERANCES[] = {1e-8, 1e-10, 1e-12, 1e-14};

static Automaton *forward_reduce(Context *context, const Automaton *model, double tolerance,
                                 bool keeps_sums) {
    return model->machine.is_exact ? exact_forward_reduce(context, model, keeps_sums)
                                   : float_forward_reduce(context, model, tolerance, keeps_sums);
}

// Going backward first keeps some of the states as they are. If that brings in negative weights, going only
// forward may get as far without them.
static Automaton *reduce_both_ways(Context *context, const Automaton *model, double tolerance,
                                   bool keeps_sums) {
    SCOPED(Automaton) *mirrored = automaton_reverse(context, model);
    SCOPED(Automaton) *fewer = mirrored ? forward_reduce(context, mirrored, tolerance, false) : NULL;
    SCOPED(Automaton) *restored = fewer ? automaton_reverse(context, fewer) : NULL;
    SCOPED(Automaton) *reduced = restored ? forward_reduce(context, restored, tolerance, keeps_sums) : NULL;
    if (reduced == NULL || !reduced->has_negative_weights || model->has_negative_weights)
        return TAKE(reduced);
    size_t rank = 0;
    if (model->machine.is_exact && !exact_forward_rank(context, model, &rank))
        return NULL;
    if (rank > reduced->state_count)
        return TAKE(reduced);
    SCOPED(Automaton) *other = forward_reduce(context, model, tolerance, keeps_sums);
    return other == NULL || other->state_count == reduced->state_count ? TAKE(other) : TAKE(reduced);
}

static Automaton *reduce_floats(Context *context, const Automaton *model, bool keeps_sums) {
    for (size_t i = 0; i < COUNT_OF(FLOAT_TOLERANCES); i++) {
        SCOPED(Automaton) *reduced = reduce_both_ways(context, model, FLOAT_TOLERANCES[i], keeps_sums);
        SCOPED(Witness) difference = {0};
        if (reduced == NULL || reduced->state_count == model->state_count)
            return TAKE(reduced);
        if (!first_differing_word(context, reduced, model, &difference))
            return NULL;
        if (!difference.found)
            return TAKE(reduced);
    }
    note(context, "rounding hides whether more states can go; `reduce(exact(M))` decides that");
    return automaton_retain(model);
}

static Automaton *reduce_stopping(Context *context, const Automaton *model, bool keeps_sums) {
    SCOPED(Automaton) *lumped = automaton_lump(context, model);
    if (lumped == NULL)
        return NULL;
    if (!lumped->machine.is_exact)
        return reduce_floats(context, lumped, keeps_sums);
    SCOPED(Automaton) *exact = automaton_with_weights(context, lumped, WEIGHTS_EXACT);
    SCOPED(Automaton) *reduced = exact ? reduce_both_ways(context, exact, 0, keeps_sums) : NULL;
    return reduced ? automaton_with_weights(context, reduced, weight_kind_of(&model->machine)) : NULL;
}

// Undoes automaton_stopping().
static Automaton *endless_again(Context *context, const Automaton *reduced) {
    SCOPED(Builder) builder = {.weights = weight_kind_of(&reduced->machine), .is_typed = true};
    if (!builder_add_copy(context, &builder, reduced, (Renumbering){.without_finals = true}))
        return NULL;
    SCOPED(Automaton) *endless = builder_finish(context, &builder, reduced->machine.alphabet);
    bool stops_with_one = true;
    for (State state = 0; state < reduced->state_count; state++)
        stops_with_one &= sums_to_one(final_weight(reduced, state));
    if (endless == NULL || (endless->machine.is_endless && stops_with_one))
        return TAKE(endless);
    fail(context,
         "%u states would do for the prefix probabilities of this model, but the form that was found has "
         "negative weights, and a model that never stops must be a PFA",
         reduced->state_count);
    hint(context, "`minimize` merges the equal states of a deterministic one");
    return NULL;
}

Automaton *automaton_reduce(Context *context, const Automaton *model) {
    SCOPED(Automaton) *pruned = automaton_prune(context, model);
    SCOPED(Automaton) *stopping = pruned ? automaton_stopping(context, pruned) : NULL;
    SCOPED(Automaton) *reduced =
        stopping ? reduce_stopping(context, stopping, pruned->machine.is_stochastic) : NULL;
    if (reduced == NULL)
        return NULL;
    if (reduced->state_count == pruned->state_count)
        return TAKE(pruned);
    return model->machine.is_endless ? endless_again(context, reduced) : TAKE(reduced);
}
