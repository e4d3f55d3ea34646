// Making functions and calling them.
#include "lang/eval/explain.h"
#include "lang/eval/frame.h"
#include "lang/eval/library.h"
#include "lang/show/explain/narrators.h"
#include "lang/syntax/spelling.h"

// The library is everyone's, even if it was loaded in safe mode.
static Scope *safe_scope(const Interpreter *interpreter) {
    return interpreter->context->limits.safe && interpreter->scope != interpreter->library
               ? interpreter->scope
               : NULL;
}

Value evaluate_provided(Frame *frame, Value provided) {
    if (provided.type != VALUE_FUNCTION || !safe_scope(frame->interpreter))
        return value_copy(provided);
    if (!library_load(frame->interpreter, provided.function))
        return FAILED;
    Value copy = shared_value(frame->context, VALUE_FUNCTION, sizeof(Function));
    const Function *original = provided.function;
    if (!is_failed(copy))
        *copy.function = (Function){copy.function->head,
                                    original->name,
                                    original->builtin,
                                    original->routine,
                                    .safe_scope = safe_scope(frame->interpreter),
                                    .original = original};
    return copy;
}

Value evaluate_function(Frame *frame, const Node *node) {
    const Routine *routine = frame->program->routines.items[node->slot];
    Value value = shared_value(frame->context, VALUE_FUNCTION,
                               sizeof(Function) + routine->capture_count * sizeof(Value));
    if (is_failed(value))
        return FAILED;
    Function *function = value.function;
    function->name = node->name ? node->name->text : NULL;
    function->routine = routine;
    function->safe_scope = safe_scope(frame->interpreter);
    function->capture_count = routine->capture_count;
    for (size_t i = 0; i < routine->capture_count; i++)
        function->captures[i] = value_copy(frame->slots[routine->captures[i].from]);
    if (!node->name)
        return value;
    return assign(frame, node->name, value) ? NIL : FAILED;
}

const Builtin *function_signature(const Function *function) {
    return function->builtin ? function->builtin : function->routine->signature;
}

const char *function_parameter(const Function *function, int index) {
    if (function->builtin)
        return index < MAX_PARAMETERS ? function->builtin->parameters[index].name : NULL;
    return index < function->routine->parameter_count ? function->routine->parameter_names[index] : NULL;
}

void append_function_signature(Text *out, const Function *function) {
    if (function_signature(function)) {
        append_signature(out, function_signature(function));
        return;
    }
    const char *source = function->routine->program->tree.source.text;
    text_printf(out, "%s(", function->name ? function->name : "fn");
    for (const Node *parameter = function->routine->definition->parameters; parameter;
         parameter = parameter->next) {
        bool is_optional = parameter->value && parameter->value->kind == NODE_NIL;
        text_printf(out, "%.*s%s%s", SPAN_TEXT(source, is_optional ? parameter->key->span : parameter->span),
                    is_optional ? ":" : "", parameter->next ? ", " : "");
    }
    text_append_char(out, ')');
}

static const char *name_of(const Function *function) {
    return function->name ? function->name : "the function";
}

static bool refuse_call(Context *context, const Function *function, const Arguments *arguments,
                        const Node *node) {
    SCOPED(Text) signature = {0};
    append_function_signature(&signature, function);
    if (node)
        failed_at(arguments->caller, node->span);
    return hint(context, "it is called as %s", text_string(&signature));
}

// The parameter that a named argument is for; -1 after an error.
static int find_parameter(Context *context, const Function *function, const Node *pair) {
    if (!keep_going(context))
        return -1;
    const char *name = NULL;
    for (int i = 0; (name = function_parameter(function, i)); i++)
        if (strcmp(name, pair->key->text) == 0)
            return i;
    Suggestion suggestion = {.word = pair->key->text};
    for (int i = 0; (name = function_parameter(function, i)); i++)
        suggestion_offer(&suggestion, name);
    fail(context, "%s has no argument called %s", name_of(function), pair->key->text);
    if (suggestion.best)
        hint(context, "did you mean %s?", suggestion.best);
    if (strcmp(name_of(function), "prob") == 0 && strcmp(pair->key->text, "log") == 0)
        hint(context, "logprob gives the logarithm");
    return -1;
}

