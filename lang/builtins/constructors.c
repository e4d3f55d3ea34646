// Machines from computed parts: automaton(), and the last step of hmm(), which is in stdlib/hmm.pfa.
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

DEFINE_CLEANUP(Parts, parts) {
    builder_clear(&parts->builder);
    names_release(parts->alphabet);
    text_clear(&parts->name);
}

static State read_state(Parts *parts, Value value) {
    if (!read_name(parts->context, value, "a state", &parts->name))
        return NO_INDEX;
    return names_add(parts->context, parts->builder.state_names, text_string(&parts->name),
                     parts->name.length);
}

// Into `name`, which ε leaves empty.
static bool read_side(Parts *parts, Value value) {
    text_truncate(&parts->name, 0);
    return is_nil(value) || (is_text(value) && value.string->length == 0) ||
           (read_name(parts->context, value, "a symbol", &parts->name) &&
            check_symbol_text(parts->context, text_string(&parts->name), parts->name.length));
}

static Symbol read_symbol(Parts *parts, Value value) {
    bool is_pair = parts->alphabet->has_pairs && value.type == VALUE_LIST && value.list->count == 2;
    if (!read_side(parts, is_pair ? value.list->items[0] : value))
        return NO_INDEX;
    if (!parts->alphabet->has_pairs)
        return parts->name.length == 0
                   ? EPSILON
                   : names_add(parts->context, parts->alphabet, parts->name.bytes, parts->name.length);
    SCOPED(Text) input = parts->name;
    parts->name = (Text){0};
    return read_side(parts, is_pair ? value.list->items[1] : value)
               ? pairs_add(parts->context, parts->alphabet, text_string(&input), text_string(&parts->name))
               : NO_INDEX;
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

static bool has_pairs(const List *arcs) {
    for (size_t i = 0; i < arcs->count; i++)
        if (arcs->items[i].type == VALUE_LIST && arcs->items[i].list->count > 1 &&
            arcs->items[i].list->items[1].type == VALUE_LIST)
            return true;
    return false;
}

static Value build(Call *call, bool is_transducer) {
    Context *context = call->context;
    if (is_transducer && is_given(call, ALPHABET)) {
        fail(context, "a transducer's alphabet is the pairs on its arcs, so it takes no alphabet:");
        return blame(call, ALPHABET);
    }
    SCOPED(Parts)
    parts = {context, {.weights = has_weights(call) ? WEIGHTS_EXACT : WEIGHTS_NONE, .rejects_repeats = true}};
    if (!declare_names(call, &parts))
        return FAILED;
    parts.alphabet->has_pairs = is_transducer;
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

static Value builtin_automaton(Call *call) {
    return build(call, has_pairs(call->arguments[ARCS].list));
}

static Value builtin_transducer(Call *call) {
    return build(call, true);
}

// hmm() has its states and alphabet where automaton() does.
enum { TRANSITIONS = 1, EMISSIONS = 2, STOPS = 5, SILENT, UNNORMALIZED };

static bool add_cell(Context *context, Builder *builder, bool emits, State state, uint32_t place,
                     Value cell) {
    bool is_pair = cell.type == VALUE_LIST;
    uint32_t column = is_pair ? (uint32_t)cell.list->items[0].integer : place;
    return keep_going(context) &&
           builder_add_arc(context, builder, state, emits ? column : 0, emits ? state : column,
                           value_number(is_pair ? cell.list->items[1] : cell));
}

static bool add_rows(Call *call, int index, Builder *builder) {
    const List *rows = call->arguments[index].list;
    for (State state = 0; state < rows->count; state++)
        for (uint32_t i = 0; i < rows->items[state].list->count; i++)
            if (!add_cell(call->context, builder, index == EMISSIONS, state, i,
                          rows->items[state].list->items[i])) {
                blame(call, index);
                return false;
            }
    return true;
}

static Value builtin_hmm_from_rows(Call *call) {
    SCOPED(Parts) parts = {call->context, {.weights = WEIGHTS_EXACT}};
    SCOPED(Builder) emissions = {.weights = WEIGHTS_EXACT};
    if (!declare_names(call, &parts) || !add_rows(call, TRANSITIONS, &parts.builder) ||
        (is_given(call, EMISSIONS) && !add_rows(call, EMISSIONS, &emissions)))
        return FAILED;
    if (!add_states(&parts, builder_add_start, call->arguments[START]))
        return blame(call, START);
    parts.builder.state_count = names_count(parts.builder.state_names);
    SCOPED_MEMORY bool *is_silent = ALLOCATE(call->context, parts.builder.state_count, bool);
    if (!is_silent || !add_states(&parts, builder_add_final, call->arguments[STOPS]))
        return FAILED;
    for (size_t i = 0; is_given(call, SILENT) && i < call->arguments[SILENT].list->count; i++)
        is_silent[i] = call->arguments[SILENT].list->items[i].boolean;
    HmmOptions options = {false, !is_given(call, EMISSIONS), call->arguments[UNNORMALIZED].boolean,
                          is_silent};
    return machine_value(hmm_finish(call->context, &parts.builder, &emissions, parts.alphabet, options));
}

static Value builtin_hmm(Call *call) {
    return machine_value(hmm_from_machine(call->context, call->arguments[0].machine, false));
}

static Value builtin_read_names(Call *call) {
    SCOPED(Names) *names =
        read_names(call->context, call->arguments[0].list, call->arguments[1].string->text);
    return names ? names_list(call->context, names, NULL, names_count(names)) : blame(call, 0);
}

enum { TAKES_STATES = TAKES_MAP | TAKES_LIST | TAKES_STRING | TAKES_INTEGER };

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
     "acceptor, in which the symbol \"\" is an ε-transition. `states` and `alphabet` fix an order and add "
     "unused ones. If a symbol is a pair `[input, output]`, it is a transducer.",
     "A = automaton(start: {\"0\": 1}, arcs: [[i, \"a\", i + 1, 1] for i in range(3)], final: {\"3\": 1})\n"
     "[kind(A), states(A)]  #=> [\"dpfa\", [\"0\", \"1\", \"2\", \"3\"]]"},
    {"_transducer",
     builtin_transducer,
     {{"start", TAKES_STATES},
      {"arcs", TAKES_LIST},
      {"final", TAKES_STATES},
      {"states", TAKES_LIST, OPTIONAL},
      {"alphabet", TAKES_ALPHABET, OPTIONAL}},
     "As automaton, but a transducer even if no arc has a pair."},
    {"_hmm_from_rows",
     builtin_hmm_from_rows,
     {{"start", TAKES_MAP},
      {"transitions", TAKES_LIST},
      {"emissions", TAKES_LIST, OPTIONAL},
      {"states", TAKES_LIST, OPTIONAL},
      {"alphabet", TAKES_LIST, OPTIONAL},
      {"final", TAKES_MAP, OPTIONAL},
      {"is_silent", TAKES_LIST, OPTIONAL},
      {"unnormalized", TAKES_BOOLEAN, "false"}},
     "An HMM from lists of rows of finite numbers: whole ones, or pairs of a column and a number. Without "
     "emissions it is a chain."},
    {"_hmm", builtin_hmm, {{"M", TAKES_MODEL}}, "The model as an HMM."},
    {"_read_names",
     builtin_read_names,
     {{"names", TAKES_LIST}, {"what", TAKES_STRING}},
     "Distinct strings or whole numbers, as states and symbols are spelled. `what` is as in \"a state\"."},
};

const Topic constructors_topic = {"Building from parts", SECTION_STRUCTURE, BUILTINS(builtins)};
