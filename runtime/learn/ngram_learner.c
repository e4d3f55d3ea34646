#include "runtime/learn/ngram_learner.h"

#include "runtime/base/number_text.h"
#include "runtime/learn/ngram_counts.h"

// Good and Turing's estimate is trusted for counts up to this.
enum { MAX_DISCOUNTED_COUNT = 5 };

// Kneser and Ney's: what is taken off a count of 0, 1, 2, and 3 or more. Katz's: the share of each count that
// is.
typedef struct {
    double amounts[MAX_DISCOUNTED_COUNT + 1];
} Discounts;

typedef struct {
    const NgramOptions *options;
    NgramCounts *counts;
    Discounts discounts; // For the length that is being smoothed.
    CompensatedSum loglik;
} Smoother;

bool check_ngram_options(Context *context, const NgramOptions *options) {
    if (options->order < 1 || options->order > NGRAM_MAX_ORDER)
        return fail(context, "the order of an n-gram model must be from 1 to %d, not %zu", NGRAM_MAX_ORDER,
                    options->order);
    if (options->smoothing == SMOOTHING_ABSOLUTE &&
        (number_sign(options->addend) <= 0 || number_to_double(options->addend) > 1))
        return fail(context, "a discount must be above 0 and at most 1, not %s",
                    number_brief(options->addend).text);
    return (number_sign(options->addend) >= 0 && number_is_finite(options->addend)) ||
           fail(context, "smoothing must be finite and not negative, not %s",
                number_brief(options->addend).text);
}

// The probability that an n-gram with this count was seen at all. It borrows the count.
static Number presence(Number count) {
    return number_min(number_integer(1), count);
}

// Kneser and Ney count a shorter n-gram once for each symbol that was seen before it.
static void count_continuations(NgramCounts *counts, uint32_t length) {
    const uint32_t *firsts = counts->builder.firsts;
    for (uint32_t node = firsts[length]; node < firsts[length + 1]; node++)
        if (!is_longest(counts, length, node))
            counts->of_node.items[node] = number_float(0);
    for (uint32_t node = firsts[length + 1]; length < counts->builder.order && node < firsts[length + 2];
         node++)
        number_increase(&counts->of_node.items[counts->builder.suffixes.items[node]],
                        presence(counts->of_node.items[node]));
}

// `times[k]` is how many n-grams were seen k times.
static Discounts estimate_discounts(const double *times) {
    Discounts discounts = {{0}};
    for (int k = 1; k <= 3; k++) {
        if (times[k] > 0)
            discounts.amounts[k] =
                k - (k + 1) * times[1] / (times[1] + 2 * times[2]) * times[k + 1] / times[k];
        if (!(discounts.amounts[k] > 1e-9 && discounts.amounts[k] < k - 1e-9))
            return (Discounts){{0, 0.5, 1, 1.5}};
    }
    return discounts;
}

// Katz (1987). Where the counts of counts give no share between 0 and 1, half a count is taken.
static Discounts estimate_shares(const double *times) {
    Discounts shares = {{0}};
    double common = (MAX_DISCOUNTED_COUNT + 1) * times[MAX_DISCOUNTED_COUNT + 1] / times[1];
    for (int k = 1; k <= MAX_DISCOUNTED_COUNT; k++) {
        shares.amounts[k] = 1 - ((k + 1) * times[k + 1] / (k * times[k]) - common) / (1 - common);
        if (!(shares.amounts[k] >= 0 && shares.amounts[k] < 1))
            shares.amounts[k] = 0.5 / k;
    }
    return shares;
}

static Discounts find_discounts(const Smoother *smoother, uint32_t length) {
    double times[MAX_DISCOUNTED_COUNT + 3] = {0};
    const uint32_t *firsts = smoother->counts->builder.firsts;
    for (uint32_t node = firsts[length]; node < firsts[length + 1]; node++) {
        double count = number_to_double(smoother->counts->of_node.items[node]);
        if (count < MAX_DISCOUNTED_COUNT + 2) {
            times[(int)count] += 1 - (count - floor(count));
            times[(int)count + 1] += count - floor(count);
        }
    }
    return smoother->options->smoothing == SMOOTHING_KNESER_NEY ? estimate_discounts(times)
                                                                : estimate_shares(times);
}

