#include "runtime/measure/inclusion.h"

#include "runtime/algebra/trim.h"
#include "runtime/measure/antichain.h"

// Most questions are settled within these steps and a few for each arc, before the backward search is set up.
enum { HEAD_START = 256, STEPS_FOR_A_VISIT = 8 };

// A word of the forward search: the set that it reaches in the larger acceptor, and those of the states that
// it reaches in the smaller which no earlier word reached with that set.
typedef struct {
    uint32_t set, length;
    size_t states_begin, states_end;
} ForwardVisit;

typedef struct {
    Subsets larger, smaller;
    KeyTable sets, pairs;
    IndexVector states;
    VECTOR(ForwardVisit) visits;
    Trail trail;
    uint32_t next;
    size_t work;

    Antichain backward;
    size_t max_length;
    bool is_done;
    Witness witness;
} InclusionSearch;

DEFINE_CLEANUP(InclusionSearch, search) {
    subsets_clear(&search->larger);
    subsets_clear(&search->smaller);
    key_table_clear(&search->sets);
    key_table_clear(&search->pairs);
    RELEASE_ALL(search->states.items, search->visits.items, search->trail.items);
    antichain_clear(&search->backward);
    witness_clear(&search->witness);
}

static bool add_visit(Context *context, InclusionSearch *search, StateSet smaller, StateSet larger,
                      TrailStep word) {
    uint32_t length = word.parent == NO_INDEX ? 0 : search->visits.items[word.parent].length + 1;
    ForwardVisit visit = {state_set_number(context, &search->sets, larger), length, search->states.count};
    search->work += STEPS_FOR_A_VISIT * (smaller.count + 1) + larger.count;
    if (visit.set == NO_INDEX)
        return false;
    for (size_t i = 0; i < smaller.count; i++) {
        uint32_t known = search->pairs.count;
        uint32_t number = key_table_add_pair(context, &search->pairs, smaller.states[i], visit.set);
        if (number == NO_INDEX ||
            (number == known && !vector_push(context, &search->states, smaller.states[i])))
            return false;
    }
    visit.states_end = search->states.count;
    return visit.states_end == visit.states_begin ||
           (vector_push(context, &search->visits, visit) && vector_push(context, &search->trail, word) &&
            check_state_count(context, search->visits.count, "the comparison"));
}

static bool inclusion_start(Context *context, InclusionSearch *search, const Automaton *larger,
                            const Automaton *smaller) {
    search->max_length = SIZE_MAX;
    return subsets_prepare(context, &search->larger, larger) &&
           subsets_prepare(context, &search->smaller, smaller) &&
           add_visit(context, search, subsets_start(&search->smaller), subsets_start(&search->larger),
                     EMPTY_TRAIL);
}

static bool advance_forward(Context *context, InclusionSearch *search) {
    search->is_done = search->next == search->visits.count ||
                      search->visits.items[search->next].length > search->max_length;
    if (search->is_done)
        return true;
    uint32_t index = search->next++;
    ForwardVisit visit = search->visits.items[index];
    StateSet smaller = {search->states.items + visit.states_begin, visit.states_end - visit.states_begin};
    StateSet larger = state_set_stored(&search->sets, visit.set);
    search->is_done = state_set_accepts(search->smaller.automaton, smaller) &&
                      !state_set_accepts(search->larger.automaton, larger);
    if (search->is_done)
        return witness_spell(context, &search->witness, &search->trail, search->trail.items[index]);
    bool going =
        subsets_step(context, &search->smaller, smaller) && subsets_step(context, &search->larger, larger);
    for (size_t i = 0; going && i < search->smaller.symbols.count; i++) {
        Symbol symbol = search->smaller.symbols.items[i];
        going = add_visit(context, search, subsets_after(&search->smaller, symbol),
                          subsets_after(&search->larger, symbol), (TrailStep){index, symbol});
    }
    return going;
}

// Gives the turn to the search that has worked less. Against a DFA, the forward one is never slow.
static bool advance(Context *context, InclusionSearch *search) {
    const Automaton *larger = search->larger.automaton;
    const Automaton *smaller = search->smaller.automaton;
    size_t head_start = HEAD_START + STEPS_FOR_A_VISIT * ((size_t)larger->arc_count + smaller->arc_count);
    if (larger->machine.is_deterministic || search->work <= head_start + search->backward.work)
        return advance_forward(context, search);
    if (search->backward.larger == NULL)
        return antichain_start(context, &search->backward, larger, smaller);
    bool going = antichain_advance(context, &search->backward, search->max_length, &search->witness);
    search->is_done = search->backward.is_done;
    return going;
}

static void take_witness(Witness *witness, InclusionSearch *search) {
    *witness = search->witness;
    search->witness = (Witness){0};
}

bool first_excluded_word(Context *context, const Automaton *larger, const Automaton *smaller,
                         Witness *witness) {
    SCOPED(Automaton) *outer = automaton_trim(context, larger);
    SCOPED(Automaton) *inner = automaton_trim(context, smaller);
    SCOPED(InclusionSearch) search = {0};
    bool going = outer && inner && inclusion_start(context, &search, outer, inner);
    while (going && !search.is_done)
        going = advance(context, &search);
    take_witness(witness, &search);
    return going;
}

// The two directions take turns too, since a word found in one bounds the other.
bool first_unshared_word(Context *context, const Automaton *a, const Automaton *b, Witness *witness) {
    SCOPED(Automaton) *left = automaton_trim(context, a);
    SCOPED(Automaton) *right = automaton_trim(context, b);
    SCOPED(InclusionSearch) one = {0};
    SCOPED(InclusionSearch) other = {0};
    bool going = left && right && inclusion_start(context, &one, left, right) &&
                 inclusion_start(context, &other, right, left);
    while (going && !(one.is_done && other.is_done)) {
        InclusionSearch *search = other.is_done || (!one.is_done && one.work <= other.work) ? &one : &other;
        going = advance(context, search);
        if (search->witness.found)
            one.max_length = other.max_length = search->witness.symbols.count;
    }
    bool one_is_first =
        one.witness.found && (!other.witness.found ||
                              compare_shortlex(witness_word(&one.witness), witness_word(&other.witness)) < 0);
    take_witness(witness, one_is_first ? &one : &other);
    return going;
}
