#include "runtime/model/probe.h"

enum { BATCH = 1 << 16, FEWEST_NEW_IN_BATCH = BATCH / 32, MOST_STALE_STEPS = 24 };

typedef struct {
    const Factored *product;
    // For each symbol, the factors that it can move or that can refuse it. In a piecewise product they are
    // few.
    IndexVector concerned;
    size_t *concerned_starts;
    State *states, *next_states;
    // The sum of the marks of the factors' states. Distinct marks prove distinct states.
    uint64_t mark, start_mark;
    KeyTable marks;
} Walk;

static void clear_walk(Walk *walk) {
    release(walk->concerned.items);
    release(walk->concerned_starts);
    release(walk->states);
    release(walk->next_states);
    key_table_clear(&walk->marks);
}

DEFINE_SCOPED_VALUE(Walk, clear_walk)

static bool ignores(const Automaton *factor, Symbol symbol) {
    for (State state = 0; state < factor->state_count; state++) {
        uint32_t arc = automaton_find_arc(factor, state, symbol);
        if (arc == NO_INDEX || factor->targets[arc] != state)
            return false;
    }
    return true;
}

static uint64_t mark_of(uint32_t factor, State state) {
    return hash_bytes((uint32_t[]){factor, state}, 2 * sizeof(uint32_t));
}

static bool prepare(Context *context, Walk *walk) {
    const Factored *product = walk->product;
    Symbol symbol_count = machine_symbol_count(&product->machine);
    walk->concerned_starts = ALLOCATE(context, symbol_count + (size_t)1, size_t);
    walk->states = ALLOCATE(context, product->factor_count, State);
    walk->next_states = ALLOCATE(context, product->factor_count, State);
    if (walk->concerned_starts == NULL || walk->states == NULL || walk->next_states == NULL)
        return false;
    for (Symbol symbol = 0; symbol < symbol_count; symbol++) {
        for (uint32_t i = 0; i < product->factor_count; i++)
            if (!ignores(product->factors[i], symbol) && !vector_push(context, &walk->concerned, i))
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

static bool walk_batch(Context *context, Walk *walk, Random *random) {
    restart(walk);
    for (size_t count = 0, stale = 0; count < BATCH; count++) {
        uint32_t known = walk->marks.count;
        if (step(walk, (Symbol)random_below(random, machine_symbol_count(&walk->product->machine))) &&
            key_table_add(context, &walk->marks, &walk->mark, sizeof walk->mark) == NO_INDEX)
            return false;
        stale = walk->marks.count > known ? 0 : stale + 1;
        if (stale == MOST_STALE_STEPS) {
            restart(walk);
            stale = 0;
        }
    }
    progress(context, "counting states: %u", walk->marks.count);
    return keep_going(context);
}

bool probe_state_count(Context *context, const Factored *product, size_t limit, size_t *at_least) {
    SCOPED(Walk) walk = {product};
    if (!prepare(context, &walk))
        return false;
    Random random = random_stream(0, 0);
    do {
        *at_least = walk.marks.count;
        if (!walk_batch(context, &walk, &random))
            return false;
    } while (walk.marks.count <= limit && walk.marks.count - *at_least >= FEWEST_NEW_IN_BATCH);
    *at_least = walk.marks.count;
    return true;
}
