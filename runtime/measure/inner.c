#include "runtime/measure/inner.h"

#include "runtime/algebra/combine.h"
#include "runtime/algebra/sums.h"
#include "runtime/measure/pair_matrix.h"
#include "runtime/model/rewrite.h"

static bool inner_with_sample(Context *context, const Sample *sample, Distribution other, size_t length,
                              Number *inner) {
    SCOPED(Sample) *frequencies = relative_frequencies(context, sample, length);
    SCOPED_NUMBERS Number *weights = frequencies ? distribution_weights(context, other, frequencies) : NULL;
    if (weights == NULL)
        return false;
    number_replace(inner, number_whole(0, other.model == NULL || other.model->is_exact));
    for (size_t row = 0; row < frequencies->count; row++) {
        number_add_product(inner, sample_weight(frequencies, row), weights[row]);
        if (!keep_going(context))
            return false;
    }
    return true;
}

static bool inner_at_length(Context *context, const Automaton *a, const Automaton *b, size_t length,
                            Number *inner) {
    SCOPED(Automaton) *left = automaton_stopping(context, a);
    SCOPED(Automaton) *right = left ? automaton_stopping(context, b) : NULL;
    if (right && pair_matrix_pays(left, right))
        return pair_matrix_inner_at_length(context, left, right, length, inner);
    SCOPED(Automaton) *product = right ? automaton_intersect(context, left, right) : NULL;
    SCOPED_NUMBERS Number *weights = product ? length_weights(context, product, length) : NULL;
    if (weights)
        number_replace(inner, number_take(&weights[length]));
    return weights != NULL;
}

static bool find_inner(Context *context, Distribution a, Distribution b, size_t length, Number *inner) {
    if (!check_has_words(context, a, length, "inner") || !check_has_words(context, b, length, "inner"))
        return false;
    if (a.sample || b.sample)
        return inner_with_sample(context, a.sample ? a.sample : b.sample, a.sample ? b : a, length, inner);
    SCOPED(Automaton) *left = NULL;
    SCOPED(Automaton) *right = NULL;
    if (!expand_both(context, a.model, b.model, &left, &right))
        return false;
    if (length != ANY_LENGTH)
        return inner_at_length(context, left, right, length, inner);
    bool solved = false;
    if (!(left->machine.is_exact && right->machine.is_exact) && pair_matrix_solves(left, right) &&
        !pair_matrix_inner(context, left, right, inner, &solved))
        return false;
    SCOPED(Automaton) *product = solved ? NULL : automaton_intersect(context, left, right);
    return solved || (product && automaton_mass(context, product, inner));
}

// Two of the three terms of each entry of a distance matrix are of a model with itself, so those are kept.
bool inner_product(Context *context, Distribution a, Distribution b, size_t length, Number *inner) {
    if (a.model == NULL || a.model != b.model || length != ANY_LENGTH || context->observer)
        return find_inner(context, a, b, length, inner);
    Number *known = (Number *)&a.model->own_inner;
    SCOPED_NUMBER Number found = number_copy(*known);
    if (number_is_zero(found) && !find_inner(context, a, b, length, &found))
        return false;
    number_replace(known, number_copy(found));
    number_replace(inner, number_take(&found));
    return true;
}
