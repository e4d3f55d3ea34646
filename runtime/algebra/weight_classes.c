#include "runtime/algebra/weight_classes.h"

#include "runtime/base/sort.h"

bool weights_agree(Number a, Number b, double tolerance) {
    if ((number_is_exact(a) && number_is_exact(b)) || number_is_zero(a) || number_is_zero(b))
        return number_equal(a, b);
    return fabs(number_to_double(number_divide(a, b)) - 1) <= tolerance;
}

typedef struct {
    Number weight;
    uint32_t tag, position;
} Tagged;

static int compare_tagged(const void *left, const void *right, void *unused) {
    (void)unused;
    const Tagged *a = left;
    const Tagged *b = right;
    if (a->tag != b->tag)
        return a->tag < b->tag ? -1 : 1;
    return number_compare(a->weight, b->weight);
}

uint32_t *weight_classes(Context *context, const Number *weights, const uint32_t *tags, uint32_t count,
                         uint32_t *class_count) {
    SCOPED_MEMORY Tagged *sorted = ALLOCATE(context, count, Tagged);
    SCOPED_MEMORY uint32_t *classes = ALLOCATE(context, count, uint32_t);
    if (sorted == NULL || classes == NULL || !keep_going(context))
        return NULL;
    for (uint32_t i = 0; i < count; i++)
        sorted[i] = (Tagged){weights[i], tags ? tags[i] : 0, i};
    if (!sort_items(context, sorted, count, sizeof *sorted, compare_tagged, NULL))
        return NULL;
    *class_count = 0;
    // Comparing with the first of the class keeps a chain of small steps from joining distant weights.
    for (uint32_t i = 0, first = 0; i < count; i++) {
        if (!keep_going(context))
            return NULL;
        if (sorted[i].tag != sorted[first].tag ||
            !weights_agree(sorted[i].weight, sorted[first].weight, WEIGHT_TOLERANCE))
            first = i;
        *class_count += first == i;
        classes[sorted[i].position] = *class_count - 1;
    }
    return keep_going(context) ? TAKE(classes) : NULL;
}
