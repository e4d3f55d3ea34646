#include "runtime/model/builder.h"

#include <stdlib.h>

#include "runtime/base/number_text.h"
#include "runtime/base/sort.h"
#include "runtime/model/promises.h"

static void clear_list(ArcList *list) {
    numbers_reset(list->weights.items, list->weights.count);
    release(list->weights.items);
    release(list->ends.items);
    *list = (ArcList){0};
}

void builder_clear(Builder *builder) {
    clear_list(&builder->arcs);
    clear_list(&builder->starts);
    clear_list(&builder->finals);
    names_release(TAKE(builder->state_names));
}

static bool mention(Context *context, Builder *builder, State state) {
    if (state < builder->state_count)
        return true;
    if (!check_state_count(context, (size_t)state + 1, "the automaton"))
        return false;
    builder->state_count = state + 1;
    return true;
}

// An arc of weight 0 keeps its place in the list, so that errors can number arcs as the caller does.
static bool add_to(Context *context, Builder *builder, ArcList *list, ArcEnds ends, Number weight) {
    if (!keep_going(context) || !mention(context, builder, ends.source) ||
        !mention(context, builder, ends.target))
        return false;
    if (!number_is_finite(weight))
        return fail(context, "a weight must be finite, not %s", number_brief(weight).text);
    if (list->ends.count >= EMPTY_MOVE)
        return fail_limit(context, "the automaton would have more than %u arcs", EMPTY_MOVE);
    if (builder->weights == WEIGHTS_EXACT && !number_is_exact(weight))
        builder->weights = WEIGHTS_FLOAT;
    if (number_is_zero(weight) && (builder->weights == WEIGHTS_NONE || builder->promise == PROMISE_NOTHING) &&
        !builder->rejects_repeats)
        return true;
    if (builder->weights == WEIGHTS_NONE)
        return vector_push(context, &list->ends,
                           number_is_zero(weight) ? (ArcEnds){ends.source, NO_INDEX, 0} : ends);
    return vector_reserve(context, &list->ends, 1) &&
           vector_push(context, &list->weights, number_copy(weight)) &&
           vector_push(context, &list->ends, ends);
}

bool builder_add_start(Context *context, Builder *builder, State state, Number weight) {
    return add_to(context, builder, &builder->starts, (ArcEnds){state, 0, state}, weight);
}

bool builder_add_final(Context *context, Builder *builder, State state, Number weight) {
    return add_to(context, builder, &builder->finals, (ArcEnds){state, 0, state}, weight);
}

bool builder_add_arc(Context *context, Builder *builder, State source, Symbol symbol, State target,
                     Number weight) {
    return add_to(context, builder, &builder->arcs, (ArcEnds){source, symbol, target}, weight);
}

Names *builder_sort_alphabet(Context *context, Builder *builder, const Names *alphabet) {
    SCOPED(Names) *sorted = names_sorted(context, alphabet);
    SCOPED_MEMORY Symbol *mapping = sorted ? names_mapping(context, alphabet, sorted) : NULL;
    if (mapping == NULL)
        return NULL;
    for (size_t i = 0; i < builder->arcs.ends.count; i++) {
        Symbol *symbol = &builder->arcs.ends.items[i].symbol;
        if (*symbol < names_count(alphabet))
            *symbol = mapping[*symbol];
    }
    return TAKE(sorted);
}

static int compare_ends(ArcEnds a, ArcEnds b) {
    if (a.source != b.source)
        return a.source < b.source ? -1 : 1;
    if (a.symbol != b.symbol)
        return a.symbol < b.symbol ? -1 : 1;
    return (a.target > b.target) - (a.target < b.target);
}

static int compare_positions(const void *left, const void *right, void *ends) {
    uint32_t a = *(const uint32_t *)left;
    uint32_t b = *(const uint32_t *)right;
    int order = compare_ends(((const ArcEnds *)ends)[a], ((const ArcEnds *)ends)[b]);
    return order != 0 ? order : (a > b) - (a < b);
}

static bool sort_row(Context *context, uint32_t *order, size_t count, ArcEnds *ends) {
    for (size_t i = 1; i < count; i++)
        if (compare_ends(ends[order[i - 1]], ends[order[i]]) > 0)
            return sort_items(context, order, count, sizeof *order, compare_positions, ends);
    return true;
}

