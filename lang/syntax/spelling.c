#include "lang/syntax/spelling.h"

#include <ctype.h>
#include <stdlib.h>
#include <strings.h>
#include <utf8proc.h>

#include "runtime/base/unicode.h"

static size_t decode(const char *text, int32_t *code_point) {
    return unicode_decode(text, strnlen(text, 4), code_point);
}

size_t character_length(const char *text) {
    int32_t code_point = 0;
    return decode(text, &code_point);
}

// The length of the first character if it can be part of a name, and otherwise 0.
static size_t name_character_length(const char *text) {
    unsigned char byte = (unsigned char)*text;
    if (byte < 0x80)
        return isalnum(byte) || byte == '_';
    int32_t code_point = 0;
    size_t length = decode(text, &code_point);
    utf8proc_category_t category = utf8proc_category(code_point);
    // Letters, then marks, then numbers such as the subscript of q₀.
    return category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_NO ? length : 0;
}

size_t name_length(const char *text) {
    size_t length = 0;
    for (size_t step = name_character_length(text); step > 0; step = name_character_length(text + length))
        length += step;
    while (length > 0 && text[length] == '\'')
        length++;
    return length;
}

bool is_bare_name(const char *text) {
    return text[0] && !isdigit((unsigned char)text[0]) && !text[name_length(text)];
}

bool is_epsilon(const char *text) {
    return strcmp(text, "ε") == 0 || strcmp(text, "eps") == 0 || strcmp(text, "λ") == 0;
}

bool looks_like_epsilon(const char *text) {
    static const char *const spellings[] = {"eps", "epsilon", "varepsilon", "lambda", "ϵ",
                                            "𝜀",   "𝜖",       "𝜆",          "Λ"};
    for (size_t i = 0; i < COUNT_OF(spellings); i++)
        if (strcasecmp(text, spellings[i]) == 0)
            return true;
    return false;
}

bool long_symbols_look_like_lists(const Names *alphabet) {
    // After 9, the symbol 10 is a number.
    bool counts_on = names_find(alphabet, "9", 1) != NO_INDEX;
    for (uint32_t symbol = 0; alphabet->has_long_names && symbol < names_count(alphabet); symbol++) {
        const char *name = names_text(alphabet, symbol);
        size_t length = names_length(alphabet, symbol);
        if (unicode_grapheme_length(name, length) == length || strncmp(name, "abcdef", length) == 0 ||
            strncmp(name, "0123456789", length) == 0)
            continue;
        for (const char *part = name; *part; part++)
            if (names_find(alphabet, part, 1) == NO_INDEX || strchr(part + 1, *part) ||
                (counts_on && isdigit((unsigned char)*part)))
                return false;
    }
    return alphabet->has_long_names;
}

bool is_bare_label(const char *text) {
    return text[0] && !text[name_length(text)] && strcmp(text, "emits") != 0;
}

static bool is_invisible(int32_t code_point) {
    utf8proc_category_t category = utf8proc_category(code_point);
    return category == UTF8PROC_CATEGORY_CC || category == UTF8PROC_CATEGORY_CF ||
           category == UTF8PROC_CATEGORY_ZL || category == UTF8PROC_CATEGORY_ZP ||
           (category == UTF8PROC_CATEGORY_ZS && code_point != ' ');
}

void append_quoted(Text *out, const char *text, size_t length) {
    text_append_char(out, '"');
    for (size_t i = 0, step = 0; i < length; i += step) {
        int32_t code_point = 0;
        step = unicode_decode(text + i, length - i, &code_point);
        if (code_point == '\n' || code_point == '\t')
            text_append(out, code_point == '\n' ? "\\n" : "\\t");
        else if (code_point == '"' || code_point == '\\')
            text_printf(out, "\\%c", code_point);
        else if (is_invisible(code_point))
            text_printf(out, "\\u{%x}", (unsigned)code_point);
        else
            text_append_bytes(out, text + i, step);
    }
    text_append_char(out, '"');
}

// The length of the `\u{...}` at the start of the text, or 0 if it names no character.
static size_t append_code_point(Text *out, const char *text) {
    if (text[2] != '{')
        return 0;
    size_t digits = strspn(text + 3, "0123456789abcdefABCDEF");
    if (digits == 0 || digits > 6 || text[3 + digits] != '}')
        return 0;
    int32_t code_point = (int32_t)strtol(text + 3, NULL, 16);
    if (code_point == 0 || !utf8proc_codepoint_valid(code_point))
        return 0;
    unicode_append(out, code_point);
    return digits + 4;
}

