#include "runtime/algebra/regex/parse.h"

#include <string.h>

#include "runtime/algebra/regex/reader.h"
#include "runtime/base/unicode.h"

enum { MOST_REPEATS = 1000000000 };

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
    hint(reader->context, "add a ), or write [(] for a plain one");
    return NULL;
}

static bool check_can_begin(const RegexReader *reader) {
    char character = *reader->next;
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
    if (regex_accept_sign(reader, REGEX_EMPTY_WORD) || regex_accept_sign(reader, REGEX_EMPTY_WORD_TOO)) {
        regex_check_empty_word(reader, place);
        return new_node(reader, REGEX_SEQUENCE);
    }
    RegexNode *node = check_can_begin(reader) ? new_node(reader, REGEX_SYMBOLS) : NULL;
    if (node == NULL || regex_accept_sign(reader, REGEX_NO_WORD))
        return node;
    node->begin = reader->tree->symbols.count;
    if (!regex_read_symbols(reader))
        return NULL;
    node->end = reader->tree->symbols.count;
    return node;
}

// Leaves the count as it is if there is no digit. One that is too large comes out above MOST_REPEATS.
static bool read_count(RegexReader *reader, uint32_t *count) {
    regex_peek(reader);
    const char *start = reader->next;
    uint64_t value = 0;
    for (; *reader->next >= '0' && *reader->next <= '9'; reader->next++)
        value = value > MOST_REPEATS ? value : 10 * value + (uint64_t)(*reader->next - '0');
    if (reader->next > start)
        *count = value > MOST_REPEATS ? MOST_REPEATS + 1 : (uint32_t)value;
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
    if (repeat->min > MOST_REPEATS || repeat->max == MOST_REPEATS + 1)
        return regex_fail(reader, opening, "a count cannot be more than %d", MOST_REPEATS);
    return repeat->min <= repeat->max ||
           regex_fail(reader, opening, "the first count is more than the second");
}

static RegexNode *parse_repeats(RegexReader *reader) {
    RegexNode *node = parse_atom(reader);
    while (node && regex_peek(reader) != '\0' && strchr("*+?{", *reader->next)) {
        const char *sign = reader->next++;
        reader->is_usual |= *sign == '?';
        if (*sign == '+')
            regex_check_plus(reader, sign);
        RegexNode *repeat = new_node(reader, REGEX_REPEAT);
        if (repeat == NULL || !check_depth(reader, sign, node->depth + 1))
            return NULL;
        *repeat = (RegexNode){REGEX_REPEAT, node, .min = *sign == '+',
                              .max = *sign == '?' ? 1 : REGEX_UNBOUNDED, .depth = node->depth + 1};
        node = *sign != '{' || parse_counts(reader, sign, repeat) ? repeat : NULL;
    }
    return node;
}

static RegexNode *parse_sequence(RegexReader *reader) {
    RegexNode *sequence = new_node(reader, REGEX_SEQUENCE);
    RegexNode *last = NULL;
    while (sequence && regex_peek(reader) != '\0' && *reader->next != '|' && *reader->next != ')')
        if (!attach(sequence, &last, parse_repeats(reader)))
            return NULL;
    return sequence;
}

static RegexNode *parse_choice(RegexReader *reader) {
    RegexNode *choice = new_node(reader, REGEX_CHOICE);
    RegexNode *last = NULL;
    while (choice && (last == NULL || regex_accept(reader, '|'))) {
        if (!attach(choice, &last, parse_sequence(reader)))
            return NULL;
        reader->is_usual |= *reader->next == '|';
    }
    return choice;
}

bool regex_parse(Context *context, RegexTree *tree, const char *text, size_t length, const Names *alphabet) {
    SCOPED(Text) normalized = {0};
    if (memchr(text, '\0', length))
        return fail(context, "a regex cannot hold a zero byte");
    tree->alphabet = alphabet ? names_retain(alphabet) : names_create(context);
    if (tree->alphabet == NULL || !unicode_append_normalized(context, &normalized, text, length))
        return false;
    const char *start = text_string(&normalized);
    RegexReader reader = {context, tree, alphabet != NULL, start, start, start + normalized.length};
    tree->root = parse_choice(&reader);
    if (tree->root && reader.doubtful_plus && !reader.is_usual)
        regex_warn_of_plus(&reader, reader.doubtful_plus);
    if (tree->root == NULL || reader.next == reader.end)
        return tree->root != NULL;
    regex_fail(&reader, reader.next, "this ) closes nothing");
    return hint(context, "remove it, or write [)] for a plain one");
}
