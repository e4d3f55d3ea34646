#include "runtime/learn/gated_learner.h"

#include <string.h>

#include "runtime/base/parallel.h"
#include "runtime/learn/latent/corpus.h"
#include "runtime/learn/ngram_learner.h"
#include "runtime/model/gated/factors.h"

// The constants of this file were chosen on the sets of tests/bench/corpora.py.

// A step of AdamW follows each batch of this many events. The rate falls linearly to 0.
enum { BATCH = 256 };
static const double RATE = 0.005, FIRST_FEATURE_WEIGHT = 0.2;
static const float MOMENTUM = 0.9F, SQUARE_MOMENTUM = 0.995F, EPSILON_OF_ADAM = 1e-3F;

// At the first rate, a weight that no gradient holds up shrinks by e in so many passes, or batches if that is
// longer. With few passes and several members, dropout added nothing to this.
static const double DECAY_PASSES = 2.5, MIN_DECAY_BATCHES = 200;

// However heavy the words are, a pass is at most this many times as long as the distinct ones.
static const double MAX_REPEATS = 3;

bool check_gated_shape(Context *context, GatedShape shape) {
    if (shape.order > GATED_MAX_ORDER)
        return fail(context, "the order of a gated product must be from 1 to %d", GATED_MAX_ORDER);
    if (shape.units > GATED_MAX_UNITS)
        return fail(context, "a gated product must have from 1 to %d units", GATED_MAX_UNITS);
    return shape.members <= GATED_MAX_MEMBERS ||
           fail(context, "a gated product must have from 1 to %d members", GATED_MAX_MEMBERS);
}

Gated *gated_from_words(Context *context, const Sample *words, GatedShape shape) {
    if (names_count(words->alphabet) > GATED_MAX_SYMBOLS) {
        fail_limit(context, "a gated product takes at most %d symbols, and this sample has %u",
                   GATED_MAX_SYMBOLS, names_count(words->alphabet));
        hint(context, "ngram(n) takes any number");
        return NULL;
    }
    SCOPED(Machine) *trie = learn_ngram(context, words, &(NgramOptions){shape.order});
    SCOPED(Machine) *stand_in =
        trie ? learn_ngram(context, words, &(NgramOptions){shape.stand_in_order}) : NULL;
    return stand_in ? gated_create(context, shape, words, trie, stand_in) : NULL;
}

double gated_events_in_pass(const Sample *words) {
    double events = 0;
    for (size_t row = 0; row < words->count; row++)
        events += counted_times(words, row) * ((double)sample_word(words, row).length + 1);
    return fmin(events, MAX_REPEATS * (double)(sample_symbol_count(words) + words->count));
}

double gated_event_cost(const Sample *words, GatedShape shape) {
    // A rough fit to the times on alphabets of 42 and 634 symbols.
    double events = names_count(words->alphabet) + 1.0;
    return 600 + 70 * shape.order + 7.5 * events + shape.units * (12 + 0.17 * events);
}

// A word, or a part of a long one.
typedef struct {
    uint32_t row;
    ArcRange events;
    State state;  // Of the trie, before them.
    double limit; // The weight of the stretches up to here.
} Stretch;

typedef struct {
    Gated *model;
    const GatedOptions *options;
    VECTOR(Stretch) stretches;
} Training;

static bool list_stretches(Context *context, Training *training) {
    const Gated *model = training->model;
    double weight = 0;
    for (uint32_t row = 0; row < model->words->count; row++) {
        Word word = sample_word(model->words, row);
        State state = ngram_start(model->trie);
        for (uint32_t begin = 0, end = 0; begin <= word.length; begin = end) {
            end = (uint32_t)fmin((double)word.length + 1, begin + MAX_PIECE_LENGTH);
            weight += counted_times(model->words, row);
            if (!vector_push(context, &training->stretches, (Stretch){row, {begin, end}, state, weight}))
                return false;
            if (end <= word.length)
                state = count_events(model->trie, model->counts, state, word, (ArcRange){begin, end}, 0);
        }
    }
    return true;
}

