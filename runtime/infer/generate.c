#include "runtime/infer/generate.h"

#include <string.h>

#include "runtime/infer/fixed_length.h"
#include "runtime/model/ngram_draw.h"
#include "runtime/model/sample_builder.h"
#include "runtime/model/stepper.h"

// Both count symbols times factors.
enum { MAX_STEPS_IN_WORD = 20000000, MAX_REJECTED_STEPS_PER_WORD = 2000000 };
enum { MAX_CACHED_OPTIONS = 1 << 22 };

// An n-gram model with more symbols than this is drawn from without listing its rows.
enum { MAX_LISTED_SYMBOLS = 100 };

typedef struct {
    Symbol symbol;
    double cumulative;
} Option;

typedef struct {
    Stepper stepper;
    Random random;
    State *key;
    // The probabilities in the states met so far, since working them out costs far more than drawing from
    // them.
    KeyTable known;
    SizeVector option_ends;
    VECTOR(Option) options;
    NgramSums ngram_sums;
    FloatVector move_weights;
    SampleBuilder words;
    bool met_dead_end;
} Generator;

DEFINE_CLEANUP(Generator, generator) {
    stepper_clear(&generator->stepper);
    release(generator->key);
    key_table_clear(&generator->known);
    ngram_sums_clear(&generator->ngram_sums);
    RELEASE_ALL(generator->option_ends.items, generator->options.items, generator->move_weights.items);
    sample_builder_clear(&generator->words);
}

// It has no key if memory ran out.
static Generator new_generator(Context *context, const Machine *model) {
    return (Generator){{context, model, false},
                       .key = ALLOCATE(context, model->key_width, State),
                       .words = {.declared = model->alphabet}};
}

static size_t key_size(const Generator *generator) {
    return generator->stepper.machine->key_width * sizeof(State);
}

static bool fail_dead_end(Generator *generator) {
    Context *context = generator->stepper.context;
    generator->met_dead_end = true;
    fail(context, "a word ran into a dead end, where the factors agree on nothing that could come next");
    return hint(context, "normalize(M) gives the model without its dead ends");
}

// Goes to one of the stepper's moves.
static bool take_move(Generator *generator) {
    Stepper *stepper = &generator->stepper;
    size_t count = stepper_move_count(stepper);
    if (count == 0)
        return fail_dead_end(generator);
    if (!vector_reserve(stepper->context, &generator->move_weights, count))
        return false;
    for (size_t move = 0; count > 1 && move < count; move++)
        generator->move_weights.items[move] = number_to_double(stepper->weights.items[move]);
    size_t chosen = count > 1 ? random_choice(&generator->random, generator->move_weights.items, count) : 0;
    memcpy(generator->key, stepper_move_key(stepper, chosen), key_size(generator));
    return true;
}

static bool remember_options(Generator *generator) {
    Stepper *stepper = &generator->stepper;
    if (!stepper_predict(stepper, generator->key))
        return false;
    double total = 0;
    for (size_t i = 0; i < stepper->predictions.count; i++) {
        total += number_to_double(stepper->predictions.items[i].weight);
        if (!vector_push(stepper->context, &generator->options,
                         (Option){stepper->predictions.items[i].symbol, total}))
            return false;
    }
    return vector_push(stepper->context, &generator->option_ends, generator->options.count);
}

static bool draw_event(Generator *generator, Symbol *event) {
    const Machine *model = generator->stepper.machine;
    double uniform = random_uniform(&generator->random);
    if (as_ngram(model) && machine_symbol_count(model) > MAX_LISTED_SYMBOLS) {
        if (!ngram_draw(generator->stepper.context, as_ngram(model), &generator->ngram_sums, *generator->key,
                        uniform, event))
            return false;
        if (*event != NO_INDEX)
            return true;
    }
    if (generator->options.count + generator->known.bytes.count / sizeof(Option) > MAX_CACHED_OPTIONS) {
        key_table_reset(&generator->known);
        generator->options.count = generator->option_ends.count = 0;
    }
    uint32_t state =
        key_table_add(generator->stepper.context, &generator->known, generator->key, key_size(generator));
    if (state == NO_INDEX || (state == generator->option_ends.count && !remember_options(generator)))
        return false;
    size_t low = state > 0 ? generator->option_ends.items[state - 1] : 0;
    size_t high = generator->option_ends.items[state];
    if (low == high)
        return fail_dead_end(generator);
    const Option *options = generator->options.items;
    double point = uniform * options[--high].cumulative;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (options[middle].cumulative <= point)
            low = middle + 1;
        else
            high = middle;
    }
    *event = options[low].symbol;
    return true;
}

