#include "lang/value/builtin.h"

#include "lang/syntax/spelling.h"
#include "runtime/base/number_text.h"

enum { TAKES_WHOLE = TAKES_INTEGER | TAKES_COUNT | TAKES_POSITIVE };

// For each flag in turn, its name in the language and its phrase in help and errors.
static const struct {
    const char *name, *phrase;
} types[] = {
    {"boolean", "true or false"},
    {"number", "a number"},
    {"integer", "a whole number"},
    {"count", "a whole number, 0 or more"},
    {"positive_integer", "a whole number, 1 or more"},
    {"string", "a string"},
    {"word", "a word"},
    {"sample", "a sample or list of words"},
    {"alphabet", "an alphabet"},
    {"list", "a list"},
    {"sequence", "a list or other sequence"},
    {"map", "a map"},
    {"table", "a table"},
    {"function", "a function"},
    {"model", "a model"},
    {"acceptor", "an acceptor"},
    {"transducer", "a transducer"},
    {"class", "a class"},
    {"learner", "a learner"},
    {"working", "a working"},
    {"numbers", "a list of numbers"},
    {"any", "any value"},
};

static unsigned flag_named(const char *name) {
    for (size_t bit = 0; bit < COUNT_OF(types); bit++)
        if (strcmp(types[bit].name, name) == 0)
            return 1U << bit;
    return 0;
}

unsigned type_flags(Context *context, const char *name) {
    if (flag_named(name))
        return flag_named(name);
    Suggestion suggestion = {.word = name};
    SCOPED(Text) all = {0};
    for (size_t bit = 0; bit < COUNT_OF(types); bit++) {
        suggestion_offer(&suggestion, types[bit].name);
        text_printf(&all, "%s%s", bit > 0 ? ", " : "", types[bit].name);
    }
    fail(context, "there is no type called %s", name);
    return suggestion.best ? hint(context, "did you mean %s?", suggestion.best)
                           : hint(context, "the types are %s", text_string(&all));
}

Value blame(Call *call, int index) {
    if (call->blamed < 0)
        call->blamed = index;
    return FAILED;
}

int builtin_parameter_count(const Builtin *builtin) {
    int count = 0;
    while (count < MAX_PARAMETERS && builtin->parameters[count].name)
        count++;
    return count;
}

void append_signature(Text *out, const Builtin *builtin) {
    text_printf(out, "%s(", builtin->name);
    for (int i = 0; i < builtin_parameter_count(builtin); i++) {
        const Parameter *parameter = &builtin->parameters[i];
        text_printf(out, "%s%s", i > 0 ? ", " : "", parameter->name);
        if (parameter->takes & TAKES_MANY)
            text_append(out, "…");
        else if (parameter->fallback && strcmp(parameter->fallback, OPTIONAL) == 0)
            text_append_char(out, ':');
        else if (parameter->fallback)
            text_printf(out, ": %s", parameter->fallback);
    }
    text_append_char(out, ')');
}

static void append_choices(Text *out, const char *const *choices) {
    for (int i = 0; choices[i]; i++) {
        if (i > 0)
            text_append(out, choices[i + 1] ? ", " : " or ");
        text_printf(out, "\"%s\"", choices[i]);
    }
}

void append_parameter_type(Text *out, const Parameter *parameter) {
    const char *separator = "";
    for (size_t bit = 0; bit < COUNT_OF(types); bit++) {
        if (!(parameter->takes & (1U << bit)))
            continue;
        text_append(out, separator);
        if (1U << bit == TAKES_STRING && parameter->choices)
            append_choices(out, parameter->choices);
        else
            text_append(out, types[bit].phrase);
        separator = " or ";
    }
}

static unsigned flags_taking(Value value) {
    switch (value.type) {
    case VALUE_BOOLEAN: return TAKES_BOOLEAN;
    case VALUE_INTEGER:
    case VALUE_FLOAT:
    case VALUE_RATIONAL: return TAKES_NUMBER;
    case VALUE_STRING:
    case VALUE_WORD: return TAKES_STRING | TAKES_WORD | TAKES_ALPHABET;
    case VALUE_LIST: return TAKES_LIST | TAKES_ITEMS | TAKES_SAMPLE | TAKES_ALPHABET;
    case VALUE_MAP: return TAKES_MAP | TAKES_SAMPLE;
    case VALUE_TABLE: return TAKES_TABLE;
    case VALUE_FUNCTION: return TAKES_FUNCTION;
    case VALUE_SAMPLE: return TAKES_SAMPLE | TAKES_ALPHABET;
    case VALUE_MACHINE:
        return is_transducer(value.machine)
                   ? TAKES_TRANSDUCER
                   : TAKES_ALPHABET | (value.machine->is_acceptor ? TAKES_ACCEPTOR : TAKES_MODEL);
    case VALUE_OBJECT: return flag_named(type_name(value));
    default: return 0;
    }
}

