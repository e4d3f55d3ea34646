#include "runtime/algebra/regex/reader.h"

#include <ctype.h>
#include <string.h>

#include "runtime/base/unicode.h"

enum { SHOWN_AROUND = 20, MAX_IN_RANGE = 65536, FIRST_SURROGATE = 0xD800, LAST_SURROGATE = 0xDFFF };

const char *const textbook_signs[SIGN_COUNT][12] = {
    [SIGN_UNION] = {"+", "∪", "|", "∣", "∨"},
    [SIGN_SEQUENCE] = {"·", "⋅", "∘", "◦", "•"},
    [SIGN_STAR] = {"*", "∗", "⋆", "^*", "^∗", "^{*}"},
    [SIGN_PLUS] = {"⁺", "^+", "^{+}"},
    [SIGN_ANY] = {"Σ", "∑"},
    [SIGN_EMPTY_WORD] = {"ε", "ϵ", "𝜀", "𝜖", "λ", "Λ"},
    [SIGN_NO_WORD] = {"∅", "Ø", "⌀", "[]"},
    [SIGN_POWER] = {"⁰", "¹", "²", "³", "⁴", "⁵", "⁶", "⁷", "⁸", "⁹", "^"}};

static bool starts_character(char byte) {
    return (byte & 0xC0) != 0x80;
}

static void append_place(Text *out, const RegexReader *reader, const char *place) {
    size_t column = 1;
    for (const char *byte = reader->text; byte < place; byte++)
        column += starts_character(*byte);
    const char *from = place;
    const char *to = place;
    for (int shown = 0; from > reader->text && from[-1] != '\n' && shown < SHOWN_AROUND;)
        shown += starts_character(*--from);
    for (int shown = 0; to < reader->end && *to != '\n' && shown < SHOWN_AROUND;)
        shown += starts_character(*++to);
    text_printf(out, "at character %zu of the regex: %s%.*s▸%.*s%s", column, from > reader->text ? "…" : "",
                (int)(place - from), from, (int)(to - place), place, to < reader->end ? "…" : "");
}

bool regex_fail(const RegexReader *reader, const char *place, const char *format, ...) {
    SCOPED(Text) message = {0};
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&message, format, arguments);
    va_end(arguments);
    text_append(&message, ", ");
    append_place(&message, reader, place);
    return fail(reader->context, "%s", text_string(&message));
}

void regex_warn(RegexReader *reader, const char *place, const char *format, ...) {
    if (reader->has_warned)
        return;
    reader->has_warned = true;
    SCOPED(Text) message = {0};
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&message, format, arguments);
    va_end(arguments);
    text_append(&message, "; ");
    append_place(&message, reader, place);
    warn(reader->context, "%s", text_string(&message));
}

static size_t remaining(const RegexReader *reader) {
    return (size_t)(reader->end - reader->next);
}

char regex_peek(RegexReader *reader) {
    reader->next += unicode_space_length(reader->next, remaining(reader));
    return *reader->next;
}

bool regex_accept(RegexReader *reader, char character) {
    bool is_next = regex_peek(reader) == character;
    reader->next += is_next;
    return is_next;
}

// How far the next text goes before a special character or white space, looking at most `limit` bytes ahead.
static size_t plain_length(const RegexReader *reader, const char *specials, size_t limit) {
    size_t length = 1;
    while (length < limit && length < remaining(reader) && strchr(specials, reader->next[length]) == NULL)
        length++;
    return unicode_token_length(reader->next, length);
}

// The length of the longest declared symbol that is next, or 0.
static size_t declared_length(const RegexReader *reader, const char *specials) {
    const Names *alphabet = reader->tree->alphabet;
    size_t length = reader->has_alphabet ? plain_length(reader, specials, alphabet->longest) : 0;
    while (length > 0 && names_find(alphabet, reader->next, length) == NO_INDEX)
        length--;
    return length;
}

static size_t character_length(const RegexReader *reader, const char *specials) {
    return plain_length(reader, specials, unicode_grapheme_length(reader->next, remaining(reader)));
}

bool regex_accept_sign(RegexReader *reader, const char *sign) {
    bool is_next = regex_peek(reader) == sign[0] && strncmp(reader->next, sign, strlen(sign)) == 0 &&
                   character_length(reader, REGEX_SPECIALS) <= strlen(sign) &&
                   (strchr(REGEX_SPECIALS, sign[0]) || declared_length(reader, REGEX_SPECIALS) == 0);
    reader->next += is_next ? strlen(sign) : 0;
    return is_next;
}

