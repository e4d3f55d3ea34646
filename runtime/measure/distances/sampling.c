#include "runtime/measure/distances/sampling.h"

#include "runtime/infer/generate.h"
#include "runtime/model/hmm.h"

// A batch is this multiple of the draws so far: large until stopping is allowed, then small, not to
// overshoot.
static const double EARLY_GROWTH = 3, LATE_GROWTH = 0.3;
enum { FIRST_BATCH = 16, MIN_DRAWS = 32, DRAWS_BEFORE_STOPPING = 1000, MAX_SYMBOLS_IN_BATCH = 2000000 };

// The normal law has 99% within 2.58 standard errors; the rest allows for skew, and for stopping at will.
static const double STANDARD_ERRORS = 2.8;

// An event whose chance is this over n is missed by n draws once in 200 times.
static const double UNSEEN_DRAWS = 5.3;

typedef struct {
    double sum, squares;
} Moments;

typedef struct {
    Comparison *comparison;
    const Enumeration *enumeration;
    bool is_drawn[2];
    KeyTable steps;    // A prefix and a symbol: first those that lead to the opened prefixes, in order.
    Number unit;       // No ratio is larger, unless the measure is logarithmic.
    double largest;    // The largest ratio met, in units, and at least 1.
    Moments ratios[2]; // Of the words drawn from each side.
    Moments lengths;   // Of those from the first.
    double draws;      // From each side.
    double symbols, work;
} Sampler;

DEFINE_CLEANUP(Sampler, sampler) {
    key_table_clear(&sampler->steps);
}

static void add_to(Moments *moments, double value) {
    moments->sum += value;
    moments->squares += value * value;
}

static double variance_of_mean(Moments moments, double count) {
    return fmax(0, moments.squares - moments.sum * moments.sum / count) / (count - 1) / count;
}

static bool add_steps(Context *context, Sampler *sampler, const IndexVector *subtrees) {
    for (size_t i = 0; i < subtrees->count; i++) {
        const Subtree *subtree = &sampler->enumeration->subtrees.items[subtrees->items[i]];
        if (key_table_add_pair(context, &sampler->steps, subtree->prefix, subtree->symbol) == NO_INDEX)
            return false;
    }
    return true;
}

static bool is_open(const Sampler *sampler, const Operand *side, Word word) {
    uint32_t prefix = 0;
    for (size_t i = 0; i < word.length; i++) {
        uint32_t found = key_table_find_pair(&sampler->steps, prefix, side->shared[word.symbols[i]]);
        if (found >= sampler->enumeration->opened.count)
            return found != NO_INDEX;
        prefix = found + 1;
    }
    return false;
}

// For lp, no open word has a p-th power above the bound of its subtree, and the first of those is the
// largest.
static Number unit_of(const Sampler *sampler) {
    const Enumeration *enumeration = sampler->enumeration;
    Operand *const *sides = sampler->comparison->sides;
    Measure measure = sampler->comparison->options.measure;
    Number mass = number_to_float(number_max(sides[0]->mass, sides[1]->mass));
    if (measure.kind != MEASURE_LP)
        return measure_term((Measure){is_logarithmic(measure) ? MEASURE_L1 : measure.kind}, mass,
                            number_float(0));
    Number gap = enumeration->subtrees.items[enumeration->open.indices.items[0]].gap;
    Number ceiling = number_min(enumeration->heaviest, float_power(gap, 1 / measure.power));
    return number_multiply(mass, float_power(ceiling, measure.power - 1));
}

// These two are for one symbol, in units of about a nanosecond.
static double drawing_cost(const Operand *side) {
    const Machine *process = side->process;
    const Automaton *automaton = as_automaton(process);
    double symbols = machine_symbol_count(process) + 1.0;
    if (automaton)
        return 200 + 15 * (double)automaton->arc_count / automaton->state_count / symbols;
    if (as_hmm(process))
        return 200 + 15 * (double)as_hmm(process)->transitions->state_count;
    return 200 + symbols * (12 + 4.0 * process->key_width);
}

static double scoring_cost(const Operand *side) {
    const Machine *model = side->given.model ? side->given.model : side->process;
    double symbols = machine_symbol_count(model) + 1.0;
    if (as_hmm(model))
        return 20 + 0.3 * as_hmm(model)->transitions->arc_count;
    if (side->written)
        return 20 + (model->is_deterministic ? 0 : 0.5 * side->written->arc_count / symbols);
    if (!model->is_deterministic)
        return 1000 * symbols * model->key_width;
    return model->key_width == 1 ? 100 : 20 * symbols + 4 * model->key_width;
}

static void count_word(Sampler *sampler, size_t side, const Sample *words, size_t row, Number p, Number q) {
    Comparison *comparison = sampler->comparison;
    Word word = sample_word(words, row);
    Number term = measure_term(comparison->options.measure, p, q);
    if (!number_is_finite(term)) {
        comparison->missed = word_brief(words->alphabet, word);
        return;
    }
    Number density = number_float(0); // The probability of drawing the word, summed over the sides.
    for (size_t i = 0; i < 2; i++)
        if (sampler->is_drawn[i])
            number_increase(&density,
                            number_divide(number_to_float(i == 0 ? p : q), comparison->sides[i]->mass));
    Number whole = number_multiply(density, sampler->unit);
    double ratio = number_to_double(number_divide(term, whole));
    if (is_logarithmic(comparison->options.measure))
        sampler->largest = fmax(sampler->largest, ratio);
    if (is_open(sampler, comparison->sides[side], word))
        add_to(&sampler->ratios[side], ratio);
    if (side == 0)
        add_to(&sampler->lengths, (double)word.length);
}

