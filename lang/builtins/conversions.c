// From one kind of model to another.

#include "runtime/algebra/conversions.h"
#include "lang/eval/library.h"
#include "lang/eval/machine_operators.h"
#include "lang/value/builtin.h"
#include "runtime/algebra/combine.h"
#include "runtime/algebra/epsilon.h"
#include "runtime/algebra/normalize.h"
#include "runtime/algebra/trim.h"
#include "runtime/model/rewrite.h"

static bool check_has_whole_words(Context *context, const Machine *model) {
    return !model->is_endless ||
           fail(context, "this model never stops, so it has no whole words to share the probability among");
}

// An acceptor becomes a model in which each of its arcs and stops weighs 1.
static Automaton *weighted(Context *context, const Machine *machine) {
    SCOPED(Automaton) *automaton = machine_expand(context, machine);
    if (automaton == NULL || !machine->is_acceptor)
        return TAKE(automaton);
    SCOPED(Automaton) *trimmed = automaton_trim(context, automaton);
    return trimmed ? automaton_with_weights(context, trimmed, WEIGHTS_EXACT) : NULL;
}

static Value builtin_normalize(Call *call) {
    const Machine *machine = call->arguments[0].machine;
    bool local = call->arguments[1].boolean;
    if (machine->is_acceptor && !local) {
        fail(call->context, "an acceptor has no weights to normalise");
        return HINT(
            call->context,
            "with `local: true`, each state shares its probability equally among its arcs and stopping");
    }
    const Hmm *hmm = as_hmm(machine);
    if (local && hmm && !hmm->joint && (hmm->is_chain || !is_plain_hmm(hmm)))
        return library_call(call->interpreter, "_normalize_hmm", call->arguments, 1);
    SCOPED(Automaton) *model =
        local || check_has_whole_words(call->context, machine) ? weighted(call->context, machine) : NULL;
    return model ? machine_value(local ? apply_as_written(call->context, automaton_normalize_rows, model)
                                       : automaton_normalize(call->context, model))
                 : FAILED;
}

static Value builtin_given(Call *call) {
    Context *context = call->context;
    SCOPED(Automaton) *model = NULL;
    SCOPED(Automaton) *language = NULL;
    if (!check_has_whole_words(context, call->arguments[0].machine) ||
        !expand_both(context, call->arguments[0].machine, call->arguments[1].machine, &model, &language))
        return FAILED;
    warn_if_spelled_apart(context, call->arguments[0].machine, call->arguments[1].machine);
    SCOPED(Automaton) *kept = automaton_intersect(context, model, language);
    SCOPED(Automaton) *trimmed = kept ? automaton_trim(context, kept) : NULL;
    if (trimmed && trimmed->state_count == 0)
        return FAIL(context,
                    "the model gives that language probability 0, so it cannot be conditioned on it");
    return trimmed ? machine_value(automaton_normalize(context, trimmed)) : FAILED;
}

static Value builtin_pfa(Call *call) {
    return machine_value(pfa_from_machine(call->context, call->arguments[0].machine));
}

static Value builtin_hmmt(Call *call) {
    return machine_value(hmm_from_machine(call->context, call->arguments[0].machine, true));
}

static const Builtin builtins[] = {
    {"normalize",
     builtin_normalize,
     {{"M", TAKES_MACHINE}, {"local", TAKES_BOOLEAN, "false"}},
     "The PFA that gives each word its weight over the mass. With `local: true` each state's weights are "
     "rescaled on their own instead, and an acceptor is taken to have equal weights. A chain then stays a "
     "chain, and an HMM stays one if it is unnormalized or has final or silent states.",
     "W = wfa { start s;  s -a-> s : 1/2;  final s : 3 }\n"
     "prob(normalize(W), \"a\")  #=> 0.25\n"
     "prob(normalize(W, local: true), \"a\")  #=> 6/49"},
    {"given",
     builtin_given,
     {{"M", TAKES_MODEL}, {"L", TAKES_ACCEPTOR}},
     "The model conditioned on its word being in the language, as a PFA.",
     "M = pfa { start s;  s -a-> s : 1/2;  final s : 1/2 }\n"
     "Even = dfa { start 0;  0 -a-> 1;  1 -a-> 0;  final 0 }\n"
     "prob(given(M, Even), \"aa\")  #=> 0.1875"},
    {"pfa",
     builtin_pfa,
     {{"M", TAKES_MODEL}},
     "The model as an explicit PFA. That of an HMM never stops.",
     "H = hmm { start s;  s -> s;  s emits a : 0.3, b : 0.7 }\n"
     "prefix_prob(pfa(H), \"ab\")  #=> 0.21"},
    {"hmmt",
     builtin_hmmt,
     {{"M", TAKES_MODEL}},
     "An HMM or a PFA as an HMM that emits on its transitions.",
     "P = pfa { start s;  s -a-> s : 0.3;  s -b-> s : 0.7 }\n"
     "prob(hmmt(P), \"ab\")  #=> 0.21"},
};

const Topic conversions_topic = {"Normalising and converting", SECTION_STRUCTURE, BUILTINS(builtins)};