static bool convert_whole(Value *value, unsigned takes) {
    int64_t whole = 0;
    if (!(takes & TAKES_WHOLE) || !is_number(*value) || !number_to_int64(value_number(*value), &whole))
        return false;
    if (!(takes & TAKES_INTEGER) && whole < ((takes & TAKES_COUNT) ? 0 : 1))
        return false;
    // Where sizes have 32 bits, a larger count would lose its high ones. Every limit is below this.
    value_replace(value,
                  integer_value(!(takes & TAKES_INTEGER) && whole > PTRDIFF_MAX ? PTRDIFF_MAX : whole));
    return true;
}

static bool hint_signature(const Call *call) {
    SCOPED(Text) signature = {0};
    append_signature(&signature, call->builtin);
    return hint(call->context, "it is called as %s", text_string(&signature));
}

static void hint_conversion(Context *context, unsigned takes, Value value) {
    if (value.type == VALUE_FUNCTION && value.function->name)
        hint(context, "to call the function, write %s(...)", value.function->name);
    else if (value.type == VALUE_MACHINE && is_transducer(value.machine))
        hint(context, "a transducer relates two words: apply(T, x) gives what it writes for x, and "
                      "project(T, \"output\") one side");
    else if (value.type == VALUE_MACHINE && (takes & TAKES_ACCEPTOR))
        hint(context, "support(M) is the acceptor of a model's words");
    else if (value.type == VALUE_MACHINE && (takes & TAKES_MODEL))
        hint(context, "an acceptor has no probabilities: `w in L` tests a word, and learn(D, L) fits a DFA");
    else if (value.type == VALUE_LIST && (takes & TAKES_WORD))
        hint(context, "a list is always several words; word([...]) spells one word from its symbols");
    else if (value.type == VALUE_STRING && (takes & TAKES_SAMPLE))
        hint(context, "put words in a list, or read a file of them with load(path)");
    else if (value.type == VALUE_STRING && (takes & (TAKES_NUMBER | TAKES_WHOLE)))
        hint(context, "number(text) reads a number from a string");
    else if (is_number(value) && (takes & TAKES_WORD))
        hint(context, "a word goes in quotes, as in \"010\"");
}

static bool refuse_argument(Call *call, const Parameter *parameter, Value value) {
    Context *context = call->context;
    SCOPED(Text) wanted = {0};
    append_parameter_type(&wanted, parameter);
    bool is_near = is_number(value) && (parameter->takes & TAKES_WHOLE);
    if (is_near && value.type != VALUE_INTEGER && number_is_integer(value_number(value)) &&
        fabs(value_double(value)) >= 0x1p63)
        return fail_limit(context, "%s is too large for %s's %s", number_brief(value_number(value)).text,
                          call->builtin->name, parameter->name);
    fail(context, "%s's %s must be %s, not %s", call->builtin->name, parameter->name, text_string(&wanted),
         is_near ? number_brief(value_number(value)).text : type_phrase(value).text);
    hint_conversion(context, parameter->takes, value);
    return hint_signature(call);
}

static int find_choice(Call *call, const Parameter *parameter, const char *text, const char *const *choices) {
    Suggestion suggestion = {.word = text};
    for (int i = 0; choices[i]; i++) {
        if (strcmp(choices[i], text) == 0)
            return i;
        suggestion_offer(&suggestion, choices[i]);
    }
    SCOPED(Text) wanted = {0};
    append_parameter_type(&wanted,
                          &(Parameter){.takes = parameter->takes | TAKES_STRING, .choices = choices});
    fail(call->context, "%s's %s must be %s, not \"%s\"", call->builtin->name, parameter->name,
         text_string(&wanted), text);
    if (suggestion.best)
        hint(call->context, "did you mean \"%s\"?", suggestion.best);
    return -1;
}

static bool check_numbers(Context *context, const Parameter *parameter, const List *list) {
    for (size_t i = 0; i < list->count; i++)
        if (!is_number(list->items[i]))
            return fail(context, "item %zu of %s is %s, not a number", i, parameter->name,
                        type_phrase(list->items[i]).text);
    return true;
}

