#include "lang/builtins/machine_files.h"

#include "lang/eval/library.h"
#include "runtime/base/unicode.h"
#include "runtime/formats/dot_lexer.h"
#include "runtime/formats/pictures/dot.h"
#include "runtime/formats/xml.h"

enum { MAX_XML_DEPTH = 100 };

static Value normalized_value(Context *context, Slice text) {
    SCOPED(Text) normalized = {0};
    return unicode_append_normalized(context, &normalized, text.text, text.length)
               ? text_value(context, &normalized)
               : FAILED;
}

Value call_reader(Interpreter *interpreter, const LineReader *lines, const char *reader, Value parts) {
    Context *context = interpreter->context;
    SCOPED(Value) name = string_value(context, lines->name);
    if (context_failed(context))
        return FAILED;
    Value machine = library_call(interpreter, reader, (Value[]){name, parts}, 2);
    if (is_failed(machine) && !slice_starts_with(slice_of(context->error.message), lines->name))
        line_reader_prefix_error(context, lines, 0);
    return machine;
}

// An element is a map of its `name`, `line`, `children` and `text`, and of its attributes with @ in front.
typedef struct {
    Value blank; // Each starts as a copy of this, to share its keys and what stays empty.
    Value open[MAX_XML_DEPTH];
} Elements;

static bool set_member(Context *context, Value element, const char *key, Value owned) {
    value_replace(map_find(element.map, key, strlen(key)), owned);
    return !context_failed(context);
}

static bool open_element(XmlReader *xml, const char *name, const char **attributes) {
    Context *context = xml->context;
    Elements *elements = xml->data;
    if (xml->depth == MAX_XML_DEPTH)
        return fail(context, "elements may be nested at most %d deep", MAX_XML_DEPTH);
    Value *element = &elements->open[xml->depth];
    value_replace(element, value_copy(elements->blank));
    if (!make_unique(context, element) || !set_member(context, *element, "name", string_value(context, name)))
        return false;
    set_member(context, *element, "line", integer_value((int64_t)xml_line(xml)));
    for (; *attributes; attributes += 2) {
        SCOPED(Text) key = {0};
        text_printf(&key, "@%s", attributes[0]);
        map_put_value(context, element, text_value(context, &key),
                      normalized_value(context, slice_of(attributes[1])));
    }
    return !context_failed(context);
}

static bool close_element(XmlReader *xml, const char *name, Slice text) {
    (void)name;
    Value *element = &((Elements *)xml->data)->open[xml->depth];
    if (text.length > 0 && !set_member(xml->context, *element, "text", normalized_value(xml->context, text)))
        return false;
    return xml->depth == 0 ||
           list_extend(xml->context, map_find(element[-1].map, "children", strlen("children")), element, 1);
}

Value load_jflap_file(Interpreter *interpreter, LineReader *lines) {
    Context *context = interpreter->context;
    Elements elements = {map_value(context)};
    map_put(context, &elements.blank, "name", NIL);
    map_put(context, &elements.blank, "line", NIL);
    map_put(context, &elements.blank, "children", list_value(context));
    bool parsed = map_put(context, &elements.blank, "text", string_value(context, "")) &&
                  xml_parse(&(XmlReader){context, lines, &elements, open_element, close_element});
    Value acceptor = parsed ? call_reader(interpreter, lines, "_read_jflap", elements.open[0]) : FAILED;
    value_release(elements.blank);
    for (size_t depth = 0; depth < MAX_XML_DEPTH; depth++)
        value_release(elements.open[depth]);
    return acceptor;
}

static Value take_shown_text(Context *context, DotLexer *lexer) {
    SCOPED(Text) shown = {0};
    if (dot_lexer_take_name(lexer, &shown))
        return text_check(context, &shown) ? normalized_value(context, slice_of_text(&shown)) : FAILED;
    dot_lexer_advance(lexer);
    return NIL;
}

Value load_dot_file(Interpreter *interpreter, LineReader *lines) {
    Context *context = interpreter->context;
    Value marks = list_value(context);
    Value numbers = list_value(context);
    Value texts = list_value(context);
    DotLexer lexer = dot_lexer_start(lines);
    // The parser looks one token past the end.
    for (int ends = 0; ends < 2 && keep_going(context);) {
        ends += lexer.token.length == 0;
        list_add(context, &marks, string_value_sized(context, lexer.token.text, lexer.token.length));
        list_add(context, &numbers, integer_value((int64_t)lexer.line_number));
        if (!list_add(context, &texts, take_shown_text(context, &lexer)))
            break;
    }
    SCOPED(Value) tokens = map_value(context);
    map_put(context, &tokens, "marks", marks);
    map_put(context, &tokens, "lines", numbers);
    map_put(context, &tokens, "texts", texts);
    map_put(context, &tokens, "is_exact",
            boolean_value(strstr(text_string(&lines->text), "\n" DOT_IS_EXACT)));
    map_put(context, &tokens, "is_lossy",
            boolean_value(strstr(text_string(&lines->text), "\n" DOT_IS_LOSSY)));
    return call_reader(interpreter, lines, "_read_dot", tokens);
}
