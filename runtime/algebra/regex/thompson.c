// Each part begins at the newest state and adds its final state last, so the newest state is all that passes
// from one part to the next.
#include "runtime/algebra/regex/thompson.h"

typedef struct {
    Context *context;
    Builder *builder;
    const RegexTree *tree;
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

static bool build(Thompson *nfa, const RegexNode *node) {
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

bool thompson_build(Context *context, Builder *builder, const RegexTree *tree) {
    Thompson nfa = {context, builder, tree};
    return builder_add_start(context, builder, 0, number_integer(1)) && build(&nfa, tree->root) &&
           builder_add_final(context, builder, nfa.newest, number_integer(1));
}
