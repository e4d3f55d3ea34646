// Reading a long word: floats are brought back into range, and fractions cancelled or refused.

#include "runtime/base/rational.h"
#include "runtime/infer/trellis.h"

void rescale_floats(Number *weights, size_t count, Number *divisor) {
    int64_t highest = INT64_MIN;
    for (size_t i = 0; i < count; i++) {
        int64_t exponent = 0;
        if (float_split(weights[i], &exponent) != 0 && exponent > highest)
            highest = exponent;
    }
    Number factor = number_wide(1, highest == INT64_MIN ? 0 : -highest);
    for (size_t i = 0; i < count; i++)
        number_scale(&weights[i], factor);
    number_scale(divisor, factor);
}

size_t longest_bits(const Number *numbers, size_t count) {
    size_t longest = 0;
    for (size_t i = 0; numbers && i < count; i++)
        if (number_bits(numbers[i]) > longest)
            longest = number_bits(numbers[i]);
    return longest;
}

bool check_row_growth(Context *context, const Number *weights, size_t count, size_t done, size_t total,
                      size_t arc_count) {
    return check_exact_growth(context, longest_bits(weights, count), done, total,
                              GCD_COST * (double)arc_count);
}

// Leaves the whole numbers of the last row right only in proportion to each other.
static void cancel_common_factor(Trellis *trellis) {
    Number *weights = trellis->row.weights.items;
    mpq_t common;
    mpq_init(common);
    for (size_t i = 0; i < trellis->row.weights.count; i++) {
        RationalView view;
        mpz_gcd(mpq_numref(common), mpq_numref(common), mpq_numref(rational_view(&view, weights[i])));
    }
    SCOPED_NUMBER Number factor = number_from_rational(common);
    for (size_t i = 0; i < trellis->row.weights.count; i++)
        number_replace(&weights[i], number_divide(weights[i], factor));
    number_replace(&trellis->divisor, number_integer(1));
}

// `cancelled` has the bits that the last cancelling left.
static bool control_growth(Trellis *trellis, size_t length, size_t *cancelled) {
    // Cancelling waits until the weights have doubled in length, so that it costs less than the steps do.
    enum { MIN_BITS_CANCELLED = 1024, OPERATIONS_PER_ARC = 4 };
    Context *context = trellis->stepper.context;
    const Number *weights = trellis->row.weights.items;
    size_t count = trellis->row.weights.count;
    size_t done = trellis->row_count - 1;
    if (!holds_whole_numbers(trellis))
        return trellis->semiring != SEMIRING_SUM ||
               check_row_growth(context, weights, count, done, length, trellis->arc_count);
    size_t bits = number_bits(trellis->divisor);
    if (trellis->in_proportion) {
        if (count == 0 || number_bits(weights[0]) + bits < 2 * *cancelled + MIN_BITS_CANCELLED)
            return true;
        cancel_common_factor(trellis);
        *cancelled = longest_bits(weights, count);
        bits = *cancelled > MIN_BITS_CANCELLED ? *cancelled : 0;
    }
    return check_exact_growth(context, bits, done, length, OPERATIONS_PER_ARC * (double)trellis->arc_count);
}

bool trellis_read(Trellis *trellis, Word word) {
    size_t cancelled = 0;
    trellis->word = &word;
    bool has_started = trellis_start(trellis);
    trellis->word = NULL;
    if (!has_started || (trellis->visit && !trellis->visit(trellis, trellis->visitor_data)))
        return false;
    for (size_t i = 0; i < word.length && trellis->row.cells.count > 0; i++)
        if (!trellis_step(trellis, machine_known_symbol(trellis->stepper.machine, word.symbols[i])) ||
            (trellis->stepper.exact && !control_growth(trellis, word.length, &cancelled)) ||
            (trellis->visit && !trellis->visit(trellis, trellis->visitor_data)))
            return false;
    if (trellis->in_proportion)
        number_replace(&trellis->divisor, number_whole(1, trellis->stepper.exact));
    return keep_going(trellis->stepper.context);
}
