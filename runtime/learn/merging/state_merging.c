#include "runtime/learn/merging/state_merging.h"

#include <stdlib.h>

#include "runtime/base/number_text.h"
#include "runtime/base/sort.h"
#include "runtime/learn/merging/ranking.h"
#include "runtime/learn/merging/tests.h"
#include "runtime/model/observer.h"

// The defaults below were chosen on random targets, whose recipe is in docs/learning.md.

// A level is so much over the root of the words. As it goes to 0 so does the probability of a spurious state,
// while the bound still narrows. Above the limit a single word could fail a test, and every rare word would
// get states of its own.
enum { ALERGIA_LEVEL = 10, CLARK_THOLLARD_LEVEL = 5 };
static const double MAX_LEVEL = 0.25;

// MDI's test makes no allowance for sampling error, so it would keep a state for many a rare prefix. The
// visits that a state needs to be tested grow a little more slowly than the sample: any state of a target has
// them in the end, while the number of states, and so the time, stays in bounds.
static const double MIN_TESTED_VISITS = 30, TESTED_VISITS_POWER = 0.75, TESTED_VISITS_DIVISOR = 40;
enum { MDI_LARGER_ALPHAS = 2 }; // So many more than the default are tried, each √2 times the last.

typedef struct {
    const char *name;
    const char *alpha_name;
    MergeTest test;
    double level; // 0 in MDI, whose alpha is a price for each word.
} MergeMethod;

typedef struct {
    RedBlue engine;
    Ranking ranking;
    Tester tester;
    MergeTest test;
    double min_visits;
    size_t max_states;
    bool met_limit;
} Merging;

DEFINE_CLEANUP(Merging, merging) {
    tester_clear(&merging->tester);
    ranking_clear(&merging->ranking);
    red_blue_clear(&merging->engine);
}

static bool merge(RedBlue *engine, NodePair pair) {
    return OBSERVE(engine->context, settled, engine->tree.items[pair.kept].red, false) &&
           red_blue_merge(engine, pair);
}

static bool settle(Merging *merging, uint32_t blue) {
    RedBlue *engine = &merging->engine;
    size_t slot = 0;
    while (OBSERVED(engine->context, taken_up) && engine->slots.items[slot] != blue)
        slot++;
    const TreeNode *node = &engine->tree.items[blue];
    if (!OBSERVE(engine->context, taken_up, (State)(slot / engine->symbol_count),
                 symbol_name(engine->alphabet, node->symbol), node->visits) ||
        !ranking_score(&merging->ranking, blue))
        return false;
    NodePair likeliest = {ranking_take(&merging->ranking), blue};
    if (node->visits < merging->min_visits)
        return merge(engine, likeliest);
    for (NodePair pair = likeliest; pair.kept != NO_INDEX; pair.kept = ranking_take(&merging->ranking)) {
        bool passed = false;
        if (!merging->test(&merging->tester, pair, &passed))
            return false;
        if (passed)
            return merge(engine, pair);
    }
    if (engine->reds.count != merging->max_states)
        return OBSERVE(engine->context, settled, (State)engine->reds.count, true) &&
               red_blue_promote(engine, blue);
    merging->met_limit = true;
    return merge(engine, likeliest);
}

static int compare_visits(const void *first, const void *second, void *tree) {
    uint32_t a = *(const uint32_t *)first;
    uint32_t b = *(const uint32_t *)second;
    const TreeNode *nodes = tree;
    return nodes[a].visits != nodes[b].visits ? COMPARE(nodes[b].visits, nodes[a].visits) : COMPARE(b, a);
}

// Every fold changes the counts of the blue states. So instead of keeping them in order, a round settles
// those that have at least half the visits of the first.
static bool merge_all(Merging *merging) {
    RedBlue *engine = &merging->engine;
    TreeNode *nodes = engine->tree.items;
    SCOPED_MEMORY IndexVector blues = {0};
    while (red_blue_first(engine) != 0) {
        if (!red_blue_list(engine, &blues))
            return false;
        double most = 0;
        for (size_t i = 0; i < blues.count; i++)
            most = fmax(most, nodes[blues.items[i]].visits);
        size_t count = 0;
        for (size_t i = 0; i < blues.count; i++)
            if (nodes[blues.items[i]].visits >= most / 2)
                blues.items[count++] = blues.items[i];
        if (!sort_items(engine->context, blues.items, count, sizeof *blues.items, compare_visits, nodes))
            return false;
        for (size_t i = 0; i < count; i++)
            if (!settle(merging, blues.items[i]))
                return false;
    }
    return true;
}

