// What Tab offers, as stdlib/completion.pfa finds it. It knows nothing of Readline, so that another front end
// can use it too.
#pragma once

#include "lang/eval/interpreter.h"

typedef struct {
    size_t start;      // Where the word that is being completed begins.
    bool is_file_name; // It stands in a string that is no key, and `words` is empty.
    Names *words;      // Whole words that start with what was typed.
} Completion;

// `text` is the statement up to the cursor. Release `words` afterwards; it is NULL if memory ran out.
Completion complete(Interpreter *interpreter, const char *text);
