#include "runtime/algebra/combine.h"
#include "runtime/algebra/complement.h"
#include "runtime/algebra/language.h"
#include "runtime/algebra/linear_equality.h"
#include "runtime/algebra/minimize.h"
#include "runtime/algebra/random_machine.h"
#include "runtime/algebra/reduce.h"
#include "runtime/algebra/regular.h"
#include "runtime/algebra/span/modular.h"
#include "runtime/model/rewrite.h"
#include "tests/unit/acceptors.h"

// Few different weights, of both signs, so that states are often alike and paths often cancel.
// It starts with 1/2, so that it is never an endless PFA by chance.
static Automaton *some_wfa(Context *context, uint32_t states, bool deterministic) {
    static const int halves[] = {0, 0, 1, 1, 2, -1};
    Random *random = &context->random;
    SCOPED(Names) *alphabet = letters(context, 2);
    SCOPED(Builder) builder = {.weights = WEIGHTS_EXACT, .state_count = states};
    builder_add_start(context, &builder, 0, number_ratio(1, 2));
    for (State state = 0; state < states; state++) {
        builder_add_final(context, &builder, state,
                          number_ratio(halves[random_below(random, COUNT_OF(halves))], 3));
        for (Symbol arc = 0; arc < (deterministic ? 2 : 4); arc++) {
            State target = (State)random_below(random, states);
            builder_add_arc(context, &builder, state, arc % 2, target,
                            number_ratio(halves[random_below(random, COUNT_OF(halves))], 2));
        }
    }
    return builder_finish(context, &builder, alphabet);
}

static size_t first_difference(const Automaton *a, const Automaton *b, const Sample *words) {
    for (size_t row = 0; row < words->count; row++) {
        SCOPED_NUMBER Number left = weight_by_paths(a, sample_word(words, row), a->machine.is_endless);
        SCOPED_NUMBER Number right = weight_by_paths(b, sample_word(words, row), b->machine.is_endless);
        if (!number_equal(left, right))
            return row;
    }
    return words->count;
}

// The rank of the matrix f(uv) over the words, which is the fewest states once they are long enough.
static uint32_t hankel_rank(Context *context, const Automaton *model, const Sample *words) {
    size_t size = words->count;
    SCOPED_NUMBERS Number *cells = numbers_create(context, size * size);
    for (size_t cell = 0; cell < size * size; cell++) {
        SCOPED_MEMORY IndexVector word = {0};
        index_vector_append(context, &word, sample_word(words, cell / size).symbols,
                            sample_word(words, cell / size).length);
        index_vector_append(context, &word, sample_word(words, cell % size).symbols,
                            sample_word(words, cell % size).length);
        cells[cell] = weight_by_paths(model, (Word){word.items, word.count}, false);
    }
    uint32_t rank = 0;
    for (Number *row = cells; row < cells + size * size; row += size) {
        size_t pivot = 0;
        while (pivot < size && number_is_zero(row[pivot]))
            pivot++;
        rank += pivot < size;
        for (Number *later = row + size; pivot < size && later < cells + size * size; later += size) {
            SCOPED_NUMBER Number factor = number_divide(later[pivot], row[pivot]);
            number_replace(&factor, number_negate(factor));
            for (size_t column = 0; column < size; column++)
                number_add_product(&later[column], factor, row[column]);
        }
    }
    return rank;
}

TEST(counterexamples_of_models_are_the_first_in_order) {
    SCOPED(Sample) *words = all_words(context, 2, 6);
    FOR_EACH_SEED(seed, 1500) {
        SCOPED(Automaton) *a = some_wfa(context, 1 + seed % 3, seed % 2);
        SCOPED(Automaton) *b = some_wfa(context, 1 + seed % 4, seed % 2);
        SCOPED(Automaton) *rounded = automaton_with_weights(context, b, WEIGHTS_FLOAT);
        size_t row = first_difference(a, b, words);
        CHECK(counterexample_is(context, a, b, words, row));
        CHECK(counterexample_is(context, rounded, a, words, row));
    }
}