// The positions of the list's entries in sorted order.
static uint32_t *sorted_order(Context *context, const ArcList *list, uint32_t state_count) {
    SCOPED_MEMORY uint32_t *row_ends = ALLOCATE(context, (size_t)state_count + 1, uint32_t);
    SCOPED_MEMORY uint32_t *order = ALLOCATE(context, list->ends.count, uint32_t);
    if (row_ends == NULL || order == NULL)
        return NULL;
    for (size_t i = 0; i < list->ends.count; i++) {
        if (!keep_going_at(context, i))
            return NULL;
        row_ends[list->ends.items[i].source + 1]++;
    }
    for (State state = 0; state < state_count; state++)
        row_ends[state + 1] += row_ends[state];
    for (uint32_t i = 0; i < list->ends.count; i++) {
        if (!keep_going_at(context, i))
            return NULL;
        order[row_ends[list->ends.items[i].source]++] = i;
    }
    for (State state = 0; state < state_count; state++) {
        uint32_t begin = state > 0 ? row_ends[state - 1] : 0;
        if (!sort_row(context, order + begin, row_ends[state] - begin, list->ends.items) ||
            !keep_going(context))
            return NULL;
    }
    return TAKE(order);
}

// One list on its way into the automaton: `order` holds the positions of the entries that remain.
typedef struct {
    ArcList *list;
    uint32_t *order;
    uint32_t count;
} Merged;

static void clear_merged(Merged *merged) {
    release(merged->order);
    clear_list(merged->list);
}

DEFINE_SCOPED_VALUE(Merged, clear_merged)

static bool is_absent(const ArcList *list, uint32_t position) {
    return list->weights.count > 0 ? number_is_zero(list->weights.items[position])
                                   : list->ends.items[position].symbol == NO_INDEX;
}

static bool fail_repeat(Context *context, const Builder *builder, const Automaton *automaton,
                        const ArcList *list, uint32_t first, uint32_t second) {
    ArcEnds ends = list->ends.items[first];
    if (list != &builder->arcs) {
        fail(context, "%s is listed twice as a %s state", STATE_NAME(automaton, ends.source),
             list == &builder->starts ? "start" : "final");
    } else {
        fail(context, "the arc %s -%s-> %s is given twice", STATE_NAME(automaton, ends.source),
             symbol_name(automaton->machine.alphabet, ends.symbol), STATE_NAME(automaton, ends.target));
        context->error.arc = second;
        context->error.other_arc = first;
    }
    context->error.state = ends.source;
    return hint(context,
                builder->weights == WEIGHTS_NONE ? "remove one" : "remove one, or add their weights up");
}

// Sorts the list, adds up repeated entries, and drops those of weight 0.
static bool merge(Context *context, const Builder *builder, const Automaton *automaton, Merged *merged) {
    ArcList *list = merged->list;
    uint32_t *order = merged->order = sorted_order(context, list, automaton->state_count);
    for (size_t next = 0; order && next < list->ends.count;) {
        if (!keep_going(context))
            return false;
        uint32_t first = order[next++];
        ArcEnds ends = list->ends.items[first];
        for (; next < list->ends.count && compare_ends(ends, list->ends.items[order[next]]) == 0; next++) {
            if (builder->rejects_repeats && ends.symbol != NO_INDEX)
                return fail_repeat(context, builder, automaton, list, first, order[next]);
            if (list->weights.count > 0)
                number_increase(&list->weights.items[first], list->weights.items[order[next]]);
        }
        if (!is_absent(list, first))
            order[merged->count++] = first;
    }
    return order != NULL;
}

// Moves the weights over, each to the place of its entry or, with `by_state`, of its state.
static bool move_weights(Context *context, Automaton *automaton, Merged *merged, bool by_state,
                         Weights *weights) {
    if (automaton->machine.is_acceptor)
        return true;
    SCOPED_NUMBERS Number *numbers =
        numbers_create(context, by_state ? automaton->state_count : merged->count);
    if (numbers == NULL)
        return false;
    for (uint32_t i = 0; i < merged->count; i++) {
        if (!keep_going_at(context, i))
            return false;
        uint32_t position = merged->order[i];
        uint32_t place = by_state ? merged->list->ends.items[position].source : i;
        numbers[place] = number_take(&merged->list->weights.items[position]);
    }
    clear_list(merged->list);
    return weights_adopt(context, weights, TAKE(numbers), automaton->machine.is_exact,
                         &automaton->fits_doubles);
}

