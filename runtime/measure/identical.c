#include "runtime/measure/identical.h"

#include <string.h>

#include "runtime/algebra/weight_classes.h"
#include "runtime/model/factored.h"
#include "runtime/model/gated/gated.h"
#include "runtime/model/hmm.h"
#include "runtime/model/ngram.h"

static bool same_indices(const uint32_t *a, const uint32_t *b, size_t count) {
    return count == 0 || memcmp(a, b, count * sizeof *a) == 0;
}

static bool same_weights(const Weights *a, const Weights *b, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (!weights_agree(weights_get(a, i), weights_get(b, i), WEIGHT_TOLERANCE))
            return false;
    return true;
}

static bool same_automata(const Automaton *a, const Automaton *b) {
    if (a->state_count != b->state_count || a->arc_count != b->arc_count || a->start_count != b->start_count)
        return false;
    for (State state = 0; state < a->state_count; state++)
        if (!weights_agree(final_weight(a, state), final_weight(b, state), WEIGHT_TOLERANCE))
            return false;
    return same_indices(a->rows, b->rows, (size_t)a->state_count + 1) &&
           same_indices(a->symbols, b->symbols, a->arc_count) &&
           same_indices(a->targets, b->targets, a->arc_count) &&
           same_indices(a->starts, b->starts, a->start_count) &&
           same_weights(&a->weights, &b->weights, a->arc_count) &&
           same_weights(&a->start_weights, &b->start_weights, a->start_count);
}

static bool same_hmms(const Hmm *a, const Hmm *b) {
    if (a->silence.order.count != b->silence.order.count ||
        !same_indices(a->silence.order.items, b->silence.order.items, a->silence.order.count))
        return false;
    return (a->joint == NULL) == (b->joint == NULL) && same_automata(a->transitions, b->transitions) &&
           same_automata(a->emissions, b->emissions);
}

// The order of the factors does not matter. Where it is the same, each is matched at the first try.
static bool same_factors(const Factored *a, const Factored *b) {
    SCOPED_MEMORY uint32_t *unmatched = indices_ascending(NULL, b->factor_count);
    if (unmatched == NULL || a->factor_count != b->factor_count)
        return false;
    for (uint32_t i = 0; i < a->factor_count; i++) {
        uint32_t place = i;
        while (place < b->factor_count && !same_automata(a->factors[i], b->factors[unmatched[place]]))
            place++;
        if (place == b->factor_count)
            return false;
        unmatched[place] = unmatched[i];
    }
    return true;
}

static bool same_ngrams(const Ngram *a, const Ngram *b) {
    return a->order == b->order && a->node_count == b->node_count && a->context_count == b->context_count &&
           same_indices(a->rows, b->rows, a->context_count) &&
           same_indices(a->symbols, b->symbols, a->node_count) &&
           same_weights(&a->probabilities, &b->probabilities, a->node_count) &&
           same_weights(&a->backoffs, &b->backoffs, a->context_count);
}

static bool same_gated(const Gated *a, const Gated *b) {
    return memcmp(&a->shape, &b->shape, sizeof a->shape) == 0 && same_ngrams(a->trie, b->trie) &&
           same_indices(a->counts, b->counts, a->trie->node_count) &&
           memcmp(a->weights, b->weights, a->network.weight_count * a->shape.members * sizeof(float)) == 0;
}

bool machines_identical(const Machine *a, const Machine *b) {
    if (a == b)
        return true;
    if (machine_form(a) != machine_form(b) || a->is_acceptor != b->is_acceptor ||
        !names_equal(a->alphabet, b->alphabet))
        return false;
    switch (machine_form(a)) {
    case FORM_HMM: return same_hmms(as_hmm(a), as_hmm(b));
    case FORM_FACTORED: return same_factors(as_factored(a), as_factored(b));
    case FORM_NGRAM: return same_ngrams(as_ngram(a), as_ngram(b));
    case FORM_GATED: return same_gated(as_gated(a), as_gated(b));
    case FORM_POSTERIOR: return false;
    case FORM_AUTOMATON: break;
    }
    return same_automata(as_automaton(a), as_automaton(b));
}
