#include "runtime/formats/input_file.h"

#include <errno.h>
#include <fcntl.h>
#include <iconv.h>
#include <sys/stat.h>
#include <unistd.h>

#define ZLIB_CONST
#include <zlib.h>

#include "runtime/base/system.h"

enum { CHUNK_SIZE = 1 << 16 };

static size_t at_most_a_chunk(size_t size) {
    return size < CHUNK_SIZE ? size : CHUNK_SIZE;
}

// Room for a chunk at the end of the text, or NULL after an error.
static char *next_room(Context *context, Text *text) {
    char *room = text_reserve(text, CHUNK_SIZE);
    return keep_going(context) && text_check(context, text) ? room : NULL;
}

// Takes in what was written to that room, and tells whether it has a run of zeros.
static bool take_room(Text *text, size_t size, size_t zeros) {
    static const char run[ZEROS_IN_NO_ENCODING] = {0};
    text->length += size;
    text->bytes[text->length] = '\0';
    return find_bytes(text->bytes + text->length - size, size, run, zeros) != NULL;
}

static bool read_descriptor(Context *context, int descriptor, const char *name, size_t zeros, Text *out) {
    struct stat status;
    if (fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode))
        text_reserve(out, (size_t)status.st_size + CHUNK_SIZE);
    for (char *room; (room = next_room(context, out));) {
        ssize_t count = read(descriptor, room, CHUNK_SIZE);
        if (count < 0 && errno != EINTR)
            return fail(context, "cannot read %s: %s", name, strerror(errno));
        if (count == 0 || (count > 0 && take_room(out, (size_t)count, zeros) && !is_gzip(slice_of_text(out))))
            return true;
    }
    return context->error.kind == ERROR_LIMIT && context_prefix_error(context, "%s: ", name);
}

static bool fail_to_open(Context *context, const char *path, int cause) {
    bool is_plain = path[0] != '\0' && strlen(path) < MESSAGE_SIZE / 2;
    return keep_going(context) && fail(context, "cannot open %s: %s",
                                       is_plain ? path : slice_brief(slice_of(path)).text, strerror(cause));
}

bool read_input_file(Context *context, const char *path, size_t zeros, Text *out) {
    if (path == NULL)
        return read_descriptor(context, STDIN_FILENO, "<stdin>", zeros, out);
    // Opening a FIFO waits for its writer, or for Ctrl-C.
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
    if (descriptor < 0)
        return fail_to_open(context, path, errno);
    bool complete = read_descriptor(context, descriptor, path, zeros, out);
    close(descriptor);
    return complete;
}

static bool fail_to_unpack(Context *context, int status) {
    if (status == Z_MEM_ERROR)
        return fail_out_of_memory(context);
    fail(context, status == Z_BUF_ERROR ? "the gzip data is cut off" : "the gzip data is damaged");
    return hint(context, "copy or download the file again");
}

// Zeros are padding. zlib's gzread() would drop anything else too, and without a word.
static bool check_after_gzip(Context *context, Slice rest) {
    while (rest.length > 0 && rest.text[0] == '\0')
        rest = slice_after(rest, 1);
    if (slice_trim(rest).length == 0)
        return true;
    fail(context, "the gzip data ends here, but the file goes on");
    return hint(context, "if plain text was added to it, unpack the file with `gzip -dcf`");
}

static bool inflate_members(Context *context, z_stream *stream, Slice rest, size_t zeros, Text *out) {
    for (char *room; (room = next_room(context, out));) {
        stream->next_in = (const Bytef *)rest.text;
        stream->avail_in = (uInt)at_most_a_chunk(rest.length);
        stream->next_out = (Bytef *)room;
        stream->avail_out = CHUNK_SIZE;
        int status = inflate(stream, Z_NO_FLUSH);
        rest = slice_after(rest, (size_t)((const char *)stream->next_in - rest.text));
        if (take_room(out, CHUNK_SIZE - stream->avail_out, zeros))
            return true;
        if (status == Z_STREAM_END && !is_gzip(rest))
            return check_after_gzip(context, rest);
        if (status == Z_STREAM_END)
            status = inflateReset(stream);
        if (status != Z_OK)
            return fail_to_unpack(context, status);
    }
    return false;
}

bool unpack_gzip(Context *context, Slice packed, size_t zeros, Text *out) {
    enum { WITH_GZIP_HEADER = 16 };
    z_stream stream = {0};
    if (inflateInit2(&stream, MAX_WBITS + WITH_GZIP_HEADER) != Z_OK)
        return fail_out_of_memory(context);
    bool complete = inflate_members(context, &stream, packed, zeros, out);
    inflateEnd(&stream);
    return complete;
}

// The last call has no input. It brings out the letter that cp1255 and cp1258 hold back for its accents.
static bool convert(Context *context, iconv_t converter, Slice bytes, const char *encoding, Text *out) {
    char *next = (char *)bytes.text;
    for (char *room; (room = next_room(context, out));) {
        size_t left = (size_t)(bytes.text + bytes.length - next);
        size_t offered = at_most_a_chunk(left);
        bool has_more = offered < left;
        size_t space = CHUNK_SIZE;
        bool stopped = iconv(converter, left > 0 ? &next : NULL, &offered, &room, &space) == (size_t)-1;
        bool stuck = stopped && errno != E2BIG && !(errno == EINVAL && has_more && offered < CHUNK_SIZE);
        take_room(out, CHUNK_SIZE - space, 0);
        if (stuck || left == 0)
            return !stuck || fail(context, "the text is not valid %s", encoding);
    }
    return false;
}

static bool fail_encoding(Context *context, const char *encoding) {
    fail(context, "there is no encoding %s", slice_brief(slice_of(encoding)).text);
    return hint(context, "common ones are \"latin1\", \"cp1252\" and \"utf-16\"; `iconv -l` lists all");
}

bool convert_to_utf8(Context *context, Slice bytes, const char *encoding, Text *out) {
    // iconv_open() takes quadratic time in a name full of slashes.
    enum { LONGEST_NAME = 100 };
    if (strlen(encoding) > LONGEST_NAME)
        return fail_encoding(context, encoding);
    iconv_t converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)converter == -1)
        return errno == ENOMEM ? fail_out_of_memory(context) : fail_encoding(context, encoding);
    bool converted = convert(context, converter, bytes, encoding, out);
    iconv_close(converter);
    return converted;
}
