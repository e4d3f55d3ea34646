// Each part begins at the newest state and adds its final state last, so the newest state is all that passes
// from one part to the next.
#include "runtime/algebra/regex/thompson.h"

#include <string.h>

#include "runtime/model/observer.h"

typedef struct {
    Context *context;
    Builder *builder;
    const RegexTree *tree;
    bool is_textbook;
    State newest;
} Thompson;

static bool connect(Thompson *nfa, State from, Symbol symbol, State to) {
    return builder_add_arc(nfa->context, nfa->builder, from, symbol, to, number_integer(1));
}

static bool connect_to_new(Thompson *nfa, State from) {
    return connect(nfa, from, EPSILON, ++nfa->newest);
}

static bool build(Thompson *nfa, const RegexNode *node);

// Unions are of two parts, from the left: a|b|c is (a|b)|c. The outermost start comes first.
static bool build_choice(Thompson *nfa, const RegexNode *node) {
    bool going = true;
    for (const RegexNode *part = node->first->next; going && part; part = part->next)
        going = connect_to_new(nfa, nfa->newest);
    State fork = nfa->newest;
    going = going && build(nfa, node->first);
    for (const RegexNode *part = node->first->next; going && part; part = part->next) {
        State left_end = nfa->newest;
        going = connect_to_new(nfa, --fork) && build(nfa, part) && connect_to_new(nfa, nfa->newest) &&
                connect(nfa, left_end, EPSILON, nfa->newest);
    }
    return going;
}

// The star. Without the arc that skips it is x+, and without the one that leads back it is x?.
static bool build_star(Thompson *nfa, const RegexNode *body, bool skips, bool loops) {
    State start = nfa->newest;
    return connect_to_new(nfa, start) && build(nfa, body) &&
           (!loops || connect(nfa, nfa->newest, EPSILON, start + 1)) && connect_to_new(nfa, nfa->newest) &&
           (!skips || connect(nfa, start, EPSILON, nfa->newest));
}

static bool build_part(Thompson *nfa, const RegexNode *node) {
    State start = nfa->newest;
    bool going = keep_going(nfa->context);
    if (node->kind == REGEX_CHOICE)
        return build_choice(nfa, node);
    if (node->kind == REGEX_SYMBOLS) {
        for (size_t i = node->begin; going && i < node->end; i++)
            going = connect(nfa, start, nfa->tree->symbols.items[i], start + 1);
        nfa->newest++;
    } else if (node->kind == REGEX_SEQUENCE) {
        for (const RegexNode *part = node->first; going && part; part = part->next)
            going = build(nfa, part);
    } else {
        bool loops = node->max == REGEX_UNBOUNDED;
        uint32_t copies = loops ? node->min + (node->min == 0) : node->max;
        for (uint32_t copy = 1; going && copy <= copies; copy++)
            going = copy > node->min || (loops && copy == copies)
                        ? build_star(nfa, node->first, copy > node->min, loops)
                        : build(nfa, node->first);
    }
    // With no part at all, it is the empty word.
    return going && (nfa->newest > start || connect_to_new(nfa, start));
}

static const char *kind_of(const RegexNode *node) {
    if (node->kind == REGEX_REPEAT && node->max == REGEX_UNBOUNDED && node->min <= 1)
        return node->min == 0 ? "star" : "plus";
    if (node->kind == REGEX_REPEAT)
        return node->min == 0 && node->max == 1 ? "option" : "count";
    if (node->kind == REGEX_SEQUENCE)
        return node->first ? "sequence" : "empty";
    return node->kind == REGEX_CHOICE ? "union" : "symbol";
}

static void append_repetition(Text *out, const RegexNode *node, bool is_textbook) {
    if (strcmp(kind_of(node), "count") == 0)
        text_printf(out,
                    node->max == REGEX_UNBOUNDED ? "{%u,}"
                    : node->min == node->max     ? "{%u}"
                                                 : "{%u,%u}",
                    node->min, node->max);
    else
        text_append(out, node->max == 1 ? "?" : node->min == 0 ? "*" : is_textbook ? "^+" : "+");
}

// Stops once the text is too long for a working.
static void append_part(Text *out, const Thompson *nfa, const RegexNode *node, bool is_bound) {
    enum { MAX_LENGTH = 200 };
    const char *bar = nfa->is_textbook ? "+" : "|";
    const char *space = nfa->tree->alphabet->has_long_names ? " " : "";
    bool is_grouped = is_bound && (node->first ? node->first->next != NULL : node->end > node->begin + 1);
    text_append(out, is_grouped ? "(" : "");
    for (size_t i = node->begin; i < node->end && out->length < MAX_LENGTH; i++)
        text_printf(out, "%s%s", i > node->begin ? bar : "",
                    names_text(nfa->tree->alphabet, nfa->tree->symbols.items[i]));
    if (!node->first && node->begin == node->end)
        text_append(out, node->kind == REGEX_SEQUENCE ? REGEX_EMPTY_WORD : REGEX_NO_WORD);
    for (const RegexNode *part = node->first; part && out->length < MAX_LENGTH; part = part->next) {
        text_append(out, part == node->first ? "" : node->kind == REGEX_CHOICE ? bar : space);
        append_part(out, nfa, part, node->kind != REGEX_CHOICE);
    }
    text_append(out, out->length >= MAX_LENGTH ? "…" : is_grouped ? ")" : "");
    if (node->kind == REGEX_REPEAT)
        append_repetition(out, node, nfa->is_textbook);
}

static bool build(Thompson *nfa, const RegexNode *node) {
    State start = nfa->newest;
    if (!build_part(nfa, node))
        return false;
    if (!OBSERVED(nfa->context, labelled) ||
        (node->kind != REGEX_REPEAT && node->first && !node->first->next))
        return true;
    SCOPED(Text) text = {0};
    append_part(&text, nfa, node, false);
    return text_check(nfa->context, &text) &&
           OBSERVE(nfa->context, labelled,
                   (RegexEvent){kind_of(node), text_string(&text), start, nfa->newest, NO_INDEX});
}

bool thompson_build(Context *context, Builder *builder, const RegexTree *tree, bool is_textbook) {
    Thompson nfa = {context, builder, tree, is_textbook};
    return builder_add_start(context, builder, 0, number_integer(1)) && build(&nfa, tree->root) &&
           builder_add_final(context, builder, nfa.newest, number_integer(1));
}
