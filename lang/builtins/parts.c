// The parts of a machine, in the forms that automaton() and hmm() take.
#include "lang/value/builtin.h"
#include "runtime/model/factored.h"
#include "runtime/model/hmm.h"

static const Machine *machine_of(const Call *call) {
    return call->arguments[0].machine;
}

// The automaton that has the machine's states and starts; an HMM need not be expanded for those.
static Automaton *skeleton(const Call *call) {
    const Hmm *hmm = as_hmm(machine_of(call));
    return hmm ? automaton_retain(hmm->transitions) : machine_expand(call->context, machine_of(call));
}

static Names *state_names(Context *context, const Automaton *automaton) {
    return automaton->state_names ? names_retain(automaton->state_names)
                                  : names_numbered(context, automaton->state_count);
}

static Value state_list(Context *context, const Automaton *automaton) {
    SCOPED(Names) *names = state_names(context, automaton);
    return names ? names_list(context, names, NULL, automaton->state_count) : FAILED;
}

static Value builtin_kind(Call *call) {
    return string_value(call->context, machine_kind(machine_of(call)));
}

static Value builtin_states(Call *call) {
    SCOPED(Automaton) *automaton = skeleton(call);
    return automaton ? state_list(call->context, automaton) : FAILED;
}

static Value builtin_alphabet(Call *call) {
    Value value = call->arguments[0];
    if (value.type == VALUE_MACHINE)
        return names_list(call->context, value.machine->alphabet, NULL, machine_symbol_count(value.machine));
    SCOPED(Sample) *sample = argument_sample(call, 0, NULL);
    return sample ? names_list(call->context, sample->alphabet, NULL, names_count(sample->alphabet)) : FAILED;
}

// The arcs share one string for each state and symbol.
static Value arc_value(Context *context, const Automaton *automaton, State state, uint32_t arc,
                       const List *states, const List *symbols) {
    Symbol symbol = automaton->symbols[arc];
    Value items = list_value(context);
    list_add(context, &items, value_copy(states->items[state]));
    list_add(context, &items,
             symbol == EMPTY_MOVE ? string_value(context, "") : value_copy(symbols->items[symbol]));
    list_add(context, &items, value_copy(states->items[automaton->targets[arc]]));
    if (!automaton->machine.is_acceptor)
        list_add(context, &items, number_value(context, arc_weight(automaton, arc)));
    return items;
}

static Value builtin_arcs(Call *call) {
    Context *context = call->context;
    SCOPED(Automaton) *automaton = machine_expand(context, machine_of(call));
    SCOPED(Value) states = automaton ? state_list(context, automaton) : FAILED;
    SCOPED(Value) symbols = is_failed(states) ? FAILED : builtin_alphabet(call);
    if (is_failed(symbols))
        return FAILED;
    Value arcs = list_value(context);
    for (State state = 0; state < automaton->state_count && !is_failed(arcs); state++)
        FOR_EACH_ARC(arc, automaton, state)
            list_add(context, &arcs, arc_value(context, automaton, state, arc, states.list, symbols.list));
    return arcs;
}

// An acceptor's states make a list, and a model's a map to their weights.
static Value no_states(Context *context, const Automaton *automaton) {
    return automaton->machine.is_acceptor ? list_value(context) : map_value(context);
}

static void add_state(Context *context, Value *states, const Automaton *automaton, State state,
                      Number weight) {
    if (automaton->machine.is_acceptor)
        list_add(context, states, string_value(context, STATE_NAME(automaton, state)));
    else
        map_put(context, states, STATE_NAME(automaton, state), number_value(context, weight));
}

static Value builtin_initial(Call *call) {
    SCOPED(Automaton) *automaton = skeleton(call);
    Value states = automaton ? no_states(call->context, automaton) : FAILED;
    for (uint32_t start = 0; !is_failed(states) && start < automaton->start_count; start++)
        add_state(call->context, &states, automaton, automaton->starts[start],
                  start_weight(automaton, start));
    return states;
}

static Value builtin_final(Call *call) {
    SCOPED(Automaton) *automaton = skeleton(call);
    Value states = automaton ? no_states(call->context, automaton) : FAILED;
    for (State state = 0; !is_failed(states) && state < automaton->state_count; state++)
        if (automaton->is_final[state])
            add_state(call->context, &states, automaton, state, final_weight(automaton, state));
    return states;
}

static Value zero_table(Context *context, const Names *rows, const Names *columns, bool exact) {
    Value table = rows ? table_value(context, rows, names_count(rows), columns) : FAILED;
    for (size_t i = 0; !is_failed(table) && i < table.table->row_count * names_count(columns); i++)
        table.table->cells[i] = exact ? integer_value(0) : float_value(context, 0);
    return table;
}

