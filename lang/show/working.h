// A worked solution, written line by line as plain text and as LaTeX at once.
//
// A format is our own text, with these for what comes from outside:
//   %s  a name, which stays text     %n  a Number     %q  a Number, in brackets if it is a fraction
//   %z  a size_t                     %i  a size_t as a subscript
// In an equation, `backquotes` set a word upright. Appending never fails; working_value() reports it.
#pragma once

#include "lang/value/value.h"

typedef struct {
    Text plain, latex;
    bool uses_fractions; // Even where a decimal would do, because the model has some that need them.
    bool in_equations;   // A run of equations is open.
    bool in_equation;    // One of them has had a part, and not yet its last.
    bool is_aligned;     // The open equation has had its first `=`.
    size_t section_count;
    size_t lines_in_section, left_out;
} Working;

void working_clear(Working *working);
DEFINE_SCOPED_VALUE(Working, working_clear)

// Starts a section, in the model's style of numbers if one is given. False if there are too many already,
// and it is then only counted.
bool working_section(Working *working, const Machine *model);

// Whether the section has room for another step. One that finds none is counted.
bool working_has_room(Working *working);

// Says how many steps were left out, if any, and makes room for the section's conclusion.
void working_resume(Working *working);

// A sentence or an equation is any number of parts, and then a last one. Each sentence is a paragraph of
// LaTeX or HTML.
#define say_part(working, ...) working_write(working, false, false, __VA_ARGS__)
#define say(working, ...) working_write(working, false, true, __VA_ARGS__)
#define equation_part(working, ...) working_write(working, true, false, __VA_ARGS__)
#define equation(working, ...) working_write(working, true, true, __VA_ARGS__)
void working_write(Working *working, bool in_math, bool is_last, const char *format, ...);

// A table of numbers with named rows and columns, cut to a size that fits a board.
void say_table(Working *working, const Names *rows, const Names *columns, const Number *cells);

// Ends with the result, and takes the texts over.
Value working_value(Context *context, Working *working, Value result);

// NULL unless the value is a working. It needs amsmath.
const char *working_latex(Value value);
