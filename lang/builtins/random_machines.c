// Random automata and HMMs.

#include "lang/eval/interpreter.h"
#include "lang/value/builtin.h"
#include "runtime/algebra/random_machine.h"

enum { LETTER_COUNT = 26 };

// Unless asked otherwise, a nondeterministic PFA has about this many arcs for a state and symbol.
static const double USUAL_TARGETS = 2;

// A count stands for the first letters, or for numbers if those are too few.
static Names *symbols_of(Call *call, int index) {
    if (call->arguments[index].type != VALUE_INTEGER)
        return argument_alphabet(call, index);
    size_t count = (size_t)call->arguments[index].integer;
    if (count > call->context->limits.max_states) {
        fail_limit(call->context, "an alphabet cannot have more than %zu symbols",
                   call->context->limits.max_states);
        return NULL;
    }
    if (count > LETTER_COUNT)
        return names_numbered(call->context, count);
    SCOPED(Names) *letters = names_create(call->context);
    for (size_t i = 0; letters && i < count; i++)
        if (names_add(call->context, letters, &(char){(char)('a' + i)}, 1) == NO_INDEX)
            return NULL;
    return TAKE(letters);
}

static Value builtin_random_pfa(Call *call) {
    SCOPED(Names) *alphabet = symbols_of(call, 1);
    RandomShape shape = {(size_t)call->arguments[0].integer, alphabet, call->arguments[2].boolean,
                         call->arguments[4].boolean};
    shape.density = argument_double(
        call, 3, shape.deterministic ? 1 : fmin(1, USUAL_TARGETS / (double)shape.state_count));
    Random random = argument_random(call, 5);
    return machine_value(alphabet ? random_pfa(call->context, shape, &random) : NULL);
}

static Value builtin_random_dfa(Call *call) {
    SCOPED(Names) *alphabet = symbols_of(call, 1);
    RandomShape shape = {(size_t)call->arguments[0].integer, alphabet,
                         .density = value_double(call->arguments[2])};
    Random random = argument_random(call, 3);
    return machine_value(alphabet ? random_dfa(call->context, shape, &random) : NULL);
}

static Value builtin_random_hmm(Call *call) {
    SCOPED(Names) *alphabet = symbols_of(call, 1);
    RandomShape shape = {(size_t)call->arguments[0].integer, alphabet, .exact = call->arguments[3].boolean,
                         .density = value_double(call->arguments[2])};
    Random random = argument_random(call, 4);
    return machine_value(alphabet ? random_hmm(call->context, shape, &random) : NULL);
}

static Value builtin_with_seed(Call *call) {
    Random own = argument_random(call, 0);
    Random outer = call->context->random;
    call->context->random = own;
    Value result = call_function(call->interpreter, call->arguments[1], NULL, 0);
    call->context->random = outer;
    return result;
}

static const Builtin builtins[] = {
    {"random_pfa",
     builtin_random_pfa,
     {{"states", TAKES_POSITIVE},
      {"alphabet", TAKES_ALPHABET | TAKES_POSITIVE},
      {"deterministic", TAKES_BOOLEAN, "false"},
      {"density", TAKES_NUMBER, OPTIONAL},
      {"exact", TAKES_BOOLEAN, "false"},
      {"seed", TAKES_SEED, OPTIONAL}},
     "A random consistent PFA. The alphabet may be a number of symbols. `density:` is the share of the "
     "possible arcs "
     "that it has: by default all in a deterministic one, and else about two for a state and symbol. `exact: "
     "true` "
     "gives small fractions.",
     "mass(random_pfa(3, \"ab\", exact: true))  #=> 1"},
    {"_random_dfa",
     builtin_random_dfa,
     {{"states", TAKES_POSITIVE},
      {"alphabet", TAKES_ALPHABET | TAKES_POSITIVE},
      {"density", TAKES_NUMBER, "1"},
      {"seed", TAKES_SEED, OPTIONAL}},
     "One draw of random_dfa."},
    {"_with_seed",
     builtin_with_seed,
     {{"seed", TAKES_SEED, OPTIONAL}, {"f", TAKES_FUNCTION}},
     "Calls f with the random stream that `seed:` gives a built-in, and then goes back to the script's."},
    {"random_hmm",
     builtin_random_hmm,
     {{"states", TAKES_POSITIVE},
      {"alphabet", TAKES_ALPHABET | TAKES_POSITIVE},
      {"density", TAKES_NUMBER, "1"},
      {"exact", TAKES_BOOLEAN, "false"},
      {"seed", TAKES_SEED, OPTIONAL}},
     "A random HMM. `density:` is the share of the possible transitions that it has. `exact: true` gives "
     "small fractions.",
     "sum(prob(random_hmm(3, \"ab\", exact: true), [\"aa\", \"ab\", \"ba\", \"bb\"]))  #=> 1"},
};

const Topic random_machines_topic = {"Random machines", SECTION_STRUCTURE, BUILTINS(builtins)};
