// The forward, backward and Viterbi trellises, each cell as its sum, and why a word gets 0.

#include "lang/show/explain/narrators.h"
#include "runtime/infer/lattice.h"

typedef enum { FORWARD, BACKWARD, VITERBI } Pass;

typedef struct {
    Working *working;
    TrellisEvent trellis;
    Lattice lattice;
    Pass pass;
} Board;

// A cell of the neighbouring row times the weights that join it to this one.
typedef struct {
    State state;
    Number cell, weight;
    bool by_epsilon; // The cell is then in the same row.
} Term;

// Even a whole working writes no more terms of one sum.
enum { MAX_KEPT_TERMS = 64 };

typedef struct {
    Term items[MAX_KEPT_TERMS];
    size_t count; // Of all of them, which may be more than are kept.
} Terms;

static Board board_for(Context *context, TrellisEvent trellis, Pass pass) {
    return (Board){context->observer_data, trellis, lattice_of(trellis.model), pass};
}

static Number cell_at(const Board *board, size_t row, State state) {
    return board->trellis.cells[row * board->lattice.graph->state_count + state];
}

static const char *symbol_at(const Board *board, size_t position) {
    return shown_symbol(board->trellis.model, board->trellis.word.symbols[position]);
}

static Number emission(const Board *board, State state, size_t position) {
    return lattice_emission(&board->lattice, state, board->trellis.word.symbols[position],
                            board->trellis.model->is_exact);
}

static void add_term(Terms *terms, Term term) {
    if (!number_is_zero(term.cell) && !number_is_zero(term.weight) && terms->count++ < MAX_KEPT_TERMS)
        terms->items[terms->count - 1] = term;
}

static Terms terms_of_cell(const Board *board, size_t position, State state) {
    Terms terms = {0};
    bool backward = board->pass == BACKWARD;
    State end = backward ? state + 1 : board->lattice.graph->state_count;
    for (State source = backward ? state : 0; source < end; source++) {
        LatticeArcs arcs =
            lattice_arcs(&board->lattice, &source, position, board->trellis.word.symbols[position]);
        for (uint32_t arc = arcs.range.begin; arc < arcs.range.end; arc++) {
            State target = arcs.targets[arc];
            if (backward && !number_is_zero(emission(board, target, position)))
                add_term(&terms, (Term){target, cell_at(board, position + 1, target),
                                        weights_get(arcs.weights, arc)});
            else if (!backward && target == state && !lattice_is_silent(&board->lattice, state))
                add_term(&terms,
                         (Term){source, cell_at(board, position, source), weights_get(arcs.weights, arc)});
        }
        bool is_silent = !backward && lattice_is_silent(&board->lattice, state);
        uint32_t arc = automaton_find_arc_to(board->lattice.graph, source, is_silent ? 0 : EPSILON, state);
        if (arc != NO_INDEX)
            add_term(&terms, (Term){source, cell_at(board, position + 1, source),
                                    arc_weight(board->lattice.graph, arc), true});
    }
    const Automaton *graph = board->lattice.graph;
    FOR_EACH_ARC(arc, graph, state)
        if (backward && lattice_is_silent(&board->lattice, graph->targets[arc]) &&
            !lattice_waits(&board->lattice, state, position))
            add_term(&terms, (Term){graph->targets[arc], cell_at(board, position, graph->targets[arc]),
                                    arc_weight(graph, arc), true});
    return terms;
}

static void write_cell_name(const Board *board, size_t row, State state) {
    static const char *const formats[] = {"α%i(%s)", "β%i(%s)", "δ%i(%s)"};
    equation_part(board->working, formats[board->pass], row, STATE_NAME(board->lattice.graph, state));
}

// `row` is that of the terms' cells, which are written by name or, with `as_numbers`, by value.
static void write_term(const Board *board, Term term, size_t row, bool as_numbers) {
    bool backward = board->pass == BACKWARD;
    bool has_weight = !number_is_one(term.weight);
    if (backward && has_weight)
        equation_part(board->working, "%n·", term.weight);
    if (backward && board->lattice.emissions && !term.by_epsilon)
        equation_part(board->working, "%n·", emission(board, term.state, row - 1));
    if (as_numbers)
        equation_part(board->working, "%n", term.cell);
    else
        write_cell_name(board, backward ? row - term.by_epsilon : row + term.by_epsilon, term.state);
    if (!backward && has_weight)
        equation_part(board->working, "·%n", term.weight);
}

