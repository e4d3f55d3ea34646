#include "lang/builtins/learner_value.h"

#include "lang/builtins/class_value.h"
#include "lang/show/show.h"
#include "runtime/base/number_text.h"
#include "runtime/learn/classes/learner.h"

typedef struct {
    Learner learner; // It owns its options.
    const Builtin *builtin;
    Value arguments[MAX_PARAMETERS];
    Text shown;
} LearnerValue;

static void show_learner(Text *out, const void *data) {
    text_append(out, text_string(&((const LearnerValue *)data)->shown));
}

// What is not shown in full must be the very same value.
static bool same_learner(const void *left, const void *right) {
    const LearnerValue *a = left;
    const LearnerValue *b = right;
    bool same = strcmp(text_string(&a->shown), text_string(&b->shown)) == 0;
    for (int i = 0; same && i < MAX_PARAMETERS; i++) {
        Value argument = a->arguments[i];
        const void *model_class = object_data(argument, &class_type);
        const void *other_class = object_data(b->arguments[i], &class_type);
        if (model_class && other_class)
            same = class_type.equal(model_class, other_class);
        else if (argument.type >= VALUE_OBJECT)
            same = argument.shared == b->arguments[i].shared;
    }
    return same;
}

static void free_learner(void *data) {
    LearnerValue *value = data;
    for (int i = 0; i < MAX_PARAMETERS; i++)
        value_release(value->arguments[i]);
    release((void *)value->learner.options);
    text_clear(&value->shown);
}

const ObjectType learner_type = {"learner", show_learner, same_learner, free_learner};

static bool is_default(const Parameter *parameter, Value argument, const char *shown) {
    if (parameter->fallback == NULL)
        return false;
    SCOPED_NUMBER Number number = {0};
    if (is_number(argument) && number_parse(parameter->fallback, strlen(parameter->fallback), &number))
        return number_equal(number, value_number(argument));
    return strcmp(parameter->fallback, shown) == 0;
}

static bool show_call(const Call *call, Text *out) {
    SCOPED(Text) argument = {0};
    const char *separator = "";
    text_printf(out, "%s(", call->builtin->name);
    for (int i = 0; i < builtin_parameter_count(call->builtin); i++) {
        const Parameter *parameter = &call->builtin->parameters[i];
        text_truncate(&argument, 0);
        if (!show_value(call->context, &argument, call->arguments[i], SHOW_INLINE))
            return false;
        if (is_default(parameter, call->arguments[i], text_string(&argument)))
            continue;
        text_append(out, separator);
        if (parameter->fallback || (i > 0 && parameter[-1].fallback))
            text_printf(out, "%s: ", parameter->name);
        text_append(out, text_string(&argument));
        separator = ", ";
    }
    text_append(out, ")");
    return text_check(call->context, out);
}

Value learner_value(Call *call, LearnFunction learn, const void *options, size_t size) {
    LearnerValue value = {{call->builtin->name, learn}, call->builtin};
    if (size > 0)
        value.learner.options = duplicate(call->context, options, 1, size);
    for (int i = 0; i < builtin_parameter_count(call->builtin); i++)
        value.arguments[i] = value_copy(call->arguments[i]);
    if (!context_failed(call->context) && show_call(call, &value.shown))
        return object_value(call->context, &learner_type, &value, sizeof value);
    free_learner(&value);
    return FAILED;
}

bool check_learner(Context *context, Value value) {
    if (object_data(value, &learner_type))
        return true;
    if (value.type == VALUE_MACHINE || object_data(value, &class_type)) {
        SCOPED(ModelClass) *model_class = read_class(context, value);
        return model_class != NULL;
    }
    fail(context, "a learner such as alergia(), a class such as sl(2), or a dfa is needed here, not %s",
         type_phrase(value).text);
    if (value.type == VALUE_FUNCTION && value.function->name)
        hint(context, "to call the function, write %s(...)", value.function->name);
    return false;
}

Machine *apply_learner(Context *context, Value learner, const Sample *sample) {
    const LearnerValue *value = object_data(learner, &learner_type);
    if (value)
        return learner_run(context, &value->learner, sample);
    SCOPED(ModelClass) *model_class = check_learner(context, learner) ? read_class(context, learner) : NULL;
    return model_class ? learn_class(context, sample, model_class, &(ClassOptions){0}) : NULL;
}

Sample *read_sample_for_learner(Context *context, Value words, Value learner) {
    const LearnerValue *value = object_data(learner, &learner_type);
    if (value == NULL) {
        SCOPED(ModelClass) *model_class = read_class(context, learner);
        return model_class ? read_sample_for_class(context, words, model_class) : NULL;
    }
    for (int i = 0; words.type != VALUE_SAMPLE && i < MAX_PARAMETERS; i++) {
        if (value->arguments[i].type == VALUE_MACHINE)
            return read_sample(context, words, value->arguments[i].machine->alphabet);
        if (object_data(value->arguments[i], &class_type))
            return read_sample_for_learner(context, words, value->arguments[i]);
    }
    return read_sample(context, words, NULL);
}

Value learner_with_argument(Call *call, Value learner, const char *name, Value argument) {
    const LearnerValue *value = object_data(learner, &learner_type);
    Call again = {call->context, call->interpreter, value->builtin, -1};
    int count = builtin_parameter_count(value->builtin);
    bool takes_it = false;
    for (int i = 0; i < count; i++) {
        bool is_named = strcmp(value->builtin->parameters[i].name, name) == 0;
        again.arguments[i] = value_copy(is_named ? argument : value->arguments[i]);
        takes_it |= is_named;
    }
    if (!takes_it) {
        SCOPED(Text) signature = {0};
        append_signature(&signature, value->builtin);
        fail(call->context, "the learner %s takes no %s:", value->builtin->name, name);
        hint(call->context, "it is called as %s", text_string(&signature));
    }
    Value result = takes_it && check_arguments(&again) ? value->builtin->run(&again) : FAILED;
    for (int i = 0; i < count; i++)
        value_release(again.arguments[i]);
    return result;
}
