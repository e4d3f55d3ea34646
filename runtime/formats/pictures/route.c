#include "runtime/formats/pictures/route.h"

#include <string.h>

#include "runtime/infer/paths.h"
#include "runtime/infer/trellis.h"
#include "runtime/model/stepper.h"

enum { LONGEST_EXACT_WORD = 100 };

typedef struct {
    uint32_t parent;
    Symbol symbol;
    Number weight;
} Cell;

// Cells are taken in order of arrival. With weights there are no empty moves, so that order goes a position
// at a time, and a cell has its best weight before it is left.
typedef struct {
    Stepper stepper;
    KeyTable places; // A position and then a key, for each cell.
    VECTOR(Cell) cells;
    uint32_t *from, *to; // Room for two places.
} Search;

static void clear_search(Search *search) {
    for (size_t i = 0; i < search->cells.count; i++)
        number_release(&search->cells.items[i].weight);
    stepper_clear(&search->stepper);
    key_table_clear(&search->places);
    release(search->cells.items);
    release(search->from);
    release(search->to);
}

DEFINE_SCOPED_VALUE(Search, clear_search)

void route_clear(Route *route) {
    release(route->keys.items);
    release(route->symbols.items);
    number_release(&route->weight);
    *route = (Route){0};
}

static size_t key_size(const Search *search) {
    return search->stepper.machine->key_width * sizeof(State);
}

// The weight of `arrival` is borrowed.
static bool arrive(Search *search, uint32_t position, const State *key, Cell arrival) {
    Context *context = search->stepper.context;
    search->to[0] = position;
    memcpy(search->to + 1, key, key_size(search));
    uint32_t index = key_table_add(context, &search->places, search->to, sizeof position + key_size(search));
    if (index == NO_INDEX)
        return false;
    bool is_new = index == search->cells.count;
    if (is_new && !vector_push(context, &search->cells, (Cell){0}))
        return false;
    Cell *cell = &search->cells.items[index];
    if (is_new || number_compare(arrival.weight, cell->weight) > 0) {
        number_release(&cell->weight);
        *cell = (Cell){arrival.parent, arrival.symbol, number_copy(arrival.weight)};
    }
    return check_state_count(context, search->cells.count, "the search for the word's path") &&
           keep_going(context);
}

static bool follow_moves(Search *search, uint32_t position, Cell origin) {
    const Stepper *stepper = &search->stepper;
    for (size_t move = 0; move < stepper_move_count(stepper); move++) {
        SCOPED_NUMBER Number weight = number_multiply(origin.weight, stepper->weights.items[move]);
        if (!arrive(search, position, stepper_move_key(stepper, move),
                    (Cell){origin.parent, origin.symbol, weight}))
            return false;
    }
    return true;
}

// From the cell whose place is in `from`.
static bool leave(Search *search, uint32_t cell, Word word) {
    const Machine *machine = search->stepper.machine;
    const Automaton *automaton = as_automaton(machine);
    uint32_t position = search->from[0];
    Number weight = search->cells.items[cell].weight;
    ArcRange empty = automaton ? automaton_arcs_for(automaton, search->from[1], EMPTY_MOVE) : (ArcRange){0};
    for (uint32_t arc = empty.begin; automaton && arc < empty.end; arc++)
        if (!arrive(search, position, &automaton->targets[arc], (Cell){cell, EMPTY_MOVE, weight}))
            return false;
    Symbol symbol = position < word.length ? machine_known_symbol(machine, word.symbols[position]) : NO_INDEX;
    return symbol == NO_INDEX || (stepper_moves(&search->stepper, search->from + 1, symbol) &&
                                  follow_moves(search, position + 1, (Cell){cell, symbol, weight}));
}