// `factor` multiplies the whole, unless it is NULL.
static void write_terms(const Board *board, const Terms *terms, size_t row, const Number *factor,
                        bool as_numbers) {
    bool is_max = board->pass == VITERBI && terms->count > 1;
    bool bracketed = is_max || (factor && terms->count > 1);
    equation_part(board->working, is_max ? " = `max`(" : bracketed ? " = (" : " = ");
    size_t shown = working_shown(board->working,
                                 terms->count < MAX_KEPT_TERMS ? terms->count : MAX_KEPT_TERMS, MAX_TERMS);
    for (size_t i = 0; i < shown; i++) {
        equation_part(board->working, i == 0 ? "" : is_max ? ", " : " + ");
        write_term(board, terms->items[i], row, as_numbers);
    }
    if (terms->count > shown)
        equation_part(board->working, is_max ? ", … %z` more`" : " + … %z` more`", terms->count - shown);
    equation_part(board->working, bracketed ? ")" : "");
    if (factor)
        equation_part(board->working, "·%n", *factor);
}

static void write_sum(const Board *board, const Terms *terms, size_t row, const Number *factor,
                      Number value) {
    write_terms(board, terms, row, factor, false);
    if (terms->count > 1 || !number_equal(terms->items[0].cell, value))
        write_terms(board, terms, row, factor, true);
    equation(board->working, " = %n", value);
}

static void write_first_row(const Board *board, size_t row) {
    for (State state = 0; state < board->lattice.graph->state_count; state++) {
        if (number_is_zero(cell_at(board, row, state)) || !working_has_room(board->working))
            continue;
        write_cell_name(board, row, state);
        equation(board->working, " = %n", cell_at(board, row, state));
    }
}

static void write_row(const Board *board, size_t position) {
    bool backward = board->pass == BACKWARD;
    size_t row = backward ? position : position + 1;
    bool has_heading = false;
    for (State state = 0; state < board->lattice.graph->state_count; state++) {
        if (number_is_zero(cell_at(board, row, state)) || !working_has_room(board->working))
            continue;
        if (!has_heading)
            say(board->working, backward ? "Back over symbol %z, %s:" : "Symbol %z, %s:", position + 1,
                symbol_at(board, position));
        has_heading = true;
        Terms terms = terms_of_cell(board, position, state);
        Number factor = emission(board, state, position);
        write_cell_name(board, row, state);
        write_sum(board, &terms, backward ? row + 1 : position,
                  !backward && board->lattice.emissions && !number_is_zero(factor) ? &factor : NULL,
                  cell_at(board, row, state));
    }
}

static bool write_trellis(Context *context, const Board *board) {
    size_t length = board->trellis.word.length;
    say(board->working, board->pass == BACKWARD ? "At the end:" : "At the start:");
    write_first_row(board, board->pass == BACKWARD ? length : 0);
    for (size_t i = 0; i < length && keep_going(context); i++)
        write_row(board, board->pass == BACKWARD ? length - 1 - i : i);
    working_resume(board->working);
    return !context_failed(context);
}

bool narrate_forward(Context *context, TrellisEvent trellis) {
    Board board = board_for(context, trellis, FORWARD);
    if (!working_section(board.working, trellis.model))
        return true;
    say(board.working,
        board.lattice.emissions
            ? "Forward: α is the probability of the symbols so far, with the last emitted by that state."
            : "Forward: α is the weight of reading the symbols so far and being in that state.");
    say(board.working, board.lattice.emissions
                           ? "Each cell sums the row before times the transitions, then takes its emission. "
                             "Other cells are 0."
                           : "Each cell sums the row before times the arcs into it. Other cells are 0.");
    return write_trellis(context, &board);
}

bool narrate_backward(Context *context, TrellisEvent trellis) {
    Board board = board_for(context, trellis, BACKWARD);
    if (!working_section(board.working, trellis.model))
        return true;
    say(board.working, "Backward: β is the weight of the rest of the word, starting from that state.");
    say(board.working,
        board.lattice.emissions
            ? "Each cell sums transition times emission times the row after. Other cells are 0."
            : "Each cell sums its arcs times the row after. Other cells are 0.");
    return write_trellis(context, &board);
}

