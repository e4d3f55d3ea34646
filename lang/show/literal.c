#include "lang/show/literal.h"

#include "lang/syntax/spelling.h"
#include "runtime/model/factored.h"
#include "runtime/model/hmm.h"
#include "runtime/model/transducer.h"

// A list of states or symbols goes on a new line once it is this long. The factors of a product are put in
// brackets by the thousand, since the parser limits how long a chain of operators may be.
enum { LINE_BYTES = 90, FACTORS_IN_GROUP = 1000, SMALL_MACHINE_LINES = 60 };

typedef struct {
    Context *context;
    Text *out;
    NumberStyle style;
    bool is_saved;
    const Automaton *states; // Gives the names of the states.
    const Names *alphabet;
    const char *keyword; // Of the list being written, or NULL.
    size_t line_start;
} LiteralWriter;

static bool can_go_on(const LiteralWriter *writer) {
    return keep_going(writer->context) && text_check(writer->context, writer->out);
}

static void write_label(LiteralWriter *writer, const char *text) {
    if (is_bare_label(text) && !is_epsilon(text))
        text_append(writer->out, text);
    else
        append_quoted(writer->out, text, strlen(text));
}

// Only a symbol can be mistaken for an ε-transition, so the state λ needs no quotes.
static void write_state(LiteralWriter *writer, State state) {
    NameBuffer buffer;
    const char *name = automaton_state_name(writer->states, state, &buffer);
    if (is_epsilon(name))
        text_append(writer->out, name);
    else
        write_label(writer, name);
}

static void write_side(LiteralWriter *writer, const Text *side) {
    if (text_check(writer->context, side) && side->length == 0)
        text_append(writer->out, "ε");
    else if (looks_like_epsilon(text_string(side)))
        append_quoted(writer->out, text_string(side), side->length);
    else
        write_label(writer, text_string(side));
}

static void write_pair(LiteralWriter *writer, Symbol pair) {
    SCOPED(Text) input = {0};
    SCOPED(Text) output = {0};
    bool copies = strcmp(pair_side(&input, writer->alphabet, pair, TAPE_INPUT),
                         pair_side(&output, writer->alphabet, pair, TAPE_OUTPUT)) == 0;
    write_side(writer, &input);
    if (copies && text_check(writer->context, &output))
        return;
    text_append_char(writer->out, ':');
    write_side(writer, &output);
}

static void write_symbol(LiteralWriter *writer, Symbol symbol) {
    if (symbol == EPSILON)
        text_append(writer->out, "ε");
    else if (writer->alphabet->has_pairs)
        write_pair(writer, symbol);
    else
        write_label(writer, names_text(writer->alphabet, symbol));
}

static void write_weight(LiteralWriter *writer, Number weight) {
    if (number_is_one(weight))
        return;
    text_append(writer->out, " : ");
    number_append(writer->out, weight, writer->style);
}

static void start_line(LiteralWriter *writer) {
    text_append(writer->out, "\n  ");
    writer->line_start = writer->out->length;
    writer->keyword = NULL;
}

static void start_item(LiteralWriter *writer, const char *keyword) {
    if (writer->keyword == keyword && writer->out->length - writer->line_start < LINE_BYTES) {
        text_append(writer->out, ", ");
        return;
    }
    start_line(writer);
    text_printf(writer->out, "%s ", keyword);
    writer->keyword = keyword;
}

// Counts the states that are mentioned in order of their numbers; false at the first that is out of turn.
static bool mention(State state, uint32_t *mentioned) {
    *mentioned += state == *mentioned;
    return state < *mentioned;
}

static bool mentions_states_in_order(const Automaton *automaton) {
    uint32_t mentioned = 0;
    for (uint32_t start = 0; start < automaton->start_count; start++)
        if (!mention(automaton->starts[start], &mentioned))
            return false;
    for (State state = 0; state < automaton->state_count; state++)
        FOR_EACH_ARC(arc, automaton, state)
            if (!mention(state, &mentioned) || !mention(automaton->targets[arc], &mentioned))
                return false;
    return mentioned == automaton->state_count;
}

static bool write_alphabet_if_needed(LiteralWriter *writer, const Automaton *user) {
    const Names *alphabet = writer->alphabet;
    SCOPED_MEMORY bool *used = ALLOCATE(writer->context, names_count(alphabet), bool);
    if (!used)
        return false;
    for (uint32_t arc = 0; arc < user->arc_count; arc++)
        if (user->symbols[arc] != EPSILON)
            used[user->symbols[arc]] = true;
    // A file declares the symbols that would be taken for slips when it is loaded.
    bool needed = writer->is_saved && long_symbols_look_like_lists(alphabet);
    for (Symbol symbol = 0; writer->is_saved && symbol < names_count(alphabet); symbol++)
        needed |= looks_like_epsilon(names_text(alphabet, symbol));
    for (Symbol symbol = 0; symbol < names_count(alphabet); symbol++)
        needed |= !used[symbol] || (symbol > 0 && compare_names(names_text(alphabet, symbol - 1),
                                                                names_text(alphabet, symbol)) > 0);
    for (Symbol symbol = 0; needed && symbol < names_count(alphabet) && can_go_on(writer); symbol++) {
        start_item(writer, "alphabet");
        write_symbol(writer, symbol);
    }
    return true;
}

