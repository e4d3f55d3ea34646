#include "runtime/measure/transducer_equality.h"

#include "runtime/algebra/compose.h"
#include "runtime/measure/equivalence.h"

// Whether the two give the same image to the input of a word of pairs, and the same preimage to its output.
static bool agree_on(Context *context, const Automaton *a, const Automaton *b, const Sample *pairs,
                     bool *agree) {
    SCOPED(Automaton) *path = automaton_of_word(context, pairs->alphabet, sample_word(pairs, 0));
    for (TapeSide side = TAPE_INPUT; path && *agree && side <= TAPE_OUTPUT; side++) {
        SCOPED(Automaton) *word = transducer_project(context, path, side);
        SCOPED(Automaton) *of_a = !word                ? NULL
                                  : side == TAPE_INPUT ? automaton_compose(context, word, a, KEEP_OUTPUT)
                                                       : automaton_compose(context, a, word, KEEP_INPUT);
        SCOPED(Automaton) *of_b = !of_a                ? NULL
                                  : side == TAPE_INPUT ? automaton_compose(context, word, b, KEEP_OUTPUT)
                                                       : automaton_compose(context, b, word, KEEP_INPUT);
        if (of_b == NULL || !machines_equal(context, &of_a->machine, &of_b->machine, agree))
            return false;
    }
    return path != NULL;
}

bool transducers_equal(Context *context, const Automaton *a, const Automaton *b, bool *equal) {
    *equal =
        a->machine.is_acceptor == b->machine.is_acceptor && a->machine.is_endless == b->machine.is_endless;
    if (!*equal)
        return true;
    SCOPED(Sample) *difference = machines_counterexample(context, &a->machine, &b->machine);
    if (difference == NULL || difference->count == 0)
        return difference != NULL;
    if (!agree_on(context, a, b, difference, equal) || !*equal)
        return !context_failed(context);
    fail(context, "these transducers align some words differently, and no method can decide whether all such "
                  "are equal");
    return hint(context, "compare what they do to some words, as in apply(T, L) == apply(U, L)");
}
