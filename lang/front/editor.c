#include "lang/front/editor.h"

#include <errno.h>
#include <langinfo.h>
#include <locale.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <termios.h>
#include <unistd.h>

// This keeps out Readline's obsolete type Function, whose name the language has too.
#define _FUNCTION_DEF // NOLINT(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
#include <readline/history.h>
#include <readline/readline.h>

#include "lang/front/completion.h"
#include "lang/front/session.h"
#include "runtime/base/system.h"

// A signal ends the wait for a key at once, unless it comes just before the wait begins.
enum { SIGNAL_CHECK_MILLISECONDS = 500 };

// Readline's hooks take no data of their own.
static struct {
    Interpreter *interpreter;
    Text *statement;
    Completion completion;
    size_t known_bytes; // Of each word, what stands before the part that Readline replaces.
    bool is_aborting;
    struct sigaction on_interrupt; // The session's.
} editor;

static const char *prompt(void) {
    bool colour = wants_colour(fileno(rl_outstream));
    if (editor.statement->length > 0)
        return colour ? "\001\033[2m\002...>\001\033[0m\002 " : "...> ";
    return colour ? "\001\033[1m\002pfa>\001\033[0m\002 " : "pfa> ";
}

bool editor_has_input(void) {
    return poll(&(struct pollfd){STDIN_FILENO, POLLIN}, 1, 0) > 0;
}

static void drop_line(void) {
    alarm_clear();
    text_truncate(editor.statement, 0);
    rl_free_line_state();
    rl_echo_signal_char(SIGINT);
    rl_crlf();
    rl_replace_line("", 1);
    using_history();
    rl_set_prompt(prompt());
    rl_on_new_line();
    rl_redisplay();
}

// Ctrl-C makes the terminal discard the keys that wait, even one that poll() has just announced. So read() is
// told not to wait, or that Ctrl-C would go unanswered.
static void prepare_terminal(int allows_meta) {
    rl_prep_terminal(allows_meta);
    struct termios settings;
    if (tcgetattr(STDIN_FILENO, &settings) != 0)
        return;
    settings.c_cc[VMIN] = 0;
    tcsetattr(STDIN_FILENO, TCSANOW, &settings);
}

// A search of the history, or a question about a long list of completions, has a loop of its own, which is
// first sent the key that ends it. Gives that key, or 0. Readline must not see the signal: from 8.3 on it
// frees the state of a search that its loop still uses.
static int answer_ctrl_c(void) {
    rl_check_signals();
    sigaction(SIGINT, &editor.on_interrupt, NULL);
    bool is_interrupted = alarm_current() == ALARM_INTERRUPT;
    editor.is_aborting = is_interrupted && !editor.is_aborting &&
                         RL_ISSTATE(RL_STATE_ISEARCH | RL_STATE_NSEARCH | RL_STATE_COMPLETING);
    if (editor.is_aborting)
        return RL_ISSTATE(RL_STATE_COMPLETING) ? 'n' : ABORT_CHAR;
    if (is_interrupted)
        drop_line();
    return 0;
}

// Readline's own rl_getc() would go on waiting after a signal.
static int read_key(FILE *stream) {
    for (;;) {
        int ending_key = answer_ctrl_c();
        if (ending_key)
            return ending_key;
        struct pollfd terminal = {fileno(stream), POLLIN};
        if (poll(&terminal, 1, SIGNAL_CHECK_MILLISECONDS) <= 0)
            continue;
        unsigned char key = 0;
        ssize_t count = read(terminal.fd, &key, 1);
        if (count == 1)
            return key;
        if (terminal.revents != POLLIN || (count < 0 && errno != EINTR && errno != EAGAIN))
            return EOF;
    }
}

// Readline asks this before it completes, and takes the word to start after the last of these characters.
static char *find_completions(void) {
    static char before_word[2];
    SCOPED(Text) text = {0};
    text_printf(&text, "%s%.*s", text_string(editor.statement), rl_point, rl_line_buffer);
    names_release(editor.completion.words);
    editor.completion = complete(editor.interpreter, text_string(&text));
    size_t start = editor.completion.start;
    bool after_ascii = start > editor.statement->length && (unsigned char)text.bytes[start - 1] < 0x80;
    before_word[0] = (char)(after_ascii ? text.bytes[start - 1] : '\0');
    return before_word;
}

static char *next_completion(const char *typed, int is_continued) {
    static uint32_t next;
    const Names *words = editor.completion.words;
    next = is_continued ? next + 1 : 0;
    if (!words || next >= names_count(words))
        return NULL;
    size_t size = editor.known_bytes + names_length(words, next) + 1;
    char *word = malloc(size);
    if (word)
        (void)snprintf(word, size, "%.*s%s", (int)editor.known_bytes, typed, names_text(words, next));
    return word;
}

static char **list_completions(const char *typed, int start, int end) {
    (void)end;
    size_t own_start = editor.completion.start - editor.statement->length;
    rl_attempted_completion_over = 1;
    rl_completion_suppress_append = 1;
    if (own_start < (size_t)start || own_start > (size_t)rl_point)
        return NULL;
    editor.known_bytes = own_start - (size_t)start;
    return rl_completion_matches(typed, editor.completion.is_file_name ? rl_filename_completion_function
                                                                       : next_completion);
}

// Keys that are already waiting were pasted or typed ahead. Pasted tabs align what follows them, while
// whoever types ahead goes on with a bracket, a quote or Enter.
static bool is_in_paste(void) {
    if (!editor_has_input())
        return false;
    int next = rl_read_key();
    rl_stuff_char(next);
    return !strchr("()]\"\r\n", next) || strchr(" \t,=+*(", rl_line_buffer[rl_point - 1]);
}

// A tab that indents, or that came in a paste, is only a tab.
static int handle_tab(int count, int key) {
    const char *before = rl_line_buffer + rl_point;
    while (before > rl_line_buffer && (before[-1] == ' ' || before[-1] == '\t'))
        before--;
    bool indents = before == rl_line_buffer || before[-1] == '\n';
    if (indents || is_in_paste())
        return rl_insert(count, key);
    return rl_complete_internal('!');
}

void editor_start(Interpreter *interpreter, Text *statement) {
    editor.interpreter = interpreter;
    editor.statement = statement;
    // Scripts are UTF-8 whatever the locale says.
    if (!setlocale(LC_CTYPE, "") || strcmp(nl_langinfo(CODESET), "UTF-8") != 0)
        setenv(getenv("LC_ALL") ? "LC_ALL" : "LC_CTYPE", utf8_locale(), 1);
    rl_readline_name = "pfa";
    rl_outstream = isatty(STDOUT_FILENO) ? stdout : stderr;
    rl_prep_term_function = prepare_terminal;
    rl_getc_function = read_key;
    rl_completion_word_break_hook = find_completions;
    rl_attempted_completion_function = list_completions;
    rl_basic_quote_characters = "";
    rl_initialize();
    rl_bind_key('\t', handle_tab);
}

char *editor_read(void) {
    sigaction(SIGINT, NULL, &editor.on_interrupt);
    char *line = readline(prompt());
    // What the statement prints does not pass through stdio, and must come after Readline's own.
    (void)fflush(rl_outstream);
    names_release(TAKE(editor.completion.words));
    return line;
}
