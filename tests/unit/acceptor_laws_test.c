#include "runtime/algebra/combine.h"
#include "runtime/algebra/complement.h"
#include "runtime/algebra/determinize.h"
#include "runtime/algebra/determinize_bits.h"
#include "runtime/algebra/epsilon.h"
#include "runtime/algebra/language.h"
#include "runtime/algebra/minimize.h"
#include "runtime/algebra/random_machine.h"
#include "runtime/algebra/regular.h"
#include "runtime/algebra/trim.h"
#include "runtime/algebra/words.h"
#include "runtime/measure/antichain.h"
#include "runtime/measure/equivalence.h"
#include "runtime/measure/identical.h"
#include "runtime/measure/inclusion.h"
#include "tests/unit/acceptors.h"

typedef Automaton *(*Operation)(Context *, const Automaton *);

// The first row on which they differ, or the number of rows.
static size_t first_difference(const Automaton *a, const Automaton *b, const Sample *words) {
    size_t row = 0;
    while (row < words->count &&
           accepts_by_paths(a, sample_word(words, row)) == accepts_by_paths(b, sample_word(words, row)))
        row++;
    return row;
}

TEST(rewriting_keeps_the_language) {
    static const Operation operations[] = {automaton_determinize, automaton_minimize, automaton_complete,
                                           automaton_remove_epsilon, automaton_prune};
    SCOPED(Sample) *words = all_words(context, 2, 6);
    FOR_EACH_SEED(seed, 300) {
        SCOPED(Automaton) *nfa = some_nfa(context, 5, 2);
        for (size_t i = 0; i < COUNT_OF(operations); i++) {
            SCOPED(Automaton) *result = operations[i](context, nfa);
            REQUIRE(result != NULL);
            CHECK(first_difference(nfa, result, words) == words->count);
            CHECK(are_equal(context, nfa, result));
            CHECK(result->machine.is_deterministic || i > 2);
        }
    }
}

TEST(determinizing_in_bits_gives_the_same_automaton) {
    FOR_EACH_SEED(seed, 300) {
        SCOPED(Automaton) *nfa = some_nfa(context, seed % 10 == 0 ? MOST_STATES_IN_BITS : 12, 2);
        SCOPED(Automaton) *plain = automaton_determinize(context, nfa);
        SCOPED(Automaton) *in_bits = determinize_in_bits(context, nfa);
        CHECK(nfa->machine.is_deterministic || machines_identical(&plain->machine, &in_bits->machine));
    }
}

static Automaton *mirrored_dfa(Context *context, const Automaton *acceptor) {
    SCOPED(Automaton) *mirror = automaton_reverse(context, acceptor);
    SCOPED(Automaton) *dfa = automaton_determinize(context, mirror);
    return automaton_trim(context, dfa);
}

// Brzozowski's double reversal gives the minimal DFA by quite another way.
TEST(minimize_is_minimal) {
    SCOPED(Names) *alphabet = letters(context, 2);
    FOR_EACH_SEED(seed, 600) {
        RandomShape partial = {1 + seed % 13, alphabet, .density = 0.3};
        SCOPED(Automaton) *acceptor =
            seed % 2 ? some_nfa(context, 8, 3) : random_dfa(context, partial, &context->random);
        SCOPED(Automaton) *minimal = automaton_minimize(context, acceptor);
        SCOPED(Automaton) *once = mirrored_dfa(context, acceptor);
        SCOPED(Automaton) *twice = mirrored_dfa(context, once);
        CHECK(minimal->state_count == twice->state_count && minimal->arc_count == twice->arc_count);
        CHECK(are_equal(context, minimal, twice));
    }
}

TEST(de_morgan_holds) {
    FOR_EACH_SEED(seed, 200) {
        SCOPED(Automaton) *a = some_nfa(context, 5, 2);
        SCOPED(Automaton) *b = some_nfa(context, 5, 2);
        SCOPED(Automaton) *not_a = automaton_complement(context, a);
        SCOPED(Automaton) *not_b = automaton_complement(context, b);
        SCOPED(Automaton) *either = automaton_add(context, a, b);
        SCOPED(Automaton) *not_either = automaton_complement(context, either);
        SCOPED(Automaton) *neither = automaton_intersect(context, not_a, not_b);
        SCOPED(Automaton) *by_difference = automaton_difference(context, not_a, b);
        CHECK(are_equal(context, not_either, neither) && are_equal(context, neither, by_difference));
        CHECK(!are_equal(context, a, not_a));
    }
}

TEST(difference_unites_alphabets) {
    SCOPED(Sample) *words = all_words(context, 3, 4);
    FOR_EACH_SEED(seed, 200) {
        SCOPED(Automaton) *a = some_nfa(context, 4, 2 + seed % 2);
        SCOPED(Automaton) *b = some_nfa(context, 4, 3 - seed % 2);
        SCOPED(Automaton) *difference = automaton_difference(context, a, b);
        for (size_t row = 0; row < words->count; row++) {
            Word word = sample_word(words, row);
            CHECK(accepts_by_paths(difference, word) ==
                  (accepts_by_paths(a, word) && !accepts_by_paths(b, word)));
        }
    }
}

