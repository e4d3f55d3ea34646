// The parts of a machine, in the forms that automaton() and hmm() take.
#include "lang/show/literal.h"
#include "lang/value/builtin.h"
#include "runtime/model/factored.h"
#include "runtime/model/hmm.h"

static const Machine *machine_of(const Call *call) {
    return machine_as_written(call->arguments[0].machine);
}

// The automaton that has the machine's states and starts; an HMM need not be expanded for those.
static Automaton *skeleton(const Call *call) {
    const Hmm *hmm = as_hmm(machine_of(call));
    return hmm ? automaton_retain(hmm->transitions) : machine_expand(call->context, machine_of(call));
}

static Value state_list(Context *context, const Automaton *automaton) {
    SCOPED(Names) *names = automaton->state_names ? names_retain(automaton->state_names)
                                                  : names_numbered(context, automaton->state_count);
    return names ? names_list(context, names, NULL, automaton->state_count) : FAILED;
}

static Value builtin_kind(Call *call) {
    return string_value(call->context, machine_kind(machine_of(call)));
}

static Value builtin_states(Call *call) {
    SCOPED(Automaton) *automaton = skeleton(call);
    return automaton ? state_list(call->context, automaton) : FAILED;
}

static Value pairs_list(Context *context, const Names *pairs) {
    Value list = list_value(context);
    SCOPED(Text) side = {0};
    for (Symbol pair = 0; pair < names_count(pairs) && !is_failed(list); pair++) {
        pair_side(&side, pairs, pair, TAPE_INPUT);
        Value input = text_value(context, &side);
        pair_side(&side, pairs, pair, TAPE_OUTPUT);
        list_add(context, &list, pair_value(context, input, text_value(context, &side)));
    }
    return list;
}

static Value builtin_alphabet(Call *call) {
    Value value = call->arguments[0];
    if (value.type == VALUE_MACHINE && is_transducer(value.machine))
        return pairs_list(call->context, value.machine->alphabet);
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
             symbol != EPSILON ? value_copy(symbols->items[symbol])
             : is_transducer(&automaton->machine)
                 ? pair_value(context, string_value(context, ""), string_value(context, ""))
                 : string_value(context, ""));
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

static Value builtin_hmm_parts(Call *call) {
    const Hmm *hmm = as_hmm(machine_of(call));
    return hmm ? pair_value(call->context, machine_value(automaton_retain(hmm->transitions)),
                            machine_value(automaton_retain(hmm->emissions)))
               : NIL;
}

static Value builtin_summary(Call *call) {
    Context *context = call->context;
    SCOPED(Text) summary = {0};
    append_machine_summary(&summary, call->arguments[0].machine);
    const Automaton *automaton = as_automaton(call->arguments[0].machine);
    State state = automaton && automaton->start_count > 0 ? automaton->starts[0] : NO_INDEX;
    if (state == NO_INDEX || automaton->rows[state] == automaton->rows[state + 1])
        return pair_value(context, text_value(context, &summary), NIL);
    uint32_t arc = automaton->rows[state];
    Value parts = list_value(context);
    list_add(context, &parts, string_value(context, STATE_NAME(automaton, state)));
    list_add(context, &parts,
             string_value(context, symbol_name(automaton->machine.alphabet, automaton->symbols[arc])));
    list_add(context, &parts, string_value(context, STATE_NAME(automaton, automaton->targets[arc])));
    if (!automaton->machine.is_acceptor)
        list_add(context, &parts, number_value(context, arc_weight(automaton, arc)));
    return pair_value(context, text_value(context, &summary), parts);
}

static Value builtin_silent(Call *call) {
    const Hmm *hmm = as_hmm(machine_of(call));
    Value states = list_value(call->context);
    for (State state = 0; hmm && state < hmm->transitions->state_count; state++)
        if (hmm_is_silent(hmm, state))
            list_add(call->context, &states,
                     string_value(call->context, STATE_NAME(hmm->transitions, state)));
    return states;
}

