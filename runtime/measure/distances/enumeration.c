#include "runtime/measure/distances/enumeration.h"

#include "runtime/algebra/sums.h"

// In arcs followed. Checking the bounds reads every open subtree, so the work between checks grows by half.
enum { SUBTREE_COST = 25, FIRST_WORK = 2000 };
static const double STAGE_GROWTH = 1.5;

// Relative: what rounding may add to a total, and a difference between the sides that it cannot explain.
static const double ROUNDING = 1e-13, VISIBLE_DIFFERENCE = 1e-8;

void enumeration_clear(Enumeration *enumeration) {
    for (size_t side = 0; side < 2; side++) {
        prefixes_clear(&enumeration->prefixes[side]);
        ceilings_clear(&enumeration->ceilings[side]);
    }
    RELEASE_ALL(enumeration->subtrees.items, enumeration->open.indices.items, enumeration->opened.items);
}

static Measure measure_of(const Enumeration *enumeration) {
    return enumeration->comparison->options.measure;
}

// Among equals the later goes first, so that the search reaches whole words.
static bool precedes(void *data, uint32_t a, uint32_t b) {
    const Subtree *subtrees = ((const Enumeration *)data)->subtrees.items;
    int order = compare_weights(subtrees[a].gap, subtrees[b].gap);
    return order != 0 ? order > 0 : a > b;
}

static void compare_sides(Enumeration *enumeration, Number p, Number q) {
    if (enumeration->sides_differ)
        return;
    Number visible = number_multiply(number_abs(number_add(p, q)), number_float(VISIBLE_DIFFERENCE));
    enumeration->sides_differ = number_compare(number_abs(number_subtract(p, q)), visible) > 0;
}

// With the side's mass multiplied in.
static Branch branch_of(const Enumeration *enumeration, size_t index, Symbol symbol) {
    const Operand *side = enumeration->comparison->sides[index];
    const Branch *branch = prefixes_branch(&enumeration->prefixes[index], side->own[symbol]);
    if (branch == NULL)
        return (Branch){.mass = number_float(0), .ceiling = number_float(0)};
    Number ceiling = side->is_signed ? branch->ceiling : number_min(branch->ceiling, branch->mass);
    return (Branch){.mass = number_multiply(branch->mass, side->mass),
                    .ceiling = number_multiply(ceiling, side->mass)};
}

// A word weighs at least as much as one path, whose factors are the mass, a start, its arcs and a stop.
static Number max_surprisal(const Enumeration *enumeration, uint32_t prefix) {
    size_t length = enumeration->comparison->options.length;
    double read = (double)enumeration->prefixes[0].opened.items[prefix].length + 1;
    double symbols = length == ANY_LENGTH ? read + enumeration->lifetime : (double)length;
    return number_float((symbols + 3) * enumeration->step_surprisal);
}

static void bound_proportional(const Enumeration *enumeration, Number p, Number q, Subtree *subtree) {
    Measure measure = measure_of(enumeration);
    Operand *const *sides = enumeration->comparison->sides;
    Number zero = number_float(0);
    if (is_logarithmic(measure)) {
        subtree->low = number_is_zero(q) ? zero : measure_term(measure, p, q);
        subtree->gap = measure.kind == MEASURE_KL && !number_is_zero(p) ? number_add(p, q) : p;
        if (isfinite(enumeration->step_surprisal))
            number_scale(&subtree->gap, max_surprisal(enumeration, subtree->prefix));
        return;
    }
    bool may_leak = (sides[0]->may_leak && !number_is_zero(p)) || (sides[1]->may_leak && !number_is_zero(q));
    Number high = number_add(measure_term(measure, p, zero), measure_term(measure, zero, q));
    subtree->low = may_leak ? zero : measure_term(measure, p, q);
    subtree->gap = number_max(number_subtract(high, subtree->low), zero);
}

