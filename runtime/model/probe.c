#include "runtime/model/probe.h"

#include <string.h>

#include "runtime/model/stepper.h"

enum { BATCH = 1 << 16, MIN_NEW_IN_BATCH = BATCH / 32, MAX_STALE_STEPS = 24 };
enum { BITS_FOR_A_STATE = 8, SHORTEST_MARK = 16, LONGEST_MARK = 28 };

typedef struct {
    const Factored *product;
    // For each symbol, the factors that it can move or that can refuse it. In a piecewise product they are
    // few.
    IndexVector concerned;
    size_t *concerned_starts;
    State *states, *next_states;
    // The sum of the marks of the factors' states. Distinct marks prove distinct states.
    uint64_t mark, start_mark;
    // A bit for each value of a mark's first bits. Few states share one, and the bits fit the processor's
    // cache.
    uint8_t *met;
    int mark_bits;
    size_t met_count;
} Walk;

DEFINE_CLEANUP(Walk, walk) {
    RELEASE_ALL(walk->concerned.items, walk->concerned_starts, walk->states, walk->next_states, walk->met);
}

static bool ignores(const Automaton *factor, Symbol symbol) {
    for (State state = 0; state < factor->state_count; state++) {
        uint32_t arc = automaton_find_arc(factor, state, symbol);
        if (arc == NO_INDEX || factor->targets[arc] != state)
            return false;
    }
    return true;
}

static uint64_t mark_of(uint32_t factor, State state) {
    return mix_bits(mix_bits(((uint64_t)factor << 32 | state) + 1));
}

static bool prepare(Context *context, Walk *walk) {
    const Factored *product = walk->product;
    Symbol symbol_count = machine_symbol_count(&product->machine);
    walk->concerned_starts = ALLOCATE(context, symbol_count + (size_t)1, size_t);
    walk->states = ALLOCATE(context, product->factor_count, State);
    walk->next_states = ALLOCATE(context, product->factor_count, State);
    walk->met = allocate(context, (size_t)1 << walk->mark_bits >> 3, 1);
    if (!walk->concerned_starts || !walk->states || !walk->next_states || !walk->met)
        return false;
    for (Symbol symbol = 0; symbol < symbol_count; symbol++) {
        for (uint32_t i = 0; i < product->factor_count; i++)
            if (!keep_going(context) ||
                (!ignores(product->factors[i], symbol) && !vector_push(context, &walk->concerned, i)))
                return false;
        walk->concerned_starts[symbol + 1] = walk->concerned.count;
    }
    for (uint32_t i = 0; i < product->factor_count; i++)
        walk->start_mark += mark_of(i, product->factors[i]->starts[0]);
    return true;
}

static void restart(Walk *walk) {
    for (uint32_t i = 0; i < walk->product->factor_count; i++)
        walk->states[i] = walk->product->factors[i]->starts[0];
    walk->mark = walk->start_mark;
}

// Follows the symbol, and says whether that led to another state.
static bool step(Walk *walk, Symbol symbol) {
    if (walk->concerned.items == NULL)
        return false;
    size_t first = walk->concerned_starts[symbol];
    size_t end = walk->concerned_starts[symbol + 1];
    for (size_t place = first; place < end; place++) {
        uint32_t i = walk->concerned.items[place];
        uint32_t arc = automaton_find_arc(walk->product->factors[i], walk->states[i], symbol);
        if (arc == NO_INDEX)
            return false;
        walk->next_states[i] = walk->product->factors[i]->targets[arc];
    }
    uint64_t before = walk->mark;
    for (size_t place = first; place < end; place++) {
        uint32_t i = walk->concerned.items[place];
        if (walk->next_states[i] != walk->states[i])
            walk->mark += mark_of(i, walk->next_states[i]) - mark_of(i, walk->states[i]);
        walk->states[i] = walk->next_states[i];
    }
    return walk->mark != before;
}

// Says whether the state is new.
static bool meet(Walk *walk) {
    uint64_t place = walk->mark >> (64 - walk->mark_bits);
    bool is_new = (walk->met[place / 8] >> place % 8 & 1) == 0;
    walk->met[place / 8] |= 1 << place % 8;
    walk->met_count += is_new;
    return is_new;
}

static bool walk_batch(Context *context, Walk *walk, Random *random) {
    restart(walk);
    for (size_t count = 0, stale = 0; count < BATCH; count++) {
        if (!keep_going(context))
            return false;
        Symbol symbol = (Symbol)random_below(random, machine_symbol_count(&walk->product->machine));
        stale = step(walk, symbol) && meet(walk) ? 0 : stale + 1;
        if (stale == MAX_STALE_STEPS) {
            restart(walk);
            stale = 0;
        }
    }
    progress(context, "counting states: %zu", walk->met_count);
    return true;
}

bool probe_state_count(Context *context, const Factored *product, size_t limit, size_t *at_least) {
    SCOPED(Walk) walk = {product, .mark_bits = SHORTEST_MARK};
    while (walk.mark_bits < LONGEST_MARK && ((size_t)1 << walk.mark_bits) / BITS_FOR_A_STATE < limit)
        walk.mark_bits++;
    if (!prepare(context, &walk))
        return false;
    Random random = random_stream(0, 0);
    do {
        *at_least = walk.met_count;
        if (!walk_batch(context, &walk, &random))
            return false;
    } while (walk.met_count <= limit && walk.met_count - *at_least >= MIN_NEW_IN_BATCH);
    *at_least = walk.met_count;
    return true;
}

static bool add_targets(const Stepper *stepper, KeyTable *states) {
    for (size_t move = 0; move < stepper_move_count(stepper); move++)
        if (key_table_add(stepper->context, states, stepper_move_key(stepper, move),
                          stepper->machine->key_width * sizeof(State)) == NO_INDEX)
            return false;
    return true;
}

bool probe_endlessness(Context *context, const Factored *product, bool *is_endless) {
    enum { MAX_STATES_SEARCHED = 20000 };
    SCOPED(Stepper) stepper = {context, &product->machine};
    SCOPED(KeyTable) states = {0};
    SCOPED_MEMORY State *key = ALLOCATE(context, product->factor_count, State);
    *is_endless = false;
    if (key == NULL || !stepper_starts(&stepper) || !add_targets(&stepper, &states))
        return false;
    for (State state = 0; state < states.count; state++) {
        memcpy(key, key_table_key(&states, state), product->factor_count * sizeof *key);
        if (!stepper_predict(&stepper, key))
            return false;
        size_t events = stepper.predictions.count;
        if (events == 0 || stepper.predictions.items[events - 1].symbol == END_OF_WORD ||
            states.count > MAX_STATES_SEARCHED)
            return true;
        for (size_t i = 0; i < events; i++)
            if (!stepper_moves(&stepper, key, stepper.predictions.items[i].symbol) ||
                !add_targets(&stepper, &states))
                return false;
    }
    *is_endless = states.count > 0;
    return true;
}
