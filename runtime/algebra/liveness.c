#include "runtime/algebra/liveness.h"

#include <string.h>

#include "runtime/algebra/attempts.h"
#include "runtime/algebra/trim.h"
#include "runtime/model/builder.h"
#include "runtime/model/factored.h"
#include "runtime/model/hmm.h"
#include "runtime/model/ngram.h"

// A product is searched up to that many states if it has at most that many factors, and further while the
// states, times the factors and symbols, stay within the work.
enum { STATES_SEARCHED = 20000, FACTORS_SEARCHED = 64, SEARCH_WORK = 2000000 };

static bool stops_everywhere(const Automaton *automaton) {
    return memchr(automaton->is_final, false, automaton->state_count) == NULL;
}

static bool search_automaton(Context *context, const Automaton *automaton, Liveness *liveness) {
    *liveness = NEVER_STUCK;
    if (stops_everywhere(automaton))
        return true;
    SCOPED_MEMORY bool *reachable = reachable_states(context, automaton);
    SCOPED_MEMORY bool *live = reachable ? live_states(context, automaton) : NULL;
    for (State state = 0; live && state < automaton->state_count; state++)
        if (reachable[state] && !live[state])
            *liveness = GETS_STUCK;
    return live != NULL;
}

// A factor that allows everything in every state cannot block the others, and weights do not matter.
static bool search_product(Context *context, const Factored *product, Liveness *liveness) {
    SCOPED(AutomatonList) blocking = {0};
    bool always_stops = true;
    for (uint32_t i = 0; i < product->factor_count; i++)
        always_stops &= stops_everywhere(product->factors[i]);
    for (uint32_t i = 0; !always_stops && i < product->factor_count; i++) {
        const Machine *factor = &product->factors[i]->machine;
        if ((factor->is_endless || !gives_every_word(factor)) &&
            !automaton_list_adopt(context, &blocking, (Automaton *)machine_convert(context, factor, false)))
            return false;
    }
    *liveness = NEVER_STUCK;
    if (blocking.count <= 1)
        return blocking.count == 0 || search_automaton(context, blocking.items[0], liveness);
    double width = (double)blocking.count;
    double events = machine_symbol_count(&product->machine) + 1.0;
    Context attempt = attempt_context(
        context, fmax(STATES_SEARCHED * fmin(1, FACTORS_SEARCHED / width), SEARCH_WORK / width / events));
    SCOPED(Factored) *smaller = factored_create(&attempt, blocking.items, blocking.count);
    SCOPED(Automaton) *expanded = smaller ? machine_expand(&attempt, &smaller->machine) : NULL;
    *liveness = MAY_GET_STUCK;
    return expanded ? search_automaton(context, expanded, liveness) : attempt_ended(context, &attempt);
}

// The arcs that the model lists, without those that it has by backing off. If it does back off, any state
// may be reached, so each is made a start.
static Automaton *listed_arcs(Context *context, const Ngram *ngram) {
    SCOPED(Builder) builder = {.weights = WEIGHTS_NONE};
    bool backs_off = false;
    for (State state = NGRAM_ROOT + 1; state < ngram->node_count; state++)
        backs_off |= ngram_is_state(ngram, state) && !number_is_zero(ngram_backoff(ngram, state));
    for (State state = 0; state < ngram->node_count; state++) {
        if (!ngram_is_state(ngram, state))
            continue;
        uint32_t used = 0;
        if (!builder_add_start(context, &builder, state,
                               number_integer(backs_off || state == ngram_start(ngram))) ||
            !builder_add_final(context, &builder, state,
                               ngram_conditional(ngram, state, END_OF_WORD, false, &used)))
            return NULL;
        for (uint32_t child = ngram->rows[state]; child < ngram->rows[state + 1]; child++)
            if (ngram->symbols[child] < START_OF_WORD &&
                !builder_add_arc(context, &builder, state, ngram->symbols[child], ngram_target(ngram, child),
                                 ngram_probability(ngram, child)))
                return NULL;
    }
    return builder_finish(context, &builder, ngram->machine.alphabet);
}

static bool search_ngram(Context *context, const Ngram *ngram, Liveness *liveness) {
    *liveness = NEVER_STUCK;
    if (gives_every_word(&ngram->machine))
        return true;
    Context attempt = attempt_context(context, INFINITY);
    attempt.limits.max_states = ngram->node_count;
    SCOPED(Automaton) *listed = listed_arcs(&attempt, ngram);
    if (listed == NULL || !search_automaton(&attempt, listed, liveness) || *liveness == GETS_STUCK)
        *liveness = MAY_GET_STUCK;
    return attempt_ended(context, &attempt);
}

bool find_liveness(Context *context, const Machine *machine, Liveness *liveness) {
    switch (machine_form(machine)) {
    case FORM_AUTOMATON: return search_automaton(context, as_automaton(machine), liveness);
    case FORM_FACTORED: return search_product(context, as_factored(machine), liveness);
    case FORM_NGRAM: return search_ngram(context, as_ngram(machine), liveness);
    case FORM_GATED:
    case FORM_POSTERIOR: *liveness = NEVER_STUCK; return true;
    case FORM_HMM: break;
    }
    const Automaton *transitions = as_hmm(machine)->transitions;
    *liveness = GETS_STUCK;
    return machine->is_endless || !machine->is_stochastic || has_rounded_digits(transitions) ||
           search_automaton(context, transitions, liveness);
}
