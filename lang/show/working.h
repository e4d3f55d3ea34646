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
    bool in_equation;    // One has had a part, and not yet its last.
    size_t plain_sign, latex_sign; // Where its last `=` is, or 0.
    bool shows_all, is_exact;      // The user has asked for no cuts, or no rounding.
    const char *asked;             // The function whose call is explained, if that is all of the expression.
    bool is_cut;
    size_t section_count;
    size_t lines_in_section, left_out;
} Working;

void working_clear(Working *working);
DEFINE_SCOPED_VALUE(Working, working_clear)

// Starts a section, in the model's style of numbers if one is given. False if there are too many already,
// and it is then only counted.
bool working_section(Working *working, const Machine *model);

// Whether the sections from here on are only counted.
bool working_is_full(const Working *working);

// How many of `count` things to show, when a board has room for `usual`.
size_t working_shown(Working *working, size_t count, size_t usual);

// Whether the section has room for another step. One that finds none is counted.
bool working_has_room(Working *working);

// Says how many steps were left out, if any, and makes room for the section's conclusion.
void working_resume(Working *working);

// Says what was left out of the whole, and how to see it.
void working_end_sections(Working *working);

// A sentence or an equation is any number of parts, and then a last one. Each sentence is a paragraph of
// LaTeX or HTML.
#define say_part(working, ...) working_write(working, false, false, __VA_ARGS__)
#define say(working, ...) working_write(working, false, true, __VA_ARGS__)
#define equation_part(working, ...) working_write(working, true, false, __VA_ARGS__)
#define equation(working, ...) working_write(working, true, true, __VA_ARGS__)
void working_write(Working *working, bool in_math, bool is_last, const char *format, ...);

// A part that is given as values: a pattern, and what fills its holes, as stdlib/working.pfa has it.
void working_write_phrase(Working *working, bool in_math, const Value *phrase, size_t count);

// A table of numbers with named rows and columns, cut to a size that fits a board.
void say_table(Working *working, const Names *rows, const Names *columns, const Number *cells);
void say_table_value(Working *working, const Table *whole);

// Ends with the result, unless that is FAILED, and takes the texts over.
Value working_value(Context *context, Working *working, Value result);

// NULL unless the value is a working. It needs amsmath.
const char *working_latex(Value value);
