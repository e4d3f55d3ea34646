#include "runtime/formats/att/empty_moves.h"

#include <stdlib.h>

#include "runtime/base/heap.h"
#include "runtime/base/number_text.h"

typedef struct {
    Symbol symbol; // Or EMPTY_MOVE, or END_OF_WORD for the stopping weight.
    State target;
    Number weight; // A float.
} Term;

typedef VECTOR(Term) Row;

typedef struct {
    Context *context;
    Builder *builder;
    Row *rows;
    uint32_t *ranks; // Each state's place in `order`.
    IndexVector order;
    Heap queue;      // The states whose rows are to be added to the current one.
    Number *waiting; // For each of those the factor, a float; for the others an exact 0.
    bool has_negative_move;
} System;

static void system_clear(System *system) {
    for (State state = 0; system->rows && state < system->builder->state_count; state++)
        release(system->rows[state].items);
    release(system->rows);
    release(system->ranks);
    release(system->queue.indices.items);
    numbers_free(system->waiting);
    release(system->order.items);
}

DEFINE_SCOPED_VALUE(System, system_clear)

static bool take_list(System *system, ArcList *list, Symbol empty, bool is_finals) {
    for (size_t i = 0; i < list->ends.count; i++) {
        ArcEnds ends = list->ends.items[i];
        Term term = {ends.symbol == empty ? EMPTY_MOVE : ends.symbol, ends.target, list->weights.items[i]};
        if (is_finals)
            term = (Term){END_OF_WORD, 0, term.weight};
        system->has_negative_move |= term.symbol == EMPTY_MOVE && number_sign(term.weight) < 0;
        if (!vector_push(system->context, &system->rows[ends.source], term))
            return false;
    }
    list->ends.count = list->weights.count = 0;
    return true;
}

// `visited` counts the terms of each state that have been followed, plus one.
static bool visit(System *system, State root, uint32_t *visited, IndexVector *stack) {
    visited[root] = 1;
    if (!vector_push(system->context, stack, root))
        return false;
    while (stack->count > 0) {
        State state = stack->items[stack->count - 1];
        if (visited[state] > system->rows[state].count) {
            system->ranks[state] = (uint32_t)system->order.count;
            stack->count--;
            if (!vector_push(system->context, &system->order, state))
                return false;
            continue;
        }
        Term term = system->rows[state].items[visited[state]++ - 1];
        if (term.symbol != EMPTY_MOVE || visited[term.target] > 0)
            continue;
        visited[term.target] = 1;
        if (!vector_push(system->context, stack, term.target))
            return false;
    }
    return true;
}

static bool find_order(System *system) {
    SCOPED_MEMORY uint32_t *visited = ALLOCATE(system->context, system->builder->state_count, uint32_t);
    SCOPED_MEMORY IndexVector stack = {0};
    for (State state = 0; visited && state < system->builder->state_count; state++)
        if (visited[state] == 0 && !visit(system, state, visited, &stack))
            return false;
    return visited != NULL;
}

static int compare_terms(const void *left, const void *right) {
    const Term *a = left;
    const Term *b = right;
    if (a->symbol != b->symbol)
        return a->symbol < b->symbol ? -1 : 1;
    return (a->target > b->target) - (a->target < b->target);
}

static void merge_terms(Row *row) {
    if (row->count < 2)
        return;
    qsort(row->items, row->count, sizeof(Term), compare_terms);
    size_t kept = 1;
    for (size_t i = 1; i < row->count; i++) {
        if (compare_terms(&row->items[kept - 1], &row->items[i]) == 0)
            number_increase(&row->items[kept - 1].weight, row->items[i].weight);
        else
            row->items[kept++] = row->items[i];
    }
    row->count = kept;
}

static bool has_lower_rank(void *system, uint32_t a, uint32_t b) {
    return ((System *)system)->ranks[a] < ((System *)system)->ranks[b];
}

// An empty move to a state of rank below `bound` waits to be replaced; any other term joins the row.
static bool add_term(System *system, Row *row, Term term, uint32_t bound) {
    if (term.symbol != EMPTY_MOVE || system->ranks[term.target] >= bound)
        return vector_push(system->context, row, term);
    Number *waiting = &system->waiting[term.target];
    bool is_new = number_is_exact(*waiting);
    number_increase(waiting, term.weight);
    return !is_new || heap_push(system->context, &system->queue, term.target);
}

