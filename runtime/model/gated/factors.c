#include "runtime/model/gated/factors.h"

#include <string.h>

// The constants of this file were chosen on the sets of tests/bench/corpora.py, where none mattered much.

// Of a count of 0, 1, 2 and more, in twentieths. The gates make up for discounts that do not fit.
static const uint32_t DISCOUNTS[] = {0, 15, 24, 30}, DISCOUNT_UNIT = 20;

// With outputs of 0 an order has this exponent, and a cache has 0. An output moves it by the slope.
static const float FIRST_EXPONENT = 0.6F, GATE_SLOPE = 0.2F;

// No event is less likely than e to this power times the likeliest, so every word has some probability.
static const float MIN_SCORE = -30;

// How many states each kind of feature tells apart. Positions past the exact ones go in eights.
enum { LATEST_SYMBOLS = 4, TALLY_STATES = 4, CERTAINTY_LEVELS = 12, EXACT_POSITIONS = 16 };
enum { POSITION_STATES = EXACT_POSITIONS + (HISTORY - EXACT_POSITIONS) / 8 + 1 };

// Features that come many at a time have values below 1. Those that fade are left out once they are faint.
static const float TALLY_VALUE = 0.6F, CERTAINTY_VALUE = 0.3F;
static const float RECENCY_RATIO = 0.85F, MIN_RECENCY = 0.1F, MIN_PREDICTION = 0.03F;

// Where each group of features starts. Those that concern an event have a row of all events for each state.
typedef struct {
    uint32_t latest, first, tally, recency, prediction, position, certainty, end;
} Features;

static Features features_of(uint32_t order, uint32_t events) {
    Features at = {0};
    at.first = at.latest + LATEST_SYMBOLS * events;
    at.tally = at.first + FIRST_SYMBOLS * events;
    at.recency = at.tally + TALLY_STATES * events;
    at.prediction = at.recency + events;
    at.position = at.prediction + events;
    at.certainty = at.position + POSITION_STATES;
    at.end = at.certainty + order * 2 * CERTAINTY_LEVELS;
    return at;
}

Network gated_network(GatedShape shape, uint32_t symbol_count) {
    uint32_t events = symbol_count + 1;
    return network_of(features_of(shape.order, events).end, shape.units,
                      events + shape.order + CACHE_FACTORS);
}

GatedStep *gated_step_create(Context *context, const Gated *model) {
    size_t events = (size_t)machine_symbol_count(&model->machine) + 1;
    size_t units = model->network.unit_count;
    size_t entries = events * (model->shape.order + CACHE_FACTORS) + FLOAT_LANES;
    GatedStep *step = allocate(context, 1,
                               sizeof *step + units * (sizeof(Activation) + sizeof(float)) +
                                   (entries + events + FLOAT_LANES) * (sizeof(float) + sizeof(uint32_t)));
    if (step == NULL)
        return NULL;
    *step = (GatedStep){model, (uint32_t)events, {.active = (Activation *)(step + 1)}};
    step->signals.sums = (float *)(step->signals.active + units);
    step->log_weights = step->signals.sums + units;
    step->scores = step->log_weights + entries;
    step->events = (uint32_t *)(step->scores + events + FLOAT_LANES);
    step->tallies = step->events + entries;
    return step;
}

uint32_t counted_times(const Sample *words, size_t row) {
    return (uint32_t)fmax(1, fmin(round(number_to_double(sample_weight(words, row))), INT32_MAX));
}

// An n-gram that is not the longest where it occurs is counted once for each symbol that was seen before it.
State count_events(const Ngram *trie, uint32_t *counts, State state, Word word, ArcRange events,
                   int64_t times) {
    for (size_t at = events.begin; at < events.end; at++) {
        uint32_t node = ngram_child(trie, state, at < word.length ? word.symbols[at] : END_OF_WORD);
        state = node < trie->context_count ? node : trie->suffixes[node];
        for (int64_t change = times; node != NGRAM_ROOT && change != 0; node = trie->suffixes[node]) {
            bool was_seen = counts[node] > 0;
            counts[node] += (uint32_t)change;
            change = (counts[node] > 0) - was_seen;
        }
    }
    return state;
}

State trie_advance(const Ngram *trie, State state, Symbol symbol) {
    uint32_t node = NO_INDEX;
    while ((node = ngram_child(trie, state, symbol)) == NO_INDEX)
        state = trie->suffixes[state];
    return node < trie->context_count ? node : trie->suffixes[node];
}

