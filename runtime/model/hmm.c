#include "runtime/model/hmm.h"

#include <string.h>

#include "runtime/base/number_text.h"
#include "runtime/model/hmm_expansion.h"
#include "runtime/model/promises.h"
#include "runtime/model/rewrite.h"
#include "runtime/model/stepper.h"

static const MachineOperations hmm_operations;

// `sums` has a zero for each state, and is left so.
static bool check_transition_emissions(Context *context, const Hmm *hmm, State state, Number *sums) {
    FOR_EACH_ARC(arc, hmm->emissions, state)
        number_increase(&sums[hmm->emissions->targets[arc]], arc_weight(hmm->emissions, arc));
    FOR_EACH_ARC(arc, hmm->transitions, state) {
        State target = hmm->transitions->targets[arc];
        if (!check_sums_to_one(context, sums[target], "the emissions of %s -> %s",
                               STATE_NAME(hmm->transitions, state), STATE_NAME(hmm->transitions, target)))
            return false;
    }
    FOR_EACH_ARC(arc, hmm->emissions, state)
        number_release(&sums[hmm->emissions->targets[arc]]);
    return true;
}

static bool check_state_emissions(Context *context, const Hmm *hmm, State state, Number *transition_sums) {
    FOR_EACH_ARC(arc, hmm->emissions, state)
        if (number_sign(arc_weight(hmm->emissions, arc)) < 0)
            return fail(context, "a probability cannot be negative, but %s emits with %s",
                        STATE_NAME(hmm->transitions, state),
                        number_brief(arc_weight(hmm->emissions, arc)).text);
    if (hmm_is_silent(hmm, state))
        return hmm->emissions->rows[state] == hmm->emissions->rows[state + 1] ||
               fail(context, "%s is silent, so it cannot emit", STATE_NAME(hmm->transitions, state));
    if (hmm->is_unnormalized)
        return true;
    if (transition_sums)
        return check_transition_emissions(context, hmm, state, transition_sums);
    SCOPED_NUMBER Number sum = automaton_row_sum(hmm->emissions, state);
    return check_sums_to_one(context, sum, "the emissions of %s", STATE_NAME(hmm->transitions, state));
}

static bool check_emissions(Context *context, const Hmm *hmm, bool on_transitions) {
    SCOPED_NUMBERS Number *sums = numbers_create(context, hmm->transitions->state_count);
    for (State state = 0; sums && state < hmm->transitions->state_count; state++) {
        if (!check_state_emissions(context, hmm, state, on_transitions ? sums : NULL)) {
            context->error.state = state;
            return false;
        }
    }
    return sums != NULL;
}

static bool has_normal_rows(const Automaton *transitions, const Automaton *emissions, const bool *is_silent) {
    bool is_normal = transitions->machine.is_stochastic;
    for (State state = 0; is_normal && state < emissions->state_count; state++) {
        SCOPED_NUMBER Number sum = automaton_row_sum(emissions, state);
        is_normal = (is_silent && is_silent[state]) || sums_to_one(sum);
    }
    return is_normal;
}

static Hmm *assemble(Context *context, const Automaton *transitions, const Automaton *emissions,
                     HmmOptions options) {
    SCOPED(Hmm) *hmm = machine_allocate(context, sizeof *hmm, &hmm_operations, emissions->machine.alphabet);
    if (!hmm || !silence_find(context, transitions, &transitions->weights, options.is_silent, &hmm->silence))
        return NULL;
    hmm->transitions = automaton_retain(transitions);
    hmm->emissions = automaton_retain(emissions);
    hmm->is_chain = options.is_chain;
    hmm->is_unnormalized = options.is_unnormalized;
    hmm->has_finals = memchr(transitions->is_final, true, transitions->state_count) != NULL;
    Machine *machine = &hmm->machine;
    machine->is_exact = transitions->machine.is_exact;
    machine->is_stochastic =
        !hmm->is_unnormalized || has_normal_rows(transitions, emissions, options.is_silent);
    machine->is_endless = machine->weighs_prefixes = machine->is_stochastic && !hmm->has_finals;
    machine->is_deterministic = transitions->machine.is_deterministic && is_plain_hmm(hmm);
    if (options.emits_on_transitions) {
        hmm->joint = hmm_expand(context, hmm, true);
        if (hmm->joint == NULL)
            return NULL;
        machine->is_deterministic = hmm->joint->machine.is_deterministic;
    }
    return TAKE(hmm);
}

