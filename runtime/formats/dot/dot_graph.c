#include "runtime/formats/dot/dot_graph.h"

#include <ctype.h>
#include <stdlib.h>

#include "runtime/base/unicode.h"

enum { MAX_NESTING = 100 };

// A name or numeral, a string with its quotes, an HTML string with its outer brackets, or punctuation.
// It is empty at the end of the file.
typedef struct {
    Slice token;
    size_t line_number;
} Lexer;

typedef struct {
    Context *context;
    DotGraph *graph;
    Lexer lexer;
    IndexVector mentions; // Every node, each time that it is named; a subgraph is a range of these.
    Text text;
} Parser;

typedef struct {
    DotAttributes node, edge, graph;
} Defaults;

static void parser_clear(Parser *parser) {
    release(parser->mentions.items);
    text_clear(&parser->text);
}

DEFINE_SCOPED_VALUE(Parser, parser_clear)

void dot_graph_clear(DotGraph *graph) {
    names_release(graph->ids);
    release(graph->nodes.items);
    release(graph->edges.items);
    arena_clear(&graph->texts);
    *graph = (DotGraph){0};
}

static const char *skip_comments(const char *next) {
    for (;;) {
        next += strspn(next, " \t\n");
        if (*next == '#' || strncmp(next, "//", 2) == 0)
            next = strchrnul(next, '\n');
        else if (strncmp(next, "/*", 2) == 0 && strstr(next + 2, "*/"))
            next = strstr(next + 2, "*/") + 2;
        else
            return next;
    }
}

static bool is_name_character(char character) {
    return (unsigned char)character > 127 || isalnum((unsigned char)character) || character == '_' ||
           character == '.';
}

// A string that is never closed ends the file.
static Slice token_at(const char *text) {
    size_t length = *text != '\0';
    if (*text == '"' || *text == '<') {
        for (size_t depth = 1; depth > 0; length++) {
            if (text[length] == '\0')
                return (Slice){text + length, 0};
            if (*text == '<')
                depth += (size_t)((text[length] == '<') - (text[length] == '>'));
            else if (text[length] == '\\' && text[length + 1])
                length++;
            else
                depth -= text[length] == '"';
        }
    } else if (*text == '-' && (text[1] == '>' || text[1] == '-')) {
        length = 2;
    } else if (*text == '-' || is_name_character(*text)) {
        while (is_name_character(text[length]))
            length++;
    }
    return (Slice){text, length};
}

static void advance(Lexer *lexer) {
    const char *next = lexer->token.text;
    const char *start = skip_comments(next + lexer->token.length);
    for (; next < start; next++)
        lexer->line_number += *next == '\n';
    lexer->token = token_at(start);
}

static bool accept(Lexer *lexer, const char *word) {
    if (!slice_is_like(lexer->token, word))
        return false;
    advance(lexer);
    return true;
}

static bool is_id(Slice token) {
    return token.length > 0 &&
           (strchr("\"<", token.text[0]) || is_name_character(token.text[token.length - 1]));
}

static Lexer start_lexer(const LineReader *lines) {
    Lexer lexer = {{text_string(&lines->text), 0}, 1};
    advance(&lexer);
    accept(&lexer, "strict");
    return lexer;
}

bool looks_like_dot(const LineReader *lines) {
    Lexer lexer = start_lexer(lines);
    if (!accept(&lexer, "digraph"))
        return false;
    if (is_id(lexer.token))
        advance(&lexer);
    return accept(&lexer, "{");
}

static bool fail_expecting(const Parser *parser, const char *what) {
    if (parser->lexer.token.length == 0)
        return fail(parser->context,
                    "the graph ends too early, so the file may be cut off or a quote left open");
    return fail(parser->context, "expected %s, not %s", what, slice_brief(parser->lexer.token).text);
}

// How much of the text an entity such as &amp; takes, or 0.
static size_t append_entity(Text *out, Slice text) {
    static const char *const named[][2] = {{"&amp;", "&"},    {"&lt;", "<"},   {"&gt;", ">"},
                                           {"&quot;", "\""},  {"&nbsp;", " "}, {"&epsilon;", "ε"},
                                           {"&lambda;", "λ"}, {"&apos;", "'"}};
    for (size_t i = 0; i < COUNT_OF(named); i++) {
        if (slice_starts_with(text, named[i][0])) {
            text_append(out, named[i][1]);
            return strlen(named[i][0]);
        }
    }
    if (!slice_starts_with(text, "&#"))
        return 0;
    char *end = NULL;
    bool is_hexadecimal = text.text[2] == 'x';
    long code = strtol(text.text + 2 + is_hexadecimal, &end, is_hexadecimal ? 16 : 10);
    if (*end != ';' || code <= 0 || code > 0x10FFFF || (code >= 0xD800 && code <= 0xDFFF))
        return 0;
    unicode_append(out, (int32_t)code);
    return (size_t)(end + 1 - text.text);
}

