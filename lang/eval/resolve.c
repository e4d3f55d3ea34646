// Prepares a tree for running, so that no name is looked up by its text.
//
// Every NODE_NAME gets its Global, and also a slot of the frame if it is local: a parameter, a name that the
// function assigns, a comprehension's variable, or a local of a function around it. The last kind is copied
// when the function is made. A slot that is not yet set reads as the global.
#include "lang/eval/frame.h"

// What a name meant before a comprehension took it.
typedef struct {
    uint32_t name;
    int slot;
} Hidden;

typedef struct Body {
    struct Body *outer; // NULL at the top level.
    KeyTable names;
    VECTOR(int) slots;     // Of each name; -1 if it has none just now.
    VECTOR(Hidden) hidden; // By the comprehensions that are open, innermost last.
    VECTOR(Capture) captures;
    int slot_count;
    int open_loops;
} Body;

typedef struct {
    Interpreter *interpreter;
    Context *context;
    Program *program;
    Body *body;
    bool in_weight; // A literal may have a million numbers, each used once, so they are not made in advance.
} Resolver;

static bool resolve(Resolver *resolver, Node *node);

DEFINE_CLEANUP(Body, body) {
    key_table_clear(&body->names);
    RELEASE_ALL(body->slots.items, body->hidden.items, body->captures.items);
}

static int find_in(const Body *body, const char *name) {
    uint32_t index = key_table_find(&body->names, name, strlen(name));
    return index < body->slots.count ? body->slots.items[index] : -1;
}

// Gives the name a new slot, which is the last.
static bool declare(Context *context, Body *body, const char *name, bool is_loop_variable) {
    uint32_t index = key_table_add(context, &body->names, name, strlen(name));
    if (index == NO_INDEX || (index == body->slots.count && !vector_push(context, &body->slots, -1)) ||
        (is_loop_variable && !vector_push(context, &body->hidden, (Hidden){index, body->slots.items[index]})))
        return false;
    body->slots.items[index] = body->slot_count++;
    return true;
}

// The slot of a name, which is captured from the functions around if need be; -1 if it is only global.
static int find_slot(Context *context, Body *body, const char *name) {
    int slot = find_in(body, name);
    int outer_slot = slot < 0 && body->outer ? find_slot(context, body->outer, name) : -1;
    if (outer_slot < 0)
        return slot;
    slot = body->slot_count;
    bool captured = declare(context, body, name, false) &&
                    vector_push(context, &body->captures, (Capture){outer_slot, slot});
    return captured ? slot : -1;
}

static bool declare_target(Context *context, Body *body, const Node *target, bool is_loop_variable) {
    if (target->kind == NODE_LIST) {
        for (const Node *item = target->items; item; item = item->next)
            if (!declare_target(context, body, item, is_loop_variable))
                return false;
        return true;
    }
    while (target->kind != NODE_NAME)
        target = target->subject;
    bool has_slot = !is_loop_variable && find_slot(context, body, target->text) >= 0;
    return has_slot || (!context_failed(context) && declare(context, body, target->text, is_loop_variable));
}

// Makes local every name that these nodes assign, outside the functions among them.
static bool declare_assigned(Context *context, Body *body, const Node *first) {
    for (const Node *node = first; node; node = node->next) {
        bool assigns = node->kind == NODE_ASSIGN || node->kind == NODE_UPDATE ||
                       (node->kind == NODE_FOR && node->body) || (node->kind == NODE_FUNCTION && node->name);
        if (assigns && (!keep_going(context) || !declare_target(context, body, node->target, false)))
            return false;
        for (int i = 0; has_children(node) && node->kind != NODE_FUNCTION && i < NODE_CHILDREN; i++)
            if (!declare_assigned(context, body, node->children[i]))
                return false;
    }
    return true;
}

static bool resolve_all(Resolver *resolver, Node *first) {
    for (Node *node = first; node; node = node->next)
        if (!resolve(resolver, node))
            return false;
    return true;
}

