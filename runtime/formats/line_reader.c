#include "runtime/formats/line_reader.h"

#include <errno.h>
#include <sys/stat.h>

#include "runtime/base/unicode.h"
#include "runtime/formats/foreign.h"
#include "runtime/formats/input_file.h"

// So much is done between two looks at the alarm.
enum { STEP_SIZE = 1 << 20 };

enum { MIN_WINDOWED_SIZE = 4 * STEP_SIZE };

static const char byte_order_mark[] = "\xEF\xBB\xBF";

// Unlike the other alarms these stay raised, so a later pass never sees more of the file than an earlier one.
static bool is_stopped(void) {
    return alarm_current() >= ALARM_TIMEOUT;
}

void line_reader_clear(LineReader *reader) {
    release(reader->name);
    text_clear(&reader->text);
    text_clear(&reader->unfinished_line);
    if (reader->file)
        (void)fclose(reader->file);
    *reader = (LineReader){0};
}

void line_reader_prefix_error(Context *context, const LineReader *reader, size_t line_number) {
    if (context->error.kind >= ERROR_TIMEOUT)
        return;
    if (line_number > 0)
        context_prefix_error(context, "%s:%zu: ", reader->name, line_number);
    else
        context_prefix_error(context, "%s: ", reader->name);
}

size_t line_reader_line_at(const LineReader *reader, const char *place) {
    size_t line = 1 + reader->lines_before;
    for (const char *next = text_string(&reader->text); next < place && !is_stopped(); next++)
        line += *next == '\n' || (*next == '\r' && next[1] != '\n');
    return line;
}

// An error in the bytes is at the end of the text so far.
static bool blame_end(Context *context, const LineReader *reader) {
    if (context->error.kind != ERROR_INPUT)
        return blame_file(context, reader);
    return blame_line_number(context, reader,
                             line_reader_line_at(reader, text_string(&reader->text) + reader->text.length));
}

static Text take_text(LineReader *reader) {
    Text text = reader->text;
    reader->text = (Text){0};
    return text;
}

static bool unpack(Context *context, LineReader *reader, size_t zeros) {
    SCOPED(Text) packed = take_text(reader);
    return unpack_gzip(context, slice_of_text(&packed), zeros, &reader->text) || blame_end(context, reader);
}

static bool decode(Context *context, LineReader *reader, const char *encoding) {
    SCOPED(Text) bytes = take_text(reader);
    return convert_to_utf8(context, slice_of_text(&bytes), encoding, &reader->text) ||
           blame_end(context, reader);
}

static bool check_is_text(Context *context, LineReader *reader) {
    const char *text = text_string(&reader->text);
    size_t valid = 0;
    for (size_t more = 1; more > 0; valid += more) {
        more = unicode_valid_length(text + valid, strnlen(text + valid, STEP_SIZE));
        if (!keep_going(context))
            return false;
    }
    if (valid == reader->text.length)
        return true;
    if (!check_not_foreign_bytes(context, reader))
        return false;
    fail(context, "the file is not UTF-8 text: it has the byte 0x%02X", (unsigned char)text[valid]);
    text_truncate(&reader->text, valid);
    blame_end(context, reader);
    return hint(context, "name its encoding, as in encoding: \"latin1\" or encoding: \"utf-16\"");
}

// A BOM may start any line, since that is where joining two files leaves it.
static void unify_line_ends(Text *text) {
    if (strchr(text_string(text), '\r') == NULL && strstr(text_string(text), byte_order_mark) == NULL)
        return;
    char *out = text->bytes;
    for (const char *next = text->bytes; *next && !is_stopped();) {
        if (*next == '\r') {
            // Converting CRLF to CRLF once more gives CR CR LF.
            next += next[1] == '\r' && next[2] == '\n' ? 2 : next[1] == '\n';
            next++;
            *out++ = '\n';
        } else if ((out == text->bytes || out[-1] == '\n') && strncmp(next, byte_order_mark, 3) == 0) {
            next += 3;
        } else {
            *out++ = *next++;
        }
    }
    text_truncate(text, (size_t)(out - text->bytes));
}

