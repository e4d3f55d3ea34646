#include "runtime/learn/merging/consistent.h"

#include "runtime/algebra/trim.h"
#include "runtime/base/sort.h"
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

// A merge that is inconsistent stays so, whatever else is merged, and is never tried again.
typedef struct {
    IndexVector open;  // The red states that it may yet be merged with, in order.
    size_t reds_seen;  // How many red states that accounts for.
    size_t checked_at; // One more than the count of merges when the first of them was last found consistent.
} BlueRecord;

typedef struct {
    RedBlue engine;
    KeyTable blues;
    VECTOR(BlueRecord) records;
} Merger;

DEFINE_CLEANUP(Merger, merger) {
    red_blue_clear(&merger->engine);
    key_table_clear(&merger->blues);
    for (size_t i = 0; i < merger->records.count; i++)
        release(merger->records.items[i].open.items);
    release(merger->records.items);
}

static BlueRecord *record_of(Merger *merger, uint32_t blue) {
    RedBlue *engine = &merger->engine;
    uint32_t number = key_table_add(engine->context, &merger->blues, &blue, sizeof blue);
    if (number == NO_INDEX ||
        (number == merger->records.count && !vector_push(engine->context, &merger->records, (BlueRecord){0})))
        return NULL;
    BlueRecord *record = &merger->records.items[number];
    size_t seen = record->reds_seen;
    record->reds_seen = engine->reds.count;
    return index_vector_append(engine->context, &record->open, engine->reds.items + seen,
                               engine->reds.count - seen)
               ? record
               : NULL;
}

static bool settle(Merger *merger, MergeChoice choice, uint32_t blue) {
    BlueRecord *record = record_of(merger, blue);
    if (record == NULL)
        return false;
    release(record->open.items);
    *record = (BlueRecord){0};
    return choice.pair.folded != 0 ? red_blue_merge(&merger->engine, choice.pair)
                                   : red_blue_promote(&merger->engine, blue);
}

// The consistent merge of the blue state that comes first, or that has most evidence.
static bool choose_red(Merger *merger, uint32_t blue, bool takes_first, MergeChoice *choice) {
    BlueRecord *record = record_of(merger, blue);
    if (record == NULL)
        return false;
    IndexVector *open = &record->open;
    *choice = (MergeChoice){0};
    if (takes_first && record->checked_at == merger->engine.merge_count + 1) {
        choice->pair = (NodePair){open->items[0], blue};
        return true;
    }
    size_t kept = 0;
    for (size_t i = 0; i < open->count; i++) {
        MergeChoice trial = {{open->items[i], blue}, 0};
        bool is_open = takes_first && choice->pair.folded != 0;
        if (!is_open && !red_blue_try(&merger->engine, trial.pair, observe_labels, &trial.evidence, &is_open))
            return false;
        if (is_open && (choice->pair.folded == 0 || trial.evidence > choice->evidence))
            *choice = trial;
        if (is_open)
            open->items[kept++] = trial.pair.kept;
    }
    open->count = kept;
    record->checked_at = kept > 0 ? merger->engine.merge_count + 1 : 0;
    return true;
}

static bool step_rpni(Merger *merger) {
    uint32_t blue = red_blue_first(&merger->engine);
    MergeChoice choice;
    return choose_red(merger, blue, true, &choice) && settle(merger, choice, blue);
}

// No merge of a blue state has more evidence than its tree has labels.
static bool count_labels(RedBlue *engine, uint32_t blue, uint32_t *count) {
    const TreeNode *nodes = engine->tree.items;
    engine->pending.count = 0;
    bool pushed = vector_push(engine->context, &engine->pending, (NodePair){blue});
    while (pushed && engine->pending.count > 0) {
        uint32_t node = engine->pending.items[--engine->pending.count].kept;
        *count += nodes[node].label != 0;
        FOR_EACH_TREE_ARC(arc, nodes, node)
            pushed = pushed && vector_push(engine->context, &engine->pending, (NodePair){arc});
    }
    return pushed;
}

static int compare_bounds(const void *a, const void *b, void *bounds) {
    return COMPARE(((const uint32_t *)bounds)[*(const uint32_t *)b],
                   ((const uint32_t *)bounds)[*(const uint32_t *)a]);
}

// The first blue state that no red one takes is promoted. If there is none, the merge with most evidence is
// made, and of equals the first.
static bool step_edsm(Merger *merger) {
    Context *context = merger->engine.context;
    SCOPED_MEMORY IndexVector blues = {0};
    if (!red_blue_list(&merger->engine, &blues))
        return false;
    MergeChoice choice;
    for (size_t i = 0; i < blues.count; i++) {
        if (!choose_red(merger, blues.items[i], true, &choice))
            return false;
        if (choice.pair.folded == 0)
            return settle(merger, choice, blues.items[i]);
    }
    SCOPED_MEMORY uint32_t *bounds = ALLOCATE(context, blues.count, uint32_t);
    for (size_t i = 0; bounds && i < blues.count; i++)
        if (!count_labels(&merger->engine, blues.items[i], &bounds[i]))
            return false;
    SCOPED_MEMORY uint32_t *order =
        bounds ? sorted_indices(context, blues.count, compare_bounds, bounds) : NULL;
    MergeChoice best = {0};
    uint32_t place = NO_INDEX;
    for (size_t i = 0; order && i < blues.count && bounds[order[i]] >= best.evidence; i++) {
        if (bounds[order[i]] == best.evidence && order[i] > place)
            continue;
        if (!choose_red(merger, blues.items[order[i]], false, &choice))
            return false;
        if (choice.evidence > best.evidence || (choice.evidence == best.evidence && order[i] < place)) {
            best = choice;
            place = order[i];
        }
    }
    return order && settle(merger, best, best.pair.folded);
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
                         bool (*step)(Merger *)) {
    SCOPED(Sample) *examples = examples_of(context, sample, learner);
    SCOPED(Merger) merger = {0};
    if (examples == NULL || !red_blue_start(context, &merger.engine, examples, learner))
        return NULL;
    while (red_blue_first(&merger.engine) != 0)
        if (!step(&merger))
            return NULL;
    SCOPED(Automaton) *dfa = red_blue_dfa(&merger.engine);
    SCOPED(Machine) *trimmed = dfa ? AS_MACHINE(automaton_trim(context, dfa)) : NULL;
    LearningOutcome outcome = {
        .learner = learner, .stopped = "no merge left", .iterations = merger.engine.merge_count};
    return trimmed && finish_learning(context, trimmed, examples, &outcome) ? TAKE(trimmed) : NULL;
}

Machine *learn_rpni(Context *context, const Sample *sample) {
    return learn_by(context, sample, "rpni", step_rpni);
}

Machine *learn_edsm(Context *context, const Sample *sample) {
    return learn_by(context, sample, "edsm", step_edsm);
}
