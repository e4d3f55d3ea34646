#include "runtime/learn/merging/weights.h"

#include "runtime/model/builder.h"

// The events are the symbols and, last, stopping.
typedef struct {
    const Automaton *dfa;
    uint32_t symbol_count;
    Number *uses;           // For each arc.
    Number *stops, *visits; // For each state.
    Number *added;          // For each event.
    State *usual_targets;   // For each symbol.
} Tally;

static void clear_tally(Tally *tally) {
    numbers_free(tally->uses);
    numbers_free(tally->stops);
    numbers_free(tally->visits);
    numbers_free(tally->added);
    release(tally->usual_targets);
}

DEFINE_SCOPED_VALUE(Tally, clear_tally)

static bool count_words(Context *context, Tally *tally, const Sample *words) {
    const Automaton *dfa = tally->dfa;
    for (size_t row = 0; row < words->count && keep_going(context); row++) {
        Word word = sample_word(words, row);
        State state = dfa->starts[0];
        for (size_t i = 0; i < word.length; i++) {
            uint32_t arc = automaton_find_arc(dfa, state, word.symbols[i]);
            number_increase(&tally->uses[arc], sample_weight(words, row));
            state = dfa->targets[arc];
        }
        number_increase(&tally->stops[state], sample_weight(words, row));
    }
    for (State state = 0; state < dfa->state_count; state++) {
        tally->visits[state] = number_copy(tally->stops[state]);
        FOR_EACH_ARC(arc, dfa, state)
            number_increase(&tally->visits[state], tally->uses[arc]);
    }
    return !context_failed(context) && keep_going(context);
}

// A symbol that never occurs leads to state 0.
static bool find_usual_targets(Context *context, Tally *tally) {
    const Automaton *dfa = tally->dfa;
    SCOPED(KeyTable) arrivals = {0};
    SCOPED_MEMORY double *totals = ALLOCATE(context, dfa->arc_count, double);
    SCOPED_MEMORY double *most = ALLOCATE(context, tally->symbol_count, double);
    tally->usual_targets = ALLOCATE(context, tally->symbol_count, State);
    if (totals == NULL || most == NULL || tally->usual_targets == NULL)
        return false;
    for (uint32_t arc = 0; arc < dfa->arc_count; arc++) {
        Symbol symbol = dfa->symbols[arc];
        uint32_t key[] = {symbol, dfa->targets[arc]};
        uint32_t arrival = key_table_add(context, &arrivals, key, sizeof key);
        if (arrival == NO_INDEX || !keep_going(context))
            return false;
        totals[arrival] += number_to_double(tally->uses[arc]);
        if (totals[arrival] > most[symbol]) {
            most[symbol] = totals[arrival];
            tally->usual_targets[symbol] = dfa->targets[arc];
        }
    }
    return true;
}

// Each event's share of the sample, with a half added to its count so that none is 0.
static double *overall_shares(Context *context, const Tally *tally) {
    SCOPED_MEMORY double *shares = ALLOCATE(context, (size_t)tally->symbol_count + 1, double);
    if (shares == NULL)
        return NULL;
    for (uint32_t arc = 0; arc < tally->dfa->arc_count; arc++)
        shares[tally->dfa->symbols[arc]] += number_to_double(tally->uses[arc]);
    double total = 0.5 * (tally->symbol_count + 1);
    for (State state = 0; state < tally->dfa->state_count; state++) {
        shares[tally->symbol_count] += number_to_double(tally->stops[state]);
        total += number_to_double(tally->visits[state]);
    }
    if (!(total <= 1e305)) {
        fail(context,
             "smoothing: \"auto\" takes weights that sum to at most 1e305, counted once for each symbol");
        hint(context, "scale the weights, or give smoothing: a number");
        return NULL;
    }
    for (size_t event = 0; event <= tally->symbol_count; event++)
        shares[event] = (shares[event] + 0.5) / total;
    return TAKE(shares);
}

static double left_out_term(Number count, Number visits, double share, double strength) {
    double weight = number_to_double(count);
    double removed = fmin(weight, 1);
    return weight *
           log((weight - removed + strength * share) / (number_to_double(visits) - removed + strength));
}

static double left_out_loglik(const Tally *tally, const double *shares, double strength) {
    const Automaton *dfa = tally->dfa;
    double total = 0;
    for (State state = 0; state < dfa->state_count; state++) {
        total +=
            left_out_term(tally->stops[state], tally->visits[state], shares[tally->symbol_count], strength);
        FOR_EACH_ARC(arc, dfa, state)
            total +=
                left_out_term(tally->uses[arc], tally->visits[state], shares[dfa->symbols[arc]], strength);
    }
    return total;
}

