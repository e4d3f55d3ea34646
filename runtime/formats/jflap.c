#include "runtime/formats/jflap.h"

#include <expat.h>

#include "runtime/base/arena.h"
#include "runtime/base/unicode.h"
#include "runtime/model/builder.h"

// Before 2.6, expat reads an unfinished tag again with each chunk, so the gap between two tags has a limit.
enum { CHUNK_SIZE = 1 << 16, LONGEST_GAP = 1 << 20, LONGEST_ENTITY = 64 };

typedef enum { PART_FROM, PART_TO, PART_READ, PART_TOTAL } Part;

static const char *const part_names[PART_TOTAL] = {"from", "to", "read"};

typedef struct {
    const char *parts[PART_TOTAL];
    size_t line_number;
} Transition;

typedef struct {
    Context *context;
    LineReader *lines;
    XML_Parser parser;
    size_t skipped_lines, depth;
    size_t gap;      // The bytes of the chunks since the last in which a tag started.
    Text characters; // Of the innermost element.
    bool has_type, in_state, in_transition, warned;

    KeyTable ids; // In the order of the states.
    Builder builder;
    Names *alphabet;
    // Transitions wait until every state is known.
    VECTOR(Transition) transitions;
    Arena texts;
} Reader;

static void reader_clear(Reader *reader) {
    if (reader->parser)
        XML_ParserFree(reader->parser);
    text_clear(&reader->characters);
    key_table_clear(&reader->ids);
    builder_clear(&reader->builder);
    names_release(reader->alphabet);
    release(reader->transitions.items);
    arena_clear(&reader->texts);
}

DEFINE_SCOPED_VALUE(Reader, reader_clear)

static size_t current_line(const Reader *reader) {
    return reader->skipped_lines + XML_GetCurrentLineNumber(reader->parser);
}

static const char *find_attribute(const char **attributes, const char *name) {
    for (; *attributes; attributes += 2)
        if (strcmp(attributes[0], name) == 0)
            return attributes[1];
    return NULL;
}

static bool start_state(Reader *reader, const char **attributes) {
    Context *context = reader->context;
    if (find_attribute(attributes, "id") == NULL)
        return fail(context, "this state has no id");
    Slice id = slice_trim(slice_of(find_attribute(attributes, "id")));
    uint32_t count = reader->ids.count;
    if (key_table_add(context, &reader->ids, id.text, id.length) != count)
        return fail(context, "two states have the id %s", slice_brief(id).text);
    const char *given = find_attribute(attributes, "name");
    SCOPED(Text) name = {0};
    if (given == NULL)
        text_printf(&name, "q%.*s", (int)id.length, id.text);
    reader->in_state = true;
    return (given == NULL || unicode_append_normalized(context, &name, given, strlen(given))) &&
           check_state_count(context, reader->ids.count, "the automaton") &&
           names_add_unique(context, reader->builder.state_names, text_string(&name)) != NO_INDEX;
}

static bool start_element(Reader *reader, const char *name, const char **attributes) {
    Context *context = reader->context;
    if (reader->depth++ == 0 && strcmp(name, "structure") != 0)
        return fail(context, "this is XML, but not JFLAP's: it starts with <%s>, not <structure>", name);
    if (strcmp(name, "block") == 0)
        return fail(context, "JFLAP's building blocks cannot be read");
    if (strcmp(name, "state") == 0)
        return start_state(reader, attributes);
    if (strcmp(name, "transition") == 0) {
        reader->in_transition = true;
        return vector_push(context, &reader->transitions, (Transition){.line_number = current_line(reader)});
    }
    if (reader->in_state && strcmp(name, "initial") == 0)
        return builder_add_start(context, &reader->builder, reader->ids.count - 1, number_integer(1));
    if (reader->in_state && strcmp(name, "final") == 0)
        return builder_add_final(context, &reader->builder, reader->ids.count - 1, number_integer(1));
    return true;
}

// A space may be what an arc reads, but the indentation of a formatter is not.
static bool end_part(Reader *reader, Part part) {
    Slice text = slice_of_text(&reader->characters);
    if (part != PART_READ || slice_has(text, '\n'))
        text = slice_trim(text);
    const char **place = &reader->transitions.items[reader->transitions.count - 1].parts[part];
    if (*place)
        return fail(reader->context, "this transition has <%s> twice", part_names[part]);
    *place = arena_copy_text(reader->context, &reader->texts, text.text, text.length);
    return *place != NULL;
}

