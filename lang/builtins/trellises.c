// Tables and paths that show how one word goes through an automaton.

#include "lang/builtins/distribution_argument.h"
#include "lang/eval/library.h"
#include "runtime/infer/paths.h"
#include "runtime/infer/tables.h"

typedef struct {
    Machine *machine; // An explicit automaton or an HMM.
    Names *states;
    Sample *sample;
    Word word;
    Value spelled; // The word as it was asked, with no stand-in for unknown symbols.
} Question;

DEFINE_CLEANUP(Question, question) {
    machine_release(question->machine);
    names_release(question->states);
    sample_release(question->sample);
    value_release(question->spelled);
}

static bool read_question(Call *call, Question *question) {
    const Machine *machine = call->arguments[0].machine;
    question->sample = argument_sample_for(call, 1, machine);
    if (question->sample == NULL)
        return false;
    question->word = question->sample->count > 0 ? sample_word(question->sample, 0) : (Word){0};
    question->spelled =
        word_value(call->context, question->sample->alphabet, question->word.symbols, question->word.length);
    // A sample may be shared, and the trellis reads the stand-in by itself. The backward step does not.
    for (size_t i = 0;
         is_text(call->arguments[1]) && machine->unknown_symbol != NO_INDEX && i < question->word.length; i++)
        question->sample->symbols[i] = machine_known_symbol(machine, question->word.symbols[i]);
    question->machine =
        as_hmm(machine) ? machine_retain(machine) : AS_MACHINE(machine_expand(call->context, machine));
    if (question->machine == NULL)
        return false;
    const Automaton *graph = lattice_of(question->machine).graph;
    question->states = graph->state_names ? names_retain(graph->state_names)
                                          : names_numbered(call->context, graph->state_count);
    return question->states != NULL && !is_failed(question->spelled);
}

// Row 0 of an HMM has only the starts, unless there are silent states, and the books begin with the first
// symbol.
static Value label_rows(const Question *question, Value table) {
    Lattice lattice = lattice_of(question->machine);
    if (!is_failed(table)) {
        table.table->word = value_copy(question->spelled);
        table.table->first_shown_row = lattice.emissions && !lattice.silence && question->word.length > 0;
    }
    return table;
}

