#include "lang/eval/program.h"

#include <sys/stat.h>

#include "lang/eval/frame.h"

Program *program_parse(Interpreter *interpreter, const char *name, const char *text, size_t length) {
    Program *program = ALLOCATE(interpreter->context, 1, Program);
    if (!program)
        return NULL;
    program->older = interpreter->programs;
    interpreter->programs = program;
    if (parse(interpreter->context, &program->tree, name, text, length))
        return program;
    program_abandon(program);
    if (program->tree.source.text && program->tree.source.name)
        interpreter_locate_error(interpreter, program_place(program, program->tree.error_span));
    interpreter->trace.unfinished = program->tree.unfinished;
    return NULL;
}

Program *program_read(Interpreter *interpreter, const char *path) {
    SCOPED(Text) text = {0};
    if (!read_script(interpreter->context, path, &text))
        return NULL;
    Program *program = program_parse(interpreter, path ? path : "<stdin>", text_string(&text), text.length);
    struct stat status;
    if (program && path && stat(path, &status) == 0) {
        program->is_file = true;
        program->device = status.st_dev;
        program->inode = status.st_ino;
    }
    return program;
}

void program_abandon(Program *program) {
    program->is_finished = true;
}

static bool echo_value(Frame *frame, const Node *statement, Value value) {
    Interpreter *interpreter = frame->interpreter;
    if (is_nil(value) || interpreter->console.echo(interpreter->console.output_data, frame->context, value))
        return true;
    failed_at(frame, statement->span);
    return false;
}

static Value run_statements(Frame *frame, const Node *first, bool echo) {
    SCOPED(Value) value = NIL;
    for (const Node *statement = first; statement; statement = statement->next) {
        // The last value is dropped first, or its sharing would make the next update copy.
        value_replace(&value, FAILED);
        if (!keep_going(frame->context))
            return failed_at(frame, statement->span);
        value = evaluate(frame, statement);
        if (is_failed(value) || (echo && !echo_value(frame, statement, value)))
            return FAILED;
    }
    return value_take(&value);
}

static Value run_resolved(Interpreter *interpreter, const Program *program, bool echo) {
    Frame frame;
    if (!frame_open(&frame, interpreter, program, program->slot_count))
        return FAILED;
    bool is_outermost = !interpreter->is_running;
    interpreter->is_running = true;
    if (is_outermost)
        headroom_before_program(&interpreter->headroom);
    Value result = run_statements(&frame, program->tree.root->items, echo);
    frame_close(&frame);
    if (is_outermost)
        headroom_after_program(&interpreter->headroom);
    interpreter->is_running = !is_outermost;
    return result;
}

Value program_run(Interpreter *interpreter, Program *program, bool echo) {
    Place outer = interpreter->place;
    program->scope = interpreter->scope;
    Value result = program_resolve(interpreter, program) ? run_resolved(interpreter, program, echo) : FAILED;
    interpreter->place = outer;
    program->is_finished = true;
    if (!is_failed(result))
        programs_sweep(interpreter);
    return result;
}

void program_append_folder(Text *out, const Program *program) {
    const char *path = program->tree.source.name;
    const char *slash = program->is_file ? strrchr(path, '/') : NULL;
    if (slash)
        text_append_bytes(out, path, slash == path ? 1 : (size_t)(slash - path));
    else
        text_append_char(out, '.');
}

static bool is_running_already(const Program *program) {
    for (const Program *other = program->older; other; other = other->older)
        if (other->is_file && !other->is_finished && other->device == program->device &&
            other->inode == program->inode)
            return true;
    return false;
}

Value program_import(Interpreter *interpreter, const Program *importer, const char *path) {
    if (is_too_deep(interpreter))
        return refuse_recursion(interpreter);
    Context *context = interpreter->context;
    SCOPED(Text) full_path = {0};
    if (path[0] != '/' && importer->is_file && strchr(importer->tree.source.name, '/')) {
        program_append_folder(&full_path, importer);
        text_append_char(&full_path, '/');
    }
    text_append(&full_path, path);
    Program *program =
        text_check(context, &full_path) ? program_read(interpreter, text_string(&full_path)) : NULL;
    if (!program)
        return FAILED;
    if (is_running_already(program)) {
        program_abandon(program);
        fail(context, "%s is still running, so importing it would never end", text_string(&full_path));
        return HINT(context, "move what the files share to a third one");
    }
    Scope *outer = interpreter->scope;
    interpreter->scope = importer->scope;
    interpreter->call_depth++;
    SCOPED(Value) result = program_run(interpreter, program, false);
    interpreter->call_depth--;
    interpreter->scope = outer;
    return is_failed(result) ? FAILED : NIL;
}

static void program_free(Program *program) {
    for (size_t i = 0; i < program->constants.count; i++)
        value_release(program->constants.items[i]);
    release(program->constants.items);
    release(program->routines.items);
    tree_clear(&program->tree);
    release(program);
}

void programs_sweep(Interpreter *interpreter) {
    for (Program **link = &interpreter->programs; *link;) {
        Program *program = *link;
        if (program->is_finished && program->routines.count == 0) {
            *link = program->older;
            program_free(program);
        } else {
            link = &program->older;
        }
    }
}

void programs_free(Interpreter *interpreter) {
    while (interpreter->programs) {
        Program *program = interpreter->programs;
        interpreter->programs = program->older;
        program_free(program);
    }
}
