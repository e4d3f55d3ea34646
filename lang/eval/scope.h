// Global variables. The resolver ties each name of a program to its Global once, before anything runs.
#pragma once

#include "lang/value/value.h"

typedef struct {
    Value value;    // FAILED until it is assigned.
    Value function; // What a call finds: the last function that was assigned, or else the provided one.
    Value provided; // The built-in of this name, or `args`; FAILED if there is none.
    char name[];
} Global;

typedef struct Scope {
    KeyTable names;
    VECTOR(Global *) globals;    // In the order of `names`.
    const struct Scope *library; // Where the provided values come from; NULL in the library itself.
    struct Scope *older;
} Scope;

// NULL if no program has mentioned the name.
Global *scope_find(const Scope *scope, const char *name);

// Adds the name if it is new; NULL after an error.
Global *scope_global(Context *context, Scope *scope, const char *name);

// Borrowed; FAILED if the name means nothing here.
Value scope_lookup(const Scope *scope, const char *name);

// Calls `visit` once for each name that means something in the scope, the library's included.
void scope_visit(const Scope *scope, void (*visit)(void *data, const char *name, Value value), void *data);

// A map of the variables that have been assigned.
Value scope_variables(Context *context, const Scope *scope);

static inline void global_assign(Global *global, Value owned) {
    if (owned.type == VALUE_FUNCTION)
        value_replace(&global->function, value_copy(owned));
    value_replace(&global->value, owned);
}

void scope_free(Scope *scope);