static bool resolve_children(Resolver *resolver, Node *node) {
    for (int i = 0; has_children(node) && i < NODE_CHILDREN; i++)
        if (!resolve_all(resolver, node->children[i]))
            return false;
    return true;
}

static bool resolve_name(Resolver *resolver, Node *node) {
    node->slot = find_slot(resolver->context, resolver->body, node->text);
    node->binding = scope_global(resolver->context, resolver->program->scope, node->text);
    return !context_failed(resolver->context);
}

static bool bind_constant(Resolver *resolver, Node *node, Value owned) {
    SCOPED(Value) constant = owned;
    Program *program = resolver->program;
    Value *place =
        is_failed(constant) ? NULL : arena_allocate(resolver->context, &program->tree.arena, sizeof *place);
    if (!place ||
        (constant.type >= VALUE_RATIONAL && !vector_push(resolver->context, &program->constants, constant)))
        return false;
    *place = value_take(&constant);
    node->binding = place;
    return true;
}

// A number that is too large is left to fail when it is reached, where try() can catch it.
static bool resolve_number(Resolver *resolver, Node *node) {
    if (resolver->in_weight)
        return true;
    Value number = read_number(resolver->context, resolver->program, node);
    if (!is_failed(number) || resolver->context->error.kind != ERROR_LIMIT)
        return bind_constant(resolver, node, number);
    context_clear_error(resolver->context);
    return true;
}

static bool add_routine(Resolver *resolver, Node *node, const Body *body, int own_slot) {
    Program *program = resolver->program;
    size_t capture_bytes = body->captures.count * sizeof(Capture);
    Routine *routine =
        arena_allocate(resolver->context, &program->tree.arena, sizeof(Routine) + capture_bytes);
    const char **names = arena_allocate(resolver->context, &program->tree.arena,
                                        (count_nodes(node->parameters) + 1) * sizeof *names);
    if (!routine || !names || !vector_push(resolver->context, &program->routines, routine))
        return false;
    *routine =
        (Routine){program, node, names, 0, body->slot_count, own_slot, SIZE_MAX, NULL, body->captures.count};
    for (const Node *parameter = node->parameters; parameter; parameter = parameter->next)
        names[routine->parameter_count++] = parameter->key->text;
    if (capture_bytes > 0)
        memcpy(routine->captures, body->captures.items, capture_bytes);
    node->slot = (int32_t)program->routines.count - 1;
    return routine_read_types(resolver->interpreter, program, routine);
}

static bool resolve_function(Resolver *resolver, Node *node) {
    Context *context = resolver->context;
    if (node->name && !resolve_name(resolver, node->name))
        return false;
    SCOPED(Body) body = {.outer = resolver->body};
    for (const Node *parameter = node->parameters; parameter; parameter = parameter->next)
        if (!declare(context, &body, parameter->key->text, false))
            return false;
    // A local function cannot capture itself, which would be a cycle, so each call is handed it.
    bool is_local = node->name && node->name->slot >= 0 && find_in(&body, node->name->text) < 0;
    int own_slot = is_local ? body.slot_count : -1;
    if (is_local && !declare(context, &body, node->name->text, false))
        return false;
    Resolver inner = *resolver;
    inner.body = &body;
    return declare_assigned(context, &body, node->body) && resolve_all(&inner, node->parameters) &&
           resolve(&inner, node->body) && add_routine(resolver, node, &body, own_slot);
}

static bool resolve_comprehension(Resolver *resolver, Node *node) {
    Body *body = resolver->body;
    size_t hidden_before = body->hidden.count;
    for (Node *clause = node->right; clause; clause = clause->next) {
        bool resolved = clause->kind != NODE_FOR
                            ? resolve(resolver, clause)
                            : resolve(resolver, clause->value) &&
                                  declare_target(resolver->context, body, clause->target, true) &&
                                  resolve(resolver, clause->target);
        if (!resolved)
            return false;
    }
    bool resolved = resolve(resolver, node->left);
    while (body->hidden.count > hidden_before) {
        Hidden hidden = body->hidden.items[--body->hidden.count];
        body->slots.items[hidden.name] = hidden.slot;
    }
    return resolved;
}

