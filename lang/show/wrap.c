#include "lang/show/wrap.h"

#include <string.h>

#include "lang/show/working.h"
#include "runtime/base/system.h"
#include "runtime/base/unicode.h"
#include "runtime/formats/slice.h"

enum { HANGING_INDENT = 4 };

size_t terminal_columns(int descriptor) {
    return terminal_width(descriptor).columns;
}

// Of the colour code at the start, or 0.
static size_t code_length(Slice text) {
    const char *end = text.length > 0 && text.text[0] == '\033' ? memchr(text.text, 'm', text.length) : NULL;
    return end ? (size_t)(end + 1 - text.text) : 0;
}

// Takes a colour code or one character off the start.
static Slice take_unit(Slice *text, size_t *width) {
    size_t code = code_length(*text);
    Slice unit = {text->text, code > 0 ? code : unicode_grapheme_length(text->text, text->length)};
    *width = code > 0 ? 0 : unicode_width(unit.text, unit.length);
    *text = slice_after(*text, unit.length);
    return unit;
}

static size_t shown_width(Slice text) {
    size_t total = 0;
    for (size_t width = 0; text.length > 0; total += width)
        take_unit(&text, &width);
    return total;
}

// Takes the blanks at the start, or else the word there.
static Slice take_run(Slice *text, bool of_blanks) {
    Slice run = {text->text, 0};
    while (run.length < text->length && (strchr(" \n", run.text[run.length]) != NULL) == of_blanks)
        run.length++;
    *text = slice_after(*text, run.length);
    return run;
}

// Up to and with the next comma that is in no string.
static Slice take_item(Slice *text) {
    size_t length = 0;
    for (bool in_string = false; length < text->length;) {
        char character = text->text[length++];
        length += in_string && character == '\\' && length < text->length;
        in_string ^= character == '"';
        if (!in_string && character == ',' && slice_starts_with(slice_after(*text, length), " "))
            break;
    }
    Slice item = {text->text, length};
    *text = slice_after(*text, length);
    return item;
}

void append_wrapped(Text *out, const char *text, size_t length, Wrapping wrapping) {
    size_t column = wrapping.column;
    for (Slice rest = {text, length};;) {
        bool is_first = rest.text == text;
        size_t blanks = take_run(&rest, true).length;
        Slice word = wrapping.is_code ? take_item(&rest) : take_run(&rest, false);
        if (word.length == 0)
            break;
        bool may_break = !is_first && !(wrapping.never_first && strchr(wrapping.never_first, word.text[0]));
        if (may_break && column + blanks + shown_width(word) > wrapping.width) {
            text_append_char(out, '\n');
            column = 0;
            blanks = wrapping.indent;
        }
        text_append_repeated(out, ' ', blanks);
        text_append_slice(out, word);
        column += blanks + shown_width(word);
    }
    text_append_char(out, '\n');
}

void append_fitted_value(Text *out, const char *text, Value value, size_t columns) {
    bool is_code = value.type == VALUE_LIST || value.type == VALUE_MAP || value.type == VALUE_SAMPLE;
    if (!is_code && !working_latex(value)) {
        text_append(out, text);
        return;
    }
    while (*text) {
        Slice line = slice_take_line(&text);
        size_t own_indent = strspn(line.text, " ");
        size_t indent = own_indent > 0 ? own_indent + HANGING_INDENT : is_code;
        append_wrapped(out, line.text, line.length,
                       (Wrapping){columns, .indent = indent, .is_code = is_code});
    }
}

// Of the "   12 | " before a line of source or its mark, or 0.
static size_t gutter_length(Slice line) {
    size_t length = strspn(line.text, " 0123456789");
    return length > 0 && slice_starts_with(slice_after(line, length), "| ") ? length + strlen("| ") : 0;
}

// Keeps `room` columns from `first` on, and every colour code. `dots` stands for what is cut off.
static void append_cut(Text *out, Slice line, size_t first, size_t room, const char *dots) {
    size_t gutter = gutter_length(line);
    Slice rest = slice_after(line, gutter);
    bool loses_end = shown_width(rest) > first + room;
    text_printf(out, "%.*s%s", (int)gutter, line.text, first > 0 ? dots : "");
    for (size_t column = 0, width = 0; rest.length > 0; column += width) {
        Slice unit = take_unit(&rest, &width);
        if (code_length(unit) > 0 ||
            (column >= first + (first > 0) && column + width + loses_end <= first + room))
            text_append_slice(out, unit);
    }
    text_printf(out, "%s\n", loses_end ? dots : "");
}

// As much of the line's start as leaves room for the mark, or for its first half a screen.
static void append_excerpt(Text *out, Slice source, Slice mark, size_t columns) {
    size_t gutter = gutter_length(mark);
    size_t room = columns - gutter;
    size_t start = strspn(mark.text + gutter, " ");
    size_t end = shown_width(mark) - gutter;
    size_t wanted = (end < start + room / 2 ? end : start + room / 2) + room / 8;
    size_t whole = shown_width(source) - gutter;
    size_t last = wanted < whole ? wanted : whole > end ? whole : end;
    size_t first = last > room ? last - room : 0;
    append_cut(out, source, first, room, "…");
    append_cut(out, mark, first, room, " ");
}

void append_fitted_diagnostics(Text *out, const char *text, size_t columns) {
    while (*text) {
        Slice line = slice_take_line(&text);
        const char *after = text;
        Slice next = slice_take_line(&after);
        if (gutter_length(line) > 0 && gutter_length(next) == gutter_length(line) &&
            2 * gutter_length(line) < columns) {
            append_excerpt(out, line, next, columns);
            text = after;
        } else {
            append_wrapped(out, line.text, line.length, (Wrapping){columns, .indent = HANGING_INDENT});
        }
    }
}