// Tries the powers of two from 1/64 up, as long as the fit improves.
static bool choose_additions(Context *context, Tally *tally, double *strength) {
    SCOPED_MEMORY double *shares = overall_shares(context, tally);
    if (shares == NULL)
        return false;
    *strength = 1.0 / 64;
    double best = left_out_loglik(tally, shares, *strength);
    while (*strength < tally->symbol_count + 1 && keep_going(context)) {
        double loglik = left_out_loglik(tally, shares, 2 * *strength);
        if (!(loglik > best + 1e-9))
            break;
        best = loglik;
        *strength *= 2;
    }
    for (size_t event = 0; event <= tally->symbol_count; event++)
        tally->added[event] = number_float(*strength * shares[event]);
    return !context_failed(context) && keep_going(context);
}

static Number smoothed(Number count, Number added, Number total) {
    SCOPED_NUMBER Number sum = number_add(count, added);
    return number_divide(sum, total);
}

static bool add_row(Context *context, Builder *builder, const Tally *tally, State state, Number all_added) {
    const Automaton *dfa = tally->dfa;
    SCOPED_NUMBER Number total = number_add(tally->visits[state], all_added);
    FOR_EACH_ARC(arc, dfa, state) {
        SCOPED_NUMBER Number weight = smoothed(tally->uses[arc], tally->added[dfa->symbols[arc]], total);
        if (!builder_add_arc(context, builder, state, dfa->symbols[arc], dfa->targets[arc], weight))
            return false;
    }
    for (Symbol symbol = 0; tally->usual_targets && symbol < tally->symbol_count; symbol++) {
        SCOPED_NUMBER Number weight = number_divide(tally->added[symbol], total);
        if (automaton_find_arc(dfa, state, symbol) == NO_INDEX &&
            !builder_add_arc(context, builder, state, symbol, tally->usual_targets[symbol], weight))
            return false;
    }
    SCOPED_NUMBER Number stop = smoothed(tally->stops[state], tally->added[tally->symbol_count], total);
    return builder_add_final(context, builder, state, stop);
}

static Automaton *build(Context *context, const Tally *tally) {
    const Automaton *dfa = tally->dfa;
    SCOPED(Builder) builder = {.weights = WEIGHTS_EXACT, .state_names = names_retain(dfa->state_names)};
    SCOPED_NUMBER Number all_added = numbers_sum(tally->added, (size_t)tally->symbol_count + 1);
    if (!builder_add_start(context, &builder, dfa->starts[0], number_integer(1)))
        return NULL;
    for (State state = 0; state < dfa->state_count; state++)
        if (!add_row(context, &builder, tally, state, all_added))
            return NULL;
    return builder_finish(context, &builder, dfa->machine.alphabet);
}

static bool check_smoothed_size(Context *context, const Tally *tally) {
    double arcs = (double)tally->dfa->state_count * tally->symbol_count;
    return check_arc_count(context, arcs, "with every symbol in every state, the smoothed model") ||
           hint(context, "use smoothing: 0, or ngram(n), which smooths without adding arcs");
}

static bool report_smoothing(Context *context, Report *report, MergeSmoothing smoothing, double strength) {
    if (!smoothing.is_automatic)
        return report_set_number(context, report, "smoothing", smoothing.addend);
    return report_set_text(context, report, "smoothing", "auto") &&
           report_set_number(context, report, "added_visits", number_float(strength));
}

Machine *weigh_merged(Context *context, const Automaton *dfa, const Sample *words, MergeSmoothing smoothing,
                      const Outcome *outcome) {
    SCOPED(Tally) tally = {.dfa = dfa, .symbol_count = machine_symbol_count(&dfa->machine)};
    tally.uses = numbers_create(context, dfa->arc_count);
    tally.stops = numbers_create(context, dfa->state_count);
    tally.visits = numbers_create(context, dfa->state_count);
    tally.added = numbers_create(context, (size_t)tally.symbol_count + 1);
    if (!tally.uses || !tally.stops || !tally.visits || !tally.added || !count_words(context, &tally, words))
        return NULL;
    bool adds_arcs = smoothing.is_automatic || !number_is_zero(smoothing.addend);
    if (adds_arcs && !(check_smoothed_size(context, &tally) && find_usual_targets(context, &tally)))
        return NULL;
    double strength = 0;
    if (smoothing.is_automatic && !choose_additions(context, &tally, &strength))
        return NULL;
    for (size_t event = 0; !smoothing.is_automatic && event <= tally.symbol_count; event++)
        tally.added[event] = number_copy(smoothing.addend);
    SCOPED(Machine) *model = AS_MACHINE(build(context, &tally));
    bool is_done = model && finish_learning(context, model, words, outcome) &&
                   report_smoothing(context, &model->report, smoothing, strength);
    return is_done ? TAKE(model) : NULL;
}
