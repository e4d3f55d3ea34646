#include "runtime/formats/pictures/caption.h"

#include "runtime/base/unicode.h"
#include "runtime/model/factored.h"
#include "runtime/model/word_text.h"

enum { MAX_NAME_WIDTH = 80, MAX_WORD_WIDTH = 50, MAX_PATH_WIDTH = 70 };

void append_drawn_state_name(Text *out, const Machine *machine, const State *key) {
    SCOPED(Text) name = {0};
    machine->operations->append_state_name(&name, machine, key);
    out->failed |= name.failed;
    append_legible_name(out, text_string(&name), MAX_NAME_WIDTH);
}

static void append_word(Text *out, DiagramOptions options) {
    SCOPED(Text) word = {0};
    word_show(&word, options.word_alphabet, *options.word);
    out->failed |= word.failed;
    if (word.length == 0) {
        text_append(out, "the empty word");
        return;
    }
    text_append(out, "“");
    append_legible_name(out, word.bytes, MAX_WORD_WIDTH);
    text_append(out, "”");
}

static void append_verdict(Text *out, const Machine *machine, const Route *route, bool uses_fractions) {
    if (route->end != ROUTE_COMPLETE)
        text_append(out, machine->is_acceptor ? " is rejected" : " has no path");
    if (route->end == ROUTE_STUCK)
        text_printf(out, ": it is stuck after %zu symbol%s", route->length - 1, plural(route->length - 1));
    else if (route->end == ROUTE_NOT_FINAL)
        text_append(out, machine->is_acceptor ? ": it ends in a state that is not final"
                                              : ": it ends in a state that cannot stop");
    else if (route->end == ROUTE_COMPLETE && machine->is_acceptor)
        text_append(out, " is accepted");
    else if (route->end == ROUTE_COMPLETE)
        text_printf(out, "%s has %s %s", gives_only_prefixes(machine) ? ", as a prefix," : "",
                    machine->is_stochastic ? "probability" : "weight",
                    (uses_fractions ? legible_fraction : legible_number)(route->weight).text);
}

static void append_states(Text *out, const Machine *machine, const Route *route) {
    for (size_t step = 0; step < route->length; step++) {
        text_append(out, step > 0 ? " → " : "");
        if (unicode_width(text_string(out), out->length) > MAX_PATH_WIDTH) {
            text_append(out, "…");
            return;
        }
        append_drawn_state_name(out, machine, route->keys.items + step);
    }
}

bool add_route_caption(Context *context, Diagram *diagram, const Machine *machine, DiagramOptions options,
                       const Route *route) {
    Label *caption = &diagram->caption;
    SCOPED(Text) text = {0};
    if (route->end == ROUTE_COMPLETE && !machine->is_acceptor)
        text_append(&text, machine->is_deterministic ? "the path of " : "the best path of ");
    append_word(&text, options);
    append_verdict(&text, machine, route, diagram->uses_fractions);
    if (!label_add(context, caption, &text, NULL, true))
        return false;
    if (route->length == 0 || as_factored(machine))
        return true;
    text_truncate(&text, 0);
    append_states(&text, machine, route);
    return label_add(context, caption, &text, NULL, true);
}
