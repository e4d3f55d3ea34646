// What a sample and a model say about each state of each factor. At the maximum of the likelihood the
// relative frequencies equal the mean co-emission probabilities.
#pragma once

#include "runtime/learn/classes/class.h"
#include "runtime/model/sample.h"

// A row for each state, and a column for each symbol and then stopping.
typedef struct {
    Names *rows, *columns;
    Number *cells;
} EventTable;

typedef VECTOR(EventTable) EventTables;

void event_tables_clear(EventTables *tables);
DEFINE_SCOPED_VALUE(EventTables, event_tables_clear)

// A table for each factor, of counts or of each row over its sum. A DFA of the user's has a row even for a
// state that is never visited, which is uniform; the columns of a featural factor are its values.
bool find_frequencies(Context *context, const Sample *sample, const ModelClass *model_class, bool as_counts,
                      EventTables *tables);

// For each factor of a deterministic model, the mean of the model's probabilities over the positions of the
// sample where the factor is in each state. The sample is numbered by the model's alphabet.
bool find_mean_coemission(Context *context, const Sample *sample, const Machine *model, EventTables *tables);
