#include "lang/builtins/script_output.h"

#include "lang/eval/interpreter.h"

bool is_standard_output(const char *path) {
    return strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0;
}

bool open_output(Call *call, OutputFile *output, const char *path) {
    return is_standard_output(path) || output_open(call->context, output, path);
}

bool commit_output(Call *call, OutputFile *output) {
    return output->path ? output_commit(call->context, output)
                        : interpreter_print(call->interpreter, &output->text);
}
