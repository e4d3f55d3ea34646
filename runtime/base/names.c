#include "runtime/base/names.h"

#include <stdio.h>
#include <string.h>

#include "runtime/base/sort.h"
#include "runtime/base/text.h"
#include "runtime/base/unicode.h"

Names *names_create(Context *context) {
    Names *names = ALLOCATE(context, 1, Names);
    if (names) {
        names->references = 1;
        names->table.terminated = true;
    }
    return names;
}

Names *names_retain(const Names *names) {
    Names *shared = (Names *)names;
    if (shared)
        shared->references++;
    return shared;
}

void names_release(Names *names) {
    if (names == NULL || --names->references > 0)
        return;
    key_table_clear(&names->table);
    release(names);
}

uint32_t names_add(Context *context, Names *names, const char *text, size_t length) {
    uint32_t count = names_count(names);
    uint32_t index = key_table_add(context, &names->table, text, length);
    if (index != count)
        return index;
    if (length > names->longest)
        names->longest = length;
    names->has_space |= length == 1 && text[0] == ' ';
    names->has_long_names = names->has_long_names || unicode_grapheme_length(text, length) < length;
    return index;
}

uint32_t names_add_unique(Context *context, Names *names, const char *text) {
    if (!keep_going_at(context, names_count(names)))
        return NO_INDEX;
    SCOPED(Text) name = {0};
    text_append(&name, text);
    if (names_find(names, text, name.length) != NO_INDEX)
        text_append_char(&name, '\'');
    // A number instead of ever more primes keeps the search short when one text comes many times.
    while (!name.failed && names_find(names, name.bytes, name.length) != NO_INDEX)
        text_printf(&name, "%u", names_count(names));
    return text_check(context, &name) ? names_add(context, names, name.bytes, name.length) : NO_INDEX;
}

static bool add_name_of(Context *context, Names *names, const Names *source, uint32_t index) {
    return keep_going_at(context, names_count(names)) &&
           names_add(context, names, names_text(source, index), names_length(source, index)) != NO_INDEX;
}

static bool add_all(Context *context, Names *names, const Names *source) {
    for (uint32_t i = 0; i < names_count(source); i++)
        if (!add_name_of(context, names, source, i))
            return false;
    return true;
}

Names *names_copy(Context *context, const Names *names) {
    SCOPED(Names) *copy = names_create(context);
    if (copy == NULL || !key_table_copy(context, &copy->table, &names->table))
        return NULL;
    copy->longest = names->longest;
    copy->has_long_names = names->has_long_names;
    copy->has_space = names->has_space;
    copy->has_pairs = names->has_pairs;
    return TAKE(copy);
}

Names *names_numbered(Context *context, size_t count) {
    SCOPED(Names) *names = names_create(context);
    for (size_t i = 0; names && i < count; i++) {
        char digits[24];
        size_t length = (size_t)snprintf(digits, sizeof digits, "%zu", i);
        if (!keep_going(context) || names_add(context, names, digits, length) == NO_INDEX)
            return NULL;
    }
    return TAKE(names);
}

bool names_equal(const Names *a, const Names *b) {
    size_t size = a->table.bytes.count;
    return a == b || (names_count(a) == names_count(b) && size == b->table.bytes.count &&
                      (size == 0 || memcmp(a->table.bytes.items, b->table.bytes.items, size) == 0));
}

// The digits of a whole number written without leading zeros; 0 for any other text.
static size_t digit_count(const char *text) {
    size_t count = strspn(text, "0123456789");
    return text[count] == '\0' && (text[0] != '0' || count == 1) ? count : 0;
}

int compare_names(const char *a, const char *b) {
    size_t a_digits = digit_count(a);
    size_t b_digits = digit_count(b);
    if (a_digits == b_digits)
        return strcmp(a, b);
    if (a_digits == 0 || b_digits == 0)
        return a_digits == 0 ? 1 : -1;
    return a_digits < b_digits ? -1 : 1;
}

static int compare_by_name(const void *a, const void *b, void *names) {
    return compare_names(names_text(names, *(const uint32_t *)a), names_text(names, *(const uint32_t *)b));
}

static bool is_sorted(const Names *names) {
    for (uint32_t i = 1; i < names_count(names); i++)
        if (compare_names(names_text(names, i - 1), names_text(names, i)) > 0)
            return false;
    return true;
}

Names *names_sorted(Context *context, const Names *names) {
    if (is_sorted(names))
        return names_retain(names);
    SCOPED_MEMORY uint32_t *order = sorted_indices(context, names_count(names), compare_by_name, names);
    SCOPED(Names) *sorted = order ? names_create(context) : NULL;
    if (sorted)
        sorted->has_pairs = names->has_pairs;
    for (uint32_t i = 0; sorted && i < names_count(names); i++)
        if (!add_name_of(context, sorted, names, order[i]))
            return NULL;
    return TAKE(sorted);
}

Names *names_union(Context *context, const Names *a, const Names *b) {
    if (names_equal(a, b))
        return names_retain(a);
    SCOPED(Names) *all = names_copy(context, a);
    if (all == NULL || !add_all(context, all, b))
        return NULL;
    if (names_count(all) == names_count(a))
        return names_retain(a);
    if (names_count(all) == names_count(b))
        return names_retain(b);
    return is_sorted(a) && is_sorted(b) ? names_sorted(context, all) : TAKE(all);
}

static bool replace_names(Names **names, Names *owned) {
    names_release(*names);
    *names = owned;
    return owned != NULL;
}

// With `stays_sorted`, the union is meant in sorted order, and the sorting is put off.
static bool unite_with(Context *context, Names **all, bool *stays_sorted, const Names *next) {
    uint32_t shared = 0;
    for (uint32_t i = 0; i < names_count(next); i++)
        shared += names_find(*all, names_text(next, i), names_length(next, i)) != NO_INDEX;
    if (shared == names_count(next))
        return true;
    if (shared == names_count(*all)) {
        *stays_sorted = is_sorted(next);
        return replace_names(all, names_copy(context, next));
    }
    if (!*stays_sorted || is_sorted(next))
        return add_all(context, *all, next);
    if (!replace_names(all, names_sorted(context, *all)) || !add_all(context, *all, next))
        return false;
    *stays_sorted = is_sorted(*all);
    return true;
}

Names *names_union_all(Context *context, const Names *const *list, size_t count) {
    SCOPED(Names) *all = names_create(context);
    bool stays_sorted = true;
    if (all)
        all->has_pairs = list[0]->has_pairs;
    for (size_t i = 0; all && i < count; i++)
        if (!keep_going(context) ||
            ((i == 0 || list[i] != list[i - 1]) && !unite_with(context, &all, &stays_sorted, list[i])))
            return NULL;
    if (all == NULL || (stays_sorted && !replace_names(&all, names_sorted(context, all))))
        return NULL;
    return names_equal(all, list[0]) ? names_retain(list[0]) : TAKE(all);
}

uint32_t *names_mapping(Context *context, const Names *from, const Names *to) {
    uint32_t *mapping = ALLOCATE(context, names_count(from), uint32_t);
    for (uint32_t i = 0; mapping && i < names_count(from); i++)
        mapping[i] = from == to ? i : names_find_from(to, from, i);
    return mapping;
}
