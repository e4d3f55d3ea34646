#include "runtime/base/text.h"

#include <stdio.h>
#include <string.h>

#include "runtime/base/vector.h"

char *text_reserve(Text *text, size_t extra) {
    if (text->failed)
        return NULL;
    if (extra >= text->capacity - text->length)
        text->failed = extra > PTRDIFF_MAX ||
                       !vector_grow(NULL, &text->bytes, &text->capacity, text->length + extra + 1, 1);
    if (text->failed)
        return NULL;
    text->bytes[text->length] = text->bytes[text->length + extra] = '\0';
    return text->bytes + text->length;
}

void text_append_bytes(Text *text, const char *bytes, size_t length) {
    char *end = text_reserve(text, length);
    if (end == NULL || length == 0)
        return;
    memcpy(end, bytes, length);
    text->length += length;
}

void text_append(Text *text, const char *string) {
    text_append_bytes(text, string, strlen(string));
}

void text_append_repeated(Text *text, char character, size_t count) {
    char *end = text_reserve(text, count);
    if (end == NULL)
        return;
    memset(end, character, count);
    text->length += count;
}

void text_append_char(Text *text, char character) {
    text_append_repeated(text, character, 1);
}

void text_vprintf(Text *text, const char *format, va_list arguments) {
    char brief[128];
    va_list first_try;
    va_copy(first_try, arguments);
    int length = vsnprintf(brief, sizeof brief, format, first_try);
    va_end(first_try);
    char *end = text_reserve(text, length < 0 ? SIZE_MAX : (size_t)length);
    if (end == NULL)
        return;
    if ((size_t)length < sizeof brief)
        memcpy(end, brief, (size_t)length);
    else
        vsnprintf(end, (size_t)length + 1, format, arguments);
    text->length += (size_t)length;
}

void text_printf(Text *text, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(text, format, arguments);
    va_end(arguments);
}

void text_truncate(Text *text, size_t length) {
    if (length >= text->length)
        return;
    text->length = length;
    text->bytes[length] = '\0';
}

bool text_check(Context *context, const Text *text) {
    return !text->failed || fail_out_of_memory(context);
}

void text_clear(Text *text) {
    release(text->bytes);
    *text = (Text){0};
}
