// What the library writes a working with. The head of stdlib/working.pfa tells how.

#include "lang/show/working.h"
#include "lang/value/builtin.h"
#include "runtime/algebra/regex/regex.h"
#include "runtime/model/hmm.h"
#include "runtime/model/observer.h"

// NULL when no working is being written.
static Working *working_of(const Call *call) {
    return call->context->observer ? call->context->observer_data : NULL;
}

static Value builtin_explaining(Call *call) {
    const Working *working = working_of(call);
    return boolean_value(working && working->asked &&
                         strcmp(working->asked, call->arguments[0].string->text) == 0);
}

static Value builtin_section(Call *call) {
    Working *working = working_of(call);
    return boolean_value(working &&
                         working_section(working, is_given(call, 0) ? call->arguments[0].machine : NULL));
}

static Value write_line(Call *call, bool in_math) {
    const List *phrase = call->arguments[0].list;
    if (working_of(call)) {
        working_write_phrase(working_of(call), in_math, phrase->items, phrase->count);
        working_write(working_of(call), in_math, true, "");
    }
    return NIL;
}

static Value builtin_say(Call *call) {
    return write_line(call, false);
}

static Value builtin_equation(Call *call) {
    return write_line(call, true);
}

static Value builtin_say_table(Call *call) {
    if (working_of(call))
        say_table_value(working_of(call), call->arguments[0].table);
    return NIL;
}

static Value builtin_step(Call *call) {
    return boolean_value(working_of(call) && working_has_room(working_of(call)));
}

static Value builtin_resume(Call *call) {
    if (working_of(call))
        working_resume(working_of(call));
    return NIL;
}

static Value builtin_shown(Call *call) {
    size_t count = argument_count(call, 0, 0);
    return count_value(working_of(call) ? working_shown(working_of(call), count, argument_count(call, 1, 0))
                                        : 0);
}

static Value builtin_size(Call *call) {
    const Machine *machine = machine_as_written(call->arguments[0].machine);
    const Automaton *graph = as_hmm(machine) ? as_hmm(machine)->transitions : as_automaton(machine);
    if (graph == NULL)
        return NIL;
    size_t cells = (size_t)graph->state_count * machine_symbol_count(machine);
    return count_value(graph->state_count + (cells > graph->arc_count ? cells : graph->arc_count));
}

static bool list_label(Context *context, RegexEvent part) {
    Value step = pair_value(context, string_value(context, part.kind), string_value(context, part.text));
    list_add(context, &step, integer_value(part.from));
    list_add(context, &step, integer_value(part.to));
    list_add(context, &step, part.through == NO_INDEX ? NIL : integer_value(part.through));
    return list_add(context, context->observer_data, step);
}

static Value builtin_regex_steps(Call *call) {
    static const Observer lister = {.labelled = list_label};
    Value subject = call->arguments[0];
    SCOPED(Value) steps = list_value(call->context);
    SCOPED(Names) *alphabet = is_given(call, 2) ? argument_alphabet(call, 2) : NULL;
    SCOPED(Text) text = {0};
    RegexOptions options = {alphabet, strcmp(call->arguments[1].string->text, "textbook") == 0, true, true};
    Context listening = context_silent(call->context, call->context->random);
    listening.observer = &lister;
    listening.observer_data = &steps;
    if (!context_failed(call->context) && is_text(subject))
        automaton_release(
            automaton_from_regex(&listening, subject.string->text, subject.string->length, options));
    else if (!context_failed(call->context))
        append_by_elimination(&listening, &text, as_automaton(subject.machine), options.is_textbook);
    return context_failed(&listening) && !context_adopt_error(call->context, &listening) ? FAILED
                                                                                         : value_take(&steps);
}

static const Builtin builtins[] = {
    {"_regex_steps",
     builtin_regex_steps,
     {{"x", TAKES_STRING | TAKES_ACCEPTOR},
      {"dialect", TAKES_STRING},
      {"alphabet", TAKES_ALPHABET, OPTIONAL}},
     "The RegexEvents of Thompson's construction, or of state elimination in a trimmed automaton, each as a "
     "list."},
    {"_explaining",
     builtin_explaining,
     {{"name", TAKES_STRING}},
     "Whether a call of this is what is explained."},
    {"_section", builtin_section, {{"M", TAKES_GRAPH, OPTIONAL}}, "Starts a part, unless it gives false."},
    {"_say", builtin_say, {{"phrase", TAKES_ANY | TAKES_MANY}}, "Writes a sentence."},
    {"_equation", builtin_equation, {{"phrase", TAKES_ANY | TAKES_MANY}}, "Writes an equation."},
    {"_say_table", builtin_say_table, {{"T", TAKES_TABLE}}, "Writes a table."},
    {"_step", builtin_step, {{0}}, "Whether the part has room for another step."},
    {"_resume", builtin_resume, {{0}}, "Says how many steps found no room, and makes room for more."},
    {"_shown", builtin_shown, {{"count", TAKES_COUNT}, {"usual", TAKES_COUNT}}, "How many of these to show."},
    {"_size", builtin_size, {{"A", TAKES_GRAPH}}, "The size of its table, or nil for a compact model."},
};

const Topic workings_topic = {"Workings", SECTION_GENERAL, BUILTINS(builtins)};
