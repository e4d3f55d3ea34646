#include "runtime/formats/destination.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "runtime/base/system.h"
#include "runtime/base/text.h"

enum { MAX_LINKS = 40, MAX_ATTEMPTS = 1000 };

void destination_clear(Destination *destination) {
    if (destination->is_open)
        close(destination->descriptor);
    if (destination->temporary)
        unlink(destination->temporary);
    RELEASE_ALL(destination->target, destination->temporary);
    *destination = (Destination){0};
}

static bool has_memory(const Text *text) {
    if (text->failed)
        errno = ENOMEM;
    return !text->failed;
}

// With the last slash.
static int folder_length(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? (int)(slash - path) + 1 : 0;
}

// Renaming onto a link would replace the link, and leave the file that it names as it was.
static void follow_links(Text *path) {
    for (int i = 0; i < MAX_LINKS && !names_descriptor(text_string(path)); i++) {
        char link[PATH_MAX];
        ssize_t length = readlink(text_string(path), link, sizeof link);
        if (length <= 0)
            return;
        text_truncate(path, link[0] == '/' ? 0 : (size_t)folder_length(text_string(path)));
        text_append_bytes(path, link, (size_t)length);
    }
}

static bool open_as(Destination *destination, const char *path, int flags, mode_t mode) {
    destination->descriptor = open(path, O_WRONLY | O_CLOEXEC | O_NOCTTY | flags, mode);
    destination->is_open = destination->descriptor >= 0;
    return destination->is_open;
}

// Gives a free name beside the target to the file that is open, or else to a new one of that mode.
static bool claim_name(Destination *destination, mode_t mode) {
    for (int attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
        SCOPED(Text) name = {0};
        text_printf(&name, "%.*s.pfa-%ld-%d.tmp", folder_length(destination->target), destination->target,
                    (long)getpid(), attempt);
        if (!has_memory(&name))
            return false;
        if (destination->is_open ? name_nameless_file(destination->descriptor, name.bytes)
                                 : open_as(destination, name.bytes, O_CREAT | O_EXCL, mode)) {
            destination->temporary = TAKE(name.bytes);
            return true;
        }
        if (errno != EEXIST)
            break;
    }
    return false;
}

// A file with no name leaves nothing behind if the program is killed. NFS and FAT have no such files.
static bool create_file(Destination *destination, mode_t mode) {
    SCOPED(Text) folder = {0};
    text_printf(&folder, "%.*s.", folder_length(destination->target), destination->target);
    if (!has_memory(&folder))
        return false;
    destination->descriptor = open_nameless_file(folder.bytes, mode);
    destination->is_open = destination->descriptor >= 0;
    return destination->is_open || claim_name(destination, mode);
}

// Only a privileged user may keep the owner, and some file systems have no modes; neither stops the save.
static void copy_permissions(int descriptor, const struct stat *old) {
    bool same_group =
        fchown(descriptor, old->st_uid, old->st_gid) == 0 || fchown(descriptor, (uid_t)-1, old->st_gid) == 0;
    fchmod(descriptor, old->st_mode & (S_IRWXU | S_IRWXO | (same_group ? S_IRWXG : 0)));
}

static bool open_stream(Destination *destination, const char *path, const struct stat *status) {
    if (!open_as(destination, path, O_NONBLOCK | O_APPEND, 0) && errno == ENXIO && S_ISFIFO(status->st_mode))
        errno = EAGAIN;
    return destination->is_open;
}

bool destination_open(Destination *destination, const char *path) {
    SCOPED(Text) target = {0};
    text_append(&target, path);
    follow_links(&target);
    struct stat old;
    bool exists = stat(path, &old) == 0;
    if ((!exists && (errno != ENOENT || path[0] == '\0')) || !has_memory(&target))
        return false;
    if (exists && (!S_ISREG(old.st_mode) || names_descriptor(text_string(&target))))
        return open_stream(destination, path, &old);
    destination->target = TAKE(target.bytes);
    destination->replaces = exists;
    if (!exists)
        return create_file(destination, 0666);
    if (access(path, W_OK) != 0 || !create_file(destination, S_IRUSR | S_IWUSR))
        return false;
    copy_permissions(destination->descriptor, &old);
    return true;
}

bool destination_close(Destination *destination) {
    bool is_nameless = destination->target && !destination->temporary;
    if ((destination->replaces && fsync(destination->descriptor) != 0) ||
        (is_nameless && !claim_name(destination, 0)))
        return false;
    destination->is_open = false;
    return close(destination->descriptor) == 0;
}

bool destination_commit(Destination *destination) {
    if (destination->temporary && rename(destination->temporary, destination->target) != 0)
        return false;
    release(TAKE(destination->temporary));
    return true;
}