static bool can_be_cut(const Automaton *a, const Automaton *b, Word word, size_t shortest_first) {
    for (size_t cut = shortest_first; cut <= word.length; cut++)
        if (accepts_by_paths(a, (Word){word.symbols, cut}) &&
            accepts_by_paths(b, (Word){word.symbols + cut, word.length - cut}))
            return true;
    return false;
}

TEST(concatenation_and_star_follow_their_definitions) {
    SCOPED(Sample) *words = all_words(context, 2, 5);
    FOR_EACH_SEED(seed, 200) {
        SCOPED(Automaton) *a = some_nfa(context, 4, 2);
        SCOPED(Automaton) *b = some_nfa(context, 4, 2);
        SCOPED(Automaton) *both = automaton_concatenate(context, a, b);
        SCOPED(Automaton) *star = automaton_star(context, a);
        for (size_t row = 0; row < words->count; row++) {
            Word word = sample_word(words, row);
            CHECK(accepts_by_paths(both, word) == can_be_cut(a, b, word, 0));
            CHECK(accepts_by_paths(star, word) == (word.length == 0 || can_be_cut(a, star, word, 1)));
        }
    }
}

TEST(counterexamples_are_the_first_in_order) {
    SCOPED(Sample) *words = all_words(context, 2, 8);
    FOR_EACH_SEED(seed, 400) {
        SCOPED(Automaton) *a = some_nfa(context, 5, 2);
        SCOPED(Automaton) *more = some_nfa(context, 6, 2);
        SCOPED(Automaton) *b = seed % 2 ? automaton_add(context, a, more) : automaton_retain(more);
        SCOPED(Automaton) *a_dfa = automaton_determinize(context, a);
        SCOPED(Automaton) *b_dfa = automaton_determinize(context, b);
        size_t row = first_difference(a, b, words);
        CHECK(counterexample_is(context, a, b, words, row));
        CHECK(counterexample_is(context, b_dfa, a_dfa, words, row));
    }
}

static void check_backward_search(Context *context, const Automaton *larger, const Automaton *smaller) {
    SCOPED(Witness) forward = {0};
    SCOPED(Witness) backward = {0};
    SCOPED(Automaton) *dfa = automaton_determinize(context, larger);
    CHECK(first_excluded_word(context, dfa, smaller, &forward));
    Antichain search = {0};
    bool going = antichain_start(context, &search, larger, smaller);
    while (going && !search.is_done)
        going = antichain_advance(context, &search, SIZE_MAX, &backward);
    antichain_clear(&search);
    CHECK(forward.found == backward.found &&
          compare_words(witness_word(&forward), witness_word(&backward)) == 0);
}

TEST(inclusion_agrees_with_difference_in_both_searches) {
    FOR_EACH_SEED(seed, 1500) {
        SCOPED(Automaton) *larger = some_nfa(context, 12, 2);
        SCOPED(Automaton) *smaller = some_nfa(context, 8, 2);
        SCOPED(Automaton) *excluded = automaton_difference(context, smaller, larger);
        bool included = false;
        bool empty = false;
        CHECK(acceptor_includes(context, &larger->machine, &smaller->machine, &included));
        CHECK(automaton_is_empty(context, excluded, &empty) && included == empty);
        check_backward_search(context, larger, smaller);
    }
}

// With n states, a language is infinite just if it has a word of n to 2n - 1 symbols.
TEST(words_and_finiteness_agree_with_enumeration) {
    SCOPED(Sample) *all = all_words(context, 2, 7);
    FOR_EACH_SEED(seed, 300) {
        SCOPED(Automaton) *nfa = some_nfa(context, 4, 2);
        SCOPED(Sample) *listed = automaton_words(context, nfa, 7);
        size_t next = 0;
        for (size_t row = 0; row < all->count; row++)
            if (accepts_by_paths(nfa, sample_word(all, row)))
                REQUIRE(next < listed->count &&
                        compare_words(sample_word(listed, next++), sample_word(all, row)) == 0);
        CHECK(next == listed->count);
        bool finite = false;
        CHECK(automaton_is_finite(context, nfa, &finite));
        CHECK(finite == (next == 0 || sample_word(listed, next - 1).length < nfa->state_count));
        SCOPED(Automaton) *tree = sample_support(context, listed);
        CHECK(are_equal(context, tree, nfa) == finite);
    }
}

TEST(failed_allocations_are_reported) {
    SCOPED(Automaton) *nfa =
        automaton_from(context, WEIGHTS_NONE, 2, "start 0; 0 a 0; 0 b 0; 0 a 1; 1 _ 2; 2 b 3; final 3");
    for (long successes = 0;; successes++) {
        memory_fail_after(successes);
        SCOPED(Automaton) *minimal = automaton_minimize(context, nfa);
        SCOPED(Automaton) *other = minimal ? automaton_complement(context, nfa) : NULL;
        SCOPED(Automaton) *same = other ? automaton_difference(context, minimal, other) : NULL;
        bool equal = same && are_equal(context, same, nfa) && are_equal(context, same, minimal);
        memory_fail_after(-1);
        if (equal && !context_failed(context))
            return;
        REQUIRE(CHECK_ERROR("out of memory"));
    }
}
