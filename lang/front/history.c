#include "lang/front/history.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include <readline/history.h>

#include "runtime/base/system.h"
#include "runtime/base/text.h"

// The file is cut back to this many entries once it has twice as many.
enum { KEPT_ENTRIES = 5000 };

// Locked until it is closed; NULL if it cannot be opened, or is a device such as /dev/null.
static FILE *open_history(bool to_write) {
    const char *chosen = getenv("PFA_HISTORY");
    const char *home = getenv("HOME");
    SCOPED(Text) path = {0};
    if (chosen || home)
        text_printf(&path, "%s%s", chosen ? chosen : home, chosen ? "" : "/.pfa_history");
    int descriptor =
        open(text_string(&path), O_CLOEXEC | O_NONBLOCK | (to_write ? O_RDWR | O_CREAT : O_RDONLY), 0600);
    if (descriptor < 0)
        return NULL;
    struct stat status;
    FILE *file = fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode) ? fdopen(descriptor, "r") : NULL;
    if (file)
        lock_file(descriptor, to_write);
    else
        close(descriptor);
    return file;
}

static void append_entry(Text *out, const char *statement) {
    for (; *statement; statement++) {
        if (*statement == '\n' || *statement == '\\')
            text_append_char(out, '\\');
        text_append_char(out, (char)(*statement == '\n' ? 'n' : *statement));
    }
    text_append_char(out, '\n');
}

static bool write_at(FILE *file, off_t offset, const Text *text) {
    return !text->failed && pwrite(fileno(file), text->bytes, text->length, offset) == (ssize_t)text->length;
}

// The latest entries go over the oldest before any are cut off, so a full disk or a kill loses none of them.
static bool keep_latest(FILE *file) {
    SCOPED(Text) entries = {0};
    for (HIST_ENTRY **entry = history_list(); *entry; entry++)
        append_entry(&entries, (*entry)->line);
    return write_at(file, 0, &entries) && ftruncate(fileno(file), (off_t)entries.length) == 0;
}

// Half an entry is taken back, or the next would be joined to it.
static bool append_to_file(FILE *file, const char *statement) {
    SCOPED(Text) entry = {0};
    append_entry(&entry, statement);
    off_t end = lseek(fileno(file), 0, SEEK_END);
    return write_at(file, end, &entry) || ftruncate(fileno(file), end) == 0;
}

static void unescape(char *line) {
    char *out = line;
    for (const char *in = line; *in && *in != '\n'; in++) {
        bool is_escape = *in == '\\' && (in[1] == 'n' || in[1] == '\\');
        in += is_escape;
        *out++ = (char)(is_escape && *in == 'n' ? '\n' : *in);
    }
    *out = '\0';
}

static size_t read_entries(FILE *file) {
    char *line = NULL;
    size_t size = 0;
    size_t count = 0;
    for (; getline(&line, &size, file) > 0; count++) {
        unescape(line);
        add_history(line);
    }
    free(line);
    return count;
}

void history_load(const Context *context) {
    FILE *file = context->limits.safe ? NULL : open_history(true);
    bool may_write = file != NULL;
    if (!file)
        file = open_history(false);
    if (!file)
        return;
    size_t count = read_entries(file);
    stifle_history(KEPT_ENTRIES);
    if (may_write && count > 2 * (size_t)KEPT_ENTRIES)
        keep_latest(file);
    (void)fclose(file);
}

void history_record(const Context *context, const char *statement) {
    if (history_length > 0 && strcmp(history_list()[history_length - 1]->line, statement) == 0)
        return;
    add_history(statement);
    FILE *file = context->limits.safe ? NULL : open_history(true);
    if (!file)
        return;
    append_to_file(file, statement);
    (void)fclose(file);
}