static void add_to_cell(Context *context, Value *table, size_t row, size_t column, Number weight) {
    if (!is_failed(*table))
        table_put(context, table, row, column,
                  number_value_taking(
                      context, number_add(value_number(table_cell(table->table, row, column)), weight)));
}

// States by states, for one symbol or, with NO_INDEX, summed over all.
static Value arc_matrix(Context *context, const Automaton *automaton, Symbol symbol) {
    SCOPED(Names) *names = state_names(context, automaton);
    Value table = zero_table(context, names, names, automaton->machine.is_exact);
    for (State state = 0; state < automaton->state_count && !is_failed(table); state++)
        FOR_EACH_ARC(arc, automaton, state)
            if (symbol == NO_INDEX || automaton->symbols[arc] == symbol)
                add_to_cell(context, &table, state, automaton->targets[arc], arc_weight(automaton, arc));
    return table;
}

static Value builtin_matrix(Call *call) {
    Context *context = call->context;
    SCOPED(Text) name = {0};
    if (!read_name(context, call->arguments[1], "a symbol", &name))
        return blame(call, 1);
    Symbol symbol = names_find(machine_of(call)->alphabet, text_string(&name), name.length);
    if (symbol == NO_INDEX) {
        fail(context, "the alphabet has no symbol \"%s\"", text_string(&name));
        hint(context, "alphabet(M) lists the symbols");
        return blame(call, 1);
    }
    SCOPED(Automaton) *automaton = machine_expand(context, machine_of(call));
    return automaton ? arc_matrix(context, automaton, symbol) : FAILED;
}

static Value builtin_transitions(Call *call) {
    SCOPED(Automaton) *automaton = skeleton(call);
    return automaton ? arc_matrix(call->context, automaton, NO_INDEX) : FAILED;
}

static Names *transition_names(Context *context, const Automaton *transitions) {
    SCOPED(Names) *names = names_create(context);
    SCOPED(Text) name = {0};
    for (State state = 0; names && state < transitions->state_count; state++)
        FOR_EACH_ARC(arc, transitions, state) {
            text_truncate(&name, 0);
            text_printf(&name, "%s,%s", STATE_NAME(transitions, state),
                        STATE_NAME(transitions, transitions->targets[arc]));
            if (!text_check(context, &name) ||
                names_add_unique(context, names, text_string(&name)) == NO_INDEX)
                return NULL;
        }
    return TAKE(names);
}

static Value builtin_emissions(Call *call) {
    Context *context = call->context;
    const Hmm *hmm = as_hmm(machine_of(call));
    if (!hmm) {
        fail(context, "only an HMM has emissions, and this model's kind is %s",
             machine_kind(machine_of(call)));
        return HINT(context, "matrix(M, symbol) and arcs(M) give its weights");
    }
    SCOPED(Names) *rows =
        hmm->joint ? transition_names(context, hmm->transitions) : state_names(context, hmm->transitions);
    Value table = zero_table(context, rows, hmm->machine.alphabet, hmm->machine.is_exact);
    for (State state = 0; state < hmm->emissions->state_count && !is_failed(table); state++)
        FOR_EACH_ARC(arc, hmm->emissions, state) {
            uint32_t row =
                hmm->joint ? automaton_find_arc_to(hmm->transitions, state, 0, hmm->emissions->targets[arc])
                           : state;
            if (row != NO_INDEX)
                add_to_cell(context, &table, row, hmm->emissions->symbols[arc],
                            arc_weight(hmm->emissions, arc));
        }
    return table;
}

static Value builtin_parameters(Call *call) {
    return count_value(machine_parameter_count(machine_of(call)));
}

static Value builtin_factors(Call *call) {
    const Factored *product = as_factored(machine_of(call));
    Value factors = list_value(call->context);
    if (!product)
        list_add(call->context, &factors, value_copy(call->arguments[0]));
    for (uint32_t i = 0; product && i < product->factor_count; i++)
        list_add(call->context, &factors, machine_value(automaton_retain(product->factors[i])));
    return factors;
}

static Value builtin_expand(Call *call) {
    return machine_value(machine_expand(call->context, machine_of(call)));
}

static Value builtin_is_deterministic(Call *call) {
    return boolean_value(machine_of(call)->is_deterministic);
}

#define SMALL_PFA "A = pfa { start p;  p -a-> q : 0.7;  q -b-> p : 0.5;  final p : 0.3, q : 0.5 }\n"
#define SMALL_HMM                                                                                            \
    "H = hmm { start hot;  hot -> hot : 0.6;  hot -> cold : 0.4;  cold -> cold\n"                            \
    "          hot emits sun : 0.9, rain : 0.1;  cold emits rain }\n"
