#include "runtime/learn/fit/loss.h"

#include <string.h>

#include "runtime/base/parallel.h"

#define FOR_EACH_LANE_GROUP(i, stride) for (size_t i = 0; (i) < (stride); (i) += LANES)

// A sweep goes down the tree to sum the table's rows over the features of each context, turns that sum into a
// result as its job says, and on the way back adds each result to the sums of the context's features.
typedef enum { JOB_RULE_OUT, JOB_EVALUATE, JOB_HESSIAN_PRODUCT } Job;

typedef struct {
    Loss *loss;
    Job job;
} Sweep;

// The contexts from the root to the current one, with a row of input and a row of results for each.
// Level 0 stands above the root.
typedef struct {
    const Loss *loss;
    size_t stride, level;
    uint32_t *path;
    double *inputs, *results, *sums;
} TreeWalk;

KERNEL_PART void descend(TreeWalk *walk, uint32_t index) {
    const ContextTree *tree = &walk->loss->tree;
    const ContextNode *node = &tree->nodes[index];
    size_t stride = walk->stride;
    walk->path[++walk->level] = index;
    double *input = walk->inputs + walk->level * stride;
    const double *from = input - stride;
    for (uint32_t change = node->gained, end = node[1].gained; change < end; change++, from = input) {
        const double *row = walk->loss->table + tree->changes[change] * stride;
        double sign = change < node->lost ? 1 : -1;
        FOR_EACH_LANE_GROUP(i, stride)
            LANES_AT(input + i) = LANES_AT(from + i) + sign * LANES_AT(row + i);
    }
}

KERNEL_PART void ascend(TreeWalk *walk) {
    const ContextTree *tree = &walk->loss->tree;
    const ContextNode *node = &tree->nodes[walk->path[walk->level]];
    size_t stride = walk->stride;
    double *result = walk->results + walk->level-- * stride;
    FOR_EACH_LANE_GROUP(i, stride)
        LANES_AT(result - stride + i) += LANES_AT(result + i);
    for (uint32_t change = node->gained, end = node[1].gained; change < end; change++) {
        double *sum = walk->sums + tree->changes[change] * stride;
        double sign = change < node->lost ? 1 : -1;
        FOR_EACH_LANE_GROUP(i, stride)
            LANES_AT(sum + i) += sign * LANES_AT(result + i);
    }
}

// The input counts the current rows that rule each event out.
KERNEL_PART void rule_out(const Loss *loss, uint32_t index, const double *input, double *result) {
    size_t events = (size_t)names_count(loss->basis.structure->alphabet) + 1;
    int8_t *possible = loss->possible + index * loss->stride;
    for (size_t i = 0; i < loss->stride; i++) {
        result[i] = i < events && input[i] == 0;
        possible[i] = (int8_t)-result[i];
    }
}

// e^x for x of at most 0, to about a unit in the last place, and 0 where that would underflow. It is
// 2^n·e^r with r within ±ln(2)/2, where 13 terms of the series suffice. The library's takes one x at a time.
KERNEL_PART void exponentiate(Lanes *lanes) {
    const double rounder = 0x1.8p52; // Adding it leaves the nearest whole number in the lowest bits.
    const double ln2_high = 0x1.62e42fee00000p-1;
    const double ln2_low = 0x1.a39ef35793c76p-33;
    LaneBits in_range = (LaneBits)(*lanes > -700);
    Lanes x = (Lanes)((LaneBits)*lanes & in_range);
    Lanes shifted = x * M_LOG2E + rounder;
    Lanes n = shifted - rounder;
    Lanes r = (x - n * ln2_high) - n * ln2_low;
    Lanes r2 = r * r;
    Lanes r4 = r2 * r2;
    Lanes low = (1.0 / 2 + r * (1.0 / 6)) + r2 * (1.0 / 24 + r * (1.0 / 120));
    Lanes middle = (1.0 / 720 + r * (1.0 / 5040)) + r2 * (1.0 / 40320 + r * (1.0 / 362880));
    Lanes high = (1.0 / 3628800 + r * (1.0 / 39916800)) + r2 * (1.0 / 479001600 + r * (1.0 / 6227020800));
    Lanes series = 1 + (r + r2 * (low + r4 * (middle + r4 * high)));
    *lanes =
        (Lanes)((LaneBits)(series * (Lanes)(((LaneBits)shifted << 52) + ((uint64_t)1023 << 52))) & in_range);
}

