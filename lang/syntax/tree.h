// The syntax tree. All of it lives in the arena of its Tree and is freed at once.
#pragma once

#include "lang/syntax/source.h"

typedef enum {
    OPERATOR_ADD,
    OPERATOR_SUBTRACT,
    OPERATOR_MULTIPLY,
    OPERATOR_DIVIDE,
    OPERATOR_FLOOR_DIVIDE,
    OPERATOR_REMAINDER,
    OPERATOR_POWER,
    OPERATOR_UNION,
    OPERATOR_INTERSECT,
    OPERATOR_EQUAL,
    OPERATOR_UNEQUAL,
    OPERATOR_LESS,
    OPERATOR_AT_MOST,
    OPERATOR_GREATER,
    OPERATOR_AT_LEAST,
    OPERATOR_IN,
    OPERATOR_NEGATE,
    OPERATOR_PLUS,
    OPERATOR_COMPLEMENT,
} Operator;

// The operator as it is written, such as "<=".
const char *operator_text(Operator operation);

// Each kind is listed with the members of Node that it uses.
typedef enum {
    NODE_NIL,
    NODE_TRUE,
    NODE_FALSE,
    NODE_INFINITY,
    NODE_NUMBER,  // its digits are the text of its span
    NODE_STRING,  // text
    NODE_NAME,    // text
    NODE_LITERAL, // facts, family
    // The kinds from here on have children.
    NODE_LIST, // items
    NODE_MAP,  // items, which are pairs
    NODE_PAIR, // key, value: a map's entry, a named argument, or a parameter, its default and `types`
    NODE_REST, // key, types: the parameter that gathers the remaining arguments
    NODE_COMPREHENSION, // left is the element or pair; right has the conditions, and loops with no body
    NODE_UNARY,         // left, operation
    NODE_BINARY,        // left, right, operation
    NODE_AND,           // left, right
    NODE_OR,            // left, right
    NODE_NOT,           // left
    NODE_CALL,          // subject, arguments
    NODE_INDEX,         // subject, arguments
    NODE_FIELD,         // subject, arguments: one string
    NODE_SLICE,         // subject, from, to; the last two may be missing
    NODE_FUNCTION,      // name (perhaps missing), parameters, body
    NODE_EXPLAIN,       // left; right is its option, a pair, or missing
    NODE_IF,            // condition, then, otherwise
    NODE_BLOCK,         // items
    NODE_ASSIGN,        // target, value
    NODE_UPDATE,        // target, value, operation
    NODE_FOR,           // target, value, body
    NODE_WHILE,         // condition, then
    NODE_BREAK,
    NODE_CONTINUE,
    NODE_RETURN, // left, perhaps missing
    NODE_IMPORT, // left
} NodeKind;

// The keyword that opens an automaton literal.
typedef enum {
    LITERAL_DFA,
    LITERAL_NFA,
    LITERAL_PFA,
    LITERAL_WFA,
    LITERAL_FST,
    LITERAL_HMM,
    LITERAL_HMMT,
    LITERAL_CHAIN
} LiteralKind;

const char *literal_keyword(LiteralKind kind);

typedef enum {
    FACT_START,        // state, weight
    FACT_FINAL,        // state, weight
    FACT_ALL_FINAL,    // weight; state is the span of the star
    FACT_STATE,        // state
    FACT_SYMBOL,       // symbol
    FACT_FLOAT,        // state is the span of the word
    FACT_UNNORMALIZED, // state is the span of the word
    FACT_SILENT,       // state
    FACT_ARC,          // state, symbol, target, weight; output too after a colon
    FACT_MOVE,         // state, target, weight: an arrow with no symbol
    FACT_EMISSION,     // state, symbol, weight; target too if it follows a move
} FactKind;

typedef struct Node Node;

// One fact of an automaton literal. A line gives one for each state or symbol that it lists. States and
// symbols are kept as spans, for `read_label`, so that a literal of a million arcs stays small.
typedef struct Fact {
    FactKind kind;
    Span state, symbol, output, target;
    bool borrows_weight; // an emission written without one, which has that of the next
    Node *weight;        // NULL if left out; the arcs of `p -a,b-> q : w` are neighbours and share it
    struct Fact *next;
} Fact;

enum { NODE_CHILDREN = 3, MAX_TREE_DEPTH = 4000 };

struct Node {
    uint8_t kind; // a NodeKind
    union {
        uint8_t operation; // an Operator
        uint8_t family;    // a LiteralKind
    };
    uint16_t depth;
    int32_t slot; // for the evaluator
    Span span;
    Node *next; // the next of a list of nodes
    union {
        Node *children[NODE_CHILDREN];
        struct {
            union {
                Node *items, *left, *subject, *key, *target, *condition, *name;
            };
            union {
                Node *right, *arguments, *value, *from, *then, *parameters;
            };
            union {
                Node *to, *otherwise, *body, *types;
            };
        };
        struct {
            const char *text;
            void *binding; // for the evaluator
        };
        Fact *facts;
    };
};

static inline bool has_children(const Node *node) {
    return node->kind >= NODE_LIST;
}

size_t count_nodes(const Node *first);
