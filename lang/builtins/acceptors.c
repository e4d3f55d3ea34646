// Regular expressions, and the operations that make one automaton of another.

#include "lang/eval/library.h"
#include "lang/eval/machine_operators.h"
#include "runtime/algebra/complement.h"
#include "runtime/algebra/determinize.h"
#include "runtime/algebra/epsilon.h"
#include "runtime/algebra/language.h"
#include "runtime/algebra/minimize.h"
#include "runtime/algebra/reduce.h"
#include "runtime/algebra/regex/regex.h"
#include "runtime/algebra/regular.h"

// Applies the operation to the first argument, written out as an explicit automaton. An operation may give
// that back unchanged, so a model first loses its ε-transitions.
static Value transform(Call *call, Automaton *(*operation)(Context *, const Automaton *)) {
    const Machine *machine = call->arguments[0].machine;
    SCOPED(Automaton) *automaton =
        machine->with_epsilon ? automaton_remove_epsilon(call->context, as_automaton(machine->with_epsilon))
                              : machine_expand(call->context, machine);
    return machine_value(automaton ? operation(call->context, automaton) : NULL);
}

static Value transform_as_written(Call *call, Automaton *(*operation)(Context *, const Automaton *)) {
    SCOPED(Automaton) *automaton = machine_expand(call->context, call->arguments[0].machine);
    return machine_value(automaton ? apply_as_written(call->context, operation, automaton) : NULL);
}

static const char *const dialects[] = {"usual", "textbook", NULL};
static const char *const constructions[] = {"compact", "thompson", NULL};

static Value builtin_regex(Call *call) {
    SCOPED(Names) *alphabet = is_given(call, 1) ? argument_alphabet(call, 1) : NULL;
    if (is_given(call, 1) && alphabet == NULL)
        return FAILED;
    const String *text = call->arguments[0].string;
    RegexOptions options = {alphabet, argument_choice(call, 2, dialects) == 1,
                            argument_choice(call, 3, constructions) == 1};
    options.is_generated = text->origin == (options.is_textbook ? TEXT_TEXTBOOK_REGEX : TEXT_USUAL_REGEX);
    Automaton *acceptor = automaton_from_regex(call->context, text->text, text->length, options);
    return acceptor ? machine_value(acceptor) : blame(call, 0);
}

static Value builtin_to_regex(Call *call) {
    SCOPED(Automaton) *acceptor = machine_expand(call->context, call->arguments[0].machine);
    SCOPED(Text) text = {0};
    bool is_textbook = argument_choice(call, 1, dialects) == 1;
    if (acceptor == NULL || !automaton_append_regex(call->context, &text, acceptor, is_textbook))
        return FAILED;
    Value written = text_value(call->context, &text);
    if (!is_failed(written))
        written.string->origin = is_textbook ? TEXT_TEXTBOOK_REGEX : TEXT_USUAL_REGEX;
    return written;
}

// As transform(), and then with a dead state of that name if the second argument asks for one.
static Value transform_to_dfa(Call *call, Automaton *(*operation)(Context *, const Automaton *),
                              const char *dead) {
    if (!call->arguments[1].boolean)
        return transform(call, operation);
    if (!call->arguments[0].machine->is_acceptor || is_transducer(call->arguments[0].machine)) {
        fail(call->context, "only an acceptor can be completed, since a model has no arcs of weight 0");
        hint(call->context, "support(M) is the acceptor of its words");
        return blame(call, 1);
    }
    SCOPED(Value) dfa = transform(call, operation);
    return machine_value(
        is_failed(dfa) ? NULL : automaton_complete_as(call->context, as_automaton(dfa.machine), dead));
}

static Value builtin_determinize(Call *call) {
    const Machine *machine = call->arguments[0].machine;
    if (!machine->is_acceptor && !machine->is_deterministic && !call->arguments[1].boolean) {
        SCOPED(Value) plain = transform(call, automaton_prune);
        Value found =
            is_failed(plain) ? FAILED : library_call(call->interpreter, "_determinize_model", &plain, 1);
        if (!is_nil(found))
            return found;
    }
    return transform_to_dfa(call, automaton_determinize,
                            call->arguments[0].machine->is_deterministic ? "sink" : "∅");
}

static Value builtin_remove_epsilon(Call *call) {
    return transform_as_written(call, automaton_remove_epsilon);
}

static Value builtin_minimize(Call *call) {
    return transform_to_dfa(call, automaton_minimize, "sink");
}

static Value builtin_complete(Call *call) {
    return transform(call, automaton_complete);
}

static Value builtin_trim(Call *call) {
    return transform_as_written(call, automaton_prune);
}

static Value builtin_reverse(Call *call) {
    return transform_as_written(call, automaton_reverse);
}

static Value builtin_star(Call *call) {
    return transform(call, automaton_star);
}

static Value builtin_reduce(Call *call) {
    return transform(call, automaton_reduce);
}

static Value builtin_concat(Call *call) {
    if (!check_same_tapes(call->context, "concat", call->arguments[0].machine, call->arguments[1].machine))
        return FAILED;
    SCOPED(Automaton) *first = machine_expand(call->context, call->arguments[0].machine);
    SCOPED(Automaton) *second = first ? machine_expand(call->context, call->arguments[1].machine) : NULL;
    return machine_value(second ? automaton_concatenate(call->context, first, second) : NULL);
}

