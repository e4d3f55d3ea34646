#include "runtime/model/full_support.h"

#include "runtime/model/factored.h"
#include "runtime/model/hmm.h"
#include "runtime/model/ngram.h"

static bool has_full_rows(const Automaton *automaton, bool must_stop) {
    for (State state = 0; state < automaton->state_count; state++) {
        uint32_t symbols = 0;
        FOR_EACH_ARC(arc, automaton, state)
            symbols += automaton->symbols[arc] == symbols;
        if (symbols < machine_symbol_count(&automaton->machine) || (must_stop && !automaton->is_final[state]))
            return false;
    }
    return !automaton->has_negative_weights;
}

static bool automaton_is_full(const Automaton *automaton, bool must_stop) {
    return automaton->start_count > 0 && has_full_rows(automaton, must_stop);
}

static bool ngram_is_full(const Ngram *ngram) {
    for (uint32_t node = NGRAM_ROOT + 1; node < ngram->node_count; node++) {
        Symbol symbol = ngram->symbols[node];
        if ((symbol != START_OF_WORD && number_is_zero(ngram_probability(ngram, node))) ||
            (symbol != END_OF_WORD && number_is_zero(ngram_backoff(ngram, node))))
            return false;
    }
    return true;
}

bool gives_every_word(const Machine *model) {
    const Hmm *hmm = as_hmm(model);
    if (hmm)
        return has_full_rows(hmm->joint ? hmm->joint : hmm->emissions, false);
    if (as_ngram(model))
        return ngram_is_full(as_ngram(model));
    const Factored *product = as_factored(model);
    if (product == NULL)
        return automaton_is_full(as_automaton(model), !model->is_endless);
    for (uint32_t i = 0; i < product->factor_count; i++)
        if (!automaton_is_full(product->factors[i], !model->is_endless))
            return false;
    return true;
}