static bool check_value(Call *call, const Parameter *parameter, Value *value) {
    unsigned takes = parameter->takes;
    if (parameter->choices && is_text(*value))
        return find_choice(call, parameter, value->string->text, parameter->choices) >= 0;
    if ((takes & (TAKES_ANY | flags_taking(*value))) || convert_whole(value, takes))
        return true;
    if ((takes & TAKES_NUMBERS) && value->type == VALUE_LIST)
        return check_numbers(call->context, parameter, value->list);
    if (!(takes & TAKES_ITEMS) || !is_sequence(*value))
        return refuse_argument(call, parameter, *value);
    value_replace(value, sequence_list(call->context, *value));
    return !is_failed(*value);
}

static Value default_value(Context *context, const char *text) {
    if (text[0] == '"')
        return string_value_sized(context, text + 1, strlen(text) - 2);
    if (strcmp(text, OPTIONAL) == 0)
        return NIL;
    Number number = {0};
    if (number_parse(text, strlen(text), &number))
        return number_value_taking(context, number);
    return boolean_value(strcmp(text, "true") == 0);
}

static bool check_many(Call *call, const Parameter *parameter, Value *list) {
    if (is_failed(*list))
        *list = list_value(call->context);
    for (size_t i = 0; !is_failed(*list) && i < list->list->count; i++)
        if (!check_value(call, parameter, &list->list->items[i]))
            return false;
    return !is_failed(*list);
}

static bool check_argument(Call *call, const Parameter *parameter, Value *value) {
    if (parameter->takes & TAKES_MANY)
        return check_many(call, parameter, value);
    if (parameter->fallback && value->type <= VALUE_NIL) {
        *value = default_value(call->context, parameter->fallback);
        return !is_failed(*value);
    }
    if (!is_failed(*value))
        return check_value(call, parameter, value);
    SCOPED(Text) wanted = {0};
    append_parameter_type(&wanted, parameter);
    fail(call->context, "%s needs its argument %s: %s", call->builtin->name, parameter->name,
         text_string(&wanted));
    return hint_signature(call);
}

bool check_arguments(Call *call) {
    const Parameter *parameters = call->builtin->parameters;
    for (int i = 0; i < MAX_PARAMETERS && parameters[i].name; i++)
        if (!check_argument(call, &parameters[i], &call->arguments[i])) {
            blame(call, i);
            return false;
        }
    return true;
}

static bool read_in_place(Context *context, unsigned takes, Value *value, const Machine *machine) {
    unsigned fitting = takes & (TAKES_ANY | flags_taking(*value));
    if (fitting == TAKES_ALPHABET) {
        SCOPED(Names) *alphabet = read_alphabet(context, *value);
        value_replace(value, alphabet ? names_list(context, alphabet, NULL, names_count(alphabet)) : FAILED);
    } else if (fitting && !(fitting & ~(unsigned)(TAKES_WORDS | TAKES_ALPHABET))) {
        bool is_one = is_text(*value);
        value_replace(value, sample_value(machine ? read_sample_for(context, *value, machine)
                                                  : read_sample(context, *value, NULL)));
        if (is_one && !is_failed(*value))
            value_replace(value, sequence_item(context, *value, 0));
    }
    return !is_failed(*value);
}

bool convert_argument(Call *call, int index, Value *value, const Machine *machine_or_null) {
    const Parameter *parameter = &call->builtin->parameters[index];
    if (!check_argument(call, parameter, value))
        return false;
    if (!(parameter->takes & TAKES_MANY))
        return read_in_place(call->context, parameter->takes, value, machine_or_null);
    for (size_t i = 0; i < value->list->count; i++)
        if (!read_in_place(call->context, parameter->takes, &value->list->items[i], machine_or_null))
            return false;
    return true;
}

int argument_choice(Call *call, int index, const char *const *choices) {
    int choice =
        find_choice(call, &call->builtin->parameters[index], call->arguments[index].string->text, choices);
    if (choice < 0)
        blame(call, index);
    return choice;
}

Random argument_random(Call *call, int index) {
    if (is_given(call, index))
        return random_stream((uint64_t)call->arguments[index].integer, 0);
    return random_stream(random_bits(&call->context->random), 0);
}

uint64_t argument_seed(Call *call, int index) {
    Random random = argument_random(call, index);
    return random_bits(&random);
}

static void *blame_if_null(Call *call, int index, void *result) {
    if (!result)
        blame(call, index);
    return result;
}

Names *argument_alphabet(Call *call, int index) {
    return blame_if_null(call, index, read_alphabet(call->context, call->arguments[index]));
}

Sample *argument_sample(Call *call, int index, const Names *alphabet_or_null) {
    return blame_if_null(call, index, read_sample(call->context, call->arguments[index], alphabet_or_null));
}

Sample *argument_sample_for(Call *call, int index, const Machine *machine) {
    return blame_if_null(call, index, read_sample_for(call->context, call->arguments[index], machine));
}