// Takes one tag, escape, entity or byte off the text of a string.
static size_t append_shown(Text *out, Slice text, bool is_html) {
    if (is_html && text.text[0] == '<') {
        if (strncasecmp(text.text, "<br", 3) == 0 || strncasecmp(text.text, "</tr", 4) == 0)
            text_append_char(out, '\n');
        return strcspn(text.text, ">") + 1;
    }
    if (text.text[0] == '\\' && text.length > 1) {
        if (text.text[1] != '\n')
            text_append_bytes(out, strchr("nlr", text.text[1]) ? "\n" : text.text + 1, 1);
        return 2;
    }
    size_t length = text.text[0] == '&' ? append_entity(out, text) : 0;
    if (length == 0)
        text_append_bytes(out, is_html && text.text[0] == '\n' ? " " : text.text, 1);
    return length > 0 ? length : 1;
}

// Leaves it in `parser->text`.
static bool read_id(Parser *parser) {
    SCOPED(Text) shown = {0};
    do {
        Slice token = parser->lexer.token;
        if (!is_id(token))
            return fail_expecting(parser, "a name or a string");
        size_t quote = strchr("\"<", token.text[0]) != NULL;
        for (size_t at = quote; at < token.length - quote;)
            at += append_shown(&shown, (Slice){token.text + at, token.length - quote - at},
                               token.text[0] == '<');
        advance(&parser->lexer);
    } while (accept(&parser->lexer, "+"));
    text_truncate(&parser->text, 0);
    return keep_going(parser->context) && text_check(parser->context, &shown) &&
           unicode_append_normalized(parser->context, &parser->text, text_string(&shown), shown.length);
}

static const char *keep_text(Parser *parser) {
    return arena_copy_text(parser->context, &parser->graph->texts, text_string(&parser->text),
                           parser->text.length);
}

// The attribute's name has been read.
static bool read_value(Parser *parser, DotAttributes *attributes) {
    static const char *const names[DOT_ATTRIBUTE_TOTAL] = {"label", "shape", "style", "peripheries",
                                                           "initial"};
    DotAttribute attribute = 0;
    while (attribute < DOT_ATTRIBUTE_TOTAL && strcmp(text_string(&parser->text), names[attribute]) != 0)
        attribute++;
    bool is_own_name = slice_is(parser->lexer.token, "\"\\N\"");
    if (!read_id(parser))
        return false;
    if (attribute < DOT_ATTRIBUTE_TOTAL)
        attributes->values[attribute] = is_own_name ? NULL : keep_text(parser);
    return !context_failed(parser->context);
}

static bool read_attributes(Parser *parser, DotAttributes *attributes) {
    Lexer *lexer = &parser->lexer;
    while (accept(lexer, "["))
        while (!accept(lexer, "]"))
            if (!accept(lexer, ",") && !accept(lexer, ";") &&
                !(read_id(parser) && (!accept(lexer, "=") || read_value(parser, attributes))))
                return false;
    return true;
}

// The node's name has been read. A port after it only says where to draw.
static bool mention_node(Parser *parser, DotAttributes defaults) {
    DotGraph *graph = parser->graph;
    uint32_t node = names_add(parser->context, graph->ids, text_string(&parser->text), parser->text.length);
    defaults.line_number = parser->lexer.line_number;
    if (node == NO_INDEX || !vector_push(parser->context, &parser->mentions, node) ||
        (node == graph->nodes.count && !vector_push(parser->context, &graph->nodes, defaults)))
        return false;
    while (accept(&parser->lexer, ":"))
        if (!read_id(parser))
            return false;
    return true;
}

static bool read_block(Parser *parser, Defaults *defaults, int depth);

