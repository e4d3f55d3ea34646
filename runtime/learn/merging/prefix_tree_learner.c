#include "runtime/algebra/words.h"
#include "runtime/learn/merging/state_merging.h"

// Nobody reads the names of a larger tree, which take memory that is quadratic in a word's length.
enum { MAX_NAMED_STATES = 10000, MAX_NAMED_LENGTH = 64 };

// The tree's states are numbered breadth first, so each arc leads to the next one.
static Names *prefix_names(Context *context, const Automaton *tree) {
    const Names *alphabet = tree->machine.alphabet;
    SCOPED(Names) *names = names_create(context);
    if (names == NULL || names_add_unique(context, names, "λ") == NO_INDEX)
        return NULL;
    for (State state = 0; state < tree->state_count; state++) {
        FOR_EACH_ARC(arc, tree, state) {
            SCOPED(Text) name = {0};
            if (state != 0)
                text_printf(&name, "%s%s", names_text(names, state), alphabet->has_long_names ? " " : "");
            text_append(&name, names_text(alphabet, tree->symbols[arc]));
            if (!text_check(context, &name) || names_add_unique(context, names, name.bytes) == NO_INDEX)
                return NULL;
        }
    }
    return TAKE(names);
}

Machine *learn_prefix_tree(Context *context, const Sample *sample, const MergingOptions *options) {
    SCOPED(Sample) *words = training_words(context, sample);
    SCOPED(Automaton) *tree = words ? sample_support(context, words) : NULL;
    bool is_small = tree && tree->state_count <= MAX_NAMED_STATES;
    for (size_t row = 0; is_small && row < words->count; row++)
        is_small = sample_word(words, row).length <= MAX_NAMED_LENGTH;
    if (is_small)
        tree->state_names = prefix_names(context, tree);
    if (tree == NULL || (is_small && tree->state_names == NULL))
        return NULL;
    return weigh_merged(context, tree, words, options->smoothing, &(LearningOutcome){"prefix_tree"});
}
