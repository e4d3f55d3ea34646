#include "tests/unit/learning.h"

#include "runtime/algebra/sums.h"
#include "runtime/measure/l2.h"

Automaton *three_state_target(Context *context) {
    return automaton_from(context, WEIGHTS_FLOAT, 2,
                          "start 0; 0 a 1 0.6; 0 b 0 0.3; 1 a 2 0.2; 1 b 0 0.7; 2 a 2 0.3; 2 b 1 0.2; "
                          "final 0 0.1; final 1 0.1; final 2 0.5");
}

double distance_between(Context *context, const Machine *a, const Machine *b) {
    Number distance = {0};
    bool is_known =
        a && b &&
        l2_distance(context, (Distribution){.model = a}, (Distribution){.model = b}, ANY_LENGTH, &distance);
    return is_known ? number_to_double(distance) : INFINITY;
}

double mass_as_double(Context *context, const Machine *model) {
    SCOPED(Automaton) *expanded = model ? machine_expand(context, model) : NULL;
    SCOPED_NUMBER Number mass = {0};
    return expanded && automaton_mass(context, expanded, &mass) ? number_to_double(mass) : NAN;
}

void check_every_allocation(Context *context, Machine *(*attempt)(Context *context, const void *data),
                            const void *data) {
    for (long successes = 0;; successes++) {
        memory_fail_after(successes);
        SCOPED(Machine) *result = attempt(context, data);
        memory_fail_after(-1);
        if (result) {
            CHECK(successes > 0);
            return;
        }
        REQUIRE(CHECK_ERROR("memory"));
    }
}
