// The step of the trellis.

#include "runtime/infer/trellis.h"

#include "runtime/base/rational.h"

// A product that underflows is below 2^-1022, and so is lost in the rounding of a sum of this size.
static const double MIN_TRUSTED_SUM = 0x1p-950;

// Floats this near each other count as tied. That is far more than the rounding of the longest word that is
// decoded exactly, so a best path with no tie in floats is the best in fractions too.
static const double NEARLY = 1 - 1e-11;

// The step that makes the first row follows the start weights, as arcs from one cell of weight 1.
#define START (EPSILON - 1)

static void clear_cells(TrellisCells *cells) {
    truncate_cells(cells, 0, 0, true);
    RELEASE_ALL(cells->cells.items, cells->weights.items, cells->keys.items);
}

void trellis_clear(Trellis *trellis) {
    stepper_clear(&trellis->stepper);
    clear_cells(&trellis->row);
    clear_cells(&trellis->kept);
    clear_cells(&trellis->next);
    clear_cells(&trellis->moves);
    number_release(&trellis->divisor);
    RELEASE_ALL(trellis->kept_rows.items, trellis->places);
    key_table_clear(&trellis->key_numbers);
}

static bool reserve_cells(Context *context, TrellisCells *cells, size_t extra) {
    return vector_reserve(context, &cells->cells, extra) && vector_reserve(context, &cells->weights, extra);
}

// There must be room. Takes the weight over.
static inline void add_cell(TrellisCells *cells, TrellisCell cell, Number weight) {
    cells->cells.items[cells->cells.count++] = cell;
    cells->weights.items[cells->weights.count++] = weight;
}

// A word in a chain names its first state, so the other starts are needed only to show them.
static ArcRange starts_in_use(const Trellis *trellis) {
    const Automaton *graph = trellis->lattice.graph;
    const Hmm *hmm = as_hmm(trellis->stepper.machine);
    ArcRange range = {0, graph->start_count};
    if (!hmm || !hmm->is_chain || trellis->lattice.silence || trellis->keep == KEEP_WEIGHTS ||
        !trellis->word || trellis->word->length == 0)
        return range;
    while (range.end - range.begin > 1) {
        uint32_t middle = range.begin + (range.end - range.begin) / 2;
        *(graph->starts[middle] <= trellis->word->symbols[0] ? &range.begin : &range.end) = middle;
    }
    return range;
}

static inline LatticeArcs arcs_from(const Trellis *trellis, uint32_t source, Symbol symbol) {
    const Lattice *lattice = &trellis->lattice;
    if (symbol == START)
        return (LatticeArcs){lattice->graph->starts, &lattice->start_weights, starts_in_use(trellis)};
    return lattice_arcs(lattice, &trellis->row.cells.items[source].state, trellis->row_count - 1, symbol);
}

static inline bool emits(const Trellis *trellis, Symbol symbol) {
    return trellis->lattice.emissions && symbol != START && symbol != EPSILON;
}

static bool are_tied(Number a, Number b, int order) {
    if (order == 0 || number_is_exact(a))
        return order == 0;
    return number_to_double(order > 0 ? number_divide(b, a) : number_divide(a, b)) >= NEARLY;
}

// Of two equally good paths from the last row, the one from the lower state is kept.
static inline void choose_parent(const Trellis *trellis, TrellisCell *cell, uint32_t source, int order,
                                 bool is_tied) {
    if (order > 0 ||
        (order == 0 && trellis->row.cells.items[source].state < trellis->row.cells.items[cell->parent].state))
        cell->parent = source;
    cell->is_tied = is_tied || (order <= 0 && cell->is_tied);
}

static inline void keep_larger(const Trellis *trellis, TrellisCell *cell, double *held, uint32_t source,
                               double weight) {
    if (weight < NEARLY * *held)
        return;
    choose_parent(trellis, cell, source, COMPARE(weight, *held), NEARLY * weight <= *held);
    *held = weight > *held ? weight : *held;
}

