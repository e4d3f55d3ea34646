#include "runtime/infer/weigh.h"

#include <string.h>

#include "runtime/algebra/completions.h"
#include "runtime/base/parallel.h"
#include "runtime/infer/dense.h"
#include "runtime/infer/factored_kernel.h"
#include "runtime/infer/tables.h"
#include "runtime/model/observer.h"

enum { MIN_ROWS_IN_CHUNK = 128, MAX_CHUNKS = 64 };

// Setting up so many states takes about as long as the stepper adds to one symbol.
enum { MAX_STATES_PER_SYMBOL = 64 };

// What all threads share. A kernel that does not apply is all zeros.
typedef struct {
    const Machine *model;
    const Sample *sample;
    bool prefix, exact;
    const Number *completions; // Only for the prefixes of a model that does not surely stop.
    Lattice lattice;
    bool has_one_path; // For each word, and in doubles.
    DenseModel dense;
    FactoredKernel factored;
    size_t chunk_size;
    Number *weights;
    double *steps; // Only for weigh_steps().
} Plan;

DEFINE_CLEANUP(Plan, plan) {
    numbers_free(plan->weights);
    release(plan->steps);
    dense_model_clear(&plan->dense);
    factored_kernel_clear(&plan->factored);
}

static bool choose_kernels(Context *context, Plan *plan, size_t symbols) {
    const Machine *model = plan->model;
    if (as_factored(model))
        return !factored_kernel_pays(as_factored(model), symbols) ||
               factored_kernel_build(context, as_factored(model), &plan->factored);
    plan->has_one_path = plan->lattice.fits_doubles && model->is_deterministic;
    return !plan->lattice.fits_doubles || plan->has_one_path || plan->lattice.silence ||
           (as_hmm(model) && (as_hmm(model)->is_chain || !model->is_stochastic)) ||
           !dense_scoring_pays(&plan->lattice, symbols) ||
           dense_model_build(context, &plan->lattice, false, &plan->dense);
}

// Multiplies by a factor, moving into the exponent whatever would leave the range of a double.
static void multiply(double *product, int64_t *exponent, double factor) {
    if (isnormal(*product * factor) || factor == 0) {
        *product *= factor;
        return;
    }
    int exponents[2];
    *product = frexp(*product, &exponents[0]) * frexp(factor, &exponents[1]);
    *exponent += exponents[0] + exponents[1];
}

static Number weigh_one_path(const Lattice *lattice, Word word) {
    const Automaton *graph = lattice->graph;
    if (graph->start_count == 0)
        return number_float(0);
    State state = graph->starts[0];
    double product = graph->start_weights.doubles[0];
    int64_t exponent = 0;
    for (size_t i = 0; i < word.length; i++) {
        uint32_t arc = automaton_find_arc(graph, state, lattice->emissions ? 0 : word.symbols[i]);
        if (arc == NO_INDEX)
            return number_float(0);
        if (lattice->emissions)
            multiply(&product, &exponent, lattice_emission(lattice, state, word.symbols[i], false).mantissa);
        multiply(&product, &exponent, graph->weights.doubles[arc]);
        state = graph->targets[arc];
    }
    multiply(&product, &exponent, lattice_final_weight(lattice, state, word.length, false).mantissa);
    return number_wide(product, exponent);
}

// What multiplied a state of the last row; owned. An HMM's last move is shown only if it makes a difference.
static Number finishing_weight(const Plan *plan, Word word, State state) {
    if (plan->completions)
        return number_copy(plan->completions[state]);
    if (!lattice_moves_last(&plan->lattice) || word.length == 0)
        return number_copy(lattice_final_weight(&plan->lattice, state, word.length, plan->model->is_exact));
    Number sum = automaton_row_sum(plan->lattice.graph, state);
    return number_is_exact(sum) || fabs(number_to_double(sum) - 1) > 1e-12 ? sum : number_float(1);
}

static bool tell_table(const Plan *plan, Trellis *trellis, Word word, Number weight) {
    Context *context = trellis->stepper.context;
    size_t states = plan->lattice.graph->state_count;
    trellis_truncate(trellis, word.length + 1);
    SCOPED_NUMBERS Number *table = trellis_table(trellis, word);
    SCOPED_NUMBERS Number *onward = table ? numbers_create(context, states) : NULL;
    for (State state = 0; onward && state < states; state++)
        onward[state] = finishing_weight(plan, word, state);
    TrellisEvent event = {plan->model, word, table};
    return onward && OBSERVE(context, forward, event) && OBSERVE(context, summed, event, onward, weight);
}

