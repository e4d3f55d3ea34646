#include "runtime/model/word_text.h"

#include <string.h>

#include "runtime/base/unicode.h"

static bool has_space(const char *name, size_t length) {
    return unicode_token_length(name, length) < length;
}

bool has_spaced_symbol(const Names *alphabet) {
    return alphabet->table.bytes.count > 0 && !alphabet->has_space &&
           memchr(alphabet->table.bytes.items, ' ', alphabet->table.bytes.count);
}

// Beside symbols with spaces, others are also quoted where, written plainly, they could be read as a quoted
// one: "a and b", or "a\"b". The quotation marks of running text stay as they are.
WordStyle word_style_after(WordStyle style, const Names *alphabet, Word more) {
    for (size_t i = 0; i < more.length && (style == WORD_SPACED || style == WORD_SPACED_OPEN); i++) {
        const char *name = names_text(alphabet, more.symbols[i]);
        size_t length = names_length(alphabet, more.symbols[i]);
        bool closes_quote = (style == WORD_SPACED_OPEN && name[length - 1] == '"') ||
                            (name[0] == '"' && strstr(name, "\\\""));
        if (has_space(name, length) || (closes_quote && has_spaced_symbol(alphabet)))
            style = WORD_QUOTED;
        else if (name[0] == '"' && length > 1 && !strchr(name + 1, '"'))
            style = WORD_SPACED_OPEN;
    }
    return style;
}

static void append_in_quotes(Text *text, const char *name, size_t length) {
    text_append_char(text, '"');
    for (size_t offset = 0, step = 0; offset < length; offset += step) {
        int32_t code_point = 0;
        step = unicode_decode(name + offset, length - offset, &code_point);
        bool is_at_end = offset == 0 || offset + step == length;
        if (code_point == '"' || code_point == '\\' || (is_at_end && unicode_is_space(code_point)))
            text_append_char(text, '\\');
        text_append_bytes(text, name + offset, step);
    }
    text_append_char(text, '"');
}

void word_show_in_style(Text *text, const Names *alphabet, Word word, WordStyle style) {
    for (size_t i = 0; i < word.length; i++) {
        const char *name = names_text(alphabet, word.symbols[i]);
        size_t length = names_length(alphabet, word.symbols[i]);
        if (i > 0 && style != WORD_JOINED)
            text_append_char(text, ' ');
        if (style == WORD_ALL_QUOTED ||
            (style == WORD_QUOTED && (has_space(name, length) || strchr(name, '"'))))
            append_in_quotes(text, name, length);
        else
            text_append_bytes(text, name, length);
    }
}

size_t quoted_symbol_length(const char *text, size_t length) {
    if (length == 0 || text[0] != '"')
        return 0;
    bool needs_quotes = false;
    bool follows_space = false;
    size_t offset = 1;
    while (offset < length && text[offset] != '"') {
        bool is_escaped = text[offset] == '\\';
        int32_t code_point = 0;
        size_t step = unicode_decode(text + offset + is_escaped, length - offset - is_escaped, &code_point);
        bool is_special = code_point == '"' || unicode_is_space(code_point);
        follows_space = is_special && !is_escaped;
        if ((is_escaped && !is_special && code_point != '\\') || (follows_space && offset == 1))
            return 0;
        needs_quotes |= is_special;
        offset += is_escaped + step;
    }
    if (offset++ == length || !needs_quotes || follows_space)
        return 0;
    return unicode_token_length(text + offset, length - offset) == 0 ? offset : 0;
}

void unquote_symbol(Text *out, const char *text, size_t length) {
    text_truncate(out, 0);
    for (size_t i = 1; i + 1 < length; i++) {
        i += text[i] == '\\';
        text_append_char(out, text[i]);
    }
}

bool is_quoted_word(const char *text, size_t length) {
    if (memchr(text, '"', length) == NULL)
        return false;
    for (size_t offset = unicode_space_length(text, length); offset < length;) {
        size_t size = quoted_symbol_length(text + offset, length - offset);
        if (size == 0) {
            size = unicode_token_length(text + offset, length - offset);
            if (memchr(text + offset, '"', size))
                return false;
        }
        offset += size;
        offset += unicode_space_length(text + offset, length - offset);
    }
    return true;
}
