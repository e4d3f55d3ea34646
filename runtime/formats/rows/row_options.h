// What a user may say about a file of rows. One that is all zeros leaves everything to the file.
#pragma once

#include "runtime/model/sample_builder.h"

// How the empty word is written where a blank would be skipped.
#define EMPTY_WORD_NAME "<eps>"

typedef enum { HEADER_UNKNOWN, HEADER_PRESENT, HEADER_ABSENT } HeaderChoice;

// By name, by number from 1, or none at all.
typedef struct {
    const char *name;
    size_t number;
    bool is_none;
} ColumnChoice;

typedef enum { ROLE_WORD, ROLE_COUNT, ROLE_LABEL, ROLE_GROUP, ROLE_TOTAL } ColumnRole;

typedef struct {
    size_t skip; // Lines at the top.
    char separator, decimal;
    HeaderChoice header;

    // The rest is for samples.
    ColumnChoice columns[ROLE_TOTAL];
    const Names *alphabet;
    bool has_split;
    Split split;
    bool blank_is_word;
} RowOptions;

static inline bool chooses_columns(const RowOptions *options) {
    for (ColumnRole role = 0; role < ROLE_TOTAL; role++)
        if (options->columns[role].name || options->columns[role].number > 0 ||
            options->columns[role].is_none)
            return true;
    return false;
}
