#include "runtime/formats/line_reader.h"

#include <errno.h>
#include <fcntl.h>
#include <iconv.h>
#include <sys/stat.h>
#include <unistd.h>

#include <zlib.h>

#include "runtime/base/unicode.h"

enum { CHUNK_SIZE = 1 << 16 };

static const char byte_order_mark[] = "\xEF\xBB\xBF";

void line_reader_clear(LineReader *reader) {
    release(reader->name);
    text_clear(&reader->text);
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
    size_t line = 1;
    for (const char *next = text_string(&reader->text); next < place; next++)
        line += *next == '\n' || (*next == '\r' && next[1] != '\n');
    return line;
}

static bool blame_end(Context *context, const LineReader *reader, size_t offset) {
    return blame_line_number(context, reader,
                             line_reader_line_at(reader, text_string(&reader->text) + offset));
}

static bool fail_to_read(Context *context, const LineReader *reader, int cause) {
    return fail(context, "cannot read %s: %s", reader->name, strerror(cause));
}

static bool check_stream(Context *context, const LineReader *reader, gzFile file) {
    int cause = errno;
    int status = Z_OK;
    gzerror(file, &status);
    if (status == Z_OK)
        return true;
    if (status == Z_ERRNO)
        return fail_to_read(context, reader, cause);
    if (status == Z_MEM_ERROR)
        return fail_out_of_memory(context);
    fail(context, status == Z_BUF_ERROR ? "the gzip data is cut off" : "the gzip data is damaged");
    blame_end(context, reader, reader->text.length);
    return hint(context, "copy or download the file again");
}

// With `stops_at_zero`, reading ends soon after a zero byte, so that a huge binary file is refused quickly.
static bool read_stream(Context *context, LineReader *reader, gzFile file, bool stops_at_zero) {
    Text *text = &reader->text;
    while (keep_going(context)) {
        char *room = text_reserve(text, CHUNK_SIZE);
        if (room == NULL)
            return text_check(context, text) || blame_file(context, reader);
        int count = gzread(file, room, CHUNK_SIZE);
        text->length += count > 0 ? (size_t)count : 0;
        text->bytes[text->length] = '\0';
        if (count <= 0)
            return keep_going(context) && check_stream(context, reader, file);
        if (stops_at_zero && memchr(room, '\0', (size_t)count))
            return true;
    }
    return false;
}

static bool read_bytes(Context *context, LineReader *reader, const char *path, bool stops_at_zero) {
    int descriptor = strcmp(path, "-") == 0 ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return fail_to_read(context, reader, errno);
    struct stat status;
    if (fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode))
        text_reserve(&reader->text, (size_t)status.st_size + CHUNK_SIZE);
    gzFile file = gzdopen(descriptor, "rb");
    if (file == NULL) {
        close(descriptor);
        return fail_out_of_memory(context);
    }
    bool complete = read_stream(context, reader, file, stops_at_zero);
    gzclose(file);
    return complete;
}

static bool convert(Context *context, LineReader *reader, iconv_t converter, const char *encoding) {
    SCOPED(Text) raw = reader->text;
    reader->text = (Text){0};
    char *next = raw.bytes;
    for (size_t left = raw.length; left > 0;) {
        size_t room = left + CHUNK_SIZE;
        char *end = text_reserve(&reader->text, room);
        if (end == NULL)
            return text_check(context, &reader->text);
        bool stuck = iconv(converter, &next, &left, &end, &room) == (size_t)-1 && errno != E2BIG;
        *end = '\0';
        reader->text.length = (size_t)(end - reader->text.bytes);
        if (stuck) {
            fail(context, "the text is not valid %s", encoding);
            return blame_end(context, reader, reader->text.length);
        }
    }
    return true;
}

static bool decode(Context *context, LineReader *reader, const char *encoding) {
    iconv_t converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)converter == -1) {
        fail(context, "there is no encoding \"%s\"", encoding);
        return hint(context, "common ones are \"latin1\", \"cp1252\" and \"utf-16\"; `iconv -l` lists all");
    }
    bool converted = convert(context, reader, converter, encoding);
    iconv_close(converter);
    return converted;
}

static bool check_is_text(Context *context, const LineReader *reader) {
    const char *text = text_string(&reader->text);
    size_t valid = unicode_valid_length(text, strlen(text));
    if (valid == reader->text.length)
        return true;
    if (slice_starts_with(slice_of(text), "PK\3\4")) {
        fail(context, "%s is a zip archive, such as a spreadsheet's own file, and not text", reader->name);
        return hint(context, "unpack it, or save the sheet as CSV");
    }
    if (slice_starts_with(slice_of(text), "\xD6\xFD\xB2\x7E")) {
        fail(context, "%s is in OpenFst's binary form", reader->name);
        return hint(context, "fstprint turns it into text");
    }
    fail(context, "the file is not UTF-8 text: it has the byte 0x%02X", (unsigned char)text[valid]);
    blame_end(context, reader, valid);
    return hint(context, "name its encoding, as in encoding: \"latin1\" or encoding: \"utf-16\"");
}

// A BOM may start any line, since that is where joining two files leaves it.
static void unify_line_ends(Text *text) {
    if (strchr(text_string(text), '\r') == NULL && strstr(text_string(text), byte_order_mark) == NULL)
        return;
    char *out = text->bytes;
    for (const char *next = text->bytes; *next;) {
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
    return true;
}

bool line_reader_open(Context *context, LineReader *reader, const char *path, const char *encoding) {
    const char *name = strcmp(path, "-") == 0 ? "<stdin>" : path;
    reader->name = duplicate_text(context, name, strlen(name));
    return reader->name && read_bytes(context, reader, path, encoding == NULL) &&
           (encoding == NULL || decode(context, reader, encoding)) && finish_opening(context, reader);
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
    if (reader->offset >= reader->text.length)
        return false;
    const char *start = reader->text.bytes + reader->offset;
    reader->line = (Slice){start, (size_t)(strchrnul(start, '\n') - start)};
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
