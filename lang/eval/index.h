// Items, entries, cells and slices.
#pragma once

#include "lang/value/collections.h"

// subject[index] and subject[from:to], where a bound that is left out is nil.
Value get_item(Context *context, Value subject, Value index);
Value get_slice(Context *context, Value subject, Value from, Value to);

// The error for subject.key, where the subject is not a map.
Value refuse_field(Context *context, Value subject, Value key);

// The place of table[row, column]; NULL after an error, which `has_more_indices` is.
Value *find_cell(Context *context, Value table, Value row, Value column, bool has_more_indices);

// The position of a column, given by name; NO_INDEX after an error.
uint32_t find_column(Context *context, const Table *table, Value name);

// The place of (*container)[index], made ready to be changed; NULL after an error.
Value *place_of_item(Context *context, Value *container, Value index, bool may_add);

// The same for (*table)[row, column]. With `may_add`, a new name makes a last column, whose other cells are
// nil.
Value *place_of_cell(Context *context, Value *table, Value row, Value column, bool may_add);

// The place of a key's value, or NULL. A whole number stands for its digits.
Value *find_key(Context *context, const Map *map, Value key);