// The sparse kernel: follow_moves() for a lattice, in plain doubles. It is compiled once for each semiring.
// False if it meets a float beyond the range of a double.
static inline __attribute__((always_inline)) bool follow_in_doubles(Trellis *trellis, Semiring semiring,
                                                                    Symbol symbol) {
    uint32_t *places = trellis->places;
    TrellisCell *cells = trellis->next.cells.items;
    Number *sums = trellis->next.weights.items;
    uint32_t count = 0;
    const Automaton *graph = trellis->lattice.graph;
    // Seeking the end of a symbol's arcs before following them would cost a fifth more.
    bool seeks = trellis->lattice.emissions == NULL && symbol != START;
    uint32_t source = 0;
    for (; source < trellis->row.cells.count; source++) {
        State state = trellis->row.cells.items[source].state;
        LatticeArcs arcs = seeks
                               ? (LatticeArcs){graph->targets,
                                               &trellis->lattice.arc_weights,
                                               {automaton_seek(graph, state, symbol), graph->rows[state + 1]}}
                               : arcs_from(trellis, source, symbol);
        const double *weights = arcs.weights->doubles;
        if (!number_is_double(trellis->row.weights.items[source]))
            break;
        double before = trellis->row.weights.items[source].mantissa;
        size_t arc = arcs.range.begin;
        for (; arc < arcs.range.end && (!seeks || graph->symbols[arc] == symbol); arc++) {
            double weight = semiring == SEMIRING_OR ? 1 : before * weights[arc];
            uint32_t place = places[arcs.targets[arc]];
            if (place == NO_INDEX) {
                if (semiring != SEMIRING_OR && weights[arc] == 0)
                    continue;
                places[arcs.targets[arc]] = count;
                cells[count] = (TrellisCell){arcs.targets[arc], source};
                sums[count++] = (Number){.mantissa = weight, .tag = NUMBER_FLOAT};
            } else if (semiring == SEMIRING_SUM) {
                sums[place].mantissa += weight;
            } else if (semiring == SEMIRING_MAX) {
                keep_larger(trellis, &cells[place], &sums[place].mantissa, source, weight);
            }
        }
        trellis->arc_count += arc - arcs.range.begin;
    }
    trellis->next.cells.count = trellis->next.weights.count = count;
    return source == trellis->row.cells.count;
}

static inline bool are_trusted(const TrellisCells *row) {
    bool trusted = true;
    for (size_t place = 0; place < row->weights.count; place++) {
        double size = fabs(row->weights.items[place].mantissa);
        trusted &= size >= MIN_TRUSTED_SUM && size <= DBL_MAX;
    }
    return trusted;
}

static inline void forget_places(Trellis *trellis) {
    for (size_t place = 0; trellis->places && place < trellis->next.cells.count; place++)
        trellis->places[trellis->next.cells.items[place].state] = NO_INDEX;
}

// False, with nothing done, where the kernel does not apply or underflow may have mattered.
static bool try_sparse_kernel(Trellis *trellis, Symbol symbol) {
    if (trellis->lattice.graph == NULL)
        return false;
    if (trellis->semiring == SEMIRING_OR)
        return follow_in_doubles(trellis, SEMIRING_OR, symbol);
    if (!trellis->lattice.fits_doubles || trellis->stepper.exact)
        return false;
    if ((trellis->semiring == SEMIRING_SUM ? follow_in_doubles(trellis, SEMIRING_SUM, symbol)
                                           : follow_in_doubles(trellis, SEMIRING_MAX, symbol)) &&
        are_trusted(&trellis->next))
        return true;
    forget_places(trellis);
    truncate_cells(&trellis->next, 0, 0, false);
    return false;
}

static bool list_lattice_moves(Trellis *trellis, uint32_t source, Symbol symbol) {
    LatticeArcs arcs = arcs_from(trellis, source, symbol);
    if (!reserve_cells(trellis->stepper.context, &trellis->moves, arcs.range.end - arcs.range.begin))
        return false;
    for (uint32_t arc = arcs.range.begin; arc < arcs.range.end; arc++) {
        SCOPED_NUMBER Number weight = number_copy(weights_get_as(arcs.weights, arc, trellis->stepper.exact));
        // An exact emission joins the short fraction here, which spares an operation on the long one.
        if (emits(trellis, symbol) && trellis->stepper.exact)
            number_scale(&weight, lattice_emission(&trellis->lattice, arcs.targets[arc], symbol, true));
        if (!number_is_zero(weight))
            add_cell(&trellis->moves, (TrellisCell){arcs.targets[arc], source}, number_take(&weight));
    }
    return true;
}

