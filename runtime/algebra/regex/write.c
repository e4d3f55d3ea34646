// Writes a term with few parentheses, classes for single symbols, and counts for runs.

#include <ctype.h>
#include <string.h>

#include "runtime/algebra/regex/term.h"
#include "runtime/base/unicode.h"

enum { SHORTEST_COUNTED_RUN = 4, SHORTEST_RANGE = 4, LONGEST_SPELLED_TWICE = 8 };

// What a term stands in, from the loosest to the tightest.
typedef enum { IN_CHOICE, IN_SEQUENCE, IN_REPEAT } Precedence;

typedef struct {
    Text *text;
    const Terms *terms;
    const Names *alphabet;
    bool is_textbook;
} RegexWriter;

// Whether the symbol is one visible character that would not grow together with a neighbour.
static bool stands_alone(const char *name, size_t length) {
    char twice[64];
    if (2 * length > sizeof twice || unicode_token_length(name, length) < length ||
        iscntrl((unsigned char)name[0]))
        return false;
    memcpy(twice, name, length);
    memcpy(twice + length, name, length);
    return unicode_grapheme_length(twice, 2 * length) == length &&
           (length == 1 || strcspn(name, REGEX_SPECIALS REGEX_CLASS_SPECIALS) == length);
}

static bool is_textbook_sign(const char *name) {
    for (int sign = 0; sign < SIGN_COUNT; sign++)
        for (const char *const *spelling = textbook_signs[sign]; *spelling; spelling++)
            if (strcmp(name, *spelling) == 0)
                return true;
    return false;
}

// The sign, unless the alphabet has it as a symbol.
static const char *sign_or(const Names *alphabet, const char *sign, const char *otherwise) {
    return names_find(alphabet, sign, strlen(sign)) == NO_INDEX ? sign : otherwise;
}

static void write_symbol(RegexWriter *writer, Symbol symbol, const char *specials) {
    const char *name = names_text(writer->alphabet, symbol);
    bool is_sign = strcmp(name, REGEX_EMPTY_WORD) == 0 || strcmp(name, REGEX_EMPTY_WORD_TOO) == 0 ||
                   strcmp(name, REGEX_NO_WORD) == 0 || (writer->is_textbook && is_textbook_sign(name));
    bool is_quoted = is_sign || !stands_alone(name, names_length(writer->alphabet, symbol));
    text_append(writer->text, is_quoted ? "\"" : "");
    for (; *name; name++) {
        if (strchr(is_quoted ? "\"\\" : specials, *name))
            text_append_char(writer->text, '\\');
        text_append_char(writer->text, *name);
    }
    text_append(writer->text, is_quoted ? "\"" : "");
}

// Where symbols may be long, two short ones must not be read as one.
static void separate(RegexWriter *writer) {
    text_append(writer->text, writer->alphabet->has_long_names ? " " : "");
}

// The symbol's character if it is a letter or digit of ASCII, else 0.
static int range_character(const RegexWriter *writer, Symbol symbol) {
    const unsigned char *name = (const unsigned char *)names_text(writer->alphabet, symbol);
    return name[1] == '\0' && isalnum(name[0]) ? name[0] : 0;
}

static void write_class(RegexWriter *writer, const Symbol *symbols, size_t count) {
    if (count == 1 || writer->is_textbook) {
        for (size_t i = 0; i < count; i++) {
            text_append(writer->text, i > 0 ? "+" : "");
            write_symbol(writer, symbols[i], REGEX_SPECIALS);
        }
        return;
    }
    text_append_char(writer->text, '[');
    for (size_t i = 0; i < count; i++) {
        int first = range_character(writer, symbols[i]);
        size_t run = 1;
        while (first && i + run < count && range_character(writer, symbols[i + run]) == first + (int)run)
            run++;
        if (i > 0)
            separate(writer);
        write_symbol(writer, symbols[i], REGEX_CLASS_SPECIALS "^");
        if (run >= SHORTEST_RANGE) {
            text_printf(writer->text, "-%c", first + (int)run - 1);
            i += run - 1;
        }
    }
    text_append_char(writer->text, ']');
}

