// The best path of a word: the trellis with the largest term in place of the sum (Viterbi 1967).

#include <string.h>

#include "runtime/infer/paths.h"
#include "runtime/infer/tables.h"
#include "runtime/model/observer.h"

void route_clear(Route *route) {
    RELEASE_ALL(route->keys.items, route->symbols.items);
    number_release(&route->weight);
    *route = (Route){0};
}

static bool search(Trellis *trellis, Word word, Route *route) {
    const Machine *machine = trellis->stepper.machine;
    TrellisTotal best = {0};
    if (!trellis_read(trellis, word) || !trellis_total(trellis, NULL, &best))
        return false;
    route->weight = best.weight;
    if (best.place != NO_INDEX)
        route->end = ROUTE_COMPLETE;
    else if (machine->is_deterministic && !as_hmm(machine) && trellis->kept.cells.count > 0)
        route->end = trellis->row.cells.count > 0 ? ROUTE_NOT_FINAL : ROUTE_STUCK;
    else
        return true;
    if (!trellis_trace(trellis, word, best.place == NO_INDEX ? 0 : best.place, &route->keys, &route->symbols))
        return false;
    route->length = route->symbols.count + 1;
    return true;
}

static bool fail_negative(Context *context) {
    return fail(context, "a model with negative weights has no most likely path");
}

bool viterbi(Context *context, const Machine *model, Word word, bool exact, Paths *best) {
    model = machine_as_written(model);
    if (is_empty_hmm_word(model, word))
        return all_paths(context, model, word, best);
    bool is_observed = OBSERVED(context, viterbi);
    SCOPED(Trellis)
    trellis = {
        {context, model, exact}, lattice_of(model), SEMIRING_MAX, is_observed ? KEEP_WEIGHTS : KEEP_PATHS};
    SCOPED(Route) route = {0};
    if (as_automaton(model) && as_automaton(model)->has_negative_weights)
        return fail_negative(context);
    if (!search(&trellis, word, &route))
        return false;
    const State *path = route.end == ROUTE_COMPLETE ? route.keys.items : NULL;
    if (path && !paths_add(context, best, model, path, route.length, route.weight))
        return false;
    SCOPED_NUMBERS Number *table = is_observed ? trellis_table(&trellis, word) : NULL;
    return !is_observed || (table && OBSERVE(context, viterbi, (TrellisEvent){model, word, table},
                                             path ? &route.keys : NULL, route.weight));
}

bool find_route(Context *context, const Machine *machine, Word word, Route *route) {
    bool exact = !machine->is_acceptor && suits_exact_trellis(machine, word);
    SCOPED(Trellis)
    trellis = {{context, machine, exact},
               lattice_of(machine),
               machine->is_acceptor ? SEMIRING_OR : SEMIRING_MAX,
               KEEP_PATHS};
    trellis.lattice.ends_anywhere |= machine->is_endless;
    if (as_automaton(machine) && as_automaton(machine)->has_negative_weights && !machine->is_deterministic)
        return fail_negative(context);
    if (!search(&trellis, word, route))
        return false;
    if (route->length > 0 && !is_empty_hmm_word(machine, word) &&
        lattice_is_silent(&trellis.lattice, route->keys.items[0])) {
        if (!vector_push(context, &route->symbols, EPSILON))
            return false;
        memmove(route->symbols.items + 1, route->symbols.items, (route->length - 1) * sizeof(Symbol));
        route->symbols.items[0] = EPSILON;
    } else if (trellis.lattice.emissions && route->length > 0) { // The first state came twice.
        route->keys.count = --route->length;
        memmove(route->keys.items, route->keys.items + 1, route->length * sizeof(State));
        if (word.length == 0)
            number_replace(&route->weight, number_whole(1, exact));
    }
    return true;
}
