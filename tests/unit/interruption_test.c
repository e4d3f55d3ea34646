// Ctrl-C at any check, or a failure of any allocation, gives that error or the right answer, and leaks
// nothing.

#include "runtime/algebra/combine.h"
#include "runtime/algebra/complement.h"
#include "runtime/algebra/minimize.h"
#include "runtime/algebra/normalize.h"
#include "runtime/algebra/reduce.h"
#include "runtime/algebra/regular.h"
#include "runtime/algebra/sums.h"
#include "runtime/measure/distance.h"
#include "runtime/measure/equivalence.h"
#include "runtime/measure/l2.h"
#include "tests/unit/machines.h"

typedef struct {
    Automaton *a, *b, *dpfa, *nfa;
} Inputs;

// Each gives a number that depends on its whole answer.
typedef bool (*Operation)(Context *context, const Inputs *inputs, Number *answer);

static bool mass_of(Context *context, Automaton *owned, Number *answer) {
    SCOPED(Automaton) *model = owned;
    if (model == NULL || !automaton_mass(context, model, answer))
        return false;
    number_increase(answer, number_integer(model->state_count));
    return true;
}

static bool intersecting(Context *context, const Inputs *in, Number *answer) {
    SCOPED(Automaton) *product = automaton_intersect(context, in->a, in->b);
    return product && mass_of(context, automaton_difference(context, product, in->nfa), answer);
}

static bool expanding(Context *context, const Inputs *in, Number *answer) {
    SCOPED(Machine) *product = coemission_product(context, &in->a->machine, &in->dpfa->machine);
    SCOPED(Automaton) *expanded = product ? machine_expand(context, product) : NULL;
    return expanded && expected_length(context, expanded, answer);
}

static bool minimizing(Context *context, const Inputs *in, Number *answer) {
    SCOPED(Automaton) *kept = automaton_intersect(context, in->dpfa, in->nfa);
    SCOPED(Automaton) *pfa = kept ? automaton_normalize(context, kept) : NULL;
    SCOPED(Automaton) *smallest = pfa ? automaton_minimize(context, pfa) : NULL;
    return smallest && mass_of(context, automaton_intersect(context, smallest, in->dpfa), answer);
}

static bool reducing(Context *context, const Inputs *in, Number *answer) {
    SCOPED(Automaton) *joined = automaton_concatenate(context, in->a, in->b);
    SCOPED(Automaton) *sum = joined ? automaton_add(context, joined, in->a) : NULL;
    SCOPED(Automaton) *reduced = sum ? automaton_reduce(context, sum) : NULL;
    bool equal = false;
    if (reduced == NULL || !machines_equal(context, &reduced->machine, &sum->machine, &equal))
        return false;
    return mass_of(context, automaton_scale(context, reduced, number_integer(equal)), answer);
}

static bool measure(Context *context, const Automaton *a, const Automaton *b, Measure kind, size_t length,
                    Number *answer) {
    Estimate estimate = {0};
    bool measured = measure_distance(context, (Distribution){&a->machine}, (Distribution){&b->machine},
                                     (DistanceOptions){"it", kind, length, DEFAULT_TOLERANCE}, &estimate);
    number_increase(answer, estimate.value);
    return measured;
}

static bool measuring(Context *context, const Inputs *in, Number *answer) {
    return l2_distance(context, (Distribution){&in->a->machine}, (Distribution){&in->b->machine}, ANY_LENGTH,
                       answer) &&
           measure(context, in->a, in->dpfa, (Measure){MEASURE_LP, 4}, ANY_LENGTH, answer) &&
           measure(context, in->a, in->dpfa, (Measure){MEASURE_CROSS_ENTROPY}, ANY_LENGTH, answer) &&
           measure(context, in->a, in->b, (Measure){MEASURE_L1}, 3, answer);
}

// Gives how many chances there were to go wrong, if none was taken.
static long disturb(Context *context, Operation operation, const Inputs *inputs, bool interrupts, long step,
                    Number *answer) {
    long (*countdown)(long) = interrupts ? alarm_interrupt_after : memory_fail_after;
    size_t before = memory_in_use();
    SCOPED_NUMBER Number result = {0};
    countdown(step);
    bool answered = operation(context, inputs, &result) && keep_going(context);
    long left = countdown(-1);
    alarm_clear();
    Number rounded = number_to_float(result);
    number_release(&result);
    number_release((Number *)&inputs->a->machine.own_inner);
    number_release((Number *)&inputs->b->machine.own_inner);
    CHECK(memory_in_use() == before && answered != context_failed(context));
    if (!answered)
        CHECK_ERROR(interrupts ? "interrupted" : "out of memory");
    else if (left >= 0)
        *answer = rounded;
    else
        CHECK_CLOSE(number_to_double(rounded), number_to_double(*answer), DEFAULT_TOLERANCE);
    CHECK(!interrupts || answered == (left >= 0));
    return step - left;
}

static void disturb_everywhere(Context *context, Operation operation, WeightKind weights) {
    enum { MAX_TRIALS = 1000 };
    SCOPED(Automaton) *a = automaton_from(
        context, weights, 2, "start 0; 0 a 0 1/7; 0 a 1 2/7; 0 b 1 3/7; 1 b 0 1/3; final 0 1/7; final 1 2/3");
    SCOPED(Automaton) *b = automaton_from(
        context, weights, 2,
        "start 0; 0 a 1 1/2; 0 b 0 1/4; 0 b 1 1/4; 1 a 0 1e-20; final 1 0.99999999999999999999");
    SCOPED(Automaton) *dpfa =
        automaton_from(context, weights, 2, "start 0; 0 a 0 1/5; 0 b 0 2/5; final 0 2/5");
    SCOPED(Automaton) *nfa =
        automaton_from(context, WEIGHTS_NONE, 2, "start 0; 0 a 0; 0 b 0; 0 a 1; 1 _ 2; 1 b 2; final 2");
    Inputs inputs = {a, b, dpfa, nfa};
    for (int interrupts = 0; interrupts < 2; interrupts++) {
        Number answer = {0};
        long probabilities = disturb(context, operation, &inputs, interrupts, INT32_MAX, &answer);
        CHECK(probabilities > 0 && number_sign(answer) > 0);
        for (long step = 0; step < probabilities; step += 1 + probabilities / MAX_TRIALS)
            disturb(context, operation, &inputs, interrupts, step, &answer);
    }
}

TEST(products_sums_and_distances_can_stop_anywhere) {
    static const Operation operations[] = {intersecting, expanding, minimizing, reducing, measuring};
    for (size_t i = 0; i < COUNT_OF(operations); i++) {
        disturb_everywhere(context, operations[i], WEIGHTS_EXACT);
        disturb_everywhere(context, operations[i], WEIGHTS_FLOAT);
    }
}