// A compact model has no table to show, but each row's sum over the last is the probability of a symbol.
static bool tell_chain(const Plan *plan, Trellis *trellis, Word word, Number weight) {
    Context *context = trellis->stepper.context;
    size_t count = word.length + !plan->prefix;
    SCOPED_NUMBERS Number *factors = numbers_create(context, count);
    SCOPED_NUMBER Number before = {0};
    for (size_t position = 0; factors && position <= count; position++) {
        KeptRow row = position < trellis->kept_rows.count ? trellis->kept_rows.items[position] : (KeptRow){0};
        SCOPED_NUMBER Number sum = row.count > 0
                                       ? numbers_sum(trellis->kept.weights.items + row.begin, row.count)
                                       : number_whole(0, trellis->stepper.exact);
        number_replace(&sum, position > word.length ? number_copy(weight) : number_divide(sum, row.divisor));
        if (position > 0)
            factors[position - 1] = number_divide(sum, before);
        number_replace(&before, number_take(&sum));
    }
    return factors && OBSERVE(context, chained, plan->model, word, factors, count, weight);
}

// An observer hears of this very run, which then keeps its rows, and is in fractions if they stay short.
static bool weigh_by_trellis(const Plan *plan, Trellis *trellis, Word word, Number *weight) {
    bool is_observed = OBSERVED(trellis->stepper.context, summed);
    if (is_observed) {
        Stepper stepper = {trellis->stepper.context, plan->model,
                           plan->exact || suits_exact_trellis(plan->model, word)};
        trellis_clear(trellis);
        *trellis = (Trellis){stepper, plan->lattice, SEMIRING_SUM, KEEP_WEIGHTS};
    }
    bool moves_on = lattice_moves_last(&plan->lattice) && word.length > 0;
    TrellisTotal total = {0};
    if (!trellis_read(trellis, word) || (moves_on && !trellis_move(trellis)) ||
        !trellis_total(trellis, plan->completions, &total))
        return false;
    SCOPED_NUMBER Number found = total.weight;
    *weight = plan->exact ? number_copy(found) : number_to_float(found);
    return !is_observed || (plan->lattice.graph ? tell_table : tell_chain)(plan, trellis, word, found);
}

typedef struct {
    const Plan *plan;
    size_t length;
    VECTOR(Number) weights; // Floats: of each prefix but the empty one, and then of the word.
    double *dense_rows;
} StepWeigher;

DEFINE_CLEANUP(StepWeigher, weigher) {
    release(weigher->weights.items);
    release_aligned(weigher->dense_rows);
}

static bool note_prefix(Trellis *trellis, void *data) {
    StepWeigher *weigher = data;
    size_t length = weigher->weights.count++;
    if (length == 0)
        return true;
    if (length == weigher->length && lattice_moves_last(&trellis->lattice) && !trellis_move(trellis))
        return false;
    TrellisTotal total = {0};
    trellis->lattice.ends_anywhere = true;
    bool found = trellis_total(trellis, weigher->plan->completions, &total);
    trellis->lattice.ends_anywhere = weigher->plan->lattice.ends_anywhere;
    weigher->weights.items[length - 1] = total.weight;
    return found;
}

static bool weigh_steps_of(StepWeigher *weigher, Trellis *trellis, Word word, double *steps) {
    const DenseModel *dense = &weigher->plan->dense;
    weigher->weights.count = 0;
    weigher->length = word.length;
    Context *context = trellis->stepper.context;
    Number *weights =
        vector_reserve(context, &weigher->weights, word.length + 1) ? weigher->weights.items : NULL;
    if (weights == NULL)
        return false;
    if (!dense->matrices || !dense_prefix_weights(dense, word, weigher->dense_rows, weights)) {
        memset(weights, 0, (word.length + 1) * sizeof *weights);
        TrellisTotal total = {0};
        if (!trellis_read(trellis, word) || !trellis_total(trellis, NULL, &total))
            return false;
        weights[word.length] = total.weight;
    }
    for (size_t i = 0; i <= word.length; i++) {
        Number ratio = i > 0 ? number_divide(weights[i], weights[i - 1]) : weights[0];
        steps[i] = number_sign(ratio) < 0 ? NAN : number_log(ratio);
    }
    return true;
}