static bool bind_named(Context *context, const Function *function, const Node *pair, Value *value,
                       Value *slots, size_t many) {
    int index = find_parameter(context, function, pair);
    if (index < 0)
        return false;
    if (!is_failed(slots[index]))
        return fail(context, "%s is given its argument %s twice", name_of(function), pair->key->text);
    if ((size_t)index == many)
        return fail(context, "%s takes its %s without a name", name_of(function), pair->key->text);
    slots[index] = value_take(value);
    return true;
}

// Moves each argument to the slot of its parameter. Unnamed ones from `many` on are gathered in a list there.
static inline bool bind(Context *context, const Function *function, Arguments *arguments, Value *slots,
                        size_t count, size_t many) {
    const Node *node = arguments->nodes;
    for (size_t i = 0; i < arguments->count; i++, node = node ? node->next : NULL) {
        Value *value = &arguments->values[i];
        if (node && node->kind == NODE_PAIR) {
            if (!bind_named(context, function, node, value, slots, many))
                return refuse_call(context, function, arguments, node->key);
        } else if (i >= many) {
            if (i == many)
                slots[many] = list_value(context);
            if (!list_add(context, &slots[many], value_take(value)))
                return false;
        } else if (i < count) {
            slots[i] = value_take(value);
        } else {
            fail(context, "%s takes %zu argument%s, not %zu", name_of(function), count, plural(count),
                 arguments->count);
            return refuse_call(context, function, arguments, node);
        }
    }
    return true;
}

// Points the error at an argument. The library shows no place of its own, so there the blame passes to the
// variable that was given, and if that is a parameter, on to the caller's argument.
static __attribute__((cold)) void locate_argument(const Function *function, int index, size_t many,
                                                  const Arguments *arguments) {
    const char *name = function_parameter(function, index);
    size_t position = 0;
    for (const Node *node = arguments->nodes; node && name; node = node->next, position++) {
        bool is_named = node->kind == NODE_PAIR;
        if (is_named ? strcmp(node->key->text, name) != 0 : position != (size_t)index || position >= many)
            continue;
        const Node *given = is_named ? node->value : node;
        if (arguments->caller->program->is_library && given->kind == NODE_NAME)
            arguments->caller->blamed = given->slot;
        failed_at(arguments->caller, node->span);
    }
}

// Kept out of line, so that the frames of a deep recursion do not each hold a Call.
static __attribute__((noinline)) Value call_builtin(Interpreter *interpreter, const Function *function,
                                                    Arguments *arguments) {
    Context *context = interpreter->context;
    Call call;
    call.context = context;
    call.interpreter = interpreter;
    call.builtin = function->builtin;
    call.blamed = -1;
    call.feeds_loop = arguments->feeds_loop;
    size_t count = 0;
    size_t many = SIZE_MAX;
    for (; count < MAX_PARAMETERS && call.builtin->parameters[count].name; count++) {
        call.arguments[count] = FAILED;
        many = call.builtin->parameters[count].takes & TAKES_MANY ? count : many;
    }
    bool ready = bind(context, function, arguments, call.arguments, count, many) && check_arguments(&call);
    Value result = FAILED;
    if (ready)
        result = context->observer ? run_explained(&call) : call.builtin->run(&call);
    if (context_failed(context) || !keep_going(context))
        value_replace(&result, FAILED);
    if (is_failed(result) && call.blamed >= 0)
        locate_argument(function, call.blamed, many, arguments);
    for (size_t i = 0; i < count; i++)
        value_release(call.arguments[i]);
    return result;
}

static bool fill_defaults(Frame *frame, const Function *function) {
    Value *slot = frame->slots;
    for (const Node *pair = function->routine->definition->parameters; pair; pair = pair->next, slot++) {
        if (is_failed(*slot) && !pair->value) {
            fail(frame->context, "%s needs its argument %s", name_of(function), pair->key->text);
            return refuse_call(frame->context, function, NULL, NULL);
        }
        Value value = is_failed(*slot) ? evaluate(frame, pair->value) : value_take(slot);
        if (is_failed(value))
            return false;
        value_replace(slot, value);
    }
    return true;
}

// The first argument that is a model or an acceptor, for a parameter that asks for one.
static const Machine *first_machine(const Frame *frame, const Routine *routine) {
    for (int i = 0; i < routine->parameter_count; i++)
        if (frame->slots[i].type == VALUE_MACHINE &&
            (routine->signature->parameters[i].takes & TAKES_MACHINE))
            return frame->slots[i].machine;
    return NULL;
}