static bool add_scaled(System *system, Row *row, const Row *source, Number factor, uint32_t bound) {
    for (size_t i = 0; i < source->count; i++) {
        Term term = source->items[i];
        term.weight = number_multiply(term.weight, factor);
        if (!add_term(system, row, term, bound))
            return false;
    }
    return keep_going(system->context);
}

// Replaces each empty move to a state of rank below `bound` by that state's row. Such a row leads only to
// higher ranks, so taking the lowest first uses each row once.
static bool substitute(System *system, State state, uint32_t bound) {
    SCOPED_MEMORY Row old = system->rows[state];
    Row *row = &system->rows[state];
    *row = (Row){0};
    if (!add_scaled(system, row, &old, number_float(1), bound))
        return false;
    for (size_t merged = old.count; system->queue.indices.count > 0;) {
        State next = heap_pop(&system->queue);
        if (!add_scaled(system, row, &system->rows[next], number_take(&system->waiting[next]), bound))
            return false;
        if (row->count > 4 * merged) {
            merge_terms(row);
            merged = row->count;
        }
    }
    merge_terms(row);
    return true;
}

static bool fail_to_converge(const System *system, State state, Number loop) {
    const Names *names = system->builder->state_names;
    SCOPED(Text) name = {0};
    if (names)
        text_append(&name, names_text(names, state));
    else
        text_printf(&name, "%u", state);
    if (system->has_negative_move)
        return fail(system->context,
                    "state %s lies on a cycle of empty moves, which cannot be summed beside "
                    "negative weights",
                    text_string(&name));
    fail(system->context, "the empty moves from state %s back to itself weigh %s, so their sum diverges",
         text_string(&name), number_brief(loop).text);
    return hint(system->context,
                "a cycle of empty moves must have a probability below 1, which is a cost above 0");
}

// A loop of weight w multiplies the rest of its row by 1/(1 - w). Costs that cancel may leave w a few
// roundings short of 1, and the quotient would then be noise.
static bool remove_loop(System *system, State state) {
    Row *row = &system->rows[state];
    Number loop = number_float(0);
    size_t kept = 0;
    for (size_t i = 0; i < row->count; i++) {
        if (row->items[i].symbol == EMPTY_MOVE && row->items[i].target == state)
            loop = row->items[i].weight;
        else
            row->items[kept++] = row->items[i];
    }
    row->count = kept;
    if (number_is_zero(loop))
        return true;
    Number rest = number_subtract(number_float(1), loop);
    if (row->count > 0 && (system->has_negative_move || number_to_double(rest) < 1e-13))
        return fail_to_converge(system, state, loop);
    for (size_t i = 0; i < row->count; i++)
        row->items[i].weight = number_divide(row->items[i].weight, rest);
    return true;
}

static bool solve(System *system) {
    uint32_t count = (uint32_t)system->order.count;
    for (uint32_t rank = 0; rank < count; rank++)
        if (!substitute(system, system->order.items[rank], rank) ||
            !remove_loop(system, system->order.items[rank]))
            return false;
    for (uint32_t rank = count; rank-- > 0;)
        if (!substitute(system, system->order.items[rank], count))
            return false;
    return true;
}

static bool give_back(System *system, State state) {
    Row *row = &system->rows[state];
    for (size_t i = 0; i < row->count; i++) {
        Term term = row->items[i];
        if (term.symbol == END_OF_WORD
                ? !builder_add_final(system->context, system->builder, state, term.weight)
                : !builder_add_arc(system->context, system->builder, state, term.symbol, term.target,
                                   term.weight))
            return false;
    }
    release(TAKE(row->items));
    return true;
}

bool sum_out_empty_moves(Context *context, Builder *builder, Symbol empty) {
    SCOPED(System) system = {context, builder};
    system.rows = ALLOCATE(context, builder->state_count, Row);
    system.ranks = ALLOCATE(context, builder->state_count, uint32_t);
    system.waiting = numbers_create(context, builder->state_count);
    system.queue = (Heap){.precedes = has_lower_rank, .data = &system};
    if (!system.rows || !system.ranks || !system.waiting ||
        !take_list(&system, &builder->arcs, empty, false) ||
        !take_list(&system, &builder->finals, empty, true) || !find_order(&system) || !solve(&system))
        return false;
    for (State state = 0; state < builder->state_count; state++)
        if (!give_back(&system, state))
            return false;
    return true;
}