static void add_feature(GatedStep *step, uint32_t unit, float value) {
    step->signals.active[step->signals.feature_count++] = (Activation){unit, value};
}

static uint32_t discount_of(uint32_t count) {
    return DISCOUNTS[count < COUNT_OF(DISCOUNTS) ? count : COUNT_OF(DISCOUNTS) - 1];
}

// The scores hold the probabilities of the order before, over `*scale`. False if the context was never seen.
static bool read_order(GatedStep *step, const uint32_t *counts, ArcRange row, float *scale,
                       uint32_t feature) {
    uint64_t total = 0;
    uint32_t reserved = 0;
    for (uint32_t node = row.begin; node < row.end; node++) {
        total += counts[node];
        reserved += discount_of(counts[node]);
    }
    if (total == 0)
        return false;
    uint32_t first = step->starts[step->factor_count];
    uint32_t entry = first;
    float unit = 1 / (*scale * (float)reserved);
    const Symbol *symbols = step->model->trie->symbols;
    for (uint32_t node = row.begin, stop = step->event_count - 1; node < row.end; node++) {
        uint32_t event = step->events[entry] = symbols[node] < stop ? symbols[node] : stop;
        float before = step->scores[event];
        float after =
            before + (float)((int64_t)counts[node] * DISCOUNT_UNIT - discount_of(counts[node])) * unit;
        step->scores[event] = after;
        step->log_weights[entry] = after / before;
        entry += counts[node] > 0;
    }
    step->starts[++step->factor_count] = entry;
    float share = (float)reserved / (float)DISCOUNT_UNIT / (float)total;
    *scale *= share;
    // How sure the context is: by the share that it passes on, and whether it ever saw more than one event.
    uint32_t level = share < 1.0F / (1 << CERTAINTY_LEVELS / 2) ? CERTAINTY_LEVELS - 1
                                                                : (uint32_t)(-1 - ilogbf(share * share));
    add_feature(step, feature + 2 * level + (entry == first + 1), CERTAINTY_VALUE);
    return true;
}

VECTORISED static void take_factor_logarithms(float *weights, size_t count) {
    for (size_t at = count; at % FLOAT_LANES != 0; at++)
        weights[at] = 1;
    for (size_t at = 0; at < count; at += FLOAT_LANES)
        take_logarithms(&FLOATS_AT(weights + at));
}

static void read_orders(GatedStep *step, const uint32_t *counts, State state, Features at) {
    const Ngram *trie = step->model->trie;
    State contexts[GATED_MAX_ORDER];
    size_t count = 0;
    for (contexts[count++] = state; state != NGRAM_ROOT; contexts[count++] = state)
        state = trie->suffixes[state];
    float scale = 1 / (float)step->event_count;
    for (uint32_t event = 0; event < step->event_count; event++)
        step->scores[event] = 1;
    // Past that scale the scores could overflow, and the longer contexts can add nothing.
    for (uint32_t order = 0; order < count && scale > 1e-25F; order++)
        if (!read_order(step, counts, ngram_children(trie, contexts[count - 1 - order]), &scale,
                        at.certainty + order * 2 * CERTAINTY_LEVELS))
            break;
    for (uint32_t event = 0; event < step->event_count; event++)
        if (step->scores[event] * scale > MIN_PREDICTION)
            add_feature(step, at.prediction + event, sqrtf(step->scores[event] * scale));
}

// The first cache favours the symbols of the window. As a feature, a tally goes 1, 2, 3, 4, 3, 4, which keeps
// its parity, as quotes and brackets need.
static void read_window(GatedStep *step, Word window, Features at) {
    uint32_t entry = 0;
    float recency = 1;
    for (size_t i = window.length; i-- > 0; recency *= RECENCY_RATIO)
        if (step->tallies[window.symbols[i]]++ == 0 && recency > MIN_RECENCY)
            add_feature(step, at.recency + window.symbols[i], recency);
    for (size_t i = 0; i < window.length; i++) {
        Symbol symbol = window.symbols[i];
        uint32_t tally = step->tallies[symbol];
        if (tally == 0)
            continue;
        step->tallies[symbol] = 0;
        uint32_t state = tally <= TALLY_STATES ? tally - 1 : TALLY_STATES - 1 - (tally - TALLY_STATES) % 2;
        add_feature(step, at.tally + state * step->event_count + symbol, TALLY_VALUE);
        step->events[entry] = symbol;
        step->log_weights[entry++] = 1 + 2 * (float)tally;
    }
    step->starts[1] = entry;
}