static bool finish_opening(Context *context, LineReader *reader) {
    if (!text_check(context, &reader->text) || !check_is_text(context, reader))
        return false;
    unify_line_ends(&reader->text);
    line_reader_rewind(reader);
    reader->context = context;
    return keep_going(context);
}

bool line_reader_open(Context *context, LineReader *reader, const char *path, const char *encoding) {
    bool is_standard = strcmp(path, "-") == 0;
    const char *name = is_standard ? "<stdin>" : path;
    size_t zeros = encoding ? ZEROS_IN_NO_ENCODING : ZEROS_IN_NO_UTF8;
    reader->name = duplicate_text(context, name, strlen(name));
    return reader->name && read_input_file(context, is_standard ? NULL : path, zeros, &reader->text) &&
           (!is_gzip(slice_of_text(&reader->text)) || unpack(context, reader, zeros)) &&
           (encoding == NULL || decode(context, reader, encoding)) && finish_opening(context, reader);
}

// The window ends with a line, so that no character and no line end is cut in two.
static bool slide(Context *context, LineReader *reader) {
    Text *text = &reader->text;
    text_truncate(text, 0);
    text_append_slice(text, slice_of_text(&reader->unfinished_line));
    text_truncate(&reader->unfinished_line, 0);
    reader->lines_before = reader->line_number;
    reader->offset = 0;
    char *room = text_reserve(text, STEP_SIZE);
    if (!text_check(context, text))
        return false;
    size_t count = fread(room, 1, STEP_SIZE, reader->file);
    if (ferror(reader->file))
        return fail(context, "cannot read %s: %s", reader->name, strerror(errno));
    text->bytes[text->length += count] = '\0';
    size_t end = text->length;
    while (count == STEP_SIZE && end > 0 && text->bytes[end - 1] != '\n')
        end--;
    text_append_slice(&reader->unfinished_line, slice_after(slice_of_text(text), end));
    text_truncate(text, end);
    if (!text_check(context, &reader->unfinished_line) || !check_is_text(context, reader))
        return false;
    unify_line_ends(text);
    return true;
}

bool line_reader_open_window(Context *context, LineReader *reader, const char *path) {
    struct stat status;
    if (strcmp(path, "-") == 0 || stat(path, &status) != 0 || !S_ISREG(status.st_mode) ||
        status.st_size < MIN_WINDOWED_SIZE)
        return false;
    Context trial = context_silent(context, context->random);
    *reader = (LineReader){context, duplicate_text(&trial, path, strlen(path)), .file = fopen(path, "rbe")};
    bool is_open = reader->name && reader->file && slide(&trial, reader);
    if (!is_open)
        line_reader_clear(reader);
    return is_open;
}

bool line_reader_open_text(Context *context, LineReader *reader, const char *name, Slice text) {
    reader->name = duplicate_text(context, name, strlen(name));
    text_append_slice(&reader->text, text);
    return reader->name && finish_opening(context, reader);
}

void line_reader_rewind(LineReader *reader) {
    reader->offset = reader->line_number = 0;
    reader->line = (Slice){text_string(&reader->text), 0};
}

bool line_reader_next(LineReader *reader) {
    while (reader->slides && reader->offset >= reader->text.length && !feof(reader->file))
        if (!(reader->slides = slide(reader->context, reader)))
            text_truncate(&reader->text, 0);
    if (reader->offset >= reader->text.length || (is_stopped() && !keep_going(reader->context)))
        return false;
    const char *start = reader->text.bytes + reader->offset;
    reader->line = (Slice){start, strcspn(start, "\n")};
    reader->offset += reader->line.length + 1;
    reader->line_number++;
    return true;
}

bool line_reader_next_filled(LineReader *reader) {
    while (line_reader_next(reader)) {
        reader->line = slice_trim(reader->line);
        if (reader->line.length > 0)
            return true;
    }
    return false;
}
