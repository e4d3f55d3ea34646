// Errors, and the running script itself.
#include "lang/eval/interpreter.h"
#include "lang/eval/timer.h"
#include "lang/show/show.h"

static Value builtin_error(Call *call) {
    SCOPED(Text) text = {0};
    if (!show_value(call->context, &text, call->arguments[0], SHOW_PRINTED))
        return FAILED;
    fail(call->context, "%s", text.length > 0 ? text.bytes : "(no message)");
    return is_given(call, 1) ? HINT(call->context, "%s", call->arguments[1].string->text) : FAILED;
}

static Value builtin_refuse(Call *call) {
    context_record_error(call->context, call->arguments[3].boolean ? ERROR_LIMIT : ERROR_INPUT, "%s",
                         call->arguments[1].string->text);
    if (is_given(call, 2))
        hint(call->context, "%s", call->arguments[2].string->text);
    return blame(call, 0);
}

static Value builtin_warn(Call *call) {
    warn(call->context, "%s", call->arguments[0].string->text);
    return NIL;
}

static Value builtin_note(Call *call) {
    note(call->context, "%s", call->arguments[0].string->text);
    return NIL;
}

typedef struct {
    Console outer;
    Value warnings;
} Trial;

// The context may hold an error by now, and the list is checked at the end, so this uses a context of its
// own.
static void collect_warning(void *data, MessageKind kind, Place place, const char *text) {
    Trial *trial = data;
    Context scratch = {0};
    if (kind == MESSAGE_WARNING)
        list_add(&scratch, &trial->warnings, string_value(&scratch, text));
    else
        trial->outer.report(trial->outer.report_data, kind, place, text);
}

// The error is cleared before its text is made, since it may be that memory ran out.
static Value take_error(Interpreter *interpreter) {
    Error error = interpreter->context->error;
    interpreter_clear_error(interpreter);
    SCOPED(Text) text = {0};
    text_printf(&text, "%s%s%s", error.message, error.hint[0] ? "; hint: " : "", error.hint);
    return text_value(interpreter->context, &text);
}

static Value builtin_try(Call *call) {
    Context *context = call->context;
    Interpreter *interpreter = call->interpreter;
    Trial trial = {interpreter->console, list_value(context)};
    interpreter->console.report = collect_warning;
    interpreter->console.report_data = &trial;
    SCOPED(Value)
    value = is_failed(trial.warnings) ? FAILED : call_function(interpreter, call->arguments[0], NULL, 0);
    SCOPED(Value) warnings = trial.warnings;
    interpreter->console = trial.outer;
    // The library tries things to learn about its input, of which a lack of memory tells nothing.
    if (context->error.kind >= ERROR_TIMEOUT || (interpreter->in_library && context->error.is_out_of_memory))
        return FAILED;
    Value error = is_failed(value) ? take_error(interpreter) : NIL;
    if (is_failed(warnings))
        fail_out_of_memory(context);
    Value result = map_value(context);
    map_put(context, &result, "ok", boolean_value(!is_failed(value)));
    map_put(context, &result, "value", is_failed(value) ? NIL : value_take(&value));
    map_put(context, &result, "error", error);
    map_put(context, &result, "warnings", value_take(&warnings));
    return result;
}

static Value builtin_exit(Call *call) {
    enum { LARGEST_STATUS = 255 };
    if (call->arguments[0].integer > LARGEST_STATUS)
        return FAIL(call->context, "an exit status is at most %d", LARGEST_STATUS);
    call->interpreter->exiting = true;
    call->interpreter->exit_status = (int)call->arguments[0].integer;
    context_record_error(call->context, ERROR_INTERRUPT, "the script called exit(%d)",
                         call->interpreter->exit_status);
    return FAILED;
}

static Value builtin_cached(Call *call) {
    return cached_function(call->interpreter, call->arguments[0]);
}

static Value builtin_call_back(Call *call) {
    const Interpreter *interpreter = call->interpreter;
    return interpreter->call_back
               ? interpreter->call_back(interpreter->client, call->arguments[0], call->arguments[1])
               : FAIL(call->context, "there is no client to call back");
}

static Value builtin_type_phrase(Call *call) {
    return string_value(call->context, type_phrase(call->arguments[0]).text);
}

static Value builtin_brief(Call *call) {
    return string_value(call->context, value_brief(call->arguments[0]).text);
}

static Value builtin_type(Call *call) {
    return string_value(call->context, type_name(call->arguments[0]));
}

static Value builtin_vars(Call *call) {
    return scope_variables(call->context, call->interpreter->scope);
}