static Subtree bounded_subtree(Enumeration *enumeration, uint32_t prefix, Symbol symbol) {
    Measure measure = measure_of(enumeration);
    Branch p = branch_of(enumeration, 0, symbol);
    Branch q = branch_of(enumeration, 1, symbol);
    Operand *const *sides = enumeration->comparison->sides;
    bool may_differ_in_sign = sides[0]->is_signed || sides[1]->is_signed;
    Subtree subtree = {prefix, symbol, number_float(0),
                       (may_differ_in_sign ? number_add : number_max)(p.ceiling, q.ceiling)};
    compare_sides(enumeration, p.mass, q.mass);
    if (prefix == 0)
        enumeration->heaviest = number_max(enumeration->heaviest, subtree.gap);
    if (measure.kind == MEASURE_LP)
        subtree.gap = number_add(number_multiply(float_power(p.ceiling, measure.power - 1), p.mass),
                                 number_multiply(float_power(q.ceiling, measure.power - 1), q.mass));
    else if (is_proportional(measure))
        bound_proportional(enumeration, p.mass, q.mass, &subtree);
    return subtree;
}

static bool add_subtree(Context *context, Enumeration *enumeration, uint32_t prefix, Symbol symbol) {
    Measure measure = measure_of(enumeration);
    Subtree subtree = bounded_subtree(enumeration, prefix, symbol);
    enumeration->prefixes[0].work += SUBTREE_COST;
    if (number_is_zero(subtree.gap) ||
        (measure.kind == MEASURE_LINF && number_compare(subtree.gap, enumeration->settled) <= 0)) {
        enumeration->settled = measure_combine(measure, enumeration->settled, subtree.low);
        return true;
    }
    return vector_push(context, &enumeration->subtrees, subtree) &&
           heap_push(context, &enumeration->open, (uint32_t)enumeration->subtrees.count - 1);
}

static bool add_word(Enumeration *enumeration, uint32_t prefix) {
    Comparison *comparison = enumeration->comparison;
    Number p = number_multiply(enumeration->prefixes[0].weight, comparison->sides[0]->mass);
    Number q = number_multiply(enumeration->prefixes[1].weight, comparison->sides[1]->mass);
    Number term = measure_term(measure_of(enumeration), p, q);
    compare_sides(enumeration, p, q);
    enumeration->heaviest = number_max(enumeration->heaviest, number_max(p, q));
    enumeration->settled = measure_combine(measure_of(enumeration), enumeration->settled, term);
    if (number_is_finite(term))
        return true;
    SCOPED_MEMORY IndexVector word = {0};
    if (!prefixes_spell(&enumeration->prefixes[0], prefix, &word))
        return false;
    comparison->missed = word_brief(comparison->sides[0]->process->alphabet, (Word){word.items, word.count});
    return true;
}

static bool open_prefix(Context *context, Enumeration *enumeration, uint32_t parent, Symbol symbol) {
    Operand *const *sides = enumeration->comparison->sides;
    Prefixes *prefixes = enumeration->prefixes;
    uint32_t prefix = (uint32_t)prefixes[0].opened.count;
    for (size_t side = 0; side < 2; side++)
        if (!prefixes_open(&prefixes[side], parent, parent == NO_INDEX ? 0 : sides[side]->own[symbol]))
            return false;
    if (!add_word(enumeration, prefix))
        return false;
    for (size_t side = 0; side < 2; side++)
        for (size_t i = 0; i < prefixes[side].branches.count; i++) {
            Symbol next = sides[side]->shared[prefixes[side].branches.items[i].symbol];
            bool is_added = side == 1 && prefixes_branch(&prefixes[0], sides[0]->own[next]);
            if (!is_added && !add_subtree(context, enumeration, prefix, next))
                return false;
        }
    return true;
}

static double step_surprisal_of(const Automaton *model, Number mass) {
    Number least = number_to_float(mass);
    for (uint32_t start = 0; start < model->start_count; start++)
        least = number_min(least, weights_get_float(&model->start_weights, start));
    for (uint32_t arc = 0; arc < model->arc_count; arc++)
        least = number_min(least, weights_get_float(&model->weights, arc));
    for (State state = 0; state < model->state_count; state++)
        if (model->is_final[state])
            least = number_min(least, weights_get_float(&model->final_weights, state));
    return fmax(1, -number_log(least));
}

static bool bound_logarithms(Context *context, Enumeration *enumeration) {
    const Comparison *comparison = enumeration->comparison;
    const Automaton *first = as_automaton(comparison->sides[0]->process);
    const Automaton *second = as_automaton(comparison->sides[1]->process);
    bool has_length = comparison->options.length != ANY_LENGTH;
    bool is_bounded = (first || has_length) && second && comparison->misses_nothing;
    enumeration->step_surprisal =
        is_bounded ? step_surprisal_of(second, comparison->sides[1]->mass) : INFINITY;
    if (has_length || first == NULL)
        return true;
    SCOPED_NUMBERS Number *steps = expected_steps(
        context, first, NULL, (SeriesOptions){.known_to_converge = true}, &enumeration->lifetime);
    if (steps)
        enumeration->mean_length = number_to_double(weigh_by_starts(first, steps)) - 1;
    return steps != NULL;
}

