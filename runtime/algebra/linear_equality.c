#include "runtime/algebra/linear_equality.h"

#include "runtime/algebra/combine.h"
#include "runtime/algebra/lump.h"
#include "runtime/algebra/span/exact.h"
#include "runtime/algebra/span/floating.h"
#include "runtime/algebra/trim.h"
#include "runtime/model/rewrite.h"

bool first_nonzero_word(Context *context, const Automaton *model, Witness *witness) {
    SCOPED(Automaton) *lumped = automaton_lump(context, model);
    if (lumped == NULL || lumped->state_count == 0)
        return lumped != NULL;
    if (!model->machine.is_exact) {
        // The tolerance is relative to a word's positive and negative paths, which lumping has cancelled in
        // part.
        SCOPED(Automaton) *trimmed = automaton_trim(context, model);
        return trimmed && float_first_nonzero_word(context, trimmed, witness);
    }
    SCOPED(Automaton) *exact = automaton_with_weights(context, lumped, WEIGHTS_EXACT);
    return exact && exact_first_nonzero_word(context, exact, witness);
}

bool first_differing_word(Context *context, const Automaton *a, const Automaton *b, Witness *witness) {
    SCOPED(Automaton) *left = automaton_stopping(context, a);
    SCOPED(Automaton) *right = left ? automaton_stopping(context, b) : NULL;
    SCOPED(Automaton) *difference = right ? automaton_subtract(context, left, right) : NULL;
    return difference && first_nonzero_word(context, difference, witness);
}
