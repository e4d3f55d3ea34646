#include "lang/syntax/slips.h"

#include "lang/syntax/parser.h"
#include "lang/syntax/spelling.h"
#include "runtime/base/unicode.h"

typedef struct {
    const char *text, *advice;
} Slip;

#define STRAIGHT_QUOTES "this is a curly quote, as word processors make them; retype it as \" or '"
#define PLAIN_MINUS "this is a typographic dash, as slides have them; retype it as -"
#define FUNCTION_FORM "a function is written fn name(x) { ... }, or fn(x) { ... } without a name"
#define ARC_FORM "an arc is written p -a-> q, and its weight follows a colon"
#define COMMENT_FORM "a comment starts with #"
#define PLAIN_ASSIGNMENT "a variable needs no declaration: write x = 1"

// Spellings that other languages and slides have, matched where the error is or one token before.
static const Slip spellings[] = {
    {"“", STRAIGHT_QUOTES},
    {"”", STRAIGHT_QUOTES},
    {"„", STRAIGHT_QUOTES},
    {"‘", STRAIGHT_QUOTES},
    {"’", STRAIGHT_QUOTES},
    {"′", "retype the prime as '"},
    {"−", PLAIN_MINUS},
    {"–", PLAIN_MINUS},
    {"—", PLAIN_MINUS},
    {"‐", PLAIN_MINUS},
    {"‑", PLAIN_MINUS},
    {"×", "write * to multiply"},
    {"·", "write * to multiply"},
    {"⋅", "write * to multiply"},
    {"∗", "retype it as *"},
    {"÷", "write / to divide"},
    {"≤", "write <="},
    {"≥", "write >="},
    {"≠", "write !="},
    {"∈", "write in"},
    {"∉", "write not in"},
    {"⊆", "write <= for inclusion"},
    {"∞", "write inf"},
    {"→", "an arrow is typed ->, as in p -a-> q"},
    {"¬", "write not, or ~ for a complement"},
    {"&&", "write and"},
    {"||", "write or"},
    {"**", "write ^ for a power"},
    {"===", "write =="},
    {"!==", "write !="},
    {"<>", "write !="},
    {"=<", "write <="},
    {":=", "write = to assign"},
    {"++", "write x += 1"},
    {"=>", FUNCTION_FORM},
    {"/*", COMMENT_FORM},
    {"`", "strings are written \"...\" or '...'"},
    {"\\", "a line goes on by itself inside brackets, and after an operator or a comma"},
    {"?", "a choice is written if c { a } else { b }, and help(name) explains a name"},
    {"$", "an entry of a map is written m.key"},
    {"..", "write range(from, to) for a range, and xs[from:to] for a slice"},
};

// First words of a statement that belong to other languages.
static const Slip first_words[] = {
    {"def", FUNCTION_FORM},
    {"function", FUNCTION_FORM},
    {"func", FUNCTION_FORM},
    {"fun", FUNCTION_FORM},
    {"lambda", FUNCTION_FORM},
    {"elif", "write else if"},
    {"elseif", "write else if"},
    {"elsif", "write else if"},
    {"let", PLAIN_ASSIGNMENT},
    {"var", PLAIN_ASSIGNMENT},
    {"const", PLAIN_ASSIGNMENT},
    {"print", "print is a function: write print(x)"},
    {"help", "write help(name), or ?name at the prompt"},
    {"assert", "assert is a function: write assert(c)"},
    {"from", "write import \"file.pfa\""},
    {"try", "write try(fn() { ... }), which gives {ok, value, error, warnings}"},
    {"//", COMMENT_FORM},
    {"%", COMMENT_FORM},
};

static const Bracket *enclosing(const Reader *reader) {
    return &reader->brackets[reader->depth_before];
}

static bool has(const char *const *expected, const char *name) {
    for (; *expected; expected++)
        if (strcmp(*expected, name) == 0)
            return true;
    return false;
}

