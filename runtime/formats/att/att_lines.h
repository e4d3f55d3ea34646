// The lines of an AT&T file, and what one pass over all of them shows.
#pragma once

#include "runtime/formats/line_reader.h"

enum { ATT_MAX_FIELDS = 5 };

#define ATT_EPSILON "@0@"
#define ATT_SPACE "@_SPACE_@"

// foma splits a line at tabs and takes the first two labels; OpenFst and HFST split at spaces too, and so
// take the last two.
#define ATT_SPACE_FOR_ALL " \t \t" ATT_SPACE

typedef struct {
    Slice fields[ATT_MAX_FIELDS];
    size_t count;           // It may be more than there is room for.
    bool follows_separator; // HFST and lttoolbox put a line of `--` between automata.
} AttLine;

// Moves to the next line that is neither blank nor a separator.
bool att_next_line(LineReader *lines, AttLine *line);

bool att_is_epsilon(Slice label);

// Such as @U.CASE.NOM@.
bool att_is_flag_diacritic(Slice label);

typedef struct {
    size_t lines;
    size_t first_with[ATT_MAX_FIELDS + 2]; // The first line with that many fields, or with more; or 0.
    size_t second_automaton;               // The line on which one starts, or 0.
    size_t arcs, finals;
    size_t misfits; // Lines with too many fields, or with states that are not numbers.
    size_t largest_state;
    size_t named_labels; // Arcs whose first label is not a whole number.
    size_t final_weights, real_weights, last_weight_line;
    bool has_zero_label, has_tabs;

    // Of the arcs with four fields.
    size_t unequal_line; // The first whose last two fields differ.
    bool fourth_has_text, fourth_has_decimal, fourth_varies, fourth_has_tabs;
} AttSurvey;

AttSurvey att_survey(LineReader *lines);

typedef enum { ATT_UNLIKELY, ATT_POSSIBLE, ATT_LIKELY } AttLikeness;

// Short words of numbers look like arcs too.
AttLikeness att_likeness(LineReader *lines);
