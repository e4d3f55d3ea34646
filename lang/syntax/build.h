// What the grammar's actions call to build the tree. Each accepts the NULL that an earlier failure left.
#pragma once

#include "lang/syntax/reader.h"

typedef struct {
    Node *first, *last;
} Nodes;

typedef struct {
    Fact *first, *last;
} Facts;

Nodes add_node(Nodes nodes, Node *node);
Nodes add_argument(Reader *reader, Nodes arguments, Node *argument);

Node *make_node(Reader *reader, NodeKind kind, Span span, Node *first, Node *second, Node *third);
Node *make_text(Reader *reader, NodeKind kind, Span span);
Node *make_operation(Reader *reader, NodeKind kind, Operator operation, Span span, Node *left, Node *right);
Node *make_assignment(Reader *reader, Span span, Node *target, Node *value);
Node *make_update(Reader *reader, Span span, Span sign, Node *target, Node *value);
Node *make_map(Reader *reader, Span span, Node *pairs);
Node *make_function(Reader *reader, Span span, Node *name, Node *parameters, Node *body);
Node *make_comprehension(Reader *reader, Span span, Node *element, Node *clauses);

// A label and its weight, before the rest of the line says what they are.
Facts make_fact(Reader *reader, Span label, Node *weight);
Facts make_pair_fact(Reader *reader, Span input, Span output);
Facts join_facts(Facts first, Facts second);
Facts make_declaration(Reader *reader, Span keyword, Facts facts);
Facts make_all_final(Reader *reader, Span keyword, Span star, Node *weight);
Facts make_arcs(Span state, Facts symbols, Span target, Node *weight);
Facts make_move(Reader *reader, Span state, Span target, Node *weight, Facts emissions);
Facts make_emissions(Span state, Facts symbols);
Node *make_literal(Reader *reader, Span span, Span opening, Fact *facts);
