// Gives raw tokens their meaning from the brackets around them and the token before, so that the grammar
// needs no feedback to the lexer: which newlines end a statement, which braces open a map, which words are
// keywords.
#include "lang/syntax/parser.h"
#include "lang/syntax/reader.h"
#include "lang/syntax/spelling.h"

#include <string.h>

static const struct {
    const char *word;
    int token;
} keywords[] = {
    {"and", TOKEN_AND},       {"or", TOKEN_OR},
    {"not", TOKEN_NOT},       {"in", TOKEN_IN},
    {"if", TOKEN_IF},         {"else", TOKEN_ELSE},
    {"for", TOKEN_FOR},       {"while", TOKEN_WHILE},
    {"break", TOKEN_BREAK},   {"continue", TOKEN_CONTINUE},
    {"return", TOKEN_RETURN}, {"fn", TOKEN_FN},
    {"import", TOKEN_IMPORT}, {"explain", TOKEN_EXPLAIN},
    {"true", TOKEN_TRUE},     {"false", TOKEN_FALSE},
    {"nil", TOKEN_NIL},       {"inf", TOKEN_INF},
};

const char *reserved_word(size_t index) {
    return index < sizeof keywords / sizeof *keywords ? keywords[index].word : NULL;
}

static Bracket *innermost(Reader *reader) {
    return &reader->brackets[reader->depth];
}

bool expects_labels(const Reader *reader) {
    const Bracket *bracket = &reader->brackets[reader->depth];
    return bracket->token == TOKEN_LITERAL && !bracket->in_weight;
}

size_t word_length(const char *text) {
    size_t length = name_length(text);
    return length > 0 ? length : character_length(text);
}

int word_token(const char *text, int kind) {
    if (name_length(text) > 0)
        return kind;
    if (strcmp(text, "∪") == 0)
        return '|';
    if (strcmp(text, "∩") == 0)
        return '&';
    if (strcmp(text, "⊗") == 0)
        return '*';
    return TOKEN_INVALID;
}

bool ends_operand(int kind) {
    switch (kind) {
    case TOKEN_NAME:
    case TOKEN_NUMBER:
    case TOKEN_STRING:
    case TOKEN_TRUE:
    case TOKEN_FALSE:
    case TOKEN_NIL:
    case TOKEN_INF:
    case ')':
    case ']':
    case '}': return true;
    default: return false;
    }
}

static bool can_end_line(int kind) {
    return ends_operand(kind) || kind == TOKEN_LABEL || kind == TOKEN_ALL || kind == TOKEN_ARROW ||
           kind == TOKEN_DASH || kind == TOKEN_EMITS || kind == TOKEN_BREAK || kind == TOKEN_CONTINUE ||
           kind == TOKEN_RETURN || kind == '.';
}

static char next_character(const Reader *reader) {
    const char *rest = reader->text + reader->token.end;
    return rest[strspn(rest, " \t")];
}

static const char *skip_blank_lines(const char *text) {
    for (text += strspn(text, " \t\r\n"); *text == '#'; text += strspn(text, " \t\r\n"))
        text += strcspn(text, "\n");
    return text;
}

static bool newline_ends_statement(Reader *reader) {
    const Bracket *bracket = innermost(reader);
    if ((bracket->token != '{' && bracket->token != TOKEN_LITERAL) || !can_end_line(reader->previous_kind))
        return false;
    if (bracket->token == TOKEN_LITERAL)
        return true;
    const char *next = skip_blank_lines(reader->text + reader->token.end);
    if (reader->previous_kind == '}' && strncmp(next, "else", 4) == 0 && name_length(next) == 4)
        return false;
    return bracket->open_heads == 0 || *next != '{';
}

// A reserved word is plain after a dot, as a key and as the name of an argument.
static bool is_plain_word(Reader *reader) {
    int bracket = innermost(reader)->token;
    int before = reader->previous_kind;
    if (before == '.')
        return true;
    return (bracket == '(' || bracket == TOKEN_MAP) && (before == bracket || before == ',') &&
           next_character(reader) == ':';
}