// Adds symbols to the current row until the model stops or there are `longest`, and counts them.
static bool draw_word(Generator *generator, size_t longest, size_t *length) {
    Stepper *stepper = &generator->stepper;
    if (!stepper_starts(stepper) || !take_move(generator))
        return false;
    for (*length = 0; *length < longest; ++*length) {
        Symbol event = 0;
        if (!draw_event(generator, &event))
            return false;
        if (event == END_OF_WORD)
            break;
        if (!vector_push(stepper->context, &generator->words.symbols, event) ||
            !stepper_moves(stepper, generator->key, event) || !take_move(generator))
            return false;
    }
    return true;
}

static bool draw_whole_word(Generator *generator) {
    Context *context = generator->stepper.context;
    size_t longest = MAX_STEPS_IN_WORD / generator->stepper.machine->key_width;
    size_t length = 0;
    if (!draw_word(generator, longest, &length))
        return false;
    if (length < longest)
        return true;
    fail_limit(context, "a word had not stopped after %zu symbols", longest);
    return hint(context, "if mass(M) is below 1 the model can get trapped, and normalize(M) mends that; "
                         "`length:` gives words of one length");
}

// Draws until a word has that length, which spares a compact model its expansion. It may give up.
static bool draw_by_rejection(Generator *generator, size_t wanted, bool *found) {
    size_t row_start = generator->words.symbols.count;
    *found = false;
    for (size_t steps = 0; !*found && steps < MAX_REJECTED_STEPS_PER_WORD;) {
        size_t length = 0;
        generator->words.symbols.count = row_start;
        if (!draw_word(generator, wanted + 1, &length))
            return false;
        *found = length == wanted;
        steps += (length + 1) * generator->stepper.machine->key_width;
    }
    return true;
}

static bool check_can_generate(Context *context, const Machine *model, size_t length) {
    if (length != ANY_LENGTH)
        return true;
    if (model->is_endless) {
        fail(context, "this model never stops, so its words need a length");
        return hint(context, "give one, as in `length: 10`");
    }
    if (model->is_stochastic)
        return true;
    fail(context, "the weights of a %s are not probabilities, so words cannot be drawn from it",
         machine_kind(model));
    return hint(context, "normalize(M) gives the PFA that is proportional to it");
}

Sample *generate(Context *context, const Machine *model, size_t count, size_t length, uint64_t seed) {
    if (!check_can_generate(context, model, length))
        return NULL;
    bool conditioned = length != ANY_LENGTH && !model->is_endless;
    if (conditioned && as_automaton(model))
        return generate_fixed_length(context, model, count, length, seed);
    SCOPED(Generator)
    generator = new_generator(context, model);
    if (generator.key == NULL || !vector_reserve(context, &generator.words.starts, count + 1))
        return NULL;
    for (size_t row = 0; row < count; row++) {
        generator.random = random_stream(seed, row);
        bool found = true;
        bool drawn = conditioned         ? draw_by_rejection(&generator, length, &found)
                     : model->is_endless ? draw_word(&generator, length, &(size_t){0})
                                         : draw_whole_word(&generator);
        if (drawn && !found)
            return generate_fixed_length(context, model, count, length, seed);
        if (!drawn || !sample_builder_end_row(context, &generator.words, number_integer(1), NULL))
            return NULL;
        if (row % 1024 == 1023)
            progress(context, "generating word %zu of %zu", row + 1, count);
    }
    return sample_builder_finish(context, &generator.words);
}

static bool walk_freely(Generator *generator, size_t wanted) {
    Context *context = generator->stepper.context;
    size_t row_start = generator->words.symbols.count;
    size_t length = ANY_LENGTH;
    generator->met_dead_end = false;
    bool drawn = wanted == ANY_LENGTH
                     ? draw_whole_word(generator)
                     : draw_word(generator, wanted + !generator->stepper.machine->is_endless, &length);
    if (drawn && length == wanted)
        return sample_builder_end_row(context, &generator->words, number_integer(1), NULL);
    if (generator->met_dead_end)
        context_clear_error(context);
    generator->words.symbols.count = row_start;
    return !context_failed(context);
}

Sample *generate_surviving(Context *context, const Machine *model, size_t count, size_t length,
                           uint64_t seed) {
    SCOPED(Generator) generator = new_generator(context, model);
    if (generator.key == NULL || !check_can_generate(context, model, length))
        return NULL;
    for (size_t walk = 0; walk < count; walk++) {
        generator.random = random_stream(seed, walk);
        if (!walk_freely(&generator, length))
            return NULL;
    }
    return sample_builder_finish(context, &generator.words);
}
