#include "lang/front/repl.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

#include "config.h"
#include "lang/builtins/manual.h"
#include "lang/front/editor.h"
#include "lang/front/history.h"

// What the lines of a statement leave open.
typedef struct {
    long brackets;
    bool raw_string, awaits_operand, has_else;
    size_t parsed_length; // Of the statement, when it was last found unfinished.
} Unclosed;

typedef struct {
    Session *session;
    Interpreter *interpreter;
    Text statement; // The lines so far, each with its newline.
    Unclosed unclosed;
    char *next_line; // One that was read ahead, or NULL.
    size_t entries;  // How many statements have been run, to tell them apart in errors.
} Repl;

static void show_help(Repl *repl, const char *name) {
    SCOPED(Text) text = {0};
    if (!append_help(repl->interpreter, &text, name) || !interpreter_print(repl->interpreter, &text))
        session_report_error(repl->session);
}

// The bare words quit, exit and help, `help name` and `?name`, which are not statements of the language.
static bool run_command(Repl *repl, const char *line) {
    line += strspn(line, " \t");
    const Global *variable = scope_find(repl->interpreter->scope, line);
    if (strchr(line, '\n') || (variable && !is_failed(variable->value)))
        return false;
    if (strcmp(line, "quit") == 0 || strcmp(line, "exit") == 0 || strcmp(line, "quit()") == 0) {
        repl->interpreter->exiting = true;
        return true;
    }
    const char *name = help_command(repl->interpreter, line);
    if (!name)
        return false;
    history_record(repl->session->context, line);
    show_help(repl, name);
    return true;
}

static bool ends_with_if(const Program *program) {
    const Node *last = program->tree.root->items;
    while (last && last->next)
        last = last->next;
    if (last && last->kind == NODE_ASSIGN)
        last = last->value;
    return last && last->kind == NODE_IF;
}

static bool starts_with_else(const char *line) {
    line += strspn(line, " \t");
    return strncmp(line, "else", 4) == 0 && (!line[4] || strchr(" \t{", line[4]));
}

// A terminal that does not mark a paste hands it over line by line, and there the next line may start with
// else.
static bool else_follows(Repl *repl) {
    if (!repl->next_line && editor_has_input())
        repl->next_line = editor_read();
    return repl->next_line && starts_with_else(repl->next_line);
}

// With `is_forced`, an unfinished statement is an error.
static void run_statement(Repl *repl, bool is_forced) {
    Text *statement = &repl->statement;
    char name[32];
    (void)snprintf(name, sizeof name, "<input %zu>", repl->entries + 1);
    Program *program = text_check(repl->session->context, statement)
                           ? program_parse(repl->interpreter, name, statement->bytes, statement->length - 1)
                           : NULL;
    if (program ? ends_with_if(program) && else_follows(repl)
                : repl->interpreter->trace.unfinished && !is_forced) {
        if (program)
            program_abandon(program);
        interpreter_clear_error(repl->interpreter);
        repl->unclosed.parsed_length = statement->length;
        return;
    }
    if (statement->length > 0) {
        text_truncate(statement, statement->length - 1);
        history_record(repl->session->context, text_string(statement));
    }
    text_clear(statement);
    repl->entries++;
    session_start_timer(repl->session);
    session_run(repl->session, program);
}

static bool is_help_line(const char *line) {
    return strncmp(line + strspn(line, " \t"), "## ", 3) == 0 && !strchr(line, '\n');
}

// The last character of the string that starts there, or of its line if it is not closed.
static const char *end_of_string(const char *text) {
    char quote = *text;
    while (text[1] && text[1] != '\n' && *++text != quote)
        text += *text == '\\' && text[1];
    return text;
}

static void track_unclosed(Unclosed *unclosed, const char *line) {
    unclosed->has_else |= unclosed->brackets == 0 && !unclosed->raw_string && starts_with_else(line);
    for (const char *at = line; *at; at++) {
        unsigned char before = at > line ? at[-1] : ' ';
        bool follows_name = isalnum(before) || before == '_' || before == '\'' || before >= 0x80;
        if (strncmp(at, "\"\"\"", 3) == 0) {
            at += (unclosed->raw_string ? strspn(at, "\"") : 3) - 1;
            unclosed->raw_string = !unclosed->raw_string;
            unclosed->awaits_operand = false;
        } else if (unclosed->raw_string) {
            continue;
        } else if (*at == '#') {
            at += strcspn(at, "\n") - 1;
        } else if (*at == '"' || (*at == '\'' && !follows_name)) {
            at = end_of_string(at);
            unclosed->awaits_operand = false;
        } else if (!isspace((unsigned char)*at)) {
            unclosed->awaits_operand = strchr("+-*/&|", *at) != NULL;
            unclosed->brackets += (strchr("([{", *at) != NULL) - (strchr(")]}", *at) != NULL);
        }
    }
}

// To parse a long statement after each of its lines would take quadratic time. While it cannot be complete,
// it is parsed only as often as it grows by a quarter, to find its mistakes.
static bool is_worth_parsing(Repl *repl, const char *line) {
    enum { MAX_SHORT_STATEMENT = 4096 };
    Unclosed *unclosed = &repl->unclosed;
    size_t length = repl->statement.length;
    track_unclosed(unclosed, line);
    if (length <= MAX_SHORT_STATEMENT || length > unclosed->parsed_length + unclosed->parsed_length / 4)
        return true;
    return unclosed->brackets <= 0 && !unclosed->raw_string && !unclosed->awaits_operand &&
           !(unclosed->has_else && else_follows(repl));
}

static void take_line(Repl *repl, char *line) {
    bool is_first = repl->statement.length == 0;
    size_t length = strlen(line);
    while (length > 0 && strchr(" \t\r\n", line[length - 1]))
        length--;
    if (is_first && length == 0)
        return;
    // Blanks at the end may be inside a raw string, so only a command loses them.
    char cut = line[length];
    line[length] = '\0';
    if (is_first && run_command(repl, line))
        return;
    line[length] = cut;
    text_printf(&repl->statement, "%s\n", line);
    if (is_first)
        repl->unclosed = (Unclosed){0};
    // A line of help waits for the function below it.
    if (is_worth_parsing(repl, line) && !is_help_line(line))
        run_statement(repl, false);
}

void run_repl(Session *session) {
    Repl repl = {session, &session->interpreter};
    session->at_prompt = true;
    editor_start(repl.interpreter, &repl.statement);
    history_load(session->context);
    if (!session->options->quiet)
        (void)fputs("pfa " PACKAGE_VERSION
                    ". Type help for the topics, ?name for a function, and Ctrl-D to leave.\n",
                    stderr);
    while (!repl.interpreter->exiting) {
        alarm_clear();
        char *line = repl.next_line ? TAKE(repl.next_line) : editor_read();
        alarm_clear();
        if (line) {
            take_line(&repl, line);
        } else {
            (void)fputc('\n', stderr);
            if (repl.statement.length == 0)
                break;
            run_statement(&repl, true);
        }
        free(line);
    }
    free(repl.next_line);
    text_clear(&repl.statement);
}
