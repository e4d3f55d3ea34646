// Viterbi's algorithm, on the states that the word can reach.

#include "runtime/infer/paths.h"
#include "runtime/infer/trellis.h"
#include "runtime/model/observer.h"

typedef struct {
    State state;
    uint32_t parent; // Its place in the row before.
} Cell;

typedef struct {
    Context *context;
    Lattice lattice;
    bool exact;
    VECTOR(Cell) cells;
    SizeVector row_starts;
    Number *scores, *next_scores; // By place in the row, over 2^exponent.
    uint32_t *places;             // Of each state in the row being built, or NO_INDEX.
    int64_t exponent;
    Number *table; // Every row, but only for an observer.
} Search;

static void clear_search(Search *search) {
    release(search->cells.items);
    release(search->row_starts.items);
    numbers_free(search->scores);
    numbers_free(search->next_scores);
    release(search->places);
    numbers_free(search->table);
}

DEFINE_SCOPED_VALUE(Search, clear_search)

static Cell *row_cells(const Search *search, size_t row) {
    return search->cells.items + search->row_starts.items[row];
}

static size_t last_row_size(const Search *search) {
    return search->cells.count - search->row_starts.items[search->row_starts.count - 1];
}

static bool beats(Number score, State state, Number best_score, State best_state) {
    if (number_is_double(score) && number_is_double(best_score) && score.mantissa != best_score.mantissa)
        return score.mantissa > best_score.mantissa;
    int order = number_compare(score, best_score);
    return order > 0 || (order == 0 && state < best_state);
}

// Offers a way into a state of the row being built, which has room for it. Takes the score over.
static void offer(Search *search, State target, uint32_t parent, Number score) {
    size_t row = search->row_starts.count - 1;
    uint32_t *place = &search->places[target];
    if (*place == NO_INDEX) {
        *place = (uint32_t)last_row_size(search);
        search->cells.count++;
    } else {
        const Cell *before = row_cells(search, row - 1);
        State rival = before[row_cells(search, row)[*place].parent].state;
        if (!beats(score, before[parent].state, search->next_scores[*place], rival)) {
            number_release(&score);
            return;
        }
    }
    row_cells(search, row)[*place] = (Cell){target, parent};
    number_replace(&search->next_scores[*place], score);
}

static bool open_row(Search *search) {
    return keep_going(search->context) &&
           vector_push(search->context, &search->row_starts, search->cells.count) &&
           vector_reserve(search->context, &search->cells, search->lattice.graph->state_count + (size_t)1);
}

static void close_row(Search *search) {
    const Cell *cells = row_cells(search, search->row_starts.count - 1);
    for (size_t place = 0; place < last_row_size(search); place++)
        search->places[cells[place].state] = NO_INDEX;
    Number *finished = search->next_scores;
    search->next_scores = search->scores;
    search->scores = finished;
    search->exponent += rescale_row(finished, last_row_size(search));
    size_t first_cell = (search->row_starts.count - 1) * search->lattice.graph->state_count;
    for (size_t place = 0; search->table && place < last_row_size(search); place++)
        search->table[first_cell + cells[place].state] =
            search->exact ? number_copy(finished[place])
                          : number_multiply(finished[place], number_wide(1, search->exponent));
}

static bool step(Search *search, size_t position, Symbol symbol) {
    size_t count = last_row_size(search);
    if (!open_row(search))
        return false;
    for (uint32_t place = 0; place < count; place++) {
        TrellisArcs arcs =
            trellis_arcs(&search->lattice, &row_cells(search, position)[place].state, position, symbol);
        for (uint32_t arc = arcs.range.begin; !number_is_zero(search->scores[place]) && arc < arcs.range.end;
             arc++) {
            Number score = number_copy(search->scores[place]);
            number_scale(&score, weights_get_as(arcs.weights, arc, search->exact));
            offer(search, arcs.targets[arc], place, score);
        }
    }
    const Cell *cells = row_cells(search, position + 1);
    for (size_t place = 0; place < last_row_size(search); place++)
        number_scale(&search->next_scores[place],
                     trellis_arrival(&search->lattice, cells[place].state, symbol, search->exact));
    close_row(search);
    return true;
}

static bool trace_back(Search *search, const Machine *model, Word word, Paths *paths) {
    size_t length = word.length;
    TrellisEvent trellis = {model, word, search->table};
    const Cell *cells = row_cells(search, length);
    Number *scores = search->scores;
    uint32_t best = 0;
    for (uint32_t place = 0; place < last_row_size(search); place++) {
        number_scale(&scores[place], lattice_final_weight(&search->lattice, cells[place].state));
        if (beats(scores[place], cells[place].state, scores[best], cells[best].state))
            best = place;
    }
    if (last_row_size(search) == 0 || number_is_zero(scores[best]))
        return OBSERVE(search->context, viterbi, trellis, NULL, number_integer(0));
    if (!search->exact)
        number_scale(&scores[best], number_wide(1, search->exponent));
    SCOPED_MEMORY State *states = ALLOCATE(search->context, length + 1, State);
    uint32_t place = best;
    for (size_t row = length + 1; states && row-- > 0; place = row_cells(search, row)[place].parent)
        states[row] = row_cells(search, row)[place].state;
    return states && paths_add(search->context, paths, model, states, length + 1, scores[best]) &&
           OBSERVE(search->context, viterbi, trellis, states, scores[best]);
}

bool viterbi(Context *context, const Machine *model, Word word, bool exact, Paths *best) {
    if (is_empty_hmm_word(model, word))
        return all_paths(context, model, word, best);
    SCOPED(Search) search = {context, lattice_of(model), exact};
    const Automaton *graph = search.lattice.graph;
    if (graph->has_negative_weights)
        return fail(context, "a model with negative weights has no most likely path");
    search.scores = numbers_create(context, graph->state_count);
    search.next_scores = numbers_create(context, graph->state_count);
    search.places = indices_filled(context, graph->state_count, NO_INDEX);
    if (OBSERVED(context, viterbi))
        search.table = numbers_create(context, (word.length + 1) * graph->state_count);
    if (context_failed(context) || !search.scores || !search.next_scores || !search.places ||
        !open_row(&search))
        return false;
    for (uint32_t start = 0; start < graph->start_count; start++)
        offer(&search, graph->starts[start], 0,
              number_copy(weights_get_as(&graph->start_weights, start, exact)));
    close_row(&search);
    for (size_t position = 0; position < word.length; position++)
        if (!step(&search, position, word.symbols[position]))
            return false;
    return trace_back(&search, model, word, best);
}
