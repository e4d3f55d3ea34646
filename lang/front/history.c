#include "lang/front/history.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include <readline/history.h>

#include "runtime/base/text.h"

// The file is cut back to this many entries once it has twice as many.
enum { KEPT_ENTRIES = 5000 };

// Locked until it is closed; NULL if it cannot be opened.
static FILE *open_history(bool to_write) {
    const char *chosen = getenv("PFA_HISTORY");
    const char *home = getenv("HOME");
    SCOPED(Text) path = {0};
    if (chosen || home)
        text_printf(&path, "%s%s", chosen ? chosen : home, chosen ? "" : "/.pfa_history");
    int descriptor =
        open(text_string(&path), O_CLOEXEC | (to_write ? O_RDWR | O_APPEND | O_CREAT : O_RDONLY), 0600);
    if (descriptor < 0)
        return NULL;
    flock(descriptor, to_write ? LOCK_EX : LOCK_SH);
    FILE *file = fdopen(descriptor, to_write ? "a+" : "r");
    if (!file)
        close(descriptor);
    return file;
}

static void write_entry(FILE *file, const char *statement) {
    for (; *statement; statement++) {
        if (*statement == '\n' || *statement == '\\')
            (void)fputc('\\', file);
        (void)fputc(*statement == '\n' ? 'n' : *statement, file);
    }
    (void)fputc('\n', file);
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
    if (may_write && count > 2 * (size_t)KEPT_ENTRIES && ftruncate(fileno(file), 0) == 0)
        for (HIST_ENTRY **entry = history_list(); *entry; entry++)
            write_entry(file, (*entry)->line);
    (void)fclose(file);
}

void history_record(const Context *context, const char *statement) {
    if (history_length > 0 && strcmp(history_list()[history_length - 1]->line, statement) == 0)
        return;
    add_history(statement);
    FILE *file = context->limits.safe ? NULL : open_history(true);
    if (!file)
        return;
    write_entry(file, statement);
    (void)fclose(file);
}
