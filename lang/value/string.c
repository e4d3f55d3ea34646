#include "lang/value/collections.h"

#include "runtime/base/unicode.h"

static bool starts_character(char byte) {
    return (byte & 0xC0) != 0x80;
}

// Eight bytes at a time, since making a long string cannot be interrupted.
static size_t count_characters(const char *text, size_t length) {
    const uint64_t ones = 0x0101010101010101;
    size_t count = 0;
    size_t i = 0;
    for (uint64_t bytes = 0; i + sizeof bytes <= length; i += sizeof bytes) {
        memcpy(&bytes, text + i, sizeof bytes);
        uint64_t starts = (~bytes >> 7 | bytes >> 6) & ones;
        count += starts * ones >> 56;
    }
    for (; i < length; i++)
        count += starts_character(text[i]);
    return count;
}

void string_fill(String *string, const char *text, size_t length) {
    memcpy(string->text + string->length, text, length);
    string->origin = TEXT_TYPED;
    string->length += length;
    string->text[string->length] = '\0';
    string->characters += count_characters(text, length);
}

// The text lies in the same block as its head.
Value string_value_sized(Context *context, const char *text, size_t length) {
    Value value = shared_value(context, VALUE_STRING, sizeof(String) + length + 1);
    if (is_failed(value))
        return FAILED;
    value.string->text = (char *)(value.string + 1);
    string_fill(value.string, text, length);
    return value;
}

Value string_value(Context *context, const char *text) {
    return string_value_sized(context, text, strlen(text));
}

Value checked_string_value(Context *context, const char *text, const char *what) {
    size_t valid = unicode_valid_length(text, strlen(text));
    if (text[valid])
        return FAIL(context, "%s is not UTF-8 text: it starts \"%.*s\"", what, (int)valid, text);
    return string_value(context, text);
}

Value text_value(Context *context, const Text *text) {
    return text_check(context, text) ? string_value_sized(context, text_string(text), text->length) : FAILED;
}

Value name_value(Context *context, const Names *names, uint32_t index) {
    return string_value_sized(context, names_text(names, index), names_length(names, index));
}

static bool make_room(Context *context, Value *string, size_t extra) {
    if (string->type != VALUE_STRING || string->shared->references > 1) {
        Value copy = string_value_sized(context, string->string->text, string->string->length);
        if (is_failed(copy))
            return false;
        value_replace(string, copy);
    }
    size_t needed = sizeof(String) + string->string->length + extra + 1;
    if (needed <= allocation_size(string->string))
        return true;
    String *grown = reallocate(context, string->string, needed + string->string->length / 2, 1);
    if (!grown)
        return false;
    grown->text = (char *)(grown + 1);
    string->string = grown;
    return true;
}

bool string_append(Context *context, Value *string, const char *text, size_t length) {
    if (!make_room(context, string, length))
        return false;
    string_fill(string->string, text, length);
    return true;
}

size_t string_offset(String *string, size_t index) {
    if (string->characters == string->length)
        return index;
    if (index < string->cursor_index / 2) {
        string->cursor_index = string->cursor_offset = 0;
    } else if (index > (string->cursor_index + string->characters) / 2) {
        string->cursor_index = string->characters;
        string->cursor_offset = string->length;
    }
    for (; string->cursor_index < index; string->cursor_index++)
        while (!starts_character(string->text[++string->cursor_offset])) {
        }
    for (; string->cursor_index > index; string->cursor_index--)
        while (!starts_character(string->text[--string->cursor_offset])) {
        }
    return string->cursor_offset;
}
