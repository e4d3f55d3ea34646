#include "runtime/learn/merging/consistent.h"

#include "runtime/algebra/trim.h"
#include "runtime/learn/merging/red_blue.h"

// Counts in `*evidence` the labelled states that meet, and ends the fold when two disagree.
static bool observe_labels(const RedBlue *engine, NodePair pair, void *evidence) {
    int32_t agreement = engine->tree.items[pair.kept].label * engine->tree.items[pair.folded].label;
    *(size_t *)evidence += agreement > 0;
    return agreement >= 0;
}

typedef struct {
    NodePair pair; // Its blue state is 0 until a merge is found.
    size_t evidence;
} MergeChoice;

// The consistent merge of the blue state that comes first, or that has most evidence.
static bool choose_red(RedBlue *engine, uint32_t blue, bool takes_first, MergeChoice *choice) {
    *choice = (MergeChoice){0};
    for (size_t red = 0; red < engine->reds.count && !(takes_first && choice->pair.folded != 0); red++) {
        MergeChoice trial = {{engine->reds.items[red], blue}, 0};
        bool is_consistent = false;
        if (!red_blue_try(engine, trial.pair, observe_labels, &trial.evidence, &is_consistent))
            return false;
        if (is_consistent && (choice->pair.folded == 0 || trial.evidence > choice->evidence))
            *choice = trial;
    }
    return true;
}

static bool step_rpni(RedBlue *engine) {
    uint32_t blue = red_blue_first(engine);
    MergeChoice choice;
    if (!choose_red(engine, blue, true, &choice))
        return false;
    return choice.pair.folded != 0 ? red_blue_merge(engine, choice.pair) : red_blue_promote(engine, blue);
}

static bool step_edsm(RedBlue *engine) {
    SCOPED_MEMORY IndexVector blues = {0};
    if (!red_blue_list(engine, &blues))
        return false;
    MergeChoice best = {0};
    for (size_t i = 0; i < blues.count; i++) {
        MergeChoice choice;
        if (!choose_red(engine, blues.items[i], false, &choice))
            return false;
        if (choice.pair.folded == 0)
            return red_blue_promote(engine, blues.items[i]);
        if (i == 0 || choice.evidence > best.evidence)
            best = choice;
    }
    return red_blue_merge(engine, best.pair);
}

static Sample *examples_of(Context *context, const Sample *sample, const char *learner) {
    bool needs_label = sample->label_names && names_find(sample->label_names, "+", 1) != NO_INDEX;
    SCOPED_MEMORY IndexVector rows = {0};
    size_t negatives = 0;
    size_t unlabelled = 0;
    for (size_t row = 0; row < sample->count; row++) {
        if (number_is_zero(sample_weight(sample, row)))
            continue;
        negatives += sample_is_negative(sample, row);
        if (needs_label && sample_label(sample, row) == NULL)
            unlabelled++;
        else if (!vector_push(context, &rows, (uint32_t)row))
            return NULL;
    }
    if (negatives == 0) {
        fail(context, "%s needs negative examples: without them it would accept every word", learner);
        hint(context, "use sample(words, negative: others), or label those rows \"-\"; alergia() learns from "
                      "positive words alone");
        return NULL;
    }
    if (unlabelled > 0)
        note(context, "%s left out %zu row%s with no label, since others are labelled \"+\"", learner,
             unlabelled, plural(unlabelled));
    return rows.count == sample->count ? sample_retain(sample)
                                       : sample_select(context, sample, rows.items, rows.count);
}

static Machine *learn_by(Context *context, const Sample *sample, const char *learner,
                         bool (*step)(RedBlue *)) {
    SCOPED(Sample) *examples = examples_of(context, sample, learner);
    SCOPED(RedBlue) engine = {0};
    if (examples == NULL || !red_blue_start(context, &engine, examples, learner))
        return NULL;
    while (red_blue_first(&engine) != 0)
        if (!step(&engine))
            return NULL;
    SCOPED(Automaton) *dfa = red_blue_dfa(&engine);
    SCOPED(Machine) *trimmed = dfa ? AS_MACHINE(automaton_trim(context, dfa)) : NULL;
    LearningOutcome outcome = {
        .learner = learner, .stopped = "no merge left", .iterations = engine.merge_count};
    return trimmed && finish_learning(context, trimmed, examples, &outcome) ? TAKE(trimmed) : NULL;
}

Machine *learn_rpni(Context *context, const Sample *sample) {
    return learn_by(context, sample, "rpni", step_rpni);
}

Machine *learn_edsm(Context *context, const Sample *sample) {
    return learn_by(context, sample, "edsm", step_edsm);
}
