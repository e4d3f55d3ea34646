#include "runtime/measure/subregular/classify.h"

#include "runtime/base/components.h"

// The arcs of the graph of pairs, and the states of all the monoid's elements together. Each takes 4 bytes.
enum { MAX_PAIR_ARCS = 100000000, MAX_MONOID_CELLS = 100000000, MAX_MONOID_ELEMENTS = 2000000 };

void verdicts_clear(Verdicts *verdicts) {
    for (int i = 0; i < CLASS_COUNT * PART_COUNT; i++)
        witness_clear(&verdicts->of[i / PART_COUNT].parts[i % PART_COUNT]);
}

static bool refute(Verdict *verdict, const char *first, const char *second) {
    verdict->patterns[0] = first;
    verdict->patterns[1] = second;
    return true;
}

static bool spell_letter(Context *context, Witness *word, uint32_t letter) {
    return vector_push(context, &word->symbols, letter);
}

static bool path(Context *context, const StateAction *action, State from, State to, Witness *word) {
    return word_between(context, action, (StatePair){from, from}, (StatePair){to, to}, word);
}

// The pairs of different states, or with `is_single` the states themselves, and where the letters lead them.
typedef struct {
    IndexVector rows, targets;
    Components components;
} Graph;

DEFINE_CLEANUP(Graph, graph) {
    RELEASE_ALL(graph->rows.items, graph->targets.items);
    components_clear(&graph->components);
}

static bool find_graph(Context *context, const StateAction *action, bool is_single, bool skips_neutral,
                       Graph *graph) {
    uint32_t n = action->states;
    uint32_t nodes = is_single ? n : n * n;
    SCOPED_MEMORY IndexVector letters = {0};
    for (uint32_t letter = 0; letter < action->letters.count; letter++)
        if (!(skips_neutral && action_is_neutral(action, letter)) && !vector_push(context, &letters, letter))
            return false;
    if (!vector_push(context, &graph->rows, 0))
        return false;
    for (uint32_t node = 0; node < nodes; node++) {
        if (!vector_reserve(context, &graph->targets, letters.count) || !keep_going(context))
            return false;
        for (size_t i = 0; i < letters.count; i++) {
            State left = action_move(action, node / n, letters.items[i]);
            State right = action_move(action, node % n, letters.items[i]);
            if (is_single || left != right)
                graph->targets.items[graph->targets.count++] = is_single ? right : left * n + right;
        }
        if (!vector_push(context, &graph->rows, (uint32_t)graph->targets.count))
            return false;
    }
    return components_find(context, nodes, graph->rows.items, graph->targets.items, &graph->components);
}

static bool is_on_cycle(const Graph *graph, uint32_t node) {
    for (uint32_t arc = graph->rows.items[node]; arc < graph->rows.items[node + 1]; arc++)
        if (graph->components.of_node[graph->targets.items[arc]] == graph->components.of_node[node])
            return true;
    return false;
}

// Strictly k-local means that any k - 1 symbols lead all live states to one, or kill them (Caron 1998). So
// the live pairs must have no cycle, and their longest path gives k.
static bool test_locality(Context *context, const StateAction *action, const Graph *pairs, bool on_tier,
                          Verdict *verdict) {
    uint32_t n = action->states;
    SCOPED_MEMORY uint32_t *spans = ALLOCATE(context, size_product(n, n), uint32_t);
    verdict->k = 1;
    for (uint32_t i = 0; spans && i < n * n; i++) {
        uint32_t node = pairs->components.members[i];
        StatePair pair = {node / n, node % n};
        if (pair.left == pair.right || pair.left == action->dead || pair.right == action->dead)
            continue;
        if (is_on_cycle(pairs, node))
            return refute(verdict, "u(e)", "v(e)") &&
                   word_to(context, action, pair.left, &verdict->parts[PART_U]) &&
                   word_to(context, action, pair.right, &verdict->parts[PART_V]) &&
                   word_round(context, action, pair, on_tier, &verdict->parts[PART_E]);
        spans[node] = 2;
        for (uint32_t arc = pairs->rows.items[node]; arc < pairs->rows.items[node + 1]; arc++)
            if (spans[pairs->targets.items[arc]] >= spans[node])
                spans[node] = spans[pairs->targets.items[arc]] + 1;
        verdict->k = spans[node] > verdict->k ? spans[node] : verdict->k;
    }
    return spans != NULL;
}