static bool fill_starts(Context *context, Builder *builder, Automaton *automaton) {
    SCOPED(Merged) merged = {&builder->starts};
    if (!merge(context, builder, automaton, &merged))
        return false;
    automaton->starts = ALLOCATE(context, merged.count, State);
    if (automaton->starts == NULL)
        return false;
    automaton->start_count = merged.count;
    for (uint32_t i = 0; i < merged.count; i++)
        automaton->starts[i] = merged.list->ends.items[merged.order[i]].source;
    return move_weights(context, automaton, &merged, false, &automaton->start_weights);
}

static bool fill_finals(Context *context, Builder *builder, Automaton *automaton) {
    SCOPED(Merged) merged = {&builder->finals};
    automaton->is_final = ALLOCATE(context, automaton->state_count, bool);
    if (automaton->is_final == NULL || !merge(context, builder, automaton, &merged))
        return false;
    for (uint32_t i = 0; i < merged.count; i++)
        automaton->is_final[merged.list->ends.items[merged.order[i]].source] = true;
    return move_weights(context, automaton, &merged, true, &automaton->final_weights);
}

static bool fill_arcs(Context *context, Automaton *automaton, Merged *merged) {
    automaton->arc_count = merged->count;
    automaton->rows = ALLOCATE(context, (size_t)automaton->state_count + 1, uint32_t);
    automaton->symbols = ALLOCATE(context, merged->count, Symbol);
    automaton->targets = ALLOCATE(context, merged->count, State);
    if (automaton->rows == NULL || automaton->symbols == NULL || automaton->targets == NULL)
        return false;
    for (uint32_t arc = 0; arc < merged->count; arc++) {
        if (!keep_going_at(context, arc))
            return false;
        ArcEnds ends = merged->list->ends.items[merged->order[arc]];
        automaton->rows[ends.source + 1]++;
        automaton->symbols[arc] = ends.symbol;
        automaton->targets[arc] = ends.target;
    }
    for (State state = 0; state < automaton->state_count; state++)
        automaton->rows[state + 1] += automaton->rows[state];
    return move_weights(context, automaton, merged, false, &automaton->weights);
}

static bool keeps_promise(Context *context, const Automaton *automaton, Promise promise, const Merged *arcs) {
    if (promise == PROMISE_NOTHING || (promise == PROMISE_DFA ? check_dfa : check_pfa)(context, automaton))
        return true;
    Error *error = &context->error;
    if (error->arc != NO_INDEX)
        error->arc = arcs->order[error->arc];
    if (error->other_arc != NO_INDEX)
        error->other_arc = arcs->order[error->other_arc];
    return false;
}

Automaton *builder_finish(Context *context, Builder *builder, const Names *alphabet) {
    SCOPED(Automaton) *automaton =
        machine_allocate(context, sizeof *automaton, &automaton_operations, alphabet);
    if (automaton == NULL)
        return NULL;
    automaton->machine.is_acceptor = builder->weights == WEIGHTS_NONE;
    automaton->machine.is_exact = builder->weights != WEIGHTS_FLOAT;
    automaton->fits_doubles = true;
    automaton->state_names = TAKE(builder->state_names);
    automaton->state_count =
        automaton->state_names ? names_count(automaton->state_names) : builder->state_count;

    SCOPED(Merged) arcs = {&builder->arcs};
    if (!fill_starts(context, builder, automaton) || !fill_finals(context, builder, automaton) ||
        !merge(context, builder, automaton, &arcs) || !fill_arcs(context, automaton, &arcs))
        return NULL;
    automaton->slack = builder->slack;
    // A weight may be the product of two of an operand's, such as a start and an arc.
    bool is_typed = builder->is_typed || builder->promise == PROMISE_PFA;
    automaton_find_facts(automaton, is_typed ? TYPED_SLACK : fmin(2 * builder->slack, TYPED_SLACK));
    return keep_going(context) && keeps_promise(context, automaton, builder->promise, &arcs) ? TAKE(automaton)
                                                                                             : NULL;
}