// Taking a regular language out of a model makes a larger one that agrees with it on many short words.
TEST(late_differences_are_found) {
    SCOPED(Sample) *words = all_words(context, 2, 6);
    FOR_EACH_SEED(seed, 300) {
        SCOPED(Automaton) *a = some_pfa(context, 3, 2, seed % 2, false);
        SCOPED(Automaton) *removed = some_nfa(context, 7, 2);
        SCOPED(Automaton) *b = automaton_difference(context, a, removed);
        SCOPED(Automaton) *rounded = automaton_with_weights(context, b, WEIGHTS_FLOAT);
        size_t row = first_difference(a, b, words);
        CHECK(counterexample_is(context, a, b, words, row));
        CHECK(counterexample_is(context, a, rounded, words, row));
    }
}

TEST(endless_models_are_compared_by_their_prefixes) {
    SCOPED(Sample) *words = all_words(context, 2, 5);
    FOR_EACH_SEED(seed, 100) {
        SCOPED(Automaton) *a = some_pfa(context, 2, 2, seed % 2, true);
        SCOPED(Automaton) *b = some_pfa(context, 2, 2, seed % 2, true);
        SCOPED(Automaton) *nothing = automaton_from(context, WEIGHTS_EXACT, 2, "start 0");
        CHECK(counterexample_is(context, a, b, words, first_difference(a, b, words)));
        CHECK(!are_equal(context, a, nothing));
        SCOPED(Automaton) *half = automaton_scale(context, a, number_ratio(1, 2));
        SCOPED(Automaton) *doubled = automaton_add(context, half, half);
        SCOPED(Automaton) *reduced = automaton_reduce(context, doubled);
        CHECK(are_equal(context, a, doubled) && are_equal(context, a, reduced) && reduced->state_count <= 2);
    }
}

TEST(reduce_keeps_the_weights_and_reaches_the_hankel_rank) {
    SCOPED(Sample) *words = all_words(context, 2, 5);
    SCOPED(Sample) *halves = all_words(context, 2, 3);
    FOR_EACH_SEED(seed, 200) {
        SCOPED(Automaton) *model = some_wfa(context, 4, seed % 4 == 0);
        SCOPED(Automaton) *reduced = automaton_reduce(context, model);
        REQUIRE(reduced != NULL);
        CHECK(first_difference(model, reduced, words) == words->count);
        CHECK(reduced->state_count == hankel_rank(context, model, halves));
        CHECK(are_equal(context, model, reduced));
        SCOPED(Automaton) *rounded = automaton_with_weights(context, model, WEIGHTS_FLOAT);
        SCOPED(Automaton) *reduced_floats = automaton_reduce(context, rounded);
        CHECK(reduced_floats->state_count == reduced->state_count &&
              are_equal(context, reduced_floats, model));
    }
}

// The same weights in another basis, in which the second state is itself plus `factor` times the first.
static Automaton *sheared(Context *context, const Automaton *model, Number factor) {
    SCOPED(Builder) builder = {.weights = WEIGHTS_EXACT};
    SCOPED_NUMBER Number negated = number_negate(factor);
    builder_add_copy(context, &builder, model, (Renumbering){0});
    SCOPED_NUMBER Number stop = number_multiply(factor, final_weight(model, 0));
    builder_add_final(context, &builder, 1, stop);
    FOR_EACH_ARC(arc, model, 0) {
        SCOPED_NUMBER Number weight = number_multiply(factor, arc_weight(model, arc));
        builder_add_arc(context, &builder, 1, model->symbols[arc], model->targets[arc], weight);
    }
    for (size_t arc = builder.arcs.ends.count; arc-- > 0;) {
        ArcEnds ends = builder.arcs.ends.items[arc];
        SCOPED_NUMBER Number weight = number_multiply(negated, builder.arcs.weights.items[arc]);
        if (ends.target == 1)
            builder_add_arc(context, &builder, ends.source, ends.symbol, 0, weight);
    }
    return builder_finish(context, &builder, model->machine.alphabet);
}

TEST(equality_is_proved_where_the_basis_needs_many_primes) {
    SCOPED_NUMBER Number factor = number_power(number_ratio(7, 11), 150);
    FOR_EACH_SEED(seed, 30) {
        SCOPED(Automaton) *model = some_pfa(context, 6, 2, false, false);
        SCOPED(Automaton) *other = sheared(context, model, factor);
        SCOPED(Automaton) *sum = automaton_add(context, model, other);
        SCOPED(Automaton) *twice = automaton_scale(context, model, number_integer(2));
        SCOPED(Automaton) *reduced = automaton_reduce(context, sum);
        CHECK(are_equal(context, model, other) && are_equal(context, reduced, twice) &&
              reduced->state_count <= 6);
    }
}