static bool weigh_chunk(Context *context, size_t chunk, void *data) {
    const Plan *plan = data;
    SCOPED(Trellis) trellis = {{context, plan->model, plan->exact}, plan->lattice};
    bool is_factored = plan->factored.product != NULL;
    SCOPED_MEMORY double *sums =
        is_factored ? ALLOCATE(context, 2 * plan->factored.event_count, double) : NULL;
    SCOPED_MEMORY uint32_t *rows = is_factored ? ALLOCATE(context, plan->model->key_width, uint32_t) : NULL;
    size_t first = chunk * plan->chunk_size;
    size_t end =
        plan->sample->count - first < plan->chunk_size ? plan->sample->count : first + plan->chunk_size;
    SCOPED(StepWeigher) weigher = {plan};
    trellis.visit = plan->steps ? note_prefix : NULL;
    trellis.visitor_data = &weigher;
    if (plan->dense.matrices && plan->steps)
        weigher.dense_rows = ALLOCATE_ALIGNED(context, 2 * plan->dense.width, double);
    else if (plan->dense.matrices)
        dense_weights(context, &plan->dense, plan->sample, first, end, plan->weights);
    if (context_failed(context))
        return false;
    for (size_t row = first; row < end; row++) {
        Word word = sample_word(plan->sample, row);
        Number *weight = &plan->weights[row];
        double *steps = plan->steps ? plan->steps + plan->sample->starts[row] + row : NULL;
        if (is_factored)
            *weight = number_exp(factored_log_weight(&plan->factored, sums, rows, word, plan->prefix, steps));
        else if (plan->has_one_path && !steps)
            *weight = weigh_one_path(&plan->lattice, word);
        // A weight that is still an exact 0 is one that no kernel has found.
        if (number_is_exact(*weight) && !(steps ? weigh_steps_of(&weigher, &trellis, word, steps)
                                                : weigh_by_trellis(plan, &trellis, word, weight)))
            return false;
        if (!keep_going(context))
            return false;
    }
    if (chunk > 0)
        progress(context, "scoring word %zu of %zu", first, plan->sample->count);
    return true;
}

static bool prepare(Context *context, Plan *plan) {
    bool needs_completions = plan->steps ? can_stop(plan->model) : plan->prefix;
    if (needs_completions && !find_completions(context, &plan->model, &plan->completions))
        return false;
    plan->lattice = lattice_of(plan->model);
    plan->lattice.ends_anywhere |= plan->prefix;
    if (OBSERVED(context, summed) && !plan->steps)
        return true;
    size_t symbols = sample_symbol_count(plan->sample) + plan->sample->count;
    if (!plan->exact && !plan->completions)
        return choose_kernels(context, plan, symbols);
    // On a lattice the trellis sets up memory for every state, which a few short words would not repay.
    if (as_automaton(plan->model) && plan->lattice.graph->state_count / MAX_STATES_PER_SYMBOL > symbols)
        plan->lattice = (Lattice){.ends_anywhere = plan->prefix};
    return true;
}

static bool run_plan(Context *context, Plan *plan) {
    size_t count = plan->sample->count;
    plan->chunk_size = MIN_ROWS_IN_CHUNK + count / MAX_CHUNKS;
    plan->weights = numbers_create(context, count);
    if (plan->weights == NULL || !prepare(context, plan))
        return false;
    size_t chunks = (count + plan->chunk_size - 1) / plan->chunk_size;
    return chunks == 1 ? weigh_chunk(context, 0, plan) : parallel_for(context, chunks, weigh_chunk, plan);
}

Number *weigh_rows(Context *context, const Machine *model, const Sample *sample, bool prefix, bool exact) {
    SCOPED(Plan) plan = {model, sample, prefix || model->weighs_prefixes, exact};
    return run_plan(context, &plan) ? TAKE(plan.weights) : NULL;
}

double *weigh_steps(Context *context, const Machine *model, const Sample *sample) {
    size_t count = sample_symbol_count(sample) + sample->count;
    SCOPED(Plan) plan = {model, sample, !can_stop(model), .steps = ALLOCATE(context, count, double)};
    for (size_t i = 0; plan.steps && i < count; i++)
        plan.steps[i] = -INFINITY;
    return plan.steps && run_plan(context, &plan) ? TAKE(plan.steps) : NULL;
}
