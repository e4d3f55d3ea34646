#include "runtime/algebra/recurrence.h"

#include "runtime/algebra/sums.h"

enum { MAX_STATES = 60, MARGIN_DIVISOR = 1 << 30 };

// Entry `index` of the product of a polynomial of that degree and a series.
static Number convolution(const Number *polynomial, size_t degree, const Number *series, size_t index) {
    Number sum = {0};
    for (size_t i = 0; i <= degree && i <= index; i++)
        number_add_product(&sum, polynomial[i], series[index - i]);
    return sum;
}

// The shortest Q, with Q[0] = 1, for which Q times the series has only zeros from entry `*order` on.
static Number *find_recurrence(Context *context, const Number *series, size_t count, size_t *order) {
    SCOPED_NUMBERS Number *current = numbers_create(context, count + 1);
    // The last polynomial that was too short, over its discrepancy; it is applied `shift` places up.
    SCOPED_NUMBERS Number *earlier = numbers_create(context, count + 1);
    if (current == NULL || earlier == NULL)
        return NULL;
    current[0] = earlier[0] = number_integer(1);
    *order = 0;
    for (size_t n = 0, shift = 1; n < count; n++, shift++) {
        SCOPED_NUMBER Number discrepancy = convolution(current, *order, series, n);
        SCOPED_NUMBER Number correction = number_negate(discrepancy);
        bool lengthens = !number_is_zero(discrepancy) && 2 * *order <= n;
        // Going down, each entry of `earlier` is read before it is replaced.
        for (size_t i = count + 1; i-- > 0;) {
            if (lengthens)
                number_replace(&earlier[i], number_divide(current[i], discrepancy));
            if (i >= shift)
                number_add_product(&current[i], correction, earlier[i - shift]);
        }
        if (!keep_going(context))
            return NULL;
        *order = lengthens ? n + 1 - *order : *order;
        shift = lengthens ? 0 : shift;
    }
    return TAKE(current);
}

// Whether all roots lie outside the unit circle. It uses the polynomial up.
static bool is_stable(Number *polynomial, size_t degree) {
    for (; degree > 0 && alarm_current() == ALARM_NONE; degree--) {
        SCOPED_NUMBER Number ratio = number_divide(polynomial[degree], polynomial[0]);
        SCOPED_NUMBER Number size = number_abs(ratio);
        if (number_compare(size, number_integer(1)) >= 0)
            return false;
        number_replace(&ratio, number_negate(ratio));
        for (size_t low = 0, high = degree; low <= high; low++, high--) {
            SCOPED_NUMBER Number old_low = number_copy(polynomial[low]);
            number_add_product(&polynomial[low], ratio, polynomial[high]);
            if (low < high)
                number_add_product(&polynomial[high], ratio, old_low);
        }
    }
    return true;
}

// The series is P/Q, so its sum is P(1)/Q(1).
static bool sum_by_recurrence(Context *context, const Automaton *model, Number *mass) {
    size_t count = 2 * (size_t)model->state_count;
    size_t order = 0;
    SCOPED(Machine) *exact = machine_convert(context, &model->machine, true);
    SCOPED_NUMBERS Number *series = exact ? length_weights(context, as_automaton(exact), count) : NULL;
    SCOPED_NUMBERS Number *denominator = series ? find_recurrence(context, series, count, &order) : NULL;
    if (denominator == NULL)
        return false;
    SCOPED_NUMBER Number top = {0};
    for (size_t n = 0; n < order; n++) {
        SCOPED_NUMBER Number term = convolution(denominator, order, series, n);
        number_increase(&top, term);
    }
    SCOPED_NUMBER Number bottom = numbers_sum(denominator, order + 1);
    SCOPED_NUMBER Number sum = number_divide(top, bottom);
    number_replace(mass, model->machine.is_exact ? number_copy(sum) : number_to_float(sum));
    // Rounding may have moved a root that is on the unit circle, so floats must clear a wider one.
    SCOPED_NUMBER Number power = number_integer(1);
    for (size_t n = 0; !model->machine.is_exact && n <= order; n++) {
        number_scale(&denominator[n], power);
        number_scale(&power, number_ratio(MARGIN_DIVISOR + 1, MARGIN_DIVISOR));
    }
    bool stable = is_stable(denominator, order);
    return keep_going(context) && stable;
}

bool mass_despite_cycles(Context *context, const Automaton *model, Number *mass) {
    if (model->state_count > MAX_STATES)
        return false;
    Context first_attempt = *context;
    context_clear_error(context);
    return sum_by_recurrence(context, model, mass) || context_adopt_error(context, &first_attempt);
}
