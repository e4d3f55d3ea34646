#include "runtime/measure/distances/listed.h"

#include "runtime/algebra/attempts.h"
#include "runtime/algebra/language.h"
#include "runtime/algebra/trail.h"
#include "runtime/base/number_text.h"
#include "runtime/infer/prefixes.h"
#include "runtime/model/sample_builder.h"

// Past these, estimating is quicker than listing, and the sum is not redone in exact arithmetic.
enum { MAX_PREFIXES = 600000, MAX_SYMBOLS = 5000000, MAX_WORK = 100000000, MAX_EXACT_WORK = 20000000 };

// Below this share of the weights, a result in floats has lost digits that exact input could give.
static const double MIN_TRUSTED = 1e-4;

// A float mass of unlisted words below this share of the whole is only rounding.
static const double ROUNDING = 1e-13;

typedef struct {
    Prefixes prefixes;
    Trail steps;
    SampleBuilder words;
    IndexVector spelling;
} PrefixListing;

DEFINE_CLEANUP(PrefixListing, listing) {
    prefixes_clear(&listing->prefixes);
    release(listing->steps.items);
    sample_builder_clear(&listing->words);
    release(listing->spelling.items);
}

// Where weights may cancel, a float 0 is no proof that a word is absent.
static bool take_step(Context *context, PrefixListing *listing, uint32_t index, bool is_signed) {
    Prefixes *prefixes = &listing->prefixes;
    if (!prefixes_open(prefixes, listing->steps.items[index].parent, listing->steps.items[index].symbol))
        return false;
    for (size_t i = 0; i < prefixes->branches.count; i++)
        if (!vector_push(context, &listing->steps, (TrailStep){index, prefixes->branches.items[i].symbol}))
            return false;
    bool may_stop =
        prefixes->length == ANY_LENGTH || prefixes->opened.items[index].length == prefixes->length;
    if (number_is_zero(prefixes->weight) && !(is_signed && may_stop))
        return true;
    return prefixes_spell(prefixes, index, &listing->spelling) &&
           sample_builder_add_row(context, &listing->words,
                                  (Word){listing->spelling.items, listing->spelling.count}, number_integer(1),
                                  NULL);
}

// With a length, each prefix that waits has at least one more below it at every position.
static bool is_too_long(const PrefixListing *listing, size_t done) {
    const Prefixes *prefixes = &listing->prefixes;
    size_t reached = prefixes->opened.items[done - 1].length;
    double to_go = prefixes->length == ANY_LENGTH ? 1 : fmax(1, (double)(prefixes->length - reached));
    double count = (double)done + (double)(listing->steps.count - done) * to_go;
    return count > MAX_PREFIXES || prefixes->work > MAX_WORK || listing->words.symbols.count > MAX_SYMBOLS;
}

static bool list_words(Context *context, Operand *side) {
    bool is_infinite = side->length == ANY_LENGTH;
    if (!side->words && is_infinite && as_automaton(side->process) &&
        !automaton_has_cycle(context, as_automaton(side->process), &is_infinite))
        return false;
    if (side->words || is_infinite)
        return true;
    SCOPED(PrefixListing) listing = {.words = {.declared = side->process->alphabet}};
    listing.prefixes = prefixes_of(context, side->process, false, side->length);
    if (!vector_push(context, &listing.steps, EMPTY_TRAIL))
        return false;
    for (uint32_t index = 0; index < listing.steps.count; index++) {
        if (!take_step(context, &listing, index, side->is_signed))
            return false;
        if (is_too_long(&listing, index + 1))
            return true;
    }
    side->words = sample_builder_finish(context, &listing.words);
    return side->words != NULL;
}

typedef struct {
    Comparison *comparison;
    Sample *words;
    int unlisted; // The side that has other words too, or -1.
    Number total;
    Number size; // The sum of all weights, without their signs.
} ListedSum;

static bool check_sign(Context *context, const ListedSum *sum, size_t row, Number weight) {
    const DistanceOptions *options = &sum->comparison->options;
    if (number_sign(weight) >= 0 || options->measure.kind >= MEASURE_L1)
        return true;
    fail(context, "%s needs probabilities, and %s has the weight %s", options->name,
         word_brief(sum->words->alphabet, sample_word(sum->words, row)).text, number_brief(weight).text);
    return hint(context, "l2 takes weights of either sign");
}

