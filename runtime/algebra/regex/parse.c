#include "runtime/algebra/regex/parse.h"

#include <string.h>

#include "runtime/algebra/regex/reader.h"
#include "runtime/base/unicode.h"

enum { MAX_REPEATS = 1000000000 };

void regex_tree_clear(RegexTree *tree) {
    arena_clear(&tree->arena);
    names_release(tree->alphabet);
    release(tree->symbols.items);
    *tree = (RegexTree){0};
}

static RegexNode *new_node(RegexReader *reader, RegexKind kind) {
    RegexNode *node = arena_allocate(reader->context, &reader->tree->arena, sizeof *node);
    if (node)
        node->kind = kind;
    return node;
}

static bool check_depth(const RegexReader *reader, const char *place, uint32_t depth) {
    return depth <= REGEX_MAX_DEPTH ||
           regex_fail(reader, place, "groups or repeats are nested more than %d deep", REGEX_MAX_DEPTH);
}

// Adds a part to a sequence or a choice, whose last part so far is `*last`. A NULL part is an error.
static bool attach(RegexNode *parent, RegexNode **last, RegexNode *part) {
    if (part == NULL)
        return false;
    *(*last ? &(*last)->next : &parent->first) = part;
    *last = part;
    parent->depth = part->depth > parent->depth ? part->depth : parent->depth;
    return true;
}

static RegexNode *parse_choice(RegexReader *reader);

static RegexNode *parse_group(RegexReader *reader, const char *opening) {
    RegexNode *inside = check_depth(reader, opening, ++reader->open_groups) ? parse_choice(reader) : NULL;
    reader->open_groups--;
    if (inside == NULL || regex_accept(reader, ')'))
        return inside;
    regex_fail(reader, opening, "this ( is never closed");
    hint(reader->context, "add a ), or write %s for a plain one", reader->is_textbook ? "\"(\"" : "[(]");
    return NULL;
}

static bool is_next(const RegexReader *reader, RegexSign sign) {
    RegexReader ahead = *reader;
    return regex_accept_textbook(&ahead, sign) >= 0;
}

static bool ends_sequence(RegexReader *reader) {
    return strchr("|)", regex_peek(reader)) || is_next(reader, SIGN_UNION);
}

// The books give brackets, braces and the dot several meanings, so none is guessed.
static bool check_textbook_can_begin(const RegexReader *reader) {
    if (strchr("[{.", *reader->next) && !is_next(reader, SIGN_NO_WORD)) {
        regex_fail(reader, reader->next, "the textbook dialect has no %c", *reader->next);
        return hint(reader->context,
                    "write (a+b) for a set or a group, a^3 for a count, Σ for any symbol, "
                    "ab or a·b for a sequence, and \"%c\" for the plain symbol",
                    *reader->next);
    }
    return !(is_next(reader, SIGN_SEQUENCE) || is_next(reader, SIGN_STAR) || is_next(reader, SIGN_PLUS) ||
             is_next(reader, SIGN_POWER)) ||
           regex_fail(reader, reader->next, "this sign has nothing before it");
}

static bool check_can_begin(const RegexReader *reader) {
    char character = *reader->next;
    if (reader->is_textbook && !check_textbook_can_begin(reader))
        return false;
    if (strchr("*+?{", character))
        regex_fail(reader, reader->next, "this %c has nothing to repeat", character);
    else if (strchr("]}", character))
        regex_fail(reader, reader->next, "this %c closes nothing", character);
    else if (strchr("^$", character))
        regex_fail(reader, reader->next, "%c is not needed, since a regex always matches the whole word",
                   character);
    else
        return true;
    return hint(reader->context,
                "write \\%c for the plain symbol; in an ordinary string the backslash is doubled", character);
}

