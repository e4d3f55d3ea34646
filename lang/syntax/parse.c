#include "lang/syntax/parse.h"

#include "lang/syntax/parser.h"
#include "lang/syntax/reader.h"
#include "runtime/base/unicode.h"

#include "lang/syntax/lexer.h"

void *refuse(Reader *reader, Span span, const char *format, ...) {
    if (reader->failed)
        return NULL;
    char message[MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    context_record_error(reader->context, ERROR_INPUT, "%s", message);
    reader->failed = true;
    reader->tree->error_span = span;
    return NULL;
}

void *refuse_depth(Reader *reader, Span span) {
    refuse(reader, span, "this expression is more than %d operations deep", MAX_TREE_DEPTH);
    hint(reader->context, "give its parts names, or use a list and a loop");
    return NULL;
}

static bool check_encoding(Context *context, Tree *tree) {
    const Source *source = &tree->source;
    size_t valid = unicode_valid_length(source->text, strlen(source->text));
    if (valid == source->length)
        return true;
    tree->error_span = (Span){(uint32_t)valid, (uint32_t)valid + 1};
    return fail(context, "this is not UTF-8 text: it has the byte 0x%02X",
                (unsigned char)source->text[valid]) ||
           hint(context, "save the file as UTF-8");
}

static bool push_tokens(Reader *reader, yypstate *parser) {
    int status = YYPUSH_MORE;
    while (status == YYPUSH_MORE && !context_failed(reader->context) && keep_going(reader->context)) {
        int kind = next_token(reader);
        Span span = reader->token;
        YYSTYPE nothing = {0};
        status = yypush_parse(parser, kind, &nothing, &span, reader);
    }
    return !context_failed(reader->context);
}

static bool read_tree(Reader *reader, char *buffer, size_t size) {
    if (yylex_init_extra(reader, &reader->scanner) != 0)
        return fail_out_of_memory(reader->context);
    yypstate *parser = yypstate_new();
    yy_scan_buffer(buffer, size, reader->scanner);
    bool parsed = parser ? push_tokens(reader, parser) : fail_out_of_memory(reader->context);
    yypstate_delete(parser);
    yylex_destroy(reader->scanner);
    return parsed;
}

bool parse(Context *context, Tree *tree, const char *name, const char *text, size_t length) {
    if (!source_create(context, &tree->source, name, text, length) || !keep_going(context) ||
        !check_encoding(context, tree) || !keep_going(context))
        return false;
    // flex writes in its buffer and wants two zeros after it, so it gets a copy.
    size_t size = tree->source.length + 2;
    SCOPED_MEMORY char *buffer = ALLOCATE(context, size, char);
    SCOPED_MEMORY Reader *reader = ALLOCATE(context, 1, Reader);
    if (!buffer || !reader)
        return false;
    memcpy(buffer, tree->source.text, tree->source.length);
    reader->context = context;
    reader->tree = tree;
    reader->text = tree->source.text;
    reader->kind = TOKEN_NEWLINE;
    reader->brackets[0].token = '{';
    return read_tree(reader, buffer, size);
}

void tree_clear(Tree *tree) {
    source_clear(&tree->source);
    arena_clear(&tree->arena);
    tree->root = NULL;
}
