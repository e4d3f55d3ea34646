#include <string.h>

#include "runtime/algebra/combine.h"
#include "runtime/algebra/conversions.h"
#include "runtime/infer/dense.h"
#include "runtime/infer/generate.h"
#include "runtime/infer/paths.h"
#include "runtime/infer/score.h"
#include "runtime/infer/tables.h"
#include "runtime/infer/weigh.h"
#include "runtime/model/factored.h"
#include "runtime/model/sample_builder.h"
#include "tests/unit/machines.h"

enum { SHAPES = 6 };

// By turns a DPFA, a PFA, an HMM, an HMMT, and a product with and without choice.
static Machine *some_model(Context *context, unsigned seed) {
    unsigned shape = seed % SHAPES;
    SCOPED(Automaton) *pfa =
        some_pfa(context, 2 + seed % 3, 2, shape == 0 || shape == 4, shape == 2 || shape == 3);
    if (shape < 2)
        return machine_retain(&pfa->machine);
    if (shape < 4)
        return hmm_from_machine(context, &pfa->machine, shape == 3);
    SCOPED(Automaton) *uniform = automaton_from(context, WEIGHTS_EXACT, 2,
                                                "start 0; 0 a 1 2; 0 b 0; 1 a 0; 1 b 1 3; final 0; final 1");
    return coemission_product(context, &pfa->machine, &uniform->machine);
}

static void check_all_close(const Number *actual, const Number *expected, size_t count) {
    for (size_t i = 0; i < count; i++) {
        CHECK(number_sign(actual[i]) == number_sign(expected[i]));
        if (!number_is_zero(expected[i]))
            CHECK_CLOSE(number_to_double(number_divide(number_to_float(actual[i]), expected[i])), 1, 1e-10);
    }
}

TEST(a_weight_is_the_sum_over_paths_and_floats_agree) {
    SCOPED(Sample) *words = all_words(context, 3, 4);
    FOR_EACH_SEED(seed, 48) {
        SCOPED(Machine) *model = some_model(context, seed);
        SCOPED(Automaton) *expanded = machine_expand(context, model);
        for (int prefix = 0; prefix < 2; prefix++) {
            SCOPED_NUMBERS Number *exact = weigh_rows(context, model, words, prefix, true);
            SCOPED_NUMBERS Number *floats = weigh_rows(context, model, words, prefix, false);
            for (size_t row = 0; row < words->count; row++) {
                SCOPED_NUMBER Number expected =
                    weight_by_paths(expanded, sample_word(words, row), prefix || as_hmm(model));
                CHECK_NUMBER(exact[row], expected);
            }
            check_all_close(floats, exact, words->count);
        }
    }
}

TEST(floats_agree_with_exact_arithmetic_on_words_that_underflow) {
    FOR_EACH_SEED(seed, 18) {
        SCOPED(Machine) *model = some_model(context, seed);
        SCOPED(Sample) *words = generate(context, model, 2, 1500, seed);
        if (words == NULL) {
            CHECK_ERROR("no word of length");
            continue;
        }
        SCOPED_NUMBERS Number *exact = weigh_rows(context, model, words, false, true);
        SCOPED_NUMBERS Number *floats = weigh_rows(context, model, words, false, false);
        CHECK(number_sign(exact[0]) > 0);
        check_all_close(floats, exact, words->count);
    }
}

TEST(floats_agree_with_exact_arithmetic_on_weights_of_any_sign_and_size) {
    SCOPED(Sample) *words = all_words(context, 2, 6);
    FOR_EACH_SEED(seed, 12) {
        SCOPED(Names) *alphabet = letters(context, 2);
        SCOPED(Builder) builder = {.weights = WEIGHTS_EXACT};
        SCOPED_NUMBER Number size = number_power(number_integer(10), 50 * (int64_t)seed - 325);
        builder_add_start(context, &builder, 0, number_integer(1));
        builder_add_final(context, &builder, 1, number_integer(-3));
        for (State arc = 0; arc < 32; arc++) {
            SCOPED_NUMBER Number weight =
                number_ratio((int64_t)random_below(&context->random, 2001) - 1000, 997);
            number_scale(&weight, size);
            builder_add_arc(context, &builder, arc / 8, arc % 2, arc / 2 % 4, weight);
        }
        SCOPED(Automaton) *model = builder_finish(context, &builder, alphabet);
        SCOPED_NUMBERS Number *exact = weigh_rows(context, &model->machine, words, false, true);
        SCOPED_NUMBERS Number *floats = weigh_rows(context, &model->machine, words, false, false);
        check_all_close(floats, exact, words->count);
    }
}