static Number discount(const Discounts *discounts, Number count) {
    const double *amounts = discounts->amounts;
    double value = number_to_double(count);
    if (value < 1)
        return number_multiply(count, number_float(amounts[1]));
    if (value >= 3)
        return number_float(amounts[3]);
    int whole = (int)value;
    return number_float(amounts[whole] + (value - whole) * (amounts[whole + 1] - amounts[whole]));
}

// What is taken off a count, for the shorter context to hand out.
static Number taken_off(const Smoother *smoother, Number count) {
    switch (smoother->options->smoothing) {
    case SMOOTHING_KNESER_NEY: return discount(&smoother->discounts, count);
    case SMOOTHING_ABSOLUTE: return number_multiply(presence(count), smoother->options->addend);
    case SMOOTHING_GOOD_TURING:
    case SMOOTHING_WITTEN_BELL:
    case SMOOTHING_ADDITIVE: break;
    }
    return number_integer(0);
}

static bool set_probability(Context *context, Smoother *smoother, uint32_t length, uint32_t node,
                            Number probability) {
    NgramCounts *counts = smoother->counts;
    if (is_longest(counts, length, node) && !number_is_zero(counts->of_node.items[node]))
        compensated_add(&smoother->loglik,
                        number_to_double(counts->of_node.items[node]) * number_log(probability));
    return ngram_builder_set(context, &counts->builder, &counts->builder.probabilities, node, probability);
}

// The children of the context have that length.
static bool interpolate(Context *context, Smoother *smoother, uint32_t length, uint32_t parent) {
    NgramCounts *counts = smoother->counts;
    NgramBuilder *builder = &counts->builder;
    NgramSmoothing smoothing = smoother->options->smoothing;
    SCOPED_NUMBER Number reserved = number_whole(0, counts->exact);
    SCOPED_NUMBER Number total = number_whole(0, counts->exact);
    for (uint32_t node = builder->rows.items[parent]; node < builder->rows.items[parent + 1]; node++) {
        Number *count = &counts->of_node.items[node];
        if (smoothing == SMOOTHING_ADDITIVE && !is_longest(counts, length, node))
            number_release(count);
        SCOPED_NUMBER Number taken = taken_off(smoother, *count);
        number_increase(&reserved, smoothing == SMOOTHING_WITTEN_BELL ? presence(*count) : taken);
        number_increase(&total, *count);
    }
    Number events = number_integer(names_count(builder->alphabet) + 1);
    // A context that saw nothing leaves everything to its suffix.
    if (number_is_zero(total))
        reserved = total = number_whole(1, counts->exact);
    else if (smoothing == SMOOTHING_ADDITIVE || smoothing == SMOOTHING_WITTEN_BELL) {
        if (smoothing == SMOOTHING_ADDITIVE)
            number_add_product(&reserved, smoother->options->addend, events);
        number_increase(&total, reserved);
    }
    Number uniform =
        parent == NGRAM_ROOT ? number_divide(number_whole(1, counts->exact), events) : number_integer(0);
    for (uint32_t node = builder->rows.items[parent]; node < builder->rows.items[parent + 1]; node++) {
        SCOPED_NUMBER Number weight = taken_off(smoother, counts->of_node.items[node]);
        number_replace(&weight, number_subtract(counts->of_node.items[node], weight));
        number_add_product(&weight, reserved,
                           parent == NGRAM_ROOT
                               ? uniform
                               : weight_list_get(&builder->probabilities, builder->suffixes.items[node]));
        if (!set_probability(context, smoother, length, node, number_divide(weight, total)))
            return false;
    }
    return ngram_builder_set(context, builder, &builder->backoffs, parent, number_divide(reserved, total));
}

static Number kept_by_katz(const Smoother *smoother, uint32_t node) {
    Number count = smoother->counts->of_node.items[node];
    double times = ceil(number_to_double(count));
    return number_multiply(
        count, number_float(times > MAX_DISCOUNTED_COUNT ? 1 : 1 - smoother->discounts.amounts[(int)times]));
}

