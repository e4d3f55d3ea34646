// An ordered set of texts: an alphabet, the names of states, labels. It is filled by whoever creates it, and
// never changes once it is shared. Texts are compared byte by byte, so normalise them first.
#pragma once

#include "runtime/base/key_table.h"

typedef struct {
    atomic_size_t references;
    KeyTable table;
    size_t longest;      // In bytes.
    bool has_long_names; // Some name is more than one grapheme cluster.
    bool has_space;      // " " is a name.
    bool has_pairs;      // It is a transducer's alphabet; see model/transducer.h.
} Names;

Names *names_create(Context *context);

// A set of its own with the same names, to add more to.
Names *names_copy(Context *context, const Names *names);

// "0", "1", ... up to count - 1.
Names *names_numbered(Context *context, size_t count);

// Both accept NULL.
Names *names_retain(const Names *names);
void names_release(Names *names);
DEFINE_SCOPED(Names, names_release)

static inline uint32_t names_count(const Names *names) {
    return names->table.count;
}

// Zero-terminated, and valid until the next addition.
static inline const char *names_text(const Names *names, uint32_t index) {
    return key_table_key(&names->table, index);
}

static inline size_t names_length(const Names *names, uint32_t index) {
    return key_table_key_size(&names->table, index);
}

// NO_INDEX if it is not there.
static inline uint32_t names_find(const Names *names, const char *text, size_t length) {
    return key_table_find(&names->table, text, length);
}

// The same for a name of another set.
static inline uint32_t names_find_from(const Names *names, const Names *other, uint32_t index) {
    return names_find(names, names_text(other, index), names_length(other, index));
}

// The index of the name, added at the end if it is new; NO_INDEX after an error.
uint32_t names_add(Context *context, Names *names, const char *text, size_t length);

// Always adds a name, with a suffix if the text is taken.
uint32_t names_add_unique(Context *context, Names *names, const char *text);

// The same names in the same order.
bool names_equal(const Names *a, const Names *b);

// The order of an alphabet that is not declared: whole numbers first, by value, then by code point.
int compare_names(const char *a, const char *b);
Names *names_sorted(Context *context, const Names *names);

// One of the two if it holds the other; else all their names, sorted if both were and in order if not.
Names *names_union(Context *context, const Names *a, const Names *b);

// As uniting one or more from left to right, without copying the union at each step.
Names *names_union_all(Context *context, const Names *const *list, size_t count);

// For each name of `from`, its index in `to`, or NO_INDEX.
uint32_t *names_mapping(Context *context, const Names *from, const Names *to);
