#include "runtime/learn/merging/tests.h"

#include "runtime/model/observer.h"

void tester_clear(Tester *tester) {
    release(tester->suffixes.items);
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

// Tells an observer of the event with the widest gap in `decisive`: the pair that failed, or else `tested`.
static bool announce_test(const RedBlue *engine, NodePair tested, NodePair decisive, double bound,
                          bool passed) {
    if (!OBSERVED(engine->context, tested))
        return true;
    const TreeNode *nodes = engine->tree.items;
    FrequencyTestEvent test = {nodes[tested.kept].red, decisive.folded != tested.folded, passed,
                               .visits = {nodes[decisive.kept].visits, nodes[decisive.folded].visits},
                               .bound = bound};
    double widest = -1;
    for (Symbol symbol = 0; symbol <= engine->symbol_count; symbol++) {
        bool stops = symbol == engine->symbol_count;
        double kept = stops ? nodes[decisive.kept].stops : uses_of(engine, decisive.kept, symbol);
        double folded = stops ? nodes[decisive.folded].stops : uses_of(engine, decisive.folded, symbol);
        double gap = fabs(kept / test.visits[0] - folded / test.visits[1]);
        if (gap > widest) {
            widest = gap;
            test.event = symbol_name(engine->alphabet, stops ? END_OF_WORD : symbol);
            test.counts[0] = kept;
            test.counts[1] = folded;
        }
    }
    return OBSERVE(engine->context, tested, test);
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

bool clark_thollard_test(Tester *tester, NodePair pair, bool *passed) {
    RedBlue *engine = tester->engine;
    const TreeNode *nodes = engine->tree.items;
    double spread = 1 / nodes[pair.kept].visits + 1 / nodes[pair.folded].visits;
    double bound = fmax(tester->mu / 2, sqrt(spread * (M_LN2 - log(tester->alpha)) / 2));
    tester->suffixes.count = 0;
    if (!vector_push(engine->context, &tester->suffixes, (SuffixPair){pair, 1, 1}))
        return false;
    while (tester->suffixes.count > 0) {
        SuffixPair suffix = tester->suffixes.items[--tester->suffixes.count];
        pair = suffix.pair;
        double scales[] = {suffix.from_red / nodes[pair.kept].visits,
                           suffix.from_blue / nodes[pair.folded].visits};
        *passed = rows_agree(engine, pair, scales, bound);
        if (!*passed)
            break;
        FOR_EACH_TREE_ARC(arc, nodes, pair.folded) {
            uint32_t twin = red_blue_arc(engine, pair.kept, nodes[arc].symbol);
            SuffixPair next = {
                {nodes[twin].target, arc}, nodes[twin].uses * scales[0], nodes[arc].uses * scales[1]};
            if (twin != 0 && fmax(next.from_red, next.from_blue) > bound &&
                !vector_push(engine->context, &tester->suffixes, next))
                return false;
        }
    }
    return keep_going(engine->context);
}