static Sample *run_of_a_then_b(Context *context, size_t count) {
    SCOPED(Names) *alphabet = letters(context, 2);
    SCOPED(SampleBuilder) builder = {.declared = alphabet};
    for (size_t i = 0; i <= count; i++)
        (void)vector_push(context, &builder.symbols, i == count);
    sample_builder_end_row(context, &builder, number_integer(1), NULL);
    return sample_builder_finish(context, &builder);
}

// Gives the number of words that the kernel did not give up.
static size_t check_dense_kernel(Context *context, const Machine *model, const Sample *words,
                                 const Number *exact) {
    Lattice lattice = lattice_of(model);
    SCOPED(DenseModel) dense = {0};
    SCOPED_NUMBERS Number *weights = numbers_create(context, words->count);
    CHECK(dense_model_build(context, &lattice, false, &dense) &&
          dense_weights(context, &dense, words, 0, words->count, weights));
    size_t trusted = 0;
    for (size_t row = 0; row < words->count; row++)
        if (!number_is_exact(weights[row]) && ++trusted)
            check_all_close(&weights[row], &exact[row], 1);
    return trusted;
}

TEST(each_kernel_is_right_or_gives_up_when_the_winning_path_was_long_negligible) {
    SCOPED(Automaton) *late =
        automaton_from(context, WEIGHTS_EXACT, 2,
                       "start 0 .5; start 1 .5; 0 a 0 .9; 1 a 1 .09; 1 b 1 .81; final 0 .1; final 1 .1");
    size_t trusted = 0;
    for (size_t count = 200; count <= 420; count += 5) {
        SCOPED(Sample) *word = run_of_a_then_b(context, count);
        SCOPED_NUMBERS Number *exact = word_weights(context, &late->machine, word);
        SCOPED_NUMBERS Number *chosen = weigh_rows(context, &late->machine, word, false, false);
        check_all_close(chosen, exact, 1);
        trusted += check_dense_kernel(context, &late->machine, word, exact);
        SCOPED(Trellis) trellis = {{context, &late->machine}, lattice_of(&late->machine)};
        TrellisTotal total = {0};
        REQUIRE(trellis_read(&trellis, sample_word(word, 0)) && trellis_total(&trellis, NULL, &total));
        check_all_close(&total.weight, exact, 1);
    }
    CHECK(trusted > 10);
}

TEST(the_dense_kernel_is_right_or_gives_up_however_fast_the_winning_path_falls_behind) {
    size_t trusted = 0;
    for (int digits = 1; digits < 200; digits += 1 + digits / 3) {
        char entries[200];
        (void)snprintf(entries, sizeof entries,
                       "start 0 .5; start 1 .5; 0 a 0 .9; 1 a 1 1e-%d; 1 b 1 .5; 1 b 0 .25; "
                       "final 0 .1; final 1 .25",
                       digits + 9);
        SCOPED(Automaton) *exact_model = automaton_from(context, WEIGHTS_EXACT, 2, entries);
        SCOPED(Automaton) *model = automaton_from(context, WEIGHTS_FLOAT, 2, entries);
        REQUIRE(model->machine.is_stochastic);
        for (size_t count = 0; count < 40; count++) {
            SCOPED(Sample) *word = run_of_a_then_b(context, count);
            SCOPED_NUMBERS Number *exact = word_weights(context, &exact_model->machine, word);
            trusted += check_dense_kernel(context, &model->machine, word, exact);
        }
    }
    CHECK(trusted > 100);
}

TEST(the_dense_kernel_agrees_with_exact_arithmetic_at_every_padding) {
    SCOPED(Sample) *words = all_words(context, 3, 3);
    FOR_EACH_SEED(seed, 36) {
        SCOPED(Automaton) *pfa = some_pfa(context, 1 + seed, 2, false, seed % 3 == 0);
        SCOPED(Machine) *model =
            seed % 3 == 0 ? hmm_from_machine(context, &pfa->machine, false) : machine_retain(&pfa->machine);
        SCOPED_NUMBERS Number *exact = word_weights(context, model, words);
        size_t possible = 0;
        for (size_t row = 0; row < words->count; row++)
            possible += !number_is_zero(exact[row]);
        CHECK(check_dense_kernel(context, model, words, exact) == possible);
    }
}

