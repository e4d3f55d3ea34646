#include "lang/builtins/manual.h"

#include "lang/builtins/guides.h"
#include "lang/eval/program.h"
#include "lang/show/show.h"
#include "lang/show/wrap.h"
#include "lang/syntax/spelling.h"

enum { HELP_WIDTH = 79, REFERENCE_WIDTH = 118, NAME_COLUMN = 20 };

// A section starts with the topic of its `first` built-in, the one that a newcomer most likely wants.
static const struct {
    const char *name, *title, *about, *first;
} sections[SECTION_COUNT] = {
    {"probabilities", "Probabilities", "scoring, predicting and generating words", "prob"},
    {"distances", "Distances", "comparing and evaluating models", "l2"},
    {"structure", "Structure", "the parts of automata, and constructions on them", "regex"},
    {"samples", "Words and samples", "words, samples and splits", "sample"},
    {"learning", "Learning", "models from samples", "learn"},
    {"formats", "Files", "loading, saving, pictures and LaTeX", "load"},
    {"general", "General", "numbers, text, lists, tables, errors and grading", "print"},
};

const char *help_topic(size_t index) {
    return index < SECTION_COUNT ? sections[index].name : guides[index - SECTION_COUNT].name;
}

// A function's summary and example, from its entry or its `##` lines.
typedef struct {
    Text summary, example;
} Page;

static void page_clear(Page *page) {
    text_clear(&page->summary);
    text_clear(&page->example);
}

DEFINE_SCOPED_VALUE(Page, page_clear)

static void fill_page(Page *page, const Function *function) {
    if (function->builtin) {
        text_append(&page->summary, function->builtin->summary);
        text_append(&page->example, function->builtin->example ? function->builtin->example : "");
        return;
    }
    SCOPED(Text) help = {0};
    source_append_help(&help, &function->routine->program->tree.source,
                       function->routine->definition->span.start);
    for (const char *line = text_string(&help); *line && !help.failed; line += strcspn(line, "\n") + 1) {
        bool is_example = strncmp(line, "    ", 4) == 0;
        Text *part = is_example ? &page->example : &page->summary;
        text_append(part, part->length == 0 ? "" : (is_example ? "\n" : " "));
        text_append_bytes(part, line + (is_example ? 4 : 0), strcspn(line, "\n") - (is_example ? 4 : 0));
    }
    page->summary.failed |= help.failed;
}

// If memory runs out, `out` remembers it.
static Page read_page(Text *out, const Function *function) {
    Page page = {0};
    fill_page(&page, function);
    out->failed |= page.summary.failed || page.example.failed;
    return page;
}

// The first line is indented already.
static void append_paragraph(Text *out, const char *text, size_t indent) {
    append_wrapped(out, text, strlen(text), (Wrapping){HELP_WIDTH, indent, indent});
}

static void append_indented(Text *out, const char *text, const char *indent) {
    while (*text) {
        size_t length = strcspn(text, "\n");
        text_printf(out, "%s%.*s\n", indent, (int)length, text);
        text += length + (text[length] != '\0');
    }
}

static void append_parameters(Text *out, const Builtin *builtin, const char *before, const char *between) {
    for (int i = 0; builtin && i < builtin_parameter_count(builtin); i++) {
        text_printf(out, "%s%s%s%s", i == 0 ? "\n" : "", before, builtin->parameters[i].name, between);
        append_parameter_type(out, &builtin->parameters[i]);
        text_append_char(out, '\n');
    }
}

void append_function_help(Text *out, const Function *function) {
    SCOPED(Page) page = read_page(out, function);
    append_function_signature(out, function);
    text_append(out, "\n  ");
    append_paragraph(out,
                     page.summary.length > 0 ? page.summary.bytes
                                             : "Lines that start with ## above it would be its help.",
                     2);
    append_parameters(out, function->builtin, "  ", ": ");
    if (page.example.length > 0) {
        text_append(out, "\n  Example:\n");
        append_indented(out, page.example.bytes, "    ");
    }
}

// Goes through the functions of a section, with a heading wherever the title changes.
typedef struct {
    Text *out;
    const char *heading_mark;
    void (*append_function)(Text *out, const Function *function);
    Text title;
} Listing;

static void list_function(Listing *listing, const char *title, size_t length, const Function *function) {
    if (listing->title.length != length || strncmp(text_string(&listing->title), title, length) != 0) {
        text_truncate(&listing->title, 0);
        text_append_bytes(&listing->title, title, length);
        text_printf(listing->out, "\n%s%s\n", listing->heading_mark, text_string(&listing->title));
    }
    listing->append_function(listing->out, function);
}