bool enumeration_start(Context *context, Enumeration *enumeration, Comparison *comparison) {
    *enumeration = (Enumeration){comparison, .open = {.precedes = precedes, .data = enumeration},
                                 .settled = number_float(0), .heaviest = number_float(0)};
    for (size_t side = 0; side < 2; side++) {
        const Machine *process = comparison->sides[side]->process;
        enumeration->prefixes[side] = prefixes_of(context, process, false, comparison->options.length);
        if (is_proportional(comparison->options.measure) || !as_automaton(process) || process->is_endless)
            continue;
        if (!ceilings_find(context, as_automaton(process), false, &enumeration->ceilings[side]))
            return false;
        enumeration->prefixes[side].ceilings = &enumeration->ceilings[side];
    }
    return (!is_logarithmic(comparison->options.measure) || bound_logarithms(context, enumeration)) &&
           open_prefix(context, enumeration, NO_INDEX, 0);
}

static void sum_open(const Enumeration *enumeration, Number *low, Number *gap) {
    *low = enumeration->settled;
    *gap = number_float(0);
    for (size_t i = 0; i < enumeration->open.indices.count; i++) {
        const Subtree *subtree = &enumeration->subtrees.items[enumeration->open.indices.items[i]];
        number_increase(low, subtree->low);
        *gap = measure_combine(measure_of(enumeration), *gap, subtree->gap);
    }
}

Estimate enumeration_totals(const Enumeration *enumeration) {
    Measure measure = measure_of(enumeration);
    Number low = {0};
    Number gap = {0};
    sum_open(enumeration, &low, &gap);
    bool is_unbounded = isinf(enumeration->step_surprisal) && !number_is_zero(gap);
    return (Estimate){low, low, is_unbounded ? number_float(INFINITY) : measure_combine(measure, low, gap),
                      METHOD_ENUMERATION};
}

Estimate enumeration_finish(const Enumeration *enumeration, Estimate totals) {
    Measure measure = measure_of(enumeration);
    Number value = measure_finish(measure, totals.value);
    Number size =
        measure.kind == MEASURE_HELLINGER ? number_sqrt(enumeration->heaviest) : enumeration->heaviest;
    Number slack = number_multiply(number_add(size, value), number_float(ROUNDING));
    return (Estimate){
        value, number_max(number_subtract(measure_finish(measure, totals.low), slack), number_float(0)),
        number_add(measure_finish(measure, totals.high), slack), totals.method};
}

static double work_done(const Enumeration *enumeration) {
    return enumeration->prefixes[0].work + enumeration->prefixes[1].work;
}

// What is left can also be too light for a float to notice, though it never runs out.
static bool is_finished(const Enumeration *enumeration, double tolerance) {
    Number low = {0};
    Number gap = {0};
    sum_open(enumeration, &low, &gap);
    return number_compare(gap, number_multiply(low, number_float(DBL_EPSILON))) <= 0 ||
           estimate_is_within(enumeration_finish(enumeration, enumeration_totals(enumeration)), tolerance);
}

bool enumeration_run(Context *context, Enumeration *enumeration, double tolerance, double work) {
    while (work_done(enumeration) < work && !comparison_has_missed(enumeration->comparison) &&
           !is_finished(enumeration, tolerance)) {
        double stage = fmin(work, STAGE_GROWTH * work_done(enumeration) + FIRST_WORK);
        while (work_done(enumeration) < stage && enumeration->open.indices.count > 0 &&
               !comparison_has_missed(enumeration->comparison)) {
            uint32_t index = heap_pop(&enumeration->open);
            Subtree subtree = enumeration->subtrees.items[index];
            if (!vector_push(context, &enumeration->opened, index) ||
                !open_prefix(context, enumeration, subtree.prefix, subtree.symbol))
                return false;
        }
        progress(context, "enumerating: %zu prefixes", enumeration->opened.count);
    }
    return true;
}
