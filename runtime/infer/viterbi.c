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
    route->is_tied = best.is_tied;
    if (best.place != NO_INDEX)
        route->end = ROUTE_COMPLETE;
    else if (machine->is_deterministic && !as_hmm(machine) && trellis->kept.cells.count > 0)
        route->end = trellis->row.cells.count > 0 ? ROUTE_NOT_FINAL : ROUTE_STUCK;
    else
        return true;
    if (!trellis_trace(trellis, word, best.place == NO_INDEX ? 0 : best.place, &route->keys, &route->symbols,
                       &route->is_tied))
        return false;
    route->length = route->symbols.count + 1;
    return true;
}

static bool fail_negative(Context *context) {
    return fail(context, "a model with negative weights has no most likely path");
}

static Number weigh_exactly(const Machine *model, const Route *route, size_t length) {
    Lattice lattice = lattice_of(model);
    const Automaton *graph = lattice.graph;
    const State *states = route->keys.items;
    uint32_t start = 0;
    while (graph->starts[start] != states[0])
        start++;
    Number weight = number_multiply(start_weight(graph, start),
                                    lattice_final_weight(&lattice, states[route->length - 1], length, true));
    for (size_t step = 0; step + 1 < route->length; step++) {
        Symbol symbol = route->symbols.items[step];
        if (step > 0 || !lattice_waits(&lattice, states[0], 0))
            number_scale(&weight, arc_weight(graph, automaton_find_arc_to(graph, states[step],
                                                                          lattice.emissions ? 0 : symbol,
                                                                          states[step + 1])));
        if (symbol != EPSILON)
            number_scale(&weight, lattice_emission(&lattice, states[step + 1], symbol, true));
    }
    return weight;
}

// Floats find the path, and only a tie is left to fractions. With 45 states that is a hundred times quicker.
static bool search_in_floats_first(Trellis *trellis, Word word, Route *route) {
    if (trellis->stepper.exact && trellis->keep == KEEP_PATHS) {
        SCOPED(Trellis)
        rough = {
            {trellis->stepper.context, trellis->stepper.machine}, trellis->lattice, SEMIRING_MAX, KEEP_PATHS};
        if (!search(&rough, word, route))
            return false;
        if (route->end == ROUTE_COMPLETE && !route->is_tied)
            route->weight = weigh_exactly(trellis->stepper.machine, route, word.length);
        if (route->end != ROUTE_COMPLETE || !route->is_tied)
            return keep_going(trellis->stepper.context);
        route_clear(route);
    }
    return search(trellis, word, route);
}

// Gives the path, and the table too if that is asked for.
static bool decode(Context *context, TrellisEvent question, bool exact, Paths *best, Number **table) {
    const Machine *model = machine_as_written(question.model);
    bool has_table = table || OBSERVED(context, viterbi);
    SCOPED(Trellis)
    trellis = {
        {context, model, exact}, lattice_of(model), SEMIRING_MAX, has_table ? KEEP_WEIGHTS : KEEP_PATHS};
    SCOPED(Route) route = {0};
    if (as_automaton(model) && as_automaton(model)->has_negative_weights)
        return fail_negative(context);
    if (!search_in_floats_first(&trellis, question.word, &route))
        return false;
    const IndexVector *path = route.end == ROUTE_COMPLETE ? &route.keys : NULL;
    if (path && !paths_add(context, best, model, path->items, route.length, route.weight))
        return false;
    best->tie_count += path && route.is_tied;
    SCOPED_NUMBERS Number *cells = has_table ? trellis_table(&trellis, question.word) : NULL;
    if (has_table && !(cells && OBSERVE(context, viterbi, (TrellisEvent){model, question.word, cells}, path,
                                        route.weight)))
        return false;
    if (table)
        *table = TAKE(cells);
    return true;
}

bool viterbi(Context *context, const Machine *model, Word word, bool exact, Paths *best) {
    return is_empty_hmm_word(model, word) ? all_paths(context, model, word, best)
                                          : decode(context, (TrellisEvent){model, word}, exact, best, NULL);
}

Number *viterbi_table(Context *context, const Machine *model, Word word, bool exact) {
    SCOPED(Paths) best = {0};
    Number *table = NULL;
    return decode(context, (TrellisEvent){model, word}, exact, &best, &table) ? table : NULL;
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
