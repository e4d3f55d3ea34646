#include "runtime/formats/pictures/dot.h"
#include "runtime/formats/pictures/excerpt.h"
#include "runtime/infer/paths.h"
#include "runtime/model/factored.h"
#include "tests/unit/machines.h"

static Factored *some_product(Context *context) {
    SCOPED(Automaton) *first = some_pfa(context, 3, 2, false, false);
    SCOPED(Automaton) *second = some_pfa(context, 2, 2, false, false);
    return factored_create(context, (Automaton *[]){first, second}, 2);
}

TEST(the_route_through_a_product_is_the_best_path_of_its_expansion) {
    SCOPED(Sample) *words = all_words(context, 2, 4);
    FOR_EACH_SEED(seed, 20) {
        SCOPED(Factored) *product = some_product(context);
        SCOPED(Automaton) *expanded = machine_expand(context, AS_MACHINE(product));
        for (size_t row = 0; row < words->count; row++) {
            SCOPED(Route) route = {0};
            SCOPED(Paths) best = {0};
            REQUIRE(find_route(context, AS_MACHINE(product), sample_word(words, row), &route));
            REQUIRE(viterbi(context, AS_MACHINE(expanded), sample_word(words, row), true, &best));
            CHECK((route.end == ROUTE_COMPLETE) == (best.ends.count == 1));
            if (best.ends.count == 1)
                CHECK_NUMBER(route.weight, best.weights.items[0]);
        }
    }
}

static size_t count_reached(const Excerpt *excerpt, bool *reached) {
    size_t count = 0;
    for (size_t i = 0; i < excerpt->states.count; i++)
        reached[i] = !number_is_zero(excerpt->states.items[i].start);
    for (size_t round = 0; round < excerpt->states.count; round++)
        for (size_t i = 0; i < excerpt->arrows.count; i++)
            reached[excerpt->arrows.items[i].target] |= reached[excerpt->arrows.items[i].source];
    for (size_t i = 0; i < excerpt->states.count; i++)
        count += reached[i];
    return count;
}

TEST(an_excerpt_hangs_together_with_as_few_arrows_as_states) {
    enum { KEPT = 6 };
    FOR_EACH_SEED(seed, 30) {
        SCOPED(Automaton) *model = some_pfa(context, 20, 3, false, false);
        SCOPED(Excerpt) excerpt = {0};
        REQUIRE(make_excerpt(context, AS_MACHINE(model), (ExcerptOptions){KEPT, KEPT, KEPT}, &excerpt));
        REQUIRE(excerpt.states.count == KEPT);
        bool reached[KEPT] = {0};
        CHECK(excerpt.lacks_states && excerpt.arrows.count <= KEPT);
        CHECK(count_reached(&excerpt, reached) == KEPT);
    }
}

// In safe mode TikZ is laid out with no other program.
TEST(drawing_survives_the_failure_of_each_allocation) {
    SCOPED(Factored) *product = some_product(context);
    Word word = {(Symbol[]){0, 1}, 2};
    DiagramOptions options = {2, &word, product->machine.alphabet};
    context->limits.safe = true;
    long successes = 0;
    for (bool drawn = false; !drawn; successes++) {
        SCOPED(Diagram) diagram = {0};
        SCOPED(Text) text = {0};
        memory_fail_after(successes);
        drawn = make_diagram(context, AS_MACHINE(product), options, &diagram) &&
                render_diagram(context, &diagram, FORMAT_DOT, &text) &&
                render_diagram(context, &diagram, FORMAT_TIKZ, &text);
        memory_fail_after(-1);
        if (!drawn)
            REQUIRE(CHECK_ERROR("memory"));
    }
    CHECK(successes > 20);
}
