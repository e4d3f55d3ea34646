#include "runtime/model/transducer.h"

#include <stdlib.h>
#include <string.h>

Names *pairs_create(Context *context) {
    Names *pairs = names_create(context);
    if (pairs)
        pairs->has_pairs = true;
    return pairs;
}

static void append_side(Text *out, const char *text) {
    if (!strpbrk(text, ":\" ,") && strcmp(text, "ε") != 0) {
        text_append(out, *text ? text : "ε");
        return;
    }
    text_append_char(out, '"');
    for (; *text; text++)
        text_printf(out, "%s%c", *text == '"' || *text == '\\' ? "\\" : "", *text);
    text_append_char(out, '"');
}

Symbol pairs_add(Context *context, Names *pairs, const char *input, const char *output) {
    if (!*input && !*output)
        return EPSILON;
    SCOPED(Text) name = {0};
    append_side(&name, input);
    if (strcmp(input, output) != 0) {
        text_append_char(&name, ':');
        append_side(&name, output);
    }
    return text_check(context, &name) ? names_add(context, pairs, name.bytes, name.length) : NO_INDEX;
}

// Gives what follows the side.
static const char *read_side(Text *out, const char *name) {
    text_truncate(out, 0);
    if (*name != '"') {
        size_t length = strcspn(name, ":");
        if (length != strlen("ε") || memcmp(name, "ε", length) != 0)
            text_append_bytes(out, name, length);
        return name + length;
    }
    for (name++; *name != '"'; name++) {
        name += *name == '\\';
        text_append_char(out, *name);
    }
    return name + 1;
}

const char *pair_side(Text *out, const Names *pairs, Symbol pair, TapeSide side) {
    const char *rest = read_side(out, symbol_name(pairs, pair));
    if (side == TAPE_OUTPUT && *rest == ':')
        read_side(out, rest + 1);
    return text_string(out);
}

void tapes_free(Tape *tapes) {
    for (int side = 0; tapes && side < 2; side++) {
        names_release(tapes[side].alphabet);
        RELEASE_ALL(tapes[side].of_pair, tapes[side].arcs, tapes[side].symbols);
    }
    release(tapes);
}

static bool split_pairs(Context *context, const Names *pairs, TapeSide side, Tape *tape) {
    SCOPED(Names) *met = names_create(context);
    SCOPED(Text) text = {0};
    tape->of_pair = ALLOCATE(context, names_count(pairs), Symbol);
    for (Symbol pair = 0; !context_failed(context) && pair < names_count(pairs); pair++) {
        const char *name = pair_side(&text, pairs, pair, side);
        tape->of_pair[pair] = *name ? names_add(context, met, name, text.length) : EPSILON;
    }
    tape->alphabet =
        !context_failed(context) && text_check(context, &text) ? names_sorted(context, met) : NULL;
    SCOPED_MEMORY Symbol *mapping = tape->alphabet ? names_mapping(context, met, tape->alphabet) : NULL;
    for (Symbol pair = 0; mapping && pair < names_count(pairs); pair++)
        tape->of_pair[pair] = tape->of_pair[pair] == EPSILON ? EPSILON : mapping[tape->of_pair[pair]];
    return mapping != NULL;
}

// A counting sort by symbol, and then one by state.
static bool order_arcs(Context *context, const Automaton *automaton, Tape *tape) {
    uint32_t count = names_count(tape->alphabet);
    SCOPED_MEMORY uint32_t *starts = ALLOCATE(context, (size_t)count + 2, uint32_t);
    SCOPED_MEMORY uint32_t *next = duplicate(context, automaton->rows, automaton->state_count, sizeof *next);
    SCOPED_MEMORY uint32_t *by_symbol = ALLOCATE(context, 2 * (size_t)automaton->arc_count, uint32_t);
    tape->arcs = ALLOCATE(context, automaton->arc_count, uint32_t);
    tape->symbols = ALLOCATE(context, automaton->arc_count, Symbol);
    if (context_failed(context))
        return false;
    for (uint32_t arc = 0; arc < automaton->arc_count; arc++) {
        Symbol symbol = tape_symbol(tape, automaton->symbols[arc]);
        starts[(symbol < count ? symbol : count) + 1]++;
    }
    for (Symbol symbol = 0; symbol < count; symbol++)
        starts[symbol + 1] += starts[symbol];
    for (State state = 0; state < automaton->state_count; state++) {
        FOR_EACH_ARC(arc, automaton, state) {
            Symbol symbol = tape_symbol(tape, automaton->symbols[arc]);
            size_t place = starts[symbol < count ? symbol : count]++;
            by_symbol[2 * place] = arc;
            by_symbol[2 * place + 1] = state;
        }
    }
    for (size_t i = 0; i < automaton->arc_count; i++) {
        uint32_t place = next[by_symbol[2 * i + 1]]++;
        tape->arcs[place] = by_symbol[2 * i];
        tape->symbols[place] = tape_symbol(tape, automaton->symbols[by_symbol[2 * i]]);
    }
    return keep_going(context);
}

bool tape_find(Context *context, const Automaton *automaton, TapeSide side, Tape *tape) {
    if (!is_transducer(&automaton->machine)) {
        *tape = (Tape){automaton->machine.alphabet, .symbols = automaton->symbols};
        return true;
    }
    if (automaton->tapes == NULL) {
        Tape *tapes = ALLOCATE(context, 2, Tape);
        bool found = tapes != NULL;
        for (TapeSide each = TAPE_INPUT; found && each <= TAPE_OUTPUT; each++)
            found = split_pairs(context, automaton->machine.alphabet, each, &tapes[each]) &&
                    order_arcs(context, automaton, &tapes[each]);
        if (!found) {
            tapes_free(tapes);
            return false;
        }
        ((Automaton *)automaton)->tapes = tapes;
    }
    *tape = automaton->tapes[side];
    return true;
}