static bool end_element(Reader *reader, const char *name) {
    reader->depth--;
    reader->in_state &= strcmp(name, "state") != 0;
    reader->in_transition &= strcmp(name, "transition") != 0;
    for (Part part = 0; reader->in_transition && part < PART_TOTAL; part++)
        if (strcmp(name, part_names[part]) == 0)
            return end_part(reader, part);
    if (reader->depth != 1 || strcmp(name, "type") != 0)
        return true;
    Slice type = slice_trim(slice_of_text(&reader->characters));
    reader->has_type = true;
    return slice_is_like(type, "fa") ||
           fail(reader->context,
                "this JFLAP file has the type %s, and only a finite automaton, \"fa\", can be read",
                slice_brief(type).text);
}

static void stop(Reader *reader) {
    blame_line_number(reader->context, reader->lines, current_line(reader));
    XML_StopParser(reader->parser, XML_FALSE);
}

static void on_start(void *data, const char *name, const char **attributes) {
    Reader *reader = data;
    text_truncate(&reader->characters, 0);
    reader->gap = 0;
    if (!context_failed(reader->context) &&
        !(keep_going(reader->context) && start_element(reader, name, attributes)))
        stop(reader);
}

static void on_end(void *data, const char *name) {
    Reader *reader = data;
    if (!context_failed(reader->context) &&
        !(text_check(reader->context, &reader->characters) && end_element(reader, name)))
        stop(reader);
}

static void on_characters(void *data, const char *text, int length) {
    text_append_bytes(&((Reader *)data)->characters, text, (size_t)length);
}

// An entity from outside the file would be left out without a word, and change what an arc reads.
static void refuse_entity(void *data, const char *name, int is_parameter) {
    Reader *reader = data;
    (void)is_parameter;
    if (context_failed(reader->context))
        return;
    fail(reader->context, "the XML entity %s is not a short piece of plain text from this file",
         slice_brief(slice_of(name)).text);
    hint(reader->context, "write out what it stands for, as JFLAP does");
    stop(reader);
}

// Entities within entities can multiply the text, and a long chain overflows the stack of expat before 2.7.
static void on_entity(void *data, const char *name, int is_parameter, const char *value, int length,
                      const char *base, const char *system, const char *public_id, const char *notation) {
    (void)base, (void)system, (void)public_id, (void)notation;
    if (value == NULL || is_parameter || length > LONGEST_ENTITY || memchr(value, '&', (size_t)length))
        refuse_entity(data, name, is_parameter);
}

static void *resize_for_parser(void *block, size_t size) {
    return reallocate(NULL, block, size, 1);
}

static void *allocate_for_parser(size_t size) {
    return resize_for_parser(NULL, size);
}

static bool fail_to_parse(const Reader *reader) {
    if (context_failed(reader->context))
        return false;
    enum XML_Error code = XML_GetErrorCode(reader->parser);
    if (code == XML_ERROR_NO_MEMORY)
        fail_out_of_memory(reader->context);
    else if (code == XML_ERROR_NO_ELEMENTS || code == XML_ERROR_UNCLOSED_TOKEN)
        fail(reader->context, "the XML ends too early, so the file may be cut off");
    else
        fail(reader->context, "the XML is not valid: %s", XML_ErrorString(code));
    return blame_line_number(reader->context, reader->lines, current_line(reader));
}

// The text is UTF-8 by now, whatever it declares.
static bool parse_document(Reader *reader) {
    static const XML_Memory_Handling_Suite counted = {allocate_for_parser, resize_for_parser, release};
    reader->parser = XML_ParserCreate_MM("UTF-8", &counted, NULL);
    if (reader->parser == NULL)
        return fail_out_of_memory(reader->context);
    XML_SetUserData(reader->parser, reader);
    XML_SetElementHandler(reader->parser, on_start, on_end);
    XML_SetCharacterDataHandler(reader->parser, on_characters);
    XML_SetEntityDeclHandler(reader->parser, on_entity);
    XML_SetSkippedEntityHandler(reader->parser, refuse_entity);
    Slice rest = slice_trim(slice_of_text(&reader->lines->text));
    reader->skipped_lines = line_reader_line_at(reader->lines, rest.text) - 1;
    do {
        size_t size = rest.length < CHUNK_SIZE ? rest.length : CHUNK_SIZE;
        if (reader->gap > LONGEST_GAP)
            return fail(reader->context, "this XML has a tag or a text of more than a megabyte") ||
                   blame_line_number(reader->context, reader->lines, current_line(reader));
        reader->gap += size;
        if (!keep_going(reader->context) ||
            XML_Parse(reader->parser, rest.text, (int)size, size == rest.length) != XML_STATUS_OK)
            return fail_to_parse(reader);
        rest = slice_after(rest, size);
    } while (rest.length > 0);
    return true;
}

