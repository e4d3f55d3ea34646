// Machines from computed parts: automaton() and hmm().
#include "lang/show/show.h"
#include "lang/value/builtin.h"
#include "runtime/algebra/completions.h"
#include "runtime/algebra/conversions.h"

static bool check_weight(Context *context, Value weight) {
    return (is_number(weight) && number_is_finite(value_number(weight))) ||
           fail(context, "a weight must be a finite number, not %s", value_brief(weight).text);
}

enum { START, ARCS, FINAL, STATES, ALPHABET };

typedef struct {
    Context *context;
    Builder builder;
    Names *alphabet; // Grows as the arcs are read.
    Text name;
} Parts;

static void parts_clear(Parts *parts) {
    builder_clear(&parts->builder);
    names_release(parts->alphabet);
    text_clear(&parts->name);
}

DEFINE_SCOPED_VALUE(Parts, parts_clear)

static State read_state(Parts *parts, Value value) {
    if (!read_name(parts->context, value, "a state", &parts->name))
        return NO_INDEX;
    return names_add(parts->context, parts->builder.state_names, text_string(&parts->name),
                     parts->name.length);
}

static Symbol read_symbol(Parts *parts, Value value) {
    if (is_nil(value) || (is_text(value) && value.string->length == 0))
        return EMPTY_MOVE;
    if (!read_name(parts->context, value, "a symbol", &parts->name) ||
        !check_symbol_text(parts->context, text_string(&parts->name), parts->name.length))
        return NO_INDEX;
    return names_add(parts->context, parts->alphabet, text_string(&parts->name), parts->name.length);
}

typedef bool AddState(Context *context, Builder *builder, State state, Number weight);

static bool add_state(Parts *parts, AddState *add, Value name, Value weight) {
    State state = read_state(parts, name);
    return state != NO_INDEX && check_weight(parts->context, weight) &&
           add(parts->context, &parts->builder, state, value_number(weight));
}

// From one state, a list of them, or a map to their weights.
static bool add_states(Parts *parts, AddState *add, Value states) {
    if (states.type != VALUE_MAP && states.type != VALUE_LIST)
        return is_nil(states) || add_state(parts, add, states, integer_value(1));
    bool added = true;
    for (size_t i = 0; added && i < sequence_count(states); i++)
        added = states.type == VALUE_MAP
                    ? add_state(parts, add, states.map->items[i].key, states.map->items[i].value)
                    : add_state(parts, add, states.list->items[i], integer_value(1));
    return added;
}

static bool add_arc(Parts *parts, Value arc) {
    if (arc.type != VALUE_LIST || arc.list->count < 3 || arc.list->count > 4)
        return fail(parts->context, "an arc is [from, symbol, to] or [from, symbol, to, weight], not %s",
                    value_brief(arc).text);
    const Value *items = arc.list->items;
    Value weight = arc.list->count == 4 ? items[3] : integer_value(1);
    State source = read_state(parts, items[0]);
    Symbol symbol = read_symbol(parts, items[1]);
    State target = read_state(parts, items[2]);
    if (context_failed(parts->context) || !check_weight(parts->context, weight) ||
        !builder_add_arc(parts->context, &parts->builder, source, symbol, target, value_number(weight)))
        return parts->context->error.kind == ERROR_INPUT &&
               context_prefix_error(parts->context, "in %s, ", value_brief(arc).text);
    return true;
}

static bool has_weights(const Call *call) {
    const List *arcs = call->arguments[ARCS].list;
    for (size_t i = 0; i < arcs->count; i++)
        if (arcs->items[i].type == VALUE_LIST && arcs->items[i].list->count == 4)
            return true;
    return call->arguments[START].type == VALUE_MAP || call->arguments[FINAL].type == VALUE_MAP;
}

static bool declare_names(Call *call, Parts *parts) {
    Context *context = call->context;
    parts->builder.state_names = is_given(call, STATES)
                                     ? read_names(context, call->arguments[STATES].list, "a state")
                                     : names_create(context);
    if (!parts->builder.state_names) {
        blame(call, STATES);
        return false;
    }
    SCOPED(Names) *declared =
        is_given(call, ALPHABET) ? argument_alphabet(call, ALPHABET) : names_create(context);
    parts->alphabet = declared ? names_copy(context, declared) : NULL;
    return parts->alphabet != NULL;
}

