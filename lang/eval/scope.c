#include "lang/eval/scope.h"

#include "lang/value/collections.h"

Global *scope_find(const Scope *scope, const char *name) {
    uint32_t index = key_table_find(&scope->names, name, strlen(name));
    return index == NO_INDEX ? NULL : scope->globals.items[index];
}

static Value provided_value(const Scope *scope, const char *name) {
    const Global *global = scope->library && name[0] != '_' ? scope_find(scope->library, name) : NULL;
    return global ? global->value : FAILED;
}

Global *scope_global(Context *context, Scope *scope, const char *name) {
    Global *known = scope_find(scope, name);
    if (known)
        return known;
    size_t length = strlen(name);
    SCOPED_MEMORY Global *global = allocate(context, 1, sizeof(Global) + length + 1);
    if (!global || !vector_reserve(context, &scope->globals, 1) ||
        key_table_add(context, &scope->names, name, length) == NO_INDEX)
        return NULL;
    memcpy(global->name, name, length + 1);
    global->provided = value_copy(provided_value(scope, name));
    if (global->provided.type == VALUE_FUNCTION)
        global->function = value_copy(global->provided);
    scope->globals.items[scope->globals.count++] = global;
    return TAKE(global);
}

Value scope_lookup(const Scope *scope, const char *name) {
    const Global *global = scope_find(scope, name);
    return global && !is_failed(global->value) ? global->value : provided_value(scope, name);
}

void scope_visit(const Scope *scope, void (*visit)(void *data, const char *name, Value value), void *data) {
    for (size_t i = 0; i < scope->globals.count; i++) {
        const Global *global = scope->globals.items[i];
        if (!is_failed(global->value))
            visit(data, global->name, global->value);
    }
    for (size_t i = 0; scope->library && i < scope->library->globals.count; i++) {
        const Global *global = scope->library->globals.items[i];
        const Global *own = scope_find(scope, global->name);
        if (!is_failed(provided_value(scope, global->name)) && (!own || is_failed(own->value)))
            visit(data, global->name, global->value);
    }
}

Value scope_variables(Context *context, const Scope *scope) {
    Value map = map_value(context);
    for (size_t i = 0; i < scope->globals.count; i++) {
        const Global *global = scope->globals.items[i];
        if (!is_failed(global->value))
            map_put(context, &map, global->name, value_copy(global->value));
    }
    return map;
}

void scope_free(Scope *scope) {
    for (size_t i = 0; i < scope->globals.count; i++) {
        Global *global = scope->globals.items[i];
        value_release(global->value);
        value_release(global->function);
        value_release(global->provided);
        release(global);
    }
    release(scope->globals.items);
    key_table_clear(&scope->names);
    release(scope);
}
