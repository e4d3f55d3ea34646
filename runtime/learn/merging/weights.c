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
} EventCounts;

DEFINE_CLEANUP(EventCounts, counts) {
    numbers_free(counts->uses);
    numbers_free(counts->stops);
    numbers_free(counts->visits);
    numbers_free(counts->added);
    release(counts->usual_targets);
}

static bool count_words(Context *context, EventCounts *counts, const Sample *words) {
    const Automaton *dfa = counts->dfa;
    for (size_t row = 0; row < words->count && keep_going(context); row++) {
        Word word = sample_word(words, row);
        State state = dfa->starts[0];
        for (size_t i = 0; i < word.length; i++) {
            uint32_t arc = automaton_find_arc(dfa, state, word.symbols[i]);
            number_increase(&counts->uses[arc], sample_weight(words, row));
            state = dfa->targets[arc];
        }
        number_increase(&counts->stops[state], sample_weight(words, row));
    }
    for (State state = 0; state < dfa->state_count; state++) {
        counts->visits[state] = number_copy(counts->stops[state]);
        FOR_EACH_ARC(arc, dfa, state)
            number_increase(&counts->visits[state], counts->uses[arc]);
    }
    return !context_failed(context) && keep_going(context);
}

// A symbol that never occurs leads to state 0.
static bool find_usual_targets(Context *context, EventCounts *counts) {
    const Automaton *dfa = counts->dfa;
    SCOPED(KeyTable) arrivals = {0};
    SCOPED_MEMORY double *totals = ALLOCATE(context, dfa->arc_count, double);
    SCOPED_MEMORY double *most = ALLOCATE(context, counts->symbol_count, double);
    counts->usual_targets = ALLOCATE(context, counts->symbol_count, State);
    if (totals == NULL || most == NULL || counts->usual_targets == NULL)
        return false;
    for (uint32_t arc = 0; arc < dfa->arc_count; arc++) {
        Symbol symbol = dfa->symbols[arc];
        uint32_t key[] = {symbol, dfa->targets[arc]};
        uint32_t arrival = key_table_add(context, &arrivals, key, sizeof key);
        if (arrival == NO_INDEX || !keep_going(context))
            return false;
        totals[arrival] += number_to_double(counts->uses[arc]);
        if (totals[arrival] > most[symbol]) {
            most[symbol] = totals[arrival];
            counts->usual_targets[symbol] = dfa->targets[arc];
        }
    }
    return true;
}

// Each event's relative frequency, with a half added to its count so that none is 0.
static double *overall_frequencies(Context *context, const EventCounts *counts) {
    SCOPED_MEMORY double *frequencies = ALLOCATE(context, (size_t)counts->symbol_count + 1, double);
    if (frequencies == NULL)
        return NULL;
    for (uint32_t arc = 0; arc < counts->dfa->arc_count; arc++)
        frequencies[counts->dfa->symbols[arc]] += number_to_double(counts->uses[arc]);
    double total = 0.5 * (counts->symbol_count + 1);
    for (State state = 0; state < counts->dfa->state_count; state++) {
        frequencies[counts->symbol_count] += number_to_double(counts->stops[state]);
        total += number_to_double(counts->visits[state]);
    }
    if (!(total <= 1e305)) {
        fail(context,
             "smoothing: \"auto\" takes weights that sum to at most 1e305, counted once for each symbol");
        hint(context, "scale the weights, or give smoothing: a number");
        return NULL;
    }
    for (size_t event = 0; event <= counts->symbol_count; event++)
        frequencies[event] = (frequencies[event] + 0.5) / total;
    return TAKE(frequencies);
}

static double left_out_term(Number count, Number visits, double frequency, double strength) {
    double weight = number_to_double(count);
    double removed = fmin(weight, 1);
    return weight *
           log((weight - removed + strength * frequency) / (number_to_double(visits) - removed + strength));
}

static double left_out_loglik(const EventCounts *counts, const double *frequencies, double strength) {
    const Automaton *dfa = counts->dfa;
    double total = 0;
    for (State state = 0; state < dfa->state_count; state++) {
        total += left_out_term(counts->stops[state], counts->visits[state], frequencies[counts->symbol_count],
                               strength);
        FOR_EACH_ARC(arc, dfa, state)
            total += left_out_term(counts->uses[arc], counts->visits[state], frequencies[dfa->symbols[arc]],
                                   strength);
    }
    return total;
}