// The operands of a chain of sequences or of choices, in order. A chain may be too long for recursion.
static bool flatten(const Terms *terms, Term term, IndexVector *parts) {
    uint32_t kind = term_shape(terms, term).kind;
    SCOPED_MEMORY IndexVector stack = {0};
    bool going = vector_push(terms->context, &stack, term);
    while (going && stack.count > 0) {
        Term top = stack.items[--stack.count];
        TermShape shape = term_shape(terms, top);
        going = shape.kind == kind
                    ? index_vector_append(terms->context, &stack, (Term[]){shape.right, shape.left}, 2)
                    : vector_push(terms->context, parts, top);
    }
    return going && keep_going(terms->context);
}

static bool write_term(RegexWriter *writer, Term term, Precedence precedence);

static void write_counts(Text *text, uint32_t min, uint32_t max) {
    if (max == REGEX_UNBOUNDED && min <= 1)
        text_append(text, min == 0 ? "*" : "+");
    else if (max == REGEX_UNBOUNDED)
        text_printf(text, "{%u,}", min);
    else if (max == 1)
        text_append(text, min == 0 ? "?" : "");
    else if (max == min)
        text_printf(text, "{%u}", min);
    else
        text_printf(text, "{%u,%u}", min, max);
}

// Textbooks have no counts, and not all have ⁺, which is used only where xx* would repeat a long x.
static bool write_copies(RegexWriter *writer, TermShape shape, Precedence precedence) {
    bool loops = shape.max == REGEX_UNBOUNDED;
    bool has_plus =
        loops && shape.min > 0 && writer->terms->facts.items[shape.left].size > LONGEST_SPELLED_TWICE;
    uint32_t copies = loops ? shape.min + !has_plus : shape.max;
    bool is_grouped = precedence == IN_REPEAT && copies > 1;
    bool going = true;
    text_append(writer->text, is_grouped ? "(" : "");
    for (uint32_t copy = 1; going && copy <= copies; copy++) {
        if (copy > 1)
            separate(writer);
        if (loops && copy == copies) {
            going = write_term(writer, shape.left, IN_REPEAT);
            text_append(writer->text, has_plus ? sign_or(writer->alphabet, "⁺", "^+") : "*");
        } else if (copy > shape.min) {
            text_printf(writer->text, "%s%s+", precedence == IN_CHOICE && copies == 1 ? "" : "(",
                        sign_or(writer->alphabet, REGEX_EMPTY_WORD, "()"));
            going = write_term(writer, shape.left, IN_CHOICE);
            text_append(writer->text, precedence == IN_CHOICE && copies == 1 ? "" : ")");
        } else {
            going = write_term(writer, shape.left, IN_SEQUENCE);
        }
    }
    text_append(writer->text, is_grouped ? ")" : "");
    return going;
}

// A short run of one symbol is written out: abb and aa+ read better than ab{2} and a{2,}. A repeat of a
// repeat gets parentheses, since other programs give a+? another meaning.
static bool write_repeat(RegexWriter *writer, TermShape shape, Precedence precedence) {
    if (writer->is_textbook)
        return write_copies(writer, shape, precedence);
    bool is_unbounded = shape.max == REGEX_UNBOUNDED;
    bool is_short = term_shape(writer->terms, shape.left).kind == TERM_SYMBOL &&
                    shape.min < SHORTEST_COUNTED_RUN && (is_unbounded || shape.max == shape.min);
    text_append(writer->text, precedence == IN_REPEAT ? "(" : "");
    for (; is_short && shape.min > 1; shape.min--, shape.max -= !is_unbounded) {
        write_symbol(writer, term_shape(writer->terms, shape.left).left, REGEX_SPECIALS);
        separate(writer);
    }
    bool written = write_term(writer, shape.left, IN_REPEAT);
    write_counts(writer->text, shape.min, shape.max);
    text_append(writer->text, precedence == IN_REPEAT ? ")" : "");
    return written;
}

// Blanks the parts from `begin` on if they are just those of the body, and have gathered no copies
// themselves.
static bool take_copy(IndexVector *parts, const uint32_t *copies, size_t begin, const IndexVector *body) {
    for (size_t i = 0; i < body->count; i++)
        if (begin + i >= parts->count || parts->items[begin + i] != body->items[i] || copies[begin + i] > 0)
            return false;
    for (size_t i = 0; i < body->count; i++)
        parts->items[begin + i] = EMPTY_TERM;
    return body->count > 0;
}

