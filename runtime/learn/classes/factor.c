#include "runtime/learn/classes/factor.h"

#include <stdlib.h>

// The most entries in the full table of a factor's steps.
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
    release(factor->holders);
    release(factor->sketches);
    release(factor->supersets.items);
    release(factor->steps.items);
    release(factor->rows);
    release(factor->by_state);
    release(factor->near_steps.items);
    release(factor->far_steps.items);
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
    if (factor->visited > 0 && factor->rule->blur && !factor->rule->blur(context, factor, state, key))
        return NO_INDEX;
    target = key_table_add(context, &factor->states, key->items, key->count * sizeof(uint32_t));
    return check_state_count(context, factor->states.count, "the class") ? target : NO_INDEX;
}

uint32_t factor_find_far_step(const Factor *factor, State state, uint32_t event) {
    uint32_t pair[] = {state, event};
    uint32_t found = key_table_find(&factor->far_events, pair, sizeof pair);
    return found == NO_INDEX ? NO_INDEX : factor->far_steps.items[found];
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

typedef struct {
    Context *context;
    Factor *factor;
    const Sample *words;
    IndexVector *key;
} Tracer;

static void reject(const Tracer *tracer, size_t row, State state, uint32_t event) {
    const Factor *factor = tracer->factor;
    BriefWord word = word_brief(tracer->words->alphabet, sample_word(tracer->words, row));
    NameBuffer buffer;
    const char *name =
        automaton_state_name(factor->dfa, factor_key(factor, state).symbols[KEY_STAGE], &buffer);
    if (event == view_stop(factor->view))
        fail(tracer->context, "the dfa rejects the word %s: it ends in %s, which is not final", word.text,
             name);
    else
        fail(tracer->context, "the dfa rejects the word %s: no accepting path leaves %s with %s", word.text,
             name, names_text(factor->view->values, event));
    hint(tracer->context, "keep only the words that it accepts, as in [w for w in D if w in L], or widen it");
}

static uint32_t add_step(const Tracer *tracer, size_t row, State state, uint32_t event) {
    Factor *factor = tracer->factor;
    if (!factor_allows(factor, state, event)) {
        reject(tracer, row, state, event);
        return NO_INDEX;
    }
    bool stops = event == view_stop(factor->view);
    State target = stops ? state : factor_follow(tracer->context, factor, state, event, tracer->key);
    uint32_t step = (uint32_t)factor->steps.count;
    bool added = target != NO_INDEX && keep_going(tracer->context) &&
                 vector_push(tracer->context, &factor->steps, (Step){state, target, event}) &&
                 index_step(tracer->context, factor, state, event, step);
    return added ? step : NO_INDEX;
}

static inline void add_count(Number *count, Number weight) {
    int64_t sum = 0;
    if (number_is_small_integer(*count) && number_is_small_integer(weight) &&
        !__builtin_add_overflow(count->numerator, weight.numerator, &sum))
        count->numerator = sum;
    else
        number_increase(count, weight);
}

static bool trace_word(const Tracer *tracer, size_t row) {
    Factor *factor = tracer->factor;
    Word word = sample_word(tracer->words, row);
    Number weight = sample_weight(tracer->words, row);
    State state = 0;
    for (size_t i = 0; i <= word.length; i++) {
        uint32_t event =
            i < word.length ? view_value(factor->view, word.symbols[i]) : view_stop(factor->view);
        uint32_t found = factor_find_step(factor, state, event);
        if (found == NO_INDEX)
            found = add_step(tracer, row, state, event);
        if (found == NO_INDEX)
            return false;
        Step *step = &factor->steps.items[found];
        add_count(&step->count, weight);
        // Most steps of a piecewise factor stay put, and a branch lets the processor run ahead on that guess.
        if (__builtin_expect(step->target != state, 0))
            state = ((volatile Step *)step)->target;
    }
    return true;
}

static bool group_steps(Context *context, Factor *factor) {
    uint32_t *rows = factor->rows = ALLOCATE(context, (size_t)factor->visited + 2, uint32_t);
    factor->by_state = ALLOCATE(context, factor->steps.count, uint32_t);
    if (rows == NULL || factor->by_state == NULL)
        return false;
    for (size_t step = 0; step < factor->steps.count; step++)
        rows[factor->steps.items[step].source + 2]++;
    for (State state = 0; state < factor->visited; state++)
        rows[state + 2] += rows[state + 1];
    for (uint32_t step = 0; step < factor->steps.count; step++)
        factor->by_state[rows[factor->steps.items[step].source + 1]++] = step;
    return true;
}

bool factor_trace(Context *context, Factor *factor, const Sample *words) {
    SCOPED_MEMORY IndexVector key = {0};
    Tracer tracer = {context, factor, words, &key};
    for (size_t row = 0; row < words->count; row++)
        if (!trace_word(&tracer, row) || !keep_going(context))
            return false;
    factor->visited = factor->states.count;
    return group_steps(context, factor);
}

static int compare_keys(const void *left, const void *right, void *factor) {
    Word a = factor_key(factor, *(const State *)left);
    Word b = factor_key(factor, *(const State *)right);
    for (size_t i = 0; i < a.length || i < b.length; i++) {
        if (i == KEY_HEAD && a.length != b.length)
            return a.length < b.length ? -1 : 1;
        if (a.symbols[i] != b.symbols[i])
            return a.symbols[i] < b.symbols[i] ? -1 : 1;
    }
    return 0;
}

State *factor_sorted_states(Context *context, const Factor *factor) {
    State *states = ALLOCATE(context, factor->states.count, State);
    if (states == NULL)
        return NULL;
    for (State state = 0; state < factor->states.count; state++)
        states[state] = state;
    qsort_r(states, factor->states.count, sizeof *states, compare_keys, (void *)factor);
    return states;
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
