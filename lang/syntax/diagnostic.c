#include "lang/syntax/diagnostic.h"

#include "runtime/base/unicode.h"

// How many bytes of a long line are shown before and after the place.
enum { SHOWN_BEFORE = 100, SHOWN_AFTER = 100 };

static const char *const severity_names[] = {"error", "warning", "note"};
static const char *const severity_colours[] = {"\033[1;31m", "\033[1;35m", "\033[1;36m"};

static void set_colour(Text *out, const Diagnostic *diagnostic, const char *code) {
    if (diagnostic->colour)
        text_append(out, code);
}

void place_append(Text *out, Place place) {
    Position position = source_position(place.source, place.span.start);
    text_printf(out, "%s:%zu:%zu", place.source->name, position.line, position.column);
}

static uint32_t character_start(const char *text, uint32_t offset) {
    while (offset > 0 && (text[offset] & 0xC0) == 0x80)
        offset--;
    return offset;
}

// Appends source text with nothing in it that would move a terminal's cursor, and returns its width.
static size_t append_printable(Text *out, const char *text, uint32_t start, uint32_t end) {
    size_t before = out->length;
    while (start < end) {
        int32_t code_point = 0;
        start += (uint32_t)unicode_decode(text + start, end - start, &code_point);
        unicode_append(out, code_point < ' ' || code_point == 0x7F ? ' ' : code_point);
    }
    return out->failed ? 0 : unicode_width(text_string(out) + before, out->length - before);
}

static uint32_t clamp(uint32_t value, uint32_t low, uint32_t high) {
    if (value > high)
        value = high;
    return value < low ? low : value;
}

static void append_excerpt(Text *out, const Diagnostic *diagnostic) {
    const Source *source = diagnostic->place.source;
    const char *text = source->text;
    uint32_t start = diagnostic->place.span.start;
    uint32_t line_start = source_line_start(source, start);
    uint32_t line_end = start + (uint32_t)strcspn(text + start, "\r\n");
    uint32_t from =
        start - line_start > SHOWN_BEFORE ? character_start(text, start - SHOWN_BEFORE) : line_start;
    uint32_t to = line_end - start > SHOWN_AFTER ? character_start(text, start + SHOWN_AFTER) : line_end;
    uint32_t end = clamp(diagnostic->place.span.end, start, to);

    size_t before = out->length;
    text_printf(out, "%5zu", source_position(source, start).line);
    size_t gutter = out->length - before;
    text_append(out, from > line_start ? " | …" : " | ");
    size_t indent = (from > line_start) + append_printable(out, text, from, start);
    size_t width = append_printable(out, text, start, end);
    append_printable(out, text, end, to);
    text_printf(out, "%s\n%*s | %*s", to < line_end ? "…" : "", (int)gutter, "", (int)indent, "");
    set_colour(out, diagnostic, severity_colours[diagnostic->severity]);
    text_append_char(out, '^');
    text_append_repeated(out, '~', width > 0 ? width - 1 : 0);
    set_colour(out, diagnostic, "\033[0m");
    text_append_char(out, '\n');
}

void diagnostic_append(Text *out, const Diagnostic *diagnostic) {
    if (diagnostic->place.source) {
        place_append(out, diagnostic->place);
        text_append(out, ": ");
    }
    set_colour(out, diagnostic, severity_colours[diagnostic->severity]);
    text_printf(out, "%s:", severity_names[diagnostic->severity]);
    set_colour(out, diagnostic, "\033[0m");
    text_printf(out, " %s\n", diagnostic->message);
    if (diagnostic->place.source && diagnostic->severity != SEVERITY_NOTE)
        append_excerpt(out, diagnostic);
    if (diagnostic->way_out && diagnostic->way_out[0]) {
        set_colour(out, diagnostic, severity_colours[SEVERITY_NOTE]);
        text_append(out, "  hint:");
        set_colour(out, diagnostic, "\033[0m");
        text_printf(out, " %s\n", diagnostic->way_out);
    }
}
