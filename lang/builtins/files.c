// Finding files by a pattern. POSIX's glob() knows no braces, and cannot be interrupted.
#include <dirent.h>
#include <fnmatch.h>
#include <limits.h>
#include <pwd.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "lang/value/builtin.h"
#include "runtime/base/sort.h"

enum { MAX_CHOICES = 10000 };

typedef struct {
    Context *context;
    Value paths;
    Text path; // As far as the pattern has been matched.
    size_t choices;
} FileSearch;

DEFINE_CLEANUP(FileSearch, search) {
    value_release(search->paths);
    text_clear(&search->path);
}

static bool match_from(FileSearch *search, const char *pattern);

static bool match_in_folder(FileSearch *search, const char *part, const char *rest) {
    size_t length = search->path.length;
    DIR *folder = opendir(length > 0 ? search->path.bytes : ".");
    bool going = true;
    for (struct dirent *entry = NULL; folder && going && (entry = readdir(folder));) {
        text_truncate(&search->path, length);
        text_append(&search->path, entry->d_name);
        going = keep_going(search->context) &&
                (fnmatch(part, entry->d_name, FNM_PERIOD) != 0 || match_from(search, rest));
    }
    if (folder)
        closedir(folder);
    return going;
}

static bool match_from(FileSearch *search, const char *pattern) {
    size_t length = 0;
    for (; *pattern; pattern += length) {
        length = *pattern == '/' ? 1 : strcspn(pattern, "/");
        if (strcspn(pattern, "*?[") < length)
            break;
        for (size_t i = 0; i < length; i++)
            text_append_char(&search->path, pattern[i += pattern[i] == '\\' && i + 1 < length]);
    }
    struct stat status;
    if (!text_check(search->context, &search->path))
        return false;
    if (*pattern == '\0')
        return lstat(text_string(&search->path), &status) != 0 ||
               list_add(search->context, &search->paths,
                        checked_string_value(search->context, search->path.bytes, "a file's name"));
    SCOPED_MEMORY char *part = duplicate_text(search->context, pattern, length);
    return part && match_in_folder(search, part, pattern + length);
}

// Starts the path with the home folder that ~ or ~name stands for, and gives the rest of the pattern.
static const char *skip_home(FileSearch *search, const char *pattern) {
    size_t length = strcspn(pattern, "/");
    SCOPED_MEMORY char *name =
        *pattern == '~' ? duplicate_text(search->context, pattern + 1, length - 1) : NULL;
    const struct passwd *user = name && *name ? getpwnam(name) : NULL;
    const char *home = name && !*name ? getenv("HOME") : user ? user->pw_dir : NULL;
    text_truncate(&search->path, 0);
    text_append(&search->path, home ? home : "");
    return home ? pattern + length : pattern;
}

static int compare_paths(const void *a, const void *b, void *unused) {
    (void)unused;
    return strcmp(((const Value *)a)->string->text, ((const Value *)b)->string->text);
}

static bool match_choice(FileSearch *search, const char *pattern) {
    size_t before = search->paths.list->count;
    if (++search->choices > MAX_CHOICES)
        return fail_limit(search->context, "the braces of this pattern give more than %d choices",
                          MAX_CHOICES) ||
               hint(search->context, "use * or [ ], or several calls");
    if (!match_from(search, skip_home(search, pattern)))
        return false;
    List *paths = search->paths.list;
    return paths->count == before || sort_items(search->context, paths->items + before, paths->count - before,
                                                sizeof(Value), compare_paths, NULL);
}

// The next of these characters that is neither escaped nor within further braces, or the end.
static const char *find_outer(const char *text, const char *characters) {
    for (size_t depth = 0; *text && (depth > 0 || !strchr(characters, *text)); text++) {
        depth += *text == '{' ? 1 : *text == '}' && depth > 0 ? -1 : 0;
        text += *text == '\\' && text[1];
    }
    return text;
}

static bool match_choices(FileSearch *search, const char *pattern) {
    const char *opening = find_outer(pattern, "{");
    const char *closing = *opening ? find_outer(opening + 1, "}") : opening;
    if (*closing == '\0')
        return match_choice(search, pattern);
    for (const char *before = opening; before < closing; before = find_outer(before + 1, ",}")) {
        SCOPED(Text) choice = {0};
        text_printf(&choice, "%.*s%.*s%s", (int)(opening - pattern), pattern,
                    (int)(find_outer(before + 1, ",}") - before - 1), before + 1, closing + 1);
        if (!text_check(search->context, &choice) || !match_choices(search, text_string(&choice)))
            return false;
    }
    return true;
}

static Value builtin_files(Call *call) {
    SCOPED(FileSearch) search = {call->context, list_value(call->context)};
    if (call->arguments[0].string->length >= PATH_MAX)
        fail_limit(call->context, "a pattern cannot have more than %d bytes", PATH_MAX - 1);
    return !context_failed(call->context) && match_choices(&search, call->arguments[0].string->text)
               ? value_take(&search.paths)
               : blame(call, 0);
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
