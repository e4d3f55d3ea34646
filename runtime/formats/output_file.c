#include "runtime/formats/output_file.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include <zlib.h>

// zlib's gzwrite() will not do: closing an abandoned stream would end it as if it were whole, and wait for a
// pipe's reader all over again.
enum { PIECE_SIZE = 1 << 16, GZIP_WINDOW_BITS = 16 + MAX_WBITS, MEMORY_LEVEL = 8 };

// Ctrl-C may come just before a wait begins, so no wait is longer than this.
enum { TICK_MILLISECONDS = 20 };

void output_clear(OutputFile *output) {
    if (output->compressor)
        deflateEnd(output->compressor);
    release(output->compressor);
    destination_clear(&output->destination);
    release(output->path);
    text_clear(&output->text);
    *output = (OutputFile){0};
}

static const char *way_out(const OutputFile *output, int cause) {
    switch (cause) {
    case ENOENT: return output->path[0] ? "its folder must exist" : "give the file a name";
    case EISDIR: return "add the name of a file in that folder";
    case EPIPE: return "the program that was reading it has stopped";
    case EACCES:
    case EROFS: return "the file and its folder must both be writable; choose another place";
    case ENOSPC:
    case EDQUOT:
    case EFBIG:
        return output->destination.replaces ? "the old file is unchanged; make room, or choose another place"
                                            : "make room, or choose another place";
    default: return NULL;
    }
}

static bool fail_to_write(Context *context, const OutputFile *output) {
    int cause = errno;
    if (cause == ENOMEM)
        return fail_out_of_memory(context);
    fail(context, "cannot write %s: %s", output->path[0] ? output->path : "\"\"", strerror(cause));
    return way_out(output, cause) && hint(context, "%s", way_out(output, cause));
}

static bool start_compressor(Context *context, OutputFile *output) {
    output->compressor = ALLOCATE(context, 1, z_stream);
    return output->compressor && (deflateInit2(output->compressor, Z_DEFAULT_COMPRESSION, Z_DEFLATED,
                                               GZIP_WINDOW_BITS, MEMORY_LEVEL, Z_DEFAULT_STRATEGY) == Z_OK ||
                                  fail_out_of_memory(context));
}

bool output_open(Context *context, OutputFile *output, const char *path) {
    size_t length = strlen(path);
    output->path = check_not_safe(context, "write a file") ? duplicate_text(context, path, length) : NULL;
    if (output->path == NULL)
        return false;
    while (!destination_open(&output->destination, path)) {
        if (errno != EAGAIN)
            return fail_to_write(context, output);
        if (!keep_going(context))
            return false;
        poll(NULL, 0, TICK_MILLISECONDS);
    }
    return length <= 3 || strcasecmp(path + length - 3, ".gz") != 0 || start_compressor(context, output);
}

static bool write_bytes(Context *context, const OutputFile *output, const char *bytes, size_t length) {
    for (size_t done = 0; done < length;) {
        if (!keep_going(context))
            return false;
        ssize_t count = write(output->destination.descriptor, bytes + done, length - done);
        if (count < 0 && errno == EAGAIN)
            poll(&(struct pollfd){output->destination.descriptor, POLLOUT}, 1, TICK_MILLISECONDS);
        else if (count < 0 && errno != EINTR)
            return fail_to_write(context, output);
        done += count > 0 ? (size_t)count : 0;
    }
    return true;
}

static bool write_compressed(Context *context, OutputFile *output, char *bytes, size_t length, int flush) {
    z_stream *stream = output->compressor;
    stream->next_in = (Bytef *)bytes;
    stream->avail_in = (uInt)length;
    bool written = true;
    do {
        char packed[PIECE_SIZE];
        stream->next_out = (Bytef *)packed;
        stream->avail_out = sizeof packed;
        deflate(stream, flush);
        written = write_bytes(context, output, packed, sizeof packed - stream->avail_out);
    } while (written && stream->avail_out == 0);
    stream->next_out = NULL;
    return written && keep_going(context);
}

static bool write_pending(Context *context, OutputFile *output) {
    Text *text = &output->text;
    for (size_t at = 0; at < text->length; at += PIECE_SIZE) {
        size_t length = text->length - at < PIECE_SIZE ? text->length - at : PIECE_SIZE;
        if (!(output->compressor ? write_compressed(context, output, text->bytes + at, length, Z_NO_FLUSH)
                                 : write_bytes(context, output, text->bytes + at, length)))
            return false;
    }
    text_truncate(text, 0);
    return true;
}

bool output_flush(Context *context, OutputFile *output) {
    return keep_going(context) && text_check(context, &output->text) &&
           (!output->destination.is_open || output->text.length < PIECE_SIZE ||
            write_pending(context, output));
}

bool output_finish(Context *context, OutputFile *output) {
    if (!output_flush(context, output) || !output->destination.is_open)
        return !context_failed(context);
    return write_pending(context, output) &&
           (!output->compressor || write_compressed(context, output, NULL, 0, Z_FINISH)) &&
           (destination_close(&output->destination) || fail_to_write(context, output));
}

bool output_commit(Context *context, OutputFile *output) {
    return (!output->destination.is_open || output_finish(context, output)) &&
           (destination_commit(&output->destination) || fail_to_write(context, output));
}

bool write_whole_file(Context *context, const char *path, const char *bytes, size_t length) {
    SCOPED(OutputFile) output = {0};
    if (!output_open(context, &output, path))
        return false;
    text_append_bytes(&output.text, bytes, length);
    return output_commit(context, &output);
}