static void check_trellis(Context *context, const Machine *model, Word word, Number probability) {
    size_t states = lattice_of(model).graph->state_count;
    SCOPED_NUMBERS Number *forward = forward_table(context, model, word, true);
    SCOPED_NUMBERS Number *backward = backward_table(context, model, word, true);
    for (size_t position = 0; position <= word.length; position++) {
        SCOPED_NUMBER Number dot = {0};
        for (size_t cell = position * states; cell < (position + 1) * states; cell++)
            number_add_product(&dot, forward[cell], backward[cell]);
        CHECK_NUMBER(dot, probability);
    }
    SCOPED_NUMBERS Number *rounded = backward_table(context, model, word, false);
    check_all_close(rounded, backward, (word.length + 1) * states);
}

static void check_paths(Context *context, const Machine *model, Word word, Number probability) {
    SCOPED(Paths) paths = {0};
    SCOPED(Paths) best = {0};
    REQUIRE(all_paths(context, model, word, &paths) && viterbi(context, model, word, true, &best));
    SCOPED_NUMBER Number sum = numbers_sum(paths.weights.items, paths.weights.count);
    CHECK_NUMBER(sum, probability);
    REQUIRE(best.ends.count == (paths.ends.count > 0));
    size_t matches = 0;
    for (size_t i = 0; i < paths.ends.count; i++) {
        CHECK(number_compare(paths.weights.items[i], best.weights.items[0]) <= 0);
        size_t length = best.states.count;
        matches += number_equal(paths.weights.items[i], best.weights.items[0]) &&
                   (length == 0 ||
                    memcmp(paths.states.items + i * length, best.states.items, length * sizeof(State)) == 0);
    }
    CHECK(paths.ends.count == 0 || matches > 0);
}

TEST(forward_backward_paths_and_viterbi_agree) {
    SCOPED(Sample) *words = all_words(context, 2, 4);
    FOR_EACH_SEED(seed, 36) {
        SCOPED(Machine) *model = some_model(context, seed);
        SCOPED_NUMBERS Number *weights = word_weights(context, model, words);
        for (size_t row = 0; !as_factored(model) && row < words->count; row++) {
            check_trellis(context, model, sample_word(words, row), weights[row]);
            check_paths(context, model, sample_word(words, row), weights[row]);
        }
    }
}

// Reads the word again from the kept row of each prefix, and then once more without the lattice.
static void check_semiring(Context *context, const Machine *model, Word word, Semiring semiring,
                           Number expected) {
    bool exact = semiring != SEMIRING_OR;
    SCOPED(Trellis) kept = {{context, model, exact}, lattice_of(model), semiring, KEEP_WEIGHTS};
    SCOPED(Trellis) stepped = {{context, model, exact}, {.ends_anywhere = model->weighs_prefixes}, semiring};
    TrellisTotal total = {0};
    REQUIRE(trellis_read(&kept, word));
    for (size_t row = kept.kept_rows.count; row-- > 0;) {
        trellis_truncate(&kept, row + 1);
        REQUIRE(trellis_resume(&kept, row));
        for (size_t position = row; position < word.length; position++)
            REQUIRE(trellis_step(&kept, word.symbols[position]));
        REQUIRE(trellis_total(&kept, NULL, &total));
        CHECK(number_equal(total.weight, expected));
        number_release(&total.weight);
    }
    if (semiring == SEMIRING_MAX && kept.lattice.emissions) // Its PFA's paths have one more move.
        return;
    REQUIRE(trellis_read(&stepped, word) && trellis_total(&stepped, NULL, &total));
    CHECK(number_equal(total.weight, expected));
    number_release(&total.weight);
}

TEST(each_semiring_combines_the_paths_that_enumeration_lists) {
    SCOPED(Sample) *words = all_words(context, 2, 3);
    FOR_EACH_SEED(seed, 18) {
        SCOPED(Machine) *model = some_model(context, seed);
        SCOPED(Machine) *listed =
            as_factored(model) ? AS_MACHINE(machine_expand(context, model)) : machine_retain(model);
        for (size_t row = 1; row < words->count; row++) {
            Word word = sample_word(words, row);
            SCOPED(Paths) paths = {0};
            REQUIRE(all_paths(context, listed, word, &paths));
            SCOPED_NUMBER Number sum = numbers_sum(paths.weights.items, paths.weights.count);
            Number best = number_integer(0);
            for (size_t i = 0; i < paths.weights.count; i++)
                best = number_compare(paths.weights.items[i], best) > 0 ? paths.weights.items[i] : best;
            check_semiring(context, model, word, SEMIRING_SUM, sum);
            check_semiring(context, model, word, SEMIRING_MAX, best);
            check_semiring(context, model, word, SEMIRING_OR, number_integer(paths.weights.count > 0));
        }
    }
}