static bool opens_literal(Reader *reader) {
    if (next_character(reader) != '{' || innermost(reader)->open_heads > 0)
        return false;
    for (LiteralKind kind = LITERAL_DFA; kind <= LITERAL_CHAIN; kind++)
        if (span_is(reader->text, reader->token, literal_keyword(kind)))
            return true;
    return false;
}

// No name can follow another, so `is` is a keyword just there, and a plain name everywhere else.
static bool starts_type(Reader *reader) {
    return (reader->previous_kind == TOKEN_NAME || reader->previous_kind == TOKEN_ELLIPSIS) &&
           innermost(reader)->token == '(' && span_is(reader->text, reader->token, "is");
}

static int classify_name(Reader *reader) {
    if (starts_type(reader))
        return TOKEN_IS;
    if (is_plain_word(reader))
        return TOKEN_NAME;
    if (opens_literal(reader)) {
        uint32_t start = reader->token.start;
        scan_token(reader->scanner);
        reader->token.start = start;
        return TOKEN_LITERAL;
    }
    for (size_t i = 0; reserved_word(i); i++)
        if (span_is(reader->text, reader->token, keywords[i].word))
            return keywords[i].token;
    return TOKEN_NAME;
}

static int classify(Reader *reader, int kind) {
    bool after_operand = ends_operand(reader->previous_kind);
    if ((kind == TOKEN_NAME || kind == TOKEN_LABEL) && innermost(reader)->token == TOKEN_LITERAL &&
        span_is(reader->text, reader->token, "emits"))
        return TOKEN_EMITS;
    if (kind == TOKEN_NAME)
        kind = classify_name(reader);
    if (kind == TOKEN_NOT && after_operand)
        return TOKEN_INFIX_NOT;
    if (kind == '{' && !after_operand && reader->previous_kind != TOKEN_ELSE)
        return TOKEN_MAP;
    return kind;
}

static void open_bracket(Reader *reader, int kind) {
    if (reader->depth == MAX_BRACKET_DEPTH) {
        refuse(reader, reader->token, "brackets nest more than %d deep", MAX_BRACKET_DEPTH);
        return;
    }
    if (kind == '{' && innermost(reader)->open_heads > 0)
        innermost(reader)->open_heads--;
    reader->brackets[++reader->depth] = (Bracket){.token = kind, .span = reader->token};
}

static void track(Reader *reader, int kind) {
    Bracket *bracket = innermost(reader);
    int before = reader->previous_kind;
    if (before == TOKEN_NEWLINE || before == ';' || before == '{' || before == TOKEN_LITERAL)
        bracket->first_word = reader->token;
    switch (kind) {
    case '(':
    case '[':
    case '{':
    case TOKEN_MAP:
    case TOKEN_LITERAL: open_bracket(reader, kind); break;
    case ')':
    case ']':
    case '}': reader->depth -= reader->depth > 0; break;
    // After an operand, `if` and `for` are clauses of a comprehension, and no block follows.
    case TOKEN_IF:
    case TOKEN_FOR:
    case TOKEN_WHILE:
    case TOKEN_FN: bracket->open_heads += !ends_operand(before); break;
    case TOKEN_DASH:
    case TOKEN_ARROW: bracket->in_arc = kind == TOKEN_DASH; break;
    case ':': bracket->in_weight = !bracket->in_arc; break;
    case ',':
    case ';':
    case TOKEN_NEWLINE:
    case TOKEN_EMITS: bracket->in_weight = false; break;
    default: break;
    }
}

int next_token(Reader *reader) {
    reader->previous = reader->token;
    reader->previous_kind = reader->kind;
    reader->depth_before = reader->depth;
    int kind = scan_token(reader->scanner);
    if (kind == TOKEN_NEWLINE && !newline_ends_statement(reader))
        while (kind == TOKEN_NEWLINE)
            kind = scan_token(reader->scanner);
    reader->kind = classify(reader, kind);
    track(reader, reader->kind);
    return reader->kind;
}