static Value builtin_automaton(Call *call) {
    Context *context = call->context;
    SCOPED(Parts)
    parts = {context, {.weights = has_weights(call) ? WEIGHTS_EXACT : WEIGHTS_NONE, .rejects_repeats = true}};
    if (!declare_names(call, &parts))
        return FAILED;
    if (!add_states(&parts, builder_add_start, call->arguments[START]))
        return blame(call, START);
    const List *arcs = call->arguments[ARCS].list;
    for (size_t i = 0; i < arcs->count; i++)
        if (!add_arc(&parts, arcs->items[i]))
            return blame(call, ARCS);
    if (!add_states(&parts, builder_add_final, call->arguments[FINAL]))
        return blame(call, FINAL);
    parts.builder.state_count = names_count(parts.builder.state_names);
    SCOPED(Names) *alphabet = is_given(call, ALPHABET)
                                  ? names_retain(parts.alphabet)
                                  : builder_sort_alphabet(context, &parts.builder, parts.alphabet);
    return alphabet ? machine_value(finish_as_typed(context, &parts.builder, alphabet)) : FAILED;
}

// hmm() has its states and alphabet where automaton() does.
enum { TRANSITIONS = 1, EMISSIONS = 2 };

// A table's cells are found by the names of their rows and columns if it has them all, and otherwise in
// order.
static size_t position_in(const Names *own, const Names *wanted, uint32_t index) {
    uint32_t found = own ? names_find(own, names_text(wanted, index), names_length(wanted, index)) : NO_INDEX;
    return found == NO_INDEX ? index : found;
}

static const Names *if_same_set(const Names *own, const Names *wanted) {
    for (uint32_t i = 0; own && i < names_count(wanted); i++)
        if (names_find(own, names_text(wanted, i), names_length(wanted, i)) == NO_INDEX)
            return NULL;
    return own;
}

// SIZE_MAX if the row is not a list.
static size_t row_length(Value matrix, size_t row) {
    if (matrix.type == VALUE_TABLE)
        return table_column_count(matrix.table);
    return matrix.list->items[row].type == VALUE_LIST ? matrix.list->items[row].list->count : SIZE_MAX;
}

static bool check_shape(Context *context, Value matrix, const char *what, size_t rows, size_t columns) {
    if (sequence_count(matrix) != rows)
        return fail(context, "the %s need a row for each of %zu state%s, and have %zu", what, rows,
                    plural(rows), sequence_count(matrix));
    for (size_t row = 0; row < rows; row++)
        if (row_length(matrix, row) != columns)
            return fail(context, "row %zu of the %s must be a list of %zu number%s", row, what, columns,
                        plural(columns));
    return true;
}

static bool add_matrix(Call *call, int index, Builder *builder, const Names *states, const Names *columns) {
    Context *context = call->context;
    Value matrix = call->arguments[index];
    if (!check_shape(context, matrix, call->builtin->parameters[index].name, names_count(states),
                     names_count(columns)))
        return false;
    const Table *table = matrix.type == VALUE_TABLE ? matrix.table : NULL;
    const Names *own_rows = table ? if_same_set(table->rows, states) : NULL;
    const Names *own_columns = table ? if_same_set(table->columns, columns) : NULL;
    for (State state = 0; state < names_count(states); state++)
        for (uint32_t column = 0; column < names_count(columns); column++) {
            Value weight = table ? table_cell(table, position_in(own_rows, states, state),
                                              position_in(own_columns, columns, column))
                                 : matrix.list->items[state].list->items[column];
            if (!keep_going(context) || !check_weight(context, weight) ||
                !builder_add_arc(context, builder, state, index == EMISSIONS ? column : 0,
                                 index == EMISSIONS ? state : column, value_number(weight)))
                return false;
        }
    return true;
}

static bool add_hmm_starts(Parts *parts, Value starts) {
    Context *context = parts->context;
    uint32_t count = names_count(parts->builder.state_names);
    if (starts.type == VALUE_MAP)
        return add_states(parts, builder_add_start, starts) &&
               (names_count(parts->builder.state_names) == count ||
                fail(context, "there is no state \"%s\" to start in",
                     names_text(parts->builder.state_names, count)) ||
                hint(context, "`states:` gives the states their names"));
    if (starts.list->count != count)
        return fail(context, "the start needs a probability for each of %u state%s, and has %zu", count,
                    plural(count), starts.list->count);
    for (State state = 0; state < count; state++)
        if (!check_weight(context, starts.list->items[state]) ||
            !builder_add_start(context, &parts->builder, state, value_number(starts.list->items[state])))
            return false;
    return true;
}

static Names *hmm_states(Call *call) {
    Value transitions = call->arguments[TRANSITIONS];
    if (is_given(call, STATES))
        return read_names(call->context, call->arguments[STATES].list, "a state");
    if (transitions.type == VALUE_TABLE)
        return names_copy(call->context,
                          transitions.table->rows ? transitions.table->rows : transitions.table->columns);
    return names_numbered(call->context, transitions.list->count);
}

