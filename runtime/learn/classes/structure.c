#include "runtime/learn/classes/structure.h"

#include <string.h>

#include "runtime/algebra/trail.h"
#include "runtime/algebra/trim.h"
#include "runtime/base/parallel.h"
#include "runtime/base/sort.h"
#include "runtime/learn/classes/tier.h"
#include "runtime/learn/learner.h"
#include "runtime/model/rewrite.h"

void structure_clear(Structure *structure) {
    for (size_t i = 0; i < structure->factors.count; i++)
        factor_clear(&structure->factors.items[i]);
    for (size_t i = 0; i < structure->views.count; i++)
        names_release(structure->views.items[i]->values);
    names_release(structure->alphabet);
    names_release(structure->found_tier);
    sample_release(structure->words);
    RELEASE_ALL(structure->factors.items, structure->views.items);
    arena_clear(&structure->arena);
    *structure = (Structure){0};
}

// What is needed to add the factors of one term, as seen through one view.
typedef struct {
    Context *context;
    Structure *structure;
    FactorChoice choice;
    const View *view;
    uint32_t used_values; // How many of the view's values the sample has.
} FactorMaker;

static void *keep(const FactorMaker *maker, size_t count, size_t size) {
    return arena_allocate(maker->context, &maker->structure->arena, (count + 1) * size);
}

static View *add_view(const FactorMaker *maker, const Names *values) {
    View *view = keep(maker, 1, sizeof *view);
    if (view == NULL || !vector_push(maker->context, &maker->structure->views, view))
        return NULL;
    view->values = names_retain(values);
    return view;
}

static View *add_feature_view(const FactorMaker *maker, const FeatureTable *table, uint32_t feature) {
    const Names *alphabet = maker->structure->alphabet;
    View *view = add_view(maker, table->values[feature]);
    if (view)
        *view = (View){view->values, keep(maker, names_count(alphabet), sizeof(Symbol)),
                       names_text(table->features, feature)};
    if (view == NULL || view->value_of == NULL)
        return NULL;
    for (Symbol symbol = 0; symbol < names_count(alphabet); symbol++) {
        Symbol segment = names_find_from(table->segments, alphabet, symbol);
        if (segment == NO_INDEX) {
            fail(maker->context, "one feature table has the segment \"%s\" and another lacks it",
                 names_text(alphabet, symbol));
            return NULL;
        }
        view->value_of[symbol] = table->value_of[(size_t)feature * names_count(table->segments) + segment];
    }
    return view;
}

static bool look_through(FactorMaker *maker, const View *view) {
    const Sample *words = maker->structure->words;
    SCOPED_MEMORY bool *is_used = view ? ALLOCATE(maker->context, view_stop(view), bool) : NULL;
    maker->view = view;
    maker->used_values = 0;
    for (size_t i = 0;
         is_used && words && i < sample_symbol_count(words) && maker->used_values < view_stop(view); i++) {
        uint32_t value = view_value(view, words->symbols[i]);
        maker->used_values += !is_used[value];
        is_used[value] = true;
    }
    return is_used != NULL;
}

static bool check_factor_count(Context *context, size_t count) {
    if (count <= MAX_FACTORS)
        return true;
    fail_limit(context, "the class would have more than %d factors", MAX_FACTORS);
    return hint(context, "use a shorter span, or fewer symbols");
}

// Every factor takes a step on each value that the sample has, and a step becomes an arc.
static bool check_step_count(const FactorMaker *maker) {
    enum { MIN_BYTES_FOR_A_STEP = sizeof(Step) + 2 * sizeof(uint32_t) + sizeof(State) + sizeof(Symbol) };
    Structure *structure = maker->structure;
    structure->min_steps += maker->used_values;
    if (structure->min_steps * MIN_BYTES_FOR_A_STEP <= (double)memory_limit())
        return true;
    fail_limit(maker->context,
               "the class has at least %zu factors of %u arcs each, which need more than the %.4g MB of "
               "memory allowed",
               structure->factors.count + 1, maker->used_values, (double)memory_limit() / (1 << 20));
    return hint(maker->context,
                "use a shorter span or fewer symbols; sl(k) and ngram(n) grow only with the sample");
}

