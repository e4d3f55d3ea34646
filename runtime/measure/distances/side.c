#include "runtime/measure/distances/side.h"

#include "runtime/algebra/attempts.h"
#include "runtime/algebra/normalize.h"
#include "runtime/algebra/sums.h"
#include "runtime/algebra/trim.h"
#include "runtime/infer/weigh.h"
#include "runtime/model/factored.h"
#include "runtime/model/hmm.h"
#include "runtime/model/ngram.h"
#include "runtime/model/rewrite.h"

// Past these sizes, work goes on in floats.
enum { MAX_EXPANDED_EXACTLY = 2000, MAX_NORMALIZED_EXACTLY = 200 };

void side_clear(Operand *side) {
    RELEASE_ALL(side->shared, side->own);
    number_release(&side->scale);
    number_release(&side->mass);
    sample_release(side->words);
    automaton_release(side->written);
    machine_release(side->process);
    *side = (Operand){0};
}

static bool expand_model(Context *context, const Machine *model, Automaton **written) {
    if (as_automaton(model) || !model->is_exact)
        return attempt_expansion(context, model, written);
    Context attempt = attempt_context(context, MAX_EXPANDED_EXACTLY);
    if (!attempt_expansion(&attempt, model, written))
        return context_adopt_error(context, &attempt);
    if (*written)
        return true;
    SCOPED(Machine) *floats = machine_convert(context, model, false);
    return floats && attempt_expansion(context, floats, written);
}

bool side_open(Context *context, Operand *side, Distribution given, size_t length, const Names *alphabet) {
    const Names *own = distribution_alphabet(given);
    *side = (Operand){given, length, names_mapping(context, own, alphabet),
                      names_mapping(context, alphabet, own), number_integer(1)};
    if (side->shared == NULL || side->own == NULL)
        return false;
    if (given.model)
        return true;
    side->words = relative_frequencies(context, given.sample, length);
    if (side->words)
        side->mass = sample_total_weight(side->words);
    return side->words != NULL;
}

static bool add_branch(Context *context, Builder *builder, KeyTable *arcs, Word word, Number weight) {
    State state = 0;
    for (size_t i = 0; i < word.length; i++) {
        uint32_t known = arcs->count;
        uint32_t arc = key_table_add_pair(context, arcs, state, word.symbols[i]);
        if (arc == NO_INDEX || (arc == known && !builder_add_arc(context, builder, state, word.symbols[i],
                                                                 arc + 1, number_integer(1))))
            return false;
        state = arc + 1;
    }
    return builder_add_final(context, builder, state, weight);
}

bool side_write_out(Context *context, Operand *side) {
    if (side->is_written_out)
        return true;
    side->is_written_out = true;
    if (side->given.model)
        return expand_model(context, side->given.model, &side->written);
    SCOPED(Builder) builder = {.weights = WEIGHTS_EXACT};
    SCOPED(KeyTable) arcs = {0};
    if (!builder_add_start(context, &builder, 0, number_integer(1)))
        return false;
    for (size_t row = 0; row < side->words->count; row++)
        if (!add_branch(context, &builder, &arcs, sample_word(side->words, row),
                        sample_weight(side->words, row)))
            return false;
    side->written = builder_finish(context, &builder, side->words->alphabet);
    return side->written != NULL;
}

// A float PFA may have rows that miss 1 by more than a certain bound could allow for.
static bool is_proper(const Automaton *trimmed) {
    if (!trimmed->machine.is_stochastic || trimmed->machine.is_exact)
        return trimmed->machine.is_stochastic;
    double starts = 0;
    for (uint32_t start = 0; start < trimmed->start_count; start++)
        starts += number_to_double(start_weight(trimmed, start));
    for (State state = 0; state < trimmed->state_count; state++)
        if (fabs(number_to_double(automaton_row_sum(trimmed, state)) - 1) > WEIGHT_ROUNDING)
            return false;
    return fabs(starts - 1) <= WEIGHT_ROUNDING;
}

static Machine *rounded_if_large(Context *context, const Machine *model, double copies) {
    bool is_small =
        as_automaton(model) && as_automaton(model)->state_count * copies <= MAX_NORMALIZED_EXACTLY;
    return machine_convert(context, model, model->is_exact && is_small);
}

