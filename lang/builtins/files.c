// Finding files by a pattern. POSIX's glob() cannot be interrupted.
#include <dirent.h>
#include <fnmatch.h>
#include <pwd.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "lang/value/builtin.h"

typedef struct {
    Context *context;
    Value paths;
    Text path; // As far as the pattern has been matched.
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

static Value builtin_matching_paths(Call *call) {
    SCOPED(FileSearch) search = {call->context, list_value(call->context)};
    return !is_failed(search.paths) &&
                   match_from(&search, skip_home(&search, call->arguments[0].string->text))
               ? value_take(&search.paths)
               : FAILED;
}

static const Builtin builtins[] = {
    {"_matching_paths",
     builtin_matching_paths,
     {{"pattern", TAKES_STRING}},
     "What files gives for a pattern with no braces, in any order."},
};

const Topic files_topic = {"Finding files", SECTION_FILES, BUILTINS(builtins)};
