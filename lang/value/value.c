#include "lang/value/value.h"

#include <stdio.h>

void value_retain_runtime(Value value) {
    if (value.type == VALUE_SAMPLE)
        sample_retain(value.sample);
    else
        machine_retain(value.machine);
}

// Gives up one reference. What has none left joins the chain of unused values, in place of a recursive call.
static void drop(Value value, Shared **unused) {
    if (value.type == VALUE_SAMPLE) {
        sample_release(value.sample);
    } else if (value.type == VALUE_MACHINE) {
        machine_release(value.machine);
    } else if (value.type >= VALUE_RATIONAL && --value.shared->references == 0) {
        value.shared->next_unused = *unused;
        *unused = value.shared;
    }
}

static void drop_all(const Value *values, size_t count, Shared **unused) {
    for (size_t i = 0; i < count; i++)
        drop(values[i], unused);
}

static void empty_map(Map *map, Shared **unused) {
    for (size_t i = 0; i < map->count; i++) {
        drop(map->items[i].key, unused);
        drop(map->items[i].value, unused);
    }
    if (map->index)
        key_table_clear(map->index);
    RELEASE_ALL(map->index, map->items);
}

static void empty(Value value, Shared **unused) {
    switch (value.type) {
    case VALUE_RATIONAL: number_release(&value.rational->number); break;
    case VALUE_WORD: names_release(value.word->alphabet); break;
    case VALUE_LIST:
        drop_all(value.list->items, value.list->count, unused);
        release(value.list->items);
        break;
    case VALUE_MAP: empty_map(value.map, unused); break;
    case VALUE_TABLE:
        drop_all(value.table->cells, value.table->row_count * names_count(value.table->columns), unused);
        drop_all(&value.table->word, 1, unused);
        names_release(value.table->rows);
        names_release(value.table->columns);
        break;
    case VALUE_FUNCTION: drop_all(value.function->captures, value.function->capture_count, unused); break;
    case VALUE_OBJECT:
        if (value.object->type->free)
            value.object->type->free(value.object->data);
        break;
    default: break;
    }
}

void value_release_last(Value value) {
    Shared *unused = NULL;
    if (value.type >= VALUE_SAMPLE)
        drop(value, &unused);
    else
        unused = value.shared;
    while (unused) {
        Shared *shared = unused;
        unused = shared->next_unused;
        empty((Value){.type = shared->type, .shared = shared}, &unused);
        release(shared);
    }
}

Value shared_value(Context *context, ValueType type, size_t size) {
    Shared *shared = allocate(context, 1, size);
    if (!shared)
        return FAILED;
    *shared = (Shared){.references = 1, .type = type};
    return (Value){.type = type, .shared = shared};
}

Value float_value(Context *context, double real) {
    if (isnan(real))
        return FAIL(context, "this has no value as a number, like 0/0 or inf - inf");
    // Adding 0 turns -0 into 0, which is the only zero that the language has.
    return (Value){.type = VALUE_FLOAT, .real = real + 0.0};
}

Value number_value(Context *context, Number number) {
    if (!keep_going(context))
        return FAILED;
    if (number_is_small_integer(number))
        return integer_value(number.numerator);
    if (!number_is_exact(number))
        return float_value(context, number_to_double(number));
    Value value = shared_value(context, VALUE_RATIONAL, sizeof(Rational));
    if (!is_failed(value))
        value.rational->number = number_copy(number);
    return value;
}

Value number_value_taking(Context *context, Number owned) {
    Value value = number_value(context, owned);
    number_release(&owned);
    return value;
}

Value machine_value(void *owned) {
    return owned ? (Value){.type = VALUE_MACHINE, .machine = owned} : FAILED;
}

Value sample_value(Sample *owned) {
    return owned ? (Value){.type = VALUE_SAMPLE, .sample = owned} : FAILED;
}

Value object_value(Context *context, const ObjectType *type, void *data, size_t size) {
    Value value = shared_value(context, VALUE_OBJECT, sizeof(Object) + size);
    if (is_failed(value)) {
        if (type->free)
            type->free(data);
        return FAILED;
    }
    value.object->type = type;
    memcpy(value.object->data, data, size);
    return value;
}

const char *type_name(Value value) {
    static const char *const names[] = {
        [VALUE_FAILED] = "nil",     [VALUE_NIL] = "nil",      [VALUE_BOOLEAN] = "boolean",
        [VALUE_INTEGER] = "number", [VALUE_FLOAT] = "number", [VALUE_RATIONAL] = "number",
        [VALUE_STRING] = "string",  [VALUE_WORD] = "word",    [VALUE_LIST] = "list",
        [VALUE_MAP] = "map",        [VALUE_TABLE] = "table",  [VALUE_FUNCTION] = "function",
        [VALUE_SAMPLE] = "sample",
    };
    if (value.type == VALUE_MACHINE)
        return is_transducer(value.machine) ? "transducer"
               : value.machine->is_acceptor ? "acceptor"
                                            : "model";
    return value.type == VALUE_OBJECT ? value.object->type->name : names[value.type];
}

TypePhrase type_phrase(Value value) {
    const char *name = type_name(value);
    const char *article = strchr("aeiou", name[0]) ? "an " : "a ";
    TypePhrase phrase;
    (void)snprintf(phrase.text, sizeof phrase.text, "%s%s", value.type <= VALUE_NIL ? "" : article, name);
    return phrase;
}