// The second favours what came after the longest earlier match of the latest symbols, by the length of that
// match.
static void read_match(GatedStep *step, Word window) {
    size_t longest = 0;
    Symbol next = 0;
    for (size_t end = window.length; end-- > longest + 1;) {
        size_t length = 0;
        while (length < end && window.symbols[end - 1 - length] == window.symbols[window.length - 1 - length])
            length++;
        next = length > longest ? window.symbols[end] : next;
        longest = length > longest ? length : longest;
    }
    step->events[step->starts[1]] = next;
    step->log_weights[step->starts[1]] = (float)((longest + 1) * (longest + 1));
    step->starts[2] = step->starts[1] + (longest > 0);
}

void read_factors(GatedStep *step, const uint32_t *counts, State state, Word prefix) {
    uint32_t events = step->event_count;
    Features at = features_of(step->model->shape.order, events);
    size_t length = prefix.length < HISTORY ? prefix.length : HISTORY;
    step->signals.feature_count = 0;
    step->factor_count = CACHE_FACTORS;
    size_t position = length < EXACT_POSITIONS ? length : EXACT_POSITIONS + (length - EXACT_POSITIONS) / 8;
    add_feature(step, at.position + (uint32_t)position, 1);
    for (uint32_t back = 0; back < LATEST_SYMBOLS && back < length; back++)
        add_feature(step, at.latest + back * events + prefix.symbols[prefix.length - 1 - back], 1);
    for (uint32_t place = 0; place < FIRST_SYMBOLS && place < length; place++)
        add_feature(step, at.first + place * events + prefix.symbols[place], 1);
    length = length < WINDOW ? length : WINDOW;
    Word window = {prefix.symbols + prefix.length - length, length};
    read_window(step, window, at);
    read_match(step, window);
    read_orders(step, counts, state, at);
    // Until here they were the weights themselves.
    take_factor_logarithms(step->log_weights, step->starts[step->factor_count]);
}

// Two maxima and two sums, so that no step waits for the one before.
VECTORISED static double exponentiate_scores(float *scores, size_t count) {
    float greatest[2] = {scores[0], scores[count - 1]};
    for (size_t at = 0; at + 1 < count; at += 2)
        for (size_t i = 0; i < 2; i++)
            greatest[i] = scores[at + i] > greatest[i] ? scores[at + i] : greatest[i];
    float shift = greatest[greatest[1] > greatest[0]];
    for (size_t at = count; at % FLOAT_LANES != 0; at++)
        scores[at] = shift;
    for (size_t at = 0; at < count; at += FLOAT_LANES) {
        FLOATS_AT(scores + at) -= shift;
        take_exponentials(&FLOATS_AT(scores + at), MIN_SCORE);
    }
    double sums[2] = {0, count % 2 ? scores[count - 1] : 0};
    for (size_t at = 0; at + 1 < count; at += 2)
        for (size_t i = 0; i < 2; i++)
            sums[i] += scores[at + i];
    return sums[0] + sums[1];
}

double multiply_factors(GatedStep *step, const float *outputs) {
    float *scores = memcpy(step->scores, outputs, step->event_count * sizeof *outputs);
    for (uint32_t factor = 0; factor < step->factor_count; factor++) {
        float gate =
            (factor < CACHE_FACTORS ? 0 : FIRST_EXPONENT) + GATE_SLOPE * outputs[step->event_count + factor];
        for (size_t entry = step->starts[factor], end = step->starts[factor + 1]; entry < end; entry++)
            scores[step->events[entry]] += gate * step->log_weights[entry];
    }
    return exponentiate_scores(scores, step->event_count);
}

void differentiate_product(const GatedStep *step, double sum, uint32_t event, float *outputs) {
    size_t width = step->model->network.layers[LAYER_COUNT - 1].width;
    memset(outputs, 0, width * sizeof *outputs);
    add_floats(outputs, (float)(1 / sum), step->scores, padded_to(step->event_count, FLOAT_LANES));
    memset(outputs + step->event_count, 0, (width - step->event_count) * sizeof *outputs);
    outputs[event] -= 1;
    for (uint32_t factor = 0; factor < step->factor_count; factor++) {
        float derivative = 0;
        for (size_t entry = step->starts[factor]; entry < step->starts[factor + 1]; entry++)
            derivative += outputs[step->events[entry]] * step->log_weights[entry];
        outputs[step->event_count + factor] = GATE_SLOPE * derivative;
    }
}
