/* The grammar. Its actions only build the tree, with the functions of build.h. A builder that fails records
   its error and returns NULL; parse.c then pushes no further token. */

%require "3.7"
%define api.pure full
%define api.push-pull push
%define api.token.prefix {TOKEN_}
%define api.symbol.prefix {SYMBOL_}
%define api.location.type {Span}
%define api.value.type union
%define parse.lac full
%define parse.error custom
%locations
%parse-param {Reader *reader}
%expect 0

%code requires {
#include "lang/syntax/build.h"
}

%code {
#include "lang/syntax/slips.h"

#define YYMAXDEPTH 50000
#define YYLLOC_DEFAULT(whole, parts, count) \
    ((whole) = (Span){(count) ? YYRHSLOC(parts, 1).start : YYRHSLOC(parts, 0).end, YYRHSLOC(parts, count).end})
#define NODE(kind, span, first, second, third) make_node(reader, NODE_##kind, span, first, second, third)
#define BINARY(name, span, left, right) make_operation(reader, NODE_BINARY, OPERATOR_##name, span, left, right)
#define UNARY(name, span, operand) make_operation(reader, NODE_UNARY, OPERATOR_##name, span, operand, NULL)
#define NO_NODES ((Nodes){0})
#define NO_FACTS ((Facts){0})

static void yyerror(const Span *span, Reader *reader, const char *message);
}

%token END 0 "the end of the input"
%token NEWLINE "the end of the line" INVALID "an unknown character" OPEN_RAW_STRING "an unclosed string"
%token NUMBER "a number" STRING "a string" NAME "a name" LABEL "a state or symbol"
%token MAP "a map" LITERAL "an automaton" ARROW "'->'" DASH "an arc" ALL "a star" EMITS "'emits'"
%token UPDATE "an update" EQUAL "'=='" UNEQUAL "'!='" AT_MOST "'<='" AT_LEAST "'>='" FLOOR_DIVIDE "'//'"
%token AND "'and'" OR "'or'" NOT "'not'" INFIX_NOT "'not in'" IN "'in'" IF "'if'" ELSE "'else'" FOR "'for'"
%token WHILE "'while'" BREAK "'break'" CONTINUE "'continue'" RETURN "'return'" FN "'fn'" IMPORT "'import'"
%token EXPLAIN "'explain'" TRUE "'true'" FALSE "'false'" NIL "'nil'" INF "'inf'"
%token IS "'is'" ELLIPSIS "'...'"

%type <Node *> option statement block expression optional operand conditional name targets tuple
%type <Node *> argument pair parameter type clause weight
%type <Nodes> statements names several items item_list arguments argument_list pairs pair_list
%type <Nodes> parameters parameter_list typing types clauses
%type <Facts> lines line weighted symbols symbol emissions

%precedence EXPLAIN
%left OR
%left AND
%precedence NOT
%nonassoc EQUAL UNEQUAL '<' AT_MOST '>' AT_LEAST IN INFIX_NOT
%left '|'
%left '&'
%left '+' '-'
%left '*' '/' FLOOR_DIVIDE '%'
%precedence '~'
%right '^'

%%

program
    : statements                            { reader->tree->root = NODE(BLOCK, @$, $1.first, NULL, NULL); }
    ;

statements
    : statement                             { $$ = add_node(NO_NODES, $1); }
    | statements separator statement        { $$ = add_node($1, $3); }
    ;

separator : NEWLINE | ';' ;

block
    : '{' statements '}'                    { $$ = NODE(BLOCK, @$, $2.first, NULL, NULL); }
    ;

statement
    : %empty                                { $$ = NULL; }
    | expression
    | tuple '=' tuple                       { $$ = make_assignment(reader, @$, $1, $3); }
    | expression UPDATE expression          { $$ = make_update(reader, @$, @2, $1, $3); }
    | FN name '(' parameters ')' block      { $$ = make_function(reader, @$, $2, $4.first, $6); }
    | FOR targets IN expression block       { $$ = NODE(FOR, @$, $2, $4, $5); }
    | WHILE expression block                { $$ = NODE(WHILE, @$, $2, $3, NULL); }
    | BREAK                                 { $$ = NODE(BREAK, @$, NULL, NULL, NULL); }
    | CONTINUE                              { $$ = NODE(CONTINUE, @$, NULL, NULL, NULL); }
    | RETURN                                { $$ = NODE(RETURN, @$, NULL, NULL, NULL); }
    | RETURN tuple                          { $$ = NODE(RETURN, @$, $2, NULL, NULL); }
    | IMPORT expression                     { $$ = NODE(IMPORT, @$, $2, NULL, NULL); }
    ;

tuple
    : expression
    | several                               { $$ = NODE(LIST, @$, $1.first, NULL, NULL); }
    ;

several
    : expression ',' expression             { $$ = add_node(add_node(NO_NODES, $1), $3); }
    | several ',' expression                { $$ = add_node($1, $3); }
    ;