static void make_alike(Builder *transitions, Builder *emissions) {
    if (transitions->weights == WEIGHTS_FLOAT || emissions->weights == WEIGHTS_FLOAT)
        transitions->weights = emissions->weights = WEIGHTS_FLOAT;
    if (transitions->state_count < emissions->state_count)
        transitions->state_count = emissions->state_count;
    emissions->state_count = transitions->state_count;
    names_release(emissions->state_names);
    emissions->state_names = names_retain(transitions->state_names);
}

// Fills in a chain's emissions, and its starts if it has none. Gives its alphabet.
static Names *complete_chain(Context *context, Builder *transitions, Builder *emissions,
                             const bool *is_silent) {
    const Names *states = transitions->state_names;
    bool has_start = transitions->starts.ends.count > 0;
    SCOPED(Names) *alphabet = names_create(context);
    for (State state = 0; alphabet && state < names_count(states); state++) {
        const char *name = names_text(states, state);
        size_t length = names_length(states, state);
        SCOPED_NUMBER Number share = number_divide(number_integer(1), number_integer(names_count(states)));
        if (!has_start && !builder_add_start(context, transitions, state, share))
            return NULL;
        if (is_silent && is_silent[state])
            continue;
        Symbol symbol =
            check_symbol_text(context, name, length) ? names_add(context, alphabet, name, length) : NO_INDEX;
        if (symbol == NO_INDEX ||
            !builder_add_arc(context, emissions, state, symbol, state, number_integer(1)))
            return NULL;
    }
    return TAKE(alphabet);
}

static bool check_unnormalized(Context *context, const Automaton *transitions) {
    if (transitions->has_negative_weights)
        return fail(context, "a weight cannot be negative, even if it is unnormalized") ||
               hint(context, "a `wfa` takes any weights");
    return transitions->start_count > 0 || check_pfa(context, transitions);
}

static void hint_ways_round_sums(Context *context, HmmOptions options) {
    Error *error = &context->error;
    if (options.emits_on_transitions || error->kind != ERROR_INPUT || !strstr(error->message, " sum to "))
        return;
    const char *way_out =
        "`unnormalized` takes the weights as they are, and normalize(H, local: true) then rescales them";
    if (strstr(error->message, " sum to 0,"))
        way_out =
            strstr(error->message, "the emissions") == error->message
                ? "a state that emits nothing is listed after `silent`"
                : "a state that is never left has a transition to itself, and one that stops is `final`";
    extend_hint(context, way_out);
}

Hmm *hmm_finish(Context *context, Builder *transitions, Builder *emissions, const Names *alphabet,
                HmmOptions options) {
    SCOPED(Names) *symbols = options.is_chain
                                 ? complete_chain(context, transitions, emissions, options.is_silent)
                                 : names_retain(alphabet);
    make_alike(transitions, emissions);
    transitions->promise = options.is_unnormalized ? PROMISE_NOTHING : PROMISE_PFA;
    transitions->is_typed = true;
    SCOPED(Names) *one_symbol = symbols ? names_numbered(context, 1) : NULL;
    SCOPED(Automaton) *moving = one_symbol ? builder_finish(context, transitions, one_symbol) : NULL;
    if (moving && options.is_unnormalized && !check_unnormalized(context, moving))
        return NULL;
    SCOPED(Automaton) *emitting = moving ? builder_finish(context, emissions, symbols) : NULL;
    if (emitting && emitting->has_epsilons) {
        fail(context, "an emission must have a symbol");
        return NULL;
    }
    SCOPED(Hmm) *hmm = emitting ? assemble(context, moving, emitting, options) : NULL;
    if (hmm && check_emissions(context, hmm, options.emits_on_transitions))
        return TAKE(hmm);
    hint_ways_round_sums(context, options);
    return NULL;
}