static bool list_stepper_moves(Trellis *trellis, uint32_t source, Symbol symbol) {
    Stepper *stepper = &trellis->stepper;
    Context *context = stepper->context;
    size_t width = stepper->machine->key_width;
    if (!(symbol == START ? stepper_starts(stepper)
                          : stepper_moves(stepper, trellis_key(trellis, source), symbol)) ||
        !reserve_cells(context, &trellis->moves, stepper_move_count(stepper)))
        return false;
    for (size_t move = 0; move < stepper_move_count(stepper); move++) {
        const State *key = stepper_move_key(stepper, move);
        // A lone move, as in any deterministic machine, needs no table.
        uint32_t number = trellis->row.cells.count == 1 && stepper_move_count(stepper) == 1
                              ? 0
                              : key_table_add(context, &trellis->key_numbers, key, width * sizeof *key);
        if (number == NO_INDEX || (number * width == trellis->next.keys.count &&
                                   !index_vector_append(context, &trellis->next.keys, key, width)))
            return false;
        add_cell(&trellis->moves, (TrellisCell){number, source}, number_take(&stepper->weights.items[move]));
    }
    return check_state_count(context, trellis->key_numbers.count,
                             "the set of states that the word leads to") &&
           reserve_cells(context, &trellis->next, trellis->key_numbers.count + (size_t)1);
}

// Moves the common denominator of the moves into the divisor.
static void clear_denominators(Trellis *trellis) {
    Number *weights = trellis->moves.weights.items;
    mpq_t multiple;
    mpq_init(multiple);
    mpq_set_ui(multiple, 1, 1);
    for (size_t i = 0; i < trellis->moves.weights.count; i++) {
        RationalView view;
        mpq_srcptr weight = rational_view(&view, weights[i]);
        if (!mpz_divisible_p(mpq_numref(multiple), mpq_denref(weight)))
            mpz_lcm(mpq_numref(multiple), mpq_numref(multiple), mpq_denref(weight));
    }
    SCOPED_NUMBER Number common = number_from_rational(multiple);
    number_scale(&trellis->divisor, common);
    for (size_t i = 0; i < trellis->moves.weights.count; i++)
        number_scale(&weights[i], common);
}

// Adds the paths from one place of the last row to a cell and its weight.
static inline void combine(const Trellis *trellis, TrellisCell *cell, Number *held, uint32_t source,
                           Number weight) {
    if (trellis->semiring == SEMIRING_SUM)
        number_increase(held, weight);
    if (trellis->semiring != SEMIRING_MAX)
        return;
    int order = number_compare(weight, *held);
    choose_parent(trellis, cell, source, order, are_tied(weight, *held, order));
    if (order > 0)
        number_replace(held, number_copy(weight));
}

// The step itself, for any machine and any numbers.
static bool follow_moves(Trellis *trellis, Symbol symbol) {
    TrellisCells *moves = &trellis->moves;
    TrellisCells *next = &trellis->next;
    for (uint32_t source = 0; source < trellis->row.cells.count; source++)
        if (!(trellis->places ? list_lattice_moves : list_stepper_moves)(trellis, source, symbol))
            return false;
    if (holds_whole_numbers(trellis))
        clear_denominators(trellis);
    for (size_t i = 0; i < moves->cells.count; i++) {
        TrellisCell move = moves->cells.items[i];
        SCOPED_NUMBER Number weight = number_copy(trellis->row.weights.items[move.parent]);
        if (trellis->semiring != SEMIRING_OR)
            number_scale(&weight, moves->weights.items[i]);
        uint32_t place = trellis->places ? trellis->places[move.state] : move.state;
        if (place >= next->cells.count) {
            if (trellis->places)
                trellis->places[move.state] = (uint32_t)next->cells.count;
            add_cell(next, move, number_take(&weight));
        } else {
            combine(trellis, &next->cells.items[place], &next->weights.items[place], move.parent, weight);
        }
    }
    trellis->arc_count = moves->cells.count;
    truncate_cells(moves, 0, 0, trellis->stepper.exact);
    return true;
}

// Multiplies an HMM's new row of floats by its emissions, and drops the states that cannot emit the symbol.
static void emit(Trellis *trellis, Symbol symbol) {
    TrellisCell *cells = trellis->next.cells.items;
    Number *weights = trellis->next.weights.items;
    uint32_t count = 0;
    for (size_t place = 0; place < trellis->next.cells.count; place++) {
        Number emission = lattice_emission(&trellis->lattice, cells[place].state, symbol, false);
        trellis->places[cells[place].state] = number_is_zero(emission) ? NO_INDEX : count;
        if (trellis->semiring != SEMIRING_OR)
            number_scale(&weights[place], emission);
        cells[count] = cells[place];
        weights[count] = weights[place];
        count += !number_is_zero(emission);
    }
    truncate_cells(&trellis->next, count, 0, false);
}