static const Builtin builtins[] = {
    {"regex",
     builtin_regex,
     {{"text", TAKES_STRING},
      {"alphabet", TAKES_ALPHABET, OPTIONAL},
      {"dialect", TAKES_STRING, "\"usual\"", dialects},
      {"construction", TAKES_STRING, "\"compact\"", constructions}},
     "The acceptor of a regular expression. It knows | * + ? ( ) {m,n} [a-z] [^a] . and ε. Spaces only "
     "separate "
     "symbols, double quotes make one symbol of several characters, and a backslash makes a character plain. "
     "With `alphabet:` symbols are read by longest match; the dot and [^ ] need it. "
     "With `dialect: \"textbook\"`, + and ∪ are union, · is sequence, ⁺ or ^+ one or more, and Σ any symbol. "
     "`construction: \"thompson\"` gives that NFA, with all its ε-transitions.",
     "words(regex(\"a (b|c){1,2}\"), 2)  #=> [\"ab\", \"ac\"]\n"
     "words(regex(\"[^a] a\", alphabet: [\"a\", \"ts\"]))  #=> [\"ts a\"]\n"
     "regex(\"(0+1)*01\", dialect: \"textbook\") == regex(\"[01]*01\")  #=> true"},
    {"to_regex",
     builtin_to_regex,
     {{"L", TAKES_ACCEPTOR}, {"dialect", TAKES_STRING, "\"usual\"", dialects}},
     "A regular expression for the language, which `regex` reads back in the same dialect.",
     "to_regex(dfa { start p;  p -a-> q;  q -b,c-> q;  final q })  #=> \"a[bc]*\"\n"
     "to_regex(regex(\"a[bc]*\"), dialect: \"textbook\")  #=> \"a(b+c)*\""},
    {"remove_epsilon",
     builtin_remove_epsilon,
     {{"A", TAKES_GRAPH}},
     "An equal automaton with the same states and no ε-transition. Weights are summed over all ε-paths, "
     "cycles included.",
     "E = pfa { start p;  p -> p : 1/2;  p -a-> q : 1/2;  final q }\n"
     "arcs(remove_epsilon(E))  #=> [[\"p\", \"a\", \"q\", 1]]"},
    {"determinize",
     builtin_determinize,
     {{"L", TAKES_GRAPH}, {"complete", TAKES_BOOLEAN, "false"}},
     "An equal DFA, by the subset construction. The states of a small one are named after their sets. With "
     "`complete: true` the empty set is a state too, if it is reached. A model gets Mohri's weighted "
     "construction, if "
     "that ends. A transducer becomes deterministic in its pairs.",
     "states(determinize(nfa { start p;  p -a-> p;  p -a-> q;  final q }))  #=> [\"{p}\", \"{p,q}\"]"},
    {"minimize",
     builtin_minimize,
     {{"A", TAKES_GRAPH}, {"complete", TAKES_BOOLEAN, "false"}},
     "The smallest DFA of an acceptor, with no dead state unless `complete: true` asks for every arc. It "
     "also merges the equal states of a "
     "deterministic model.",
     "len(states(minimize(regex(\"[ab]* a [ab]{3}\"))))  #=> 16"},
    {"complete",
     builtin_complete,
     {{"L", TAKES_ACCEPTOR}},
     "An equal DFA with an arc for every state and symbol. Those that were missing lead to a new state.",
     "states(complete(dfa { start p;  p -a-> q;  final q }))  #=> [\"p\", \"q\", \"sink\"]"},
    {"trim",
     builtin_trim,
     {{"A", TAKES_GRAPH}},
     "Only the states that lie on an accepting path. A model that never stops keeps those that it can reach.",
     "states(trim(dfa { start p;  p -a-> q;  p -b-> dead;  final q }))  #=> [\"p\", \"q\"]"},
    {"_reverse_automaton", builtin_reverse, {{"A", TAKES_GRAPH}}, "What reverse gives for an automaton."},
    {"concat",
     builtin_concat,
     {{"A", TAKES_GRAPH}, {"B", TAKES_GRAPH}},
     "A word of A followed by a word of B. Weights multiply, and add up over the ways to cut a word.",
     "words(concat(regex(\"a|b\"), regex(\"c?\")))  #=> [\"a\", \"b\", \"ac\", \"bc\"]"},
    {"star",
     builtin_star,
     {{"A", TAKES_GRAPH}},
     "Any number of words of A in a row. Weights multiply, and add up over the ways to cut a word.",
     "words(star(regex(\"ab\")), 4)  #=> [\"\", \"ab\", \"abab\"]"},
    {"reduce",
     builtin_reduce,
     {{"M", TAKES_MODEL}},
     "An equal weighted automaton with the fewest states. Its weights may be negative.",
     "M = pfa { start s;  s -a-> s : 1/2;  final s : 1/2 }\n"
     "len(states(reduce(0.3 * M + 0.7 * M)))  #=> 1"},
};

const Topic acceptors_topic = {"Regular expressions and operations", SECTION_STRUCTURE, BUILTINS(builtins)};
