// Tables and workings as HTML, for notebooks.
#pragma once

#include "lang/value/value.h"

// A longer table shows only the rows at its two ends.
enum { MAX_HTML_ROWS = 60 };

// Appends nothing for any other value.
bool append_html(Context *context, Text *out, Value value);

// For a handout: any value, with no row left out.
bool append_whole_html(Context *context, Text *out, Value value);