static size_t append_escape(Text *out, const char *text) {
    switch (text[1]) {
    case 'n': text_append_char(out, '\n'); return 2;
    case 't': text_append_char(out, '\t'); return 2;
    case '"':
    case '\'':
    case '\\': text_append_char(out, text[1]); return 2;
    case 'u': return append_code_point(out, text);
    default: return 0;
    }
}

static bool refuse_escape(Context *context, const char *source, uint32_t offset, Span *span) {
    *span = (Span){offset, offset + 1 + (uint32_t)character_length(source + offset + 1)};
    if (source[offset + 1] == 'u' && !islower((unsigned char)source[offset + 2]))
        return fail(context, "this \\u escape names no character") ||
               hint(context, "write the code point in braces, as in \\u{283}; 0 and surrogates are not text");
    return fail(context, "a string has no escape %.*s", SPAN_TEXT(source, *span)) ||
           hint(context, "write \\\\ for a backslash, or use \"\"\"...\"\"\", which is raw");
}

// A line of a raw string ends the same whether the file was saved with LF or CRLF.
static void append_raw(Text *out, const char *source, Span span) {
    for (uint32_t i = span.start + 3; i < span.end - 3; i++)
        if (source[i] != '\r' || source[i + 1] != '\n')
            text_append_char(out, source[i]);
}

bool append_unquoted(Context *context, Text *out, const char *source, Span *span) {
    if (span_length(*span) >= 6 && strncmp(source + span->start, "\"\"\"", 3) == 0) {
        append_raw(out, source, *span);
        return text_check(context, out);
    }
    for (uint32_t i = span->start + 1; i < span->end - 1;) {
        if (source[i] != '\\') {
            text_append_char(out, source[i++]);
            continue;
        }
        size_t length = append_escape(out, source + i);
        if (length == 0)
            return refuse_escape(context, source, i, span);
        i += (uint32_t)length;
    }
    return text_check(context, out);
}

bool read_label(Context *context, Text *out, const char *source, Span *span) {
    text_truncate(out, 0);
    if (!is_quoted(source, *span))
        return unicode_append_normalized(context, out, source + span->start, span_length(*span));
    SCOPED(Text) unquoted = {0};
    return append_unquoted(context, &unquoted, source, span) &&
           unicode_append_normalized(context, out, text_string(&unquoted), unquoted.length);
}

enum { LONGEST_SUGGESTED = 40 };

static size_t least(size_t a, size_t b) {
    return a < b ? a : b;
}

// Insertions, deletions, replacements and swaps of neighbours; case is free.
static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length) {
    size_t cost[LONGEST_SUGGESTED + 1][LONGEST_SUGGESTED + 1];
    for (size_t i = 0; i <= a_length; i++)
        for (size_t j = 0; j <= b_length; j++) {
            if (i == 0 || j == 0) {
                cost[i][j] = i + j;
                continue;
            }
            bool differ = tolower((unsigned char)a[i - 1]) != tolower((unsigned char)b[j - 1]);
            cost[i][j] = least(least(cost[i - 1][j], cost[i][j - 1]) + 1, cost[i - 1][j - 1] + differ);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                cost[i][j] = least(cost[i][j], cost[i - 2][j - 2] + 1);
        }
    return cost[a_length][b_length];
}

void suggestion_offer(Suggestion *suggestion, const char *candidate) {
    size_t length = strlen(suggestion->word);
    size_t candidate_length = strlen(candidate);
    if (length > LONGEST_SUGGESTED || candidate_length > LONGEST_SUGGESTED ||
        strcmp(suggestion->word, candidate) == 0)
        return;
    size_t allowed = (length + (length > 3)) / 3;
    size_t distance = edit_distance(suggestion->word, length, candidate, candidate_length);
    // One word may be the other cut short, as "prob" is of "probability".
    size_t shared = least(length, candidate_length);
    if (shared >= 4 && strncmp(suggestion->word, candidate, shared) == 0)
        distance = least(distance, allowed);
    if (distance <= allowed && (!suggestion->best || distance < suggestion->distance)) {
        suggestion->best = candidate;
        suggestion->distance = distance;
    }
}
