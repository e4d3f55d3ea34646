#include "runtime/formats/jflap/jflap.h"

#include "runtime/algebra/regex/regex.h"
#include "runtime/base/unicode.h"
#include "runtime/formats/jflap/jflap_file.h"
#include "runtime/model/builder.h"

typedef struct {
    Context *context;
    LineReader *lines;
    JflapFile file;
    const JflapItem *item; // The one being read.
    bool warned;
    KeyTable ids; // In the order of the states.
    Builder builder;
    Names *alphabet;
} Reader;

static void reader_clear(Reader *reader) {
    jflap_file_clear(&reader->file);
    key_table_clear(&reader->ids);
    builder_clear(&reader->builder);
    names_release(reader->alphabet);
}

DEFINE_SCOPED_VALUE(Reader, reader_clear)

static void warn_once(Reader *reader, Slice text, const char *how) {
    if (!reader->warned)
        warn(reader->context, "%s:%zu: as in JFLAP, this %s reads %s %s", reader->lines->name,
             reader->item->line_number, reader->file.is_expression ? "expression" : "arc",
             slice_brief(text).text, how);
    reader->warned = true;
}

static bool add_state(Reader *reader) {
    Context *context = reader->context;
    const char *id = reader->item->parts[JFLAP_ID];
    const char *given = reader->item->parts[JFLAP_TEXT];
    if (id == NULL)
        return fail(context, "this state has no id");
    uint32_t count = reader->ids.count;
    if (key_table_add(context, &reader->ids, id, strlen(id)) != count)
        return fail(context, "two states have the id %s", slice_brief(slice_of(id)).text);
    SCOPED(Text) name = {0};
    text_printf(&name, "%s%s", given ? "" : "q", given ? given : id);
    return text_check(context, &name) && check_state_count(context, reader->ids.count, "the automaton") &&
           names_add_unique(context, reader->builder.state_names, text_string(&name)) != NO_INDEX;
}

static bool find_state(const Reader *reader, JflapPart part, State *state) {
    const char *id = reader->item->parts[part];
    if (id == NULL && reader->item->kind != JFLAP_TRANSITION)
        return fail(reader->context, "this state has no id");
    if (id == NULL)
        return fail(reader->context, "this transition has no <%s>", part == JFLAP_ID ? "from" : "to");
    *state = key_table_find(&reader->ids, id, strlen(id));
    return *state != NO_INDEX ||
           fail(reader->context, "no state has the id %s", slice_brief(slice_of(id)).text);
}

static bool add_arc(Reader *reader, State source, Slice character, State target) {
    Symbol symbol = character.length == 0
                        ? EMPTY_MOVE
                        : names_add(reader->context, reader->alphabet, character.text, character.length);
    return symbol != NO_INDEX &&
           builder_add_arc(reader->context, &reader->builder, source, symbol, target, number_integer(1));
}

// JFLAP 7 takes the first and the third character after a bracket, and looks at nothing else in the label.
static bool parse_range(Slice text, int32_t *first, int32_t *last, bool *is_plain) {
    const char *bracket = memchr(text.text, '[', text.length);
    int32_t dash = 0;
    int32_t *characters[] = {first, &dash, last};
    Slice rest = slice_after(text, bracket ? (size_t)(bracket + 1 - text.text) : text.length);
    for (size_t i = 0; i < COUNT_OF(characters); i++) {
        if (rest.length == 0)
            return false;
        rest = slice_after(rest, unicode_decode(rest.text, rest.length, characters[i]));
    }
    *is_plain = bracket == text.text && dash == '-' && slice_is(rest, "]");
    return true;
}

static bool add_range(Reader *reader, State source, int32_t first, int32_t last, State target) {
    enum { FIRST_SURROGATE = 0xD800 };
    if (first > last || last >= FIRST_SURROGATE)
        return fail(reader->context, first > last ? "this range runs backwards" : "this range is too wide");
    for (int32_t code_point = first; code_point <= last; code_point++) {
        SCOPED(Text) character = {0};
        unicode_append(&character, code_point);
        if (!text_check(reader->context, &character) ||
            !add_arc(reader, source, slice_of_text(&character), target))
            return false;
    }
    return true;
}