static RegexNode *parse_atom(RegexReader *reader) {
    const char *place = reader->next;
    if (regex_accept(reader, '('))
        return parse_group(reader, place);
    if (regex_accept_textbook(reader, SIGN_EMPTY_WORD) >= 0)
        return new_node(reader, REGEX_SEQUENCE);
    if (regex_accept_sign(reader, REGEX_EMPTY_WORD) || regex_accept_sign(reader, REGEX_EMPTY_WORD_TOO)) {
        regex_check_empty_word(reader, place);
        return new_node(reader, REGEX_SEQUENCE);
    }
    RegexNode *node = check_can_begin(reader) ? new_node(reader, REGEX_SYMBOLS) : NULL;
    if (node == NULL || regex_accept_sign(reader, REGEX_NO_WORD) ||
        regex_accept_textbook(reader, SIGN_NO_WORD) >= 0)
        return node;
    node->begin = reader->tree->symbols.count;
    if (!regex_read_symbols(reader))
        return NULL;
    node->end = reader->tree->symbols.count;
    return node;
}

// Leaves the count as it is if there is no digit. One that is too large comes out above MAX_REPEATS.
static bool read_count(RegexReader *reader, uint32_t *count) {
    regex_peek(reader);
    const char *start = reader->next;
    uint64_t value = 0;
    for (; *reader->next >= '0' && *reader->next <= '9'; reader->next++)
        value = value > MAX_REPEATS ? value : 10 * value + (uint64_t)(*reader->next - '0');
    if (reader->next > start)
        *count = value > MAX_REPEATS ? MAX_REPEATS + 1 : (uint32_t)value;
    return reader->next > start;
}

static bool parse_counts(RegexReader *reader, const char *opening, RegexNode *repeat) {
    bool has_count = read_count(reader, &repeat->min);
    repeat->max = repeat->min;
    if (regex_accept(reader, ',')) {
        repeat->max = REGEX_UNBOUNDED;
        has_count |= read_count(reader, &repeat->max);
    }
    if (!has_count || !regex_accept(reader, '}')) {
        regex_fail(reader, opening, "this { does not hold a count");
        return hint(reader->context, "write {3}, {2,5}, {2,} or {,5}; or [{] for a plain brace");
    }
    if (repeat->min > MAX_REPEATS || repeat->max == MAX_REPEATS + 1)
        return regex_fail(reader, opening, "a count cannot be more than %d", MAX_REPEATS);
    return repeat->min <= repeat->max ||
           regex_fail(reader, opening, "the first count is more than the second");
}

// After the first sign of a³, a¹², a^3 or a^{12}.
static bool parse_power(RegexReader *reader, const char *sign, int digit, RegexNode *repeat) {
    if (*sign == '^' && regex_accept(reader, '{'))
        return parse_counts(reader, reader->next - 1, repeat);
    const char *digits = reader->next;
    if (*sign == '^' && (!read_count(reader, &repeat->min) || reader->next > digits + 1)) {
        regex_fail(reader, sign, "this ^ needs *, + or a single digit after it");
        return hint(reader->context, "write a^{12} for twelve times a, and a^1 2 if the 2 is a symbol");
    }
    for (; *sign != '^' && digit >= 0; digit = regex_accept_textbook(reader, SIGN_POWER)) {
        if (digit > 9 || repeat->min >= MAX_REPEATS / 10)
            return regex_fail(reader, sign, "this is not a count below %d", MAX_REPEATS);
        repeat->min = 10 * repeat->min + (uint32_t)digit;
    }
    repeat->max = repeat->min;
    return true;
}

