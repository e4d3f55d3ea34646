// What the files of this folder share while they show one value.
#pragma once

#include "lang/show/readable.h"
#include "lang/show/show.h"

typedef struct {
    Context *context;
    Text *out;
    bool shortens; // Huge numbers, and long strings, lists, maps and tables.
    size_t budget; // It stops early, with no error, once the text is longer than this.
    NumberLook look;
    bool hides_nil; // In the cells of a table.
    int depth;
} Printer;

// On one line.
bool print_item(Printer *printer, Value value);

// As a string of the language.
bool print_quoted(Printer *printer, const char *text, size_t length);

// Aligned columns under a header, each line starting with `indent`.
bool print_table(Printer *printer, const Table *table, const char *indent);

// A column for the words, and one each for the weights and the labels if there are any.
Value sample_table(Context *context, Value value);

// A table as readable.h has it, a sample so, or a map as one column.
Value value_as_table(Context *context, Value value);
