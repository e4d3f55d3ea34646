#include "lang/front/completion.h"

#include "lang/eval/library.h"
#include "lang/syntax/spelling.h"

enum { TRACKED_BRACKETS = 64 };

// Where the cursor stands. Offsets are one past the character, so that 0 means none.
typedef struct {
    size_t quote;   // That opens the string it is in.
    size_t bracket; // The innermost that is open.
    bool in_comment;
} Surroundings;

// The statement is unfinished, and perhaps wrong, so it is skimmed and not parsed.
static Surroundings skim(const char *text) {
    Surroundings here = {0};
    size_t open[TRACKED_BRACKETS + 1] = {0};
    size_t depth = 0;
    for (size_t i = 0; text[i]; i++) {
        char character = text[i];
        if (character == '\n')
            here = (Surroundings){0};
        else if (here.in_comment)
            continue;
        else if (here.quote && character == '\\' && text[i + 1])
            i++;
        else if (here.quote)
            here.quote = character == text[here.quote - 1] ? 0 : here.quote;
        else if (name_length(text + i) > 0)
            i += name_length(text + i) - 1;
        else if (character == '"' || character == '\'')
            here.quote = i + 1;
        else if (strchr("([{", character) && depth < TRACKED_BRACKETS)
            open[++depth] = i + 1;
        else if (strchr(")]}", character) && depth > 0)
            depth--;
        else
            here.in_comment = character == '#';
    }
    here.bracket = open[depth];
    return here;
}

// Where the name that ends at `end` starts; `end` if there is none.
static size_t name_start(const char *text, size_t end) {
    size_t start = end;
    for (size_t i = end; i-- > 0;) {
        if ((text[i] & 0xC0) == 0x80 || text[i] == '\'')
            continue;
        if (i + name_length(text + i) < end)
            break;
        start = i;
    }
    return start;
}

typedef struct {
    Interpreter *interpreter;
    const char *text;
    const char *typed;
    Names *words;
} CompletionSearch;

static void offer(CompletionSearch *search, const char *word, const char *suffix) {
    SCOPED(Text) whole = {0};
    text_printf(&whole, "%s%s", word, suffix);
    if (strncmp(word, search->typed, strlen(search->typed)) == 0)
        names_add(NULL, search->words, text_string(&whole), whole.length);
}

static void offer_global(void *data, const char *name, Value value) {
    (void)value;
    offer(data, name, "");
}

// The value of the `a.b.c` that ends at `end`; borrowed, or FAILED. With `is_called`, a function of that
// name.
static Value value_before(const CompletionSearch *search, size_t end, bool is_called) {
    size_t start = name_start(search->text, end);
    SCOPED(Text) name = {0};
    text_append_bytes(&name, search->text + start, end - start);
    if (start > 0 && search->text[start - 1] == '.' && start < end) {
        Value map = value_before(search, start - 1, false);
        return map.type == VALUE_MAP ? map_get(map.map, text_string(&name)) : FAILED;
    }
    const Global *global = scope_find(search->interpreter->scope, text_string(&name));
    return is_called && global ? global->function
                               : scope_lookup(search->interpreter->scope, text_string(&name));
}

static void offer_keys(CompletionSearch *search, Value map, bool only_bare) {
    for (size_t i = 0; map.type == VALUE_MAP && i < map.map->count; i++) {
        const char *key = map.map->items[i].key.string->text;
        if (!only_bare || is_bare_name(key))
            offer(search, key, "");
    }
}

static void offer_names(CompletionSearch *search, const Names *names) {
    for (uint32_t i = 0; names && i < names_count(names); i++)
        offer(search, names_text(names, i), "");
}

static char character_before(const char *text, size_t offset) {
    while (offset > 0 && strchr(" \t\n", text[offset - 1]))
        offset--;
    return (char)(offset > 0 ? text[offset - 1] : '\0');
}

static void offer_help(CompletionSearch *search) {
    SCOPED(Value) topics = library_call(search->interpreter, "_help_topics", NULL, 0);
    for (size_t i = 0; !is_failed(topics) && i < topics.list->count; i++)
        offer(search, topics.list->items[i].string->text, "");
    scope_visit(search->interpreter->scope, offer_global, search);
}

// False if the string is neither an index nor the argument of help, and so may name a file.
static bool complete_in_string(CompletionSearch *search, Surroundings here) {
    Value subject = here.bracket ? value_before(search, here.bracket - 1, false) : FAILED;
    if (subject.type == VALUE_FUNCTION && subject.function->name &&
        strcmp(subject.function->name, "help") == 0) {
        offer_help(search);
        return true;
    }
    if (is_failed(subject) || search->text[here.bracket - 1] != '[')
        return false;
    offer_keys(search, subject, false);
    if (subject.type == VALUE_TABLE)
        offer_names(search, character_before(search->text, here.quote - 1) == ',' ? subject.table->columns
                                                                                  : subject.table->rows);
    return true;
}

static void offer_arguments(CompletionSearch *search, Surroundings here, size_t start) {
    char before = character_before(search->text, start);
    if (!here.bracket || search->text[here.bracket - 1] != '(' || (before != '(' && before != ','))
        return;
    Value callee = value_before(search, here.bracket - 1, true);
    if (callee.type != VALUE_FUNCTION || !library_load(search->interpreter, callee.function))
        return;
    const Builtin *builtin = function_signature(callee.function);
    for (int i = 0; function_parameter(callee.function, i); i++) {
        // A name such as M or w would only get in the way of the variable that is being typed.
        const char *name = function_parameter(callee.function, i);
        if (!builtin ||
            (!(builtin->parameters[i].takes & TAKES_MANY) && (builtin->parameters[i].fallback || name[1])))
            offer(search, name, ": ");
    }
}

static void complete_name(CompletionSearch *search, Surroundings here, size_t start) {
    const char *text = search->text;
    if (start > 0 && text[start - 1] == '.') {
        offer_keys(search, value_before(search, start - 1, false), true);
        return;
    }
    if (text[0] == '?' || strncmp(text, "help ", 5) == 0) {
        offer_help(search);
        return;
    }
    offer_arguments(search, here, start);
    // After a comma, the name of an argument is the likelier wish.
    if (names_count(search->words) > 0 && (!search->typed[0] || character_before(text, start) == ',')) {
        const Scope *scope = search->interpreter->scope;
        scope_visit(&(Scope){scope->names, .globals = scope->globals}, offer_global, search);
        return;
    }
    scope_visit(search->interpreter->scope, offer_global, search);
    for (size_t i = 0; reserved_word(i); i++)
        offer(search, reserved_word(i), "");
}

Completion complete(Interpreter *interpreter, const char *text) {
    Surroundings here = skim(text);
    Completion completion = {here.quote ? here.quote : name_start(text, strlen(text)),
                             .words = names_create(NULL)};
    CompletionSearch search = {interpreter, text, text + completion.start, completion.words};
    if (completion.words && here.quote)
        completion.is_file_name = !complete_in_string(&search, here);
    else if (completion.words && !here.in_comment)
        complete_name(&search, here, completion.start);
    // Reading the library may have failed, which leaves fewer words to offer and nothing to report.
    interpreter_clear_error(interpreter);
    return completion;
}
