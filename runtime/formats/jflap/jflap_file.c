#include "runtime/formats/jflap/jflap_file.h"

#include "runtime/base/unicode.h"
#include "runtime/formats/xml.h"
#include "runtime/model/word.h"

typedef struct {
    JflapFile *file;
    bool has_type;
    // JFLAP 8 repeats <state> and <from> where it lists positions, so only its definition is read.
    size_t definition_depth, item_depth; // One more than that of the open element, or 0.
    JflapKind section;                   // What a <state> is in the open <structure>.
    JflapPart end;                       // What an <id> gives.
    Text normalized;
} Parser;

void jflap_file_clear(JflapFile *file) {
    names_release(file->alphabet);
    release(file->items.items);
    arena_clear(&file->texts);
    *file = (JflapFile){0};
}

size_t jflap_symbol_length(const JflapFile *file, Slice text) {
    size_t character = unicode_grapheme_length(text.text, text.length);
    size_t length = file->alphabet->longest < text.length ? file->alphabet->longest : text.length;
    while (length > character && names_find(file->alphabet, text.text, length) == NO_INDEX)
        length--;
    return length > character ? length : character;
}

static bool read_type(XmlReader *xml, Slice type) {
    static const char *const others[][2] = {{"pda", "a pushdown automaton"},
                                            {"turing", "a Turing machine"},
                                            {"block_tm", "a Turing machine"},
                                            {"grammar", "a grammar"},
                                            {"mealy", "a Mealy machine"},
                                            {"moore", "a Moore machine"},
                                            {"lsystem", "an L-system"},
                                            {"regular pumping", "a pumping lemma game"},
                                            {"context-free pumping", "a pumping lemma game"}};
    Parser *parser = xml->data;
    parser->has_type = true;
    parser->file->is_expression = slice_is_like(type, "re") || slice_is_like(type, "regex");
    if (parser->file->is_expression || slice_is_like(type, "fa") || slice_is_like(type, "fsa"))
        return true;
    const char *sort = "another structure";
    for (size_t i = 0; i < COUNT_OF(others); i++)
        sort = slice_starts_with(type, others[i][0]) ? others[i][1] : sort;
    return fail(
        xml->context,
        "this JFLAP file has the type %s, %s; only a finite automaton or a regular expression can be read",
        slice_brief(type).text, sort);
}

static bool add_item(XmlReader *xml, JflapKind kind) {
    Parser *parser = xml->data;
    return vector_push(xml->context, &parser->file->items, (JflapItem){kind, .line_number = xml_line(xml)});
}

static bool open_item(XmlReader *xml, JflapKind kind) {
    Parser *parser = xml->data;
    parser->item_depth = xml->depth + 1;
    parser->end = JFLAP_ID;
    return add_item(xml, kind);
}

static JflapItem *last_item(const Parser *parser) {
    return &parser->file->items.items[parser->file->items.count - 1];
}

// A space may be what an arc reads, but the indentation of a formatter is not.
static bool normalize(XmlReader *xml, Slice text, bool keeps_spaces) {
    Parser *parser = xml->data;
    text = keeps_spaces && !slice_has(text, '\n') ? text : slice_trim(text);
    text_truncate(&parser->normalized, 0);
    return unicode_append_normalized(xml->context, &parser->normalized, text.text, text.length);
}

static bool set_part(XmlReader *xml, JflapPart part, const char *name, Slice text) {
    Parser *parser = xml->data;
    const char **place = &last_item(parser)->parts[part];
    if (*place)
        return fail(xml->context, "<%s> is given twice", name);
    if (normalize(xml, text, part == JFLAP_TEXT))
        *place = arena_copy_text(xml->context, &parser->file->texts, text_string(&parser->normalized),
                                 parser->normalized.length);
    return *place != NULL;
}

static bool start_structure(XmlReader *xml, const char **attributes) {
    Parser *parser = xml->data;
    const char *type = xml_attribute(attributes, "type");
    if (type == NULL)
        return true;
    parser->file->is_version_8 = true;
    if (parser->definition_depth > 0) {
        parser->section = strcmp(type, "start_state") == 0    ? JFLAP_START
                          : strcmp(type, "final_states") == 0 ? JFLAP_FINAL
                                                              : JFLAP_STATE;
        return true;
    }
    if (strstr(type, "_panel") || strstr(type, "_graph") || strstr(type, "_map"))
        return true;
    if (parser->has_type)
        return fail(xml->context,
                    "a second structure starts here, and several automata in one file cannot be read");
    parser->definition_depth = xml->depth + 1;
    return read_type(xml, slice_of(type));
}