// Gives the expected counts, and returns the weighted logarithm of the normaliser.
KERNEL_PART double evaluate(const Loss *loss, uint32_t index, const double *input, double *result) {
    size_t stride = loss->stride;
    const int8_t *possible = loss->possible + index * stride;
    double *probabilities = loss->probabilities + index * stride;
    double weight = loss->tree.nodes[index].weight;
    const Lanes impossible = (Lanes){0} - INFINITY;
    Lanes tops = impossible;
    FOR_EACH_LANE_GROUP(i, stride) {
        LaneBits mask = {(uint64_t)possible[i], (uint64_t)possible[i + 1], (uint64_t)possible[i + 2],
                         (uint64_t)possible[i + 3]};
        LaneBits bits = ((LaneBits)LANES_AT(input + i) & mask) | ((LaneBits)impossible & ~mask);
        LaneBits higher = (LaneBits)((Lanes)bits > tops);
        tops = (Lanes)((bits & higher) | ((LaneBits)tops & ~higher));
        LANES_AT(result + i) = (Lanes)bits;
    }
    double largest = tops[0];
    for (size_t lane = 1; lane < LANES; lane++)
        largest = tops[lane] > largest ? tops[lane] : largest;
    Lanes partial = {0};
    FOR_EACH_LANE_GROUP(i, stride) {
        Lanes powers = LANES_AT(result + i) - largest;
        exponentiate(&powers);
        partial += LANES_AT(result + i) = powers;
    }
    double total = (partial[0] + partial[1]) + (partial[2] + partial[3]);
    double scale = 1 / total;
    FOR_EACH_LANE_GROUP(i, stride)
        LANES_AT(result + i) = weight * (LANES_AT(probabilities + i) = LANES_AT(result + i) * scale);
    return weight * (largest + log(total));
}

KERNEL_PART void multiply_by_hessian(const Loss *loss, uint32_t index, const double *input, double *result) {
    size_t stride = loss->stride;
    const double *probabilities = loss->probabilities + index * stride;
    double weight = loss->tree.nodes[index].weight;
    Lanes partial = {0};
    FOR_EACH_LANE_GROUP(i, stride)
        partial += LANES_AT(probabilities + i) * LANES_AT(input + i);
    double mean = (partial[0] + partial[1]) + (partial[2] + partial[3]);
    FOR_EACH_LANE_GROUP(i, stride)
        LANES_AT(result + i) = weight * LANES_AT(probabilities + i) * (LANES_AT(input + i) - mean);
}

VECTORISED static double sweep_range(TreeWalk walk, Job job, uint32_t begin, uint32_t end) {
    const ContextNode *nodes = walk.loss->tree.nodes;
    for (uint32_t index = nodes[begin].parent; index != NO_INDEX; index = nodes[index].parent)
        walk.path[nodes[index].depth + 1] = index;
    while (walk.level < nodes[begin].depth)
        descend(&walk, walk.path[walk.level + 1]);
    double total = 0;
    for (uint32_t index = begin; index < end && alarm_current() == ALARM_NONE; index++) {
        while (walk.level > nodes[index].depth)
            ascend(&walk);
        descend(&walk, index);
        const double *input = walk.inputs + walk.level * walk.stride;
        double *result = walk.results + walk.level * walk.stride;
        if (job == JOB_HESSIAN_PRODUCT)
            multiply_by_hessian(walk.loss, index, input, result);
        else if (job == JOB_EVALUATE)
            total += evaluate(walk.loss, index, input, result);
        else
            rule_out(walk.loss, index, input, result);
    }
    while (walk.level > 0)
        ascend(&walk);
    return total;
}

static size_t table_size(const Loss *loss) {
    return loss->basis.features.count * loss->stride;
}

static bool sweep_part(Context *context, size_t part, void *data) {
    const Sweep *sweep = data;
    Loss *loss = sweep->loss;
    size_t levels = (size_t)loss->tree.height + 1;
    SCOPED_MEMORY uint32_t *path = ALLOCATE(context, levels, uint32_t);
    double *rows = path ? ALLOCATE_ALIGNED(context, size_product(2 * levels, loss->stride), double) : NULL;
    if (rows == NULL)
        return false;
    double *sums = memset(loss->sums + part * table_size(loss), 0, table_size(loss) * sizeof *sums);
    TreeWalk walk = {loss, loss->stride, 0, path, rows, rows + levels * loss->stride, sums};
    loss->totals[part] = sweep_range(walk, sweep->job, (uint32_t)(part * loss->tree.count / loss->part_count),
                                     (uint32_t)((part + 1) * loss->tree.count / loss->part_count));
    release_aligned(rows);
    return keep_going(context);
}

// From a feature's parameters to a row over the symbols and stopping, and back by summing.
static void spread(const View *view, Symbol stop, const double *parameters, double *row) {
    if (view->value_of == NULL)
        memcpy(row, parameters, (stop + 1) * sizeof *row);
    for (Symbol symbol = 0; view->value_of && symbol <= stop; symbol++)
        row[symbol] = parameters[view_event(view, symbol, stop)];
}

static void gather(const View *view, Symbol stop, const double *row, double *parameters) {
    if (view->value_of == NULL)
        memcpy(parameters, row, (stop + 1) * sizeof *row);
    else
        memset(parameters, 0, (view_stop(view) + 1) * sizeof *row);
    for (Symbol symbol = 0; view->value_of && symbol <= stop; symbol++)
        parameters[view_event(view, symbol, stop)] += row[symbol];
}

