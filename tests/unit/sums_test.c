#include "runtime/algebra/combine.h"
#include "runtime/algebra/normalize.h"
#include "runtime/algebra/sums.h"
#include "runtime/infer/score.h"
#include "runtime/measure/l2.h"
#include "runtime/measure/pair_matrix.h"
#include "runtime/model/rewrite.h"
#include "tests/unit/machines.h"

static Distribution of(const Automaton *model) {
    return (Distribution){&model->machine};
}

static double float_mass(Context *context, const Automaton *model) {
    SCOPED(Automaton) *floats = automaton_with_weights(context, model, WEIGHTS_FLOAT);
    Number mass = {0};
    automaton_mass(context, floats, &mass);
    return number_to_double(mass);
}

TEST(mass_and_mean_length_agree_with_enumeration) {
    SCOPED(Sample) *words = all_words(context, 2, 5);
    FOR_EACH_SEED(seed, 20) {
        SCOPED(Automaton) *a = some_pfa(context, 3, 2, false, false);
        SCOPED(Automaton) *b = some_pfa(context, 2 + seed % 3, 2, seed % 2, false);
        SCOPED(Automaton) *both = automaton_intersect(context, a, b);
        SCOPED(Automaton) *rounded = automaton_with_weights(context, both, WEIGHTS_FLOAT);
        SCOPED_NUMBERS Number *by_length = length_weights(context, rounded, 2000);
        SCOPED_NUMBER Number short_words = {0};
        for (size_t row = 0; row < words->count; row++) {
            SCOPED_NUMBER Number left = weight_by_paths(a, sample_word(words, row), false);
            SCOPED_NUMBER Number right = weight_by_paths(b, sample_word(words, row), false);
            number_add_product(&short_words, left, right);
        }
        CHECK_CLOSE(number_to_double(numbers_sum(by_length, 6)), number_to_double(short_words), 1e-13);
        SCOPED_NUMBER Number mass = {0};
        SCOPED_NUMBER Number mean = {0};
        REQUIRE(automaton_mass(context, both, &mass) && expected_length(context, both, &mean));
        CHECK_CLOSE(number_to_double(numbers_sum(by_length, 2001)), number_to_double(mass), 1e-12);
        CHECK_CLOSE(float_mass(context, both), number_to_double(mass), 1e-13);
        double symbols = 0;
        for (size_t length = 0; length <= 2000; length++)
            symbols += (double)length * number_to_double(by_length[length]);
        CHECK_CLOSE(symbols / number_to_double(mass), number_to_double(mean), 1e-12);
    }
}

static void check_mass(Context *context, const char *entries, const char *expected) {
    for (WeightKind weights = WEIGHTS_EXACT; weights <= WEIGHTS_FLOAT; weights++) {
        SCOPED(Automaton) *model = automaton_from(context, weights, 2, entries);
        SCOPED_NUMBER Number mass = {0};
        if (automaton_mass(context, model, &mass))
            CHECK_SHOWN(mass, expected);
        else
            CHECK_ERROR(expected);
    }
}

TEST(a_sum_that_diverges_is_refused_even_if_its_system_has_a_solution) {
    check_mass(context, "start 0; 0 a 0 1/4; 0 b 0 1/4; final 0 1/2", "1");
    check_mass(context, "start 0; 0 a 1 1/4; 1 a 1; final 0 3/4", "0.75");
    check_mass(context, "start 0; 0 a 0 2; final 0", "diverges");
    check_mass(context, "start 0; 0 a 0 0.1; 0 b 0 0.9; final 0", "diverges");
    check_mass(context, "start 0; 0 a 1 3; 1 a 0 1/2; final 1", "diverges");
    check_mass(context, "start 0; 0 a 0 -1; final 0", "diverges");
    check_mass(context, "start 0; 0 a 0 2; final 0 -1", "diverges");
    check_mass(context, "start 0; 0 a 0 -1/4; final 0", "0.8");
    check_mass(context, "start 0; 0 a 0 5; 0 b 0 -4.5; final 0", "2");
    check_mass(
        context,
        "start 0; start 1 -1; start 2; 0 a 0 2; 1 b 1 2; 2 a 3 -1/2; 3 a 2 1/2; final 0; final 1; final 2",
        "0.8");
    check_mass(context, "start 0; start 1 -1; 0 a 0 2; 1 b 1 3; final 0; final 1", "diverges");
}

// A walk on a grid that wraps round in its rows. It stops only in the far corner, which is hard to reach.
static Automaton *grid(Context *context, State rows, State columns, int64_t denominator) {
    SCOPED(Names) *alphabet = letters(context, 1);
    SCOPED(Builder) builder = {.weights = WEIGHTS_EXACT};
    builder_add_start(context, &builder, 0, number_integer(1));
    builder_add_final(context, &builder, rows * columns - 1, number_integer(1));
    for (State state = 0; state < rows * columns; state++) {
        State row = state / columns;
        for (State next = row > 0 ? row - 1 : 0; next <= row + 1 && next < rows; next++)
            for (State step = 0; step < 3 && step < columns; step++)
                builder_add_arc(context, &builder, state, 0, next * columns + (state + step) % columns,
                                number_ratio(1, denominator));
    }
    return builder_finish(context, &builder, alphabet);
}

TEST(every_float_solver_is_accurate_on_a_tiny_mass) {
    // Elimination alone, LU, and GMRES.
    static const State shapes[][2] = {{150, 1}, {20, 6}, {40, 6}};
    for (size_t i = 0; i < COUNT_OF(shapes); i++) {
        SCOPED(Automaton) *model = grid(context, shapes[i][0], shapes[i][1], 20);
        SCOPED_NUMBER Number mass = {0};
        REQUIRE(automaton_mass(context, model, &mass));
        CHECK(number_sign(mass) > 0 && number_to_double(mass) < 1e-12);
        CHECK_CLOSE(float_mass(context, model), number_to_double(mass), 1e-11);
    }
    SCOPED(Automaton) *heavy = grid(context, 40, 6, 8);
    float_mass(context, heavy);
    CHECK_ERROR("diverges");
}

