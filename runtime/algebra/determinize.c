#include "runtime/algebra/determinize.h"

#include "runtime/algebra/acceptor_rows.h"
#include "runtime/algebra/determinize_bits.h"
#include "runtime/algebra/subsets.h"
#include "runtime/model/observer.h"
#include "runtime/model/rewrite.h"

// Past these, names would cost more than the automaton, and nobody would read them.
enum { MAX_NAMED_SETS = 1024, MAX_NAMED_MEMBERS = 16384 };

// The construction in bits tries every symbol in every state, which pays while one in this many has an arc.
enum { MAX_SYMBOLS_FOR_AN_ARC = 8 };

static Names *set_names(Context *context, const Automaton *acceptor, const KeyTable *sets) {
    SCOPED(Names) *names = names_create(context);
    SCOPED(Text) name = {0};
    for (uint32_t number = 0; names && number < sets->count; number++) {
        StateSet set = state_set_stored(sets, number);
        text_truncate(&name, 0);
        text_append_char(&name, '{');
        for (size_t i = 0; i < set.count; i++)
            text_printf(&name, "%s%s", i > 0 ? "," : "", STATE_NAME(acceptor, set.states[i]));
        text_append_char(&name, '}');
        if (!text_check(context, &name) || names_add_unique(context, names, text_string(&name)) == NO_INDEX)
            return NULL;
    }
    return TAKE(names);
}

static bool add_row(Context *context, Subsets *subsets, KeyTable *sets, uint32_t number, AcceptorRows *rows) {
    StateSet set = state_set_stored(sets, number);
    if (!acceptor_rows_add_state(context, rows, state_set_accepts(subsets->automaton, set)) ||
        !subsets_step(context, subsets, set))
        return false;
    State target = NO_INDEX;
    for (size_t i = 0; i < subsets->symbols.count; i++) {
        Symbol symbol = subsets->symbols.items[i];
        if (i == 0 || !subsets_alike(subsets, symbol, subsets->symbols.items[i - 1]))
            target = state_set_number(context, sets, subsets_after(subsets, symbol));
        if (target == NO_INDEX || !acceptor_rows_add_arc(context, rows, symbol, target))
            return false;
    }
    return check_state_count(context, sets->count, "the deterministic automaton");
}

// Once the result is too large for names, a small acceptor starts again in bits, unless most of the symbols
// that those would try lead nowhere.
static bool is_better_in_bits(const Automaton *acceptor, const AcceptorRows *rows) {
    return acceptor->state_count <= MAX_STATES_IN_BITS && rows->is_final.count == MAX_NAMED_SETS &&
           machine_symbol_count(&acceptor->machine) <=
               MAX_SYMBOLS_FOR_AN_ARC * rows->symbols.count / MAX_NAMED_SETS;
}

static Automaton *construct_subsets(Context *context, const Automaton *acceptor) {
    SCOPED(Subsets) subsets = {0};
    SCOPED(KeyTable) sets = {0};
    SCOPED(AcceptorRows) rows = {0};
    if (!subsets_prepare(context, &subsets, acceptor) ||
        state_set_number(context, &sets, subsets_start(&subsets)) == NO_INDEX)
        return NULL;
    for (uint32_t number = 0; number < sets.count; number++) {
        if (is_better_in_bits(acceptor, &rows) && !OBSERVED(context, determinized))
            return determinize_in_bits(context, acceptor);
        if (!add_row(context, &subsets, &sets, number, &rows))
            return NULL;
        progress_at(context, number, "determinizing: %u states", sets.count);
    }
    bool is_small = sets.count <= MAX_NAMED_SETS && sets.bytes.count <= MAX_NAMED_MEMBERS * sizeof(State);
    SCOPED(Names) *names = is_small ? set_names(context, acceptor, &sets) : NULL;
    if (is_small && names == NULL)
        return NULL;
    SCOPED(Automaton) *dfa = acceptor_rows_finish(context, &rows, acceptor->machine.alphabet, names);
    return dfa && OBSERVE(context, determinized, acceptor, &sets, dfa) ? TAKE(dfa) : NULL;
}

Automaton *automaton_determinize(Context *context, const Automaton *acceptor) {
    if (acceptor->machine.is_deterministic)
        return automaton_retain(acceptor);
    if (!acceptor->machine.is_acceptor) {
        fail(context,
             "this nondeterministic model cannot be determinized: most have no deterministic equal, since "
             "the probability of what comes next can depend on the prefix in infinitely many ways");
        hint(context, "`determinize(support(M))` gives a DFA of its words, and `reduce(M)` an equal model "
                      "with the fewest states");
        return NULL;
    }
    Automaton *dfa = construct_subsets(context, acceptor);
    if (dfa)
        dfa->is_complement = acceptor->is_complement;
    return dfa;
}

bool align_operands(Context *context, const Automaton *a, const Automaton *b, Automaton **left,
                    Automaton **right) {
    bool is_mixed = a->machine.is_acceptor != b->machine.is_acceptor;
    SCOPED(Automaton) *first =
        is_mixed && a->machine.is_acceptor ? automaton_determinize(context, a) : automaton_retain(a);
    SCOPED(Automaton) *second =
        is_mixed && b->machine.is_acceptor ? automaton_determinize(context, b) : automaton_retain(b);
    return first && second && expand_both(context, &first->machine, &second->machine, left, right);
}