// Takes over the factor's DFA.
static bool add_factor(const FactorMaker *maker, Factor factor) {
    Structure *structure = maker->structure;
    factor.view = maker->view;
    if (!keep_going(maker->context) || !check_factor_count(maker->context, structure->factors.count + 1) ||
        !check_step_count(maker) || !vector_push(maker->context, &structure->factors, factor)) {
        automaton_release(factor.dfa);
        return false;
    }
    return factor_add_start(maker->context, &structure->factors.items[structure->factors.count - 1]);
}

static bool shares_a_name(const Names *a, const Names *b) {
    for (uint32_t i = 0; i < names_count(a); i++)
        if (names_find_from(b, a, i) != NO_INDEX)
            return true;
    return false;
}

static bool add_dfa(const FactorMaker *maker, const Automaton *dfa) {
    Context *context = maker->context;
    if (maker->view->value_of && !shares_a_name(dfa->machine.alphabet, maker->view->values)) {
        fail(context,
             "a dfa inside featural reads the values of a feature, and this one has no arc for \"%s\"",
             names_text(maker->view->values, 0));
        return hint(context,
                    "write it over the values of the table, or join it to the featural class with *");
    }
    SCOPED(Automaton) *over = automaton_over(context, dfa, maker->view->values);
    SCOPED(Automaton) *trim = over ? automaton_trim(context, over) : NULL;
    if (trim && trim->start_count == 0) {
        fail(context, "the dfa accepts no word, so it rejects the whole sample");
        return hint(context, "a word may end only in a final state; `final *` makes every state one");
    }
    return trim && add_factor(maker, (Factor){&dfa_rule, .dfa = TAKE(trim)});
}

static Names *find_missing_tier(const FactorMaker *maker, uint32_t k) {
    Structure *structure = maker->structure;
    if (structure->words == NULL || maker->view->value_of) {
        fail(maker->context, "tsl(%u) finds a tier only in a sample of words, and not inside featural", k);
        hint(maker->context, "list the tier, as in tsl(%u, [\"s\", \"ʃ\"])", k);
        return NULL;
    }
    names_release(structure->found_tier);
    structure->found_tier = find_tier(maker->context, structure->words, k);
    return names_retain(structure->found_tier);
}

static bool add_tier_window(const FactorMaker *maker, const ClassTerm *term) {
    const Names *values = maker->view->values;
    bool *tier = keep(maker, names_count(values), sizeof *tier);
    SCOPED(Names) *symbols = term->tier ? names_retain(term->tier) : find_missing_tier(maker, term->k);
    if (tier == NULL || symbols == NULL)
        return false;
    for (uint32_t i = 0; i < names_count(symbols); i++) {
        Symbol value = names_find_from(values, symbols, i);
        if (value != NO_INDEX)
            tier[value] = true;
    }
    return add_factor(maker, (Factor){&pattern_rule, .memory = term->k - 1, .tier = tier});
}

// Adds the factor that waits for the blocks of another, and then for one more.
static bool add_longer(const FactorMaker *maker, size_t shorter, Word block) {
    Factor factor = maker->structure->factors.items[shorter];
    size_t known = factor.blocks.length;
    uint32_t *blocks = keep(maker, known + 1 + block.length, sizeof *blocks);
    if (blocks == NULL)
        return false;
    if (known > 0)
        memcpy(blocks, factor.blocks.symbols, known * sizeof *blocks);
    blocks[known] = (uint32_t)block.length;
    memcpy(blocks + known + 1, block.symbols, block.length * sizeof *blocks);
    return add_factor(maker, (Factor){&pattern_rule, .memory = factor.memory,
                                      .blocks = {blocks, known + 1 + block.length}});
}

static bool add_block(Context *context, KeyTable *blocks, const uint32_t *values, size_t length) {
    return key_table_add(context, blocks, values, length * sizeof *values) != NO_INDEX &&
           check_factor_count(context, blocks->count);
}

