// Turns the lines of an automaton literal into facts.
#include <stdio.h>

#include "lang/syntax/build.h"
#include "lang/syntax/spelling.h"

Facts make_fact(Reader *reader, Span label, Node *weight) {
    Fact *fact = arena_allocate(reader->context, &reader->tree->arena, sizeof(Fact));
    if (fact)
        *fact = (Fact){.state = label, .symbol = label, .weight = weight};
    return (Facts){fact, fact};
}

Facts make_pair_fact(Reader *reader, Span input, Span output) {
    Facts facts = make_fact(reader, input, NULL);
    if (facts.first)
        facts.first->output = output;
    return facts;
}

Facts join_facts(Facts first, Facts second) {
    if (!first.first || !second.first)
        return first.first ? first : second;
    first.last->next = second.first;
    return (Facts){first.first, second.last};
}

static Facts set_kind(Facts facts, FactKind kind) {
    for (Fact *fact = facts.first; fact; fact = fact->next)
        fact->kind = kind;
    return facts;
}

static const struct {
    const char *word;
    FactKind kind;
} declarations[] = {{"start", FACT_START},
                    {"final", FACT_FINAL},
                    {"states", FACT_STATE},
                    {"alphabet", FACT_SYMBOL},
                    {"float", FACT_FLOAT},
                    {"silent", FACT_SILENT},
                    {"unnormalized", FACT_UNNORMALIZED}};

const char *declaration_word(size_t index) {
    return index < COUNT_OF(declarations) ? declarations[index].word : NULL;
}

static bool stands_alone(FactKind kind) {
    return kind == FACT_FLOAT || kind == FACT_UNNORMALIZED;
}

static void refuse_declaration(Reader *reader, Span keyword) {
    char word[64];
    (void)snprintf(word, sizeof word, "%.*s", SPAN_TEXT(reader->text, keyword));
    Suggestion suggestion = {.word = word};
    for (size_t i = 0; i < COUNT_OF(declarations); i++)
        suggestion_offer(&suggestion, declarations[i].word);
    if (strncmp(word, "init", 4) == 0)
        suggestion.best = "start";
    if (strncmp(word, "accept", 6) == 0 || strcmp(word, "end") == 0 || strcmp(word, "stop") == 0)
        suggestion.best = "final";
    refuse(reader, keyword, "this line is neither an arc nor a start, final, states, alphabet or float line");
    if (suggestion.best)
        hint(reader->context, "did you mean %s?", suggestion.best);
    hint(reader->context, "an arc is written p -a-> q, and its weight follows a colon");
}

static void check_declaration(Reader *reader, FactKind kind, Facts facts) {
    for (const Fact *fact = facts.first; fact; fact = fact->next) {
        if (stands_alone(kind))
            refuse(reader, fact->state, "%s stands on a line by itself",
                   kind == FACT_FLOAT ? "float" : "unnormalized");
        else if (fact->weight && kind != FACT_START && kind != FACT_FINAL)
            refuse(reader, fact->weight->span, "a %s line takes no weights",
                   kind == FACT_SILENT ? "silent" : "states or alphabet");
    }
}

Facts make_declaration(Reader *reader, Span keyword, Facts facts) {
    for (size_t i = 0; i < COUNT_OF(declarations); i++) {
        FactKind kind = declarations[i].kind;
        if (!span_is(reader->text, keyword, declarations[i].word))
            continue;
        check_declaration(reader, kind, facts);
        return set_kind(stands_alone(kind) ? make_fact(reader, keyword, NULL) : facts, kind);
    }
    refuse_declaration(reader, keyword);
    return facts;
}

Facts make_all_final(Reader *reader, Span keyword, Span star, Node *weight) {
    if (!span_is(reader->text, keyword, "final")) {
        refuse(reader, star, "* means all states only after final");
        hint(reader->context, "a state or symbol of that name is written \"*\"");
    }
    return set_kind(make_fact(reader, star, weight), FACT_ALL_FINAL);
}

Facts make_arcs(Span state, Facts symbols, Span target, Node *weight) {
    for (Fact *fact = symbols.first; fact; fact = fact->next) {
        fact->state = state;
        fact->target = target;
        fact->weight = weight;
    }
    return set_kind(symbols, FACT_ARC);
}

Facts make_emissions(Span state, Facts symbols) {
    Fact *waiting = symbols.first;
    for (Fact *fact = symbols.first; fact; fact = fact->next) {
        fact->state = state;
        for (; fact->weight && waiting != fact->next; waiting = waiting->next) {
            waiting->borrows_weight = waiting != fact;
            waiting->weight = fact->weight;
        }
    }
    return set_kind(symbols, FACT_EMISSION);
}

Facts make_move(Reader *reader, Span state, Span target, Node *weight, Facts emissions) {
    Facts move = set_kind(make_fact(reader, state, weight), FACT_MOVE);
    Facts facts = join_facts(move, make_emissions(state, emissions));
    for (Fact *fact = facts.first; fact; fact = fact->next)
        fact->target = target;
    return facts;
}

Node *make_literal(Reader *reader, Span span, Span opening, Fact *facts) {
    Node *node = make_node(reader, NODE_LITERAL, span, NULL, NULL, NULL);
    if (!node)
        return NULL;
    Span keyword = {opening.start, opening.start + (uint32_t)name_length(reader->text + opening.start)};
    while (!span_is(reader->text, keyword, literal_keyword(node->family)))
        node->family++;
    node->facts = facts;
    for (const Fact *fact = facts; fact; fact = fact->next)
        if (fact->weight && fact->weight->depth >= node->depth)
            node->depth = fact->weight->depth + 1;
    return node->depth > MAX_TREE_DEPTH ? refuse_depth(reader, span) : node;
}
