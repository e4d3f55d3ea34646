// The values of the language. A Value is two words, passed by value; what does not fit is counted and shared.
//
// Values never change, as far as a script can tell: the functions that take a `Value *` change it in place
// only while nothing else shares it, and otherwise put a changed copy there. So values form no cycles,
// unless a cached() function is among its own arguments or answers.
// Arguments are borrowed and results are owned, except where a parameter is called `owned`.
#pragma once

#include <string.h>

#include "lang/syntax/tree.h"
#include "runtime/base/number.h"
#include "runtime/model/machine.h"
#include "runtime/model/sample.h"
#include "runtime/model/transducer.h"
#include "runtime/model/word_text.h"

// It fills a whole word, so that a Value moves as two plain registers.
typedef enum __attribute__((mode(word))) {
    VALUE_FAILED, // No value: an error is in the context, or a variable is not set. It is all zeros.
    VALUE_NIL,
    VALUE_BOOLEAN,
    VALUE_INTEGER, // An exact number that is whole and fits; never a VALUE_RATIONAL.
    VALUE_FLOAT,   // Never NaN.
    VALUE_RATIONAL,
    VALUE_STRING,
    VALUE_WORD,
    VALUE_LIST,
    VALUE_MAP,
    VALUE_TABLE,
    VALUE_FUNCTION,
    VALUE_OBJECT,
    VALUE_SAMPLE, // The runtime counts the references of these two.
    VALUE_MACHINE,
} ValueType;

// The head of everything from VALUE_RATIONAL to VALUE_OBJECT.
typedef struct Shared {
    union {
        size_t references;
        struct Shared *next_unused; // Once there are none.
    };
    ValueType type;
} Shared;

typedef struct {
    Shared head;
    Number number;
} Rational;

// UTF-8 with no zero byte inside. A word starts with the same members, so `value.string` reads either.
typedef struct {
    Shared head;
    char *text; // Zero-terminated.
    size_t length;
    size_t characters;
    size_t cursor_index, cursor_offset; // The character last looked up, so that a walk takes linear time.
    enum { TEXT_TYPED, TEXT_USUAL_REGEX, TEXT_TEXTBOOK_REGEX } origin; // What to_regex wrote has no slips.
} String;

typedef struct {
    String printed;
    Names *alphabet;
    size_t length;
    WordStyle style;
    bool is_respelled; // As a key of a map, it gave up its usual text to a different word.
    uint32_t symbols[];
} WordValue;

typedef struct List List;
typedef struct Map Map;
typedef struct Table Table;
typedef struct Function Function;
typedef struct Object Object;

typedef struct {
    ValueType type;
    union {
        int64_t integer;
        bool boolean;
        double real;
        Shared *shared;
        Rational *rational;
        String *string;
        WordValue *word;
        List *list;
        Map *map;
        Table *table;
        Function *function;
        Object *object;
        Sample *sample;
        Machine *machine;
    };
} Value;

struct List {
    Shared head;
    Value *items;
    size_t count, capacity;
};

typedef struct {
    Value key; // A string or a word. No two keys of a map have the same text.
    Value value;
} MapEntry;

struct Map {
    Shared head;
    MapEntry *items; // In order of arrival.
    size_t count, capacity;
    KeyTable *index; // NULL while a search in order is faster.
};

struct Table {
    Shared head;
    Names *rows; // NULL if the rows have only their positions.
    Names *columns;
    size_t row_count;
    // Only for show/readable.h: the word whose trellis this is, or FAILED; how many rows that hides; and the
    // number that is shown beside the first row.
    Value word;
    size_t first_shown_row, first_position;
    Value cells[]; // A row after a row.
};

struct Function {
    Shared head;
    const char *name;              // NULL if it has none.
    const struct Builtin *builtin; // One of these two is NULL; both are until the library has read it.
    const struct Routine *routine;
    Function *cache; // The result of cached() that answers its calls, or NULL. Borrowed.
    // Set in a function that safe mode made or looked up. Whoever calls it, it runs in safe mode and sees no
    // other variables than these.
    struct Scope *safe_scope;
    const Function *original; // Of such a copy of a built-in, which equals it. Otherwise NULL.
    size_t capture_count;
    Value captures[];
};

