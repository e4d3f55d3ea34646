#include "lang/builtins/class_value.h"

static const ModelClass *class_at(const void *data) {
    return *(ModelClass *const *)data;
}

static void show_class(Text *out, const void *data) {
    class_append(out, class_at(data));
}

static bool same_term(const ClassTerm *a, const ClassTerm *b) {
    return a->kind == b->kind && a->k == b->k && a->l == b->l && a->dfa == b->dfa && a->table == b->table &&
           (a->tier && b->tier ? names_equal(a->tier, b->tier) : a->tier == b->tier);
}

static bool same_class(const void *left, const void *right) {
    const ModelClass *a = class_at(left);
    const ModelClass *b = class_at(right);
    bool same = a->terms.count == b->terms.count;
    for (size_t i = 0; same && i < a->terms.count; i++)
        same = same_term(&a->terms.items[i], &b->terms.items[i]);
    return same;
}

static void free_class(void *data) {
    class_release(*(ModelClass **)data);
}

static bool is_model(Value value) {
    return value.type == VALUE_MACHINE && !value.machine->is_acceptor;
}

static Value operate_on_class(Context *context, Operator operation, Value left, Value right) {
    if (operation != OPERATOR_MULTIPLY) {
        fail(context, "* is the only operator for a class, which has no alphabet yet");
        return HINT(context, "with one, as in sl(2, alphabet: \"ab\"), it is a dfa and takes them all");
    }
    if (is_model(left) || is_model(right)) {
        fail(context, "a class is multiplied by classes and dfas, not by a model");
        return HINT(context, "learn the class first, or take the model's structure with support(M)");
    }
    SCOPED(ModelClass) *a = read_class(context, left);
    SCOPED(ModelClass) *b = a ? read_class(context, right) : NULL;
    return b ? class_value(context, class_product(context, a, b)) : FAILED;
}

const ObjectType class_type = {"class", show_class, same_class, free_class, operate_on_class};

Value class_value(Context *context, ModelClass *owned) {
    return owned ? object_value(context, &class_type, &owned, sizeof(ModelClass *)) : FAILED;
}

ModelClass *read_class(Context *context, Value value) {
    const void *data = object_data(value, &class_type);
    if (data) {
        ModelClass *shared = *(ModelClass *const *)data;
        shared->references++;
        return shared;
    }
    if (value.type == VALUE_MACHINE && !is_transducer(value.machine))
        return class_of_machine(context, value.machine);
    fail(context, "a class such as sl(2), or a dfa, is needed here, not %s", type_phrase(value).text);
    return NULL;
}

Sample *read_sample_for_class(Context *context, Value words, const ModelClass *model_class) {
    SCOPED(Names) *own = class_own_alphabet(context, model_class);
    if (own == NULL)
        return NULL;
    return read_sample(context, words, words.type != VALUE_SAMPLE && names_count(own) > 0 ? own : NULL);
}
