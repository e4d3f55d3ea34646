// A step of Baum-Welch: each new probability as an expected count over its row's total.

#include "lang/show/explain/narrators.h"
#include "runtime/learn/em/model.h"

typedef struct {
    Working *working;
    const EmModel *model;
    const double *counts;
    double unit; // The weight that the counts are in units of.
} Reestimation;

static double total_of(const Reestimation *step, size_t first, size_t end) {
    double total = 0;
    for (size_t parameter = first; parameter < end; parameter++)
        total += step->counts[parameter];
    return total;
}

// A row that was never visited has no new probabilities to explain.
static bool is_shown(const Reestimation *step, double total) {
    return total > 0 && working_has_room(step->working);
}

static void end_line(const Reestimation *step, size_t parameter, double total) {
    equation(step->working, " = %n / %n = %n", number_float(step->counts[parameter] * step->unit),
             number_float(total * step->unit), step->model->parameters[parameter]);
}

static void write_starts(const Reestimation *step) {
    const EmModel *model = step->model;
    double total = total_of(step, model->first_start, model->first_stop);
    for (uint32_t start = 0; start < model->moves->start_count; start++) {
        if (!is_shown(step, total))
            continue;
        equation_part(step->working, "`start`(%s)", STATE_NAME(model->moves, model->moves->starts[start]));
        end_line(step, model->first_start + start, total);
    }
}

static void write_moves(const Reestimation *step, State state) {
    const Automaton *moves = step->model->moves;
    size_t stop = step->model->first_stop + state;
    double total = total_of(step, moves->rows[state], moves->rows[state + 1]) +
                   (moves->is_final[state] ? step->counts[stop] : 0);
    FOR_EACH_ARC(arc, moves, state) {
        if (!is_shown(step, total))
            continue;
        equation_part(step->working, step->model->emissions ? "P(%s" : "P(%s` on `%s",
                      STATE_NAME(moves, state), shown_symbol(&moves->machine, moves->symbols[arc]));
        equation_part(step->working, " → %s)", STATE_NAME(moves, moves->targets[arc]));
        end_line(step, arc, total);
    }
    if (moves->is_final[state] && is_shown(step, total)) {
        equation_part(step->working, "`stop`(%s)", STATE_NAME(moves, state));
        end_line(step, stop, total);
    }
}

static void write_emissions(const Reestimation *step, State state) {
    const Automaton *emissions = step->model->emissions;
    size_t first = step->model->first_emission;
    double total = total_of(step, first + emissions->rows[state], first + emissions->rows[state + 1]);
    FOR_EACH_ARC(arc, emissions, state) {
        if (!is_shown(step, total))
            continue;
        equation_part(step->working, "P(%s` emits `%s)", STATE_NAME(step->model->moves, state),
                      shown_symbol(&emissions->machine, emissions->symbols[arc]));
        end_line(step, first + arc, total);
    }
}

bool narrate_reestimation(Context *context, const EmModel *model, const Sample *words, const double *counts,
                          double loglik) {
    enum { MAX_SECTIONS_IN_FULL = 2 };
    Reestimation step = {context->observer_data, model, counts};
    if (!working_section(step.working, NULL))
        return true;
    if (step.working->section_count >
        working_shown(step.working, step.working->section_count, MAX_SECTIONS_IN_FULL)) {
        say(step.working, "The next step starts from a log-likelihood of %n.", number_float(loglik));
        return true;
    }
    for (size_t row = 0; row < words->count; row++)
        step.unit = fmax(step.unit, number_to_double(sample_weight(words, row)));
    say(step.working,
        "A step of Baum-Welch, from a log-likelihood of %n. Forward and backward give how often each arc is "
        "expected to be used by the sample, and its new probability is that count over its state's total:",
        number_float(loglik));
    write_starts(&step);
    for (State state = 0; state < model->moves->state_count; state++) {
        write_moves(&step, state);
        if (model->emissions)
            write_emissions(&step, state);
    }
    return true;
}
