#include "runtime/formats/rows/xes.h"

#include "runtime/formats/xml.h"

// Attributes nest, and the log, its globals and its traces have them too, so only the depth tells them apart.
enum { DEPTH_LOG, DEPTH_TRACE, DEPTH_EVENT, DEPTH_ATTRIBUTE };

typedef struct {
    SampleBuilder *builder;
    const char *key;
    bool in_trace, in_event, has_symbol;
} Log;

static bool is_element(const char *name, const char *wanted) {
    return slice_is(xml_local_name(slice_of(name)), wanted);
}

static bool read_attribute(Context *context, Log *log, const char **attributes) {
    const char *key = xml_attribute(attributes, "key");
    if (key == NULL || strcmp(key, log->key) != 0)
        return true;
    const char *value = xml_attribute(attributes, "value");
    if (log->has_symbol || value == NULL || value[0] == '\0')
        return fail(context, "this event has %s %s", log->has_symbol ? "a second" : "an empty",
                    slice_brief(slice_of(key)).text);
    log->has_symbol = true;
    return sample_builder_add_symbol(context, log->builder, value, strlen(value));
}

static bool start_element(XmlReader *xml, const char *name, const char **attributes) {
    Log *log = xml->data;
    if (xml->depth == DEPTH_LOG)
        return is_element(name, "log") ||
               fail(xml->context, "this is XML, but not XES: it starts with <%s>, not <log>", name);
    if (log->in_event)
        return xml->depth > DEPTH_ATTRIBUTE || read_attribute(xml->context, log, attributes);
    if (is_element(name, "event")) {
        log->in_event = true;
        log->has_symbol = false;
        return (log->in_trace && xml->depth == DEPTH_EVENT) ||
               fail(xml->context, "this event is in no trace");
    }
    log->in_trace |= xml->depth == DEPTH_TRACE && is_element(name, "trace");
    return true;
}

static bool end_element(XmlReader *xml, const char *name, Slice text) {
    (void)name, (void)text;
    Log *log = xml->data;
    if (xml->depth == DEPTH_EVENT && log->in_event) {
        log->in_event = false;
        return log->has_symbol ||
               fail(xml->context, "this event has no %s", slice_brief(slice_of(log->key)).text) ||
               hint(xml->context, "word: names the attribute that is an event's symbol");
    }
    if (xml->depth != DEPTH_TRACE || !log->in_trace)
        return true;
    log->in_trace = false;
    return sample_builder_end_row(xml->context, log->builder, number_integer(1), NULL);
}

Sample *read_xes(Context *context, LineReader *lines, const RowOptions *options) {
    const ColumnChoice *choice = &options->columns[ROLE_WORD];
    if (choice->number > 0) {
        fail(context, "for XES, word: takes the key of an attribute, such as \"org:resource\"");
        return NULL;
    }
    SCOPED(SampleBuilder) builder = {0};
    Log log = {&builder, choice->name ? choice->name : "concept:name"};
    if (!xml_parse(&(XmlReader){context, lines, &log, start_element, end_element}))
        return NULL;
    if (sample_builder_row_count(&builder) == 0)
        warn(context, "%s has no traces", lines->name);
    return sample_builder_finish(context, &builder);
}
