#include "lang/show/explain/narrators.h"

const Observer deaf_narrator = {0};

static const Observer operators = {
    .reached = narrate_reach, .intersected = narrate_intersection, .multiplied = narrate_product};
static const Observer weights = {.forward = narrate_forward,
                                 .summed = narrate_sum,
                                 .rescaled = narrate_step_rescaling,
                                 .chained = narrate_chain};
static const Observer trellises = {.forward = narrate_forward,
                                   .backward = narrate_backward,
                                   .viterbi = narrate_viterbi,
                                   .reached = narrate_reach};
static const Observer sums = {.intersected = narrate_intersection, .solved = narrate_system};
static const Observer distances = {
    .solved = narrate_system, .term_started = narrate_term, .squared = narrate_square};
static const Observer acceptors = {.determinized = narrate_subsets,
                                   .refining = narrate_refining,
                                   .split = narrate_split,
                                   .refined = narrate_classes};
static const Observer learners = {.counted = narrate_counts,
                                  .fitted = narrate_fit,
                                  .reestimated = narrate_reestimation,
                                  .taken_up = narrate_candidate,
                                  .tested = narrate_test,
                                  .settled = narrate_decision};

const Observer *narrator_for(const char *builtin) {
    static const struct {
        const char *builtin;
        const Observer *narrator;
    } narrators[] = {
        {"prob", &weights},       {"logprob", &weights},    {"prefix_prob", &weights},
        {"forward", &trellises},  {"backward", &trellises}, {"viterbi", &trellises},
        {"mass", &sums},          {"inner", &sums},         {"l2", &distances},
        {"l2sq", &distances},     {"learn", &learners},     {"determinize", &acceptors},
        {"minimize", &acceptors},
    };
    for (size_t i = 0; builtin && i < COUNT_OF(narrators); i++)
        if (strcmp(builtin, narrators[i].builtin) == 0)
            return narrators[i].narrator;
    return builtin ? &deaf_narrator : &operators;
}

void say_states(Working *working, const Automaton *automaton, const State *states, size_t count) {
    say_part(working, count > 0 ? "{" : "∅");
    size_t shown = working_shown(working, count, MAX_MEMBERS);
    for (size_t i = 0; i < shown; i++)
        say_part(working, i > 0 ? ", %s" : "%s", STATE_NAME(automaton, states[i]));
    if (count > shown)
        say_part(working, ", … %z more", count - shown);
    say_part(working, count > 0 ? "}" : "");
}
