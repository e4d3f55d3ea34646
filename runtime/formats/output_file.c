#include "runtime/formats/output_file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#include <zlib.h>

enum { FLUSH_SIZE = 1 << 16, MOST_LINKS = 40, MOST_ATTEMPTS = 1000 };

void output_clear(OutputFile *output) {
    if (output->stream) {
        gzclose(output->stream);
        close(output->descriptor);
    }
    if (output->temporary)
        unlink(output->temporary);
    release(output->path);
    release(output->target);
    release(output->temporary);
    text_clear(&output->text);
    *output = (OutputFile){0};
}

static bool fail_to_write(Context *context, const OutputFile *output) {
    int cause = errno;
    fail(context, "cannot write %s: %s", output->path, strerror(cause));
    return cause == ENOENT && hint(context, "its folder must exist");
}

// With the last slash.
static int folder_length(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? (int)(slash - path) + 1 : 0;
}

// Renaming onto a link would replace the link, and leave the file that it names as it was.
static char *follow_links(Context *context, const char *path) {
    SCOPED(Text) target = {0};
    text_append(&target, path);
    for (int i = 0; i < MOST_LINKS; i++) {
        char link[PATH_MAX];
        ssize_t length = readlink(text_string(&target), link, sizeof link);
        if (length <= 0)
            break;
        text_truncate(&target, link[0] == '/' ? 0 : (size_t)folder_length(text_string(&target)));
        text_append_bytes(&target, link, (size_t)length);
    }
    return text_check(context, &target) ? duplicate_text(context, text_string(&target), target.length) : NULL;
}

static int create_temporary(OutputFile *output, mode_t mode) {
    for (int attempt = 0; attempt < MOST_ATTEMPTS; attempt++) {
        SCOPED(Text) name = {0};
        text_printf(&name, "%.*s.pfa-%ld-%d.tmp", folder_length(output->target), output->target,
                    (long)getpid(), attempt);
        errno = ENOMEM;
        int descriptor = name.failed ? -1 : open(name.bytes, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
        if (descriptor >= 0)
            output->temporary = TAKE(name.bytes);
        if (descriptor >= 0 || errno != EEXIST)
            return descriptor;
    }
    return -1;
}

// Only a privileged user may keep the owner, and some file systems have no modes; neither stops the save.
static void copy_permissions(int descriptor, const struct stat *old) {
    bool same_group =
        fchown(descriptor, old->st_uid, old->st_gid) == 0 || fchown(descriptor, (uid_t)-1, old->st_gid) == 0;
    fchmod(descriptor, old->st_mode & (same_group ? ACCESSPERMS : S_IRWXU | S_IRWXO));
}

static int open_descriptor(OutputFile *output) {
    struct stat old;
    if (stat(output->path, &old) != 0)
        return errno == ENOENT && output->path[0] != '\0' ? create_temporary(output, DEFFILEMODE) : -1;
    if (!S_ISREG(old.st_mode))
        return open(output->path, O_WRONLY | O_CLOEXEC);
    int descriptor = access(output->path, W_OK) == 0 ? create_temporary(output, S_IRUSR | S_IWUSR) : -1;
    output->replaces = true;
    if (descriptor >= 0)
        copy_permissions(descriptor, &old);
    return descriptor;
}

static bool is_standard_output(const OutputFile *output) {
    return output->path && strcmp(output->path, "-") == 0;
}

// The stream gets a descriptor of its own, since closing it must come before the sync.
static bool open_stream(Context *context, OutputFile *output) {
    size_t length = strlen(output->path);
    bool compressed = length > 3 && strcasecmp(output->path + length - 3, ".gz") == 0;
    int copy = fcntl(output->descriptor, F_DUPFD_CLOEXEC, 0);
    output->stream = copy >= 0 ? gzdopen(copy, compressed ? "wb" : "wbT") : NULL;
    if (output->stream)
        return true;
    fail_to_write(context, output);
    if (copy >= 0)
        close(copy);
    close(output->descriptor);
    return false;
}

bool output_open(Context *context, OutputFile *output, const char *path) {
    output->path = duplicate_text(context, path, strlen(path));
    if (output->path == NULL || is_standard_output(output))
        return output->path != NULL;
    output->target = check_not_safe(context, "write a file") ? follow_links(context, path) : NULL;
    if (output->target == NULL)
        return false;
    output->descriptor = open_descriptor(output);
    return output->descriptor >= 0 ? open_stream(context, output) : fail_to_write(context, output);
}

static bool write_pending(Context *context, OutputFile *output) {
    Text *text = &output->text;
    if (text->length > 0 && gzfwrite(text->bytes, 1, text->length, output->stream) < text->length)
        return fail_to_write(context, output);
    text_truncate(text, 0);
    return true;
}

bool output_flush(Context *context, OutputFile *output) {
    return keep_going(context) && text_check(context, &output->text) &&
           (output->stream == NULL || output->text.length < FLUSH_SIZE || write_pending(context, output));
}

bool output_finish(Context *context, OutputFile *output) {
    if (!output_flush(context, output) || output->stream == NULL)
        return !context_failed(context);
    if (!write_pending(context, output))
        return false;
    bool written =
        gzclose(TAKE(output->stream)) == Z_OK && (!output->replaces || fsync(output->descriptor) == 0);
    if (!written)
        fail_to_write(context, output);
    return (close(output->descriptor) == 0 || fail_to_write(context, output)) && written;
}

bool output_commit(Context *context, OutputFile *output) {
    if (!output_finish(context, output))
        return false;
    if (is_standard_output(output)) {
        size_t written = fwrite(text_string(&output->text), 1, output->text.length, stdout);
        return (written == output->text.length && fflush(stdout) == 0) || fail_to_write(context, output);
    }
    if (output->temporary && rename(output->temporary, output->target) != 0)
        return fail_to_write(context, output);
    release(TAKE(output->temporary));
    return true;
}

bool write_whole_file(Context *context, const char *path, const char *bytes, size_t length) {
    SCOPED(OutputFile) output = {0};
    if (!output_open(context, &output, path))
        return false;
    text_append_bytes(&output.text, bytes, length);
    return output_commit(context, &output);
}