// The share is from 0 to 1.
static const Stretch *stretch_at(const Training *training, double share) {
    const Stretch *low = training->stretches.items;
    const Stretch *high = low + training->stretches.count - 1;
    for (double weight = share * high->limit; low < high;) {
        const Stretch *middle = low + (high - low) / 2;
        if (middle->limit > weight)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

typedef struct {
    GatedStep *step;
    uint32_t *counts;
    float *weights; // Borrowed from the model.
    float *gradient, *means, *squares;
    size_t events_done;
    double events_wanted, decay;
} Member;

DEFINE_CLEANUP(Member, member) {
    RELEASE_ALL(member->step, member->counts);
    release_aligned(member->gradient);
}

// The outputs start at 0.
static void draw_weights(const Network *network, float *weights, Random *random) {
    for (size_t index = 0; index < network->layers[2].offset; index++) {
        double bound =
            index < network->layers[1].offset ? FIRST_FEATURE_WEIGHT : sqrt(3.0 / network->layers[0].width);
        weights[index] = (float)(bound * (2 * random_uniform(random) - 1));
    }
}

// The tiny terms keep the means of a weight that is never used from becoming subnormal, which is slow.
VECTORISED static void apply_adam(Member *member, size_t count, float rate, float shrink) {
    for (size_t at = 0; at < count; at += FLOAT_LANES) {
        Floats gradient = FLOATS_AT(member->gradient + at) + 1e-12F;
        Floats mean = MOMENTUM * FLOATS_AT(member->means + at) + (1 - MOMENTUM) * gradient;
        Floats square =
            SQUARE_MOMENTUM * FLOATS_AT(member->squares + at) + (1 - SQUARE_MOMENTUM) * gradient * gradient;
        FLOATS_AT(member->gradient + at) = (Floats){0};
        FLOATS_AT(member->means + at) = mean;
        FLOATS_AT(member->squares + at) = square;
        take_square_roots(&square);
        FLOATS_AT(member->weights + at) =
            shrink * FLOATS_AT(member->weights + at) - rate * mean / (square + EPSILON_OF_ADAM);
    }
}

static void end_batch(Member *member) {
    double batches = (double)member->events_done / BATCH;
    double left = fmax(0, 1 - (double)member->events_done / member->events_wanted);
    double unbiased = sqrt(1 - pow(SQUARE_MOMENTUM, batches)) / (1 - pow(MOMENTUM, batches));
    apply_adam(member, member->step->model->network.weight_count, (float)(RATE * left * unbiased),
               (float)(1 - member->decay * left));
}

// Adds the gradient of -log P(event), at the step that has been read.
static void add_gradient(Member *member, uint32_t event) {
    GatedStep *step = member->step;
    const Network *network = &step->model->network;
    float *outputs = network_forward(network, member->weights, &step->signals);
    differentiate_product(step, multiply_factors(step, outputs), event, outputs);
    network_backward(network, member->weights, &step->signals, member->gradient);
}

static void train_on(Member *member, const Stretch *stretch) {
    const Gated *model = member->step->model;
    Word word = sample_word(model->words, stretch->row);
    State state = stretch->state;
    count_events(model->trie, member->counts, state, word, stretch->events, -1);
    for (uint32_t at = stretch->events.begin; at < stretch->events.end; at++) {
        read_factors(member->step, member->counts, state, (Word){word.symbols, at});
        add_gradient(member, at < word.length ? word.symbols[at] : member->step->event_count - 1);
        state = at < word.length ? trie_advance(model->trie, state, word.symbols[at]) : state;
        if (++member->events_done % BATCH == 0)
            end_batch(member);
    }
    count_events(model->trie, member->counts, stretch->state, word, stretch->events, 1);
}

// Steps of the golden ratio through the words' weights visit each word about as often as is its due, and in
// an order that mixes them.
static bool train_member(Context *context, size_t index, void *data) {
    const Training *training = data;
    const Gated *model = training->model;
    size_t weight_count = model->network.weight_count;
    double pass = gated_events_in_pass(model->words);
    SCOPED(Member)
    member = {gated_step_create(context, model),
              ALLOCATE(context, model->trie->node_count, uint32_t),
              model->weights + index * weight_count,
              ALLOCATE_ALIGNED(context, size_product(3, weight_count), float),
              .events_wanted = training->options->passes * pass,
              .decay = 1 / fmax(MIN_DECAY_BATCHES, DECAY_PASSES * pass / BATCH)};
    if (context_failed(context))
        return false;
    member.means = member.gradient + weight_count;
    member.squares = member.means + weight_count;
    memcpy(member.counts, model->counts, model->trie->node_count * sizeof *model->counts);
    Random random = random_stream(training->options->seed, index);
    draw_weights(&model->network, member.weights, &random);
    double place = random_uniform(&random);
    for (size_t visit = 0; (double)member.events_done < member.events_wanted && keep_going(context);
         visit++) {
        place = fmod(place + (sqrt(5) - 1) / 2, 1);
        train_on(&member, stretch_at(training, place));
        if (visit % 1024 == 0)
            progress(context, "gated: pass %.0f of %.0f", floor((double)member.events_done / pass) + 1,
                     ceil(training->options->passes));
    }
    return !context_failed(context);
}

Machine *train_gated(Context *context, const Sample *words, const GatedOptions *options) {
    SCOPED(Gated) *model = gated_from_words(context, words, options->shape);
    Training training = {model, options};
    bool is_trained = model && list_stretches(context, &training) &&
                      parallel_for(context, options->shape.members, train_member, &training);
    release(training.stretches.items);
    return is_trained ? AS_MACHINE(TAKE(model)) : NULL;
}

Machine *learn_gated(Context *context, const Sample *sample, const GatedOptions *options) {
    SCOPED(Sample) *words = training_words(context, sample);
    SCOPED(Sample) *counted = words ? words_as_counted(context, words) : NULL;
    SCOPED(Machine) *model = counted ? train_gated(context, counted, options) : NULL;
    LearningOutcome outcome = {"gated", "iteration limit", (size_t)ceil(options->passes)};
    return model && finish_learning(context, model, words, &outcome) ? TAKE(model) : NULL;
}
