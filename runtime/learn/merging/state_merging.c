#include "runtime/learn/merging/state_merging.h"

#include <stdlib.h>

#include "runtime/base/number_text.h"
#include "runtime/learn/merging/events.h"
#include "runtime/learn/merging/ranking.h"
#include "runtime/learn/merging/tests.h"

typedef struct {
    const char *name;
    const char *alpha_name;
    MergeTest test;
    double (*default_alpha)(const Ranking *ranking, double words);
    bool alpha_is_per_word; // The test wants it times the number of words.
    bool skips_rare_states; // With the default alpha, they merge untested.
    int larger_alphas;      // So many more are tried, each √2 times the last.
} Method;

typedef struct {
    RedBlue engine;
    Ranking ranking;
    Tester tester;
    MergeTest test;
    double fewest_visits;
    size_t most_states;
    bool met_limit;
} Merging;

static void clear_merging(Merging *merging) {
    tester_clear(&merging->tester);
    ranking_clear(&merging->ranking);
    red_blue_clear(&merging->engine);
}

DEFINE_SCOPED_VALUE(Merging, clear_merging)

static bool merge(RedBlue *engine, NodePair pair) {
    return announce_decision(engine, pair.kept) && red_blue_merge(engine, pair);
}

static bool settle(Merging *merging, uint32_t blue) {
    RedBlue *engine = &merging->engine;
    if (!announce_candidate(engine, blue) || !ranking_score(&merging->ranking, blue))
        return false;
    NodePair likeliest = {ranking_take(&merging->ranking), blue};
    if (engine->tree.items[blue].visits < merging->fewest_visits)
        return merge(engine, likeliest);
    for (NodePair pair = likeliest; pair.kept != NO_INDEX; pair.kept = ranking_take(&merging->ranking)) {
        bool passed = false;
        if (!merging->test(&merging->tester, pair, &passed))
            return false;
        if (passed)
            return merge(engine, pair);
    }
    if (engine->reds.count != merging->most_states)
        return announce_decision(engine, NO_INDEX) && red_blue_promote(engine, blue);
    merging->met_limit = true;
    return merge(engine, likeliest);
}

static int compare_visits(const void *first, const void *second, void *tree) {
    uint32_t a = *(const uint32_t *)first;
    uint32_t b = *(const uint32_t *)second;
    const TreeNode *nodes = tree;
    if (nodes[a].visits != nodes[b].visits)
        return nodes[a].visits > nodes[b].visits ? -1 : 1;
    return a > b ? -1 : 1;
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
        qsort_r(blues.items, count, sizeof *blues.items, compare_visits, nodes);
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
static double merit_of(const RedBlue *engine) {
    const TreeNode *nodes = engine->tree.items;
    double merit = 0;
    for (size_t red = 0; red < engine->reds.count; red++) {
        const TreeNode *node = &nodes[engine->reds.items[red]];
        if (node->stops > 0)
            merit += node->stops * (log(node->stops) - log(node->visits)) - 1;
        FOR_EACH_TREE_ARC(arc, nodes, engine->reds.items[red])
            merit += nodes[arc].uses * (log(nodes[arc].uses) - log(node->visits)) - 1;
    }
    return merit;
}

typedef struct {
    Automaton *dfa;
    double alpha, merit;
    LearningOutcome outcome;
} Run;

static void clear_run(Run *run) {
    automaton_release(run->dfa);
}

DEFINE_SCOPED_VALUE(Run, clear_run)

// MDI's test makes no allowance for chance, so it would keep a state for many a rare prefix. The threshold
// grows a little more slowly than the sample: any state of a target passes it in the end, while the number
// of states, and so the time, stays in bounds.
static double fewest_visits(double words) {
    return fmax(30, pow(words, 0.75) / 40);
}

// Merges once, with `factor` times the default alpha if none is given, and keeps the better run in `*best`.
static bool try_run(Context *context, const Sample *words, const Method *method,
                    const MergingOptions *options, double factor, Run *best) {
    SCOPED(Merging) merging = {.test = method->test, .most_states = options->states};
    if (!red_blue_start(context, &merging.engine, words, method->name) ||
        !ranking_start(&merging.ranking, &merging.engine))
        return false;
    double total = merging.engine.tree.items[0].visits;
    bool is_default = options->alpha == 0;
    double alpha =
        is_default ? factor * method->default_alpha(&merging.ranking, fmax(total, 1)) : options->alpha;
    merging.fewest_visits = is_default && method->skips_rare_states ? fewest_visits(total) : 0;
    merging.tester = (Tester){&merging.engine, method->alpha_is_per_word ? alpha * total : alpha, options->mu,
                              .shares_alpha = is_default};
    if (!merge_all(&merging))
        return false;
    double merit = merit_of(&merging.engine);
    if (best->dfa && merit <= best->merit)
        return true;
    clear_run(best);
    LearningOutcome outcome = {method->name, merging.met_limit ? "state limit" : "no merge left",
                               merging.engine.merge_count};
    *best = (Run){red_blue_dfa(&merging.engine), alpha, merit, outcome};
    return best->dfa != NULL;
}

static Machine *learn_by(Context *context, const Sample *sample, const Method *method,
                         const MergingOptions *options) {
    SCOPED(Sample) *words = training_words(context, sample);
    if (words == NULL || !check_weights(context, words, method->name))
        return NULL;
    SCOPED(Run) best = {0};
    for (int step = options->alpha == 0 ? method->larger_alphas : 0; step >= 0; step--)
        if (!try_run(context, words, method, options, pow(M_SQRT2, step), &best))
            return NULL;
    SCOPED(Machine) *model = weigh_merged(context, best.dfa, words, options->smoothing, &best.outcome);
    bool is_done =
        model && report_set_number(context, &model->report, method->alpha_name, number_float(best.alpha));
    return is_done ? TAKE(model) : NULL;
}

// Above this a single word could fail a test, and every rare word would get states of its own.
static const double MAX_LEVEL = 0.25;

// As the level goes to 0 so does the chance of a spurious state, while the bound still narrows.
static double alergia_alpha(const Ranking *ranking, double words) {
    (void)ranking;
    return fmin(MAX_LEVEL, 10 / sqrt(words));
}

// Most nodes hold one event, so removing one costs that event's surprise, which in a good merge is no more
// than under a model with one state. A sample with little structure needs a somewhat higher price.
static double mdi_alpha(const Ranking *ranking, double words) {
    double entropy = 0;
    for (size_t event = 0; event <= ranking->engine->symbol_count; event++)
        entropy -= ranking->shares[event] * log(ranking->shares[event]);
    return entropy / words;
}

static double clark_thollard_delta(const Ranking *ranking, double words) {
    (void)ranking;
    return fmin(MAX_LEVEL, 5 / sqrt(words));
}

Machine *learn_alergia(Context *context, const Sample *sample, const MergingOptions *options) {
    static const Method method = {"alergia", "alpha", alergia_test, alergia_alpha};
    return learn_by(context, sample, &method, options);
}

Machine *learn_mdi(Context *context, const Sample *sample, const MergingOptions *options) {
    static const Method method = {"mdi",
                                  "alpha",
                                  mdi_test,
                                  mdi_alpha,
                                  .alpha_is_per_word = true,
                                  .skips_rare_states = true,
                                  .larger_alphas = 2};
    return learn_by(context, sample, &method, options);
}

Machine *learn_clark_thollard(Context *context, const Sample *sample, const MergingOptions *options) {
    static const Method method = {"clark_thollard", "delta", clark_thollard_test, clark_thollard_delta};
    return learn_by(context, sample, &method, options);
}
