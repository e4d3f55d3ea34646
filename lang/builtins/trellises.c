// Tables and paths that show how one word goes through an automaton.

#include "lang/builtins/distribution_argument.h"
#include "runtime/infer/paths.h"
#include "runtime/infer/tables.h"

typedef struct {
    Machine *machine; // An explicit automaton or an HMM.
    Names *states;
    Sample *sample;
    Word word;
} Question;

static void clear_question(Question *question) {
    machine_release(question->machine);
    names_release(question->states);
    sample_release(question->sample);
}

DEFINE_SCOPED_VALUE(Question, clear_question)

static bool read_question(Call *call, Question *question) {
    const Machine *machine = call->arguments[0].machine;
    question->sample = argument_sample_for(call, 1, machine);
    if (question->sample == NULL)
        return false;
    question->word = sample_word(question->sample, 0);
    for (size_t i = 0; machine->unknown_symbol != NO_INDEX && i < question->word.length; i++)
        question->sample->symbols[i] = machine_known_symbol(machine, question->word.symbols[i]);
    question->machine =
        as_hmm(machine) ? machine_retain(machine) : AS_MACHINE(machine_expand(call->context, machine));
    if (question->machine == NULL)
        return false;
    const Automaton *graph = lattice_of(question->machine).graph;
    question->states = graph->state_names ? names_retain(graph->state_names)
                                          : names_numbered(call->context, graph->state_count);
    return question->states != NULL;
}

static Value reach_table(Context *context, const Question *question, bool forward) {
    SCOPED_MEMORY bool *flags =
        (forward ? forward_reach : backward_reach)(context, as_automaton(question->machine), question->word);
    size_t width = names_count(question->states);
    Value table = flags ? table_value(context, NULL, question->word.length + 1, question->states) : FAILED;
    for (size_t cell = 0; flags && !is_failed(table) && cell < (question->word.length + 1) * width; cell++)
        table_put(context, &table, cell / width, cell % width, boolean_value(flags[cell]));
    return table;
}

static bool take_logarithms(Context *context, Number *cells, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (number_sign(cells[i]) < 0)
            return fail(context, "the table has a negative entry, which has no logarithm");
        number_replace(&cells[i], number_float(number_log(cells[i])));
    }
    return true;
}

static void warn_of_underflow(Context *context, const Number *cells, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (!number_is_exact(cells[i]) && !number_is_double(cells[i])) {
            warn(context,
                 "some entries are beyond the range of a float, and underflow or overflow; `log: true` "
                 "gives their logarithms");
            return;
        }
    }
}

static Value trellis(Call *call, bool forward) {
    Context *context = call->context;
    SCOPED(Question) question = {0};
    if (!read_question(call, &question))
        return FAILED;
    bool logarithms = call->arguments[2].boolean;
    if (question.machine->is_acceptor)
        return logarithms ? FAIL(context, "an acceptor has no weights to take the logarithm of")
                          : reach_table(context, &question, forward);
    bool exact = question.machine->is_exact && !logarithms;
    SCOPED_NUMBERS Number *cells =
        (forward ? forward_table : backward_table)(context, question.machine, question.word, exact);
    size_t count = (question.word.length + 1) * names_count(question.states);
    if (cells == NULL || (logarithms && !take_logarithms(context, cells, count)))
        return FAILED;
    warn_of_underflow(context, cells, count);
    if (!forward)
        warn_if_never_stops(context, question.machine);
    return numbers_table(context, NULL, question.word.length + 1, question.states, cells);
}

static Value builtin_forward(Call *call) {
    return trellis(call, true);
}

static Value builtin_backward(Call *call) {
    return trellis(call, false);
}

// Decoding a long sequence is about the states, so it should not fail for the length of its fractions.
static bool decodes_exactly(Context *context, const Question *question) {
    bool exact = suits_exact_trellis(question->machine, question->word);
    if (question->machine->is_exact && !exact)
        note(context, "exact fractions would be very long for %zu symbols, so this is computed in floats",
             question->word.length);
    warn_if_never_stops(context, question->machine);
    return exact;
}