// The first prime that is tried divides the only weight, and then a denominator.
TEST(an_unlucky_prime_changes_nothing) {
    SCOPED(Automaton) *one = automaton_from(context, WEIGHTS_EXACT, 1, "start 0; final 0");
    SCOPED(ModularSpan) span = {0};
    REQUIRE(modular_span_find(context, &span, one, 0, NULL));
    for (int power = -1; power <= 1; power += 2) {
        SCOPED_NUMBER Number weight = number_power(number_integer((int64_t)span.prime), power);
        SCOPED(Automaton) *model = automaton_scale(context, one, weight);
        SCOPED(Witness) witness = {0};
        SCOPED(Automaton) *reduced = automaton_reduce(context, model);
        CHECK(first_nonzero_word(context, model, &witness) && witness.found);
        CHECK(reduced->state_count == 1);
    }
}

TEST(floats_are_reduced_at_a_larger_size) {
    SCOPED(Names) *alphabet = letters(context, 3);
    FOR_EACH_SEED(seed, 10) {
        SCOPED(Automaton) *model = random_pfa(
            context, (RandomShape){40, alphabet, .exact = true, .density = 0.06}, &context->random);
        SCOPED(Automaton) *other = sheared(context, model, number_ratio(3, 7));
        SCOPED(Automaton) *sum = automaton_add(context, model, other);
        SCOPED(Automaton) *rounded = automaton_with_weights(context, sum, WEIGHTS_FLOAT);
        SCOPED(Automaton) *exactly = automaton_reduce(context, sum);
        SCOPED(Automaton) *reduced = automaton_reduce(context, rounded);
        CHECK(reduced->state_count == exactly->state_count && are_equal(context, reduced, sum));
    }
}

static Automaton *started_at(Context *context, const Automaton *model, State state, Number weight) {
    SCOPED(Builder) builder = {.weights = WEIGHTS_EXACT};
    builder_add_copy(context, &builder, model, (Renumbering){.without_starts = true});
    builder_add_start(context, &builder, state, weight);
    return builder_finish(context, &builder, model->machine.alphabet);
}

// If they are, each scaled by the other's weight for any word gives the same.
static bool are_proportional(Context *context, const Automaton *model, State p, State q,
                             const Sample *words) {
    SCOPED(Automaton) *from_p = started_at(context, model, p, number_integer(1));
    SCOPED(Automaton) *from_q = started_at(context, model, q, number_integer(1));
    SCOPED(Witness) word = {0};
    first_nonzero_word(context, from_p, &word);
    SCOPED_NUMBER Number p_weight = weight_by_paths(from_p, witness_word(&word), false);
    SCOPED_NUMBER Number q_weight = weight_by_paths(from_q, witness_word(&word), false);
    SCOPED(Automaton) *left = started_at(context, model, p, q_weight);
    SCOPED(Automaton) *right = started_at(context, model, q, p_weight);
    return first_difference(left, right, words) == words->count;
}

TEST(minimize_merges_proportional_states) {
    SCOPED(Sample) *words = all_words(context, 2, 5);
    FOR_EACH_SEED(seed, 300) {
        SCOPED(Automaton) *model =
            seed % 2 ? some_wfa(context, 5, true) : some_pfa(context, 4, 2, true, false);
        SCOPED(Automaton) *minimal = automaton_minimize(context, model);
        CHECK(first_difference(model, minimal, words) == words->count);
        CHECK(minimal->machine.is_stochastic || !model->machine.is_stochastic);
        for (State state = 0; state < minimal->state_count; state++)
            for (State earlier = 0; earlier < state; earlier++)
                CHECK(!are_proportional(context, minimal, state, earlier, words));

        // Following a DFA that accepts nothing splits the states and changes no weight.
        SCOPED(Automaton) *counter =
            automaton_from(context, WEIGHTS_NONE, 2, "start 0; 0 a 1; 1 a 2; 2 b 0; 1 b 1");
        SCOPED(Automaton) *split = automaton_difference(context, model, counter);
        SCOPED(Automaton) *rounded = automaton_with_weights(context, split, WEIGHTS_FLOAT);
        SCOPED(Automaton) *merged = automaton_minimize(context, rounded);
        CHECK(merged->state_count == minimal->state_count && are_equal(context, merged, model));
    }
}

