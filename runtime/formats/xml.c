#include "runtime/formats/xml.h"

#include <expat.h>

// Before 2.6, expat reads an unfinished tag again with each chunk, so the gap between two tags has a limit.
enum { CHUNK_SIZE = 1 << 16, LONGEST_GAP = 1 << 20, LONGEST_ENTITY = 64 };

size_t xml_line(const XmlReader *xml) {
    return xml->skipped_lines + XML_GetCurrentLineNumber(xml->parser);
}

const char *xml_attribute(const char **attributes, const char *name) {
    for (; *attributes; attributes += 2)
        if (strcmp(attributes[0], name) == 0)
            return attributes[1];
    return NULL;
}

Slice xml_local_name(Slice name) {
    const char *colon = memchr(name.text, ':', name.length);
    return colon ? slice_after(name, (size_t)(colon + 1 - name.text)) : name;
}

Slice xml_root(const LineReader *lines) {
    const char *tag = slice_trim(slice_of_text(&lines->text)).text;
    while (tag && tag[0] == '<' && (tag[1] == '?' || tag[1] == '!')) {
        const char *end = strncmp(tag, "<!--", strlen("<!--")) == 0 ? strstr(tag, "-->") : tag + 1;
        tag = end ? strchr(end, '<') : NULL;
    }
    return tag && tag[0] == '<' ? xml_local_name((Slice){tag + 1, strcspn(tag + 1, " \t\n/>")})
                                : slice_of("");
}

static void stop(XmlReader *xml) {
    blame_line_number(xml->context, xml->lines, xml_line(xml));
    XML_StopParser(xml->parser, XML_FALSE);
}

static void on_start(void *data, const char *name, const char **attributes) {
    XmlReader *xml = data;
    text_truncate(&xml->characters, 0);
    xml->gap = 0;
    if (!context_failed(xml->context) && !(keep_going(xml->context) && xml->start(xml, name, attributes)))
        stop(xml);
    xml->depth++;
}

static void on_end(void *data, const char *name) {
    XmlReader *xml = data;
    xml->depth--;
    if (!context_failed(xml->context) &&
        !(text_check(xml->context, &xml->characters) && xml->end(xml, name, slice_of_text(&xml->characters))))
        stop(xml);
}

static void on_characters(void *data, const char *text, int length) {
    text_append_bytes(&((XmlReader *)data)->characters, text, (size_t)length);
}

// An entity from outside the file would be left out without a word, and so change the text.
static void refuse_entity(void *data, const char *name, int is_parameter) {
    XmlReader *xml = data;
    (void)is_parameter;
    if (context_failed(xml->context))
        return;
    fail(xml->context, "the XML entity %s is not a short piece of plain text from this file",
         slice_brief(slice_of(name)).text);
    hint(xml->context, "write out what it stands for");
    stop(xml);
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

static bool fail_to_parse(const XmlReader *xml) {
    if (context_failed(xml->context))
        return false;
    enum XML_Error code = XML_GetErrorCode(xml->parser);
    if (code == XML_ERROR_NO_MEMORY)
        fail_out_of_memory(xml->context);
    else if (code == XML_ERROR_NO_ELEMENTS || code == XML_ERROR_UNCLOSED_TOKEN)
        fail(xml->context, "the XML ends too early, so the file may be cut off");
    else
        fail(xml->context, "the XML is not valid: %s", XML_ErrorString(code));
    return blame_line_number(xml->context, xml->lines, xml_line(xml));
}

static bool parse_chunks(XmlReader *xml) {
    Slice rest = slice_trim(slice_of_text(&xml->lines->text));
    xml->skipped_lines = line_reader_line_at(xml->lines, rest.text) - 1;
    do {
        size_t size = rest.length < CHUNK_SIZE ? rest.length : CHUNK_SIZE;
        if (xml->gap > LONGEST_GAP)
            return fail(xml->context, "this XML has a tag or a text of more than a megabyte") ||
                   blame_line_number(xml->context, xml->lines, xml_line(xml));
        xml->gap += size;
        if (!keep_going(xml->context) ||
            XML_Parse(xml->parser, rest.text, (int)size, size == rest.length) != XML_STATUS_OK)
            return fail_to_parse(xml);
        rest = slice_after(rest, size);
    } while (rest.length > 0);
    return true;
}

// The text is UTF-8 by now, whatever it declares.
bool xml_parse(XmlReader *xml) {
    static const XML_Memory_Handling_Suite counted = {allocate_for_parser, resize_for_parser, release};
    xml->parser = XML_ParserCreate_MM("UTF-8", &counted, NULL);
    if (xml->parser == NULL)
        return fail_out_of_memory(xml->context);
    XML_SetUserData(xml->parser, xml);
    XML_SetElementHandler(xml->parser, on_start, on_end);
    XML_SetCharacterDataHandler(xml->parser, on_characters);
    XML_SetEntityDeclHandler(xml->parser, on_entity);
    XML_SetSkippedEntityHandler(xml->parser, refuse_entity);
    bool parsed = parse_chunks(xml);
    XML_ParserFree(TAKE(xml->parser));
    text_clear(&xml->characters);
    return parsed;
}
