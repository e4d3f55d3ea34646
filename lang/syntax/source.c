#include "lang/syntax/source.h"

#include "runtime/formats/input_file.h"

// Spans are 32 bits wide, and flex counts in an int.
enum { MAX_SOURCE_BYTES = 2000000000 };

bool source_create(Context *context, Source *source, const char *name, const char *text, size_t length) {
    static const char byte_order_mark[] = "\xEF\xBB\xBF";
    size_t mark = length >= 3 && memcmp(text, byte_order_mark, 3) == 0 ? 3 : 0;
    if (length > MAX_SOURCE_BYTES)
        return fail_limit(context, "%s is longer than the limit of %d bytes", name, MAX_SOURCE_BYTES);
    source->length = length - mark;
    source->name = duplicate_text(context, name, strlen(name));
    source->text = duplicate_text(context, text + mark, source->length);
    return source->name && source->text;
}

void source_clear(Source *source) {
    RELEASE_ALL(source->name, source->text);
    *source = (Source){0};
}

Position source_position(const Source *source, uint32_t offset) {
    Position position = {1, 1};
    for (uint32_t i = 0; i < offset; i++) {
        if (source->text[i] == '\n')
            position = (Position){position.line + 1, 1};
        else if ((source->text[i] & 0xC0) != 0x80)
            position.column++;
    }
    return position;
}

uint32_t source_line_start(const Source *source, uint32_t offset) {
    while (offset > 0 && source->text[offset - 1] != '\n')
        offset--;
    return offset;
}

// What follows the `##` of a help line, or NULL for any other line.
static const char *help_on_line(const char *line) {
    line += strspn(line, " \t");
    if (strncmp(line, "##", 2) != 0)
        return NULL;
    return line + 2 + (line[2] == ' ');
}

void source_append_help(Text *out, const Source *source, uint32_t offset) {
    uint32_t end = source_line_start(source, offset);
    uint32_t start = end;
    while (start > 0 && help_on_line(source->text + source_line_start(source, start - 1)))
        start = source_line_start(source, start - 1);
    for (const char *line = source->text + start; line < source->text + end;
         line += strcspn(line, "\n") + 1) {
        const char *help = help_on_line(line);
        text_append_bytes(out, help, strcspn(help, "\r\n"));
        text_append_char(out, '\n');
    }
}

bool read_script(Context *context, const char *path, Text *out) {
    return read_input_file(context, path, ZEROS_IN_NO_UTF8, out);
}
