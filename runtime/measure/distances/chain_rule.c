#include "runtime/measure/distances/chain_rule.h"

#include <string.h>

#include "runtime/base/linear.h"
#include "runtime/base/rational.h"
#include "runtime/model/stepper.h"

// Past MAX_WORK, in weights read, the measure is estimated. Each round of refinement adds a float's digits.
enum { MAX_WORK = 200000000, ARC_COST = 20, MAX_ENTRIES_REFINED = 50000, REFINEMENT_ROUNDS = 3 };

typedef struct {
    Measure measure;
    const Operand *sides[2]; // The first is explicit.
    Stepper steppers[2];
    KeyTable pairs;
    State *source, *target; // A state of the first side, then a key of the second.
    size_t key_size;
    SparseMatrix matrix;
    VECTOR(Number) starts; // The weights of the first pairs.
    VECTOR(Number) terms;  // Floats, one for each pair.
    bool is_infinite;
    double work;
} PairSystem;

DEFINE_CLEANUP(PairSystem, pairs) {
    stepper_clear(&pairs->steppers[0]);
    stepper_clear(&pairs->steppers[1]);
    key_table_clear(&pairs->pairs);
    RELEASE_ALL(pairs->source, pairs->target);
    sparse_matrix_clear(&pairs->matrix);
    RELEASE_ALL(pairs->starts.items, pairs->terms.items);
}

// The pair of one of the first stepper's moves and the only move of the second.
static uint32_t pair_of_move(Context *context, PairSystem *pairs, size_t move) {
    pairs->target[0] = *stepper_move_key(&pairs->steppers[0], move);
    memcpy(pairs->target + 1, stepper_move_key(&pairs->steppers[1], 0), pairs->key_size - sizeof(State));
    return key_table_add(context, &pairs->pairs, pairs->target, pairs->key_size);
}

// Where p and q are close, it is their mean less the term, which keeps the digits of a loop near 1.
static Number geometric_mean(Number p, Number q, Number term) {
    if (number_compare(number_multiply(term, number_float(100)), p) > 0)
        return number_true_value(number_sqrt(number_multiply(number_to_float(p), q)));
    SCOPED_NUMBER Number mean = number_add(p, q);
    SCOPED_NUMBER Number gap = number_true_value(term);
    number_scale(&mean, number_ratio(1, 2));
    return number_subtract(mean, gap);
}

static bool add_moves(Context *context, PairSystem *pairs, Symbol symbol, Number q, Number term) {
    Stepper *first = &pairs->steppers[0];
    if (!stepper_moves(first, pairs->source, symbol))
        return false;
    for (size_t move = 0; move < stepper_move_count(first); move++) {
        Number p = first->weights.items[move];
        SCOPED_NUMBER Number weight =
            pairs->measure.kind == MEASURE_HELLINGER ? geometric_mean(p, q, term) : number_copy(p);
        if (!first->exact)
            number_replace(&weight, number_to_float(weight));
        uint32_t pair = pair_of_move(context, pairs, move);
        if (pair == NO_INDEX || !sparse_matrix_add(context, &pairs->matrix, pair, weight))
            return false;
        pairs->work += ARC_COST;
    }
    return true;
}

// Asks one side for the moves on an event of the other. A deterministic side has one at most.
static bool find_answer(PairSystem *pairs, size_t side, Symbol event, Number *weight) {
    Stepper *stepper = &pairs->steppers[side];
    Symbol own = side_symbol_for(pairs->sides[side], pairs->sides[1 - side], event);
    if (own != NO_INDEX && !stepper_moves(stepper, pairs->source + side, own))
        return false;
    *weight =
        own != NO_INDEX && stepper_move_count(stepper) > 0 ? stepper->weights.items[0] : number_integer(0);
    pairs->work += 2 + stepper->machine->key_width;
    return true;
}