static Value builtin_parameters(Call *call) {
    return count_value(machine_parameter_count(call->arguments[0].machine));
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
    return machine_value(machine_expand(call->context, call->arguments[0].machine));
}

static Value builtin_is_deterministic(Call *call) {
    return boolean_value(machine_of(call)->is_deterministic);
}

#define SMALL_PFA "A = pfa { start p;  p -a-> q : 0.7;  q -b-> p : 0.5;  final p : 0.3, q : 0.5 }\n"
#define TWO_FACTORS                                                                                          \
    "A = pfa { start s;  s -a-> s : 1/2;  final s : 1/2 }\n"                                                 \
    "B = pfa { start p;  p -a-> q;  q -a-> p : 1/3;  final q : 2/3 }\n"

static const Builtin builtins[] = {
    {"kind",
     builtin_kind,
     {{"A", TAKES_GRAPH}},
     "What a machine is. An acceptor is a \"dfa\", \"nfa\" or \"factored dfa\"; a weighted automaton is a "
     "\"dpfa\", "
     "\"pfa\" or \"wfa\", as its arcs and weights have it; the other models are \"hmm\", \"hmmt\", "
     "\"chain\", "
     "\"factored\", \"ngram\" and \"gated\". A transducer is an \"fst\".",
     SMALL_PFA "kind(A)  #=> \"dpfa\""},
    {"states",
     builtin_states,
     {{"A", TAKES_GRAPH}},
     "The names of the states, in order. A factored or n-gram model is expanded first.",
     SMALL_PFA "states(A)  #=> [\"p\", \"q\"]"},
    {"alphabet",
     builtin_alphabet,
     {{"x", TAKES_GRAPH | TAKES_WORDS}},
     "The symbols of a machine or a sample, in order. A transducer's are pairs `[input, output]`.",
     "alphabet(sample([\"ba\", \"c\"]))  #=> [\"a\", \"b\", \"c\"]"},
    {"arcs",
     builtin_arcs,
     {{"A", TAKES_GRAPH}},
     "The arcs, each `[from, symbol, to, weight]`. An acceptor's have no weight, and the symbol of an "
     "ε-transition is \"\". A transducer's symbol is a pair `[input, output]`.",
     SMALL_PFA "arcs(A)  #=> [[\"p\", \"a\", \"q\", 0.7], [\"q\", \"b\", \"p\", 0.5]]"},
    {"initial",
     builtin_initial,
     {{"A", TAKES_GRAPH}},
     "A map from each start state to its weight; for an acceptor, a list.",
     SMALL_PFA "initial(A)  #=> {p: 1}"},
    {"final",
     builtin_final,
     {{"A", TAKES_GRAPH}},
     "A map from each final state to its stopping weight; for an acceptor, a list.",
     SMALL_PFA "final(A)  #=> {p: 0.3, q: 0.5}"},
    {"silent",
     builtin_silent,
     {{"H", TAKES_MODEL}},
     "The states of an HMM that emit nothing.",
     "silent(hmm { start B;  silent B;  B -> M;  M emits a;  final M })  #=> [\"B\"]"},
    {"_summary",
     builtin_summary,
     {{"A", TAKES_GRAPH}},
     "Its summary, and the first arc from its start or nil."},
    {"_hmm_parts",
     builtin_hmm_parts,
     {{"H", TAKES_MODEL}},
     "The two automata that hold an HMM's transitions and emissions; nil for another model."},
    {"parameters",
     builtin_parameters,
     {{"M", TAKES_GRAPH}},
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
     "Whether there is at most one start, no ε-transition, and at most one arc for each state and symbol.",
     "is_deterministic(nfa { start p;  p -a-> p;  p -a-> q })  #=> false"},
};

const Topic parts_topic = {"The parts of an automaton", SECTION_STRUCTURE, BUILTINS(builtins)};
