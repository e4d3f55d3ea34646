// Reads XML with expat, an element at a time and with no tree, for the formats that are written in it.
#pragma once

#include "runtime/formats/line_reader.h"

typedef struct XmlReader XmlReader;

// Fill in the first five, and call xml_parse(). A handler that fails is blamed on the current line.
struct XmlReader {
    Context *context;
    LineReader *lines;
    void *data;
    // `attributes` has names and values in turn, and then NULL.
    bool (*start)(XmlReader *xml, const char *name, const char **attributes);
    // `text` is what stands between the last start tag and here.
    bool (*end)(XmlReader *xml, const char *name, Slice text);

    size_t depth; // How many elements are around the current one.

    struct XML_ParserStruct *parser;
    size_t skipped_lines;
    size_t gap; // The bytes of the chunks since the last in which a tag started.
    Text characters;
};

// In linear time. It leaves nothing to be cleared.
bool xml_parse(XmlReader *xml);

// For a handler.
size_t xml_line(const XmlReader *xml);

// NULL if it is not there.
const char *xml_attribute(const char **attributes, const char *name);

// Without the prefix of its namespace.
Slice xml_local_name(Slice name);

// The local name of the first element, found without parsing; empty unless the text starts with a tag.
Slice xml_root(const LineReader *lines);