static bool sweep(Context *context, Loss *loss, Job job, const double *input, double *output) {
    const Feature *features = loss->basis.features.items;
    Symbol stop = names_count(loss->basis.structure->alphabet);
    for (size_t i = 0; i < loss->basis.features.count; i++)
        spread(features[i].view, stop, input + features[i].offset, loss->table + i * loss->stride);
    if (!parallel_for(context, loss->part_count, sweep_part, &(Sweep){loss, job}))
        return false;
    for (size_t part = 1; part < loss->part_count; part++)
        add_multiple(loss->sums, 1, loss->sums + part * table_size(loss), table_size(loss));
    for (size_t i = 0; i < loss->basis.features.count; i++)
        gather(features[i].view, stop, loss->sums + i * loss->stride, output + features[i].offset);
    return true;
}

bool loss_evaluate(Context *context, Loss *loss, const double *point, double *value, double *gradient) {
    if (!sweep(context, loss, JOB_EVALUATE, point, gradient))
        return false;
    add_multiple(gradient, -1, loss->counts, loss->basis.size);
    *value = -dot_product(point, loss->counts, loss->basis.size);
    for (size_t part = 0; part < loss->part_count; part++)
        *value += loss->totals[part];
    return true;
}

bool loss_hessian_product(Context *context, Loss *loss, const double *direction, double *product) {
    return sweep(context, loss, JOB_HESSIAN_PRODUCT, direction, product);
}

static bool find_possible(Context *context, Loss *loss) {
    const FeatureBasis *basis = &loss->basis;
    SCOPED_MEMORY double *rows = ALLOCATE(context, basis->row_size, double);
    SCOPED_MEMORY double *features = ALLOCATE(context, basis->size, double);
    if (rows == NULL || features == NULL)
        return false;
    double *next = rows;
    for (size_t i = 0; i < basis->structure->factors.count; i++) {
        const Factor *factor = &basis->structure->factors.items[i];
        for (State state = 0; state < factor->visited && alarm_current() == ALARM_NONE; state++)
            for (uint32_t event = 0; event <= view_stop(factor->view); event++)
                *next++ = loss_rules_out(loss, factor, state, event);
    }
    feature_basis_from_rows(basis, rows, features);
    if (!sweep(context, loss, JOB_RULE_OUT, features, features))
        return false;
    for (size_t i = 0; i < basis->size; i++)
        loss->matters[i] = features[i] > 0;
    return true;
}

// It depends on the problem alone, so that threads cannot change the order of any sum. Each part has its own
// sums, so there are only as many as the work repays.
static size_t choose_part_count(const Loss *loss) {
    // Round figures: a part has at least so many cells to sweep, and so many changes for each row of sums.
    enum { MAX_PARTS = 16, MIN_CELLS = 1 << 17, CHANGES_A_FEATURE = 16 };
    size_t changes = loss->tree.nodes[loss->tree.count].gained;
    size_t parts = 1;
    while (parts < MAX_PARTS && 2 * parts <= loss->tree.count &&
           changes * loss->stride >= 2 * parts * MIN_CELLS &&
           changes >= 2 * parts * CHANGES_A_FEATURE * loss->basis.features.count)
        parts *= 2;
    return parts;
}

bool loss_create(Context *context, const Structure *structure, bool keeps_zeros, Loss *loss) {
    if (!feature_basis_find(context, structure, &loss->basis) ||
        !context_tree_find(context, &loss->basis, &loss->tree))
        return false;
    loss->keeps_zeros = keeps_zeros;
    loss->stride = padded_to((size_t)names_count(structure->alphabet) + 1, LANES);
    loss->part_count = choose_part_count(loss);
    loss->counts = ALLOCATE(context, loss->basis.size, double);
    loss->matters = ALLOCATE(context, loss->basis.size, bool);
    loss->possible = ALLOCATE(context, size_product(loss->tree.count, loss->stride), int8_t);
    loss->probabilities = ALLOCATE_ALIGNED(context, size_product(loss->tree.count, loss->stride), double);
    loss->table = ALLOCATE_ALIGNED(context, table_size(loss), double);
    loss->sums = ALLOCATE_ALIGNED(context, size_product(loss->part_count, table_size(loss)), double);
    loss->totals = ALLOCATE(context, loss->part_count, double);
    if (context_failed(context))
        return false;
    feature_basis_count(&loss->basis, loss->counts);
    return find_possible(context, loss);
}

void loss_clear(Loss *loss) {
    feature_basis_clear(&loss->basis);
    context_tree_clear(&loss->tree);
    RELEASE_ALL(loss->counts, loss->matters, loss->possible, loss->totals);
    release_aligned(loss->probabilities);
    release_aligned(loss->table);
    release_aligned(loss->sums);
    *loss = (Loss){0};
}