// Tries the powers of two from 1/64 up, as long as the fit improves.
static bool choose_additions(Context *context, EventCounts *counts, double *strength) {
    SCOPED_MEMORY double *frequencies = overall_frequencies(context, counts);
    if (frequencies == NULL)
        return false;
    *strength = 1.0 / 64;
    double best = left_out_loglik(counts, frequencies, *strength);
    while (*strength < counts->symbol_count + 1 && keep_going(context)) {
        double loglik = left_out_loglik(counts, frequencies, 2 * *strength);
        if (!(loglik > best + 1e-9))
            break;
        best = loglik;
        *strength *= 2;
    }
    for (size_t event = 0; event <= counts->symbol_count; event++)
        counts->added[event] = number_float(*strength * frequencies[event]);
    return !context_failed(context) && keep_going(context);
}

static Number smoothed(Number count, Number added, Number total) {
    SCOPED_NUMBER Number sum = number_add(count, added);
    return number_divide(sum, total);
}

static bool add_row(Context *context, Builder *builder, const EventCounts *counts, State state,
                    Number all_added) {
    const Automaton *dfa = counts->dfa;
    SCOPED_NUMBER Number total = number_add(counts->visits[state], all_added);
    FOR_EACH_ARC(arc, dfa, state) {
        SCOPED_NUMBER Number weight = smoothed(counts->uses[arc], counts->added[dfa->symbols[arc]], total);
        if (!builder_add_arc(context, builder, state, dfa->symbols[arc], dfa->targets[arc], weight))
            return false;
    }
    for (Symbol symbol = 0; counts->usual_targets && symbol < counts->symbol_count; symbol++) {
        SCOPED_NUMBER Number weight = number_divide(counts->added[symbol], total);
        if (automaton_find_arc(dfa, state, symbol) == NO_INDEX &&
            !builder_add_arc(context, builder, state, symbol, counts->usual_targets[symbol], weight))
            return false;
    }
    SCOPED_NUMBER Number stop = smoothed(counts->stops[state], counts->added[counts->symbol_count], total);
    return builder_add_final(context, builder, state, stop);
}

static Automaton *build(Context *context, const EventCounts *counts) {
    const Automaton *dfa = counts->dfa;
    SCOPED(Builder) builder = {.weights = WEIGHTS_EXACT, .state_names = names_retain(dfa->state_names)};
    SCOPED_NUMBER Number all_added = numbers_sum(counts->added, (size_t)counts->symbol_count + 1);
    if (!builder_add_start(context, &builder, dfa->starts[0], number_integer(1)))
        return NULL;
    for (State state = 0; state < dfa->state_count; state++)
        if (!add_row(context, &builder, counts, state, all_added))
            return NULL;
    return builder_finish(context, &builder, dfa->machine.alphabet);
}

Machine *weigh_merged(Context *context, const Automaton *dfa, const Sample *words, MergeSmoothing smoothing,
                      const LearningOutcome *outcome) {
    SCOPED(EventCounts) counts = {.dfa = dfa, .symbol_count = machine_symbol_count(&dfa->machine)};
    counts.uses = numbers_create(context, dfa->arc_count);
    counts.stops = numbers_create(context, dfa->state_count);
    counts.visits = numbers_create(context, dfa->state_count);
    counts.added = numbers_create(context, (size_t)counts.symbol_count + 1);
    if (!counts.uses || !counts.stops || !counts.visits || !counts.added ||
        !count_words(context, &counts, words))
        return NULL;
    bool adds_arcs = smoothing.is_automatic || !number_is_zero(smoothing.addend);
    const char *way_out = "use smoothing: 0, or ngram(n), which smooths without adding arcs";
    if (adds_arcs &&
        (!check_smoothed_arc_count(context, (double)dfa->state_count * counts.symbol_count, way_out) ||
         !find_usual_targets(context, &counts)))
        return NULL;
    double strength = 0;
    if (smoothing.is_automatic && !choose_additions(context, &counts, &strength))
        return NULL;
    for (size_t event = 0; !smoothing.is_automatic && event <= counts.symbol_count; event++)
        counts.added[event] = number_copy(smoothing.addend);
    SCOPED(Machine) *model = AS_MACHINE(build(context, &counts));
    bool is_done =
        model && finish_learning(context, model, words, outcome) &&
        (smoothing.is_automatic
             ? report_set_text(context, &model->report, "smoothing", "auto") &&
                   report_set_number(context, &model->report, "added_visits", number_float(strength))
             : report_set_number(context, &model->report, "smoothing", smoothing.addend));
    return is_done ? TAKE(model) : NULL;
}