static const char *advise_on_spelling(const Reader *reader) {
    for (size_t i = 0; i < COUNT_OF(spellings); i++) {
        size_t length = strlen(spellings[i].text);
        if (strncmp(reader->text + reader->token.start, spellings[i].text, length) == 0 ||
            (length > span_length(reader->previous) &&
             strncmp(reader->text + reader->previous.start, spellings[i].text, length) == 0))
            return spellings[i].advice;
    }
    return reader->text[reader->token.start] == '!' && reader->kind == TOKEN_INVALID
               ? "write not, or ~ for the complement of an acceptor"
               : NULL;
}

static const char *advise_on_word(const Reader *reader) {
    Span first = enclosing(reader)->first_word;
    for (size_t i = 0; i < COUNT_OF(first_words); i++) {
        const char *word = first_words[i].text;
        bool is_else = word[0] == 'e';
        bool is_function = strcmp(word, "lambda") == 0;
        bool at_start = span_length(first) > 0 && span_is(reader->text, first, word);
        if ((at_start && (is_else || first.start >= reader->previous.start)) ||
            (is_else && span_is(reader->text, reader->token, word)) ||
            (is_function && span_is(reader->text, reader->previous, word)))
            return first_words[i].advice;
    }
    return NULL;
}

static const char *advise_in_literal(const Reader *reader, const char *const *expected) {
    if (enclosing(reader)->in_weight && reader->kind != TOKEN_INVALID && reader->kind != ':')
        return "a weight ends at a comma, a semicolon or the end of the line";
    if (reader->kind == TOKEN_NUMBER && (reader->previous_kind == ':' || !has(expected, "a state or symbol")))
        return "a weight follows a colon, as in p -a-> q : 0.5";
    if (reader->kind == ':' && reader->previous.start == enclosing(reader)->first_word.start)
        return "no colon follows the first word of a line: write start q0";
    if (reader->text[reader->token.start] == '=' || reader->kind == ':' || reader->kind == TOKEN_DASH ||
        reader->kind == TOKEN_ARROW || has(expected, "'->'"))
        return ARC_FORM;
    if (reader->kind == TOKEN_LABEL && has(expected, "','"))
        return "put commas between states or symbols, and a colon before a weight";
    if (has(expected, "a state or symbol") && reader->kind != TOKEN_NEWLINE)
        return "a state or symbol that is not a plain name or a whole number goes in quotes, as in \"+\"";
    return "each arc takes a line of its own, or ends with a semicolon";
}

static bool is_comparison(int kind) {
    return kind == '<' || kind == '>' || kind == TOKEN_AT_MOST || kind == TOKEN_AT_LEAST ||
           kind == TOKEN_EQUAL || kind == TOKEN_UNEQUAL || kind == TOKEN_IN;
}

static const char *advise_on_equals(const Reader *reader) {
    const Bracket *bracket = enclosing(reader);
    if (bracket->token == '(' && reader->previous_kind == TOKEN_NAME)
        return "a named argument or a default takes a colon, as in f(k: 3); to compare, write ==";
    if (bracket->token == TOKEN_MAP)
        return "a map's entry takes a colon, as in {k: 3}";
    return bracket->open_heads > 0 || bracket->token == '[' ? "to compare, write ==" : NULL;
}

static const char *advise_on_token(const Reader *reader, const char *const *expected) {
    const Bracket *bracket = enclosing(reader);
    bool after_operand = ends_operand(reader->previous_kind);
    int kind = reader->kind;
    if (reader->previous_kind == '.')
        return "a dot is followed by a key, as in m.k, or by digits, as in 5.0";
    if (kind == '=' && after_operand)
        return advise_on_equals(reader);
    if (is_comparison(kind) && has(expected, "'and'"))
        return "comparisons do not chain: write 0 < x and x < 1";
    if (kind == ':' && bracket->token == '[')
        return "a slice is xs[from:to]; for a step, write [xs[i] for i in range(from, to, step)]";
    if (kind == TOKEN_IS || reader->previous_kind == TOKEN_IS)
        return "`is` gives a parameter its type, as in fn f(k is count); to compare, write ==";
    if (kind == '(' && reader->previous_kind == TOKEN_FOR)
        return "a loop is written for i in range(n) { ... }";
    if (has(expected, "'{'") && kind != TOKEN_NAME)
        return "a body goes in braces, as in if x > 0 { ... }";
    if (kind == TOKEN_IF && after_operand)
        return "a choice is written if c { a } else { b }";
    if (kind == TOKEN_FOR && bracket->token != '{')
        return "a comprehension stands in square brackets, as in sum([f(x) for x in xs])";
    if ((kind == '&' || kind == '*' || kind == '|') && reader->previous_kind == TOKEN_NEWLINE)
        return "a statement goes on after an operator, so put it at the end of the line before";
    if (kind == TOKEN_ELSE && reader->previous_kind == TOKEN_NEWLINE)
        return "else follows the } of an if; at the prompt, put it on the same line";
    return NULL;
}