// Offers the paths that go on from a cell of the new row by an arc that reads nothing. True if they are the
// first or the best so far.
static bool offer(Trellis *trellis, uint32_t source, State target, Number factor) {
    TrellisCells *next = &trellis->next;
    TrellisCell cell = {target, source, true};
    uint32_t *place = &trellis->places[target];
    SCOPED_NUMBER Number weight = number_copy(next->weights.items[source]);
    if (trellis->semiring != SEMIRING_OR)
        number_scale(&weight, factor);
    if (*place == NO_INDEX && !number_is_zero(factor)) {
        *place = (uint32_t)next->cells.count;
        add_cell(next, cell, number_take(&weight));
        return true;
    }
    if (*place != NO_INDEX && trellis->semiring == SEMIRING_SUM)
        number_increase(&next->weights.items[*place], weight);
    if (*place == NO_INDEX || trellis->semiring != SEMIRING_MAX)
        return false;
    TrellisCell *held = &next->cells.items[*place];
    int order = number_compare(weight, next->weights.items[*place]);
    cell.is_tied =
        are_tied(weight, next->weights.items[*place], order) && !(held->by_epsilon && held->parent == source);
    held->is_tied |= cell.is_tied;
    if (order <= 0)
        return false;
    cell.is_tied |= held->is_tied && held->by_epsilon && held->parent == source;
    *held = cell;
    number_replace(&next->weights.items[*place], number_take(&weight));
    return true;
}

// Follows a cell's ε-transitions, or in an HMM its transitions to silent states. True if that improved a cell
// which has had its turn, or in an HMM any.
static bool follow_epsilons(Trellis *trellis, uint32_t source) {
    const Lattice *lattice = &trellis->lattice;
    const Automaton *graph = lattice->graph;
    State state = trellis->next.cells.items[source].state;
    ArcRange arcs = lattice->silence ? (ArcRange){graph->rows[state], graph->rows[state + 1]}
                                     : automaton_arcs_for(graph, state, EPSILON);
    bool improved = false;
    for (uint32_t arc = arcs.begin; arc < arcs.end; arc++) {
        State target = graph->targets[arc];
        if ((!lattice->silence || lattice_is_silent(lattice, target)) &&
            offer(trellis, source, target,
                  weights_get_as(&lattice->arc_weights, arc, trellis->stepper.exact)))
            improved |= lattice->silence || trellis->places[target] < source;
    }
    return improved;
}

// Adds an HMM's silent states to the new row. In their order, the best paths take one round and another to
// see that nothing changes, unless they use a cycle.
static void enter_silence(Trellis *trellis) {
    const Silence *silence = trellis->lattice.silence;
    for (uint32_t source = (uint32_t)trellis->next.cells.count; trellis->row_count > 0 && source-- > 0;)
        follow_epsilons(trellis, source);
    for (size_t i = 0; trellis->semiring == SEMIRING_SUM && i < silence->steps.count; i++) {
        const SilentStep *step = &silence->steps.items[i];
        if (trellis->places[step->source] != NO_INDEX && alarm_current() == ALARM_NONE)
            offer(trellis, trellis->places[step->source], step->target,
                  trellis->stepper.exact ? step->weight : step->float_weight);
    }
    for (bool improved = trellis->semiring != SEMIRING_SUM; improved && alarm_current() == ALARM_NONE;) {
        improved = false;
        for (size_t i = 0; i < silence->order.count; i++)
            if (trellis->places[silence->order.items[i]] != NO_INDEX)
                improved |= follow_epsilons(trellis, trellis->places[silence->order.items[i]]);
    }
}

// The ε-closure of the new row, by Bellman and Ford's rounds. One for each cell is enough, and stops a cycle
// that weighs more than 1, which a model has only where nothing follows.
static void close_row(Trellis *trellis) {
    bool improved = true;
    for (size_t pass = 0; improved && pass <= trellis->next.cells.count && alarm_current() == ALARM_NONE;
         pass++) {
        improved = false;
        for (uint32_t source = 0; source < trellis->next.cells.count; source++)
            improved |= follow_epsilons(trellis, source);
    }
}

