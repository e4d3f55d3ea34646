// Questions about the words of a machine.

#include "lang/value/builtin.h"
#include "runtime/algebra/language.h"
#include "runtime/algebra/words.h"
#include "runtime/infer/score.h"
#include "runtime/measure/equivalence.h"
#include "runtime/model/rewrite.h"

static Value row_value(Context *context, const Sample *sample, size_t row) {
    Word word = sample_word(sample, row);
    return word_value(context, sample->alphabet, word.symbols, word.length);
}

static Sample *every_word(Context *context, const Machine *machine) {
    SCOPED(Automaton) *automaton = expand_keeping_words(context, machine);
    SCOPED(Automaton) *outline = automaton ? automaton_outline(context, automaton) : NULL;
    bool finite = false;
    if (outline && automaton_is_finite(context, outline, &finite) && !finite) {
        fail(context, "this automaton has a cycle, so its words go on without end");
        hint(context, "give a greatest length, as in `words(A, 5)`");
    }
    return finite ? automaton_words(context, outline, SIZE_MAX) : NULL;
}

static Value builtin_words(Call *call) {
    Context *context = call->context;
    const Machine *machine = call->arguments[0].machine;
    SCOPED(Sample) *words = is_given(call, 1)
                                ? machine_words(context, machine, (size_t)call->arguments[1].integer)
                                : every_word(context, machine);
    bool may_cancel = as_automaton(machine) && paths_may_cancel(as_automaton(machine));
    SCOPED_NUMBERS Number *weights = words && may_cancel ? word_weights(context, machine, words) : NULL;
    if (words == NULL || context_failed(context))
        return FAILED;
    Value list = list_value(context);
    for (size_t row = 0; row < words->count; row++)
        if ((weights == NULL || !number_is_zero(weights[row])) &&
            !list_add(context, &list, row_value(context, words, row)))
            break;
    return list;
}

static Value builtin_support(Call *call) {
    if (call->arguments[0].type != VALUE_MACHINE) {
        SCOPED(Sample) *sample = argument_sample(call, 0, NULL);
        return machine_value(sample ? sample_support(call->context, sample) : NULL);
    }
    SCOPED(Automaton) *automaton = expand_keeping_words(call->context, call->arguments[0].machine);
    return machine_value(automaton ? automaton_support(call->context, automaton) : NULL);
}

static Value answer(Call *call, bool (*question)(Context *, const Automaton *, bool *)) {
    SCOPED(Automaton) *automaton = expand_keeping_words(call->context, call->arguments[0].machine);
    bool yes = false;
    return automaton && question(call->context, automaton, &yes) ? boolean_value(yes) : FAILED;
}

static Value builtin_is_empty(Call *call) {
    return answer(call, automaton_is_empty);
}

static Value builtin_is_finite(Call *call) {
    return answer(call, automaton_is_finite);
}

static Value builtin_is_consistent(Call *call) {
    bool consistent = false;
    return machine_is_consistent(call->context, machine_as_written(call->arguments[0].machine), &consistent)
               ? boolean_value(consistent)
               : FAILED;
}

static Value builtin_counterexample(Call *call) {
    SCOPED(Sample) *found =
        machines_counterexample(call->context, call->arguments[0].machine, call->arguments[1].machine);
    if (found == NULL)
        return FAILED;
    return found->count > 0 ? row_value(call->context, found, 0) : NIL;
}

static const Builtin builtins[] = {
    {"words",
     builtin_words,
     {{"A", TAKES_MACHINE}, {"max_length", TAKES_COUNT, OPTIONAL}},
     "The words up to a length: shortest first, then in the alphabet's order. Those of a model are the ones "
     "whose "
     "weight is not 0. A finite language needs no length.",
     "words(regex(\"a* b\"), 3)  #=> [\"b\", \"ab\", \"aab\"]"},
    {"support",
     builtin_support,
     {{"M", TAKES_MACHINE | TAKES_SAMPLE}},
     "The acceptor of the words whose weight is not 0. A sample or a list of words gives its prefix tree, "
     "and a "
     "model that never stops gives all that it can begin with.",
     "support(pfa { start s;  s -a-> s : 1/2;  final s : 1/2 }) == regex(\"a*\")  #=> true\n"
     "to_regex(minimize(support([\"cat\", \"cats\", \"rat\", \"rats\"])))  #=> \"[cr]ats?\""},
    {"is_empty",
     builtin_is_empty,
     {{"A", TAKES_GRAPH}},
     "Whether it has no word at all.",
     "is_empty(regex(\"a+\") & regex(\"b+\"))  #=> true"},
    {"is_finite",
     builtin_is_finite,
     {{"A", TAKES_MACHINE}},
     "Whether it has finitely many words.",
     "[is_finite(regex(\"a{2,9}\")), is_finite(regex(\"a+\"))]  #=> [true, false]"},
    {"is_consistent",
     builtin_is_consistent,
     {{"M", TAKES_MACHINE}},
     "Whether it is a PFA whose every state lies on an accepting path, so that its mass is 1. An acceptor "
     "needs only "
     "the paths, and an HMM only to reach all of its states.",
     "is_consistent(pfa { start p;  p -a-> trap : 1/2;  trap -a-> trap;  final p : 1/2 })  #=> false"},
    {"counterexample",
     builtin_counterexample,
     {{"A", TAKES_MACHINE}, {"B", TAKES_MACHINE}},
     "A shortest word on which two acceptors or two models differ, or nil. It is the first such in the "
     "alphabet's "
     "order. Models that never stop are compared by their prefix probabilities.",
     "counterexample(regex(\"a*\"), regex(\"a?|aaa+\"))  #=> \"aa\""},
};

const Topic languages_topic = {"Words and equality", SECTION_STRUCTURE, BUILTINS(builtins)};