static RegexNode *parse_repeats(RegexReader *reader) {
    RegexNode *node = parse_atom(reader);
    while (node && regex_peek(reader) != '\0') {
        const char *sign = reader->next;
        bool is_plus =
            reader->is_textbook ? regex_accept_textbook(reader, SIGN_PLUS) >= 0 : regex_accept(reader, '+');
        bool is_star =
            !is_plus && (regex_accept(reader, '*') || regex_accept_textbook(reader, SIGN_STAR) >= 0);
        int digit = is_plus || is_star ? -1 : regex_accept_textbook(reader, SIGN_POWER);
        if (reader->next == sign && !regex_accept(reader, '?') &&
            (reader->is_textbook || !regex_accept(reader, '{')))
            break;
        reader->is_usual |= *sign == '?' && !reader->is_textbook;
        if (*sign == '+')
            regex_check_plus(reader, sign);
        RegexNode *repeat = new_node(reader, REGEX_REPEAT);
        if (repeat == NULL || !check_depth(reader, sign, node->depth + 1))
            return NULL;
        *repeat = (RegexNode){REGEX_REPEAT, node, .min = is_plus, .max = *sign == '?' ? 1 : REGEX_UNBOUNDED,
                              .depth = node->depth + 1};
        bool is_read = digit >= 0 ? parse_power(reader, sign, digit, repeat)
                                  : *sign != '{' || parse_counts(reader, sign, repeat);
        node = is_read ? repeat : NULL;
    }
    return node;
}

// The textbook dialect has a sign for the empty word, so there a missing operand is a slip.
static bool check_operand(RegexReader *reader, const char *sign, const char *side) {
    if (!reader->is_textbook || !ends_sequence(reader))
        return true;
    regex_fail(reader, sign, "this sign has nothing %s it", side);
    return hint(reader->context,
                *sign == '+' ? "here + is union: one or more is written ⁺ or ^+, and the plain symbol \"+\""
                             : "the empty word is written ε");
}

static RegexNode *parse_sequence(RegexReader *reader) {
    RegexNode *sequence = new_node(reader, REGEX_SEQUENCE);
    RegexNode *last = NULL;
    while (sequence && !ends_sequence(reader)) {
        const char *sign = reader->next;
        if ((last && regex_accept_textbook(reader, SIGN_SEQUENCE) >= 0 &&
             !check_operand(reader, sign, "after")) ||
            !attach(sequence, &last, parse_repeats(reader)))
            return NULL;
    }
    return sequence;
}

static RegexNode *parse_choice(RegexReader *reader) {
    RegexNode *choice = new_node(reader, REGEX_CHOICE);
    RegexNode *last = NULL;
    regex_peek(reader);
    if (choice == NULL || (is_next(reader, SIGN_UNION) && !check_operand(reader, reader->next, "before")))
        return NULL;
    while (attach(choice, &last, parse_sequence(reader))) {
        const char *sign = reader->next;
        if (!regex_accept(reader, '|') && regex_accept_textbook(reader, SIGN_UNION) < 0)
            return choice;
        reader->is_usual |= *sign != '+';
        if (*sign == '+' && reader->doubtful_plus == NULL)
            reader->doubtful_plus = sign;
        if (!check_operand(reader, sign, "after"))
            break;
    }
    return NULL;
}

bool regex_parse(Context *context, RegexTree *tree, const char *text, size_t length, RegexOptions options) {
    const Names *alphabet = options.alphabet;
    SCOPED(Text) normalized = {0};
    if (memchr(text, '\0', length))
        return fail(context, "a regex cannot hold a zero byte");
    tree->alphabet = alphabet ? names_retain(alphabet) : names_create(context);
    if (tree->alphabet == NULL || !unicode_append_normalized(context, &normalized, text, length))
        return false;
    const char *start = text_string(&normalized);
    RegexReader reader = {context,
                          tree,
                          alphabet != NULL,
                          start,
                          start,
                          start + normalized.length,
                          .has_warned = options.is_generated,
                          .is_textbook = options.is_textbook};
    tree->root = parse_choice(&reader);
    if (tree->root && reader.doubtful_plus && reader.is_usual == reader.is_textbook)
        regex_warn_of_plus(&reader, reader.doubtful_plus);
    if (tree->root == NULL || reader.next == reader.end)
        return tree->root != NULL;
    regex_fail(&reader, reader.next, "this ) closes nothing");
    return hint(context, "remove it, or write %s for a plain one", reader.is_textbook ? "\")\"" : "[)]");
}
