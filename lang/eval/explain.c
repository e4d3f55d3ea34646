#include "lang/eval/explain.h"

#include "lang/show/explain/narrators.h"
#include "lang/show/show.h"

Value run_explained(Call *call) {
    const Observer *outer = call->context->observer;
    // What a function of the library calls is part of that function's working, if it has one.
    if (!call->interpreter->in_library || outer == &deaf_narrator)
        call->context->observer = narrator_for(call->builtin->name);
    Value result = call->builtin->run(call);
    call->context->observer = outer;
    return result;
}

Value evaluate_explained(Frame *frame, const Node *node) {
    Context *context = frame->context;
    const Observer *outer = context->observer;
    void *outer_data = context->observer_data;
    SCOPED(Working) working = {0};
    context->observer = narrator_for(NULL);
    context->observer_data = &working;
    SCOPED(Value) result = evaluate(frame, node->left);
    context->observer = outer;
    context->observer_data = outer_data;
    if (is_failed(result))
        return FAILED;
    if (working.section_count > 0)
        return working_value(context, &working, result);
    fail(context, "there is no working to show for this; its value is %s", value_brief(result).text);
    return HINT(context,
                "explain follows prob, forward, backward, viterbi, in, &, *, mass, inner, l2, determinize, "
                "minimize, pfa, hmm, hmmt, and learn with a class, baum_welch or alergia");
}