static bool list_all_blocks(const FactorMaker *maker, uint32_t longest, KeyTable *blocks) {
    uint32_t value_count = view_stop(maker->view);
    uint32_t block[MAX_CLASS_SPAN] = {0};
    for (uint32_t length = 1; length <= longest && value_count > 0;) {
        if (!add_block(maker->context, blocks, block, length))
            return false;
        uint32_t place = length;
        while (place > 0 && ++block[place - 1] == value_count)
            block[--place] = 0;
        length += place == 0;
    }
    return true;
}

static bool starts_with(const View *view, const Symbol *symbols, const uint32_t *values, size_t length) {
    size_t matched = 0;
    while (matched < length && view_value(view, symbols[matched]) == values[matched])
        matched++;
    return matched == length;
}

// Where the earliest match of the blocks ends, or the length of the word if there is none.
static size_t end_of_match(const View *view, Word blocks, Word word) {
    size_t position = 0;
    for (size_t start = 0; start < blocks.length; start += blocks.symbols[start] + 1) {
        size_t size = blocks.symbols[start];
        while (position + size <= word.length &&
               !starts_with(view, word.symbols + position, blocks.symbols + start + 1, size))
            position++;
        if (position + size > word.length)
            return word.length;
        position += size;
    }
    return position;
}

static bool add_blocks_at(const FactorMaker *maker, Word word, size_t start, uint32_t longest,
                          KeyTable *blocks) {
    uint32_t block[MAX_CLASS_SPAN];
    for (size_t length = 1; length <= longest && start + length <= word.length; length++) {
        block[length - 1] = view_value(maker->view, word.symbols[start + length - 1]);
        if (!add_block(maker->context, blocks, block, length))
            return false;
    }
    return keep_going(maker->context);
}

// It stops once every block has come, which in a large sample is soon.
static bool list_blocks_after(const FactorMaker *maker, Word earlier, uint32_t longest, KeyTable *blocks) {
    const Sample *words = maker->structure->words;
    double possible = 0;
    for (uint32_t length = 1; length <= longest; length++)
        possible = (possible + 1) * view_stop(maker->view);
    for (size_t row = 0; row < words->count && blocks->count < possible; row++) {
        Word word = sample_word(words, row);
        for (size_t start = end_of_match(maker->view, earlier, word);
             start < word.length && blocks->count < possible; start++)
            if (!add_blocks_at(maker, word, start, longest, blocks))
                return false;
    }
    return keep_going(maker->context);
}

static int compare_blocks(const void *a, const void *b, void *blocks) {
    return compare_shortlex(key_table_word(blocks, *(const uint32_t *)a),
                            key_table_word(blocks, *(const uint32_t *)b));
}

static bool add_extensions(const FactorMaker *maker, size_t shorter, uint32_t longest) {
    SCOPED(KeyTable) blocks = {0};
    Word earlier = maker->structure->factors.items[shorter].blocks;
    if (!(maker->choice == ALL_FACTORS ? list_all_blocks(maker, longest, &blocks)
                                       : list_blocks_after(maker, earlier, longest, &blocks)))
        return false;
    SCOPED_MEMORY uint32_t *order = sorted_indices(maker->context, blocks.count, compare_blocks, &blocks);
    if (order == NULL)
        return false;
    for (uint32_t i = 0; i < blocks.count; i++)
        if (!add_longer(maker, shorter, key_table_word(&blocks, order[i])))
            return false;
    progress(maker->context, "listing factors: %zu", maker->structure->factors.count);
    return true;
}

// The factors of slp(k, l), by their number of blocks.
static bool add_patterns(const FactorMaker *maker, uint32_t k, uint32_t l) {
    size_t next = maker->structure->factors.count;
    if (!add_factor(maker, (Factor){&pattern_rule, .memory = k - 1}))
        return false;
    for (uint32_t blocks = 1; blocks < l; blocks++)
        for (size_t end = maker->structure->factors.count; next < end; next++)
            if (!add_extensions(maker, next, k))
                return false;
    return true;
}

