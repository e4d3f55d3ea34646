// Learned weights of 1e-200 are common, and in doubles the product of two vanishes. So a search that has
// underflowed is done again in long doubles, which take three times as long.

#include "runtime/algebra/span/floating.h"

#include <fenv.h>
#include <stdlib.h>

#include "runtime/algebra/span/float_search.h"
#include "runtime/base/rational.h"

enum { OUT_OF_RANGE = FE_UNDERFLOW | FE_OVERFLOW };

// Leaves room for the product of a few.
static bool fit_reals(const Weights *weights, size_t count) {
    for (size_t i = 0; weights->numbers && i < count; i++) {
        int64_t exponent = 0;
        float_split(number_to_float(weights->numbers[i]), &exponent);
        if (llabs(exponent) > LDBL_MAX_EXP / 4)
            return false;
    }
    return true;
}

bool suits_float_span(const Automaton *model) {
    return !model->machine.is_exact && fit_reals(&model->weights, model->arc_count) &&
           fit_reals(&model->start_weights, model->start_count) &&
           fit_reals(&model->final_weights, model->state_count);
}

Automaton *float_forward_reduce(Context *context, const Automaton *model, double tolerance, bool keeps_sums) {
    if (model->fits_doubles) {
        (void)feclearexcept(OUT_OF_RANGE);
        SCOPED(Automaton) *reduced = search_in_doubles.forward_reduce(context, model, tolerance, keeps_sums);
        if (reduced == NULL || !fetestexcept(OUT_OF_RANGE))
            return TAKE(reduced);
    }
    return search_in_long_doubles.forward_reduce(context, model, tolerance, keeps_sums);
}

bool float_first_nonzero_word(Context *context, const Automaton *model, Witness *witness) {
    if (model->fits_doubles) {
        (void)feclearexcept(OUT_OF_RANGE);
        bool answered = search_in_doubles.first_nonzero_word(context, model, witness);
        if (!answered || !fetestexcept(OUT_OF_RANGE))
            return answered;
        witness_clear(witness);
    }
    return search_in_long_doubles.first_nonzero_word(context, model, witness);
}