static bool adopt_trimmed(Context *context, Operand *side, const Automaton *trimmed) {
    side->is_signed = trimmed->has_negative_weights;
    if (side->is_signed || trimmed->start_count == 0 || is_proper(trimmed)) {
        number_replace(&side->mass, number_integer(trimmed->start_count > 0));
        side->process = machine_retain(&trimmed->machine);
        return true;
    }
    SCOPED(Machine) *model = rounded_if_large(context, &trimmed->machine, 1);
    if (model == NULL || !automaton_mass(context, as_automaton(model), &side->mass))
        return false;
    side->process = AS_MACHINE(automaton_normalize(context, as_automaton(model)));
    return side->process != NULL;
}

// An endless product with a dead end expands to a model that is not endless and gives every word 0.
static bool expansion_serves(const Operand *side) {
    const Machine *model = side->given.model;
    return side->written && (model == NULL || !model->is_endless || side->written->machine.is_endless);
}

static bool adopt_stochastic(Context *context, Operand *side, const Machine *model) {
    bool is_sound = false;
    if (!has_sound_rows(context, model, &is_sound))
        return false;
    if (!is_sound) {
        fail(context, "this n-gram model is not normalised, and is too large to work out its mass");
        return hint(context, "cross_entropy of a sample, loglik and perplexity take it as it stands");
    }
    side->mass = number_integer(1);
    side->process = machine_convert(context, model, model->is_exact && as_automaton(model));
    return side->process != NULL;
}

static bool find_model_process(Context *context, Operand *side, bool unroll) {
    const Machine *model = expansion_serves(side) ? &side->written->machine : side->given.model;
    bool has_length = side->length != ANY_LENGTH;
    bool may_leak = (has_length && !model->is_endless) || (as_factored(model) && !gives_every_word(model));
    SCOPED(Automaton) *trimmed = NULL;
    if (has_length && (unroll || may_leak)) {
        SCOPED(Machine) *rounded = rounded_if_large(context, model, (double)side->length + 1);
        if (rounded == NULL || !attempt_unrolling(context, rounded, side->length, &trimmed))
            return false;
        if (trimmed)
            return adopt_trimmed(context, side, trimmed);
    }
    side->may_leak = may_leak;
    if (as_automaton(model) && !model->is_endless) {
        trimmed = automaton_trim(context, as_automaton(model));
        return trimmed && adopt_trimmed(context, side, trimmed);
    }
    return adopt_stochastic(context, side, model);
}

bool side_find_process(Context *context, Operand *side, bool unroll) {
    if (side->process)
        return true;
    if (!side_write_out(context, side))
        return false;
    if (side->given.model)
        return find_model_process(context, side, unroll);
    // The mass of a sample is known already, and exactly.
    SCOPED(Automaton) *trimmed = automaton_trim(context, side->written);
    Number known = number_take(&side->mass);
    bool found = trimmed && adopt_trimmed(context, side, trimmed);
    number_replace(&side->mass, known);
    return found;
}

void side_make_whole(Operand *side) {
    if (number_is_zero(side->mass))
        return;
    number_replace(&side->scale, number_divide(side->scale, side->mass));
    number_replace(&side->mass, number_integer(1));
}

static Number *model_weights(Context *context, const Machine *model, const Sample *words, bool exact,
                             bool stand_in) {
    SCOPED(Sample) *own = sample_over(context, words, model->alphabet);
    Number *weights =
        own ? weigh_rows(context, model, own, model->is_endless, exact && model->is_exact) : NULL;
    for (size_t row = 0; weights && !stand_in && model->unknown_symbol != NO_INDEX && row < own->count; row++)
        for (size_t i = own->starts[row]; i < own->starts[row + 1]; i++)
            if (own->symbols[i] >= machine_symbol_count(model))
                number_release(&weights[row]);
    return weights;
}

Number *side_weights(Context *context, const Operand *side, const Sample *words, bool exact, bool stand_in) {
    const Machine *model = side->given.model;
    if (expansion_serves(side) && !exact && !stand_in && !(model && as_hmm(model)))
        model = &side->written->machine;
    Number *weights = model ? model_weights(context, model, words, exact, stand_in)
                            : distribution_weights(context, side->given, words);
    for (size_t row = 0; weights && !number_is_one(side->scale) && row < words->count; row++)
        number_scale(&weights[row], side->scale);
    return weights;
}
