// The linear system of a sum over all words, and the three terms of l2.

#include "runtime/algebra/sums.h"
#include "lang/show/explain/narrators.h"

static bool has_equation(const SparseMatrix *matrix, const Number *completions, State state) {
    return !number_is_zero(completions[state]) || matrix->rows.items[state + 1] > matrix->rows.items[state];
}

static void write_unknown(Working *working, const Automaton *model, size_t place, Number weight,
                          State state) {
    equation_part(working, place > 0 ? " + " : "");
    if (!number_is_one(weight))
        equation_part(working, "%n·", weight);
    equation_part(working, "h(%s)", STATE_NAME(model, state));
}

static void write_equation(Working *working, const Automaton *model, const SparseMatrix *matrix,
                           State state) {
    equation_part(working, "h(%s) = ", STATE_NAME(model, state));
    size_t terms = model->is_final[state];
    if (terms > 0)
        equation_part(working, "%n", final_weight(model, state));
    FOR_EACH_ENTRY(entry, matrix, state)
        if (terms++ < MAX_TERMS)
            write_unknown(working, model, terms - 1, matrix->entries.items[entry],
                          matrix->columns.items[entry]);
    equation(working, terms > MAX_TERMS ? " + … %z` more`" : "", terms - MAX_TERMS);
}

bool narrate_system(Context *context, const Automaton *model, const SparseMatrix *matrix,
                    const Number *completions) {
    Working *working = context->observer_data;
    if (!working_section(working, NULL))
        return true;
    say(working,
        "Let h be the weight of all ways to finish from a state: stopping, or an arc and then finishing.");
    say(working, "For the states on an accepting path, that is a linear system:");
    for (State state = 0; state < model->state_count; state++)
        if (has_equation(matrix, completions, state) && working_has_room(working))
            write_equation(working, model, matrix, state);
    working_resume(working);
    say(working, "Its solution:");
    for (State state = 0; state < model->state_count; state++)
        if (has_equation(matrix, completions, state) && working_has_room(working))
            equation(working, "h(%s) = %n", STATE_NAME(model, state), completions[state]);
    working_resume(working);
    say(working, "Weighted by the starts:");
    equation_part(working, "`mass` = ");
    for (uint32_t start = 0; start < model->start_count && start < MAX_TERMS; start++)
        write_unknown(working, model, start, start_weight(model, start), model->starts[start]);
    SCOPED_NUMBER Number mass = weigh_by_starts(model, completions);
    equation_part(working, model->start_count > MAX_TERMS ? " + …" : "");
    equation(working, model->start_count > 0 ? " = %n" : "%n", mass);
    return true;
}

bool narrate_term(Context *context, size_t term) {
    static const char *const sentences[] = {"inner(M, M) is the mass of M & M.",
                                            "inner(M, N) is the mass of M & N.",
                                            "inner(N, N) is the mass of N & N."};
    if (working_section(context->observer_data, NULL))
        say(context->observer_data, sentences[term]);
    return true;
}

bool narrate_square(Context *context, const Number *terms, Number square) {
    Working *working = context->observer_data;
    // The terms may be redone with more digits, which need not be told again.
    context->observer = &deaf_narrator;
    if (!working_section(working, NULL))
        return true;
    say(working, "The square of l2 is inner(M, M) − 2·inner(M, N) + inner(N, N):");
    equation(working, "`l2`² = %n − 2·%n + %n = %n", terms[0], terms[1], terms[2], square);
    equation(working, "`l2` = √(%n) = %n", square, number_sqrt(square));
    return true;
}
