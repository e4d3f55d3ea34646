#include "runtime/learn/classes/factor.h"

#include "runtime/algebra/trail.h"
#include "runtime/base/sort.h"

// The most entries in the full table of a factor's steps, which then takes 4 MB.
enum { MAX_NEAR_STEPS = 1 << 20 };

void factor_clear(Factor *factor) {
    for (size_t i = 0; i < factor->steps.count; i++)
        number_release(&factor->steps.items[i].count);
    for (size_t i = 0; factor->holders && i < allocation_size(factor->holders) / sizeof(IndexVector); i++)
        release(factor->holders[i].items);
    automaton_release(factor->dfa);
    key_table_clear(&factor->pieces);
    key_table_clear(&factor->states);
    key_table_clear(&factor->far_events);
    RELEASE_ALL(factor->holders, factor->sketches, factor->supersets.items, factor->steps.items, factor->rows,
                factor->by_state, factor->near_steps.items, factor->far_steps.items);
    *factor = (Factor){0};
}

static bool move_in_dfa(Context *context, Factor *factor, IndexVector *key, uint32_t value) {
    (void)context;
    key->items[KEY_STAGE] =
        factor->dfa->targets[automaton_find_arc(factor->dfa, key->items[KEY_STAGE], value)];
    return true;
}

static void append_dfa_name(Text *text, const Factor *factor, Word key) {
    text_append(text, STATE_NAME(factor->dfa, key.symbols[KEY_STAGE]));
}

const FactorRule dfa_rule = {.move = move_in_dfa, .append_name = append_dfa_name};

bool factor_add_start(Context *context, Factor *factor) {
    uint32_t key[KEY_HEAD] = {factor->dfa ? factor->dfa->starts[0] : 0};
    return key_table_add(context, &factor->states, key, sizeof key) != NO_INDEX;
}

bool factor_allows(const Factor *factor, State state, uint32_t event) {
    if (factor->dfa == NULL)
        return true;
    State own = factor_key(factor, state).symbols[KEY_STAGE];
    if (event == view_stop(factor->view))
        return factor->dfa->is_final[own];
    return automaton_find_arc(factor->dfa, own, event) != NO_INDEX;
}

State factor_follow(Context *context, Factor *factor, State state, uint32_t value, IndexVector *key) {
    Word source = factor_key(factor, state);
    key->count = 0;
    if (!index_vector_append(context, key, source.symbols, source.length) ||
        !factor->rule->move(context, factor, key, value))
        return NO_INDEX;
    State target = key_table_find(&factor->states, key->items, key->count * sizeof(uint32_t));
    if (target != NO_INDEX)
        return target;
    if (factor->visited > 0 && factor->rule->back_off && !factor->rule->back_off(context, factor, state, key))
        return NO_INDEX;
    target = key_table_add(context, &factor->states, key->items, key->count * sizeof(uint32_t));
    return check_state_count(context, factor->states.count, "the class") ? target : NO_INDEX;
}

static bool index_step(Context *context, Factor *factor, State state, uint32_t event, uint32_t step) {
    size_t width = (size_t)view_stop(factor->view) + 1;
    if ((state + 1) * width > MAX_NEAR_STEPS) {
        uint32_t pair[] = {state, event};
        return vector_push(context, &factor->far_steps, step) &&
               key_table_add(context, &factor->far_events, pair, sizeof pair) != NO_INDEX;
    }
    while (factor->near_steps.count < (state + 1) * width)
        if (!vector_push(context, &factor->near_steps, NO_INDEX))
            return false;
    factor->near_steps.items[state * width + event] = step;
    return true;
}

