#include "runtime/infer/score.h"

#include "runtime/algebra/completions.h"
#include "runtime/infer/tables.h"
#include "runtime/infer/weigh.h"
#include "runtime/model/observer.h"

Number *word_weights(Context *context, const Machine *model, const Sample *sample) {
    return weigh_rows(context, model, sample, false, model->is_exact);
}

Number *prefix_weights(Context *context, const Machine *model, const Sample *sample) {
    return weigh_rows(context, model, sample, true, model->is_exact);
}

static double *logarithms(Context *context, const Machine *model, const Sample *sample, bool prefix) {
    SCOPED_NUMBERS Number *weights = weigh_rows(context, model, sample, prefix, false);
    double *logs = weights ? ALLOCATE(context, sample->count, double) : NULL;
    size_t negative_count = 0;
    for (size_t row = 0; logs && row < sample->count; row++) {
        bool negative = number_sign(weights[row]) < 0;
        logs[row] = negative ? -INFINITY : number_log(weights[row]);
        negative_count += negative;
    }
    if (negative_count > 0)
        warn(context, "the model gives %zu word%s a negative weight, whose logarithm is taken as -inf",
             negative_count, plural(negative_count));
    return logs;
}

double *log_probabilities(Context *context, const Machine *model, const Sample *sample) {
    return logarithms(context, model, sample, false);
}

double *log_prefix_weights(Context *context, const Machine *model, const Sample *sample) {
    return logarithms(context, model, sample, true);
}

double *surprisals(Context *context, const Machine *model, const Sample *sample) {
    double *steps = weigh_steps(context, model, sample);
    size_t negative_count = 0;
    size_t first_negative = 0;
    for (size_t row = 0; steps && row < sample->count; row++) {
        size_t end = sample->starts[row + 1] + row + can_stop(model);
        for (size_t i = sample->starts[row] + row; i < end; i++) {
            if (isnan(steps[i]) && negative_count++ == 0)
                first_negative = row;
            steps[i] = isnan(steps[i]) ? INFINITY : 0 - steps[i];
        }
    }
    if (negative_count > 0)
        warn(context,
             "the model gives %zu step%s a negative probability, the first in %s; the surprisal there is "
             "taken as inf",
             negative_count, plural(negative_count),
             word_brief(sample->alphabet, sample_word(sample, first_negative)).text);
    return steps;
}

typedef struct {
    double log_likelihood, symbols, words;
    size_t zero_count, first_zero;
} Totals;

static bool add_up(Context *context, const Machine *model, const Sample *sample, bool prefix,
                   Totals *totals) {
    SCOPED_MEMORY double *logs = logarithms(context, model, sample, prefix);
    // A sum of many similar terms loses digits that comparing two models needs.
    CompensatedSum sum = {0};
    for (size_t row = 0; logs && row < sample->count; row++) {
        double weight = number_to_double(sample_weight(sample, row));
        if (weight == 0 || sample_is_negative(sample, row))
            continue;
        compensated_add(&sum, weight * logs[row]);
        totals->symbols += weight * (double)sample_word(sample, row).length;
        totals->words += weight;
        if (isinf(logs[row]) && totals->zero_count++ == 0)
            totals->first_zero = row;
    }
    totals->log_likelihood = compensated_total(sum);
    if (!isfinite(totals->symbols + totals->words)) {
        fail_limit(context, "the weights of the sample add up to more than a float holds");
        return hint(context, "divide them all by the largest");
    }
    if (logs && totals->words == 0 && sample->count > 0 && sample_is_negative(sample, 0)) {
        fail(context, "rows labelled \"-\" are left out of a likelihood, and the sample has no others");
        return hint(context, "sample([w for w in D]) has the same words without their labels");
    }
    return logs != NULL;
}

bool log_likelihood(Context *context, const Machine *model, const Sample *sample, double *total) {
    Totals totals = {0};
    bool added = add_up(context, model, sample, false, &totals);
    *total = totals.log_likelihood;
    return added;
}

bool perplexity(Context *context, const Machine *model, const Sample *sample, double *value) {
    Totals totals = {0};
    if (!add_up(context, model, sample, model->is_endless, &totals))
        return false;
    double events = totals.symbols + (model->is_endless ? 0 : totals.words);
    if (events == 0)
        return fail(context, "the sample is empty, so it has no perplexity");
    *value = exp(-totals.log_likelihood / events);
    // A model that knows every symbol and still gives a word 0 has usually been learned without smoothing.
    if (totals.zero_count > 0 && names_count(sample->alphabet) == machine_symbol_count(model))
        warn(context,
             "the perplexity is infinite because %zu word%s probability 0, such as %s; learning with "
             "smoothing: or penalty: leaves some for unseen words",
             totals.zero_count, totals.zero_count == 1 ? " has" : "s have",
             word_brief(sample->alphabet, sample_word(sample, totals.first_zero)).text);
    return true;
}

static bool dfa_accepts(const Automaton *automaton, Word word) {
    State state = automaton->start_count > 0 ? automaton->starts[0] : NO_INDEX;
    for (size_t i = 0; i < word.length && state != NO_INDEX; i++) {
        uint32_t arc = automaton_find_arc(automaton, state, word.symbols[i]);
        state = arc == NO_INDEX ? NO_INDEX : automaton->targets[arc];
    }
    return state != NO_INDEX && automaton->is_final[state];
}