static Sample *draw_words(Context *context, const Comparison *comparison, const Operand *side, size_t count,
                          uint64_t seed) {
    bool counts_length = side->may_leak || side->process->is_endless;
    Sample *words =
        generate_surviving(context, side->process, count, counts_length ? side->length : ANY_LENGTH, seed);
    if (words == NULL || words->count == count || !is_logarithmic(comparison->options.measure))
        return words;
    sample_release(words);
    fail(context,
         "%s needs models of mass 1, and this product has dead ends, where its factors agree on nothing",
         comparison->options.name);
    hint(context, "a product learned with `penalty:` has none");
    return NULL;
}

static bool draw_batch(Context *context, Sampler *sampler, size_t side, size_t count, uint64_t seed) {
    Operand *const *sides = sampler->comparison->sides;
    SCOPED(Sample) *words = draw_words(context, sampler->comparison, sides[side], count, seed);
    SCOPED_NUMBERS Number *p = words ? side_weights(context, sides[0], words, false, false) : NULL;
    bool same = sides[0] == sides[1];
    SCOPED_NUMBERS Number *q = p && !same ? side_weights(context, sides[1], words, false, false) : NULL;
    if (p == NULL || (q == NULL && !same))
        return false;
    for (size_t row = 0; row < words->count; row++)
        count_word(sampler, side, words, row, p[row], same ? p[row] : q[row]);
    double lost = (double)(count - words->count) *
                  (sides[side]->length == ANY_LENGTH ? 8 : (double)sides[side]->length);
    double symbols = (double)(sample_symbol_count(words) + 2 * count) + lost;
    sampler->symbols += symbols;
    sampler->work +=
        symbols * (drawing_cost(sides[side]) + scoring_cost(sides[0]) + (same ? 0 : scoring_cost(sides[1])));
    return keep_going(context);
}

// A logarithmic term grows with the length of the word. Words that are very long and very rare show in the
// true mean length and not in that of the draws.
static double room_for_long_words(const Sampler *sampler) {
    double missing = sampler->enumeration->mean_length - sampler->lengths.sum / sampler->draws;
    if (missing <= STANDARD_ERRORS * sqrt(variance_of_mean(sampler->lengths, sampler->draws)))
        return 0;
    return 2 * missing * log(names_count(sampler->comparison->alphabet) + 1.0);
}

static Estimate current_estimate(const Sampler *sampler, Estimate certain) {
    double count = sampler->draws;
    double mean = (sampler->ratios[0].sum + sampler->ratios[1].sum) / count;
    double variance =
        variance_of_mean(sampler->ratios[0], count) + variance_of_mean(sampler->ratios[1], count);
    double radius = STANDARD_ERRORS * sqrt(variance) + UNSEEN_DRAWS * sampler->largest / count;
    double ratios[] = {mean, mean - radius, mean + radius + room_for_long_words(sampler)};
    Number totals[3];
    for (size_t i = 0; i < 3; i++) {
        Number total = number_add(sampler->enumeration->settled,
                                  number_multiply(sampler->unit, number_float(ratios[i])));
        totals[i] = number_min(number_max(total, certain.low), certain.high);
    }
    // An interval that lies beyond the certain bounds is known to be one of the 1%.
    if (number_equal(totals[1], totals[2]) && !number_equal(certain.low, certain.high))
        return enumeration_finish(sampler->enumeration, certain);
    return enumeration_finish(sampler->enumeration,
                              (Estimate){totals[0], totals[1], totals[2], METHOD_SAMPLING});
}

static size_t next_batch(const Sampler *sampler, double work) {
    size_t length = sampler->comparison->options.length;
    if (sampler->draws == 0)
        return length != ANY_LENGTH && length > MAX_SYMBOLS_IN_BATCH / FIRST_BATCH ? 1 : FIRST_BATCH;
    double growth = sampler->draws < DRAWS_BEFORE_STOPPING ? EARLY_GROWTH : LATE_GROWTH;
    double affordable = fmin((work - sampler->work) / sampler->work, MAX_SYMBOLS_IN_BATCH / sampler->symbols);
    return (size_t)ceil(sampler->draws * fmin(growth, affordable));
}

bool sample_the_rest(Context *context, const Enumeration *enumeration, double work, Estimate *estimate) {
    Comparison *comparison = enumeration->comparison;
    SCOPED(Sampler) sampler = {comparison, enumeration, .largest = 1};
    sampler.is_drawn[0] = !number_is_zero(comparison->sides[0]->mass);
    sampler.is_drawn[1] = !number_is_zero(comparison->sides[1]->mass) &&
                          comparison->options.measure.kind != MEASURE_CROSS_ENTROPY;
    sampler.unit = unit_of(&sampler);
    if (!add_steps(context, &sampler, &enumeration->opened) ||
        !add_steps(context, &sampler, &enumeration->open.indices))
        return false;
    Estimate certain = enumeration_totals(enumeration);
    Context quiet = context_silent(context, context->random);
    Random seeds = random_stream(comparison->options.seed, 0);
    while (sampler.work < work && !comparison_has_missed(comparison)) {
        size_t count = next_batch(&sampler, work);
        for (size_t side = 0; side < 2; side++)
            if (sampler.is_drawn[side] && !draw_batch(&quiet, &sampler, side, count, random_bits(&seeds)))
                return context_adopt_error(context, &quiet);
        sampler.draws += (double)count;
        if (sampler.draws >= MIN_DRAWS)
            *estimate = current_estimate(&sampler, certain);
        if (sampler.draws >= DRAWS_BEFORE_STOPPING &&
            estimate_is_within(*estimate, comparison->options.tolerance))
            break;
        progress(context, "sampling: %.0f words", sampler.draws);
    }
    return true;
}
