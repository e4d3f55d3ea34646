#include "runtime/infer/top.h"

#include <string.h>

#include "runtime/algebra/combine.h"
#include "runtime/measure/distribution.h"
#include "runtime/model/rewrite.h"
#include "tests/unit/machines.h"

static bool same_word(Word a, Word b) {
    return a.length == b.length &&
           (a.length == 0 || memcmp(a.symbols, b.symbols, a.length * sizeof(Symbol)) == 0);
}

// The words are in the order that ties must have, so the first of the heaviest is the next. A result that is
// longer than any of them must only weigh more.
static void check_against(Context *context, const Machine *model, const Sample *words, size_t length) {
    enum { COUNT = 12 };
    SCOPED(Sample) *top = top_words(context, model, COUNT, length);
    REQUIRE(top != NULL);
    SCOPED_NUMBERS Number *weights = distribution_weights(context, (Distribution){.model = model}, words);
    for (size_t row = 0; length != ANY_LENGTH && row < words->count; row++)
        if (sample_word(words, row).length != length)
            number_release(&weights[row]);
    for (size_t rank = 0; rank < COUNT; rank++) {
        size_t best = 0;
        for (size_t row = 1; row < words->count; row++)
            best = number_compare(weights[row], weights[best]) > 0 ? row : best;
        if (rank >= top->count) {
            CHECK(number_sign(weights[best]) <= 0);
        } else if (sample_word(top, rank).length > sample_word(words, words->count - 1).length) {
            CHECK(number_compare(sample_weight(top, rank), weights[best]) > 0);
        } else {
            CHECK(same_word(sample_word(top, rank), sample_word(words, best)));
            CHECK_NUMBER(sample_weight(top, rank), weights[best]);
            number_release(&weights[best]);
        }
    }
}

TEST(the_likeliest_words_are_those_of_a_full_listing) {
    SCOPED(Sample) *words = all_words(context, 2, 8);
    context->limits.threads = 1;
    FOR_EACH_SEED(seed, 24) {
        SCOPED(Automaton) *model = some_pfa(context, 1 + seed % 4, 2, seed % 3 == 0, false);
        SCOPED(Automaton) *endless = some_pfa(context, 3, 2, seed % 3 == 0, true);
        check_against(context, &model->machine, words, ANY_LENGTH);
        check_against(context, &model->machine, words, seed % 7);
        check_against(context, &endless->machine, words, seed % 7);
    }
}

TEST(negative_weights_do_not_hide_a_word) {
    SCOPED(Sample) *words = all_words(context, 2, 8);
    FOR_EACH_SEED(seed, 10) {
        SCOPED(Automaton) *a = some_pfa(context, 2, 2, false, false);
        SCOPED(Automaton) *b = some_pfa(context, 2, 2, true, false);
        SCOPED(Automaton) *half = automaton_scale(context, b, number_ratio(1, 2));
        SCOPED(Automaton) *difference = automaton_subtract(context, a, half);
        check_against(context, &difference->machine, words, ANY_LENGTH);
    }
}

TEST(a_product_is_searched_with_and_without_expanding_it) {
    SCOPED(Sample) *words = all_words(context, 2, 8);
    FOR_EACH_SEED(seed, 10) {
        SCOPED(Automaton) *a = some_pfa(context, 3, 2, true, false);
        SCOPED(Automaton) *b = some_pfa(context, 3, 2, seed & 1, false);
        SCOPED(Machine) *product = coemission_product(context, &a->machine, &b->machine);
        context->limits.max_states = seed & 2 ? 4 : DEFAULT_MAX_STATES;
        check_against(context, product, words, ANY_LENGTH);
        context->limits.max_states = DEFAULT_MAX_STATES;
    }
}

TEST(a_vast_tie_is_broken_without_listing_it) {
    for (WeightKind weights = WEIGHTS_EXACT; weights <= WEIGHTS_FLOAT; weights++) {
        SCOPED(Automaton) *model =
            automaton_from(context, weights, 3, "start 0; 0 a 0 1/3; 0 b 0 1/3; 0 c 0 1/3");
        SCOPED(Sample) *top = top_words(context, &model->machine, 2, 30);
        REQUIRE(top && top->count == 2);
        CHECK_TEXT(word_brief(top->alphabet, sample_word(top, 1)).text, "\"aaaaaaaaaaaaaaaaaaaaaaaaaaaaab\"");
    }
}

TEST(weights_that_grow_have_no_top) {
    SCOPED(Automaton) *model = automaton_from(context, WEIGHTS_FLOAT, 1, "start 0; 0 a 0 2; final 0");
    CHECK(top_words(context, &model->machine, 1, ANY_LENGTH) == NULL);
    CHECK_ERROR("grow with their length");
}