// Text goes through FNV-1a, which is fixed for good, as the hash of our tables is not.
static Value builtin_seed(Call *call) {
    Value given = call->arguments[0];
    SCOPED(Text) text = {0};
    if (is_text(given) && !read_name(call->context, given, "a seed", &text))
        return FAILED;
    uint64_t seed = is_text(given) ? 0xCBF29CE484222325U : (uint64_t)given.integer;
    for (size_t i = 0; i < text.length; i++)
        seed = (seed ^ (unsigned char)text.bytes[i]) * 0x100000001B3U;
    call->context->random = random_stream(seed, 0);
    return NIL;
}

static Value builtin_random(Call *call) {
    if (is_given(call, 0))
        return count_value(random_below(&call->context->random, (uint64_t)call->arguments[0].integer));
    return float_value(call->context, random_uniform(&call->context->random));
}

static Value builtin_clock(Call *call) {
    return float_value(call->context, steady_seconds());
}

static const Builtin builtins[] = {
    {"_call_back",
     builtin_call_back,
     {{"function", TAKES_ANY}, {"arguments", TAKES_LIST}},
     "What the client's function gives."},
    {"error",
     builtin_error,
     {{"message", TAKES_ANY}, {"hint", TAKES_STRING, OPTIONAL}},
     "Stops with an error of your own, and perhaps a hint at the way out.",
     "try(fn() { error(\"no words\") }).error  #=> \"no words\""},
    {"warn",
     builtin_warn,
     {{"message", TAKES_STRING}},
     "Shows a warning of your own on standard error, with its place, and goes on.",
     "try(fn() { warn(\"few words\") }).warnings  #=> [\"few words\"]"},
    {"_note",
     builtin_note,
     {{"message", TAKES_STRING}},
     "As warn, for what is worth knowing and is no fault."},
    {"_refuse",
     builtin_refuse,
     {{"x", TAKES_ANY},
      {"message", TAKES_STRING},
      {"hint", TAKES_STRING, OPTIONAL},
      {"limit", TAKES_BOOLEAN, "false"}},
     "An error that points at the script's argument, if x is a parameter. With `limit`, the cause is its "
     "size."},
    {"_a", builtin_type_phrase, {{"x", TAKES_ANY}}, "A value's type, for a message: \"an acceptor\"."},
    {"_brief", builtin_brief, {{"x", TAKES_ANY}}, "A value on one short line, for a message."},
    {"try",
     builtin_try,
     {{"f", TAKES_FUNCTION}},
     "Calls a function and gives `{ok, value, error, warnings}`. The error is text, with its hint, and the "
     "warnings "
     "are kept in the list and not shown. It catches the limits on states, memory, numbers and recursion, "
     "but not "
     "Ctrl-C, `--timeout` or `exit`.",
     "try(fn() { 1/0 })  #=> {ok: false, value: nil, error: \"division by zero\", warnings: []}"},
    {"exit",
     builtin_exit,
     {{"n", TAKES_COUNT, "0"}},
     "Ends the program with an exit status.",
     "print(\"done\")  #=> done\n"
     "exit(0)\n"
     "print(\"not reached\")"},
    {"cached",
     builtin_cached,
     {{"f", TAKES_FUNCTION}},
     "The function with its answers remembered, also those of its calls to itself. Numbers, text, lists and "
     "maps "
     "count as the same argument if they are equal and of the same types; other values must be the very "
     "same.",
     "fn fib(n) { if n < 2 { n } else { fib(n - 1) + fib(n - 2) } }\n"
     "cached(fib)(90)  #=> 2880067194370816120"},
    {"type",
     builtin_type,
     {{"x", TAKES_ANY}},
     "What a value is, as a string: nil, boolean, number, string, word, list, map, table, sample, acceptor, "
     "model, "
     "function, class, learner or working.",
     "[type(1/3), type(dfa { start q })]  #=> [\"number\", \"acceptor\"]"},
    {"vars",
     builtin_vars,
     {{0}},
     "A map of the global variables.",
     "x = 1;  y = [x]\nvars()  #=> {x: 1, y: [1]}"},
    {"seed",
     builtin_seed,
     {{"n", TAKES_INTEGER | TAKES_STRING}},
     "Starts the random stream again from a seed: a number, or any text, such as a student's name. A script "
     "starts as after `seed(0)`.",
     "seed(7);  x = random()\nseed(7);  random() == x  #=> true"},
    {"random",
     builtin_random,
     {{"n", TAKES_POSITIVE, OPTIONAL}},
     "A random float, at least 0 and below 1; with n, a whole number from 0 to n - 1.",
     "[random() < 1, random(3) in [0, 1, 2]]  #=> [true, true]"},
    {"clock",
     builtin_clock,
     {{0}},
     "Seconds on a steady clock; the difference of two readings is a duration.",
     "start = clock()\nclock() - start >= 0  #=> true"},
};

const Topic control_topic = {"Errors and the running script", SECTION_GENERAL, BUILTINS(builtins)};