// As for a built-in, nil asks for the default. That is an expression, which sees the parameters before it.
static __attribute__((noinline)) bool check_parameters(Frame *frame, const Routine *routine) {
    Call call;
    call.context = frame->context;
    call.builtin = routine->signature;
    int index = 0;
    for (const Node *node = routine->definition->parameters; node; node = node->next, index++) {
        Value *slot = &frame->slots[index];
        if (node->value &&
            (is_failed(*slot) || (is_nil(*slot) && (node->types || frame->program->is_library)))) {
            Value value = evaluate(frame, node->value);
            if (is_failed(value))
                return false;
            value_replace(slot, value);
        }
        if (!(node->value && is_nil(*slot)) &&
            !convert_argument(&call, index, slot, first_machine(frame, routine))) {
            frame->blamed = index;
            return false;
        }
    }
    return true;
}

static Value run_routine(Frame *frame, Function *function, Arguments *arguments) {
    const Routine *routine = function->routine;
    size_t count = (size_t)routine->parameter_count;
    if (!bind(frame->context, function, arguments, frame->slots, count, routine->rest))
        return FAILED;
    for (size_t i = 0; i < routine->capture_count; i++)
        frame->slots[routine->captures[i].to] = value_copy(function->captures[i]);
    if (routine->own_slot >= 0)
        frame->slots[routine->own_slot] = value_copy((Value){.type = VALUE_FUNCTION, .function = function});
    bool ready = routine->signature ? check_parameters(frame, routine)
                                    : arguments->count == count || fill_defaults(frame, function);
    Value result = ready ? evaluate_body(frame, routine->definition->body) : FAILED;
    if (frame->blamed >= 0)
        locate_argument(function, frame->blamed, routine->rest, arguments);
    return frame->jump == JUMP_RETURN ? frame->returned : result;
}

Value refuse_recursion(Interpreter *interpreter) {
    fail_limit(interpreter->context, "the recursion is too deep: %d calls are unfinished",
               interpreter->call_depth);
    return HINT(interpreter->context, "check that it has a case that ends it, or use a loop");
}

static inline Value enter_function(Interpreter *interpreter, Function *function, Arguments *arguments) {
    if (is_too_deep(interpreter))
        return refuse_recursion(interpreter);
    if (function->builtin)
        return call_builtin(interpreter, function, arguments);
    Frame frame;
    if (!keep_going(interpreter->context) || (!function->routine && !library_load(interpreter, function)) ||
        !frame_open(&frame, interpreter, function->routine->program, function->routine->slot_count))
        return FAILED;
    Place place = interpreter->place;
    bool was_in_library = interpreter->in_library;
    interpreter->in_library = frame.program->is_library;
    const Observer *observer = interpreter->context->observer;
    if (!was_in_library)
        interpreter->last_message = 0;
    if (observer && was_in_library != interpreter->in_library)
        interpreter->context->observer = narrator_for(was_in_library ? NULL : function->name);
    interpreter->call_depth++;
    Value result = run_routine(&frame, function, arguments);
    if (observer && !was_in_library && interpreter->in_library && function->name)
        result = explain_call(interpreter, function->name, result, frame.slots,
                              (size_t)function->routine->parameter_count);
    interpreter->call_depth--;
    interpreter->context->observer = observer;
    interpreter->in_library = was_in_library;
    interpreter->place = place;
    frame_close(&frame);
    return result;
}

static __attribute__((noinline)) Value call_safely(Interpreter *interpreter, Function *function,
                                                   Arguments *arguments) {
    bool was_safe = interpreter->context->limits.safe;
    Scope *outer = interpreter->scope;
    interpreter->context->limits.safe = true;
    interpreter->scope = function->safe_scope;
    Value result = enter_function(interpreter, function, arguments);
    interpreter->scope = outer;
    interpreter->context->limits.safe = was_safe;
    return result;
}

Value call_uncached(Interpreter *interpreter, Function *function, Arguments *arguments) {
    return function->safe_scope ? call_safely(interpreter, function, arguments)
                                : enter_function(interpreter, function, arguments);
}

static inline Value call_value(Interpreter *interpreter, Function *function, Arguments *arguments) {
    return function->cache ? call_cached(interpreter, function->cache, arguments)
                           : call_uncached(interpreter, function, arguments);
}

static void release_arguments(Arguments *arguments, const Value *near) {
    for (size_t i = 0; i < arguments->count; i++)
        value_release(arguments->values[i]);
    if (arguments->values != near)
        release(arguments->values);
}

