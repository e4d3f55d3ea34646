#include "runtime/algebra/completions.h"

#include "runtime/algebra/attempts.h"
#include "runtime/algebra/epsilon.h"
#include "runtime/algebra/liveness.h"
#include "runtime/algebra/sums.h"
#include "runtime/model/hmm.h"
#include "runtime/model/observer.h"

// Checking a larger file would take about as long as reading it.
enum { MAX_ARCS_CHECKED_FOR_LEAKS = 200000 };

static bool are_nearly_ones(const Number *weights, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (!number_is_zero(weights[i]) && fabs(number_to_double(weights[i]) - 1) > HARMLESS_LEAK)
            return false;
    return true;
}

static bool solve_automaton(Context *context, const Automaton *model, Completions *completions) {
    Liveness liveness = GETS_STUCK;
    if (model->machine.is_stochastic && !find_liveness(context, &model->machine, &liveness))
        return false;
    if (liveness == NEVER_STUCK && !has_rounded_digits(model))
        return true;
    SCOPED_NUMBERS Number *solved = completion_weights(context, model);
    if (solved == NULL)
        return false;
    if (liveness != NEVER_STUCK || !are_nearly_ones(solved, model->state_count))
        completions->weights = TAKE(solved);
    return true;
}

static bool solve_compact(Context *context, const Machine *model, Completions *completions) {
    if (as_hmm(model) && !as_hmm(model)->has_finals) {
        fail(context,
             "this %s is unnormalized and never stops, so its weights say nothing of what comes next",
             machine_kind(model));
        return hint(context, "normalize(H, local: true) makes its rows probabilities");
    }
    Liveness liveness = MAY_GET_STUCK;
    if (!find_liveness(context, model, &liveness))
        return false;
    if (liveness == NEVER_STUCK)
        return true;
    SCOPED(Automaton) *expansion = NULL;
    if (liveness == GETS_STUCK || !as_factored(model))
        if (!attempt_expansion(context, model, &expansion))
            return false;
    Context attempt = attempt_context(context, INFINITY);
    if (!expansion || !solve_automaton(&attempt, expansion, completions))
        completions->is_assumed = true;
    if (expansion && completions->weights) {
        expansion->machine.unknown_symbol = model->unknown_symbol;
        completions->expansion = (Machine *)TAKE(expansion);
    }
    return attempt_ended(context, &attempt);
}

bool find_completions(Context *context, const Machine **model, const Number **weights) {
    Completions *known = (Completions *)&(*model)->completions;
    const Automaton *automaton = as_automaton(*model);
    // A working shows the system being solved.
    if (known->weights && automaton && OBSERVED(context, solved)) {
        numbers_free(TAKE(known->weights));
        known->is_found = false;
    }
    if (!known->is_found && !(*model)->is_endless &&
        !(automaton ? solve_automaton(context, automaton, known) : solve_compact(context, *model, known))) {
        // The sums of a PFA do converge, even if too slowly for floats to tell.
        if (!(*model)->is_stochastic || context->error.kind != ERROR_INPUT)
            return false;
        context_clear_error(context);
        known->is_assumed = true;
    }
    known->is_found = true;
    if (known->is_assumed)
        warn(context,
             "this model may have prefixes that no word completes; it is too large or too slow to stop "
             "to take them out, so they count here; smoothing: or penalty: learns a model without any");
    *weights = known->weights;
    *model = known->expansion ? known->expansion : *model;
    return true;
}

Automaton *finish_as_typed(Context *context, Builder *builder, const Names *alphabet) {
    builder->is_typed = true;
    SCOPED(Automaton) *typed = builder_finish(context, builder, alphabet);
    if (typed && typed->has_epsilons)
        return automaton_keeping_epsilon(context, TAKE(typed));
    if (typed == NULL || builder->promise == PROMISE_PFA || !typed->machine.is_stochastic ||
        typed->machine.is_endless || typed->slack < 16 * DBL_EPSILON ||
        typed->arc_count > MAX_ARCS_CHECKED_FOR_LEAKS)
        return TAKE(typed);
    Liveness liveness = GETS_STUCK;
    if (!find_liveness(context, &typed->machine, &liveness) || liveness != NEVER_STUCK)
        return context_failed(context) ? NULL : TAKE(typed);
    Context attempt = attempt_context(context, INFINITY);
    SCOPED_NUMBERS Number *weights = completion_weights(&attempt, typed);
    if (attempt.error.kind > ERROR_INPUT && !attempt_ended(context, &attempt))
        return NULL;
    if (attempt.error.kind == ERROR_INPUT || (weights && !are_nearly_ones(weights, typed->state_count))) {
        typed->machine.is_stochastic = false;
        typed->slack = 0;
    }
    return TAKE(typed);
}
