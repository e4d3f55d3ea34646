// Nearly all the time would go on waiting for the hash table. So the successors of a batch of sets are worked
// out first, and their slots are fetched while that goes on.

#include "runtime/algebra/determinize_bits.h"

#include "runtime/algebra/acceptor_rows.h"
#include "runtime/algebra/subsets.h"

enum { BATCH_ARCS = 64, FIRST_SLOT_BITS = 12 };

typedef struct {
    size_t symbol_count;
    uint64_t *moves; // For each state and symbol, the closed set that it leads to.
    uint64_t finals;
    VECTOR(uint64_t) sets;
    uint32_t *slots; // A set's number plus one, or 0.
    int slot_bits;
    uint64_t *batch;
    AcceptorRows rows;
} BitSubsets;

DEFINE_CLEANUP(BitSubsets, work) {
    RELEASE_ALL(work->moves, work->sets.items, work->slots, work->batch);
    acceptor_rows_clear(&work->rows);
}

static uint64_t bits_of(StateSet set) {
    uint64_t bits = 0;
    for (size_t i = 0; i < set.count; i++)
        bits |= (uint64_t)1 << set.states[i];
    return bits;
}

static size_t home_of(const BitSubsets *work, uint64_t set) {
    const uint64_t multiplier = 0x9E3779B97F4A7C15U;
    uint64_t mixed = set * multiplier;
    return (mixed ^ mixed >> 32) * multiplier >> (64 - work->slot_bits);
}

static uint32_t *slot_of(const BitSubsets *work, uint64_t set) {
    size_t position = home_of(work, set);
    while (work->slots[position] != 0 && work->sets.items[work->slots[position] - 1] != set)
        position = (position + 1) & (((size_t)1 << work->slot_bits) - 1);
    return &work->slots[position];
}

// Keeps the table at most half full, even after that many more sets.
static bool make_room(Context *context, BitSubsets *work, size_t extra) {
    if (!vector_reserve(context, &work->sets, extra))
        return false;
    if (work->slots && 2 * (work->sets.count + extra) <= (size_t)1 << work->slot_bits)
        return true;
    while (2 * (work->sets.count + extra) > (size_t)1 << work->slot_bits)
        work->slot_bits++;
    release(work->slots);
    work->slots = ALLOCATE(context, (size_t)1 << work->slot_bits, uint32_t);
    for (uint32_t number = 0; work->slots && number < work->sets.count; number++) {
        if (!keep_going_at(context, number))
            return false;
        if (number + BATCH_ARCS < work->sets.count)
            __builtin_prefetch(&work->slots[home_of(work, work->sets.items[number + BATCH_ARCS])]);
        *slot_of(work, work->sets.items[number]) = number + 1;
    }
    return work->slots != NULL;
}

static State number_of(BitSubsets *work, uint64_t set) {
    uint32_t *slot = slot_of(work, set);
    if (*slot == 0) {
        work->sets.items[work->sets.count++] = set;
        *slot = (uint32_t)work->sets.count;
    }
    return *slot - 1;
}

static bool prepare(Context *context, BitSubsets *work, const Automaton *acceptor) {
    SCOPED(Subsets) subsets = {0};
    work->moves = ALLOCATE(context, size_product(acceptor->state_count, work->symbol_count), uint64_t);
    work->batch = ALLOCATE(context, BATCH_ARCS + work->symbol_count, uint64_t);
    if (!work->moves || !work->batch || !subsets_prepare(context, &subsets, acceptor) ||
        !make_room(context, work, 1))
        return false;
    number_of(work, bits_of(subsets_start(&subsets)));
    for (State state = 0; state < acceptor->state_count; state++) {
        work->finals |= (uint64_t)acceptor->is_final[state] << state;
        if (!subsets_step(context, &subsets, (StateSet){&state, 1}))
            return false;
        for (Symbol symbol = 0; symbol < work->symbol_count; symbol++)
            work->moves[state * work->symbol_count + symbol] = bits_of(subsets_after(&subsets, symbol));
    }
    return true;
}

static void find_successors(const BitSubsets *work, uint64_t set, uint64_t *successors) {
    for (Symbol symbol = 0; symbol < work->symbol_count; symbol++) {
        uint64_t next = 0;
        for (uint64_t rest = set; rest != 0; rest &= rest - 1)
            next |= work->moves[(size_t)__builtin_ctzll(rest) * work->symbol_count + symbol];
        successors[symbol] = next;
        __builtin_prefetch(&work->slots[home_of(work, next)]);
    }
}

static bool add_batch(Context *context, BitSubsets *work) {
    size_t first = work->rows.is_final.count;
    size_t end = first;
    bool going = make_room(context, work, BATCH_ARCS + work->symbol_count);
    for (size_t used = 0; going && used < BATCH_ARCS && end < work->sets.count; used += work->symbol_count)
        find_successors(work, work->sets.items[end++], work->batch + used);
    const uint64_t *next = work->batch;
    for (size_t state = first; going && state < end; state++) {
        going = acceptor_rows_add_state(context, &work->rows, (work->sets.items[state] & work->finals) != 0);
        for (Symbol symbol = 0; going && symbol < work->symbol_count; symbol++, next++)
            going = *next == 0 || acceptor_rows_add_arc(context, &work->rows, symbol, number_of(work, *next));
    }
    return going && check_state_count(context, work->sets.count, "the deterministic automaton");
}

Automaton *determinize_in_bits(Context *context, const Automaton *acceptor) {
    SCOPED(BitSubsets) work = {machine_symbol_count(&acceptor->machine), .slot_bits = FIRST_SLOT_BITS};
    bool going = prepare(context, &work, acceptor);
    while (going && work.rows.is_final.count < work.sets.count)
        going = add_batch(context, &work);
    return going ? acceptor_rows_finish(context, &work.rows, acceptor->machine.alphabet, NULL) : NULL;
}