static const char *kind(const Machine *machine) {
    return as_hmm(machine)->joint ? "hmmt" : as_hmm(machine)->is_chain ? "chain" : "hmm";
}

static void clear(Machine *machine) {
    Hmm *hmm = (Hmm *)machine;
    automaton_release(hmm->transitions);
    automaton_release(hmm->emissions);
    automaton_release(hmm->joint);
    automaton_release(hmm->moves);
    silence_clear(&hmm->silence);
}

static Machine *convert(Context *context, const Machine *machine, bool exact) {
    const Hmm *hmm = as_hmm(machine);
    WeightKind weights = exact ? WEIGHTS_EXACT : WEIGHTS_FLOAT;
    SCOPED(Automaton) *transitions = automaton_with_weights(context, hmm->transitions, weights);
    SCOPED(Automaton) *emissions = automaton_with_weights(context, hmm->emissions, weights);
    if (!transitions || !emissions)
        return NULL;
    // Floats that passed as summing to 1 seldom do so as fractions, and that shows in the mass of the words.
    HmmOptions options = hmm_options(hmm);
    options.is_unnormalized |=
        hmm->has_finals && !hmm->joint && !has_normal_rows(transitions, emissions, options.is_silent);
    return AS_MACHINE(assemble(context, transitions, emissions, options));
}

static size_t parameter_count(const Machine *machine) {
    const Hmm *hmm = as_hmm(machine);
    size_t states = hmm->transitions->state_count;
    size_t emitters = hmm->joint ? states * states : hmm->is_chain ? 0 : states - hmm->silence.order.count;
    return states * (1 + states + hmm->has_finals) + emitters * machine_symbol_count(machine);
}

static MachineSize stored_size(const Machine *machine) {
    const Hmm *hmm = as_hmm(machine);
    return (MachineSize){hmm->transitions->state_count, (size_t)hmm->transitions->arc_count +
                                                            (hmm->is_chain ? 0 : hmm->emissions->arc_count)};
}

static bool has_full_support(const Machine *machine) {
    const Hmm *hmm = as_hmm(machine);
    return machine->is_endless && has_full_rows(hmm->joint ? hmm->joint : hmm->emissions, false);
}

static Automaton *expand(Context *context, const Machine *machine) {
    const Hmm *hmm = as_hmm(machine);
    return hmm->joint ? automaton_retain(hmm->joint) : hmm_expand(context, hmm, false);
}

// In stepping, a state is about to emit, or is the end that hmm_moves() adds.
static bool list_starts(Stepper *stepper) {
    const Automaton *moves = hmm_moves(stepper->context, as_hmm(stepper->machine));
    return moves && stepper_add_starts_of(stepper, moves);
}

static bool list_predictions(Stepper *stepper, const State *key) {
    const Hmm *hmm = as_hmm(stepper->machine);
    if (*key == hmm->transitions->state_count)
        return stepper_add_prediction(stepper, END_OF_WORD, number_integer(1));
    return stepper_add_predictions_of(stepper, hmm->joint ? hmm->joint : hmm->emissions, *key);
}

static bool list_moves(Stepper *stepper, const State *key, Symbol symbol) {
    const Hmm *hmm = as_hmm(stepper->machine);
    if (hmm->joint)
        return stepper_add_moves_of(stepper, hmm->joint, *key, symbol, number_integer(1));
    if (*key == hmm->transitions->state_count)
        return symbol != END_OF_WORD || stepper_add_move(stepper, key, number_integer(1));
    uint32_t emission = automaton_find_arc(hmm->emissions, *key, symbol);
    const Automaton *moves = hmm_moves(stepper->context, hmm);
    return moves && (emission == NO_INDEX || stepper_add_moves_of(stepper, moves, *key, 0,
                                                                  weights_get_as(&hmm->emissions->weights,
                                                                                 emission, stepper->exact)));
}

static void append_state_name(Text *text, const Machine *machine, const State *key) {
    const Automaton *transitions = as_hmm(machine)->transitions;
    text_append(text, *key < transitions->state_count ? STATE_NAME(transitions, *key) : "end");
}

static const MachineOperations hmm_operations = OPERATIONS_OF(FORM_HMM);