static PairVerdict judge_deletion(const PairSearch *search, StatePair pair) {
    const bool *is_final = search->action->dfa->is_final;
    if (is_final[pair.left] && !is_final[pair.right])
        return PAIR_GOAL;
    return pair.left == pair.right || pair.left == search->action->dead ? PAIR_CLOSED : PAIR_OPEN;
}

// Strictly piecewise means that no word leaves the language when a symbol is deleted (Rogers et al. 2010).
static bool test_deletion(Context *context, const StateAction *action, Verdict *verdict) {
    SCOPED(PairSearch) search = {action, judge_deletion};
    StatePair start = {NO_INDEX};
    for (State state = 0; state < action->states && start.left == NO_INDEX; state++) {
        for (uint32_t letter = 0; letter < action->letters.count; letter++) {
            StatePair pair = {action_move(action, state, letter), state};
            PairVerdict judged = judge_deletion(&search, pair);
            start = judged == PAIR_GOAL ? pair : start;
            if (judged == PAIR_OPEN && !pair_search_add(context, &search, pair))
                return false;
        }
    }
    if (start.left == NO_INDEX && !pair_search_run(context, &search, &verdict->parts[PART_Z]))
        return false;
    if (verdict->parts[PART_Z].found)
        start = *(const StatePair *)key_table_key(&search.pairs, search.start);
    return start.left == NO_INDEX ||
           (refute(verdict, "ux", "u") && word_to(context, action, start.right, &verdict->parts[PART_U]) &&
            path(context, action, start.right, start.left, &verdict->parts[PART_X]));
}

// The first state from which the two letters lead to different sinks, or NO_INDEX.
static State find_fork(const StateAction *action, const Components *order, uint32_t a, uint32_t b,
                       State *sinks) {
    for (uint32_t i = 0; i < action->states; i++) {
        State state = order->members[i];
        State left = action_move(action, state, a);
        State right = action_move(action, state, b);
        if (left != state && right != state && sinks[left] != sinks[right])
            return state;
        sinks[state] = left != state ? sinks[left] : right != state ? sinks[right] : state;
    }
    return NO_INDEX;
}

// Piecewise testable means no cycle but loops, and that any two letters from a state can be brought together
// again by those two alone (Simon 1975; Klíma and Polák 2013).
static bool test_confluence(Context *context, const StateAction *action, const Components *order,
                            Verdict *verdict) {
    Witness *parts = verdict->parts;
    for (uint32_t component = 0; component < order->count; component++) {
        const State *members = order->members + order->starts[component];
        if (order->starts[component + 1] - order->starts[component] > 1)
            return refute(verdict, "u(xy)", "u(xy)x") &&
                   word_to(context, action, members[0], &parts[PART_U]) &&
                   path(context, action, members[0], members[1], &parts[PART_X]) &&
                   path(context, action, members[1], members[0], &parts[PART_Y]);
    }
    SCOPED_MEMORY State *sinks = ALLOCATE(context, action->states, State);
    for (uint32_t a = 0; sinks && a < action->letters.count; a++) {
        for (uint32_t b = 0; b < a && keep_going(context); b++) {
            State fork = find_fork(action, order, a, b, sinks);
            if (fork != NO_INDEX)
                return refute(verdict, "ux(xy)", "uy(xy)") &&
                       word_to(context, action, fork, &parts[PART_U]) &&
                       spell_letter(context, &parts[PART_X], a) && spell_letter(context, &parts[PART_Y], b);
        }
    }
    return !context_failed(context);
}