#define TWO_FACTORS                                                                                          \
    "A = pfa { start s;  s -a-> s : 1/2;  final s : 1/2 }\n"                                                 \
    "B = pfa { start p;  p -a-> q;  q -a-> p : 1/3;  final q : 2/3 }\n"

static const Builtin builtins[] = {
    {"kind",
     builtin_kind,
     {{"A", TAKES_MACHINE}},
     "What a machine is. An acceptor is a \"dfa\", \"nfa\" or \"factored dfa\"; a weighted automaton is a "
     "\"dpfa\", "
     "\"pfa\" or \"wfa\", as its arcs and weights have it; the other models are \"hmm\", \"hmmt\", "
     "\"factored\" and \"ngram\".",
     SMALL_PFA "kind(A)  #=> \"dpfa\""},
    {"states",
     builtin_states,
     {{"A", TAKES_MACHINE}},
     "The names of the states, in order. A factored or n-gram model is expanded first.",
     SMALL_PFA "states(A)  #=> [\"p\", \"q\"]"},
    {"alphabet",
     builtin_alphabet,
     {{"x", TAKES_MACHINE | TAKES_WORDS}},
     "The symbols of a machine or a sample, in order.",
     "alphabet(sample([\"ba\", \"c\"]))  #=> [\"a\", \"b\", \"c\"]"},
    {"arcs",
     builtin_arcs,
     {{"A", TAKES_MACHINE}},
     "The arcs, each `[from, symbol, to, weight]`. An acceptor's have no weight, and the symbol of an empty "
     "move is \"\".",
     SMALL_PFA "arcs(A)  #=> [[\"p\", \"a\", \"q\", 0.7], [\"q\", \"b\", \"p\", 0.5]]"},
    {"initial",
     builtin_initial,
     {{"A", TAKES_MACHINE}},
     "A map from each start state to its weight; for an acceptor, a list.",
     SMALL_PFA "initial(A)  #=> {p: 1}"},
    {"final",
     builtin_final,
     {{"A", TAKES_MACHINE}},
     "A map from each final state to its stopping weight; for an acceptor, a list.",
     SMALL_PFA "final(A)  #=> {p: 0.3, q: 0.5}"},
    {"matrix",
     builtin_matrix,
     {{"M", TAKES_MACHINE}, {"symbol", TAKES_STRING | TAKES_NUMBER}},
     "The table of one symbol's weights, from the state of the row to that of the column.",
     SMALL_PFA "matrix(A, \"a\")[\"p\", \"q\"]  #=> 0.7"},
    {"transitions",
     builtin_transitions,
     {{"H", TAKES_MODEL}},
     "The table of an HMM's transitions, from the state of the row to that of the column. For any other "
     "model it sums over the symbols.",
     SMALL_HMM "transitions(H)[\"hot\"]  #=> {hot: 0.6, cold: 0.4}"},
    {"emissions",
     builtin_emissions,
     {{"H", TAKES_MODEL}},
     "The table of an HMM's emissions, states by symbols. An HMMT has a row \"p,q\" for each transition.",
     SMALL_HMM "emissions(H)[\"hot\", \"sun\"]  #=> 0.9"},
    {"parameters",
     builtin_parameters,
     {{"M", TAKES_MACHINE}},
     "How many numbers it takes to write the model down, zeros included. A product's count is the sum of its "
     "factors'.",
     SMALL_PFA "parameters(A)  #=> 6"},
    {"factors",
     builtin_factors,
     {{"M", TAKES_MACHINE}},
     "The factors of a product made with `*`; any other machine is its own one factor.",
     TWO_FACTORS "[len(states(F)) for F in factors(A * B)]  #=> [1, 2]"},
    {"expand",
     builtin_expand,
     {{"M", TAKES_MACHINE}},
     "An explicit automaton for a factored model, an n-gram model or an HMM. It stops with an error at the "
     "state limit.",
     TWO_FACTORS "[kind(A * B), kind(expand(A * B))]  #=> [\"factored\", \"dpfa\"]"},
    {"is_deterministic",
     builtin_is_deterministic,
     {{"A", TAKES_MACHINE}},
     "Whether there is at most one start, no empty move, and at most one arc for each state and symbol.",
     "is_deterministic(nfa { start p;  p -a-> p;  p -a-> q })  #=> false"},
};

const Topic parts_topic = {"The parts of an automaton", SECTION_STRUCTURE, BUILTINS(builtins)};