// A file of the standard library starts with "# section: Title". One that names no section is general.
static Section library_section(const char *text, const char **title) {
    *title = "More";
    for (Section section = 0; section < SECTION_COUNT && strncmp(text, "# ", 2) == 0; section++) {
        size_t length = strlen(sections[section].name);
        if (strncmp(text + 2, sections[section].name, length) == 0 &&
            strncmp(text + 2 + length, ": ", 2) == 0) {
            *title = text + length + 4;
            return section;
        }
    }
    return SECTION_GENERAL;
}

static bool opens_section(const Topic *topic) {
    for (size_t i = 0; i < topic->count; i++)
        if (strcmp(topic->builtins[i].name, sections[topic->section].first) == 0)
            return true;
    return false;
}

static void list_topics(const Interpreter *interpreter, Section section, Listing *listing, bool opening) {
    for (const Topic *const *topic = interpreter->topics; *topic; topic++) {
        if ((*topic)->section != section || opens_section(*topic) != opening)
            continue;
        for (size_t i = 0; i < (*topic)->count; i++)
            list_function(listing, (*topic)->title, strlen((*topic)->title),
                          scope_lookup(interpreter->library, (*topic)->builtins[i].name).function);
    }
}

static void list_section(const Interpreter *interpreter, Section section, Listing listing) {
    list_topics(interpreter, section, &listing, true);
    list_topics(interpreter, section, &listing, false);
    for (size_t i = 0; i < interpreter->library->globals.count; i++) {
        const Global *global = interpreter->library->globals.items[i];
        const char *title = NULL;
        if (global->value.type == VALUE_FUNCTION && global->value.function->routine &&
            global->name[0] != '_' &&
            library_section(global->value.function->routine->program->tree.source.text, &title) == section)
            list_function(&listing, title, strcspn(title, "\r\n"), global->value.function);
    }
    listing.out->failed |= listing.title.failed;
    text_clear(&listing.title);
}

static void append_first_sentence(Text *out, const Function *function) {
    SCOPED(Page) page = read_page(out, function);
    const char *end = strstr(text_string(&page.summary), ". ");
    if (end)
        text_truncate(&page.summary, (size_t)(end + 1 - page.summary.bytes));
    text_printf(out, "  %-*s ", NAME_COLUMN - 3, function->name);
    append_paragraph(out, text_string(&page.summary), NAME_COLUMN);
}

static void append_overview(Text *out) {
    text_append(out, "pfa is a language for probabilistic automata. New to it? Try help(\"start\").\n"
                     "help(name) explains a function or a topic, and so does ?name at the prompt.\n\n"
                     "Guides, in the order of reading\n");
    for (const Guide *guide = guides; guide->name; guide++)
        text_printf(out, "  %-*s %s\n", NAME_COLUMN - 3, guide->name, guide->about);
    text_append(out, "\nThe built-ins\n");
    for (Section section = 0; section < SECTION_COUNT; section++)
        text_printf(out, "  %-*s %s\n", NAME_COLUMN - 3, sections[section].name, sections[section].about);
}

// Each guide leads on to the next, so that a newcomer can read them through.
static void append_guide(Text *out, const Guide *guide) {
    text_printf(out, "%s\nNext: help(\"%s\"), on %s.\n", guide->text,
                guide[1].name ? guide[1].name : sections[0].name,
                guide[1].name ? guide[1].about : sections[0].about);
}

static bool append_topic(const Interpreter *interpreter, Text *out, const char *name) {
    for (size_t i = 0; help_topic(i); i++) {
        if (strcmp(help_topic(i), name) != 0)
            continue;
        if (i >= SECTION_COUNT) {
            append_guide(out, &guides[i - SECTION_COUNT]);
            return true;
        }
        text_printf(out, "%s: %s.\nhelp(name) has more on each.\n", sections[i].title, sections[i].about);
        list_section(interpreter, (Section)i, (Listing){out, "", append_first_sentence});
        return true;
    }
    return false;
}

// What else a newcomer may ask for, and the topic that has it.
static const char *const other_names[][2] = {
    {"explain", "workings"},  {"pictures", "workings"}, {"tutorial", "lessons"}, {"examples", "lessons"},
    {"notebooks", "lessons"}, {"jupyter", "lessons"},   {"grading", "lessons"},
};

