// Errors, warnings and notes as the user sees them:
//
//     lesson.pfa:4:3: error: the probabilities leaving q1 sum to 0.9, not 1
//         4 |   q1 -a-> q1 : 0.5
//           |   ^~
//       hint: 0.1 is missing
#pragma once

#include "lang/syntax/source.h"

// A span of some source; `source` is NULL for nowhere.
typedef struct {
    const Source *source;
    Span span;
} Place;

typedef enum { SEVERITY_ERROR, SEVERITY_WARNING, SEVERITY_NOTE } Severity;

typedef struct {
    Severity severity;
    Place place;
    const char *message;
    const char *way_out; // The hint; NULL or empty for none.
    bool colour;
} Diagnostic;

// Ends with a newline. A note takes one line, with no excerpt.
void diagnostic_append(Text *out, const Diagnostic *diagnostic);

// "lesson.pfa:4:3".
void place_append(Text *out, Place place);