// A type of value that a topic of built-ins adds, such as a class or a learner. Only `name` and `show` are
// needed.
typedef struct {
    const char *name; // What type() gives.
    void (*show)(Text *out, const void *data);
    bool (*equal)(const void *a, const void *b); // Without it, an object equals only itself.
    void (*free)(void *data);                    // Frees what the data points to, not the data.
    // A binary operator, other than a comparison, with such an object on either side. To say that it is not
    // defined, return FAILED with no error.
    Value (*operate)(Context *context, Operator operation, Value left, Value right);
    // With these two, a loop can run over it.
    size_t (*count)(const void *data);
    Value (*item)(Context *context, const void *data, size_t index);
} ObjectType;

struct Object {
    Shared head;
    const ObjectType *type;
    max_align_t data[];
};

#define FAILED ((Value){.type = VALUE_FAILED})
#define NIL ((Value){.type = VALUE_NIL})

// As fail() and hint(), for `return FAIL(...)` where the result is a Value.
#define FAIL(context, ...) (context_record_error(context, ERROR_INPUT, __VA_ARGS__), FAILED)
#define HINT(context, ...) (context_record_hint(context, __VA_ARGS__), FAILED)

static inline bool is_failed(Value value) {
    return value.type == VALUE_FAILED;
}

static inline bool is_nil(Value value) {
    return value.type == VALUE_NIL;
}

static inline bool is_number(Value value) {
    return value.type >= VALUE_INTEGER && value.type <= VALUE_RATIONAL;
}

// A string or a word: `value.string->text` is its text.
static inline bool is_text(Value value) {
    return value.type == VALUE_STRING || value.type == VALUE_WORD;
}

void value_retain_runtime(Value value);
void value_release_last(Value value);

static inline Value value_copy(Value value) {
    if (value.type >= VALUE_SAMPLE)
        value_retain_runtime(value);
    else if (value.type >= VALUE_RATIONAL)
        value.shared->references++;
    return value;
}

// It uses no more of the C stack for a deeply nested value than for a flat one.
static inline void value_release(Value value) {
    if (value.type >= VALUE_RATIONAL && (value.type >= VALUE_SAMPLE || --value.shared->references == 0))
        value_release_last(value);
}

static inline void value_replace(Value *slot, Value owned) {
    Value old = *slot;
    *slot = owned;
    value_release(old);
}

// Moves the value out and leaves FAILED: `return value_take(&list);` for a scoped one.
static inline Value value_take(Value *slot) {
    Value taken = *slot;
    *slot = FAILED;
    return taken;
}

// `SCOPED(Value) list = list_value(context);` is released at the end of its block.
static inline void scoped_free_Value(Value *value) {
    value_release(*value);
}

static inline Value boolean_value(bool boolean) {
    Value value = {.type = VALUE_BOOLEAN, .integer = 0};
    value.boolean = boolean;
    return value;
}

static inline Value integer_value(int64_t integer) {
    return (Value){.type = VALUE_INTEGER, .integer = integer};
}

static inline Value count_value(size_t count) {
    return integer_value((int64_t)count);
}

// Every constructor from here on gives FAILED, with the error in the context, if it cannot make its value.

// NaN is an error.
Value float_value(Context *context, double real);

// A float is narrowed to a double, which may underflow to 0. It fails if the arithmetic raised the alarm.
Value number_value(Context *context, Number number);
Value number_value_taking(Context *context, Number owned);

// The number of a value that is one; borrowed from it.
static inline Number value_number(Value value) {
    if (value.type == VALUE_INTEGER)
        return number_integer(value.integer);
    return value.type == VALUE_FLOAT ? number_float(value.real) : value.rational->number;
}

static inline double value_double(Value value) {
    if (value.type == VALUE_INTEGER)
        return (double)value.integer;
    return value.type == VALUE_FLOAT ? value.real : number_to_double(value_number(value));
}

// These take over a reference, and give FAILED for NULL: `return machine_value(trim(context, automaton));`.
// A machine is a pointer to a Machine, or to an Automaton, Hmm, Factored or Ngram, which start with one.
Value machine_value(void *owned);
Value sample_value(Sample *owned);

// An object that holds a copy of `size` bytes of data. It takes over what they point to, even if it fails.
Value object_value(Context *context, const ObjectType *type, void *data, size_t size);

// The data of an object of this type, and NULL for any other value.
static inline const void *object_data(Value value, const ObjectType *type) {
    return value.type == VALUE_OBJECT && value.object->type == type ? value.object->data : NULL;
}

// Zeroed memory for a shared value of `size` bytes, with one reference; FAILED if there is none.
Value shared_value(Context *context, ValueType type, size_t size);

// What type() gives: "number", "list", "model", ...
const char *type_name(Value value);

// For a message: "a number", "an acceptor", "nil".
typedef struct {
    char text[48];
} TypePhrase;

TypePhrase type_phrase(Value value);