static bool shows_a_weight(const Automaton *automaton) {
    for (uint32_t arc = 0; arc < automaton->arc_count; arc++)
        if (!number_is_one(arc_weight(automaton, arc)))
            return true;
    return false;
}

// All that comes before the arcs. `user` is the automaton whose arcs carry the symbols, if any do.
static bool write_head(LiteralWriter *writer, const char *keyword, const Automaton *user) {
    const Automaton *automaton = writer->states;
    text_printf(writer->out, "%s {%s", keyword, automaton->machine.is_exact ? "" : "\n  float");
    if (user && !writer->alphabet->has_pairs && !write_alphabet_if_needed(writer, user))
        return false;
    bool declares = !mentions_states_in_order(automaton);
    for (State state = 0; declares && state < automaton->state_count && can_go_on(writer); state++) {
        start_item(writer, "states");
        write_state(writer, state);
    }
    for (uint32_t start = 0; start < automaton->start_count && can_go_on(writer); start++) {
        start_item(writer, "start");
        write_state(writer, automaton->starts[start]);
        write_weight(writer, start_weight(automaton, start));
        // A transducer with no weight anywhere would be read back as a relation.
        if (writer->alphabet->has_pairs && !automaton->machine.is_acceptor &&
            number_is_one(start_weight(automaton, start)) && !shows_a_weight(automaton))
            text_append(writer->out, " : 1");
    }
    return true;
}

static void write_arcs(LiteralWriter *writer, const Automaton *automaton, State state) {
    uint32_t end = automaton->rows[state + 1];
    for (uint32_t arc = automaton->rows[state]; arc < end && can_go_on(writer); arc++) {
        start_line(writer);
        write_state(writer, state);
        text_append(writer->out, " -");
        write_symbol(writer, automaton->symbols[arc]);
        while (arc + 1 < end && automaton->targets[arc] == automaton->targets[arc + 1] &&
               number_equal(arc_weight(automaton, arc), arc_weight(automaton, arc + 1)) &&
               writer->out->length - writer->line_start < LINE_BYTES) {
            text_append_char(writer->out, ',');
            write_symbol(writer, automaton->symbols[++arc]);
        }
        text_append(writer->out, "-> ");
        write_state(writer, automaton->targets[arc]);
        write_weight(writer, arc_weight(automaton, arc));
    }
}

static const char *keyword_of(const Automaton *automaton) {
    const Machine *machine = &automaton->machine;
    if (is_transducer(machine))
        return "fst";
    if (!machine->is_acceptor)
        return machine->is_stochastic ? "pfa" : "wfa";
    return machine->is_deterministic && (automaton->start_count > 0 || automaton->state_count == 0) ? "dfa"
                                                                                                    : "nfa";
}

static void write_finals(LiteralWriter *writer) {
    for (State state = 0; state < writer->states->state_count && can_go_on(writer); state++) {
        if (!writer->states->is_final[state])
            continue;
        start_item(writer, "final");
        write_state(writer, state);
        write_weight(writer, final_weight(writer->states, state));
    }
}

static bool write_automaton(LiteralWriter writer, const Automaton *automaton) {
    writer.states = automaton;
    if (!write_head(&writer, keyword_of(automaton), automaton))
        return false;
    for (State state = 0; state < automaton->state_count && can_go_on(&writer); state++)
        write_arcs(&writer, automaton, state);
    write_finals(&writer);
    text_append(writer.out, "\n}");
    return !context_failed(writer.context);
}

// Those of the state's emissions that go with a transition to `target`; in an HMM that is the state itself.
static void write_emissions(LiteralWriter *writer, const Automaton *emissions, State state, State target) {
    const char *separator = " emits ";
    for (uint32_t first = emissions->rows[state]; first < emissions->rows[state + 1] && can_go_on(writer);) {
        Symbol symbol = emissions->symbols[first];
        first = automaton_seek(emissions, state, symbol + 1);
        uint32_t arc = automaton_find_arc_to(emissions, state, symbol, target);
        if (arc == NO_INDEX)
            continue;
        text_append(writer->out, separator);
        write_symbol(writer, symbol);
        write_weight(writer, arc_weight(emissions, arc));
        separator = ", ";
    }
}

static void write_transitions(LiteralWriter *writer, const Hmm *hmm, State state) {
    FOR_EACH_ARC(arc, hmm->transitions, state) {
        start_line(writer);
        write_state(writer, state);
        text_append(writer->out, " -> ");
        write_state(writer, hmm->transitions->targets[arc]);
        write_weight(writer, arc_weight(hmm->transitions, arc));
        if (hmm->joint)
            write_emissions(writer, hmm->emissions, state, hmm->transitions->targets[arc]);
    }
}

