// Judging a model, or its scores, against labels, ratings and true probabilities.

#include "lang/value/builtin.h"
#include "runtime/measure/confusion.h"
#include "runtime/measure/ranks.h"

// The numbers are borrowed from the list, so the array is for release().
static Number *argument_numbers(Call *call, int index) {
    const List *list = call->arguments[index].list;
    SCOPED_MEMORY Number *numbers = ALLOCATE(call->context, list->count, Number);
    for (size_t i = 0; numbers && i < list->count; i++) {
        if (!is_number(list->items[i])) {
            blame(call, index);
            fail(call->context, "item %zu of %s is %s, not a number", i,
                 call->builtin->parameters[index].name, type_phrase(list->items[i]).text);
            return NULL;
        }
        numbers[i] = value_number(list->items[i]);
    }
    return TAKE(numbers);
}

static bool is_flag(Value value) {
    return value.type == VALUE_BOOLEAN ||
           (is_number(value) && (value_double(value) == 0 || value_double(value) == 1));
}

static bool *argument_flags(Call *call, int index) {
    const List *list = call->arguments[index].list;
    SCOPED_MEMORY bool *flags = ALLOCATE(call->context, list->count, bool);
    for (size_t i = 0; flags && i < list->count; i++) {
        Value item = list->items[i];
        if (!is_flag(item)) {
            blame(call, index);
            fail(call->context, "item %zu of is_positive is not true, false, 1 or 0", i);
            hint(call->context, "say which label is the positive one, as in [x == \"+\" for x in labels(D)]");
            return NULL;
        }
        flags[i] = item.type == VALUE_BOOLEAN ? item.boolean : value_double(item) == 1;
    }
    return TAKE(flags);
}

static bool check_paired(Call *call) {
    size_t first = call->arguments[0].list->count;
    size_t second = call->arguments[1].list->count;
    return first == second ||
           fail(call->context, "%s pairs the items of two lists, and these have %zu and %zu",
                call->builtin->name, first, second);
}

static Value builtin_auc(Call *call) {
    SCOPED_MEMORY Number *scores = check_paired(call) ? argument_numbers(call, 0) : NULL;
    SCOPED_MEMORY bool *flags = scores ? argument_flags(call, 1) : NULL;
    double area = 0;
    if (flags == NULL ||
        !area_under_curve(call->context, scores, flags, call->arguments[0].list->count, &area))
        return FAILED;
    return float_value(call->context, area);
}

static Value correlate(Call *call, bool by_rank) {
    SCOPED_MEMORY Number *xs = check_paired(call) ? argument_numbers(call, 0) : NULL;
    SCOPED_MEMORY Number *ys = xs ? argument_numbers(call, 1) : NULL;
    size_t count = call->arguments[0].list->count;
    double value = 0;
    if (ys == NULL ||
        !(by_rank ? spearman_correlation : pearson_correlation)(call->context, xs, ys, count, &value))
        return FAILED;
    return float_value(call->context, value);
}

static Value builtin_pearson(Call *call) {
    return correlate(call, false);
}

static Value builtin_spearman(Call *call) {
    return correlate(call, true);
}

static Number whole(size_t count) {
    return number_integer((int64_t)count);
}

// part / (count + rest), or nil where that is 0/0.
static Value ratio(Context *context, Number part, size_t count, Number rest) {
    SCOPED_NUMBER Number total = number_add(whole(count), rest);
    return number_is_zero(total) ? NIL : number_value_taking(context, number_divide(part, total));
}

static Value share(Context *context, size_t right, size_t wrong) {
    return ratio(context, whole(right), right, whole(wrong));
}

static Value classic_metrics(Context *context, const Confusion *counts) {
    size_t hits = counts->true_positives;
    size_t errors = counts->false_positives + counts->false_negatives;
    Value result = map_value(context);
    map_put(context, &result, "accuracy", share(context, hits + counts->true_negatives, errors));
    map_put(context, &result, "precision", share(context, hits, counts->false_positives));
    map_put(context, &result, "recall", share(context, hits, counts->false_negatives));
    map_put(context, &result, "specificity", share(context, counts->true_negatives, counts->false_positives));
    map_put(context, &result, "f1", share(context, 2 * hits, errors));
    return result;
}

static Value builtin_confusion(Call *call) {
    Context *context = call->context;
    const Machine *machine = call->arguments[0].machine;
    SCOPED(Sample) *truth = argument_sample_for(call, 1, machine);
    SCOPED(Confusion) sums = {0};
    if (truth == NULL ||
        !confusion_find(context, machine, truth, call->arguments[1].type == VALUE_MAP, &sums))
        return FAILED;
    Value result = map_value(context);
    map_put(context, &result, "TP", count_value(sums.true_positives));
    map_put(context, &result, "FP", count_value(sums.false_positives));
    map_put(context, &result, "FN", count_value(sums.false_negatives));
    map_put(context, &result, "TN", count_value(sums.true_negatives));
    map_put(context, &result, "cTP", number_value(context, sums.agreement));
    map_put(context, &result, "cFP", number_value(context, sums.excess));
    map_put(context, &result, "cFN", number_value(context, sums.shortfall));
    map_put(context, &result, "precision", ratio(context, sums.agreement, sums.true_positives, sums.excess));
    map_put(context, &result, "sensitivity",
            ratio(context, sums.agreement, sums.true_positives, sums.shortfall));
    map_put(context, &result, "specificity",
            ratio(context, whole(sums.true_negatives), sums.true_negatives, sums.excess));
    map_put(context, &result, "classic", classic_metrics(context, &sums));
    return result;
}

static const Builtin builtins[] = {
    {"confusion",
     builtin_confusion,
     {{"M", TAKES_MACHINE}, {"truth", TAKES_SAMPLE}},
     "The probabilistic confusion matrix of a model on a test set. The truth is a map from word to "
     "probability, with "
     "0 for a non-word, or a sample, whose rows labelled \"-\" are non-words. It gives the counts TP, FP, FN "
     "and TN, "
     "the sums cTP, cFP and cFN, their precision, sensitivity and specificity, and under `classic` the usual "
     "metrics of the counts. A ratio 0/0 is nil.",
     "M = pfa { start s;  s -a-> s : 1/2;  final s : 1/2 }\n"
     "c = confusion(M, {\"\": 0.6, a: 0.4, aa: 0})\n"
     "[c.TP, c.FP, c.cTP, c.precision, c.classic.precision]  #=> [2, 1, 1.75, 14/17, 2/3]"},
    {"auc",
     builtin_auc,
     {{"scores", TAKES_LIST}, {"is_positive", TAKES_LIST}},
     "The area under the ROC curve: the chance that a positive item has a higher score than a negative one. "
     "A tie "
     "counts a half, also between two scores of -inf.",
     "auc([-1, -2, -2, -inf], [true, true, false, false])  #=> 0.875"},
    {"pearson",
     builtin_pearson,
     {{"xs", TAKES_LIST}, {"ys", TAKES_LIST}},
     "Pearson's correlation between two lists of finite numbers.",
     "pearson([1, 2, 3], [1, 3, 2])  #=> 0.5"},
    {"spearman",
     builtin_spearman,
     {{"xs", TAKES_LIST}, {"ys", TAKES_LIST}},
     "Spearman's correlation: that of the ranks. Equal numbers share the mean of their ranks, and -inf is "
     "the lowest.",
     "spearman([-inf, -7, -2], [1, 10, 100])  #=> 1"},
};

const Topic evaluation_topic = {"Evaluation", SECTION_DISTANCES, BUILTINS(builtins)};