// Makes the next row, which is empty if the symbol is NO_INDEX.
static bool advance(Trellis *trellis, Symbol symbol) {
    trellis->arc_count = 0;
    if (symbol != NO_INDEX && !try_sparse_kernel(trellis, symbol) && !follow_moves(trellis, symbol))
        return false;
    if (emits(trellis, symbol) && !trellis->stepper.exact)
        emit(trellis, symbol);
    if (trellis->lattice.graph && trellis->lattice.graph->has_epsilons)
        close_row(trellis);
    if (trellis->lattice.graph &&
        lattice_enters_silence(&trellis->lattice, trellis->word ? trellis->word->length : 1))
        enter_silence(trellis);
    forget_places(trellis);
    if (trellis->key_numbers.count > 0)
        key_table_reset(&trellis->key_numbers);
    TrellisCells spare = trellis->row;
    trellis->row = trellis->next;
    trellis->next = spare;
    truncate_cells(&trellis->next, 0, 0, trellis->stepper.exact);
    if (trellis->semiring != SEMIRING_OR)
        rescale_row(trellis->row.weights.items, trellis->row.weights.count, &trellis->divisor);
    trellis->row_count++;
    return (trellis->keep == KEEP_NOTHING || trellis_keep_row(trellis)) &&
           keep_going(trellis->stepper.context);
}

bool trellis_start(Trellis *trellis) {
    Context *context = trellis->stepper.context;
    const Automaton *graph = trellis->lattice.graph;
    size_t room = graph ? graph->state_count + (size_t)1 : 1;
    trellis_truncate(trellis, 0);
    truncate_cells(&trellis->row, 0, 0, trellis->stepper.exact);
    if (graph && trellis->places == NULL)
        trellis->places = indices_filled(context, graph->state_count, NO_INDEX);
    if ((graph && trellis->places == NULL) || !reserve_cells(context, &trellis->row, room) ||
        !reserve_cells(context, &trellis->next, room))
        return false;
    number_replace(&trellis->divisor, number_whole(1, trellis->stepper.exact));
    add_cell(&trellis->row, (TrellisCell){0}, trellis->divisor);
    trellis->row_count = 0;
    return advance(trellis, START);
}

bool trellis_step(Trellis *trellis, Symbol symbol) {
    bool is_known = symbol < machine_symbol_count(trellis->stepper.machine);
    return advance(trellis, is_known ? symbol : NO_INDEX);
}

bool trellis_move(Trellis *trellis) {
    return advance(trellis, EPSILON);
}

// Lends it, until the stepper is used again.
static bool find_stopping_weight(Trellis *trellis, const State *key, Number *weight) {
    Stepper *stepper = &trellis->stepper;
    if (trellis->lattice.graph || trellis->lattice.ends_anywhere) {
        *weight = lattice_final_weight(&trellis->lattice, *key, trellis->row_count - 1, stepper->exact);
        return true;
    }
    if (!stepper_moves(stepper, key, END_OF_WORD))
        return false;
    *weight = stepper_move_count(stepper) > 0 ? stepper->weights.items[0] : number_integer(0);
    return true;
}

bool trellis_total(Trellis *trellis, const Number *backward_weights, TrellisTotal *total) {
    SCOPED_NUMBER Number held = number_whole(0, trellis->stepper.exact);
    TrellisCell end = {NO_INDEX};
    for (uint32_t place = 0; place < trellis->row.cells.count; place++) {
        const State *key = trellis_key(trellis, place);
        Number onward = backward_weights ? backward_weights[*key] : number_integer(0);
        if (backward_weights == NULL && !find_stopping_weight(trellis, key, &onward))
            return false;
        if (number_is_zero(onward))
            continue;
        SCOPED_NUMBER Number weight = number_copy(trellis->row.weights.items[place]);
        if (trellis->semiring != SEMIRING_OR)
            number_scale(&weight, onward);
        if (end.state != NO_INDEX) {
            combine(trellis, &end, &held, place, weight);
            continue;
        }
        number_replace(&held, number_take(&weight));
        end = (TrellisCell){0, place};
    }
    *total = (TrellisTotal){over_divisor(held, trellis->divisor),
                            end.state == NO_INDEX ? NO_INDEX : end.parent, end.is_tied};
    return true;
}
