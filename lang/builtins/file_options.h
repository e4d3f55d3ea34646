// The options of load() and save(), and which format takes which.
#pragma once

#include "lang/value/builtin.h"
#include "runtime/formats/att/att.h"
#include "runtime/formats/format.h"
#include "runtime/formats/rows/row_options.h"

// The parameters of load(), in order.
typedef enum {
    LOAD_PATH,
    LOAD_FORMAT,
    LOAD_ENCODING,
    LOAD_SPLIT,
    LOAD_ALPHABET,
    LOAD_EMPTY,
    LOAD_WORD,
    LOAD_COUNT,
    LOAD_LABEL,
    LOAD_GROUP,
    LOAD_TABLE,
    LOAD_HEADER,
    LOAD_SKIP,
    LOAD_SEPARATOR,
    LOAD_DECIMAL,
    LOAD_WEIGHTS,
    LOAD_SYMBOLS,
    LOAD_SIDE,
    LOAD_ORDER,
    LOAD_WIDE,
    LOAD_ROW_NAMES,
    LOAD_NEGATIVE,
    LOAD_TOTAL
} LoadParameter;

static inline bool is_true_argument(const Call *call, int index) {
    return is_given(call, index) && call->arguments[index].boolean;
}

// FORMAT_UNKNOWN if it was left out.
bool argument_format(Call *call, int index, Format *format);
bool argument_scale(Call *call, int index, WeightScale *scale);

// It is an error to give an option that the format would ignore.
bool check_load_options(Call *call, Format format);

// The one format that takes the options given, where those that word lists take do not cover them.
Format format_implied_by_options(const Call *call);

// A treebank or a dictionary is also rows of text, and options that only those take ask for that reading.
bool is_overruled_by_options(const Call *call, Format format);

// Whether the options ask for a table.
bool wants_table(const Call *call);

// All but the alphabet and the negative label, which the caller owns.
bool read_row_options(Call *call, RowOptions *options);

// The error for such an option. Returns false.
bool refuse_option(Call *call, int index, const char *reading);