static Value reach_table(Context *context, const Question *question, bool forward) {
    SCOPED_MEMORY bool *flags =
        (forward ? forward_reach : backward_reach)(context, as_automaton(question->machine), question->word);
    size_t width = names_count(question->states);
    Value table = flags ? table_value(context, NULL, question->word.length + 1, question->states) : FAILED;
    for (size_t cell = 0; flags && !is_failed(table) && cell < (question->word.length + 1) * width; cell++)
        table_put(context, &table, cell / width, cell % width, boolean_value(flags[cell]));
    return label_rows(question, table);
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

typedef Number *TableMaker(Context *context, const Machine *model, Word word, bool exact);

static Value weight_table(Context *context, const Question *question, TableMaker *make, bool exact,
                          bool logarithms) {
    SCOPED_NUMBERS Number *cells = make(context, question->machine, question->word, exact && !logarithms);
    size_t count = (question->word.length + 1) * names_count(question->states);
    if (cells == NULL || (logarithms && !take_logarithms(context, cells, count)))
        return FAILED;
    warn_of_underflow(context, cells, count);
    return label_rows(question,
                      numbers_table(context, NULL, question->word.length + 1, question->states, cells));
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
    if (!forward)
        warn_if_never_stops(context, question.machine);
    return weight_table(context, &question, forward ? forward_table : backward_table,
                        question.machine->is_exact, logarithms);
}

static Value builtin_forward(Call *call) {
    return trellis(call, true);
}

static Value builtin_backward(Call *call) {
    return trellis(call, false);
}

// Decoding a long sequence is about the states, so it should not fail for the length of its fractions.
static bool decodes_exactly(Context *context, const Question *question) {
    Word longest = question->word;
    for (size_t row = 1; row < question->sample->count; row++)
        if (sample_word(question->sample, row).length > longest.length)
            longest = sample_word(question->sample, row);
    bool exact = suits_exact_trellis(question->machine, longest);
    if (question->machine->is_exact && !exact)
        note(context, "exact fractions would be very long for %zu symbols, so this is computed in floats",
             longest.length);
    warn_if_never_stops(context, question->machine);
    return exact;
}

static Value builtin_posterior(Call *call) {
    SCOPED(Question) question = {0};
    if (!read_question(call, &question))
        return FAILED;
    bool exact = decodes_exactly(call->context, &question);
    SCOPED_NUMBERS Number *cells = posterior_table(call->context, question.machine, question.word, exact);
    return label_rows(&question, cells ? numbers_table(call->context, NULL, question.word.length + 1,
                                                       question.states, cells)
                                       : FAILED);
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

static void note_ties(Context *context, size_t tied, size_t count) {
    if (count == 1 && tied > 0)
        note(context, "another path is as likely as this one; paths(M, w, k: 2) shows both");
    else if (tied > 0)
        note(context, "for %zu of the %zu words, another path is as likely as the one given", tied, count);
}

static Value builtin_viterbi(Call *call) {
    enum { WORDS = 1, TABLE, LOG };
    Context *context = call->context;
    SCOPED(Question) question = {0};
    if (!read_question(call, &question))
        return FAILED;
    if (call->arguments[TABLE].boolean && !is_text(call->arguments[WORDS]))
        return FAIL(context, "`table: true` needs one word, and not a list or a sample");
    if (call->arguments[TABLE].boolean)
        return weight_table(context, &question, viterbi_table, question.machine->is_exact,
                            call->arguments[LOG].boolean);
    if (call->arguments[LOG].boolean)
        return FAIL(context, "`log: true` goes with `table: true`; a path has its logprob already");
    size_t tied = 0;
    bool exact = decodes_exactly(context, &question);
    SCOPED(Value) list = list_value(context);
    for (size_t row = 0; row < question.sample->count && !is_failed(list); row++) {
        SCOPED(Paths) best = {0};
        if (!viterbi(context, question.machine, sample_word(question.sample, row), exact, &best))
            return FAILED;
        tied += best.tie_count;
        list_add(context, &list,
                 best.ends.count > 0
                     ? path_value(context, &question, &best, 0)
                     : describe_path(context, NIL, number_whole(0, question.machine->is_exact)));
    }
    note_ties(context, tied, question.sample->count);
    return is_text(call->arguments[WORDS]) && !is_failed(list) ? value_copy(list.list->items[0])
                                                               : value_take(&list);
}

static Value best_paths(Call *call, const Question *question) {
    if (question->machine->is_acceptor) {
        fail(call->context, "an acceptor has no weights, so none of its paths is best");
        return HINT(call->context, "paths(L, w) lists them all");
    }
    bool exact = decodes_exactly(call->context, question);
    SCOPED(Value) table = weight_table(call->context, question, viterbi_table, exact, !exact);
    Value arguments[] = {call->arguments[0], question->spelled, call->arguments[2], table,
                         boolean_value(exact)};
    return context_failed(call->context)
               ? FAILED
               : library_call(call->interpreter, "_best_paths", arguments, COUNT_OF(arguments));
}

static Value builtin_paths(Call *call) {
    SCOPED(Question) question = {0};
    SCOPED(Paths) paths = {0};
    if (!read_question(call, &question))
        return FAILED;
    if (is_given(call, 2) && !is_empty_hmm_word(question.machine, question.word))
        return best_paths(call, &question);
    if (!all_paths(call->context, question.machine, question.word, &paths))
        return FAILED;
    warn_if_never_stops(call->context, question.machine);
    Value list = list_value(call->context);
    for (size_t i = 0; i < paths.ends.count && !is_failed(list); i++)
        list_add(call->context, &list, path_value(call->context, &question, &paths, i));
    return list;
}

static Value builtin_arc_weight(Call *call) {
    const Automaton *automaton = as_automaton(machine_as_written(call->arguments[0].machine));
    const String *name = call->arguments[2].string;
    Symbol symbol = name->length == 0
                        ? EPSILON
                        : machine_known_symbol(&automaton->machine, names_find(automaton->machine.alphabet,
                                                                               name->text, name->length));
    uint32_t arc = name->length > 0 && symbol == NO_INDEX
                       ? NO_INDEX
                       : automaton_find_arc_to(automaton, (State)call->arguments[1].integer, symbol,
                                               (State)call->arguments[3].integer);
    return arc == NO_INDEX ? integer_value(0) : number_value(call->context, arc_weight(automaton, arc));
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
     "A table of the probability of each state at each position, given the whole word. It never underflows.",
     CHOICE "posterior(M, \"aa\")[2]  #=> {p: 1/9, q: 8/9}"},
    {"viterbi",
     builtin_viterbi,
     {{"M", TAKES_MODEL},
      {"w", TAKES_WORDS},
      {"table", TAKES_BOOLEAN, "false"},
      {"log", TAKES_BOOLEAN, "false"}},
     "The likeliest path of a word, as a map of `path`, `prob` and `logprob`. The path is nil if there is "
     "none. In an HMM it has one state a symbol. A sample or a list gives a list. `table: true` gives the "
     "weight of the best path to each cell instead, laid out as by `forward`.",
     CHOICE "viterbi(M, \"aa\").path  #=> [\"p\", \"p\", \"q\"]\n"
            "viterbi(M, \"aa\", table: true)[2]  #=> {p: 0.0625, q: 0.125}"},
    {"paths",
     builtin_paths,
     {{"A", TAKES_MACHINE}, {"w", TAKES_WORD}, {"k", TAKES_POSITIVE, OPTIONAL}},
     "Every accepting path of a word, each as viterbi gives it. Cycles of ε-transitions are not followed. "
     "With `k:` it gives the k likeliest, the best first, however many there are and with any cycles.",
     CHOICE "[p.prob for p in paths(M, \"aa\")]  #=> [0.015625, 0.125]\n"
            "paths(M, \"aaaa\", k: 1)[0].prob  #=> 0.0078125"},
    {"_arc_weight",
     builtin_arc_weight,
     {{"A", TAKES_MODEL}, {"p", TAKES_COUNT}, {"a", TAKES_STRING}, {"q", TAKES_COUNT}},
     "The weight of an explicit automaton's arc between the states at these positions. \"\" is ε."},
};

const Topic trellises_topic = {"Trellises and paths", SECTION_PROBABILITIES, BUILTINS(builtins)};
