#include "runtime/learn/merging/tests.h"

#include "runtime/learn/merging/events.h"

void tester_clear(Tester *tester) {
    release(tester->chances.items);
    *tester = (Tester){0};
}

// The weight of the words that leave the state by the symbol.
static double uses_of(const RedBlue *engine, uint32_t state, Symbol symbol) {
    uint32_t arc = red_blue_arc(engine, state, symbol);
    return arc == 0 ? 0 : engine->tree.items[arc].uses;
}

// Whether every event's count differs by at most the bound, once the counts of each state are scaled.
static bool rows_agree(const RedBlue *engine, NodePair pair, const double *scales, double bound) {
    const TreeNode *nodes = engine->tree.items;
    if (fabs(nodes[pair.kept].stops * scales[0] - nodes[pair.folded].stops * scales[1]) > bound)
        return false;
    FOR_EACH_TREE_ARC(arc, nodes, pair.folded)
        if (fabs(uses_of(engine, pair.kept, nodes[arc].symbol) * scales[0] - nodes[arc].uses * scales[1]) >
            bound)
            return false;
    // A red state may have an arc for each of very many symbols.
    uint32_t red = nodes[pair.kept].red;
    if (red != NO_INDEX && engine->heaviest.items[red] * scales[0] <= bound)
        return true;
    FOR_EACH_TREE_ARC(arc, nodes, pair.kept)
        if (nodes[arc].uses * scales[0] > bound && red_blue_arc(engine, pair.folded, nodes[arc].symbol) == 0)
            return false;
    return true;
}

static bool start_walk(RedBlue *engine, NodePair pair) {
    engine->pending.count = 0;
    return vector_push(engine->context, &engine->pending, pair);
}

bool alergia_test(Tester *tester, NodePair pair, bool *passed) {
    RedBlue *engine = tester->engine;
    const TreeNode *nodes = engine->tree.items;
    double least_squared_width = (M_LN2 - log(tester->alpha)) / 2;
    NodePair tested = pair;
    double first_bound = 0;
    if (!start_walk(engine, pair))
        return false;
    while (engine->pending.count > 0) {
        pair = engine->pending.items[--engine->pending.count];
        double scales[] = {1 / nodes[pair.kept].visits, 1 / nodes[pair.folded].visits};
        double squared_width = least_squared_width;
        if (tester->shares_alpha)
            squared_width += log(nodes[tested.folded].visits * scales[1]) / 2;
        double bound = sqrt(squared_width) * (sqrt(scales[0]) + sqrt(scales[1]));
        if (pair.folded == tested.folded)
            first_bound = bound;
        *passed = rows_agree(engine, pair, scales, bound);
        if (!*passed)
            return announce_test(engine, tested, pair, bound, false) && keep_going(engine->context);
        FOR_EACH_TREE_ARC(arc, nodes, pair.folded) {
            // Below so rare an arc the bound is over 1, and nothing can fail.
            uint32_t twin =
                nodes[arc].uses > squared_width ? red_blue_arc(engine, pair.kept, nodes[arc].symbol) : 0;
            if (twin != 0 &&
                !vector_push(engine->context, &engine->pending, (NodePair){nodes[twin].target, arc}))
                return false;
        }
    }
    return announce_test(engine, tested, tested, first_bound, true) && keep_going(engine->context);
}

// What pooling two counts adds to the sum of c·ln c.
static double pooling_gain(double a, double b) {
    if (a == 0 || b == 0)
        return 0;
    return a * log1p(b / a) + b * log1p(a / b);
}

typedef struct {
    double loss; // Of log-likelihood.
    double hopeless_loss;
    size_t removed;
} Divergence;

static bool observe_divergence(const RedBlue *engine, NodePair pair, void *data) {
    Divergence *divergence = data;
    const TreeNode *nodes = engine->tree.items;
    divergence->removed++;
    divergence->loss += pooling_gain(nodes[pair.kept].visits, nodes[pair.folded].visits) -
                        pooling_gain(nodes[pair.kept].stops, nodes[pair.folded].stops);
    FOR_EACH_TREE_ARC(arc, nodes, pair.folded)
        divergence->loss -= pooling_gain(uses_of(engine, pair.kept, nodes[arc].symbol), nodes[arc].uses);
    return divergence->loss < divergence->hopeless_loss;
}

static bool measure_blue(Tester *tester, uint32_t blue) {
    RedBlue *engine = tester->engine;
    if (tester->measured_blue == blue)
        return true;
    tester->measured_blue = blue;
    if (!start_walk(engine, (NodePair){0, blue}))
        return false;
    for (tester->blue_size = 0; engine->pending.count > 0; tester->blue_size++) {
        uint32_t node = engine->pending.items[--engine->pending.count].folded;
        FOR_EACH_TREE_ARC(arc, engine->tree.items, node)
            if (!vector_push(engine->context, &engine->pending, (NodePair){0, arc}))
                return false;
    }
    return true;
}

// Here alpha is in nats of the whole sample's log-likelihood. The loss only grows as a fold goes on, and no
// fold removes more than the blue tree, so a bad one is given up early.
bool mdi_test(Tester *tester, NodePair pair, bool *passed) {
    if (!measure_blue(tester, pair.folded))
        return false;
    Divergence divergence = {.hopeless_loss = tester->alpha * (double)tester->blue_size};
    if (!red_blue_try(tester->engine, pair, observe_divergence, &divergence, passed))
        return false;
    *passed = *passed && divergence.loss < tester->alpha * (double)divergence.removed;
    return true;
}

// Beside each pending pair stand the chances of getting there from the red state and from the blue one.
static bool push_chances(Tester *tester, double from_red, double from_blue) {
    Context *context = tester->engine->context;
    return vector_push(context, &tester->chances, from_red) &&
           vector_push(context, &tester->chances, from_blue);
}

static bool push_likely_pairs(Tester *tester, NodePair pair, const double *scales, double bound) {
    RedBlue *engine = tester->engine;
    const TreeNode *nodes = engine->tree.items;
    FOR_EACH_TREE_ARC(arc, nodes, pair.folded) {
        uint32_t twin = red_blue_arc(engine, pair.kept, nodes[arc].symbol);
        double from_red = nodes[twin].uses * scales[0];
        double from_blue = nodes[arc].uses * scales[1];
        if (twin != 0 && fmax(from_red, from_blue) > bound &&
            !(vector_push(engine->context, &engine->pending, (NodePair){nodes[twin].target, arc}) &&
              push_chances(tester, from_red, from_blue)))
            return false;
    }
    return true;
}

bool clark_thollard_test(Tester *tester, NodePair pair, bool *passed) {
    RedBlue *engine = tester->engine;
    const TreeNode *nodes = engine->tree.items;
    double spread = 1 / nodes[pair.kept].visits + 1 / nodes[pair.folded].visits;
    double bound = fmax(tester->mu / 2, sqrt(spread * (M_LN2 - log(tester->alpha)) / 2));
    tester->chances.count = 0;
    if (!start_walk(engine, pair) || !push_chances(tester, 1, 1))
        return false;
    for (*passed = true; *passed && engine->pending.count > 0;) {
        pair = engine->pending.items[--engine->pending.count];
        tester->chances.count -= 2;
        const double *chances = tester->chances.items + tester->chances.count;
        double scales[] = {chances[0] / nodes[pair.kept].visits, chances[1] / nodes[pair.folded].visits};
        *passed = rows_agree(engine, pair, scales, bound);
        if (*passed && !push_likely_pairs(tester, pair, scales, bound))
            return false;
    }
    return keep_going(engine->context);
}