static void add_term(ListedSum *sum, Number p, Number q) {
    Measure measure = sum->comparison->options.measure;
    sum->total = measure_combine(measure, sum->total, measure_term(measure, p, q));
    number_increase(&sum->size, number_add(number_abs(number_to_float(p)), number_abs(number_to_float(q))));
}

static void add_other_words(ListedSum *sum, const Number *weights) {
    Number mass = sum->comparison->sides[sum->unlisted]->mass;
    SCOPED_NUMBER Number listed = numbers_sum(weights, sum->words->count);
    SCOPED_NUMBER Number rest = number_subtract(mass, listed);
    if (number_sign(rest) > 0 &&
        (number_is_exact(rest) || number_log(rest) > number_log(mass) + log(ROUNDING)))
        add_term(sum, number_integer(0), rest);
}

static bool add_up(Context *context, ListedSum *sum, bool exact) {
    Comparison *comparison = sum->comparison;
    bool stand_in = comparison->options.measure.kind == MEASURE_CROSS_ENTROPY;
    SCOPED_NUMBERS Number *p = side_weights(context, comparison->sides[0], sum->words, exact, false);
    SCOPED_NUMBERS Number *q =
        p ? side_weights(context, comparison->sides[1], sum->words, exact, stand_in) : NULL;
    if (q == NULL)
        return false;
    sum->total = sum->size = number_float(0);
    for (size_t row = 0; row < sum->words->count; row++) {
        if (!check_sign(context, sum, row, p[row]) || !check_sign(context, sum, row, q[row]))
            return false;
        add_term(sum, p[row], q[row]);
        if (!number_is_finite(sum->total)) {
            comparison->missed = word_brief(sum->words->alphabet, sample_word(sum->words, row));
            return true;
        }
    }
    if (sum->unlisted >= 0)
        add_other_words(sum, sum->unlisted == 0 ? p : q);
    return keep_going(context);
}

static bool should_redo_exactly(const ListedSum *sum) {
    Measure measure = sum->comparison->options.measure;
    double work = 0;
    bool may_cancel = false;
    for (size_t i = 0; i < 2; i++) {
        const Operand *side = sum->comparison->sides[i];
        const Machine *model = side->given.model;
        if (model && !model->is_exact)
            return false;
        may_cancel |= side->is_signed;
        if (model && !model->is_deterministic)
            work += (double)machine_parameter_count(model) / (machine_symbol_count(model) + 1.0);
        else if (model)
            work += model->key_width > 1 ? (double)model->key_width * machine_symbol_count(model) : 10;
    }
    Number result = is_proportional(measure) ? sum->total : measure_finish(measure, sum->total);
    return work * (double)sample_symbol_count(sum->words) <= MAX_EXACT_WORK &&
           (may_cancel || number_compare(result, number_multiply(sum->size, number_float(MIN_TRUSTED))) < 0);
}

// Whether the words that are not listed can be one term. Those of kl sum to what is missing from 1.
static bool rest_is_known(Measure measure, const Operand *side, int index) {
    if (measure.kind == MEASURE_KL)
        return index == 1 && !side->is_signed;
    return is_proportional(measure) && !side->is_signed && !side->may_leak;
}

bool sum_listed(Context *context, Comparison *comparison, Number *total, bool *done) {
    Measure measure = comparison->options.measure;
    Operand **sides = comparison->sides;
    bool one_sided = measure.kind == MEASURE_CROSS_ENTROPY;
    if (!list_words(context, sides[0]) || (!one_sided && !list_words(context, sides[1])))
        return false;
    int listed = sides[0]->words || one_sided ? 0 : 1;
    bool both = !one_sided && sides[0]->words && sides[1]->words;
    *done =
        sides[listed]->words && (one_sided || both || rest_is_known(measure, sides[1 - listed], 1 - listed));
    if (!*done)
        return true;
    SCOPED(Sample) *all = both ? sample_concatenate(context, sides[0]->words, sides[1]->words)
                               : sample_retain(sides[listed]->words);
    SCOPED(Sample) *words = both && all ? sample_distinct(context, all) : TAKE(all);
    ListedSum sum = {comparison, words, both || one_sided ? -1 : 1 - listed};
    if (words == NULL || !add_up(context, &sum, false))
        return false;
    Context attempt = attempt_context(context, INFINITY);
    ListedSum again = sum;
    *total = should_redo_exactly(&sum) && add_up(&attempt, &again, true) ? again.total : sum.total;
    return attempt_ended(context, &attempt);
}
