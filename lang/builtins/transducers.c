// Composition and its uses. stdlib/transducers.pfa builds the usual transducers.

#include "lang/value/builtin.h"
#include "runtime/algebra/compose.h"
#include "runtime/infer/channel.h"
#include "runtime/infer/lattice.h"

static const Automaton *transducer_at(const Call *call, int index) {
    return as_automaton(call->arguments[index].machine);
}

// Strings are read against one side of the transducer.
static Sample *words_for(Call *call, int index, const Automaton *transducer, TapeSide side) {
    Tape tape;
    Sample *words = tape_find(call->context, transducer, side, &tape)
                        ? argument_sample(call, index, tape.alphabet)
                        : NULL;
    if (words && names_count(words->alphabet) > names_count(tape.alphabet))
        warn(call->context, "the transducer never %s \"%s\", so it has no path for a word with that symbol",
             side == TAPE_INPUT ? "reads" : "writes",
             names_text(words->alphabet, names_count(tape.alphabet)));
    return words;
}

static Automaton *expanded(Call *call, int index) {
    const Machine *machine = call->arguments[index].machine;
    if (is_transducer(machine) || can_stop(machine))
        return machine_expand(call->context, machine);
    fail(call->context, "this model never stops, and a transducer works on whole words");
    hint(call->context, "give it final states");
    blame(call, index);
    return NULL;
}

// A machine as it is, or the acceptor of a word.
static Automaton *operand(Call *call, int index, const Automaton *transducer, TapeSide side) {
    if (call->arguments[index].type == VALUE_MACHINE)
        return expanded(call, index);
    SCOPED(Sample) *words = words_for(call, index, transducer, side);
    return words ? automaton_of_word(call->context, words->alphabet, sample_word(words, 0)) : NULL;
}

static void warn_of_unread(Context *context, const Automaton *transducer, const Automaton *source) {
    Tape read;
    Tape written;
    if (!tape_find(context, transducer, TAPE_INPUT, &read) ||
        !tape_find(context, source, TAPE_OUTPUT, &written) || names_count(read.alphabet) == 0 ||
        names_count(written.alphabet) == 0)
        return;
    for (Symbol symbol = 0; symbol < names_count(written.alphabet); symbol++)
        if (names_find_from(read.alphabet, written.alphabet, symbol) != NO_INDEX)
            return;
    warn(context, "the transducer reads none of the symbols that it is given, such as \"%s\"",
         names_text(written.alphabet, 0));
}

static Value builtin_apply(Call *call) {
    Context *context = call->context;
    const Automaton *transducer = transducer_at(call, 0);
    if (call->arguments[1].type == VALUE_MACHINE || is_text(call->arguments[1])) {
        SCOPED(Automaton) *source = operand(call, 1, transducer, TAPE_INPUT);
        if (source && call->arguments[1].type == VALUE_MACHINE)
            warn_of_unread(context, transducer, source);
        return context_failed(context) ? FAILED : machine_value(channel_apply(context, transducer, source));
    }
    SCOPED(Sample) *words = words_for(call, 1, transducer, TAPE_INPUT);
    Value images = words ? list_value(context) : FAILED;
    for (size_t row = 0; !is_failed(images) && row < words->count; row++) {
        SCOPED(Automaton) *word = automaton_of_word(context, words->alphabet, sample_word(words, row));
        list_add(context, &images, machine_value(word ? channel_apply(context, transducer, word) : NULL));
    }
    return images;
}

static Value builtin_compose(Call *call) {
    SCOPED(Automaton) *result = expanded(call, 0);
    for (size_t i = 0; result && i <= call->arguments[2].list->count; i++) {
        SCOPED(Automaton) *first = TAKE(result);
        SCOPED(Automaton) *second =
            i == 0 ? expanded(call, 1)
                   : machine_expand(call->context, call->arguments[2].list->items[i - 1].machine);
        if (second)
            warn_of_unread(call->context, second, first);
        result =
            context_failed(call->context) ? NULL : automaton_compose(call->context, first, second, KEEP_BOTH);
    }
    return machine_value(TAKE(result));
}

static Value builtin_invert(Call *call) {
    return machine_value(transducer_invert(call->context, transducer_at(call, 0)));
}

static const char *const sides[] = {"input", "output", NULL};

static Value builtin_project(Call *call) {
    return machine_value(
        transducer_project(call->context, transducer_at(call, 0), (TapeSide)argument_choice(call, 1, sides)));
}

static Value side_value(Context *context, const Names *alphabet, Symbol symbol) {
    return symbol == EPSILON ? string_value(context, "") : name_value(context, alphabet, symbol);
}