TEST(the_matrix_equation_agrees_with_the_product) {
    FOR_EACH_SEED(seed, 10) {
        SCOPED(Automaton) *a = some_pfa(context, 3 + seed, 3, false, false);
        SCOPED(Automaton) *b = some_pfa(context, 1 + (7 * seed) % 19, 3, false, false);
        SCOPED(Automaton) *product = automaton_intersect(context, a, b);
        SCOPED_NUMBER Number expected = {0};
        SCOPED_NUMBER Number actual = {0};
        bool solved = false;
        REQUIRE(automaton_mass(context, product, &expected) &&
                pair_matrix_inner(context, a, b, &actual, &solved));
        CHECK(solved);
        CHECK_CLOSE(number_to_double(actual), number_to_double(expected), 1e-12);
        SCOPED_NUMBERS Number *by_length = length_weights(context, product, 4);
        pair_matrix_inner_at_length(context, a, b, 4, &actual);
        CHECK_NUMBER(actual, by_length[4]);
    }
}

// The same distribution on many states: each is a copy of a state of the model, and each arc leads to some
// copy.
static Automaton *with_copies(Context *context, const Automaton *model, uint32_t copies) {
    SCOPED(Builder) builder = {.weights = WEIGHTS_EXACT};
    for (uint32_t start = 0; start < model->start_count; start++)
        builder_add_start(context, &builder, model->starts[start] * copies, start_weight(model, start));
    for (State state = 0; state < model->state_count * copies; state++) {
        builder_add_final(context, &builder, state, final_weight(model, state / copies));
        FOR_EACH_ARC(arc, model, state / copies)
            builder_add_arc(context, &builder, state, model->symbols[arc],
                            model->targets[arc] * copies + (State)random_below(&context->random, copies),
                            arc_weight(model, arc));
    }
    return builder_finish(context, &builder, model->machine.alphabet);
}

TEST(a_large_matrix_equation_is_right_and_the_same_on_any_number_of_threads) {
    SCOPED(Automaton) *a = some_pfa(context, 3, 3, false, false);
    SCOPED(Automaton) *b = some_pfa(context, 3, 3, false, false);
    SCOPED(Automaton) *product = automaton_intersect(context, a, b);
    SCOPED(Automaton) *large_a = with_copies(context, a, 171);
    SCOPED(Automaton) *large_b = with_copies(context, b, 173);
    SCOPED_NUMBER Number expected = {0};
    REQUIRE(automaton_mass(context, product, &expected));
    Number actual[2] = {0};
    for (int run = 0; run < 2; run++) {
        bool solved = false;
        context->limits.threads = 1 + run;
        CHECK(pair_matrix_inner(context, large_a, large_b, &actual[run], &solved) && solved);
    }
    CHECK_CLOSE(number_to_double(actual[0]) / number_to_double(expected), 1, 1e-12);
    CHECK(number_to_double(actual[0]) == number_to_double(actual[1]));
}

static Automaton *mixture(Context *context, const Automaton *a, const Automaton *b, Number share) {
    SCOPED_NUMBER Number rest = number_subtract(number_integer(1), share);
    SCOPED(Automaton) *left = automaton_scale(context, a, rest);
    SCOPED(Automaton) *right = automaton_scale(context, b, share);
    return automaton_add(context, left, right);
}

// Mixing a share of b into a moves it by that share of their distance.
TEST(l2_keeps_its_digits_at_any_distance) {
    FOR_EACH_SEED(seed, 8) {
        SCOPED(Automaton) *a = some_pfa(context, (uint32_t[]){3, 12, 21}[seed % 3], 2, false, false);
        SCOPED(Automaton) *b = some_pfa(context, 3, 2, false, false);
        SCOPED_NUMBER Number square = {0};
        REQUIRE(l2_squared(context, of(a), of(b), ANY_LENGTH, &square));
        SCOPED_NUMBER Number share = number_power(number_integer(10), -3 * (int64_t)seed + 2);
        SCOPED(Automaton) *near = mixture(context, a, b, share);
        SCOPED(Automaton) *same = mixture(context, a, a, share);
        SCOPED_NUMBER Number distance = {0};
        l2_distance(context, of(a), of(near), ANY_LENGTH, &distance);
        CHECK_CLOSE(number_to_double(distance), number_to_double(share) * sqrt(number_to_double(square)),
                    1e-9);
        l2_distance(context, of(a), of(same), ANY_LENGTH, &distance);
        CHECK_SHOWN(distance, "0");
    }
}

TEST(normalising_divides_every_weight_by_the_mass) {
    SCOPED(Sample) *words = all_words(context, 2, 4);
    FOR_EACH_SEED(seed, 20) {
        SCOPED(Automaton) *a = some_pfa(context, 3, 2, false, false);
        SCOPED(Automaton) *squared = automaton_intersect(context, a, a);
        SCOPED(Automaton) *normal = automaton_normalize(context, squared);
        SCOPED_NUMBER Number mass = {0};
        REQUIRE(normal && normal->machine.is_stochastic && automaton_mass(context, squared, &mass));
        SCOPED_NUMBERS Number *before = word_weights(context, &squared->machine, words);
        SCOPED_NUMBERS Number *after = word_weights(context, &normal->machine, words);
        for (size_t row = 0; row < words->count; row++) {
            number_scale(&after[row], mass);
            CHECK_NUMBER(after[row], before[row]);
        }
    }
}
