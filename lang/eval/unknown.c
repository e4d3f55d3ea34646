// The error for a name that means nothing, with a guess at what was meant.
#include "lang/eval/frame.h"
#include "lang/syntax/spelling.h"

// What people bring from other languages.
static const struct {
    const char *name, *advice;
} habits[] = {
    {"None", "write nil"},
    {"null", "write nil"},
    {"NULL", "write nil"},
    {"Infinity", "write inf"},
    {"length", "write len"},
    {"size", "write len"},
    {"sorted", "write sort"},
    {"ln", "write log, which is the natural logarithm"},
    {"log10", "write log(x, base: 10)"},
    {"pow", "write x ^ y"},
    {"int", "floor(x) and round(x) give whole numbers, and number(text) reads one"},
    {"append", "write xs += [x]"},
    {"push", "write xs += [x]"},
    {"list", "write [x for x in xs]"},
    {"map", "write [f(x) for x in xs]"},
    {"filter", "write [x for x in xs if c]"},
    {"reversed", "write reverse"},
    {"printf", "write print(format(...))"},
    {"println", "write print"},
    {"quit", "write exit()"},
    {"pi", "the language has no constant for it; write pi = 3.141592653589793"},
    {"ε", "the empty word is \"\""},
    {"λ", "the empty word is \"\""},
};

typedef struct {
    Suggestion suggestion;
    bool wants_function;
} SuggestionSearch;

static void offer_global(void *data, const char *name, Value value) {
    SuggestionSearch *search = data;
    if (!search->wants_function || value.type == VALUE_FUNCTION)
        suggestion_offer(&search->suggestion, name);
}

// The tree is the only record of which name has which slot.
static void offer_locals(const Frame *frame, SuggestionSearch *search, const Node *first) {
    for (const Node *node = first; node; node = node->next) {
        if (node->kind == NODE_NAME && node->slot >= 0 && node->slot < frame->slot_count &&
            !is_failed(frame->slots[node->slot]))
            offer_global(search, node->text, frame->slots[node->slot]);
        for (int i = 0; has_children(node) && node->kind != NODE_FUNCTION && i < NODE_CHILDREN; i++)
            offer_locals(frame, search, node->children[i]);
    }
}

// Routines are listed as their definitions end, so the first that holds a place is the innermost.
static const Node *enclosing_function(const Program *program, Span span) {
    for (size_t i = 0; i < program->routines.count; i++) {
        const Node *definition = program->routines.items[i]->definition;
        if (definition->span.start <= span.start && span.end <= definition->span.end)
            return definition;
    }
    return NULL;
}

static const char *guess(const Frame *frame, const Node *name, bool is_called) {
    SuggestionSearch search = {{.word = name->text}, is_called};
    const Node *function = enclosing_function(frame->program, name->span);
    offer_locals(frame, &search, function ? function->parameters : NULL);
    offer_locals(frame, &search, function ? function->body : frame->program->tree.root);
    scope_visit(frame->program->scope, offer_global, &search);
    static const char *const constants[] = {"true", "false", "nil", "inf"};
    for (size_t i = 0; !is_called && i < COUNT_OF(constants); i++)
        suggestion_offer(&search.suggestion, constants[i]);
    return search.suggestion.best;
}

Value refuse_unknown_name(Frame *frame, const Node *name, bool is_called) {
    Context *context = frame->context;
    const char *after = frame_text(frame) + name->span.end;
    fail(context, is_called ? "there is no function called %s" : "%s has no value", name->text);
    for (size_t i = 0; i < COUNT_OF(habits); i++)
        if (strcmp(habits[i].name, name->text) == 0 && (is_called || !strchr(habits[i].advice, '[')))
            hint(context, "%s", habits[i].advice);
    if (name->span.start >= strlen("import ") &&
        strncmp(after - span_length(name->span) - strlen("import "), "import ", strlen("import ")) == 0)
        hint(context, "the file's name goes in quotes, as in import \"%s.pfa\"", name->text);
    if (strncmp(after + strspn(after, " "), "<-", 2) == 0)
        hint(context, "to assign, write =");
    const char *meant = guess(frame, name, is_called);
    if (meant)
        hint(context, "did you mean %s?", meant);
    else if (name->slot >= 0)
        hint(context, "it is assigned only later, and a function sees the locals around it as they were when "
                      "it was made");
    else if (!is_called)
        hint(context, "assign it first; if it is a word or a state, it goes in quotes, as in \"%s\"",
             name->text);
    return failed_at(frame, name->span);
}
