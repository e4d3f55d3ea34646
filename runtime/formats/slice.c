#include "runtime/formats/slice.h"

#include <stdio.h>
#include <strings.h>

#include "runtime/base/unicode.h"

bool slice_is_like(Slice slice, const char *string) {
    return slice.length == strlen(string) && strncasecmp(slice.text, string, slice.length) == 0;
}

bool slice_is_among(Slice slice, const char *const *strings) {
    while (*strings && !slice_is_like(slice, *strings))
        strings++;
    return *strings != NULL;
}

bool slice_is_minus(Slice slice) {
    return slice_is(slice, "-") || slice_is(slice, "−") || slice_is(slice, "–") || slice_is(slice, "—");
}

static bool is_visible_ascii(char character) {
    return character > ' ' && character <= '~';
}

Slice slice_trim(Slice slice) {
    if (slice.length > 0 && !is_visible_ascii(slice.text[0]))
        slice = slice_after(slice, unicode_space_length(slice.text, slice.length));
    while (slice.length > 0 && !is_visible_ascii(slice.text[slice.length - 1])) {
        size_t last = slice.length - 1;
        while (last > 0 && ((unsigned char)slice.text[last] & 0xC0) == 0x80)
            last--;
        if (unicode_space_length(slice.text + last, slice.length - last) == 0)
            break;
        slice.length = last;
    }
    return slice;
}

bool slice_next_field(Slice *rest, Slice *field) {
    size_t start = 0;
    while (start < rest->length && is_blank(rest->text[start]))
        start++;
    size_t end = start;
    while (end < rest->length && !is_blank(rest->text[end]))
        end++;
    *field = (Slice){rest->text + start, end - start};
    *rest = slice_after(*rest, end);
    return end > start;
}

size_t slice_split(Slice slice, Slice *fields, size_t capacity) {
    size_t count = 0;
    for (Slice field; slice_next_field(&slice, &field); count++)
        if (count < capacity)
            fields[count] = field;
    return count;
}

bool slice_to_count(Slice slice, size_t *count) {
    enum { MAX_DIGITS = 18 };
    if (slice.length == 0 || slice.length > MAX_DIGITS)
        return false;
    uint64_t value = 0;
    for (size_t i = 0; i < slice.length; i++) {
        if (slice.text[i] < '0' || slice.text[i] > '9')
            return false;
        value = 10 * value + (uint64_t)(slice.text[i] - '0');
    }
    *count = value < SIZE_MAX / 2 ? (size_t)value : SIZE_MAX / 2;
    return true;
}

BriefSlice slice_brief(Slice slice) {
    enum { MAX_BYTES = 60 };
    size_t shown = unicode_valid_length(slice.text, slice.length < MAX_BYTES ? slice.length : MAX_BYTES);
    BriefSlice brief;
    snprintf(brief.text, sizeof brief.text, "\"%.*s%s\"", (int)shown, slice.text,
             shown < slice.length ? "..." : "");
    for (char *next = brief.text; *next; next++)
        if ((unsigned char)*next < ' ')
            *next = ' ';
    return brief;
}