static bool check_weights(Context *context, const Sample *words, const char *learner) {
    SCOPED_NUMBER Number total = sample_total_weight(words);
    if (number_to_double(total) > 1e100)
        return fail(context, "the weights sum to %s, and %s takes at most 1e100", number_brief(total).text,
                    learner);
    warn_unless_counts(context, words, learner, "it can tell few states apart");
    return true;
}

// The log-likelihood less the number of parameters, which is Akaike's criterion.
static double akaike_score(const RedBlue *engine) {
    const TreeNode *nodes = engine->tree.items;
    double score = 0;
    for (size_t red = 0; red < engine->reds.count; red++) {
        const TreeNode *node = &nodes[engine->reds.items[red]];
        if (node->stops > 0)
            score += node->stops * (log(node->stops) - log(node->visits)) - 1;
        FOR_EACH_TREE_ARC(arc, nodes, engine->reds.items[red])
            score += nodes[arc].uses * (log(nodes[arc].uses) - log(node->visits)) - 1;
    }
    return score;
}

// In MDI, most nodes hold one event, so removing one costs that event's surprisal, which in a good merge is
// no more than under a model with one state. A sample with little structure needs a somewhat higher price.
static double default_alpha(const MergeMethod *method, const Ranking *ranking, double words) {
    if (method->level > 0)
        return fmin(MAX_LEVEL, method->level / sqrt(words));
    double entropy = 0;
    for (size_t event = 0; event <= ranking->engine->symbol_count; event++)
        entropy -= ranking->frequencies[event] * log(ranking->frequencies[event]);
    return entropy / words;
}

static Machine *learn_by(Context *context, const Sample *sample, MergeMethod method,
                         const MergingOptions *options) {
    SCOPED(Sample) *words = training_words(context, sample);
    if (words == NULL || !check_weights(context, words, method.name))
        return NULL;
    bool is_default = options->alpha == 0;
    bool is_mdi = method.test == mdi_test;
    bool tries_alphas = is_default && is_mdi;
    SCOPED(Automaton) *best = NULL;
    double best_alpha = 0;
    double best_score = 0;
    LearningOutcome outcome = {0};
    for (int step = tries_alphas ? MDI_LARGER_ALPHAS : 0; step >= 0; step--) {
        SCOPED(Merging) merging = {.test = method.test, .max_states = options->states};
        if (!red_blue_start(context, &merging.engine, words, method.name) ||
            !ranking_start(&merging.ranking, &merging.engine))
            return NULL;
        double total = merging.engine.tree.items[0].visits;
        double alpha = is_default
                           ? pow(M_SQRT2, step) * default_alpha(&method, &merging.ranking, fmax(total, 1))
                           : options->alpha;
        if (tries_alphas)
            merging.min_visits =
                fmax(MIN_TESTED_VISITS, pow(total, TESTED_VISITS_POWER) / TESTED_VISITS_DIVISOR);
        merging.tester = (Tester){&merging.engine, is_mdi ? alpha * total : alpha, options->mu, is_default};
        if (!merge_all(&merging))
            return NULL;
        double score = akaike_score(&merging.engine);
        if (best && score <= best_score)
            continue;
        automaton_release(best);
        best = red_blue_dfa(&merging.engine);
        if (best == NULL)
            return NULL;
        best_alpha = alpha;
        best_score = score;
        outcome = (LearningOutcome){method.name, merging.met_limit ? "state limit" : "no merge left",
                                    merging.engine.merge_count};
    }
    SCOPED(Machine) *model = weigh_merged(context, best, words, options->smoothing, &outcome);
    bool is_done =
        model && report_set_number(context, &model->report, method.alpha_name, number_float(best_alpha));
    return is_done ? TAKE(model) : NULL;
}

Machine *learn_alergia(Context *context, const Sample *sample, const MergingOptions *options) {
    return learn_by(context, sample, (MergeMethod){"alergia", "alpha", alergia_test, ALERGIA_LEVEL}, options);
}

Machine *learn_mdi(Context *context, const Sample *sample, const MergingOptions *options) {
    return learn_by(context, sample, (MergeMethod){"mdi", "alpha", mdi_test}, options);
}

Machine *learn_clark_thollard(Context *context, const Sample *sample, const MergingOptions *options) {
    MergeMethod method = {"clark_thollard", "delta", clark_thollard_test, CLARK_THOLLARD_LEVEL};
    return learn_by(context, sample, method, options);
}
