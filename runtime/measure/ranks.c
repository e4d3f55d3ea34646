#include "runtime/measure/ranks.h"

#include <stdlib.h>

#include "runtime/base/number_text.h"
#include "runtime/base/sort.h"

typedef struct {
    Number score;
    size_t position;
} Item;

static int compare_items(const void *a, const void *b, void *unused) {
    (void)unused;
    return number_compare(((const Item *)a)->score, ((const Item *)b)->score);
}

// From 1 upwards. They are floats, so the array is for release().
static Number *mid_ranks(Context *context, const Number *scores, size_t count) {
    SCOPED_MEMORY Item *items = ALLOCATE(context, count, Item);
    SCOPED_MEMORY Number *ranks = items ? ALLOCATE(context, count, Number) : NULL;
    if (ranks == NULL)
        return NULL;
    for (size_t i = 0; i < count; i++)
        items[i] = (Item){scores[i], i};
    if (!sort_items(context, items, count, sizeof *items, compare_items, NULL))
        return NULL;
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && number_equal(items[end].score, items[first].score))
            end++;
        for (size_t i = first; i < end; i++)
            ranks[items[i].position] = number_float((double)(first + 1 + end) / 2);
    }
    return TAKE(ranks);
}

bool area_under_curve(Context *context, const Number *scores, const bool *is_positive, size_t count,
                      double *area) {
    SCOPED_MEMORY Number *ranks = mid_ranks(context, scores, count);
    if (ranks == NULL)
        return false;
    double positives = 0;
    double rank_sum = 0;
    for (size_t i = 0; i < count; i++) {
        positives += is_positive[i];
        rank_sum += is_positive[i] ? ranks[i].mantissa : 0;
    }
    double negatives = (double)count - positives;
    if (positives == 0 || negatives == 0)
        return fail(context, "auc compares positive items with negative ones, and no item is %s",
                    positives == 0 ? "positive" : "negative");
    *area = (rank_sum - positives * (positives + 1) / 2) / (positives * negatives);
    return true;
}

// Floats with mean 0 and length 1. Taking off the first number before rounding keeps the digits in which
// large or exact numbers differ.
static Number *standardized(Context *context, const Number *numbers, size_t count, const char *which) {
    SCOPED_MEMORY Number *floats = ALLOCATE(context, count, Number);
    if (floats == NULL)
        return NULL;
    for (size_t i = 0; i < count; i++) {
        if (!keep_going(context))
            return NULL;
        SCOPED_NUMBER Number difference = number_subtract(numbers[i], numbers[0]);
        floats[i] = number_to_float(difference);
    }
    Number mean = number_divide(numbers_sum(floats, count), number_float((double)count));
    Number squares = number_float(0);
    for (size_t i = 0; i < count; i++) {
        floats[i] = number_subtract(floats[i], mean);
        number_add_product(&squares, floats[i], floats[i]);
    }
    if (number_is_zero(squares)) {
        fail(context, "all items of the %s list are equal, so it correlates with nothing", which);
        return NULL;
    }
    Number length = number_sqrt(squares);
    for (size_t i = 0; i < count; i++)
        floats[i] = number_divide(floats[i], length);
    return TAKE(floats);
}

static bool check_finite(Context *context, const Number *numbers, size_t count, const char *which) {
    for (size_t i = 0; i < count; i++) {
        if (number_is_finite(numbers[i]))
            continue;
        fail(context, "item %zu of the %s list is %s, so the list has no mean", i, which,
             number_brief(numbers[i]).text);
        return hint(context,
                    "spearman takes infinite scores; a smoothed model gives no word a logprob of -inf");
    }
    return true;
}

bool pearson_correlation(Context *context, const Number *xs, const Number *ys, size_t count, double *value) {
    if (count < 2)
        return fail(context, "a correlation needs at least 2 pairs of numbers, not %zu", count);
    if (!check_finite(context, xs, count, "first") || !check_finite(context, ys, count, "second"))
        return false;
    SCOPED_MEMORY Number *x = standardized(context, xs, count, "first");
    SCOPED_MEMORY Number *y = x ? standardized(context, ys, count, "second") : NULL;
    if (y == NULL)
        return false;
    Number sum = number_float(0);
    for (size_t i = 0; i < count; i++)
        number_add_product(&sum, x[i], y[i]);
    *value = fmax(-1, fmin(1, number_to_double(sum)));
    return keep_going(context);
}

bool spearman_correlation(Context *context, const Number *xs, const Number *ys, size_t count, double *value) {
    SCOPED_MEMORY Number *x = mid_ranks(context, xs, count);
    SCOPED_MEMORY Number *y = x ? mid_ranks(context, ys, count) : NULL;
    return y && pearson_correlation(context, x, y, count, value);
}
