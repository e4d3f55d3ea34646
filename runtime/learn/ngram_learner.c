#include "runtime/learn/ngram_learner.h"

#include "runtime/base/number_text.h"
#include "runtime/base/simd/kernel.h"
#include "runtime/model/ngram_builder.h"

typedef struct {
    uint32_t suffix; // Made before the node, as its parent is.
    uint32_t length;
    Number count; // How often it occurs. Smoothing turns this into what it keeps.
} Gram;

// What is taken off a count of 0, 1, 2, and 3 or more.
typedef struct {
    double amounts[4];
} Discounts;

typedef struct {
    const NgramOptions *options;
    bool exact;
    uint32_t event_count; // The symbols and stopping.
    NgramBuilder builder;
    VECTOR(Gram) grams; // One for each node of the builder.
    Discounts discounts[NGRAM_MAX_ORDER + 1];
} Counts;

DEFINE_CLEANUP(Counts, counts) {
    for (size_t node = 0; node < counts->grams.count; node++)
        number_release(&counts->grams.items[node].count);
    release(counts->grams.items);
    ngram_builder_clear(&counts->builder);
}

bool check_ngram_options(Context *context, const NgramOptions *options) {
    if (options->order < 1 || options->order > NGRAM_MAX_ORDER)
        return fail(context, "the order of an n-gram model must be from 1 to %d, not %zu", NGRAM_MAX_ORDER,
                    options->order);
    return (number_sign(options->addend) >= 0 && number_is_finite(options->addend)) ||
           fail(context, "smoothing must be finite and not negative, not %s",
                number_brief(options->addend).text);
}

// Makes the node with its suffixes if it is new, so the recursion is no deeper than the order.
static uint32_t node_after(Context *context, Counts *counts, uint32_t parent, Symbol symbol) {
    uint32_t node = ngram_builder_find(&counts->builder, parent, symbol);
    if (node != NO_INDEX)
        return node;
    Gram gram = {.length = counts->grams.items[parent].length + 1};
    if (parent != NGRAM_ROOT)
        gram.suffix = node_after(context, counts, counts->grams.items[parent].suffix, symbol);
    if (gram.suffix == NO_INDEX || !vector_push(context, &counts->grams, gram))
        return NO_INDEX;
    return ngram_builder_node(context, &counts->builder, parent, symbol);
}

// Counts only the longest n-gram at each position: one of full length, or one that has the start.
static bool count_words(Context *context, Counts *counts, const Sample *words) {
    if (!vector_push(context, &counts->grams, (Gram){0}))
        return false;
    for (Symbol symbol = 0; symbol + 1 < counts->event_count; symbol++)
        if (node_after(context, counts, NGRAM_ROOT, symbol) == NO_INDEX)
            return false;
    uint32_t start = node_after(context, counts, NGRAM_ROOT, START_OF_WORD);
    for (size_t row = 0; start != NO_INDEX && row < words->count; row++) {
        Word word = sample_word(words, row);
        Number weight =
            counts->exact ? sample_weight(words, row) : number_to_float(sample_weight(words, row));
        uint32_t node = start;
        for (size_t i = 0; i <= word.length; i++) {
            if (counts->grams.items[node].length == counts->builder.order)
                node = counts->grams.items[node].suffix;
            node = node_after(context, counts, node, i < word.length ? word.symbols[i] : END_OF_WORD);
            if (node == NO_INDEX || !keep_going(context))
                return false;
            number_increase(&counts->grams.items[node].count, weight);
        }
        if (row % 4096 == 4095)
            progress(context, "ngram: counted %zu of %zu words", row + 1, words->count);
    }
    return start != NO_INDEX;
}

// The probability that an n-gram with this count was seen at all. It borrows the count.
static Number presence(Number count) {
    return number_min(number_integer(1), count);
}

