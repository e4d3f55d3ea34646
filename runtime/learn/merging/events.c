#include "runtime/learn/merging/events.h"

#include "runtime/model/observer.h"

bool announce_candidate(const RedBlue *engine, uint32_t blue) {
    if (!OBSERVED(engine->context, taken_up))
        return true;
    size_t slot = 0;
    while (engine->slots.items[slot] != blue)
        slot++;
    const TreeNode *node = &engine->tree.items[blue];
    return OBSERVE(engine->context, taken_up, (State)(slot / engine->symbol_count),
                   symbol_name(engine->alphabet, node->symbol), node->visits);
}

static double count_of(const RedBlue *engine, uint32_t state, Symbol event) {
    if (event == END_OF_WORD)
        return engine->tree.items[state].stops;
    uint32_t arc = red_blue_arc(engine, state, event);
    return arc == 0 ? 0 : engine->tree.items[arc].uses;
}

bool announce_test(const RedBlue *engine, NodePair tested, NodePair decisive, double bound, bool passed) {
    if (!OBSERVED(engine->context, tested))
        return true;
    const TreeNode *nodes = engine->tree.items;
    FrequencyTestEvent test = {nodes[tested.kept].red, decisive.folded != tested.folded, passed,
                               .visits = {nodes[decisive.kept].visits, nodes[decisive.folded].visits},
                               .bound = bound};
    double widest = -1;
    for (Symbol symbol = 0; symbol <= engine->symbol_count; symbol++) {
        Symbol event = symbol < engine->symbol_count ? symbol : END_OF_WORD;
        double kept = count_of(engine, decisive.kept, event);
        double folded = count_of(engine, decisive.folded, event);
        double gap = fabs(kept / test.visits[0] - folded / test.visits[1]);
        if (gap > widest) {
            widest = gap;
            test.event = symbol_name(engine->alphabet, event);
            test.counts[0] = kept;
            test.counts[1] = folded;
        }
    }
    return OBSERVE(engine->context, tested, test);
}

bool announce_decision(const RedBlue *engine, uint32_t kept) {
    bool is_new = kept == NO_INDEX;
    return OBSERVE(engine->context, settled,
                   is_new ? (State)engine->reds.count : engine->tree.items[kept].red, is_new);
}
