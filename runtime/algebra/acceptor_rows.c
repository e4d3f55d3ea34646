#include "runtime/algebra/acceptor_rows.h"

static bool mark_row(Context *context, AcceptorRows *rows) {
    if (rows->symbols.count >= EMPTY_MOVE)
        return fail_limit(context, "the automaton would have more than %u arcs", EMPTY_MOVE);
    return vector_push(context, &rows->rows, (uint32_t)rows->symbols.count);
}

bool acceptor_rows_add_state(Context *context, AcceptorRows *rows, bool is_final) {
    return keep_going(context) && mark_row(context, rows) && vector_push(context, &rows->is_final, is_final);
}

static bool shrink(Context *context, IndexVector *vector) {
    uint32_t *items = reallocate(context, vector->items, vector->count, sizeof *items);
    if (items == NULL)
        return false;
    *vector = (IndexVector){items, vector->count, vector->count};
    return true;
}

Automaton *acceptor_rows_finish(Context *context, AcceptorRows *rows, const Names *alphabet,
                                const Names *state_names) {
    SCOPED(Automaton) *acceptor =
        machine_allocate(context, sizeof *acceptor, &automaton_operations, alphabet);
    if (acceptor == NULL || !mark_row(context, rows) || !shrink(context, &rows->rows) ||
        !shrink(context, &rows->symbols) || !shrink(context, &rows->targets) ||
        !vector_reserve(context, &rows->is_final, 1))
        return NULL;
    acceptor->machine.is_acceptor = acceptor->machine.is_exact = acceptor->fits_doubles = true;
    acceptor->state_count = (uint32_t)rows->is_final.count;
    acceptor->arc_count = (uint32_t)rows->symbols.count;
    acceptor->start_count = acceptor->state_count > 0;
    acceptor->state_names = names_retain(state_names);
    acceptor->rows = TAKE(rows->rows.items);
    acceptor->symbols = TAKE(rows->symbols.items);
    acceptor->targets = TAKE(rows->targets.items);
    acceptor->is_final = TAKE(rows->is_final.items);
    acceptor->starts = ALLOCATE(context, acceptor->start_count, State);
    if (acceptor->starts == NULL)
        return NULL;
    automaton_find_facts(acceptor, 0);
    return TAKE(acceptor);
}

void acceptor_rows_clear(AcceptorRows *rows) {
    RELEASE_ALL(rows->rows.items, rows->symbols.items, rows->targets.items, rows->is_final.items);
    *rows = (AcceptorRows){0};
}