// The guide that covers one of those, a reserved word or the keyword of a literal; or NULL.
static const char *guide_for_keyword(const char *name) {
    for (LiteralKind kind = LITERAL_DFA; kind <= LITERAL_HMMT; kind++)
        if (strcmp(name, literal_keyword(kind)) == 0)
            return "literals";
    for (size_t i = 0; i < COUNT_OF(other_names); i++)
        if (strcmp(name, other_names[i][0]) == 0)
            return other_names[i][1];
    for (size_t i = 0; reserved_word(i); i++)
        if (strcmp(name, reserved_word(i)) == 0)
            return "syntax";
    return name[0] && !name[1] && strchr("&*|+-~", name[0]) ? "operators" : NULL;
}

static void offer_name(void *data, const char *name, Value value) {
    (void)value;
    suggestion_offer(data, name);
}

static bool refuse_name(Interpreter *interpreter, const char *name) {
    Suggestion suggestion = {.word = name};
    scope_visit(interpreter->scope, offer_name, &suggestion);
    for (size_t i = 0; help_topic(i); i++)
        suggestion_offer(&suggestion, help_topic(i));
    fail(interpreter->context, "there is no function or topic called %s", name);
    if (suggestion.best)
        hint(interpreter->context, "did you mean %s?", suggestion.best);
    return hint(interpreter->context, "help() lists the topics");
}

bool append_help(Interpreter *interpreter, Text *out, const char *name) {
    if (!name || !name[0]) {
        append_overview(out);
        return true;
    }
    Value value = scope_lookup(interpreter->scope, name);
    const Global *global = scope_find(interpreter->scope, name);
    Value function = global ? global->function : value;
    if (!is_failed(value) && value.type != VALUE_FUNCTION)
        text_printf(out, "%s is %s: %s\n", name, type_phrase(value).text, value_brief(value).text);
    if (function.type == VALUE_FUNCTION)
        append_function_help(out, function.function);
    const char *guide = guide_for_keyword(name);
    if (guide && strcmp(guide, "literals") == 0 && !is_failed(value))
        text_printf(out, "\n%s { ... } is a literal:\n\n", name);
    return append_topic(interpreter, out, guide ? guide : name) || !is_failed(value) ||
           refuse_name(interpreter, name);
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

static void append_reference_entry(Text *out, const Function *function) {
    SCOPED(Page) page = read_page(out, function);
    text_printf(out, "\n#### %s\n\n`", function->name);
    append_function_signature(out, function);
    text_append(out, "`\n\n");
    // In Markdown, a line that started with one of these would become a list, a heading or a quotation.
    append_wrapped(out, text_string(&page.summary), page.summary.length,
                   (Wrapping){REFERENCE_WIDTH, .never_first = "+-*#>"});
    append_parameters(out, function->builtin, "- `", "`: ");
    if (page.example.length > 0) {
        text_append(out, "\n```pfa\n");
        append_indented(out, page.example.bytes, "");
        text_append(out, "```\n");
    }
}

static void append_link(Text *out, const Function *function) {
    text_printf(out, "[%s](#%s)\n", function->name, function->name);
}

static void append_links(const Interpreter *interpreter, Text *out, Section section) {
    SCOPED(Text) lines = {0};
    list_section(interpreter, section, (Listing){&lines, "", append_link});
    text_printf(out, "| %s |", sections[section].title);
    for (const char *line = text_string(&lines); *line && !lines.failed; line += strcspn(line, "\n") + 1)
        if (*line == '[')
            text_printf(out, " %.*s", (int)strcspn(line, "\n"), line);
    text_append(out, " |\n");
}

void append_reference(const Interpreter *interpreter, Text *out) {
    text_append(
        out,
        "# Built-ins\n\n"
        "This page is the output of `pfa --reference`, and `help(name)` shows the same entries. An argument "
        "with a\n"
        "colon may be left out, and any argument may be given by name. The tests run every example: `#=>` is "
        "what\n"
        "its line prints, and `#~>` is that number up to rounding or to the relative tolerance after it.\n\n"
        "| Section | Built-ins |\n| --- | --- |\n");
    for (Section section = 0; section < SECTION_COUNT; section++)
        append_links(interpreter, out, section);
    for (Section section = 0; section < SECTION_COUNT; section++) {
        text_printf(out, "\n## %s\n", sections[section].title);
        list_section(interpreter, section, (Listing){out, "### ", append_reference_entry});
    }
}
