// What help and completion, which are in stdlib/, need to know of the functions and the script's names.
#include "lang/builtins/manual.h"

#include "lang/eval/library.h"
#include "lang/eval/program.h"
#include "lang/show/wrap.h"
#include "lang/syntax/spelling.h"

static bool append_page(Interpreter *interpreter, Text *out, const char *writer, const char *name_or_null) {
    SCOPED(Value) name = name_or_null ? string_value(interpreter->context, name_or_null) : NIL;
    SCOPED(Value) page = is_failed(name) ? FAILED : library_call(interpreter, writer, &name, !is_nil(name));
    if (!is_failed(page))
        text_append(out, page.string->text);
    return !is_failed(page);
}

bool append_help(Interpreter *interpreter, Text *out, const char *name) {
    return append_page(interpreter, out, "_help_on", name);
}

bool append_reference(Interpreter *interpreter, Text *out) {
    return append_page(interpreter, out, "_reference", NULL);
}

const char *help_command(const Interpreter *interpreter, const char *line) {
    line += strspn(line, " \t");
    const Global *variable = scope_find(interpreter->scope, line);
    if (strchr(line, '\n') || (variable && !is_failed(variable->value)))
        return NULL;
    if (line[0] == '?')
        return line + 1 + strspn(line + 1, " ");
    size_t length = strcspn(line, " ");
    if (length != strlen("help") || strncmp(line, "help", length) != 0 || strpbrk(line, "=("))
        return NULL;
    return line + length + strspn(line + length, " ");
}

static Value describe_parameters(Context *context, const Function *function) {
    const Builtin *signature = function_signature(function);
    Value parameters = list_value(context);
    for (int i = 0; function_parameter(function, i); i++) {
        Parameter typed = signature ? signature->parameters[i] : (Parameter){0};
        SCOPED(Text) phrase = {0};
        append_parameter_type(&phrase, &typed);
        Value parameter = map_value(context);
        map_put(context, &parameter, "name", string_value(context, function_parameter(function, i)));
        map_put(context, &parameter, "type", signature ? text_value(context, &phrase) : NIL);
        map_put(context, &parameter, "is_optional", boolean_value(typed.fallback != NULL));
        map_put(context, &parameter, "gathers", boolean_value(typed.takes & TAKES_MANY));
        list_add(context, &parameters, parameter);
    }
    return parameters;
}

static Value builtin_describe(Call *call) {
    Context *context = call->context;
    Function *function = call->arguments[0].function;
    if (!library_load(call->interpreter, function))
        return FAILED;
    SCOPED(Text) signature = {0};
    SCOPED(Text) summary = {0};
    append_function_signature(&signature, function);
    if (function->builtin)
        text_append(&summary, function->builtin->summary);
    else
        source_append_help(&summary, &function->routine->program->tree.source,
                           function->routine->definition->span.start);
    Value page = map_value(context);
    map_put(context, &page, "name", function->name ? string_value(context, function->name) : NIL);
    map_put(context, &page, "signature", text_value(context, &signature));
    map_put(context, &page, "parameters", describe_parameters(context, function));
    map_put(context, &page, "text", text_value(context, &summary));
    map_put(context, &page, "example",
            string_value(context, function->builtin ? function->builtin->example : ""));
    return page;
}

static void add_if_public(Interpreter *interpreter, Value *functions, const char *name) {
    if (name[0] != '_')
        map_put(interpreter->context, functions, name, value_copy(scope_lookup(interpreter->library, name)));
}

static Value builtin_topics(Call *call) {
    static const char *const sections[SECTION_COUNT] = {"probabilities", "distances", "structure", "samples",
                                                        "learning",      "formats",   "general"};
    Context *context = call->context;
    Value topics = list_value(context);
    for (const Topic *const *topic = call->interpreter->topics; *topic; topic++) {
        Value functions = map_value(context);
        for (size_t i = 0; i < (*topic)->count; i++)
            add_if_public(call->interpreter, &functions, (*topic)->builtins[i].name);
        SCOPED(Text) heading = {0};
        text_printf(&heading, "# %s: %s", sections[(*topic)->section], (*topic)->title);
        list_add(context, &topics, pair_value(context, text_value(context, &heading), functions));
    }
    for (const LibraryFile *file = library_files; file->path; file++) {
        Value functions = map_value(context);
        FOR_EACH_LIBRARY_NAME(name, file)
        add_if_public(call->interpreter, &functions, name);
        list_add(context, &topics,
                 pair_value(context, string_value_sized(context, file->text, strcspn(file->text, "\r\n")),
                            functions));
    }
    return topics;
}