static bool write_hmm(LiteralWriter writer, const Hmm *hmm) {
    writer.states = hmm->transitions;
    if (!write_head(&writer, machine_kind(&hmm->machine), hmm->is_chain ? NULL : hmm->emissions))
        return false;
    if (hmm->is_unnormalized)
        text_append(writer.out, "\n  unnormalized");
    for (State state = 0; state < hmm->transitions->state_count && can_go_on(&writer); state++)
        write_transitions(&writer, hmm, state);
    write_finals(&writer);
    for (State state = 0; state < hmm->transitions->state_count && can_go_on(&writer); state++) {
        if (!hmm_is_silent(hmm, state))
            continue;
        start_item(&writer, "silent");
        write_state(&writer, state);
    }
    for (State state = 0; state < hmm->transitions->state_count && can_go_on(&writer); state++) {
        if (hmm->joint || hmm->is_chain || hmm->emissions->rows[state] == hmm->emissions->rows[state + 1])
            continue;
        start_line(&writer);
        write_state(&writer, state);
        write_emissions(&writer, hmm->emissions, state, state);
    }
    text_append(writer.out, "\n}");
    return !context_failed(writer.context);
}

static bool write_product(LiteralWriter writer, const Factored *product) {
    bool groups = product->factor_count > FACTORS_IN_GROUP;
    for (uint32_t i = 0; i < product->factor_count; i++) {
        text_printf(writer.out, "%s%s", i > 0 ? " * " : "", groups && i % FACTORS_IN_GROUP == 0 ? "(" : "");
        if (!write_automaton(writer, product->factors[i]))
            return false;
        if (groups && ((i + 1) % FACTORS_IN_GROUP == 0 || i + 1 == product->factor_count))
            text_append_char(writer.out, ')');
    }
    const Machine *first = &product->factors[0]->machine;
    if (product->factor_count > 1 || first->is_acceptor || first->is_stochastic)
        return true;
    // A lone factor needs a `*` to have its rows rescaled, so it gets a filter that lets everything through.
    text_append(writer.out, " * dfa {\n  start 0");
    for (Symbol symbol = 0; symbol < names_count(writer.alphabet); symbol++) {
        text_append(writer.out, "\n  0 -");
        write_symbol(&writer, symbol);
        text_append(writer.out, "-> 0");
    }
    text_append(writer.out, "\n  final 0\n}");
    return true;
}

static bool write_machine(LiteralWriter writer, const Machine *machine) {
    switch (machine_form(machine)) {
    case FORM_HMM: return write_hmm(writer, as_hmm(machine));
    case FORM_FACTORED: return write_product(writer, as_factored(machine));
    case FORM_GATED: append_machine_summary(writer.out, machine); return true;
    case FORM_AUTOMATON:
    case FORM_POSTERIOR:
    case FORM_NGRAM: break;
    }
    SCOPED(Automaton) *automaton = machine_expand(writer.context, machine);
    return automaton && write_automaton(writer, automaton);
}

bool append_literal(Context *context, Text *out, const Machine *machine, NumberStyle style, bool is_saved) {
    LiteralWriter writer = {context, out, style, is_saved, .alphabet = machine->alphabet};
    return write_machine(writer, machine_as_written(machine)) && text_check(context, out);
}

bool has_literal(const Machine *machine) {
    switch (machine_form(machine)) {
    case FORM_AUTOMATON:
    case FORM_HMM:
    case FORM_FACTORED: return true;
    case FORM_GATED:
    case FORM_POSTERIOR:
    case FORM_NGRAM: break;
    }
    return false;
}

bool is_small_machine(const Machine *machine) {
    MachineSize size = machine_size(machine);
    size_t frames = as_factored(machine) ? 3 * (size_t)as_factored(machine)->factor_count : 0;
    return has_literal(machine) && size.arcs + frames <= SMALL_MACHINE_LINES &&
           size.states <= SMALL_MACHINE_LINES && machine_symbol_count(machine) <= SMALL_MACHINE_LINES;
}

static void append_count(Text *out, size_t count, const char *noun, const char *after) {
    text_printf(out, "%zu %s%s%s", count, noun, plural(count), after);
}

void append_machine_summary(Text *out, const Machine *machine) {
    text_printf(out, "<%s: ", machine_kind(machine));
    switch (machine_form(machine)) {
    case FORM_AUTOMATON:
    case FORM_HMM: append_count(out, machine_size(machine).states, "state", ", "); break;
    case FORM_FACTORED: append_count(out, as_factored(machine)->factor_count, "factor", ", "); break;
    case FORM_GATED:
    case FORM_POSTERIOR:
    case FORM_NGRAM: break;
    }
    if (as_automaton(machine))
        append_count(out, machine_size(machine).arcs, "arc", ", ");
    else
        append_count(out, machine_parameter_count(machine), "parameter", ", ");
    append_count(out, machine_symbol_count(machine), is_transducer(machine) ? "pair" : "symbol",
                 machine->is_exact ? ">" : ", float>");
}
