#include "runtime/algebra/sums.h"

#include "runtime/algebra/recurrence.h"
#include "runtime/algebra/trim.h"
#include "runtime/base/number_text.h"
#include "runtime/model/observer.h"

enum { MAX_STATES_SOLVED_FOR_SHOW = 200 };

bool automaton_system(Context *context, const Automaton *model, const bool *keep, SparseMatrix *matrix,
                      Number **finals) {
    *finals = numbers_create(context, model->state_count);
    for (State state = 0; *finals && state < model->state_count; state++) {
        bool kept = keep == NULL || keep[state];
        (*finals)[state] = number_copy(kept ? final_weight(model, state) : number_integer(0));
        FOR_EACH_ARC(arc, model, state)
            if (kept && (keep == NULL || keep[model->targets[arc]]) &&
                !sparse_matrix_add(context, matrix, model->targets[arc], arc_weight(model, arc)))
                return false;
        if (!sparse_matrix_end_row(context, matrix))
            return false;
    }
    return *finals != NULL;
}

Number weigh_by_starts(const Automaton *model, const Number *vector) {
    Number sum = number_whole(0, model->machine.is_exact);
    for (uint32_t start = 0; start < model->start_count; start++)
        number_add_product(&sum, start_weight(model, start), vector[model->starts[start]]);
    return sum;
}

// Whether the rows are meant to sum to 1 exactly. Rounding may cost each term of a row one unit in the last
// place.
static bool has_true_probabilities(const Automaton *model) {
    enum { ROUNDINGS = 32 };
    return model->machine.is_stochastic &&
           model->slack <= (ROUNDINGS + (double)model->arc_count / fmax(model->state_count, 1)) * DBL_EPSILON;
}

// The probability of stopping in each state, or of leaving the useful ones.
static Number *find_leaks(Context *context, const Automaton *model, const bool *useful) {
    Number *leaks = numbers_create(context, model->state_count);
    for (State state = 0; leaks && state < model->state_count; state++) {
        leaks[state] = final_weight(model, state);
        FOR_EACH_ARC(arc, model, state)
            if (!useful[model->targets[arc]])
                number_increase(&leaks[state], arc_weight(model, arc));
    }
    return leaks;
}

static bool solve(Context *context, const Automaton *model, const bool *useful, const SparseMatrix *matrix,
                  Number *values) {
    bool has_leaks = !model->machine.is_exact && has_true_probabilities(model);
    SCOPED_NUMBERS Number *leaks = has_leaks ? find_leaks(context, model, useful) : NULL;
    if (has_leaks && leaks == NULL)
        return false;
    SparseMatrix system = *matrix;
    system.leaks = leaks;
    // Six digits of a PFA's rows say that its star diverges, whatever the seventh.
    SeriesOptions options = {.exact = model->machine.is_exact,
                             .uncertainty = model->machine.is_stochastic ? 0 : 2 * model->slack};
    if (sum_series(context, &system, values, &options)) {
        warn_of_lost_digits(context, options.amplification);
        return true;
    }
    if (options.divergent == NO_INDEX)
        return false;
    context_clear_error(context);
    fail(context, "the sum over all words diverges: the cycles through the state \"%s\" weigh 1 or more%s",
         STATE_NAME(model, options.divergent), options.exact ? "" : ", to within rounding");
    context->error.state = options.divergent;
    return hint(context,
                "lengths(M, n) gives the weight of each length, and normalize(M, local: true) a PFA");
}

// A PFA that can always go on to stop does stop, with probability 1.
static bool surely_stops(const Automaton *model, const bool *useful) {
    if (!has_true_probabilities(model))
        return false;
    for (State state = 0; state < model->state_count; state++)
        FOR_EACH_ARC(arc, model, state)
            if (useful[state] && !useful[model->targets[arc]])
                return false;
    return true;
}

// Trimming comes first, because a dead loop of weight 1 makes the untrimmed system singular.
Number *completion_weights(Context *context, const Automaton *model) {
    SCOPED_MEMORY bool *useful = useful_states(context, model);
    bool is_shown = OBSERVED(context, solved) && model->state_count <= MAX_STATES_SOLVED_FOR_SHOW;
    if (useful && !is_shown && surely_stops(model, useful)) {
        Number *ones = numbers_create(context, model->state_count);
        for (State state = 0; ones && state < model->state_count; state++)
            ones[state] = number_whole(useful[state], model->machine.is_exact);
        return ones;
    }
    SCOPED(SparseMatrix) matrix = {0};
    SCOPED_NUMBERS Number *values = NULL;
    bool solved = useful && automaton_system(context, model, useful, &matrix, &values) &&
                  solve(context, model, useful, &matrix, values);
    return solved && OBSERVE(context, solved, model, &matrix, values) ? TAKE(values) : NULL;
}