static bool add_events_of_first(Context *context, PairSystem *pairs, Number *sum) {
    Stepper *first = &pairs->steppers[0];
    if (!stepper_chances(first, pairs->source))
        return false;
    for (size_t i = 0; i < first->chances.count; i++) {
        Chance chance = first->chances.items[i];
        Number q = {0};
        if (!find_answer(pairs, 1, chance.symbol, &q))
            return false;
        Number term = measure_term(pairs->measure, chance.weight, q);
        number_increase(sum, term);
        if (chance.symbol != END_OF_WORD && !number_is_zero(q) &&
            !add_moves(context, pairs, chance.symbol, q, term))
            return false;
    }
    return true;
}

static bool add_events_of_second_alone(PairSystem *pairs, Number *sum) {
    Stepper *second = &pairs->steppers[1];
    if (!stepper_chances(second, pairs->source + 1))
        return false;
    for (size_t i = 0; i < second->chances.count; i++) {
        Number p = {0};
        if (!find_answer(pairs, 0, second->chances.items[i].symbol, &p))
            return false;
        if (number_is_zero(p))
            number_increase(sum, measure_term(pairs->measure, p, second->chances.items[i].weight));
    }
    return true;
}

static bool add_row(Context *context, PairSystem *pairs, uint32_t pair, bool has_events) {
    const Machine *second = pairs->steppers[1].machine;
    Number sum = number_float(0);
    memcpy(pairs->source, key_table_key(&pairs->pairs, pair), pairs->key_size);
    if (has_events &&
        (!add_events_of_first(context, pairs, &sum) ||
         (pairs->measure.kind != MEASURE_CROSS_ENTROPY && !add_events_of_second_alone(pairs, &sum))))
        return false;
    if (second->key_width > 1)
        pairs->work += (double)second->key_width * machine_symbol_count(second);
    pairs->is_infinite |= !number_is_finite(sum);
    return vector_push(context, &pairs->terms, sum) && sparse_matrix_end_row(context, &pairs->matrix);
}

static bool add_starts(Context *context, PairSystem *pairs) {
    Stepper *first = &pairs->steppers[0];
    if (!stepper_starts(first) || !stepper_starts(&pairs->steppers[1]))
        return false;
    for (size_t move = 0; move < stepper_move_count(first); move++)
        if (pair_of_move(context, pairs, move) == NO_INDEX ||
            !vector_push(context, &pairs->starts, number_to_float(first->weights.items[move])))
            return false;
    return true;
}

// Breadth first, so that with a length the pairs that only a whole word reaches are known, and left empty.
static bool find_pairs(Context *context, PairSystem *pairs, size_t length, bool *fits) {
    if (!add_starts(context, pairs))
        return false;
    size_t depth = 0;
    uint32_t level_end = pairs->pairs.count;
    *fits = true;
    for (uint32_t pair = 0; pair < pairs->pairs.count && *fits && !pairs->is_infinite; pair++) {
        if (pair == level_end) {
            depth++;
            level_end = pairs->pairs.count;
        }
        if (!add_row(context, pairs, pair, depth < length))
            return false;
        *fits = pairs->work <= MAX_WORK && pairs->pairs.count <= context->limits.max_states;
        progress_at(context, pair, "pairing states: %u", pairs->pairs.count);
    }
    return true;
}

static Number *sum_steps(Context *context, PairSystem *pairs, size_t length) {
    SparseMatrix *matrix = &pairs->matrix;
    for (size_t i = 0; i < matrix->entries.count; i++)
        number_replace(&matrix->entries.items[i], number_to_float(matrix->entries.items[i]));
    SCOPED_NUMBERS Number *values = numbers_create(context, matrix->size);
    SCOPED_NUMBERS Number *longer = numbers_create(context, matrix->size);
    for (size_t step = 0; values && longer && step < length; step++) {
        memcpy(longer, pairs->terms.items, matrix->size * sizeof(Number));
        if (!sparse_matrix_apply(context, matrix, values, longer))
            return NULL;
        memcpy(values, longer, matrix->size * sizeof(Number));
    }
    return longer ? TAKE(values) : NULL;
}