// For the first time that the word in that row takes an event in a state.
static uint32_t add_step(Context *context, Factor *factor, const Sample *words, size_t row, Step step,
                         IndexVector *key) {
    bool stops = step.event == view_stop(factor->view);
    if (!factor_allows(factor, step.source, step.event)) {
        BriefWord word = word_brief(words->alphabet, sample_word(words, row));
        const char *name = STATE_NAME(factor->dfa, factor_key(factor, step.source).symbols[KEY_STAGE]);
        if (stops)
            fail(context, "the dfa rejects the word %s: it ends in %s, which is not final", word.text, name);
        else
            fail(context, "the dfa rejects the word %s: no accepting path leaves %s with %s", word.text, name,
                 names_text(factor->view->values, step.event));
        hint(context, "keep only the words that it accepts, as in [w for w in D if w in L], or widen it");
        return NO_INDEX;
    }
    step.target = stops ? step.source : factor_follow(context, factor, step.source, step.event, key);
    uint32_t number = (uint32_t)factor->steps.count;
    bool added = step.target != NO_INDEX && keep_going(context) &&
                 vector_push(context, &factor->steps, step) &&
                 index_step(context, factor, step.source, step.event, number);
    return added ? number : NO_INDEX;
}

static inline void add_count(Number *count, Number weight) {
    int64_t sum = 0;
    if (number_is_small_integer(*count) && number_is_small_integer(weight) &&
        !__builtin_add_overflow(count->numerator, weight.numerator, &sum))
        count->numerator = sum;
    else
        number_increase(count, weight);
}

static bool trace_word(Context *context, Factor *factor, const Sample *words, size_t row, IndexVector *key) {
    Word word = sample_word(words, row);
    Number weight = sample_weight(words, row);
    CountedSteps counted = sample_steps(words, row);
    State state = 0;
    for (size_t i = 0; i <= counted.last; i++) {
        uint32_t event =
            i < word.length ? view_value(factor->view, word.symbols[i]) : view_stop(factor->view);
        uint32_t found = factor_find_step(factor, state, event);
        if (found == NO_INDEX)
            found = add_step(context, factor, words, row, (Step){state, .event = event}, key);
        if (found == NO_INDEX)
            return false;
        Step *step = &factor->steps.items[found];
        if (i >= counted.first)
            add_count(&step->count, weight);
        // Most steps of a piecewise factor stay put, and a branch lets the processor run ahead on that guess.
        if (__builtin_expect(step->target != state, 0))
            state = ((volatile Step *)step)->target;
    }
    return true;
}

bool factor_trace(Context *context, Factor *factor, const Sample *words) {
    SCOPED_MEMORY IndexVector key = {0};
    for (size_t row = 0; row < words->count; row++)
        if (!trace_word(context, factor, words, row, &key) || !keep_going(context))
            return false;
    factor->visited = factor->states.count;
    uint32_t *rows = factor->rows = ALLOCATE(context, (size_t)factor->visited + 2, uint32_t);
    factor->by_state = ALLOCATE(context, factor->steps.count, const Step *);
    if (rows == NULL || factor->by_state == NULL)
        return false;
    const Step *steps = factor->steps.items;
    for (size_t i = 0; i < factor->steps.count; i++)
        rows[steps[i].source + 2]++;
    for (State state = 0; state < factor->visited; state++)
        rows[state + 2] += rows[state + 1];
    for (size_t i = 0; i < factor->steps.count; i++)
        factor->by_state[rows[steps[i].source + 1]++] = &steps[i];
    return true;
}

static int compare_keys(const void *left, const void *right, void *factor) {
    Word a = factor_key(factor, *(const State *)left);
    Word b = factor_key(factor, *(const State *)right);
    int order = compare_words((Word){a.symbols, KEY_HEAD}, (Word){b.symbols, KEY_HEAD});
    return order != 0 ? order : compare_shortlex(a, b);
}

State *factor_sorted_states(Context *context, const Factor *factor) {
    return sorted_indices(context, factor->states.count, compare_keys, factor);
}

Names *factor_state_names(Context *context, const Factor *factor, const State *states, size_t count) {
    SCOPED(Names) *names = names_create(context);
    SCOPED(Text) name = {0};
    for (size_t i = 0; names && i < count; i++) {
        text_truncate(&name, 0);
        factor->rule->append_name(&name, factor, factor_key(factor, states[i]));
        if (!text_check(context, &name) || !keep_going(context) ||
            names_add_unique(context, names, name.length > 0 ? name.bytes : "λ") == NO_INDEX)
            return NULL;
    }
    return TAKE(names);
}