static Value builtin_posterior(Call *call) {
    SCOPED(Question) question = {0};
    if (!read_question(call, &question))
        return FAILED;
    SCOPED_NUMBERS Number *cells = posterior_table(call->context, question.machine, question.word,
                                                   decodes_exactly(call->context, &question));
    return cells ? numbers_table(call->context, NULL, question.word.length + 1, question.states, cells)
                 : FAILED;
}

static Value describe_path(Context *context, Value owned_states, Number weight) {
    Value result = map_value(context);
    map_put(context, &result, "path", owned_states);
    map_put(context, &result, "prob", number_value(context, weight));
    map_put(context, &result, "logprob",
            float_value(context, number_sign(weight) > 0 ? number_log(weight) : -INFINITY));
    return result;
}

static Value path_value(Context *context, const Question *question, const Paths *paths, size_t index) {
    size_t start = index > 0 ? paths->ends.items[index - 1] : 0;
    size_t length = paths->ends.items[index] - start;
    Value states = length > 0 ? names_list(context, question->states, paths->states.items + start, length)
                              : list_value(context);
    return describe_path(context, states, paths->weights.items[index]);
}

static Value builtin_viterbi(Call *call) {
    SCOPED(Question) question = {0};
    SCOPED(Paths) best = {0};
    if (!read_question(call, &question) || !viterbi(call->context, question.machine, question.word,
                                                    decodes_exactly(call->context, &question), &best))
        return FAILED;
    if (best.ends.count == 0)
        return describe_path(call->context, NIL, number_whole(0, question.machine->is_exact));
    return path_value(call->context, &question, &best, 0);
}

static Value builtin_paths(Call *call) {
    SCOPED(Question) question = {0};
    SCOPED(Paths) paths = {0};
    if (!read_question(call, &question) || !all_paths(call->context, question.machine, question.word, &paths))
        return FAILED;
    warn_if_never_stops(call->context, question.machine);
    Value list = list_value(call->context);
    for (size_t i = 0; i < paths.ends.count && !is_failed(list); i++)
        list_add(call->context, &list, path_value(call->context, &question, &paths, i));
    return list;
}

#define CHOICE "M = pfa { start p;  p -a-> p : 1/4;  p -a-> q : 1/2;  final p : 1/4, q }\n"

static const Builtin builtins[] = {
    {"forward",
     builtin_forward,
     {{"A", TAKES_MACHINE}, {"w", TAKES_WORD}, {"log", TAKES_BOOLEAN, "false"}},
     "The forward table: for each position of the word and each state, the weight of reading that far and "
     "being there. On an acceptor it says which states are reached.",
     CHOICE "forward(M, \"aa\")[2]  #=> {p: 0.0625, q: 0.125}"},
    {"backward",
     builtin_backward,
     {{"A", TAKES_MACHINE}, {"w", TAKES_WORD}, {"log", TAKES_BOOLEAN, "false"}},
     "The backward table: for each position of the word and each state, the weight of reading the rest from "
     "there and stopping. On an acceptor it says from which states the rest is accepted.",
     CHOICE "backward(M, \"aa\")[1, \"p\"]  #=> 0.5625"},
    {"posterior",
     builtin_posterior,
     {{"M", TAKES_MODEL}, {"w", TAKES_WORD}},
     "A table of the chance of each state at each position, given the whole word. It never underflows.",
     CHOICE "posterior(M, \"aa\")[2]  #=> {p: 1/9, q: 8/9}"},
    {"viterbi",
     builtin_viterbi,
     {{"M", TAKES_MODEL}, {"w", TAKES_WORD}},
     "The likeliest path of a word, as a map of `path`, `prob` and `logprob`. The path is nil if there is "
     "none. In an HMM it has one state a symbol.",
     CHOICE "viterbi(M, \"aa\").path  #=> [\"p\", \"p\", \"q\"]"},
    {"paths",
     builtin_paths,
     {{"A", TAKES_MACHINE}, {"w", TAKES_WORD}},
     "Every accepting path of a word, each as viterbi gives it. Cycles of empty moves are not followed.",
     CHOICE "[p.prob for p in paths(M, \"aa\")]  #=> [0.015625, 0.125]"},
};

const Topic trellises_topic = {"Trellises and paths", SECTION_PROBABILITIES, BUILTINS(builtins)};