bool machine_accepts(Context *context, const Machine *machine, Word word, bool *accepted) {
    const Automaton *automaton = as_automaton(machine);
    // Only where weights may cancel does it take arithmetic to tell 0.
    bool may_cancel = automaton && automaton->has_negative_weights;
    bool is_observed = automaton && !may_cancel && OBSERVED(context, reached);
    if (automaton && machine->is_deterministic && !is_observed) {
        *accepted = dfa_accepts(automaton, word);
        return true;
    }
    SCOPED(Trellis)
    trellis = {{context, machine, may_cancel && machine->is_exact},
               lattice_of(machine),
               may_cancel ? SEMIRING_SUM : SEMIRING_OR,
               is_observed ? KEEP_PATHS : KEEP_NOTHING};
    TrellisTotal total = {0};
    if (!trellis_read(&trellis, word) || !trellis_total(&trellis, NULL, &total))
        return false;
    *accepted = !number_is_zero(total.weight);
    number_release(&total.weight);
    SCOPED_MEMORY bool *flags = is_observed ? trellis_reach(&trellis, word) : NULL;
    return !is_observed || flags != NULL;
}

// An arc counts for as much as the words that it leads on to.
static void add_completed_events(const Automaton *model, State state, Number weight,
                                 const Number *completions, Number *events) {
    FOR_EACH_ARC(arc, model, state) {
        SCOPED_NUMBER Number onward =
            number_multiply(arc_weight(model, arc), completions[model->targets[arc]]);
        number_add_product(&events[model->symbols[arc]], weight, onward);
    }
    number_add_product(&events[machine_symbol_count(&model->machine)], weight, final_weight(model, state));
}

static bool add_events(Trellis *trellis, const Number *completions, Number *events) {
    Stepper *stepper = &trellis->stepper;
    for (uint32_t place = 0; place < trellis->row.cells.count; place++) {
        const State *key = trellis_key(trellis, place);
        Number weight = trellis->row.weights.items[place];
        if (completions)
            add_completed_events(as_automaton(stepper->machine), *key, weight, completions, events);
        else if (!stepper_predict(stepper, key))
            return false;
        for (size_t j = 0; j < stepper->predictions.count; j++) {
            Prediction prediction = stepper->predictions.items[j];
            size_t event =
                prediction.symbol == END_OF_WORD ? machine_symbol_count(stepper->machine) : prediction.symbol;
            number_add_product(&events[event], weight, prediction.weight);
        }
    }
    return true;
}

typedef struct {
    const Number *completions;
    Number *rows;
    size_t width, count;
    bool is_impossible, is_dead_end; // The last prefix.
} Predictor;

static bool add_prediction(Trellis *trellis, void *data) {
    Predictor *predictor = data;
    if (predictor->is_impossible || predictor->is_dead_end)
        return true;
    Number *events = predictor->rows + predictor->count * predictor->width;
    TrellisTotal all = {0};
    if (!add_events(trellis, predictor->completions, events) ||
        !trellis_total(trellis, predictor->completions, &all))
        return false;
    SCOPED_NUMBER Number total = all.weight;
    number_scale(&total, trellis->divisor);
    SCOPED_NUMBER Number onward = numbers_sum(events, predictor->width);
    predictor->is_impossible = number_is_zero(total);
    predictor->is_dead_end = number_is_zero(onward);
    for (size_t event = 0; event < predictor->width; event++)
        number_replace(&events[event], number_divide(events[event], total));
    predictor->count += !predictor->is_impossible && !predictor->is_dead_end;
    return keep_going(trellis->stepper.context);
}

static Number *run_predictor(Context *context, const Machine *model, Word word, bool throughout,
                             Predictor *predictor) {
    predictor->width = machine_symbol_count(model) + (size_t)1;
    size_t row_count = throughout ? word.length + 1 : 1;
    SCOPED_NUMBERS Number *rows = numbers_create(context, size_product(row_count, predictor->width));
    if (rows == NULL || !find_completions(context, &model, &predictor->completions))
        return NULL;
    predictor->rows = rows;
    SCOPED(Trellis)
    trellis = {{context, model, model->is_exact},
               {.ends_anywhere = true},
               .in_proportion = true,
               .visit = throughout ? add_prediction : NULL,
               .visitor_data = predictor};
    return trellis_read(&trellis, word) && (throughout || add_prediction(&trellis, predictor)) ? TAKE(rows)
                                                                                               : NULL;
}

Number *predict(Context *context, const Machine *model, Word prefix) {
    Predictor predictor = {0};
    SCOPED_NUMBERS Number *events = run_predictor(context, model, prefix, false, &predictor);
    if (predictor.is_impossible)
        fail(context, "the model gives this prefix probability 0, so nothing can follow it");
    else if (predictor.is_dead_end)
        fail(context,
             "this prefix leads to a dead end, where the factors agree on nothing that could come next");
    return predictor.count > 0 ? TAKE(events) : NULL;
}

Number *predict_throughout(Context *context, const Machine *model, Word word, size_t *row_count) {
    Predictor predictor = {0};
    Number *rows = run_predictor(context, model, word, true, &predictor);
    *row_count = predictor.count;
    return rows;
}
