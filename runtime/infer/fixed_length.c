#include "runtime/infer/fixed_length.h"

#include "runtime/model/automaton.h"
#include "runtime/model/sample_builder.h"

// Row k has the weight of finishing in k symbols from each state. They are all floats.
static Number *finishing_weights(Context *context, const Automaton *model, size_t length) {
    size_t states = model->state_count;
    SCOPED_MEMORY Number *table = allocate(context, length + 1, states * sizeof *table);
    for (State state = 0; table && state < states; state++)
        table[state] = number_to_float(final_weight(model, state));
    for (size_t left = 1; table && left <= length; left++) {
        Number *row = table + left * states;
        for (State state = 0; state < states; state++)
            FOR_EACH_ARC(arc, model, state)
                number_add_product(&row[state], weights_get_float(&model->weights, arc),
                                   (row - states)[model->targets[arc]]);
        if (!keep_going(context))
            return NULL;
    }
    return TAKE(table);
}

static Number onward_weight(const Weights *weights, const State *targets, const Number *finishing,
                            uint32_t index) {
    return number_multiply(weights_get_float(weights, index), finishing[targets[index]]);
}

// One of the range, in proportion to its weight times that of finishing from its target; NO_INDEX if all are
// 0.
static uint32_t choose(Random *random, const Weights *weights, const State *targets, ArcRange range,
                       const Number *finishing) {
    Number total = number_float(0);
    for (uint32_t i = range.begin; i < range.end; i++)
        number_increase(&total, onward_weight(weights, targets, finishing, i));
    double remaining = random_uniform(random);
    uint32_t chosen = NO_INDEX;
    for (uint32_t i = range.begin; i < range.end && remaining >= 0; i++) {
        double share = number_to_double(number_divide(onward_weight(weights, targets, finishing, i), total));
        chosen = share > 0 ? i : chosen;
        remaining -= share;
    }
    return chosen;
}

static bool draw_word(Context *context, const Automaton *model, const Number *table, size_t length,
                      Random random, SampleBuilder *words) {
    uint32_t start = choose(&random, &model->start_weights, model->starts, (ArcRange){0, model->start_count},
                            table + length * model->state_count);
    if (start == NO_INDEX)
        return fail(context, "the model has no word of length %zu", length);
    State state = model->starts[start];
    for (size_t left = length; left-- > 0;) {
        ArcRange row = {model->rows[state], model->rows[state + 1]};
        uint32_t arc =
            choose(&random, &model->weights, model->targets, row, table + left * model->state_count);
        if (!keep_going(context) || !vector_push(context, &words->symbols, model->symbols[arc]))
            return false;
        state = model->targets[arc];
    }
    return sample_builder_end_row(context, words, number_integer(1), NULL);
}

Sample *generate_fixed_length(Context *context, const Machine *model, size_t count, size_t length,
                              uint64_t seed) {
    SCOPED(Automaton) *automaton = machine_expand(context, model);
    if (automaton && automaton->has_negative_weights) {
        fail(context, "words cannot be drawn from a model with negative weights");
        return NULL;
    }
    SCOPED_MEMORY Number *table = automaton ? finishing_weights(context, automaton, length) : NULL;
    SCOPED(SampleBuilder) words = {.declared = model->alphabet};
    if (table == NULL || !vector_reserve(context, &words.starts, count + 1))
        return NULL;
    for (size_t row = 0; row < count; row++)
        if (!draw_word(context, automaton, table, length, random_stream(seed, row), &words))
            return NULL;
    return sample_builder_finish(context, &words);
}
