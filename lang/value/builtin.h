// How to write a built-in.
//
// A file in lang/builtins holds one topic: its functions, a table with an entry for each, and the Topic,
// whose definition starts in column 0 and is listed in topics.def. Argument checking, help, completion and
// the reference manual all come from the entry, and the tests run its example.
//
//     static Value builtin_loglik(Call *call) {
//         const Machine *model = call->arguments[0].machine;
//         SCOPED(Sample) *sample = argument_sample_for(call, 1, model);
//         double total = 0;
//         if (!sample || !log_likelihood(call->context, model, sample, &total))
//             return FAILED;
//         return float_value(call->context, total / log(argument_double(call, 2, M_E)));
//     }
//
//     static const Builtin builtins[] = {
//         {"loglik", builtin_loglik,
//          {{"M", TAKES_MODEL}, {"D", TAKES_SAMPLE}, {"base", TAKES_NUMBER, OPTIONAL}},
//          "The logarithm of the probability of a whole sample. More sentences may follow the first.",
//          "M = pfa { start s;  s -a-> s : 1/2;  final s : 1/2 }\n"
//          "loglik(M, [\"a\", \"\"], base: 2)  #~> -3"},
//     };
//
//     const Topic scores_topic = {"Scoring words", SECTION_PROBABILITIES, BUILTINS(builtins)};
//
// Arguments arrive in the order of the parameters, checked, with defaults filled in, and borrowed; one that
// is OPTIONAL and left out is nil. The TAKES_ flags below say which member of the Value to read.
//
// The result is owned. To fail, record the error in `call->context`, as the runtime does, and return FAILED:
// `return FAIL(context, "...")`, or `FAIL(...); return HINT(...)`. The error then points at the call, or at
// one argument after blame(call, index). warn(), note() and progress() reach the user in the same way.
//
// Results are built with value.h (numbers, machines, samples, objects) and collections.h (strings, words,
// lists, maps, tables). Those pass a failure on, so `return machine_value(trim(context, automaton));` needs
// no check. lang/eval/interpreter.h has call_function(), to call a function value, and interpreter_print().
// lang/show/show.h turns a value into text, and lang/show/literal.h writes a machine as a literal.
//
// In an example, each line that prints ends in `#=> TEXT`, or in `#~> NUMBER [TOLERANCE]`. It runs in an
// empty folder of its own.
//
// A built-in whose speed does not matter is written in the language instead: see lang/eval/library.h. One
// whose name starts with `_` is known to that library alone, and needs no example.
#pragma once

#include "lang/value/words.h"

// What a parameter takes. Flags may be joined with `|`; the function then looks at the value's type.
enum {
    TAKES_BOOLEAN = 1 << 0,  // .boolean
    TAKES_NUMBER = 1 << 1,   // value_number(), value_double(), argument_double()
    TAKES_INTEGER = 1 << 2,  // .integer: a whole number
    TAKES_COUNT = 1 << 3,    // .integer: a whole number, 0 or more
    TAKES_POSITIVE = 1 << 4, // .integer: a whole number, 1 or more
    TAKES_STRING = 1 << 5,   // .string->text, argument_choice(); a word serves too
    TAKES_WORD = 1 << 6,     // argument_sample_for(), which gives one row: a string or a word
    TAKES_SAMPLE = 1 << 7,   // argument_sample(), argument_sample_for(): a sample, a list or a map
    TAKES_ALPHABET = 1 << 8, // argument_alphabet()
    TAKES_LIST = 1 << 9,     // .list
    TAKES_ITEMS = 1 << 10,   // .list: anything that a loop can run over, made into a list
    TAKES_MAP = 1 << 11,     // .map
    TAKES_TABLE = 1 << 12,   // .table
    TAKES_FUNCTION = 1 << 13,
    TAKES_MODEL = 1 << 14,      // .machine
    TAKES_ACCEPTOR = 1 << 15,   // .machine
    TAKES_TRANSDUCER = 1 << 16, // .machine, which is an explicit automaton
    TAKES_CLASS = 1 << 17,      // object_data(), for this and the next two
    TAKES_LEARNER = 1 << 18,
    TAKES_WORKING = 1 << 19,
    TAKES_NUMBERS = 1 << 20, // .list: its items are numbers
    TAKES_ANY = 1 << 21,
    TAKES_MANY = 1 << 22, // .list: all the remaining unnamed arguments; later parameters must be named

