#include "runtime/model/hmm.h"

#include "runtime/base/number_text.h"
#include "runtime/model/promises.h"
#include "runtime/model/rewrite.h"
#include "runtime/model/stepper.h"

static const MachineOperations hmm_operations;

// The transitions that an emission goes with: all of the state's, or in an HMMT its own.
static ArcRange transitions_of(const Hmm *hmm, bool on_transitions, State state, uint32_t emission) {
    const Automaton *transitions = hmm->transitions;
    if (!on_transitions)
        return (ArcRange){transitions->rows[state], transitions->rows[state + 1]};
    uint32_t arc = automaton_find_arc_to(transitions, state, 0, hmm->emissions->targets[emission]);
    return arc == NO_INDEX ? (ArcRange){0} : (ArcRange){arc, arc + 1};
}

static bool add_joint_row(Context *context, Builder *builder, const Hmm *hmm, bool on_transitions,
                          State state) {
    FOR_EACH_ARC(emission, hmm->emissions, state) {
        ArcRange range = transitions_of(hmm, on_transitions, state, emission);
        for (uint32_t arc = range.begin; arc < range.end; arc++) {
            SCOPED_NUMBER Number weight =
                number_multiply(arc_weight(hmm->emissions, emission), arc_weight(hmm->transitions, arc));
            if (!builder_add_arc(context, builder, state, hmm->emissions->symbols[emission],
                                 hmm->transitions->targets[arc], weight))
                return false;
        }
    }
    return true;
}

static Automaton *joint_automaton(Context *context, const Hmm *hmm, bool on_transitions) {
    static const Symbol no_arcs[] = {NO_INDEX};
    SCOPED(Builder)
    builder = {.weights = weight_kind_of(&hmm->machine),
               .is_typed = true,
               .state_names = names_retain(hmm->transitions->state_names)};
    if (!builder_add_copy(context, &builder, hmm->transitions, (Renumbering){.symbols = no_arcs}))
        return NULL;
    for (State state = 0; state < hmm->transitions->state_count; state++)
        if (!add_joint_row(context, &builder, hmm, on_transitions, state))
            return NULL;
    Automaton *joint = builder_finish(context, &builder, hmm->machine.alphabet);
    // Two rows that each just pass as summing to 1 may multiply to one that does not.
    if (joint && !joint->machine.is_stochastic) {
        joint->machine.is_stochastic = joint->machine.is_endless = true;
        joint->slack = TYPED_SLACK;
    }
    return joint;
}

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

static Hmm *assemble(Context *context, const Automaton *transitions, const Automaton *emissions,
                     bool on_transitions) {
    SCOPED(Hmm) *hmm = machine_allocate(context, sizeof *hmm, &hmm_operations, emissions->machine.alphabet);
    if (hmm == NULL)
        return NULL;
    hmm->transitions = automaton_retain(transitions);
    hmm->emissions = automaton_retain(emissions);
    hmm->machine.is_exact = transitions->machine.is_exact;
    hmm->machine.is_stochastic = hmm->machine.is_endless = hmm->machine.weighs_prefixes = true;
    hmm->machine.is_deterministic = transitions->machine.is_deterministic;
    if (on_transitions) {
        hmm->joint = joint_automaton(context, hmm, true);
        if (hmm->joint == NULL)
            return NULL;
        hmm->machine.is_deterministic = hmm->joint->machine.is_deterministic;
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
    transitions->promise = PROMISE_PFA;
}

Hmm *hmm_finish(Context *context, Builder *transitions, Builder *emissions, const Names *alphabet,
                bool emits_on_transitions) {
    make_alike(transitions, emissions);
    SCOPED(Names) *one_symbol = names_numbered(context, 1);
    SCOPED(Automaton) *moving = one_symbol ? builder_finish(context, transitions, one_symbol) : NULL;
    SCOPED(Automaton) *emitting = moving ? builder_finish(context, emissions, alphabet) : NULL;
    if (emitting && emitting->has_empty_moves) {
        fail(context, "an emission must have a symbol");
        return NULL;
    }
    SCOPED(Hmm) *hmm = emitting ? assemble(context, moving, emitting, emits_on_transitions) : NULL;
    return hmm && check_emissions(context, hmm, emits_on_transitions) ? TAKE(hmm) : NULL;
}

static const char *kind(const Machine *machine) {
    return as_hmm(machine)->joint ? "hmmt" : "hmm";
}

static void clear(Machine *machine) {
    Hmm *hmm = (Hmm *)machine;
    automaton_release(hmm->transitions);
    automaton_release(hmm->emissions);
    automaton_release(hmm->joint);
}

static Machine *convert(Context *context, const Machine *machine, bool exact) {
    const Hmm *hmm = as_hmm(machine);
    WeightKind weights = exact ? WEIGHTS_EXACT : WEIGHTS_FLOAT;
    SCOPED(Automaton) *transitions = automaton_with_weights(context, hmm->transitions, weights);
    SCOPED(Automaton) *emissions = automaton_with_weights(context, hmm->emissions, weights);
    return transitions && emissions
               ? AS_MACHINE(assemble(context, transitions, emissions, hmm->joint != NULL))
               : NULL;
}

static size_t parameter_count(const Machine *machine) {
    size_t states = as_hmm(machine)->transitions->state_count;
    size_t emitters = as_hmm(machine)->joint ? states * states : states;
    return states + states * states + emitters * machine_symbol_count(machine);
}

static MachineSize stored_size(const Machine *machine) {
    const Hmm *hmm = as_hmm(machine);
    return (MachineSize){hmm->transitions->state_count,
                         (size_t)hmm->transitions->arc_count + hmm->emissions->arc_count};
}

static bool has_full_support(const Machine *machine) {
    const Hmm *hmm = as_hmm(machine);
    return has_full_rows(hmm->joint ? hmm->joint : hmm->emissions, false);
}

static Automaton *expand(Context *context, const Machine *machine) {
    const Hmm *hmm = as_hmm(machine);
    return hmm->joint ? automaton_retain(hmm->joint) : joint_automaton(context, hmm, false);
}

static bool list_starts(Stepper *stepper) {
    return stepper_add_starts_of(stepper, as_hmm(stepper->machine)->transitions);
}

static bool list_chances(Stepper *stepper, const State *key) {
    const Hmm *hmm = as_hmm(stepper->machine);
    return stepper_add_chances_of(stepper, hmm->joint ? hmm->joint : hmm->emissions, *key);
}

static bool list_moves(Stepper *stepper, const State *key, Symbol symbol) {
    const Hmm *hmm = as_hmm(stepper->machine);
    if (hmm->joint)
        return stepper_add_moves_of(stepper, hmm->joint, *key, symbol, number_integer(1));
    uint32_t emission = automaton_find_arc(hmm->emissions, *key, symbol);
    return emission == NO_INDEX ||
           stepper_add_moves_of(stepper, hmm->transitions, *key, 0,
                                weights_get_as(&hmm->emissions->weights, emission, stepper->exact));
}

static void append_state_name(Text *text, const Machine *machine, const State *key) {
    text_append(text, STATE_NAME(as_hmm(machine)->transitions, *key));
}

static const MachineOperations hmm_operations = OPERATIONS_OF(FORM_HMM);