static bool find_state(const Reader *reader, const Transition *transition, Part part, State *state) {
    const char *id = transition->parts[part];
    if (id == NULL)
        return fail(reader->context, "this transition has no <%s>", part_names[part]);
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

static bool parse_range(Slice text, int32_t *first, int32_t *last) {
    if (!slice_starts_with(text, "["))
        return false;
    text = slice_after(text, 1 + unicode_decode(text.text + 1, text.length - 1, first));
    if (!slice_starts_with(text, "-"))
        return false;
    return slice_is(slice_after(text, 1 + unicode_decode(text.text + 1, text.length - 1, last)), "]");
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

static bool add_sequence(Reader *reader, State source, Slice text, State target) {
    Names *names = reader->builder.state_names;
    SCOPED(Text) name = {0};
    State origin = source;
    for (size_t step = 1;; step++) {
        size_t size = unicode_grapheme_length(text.text, text.length);
        if (size == text.length)
            return add_arc(reader, source, text, target);
        text_truncate(&name, 0);
        text_printf(&name, "%.40s.%zu", names_text(names, origin), step);
        State middle = names_add_unique(reader->context, names, text_string(&name));
        if (middle == NO_INDEX || !add_arc(reader, source, (Slice){text.text, size}, middle))
            return false;
        source = middle;
        text = slice_after(text, size);
    }
}

static void warn_of_slip(Reader *reader, const Transition *transition, Slice text) {
    bool is_list = text.length > 1 && (slice_has(text, ',') || slice_has(text, ' ') || slice_has(text, '|'));
    if (reader->warned || !(is_list || slice_is(text, "λ") || slice_is(text, "ε")))
        return;
    warn(reader->context, "%s:%zu: as in JFLAP, this arc reads %s %s", reader->lines->name,
         transition->line_number, slice_brief(text).text,
         is_list ? "as a sequence, one character after another; a choice needs an arc for each symbol"
                 : "as a symbol; an empty move reads nothing");
    reader->warned = true;
}

static bool add_transition(Reader *reader, const Transition *transition) {
    State source = 0;
    State target = 0;
    const char *read = transition->parts[PART_READ] ? transition->parts[PART_READ] : "";
    SCOPED(Text) text = {0};
    if (!find_state(reader, transition, PART_FROM, &source) ||
        !find_state(reader, transition, PART_TO, &target) ||
        !unicode_append_normalized(reader->context, &text, read, strlen(read)))
        return false;
    int32_t first = 0;
    int32_t last = 0;
    if (parse_range(slice_of_text(&text), &first, &last))
        return add_range(reader, source, first, last, target);
    warn_of_slip(reader, transition, slice_of_text(&text));
    return add_sequence(reader, source, slice_of_text(&text), target);
}

static bool add_transitions(Reader *reader) {
    Context *context = reader->context;
    if (!reader->has_type || reader->builder.starts.ends.count == 0) {
        fail(context, reader->has_type ? "no state is initial" : "the file has no <type>");
        blame_file(context, reader->lines);
        return reader->has_type && hint(context, "in JFLAP, right-click a state and tick Initial");
    }
    for (size_t i = 0; i < reader->transitions.count; i++)
        if (!add_transition(reader, &reader->transitions.items[i]))
            return blame_line_number(context, reader->lines, reader->transitions.items[i].line_number);
    return true;
}

Automaton *read_jflap(Context *context, LineReader *lines) {
    SCOPED(Reader) reader = {context, lines};
    reader.builder.state_names = names_create(context);
    reader.alphabet = names_create(context);
    if (!reader.builder.state_names || !reader.alphabet || !parse_document(&reader) ||
        !add_transitions(&reader))
        return NULL;
    SCOPED(Names) *alphabet = builder_sort_alphabet(context, &reader.builder, reader.alphabet);
    return alphabet ? builder_finish(context, &reader.builder, alphabet) : NULL;
}