Value call_function(Interpreter *interpreter, Value function, const Value *values, size_t count) {
    Value near[NEAR_SLOTS];
    Arguments arguments = {.values =
                               count <= NEAR_SLOTS ? near : ALLOCATE(interpreter->context, count, Value)};
    if (!arguments.values)
        return FAILED;
    for (; arguments.count < count; arguments.count++)
        arguments.values[arguments.count] = value_copy(values[arguments.count]);
    Value result = call_value(interpreter, function.function, &arguments);
    release_arguments(&arguments, near);
    return result;
}

// A name that is called is looked up among functions only, so that a variable may share it.
static Value evaluate_callee(Frame *frame, const Node *node) {
    if (node->kind == NODE_NAME) {
        if (node->slot >= 0 && frame->slots[node->slot].type == VALUE_FUNCTION)
            return value_copy(frame->slots[node->slot]);
        const Global *global = node->binding;
        if (!is_failed(global->function))
            return value_copy(global->function);
        if (is_failed(*variable_place(frame, node)) && is_failed(global->value))
            return refuse_unknown_name(frame, node, true);
    }
    SCOPED(Value) callee = evaluate(frame, node);
    if (is_failed(callee) || callee.type == VALUE_FUNCTION)
        return value_take(&callee);
    fail(frame->context, "%.*s is %s, not a function", SPAN_TEXT(frame_text(frame), node->span),
         type_phrase(callee).text);
    if (callee.type == VALUE_MACHINE)
        hint(frame->context, "prob(M, w) gives the probability of a word, and `w in A` tests it");
    else if (is_sequence(callee))
        hint(frame->context, "an index takes square brackets, as in xs[0]");
    else if (is_number(callee))
        hint(frame->context, "to multiply, write *");
    return failed_at(frame, node->span);
}

static bool evaluate_arguments(Frame *frame, Arguments *arguments) {
    for (const Node *node = arguments->nodes; node; node = node->next) {
        Value value = evaluate(frame, node->kind == NODE_PAIR ? node->value : node);
        if (is_failed(value))
            return false;
        arguments->values[arguments->count++] = value;
    }
    return true;
}

static __attribute__((cold)) bool evaluate_keeping_pictures(Frame *frame, Arguments *arguments) {
    bool outer = frame->interpreter->keeps_pictures;
    frame->interpreter->keeps_pictures = true;
    bool evaluated = evaluate_arguments(frame, arguments);
    frame->interpreter->keeps_pictures = outer;
    return evaluated;
}

static __attribute__((cold)) void trace_call(Frame *frame, const Node *node) {
    Trace *trace = &frame->interpreter->trace;
    Place place = program_place(frame->program, node->span);
    Place inner = trace->caller_count > 0 ? trace->callers[trace->caller_count - 1] : trace->place;
    bool is_inside = inner.source == place.source && inner.span.start >= place.span.start &&
                     inner.span.end <= place.span.end;
    if (inner.source && !is_inside && !frame->program->is_library && trace->caller_count < TRACED_CALLS)
        trace->callers[trace->caller_count++] = place;
}

static inline Value evaluate_any_call(Frame *frame, const Node *node, bool feeds_loop) {
    SCOPED(Value) callee = evaluate_callee(frame, node->subject);
    if (is_failed(callee))
        return FAILED;
    Value near[NEAR_SLOTS];
    size_t count = (size_t)node->slot;
    Arguments arguments = {count <= NEAR_SLOTS ? near : ALLOCATE(frame->context, count, Value), 0,
                           node->arguments, frame, feeds_loop};
    Value result = FAILED;
    bool is_handout = callee.function == frame->interpreter->handout;
    if (arguments.values &&
        (is_handout ? evaluate_keeping_pictures(frame, &arguments) : evaluate_arguments(frame, &arguments))) {
        frame_mark(frame, node->span);
        if (frame->taking_call == node)
            value_replace(&frame->slots[node->arguments->slot], FAILED);
        result = call_value(frame->interpreter, callee.function, &arguments);
        if (is_failed(result))
            trace_call(frame, node);
    }
    release_arguments(&arguments, near);
    return result;
}

Value evaluate_call(Frame *frame, const Node *node) {
    return evaluate_any_call(frame, node, false);
}

Value evaluate_for_loop(Frame *frame, const Node *node) {
    if (node->kind != NODE_CALL)
        return evaluate(frame, node);
    Value value = evaluate_any_call(frame, node, true);
    return is_failed(value) ? failed_at(frame, node->span) : value;
}