// Even with counts up to a threshold, a long run of one word leaves just one state of each component that it
// fixes.
static bool test_runs(Context *context, const StateAction *action, const Components *order,
                      const Graph *pairs, Verdict *verdict) {
    Witness *parts = verdict->parts;
    for (uint32_t node = 0; node < action->states * action->states; node++) {
        StatePair pair = {node / action->states, node % action->states};
        if (order->of_node[pair.left] == order->of_node[pair.right] && is_on_cycle(pairs, node))
            return refute(verdict, "u((e)x(e)y)(e)", "u((e)x(e)y)(e)x(e)") &&
                   word_to(context, action, pair.left, &parts[PART_U]) &&
                   word_round(context, action, pair, false, &parts[PART_E]) &&
                   path(context, action, pair.left, pair.right, &parts[PART_X]) &&
                   path(context, action, pair.right, pair.left, &parts[PART_Y]);
    }
    return true;
}

// For each state and component, whether the one leads to the other.
static bool *find_reach(Context *context, const StateAction *action, const Components *order) {
    bool *reaches = ALLOCATE(context, size_product(order->count, order->count), bool);
    for (uint32_t i = 0; reaches && i < action->states; i++) {
        uint32_t from = order->of_node[order->members[i]];
        reaches[(size_t)from * order->count + from] = true;
        for (uint32_t letter = 0; letter < action->letters.count; letter++) {
            uint32_t next = order->of_node[action_move(action, order->members[i], letter)];
            for (uint32_t to = 0; next != from && to <= next; to++)
                reaches[(size_t)from * order->count + to] |= reaches[(size_t)next * order->count + to];
        }
    }
    return reaches;
}

typedef struct {
    const Components *order;
    const bool *reaches;
    uint32_t component;
} Target;

static bool leads_to(const Target *target, State state) {
    return target->reaches[(size_t)target->order->of_node[state] * target->order->count + target->component];
}

static PairVerdict judge_parting(const PairSearch *search, StatePair pair) {
    bool left = leads_to(search->data, pair.left);
    return left != leads_to(search->data, pair.right) ? PAIR_GOAL
           : left && pair.left != pair.right          ? PAIR_OPEN
                                                      : PAIR_CLOSED;
}

// z parts p from q, and y leads the one that can still reach q back to it.
static bool refute_parting(Context *context, const StateAction *action, const Target *target, StatePair pair,
                           Verdict *verdict) {
    Witness *parts = verdict->parts;
    StatePair parted = pair;
    for (size_t i = 0; i < parts[PART_Z].symbols.count; i++)
        parted = (StatePair){action_move(action, parted.left, parts[PART_Z].symbols.items[i]),
                             action_move(action, parted.right, parts[PART_Z].symbols.items[i])};
    bool is_left = leads_to(target, parted.left);
    State back = is_left ? parted.left : parted.right;
    refute(verdict, is_left ? "u(e)zy(e)" : "u(e)x(e)zy(e)", is_left ? "u(e)zy(e)zy(e)" : "u(e)zy(e)x(e)");
    return word_to(context, action, pair.left, &parts[PART_U]) &&
           word_round(context, action, pair, false, &parts[PART_E]) &&
           path(context, action, pair.left, pair.right, &parts[PART_X]) &&
           (back == pair.right || path(context, action, back, pair.right, &parts[PART_Y]));
}

// Given test_runs(), locally testable means: if one word fixes p and q, and p leads to q, then after any word
// both can still reach q or neither can (Kim, McNaughton and McCloskey 1991; Trahtman 1999).
static bool test_parting(Context *context, const StateAction *action, const Components *order,
                         const Graph *pairs, Verdict *verdict) {
    SCOPED_MEMORY bool *reaches = find_reach(context, action, order);
    for (uint32_t component = 0; reaches && component < order->count; component++) {
        Target target = {order, reaches, component};
        SCOPED(PairSearch) search = {action, judge_parting, &target};
        for (uint32_t i = order->starts[component]; i < order->starts[component + 1]; i++)
            for (State state = 0; state < action->states; state++)
                if (leads_to(&target, state) &&
                    is_on_cycle(pairs, state * action->states + order->members[i]) &&
                    !pair_search_add(context, &search, (StatePair){state, order->members[i]}))
                    return false;
        if (!pair_search_run(context, &search, &verdict->parts[PART_Z]))
            return false;
        if (verdict->parts[PART_Z].found)
            return refute_parting(context, action, &target,
                                  *(const StatePair *)key_table_key(&search.pairs, search.start), verdict);
    }
    return reaches != NULL;
}

