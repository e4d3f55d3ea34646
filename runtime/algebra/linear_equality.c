#include "runtime/algebra/linear_equality.h"

#include "runtime/algebra/lump.h"
#include "runtime/algebra/span/exact.h"
#include "runtime/algebra/span/floating.h"
#include "runtime/algebra/trim.h"
#include "runtime/model/rewrite.h"

// Adds the model, or its negative, with the stopping weights of automaton_stopping().
static bool add_signed(Context *context, Builder *builder, const Automaton *model, int sign) {
    State offset = builder->state_count;
    Renumbering renumbering = {
        .offset = offset, .without_starts = true, .without_finals = model->machine.is_endless};
    bool going = builder_add_copy(context, builder, model, renumbering);
    for (State state = 0; going && model->machine.is_endless && state < model->state_count; state++)
        going = builder_add_final(context, builder, offset + state, number_integer(1));
    for (uint32_t start = 0; going && start < model->start_count; start++) {
        SCOPED_NUMBER Number weight = number_multiply(start_weight(model, start), number_integer(sign));
        going = builder_add_start(context, builder, offset + model->starts[start], weight);
    }
    return going;
}

Automaton *automaton_stopping(Context *context, const Automaton *automaton) {
    if (!automaton->machine.is_endless)
        return automaton_retain(automaton);
    SCOPED(Builder)
    builder = {.weights = weight_kind_of(&automaton->machine),
               .state_names = names_retain(automaton->state_names)};
    return add_signed(context, &builder, automaton, 1)
               ? builder_finish(context, &builder, automaton->machine.alphabet)
               : NULL;
}

bool first_nonzero_word(Context *context, const Automaton *model, Witness *witness) {
    SCOPED(Automaton) *lumped = automaton_lump(context, model);
    if (lumped == NULL || lumped->state_count == 0)
        return lumped != NULL;
    if (!model->machine.is_exact && model->fits_doubles) {
        // The tolerance is relative to a word's positive and negative paths, which lumping has cancelled in
        // part.
        SCOPED(Automaton) *trimmed = automaton_trim(context, model);
        return trimmed && float_first_nonzero_word(context, trimmed, witness);
    }
    SCOPED(Automaton) *exact = automaton_with_weights(context, lumped, WEIGHTS_EXACT);
    return exact && exact_first_nonzero_word(context, exact, witness);
}

bool first_differing_word(Context *context, const Automaton *a, const Automaton *b, Witness *witness) {
    SCOPED(Builder) builder = {.weights = weight_kind_of_both(&a->machine, &b->machine)};
    if (!add_signed(context, &builder, a, 1) || !add_signed(context, &builder, b, -1))
        return false;
    SCOPED(Automaton) *difference = builder_finish(context, &builder, a->machine.alphabet);
    return difference && first_nonzero_word(context, difference, witness);
}