static const char *advise_on_operand(const Reader *reader, const char *const *expected) {
    const Bracket *bracket = enclosing(reader);
    int kind = reader->kind;
    if (kind == TOKEN_NAME && reader->previous_kind == TOKEN_NUMBER &&
        reader->previous.end == reader->token.start)
        return "a name cannot start with a digit; to multiply, write *";
    if (kind == '{' && reader->previous_kind == TOKEN_NAME)
        return "an automaton starts with dfa, nfa, pfa, wfa, hmm, hmmt or chain";
    if (kind == ',' && bracket->token == '(' && ends_operand(reader->previous_kind))
        return "a list is written in square brackets, as in [1, 2]";
    if (bracket->token == TOKEN_MAP && has(expected, "':'") && reader->previous.start >= bracket->span.end)
        return "a map is written {key: value}; an automaton's brace stays on the line of its keyword";
    if (has(expected, "'}'") && bracket->token == '{' && bracket->first_word.start > 0 &&
        span_is(reader->text, reader->previous, "start"))
        return "in the head of an if, for or while, put an automaton in parentheses";
    return NULL;
}

static bool is_reserved(const Reader *reader, Span span) {
    for (size_t i = 0; reserved_word(i); i++)
        if (span_is(reader->text, span, reserved_word(i)))
            return true;
    return false;
}

static Span opening_mark(const Bracket *bracket) {
    return (Span){bracket->span.end - 1, bracket->span.end};
}

// An error on a later line than an open bracket is most often that bracket's fault.
static void advise_on_brackets(const Reader *reader) {
    const Bracket *bracket = enclosing(reader);
    bool closes = reader->kind == ')' || reader->kind == ']' || reader->kind == '}';
    const char *gap = reader->text + reader->previous.end;
    bool starts_line = memchr(gap, '\n', reader->token.start - reader->previous.end) != NULL;
    if (reader->depth_before == 0) {
        if (closes)
            hint(reader->context, "no bracket is open here");
    } else if (closes ? ends_operand(reader->previous_kind) : starts_line && bracket->token != '{') {
        hint(reader->context, "the %.*s of line %zu is still open",
             SPAN_TEXT(reader->text, opening_mark(bracket)),
             source_position(&reader->tree->source, bracket->span.start).line);
    }
}

static void advise(const Reader *reader, const char *const *expected) {
    const char *advice = advise_on_spelling(reader);
    if (!advice && enclosing(reader)->token == TOKEN_LITERAL)
        advice = advise_in_literal(reader, expected);
    if (!advice)
        advice = advise_on_word(reader);
    if (!advice)
        advice = advise_on_token(reader, expected);
    if (!advice)
        advice = advise_on_operand(reader, expected);
    if (!advice && span_is(reader->text, reader->token, "->"))
        advice = "arcs stand inside a literal, as in dfa { start p;  p -a-> q;  final q }";
    if (advice)
        hint(reader->context, "%s", advice);
    else if (reader->kind == '=' && is_reserved(reader, reader->previous))
        hint(reader->context, "%.*s is a reserved word", SPAN_TEXT(reader->text, reader->previous));
    else if (has(expected, "a name") && !has(expected, "'-'") && is_reserved(reader, reader->token))
        hint(reader->context, "%.*s is a reserved word", SPAN_TEXT(reader->text, reader->token));
    advise_on_brackets(reader);
}