static Number weight_of_cuts(const Automaton *a, const Automaton *b, Word word) {
    Number sum = {0};
    for (size_t cut = 0; cut <= word.length; cut++) {
        SCOPED_NUMBER Number first = weight_by_paths(a, (Word){word.symbols, cut}, false);
        SCOPED_NUMBER Number rest = weight_by_paths(b, (Word){word.symbols + cut, word.length - cut}, false);
        number_add_product(&sum, first, rest);
    }
    return sum;
}

// The star is the one solution of S = 1 + A·S.
TEST(weighted_operations_follow_their_definitions) {
    SCOPED(Sample) *words = all_words(context, 2, 3);
    FOR_EACH_SEED(seed, 60) {
        SCOPED(Automaton) *a = some_pfa(context, 3, 2, false, false);
        SCOPED(Automaton) *b = seed % 2 ? some_wfa(context, 3, false) : some_pfa(context, 2, 2, false, false);
        SCOPED(Automaton) *both = automaton_concatenate(context, a, b);
        SCOPED(Automaton) *star = automaton_star(context, b);
        SCOPED(Automaton) *mirror = automaton_reverse(context, a);
        CHECK(both->machine.is_stochastic || !b->machine.is_stochastic);
        for (size_t row = 0; row < words->count; row++) {
            Word word = sample_word(words, row);
            Symbol backwards[3];
            for (size_t i = 0; i < word.length; i++)
                backwards[i] = word.symbols[word.length - 1 - i];
            Number pairs[] = {
                weight_by_paths(both, word, false),
                weight_of_cuts(a, b, word),
                weight_by_paths(mirror, word, false),
                weight_by_paths(a, (Word){backwards, word.length}, false),
                weight_by_paths(star, word, false),
                weight_of_cuts(b, star, word),
            };
            number_increase(&pairs[5], number_integer(word.length == 0));
            for (size_t i = 0; i < COUNT_OF(pairs); i += 2)
                CHECK_NUMBER(pairs[i], pairs[i + 1]);
            numbers_reset(pairs, COUNT_OF(pairs));
        }
    }
}

TEST(random_machines_are_consistent) {
    FOR_EACH_SEED(seed, 300) {
        SCOPED(Names) *alphabet = letters(context, 1 + seed % 3);
        RandomShape shape = {1 + seed % 11, alphabet, seed % 2, seed % 7 < 4, (seed % 5) / 4.0};
        SCOPED(Automaton) *pfa = random_pfa(context, shape, &context->random);
        SCOPED(Automaton) *dfa = random_dfa(context, shape, &context->random);
        SCOPED(Hmm) *hmm = random_hmm(context, shape, &context->random);
        REQUIRE(pfa && dfa && hmm);
        const Machine *machines[] = {&pfa->machine, &dfa->machine, &hmm->machine};
        for (size_t i = 0; i < COUNT_OF(machines); i++) {
            bool consistent = false;
            CHECK(machine_is_consistent(context, machines[i], &consistent) && consistent);
        }
        CHECK(pfa->state_count == shape.state_count && pfa->machine.is_exact == shape.exact);
        CHECK(dfa->machine.is_deterministic && (pfa->machine.is_deterministic || !shape.deterministic));
        CHECK(shape.density > 0 || pfa->arc_count == shape.state_count - 1);
        CHECK(shape.density < 1 || dfa->arc_count == shape.state_count * names_count(alphabet));
    }
}

TEST(linear_algebra_reports_failed_allocations) {
    SCOPED(Automaton) *model = some_pfa(context, 3, 2, false, false);
    SCOPED(Automaton) *other = sheared(context, model, number_ratio(1, 3));
    SCOPED(Automaton) *exact = automaton_add(context, model, other);
    SCOPED(Automaton) *rounded = automaton_with_weights(context, exact, WEIGHTS_FLOAT);
    for (long successes = 0;; successes++) {
        memory_fail_after(successes);
        SCOPED(Automaton) *reduced = automaton_reduce(context, exact);
        SCOPED(Automaton) *reduced_floats = reduced ? automaton_reduce(context, rounded) : NULL;
        bool equal = are_equal(context, reduced_floats, reduced);
        memory_fail_after(-1);
        if (equal && !context_failed(context))
            return;
        REQUIRE(CHECK_ERROR("out of memory"));
    }
}