static bool collect_row(Context *context, const Board *board, size_t row, IndexVector *states) {
    states->count = 0;
    for (State state = 0; state < board->lattice.graph->state_count; state++)
        if (!number_is_zero(cell_at(board, row, state)) && !vector_push(context, states, state))
            return false;
    return true;
}

static void say_why_row_is_empty(const Board *board, size_t position, const IndexVector *before) {
    Working *working = board->working;
    if (board->trellis.word.symbols[position] >= machine_symbol_count(board->trellis.model)) {
        say(working, "The word gets 0 because symbol %z is not in the model's alphabet.", position + 1);
        return;
    }
    say_part(working, "The word gets 0 at symbol %z: by then the model is in ", position + 1);
    say_states(working, board->lattice.graph, before->items, before->count);
    say(working,
        board->lattice.graph->has_negative_weights ? ", and its arcs for %s, if any, cancel."
        : board->lattice.emissions                 ? ", and no state that comes next emits %s."
                                                   : ", with no arc for %s.",
        symbol_at(board, position));
}

static bool say_why_zero(Context *context, const Board *board) {
    SCOPED_MEMORY IndexVector states = {0};
    size_t row = board->trellis.word.length + 1;
    while (row > 0 && states.count == 0)
        if (!collect_row(context, board, --row, &states))
            return false;
    if (states.count == 0) {
        say(board->working, "The word gets 0 because the model has no start state.");
    } else if (row < board->trellis.word.length) {
        say_why_row_is_empty(board, row, &states);
    } else {
        say_part(board->working, "The word gets 0 because it ends in ");
        say_states(board->working, board->lattice.graph, states.items, states.count);
        say(board->working, ", where the model cannot stop.");
    }
    return true;
}

// `backward_weights` is NULL for the stopping weights.
static bool write_conclusion(Context *context, const Board *board, const Number *backward_weights,
                             Number weight) {
    size_t row = board->trellis.word.length;
    Terms terms = {0};
    bool all_ones = true;
    for (State state = 0; state < board->lattice.graph->state_count; state++) {
        Number onward = backward_weights ? backward_weights[state]
                                         : lattice_final_weight(&board->lattice, state, row,
                                                                board->trellis.model->is_exact);
        all_ones &= number_is_one(onward);
        add_term(&terms, (Term){state, cell_at(board, row, state), onward});
    }
    if (terms.count == 0)
        return say_why_zero(context, board);
    say(board->working,
        all_ones ? "Last, over all states:" : "Last, each state times its weight for finishing there:");
    equation_part(board->working, board->pass == VITERBI ? "`best`" : "P");
    write_sum(board, &terms, row, NULL, weight);
    return true;
}

bool narrate_sum(Context *context, TrellisEvent trellis, const Number *backward_weights, Number weight) {
    Board board = board_for(context, trellis, FORWARD);
    return !working_has_room(board.working) || write_conclusion(context, &board, backward_weights, weight);
}

bool narrate_viterbi(Context *context, TrellisEvent trellis, const IndexVector *path, Number weight) {
    enum { MAX_STATES_SHOWN = 40 };
    Board board = board_for(context, trellis, VITERBI);
    if (!working_section(board.working, trellis.model))
        return true;
    say(board.working,
        "Viterbi: δ is the weight of the best path that reads the symbols so far and is in that state.");
    say(board.working,
        "It is the forward algorithm with the largest term in place of the sum. Other cells are 0.");
    if (board.lattice.graph->has_epsilons)
        say(board.working, "An ε-transition reads nothing, so it joins two cells of the same row.");
    if (!write_trellis(context, &board) || !write_conclusion(context, &board, NULL, weight))
        return false;
    size_t first = path && lattice_waits(&board.lattice, path->items[0], 0);
    if (path == NULL || first > trellis.word.length)
        return true;
    say_part(board.working, "Following the largest terms back gives the path ");
    size_t shown = working_shown(board.working, path->count, MAX_STATES_SHOWN);
    for (size_t row = first; row < shown; row++)
        say_part(board.working, row > first ? " → %s" : "%s",
                 STATE_NAME(board.lattice.graph, path->items[row]));
    say(board.working, path->count == shown ? "." : " → …");
    return true;
}