int regex_accept_textbook(RegexReader *reader, RegexSign sign) {
    for (int i = 0; reader->is_textbook && textbook_signs[sign][i]; i++)
        if (regex_accept_sign(reader, textbook_signs[sign][i]))
            return i;
    return -1;
}

// Takes the character after the backslash as it is. Those that mean something else elsewhere are refused.
static bool read_escape(RegexReader *reader, Text *symbol) {
    const char *backslash = reader->next++;
    if (reader->next == reader->end)
        return regex_fail(reader, backslash, "nothing follows this backslash");
    if ((unsigned char)*reader->next < 0x80 && isalnum((unsigned char)*reader->next)) {
        regex_fail(reader, backslash, "\\%c has no meaning", *reader->next);
        return hint(reader->context,
                    "a backslash only makes a special character plain; write a class such as [0-9]");
    }
    int32_t code_point = 0;
    size_t length = unicode_decode(reader->next, remaining(reader), &code_point);
    text_append_bytes(symbol, reader->next, length);
    reader->next += length;
    return true;
}

static bool read_quoted(RegexReader *reader, Text *symbol) {
    const char *opening = reader->next++;
    while (*reader->next != '"') {
        if (reader->next == reader->end) {
            regex_fail(reader, opening, "this quote is never closed");
            return hint(reader->context,
                        "quotes make one symbol of several characters; \\\" is a plain quote");
        }
        if (*reader->next != '\\')
            text_append_char(symbol, *reader->next++);
        else if (!read_escape(reader, symbol))
            return false;
    }
    reader->next++;
    return symbol->length > 0 || symbol->failed || regex_fail(reader, opening, "a symbol cannot be empty") ||
           hint(reader->context, "the empty word is () or " REGEX_EMPTY_WORD);
}

static bool read_symbol(RegexReader *reader, const char *specials, Text *symbol) {
    if (*reader->next == '"')
        return read_quoted(reader, symbol);
    if (*reader->next == '\\')
        return read_escape(reader, symbol);
    size_t length = declared_length(reader, specials);
    if (length == 0)
        length = character_length(reader, specials);
    text_append_bytes(symbol, reader->next, length);
    if (!reader->has_alphabet && unicode_ends_in_tie(reader->next, length))
        regex_warn(
            reader, reader->next,
            "this tie bar is cut from the letter after it; put the segment in quotes, or give `alphabet:`");
    reader->next += length;
    return true;
}

static bool add_symbol(RegexReader *reader, const char *place, const Text *text) {
    Context *context = reader->context;
    RegexTree *tree = reader->tree;
    if (!text_check(context, text) || !check_symbol_text(context, text->bytes, text->length))
        return false;
    Symbol symbol = reader->has_alphabet ? names_find(tree->alphabet, text->bytes, text->length)
                                         : names_add(context, tree->alphabet, text->bytes, text->length);
    if (symbol != NO_INDEX)
        return vector_push(context, &tree->symbols, symbol) && keep_going(context);
    regex_fail(reader, place, "\"%.100s\" is not in the alphabet", text->bytes);
    return reader->has_alphabet && hint(context, "add it to `alphabet:`");
}

// The code point of a text that is just one, or -1.
static int32_t only_code_point(const char *text, size_t length) {
    int32_t code_point = 0;
    return length > 0 && unicode_decode(text, length, &code_point) == length ? code_point : -1;
}

static bool add_declared_range(RegexReader *reader, const char *place, int32_t first, int32_t last) {
    RegexTree *tree = reader->tree;
    size_t count = tree->symbols.count;
    for (Symbol symbol = 0; symbol < names_count(tree->alphabet); symbol++) {
        int32_t code_point =
            only_code_point(names_text(tree->alphabet, symbol), names_length(tree->alphabet, symbol));
        if (code_point >= first && code_point <= last &&
            !vector_push(reader->context, &tree->symbols, symbol))
            return false;
    }
    return tree->symbols.count > count
               ? keep_going(reader->context)
               : regex_fail(reader, place, "no symbol of the alphabet lies in this range");
}