// Operators could follow any value, so they are left out; all that can start a value is named as one.
static void describe_expected(Text *out, const char *const *expected) {
    static const char *const likely_tokens[] = {
        "a state or symbol",   "a name", "'in'", "'->'", "'('", "','", "':'", "')'", "']'", "'{'",
        "the end of the line", "'}'"};
    if (has(expected, "'not'")) {
        text_append(out, has(expected, "'while'") ? "a statement" : "a value");
        return;
    }
    bool after_value = has(expected, "'+'");
    const char *names[COUNT_OF(likely_tokens)];
    size_t count = 0;
    for (size_t i = 0; i < COUNT_OF(likely_tokens); i++) {
        const char *name = likely_tokens[i];
        bool continues = strcmp(name, "'in'") == 0 || strcmp(name, "'('") == 0 ||
                         (strcmp(name, "','") == 0 && has(expected, "'='"));
        bool ends_too = strcmp(name, "'}'") == 0 && has(expected, "the end of the line");
        if (has(expected, name) && !(after_value && continues) && !ends_too)
            names[count++] = name;
    }
    for (size_t i = 0; i < count; i++)
        text_printf(out, "%s%s", i == 0 ? "" : (i + 1 == count ? " or " : ", "), names[i]);
}

static void report_early_end(Reader *reader) {
    reader->tree->unfinished = true;
    if (reader->kind == TOKEN_OPEN_RAW_STRING)
        refuse(reader, reader->token, "this \"\"\" is never closed");
    else if (reader->depth_before > 0)
        refuse(reader, opening_mark(enclosing(reader)), "this %.*s is never closed",
               SPAN_TEXT(reader->text, opening_mark(enclosing(reader))));
    else
        refuse(reader, reader->previous, "the input ends in the middle of a statement");
}

static void report_character(Reader *reader) {
    Span span = reader->token;
    int32_t code_point = 0;
    unicode_decode(reader->text + span.start, span_length(span), &code_point);
    if (is_quoted(reader->text, span)) {
        span.end += (uint32_t)strcspn(reader->text + span.end, "\r\n");
        refuse(reader, span, "this string is not closed on its line");
        hint(reader->context, "end it with %c; only \"\"\"...\"\"\" may span lines", code_point);
    } else if (code_point < ' ' || unicode_width(reader->text + span.start, span_length(span)) == 0 ||
               unicode_is_space(code_point)) {
        refuse(reader, span, "the invisible character U+%04X has no meaning here", (unsigned)code_point);
        hint(reader->context, "it probably came with pasted text: delete it");
    } else if (code_point > '~') {
        refuse(reader, span, "%.*s (U+%04X) has no meaning here", SPAN_TEXT(reader->text, span),
               (unsigned)code_point);
    } else {
        refuse(reader, span, "'%.*s' has no meaning here", SPAN_TEXT(reader->text, span));
    }
}

static void report_token(Reader *reader, const char *const *expected) {
    SCOPED(Text) wanted = {0};
    describe_expected(&wanted, expected);
    Span span = reader->token;
    if (reader->kind == TOKEN_NEWLINE || reader->kind == TOKEN_END)
        refuse(reader, (Span){reader->previous.end, reader->previous.end},
               "expected %s before the end of the line", text_string(&wanted));
    else if (reader->kind == TOKEN_STRING)
        refuse(reader, span, "expected %s, found a string", text_string(&wanted));
    else
        refuse(reader, span, "expected %s, found '%.*s'", text_string(&wanted),
               SPAN_TEXT(reader->text, span));
}

void report_syntax_error(Reader *reader, const char *const *expected) {
    if (context_failed(reader->context))
        return;
    if ((reader->kind == TOKEN_END && reader->previous_kind != '.') ||
        reader->kind == TOKEN_OPEN_RAW_STRING) {
        report_early_end(reader);
        return;
    }
    if (reader->kind == TOKEN_INVALID)
        report_character(reader);
    else
        report_token(reader, expected);
    advise(reader, expected);
}