// Nodes with commas between them, a subgraph, or an attribute of the graph, which mentions no node.
static bool read_operand(Parser *parser, Defaults *defaults, int depth) {
    Lexer *lexer = &parser->lexer;
    if (accept(lexer, "subgraph") || slice_is(lexer->token, "{")) {
        Defaults inner = *defaults;
        parser->graph->has_subgraphs = true;
        return (!is_id(lexer->token) || read_id(parser)) && read_block(parser, &inner, depth + 1);
    }
    do {
        if (!read_id(parser))
            return false;
        if (accept(lexer, "="))
            return read_value(parser, &defaults->graph);
        if (!mention_node(parser, defaults->node))
            return false;
    } while (accept(lexer, ","));
    return true;
}

// Operand i is the mentions from bounds[i] to bounds[i + 1].
static bool add_edges(Parser *parser, const SizeVector *bounds, DotAttributes attributes) {
    const uint32_t *nodes = parser->mentions.items;
    for (size_t i = 0; i + 2 < bounds->count; i++)
        for (size_t tail = bounds->items[i]; tail < bounds->items[i + 1]; tail++)
            for (size_t head = bounds->items[i + 1]; head < bounds->items[i + 2]; head++)
                if (!keep_going(parser->context) ||
                    !vector_push(parser->context, &parser->graph->edges,
                                 (DotEdge){nodes[tail], nodes[head], attributes}))
                    return false;
    return true;
}

static bool read_statement(Parser *parser, Defaults *defaults, int depth) {
    Lexer *lexer = &parser->lexer;
    if (accept(lexer, "node"))
        return read_attributes(parser, &defaults->node);
    if (accept(lexer, "edge"))
        return read_attributes(parser, &defaults->edge);
    if (accept(lexer, "graph"))
        return read_attributes(parser, &defaults->graph);
    DotAttributes given = {.line_number = lexer->line_number};
    SCOPED_MEMORY SizeVector bounds = {0};
    do {
        if (!vector_push(parser->context, &bounds, parser->mentions.count) ||
            !read_operand(parser, defaults, depth))
            return false;
    } while (accept(lexer, "->"));
    if (bounds.count > 1)
        memcpy(given.values, defaults->edge.values, sizeof given.values);
    if (!vector_push(parser->context, &bounds, parser->mentions.count) || !read_attributes(parser, &given))
        return false;
    for (size_t i = bounds.items[0]; bounds.count == 2 && i < bounds.items[1]; i++)
        for (DotAttribute attribute = 0; attribute < DOT_ATTRIBUTE_TOTAL; attribute++)
            if (given.values[attribute])
                parser->graph->nodes.items[parser->mentions.items[i]].values[attribute] =
                    given.values[attribute];
    return add_edges(parser, &bounds, given);
}

static bool read_block(Parser *parser, Defaults *defaults, int depth) {
    if (depth > MAX_NESTING)
        return fail(parser->context, "subgraphs may be nested at most %d deep", MAX_NESTING);
    if (!accept(&parser->lexer, "{"))
        return fail_expecting(parser, "`{`");
    while (!accept(&parser->lexer, "}"))
        if (!accept(&parser->lexer, ";") && !read_statement(parser, defaults, depth))
            return false;
    return true;
}

static bool read_graph(Parser *parser) {
    Lexer *lexer = &parser->lexer;
    Defaults defaults = {0};
    if (accept(lexer, "graph"))
        return fail(parser->context, "this graph is undirected, and an automaton is a `digraph`");
    if (!accept(lexer, "digraph"))
        return fail_expecting(parser, "`digraph`");
    if (is_id(lexer->token) && !read_id(parser))
        return false;
    parser->graph->name = keep_text(parser);
    if (parser->graph->name == NULL || !read_block(parser, &defaults, 0))
        return false;
    parser->graph->caption = defaults.graph.values[DOT_LABEL];
    accept(lexer, ";");
    if (lexer->token.length == 0)
        return true;
    if (!accept(lexer, "digraph") && !accept(lexer, "strict"))
        return fail_expecting(parser, "the end of the file");
    return fail(parser->context,
                "a second graph starts here, and several automata in one file cannot be read") ||
           hint(parser->context, "keep each automaton in a file of its own");
}

bool dot_graph_parse(Context *context, const LineReader *lines, DotGraph *graph) {
    SCOPED(Parser) parser = {context, graph, start_lexer(lines)};
    graph->ids = names_create(context);
    return graph->ids && (read_graph(&parser) || blame_line_number(context, lines, parser.lexer.line_number));
}