// Takes the copies of a repeated sequence that stand beside it into its counts, as in xy(xy)* or (xy)*xy.
static bool gather_copies(const Terms *terms, IndexVector *parts, size_t place, uint32_t *copies) {
    TermShape shape = term_shape(terms, parts->items[place]);
    SCOPED_MEMORY IndexVector body = {0};
    if (shape.kind != TERM_REPEAT || term_shape(terms, shape.left).kind != TERM_SEQUENCE || shape.max == 1)
        return true;
    if (!flatten(terms, shape.left, &body))
        return false;
    for (size_t begin = place + 1; take_copy(parts, copies, begin, &body); begin += body.count)
        copies[place]++;
    for (size_t end = place; end >= body.count && take_copy(parts, copies, end - body.count, &body);
         end -= body.count)
        copies[place]++;
    return true;
}

static bool write_sequence(RegexWriter *writer, IndexVector *parts, Precedence precedence) {
    SCOPED_MEMORY uint32_t *copies = ALLOCATE(writer->terms->context, parts->count, uint32_t);
    bool going = copies != NULL;
    for (size_t i = 0; going && i < parts->count; i++)
        going = gather_copies(writer->terms, parts, i, copies);
    text_append(writer->text, precedence == IN_REPEAT ? "(" : "");
    for (size_t i = 0, written = 0; going && i < parts->count; i++) {
        if (parts->items[i] == EMPTY_TERM)
            continue;
        if (written++ > 0)
            separate(writer);
        TermShape shape = term_shape(writer->terms, parts->items[i]);
        shape.min += copies[i];
        shape.max += shape.max == REGEX_UNBOUNDED ? 0 : copies[i];
        going = copies[i] > 0 ? write_repeat(writer, shape, IN_SEQUENCE)
                              : write_term(writer, parts->items[i], IN_SEQUENCE);
    }
    text_append(writer->text, precedence == IN_REPEAT ? ")" : "");
    return going;
}

static bool write_choice(RegexWriter *writer, const IndexVector *parts, Precedence precedence) {
    SCOPED_MEMORY IndexVector symbols = {0};
    SCOPED_MEMORY IndexVector others = {0};
    for (size_t i = 0; i < parts->count; i++) {
        TermShape shape = term_shape(writer->terms, parts->items[i]);
        if (shape.kind == TERM_SYMBOL ? !vector_push(writer->terms->context, &symbols, shape.left)
                                      : !vector_push(writer->terms->context, &others, parts->items[i]))
            return false;
    }
    symbols.count = indices_sort_distinct(symbols.items, symbols.count);
    others.count = indices_sort_distinct(others.items, others.count);
    bool is_grouped = precedence != IN_CHOICE && (others.count > 0 || writer->is_textbook);
    text_append(writer->text, is_grouped ? "(" : "");
    if (symbols.items)
        write_class(writer, symbols.items, symbols.count);
    for (size_t i = 0; others.items && i < others.count; i++) {
        if (i > 0 || symbols.count > 0)
            text_append(writer->text, writer->is_textbook ? "+" : "|");
        if (!write_term(writer, others.items[i], IN_CHOICE))
            return false;
    }
    text_append(writer->text, is_grouped ? ")" : "");
    return true;
}

static bool write_term(RegexWriter *writer, Term term, Precedence precedence) {
    TermShape shape = term_shape(writer->terms, term);
    if (shape.kind == TERM_SYMBOL) {
        write_symbol(writer, shape.left, REGEX_SPECIALS);
        return true;
    }
    if (shape.kind == TERM_SEQUENCE || shape.kind == TERM_CHOICE) {
        SCOPED_MEMORY IndexVector parts = {0};
        return flatten(writer->terms, term, &parts) &&
               (shape.kind == TERM_SEQUENCE ? write_sequence(writer, &parts, precedence)
                                            : write_choice(writer, &parts, precedence));
    }
    return write_repeat(writer, shape, precedence);
}

bool terms_append(Text *text, const Terms *terms, Term term, const Names *alphabet, bool is_textbook) {
    if (term == NO_TERM)
        text_append(text, sign_or(alphabet, REGEX_NO_WORD, "[]"));
    else if (term == EMPTY_TERM)
        text_append(text, sign_or(alphabet, REGEX_EMPTY_WORD, "()"));
    else if (!write_term(&(RegexWriter){text, terms, alphabet, is_textbook}, term, IN_CHOICE))
        return false;
    return text_check(terms->context, text);
}