// JFLAP 8's custom mode has symbols of several characters, and writes a space between two.
static bool spaces_separate(const Reader *reader) {
    return reader->file.is_version_8 && !reader->file.alphabet->has_space;
}

static bool add_sequence(Reader *reader, State source, Slice text, State target) {
    Names *names = reader->builder.state_names;
    SCOPED(Text) name = {0};
    State origin = source;
    for (size_t step = 1;; step++) {
        size_t size = jflap_symbol_length(&reader->file, text);
        Slice rest = slice_after(text, size);
        rest = spaces_separate(reader) ? slice_trim(rest) : rest;
        if (rest.length == 0)
            return add_arc(reader, source, (Slice){text.text, size}, target);
        text_truncate(&name, 0);
        text_printf(&name, "%.40s.%zu", names_text(names, origin), step);
        State middle = names_add_unique(reader->context, names, text_string(&name));
        if (middle == NO_INDEX || !text_check(reader->context, &name) ||
            !add_arc(reader, source, (Slice){text.text, size}, middle))
            return false;
        source = middle;
        text = rest;
    }
}

// JFLAP 8 declares its symbols, so there any other can only be its sign for the empty word.
static bool is_empty_word_sign(const Reader *reader, Slice text) {
    return (slice_is(text, "λ") || slice_is(text, "ε")) &&
           names_find(reader->file.alphabet, text.text, text.length) == NO_INDEX;
}

static bool add_transition(Reader *reader, State source, State target) {
    Slice text = slice_of(reader->item->parts[JFLAP_TEXT] ? reader->item->parts[JFLAP_TEXT] : "");
    int32_t first = 0;
    int32_t last = 0;
    bool is_plain = false;
    if (!reader->file.is_version_8 && parse_range(text, &first, &last, &is_plain)) {
        if (!is_plain)
            warn_once(reader, text,
                      "as one range, from the first to the third character after the bracket; give each "
                      "range an arc, as in [a-z]");
        return add_range(reader, source, first, last, target);
    }
    if (reader->file.is_version_8 && is_empty_word_sign(reader, text))
        return add_arc(reader, source, slice_of(""), target);
    if (!reader->file.is_version_8 && slice_has(text, '['))
        warn(reader->context,
             "%s:%zu: the bracket in %s is read as a symbol, but JFLAP fails on it; it needs [[-[]",
             reader->lines->name, reader->item->line_number, slice_brief(text).text);
    else if (jflap_symbol_length(&reader->file, text) < text.length &&
             strpbrk(text.text, spaces_separate(reader) ? ",|[" : ", |"))
        warn_once(reader, text,
                  "as a sequence, one character after another; a choice needs an arc for each symbol");
    else if (slice_is(text, "λ") || slice_is(text, "ε"))
        warn_once(reader, text, "as a symbol; an ε-transition reads nothing");
    return add_sequence(reader, source, text, target);
}

static bool add_item(Reader *reader) {
    State state = 0;
    State target = 0;
    switch (reader->item->kind) {
    case JFLAP_START:
        return reader->item->parts[JFLAP_ID] == NULL ||
               (find_state(reader, JFLAP_ID, &state) &&
                builder_add_start(reader->context, &reader->builder, state, number_integer(1)));
    case JFLAP_FINAL:
        return find_state(reader, JFLAP_ID, &state) &&
               builder_add_final(reader->context, &reader->builder, state, number_integer(1));
    case JFLAP_TRANSITION:
        return find_state(reader, JFLAP_ID, &state) && find_state(reader, JFLAP_TARGET, &target) &&
               add_transition(reader, state, target);
    default: return true;
    }
}

static Automaton *read_automaton(Reader *reader) {
    Context *context = reader->context;
    const JflapItem *items = reader->file.items.items;
    // The states come first, wherever the file has them.
    for (int pass = 0; pass < 2; pass++) {
        for (size_t i = 0; i < reader->file.items.count; i++) {
            reader->item = &items[i];
            if (pass == 0 ? items[i].kind == JFLAP_STATE && !add_state(reader) : !add_item(reader)) {
                line_reader_prefix_error(context, reader->lines, items[i].line_number);
                return NULL;
            }
        }
    }
    if (reader->builder.starts.ends.count == 0) {
        fail(context, "%s: no state is initial", reader->lines->name);
        hint(context, "in JFLAP, right-click a state and tick Initial");
        return NULL;
    }
    SCOPED(Names) *alphabet = builder_sort_alphabet(context, &reader->builder, reader->alphabet);
    return alphabet ? builder_finish(context, &reader->builder, alphabet) : NULL;
}

