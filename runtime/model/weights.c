#include "runtime/model/weights.h"

bool weights_adopt(Context *context, Weights *weights, Number *numbers, bool exact, bool *fits_doubles) {
    size_t count = allocation_size(numbers) / sizeof *numbers;
    *weights = (Weights){.numbers = numbers, .doubles = ALLOCATE(context, count, double)};
    if (weights->doubles == NULL)
        return false;
    bool fits = true;
    for (size_t i = 0; i < count; i++) {
        if (!keep_going(context))
            return false;
        Number rounded = number_to_float(numbers[i]);
        weights->doubles[i] = number_to_double(rounded);
        fits &= number_is_double(rounded);
        if (!exact)
            number_replace(&numbers[i], rounded);
    }
    *fits_doubles &= fits;
    if (fits && !exact)
        release(TAKE(weights->numbers));
    return true;
}

void weights_clear(Weights *weights) {
    numbers_free(weights->numbers);
    release(weights->doubles);
    *weights = (Weights){0};
}
