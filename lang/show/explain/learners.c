// Counting, the factored fit, and ALERGIA's tests.

#include "lang/show/explain/narrators.h"
#include "runtime/learn/classes/event_tables.h"

enum { MAX_FACTORS_SHOWN = 6 };

static void say_factors_left_out(Working *working, size_t count) {
    if (count > MAX_FACTORS_SHOWN)
        say(working, "… %z more factors are left out.", count - MAX_FACTORS_SHOWN);
}

static void write_share(Working *working, const EventTable *counts, uint32_t row, uint32_t event,
                        Number smoothing, Number probability) {
    Number count = counts->cells[(size_t)row * names_count(counts->columns) + event];
    SCOPED_NUMBER Number smoothed = number_add(count, smoothing);
    SCOPED_NUMBER Number total = number_divide(smoothed, probability);
    equation_part(working, "P(%s | %s) = ", names_text(counts->columns, event),
                  names_text(counts->rows, row));
    equation_part(working, number_is_zero(smoothing) ? "%q" : "(%n + %n)", count, smoothing);
    equation(working, " / %q = %n", total, probability);
}

static void write_shares(Working *working, const EventTable *counts, Number smoothing,
                         const Automaton *model) {
    say(working,
        number_is_zero(smoothing)
            ? "Each count is divided by its state's total:"
            : "Each count that the DFA allows gets %n more, and is divided by its state's total:",
        smoothing);
    for (State state = 0; state < model->state_count; state++) {
        const char *name = STATE_NAME(model, state);
        uint32_t row = names_find(counts->rows, name, strlen(name));
        if (row == NO_INDEX)
            continue;
        FOR_EACH_ARC(arc, model, state)
            if (working_has_room(working))
                write_share(working, counts, row, model->symbols[arc], smoothing, arc_weight(model, arc));
        if (model->is_final[state] && working_has_room(working))
            write_share(working, counts, row, names_count(counts->columns) - 1, smoothing,
                        final_weight(model, state));
    }
}

bool narrate_counts(Context *context, const ModelClass *model_class, const Sample *words, Number smoothing,
                    const Machine *model) {
    Working *working = context->observer_data;
    SCOPED(EventTables) counts = {0};
    if (!working_section(working, NULL))
        return true;
    if (!find_frequencies(context, words, model_class, true, &counts))
        return false;
    say(working, "Run the sample through the structure, and count what comes next in each state:");
    for (size_t i = 0; i < counts.count && i < MAX_FACTORS_SHOWN; i++) {
        if (counts.count > 1)
            say(working, "Factor %z:", i + 1);
        say_table(working, counts.items[i].rows, counts.items[i].columns, counts.items[i].cells);
    }
    say_factors_left_out(working, counts.count);
    if (model->is_acceptor)
        say(working, "The language keeps each arc and each stop whose count is not 0.");
    else if (class_is_one_dfa(model_class) && as_automaton(model))
        write_shares(working, &counts.items[0], smoothing, as_automaton(model));
    else
        say(working,
            "Each factor divides its own counts by their totals. That is not the maximum of the likelihood.");
    return true;
}

// The rows of the second table that the first has too, in the first's order.
static bool say_matching_rows(Context *context, const EventTable *first, const EventTable *second) {
    size_t width = names_count(second->columns);
    SCOPED_MEMORY Number *cells = ALLOCATE(context, size_product(names_count(first->rows), width), Number);
    for (uint32_t row = 0; cells && row < names_count(first->rows); row++) {
        uint32_t match = names_find_from(second->rows, first->rows, row);
        if (match != NO_INDEX)
            memcpy(cells + row * width, second->cells + match * width, width * sizeof *cells);
    }
    if (cells)
        say_table(context->observer_data, first->rows, second->columns, cells);
    return cells != NULL;
}

bool narrate_fit(Context *context, const Sample *words, const Machine *model) {
    Working *working = context->observer_data;
    if (!working_section(working, NULL))
        return true;
    SCOPED(ModelClass) *factors = class_of_machine(context, model);
    SCOPED(EventTables) frequencies = {0};
    SCOPED(EventTables) means = {0};
    Context silent = context_silent(context, context->random);
    if (factors == NULL || !find_frequencies(&silent, words, factors, false, &frequencies) ||
        !find_mean_coemission(&silent, words, model, &means))
        return context_adopt_error(context, &silent);
    Number penalty = report_find(&model->report, "penalty")->number;
    say(working,
        "The likelihood is greatest when, in every state of every factor, each symbol's relative frequency "
        "in the sample equals the mean of the probabilities that the whole product gives it there.");
    if (!number_is_zero(penalty))
        say(working, "A penalty of %n holds the two apart on purpose, most where the counts are small.",
            penalty);
    say(working, "After %n steps the largest unexplained difference, the residual, is %n.",
        report_find(&model->report, "iterations")->number, report_find(&model->report, "residual")->number);
    for (size_t i = 0; i < means.count && i < MAX_FACTORS_SHOWN; i++) {
        say(working, "Factor %z, relative frequencies:", i + 1);
        say_table(working, frequencies.items[i].rows, frequencies.items[i].columns,
                  frequencies.items[i].cells);
        say(working, "and mean co-emission probabilities:");
        if (!say_matching_rows(context, &frequencies.items[i], &means.items[i]))
            return false;
    }
    say_factors_left_out(working, means.count);
    return true;
}

bool narrate_candidate(Context *context, State parent, const char *symbol, double visits) {
    Working *working = context->observer_data;
    if (working->lines_in_section == 0 && working_section(working, NULL)) {
        say(working, "State merging starts from the tree of the sample's prefixes, whose root is state 0. It "
                     "takes up each state that follows a kept one, and merges it with a kept state that "
                     "passes the test.");
    }
    if (working_has_room(working))
        say(working, "From state %z, %s leads to a state with %n visits.", (size_t)parent, symbol,
            number_float(visits));
    return true;
}

bool narrate_test(Context *context, FrequencyTestEvent test) {
    Working *working = context->observer_data;
    if (!working_has_room(working))
        return true;
    say_part(working,
             test.is_descendant ? "  Against state %z, in two of their descendants, "
                                : "  Against state %z, ",
             (size_t)test.kept);
    say_part(working, "the widest gap is for %s: |%n/%n − %n/%n| = %n", test.event,
             number_float(test.counts[0]), number_float(test.visits[0]), number_float(test.counts[1]),
             number_float(test.visits[1]),
             number_float(fabs(test.counts[0] / test.visits[0] - test.counts[1] / test.visits[1])));
    say(working,
        test.passed ? " ≤ %n, Hoeffding's bound, and their descendants pass too."
                    : " > %n, Hoeffding's bound, so they differ.",
        number_float(test.bound));
    return true;
}

bool narrate_decision(Context *context, State state, bool is_new) {
    if (working_has_room(context->observer_data))
        say(context->observer_data, is_new ? "  It is kept, as state %z." : "  It merges with state %z.",
            (size_t)state);
    return true;
}