static bool add_factors_of(const FactorMaker *maker, const ClassTerm *term) {
    switch (term->kind) {
    case TERM_DFA: return add_dfa(maker, term->dfa);
    case TERM_SL: return add_patterns(maker, term->k, 1);
    case TERM_SP: return add_patterns(maker, 1, term->k);
    case TERM_SLP: return add_patterns(maker, term->k, term->l);
    case TERM_TSL: return add_tier_window(maker, term);
    case TERM_PT: break;
    }
    return add_factor(maker, (Factor){&subsequence_rule, .memory = term->k - 1});
}

static bool add_term(const FactorMaker *maker, const ClassTerm *term) {
    size_t next = maker->structure->factors.count;
    bool added = add_factors_of(maker, term);
    while (next < maker->structure->factors.count)
        maker->structure->factors.items[next++].term = term;
    return added;
}

static bool add_featural_terms(FactorMaker maker, const ClassTerm *terms, size_t count) {
    const FeatureTable *table = terms[0].table;
    for (uint32_t feature = 0; feature < names_count(table->features); feature++) {
        if (!look_through(&maker, add_feature_view(&maker, table, feature)))
            return false;
        for (size_t i = 0; i < count; i++)
            if (!add_term(&maker, &terms[i]))
                return false;
    }
    return true;
}

static bool add_factors(Context *context, const ModelClass *model_class, FactorChoice choice,
                        Structure *structure) {
    FactorMaker maker = {context, structure, choice};
    if (!look_through(&maker, add_view(&maker, structure->alphabet)))
        return false;
    const ClassTerm *terms = model_class->terms.items;
    for (size_t first = 0, end = 1; first < model_class->terms.count; first = end++) {
        while (terms[first].table && end < model_class->terms.count && terms[end].table == terms[first].table)
            end++;
        if (!(terms[first].table ? add_featural_terms(maker, terms + first, end - first)
                                 : add_term(&maker, &terms[first])))
            return false;
    }
    return true;
}

bool structure_declare(Context *context, const ModelClass *model_class, const Names *alphabet,
                       Structure *structure) {
    structure->alphabet = names_retain(alphabet);
    return add_factors(context, model_class, ALL_FACTORS, structure);
}

static bool choose_alphabet(Context *context, const ModelClass *model_class, const Sample *sample,
                            Structure *structure) {
    SCOPED(Sample) *words = sample->ends_in_stop ? sample_retain(sample) : training_words(context, sample);
    SCOPED(Names) *own = words ? class_own_alphabet(context, model_class) : NULL;
    if (own == NULL)
        return false;
    structure->alphabet = class_feature_table(model_class) ? names_retain(own)
                          : sample->ends_in_stop           ? names_retain(words->alphabet)
                                                           : names_union(context, own, words->alphabet);
    if (structure->alphabet == NULL)
        return false;
    structure->words = sample->ends_in_stop ? TAKE(words) : sample_over(context, words, structure->alphabet);
    if (structure->words == NULL)
        return false;
    uint32_t known = names_count(structure->alphabet);
    if (names_count(structure->words->alphabet) == known)
        return true;
    fail(context, "the sample has the symbol \"%s\", and the feature table has no row for it",
         names_text(structure->words->alphabet, known));
    return hint(context, "add the row, or check how the words were split into symbols");
}

static bool trace_factor(Context *context, size_t index, void *data) {
    Structure *structure = data;
    if (index % 64 == 63)
        progress(context, "counting: factor %zu of %zu", index + 1, structure->factors.count);
    return factor_trace(context, &structure->factors.items[index], structure->words);
}

bool structure_trace(Context *context, const ModelClass *model_class, const Sample *sample,
                     FactorChoice choice, Structure *structure) {
    return choose_alphabet(context, model_class, sample, structure) &&
           add_factors(context, model_class, choice, structure) &&
           parallel_for(context, structure->factors.count, trace_factor, structure);
}
