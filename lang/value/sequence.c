// What lists, maps, tables and the other sequences have in common.
#include "lang/value/collections.h"

static Value copy_map(Context *context, const Map *map) {
    Value copy = map_value(context);
    for (size_t i = 0; i < map->count && !is_failed(copy); i++)
        map_put_value(context, &copy, value_copy(map->items[i].key), value_copy(map->items[i].value));
    return copy;
}

static Value copy_table(Context *context, const Table *table) {
    Value copy = table_value(context, table->rows, table->row_count, table->columns);
    for (size_t i = 0; !is_failed(copy) && i < table->row_count * table_column_count(table); i++)
        copy.table->cells[i] = value_copy(table->cells[i]);
    if (!is_failed(copy)) {
        copy.table->word = value_copy(table->word);
        copy.table->first_shown_row = table->first_shown_row;
    }
    return copy;
}

static Value copy_list(Context *context, const List *list) {
    SCOPED(Value) copy = list_value(context);
    if (is_failed(copy) || !vector_reserve(context, copy.list, list->count))
        return FAILED;
    for (size_t i = 0; i < list->count; i++)
        copy.list->items[copy.list->count++] = value_copy(list->items[i]);
    return value_take(&copy);
}

static Value copy_container(Context *context, Value container) {
    if (container.type == VALUE_LIST)
        return copy_list(context, container.list);
    return container.type == VALUE_MAP ? copy_map(context, container.map)
                                       : copy_table(context, container.table);
}

bool make_unique(Context *context, Value *container) {
    if (container->shared->references == 1)
        return true;
    Value copy = copy_container(context, *container);
    if (is_failed(copy))
        return false;
    value_replace(container, copy);
    return true;
}

bool is_sequence(Value value) {
    return (value.type >= VALUE_STRING && value.type <= VALUE_TABLE) || value.type == VALUE_SAMPLE ||
           (value.type == VALUE_OBJECT && value.object->type->item);
}

size_t sequence_count(Value sequence) {
    switch (sequence.type) {
    case VALUE_STRING: return sequence.string->characters;
    case VALUE_WORD: return sequence.word->length;
    case VALUE_LIST: return sequence.list->count;
    case VALUE_MAP: return sequence.map->count;
    case VALUE_TABLE: return sequence.table->row_count;
    case VALUE_SAMPLE: return sequence.sample->count;
    default: return sequence.object->type->count(sequence.object->data);
    }
}

static Value character_at(Context *context, String *string, size_t index) {
    size_t start = string_offset(string, index);
    return string_value_sized(context, string->text + start, string_offset(string, index + 1) - start);
}

static Value word_of_row(Context *context, const Sample *sample, size_t row) {
    Word word = sample_word(sample, row);
    return word_value(context, sample->alphabet, word.symbols, word.length);
}

Value sequence_item(Context *context, Value sequence, size_t index) {
    switch (sequence.type) {
    case VALUE_STRING: return character_at(context, sequence.string, index);
    case VALUE_WORD: return name_value(context, sequence.word->alphabet, sequence.word->symbols[index]);
    case VALUE_LIST: return value_copy(sequence.list->items[index]);
    case VALUE_MAP: return value_copy(sequence.map->items[index].key);
    case VALUE_TABLE: return table_row(context, sequence.table, index);
    case VALUE_SAMPLE: return word_of_row(context, sequence.sample, index);
    default: return sequence.object->type->item(context, sequence.object->data, index);
    }
}

Value sequence_list(Context *context, Value sequence) {
    if (sequence.type == VALUE_LIST)
        return value_copy(sequence);
    size_t count = sequence_count(sequence);
    SCOPED(Value) list = list_value(context);
    if (is_failed(list) || !vector_reserve(context, list.list, count))
        return FAILED;
    for (size_t i = 0; i < count && !is_failed(list); i++)
        list_add(context, &list, sequence_item(context, sequence, i));
    return value_take(&list);
}
