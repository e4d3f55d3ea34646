#include "runtime/learn/merging/prefix_tree.h"
#include "runtime/learn/merging/state_merging.h"
#include "runtime/model/builder.h"

enum { MAX_NAMED_STATES = 10000, MAX_NAMED_LENGTH = 64 };

static bool is_worth_naming(const PrefixTree *tree, const Sample *words) {
    bool is_small = tree->count <= MAX_NAMED_STATES;
    for (size_t row = 0; is_small && row < words->count; row++)
        is_small = sample_word(words, row).length <= MAX_NAMED_LENGTH;
    return is_small;
}

static bool name_child(Context *context, Names *names, const Names *alphabet, State parent, Symbol symbol) {
    SCOPED(Text) name = {0};
    if (parent != 0)
        text_printf(&name, "%s%s", names_text(names, parent), alphabet->has_long_names ? " " : "");
    text_append(&name, names_text(alphabet, symbol));
    return text_check(context, &name) && names_add_unique(context, names, text_string(&name)) != NO_INDEX;
}

// Numbers the states breadth first, so shorter prefixes come first.
static bool add_tree(Context *context, Builder *builder, const PrefixTree *tree, const Names *alphabet) {
    const TreeNode *nodes = tree->items;
    Number one = number_integer(1);
    SCOPED_MEMORY uint32_t *queue = ALLOCATE(context, tree->count, uint32_t);
    if (queue == NULL || !builder_add_start(context, builder, 0, one))
        return false;
    for (State state = 0, count = 1; state < count; state++) {
        if (nodes[queue[state]].label > 0 && !builder_add_final(context, builder, state, one))
            return false;
        FOR_EACH_TREE_ARC(arc, nodes, queue[state]) {
            Symbol symbol = nodes[arc].symbol;
            if ((builder->state_names &&
                 !name_child(context, builder->state_names, alphabet, state, symbol)) ||
                !builder_add_arc(context, builder, state, symbol, count, one))
                return false;
            queue[count++] = arc;
        }
    }
    return true;
}

static Automaton *tree_dfa(Context *context, const Sample *words) {
    SCOPED_MEMORY PrefixTree tree = {0};
    SCOPED(Builder) builder = {.weights = WEIGHTS_NONE};
    if (!prefix_tree_build(context, &tree, words) ||
        !check_state_count(context, tree.count, "the prefix tree"))
        return NULL;
    if (is_worth_naming(&tree, words)) {
        builder.state_names = names_create(context);
        if (builder.state_names == NULL || names_add_unique(context, builder.state_names, "λ") == NO_INDEX)
            return NULL;
    }
    return add_tree(context, &builder, &tree, words->alphabet)
               ? builder_finish(context, &builder, words->alphabet)
               : NULL;
}

Machine *learn_prefix_tree(Context *context, const Sample *sample, const MergingOptions *options) {
    SCOPED(Sample) *words = training_words(context, sample);
    SCOPED(Automaton) *dfa = words ? tree_dfa(context, words) : NULL;
    LearningOutcome outcome = {.learner = "prefix_tree"};
    return dfa ? weigh_merged(context, dfa, words, options->smoothing, &outcome) : NULL;
}