static Value builtin_align(Call *call) {
    Context *context = call->context;
    const Automaton *transducer = transducer_at(call, 0);
    if (transducer->has_negative_weights)
        return FAIL(context, "this transducer has negative weights, so no path is the best");
    SCOPED(Sample) *x = words_for(call, 1, transducer, TAPE_INPUT);
    SCOPED(Automaton) *y = x ? operand(call, 2, transducer, TAPE_OUTPUT) : NULL;
    SCOPED_MEMORY IndexVector steps = {0};
    SCOPED_NUMBER Number weight = {0};
    if (y == NULL || !channel_align(context, transducer, sample_word(x, 0), y, &steps, &weight))
        return FAILED;
    Value pairs = number_is_zero(weight) ? NIL : list_value(context);
    for (size_t i = 0; i < steps.count; i += 2)
        list_add(context, &pairs,
                 pair_value(context, side_value(context, x->alphabet, steps.items[i]),
                            side_value(context, y->machine.alphabet, steps.items[i + 1])));
    Value result = map_value(context);
    map_put(context, &result, "pairs", pairs);
    map_put(context, &result, "prob", number_value(context, weight));
    map_put(context, &result, "logprob", float_value(context, number_log(weight)));
    return result;
}

static Value builtin_decode(Call *call) {
    SCOPED(Automaton) *prior = expanded(call, 0);
    SCOPED(Automaton) *observed = prior ? operand(call, 2, transducer_at(call, 1), TAPE_OUTPUT) : NULL;
    return machine_value(observed ? channel_decode(call->context, prior, transducer_at(call, 1), observed)
                                  : NULL);
}

#define FLIP "Flip = fst { start s;  s -a,b-> s : 0.9;  s -a:b,b:a-> s : 0.1;  final s }\n"

static const Builtin builtins[] = {
    {"apply",
     builtin_apply,
     {{"T", TAKES_TRANSDUCER}, {"x", TAKES_MACHINE | TAKES_WORDS}},
     "What the transducer writes for a word, for the words of an acceptor, or for those of a model. It is an "
     "acceptor "
     "if neither has weights, and else a model, in which a word weighs the sum of all ways to write it. A "
     "sample or a "
     "list gives a list.",
     FLIP "top(apply(Flip, \"ab\"), 2)  #=> {ab: 0.81, aa: 0.09}"},
    {"compose",
     builtin_compose,
     {{"T", TAKES_GRAPH}, {"U", TAKES_GRAPH}, {"more", TAKES_TRANSDUCER | TAKES_MANY}},
     "The transducer that applies T first, and then U and any more to what that writes. Each pair of paths "
     "counts once. "
     "An acceptor or a model stands for the transducer that copies its words.",
     FLIP "prob(apply(compose(Flip, Flip), \"a\"), \"a\")  #=> 0.82"},
    {"invert",
     builtin_invert,
     {{"T", TAKES_TRANSDUCER}},
     "The transducer with input and output exchanged.",
     "arcs(invert(fst { start p;  p -a:ε-> q;  final q }))  #=> [[\"p\", [\"\", \"a\"], \"q\"]]"},
    {"project",
     builtin_project,
     {{"T", TAKES_TRANSDUCER}, {"side", TAKES_STRING, NULL, sides}},
     "The acceptor or model of one side, with the same states.",
     "words(project(fst { start p;  p -a:b-> q;  final q }, \"output\"))  #=> [\"b\"]"},
    {"align",
     builtin_align,
     {{"T", TAKES_TRANSDUCER}, {"x", TAKES_WORD}, {"y", TAKES_WORD}},
     "The best path that reads x and writes y: a map of its `pairs`, in which \"\" is ε, its `prob` and its "
     "`logprob`. "
     "If there is none, `pairs` is nil.",
     "align(edits(\"act\", delete: 0.1), \"cat\", \"ct\").pairs  #=> [[\"c\", \"c\"], [\"a\", \"\"], [\"t\", "
     "\"t\"]]"},
    {"decode",
     builtin_decode,
     {{"M", TAKES_MACHINE}, {"T", TAKES_TRANSDUCER}, {"observed", TAKES_WORD | TAKES_ACCEPTOR}},
     "The noisy channel: a word of M went through T, and came out as `observed`. This is the PFA of what it "
     "was, by "
     "Bayes's rule. The words of an acceptor are all as likely beforehand.",
     FLIP "top(decode(learn({ab: 9, bb: 1}, prefix_tree()), Flip, \"bb\"))  #=> {ab: 0.5, bb: 0.5}"},
};

const Topic transducers_topic = {"Transducers", SECTION_STRUCTURE, BUILTINS(builtins)};