static bool add_range(RegexReader *reader, const char *place, const Text *from, const Text *to) {
    if (!text_check(reader->context, from) || !text_check(reader->context, to))
        return false;
    int32_t first = only_code_point(from->bytes, from->length);
    int32_t last = only_code_point(to->bytes, to->length);
    if (first < 0 || last < first) {
        regex_fail(reader, place, "a range must run from one character up to another");
        return hint(reader->context, "write \\- for a plain hyphen");
    }
    if (reader->has_alphabet)
        return add_declared_range(reader, place, first, last);
    if (last - first >= MAX_IN_RANGE) {
        regex_fail(reader, place, "this range has more than %d characters", MAX_IN_RANGE);
        return hint(reader->context, "with `alphabet:`, a range takes only the symbols that are in it");
    }
    for (int32_t code_point = first; code_point <= last; code_point++) {
        if (code_point >= FIRST_SURROGATE && code_point <= LAST_SURROGATE)
            continue;
        SCOPED(Text) character = {0};
        SCOPED(Text) symbol = {0};
        unicode_append(&character, code_point);
        if (!text_check(reader->context, &character) ||
            !unicode_append_normalized(reader->context, &symbol, text_string(&character), character.length) ||
            !add_symbol(reader, place, &symbol))
            return false;
    }
    return true;
}

// A hyphen that comes first or last is plain.
static bool read_class_item(RegexReader *reader) {
    const char *place = reader->next;
    SCOPED(Text) first = {0};
    SCOPED(Text) last = {0};
    if (*place == '[') {
        regex_fail(reader, place, "a class cannot hold another");
        return hint(reader->context, "list its symbols, as in [a-z0-9]; write \\[ for a plain bracket");
    }
    if (!read_symbol(reader, REGEX_CLASS_SPECIALS, &first))
        return false;
    const char *after_first = reader->next;
    if (regex_accept(reader, '-') && regex_peek(reader) != ']' && reader->next < reader->end)
        return read_symbol(reader, REGEX_CLASS_SPECIALS, &last) && add_range(reader, place, &first, &last);
    reader->next = after_first;
    return add_symbol(reader, place, &first);
}

// Replaces the symbols from `begin` on by the rest of the alphabet.
static bool take_the_others(RegexReader *reader, const char *place, size_t begin) {
    if (!reader->has_alphabet) {
        regex_fail(reader, place, "%s needs to know all the symbols",
                   reader->is_textbook ? "Σ"
                   : *place == '.'     ? "a dot"
                                       : "[^ ]");
        return hint(reader->context, "give them, as in `alphabet: \"abc\"`%s",
                    *place == '.' ? "; write [.] for a plain dot" : "");
    }
    RegexTree *tree = reader->tree;
    SCOPED_MEMORY bool *is_listed = ALLOCATE(reader->context, names_count(tree->alphabet), bool);
    bool going = is_listed != NULL;
    while (going && tree->symbols.count > begin)
        is_listed[tree->symbols.items[--tree->symbols.count]] = true;
    for (Symbol symbol = 0; going && symbol < names_count(tree->alphabet); symbol++)
        going = is_listed[symbol] || vector_push(reader->context, &tree->symbols, symbol);
    return going && keep_going(reader->context);
}

static bool read_class(RegexReader *reader, const char *opening) {
    size_t begin = reader->tree->symbols.count;
    bool is_negated = regex_accept(reader, '^');
    while (!regex_accept(reader, ']')) {
        if (reader->next == reader->end) {
            regex_fail(reader, opening, "this [ is never closed");
            return hint(reader->context, "add a ], or write \\[ for a plain bracket");
        }
        if (!read_class_item(reader))
            return false;
    }
    return !is_negated || take_the_others(reader, opening, begin);
}

bool regex_read_symbols(RegexReader *reader) {
    const char *place = reader->next;
    if (regex_accept_textbook(reader, SIGN_ANY) >= 0)
        return take_the_others(reader, place, reader->tree->symbols.count);
    if (declared_length(reader, REGEX_SPECIALS) == 0)
        regex_check_symbol(reader, place);
    reader->is_usual |= *place == '[' || *place == '.';
    if (regex_accept(reader, '['))
        return read_class(reader, place);
    if (regex_accept(reader, '.'))
        return take_the_others(reader, place, reader->tree->symbols.count);
    SCOPED(Text) symbol = {0};
    return read_symbol(reader, REGEX_SPECIALS, &symbol) && add_symbol(reader, place, &symbol);
}
