#include "runtime/base/unicode.h"
#include "runtime/formats/format.h"
#include "runtime/formats/jflap/jflap.h"

enum { MARGIN = 80, SPACING = 140 };

static bool append_escaped(Context *context, Text *out, const char *text) {
    for (const char *next = text; *next; next++) {
        if ((unsigned char)*next < ' ' || strncmp(next, "\xEF\xBF\xBE", 3) == 0 ||
            strncmp(next, "\xEF\xBF\xBF", 3) == 0) {
            fail(context, "JFLAP cannot hold the control character in %s", slice_brief(slice_of(text)).text);
            return hint_json(context);
        }
        if (strchr("<>&\"", *next))
            text_printf(out, "&#%d;", *next);
        else
            text_append_char(out, *next);
    }
    return true;
}

static bool check_symbols(Context *context, const Automaton *acceptor) {
    const Names *alphabet = acceptor->machine.alphabet;
    SCOPED_MEMORY bool *used = ALLOCATE(context, names_count(alphabet), bool);
    if (used == NULL)
        return false;
    for (uint32_t arc = 0; arc < acceptor->arc_count; arc++)
        if (acceptor->symbols[arc] != EMPTY_MOVE)
            used[acceptor->symbols[arc]] = true;
    Symbol unused = NO_INDEX;
    for (Symbol symbol = names_count(alphabet); symbol-- > 0;) {
        Slice name = slice_of(names_text(alphabet, symbol));
        unused = used[symbol] ? unused : symbol;
        if (used[symbol] && (unicode_grapheme_length(name.text, name.length) < name.length ||
                             (name.length > 1 && slice_has(name, '[')))) {
            fail(context, "JFLAP would read the symbol %s as a sequence of characters",
                 slice_brief(name).text);
            return hint_json(context);
        }
    }
    if (unused != NO_INDEX)
        warn(context, "JFLAP lists no alphabet, so the file lacks the symbols that no arc reads, such as %s",
             slice_brief(slice_of(names_text(alphabet, unused))).text);
    return true;
}

// The states stand in a grid, with every other column lowered so that arcs do not run through them.
static bool write_state(Context *context, OutputFile *output, const Automaton *acceptor, State state,
                        bool is_start) {
    Text *out = &output->text;
    bool is_added = state == acceptor->state_count;
    uint32_t width = (uint32_t)ceil(sqrt(acceptor->state_count + 1.0));
    text_printf(out, "\t\t<state id=\"%u\" name=\"", state);
    if (!append_escaped(context, out, is_added ? "start" : STATE_NAME(acceptor, state)))
        return false;
    text_printf(out, "\"><x>%u.0</x><y>%u.0</y>%s%s</state>\n", MARGIN + SPACING * (state % width),
                MARGIN + SPACING * (state / width) + SPACING / 3 * (state % width % 2),
                is_start ? "<initial/>" : "", !is_added && acceptor->is_final[state] ? "<final/>" : "");
    return output_flush(context, output);
}

static bool write_arc(Context *context, OutputFile *output, State source, const char *read, State target) {
    text_printf(&output->text, "\t\t<transition><from>%u</from><to>%u</to><read>", source, target);
    if (!append_escaped(context, &output->text, read))
        return false;
    text_append(&output->text, "</read></transition>\n");
    return output_flush(context, output);
}

static bool write_arcs(Context *context, OutputFile *output, const Automaton *acceptor) {
    for (uint32_t i = 0; acceptor->start_count > 1 && i < acceptor->start_count; i++)
        if (!write_arc(context, output, acceptor->state_count, "", acceptor->starts[i]))
            return false;
    for (State state = 0; state < acceptor->state_count; state++) {
        FOR_EACH_ARC(arc, acceptor, state) {
            Symbol symbol = acceptor->symbols[arc];
            const char *read = symbol == EMPTY_MOVE ? "" : names_text(acceptor->machine.alphabet, symbol);
            // To JFLAP a bracket always opens a range.
            if (!write_arc(context, output, state, strcmp(read, "[") == 0 ? "[[-[]" : read,
                           acceptor->targets[arc]))
                return false;
        }
    }
    return true;
}

bool write_jflap(Context *context, OutputFile *output, const Automaton *acceptor) {
    if (!check_symbols(context, acceptor))
        return false;
    bool adds_start = acceptor->start_count != 1;
    State start = adds_start ? acceptor->state_count : acceptor->starts[0];
    text_append(&output->text, "<?xml version=\"1.0\" encoding=\"UTF-8\" standalone=\"no\"?>\n"
                               "<structure>\n\t<type>fa</type>\n\t<automaton>\n");
    for (State state = 0; state < acceptor->state_count + adds_start; state++)
        if (!write_state(context, output, acceptor, state, state == start))
            return false;
    if (!write_arcs(context, output, acceptor))
        return false;
    text_append(&output->text, "\t</automaton>\n</structure>\n");
    return true;
}
