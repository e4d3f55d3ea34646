#include "runtime/formats/program.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "runtime/base/system.h"
#include "runtime/base/unicode.h"

// A signal may go to another thread, so no wait is longer than a tick.
enum { STREAMS = 3, TICK_MILLISECONDS = 20, LAUNCH_MILLISECONDS = 500, READ_SIZE = 1 << 16 };

// A program's own code, fonts and canvas do not count against the memory limit.
enum { UNCOUNTED_BYTES = 200 << 20 };

typedef struct {
    pid_t id; // 0 before it starts and once it has been waited for.
    int status;
    struct pollfd ours[STREAMS]; // Its standard input, output and error; -1 once closed.
    struct pollfd spare_reader;
    Text complaints;
} Child;

static void close_stream(struct pollfd *stream) {
    if (stream->fd >= 0)
        close(stream->fd);
    stream->fd = -1;
}

DEFINE_CLEANUP(Child, child) {
    for (int i = 0; i < STREAMS; i++)
        close_stream(&child->ours[i]);
    close_stream(&child->spare_reader);
    if (child->id > 0) {
        kill(child->id, SIGKILL);
        while (waitpid(child->id, NULL, 0) < 0 && errno == EINTR)
            continue;
    }
    text_clear(&child->complaints);
}

bool can_run(const Context *context, const char *program) {
    const char *folders = getenv("PATH");
    if (folders == NULL)
        folders = "/bin:/usr/bin";
    while (!context->limits.safe && *folders) {
        int length = (int)strcspn(folders, ":");
        char path[PATH_MAX];
        (void)snprintf(path, sizeof path, "%.*s%s%s", length, folders, length > 0 ? "/" : "", program);
        if (access(path, X_OK) == 0)
            return true;
        folders += length + (folders[length] == ':');
    }
    return false;
}

// Gives 0 or an error number. With no streams it gets /dev/null and a session of its own, out of reach of
// Ctrl-C.
static int spawn(const char *const *arguments, const int *streams, pid_t *id) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    int cause = 0;
    for (int i = 0; cause == 0 && i < STREAMS; i++)
        cause = streams ? posix_spawn_file_actions_adddup2(&actions, streams[i], i)
                        : posix_spawn_file_actions_addopen(&actions, i, "/dev/null", O_RDWR, 0);
    if (cause == 0)
        cause = spawn_program(id, arguments, &actions, streams == NULL);
    posix_spawn_file_actions_destroy(&actions);
    return cause;
}

// We keep the reading end of its input too, so that writing cannot raise SIGPIPE.
static int connect_and_spawn(Child *child, const char *const *arguments) {
    int theirs[STREAMS] = {-1, -1, -1};
    int cause = 0;
    for (int i = 0; cause == 0 && i < STREAMS; i++) {
        int ends[2] = {-1, -1};
        if (!open_pipe(ends) || fcntl(ends[i == 0], F_SETFL, O_NONBLOCK) != 0)
            cause = errno;
        child->ours[i] = (struct pollfd){ends[i == 0], i == 0 ? POLLOUT : POLLIN};
        theirs[i] = ends[i != 0];
    }
    if (cause == 0)
        cause = spawn(arguments, theirs, &child->id);
    child->spare_reader.fd = theirs[0];
    for (int i = 1; i < STREAMS; i++)
        if (theirs[i] >= 0)
            close(theirs[i]);
    return cause;
}

static bool start(Context *context, Child *child, Command command) {
    const char *name = command.arguments[0];
    char action[64];
    (void)snprintf(action, sizeof action, "start the program %s", name);
    if (!check_not_safe(context, action))
        return false;
    int cause = connect_and_spawn(child, command.arguments);
    if (cause != ENOENT)
        return cause == 0 || fail(context, "cannot %s: %s", action, strerror(cause));
    fail(context, "this needs the program %s, which is not installed", name);
    return hint(context, "on Debian it is in the package %s%s%s", command.package,
                command.otherwise ? "; " : "", command.otherwise ? command.otherwise : "");
}

static void feed(struct pollfd *stream, Slice *input) {
    ssize_t sent = write(stream->fd, input->text, input->length);
    if (sent > 0)
        *input = slice_after(*input, (size_t)sent);
    if (input->length == 0 || (sent < 0 && errno != EAGAIN && errno != EINTR))
        close_stream(stream);
}

static void drain(struct pollfd *stream, Text *text) {
    char bytes[READ_SIZE];
    ssize_t count = read(stream->fd, bytes, sizeof bytes);
    if (count > 0)
        text_append_bytes(text, bytes, (size_t)count);
    else if (count == 0 || (errno != EAGAIN && errno != EINTR))
        close_stream(stream);
}

static bool check_memory(Context *context, const Child *child) {
    size_t held = resident_bytes(child->id);
    return held <= UNCOUNTED_BYTES || memory_in_use() + (held - UNCOUNTED_BYTES) <= memory_limit() ||
           fail_out_of_memory(context);
}

static bool exchange(Context *context, Child *child, Slice input, Text *output) {
    struct pollfd *ours = child->ours;
    while (ours[1].fd >= 0 || ours[2].fd >= 0) {
        if (!keep_going(context) || !text_check(context, output) ||
            !text_check(context, &child->complaints) || !check_memory(context, child))
            return false;
        if (poll(ours, STREAMS, TICK_MILLISECONDS) <= 0)
            continue;
        if (ours[0].revents)
            feed(&ours[0], &input);
        if (ours[1].revents)
            drain(&ours[1], output);
        if (ours[2].revents)
            drain(&ours[2], &child->complaints);
    }
    close_stream(&ours[0]);
    return text_check(context, output);
}

// Where SIGCHLD is ignored there is no status to be had, and the child counts as having succeeded.
static bool has_ended(Child *child) {
    if (waitpid(child->id, &child->status, WNOHANG) != 0)
        child->id = 0;
    return child->id == 0;
}

// The last line has the cause; warnings and the place come before it.
static bool fail_for_child(Context *context, const Child *child, const char *name) {
    if (WIFSIGNALED(child->status))
        return fail(context, "%s was stopped: %s", name, strsignal(WTERMSIG(child->status)));
    Slice said = slice_trim(slice_of_text(&child->complaints));
    while (said.length > 0 && said.text[said.length - 1] == '\n')
        said.length--;
    const char *newline = find_last_byte(said.text, said.length, '\n');
    said = slice_trim(slice_after(said, newline ? (size_t)(newline + 1 - said.text) : 0));
    int length = (int)unicode_valid_length(said.text, said.length < 300 ? said.length : 300);
    return fail(context, "%s failed with status %d%s%.*s", name, WEXITSTATUS(child->status),
                length > 0 ? ": " : "", length, said.text);
}

bool run_command(Context *context, Command command, Slice input, Text *output) {
    SCOPED(Child) child = {.ours = {{-1}, {-1}, {-1}}, .spare_reader = {-1}};
    if (!start(context, &child, command) || !exchange(context, &child, input, output))
        return false;
    while (!has_ended(&child) && keep_going(context))
        poll(NULL, 0, 1);
    return keep_going(context) &&
           (child.status == 0 || fail_for_child(context, &child, command.arguments[0]));
}

bool launch_program(Context *context, const char *const *arguments) {
    Child child = {0};
    if (!check_not_safe(context, "start a program") || spawn(arguments, NULL, &child.id) != 0)
        return false;
    for (int waited = 0; waited < LAUNCH_MILLISECONDS && !has_ended(&child); waited += TICK_MILLISECONDS)
        poll(NULL, 0, TICK_MILLISECONDS);
    return child.status == 0;
}
