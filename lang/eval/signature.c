// Typed parameters, put in the form that a built-in's have, so that one code checks and documents both.
#include "lang/eval/program.h"
#include "lang/syntax/spelling.h"

static bool read_types(Interpreter *interpreter, Program *program, const Node *types, Parameter *parameter) {
    Context *context = interpreter->context;
    const char **choices =
        arena_allocate(context, &program->tree.arena, (count_nodes(types) + 1) * sizeof *choices);
    size_t choice_count = 0;
    for (const Node *type = types; choices && type; type = type->next) {
        if (is_quoted(program->tree.source.text, type->span))
            choices[choice_count++] = type->text;
        else
            parameter->takes |= type_flags(context, type->text);
        if (context_failed(context))
            return !is_failed(interpreter_locate_error(interpreter, program_place(program, type->span)));
    }
    if (choice_count > 0 && !(parameter->takes & (TAKES_STRING | TAKES_WORD | TAKES_ALPHABET | TAKES_ANY))) {
        parameter->takes |= TAKES_STRING;
        parameter->choices = choices;
    }
    parameter->takes |= types ? 0 : TAKES_ANY;
    return choices != NULL;
}

bool routine_read_types(Interpreter *interpreter, Program *program, Routine *routine) {
    Context *context = interpreter->context;
    const Node *definition = routine->definition;
    bool is_checked = program->is_library && definition->name && definition->name->text[0] != '_';
    for (const Node *node = definition->parameters; node; node = node->next)
        is_checked |= node->types || node->kind == NODE_REST;
    if (!is_checked)
        return true;
    if (routine->parameter_count > MAX_PARAMETERS)
        return fail(context, "a function with types has at most %d parameters", MAX_PARAMETERS);
    Builtin *signature = arena_allocate(context, &program->tree.arena, sizeof *signature);
    if (!signature)
        return false;
    signature->name = definition->name ? definition->name->text : "fn";
    routine->signature = signature;
    Parameter *parameter = signature->parameters;
    for (const Node *node = definition->parameters; node; node = node->next, parameter++) {
        parameter->name = node->key->text;
        if (node->kind == NODE_REST) {
            if (routine->rest != SIZE_MAX)
                return fail(context, "only one parameter can gather the remaining arguments");
            routine->rest = (size_t)(parameter - signature->parameters);
            parameter->takes = TAKES_MANY;
        }
        if (node->value)
            parameter->fallback = arena_copy_text(context, &program->tree.arena,
                                                  program->tree.source.text + node->value->span.start,
                                                  span_length(node->value->span));
        if (!read_types(interpreter, program, node->types, parameter) || context_failed(context))
            return false;
    }
    return true;
}
