#include "lang/eval/explain.h"

#include <stdio.h>

#include "lang/eval/library.h"
#include "lang/show/explain/narrators.h"
#include "lang/show/show.h"

typedef struct {
    Working working; // First, so that the narrators can take the whole for it.
    Interpreter *interpreter;
    size_t sections_ended;
    // The machine whose table ends the working so far, and where that starts in the two texts.
    Value last_machine;
    size_t plain_mark, latex_mark;
} Explanation;

DEFINE_CLEANUP(Explanation, explanation) {
    working_clear(&explanation->working);
    value_release(explanation->last_machine);
}

// What a narrator of the library computes on the way has no working, and its warnings were given already.
static Value narrate(Interpreter *interpreter, const char *name, const Value *values, size_t count) {
    static const Observer nobody = {0};
    Context *context = interpreter->context;
    Context outer = *context;
    bool was_in_library = interpreter->in_library;
    interpreter->in_library = true;
    context->observer = &nobody;
    context->listener = (Listener){0};
    Value answer = library_call(interpreter, name, values, count);
    context->listener = outer.listener;
    context->observer = outer.observer;
    interpreter->in_library = was_in_library;
    return answer;
}

// A construction ends in its table.
static bool end_sections(Explanation *explanation, Value result) {
    Working *working = &explanation->working;
    if (explanation->sections_ended == working->section_count)
        return true;
    explanation->sections_ended = working->section_count;
    value_replace(&explanation->last_machine, FAILED);
    if (result.type != VALUE_MACHINE || working_is_full(working))
        return true;
    working_resume(working);
    explanation->last_machine = value_copy(result);
    explanation->plain_mark = working->plain.length;
    explanation->latex_mark = working->latex.length;
    SCOPED(Value) said = narrate(explanation->interpreter, "_say_product", &result, 1);
    return !is_failed(said);
}

Value explain_call(Interpreter *interpreter, const char *name, Value owned, const Value *arguments,
                   size_t count) {
    SCOPED(Value) result = owned;
    char narrator[64];
    snprintf(narrator, sizeof narrator, "_explain_%s", name);
    Value function = scope_lookup(interpreter->library, narrator);
    if (is_failed(result) || context_failed(interpreter->context))
        return FAILED;
    if (!is_failed(function)) {
        if (!library_load(interpreter, function.function))
            return FAILED;
        Value values[MAX_PARAMETERS + 1] = {result};
        size_t taken = 1;
        for (; taken <= count && function_parameter(function.function, (int)taken); taken++)
            values[taken] = is_failed(arguments[taken - 1]) ? NIL : arguments[taken - 1];
        SCOPED(Value) said = narrate(interpreter, narrator, values, taken);
        if (is_failed(said))
            return FAILED;
    }
    return end_sections(interpreter->context->observer_data, result) ? value_take(&result) : FAILED;
}

Value explain_operator(Context *context, Operator operation, Value owned, Value left, Value right) {
    if (context->observer != narrator_for(NULL))
        return owned;
    SCOPED(Value) sign = string_value(context, operator_text(operation));
    return explain_call(((Explanation *)context->observer_data)->interpreter, "operator", owned,
                        (Value[]){sign, left, right}, 3);
}

Value run_explained(Call *call) {
    const Observer *outer = call->context->observer;
    bool in_library = call->interpreter->in_library;
    // What a function of the library calls is part of that function's working, if it has one.
    if (!in_library || outer == &deaf_narrator)
        call->context->observer = narrator_for(call->builtin->name);
    Value result = call->builtin->run(call);
    call->context->observer = outer;
    return in_library ? result
                      : explain_call(call->interpreter, call->builtin->name, result, call->arguments,
                                     (size_t)builtin_parameter_count(call->builtin));
}

static bool read_options(Frame *frame, const Node *pairs, Working *working) {
    for (const Node *pair = pairs; pair && !context_failed(frame->context); pair = pair->next) {
        SCOPED(Value) value = evaluate(frame, pair->value);
        bool is_all = strcmp(pair->key->text, "all") == 0;
        if (!is_failed(value) &&
            ((!is_all && strcmp(pair->key->text, "exact") != 0) || value.type != VALUE_BOOLEAN)) {
            fail(frame->context, "the options of explain are all: and exact:, which are true or false");
            hint(frame->context, "explain(viterbi(H, w), all: true) leaves no step out");
            failed_at(frame, pair->span);
        }
        *(is_all ? &working->shows_all : &working->is_exact) = value.type == VALUE_BOOLEAN && value.boolean;
    }
    return !context_failed(frame->context);
}

// The table of a machine that is the result comes once, as that.
static Value conclude(Explanation *explanation, Value result) {
    Working *working = &explanation->working;
    if (explanation->last_machine.type == VALUE_MACHINE && result.type == VALUE_MACHINE &&
        explanation->last_machine.machine == result.machine) {
        text_truncate(&working->plain, explanation->plain_mark);
        text_truncate(&working->latex, explanation->latex_mark);
    }
    working_end_sections(working);
    SCOPED(Value) is_said = narrate(explanation->interpreter, "_say_result", &result, 1);
    return is_failed(is_said)
               ? FAILED
               : working_value(explanation->interpreter->context, working, is_said.boolean ? FAILED : result);
}

Value evaluate_explained(Frame *frame, const Node *node) {
    Context *context = frame->context;
    SCOPED(Explanation) explanation = {.interpreter = frame->interpreter};
    if (!read_options(frame, node->right, &explanation.working))
        return FAILED;
    if (node->left->kind == NODE_CALL && node->left->subject->kind == NODE_NAME)
        explanation.working.asked = node->left->subject->text;
    const Observer *outer = context->observer;
    void *outer_data = context->observer_data;
    context->observer = narrator_for(NULL);
    context->observer_data = &explanation;
    SCOPED(Value) result = evaluate(frame, node->left);
    bool has_working = !is_failed(result) && explanation.working.section_count > 0;
    Value working = has_working ? conclude(&explanation, result) : FAILED;
    context->observer = outer;
    context->observer_data = outer_data;
    if (has_working || is_failed(result))
        return working;
    fail(context, "there is no working to show for this; its value is %s", value_brief(result).text);
    return HINT(context,
                "explain follows prob, forward, backward, viterbi, posterior, joint, mass, inner, l2, learn, "
                "the constructions and operators on automata, and the questions about chains");
}
