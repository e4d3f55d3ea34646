// What the files of this folder share while they show one value.
#pragma once

#include "lang/show/show.h"

typedef struct {
    Context *context;
    Text *out;
    bool shortens; // Huge numbers, and long strings, lists, maps and tables.
    size_t budget; // It stops early, with no error, once the text is longer than this.
    int depth;
} Printer;

// On one line.
bool print_item(Printer *printer, Value value);

// As a string of the language.
bool print_quoted(Printer *printer, const char *text, size_t length);

// Aligned columns under a header, each line starting with `indent`.
bool print_table(Printer *printer, const Table *table, const char *indent);
