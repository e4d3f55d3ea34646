#include "lang/syntax/build.h"

#include "lang/syntax/spelling.h"
#include "runtime/base/names.h"
#include "runtime/base/unicode.h"

Nodes add_node(Nodes nodes, Node *node) {
    if (!node)
        return nodes;
    if (!nodes.first)
        return (Nodes){node, node};
    nodes.last->next = node;
    return (Nodes){nodes.first, node};
}

Nodes add_argument(Reader *reader, Nodes arguments, Node *argument) {
    if (argument && arguments.last && arguments.last->kind == NODE_PAIR && argument->kind != NODE_PAIR) {
        refuse(reader, argument->span, "an argument with no name comes after a named one");
        hint(reader->context, "put the named arguments last");
    }
    return add_node(arguments, argument);
}

static int deepest(const Node *first) {
    int depth = 0;
    for (const Node *node = first; node; node = node->next)
        depth = node->depth > depth ? node->depth : depth;
    return depth;
}

Node *make_node(Reader *reader, NodeKind kind, Span span, Node *first, Node *second, Node *third) {
    if (context_failed(reader->context))
        return NULL;
    Node *node = arena_allocate(reader->context, &reader->tree->arena, sizeof(Node));
    if (!node)
        return NULL;
    *node = (Node){.kind = (uint8_t)kind, .span = span, .children = {first, second, third}};
    for (int i = 0; i < NODE_CHILDREN; i++) {
        int depth = deepest(node->children[i]) + 1;
        if (depth > MAX_TREE_DEPTH)
            return refuse_depth(reader, span);
        if (depth > node->depth)
            node->depth = (uint16_t)depth;
    }
    return node;
}

Node *make_text(Reader *reader, NodeKind kind, Span span) {
    Context *context = reader->context;
    Node *node = make_node(reader, kind, span, NULL, NULL, NULL);
    if (!node)
        return NULL;
    SCOPED(Text) text = {0};
    bool read = is_quoted(reader->text, span)
                    ? append_unquoted(context, &text, reader->text, &span)
                    : unicode_append_normalized(context, &text, reader->text + span.start, span_length(span));
    if (!read)
        return refuse(reader, span, "this string cannot be read");
    node->text = arena_copy_text(context, &reader->tree->arena, text_string(&text), text.length);
    return node->text ? node : NULL;
}

Node *make_operation(Reader *reader, NodeKind kind, Operator operation, Span span, Node *left, Node *right) {
    Node *node = make_node(reader, kind, span, left, right, NULL);
    if (node)
        node->operation = (uint8_t)operation;
    return node;
}

// A name, or an item of an item of a name.
static bool check_place(Reader *reader, const Node *target) {
    const Node *base = target;
    while (base->kind == NODE_INDEX || base->kind == NODE_FIELD)
        base = base->subject;
    if (base->kind == NODE_NAME)
        return true;
    refuse(reader, target->span, "only a name, an item xs[i] or an entry m.k can be assigned to");
    if (target->kind == NODE_CALL)
        return hint(reader->context, "a function is written fn name(x) { ... }");
    if (target->kind == NODE_SLICE)
        return hint(reader->context, "join the parts, as in xs = xs[:i] + ys + xs[j:]");
    return hint(reader->context, "to compare, write ==");
}

static bool check_target(Reader *reader, const Node *target) {
    if (target->kind != NODE_LIST)
        return check_place(reader, target);
    for (const Node *item = target->items; item; item = item->next)
        if (!check_target(reader, item))
            return false;
    return true;
}

// `x = x + e` becomes `x += e`, which can append in place.
static bool is_update_in_full(const Node *target, const Node *value) {
    return target->kind == NODE_NAME && value->kind == NODE_BINARY && value->operation == OPERATOR_ADD &&
           value->left->kind == NODE_NAME && strcmp(value->left->text, target->text) == 0;
}

Node *make_assignment(Reader *reader, Span span, Node *target, Node *value) {
    if (!target || !value || !check_target(reader, target))
        return NULL;
    if (is_update_in_full(target, value))
        return make_operation(reader, NODE_UPDATE, OPERATOR_ADD, span, value->left, value->right);
    return make_node(reader, NODE_ASSIGN, span, target, value, NULL);
}

Node *make_update(Reader *reader, Span span, Span sign, Node *target, Node *value) {
    if (!target || !check_place(reader, target))
        return NULL;
    Operator operation = OPERATOR_ADD;
    while (!span_is(reader->text, (Span){sign.start, sign.end - 1}, operator_text(operation)))
        operation++;
    return make_operation(reader, NODE_UPDATE, operation, span, target, value);
}

// Outside a comprehension a key is not evaluated: a name or a number stands for its own text.
Node *make_map(Reader *reader, Span span, Node *pairs) {
    for (Node *pair = pairs; pair && !context_failed(reader->context); pair = pair->next) {
        const Node *key = pair->key;
        bool is_plain = key->kind == NODE_NAME || key->kind == NODE_NUMBER || key->kind == NODE_STRING;
        if (!is_plain || key->span.start != pair->span.start) {
            refuse(reader, key->span, "a key is a name, a string or a number");
            hint(reader->context, "a computed key is set with m[k] = v, or in {k: v for k, v in pairs}");
        } else if (key->kind != NODE_STRING) {
            pair->key = make_text(reader, NODE_STRING, key->span);
        }
    }
    return make_node(reader, NODE_MAP, span, pairs, NULL, NULL);
}

Node *make_function(Reader *reader, Span span, Node *name, Node *parameters, Node *body) {
    if (context_failed(reader->context))
        return NULL;
    SCOPED(Names) *names = parameters && parameters->next ? names_create(reader->context) : NULL;
    for (const Node *parameter = parameters; names && parameter; parameter = parameter->next) {
        const char *text = parameter->key->text;
        uint32_t count = names_count(names);
        if (names_add(reader->context, names, text, strlen(text)) != count)
            return refuse(reader, parameter->key->span, "two parameters are called %s", text);
    }
    return make_node(reader, NODE_FUNCTION, span, name, parameters, body);
}

// Each clause runs inside the one before it, so they count as depth.
Node *make_comprehension(Reader *reader, Span span, Node *element, Node *clauses) {
    Node *node = make_node(reader, NODE_COMPREHENSION, span, element, clauses, NULL);
    if (!node)
        return NULL;
    size_t depth = node->depth + count_nodes(clauses);
    if (depth > MAX_TREE_DEPTH)
        return refuse_depth(reader, span);
    node->depth = (uint16_t)depth;
    return node;
}