// Floats lose the digits of a loop near 1, so exact input gets more than floats where that is cheap.
static Number *sum_all_steps(Context *context, const PairSystem *pairs) {
    const SparseMatrix *matrix = &pairs->matrix;
    bool exact = pairs->steppers[0].exact && matrix->entries.count <= MAX_ENTRIES_REFINED;
    SCOPED_NUMBERS Number *terms = numbers_create(context, matrix->size);
    SCOPED_NUMBERS Number *values = numbers_create(context, matrix->size);
    if (terms == NULL || values == NULL)
        return NULL;
    for (uint32_t pair = 0; pair < matrix->size; pair++)
        terms[pair] = exact ? number_true_value(pairs->terms.items[pair]) : pairs->terms.items[pair];
    if (!exact || matrix->size <= MAX_SOLVED_EXACTLY)
        return sum_series(context, matrix, terms, &(SeriesOptions){exact, true}) ? TAKE(terms) : NULL;
    for (int round = 0; round < REFINEMENT_ROUNDS; round++)
        if (!refine_series(context, matrix, terms, values))
            return NULL;
    return TAKE(values);
}

static bool has_closed_form(Measure measure, const Operand *first, const Operand *second) {
    if (first->process == NULL || second->process == NULL || first->is_signed || second->is_signed ||
        number_is_zero(first->mass) || number_is_zero(second->mass))
        return false;
    return measure.kind <= MEASURE_HELLINGER && as_automaton(first->process) &&
           second->process->is_deterministic &&
           (measure.kind == MEASURE_CROSS_ENTROPY || first->process->is_deterministic) &&
           (is_logarithmic(measure) || !(first->may_leak || second->may_leak));
}

static bool solve(Context *context, PairSystem *pairs, size_t length, Number *total, bool *done) {
    bool stepwise = pairs->sides[0]->process->is_endless && pairs->sides[1]->process->is_endless;
    *done = !stepwise || (double)length * (double)pairs->matrix.entries.count <= MAX_STEPS;
    if (!*done)
        return true;
    SCOPED_NUMBERS Number *values =
        stepwise ? sum_steps(context, pairs, length) : sum_all_steps(context, pairs);
    if (values == NULL)
        return false;
    Number sum = number_float(0);
    for (size_t pair = 0; pair < pairs->starts.count; pair++)
        number_add_product(&sum, pairs->starts.items[pair], values[pair]);
    // From the measure between the two processes to that between the sides.
    Number first = pairs->sides[0]->mass;
    Number second = pairs->sides[1]->mass;
    sum = number_max(sum, number_float(0));
    if (pairs->measure.kind == MEASURE_HELLINGER)
        sum = number_multiply(sum, number_sqrt(number_multiply(number_to_float(first), second)));
    *total = number_add(sum, measure_term(pairs->measure, first, second));
    return keep_going(context);
}

bool sum_by_chain_rule(Context *context, const Comparison *comparison, Number *total, bool *done) {
    Measure measure = comparison->options.measure;
    bool swap = measure.kind == MEASURE_HELLINGER && comparison->sides[0]->process &&
                !as_automaton(comparison->sides[0]->process);
    const Operand *first = comparison->sides[swap];
    const Operand *second = comparison->sides[!swap];
    if (!has_closed_form(measure, first, second))
        return true;
    bool exact = first->process->is_exact && second->process->is_exact;
    size_t width = 1 + (size_t)second->process->key_width;
    SCOPED(PairSystem) pairs = {measure, {first, second}, .key_size = width * sizeof(State)};
    for (size_t i = 0; i < 2; i++)
        pairs.steppers[i] = (Stepper){context, pairs.sides[i]->process, exact};
    pairs.source = ALLOCATE(context, width, State);
    pairs.target = ALLOCATE(context, width, State);
    bool fits = false;
    if (!pairs.source || !pairs.target || !find_pairs(context, &pairs, comparison->options.length, &fits))
        return false;
    if (!pairs.is_infinite)
        return !fits || solve(context, &pairs, comparison->options.length, total, done);
    *total = number_float(INFINITY);
    *done = true;
    return true;
}