    TAKES_MACHINE = TAKES_MODEL | TAKES_ACCEPTOR,
    TAKES_GRAPH = TAKES_MACHINE | TAKES_TRANSDUCER, // For what only copies symbols.
    TAKES_WORDS = TAKES_WORD | TAKES_SAMPLE,        // is_text() tells whether it was one word
    TAKES_SEED = TAKES_INTEGER,                     // argument_random()
};

// The default of a parameter that may be left out, and is then nil.
#define OPTIONAL "nil"

typedef struct {
    const char *name;
    unsigned takes;
    const char *fallback; // NULL if it must be given; else OPTIONAL, "true", "false", "0.2" or "\"text\"".
    const char *const *choices; // The strings that TAKES_STRING allows, and then NULL; without it, any.
} Parameter;

enum { MAX_PARAMETERS = 24 };

typedef struct Interpreter Interpreter;
typedef struct Builtin Builtin;

typedef struct {
    Context *context;
    Interpreter *interpreter;
    const Builtin *builtin;
    int blamed;      // The parameter that an error is about, or -1.
    bool feeds_loop; // The result only feeds a `for`, so an object that makes its items one by one will do.
    Value arguments[MAX_PARAMETERS];
} Call;

struct Builtin {
    const char *name;
    Value (*run)(Call *call);
    Parameter parameters[MAX_PARAMETERS];
    const char *summary;
    const char *example;
};

// The parts of the reference manual, which are also the topics of `help`.
typedef enum {
    SECTION_PROBABILITIES,
    SECTION_DISTANCES,
    SECTION_STRUCTURE,
    SECTION_SAMPLES,
    SECTION_LEARNING,
    SECTION_FILES,
    SECTION_GENERAL,
    SECTION_COUNT
} Section;

typedef struct {
    const char *title;
    Section section;
    const Builtin *builtins;
    size_t count;
} Topic;

#define BUILTINS(array) array, COUNT_OF(array)

// Makes the error that is, or is about to be, recorded point at an argument. Returns FAILED.
Value blame(Call *call, int index);

static inline bool is_given(const Call *call, int index) {
    return !is_nil(call->arguments[index]);
}

static inline double argument_double(const Call *call, int index, double if_left_out) {
    return is_given(call, index) ? value_double(call->arguments[index]) : if_left_out;
}

static inline size_t argument_count(const Call *call, int index, size_t if_left_out) {
    return is_given(call, index) ? (size_t)call->arguments[index].integer : if_left_out;
}

static inline const char *argument_text(const Call *call, int index, const char *if_left_out) {
    return is_given(call, index) ? call->arguments[index].string->text : if_left_out;
}

// The position of a string among the choices, which end with NULL; -1, with the error set, if it is none.
int argument_choice(Call *call, int index, const char *const *choices);

// The stream of the seed, or if that was left out, a new one drawn from the script's own.
Random argument_random(Call *call, int index);

// The first number of that stream, for an algorithm that makes streams of its own.
uint64_t argument_seed(Call *call, int index);

// These three give an owned result, or NULL after an error; see words.h. The argument must have been given.
Names *argument_alphabet(Call *call, int index);
Sample *argument_sample(Call *call, int index, const Names *alphabet_or_null);

// Read against the machine's alphabet, with the one warning for symbols that it lacks.
Sample *argument_sample_for(Call *call, int index, const Machine *machine);

// The rest is for the evaluator and for help.

int builtin_parameter_count(const Builtin *builtin);

// Fills in defaults where an argument is FAILED, and checks and converts the others.
bool check_arguments(Call *call);

// Checks one value, or the lack of one, as the argument at `index`. Then it does what a built-in in C leaves
// to argument_sample_for() and its kin: a word or a sample is read, against the machine's alphabet if there
// is a machine, and an alphabet becomes a list. What another of the parameter's types takes stays as it is.
bool convert_argument(Call *call, int index, Value *value, const Machine *machine_or_null);

// The flags that a type of the language, such as "count", stands for; 0 after an error.
unsigned type_flags(Context *context, const char *name);

// As in "logprob(M, w, base:)".
void append_signature(Text *out, const Builtin *builtin);

// As in "a model or a sample".
void append_parameter_type(Text *out, const Parameter *parameter);
