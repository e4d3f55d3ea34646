// What a user may say about a file of rows. One that is all zeros leaves everything to the file.
#pragma once

#include "runtime/formats/slice.h"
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

typedef enum { ROLE_WORD, ROLE_COUNT, ROLE_LABEL, ROLE_GROUP, ROLE_ORDER, ROLE_NAME, ROLE_TOTAL } ColumnRole;

#define NO_COLUMN SIZE_MAX

typedef struct {
    size_t skip; // Lines at the top.
    char separator, decimal;
    HeaderChoice header;
    ColumnChoice columns[ROLE_TOTAL];

    // These are for samples.
    const Names *alphabet;
    const char *negative; // The label that marks a negative row, in NFC.
    bool has_split;
    Split split;
    bool blank_is_word;
    bool is_wide; // Each cell is a symbol.

    Text *guesses; // If set, it gets what the reader chose where the user said nothing.
} RowOptions;

static inline bool is_column_chosen(const RowOptions *options, ColumnRole role) {
    return options->columns[role].name || options->columns[role].number > 0;
}

bool chooses_columns(const RowOptions *options);
bool names_a_column(const RowOptions *options);
bool is_negative_label(const RowOptions *options, Slice label);

// Adds a phrase such as "no header" to the guesses.
void record_guess(const RowOptions *options, const char *format, ...) PRINTF_LIKE(2);
void record_separator(const RowOptions *options, char separator, char usual);
