// Strings, words, lists, maps and tables.
//
// Building needs one check, at the end: list_add(), map_put() and table_put() take over their item, and if
// the item or the container is FAILED, or memory runs out, they free both, leave FAILED and return false.
//
//     Value result = map_value(context);
//     map_put(context, &result, "path", names_list(context, states, path, length));
//     map_put(context, &result, "prob", number_value(context, best));
//     return result;
#pragma once

#include "lang/value/value.h"

Value string_value(Context *context, const char *text);
Value string_value_sized(Context *context, const char *text, size_t length);

// For text from outside, which may not be UTF-8. `what` is for the error, as in "an argument".
Value checked_string_value(Context *context, const char *text, const char *what);

// FAILED if anything could not be appended to the text.
Value text_value(Context *context, const Text *text);
Value name_value(Context *context, const Names *names, uint32_t index);

// Appends in amortised constant time a byte. After a failure the string is as it was.
bool string_append(Context *context, Value *string, const char *text, size_t length);

// The same where the room is known to be there.
void string_fill(String *string, const char *text, size_t length);

// Where the character (a code point) of this index starts; the length for one past the last.
size_t string_offset(String *string, size_t index);

Value word_value(Context *context, const Names *alphabet, const uint32_t *symbols, size_t length);

// An equal word that is shown as the given text.
Value word_respelled(Context *context, const WordValue *word, const Text *text);

// Appends symbols of any alphabet, in amortised constant time each. After a failure the word is as it was.
bool word_extend(Context *context, Value *value, const Names *from, Word more);

bool words_equal(const Names *a_alphabet, Word a, const Names *b_alphabet, Word b);

Value list_value(Context *context);
bool list_add(Context *context, Value *list, Value owned);

// Lists of the runtime's arrays. With NULL for `indices`, names_list() gives the first `count` names.
Value names_list(Context *context, const Names *names, const uint32_t *indices, size_t count);
Value numbers_list(Context *context, const Number *numbers, size_t count);
Value floats_list(Context *context, const double *floats, size_t count);
Value pair_value(Context *context, Value owned_first, Value owned_second);

// Appends copies of the items. After a failure the list is as it was.
bool list_extend(Context *context, Value *list, const Value *items, size_t count);

Value map_value(Context *context);
bool map_put(Context *context, Value *map, const char *key, Value owned);

// The same with a string or a word as the key. A word stays one, and keeps its symbols apart.
bool map_put_value(Context *context, Value *map, Value owned_key, Value owned);

// The place of a key's value, or NULL.
Value *map_find(const Map *map, const char *key, size_t length);

// The same for a string or a word; also NULL after an error. A word finds an equal word, however that is
// shown, or else the string that it is shown as.
Value *map_find_value(Context *context, const Map *map, Value key);

// Borrowed; FAILED, with no error, if the key is not there.
Value map_get(const Map *map, const char *key);

// The place of a key's value, ready to be changed; a new key gets nil. After a failure the map is as it was.
Value *map_place(Context *context, Value *map, Value key);

// A table of nil. `rows` may be NULL, and the rows are then known by their positions alone.
Value table_value(Context *context, const Names *rows, size_t row_count, const Names *columns);
bool table_put(Context *context, Value *table, size_t row, size_t column, Value owned);

// A table of the runtime's numbers, given a row after a row.
Value numbers_table(Context *context, const Names *rows, size_t row_count, const Names *columns,
                    const Number *cells);

static inline size_t table_column_count(const Table *table) {
    return names_count(table->columns);
}

// Borrowed.
static inline Value table_cell(const Table *table, size_t row, size_t column) {
    return table->cells[row * table_column_count(table) + column];
}

// A map from each column to its cell.
Value table_row(Context *context, const Table *table, size_t row);

// Puts a copy there if the list, map or table is shared, so that it may be changed.
bool make_unique(Context *context, Value *container);

// Sequences are what a loop runs over: a list's items, a map's keys, a string's characters, a word's symbols,
// a sample's words and a table's rows.
bool is_sequence(Value value);
size_t sequence_count(Value sequence);
Value sequence_item(Context *context, Value sequence, size_t index);
Value sequence_list(Context *context, Value sequence);
