#include "runtime/learn/merging/ranking.h"

// Both constants are empirical. The top of a blue tree is about this many events.
enum { ENOUGH_EVENTS = 32 };

// As many visits with the sample's overall frequencies are added to a state's own.
static const double PRIOR_VISITS = 2;

bool ranking_start(Ranking *ranking, const RedBlue *engine) {
    *ranking = (Ranking){.engine = engine};
    ranking->frequencies = ALLOCATE(engine->context, (size_t)engine->symbol_count + 1, double);
    if (ranking->frequencies == NULL)
        return false;
    double total = 0;
    for (size_t i = 0; i < engine->tree.count; i++) {
        const TreeNode *node = &engine->tree.items[i];
        ranking->frequencies[node->symbol] += node->uses;
        ranking->frequencies[engine->symbol_count] += node->stops;
        total += node->visits;
    }
    for (size_t event = 0; event <= engine->symbol_count; event++)
        ranking->frequencies[event] = fmax(ranking->frequencies[event] / total, 1e-100);
    return true;
}

void ranking_clear(Ranking *ranking) {
    RELEASE_ALL(ranking->frequencies, ranking->events.items, ranking->scores.items);
    *ranking = (Ranking){0};
}

// Breadth first. Event 0 stands for arriving in the blue state.
static bool list_events(Ranking *ranking, uint32_t blue) {
    Context *context = ranking->engine->context;
    const TreeNode *nodes = ranking->engine->tree.items;
    ranking->events.count = 0;
    if (!vector_push(context, &ranking->events, (BlueEvent){.arc = blue}))
        return false;
    for (uint32_t i = 0; i < ranking->events.count && ranking->events.count < ENOUGH_EVENTS; i++) {
        uint32_t node = ranking->events.items[i].arc;
        if (node == 0)
            continue;
        if (nodes[node].stops > 0 &&
            !vector_push(context, &ranking->events, (BlueEvent){i, END_OF_WORD, .count = nodes[node].stops}))
            return false;
        FOR_EACH_TREE_ARC(arc, nodes, node)
            if (!vector_push(context, &ranking->events,
                             (BlueEvent){i, nodes[arc].symbol, arc, .count = nodes[arc].uses}))
                return false;
    }
    return true;
}

// How many times likelier the event is in the state than in the sample as a whole.
static double follow_event(const Ranking *ranking, BlueEvent *event, uint32_t state) {
    const RedBlue *engine = ranking->engine;
    const TreeNode *nodes = engine->tree.items;
    bool is_stop = event->symbol == END_OF_WORD;
    uint32_t arc = is_stop ? 0 : red_blue_arc(engine, state, event->symbol);
    double count = is_stop ? nodes[state].stops : nodes[arc].uses;
    double frequency = ranking->frequencies[is_stop ? engine->symbol_count : event->symbol];
    if (arc != 0)
        event->reached = nodes[arc].target;
    return (count + PRIOR_VISITS * frequency) / ((nodes[state].visits + PRIOR_VISITS) * frequency);
}

// Where the red side has no state to compare with, the rest of the blue tree counts for nothing.
static double score_of(Ranking *ranking, uint32_t red) {
    BlueEvent *events = ranking->events.items;
    double score = 0;
    double product = ranking->engine->tree.items[red].visits; // Of the single events, to spare logarithms.
    events[0].reached = red;
    for (size_t i = 1; i < ranking->events.count; i++) {
        uint32_t state = events[events[i].after].reached;
        events[i].reached = NO_INDEX;
        if (state == NO_INDEX)
            continue;
        double ratio = follow_event(ranking, &events[i], state);
        if (events[i].count == 1 && product > 1e-100 && product < 1e100)
            product *= ratio;
        else
            score += events[i].count * log(ratio);
    }
    return fmax(score + log(product), -DBL_MAX);
}

bool ranking_score(Ranking *ranking, uint32_t blue) {
    const RedBlue *engine = ranking->engine;
    ranking->scores.count = 0;
    if (!list_events(ranking, blue) || !vector_reserve(engine->context, &ranking->scores, engine->reds.count))
        return false;
    for (size_t red = 0; red < engine->reds.count; red++)
        ranking->scores.items[ranking->scores.count++] = score_of(ranking, engine->reds.items[red]);
    return true;
}

uint32_t ranking_take(Ranking *ranking) {
    double *scores = ranking->scores.items;
    size_t best = 0;
    for (size_t red = 1; red < ranking->scores.count; red++)
        if (scores[red] > scores[best])
            best = red;
    if (scores[best] == -INFINITY)
        return NO_INDEX;
    scores[best] = -INFINITY;
    return ranking->engine->reds.items[best];
}
