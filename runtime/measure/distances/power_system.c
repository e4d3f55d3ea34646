#include "runtime/measure/distances/power_system.h"

#include <string.h>

// A second or two, in indices copied. A term costs PRODUCT_COST more, and EXACT_COST times that if exact.
enum { MAX_WORK = 400000000, MAX_ENTRIES = 5000000, PRODUCT_COST = 8, EXACT_COST = 3 };

static void clear_coefficients(Coefficients *coefficients) {
    numbers_reset(coefficients->items, coefficients->count);
    release(coefficients->items);
    *coefficients = (Coefficients){0};
}

void power_system_clear(PowerSystem *system) {
    sparse_matrix_clear(&system->matrix);
    clear_coefficients(&system->starts);
    clear_coefficients(&system->finals);
}

// A monomial is its states in ascending order.
typedef struct {
    KeyTable monomials;
    Coefficients coefficients;
} Polynomial;

typedef struct {
    const Automaton *model;
    size_t power;
    KeyTable states;
    Polynomial product, next;
    State *members, *monomial;
    double work;
} PowerExpansion;

DEFINE_CLEANUP(PowerExpansion, power) {
    key_table_clear(&power->states);
    key_table_clear(&power->product.monomials);
    key_table_clear(&power->next.monomials);
    clear_coefficients(&power->product.coefficients);
    clear_coefficients(&power->next.coefficients);
    RELEASE_ALL(power->members, power->monomial);
}

// Adds a times b times the monomial of that degree to the next product.
static bool add_term(Context *context, PowerExpansion *power, size_t degree, Number a, Number b) {
    Polynomial *next = &power->next;
    uint32_t term = key_table_add(context, &next->monomials, power->monomial, degree * sizeof(State));
    if (term == NO_INDEX ||
        (term == next->coefficients.count && !vector_push(context, &next->coefficients, number_integer(0))))
        return false;
    number_add_product(&next->coefficients.items[term], a, b);
    power->work += (double)(PRODUCT_COST + degree) * (power->model->machine.is_exact ? EXACT_COST : 1);
    return (power->work <= MAX_WORK && term <= MAX_ENTRIES) || fail_limit(context, "the power is too large");
}

static void adopt_next(PowerExpansion *power) {
    Polynomial old = power->product;
    key_table_reset(&old.monomials);
    numbers_reset(old.coefficients.items, old.coefficients.count);
    old.coefficients.count = 0;
    power->product = power->next;
    power->next = old;
}

static void insert_state(State *monomial, const State *shorter, size_t degree, State state) {
    size_t place = degree;
    for (; place > 0 && shorter[place - 1] > state; place--)
        monomial[place] = shorter[place - 1];
    monomial[place] = state;
    while (place-- > 0)
        monomial[place] = shorter[place];
}

// Multiplies the product, which has that degree, by a sum of states with weights.
static bool multiply(Context *context, PowerExpansion *power, size_t degree, const State *states,
                     const Weights *weights, ArcRange range) {
    const Polynomial *product = &power->product;
    for (uint32_t term = 0; term < product->monomials.count; term++)
        for (uint32_t i = range.begin; i < range.end; i++) {
            insert_state(power->monomial, key_table_key(&product->monomials, term), degree, states[i]);
            if (!add_term(context, power, degree + 1, product->coefficients.items[term],
                          weights_get(weights, i)))
                return false;
        }
    adopt_next(power);
    return keep_going(context);
}

// Makes the product that of the members' rows for a symbol or, with NO_INDEX, the power of the starts.
static bool multiply_out(Context *context, PowerExpansion *power, Symbol symbol) {
    const Automaton *model = power->model;
    bool going = add_term(context, power, 0, number_integer(1), number_integer(1));
    adopt_next(power);
    for (size_t degree = 0; going && degree < power->power; degree++)
        going = symbol == NO_INDEX ? multiply(context, power, degree, model->starts, &model->start_weights,
                                              (ArcRange){0, model->start_count})
                                   : multiply(context, power, degree, model->targets, &model->weights,
                                              automaton_arcs_for(model, power->members[degree], symbol));
    return going;
}

// Each term of that product is a state: an entry of the current row, or a start.
static bool add_entries(Context *context, PowerExpansion *power, Symbol symbol, PowerSystem *system) {
    const Polynomial *product = &power->product;
    bool going = multiply_out(context, power, symbol);
    for (uint32_t term = 0; going && term < product->monomials.count; term++) {
        State state = key_table_add_word(context, &power->states, key_table_word(&product->monomials, term));
        Number weight = product->coefficients.items[term];
        going = state != NO_INDEX &&
                (symbol == NO_INDEX ? vector_push(context, &system->starts, number_copy(weight))
                                    : sparse_matrix_add(context, &system->matrix, state, weight));
    }
    return going;
}

static bool add_row(Context *context, PowerExpansion *power, State state, PowerSystem *system) {
    const Automaton *model = power->model;
    memcpy(power->members, key_table_key(&power->states, state), power->power * sizeof(State));
    State first = power->members[0];
    FOR_EACH_ARC(arc, model, first)
        if ((arc == model->rows[first] || model->symbols[arc] != model->symbols[arc - 1]) &&
            !add_entries(context, power, model->symbols[arc], system))
            return false;
    SCOPED_NUMBER Number stop = number_integer(1);
    for (size_t i = 0; i < power->power; i++)
        number_scale(&stop, final_weight(model, power->members[i]));
    return vector_push(context, &system->finals, number_take(&stop)) &&
           sparse_matrix_end_row(context, &system->matrix);
}

// Takes the states that wait to be like those that are done.
static bool check_outlook(Context *context, const PowerExpansion *power, const SparseMatrix *matrix) {
    enum { ROWS_TO_JUDGE_BY = 16 };
    double factor = matrix->size < ROWS_TO_JUDGE_BY ? 1 : (double)power->states.count / matrix->size;
    if (power->work * factor > MAX_WORK || (double)matrix->entries.count * factor > MAX_ENTRIES)
        return fail_limit(context, "the power is too large");
    return check_state_count(context, power->states.count, "the power");
}

bool power_system_build(Context *context, const Automaton *model, size_t exponent, PowerSystem *system) {
    if (pow((double)exponent, 3) > MAX_WORK)
        return fail_limit(context, "the power is too large");
    SCOPED(PowerExpansion) power = {model, exponent};
    power.members = ALLOCATE(context, exponent, State);
    power.monomial = ALLOCATE(context, exponent, State);
    if (power.members == NULL || power.monomial == NULL || !add_entries(context, &power, NO_INDEX, system))
        return false;
    for (State state = 0; state < power.states.count; state++)
        if (!add_row(context, &power, state, system) || !check_outlook(context, &power, &system->matrix))
            return false;
    return true;
}