static bool start_state(XmlReader *xml, const char **attributes) {
    const char *id = xml_attribute(attributes, "id");
    const char *name = xml_attribute(attributes, "name");
    return open_item(xml, ((Parser *)xml->data)->section) &&
           (!id || set_part(xml, JFLAP_ID, "id", slice_of(id))) &&
           (!name || set_part(xml, JFLAP_TEXT, "name", slice_of(name)));
}

static bool start_element(XmlReader *xml, const char *name, const char **attributes) {
    Parser *parser = xml->data;
    if (strcmp(name, "structure") == 0)
        return start_structure(xml, attributes);
    if (xml->depth == 0)
        return fail(xml->context, "this is XML, but not JFLAP's: it starts with <%s>, not <structure>", name);
    if (parser->file->is_version_8 && parser->definition_depth == 0)
        return true;
    if (strcmp(name, "block") == 0)
        return fail(xml->context, "JFLAP's building blocks cannot be read");
    if (parser->item_depth == 0 && strcmp(name, "state") == 0)
        return start_state(xml, attributes);
    if (strcmp(name, "transition") == 0 || strcmp(name, "fsa_trans") == 0)
        return open_item(xml, JFLAP_TRANSITION);
    if (parser->item_depth == 0)
        return true;
    if (strcmp(name, "from") == 0 || strcmp(name, "to") == 0)
        parser->end = name[0] == 'f' ? JFLAP_ID : JFLAP_TARGET;
    if (last_item(parser)->kind == JFLAP_TRANSITION ||
        (strcmp(name, "initial") != 0 && strcmp(name, "final") != 0))
        return true;
    const char *id = last_item(parser)->parts[JFLAP_ID];
    if (!add_item(xml, name[0] == 'i' ? JFLAP_START : JFLAP_FINAL))
        return false;
    last_item(parser)->parts[JFLAP_ID] = id;
    return true;
}

static bool end_in_item(XmlReader *xml, const char *name, Slice text) {
    Parser *parser = xml->data;
    bool is_transition = last_item(parser)->kind == JFLAP_TRANSITION;
    if (parser->file->is_version_8 ? strcmp(name, "id") == 0
                                   : is_transition && (strcmp(name, "from") == 0 || strcmp(name, "to") == 0))
        return set_part(xml, parser->end, name, text);
    const char *text_name = parser->file->is_version_8 ? (is_transition ? "input" : "name") : "read";
    return strcmp(name, text_name) != 0 || set_part(xml, JFLAP_TEXT, name, text);
}

static bool end_element(XmlReader *xml, const char *name, Slice text) {
    static const char *const expressions[] = {"expression", "exp", "value", NULL};
    Parser *parser = xml->data;
    JflapFile *file = parser->file;
    if (parser->item_depth == xml->depth + 1)
        parser->item_depth = 0;
    if (parser->definition_depth == xml->depth + 1)
        parser->definition_depth = 0;
    if (parser->item_depth > 0)
        return end_in_item(xml, name, text);
    if (file->is_version_8 && parser->definition_depth == 0)
        return true;
    if (!file->is_version_8 && xml->depth == 1 && strcmp(name, "type") == 0)
        return read_type(xml, slice_trim(text));
    if (file->is_version_8 && strcmp(name, "symbol") == 0)
        return normalize(xml, text, true) &&
               check_symbol_text(xml->context, parser->normalized.bytes, parser->normalized.length) &&
               names_add(xml->context, file->alphabet, parser->normalized.bytes, parser->normalized.length) !=
                   NO_INDEX;
    // An <exp> may only wrap the element that holds the text.
    bool is_wrapper = file->items.count > 0 && last_item(parser)->kind == JFLAP_EXPRESSION;
    return is_wrapper || !slice_is_among(slice_of(name), expressions) ||
           (add_item(xml, JFLAP_EXPRESSION) && set_part(xml, JFLAP_TEXT, name, text));
}

bool jflap_file_parse(Context *context, LineReader *lines, JflapFile *file) {
    Parser parser = {file};
    XmlReader xml = {context, lines, &parser, start_element, end_element};
    file->alphabet = names_create(context);
    bool parsed = file->alphabet && xml_parse(&xml);
    text_clear(&parser.normalized);
    return parsed &&
           (parser.has_type || fail(context, "the file has no <type>") || blame_file(context, lines));
}
