// Values as JSON, both ways, for a client that computes with them. docs/python.md has the forms.
#pragma once

#include "lang/eval/interpreter.h"
#include "runtime/formats/json/json_cursor.h"

// What is not data stays here, and the client gets its number. One that is all zeros is empty.
typedef struct {
    VECTOR(Value) values; // FAILED in a free place.
    IndexVector free_places;
} Handles;

void handles_clear(Handles *handles);
bool handles_release(Context *context, Handles *handles, JsonCursor *list);

bool append_typed_value(Context *context, Text *out, Handles *handles, Value value);
Value read_typed_value(Interpreter *interpreter, JsonCursor *cursor, const Handles *handles);
