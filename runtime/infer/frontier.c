#include "runtime/infer/frontier.h"

#include "runtime/base/rational.h"

static void reset_states(StateWeights *states) {
    key_table_reset(&states->keys);
    numbers_reset(states->weights.items, states->weights.count);
    states->weights.count = 0;
}

static void clear_states(StateWeights *states) {
    reset_states(states);
    key_table_clear(&states->keys);
    release(states->weights.items);
}

static void forget_moves(Frontier *frontier) {
    for (size_t i = 0; i < frontier->moves.count; i++)
        number_release(&frontier->moves.items[i].weight);
    frontier->moves.count = 0;
}

void frontier_clear(Frontier *frontier) {
    stepper_clear(&frontier->stepper);
    clear_states(&frontier->current);
    clear_states(&frontier->next);
    number_release(&frontier->denominator);
    forget_moves(frontier);
    release(frontier->moves.items);
}

// Takes the stepper's answer as the moves from one state of the frontier.
static bool collect_moves(Frontier *frontier, uint32_t source) {
    Stepper *stepper = &frontier->stepper;
    StateWeights *next = &frontier->next;
    size_t key_size = stepper->machine->key_width * sizeof(State);
    for (size_t move = 0; move < stepper_move_count(stepper); move++) {
        uint32_t target =
            key_table_add(stepper->context, &next->keys, stepper_move_key(stepper, move), key_size);
        if (target == NO_INDEX ||
            (target == next->weights.count &&
             !vector_push(stepper->context, &next->weights, number_whole(0, stepper->exact))) ||
            !vector_push(stepper->context, &frontier->moves,
                         (FrontierMove){source, target, number_take(&stepper->weights.items[move])}))
            return false;
    }
    return check_state_count(stepper->context, next->keys.count, "the set of states that the word leads to");
}

static Number common_denominator(const Frontier *frontier) {
    mpq_t common;
    mpq_init(common);
    mpq_set_ui(common, 1, 1);
    for (size_t i = 0; i < frontier->moves.count; i++) {
        RationalView view;
        mpq_srcptr weight = rational_view(&view, frontier->moves.items[i].weight);
        if (!mpz_divisible_p(mpq_numref(common), mpq_denref(weight)))
            mpz_lcm(mpq_numref(common), mpq_numref(common), mpq_denref(weight));
    }
    return number_from_rational(common);
}

static bool follow_moves(Frontier *frontier) {
    bool exact = frontier->stepper.exact;
    SCOPED_NUMBER Number common = exact ? common_denominator(frontier) : number_float(1);
    number_scale(&frontier->denominator, common);
    for (size_t i = 0; i < frontier->moves.count; i++) {
        FrontierMove *move = &frontier->moves.items[i];
        number_scale(&move->weight, common);
        number_add_product(&frontier->next.weights.items[move->target],
                           frontier->current.weights.items[move->source], move->weight);
    }
    StateWeights previous = frontier->current;
    frontier->current = frontier->next;
    frontier->next = previous;
    reset_states(&frontier->next);
    return keep_going(frontier->stepper.context);
}

static bool start(Frontier *frontier) {
    Stepper *stepper = &frontier->stepper;
    reset_states(&frontier->current);
    forget_moves(frontier);
    number_replace(&frontier->denominator, number_whole(1, stepper->exact));
    return vector_push(stepper->context, &frontier->current.weights, number_whole(1, stepper->exact)) &&
           stepper_starts(stepper) && collect_moves(frontier, 0) && follow_moves(frontier);
}

bool frontier_advance(Frontier *frontier, Symbol symbol) {
    if (symbol != END_OF_WORD)
        symbol = machine_known_symbol(frontier->stepper.machine, symbol);
    forget_moves(frontier);
    for (uint32_t source = 0; symbol != NO_INDEX && source < frontier->current.keys.count; source++)
        if (!stepper_moves(&frontier->stepper, key_table_key(&frontier->current.keys, source), symbol) ||
            !collect_moves(frontier, source))
            return false;
    return follow_moves(frontier);
}

bool frontier_read(Frontier *frontier, Word word) {
    if (!start(frontier))
        return false;
    for (size_t i = 0; i < word.length && frontier->current.keys.count > 0; i++)
        if (!frontier_advance(frontier, word.symbols[i]) ||
            !check_exact_growth(frontier->stepper.context, number_bits(frontier->denominator), i + 1,
                                word.length, 4.0 * (double)frontier->moves.count))
            return false;
    return true;
}

// Gives the bits of the longest weight that is left.
static size_t cancel_common_factor(Frontier *frontier) {
    Number *weights = frontier->current.weights.items;
    size_t count = frontier->current.weights.count;
    mpq_t common;
    mpq_init(common);
    for (size_t i = 0; i < count; i++) {
        RationalView view;
        mpz_gcd(mpq_numref(common), mpq_numref(common), mpq_numref(rational_view(&view, weights[i])));
    }
    SCOPED_NUMBER Number divisor = number_from_rational(common);
    size_t bits = 0;
    for (size_t i = 0; i < count; i++) {
        number_replace(&weights[i], number_divide(weights[i], divisor));
        bits = number_bits(weights[i]) > bits ? number_bits(weights[i]) : bits;
    }
    number_replace(&frontier->denominator, number_integer(1));
    return bits;
}

bool frontier_read_in_proportion(Frontier *frontier, Word word) {
    // Cancelling waits until the weights have doubled in length, so that it costs less than the steps do.
    enum { MIN_BITS_CANCELLED = 1024 };
    size_t bits = 0;
    if (!start(frontier))
        return false;
    for (size_t i = 0; i < word.length && frontier->current.keys.count > 0; i++) {
        if (!frontier_advance(frontier, word.symbols[i]))
            return false;
        if (!frontier->stepper.exact || frontier->current.keys.count == 0 ||
            number_bits(frontier->current.weights.items[0]) + number_bits(frontier->denominator) <
                2 * bits + MIN_BITS_CANCELLED)
            continue;
        bits = cancel_common_factor(frontier);
        if (bits > MIN_BITS_CANCELLED &&
            !check_exact_growth(frontier->stepper.context, bits, i + 1, word.length,
                                4.0 * (double)frontier->moves.count))
            return false;
    }
    return keep_going(frontier->stepper.context);
}

Number frontier_total(const Frontier *frontier, const Number *worths) {
    SCOPED_NUMBER Number total = {0};
    for (uint32_t i = 0; i < frontier->current.keys.count; i++) {
        const State *key = key_table_key(&frontier->current.keys, i);
        number_add_product(&total, frontier->current.weights.items[i],
                           worths ? worths[*key] : number_integer(1));
    }
    return number_divide(total, frontier->denominator);
}