targets
    : name
    | names                                 { $$ = NODE(LIST, @$, $1.first, NULL, NULL); }
    ;

names
    : name ',' name                         { $$ = add_node(add_node(NO_NODES, $1), $3); }
    | names ',' name                        { $$ = add_node($1, $3); }
    ;

name
    : NAME                                  { $$ = make_text(reader, NODE_NAME, @1); }
    ;

expression
    : operand
    | EXPLAIN expression                    { $$ = NODE(EXPLAIN, @$, $2, NULL, NULL); }
    | EXPLAIN '(' expression ',' option ')' { $$ = NODE(EXPLAIN, @$, $3, $5, NULL); }
    | EXPLAIN '(' expression ',' option ',' option ')' { $5->next = $7; $$ = NODE(EXPLAIN, @$, $3, $5, NULL); }
    | expression OR expression              { $$ = NODE(OR, @$, $1, $3, NULL); }
    | expression AND expression             { $$ = NODE(AND, @$, $1, $3, NULL); }
    | NOT expression                        { $$ = NODE(NOT, @$, $2, NULL, NULL); }
    | expression EQUAL expression           { $$ = BINARY(EQUAL, @$, $1, $3); }
    | expression UNEQUAL expression         { $$ = BINARY(UNEQUAL, @$, $1, $3); }
    | expression '<' expression             { $$ = BINARY(LESS, @$, $1, $3); }
    | expression AT_MOST expression         { $$ = BINARY(AT_MOST, @$, $1, $3); }
    | expression '>' expression             { $$ = BINARY(GREATER, @$, $1, $3); }
    | expression AT_LEAST expression        { $$ = BINARY(AT_LEAST, @$, $1, $3); }
    | expression IN expression              { $$ = BINARY(IN, @$, $1, $3); }
    | expression INFIX_NOT IN expression    { $$ = NODE(NOT, @$, BINARY(IN, @$, $1, $4), NULL, NULL); }
    | expression '|' expression             { $$ = BINARY(UNION, @$, $1, $3); }
    | expression '&' expression             { $$ = BINARY(INTERSECT, @$, $1, $3); }
    | expression '+' expression             { $$ = BINARY(ADD, @$, $1, $3); }
    | expression '-' expression             { $$ = BINARY(SUBTRACT, @$, $1, $3); }
    | expression '*' expression             { $$ = BINARY(MULTIPLY, @$, $1, $3); }
    | expression '/' expression             { $$ = BINARY(DIVIDE, @$, $1, $3); }
    | expression FLOOR_DIVIDE expression    { $$ = BINARY(FLOOR_DIVIDE, @$, $1, $3); }
    | expression '%' expression             { $$ = BINARY(REMAINDER, @$, $1, $3); }
    | expression '^' expression             { $$ = BINARY(POWER, @$, $1, $3); }
    | '-' expression %prec '~'              { $$ = UNARY(NEGATE, @$, $2); }
    | '+' expression %prec '~'              { $$ = UNARY(PLUS, @$, $2); }
    | '~' expression                        { $$ = UNARY(COMPLEMENT, @$, $2); }
    ;

optional
    : %empty                                { $$ = NULL; }
    | expression
    ;

operand
    : name
    | NUMBER                                { $$ = NODE(NUMBER, @$, NULL, NULL, NULL); }
    | INF                                   { $$ = NODE(INFINITY, @$, NULL, NULL, NULL); }
    | STRING                                { $$ = make_text(reader, NODE_STRING, @1); }
    | TRUE                                  { $$ = NODE(TRUE, @$, NULL, NULL, NULL); }
    | FALSE                                 { $$ = NODE(FALSE, @$, NULL, NULL, NULL); }
    | NIL                                   { $$ = NODE(NIL, @$, NULL, NULL, NULL); }
    | '(' expression ')'                    { $$ = $2; }
    | '[' items ']'                         { $$ = NODE(LIST, @$, $2.first, NULL, NULL); }
    | '[' expression clauses ']'            { $$ = make_comprehension(reader, @$, $2, $3.first); }
    | MAP pairs '}'                         { $$ = make_map(reader, @$, $2.first); }
    | MAP pair clauses '}'                  { $$ = make_comprehension(reader, @$, $2, $3.first); }
    | LITERAL lines '}'                     { $$ = make_literal(reader, @$, @1, $2.first); }
    | FN '(' parameters ')' block           { $$ = make_function(reader, @$, NULL, $3.first, $5); }
    | conditional
    | operand '(' arguments ')'             { $$ = NODE(CALL, @$, $1, $3.first, NULL); }
    | operand '[' item_list ']'             { $$ = NODE(INDEX, @$, $1, $3.first, NULL); }
    | operand '[' optional ':' optional ']' { $$ = NODE(SLICE, @$, $1, $3, $5); }
    | operand '.' NAME                      { $$ = NODE(FIELD, @$, $1, make_text(reader, NODE_STRING, @3), NULL); }
    ;

