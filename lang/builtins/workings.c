// What the library writes a working with. The head of stdlib/working.pfa tells how.

#include "lang/show/working.h"
#include "lang/value/builtin.h"
#include "runtime/model/hmm.h"

// NULL when no working is being written.
static Working *working_of(const Call *call) {
    return call->context->observer ? call->context->observer_data : NULL;
}

static Value builtin_explaining(Call *call) {
    return boolean_value(working_of(call) != NULL);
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

static const Builtin builtins[] = {
    {"_explaining", builtin_explaining, {{0}}, "Whether a working is being written."},
    {"_section", builtin_section, {{"M", TAKES_MACHINE, OPTIONAL}}, "Starts a part, unless it gives false."},
    {"_say", builtin_say, {{"phrase", TAKES_ANY | TAKES_MANY}}, "Writes a sentence."},
    {"_equation", builtin_equation, {{"phrase", TAKES_ANY | TAKES_MANY}}, "Writes an equation."},
    {"_say_table", builtin_say_table, {{"T", TAKES_TABLE}}, "Writes a table."},
    {"_step", builtin_step, {{0}}, "Whether the part has room for another step."},
    {"_resume", builtin_resume, {{0}}, "Says how many steps found no room, and makes room for more."},
    {"_shown", builtin_shown, {{"count", TAKES_COUNT}, {"usual", TAKES_COUNT}}, "How many of these to show."},
    {"_size", builtin_size, {{"A", TAKES_MACHINE}}, "The size of its table, or nil for a compact model."},
};

const Topic workings_topic = {"Workings", SECTION_GENERAL, BUILTINS(builtins)};
