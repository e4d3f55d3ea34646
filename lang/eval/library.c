#include "lang/eval/library.h"

#include "lang/eval/frame.h"

static const LibraryFile *file_defining(const char *function) {
    for (const LibraryFile *file = library_files;; file++)
        FOR_EACH_LIBRARY_NAME(name, file)
    if (strcmp(name, function) == 0)
        return file;
}

// The constants come first, so that no function is left to run without them after a failure.
static bool define_all(Interpreter *interpreter, const Program *program) {
    Frame frame;
    if (!frame_open(&frame, interpreter, program, program->slot_count))
        return false;
    bool defined = true;
    for (const Node *node = program->tree.root->items; node && defined; node = node->next)
        defined = node->kind != NODE_ASSIGN || !is_failed(evaluate(&frame, node));
    frame_close(&frame);
    for (const Node *node = program->tree.root->items; node && defined; node = node->next)
        if (node->kind == NODE_FUNCTION)
            variable_place(&frame, node->name)->function->routine = program->routines.items[node->slot];
    return defined;
}

bool library_load(Interpreter *interpreter, Function *function) {
    if (function->builtin || function->routine)
        return true;
    const LibraryFile *file = file_defining(function->name);
    Program *program = program_parse(interpreter, file->path, file->text, strlen(file->text));
    if (program) {
        program->scope = interpreter->library;
        program->is_library = true;
        Scope *outer = interpreter->scope;
        interpreter->scope = interpreter->library;
        bool loaded = program_resolve(interpreter, program) && define_all(interpreter, program);
        interpreter->scope = outer;
        program->is_finished = true;
        if (loaded)
            return true;
    }
    // Only a mistake in the file is about a place in it.
    if (interpreter->context->error.kind != ERROR_INPUT)
        interpreter->trace = (Trace){0};
    return false;
}

Value library_call(Interpreter *interpreter, const char *name, const Value *values, size_t count) {
    return call_function(interpreter, scope_lookup(interpreter->library, name), values, count);
}
