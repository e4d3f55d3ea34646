#include "runtime/formats/dot_lexer.h"

#include <ctype.h>
#include <stdlib.h>
#include <strings.h>

#include "runtime/base/unicode.h"

static const char *skip_comments(const char *next) {
    for (;;) {
        next += strspn(next, " \t\n");
        if (*next == '#' || strncmp(next, "//", 2) == 0)
            next += strcspn(next, "\n");
        else if (strncmp(next, "/*", 2) == 0 && strstr(next + 2, "*/"))
            next = strstr(next + 2, "*/") + 2;
        else
            return next;
    }
}

static bool is_name_character(char character) {
    return (unsigned char)character > 127 || isalnum((unsigned char)character) || character == '_' ||
           character == '.';
}

// A string that is never closed ends the file.
static Slice token_at(const char *text) {
    size_t length = *text != '\0';
    if (*text == '"' || *text == '<') {
        for (size_t depth = 1; depth > 0; length++) {
            if (text[length] == '\0')
                return (Slice){text + length, 0};
            if (*text == '<')
                depth += (size_t)((text[length] == '<') - (text[length] == '>'));
            else if (text[length] == '\\' && text[length + 1])
                length++;
            else
                depth -= text[length] == '"';
        }
    } else if (*text == '-' && (text[1] == '>' || text[1] == '-')) {
        length = 2;
    } else if (*text == '-' || is_name_character(*text)) {
        while (is_name_character(text[length]))
            length++;
    }
    return (Slice){text, length};
}

void dot_lexer_advance(DotLexer *lexer) {
    const char *next = lexer->token.text;
    const char *start = skip_comments(next + lexer->token.length);
    for (; next < start; next++)
        lexer->line_number += *next == '\n';
    lexer->token = token_at(start);
}

static bool accept(DotLexer *lexer, const char *word) {
    if (!slice_is_like(lexer->token, word))
        return false;
    dot_lexer_advance(lexer);
    return true;
}

static bool is_name(Slice token) {
    return token.length > 0 &&
           (strchr("\"<", token.text[0]) || is_name_character(token.text[token.length - 1]));
}

DotLexer dot_lexer_start(const LineReader *lines) {
    DotLexer lexer = {{text_string(&lines->text), 0}, 1};
    dot_lexer_advance(&lexer);
    return lexer;
}

bool looks_like_dot(const LineReader *lines) {
    DotLexer lexer = dot_lexer_start(lines);
    accept(&lexer, "strict");
    if (!accept(&lexer, "digraph"))
        return false;
    if (is_name(lexer.token))
        dot_lexer_advance(&lexer);
    return accept(&lexer, "{");
}

// How much of the text an entity such as &amp; takes, or 0.
static size_t append_entity(Text *out, Slice text) {
    static const char *const named[][2] = {{"&amp;", "&"},    {"&lt;", "<"},   {"&gt;", ">"},
                                           {"&quot;", "\""},  {"&nbsp;", " "}, {"&epsilon;", "ε"},
                                           {"&lambda;", "λ"}, {"&apos;", "'"}};
    for (size_t i = 0; i < COUNT_OF(named); i++) {
        if (slice_starts_with(text, named[i][0])) {
            text_append(out, named[i][1]);
            return strlen(named[i][0]);
        }
    }
    if (!slice_starts_with(text, "&#"))
        return 0;
    char *end = NULL;
    bool is_hexadecimal = text.text[2] == 'x';
    long code = strtol(text.text + 2 + is_hexadecimal, &end, is_hexadecimal ? 16 : 10);
    if (*end != ';' || code <= 0 || code > 0x10FFFF || (code >= 0xD800 && code <= 0xDFFF))
        return 0;
    unicode_append(out, (int32_t)code);
    return (size_t)(end + 1 - text.text);
}

// Takes one tag, escape, entity or byte off the text of a string.
static size_t append_shown(Text *out, Slice text, bool is_html) {
    if (is_html && text.text[0] == '<') {
        if (strncasecmp(text.text, "<br", 3) == 0 || strncasecmp(text.text, "</tr", 4) == 0)
            text_append_char(out, '\n');
        return strcspn(text.text, ">") + 1;
    }
    if (text.text[0] == '\\' && text.length > 1) {
        if (text.text[1] != '\n')
            text_append_bytes(out, strchr("nlr", text.text[1]) ? "\n" : text.text + 1, 1);
        return 2;
    }
    size_t length = text.text[0] == '&' ? append_entity(out, text) : 0;
    if (length == 0)
        text_append_bytes(out, is_html && text.text[0] == '\n' ? " " : text.text, 1);
    return length > 0 ? length : 1;
}

bool dot_lexer_take_name(DotLexer *lexer, Text *out) {
    if (!is_name(lexer->token))
        return false;
    do {
        Slice token = lexer->token;
        size_t quote = strchr("\"<", token.text[0]) != NULL;
        for (size_t at = quote; at < token.length - quote;)
            at +=
                append_shown(out, (Slice){token.text + at, token.length - quote - at}, token.text[0] == '<');
        dot_lexer_advance(lexer);
    } while (accept(lexer, "+") && is_name(lexer->token));
    return true;
}
