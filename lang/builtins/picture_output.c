#include "lang/builtins/picture_output.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lang/builtins/script_output.h"
#include "lang/eval/interpreter.h"
#include "runtime/base/system.h"
#include "runtime/formats/program.h"

typedef enum { PROTOCOL_NONE, PROTOCOL_KITTY, PROTOCOL_ITERM } Protocol;

// Kitty takes at most 4,096 characters of Base64 at a time.
enum { KITTY_CHUNK = 3072, PNG_WIDTH_OFFSET = 16 };

static PictureReceiver picture_receiver;
static void *picture_receiver_data;

void set_picture_receiver(PictureReceiver receiver, void *data) {
    picture_receiver = receiver;
    picture_receiver_data = data;
}

bool has_picture_receiver(void) {
    return picture_receiver != NULL;
}

bool write_picture(Call *call, Picture picture, Format format, const char *path) {
    SCOPED(OutputFile) output = {0};
    return open_output(call, &output, path) &&
           picture.render(call->context, picture.data, format, &output.text) && commit_output(call, &output);
}

Value picture_result(Call *call, bool succeeded) {
    if (!succeeded && call->interpreter->run_depth > 0 && call->context->error.kind == ERROR_INPUT &&
        strstr(call->context->error.message, "in safe mode"))
        interpreter_clear_error(call->interpreter);
    return context_failed(call->context) ? FAILED : NIL;
}

static const char *variable(const char *name) {
    const char *value = getenv(name);
    return value ? value : "";
}

// tmux and screen inherit the variables of the terminal around them, but do not pass its pictures on.
static Protocol terminal_protocol(void) {
    const char *type = variable("TERM");
    const char *program = variable("TERM_PROGRAM");
    if (*variable("TMUX") || strstr(type, "screen") || strstr(type, "tmux") || strcmp(type, "dumb") == 0)
        return PROTOCOL_NONE;
    if (strstr(type, "kitty") || strstr(type, "ghostty"))
        return PROTOCOL_KITTY;
    bool is_iterm = strcmp(program, "iTerm.app") == 0 || strcmp(program, "WezTerm") == 0 ||
                    strcmp(program, "mintty") == 0 || strcmp(variable("LC_TERMINAL"), "iTerm2") == 0;
    return is_iterm ? PROTOCOL_ITERM : PROTOCOL_NONE;
}

static void append_base64(Text *out, const char *bytes, size_t length) {
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/=";
    for (size_t at = 0; at < length; at += 3) {
        uint32_t group = 0;
        for (size_t i = 0; i < 3; i++)
            group = group << 8 | (at + i < length ? (unsigned char)bytes[at + i] : 0);
        for (size_t i = 0; i < 4; i++)
            text_append_char(out, digits[at + i <= length ? group >> (18 - 6 * i) & 63 : 64]);
    }
}

// Kitty cuts off a picture that is wider than the window, unless it is told how many columns to fill.
static void append_kitty_fit(Text *out, const Text *png) {
    TerminalWidth window = terminal_width(STDOUT_FILENO);
    uint32_t width = 0;
    for (size_t i = PNG_WIDTH_OFFSET; i < PNG_WIDTH_OFFSET + sizeof width && i < png->length; i++)
        width = width << 8 | (unsigned char)png->bytes[i];
    if (window.pixels > 0 && width > window.pixels)
        text_printf(out, "c=%zu,", window.columns);
}

static void append_kitty(Text *out, const Text *png) {
    text_append(out, "\033_Ga=T,f=100,q=2,");
    append_kitty_fit(out, png);
    for (size_t at = 0; at < png->length; at += KITTY_CHUNK) {
        bool has_more = png->length - at > KITTY_CHUNK;
        text_printf(out, "%sm=%d;", at > 0 ? "\033_G" : "", has_more);
        append_base64(out, png->bytes + at, has_more ? KITTY_CHUNK : png->length - at);
        text_append(out, "\033\\");
    }
}

static bool show_inline(Call *call, Protocol protocol, const Text *png) {
    SCOPED(Text) text = {0};
    if (protocol == PROTOCOL_KITTY) {
        append_kitty(&text, png);
    } else {
        text_printf(&text, "\033]1337;File=inline=1;size=%zu:", png->length);
        append_base64(&text, png->bytes, png->length);
        text_append_char(&text, '\a');
    }
    text_append_char(&text, '\n');
    return interpreter_print(call->interpreter, &text);
}

// Fills a file that was just created empty, to claim its name.
static bool fill_claimed_file(Context *context, int descriptor, const Text *path, const Text *bytes) {
    close(descriptor);
    bool written = write_whole_file(context, path->bytes, bytes->bytes, bytes->length);
    if (!written)
        unlink(path->bytes);
    return written;
}

// The file stays, since there is no telling when the viewer has read it. False with no error if there is
// none.
static bool show_in_viewer(Context *context, const Text *png) {
    SCOPED(Text) path = {0};
    text_printf(&path, "%s/pfa-XXXXXX", *variable("TMPDIR") == '/' ? variable("TMPDIR") : "/tmp");
    if (!text_check(context, &path) || mkdtemp(path.bytes) == NULL)
        return false;
    size_t folder_length = path.length;
    text_append(&path, "/picture.png");
    if (!text_check(context, &path) || !write_whole_file(context, path.bytes, png->bytes, png->length) ||
        !launch_program(context, (const char *[]){viewer_program(), path.bytes, NULL})) {
        unlink(path.bytes);
        text_truncate(&path, folder_length);
        rmdir(path.bytes);
        return false;
    }
    note(context, "the picture is in %s, opened in your viewer", path.bytes);
    return true;
}

static bool write_new_file(Context *context, const Text *svg) {
    for (unsigned number = 1; check_not_safe(context, "write a file") && keep_going(context); number++) {
        SCOPED(Text) path = {0};
        text_printf(&path, "drawing-%u.svg", number);
        if (!text_check(context, &path))
            return false;
        int descriptor = open(path.bytes, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (descriptor < 0 && errno == EEXIST)
            continue;
        if (descriptor < 0)
            return fail(context, "cannot write %s: %s", path.bytes, strerror(errno)) ||
                   hint(context, "path: says where the picture should go");
        if (!fill_claimed_file(context, descriptor, &path, svg))
            return false;
        note(context, "the picture is in %s", path.bytes);
        return true;
    }
    return false;
}

// Windows open only for someone at a terminal, not for a script whose output goes elsewhere.
bool show_picture(Call *call, Picture picture) {
    Context *context = call->context;
    bool is_watched = !picture_receiver && isatty(STDOUT_FILENO);
    Protocol protocol = terminal_protocol();
    bool has_desktop = viewer_program() && can_run(context, viewer_program());
    if (is_watched && (protocol != PROTOCOL_NONE || has_desktop)) {
        SCOPED(Text) png = {0};
        if (!picture.render(context, picture.data, FORMAT_PNG, &png))
            return false;
        if (protocol != PROTOCOL_NONE)
            return show_inline(call, protocol, &png);
        if (show_in_viewer(context, &png) || context_failed(context))
            return !context_failed(context);
    }
    SCOPED(Text) svg = {0};
    return picture_receiver
               ? picture_receiver(picture_receiver_data, context, picture)
               : picture.render(context, picture.data, FORMAT_SVG, &svg) && write_new_file(context, &svg);
}