TEST(a_route_shows_the_epsilon_transitions_that_it_takes) {
    SCOPED(Automaton) *nfa = automaton_from(context, WEIGHTS_NONE, 2,
                                            "start 0; 0 _ 1; 1 _ 0; 1 a 2; 2 _ 3; 3 b 4; 4 _ 5; final 5");
    SCOPED(Route) route = {0};
    REQUIRE(find_route(context, &nfa->machine, (Word){(Symbol[]){0, 1}, 2}, &route) && route.length == 6);
    const State states[] = {0, 1, 2, 3, 4, 5};
    const Symbol symbols[] = {EMPTY_MOVE, 0, EMPTY_MOVE, 1, EMPTY_MOVE};
    CHECK(memcmp(route.keys.items, states, sizeof states) == 0);
    CHECK(memcmp(route.symbols.items, symbols, sizeof symbols) == 0);
}

TEST(a_prediction_is_a_ratio_of_prefix_weights) {
    SCOPED(Sample) *words = sample_from(context, 2, "aa ab a");
    FOR_EACH_SEED(seed, 36) {
        SCOPED(Machine) *stochastic = some_model(context, seed);
        SCOPED(Machine) *model =
            as_automaton(stochastic)
                ? AS_MACHINE(automaton_intersect(context, as_automaton(stochastic), as_automaton(stochastic)))
                : machine_retain(stochastic);
        SCOPED_NUMBERS Number *prefixes = prefix_weights(context, model, words);
        SCOPED_NUMBERS Number *chances = predict(context, model, sample_word(words, 2));
        if (number_is_zero(prefixes[2])) {
            CHECK_ERROR("probability 0");
            continue;
        }
        SCOPED_NUMBER Number total = numbers_sum(chances, 3);
        CHECK_SHOWN(total, "1");
        number_scale(&chances[1], prefixes[2]);
        CHECK_NUMBER(chances[1], prefixes[1]);
    }
}

// Each word that was drawn has a count within five standard deviations of its expectation.
static void check_frequencies(Context *context, const Machine *model, const Sample *drawn, double mass) {
    SCOPED(Sample) *distinct = sample_distinct(context, drawn);
    SCOPED_MEMORY double *logs = log_probabilities(context, model, distinct);
    for (size_t row = 0; row < distinct->count; row++) {
        double expected = exp(logs[row]) / mass * (double)drawn->count;
        CHECK(expected > 0 &&
              fabs(number_to_double(sample_weight(distinct, row)) - expected) < 5 * sqrt(expected) + 3);
    }
}

TEST(generated_words_have_the_model_s_frequencies) {
    SCOPED(Sample) *triples = sample_from(context, 2, "aaa aab aba abb baa bab bba bbb");
    FOR_EACH_SEED(seed, 12) {
        SCOPED(Machine) *model = some_model(context, seed);
        SCOPED_NUMBERS Number *weights = weigh_rows(context, model, triples, false, false);
        SCOPED(Sample) *of_three = generate(context, model, 2000, 3, seed);
        check_frequencies(context, model, of_three, number_to_double(numbers_sum(weights, triples->count)));
        SCOPED(Sample) *of_any = generate(context, model, 2000, ANY_LENGTH, seed);
        if (model->is_endless)
            CHECK_ERROR("length");
        else
            check_frequencies(context, model, of_any, 1);
    }
}

TEST(conversions_keep_every_prefix_probability) {
    SCOPED(Sample) *words = all_words(context, 2, 4);
    FOR_EACH_SEED(seed, 12) {
        SCOPED(Automaton) *pfa = some_pfa(context, 3, 2, false, true);
        SCOPED(Machine) *model = machine_retain(&pfa->machine);
        for (int step = 0; step < 4; step++) {
            SCOPED(Machine) *previous = TAKE(model);
            model = step == 3 ? AS_MACHINE(pfa_from_machine(context, previous))
                              : hmm_from_machine(context, previous, step != 1);
            SCOPED_NUMBERS Number *weights = prefix_weights(context, model, words);
            for (size_t row = 0; row < words->count; row++) {
                SCOPED_NUMBER Number expected = weight_by_paths(pfa, sample_word(words, row), true);
                CHECK_NUMBER(weights[row], expected);
            }
        }
    }
}
