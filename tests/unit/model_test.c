#include <string.h>

#include "runtime/model/factored.h"
#include "runtime/model/probe.h"
#include "runtime/model/rewrite.h"
#include "tests/unit/machines.h"

TEST(the_kind_follows_from_the_arcs) {
    static const struct {
        WeightKind weights;
        const char *entries, *kind;
    } cases[] = {
        {WEIGHTS_NONE, "start 0; 0 a 1; 0 a 1; final 1", "dfa"},
        {WEIGHTS_NONE, "start 0; 0 _ 1", "nfa"},
        {WEIGHTS_EXACT, "start 0; 0 a 0 1/4; 0 a 0 1/4; 0 a 1 0; final 0 1/2; final 1", "dpfa"},
        {WEIGHTS_EXACT, "start 0; 0 a 1 1/2; 0 a 0 1/2; final 1", "pfa"},
        {WEIGHTS_EXACT, "start 0; 0 a 0 -1; final 0 2", "wfa"},
        {WEIGHTS_EXACT, "start 0; final 0 0.999999", "wfa"},
        {WEIGHTS_FLOAT, "start 0; final 0 0.999999", "dpfa"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        SCOPED(Automaton) *automaton = automaton_from(context, cases[i].weights, 1, cases[i].entries);
        CHECK_TEXT(machine_kind(&automaton->machine), cases[i].kind);
    }
}

TEST(a_broken_promise_names_the_arcs_as_they_were_added) {
    SCOPED(Names) *alphabet = letters(context, 2);
    SCOPED(Builder) builder = {.promise = PROMISE_DFA};
    builder_add_start(context, &builder, 0, number_integer(1));
    builder_add_arc(context, &builder, 1, 1, 0, number_integer(1));
    builder_add_arc(context, &builder, 0, 0, 1, number_integer(1));
    builder_add_arc(context, &builder, 1, 1, 1, number_integer(1));
    CHECK(builder_finish(context, &builder, alphabet) == NULL);
    CHECK(context->error.state == 1 && context->error.arc == 2 && context->error.other_arc == 0);
    CHECK_ERROR("two arcs for b");
}

TEST(a_float_weight_below_any_double_is_kept) {
    SCOPED(Automaton) *automaton =
        automaton_from(context, WEIGHTS_FLOAT, 1, "start 0; 0 a 0 1e-400; final 0");
    CHECK(!automaton->fits_doubles);
    CHECK_CLOSE(number_log(arc_weight(automaton, 0)), -400 * M_LN10, 1e-15);
}

TEST(a_product_expands_to_a_pfa_in_which_a_uniform_factor_says_nothing) {
    SCOPED(Automaton) *uniform =
        automaton_from(context, WEIGHTS_EXACT, 2, "start 0 5; 0 a 0; 0 b 0; final 0");
    SCOPED(Sample) *words = all_words(context, 2, 4);
    FOR_EACH_SEED(seed, 30) {
        SCOPED(Automaton) *pfa = some_pfa(context, 3, 2, seed % 2, false);
        SCOPED(Factored) *product = factored_create(context, (Automaton *[]){uniform, pfa}, 2);
        SCOPED(Automaton) *expanded = machine_expand(context, &product->machine);
        CHECK(expanded->machine.is_stochastic);
        for (size_t row = 0; row < words->count; row++) {
            SCOPED_NUMBER Number actual = weight_by_paths(expanded, sample_word(words, row), false);
            SCOPED_NUMBER Number expected = weight_by_paths(pfa, sample_word(words, row), false);
            CHECK_NUMBER(actual, expected);
        }
    }
}

TEST(a_probe_counts_only_states_that_exist) {
    SCOPED(AutomatonList) factors = {0};
    for (int letter = 'a'; letter < 'a' + 8; letter++) {
        SCOPED(Text) entries = {0};
        text_append(&entries, "start 0; final 0; final 1");
        for (int other = 'a'; other < 'a' + 8; other++)
            text_printf(&entries, "; 0 %c %d; 1 %c 1", other, other == letter, other);
        automaton_list_adopt(context, &factors, automaton_from(context, WEIGHTS_NONE, 8, entries.bytes));
    }
    SCOPED(Factored) *subsets = factored_create(context, factors.items, factors.count);
    size_t count = 0;
    REQUIRE(probe_state_count(context, subsets, 1000, &count));
    CHECK(count > 200 && count <= 256);
}

TEST(expanding_warns_of_a_dead_end_and_stops_at_the_limit) {
    SCOPED(Automaton) *a = automaton_from(context, WEIGHTS_EXACT, 2, "start 0; 0 a 1; 1 a 2; final 2");
    SCOPED(Automaton) *b = automaton_from(context, WEIGHTS_EXACT, 2, "start 0; 0 a 1; 1 b 2; final 2");
    SCOPED(Factored) *product = factored_create(context, (Automaton *[]){a, b}, 2);
    automaton_release(machine_expand(context, &product->machine));
    CHECK(strstr(received_messages(), "1,1 is a dead end") != NULL);
    context->limits.max_states = 1;
    CHECK(machine_expand(context, &product->machine) == NULL);
    CHECK_ERROR("more than 1 states");
}