static bool holds(const Verdicts *verdicts, LanguageClass language_class) {
    return verdicts->of[language_class].patterns[0] == NULL;
}

// A word that permutes states refutes every class, since all are star-free.
static bool refute_by_period(Context *context, const Monoid *monoid, Verdict *verdict) {
    return refute(verdict, "u(e)", "u(e)e") &&
           word_to(context, monoid->action, monoid->cycling, &verdict->parts[PART_U]) &&
           witness_spell(context, &verdict->parts[PART_E], &monoid->words,
                         monoid->words.items[monoid->periodic]);
}

static bool consult_monoid(Context *context, const StateAction *action, Verdicts *verdicts) {
    bool is_ltt_open = holds(verdicts, CLASS_LTT) && !holds(verdicts, CLASS_LT);
    if (!is_ltt_open &&
        (holds(verdicts, CLASS_LT) || holds(verdicts, CLASS_PT) || holds(verdicts, CLASS_TSL)))
        return true;
    SCOPED(Monoid) monoid = {0};
    size_t limit = MAX_MONOID_CELLS / (action->states + action->letters.count);
    if (!monoid_find(context, action, limit < MAX_MONOID_ELEMENTS ? limit : MAX_MONOID_ELEMENTS, true,
                     &monoid))
        return context->error.kind == ERROR_LIMIT &&
               hint(context, "the language is not in lt, and %s cannot be decided without the monoid",
                    is_ltt_open ? "ltt" : "star_free");
    if (monoid.periodic == NO_INDEX)
        return !is_ltt_open || test_thresholds(context, &monoid, &verdicts->of[CLASS_LTT]);
    return refute_by_period(context, &monoid, &verdicts->of[CLASS_STAR_FREE]) &&
           (!is_ltt_open || refute_by_period(context, &monoid, &verdicts->of[CLASS_LTT]));
}

static bool test_pairs(Context *context, const StateAction *action, const Components *order,
                       Verdicts *verdicts) {
    if ((double)action->states * action->states * ((double)action->letters.count + 8) > MAX_PAIR_ARCS)
        return fail_limit(
            context,
            "the minimal DFA has %u states and %zu symbols that act differently, and classify takes "
            "at most %d for states² × (symbols + 8)",
            action->states, action->letters.count, MAX_PAIR_ARCS);
    {
        SCOPED(Graph) on_tier = {0};
        if (!find_graph(context, action, false, true, &on_tier) ||
            !test_locality(context, action, &on_tier, true, &verdicts->of[CLASS_TSL]))
            return false;
    }
    SCOPED(Graph) pairs = {0};
    return find_graph(context, action, false, false, &pairs) &&
           test_locality(context, action, &pairs, false, &verdicts->of[CLASS_SL]) &&
           test_runs(context, action, order, &pairs, &verdicts->of[CLASS_LTT]) &&
           (holds(verdicts, CLASS_LTT) ? test_parting : test_runs)(context, action, order, &pairs,
                                                                   &verdicts->of[CLASS_LT]);
}

static bool is_finite_language(const StateAction *action, const Graph *states) {
    for (State state = 0; state < action->states; state++)
        if (state != action->dead && is_on_cycle(states, state))
            return false;
    return true;
}

bool classify(Context *context, const StateAction *action, Verdicts *verdicts) {
    enum { MAX_FINITE_STATES_PAIRED = 1000 }; // A finite language needs its pairs only for the least k.
    SCOPED(Graph) states = {0};
    if (!find_graph(context, action, true, false, &states))
        return false;
    bool needs_pairs = action->states <= MAX_FINITE_STATES_PAIRED || !is_finite_language(action, &states);
    return (!needs_pairs || test_pairs(context, action, &states.components, verdicts)) &&
           test_deletion(context, action, &verdicts->of[CLASS_SP]) &&
           test_confluence(context, action, &states.components, &verdicts->of[CLASS_PT]) &&
           consult_monoid(context, action, verdicts);
}