// What the discounts free goes only to the events that were not seen. If they free nothing, one more visit
// does.
static bool back_off(Context *context, Smoother *smoother, uint32_t length, uint32_t parent) {
    NgramBuilder *builder = &smoother->counts->builder;
    const Number *counts = smoother->counts->of_node.items;
    double events = names_count(builder->alphabet) + 1.0;
    Number total = number_float(0);
    Number kept = number_float(0);
    double unseen = 1; // As the shorter context has it.
    for (uint32_t node = builder->rows.items[parent]; node < builder->rows.items[parent + 1]; node++) {
        number_increase(&total, counts[node]);
        number_increase(&kept, kept_by_katz(smoother, node));
        if (!number_is_zero(counts[node]))
            unseen -= parent == NGRAM_ROOT ? 1 / events
                                           : number_to_double(weight_list_get(&builder->probabilities,
                                                                              builder->suffixes.items[node]));
    }
    const double negligible = 1e-9;
    total = unseen < negligible         ? kept
            : number_equal(kept, total) ? number_add(total, number_integer(1))
                                        : total;
    double weight = unseen < negligible ? 1 : (1 - number_to_double(number_divide(kept, total))) / unseen;
    for (uint32_t node = builder->rows.items[parent]; node < builder->rows.items[parent + 1]; node++)
        if (!set_probability(context, smoother, length, node,
                             number_is_zero(counts[node])
                                 ? number_float(weight / events)
                                 : number_divide(kept_by_katz(smoother, node), total)))
            return false;
    return ngram_builder_set(context, builder, &builder->backoffs, parent, number_float(weight));
}

static bool smooth(Context *context, Smoother *smoother) {
    NgramSmoothing smoothing = smoother->options->smoothing;
    const uint32_t *firsts = smoother->counts->builder.firsts;
    for (uint32_t length = 1; length <= smoother->options->order; length++) {
        progress(context, "ngram: smoothing the %u-grams", length);
        if (smoothing == SMOOTHING_KNESER_NEY)
            count_continuations(smoother->counts, length);
        if (smoothing == SMOOTHING_KNESER_NEY || smoothing == SMOOTHING_GOOD_TURING)
            smoother->discounts = find_discounts(smoother, length);
        for (uint32_t parent = firsts[length - 1]; parent < firsts[length]; parent++)
            if (!(smoothing == SMOOTHING_GOOD_TURING ? back_off : interpolate)(context, smoother, length,
                                                                               parent) ||
                !keep_going(context))
                return false;
    }
    return true;
}

static Machine *fit(Context *context, const Sample *words, const NgramOptions *options) {
    bool exact = !options->floats && options->smoothing != SMOOTHING_KNESER_NEY &&
                 options->smoothing != SMOOTHING_GOOD_TURING && number_is_exact(options->addend) &&
                 has_exact_weights(words);
    SCOPED(NgramCounts) counts = {{(uint32_t)options->order, words->alphabet}, exact};
    Smoother smoother = {options, &counts};
    SCOPED(Machine) *model = count_ngrams(context, words, &counts) && smooth(context, &smoother)
                                 ? AS_MACHINE(ngram_finish(context, &counts.builder))
                                 : NULL;
    double loglik = compensated_total(smoother.loglik);
    LearningOutcome outcome = {"ngram", .loglik = isfinite(loglik) ? &loglik : NULL};
    return model && finish_learning(context, model, words, &outcome) ? TAKE(model) : NULL;
}

const char *const ngram_smoothing_names[] = {"kneser-ney", "witten-bell", "good-turing", "absolute", NULL};

Machine *learn_ngram(Context *context, const Sample *sample, const NgramOptions *options) {
    SCOPED(Sample) *words = check_ngram_options(context, options) ? training_words(context, sample) : NULL;
    if (words && options->smoothing != SMOOTHING_ADDITIVE)
        warn_unless_counts(context, words, "ngram", "smoothing outweighs them");
    SCOPED(Machine) *model = words ? fit(context, words, options) : NULL;
    bool is_done =
        model &&
        report_set_number(context, &model->report, "order", number_integer((int64_t)options->order)) &&
        (options->smoothing == SMOOTHING_ADDITIVE
             ? report_set_number(context, &model->report, "smoothing", options->addend)
             : report_set_text(context, &model->report, "smoothing", "%s",
                               ngram_smoothing_names[options->smoothing]));
    return is_done ? TAKE(model) : NULL;
}
