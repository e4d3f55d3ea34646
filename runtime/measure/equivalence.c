#include "runtime/measure/equivalence.h"

#include "runtime/algebra/linear_equality.h"
#include "runtime/measure/deterministic_equality.h"
#include "runtime/measure/identical.h"
#include "runtime/measure/inclusion.h"
#include "runtime/model/factored.h"
#include "runtime/model/rewrite.h"
#include "runtime/model/sample_builder.h"

// The witness is numbered by the union of their alphabets.
static bool find_difference(Context *context, const Machine *a, const Machine *b, Witness *witness) {
    if (machines_identical(a, b))
        return true;
    if (a->is_deterministic && b->is_deterministic) {
        SCOPED(Names) *alphabet = names_union(context, a->alphabet, b->alphabet);
        return alphabet && deterministic_difference(context, a, b, alphabet, witness);
    }
    SCOPED(Automaton) *left = NULL;
    SCOPED(Automaton) *right = NULL;
    return expand_both(context, a, b, &left, &right) &&
           (a->is_acceptor ? first_unshared_word : first_differing_word)(context, left, right, witness);
}

bool machines_equal(Context *context, const Machine *a, const Machine *b, bool *equal) {
    SCOPED(Witness) witness = {0};
    bool are_alike = a->is_acceptor == b->is_acceptor && a->is_endless == b->is_endless;
    if (are_alike && !find_difference(context, a, b, &witness))
        return false;
    *equal = are_alike && !witness.found;
    return true;
}

static bool automaton_includes(Context *context, const Machine *larger, const Machine *smaller,
                               bool *included) {
    SCOPED(Automaton) *outer = NULL;
    SCOPED(Automaton) *inner = NULL;
    SCOPED(Witness) witness = {0};
    if (!expand_both(context, larger, smaller, &outer, &inner) ||
        !first_excluded_word(context, outer, inner, &witness))
        return false;
    *included = !witness.found;
    return true;
}

bool acceptor_includes(Context *context, const Machine *larger, const Machine *smaller, bool *included) {
    *included = true;
    if (machines_identical(larger, smaller))
        return true;
    const Factored *product = as_factored(larger);
    if (product == NULL)
        return automaton_includes(context, larger, smaller, included);
    // What lies in every factor lies in their intersection, which then need not be built.
    SCOPED(Automaton) *inner = machine_expand(context, smaller);
    for (uint32_t i = 0; inner && *included && i < product->factor_count; i++)
        if (!automaton_includes(context, &product->factors[i]->machine, &inner->machine, included))
            return false;
    return inner != NULL;
}

static bool check_comparable(Context *context, const Machine *a, const Machine *b) {
    if (a->is_acceptor != b->is_acceptor) {
        fail(context, "an acceptor and a model are never equal, so no one word tells them apart");
        return hint(context, "compare the acceptor with `support(M)`");
    }
    if (a->is_endless == b->is_endless)
        return true;
    fail(context,
         "only one of these models ever stops, so they are not equal, and no one word tells them apart");
    return hint(context, "`prefix_prob` compares them on a given word");
}

Sample *machines_counterexample(Context *context, const Machine *a, const Machine *b) {
    SCOPED(Witness) witness = {0};
    SCOPED(Names) *alphabet = names_union(context, a->alphabet, b->alphabet);
    if (alphabet == NULL || !check_comparable(context, a, b) || !find_difference(context, a, b, &witness))
        return NULL;
    SCOPED(SampleBuilder) builder = {.declared = alphabet};
    if (witness.found &&
        !sample_builder_add_row(context, &builder, witness_word(&witness), number_integer(1), NULL))
        return NULL;
    return sample_builder_finish(context, &builder);
}
