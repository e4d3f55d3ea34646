// Sums over all words.

#include "runtime/algebra/sums.h"
#include "lang/builtins/distribution_argument.h"
#include "runtime/algebra/unambiguous.h"
#include "runtime/model/hmm.h"

static bool check_stops(Context *context, const Machine *model, const char *what) {
    if (!model->is_endless)
        return true;
    fail(context, "this model never stops: it has a distribution at each length, and so no %s", what);
    return hint(context, "prefix_prob and the distances with `length:` take endless models");
}

static Value mass_by_state(Context *context, const Machine *model) {
    SCOPED(Automaton) *automaton = machine_expand(context, model);
    SCOPED_NUMBERS Number *arrivals = automaton ? arrival_weights(context, automaton) : NULL;
    Value result = arrivals ? map_value(context) : FAILED;
    for (State state = 0; !is_failed(result) && state < automaton->state_count; state++)
        map_put(
            context, &result, STATE_NAME(automaton, state),
            number_value_taking(context, number_multiply(arrivals[state], final_weight(automaton, state))));
    return result;
}

static Value builtin_mass(Call *call) {
    const Machine *model = call->arguments[0].machine;
    if (model->weighs_prefixes && !check_stops(call->context, model, "total mass"))
        return FAILED;
    warn_if_never_stops(call->context, model);
    if (call->arguments[1].boolean)
        return mass_by_state(call->context, model);
    SCOPED_NUMBER Number mass = {0};
    if (!machine_mass(call->context, model, &mass))
        return FAILED;
    warn_if_beyond_floats(call->context, "the mass", mass);
    return number_value(call->context, mass);
}

static Value builtin_expected_length(Call *call) {
    const Machine *model = call->arguments[0].machine;
    SCOPED(Automaton) *automaton =
        check_stops(call->context, model, "mean length") ? machine_expand(call->context, model) : NULL;
    SCOPED_NUMBER Number length = {0};
    return automaton && expected_length(call->context, automaton, &length)
               ? number_value(call->context, length)
               : FAILED;
}

static Value builtin_lengths(Call *call) {
    const Machine *model = call->arguments[0].machine;
    size_t longest = (size_t)call->arguments[1].integer;
    SCOPED(Automaton) *automaton = check_stops(call->context, model, "probability of a length")
                                       ? machine_expand(call->context, model)
                                       : NULL;
    SCOPED(Automaton) *summed =
        automaton && model->is_acceptor ? automaton_unambiguous(call->context, automaton) : TAKE(automaton);
    SCOPED_NUMBERS Number *weights = summed ? length_weights(call->context, summed, longest) : NULL;
    if (summed && !weights && model->is_acceptor && call->context->error.kind == ERROR_LIMIT) {
        call->context->error.hint[0] = '\0'; // That speaks of floats, which an acceptor cannot have.
        hint(call->context, "ask for fewer lengths");
    }
    return weights ? numbers_list(call->context, weights, longest + 1) : FAILED;
}

static Value builtin_unambiguous(Call *call) {
    SCOPED(Automaton) *acceptor = machine_expand(call->context, call->arguments[0].machine);
    return machine_value(acceptor ? automaton_unambiguous(call->context, acceptor) : NULL);
}

#define LOOP "M = pfa { start s;  s -a-> s : 1/2;  s -b-> t : 1/4;  final s : 1/4, t }\n"

static const Builtin builtins[] = {
    {"mass",
     builtin_mass,
     {{"M", TAKES_MODEL}, {"by_state", TAKES_BOOLEAN, "false"}},
     "The total weight of all words, exact on an exact model. With `by_state: true`, a map of the part that "
     "ends in each state. A sum that diverges is an error.",
     LOOP "mass(M & M)  #=> 1/6\n"
          "mass(M, by_state: true)  #=> {s: 0.5, t: 0.5}"},
    {"expected_length",
     builtin_expected_length,
     {{"M", TAKES_MODEL}},
     "The mean length of a word. If the mass is not 1, the weights are taken in proportion to it.",
     LOOP "expected_length(M)  #=> 1.5"},
    {"lengths",
     builtin_lengths,
     {{"M", TAKES_MACHINE}, {"n", TAKES_COUNT}},
     "A list of the probabilities of the lengths 0 to n. For an acceptor, how many words it has of each "
     "length.",
     LOOP "lengths(M, 2)  #=> [0.25, 0.375, 0.1875]\n"
          "lengths(regex(\"(a|bb)*\"), 6)  #=> [1, 1, 2, 3, 5, 8, 13]"},
    {"_unambiguous",
     builtin_unambiguous,
     {{"L", TAKES_ACCEPTOR}},
     "An equal acceptor with one path for each word."},
};

const Topic sums_topic = {"Sums over all words", SECTION_PROBABILITIES, BUILTINS(builtins)};