static Value builtin_meanings(Call *call) {
    const char *name = call->arguments[0].string->text;
    const Global *global = scope_find(call->interpreter->scope, name);
    Value value = scope_lookup(call->interpreter->scope, name);
    Value meanings = list_value(call->context);
    if (!is_failed(value))
        list_add(call->context, &meanings, value_copy(value));
    if (global && !is_failed(global->function) && value.type != VALUE_FUNCTION)
        list_add(call->context, &meanings, value_copy(global->function));
    return meanings;
}

typedef struct {
    Context *context;
    Value list;
} NameList;

static void list_name(void *data, const char *name, Value value) {
    (void)value;
    NameList *names = data;
    list_add(names->context, &names->list, string_value(names->context, name));
}

static Value builtin_visible_names(Call *call) {
    NameList names = {call->context, list_value(call->context)};
    scope_visit(call->interpreter->scope, list_name, &names);
    return names.list;
}

static const char *literal_word(size_t index) {
    return index <= LITERAL_CHAIN ? literal_keyword((LiteralKind)index) : NULL;
}

static Value builtin_syntax_words(Call *call) {
    const char *(*const sources[])(size_t) = {reserved_word, literal_word, declaration_word};
    Value lists = list_value(call->context);
    for (size_t source = 0; source < COUNT_OF(sources); source++) {
        Value words = list_value(call->context);
        for (size_t i = 0; sources[source](i); i++)
            list_add(call->context, &words, string_value(call->context, sources[source](i)));
        list_add(call->context, &lists, words);
    }
    return lists;
}

static Value builtin_is_name(Call *call) {
    return boolean_value(is_bare_name(call->arguments[0].string->text));
}

static Value builtin_closest(Call *call) {
    Suggestion suggestion = {.word = call->arguments[0].string->text};
    for (size_t i = 0; i < call->arguments[1].list->count; i++)
        suggestion_offer(&suggestion, call->arguments[1].list->items[i].string->text);
    return suggestion.best ? string_value(call->context, suggestion.best) : NIL;
}

static Value builtin_wrap(Call *call) {
    const Value *arguments = call->arguments;
    size_t indent = (size_t)arguments[2].integer;
    SCOPED(Text) text = {0};
    append_wrapped(&text, arguments[0].string->text, arguments[0].string->length,
                   (Wrapping){(size_t)arguments[1].integer, indent, indent, arguments[3].string->text});
    return text_value(call->context, &text);
}

static const Builtin builtins[] = {
    {"_describe",
     builtin_describe,
     {{"f", TAKES_FUNCTION}},
     "A function's {name, signature, parameters, text, example}."},
    {"_topics", builtin_topics, {{0}}, "For each file of built-ins, its heading and a map of its functions."},
    {"_meanings",
     builtin_meanings,
     {{"name", TAKES_STRING}},
     "The script's value of that name, if any, and the function that this hides, if any."},
    {"_visible_names", builtin_visible_names, {{0}}, "The script's variables, and then the built-ins."},
    {"_syntax_words",
     builtin_syntax_words,
     {{0}},
     "Three lists: the reserved words, the kinds of literal, and what a literal declares."},
    {"_is_name", builtin_is_name, {{"text", TAKES_STRING}}, "Whether it is spelled as a name is."},
    {"_closest",
     builtin_closest,
     {{"slip", TAKES_STRING}, {"choices", TAKES_LIST}},
     "Which of the strings a slip was meant for, or nil."},
    {"_wrap",
     builtin_wrap,
     {{"text", TAKES_STRING},
      {"width", TAKES_COUNT},
      {"indent", TAKES_COUNT, "0"},
      {"never_first", TAKES_STRING, "\"\""}},
     "The text broken into lines, the first of which is indented already."},
};

const Topic manual_topic = {"Errors and the running script", SECTION_GENERAL, BUILTINS(builtins)};