// Kneser and Ney count a shorter n-gram once for each symbol that was seen before it.
static bool count_continuations(Context *context, Counts *counts) {
    SCOPED_NUMBERS Number *extensions = numbers_create(context, counts->grams.count);
    for (size_t node = counts->grams.count - 1; extensions && node > 0 && !is_abandoned(); node--) {
        Gram *gram = &counts->grams.items[node];
        number_increase(&extensions[gram->suffix], presence(gram->count));
        if (!number_is_zero(extensions[node]))
            number_replace(&gram->count, number_take(&extensions[node]));
    }
    return extensions != NULL;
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

static void find_discounts(Counts *counts) {
    double times[NGRAM_MAX_ORDER + 1][6] = {{0}};
    for (size_t node = 1; node < counts->grams.count && !is_abandoned(); node++) {
        const Gram *gram = &counts->grams.items[node];
        double count = number_to_double(gram->count);
        if (count < 5) {
            times[gram->length][(int)count] += 1 - (count - floor(count));
            times[gram->length][(int)count + 1] += count - floor(count);
        }
    }
    for (uint32_t length = 1; length <= counts->builder.order; length++)
        counts->discounts[length] = estimate_discounts(times[length]);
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

// Leaves in each count what the n-gram keeps, and sums for each context the weight reserved for backing off,
// and its total.
static void discount_counts(Counts *counts, Number *reserved, Number *totals) {
    const NgramOptions *options = counts->options;
    SCOPED_NUMBER Number added = number_multiply(options->addend, number_integer(counts->event_count));
    for (uint32_t node = 1; node < counts->grams.count && !is_abandoned(); node++) {
        Gram *gram = &counts->grams.items[node];
        uint32_t parent = ngram_builder_link(&counts->builder, node).parent;
        if (options->smoothing == SMOOTHING_KNESER_NEY) {
            Number taken = discount(&counts->discounts[gram->length], gram->count);
            number_increase(&reserved[parent], taken);
            number_replace(&gram->count, number_subtract(gram->count, taken));
        } else if (options->smoothing == SMOOTHING_WITTEN_BELL) {
            number_increase(&reserved[parent], presence(gram->count));
        } else {
            number_replace(&reserved[parent], number_copy(added));
        }
        number_increase(&totals[parent], gram->count);
    }
    for (size_t node = 0; node < counts->grams.count && !is_abandoned(); node++) {
        // A context that saw nothing leaves everything to its suffix.
        if (number_is_zero(totals[node]))
            number_replace(&reserved[node], number_integer(1));
        number_increase(&totals[node], reserved[node]);
    }
}

static bool interpolate(Context *context, Counts *counts) {
    SCOPED_NUMBERS Number *reserved = numbers_create(context, counts->grams.count);
    SCOPED_NUMBERS Number *totals = numbers_create(context, counts->grams.count);
    if (reserved == NULL || totals == NULL)
        return false;
    discount_counts(counts, reserved, totals);
    NgramBuilder *builder = &counts->builder;
    Number uniform = number_divide(number_whole(1, counts->exact), number_integer(counts->event_count));
    ngram_builder_set(builder, NGRAM_ROOT, uniform, number_integer(1));
    for (uint32_t node = 1; node < counts->grams.count && keep_going(context); node++) {
        const Gram *gram = &counts->grams.items[node];
        uint32_t parent = ngram_builder_link(builder, node).parent;
        SCOPED_NUMBER Number weight = number_copy(gram->count);
        number_add_product(&weight, reserved[parent], builder->probabilities.items[gram->suffix]);
        ngram_builder_set(builder, node, number_divide(weight, totals[parent]),
                          number_divide(reserved[node], totals[node]));
        if (node % 65536 == 0)
            progress(context, "ngram: smoothed %u of %zu n-grams", node, counts->grams.count);
    }
    return !context_failed(context) && keep_going(context);
}

static bool smooth(Context *context, Counts *counts) {
    NgramSmoothing smoothing = counts->options->smoothing;
    // Interpolation needs the counts of the shorter n-grams too.
    for (size_t node = counts->grams.count - 1;
         smoothing != SMOOTHING_ADDITIVE && node > 0 && !is_abandoned(); node--) {
        const Gram *gram = &counts->grams.items[node];
        number_increase(&counts->grams.items[gram->suffix].count, gram->count);
    }
    if (smoothing == SMOOTHING_KNESER_NEY) {
        if (!count_continuations(context, counts))
            return false;
        find_discounts(counts);
    }
    return interpolate(context, counts);
}

static Machine *fit(Context *context, const Sample *words, const NgramOptions *options) {
    bool exact = !options->floats && options->smoothing != SMOOTHING_KNESER_NEY &&
                 number_is_exact(options->addend) && has_exact_weights(words);
    SCOPED(Counts)
    counts = {options, exact, names_count(words->alphabet) + 1, {.order = (uint32_t)options->order}};
    if (!count_words(context, &counts, words) || !smooth(context, &counts))
        return NULL;
    return AS_MACHINE(ngram_finish(context, &counts.builder, words->alphabet));
}

Machine *learn_ngram(Context *context, const Sample *sample, const NgramOptions *options) {
    SCOPED(Sample) *words = check_ngram_options(context, options) ? training_words(context, sample) : NULL;
    if (words && options->smoothing != SMOOTHING_ADDITIVE)
        warn_unless_counts(context, words, "ngram", "smoothing outweighs them");
    SCOPED(Machine) *model = words ? fit(context, words, options) : NULL;
    const char *method = options->smoothing == SMOOTHING_KNESER_NEY ? "kneser-ney" : "witten-bell";
    bool is_done =
        model && finish_learning(context, model, words, &(LearningOutcome){.learner = "ngram"}) &&
        report_set_number(context, &model->report, "order", number_integer((int64_t)options->order)) &&
        (options->smoothing == SMOOTHING_ADDITIVE
             ? report_set_number(context, &model->report, "smoothing", options->addend)
             : report_set_text(context, &model->report, "smoothing", "%s", method));
    return is_done ? TAKE(model) : NULL;
}