static Names *hmm_alphabet(Call *call) {
    Value emissions = call->arguments[EMISSIONS];
    if (is_given(call, ALPHABET))
        return argument_alphabet(call, ALPHABET);
    if (emissions.type == VALUE_TABLE) {
        const Names *columns = emissions.table->columns;
        SCOPED(Value) symbols = names_list(call->context, columns, NULL, names_count(columns));
        return is_failed(symbols) ? NULL : read_alphabet(call->context, symbols);
    }
    size_t count = emissions.list->count > 0 ? row_length(emissions, 0) : 0;
    return names_numbered(call->context, count == SIZE_MAX ? 1 : count);
}

static Value hmm_from_matrices(Call *call) {
    Context *context = call->context;
    SCOPED(Parts)
    parts = {context, {.weights = WEIGHTS_EXACT, .state_names = hmm_states(call)}, hmm_alphabet(call)};
    SCOPED(Builder) emissions = {.weights = WEIGHTS_EXACT};
    const Names *states = parts.builder.state_names;
    if (context_failed(context))
        return FAILED;
    if (!add_matrix(call, TRANSITIONS, &parts.builder, states, states))
        return blame(call, TRANSITIONS);
    if (!add_matrix(call, EMISSIONS, &emissions, states, parts.alphabet))
        return blame(call, EMISSIONS);
    if (!add_hmm_starts(&parts, call->arguments[START]))
        return blame(call, START);
    parts.builder.state_count = names_count(states);
    return machine_value(hmm_finish(context, &parts.builder, &emissions, parts.alphabet, false));
}

static Value builtin_hmm(Call *call) {
    if (call->arguments[START].type != VALUE_MACHINE)
        return is_given(call, TRANSITIONS) && is_given(call, EMISSIONS)
                   ? hmm_from_matrices(call)
                   : FAIL(call->context,
                          "hmm needs a model to convert, or all of start, transitions and emissions");
    for (int i = TRANSITIONS; i <= ALPHABET; i++)
        if (is_given(call, i)) {
            fail(call->context, "hmm(M) converts a model, and takes nothing else");
            return blame(call, i);
        }
    return machine_value(hmm_from_machine(call->context, call->arguments[START].machine, false));
}

enum {
    TAKES_STATES = TAKES_MAP | TAKES_LIST | TAKES_STRING | TAKES_INTEGER,
    TAKES_MATRIX = TAKES_LIST | TAKES_TABLE
};

static const Builtin builtins[] = {
    {"automaton",
     builtin_automaton,
     {{"start", TAKES_STATES},
      {"arcs", TAKES_LIST},
      {"final", TAKES_STATES, OPTIONAL},
      {"states", TAKES_LIST, OPTIONAL},
      {"alphabet", TAKES_ALPHABET, OPTIONAL}},
     "An automaton from computed parts. Maps from states to weights and arcs `[from, symbol, to, weight]` "
     "give a "
     "weighted automaton, whose `kind` says whether it is a PFA. Lists of states and arcs of three items "
     "give an "
     "acceptor, in which the symbol \"\" is an empty move. `states` and `alphabet` fix an order and add "
     "unused ones.",
     "A = automaton(start: {\"0\": 1}, arcs: [[i, \"a\", i + 1, 1] for i in range(3)], final: {\"3\": 1})\n"
     "[kind(A), states(A)]  #=> [\"dpfa\", [\"0\", \"1\", \"2\", \"3\"]]"},
    {"hmm",
     builtin_hmm,
     {{"start", TAKES_MODEL | TAKES_LIST | TAKES_MAP},
      {"transitions", TAKES_MATRIX, OPTIONAL},
      {"emissions", TAKES_MATRIX, OPTIONAL},
      {"states", TAKES_LIST, OPTIONAL},
      {"alphabet", TAKES_ALPHABET, OPTIONAL}},
     "An HMM from its start probabilities and two matrices, each a list of rows or a table. States and "
     "symbols are "
     "numbered from 0 unless they are named. `hmm(M)` converts an HMMT, or a PFA that never stops.",
     "H = hmm(start: [1, 0], transitions: [[0.6, 0.4], [0, 1]], emissions: [[0.9, 0.1], [0.2, 0.8]],\n"
     "        states: [\"hot\", \"cold\"], alphabet: [\"sun\", \"rain\"])\n"
     "emissions(H)[\"cold\", \"rain\"]  #=> 0.8"},
};

const Topic constructors_topic = {"Building from parts", SECTION_STRUCTURE, BUILTINS(builtins)};