// A model that never stops is asked about the word as a prefix.
static bool try_to_stop(Search *search, uint32_t cell, Route *route, uint32_t *last) {
    Stepper *stepper = &search->stepper;
    SCOPED_NUMBER Number weight = number_copy(search->cells.items[cell].weight);
    if (!stepper->machine->is_endless) {
        if (!stepper_moves(stepper, search->from + 1, END_OF_WORD))
            return false;
        number_scale(&weight,
                     stepper_move_count(stepper) > 0 ? stepper->weights.items[0] : number_integer(0));
    }
    if (!number_is_zero(weight) && (*last == NO_INDEX || number_compare(weight, route->weight) > 0)) {
        number_replace(&route->weight, number_take(&weight));
        route->end = ROUTE_COMPLETE;
        *last = cell;
    }
    return true;
}

static bool trace_back(Context *context, const Search *search, uint32_t last, Route *route) {
    const Cell *cells = search->cells.items;
    size_t width = search->stepper.machine->key_width;
    for (uint32_t cell = last; cell != NO_INDEX; cell = cells[cell].parent)
        route->length++;
    if (!vector_reserve(context, &route->keys, route->length * width) ||
        !vector_reserve(context, &route->symbols, route->length))
        return false;
    route->keys.count = route->length * width;
    route->symbols.count = route->length - 1;
    size_t step = route->length;
    for (uint32_t cell = last; step-- > 0; cell = cells[cell].parent) {
        const uint32_t *place = key_table_key(&search->places, cell);
        memcpy(route->keys.items + step * width, place + 1, key_size(search));
        if (step > 0)
            route->symbols.items[step - 1] = cells[cell].symbol;
    }
    return true;
}

static bool search_route(Context *context, const Machine *machine, Word word, Route *route) {
    bool exact = machine->is_acceptor || (machine->is_exact && word.length <= LONGEST_EXACT_WORD);
    SCOPED(Search) search = {{context, machine, exact}};
    search.from = ALLOCATE(context, machine->key_width + 1, uint32_t);
    search.to = ALLOCATE(context, machine->key_width + 1, uint32_t);
    if (!search.from || !search.to || !stepper_starts(&search.stepper) ||
        !follow_moves(&search, 0, (Cell){NO_INDEX, NO_INDEX, number_integer(1)}))
        return false;
    uint32_t last = NO_INDEX;
    for (uint32_t cell = 0; cell < search.cells.count; cell++) {
        memcpy(search.from, key_table_key(&search.places, cell), sizeof(uint32_t) + key_size(&search));
        if (!leave(&search, cell, word) ||
            (search.from[0] == word.length && !try_to_stop(&search, cell, route, &last)))
            return false;
    }
    if (last == NO_INDEX && machine->is_deterministic && search.cells.count > 0) {
        last = (uint32_t)search.cells.count - 1;
        route->end = last == word.length ? ROUTE_NOT_FINAL : ROUTE_STUCK;
    }
    return last == NO_INDEX || trace_back(context, &search, last, route);
}

// Where there can be ties, the drawing must agree with viterbi().
bool find_route(Context *context, const Machine *machine, Word word, Route *route) {
    const Automaton *automaton = as_automaton(machine);
    bool has_choices = automaton && !machine->is_acceptor && !machine->is_deterministic &&
                       (!machine->is_endless || automaton->has_negative_weights);
    if (!has_choices && !as_hmm(machine))
        return search_route(context, machine, word, route);
    for (size_t i = 0; i < word.length; i++)
        if (!vector_push(context, &route->symbols, machine_known_symbol(machine, word.symbols[i])))
            return false;
    SCOPED(Paths) best = {0};
    word.symbols = route->symbols.items;
    if (!viterbi(context, machine, word, suits_exact_trellis(machine, word), &best))
        return false;
    if (best.ends.count == 0)
        return true;
    route->end = ROUTE_COMPLETE;
    route->length = best.states.count;
    route->weight = number_copy(best.weights.items[0]);
    return index_vector_append(context, &route->keys, best.states.items, best.states.count);
}