static bool resolve_loop(Resolver *resolver, Node *node) {
    Node *repeated = node->kind == NODE_FOR ? node->body : node->then;
    if (!resolve(resolver, node->left) || (node->kind == NODE_FOR && !resolve(resolver, node->value)))
        return false;
    resolver->body->open_loops++;
    bool resolved = resolve(resolver, repeated);
    resolver->body->open_loops--;
    return resolved;
}

static bool resolve_literal(Resolver *resolver, const Node *node) {
    Resolver inner = *resolver;
    inner.in_weight = true;
    const Node *last = NULL;
    for (const Fact *fact = node->facts; fact; last = fact->weight, fact = fact->next)
        if (fact->weight && fact->weight != last && !resolve(&inner, fact->weight))
            return false;
    return true;
}

static bool starts_line_with_sign(const Source *source, const Node *statement) {
    uint32_t start = statement->span.start;
    if (source->text[start] != '+' && source->text[start] != '-')
        return false;
    uint32_t line = source_line_start(source, start);
    return line + strspn(source->text + line, " \t") == start;
}

static void warn_of_stray_signs(Resolver *resolver, const Node *block) {
    for (const Node *statement = block->items; statement && statement->next; statement = statement->next) {
        const Node *next = statement->next;
        if ((statement->kind != NODE_ASSIGN && statement->kind != NODE_UPDATE) ||
            !starts_line_with_sign(&resolver->program->tree.source, next))
            continue;
        resolver->interpreter->place =
            program_place(resolver->program, (Span){next->span.start, next->span.start + 1});
        warn(resolver->context,
             "this line is a statement of its own; to go on with the assignment above, end "
             "that line with the operator");
    }
}

static bool resolve_by_kind(Resolver *resolver, Node *node) {
    Context *context = resolver->context;
    switch (node->kind) {
    case NODE_NUMBER: return resolve_number(resolver, node);
    case NODE_STRING: return bind_constant(resolver, node, string_value(context, node->text));
    case NODE_NAME: return resolve_name(resolver, node);
    case NODE_LITERAL: return resolve_literal(resolver, node);
    case NODE_FUNCTION: return resolve_function(resolver, node);
    case NODE_COMPREHENSION: return resolve_comprehension(resolver, node);
    case NODE_FOR:
    case NODE_WHILE: return resolve_loop(resolver, node);
    case NODE_BREAK: return resolver->body->open_loops > 0 || fail(context, "break stands outside any loop");
    case NODE_CONTINUE:
        return resolver->body->open_loops > 0 || fail(context, "continue stands outside any loop");
    case NODE_RETURN:
        if (!resolver->body->outer)
            return fail(context, "return stands outside any function") ||
                   hint(context, "exit() ends a script");
        break;
    case NODE_CALL: node->slot = (int32_t)count_nodes(node->arguments); break;
    case NODE_BLOCK: warn_of_stray_signs(resolver, node); break;
    default: break;
    }
    return resolve_children(resolver, node);
}

static bool resolve(Resolver *resolver, Node *node) {
    if (keep_going(resolver->context) && resolve_by_kind(resolver, node))
        return true;
    interpreter_locate_error(resolver->interpreter, program_place(resolver->program, node->span));
    return false;
}

bool program_resolve(Interpreter *interpreter, Program *program) {
    SCOPED(Body) top = {0};
    Resolver resolver = {interpreter, interpreter->context, program, &top, false};
    bool resolved = resolve(&resolver, program->tree.root);
    program->slot_count = top.slot_count;
    return resolved;
}
