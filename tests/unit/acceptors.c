#include "tests/unit/acceptors.h"

#include "runtime/algebra/trail.h"
#include "runtime/measure/equivalence.h"

Automaton *some_nfa(Context *context, uint32_t max_states, size_t symbol_count) {
    Random *random = &context->random;
    uint32_t states = 1 + (uint32_t)random_below(random, max_states);
    SCOPED(Names) *alphabet = letters(context, symbol_count);
    SCOPED(Builder) builder = {.state_count = states};
    size_t labels = symbol_count + random_below(random, 2);
    for (uint64_t arcs = states + random_below(random, 2 * symbol_count * states); arcs > 0; arcs--) {
        Symbol symbol = (Symbol)random_below(random, labels);
        State source = (State)random_below(random, states);
        builder_add_arc(context, &builder, source, symbol == symbol_count ? EPSILON : symbol,
                        (State)random_below(random, states), number_integer(1));
    }
    for (State state = 0; state < states; state++) {
        builder_add_start(context, &builder, state,
                          number_integer((random_below(random, 10) == 0) != (state == 0)));
        builder_add_final(context, &builder, state, number_integer(random_below(random, 3) == 0));
    }
    return builder_finish(context, &builder, alphabet);
}

static uint64_t follow(const Automaton *acceptor, uint64_t states, Symbol symbol) {
    uint64_t next = 0;
    for (; states != 0; states &= states - 1)
        FOR_EACH_ARC(arc, acceptor, __builtin_ctzll(states))
            next |= (uint64_t)(acceptor->symbols[arc] == symbol) << acceptor->targets[arc];
    return next;
}

static uint64_t closed(const Automaton *acceptor, uint64_t states) {
    uint64_t more = states | follow(acceptor, states, EPSILON);
    return more == states ? states : closed(acceptor, more);
}

bool accepts_by_paths(const Automaton *acceptor, Word word) {
    CHECK(acceptor->state_count <= 64);
    uint64_t states = 0;
    for (uint32_t start = 0; start < acceptor->start_count; start++)
        states |= (uint64_t)1 << acceptor->starts[start];
    for (size_t i = 0; i < word.length; i++)
        states = follow(acceptor, closed(acceptor, states), word.symbols[i]);
    for (states = closed(acceptor, states); states != 0; states &= states - 1)
        if (acceptor->is_final[__builtin_ctzll(states)])
            return true;
    return false;
}

bool are_equal(Context *context, const Automaton *a, const Automaton *b) {
    bool equal = false;
    return a && b && machines_equal(context, &a->machine, &b->machine, &equal) && equal;
}

bool counterexample_is(Context *context, const Automaton *a, const Automaton *b, const Sample *words,
                       size_t row) {
    SCOPED(Sample) *found = machines_counterexample(context, &a->machine, &b->machine);
    if (found == NULL || found->count == 0)
        return found && row == words->count;
    if (row == words->count)
        return sample_word(found, 0).length > sample_word(words, row - 1).length;
    return compare_words(sample_word(found, 0), sample_word(words, row)) == 0;
}
