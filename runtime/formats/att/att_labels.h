// Turns the labels of an AT&T file into symbols, through a symbol table if there is one.
#pragma once

#include "runtime/formats/line_reader.h"
#include "runtime/model/word.h"

// One that is all zeros has no table.
typedef struct {
    Names *alphabet;     // In the table's order, or else as met.
    KeyTable labels;     // As the file spells them.
    IndexVector symbols; // For each of those its symbol, or EPSILON.
    KeyTable numbers;    // The table's, in the order of `labels`.
    const char *table_name;
    bool epsilon_is_symbol; // Set by the caller: what the label ε is, unless the table lists it.
} AttLabels;

// Lines of `symbol number`, in which the number 0 is ε.
bool att_labels_read_table(Context *context, AttLabels *labels, LineReader *table);

// The label's place in `symbols`, or NO_INDEX. `by_number` says that it is one of the table's numbers.
uint32_t att_labels_entry(const AttLabels *labels, Slice label, bool by_number);

// A symbol, EPSILON, or NO_INDEX after an error.
Symbol att_labels_find(Context *context, AttLabels *labels, Slice label, bool by_number);

void att_labels_clear(AttLabels *labels);