// Appends a symbol of the expression as ours spells it: in quotes, where nothing has a meaning.
static void translate_symbol(Reader *reader, Slice symbol, Text *out) {
    bool is_declared = names_find(reader->file.alphabet, symbol.text, symbol.length) != NO_INDEX;
    if (is_empty_word_sign(reader, symbol) || (!is_declared && slice_is(symbol, "!"))) {
        text_append(out, "()");
        return;
    }
    if (!is_declared && (slice_is(symbol, "∅") || slice_is(symbol, "Ø") ||
                         slice_is(slice_of(reader->item->parts[JFLAP_TEXT]), "ø"))) {
        text_append(out, "∅");
        return;
    }
    if (symbol.length == 1 && strchr(" |?[{^,", symbol.text[0]))
        warn_once(reader, symbol, "as a symbol; the operators are + for union, * and brackets");
    text_append_char(out, '"');
    for (size_t i = 0; i < symbol.length; i++)
        text_printf(out, "%s%c", strchr("\"\\", symbol.text[i]) ? "\\" : "", symbol.text[i]);
    text_append_char(out, '"');
}

static bool translate_expression(Reader *reader, Text *out) {
    const Slice whole = slice_of(reader->item->parts[JFLAP_TEXT]);
    size_t open = 0;
    int before = '('; // The last operator, or 0 after a symbol.
    for (Slice rest = whole; rest.length > 0;) {
        Slice symbol = {rest.text, jflap_symbol_length(&reader->file, rest)};
        rest = slice_after(rest, symbol.length);
        int operation = symbol.length == 1 && strchr("()+*", symbol.text[0]) ? symbol.text[0] : '\0';
        if (slice_is(symbol, " ") && spaces_separate(reader))
            continue;
        if (operation == ')' && open == 0)
            return fail(reader->context, "in the expression %s, a `)` closes nothing",
                        slice_brief(whole).text);
        if (operation && operation != '(' && (before == '(' || before == '+'))
            return fail(reader->context, "in the expression %s, `%c` follows nothing",
                        slice_brief(whole).text, operation);
        open += (size_t)((operation == '(') - (operation == ')'));
        if (operation == '\0')
            translate_symbol(reader, symbol, out);
        else if (operation != '*' || before != '*')
            text_append_char(out, (char)(operation == '+' ? '|' : operation));
        before = operation;
    }
    if (open > 0 || before == '+')
        return fail(reader->context, "the expression %s is unfinished", slice_brief(whole).text) ||
               hint(reader->context,
                    open > 0 ? "close each bracket" : "in JFLAP + is union, and aa* is one or more a");
    text_append(out, out->length == 0 ? "()" : "");
    return text_check(reader->context, out);
}

static Automaton *read_expression(Reader *reader) {
    const JflapFile *file = &reader->file;
    if (file->items.count != 1 || file->items.items[0].kind != JFLAP_EXPRESSION) {
        fail(reader->context, "%s: the file has no <expression>", reader->lines->name);
        return NULL;
    }
    reader->item = file->items.items;
    SCOPED(Text) text = {0};
    Automaton *automaton = translate_expression(reader, &text)
                               ? automaton_from_regex(reader->context, text.bytes, text.length, NULL)
                               : NULL;
    if (automaton == NULL)
        line_reader_prefix_error(reader->context, reader->lines, reader->item->line_number);
    return automaton;
}

Automaton *read_jflap(Context *context, LineReader *lines) {
    SCOPED(Reader) reader = {context, lines};
    if (!jflap_file_parse(context, lines, &reader.file))
        return NULL;
    if (reader.file.is_expression)
        return read_expression(&reader);
    reader.builder.state_names = names_create(context);
    reader.alphabet = names_copy(context, reader.file.alphabet);
    return reader.builder.state_names && reader.alphabet ? read_automaton(&reader) : NULL;
}