Number *arrival_weights(Context *context, const Automaton *model) {
    SCOPED_MEMORY bool *useful = useful_states(context, model);
    SCOPED_NUMBERS Number *values = numbers_create(context, model->state_count);
    SCOPED(SparseMatrix) matrix = {0};
    SCOPED(SparseMatrix) reversed = {0};
    SCOPED_NUMBERS Number *finals = NULL;
    if (useful == NULL || values == NULL || !automaton_system(context, model, useful, &matrix, &finals) ||
        !sparse_matrix_transpose(context, &matrix, &reversed))
        return NULL;
    for (uint32_t start = 0; start < model->start_count; start++)
        if (useful[model->starts[start]])
            values[model->starts[start]] = number_copy(start_weight(model, start));
    sparse_matrix_clear(&matrix);
    return solve(context, model, useful, &reversed, values) ? TAKE(values) : NULL;
}

bool automaton_mass(Context *context, const Automaton *model, Number *mass) {
    SCOPED_NUMBERS Number *completions = completion_weights(context, model);
    if (completions == NULL)
        return model->has_negative_weights && context->error.kind == ERROR_INPUT &&
               mass_despite_cycles(context, model, mass);
    number_replace(mass, weigh_by_starts(model, completions));
    return keep_going(context);
}

// For a model that may be too large to write out.
static bool is_known_to_stop(const Machine *model) {
    switch (machine_form(model)) {
    case FORM_GATED:
    case FORM_POSTERIOR: return true;
    case FORM_FACTORED: return model->is_deterministic && gives_every_word(model);
    case FORM_AUTOMATON:
    case FORM_HMM:
    case FORM_NGRAM: break;
    }
    return false;
}

bool machine_mass(Context *context, const Machine *model, Number *mass) {
    if (model->is_endless || is_known_to_stop(model)) {
        number_replace(mass, number_whole(!model->is_endless, model->is_exact));
        return true;
    }
    SCOPED(Automaton) *automaton = machine_expand(context, model);
    if (automaton == NULL || !automaton_mass(context, automaton, mass))
        return false;
    if (model->is_stochastic && number_to_double(*mass) > 1 + HARMLESS_LEAK)
        warn(context,
             "the mass is %s: rows that sum to a little over 1 add up over long words; "
             "normalize(M, local: true) mends them",
             number_brief(*mass).text);
    return true;
}

// Each symbol of a word is one arc of its path, so the weight of the paths through each arc is summed.
bool expected_length(Context *context, const Automaton *model, Number *length) {
    SCOPED_NUMBERS Number *completions = completion_weights(context, model);
    SCOPED_NUMBERS Number *arrivals = completions ? arrival_weights(context, model) : NULL;
    if (arrivals == NULL)
        return false;
    SCOPED_NUMBER Number mass = weigh_by_starts(model, completions);
    if (number_is_zero(mass))
        return fail(context, "the model has mass 0, so its words have no mean length");
    SCOPED_NUMBER Number symbols = number_whole(0, model->machine.is_exact);
    for (State state = 0; state < model->state_count; state++) {
        SCOPED_NUMBER Number onward = {0};
        FOR_EACH_ARC(arc, model, state)
            number_add_product(&onward, arc_weight(model, arc), completions[model->targets[arc]]);
        number_add_product(&symbols, arrivals[state], onward);
        if (!keep_going(context))
            return false;
    }
    number_replace(length, number_divide(symbols, mass));
    return keep_going(context);
}

Number *expected_steps(Context *context, const Automaton *model, const bool *keep, SeriesOptions options,
                       double *longest) {
    SCOPED(SparseMatrix) matrix = {0};
    SCOPED_NUMBERS Number *steps = NULL;
    if (!automaton_system(context, model, keep, &matrix, &steps))
        return NULL;
    for (State state = 0; state < model->state_count; state++)
        number_replace(&steps[state], number_float(1));
    if (!sum_series(context, &matrix, steps, &options))
        return NULL;
    for (State state = 0; state < model->state_count; state++)
        *longest = fmax(*longest, number_to_double(steps[state]));
    return TAKE(steps);
}

Number *length_weights(Context *context, const Automaton *model, size_t longest) {
    SCOPED(SparseMatrix) matrix = {0};
    SCOPED_NUMBERS Number *remaining = NULL;
    SCOPED_NUMBERS Number *weights = numbers_create(context, longest + 1);
    if (weights == NULL || !automaton_system(context, model, NULL, &matrix, &remaining))
        return NULL;
    for (size_t length = 0; length < longest; length++) {
        weights[length] = weigh_by_starts(model, remaining);
        SCOPED_NUMBERS Number *shorter = TAKE(remaining);
        remaining = numbers_create(context, model->state_count);
        if (remaining == NULL || !sparse_matrix_apply(context, &matrix, shorter, remaining) ||
            !check_exact_growth(context, number_bits(weights[length]), length, longest,
                                (model->machine.is_acceptor ? 1 : GCD_COST) * (double)matrix.entries.count))
            return NULL;
    }
    weights[longest] = weigh_by_starts(model, remaining);
    return keep_going(context) ? TAKE(weights) : NULL;
}