conditional
    : IF expression block                   { $$ = NODE(IF, @$, $2, $3, NULL); }
    | IF expression block ELSE block        { $$ = NODE(IF, @$, $2, $3, $5); }
    | IF expression block ELSE conditional  { $$ = NODE(IF, @$, $2, $3, $5); }
    ;

clauses
    : clause                                { $$ = add_node(NO_NODES, $1); }
    | clauses clause                        { $$ = add_node($1, $2); }
    | clauses IF expression                 { $$ = add_node($1, $3); }
    ;

clause
    : FOR targets IN expression             { $$ = NODE(FOR, @$, $2, $4, NULL); }
    ;

items      : %empty { $$ = NO_NODES; } | item_list      | item_list ','      { $$ = $1; } ;
arguments  : %empty { $$ = NO_NODES; } | argument_list  | argument_list ','  { $$ = $1; } ;
pairs      : %empty { $$ = NO_NODES; } | pair_list      | pair_list ','      { $$ = $1; } ;
parameters : %empty { $$ = NO_NODES; } | parameter_list | parameter_list ',' { $$ = $1; } ;

item_list
    : expression                            { $$ = add_node(NO_NODES, $1); }
    | item_list ',' expression              { $$ = add_node($1, $3); }
    ;

argument_list
    : argument                              { $$ = add_node(NO_NODES, $1); }
    | argument_list ',' argument            { $$ = add_argument(reader, $1, $3); }
    ;

argument
    : expression
    | option
    ;

option
    : NAME ':' expression                   { $$ = NODE(PAIR, @$, make_text(reader, NODE_STRING, @1), $3, NULL); }
    ;

pair_list
    : pair                                  { $$ = add_node(NO_NODES, $1); }
    | pair_list ',' pair                    { $$ = add_node($1, $3); }
    ;

pair
    : expression ':' expression             { $$ = NODE(PAIR, @$, $1, $3, NULL); }
    ;

parameter_list
    : parameter                             { $$ = add_node(NO_NODES, $1); }
    | parameter_list ',' parameter          { $$ = add_node($1, $3); }
    ;

parameter
    : name typing                           { $$ = NODE(PAIR, @$, $1, NULL, $2.first); }
    | name typing ':' expression            { $$ = NODE(PAIR, @$, $1, $4, $2.first); }
    | name ELLIPSIS typing                  { $$ = NODE(REST, @$, $1, NULL, $3.first); }
    ;

typing
    : %empty                                { $$ = NO_NODES; }
    | IS types                              { $$ = $2; }
    ;

types
    : type                                  { $$ = add_node(NO_NODES, $1); }
    | types OR type                         { $$ = add_node($1, $3); }
    ;

type
    : NAME                                  { $$ = make_text(reader, NODE_STRING, @1); }
    | STRING                                { $$ = make_text(reader, NODE_STRING, @1); }
    ;

lines
    : line
    | lines separator line                  { $$ = join_facts($1, $3); }
    ;

line
    : %empty                                { $$ = NO_FACTS; }
    | label                                 { $$ = make_declaration(reader, @1, NO_FACTS); }
    | label weighted                        { $$ = make_declaration(reader, @1, $2); }
    | label ALL weight                      { $$ = make_all_final(reader, @1, @2, $3); }
    | label DASH symbols ARROW label weight { $$ = make_arcs(@1, $3, @5, $6); }
    | label ARROW label weight emissions    { $$ = make_move(reader, @1, @3, $4, $5); }
    | label EMITS weighted                  { $$ = make_emissions(@1, $3); }
    ;

label : LABEL | STRING ;

weight
    : %empty                                { $$ = NULL; }
    | ':' expression                        { $$ = $2; }
    ;

weighted
    : label weight                          { $$ = make_fact(reader, @1, $2); }
    | weighted ',' label weight             { $$ = join_facts($1, make_fact(reader, @3, $4)); }
    ;

symbols
    : symbol
    | symbols ',' symbol                    { $$ = join_facts($1, $3); }
    ;

symbol
    : label                                 { $$ = make_fact(reader, @1, NULL); }
    | label ':' label                       { $$ = make_pair_fact(reader, @1, @3); }
    ;

emissions
    : %empty                                { $$ = NO_FACTS; }
    | EMITS weighted                        { $$ = $2; }
    ;

%%

static int yyreport_syntax_error(const yypcontext_t *state, Reader *reader) {
    yysymbol_kind_t symbols[YYNTOKENS];
    const char *expected[YYNTOKENS + 1] = {0};
    int count = yypcontext_expected_tokens(state, symbols, YYNTOKENS);
    for (int i = 0; i < count; i++)
        expected[i] = yysymbol_name(symbols[i]);
    report_syntax_error(reader, expected);
    return 0;
}

/* With custom errors, bison calls this only when its stack is full. */
static void yyerror(const Span *span, Reader *reader, const char *message) {
    (void)message;
    refuse_depth(reader, *span);
}
