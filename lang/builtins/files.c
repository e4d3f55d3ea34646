// Finding files by a pattern.
#include <dirent.h>
#include <glob.h>
#include <limits.h>
#include <sys/stat.h>

#include "lang/value/builtin.h"

enum { MAX_CHOICES = 10000 };

// At least as many as the patterns that the braces stand for.
static double count_choices(const char *pattern) {
    double choices = 1;
    double in_group = 1;
    size_t depth = 0;
    for (; *pattern; pattern++) {
        in_group += *pattern == ',' && depth > 0;
        if (*pattern == '{' || (*pattern == '}' && depth > 0)) {
            depth += *pattern == '{' ? 1 : -1;
            choices *= in_group;
            in_group = 1;
        }
    }
    return choices;
}

// glob() recurses on each part of the pattern, and tries each choice, with no limit of its own.
static bool check_pattern(Context *context, const String *pattern) {
    if (pattern->length >= PATH_MAX)
        return fail_limit(context, "a pattern cannot have more than %d bytes", PATH_MAX - 1);
    return count_choices(pattern->text) <= MAX_CHOICES ||
           fail_limit(context, "the braces of this pattern give more than %d choices", MAX_CHOICES) ||
           hint(context, "use * or [ ], or several calls");
}

// After the alarm every folder looks empty, which ends the search.
static void *open_folder(const char *path) {
    return alarm_current() == ALARM_NONE ? opendir(path) : NULL;
}

static struct dirent *read_folder(void *folder) {
    return alarm_current() == ALARM_NONE ? readdir(folder) : NULL;
}

static void close_folder(void *folder) {
    closedir(folder);
}

static Value builtin_files(Call *call) {
    Context *context = call->context;
    if (!check_pattern(context, call->arguments[0].string))
        return blame(call, 0);
    glob_t found = {.gl_opendir = open_folder,
                    .gl_readdir = read_folder,
                    .gl_closedir = close_folder,
                    .gl_stat = stat,
                    .gl_lstat = lstat};
    int status =
        glob(call->arguments[0].string->text, GLOB_TILDE | GLOB_BRACE | GLOB_ALTDIRFUNC, NULL, &found);
    Value paths = status == GLOB_NOSPACE && !fail_out_of_memory(context) ? FAILED : list_value(context);
    for (size_t i = 0; status == 0 && i < found.gl_pathc && !is_failed(paths); i++)
        list_add(context, &paths, checked_string_value(context, found.gl_pathv[i], "a file's name"));
    globfree(&found);
    return paths;
}

static const Builtin builtins[] = {
    {"files",
     builtin_files,
     {{"pattern", TAKES_STRING}},
     "The paths that match a pattern with `*`, `?`, `[ ]` or `{ , }`, sorted within each choice of the "
     "braces.",
     "files(\"submissions/*.pfa\")  #=> []"},
};

const Topic files_topic = {"Finding files", SECTION_FILES, BUILTINS(builtins)};
