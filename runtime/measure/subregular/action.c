#include "runtime/measure/subregular/action.h"

#include "runtime/algebra/complement.h"
#include "runtime/algebra/minimize.h"

void action_clear(StateAction *action) {
    automaton_release(action->dfa);
    key_table_clear(&action->moves);
    RELEASE_ALL(action->letters.items, action->letter_of);
}

bool action_find(Context *context, const Automaton *acceptor, StateAction *action) {
    SCOPED(Automaton) *minimal = automaton_minimize(context, acceptor);
    const Automaton *dfa = action->dfa = minimal ? automaton_complete(context, minimal) : NULL;
    if (dfa == NULL)
        return false;
    action->states = dfa->state_count;
    action->dead = dfa->state_count > minimal->state_count ? minimal->state_count : NO_INDEX;
    action->letter_of = ALLOCATE(context, machine_symbol_count(&dfa->machine), uint32_t);
    SCOPED_MEMORY State *targets = ALLOCATE(context, action->states, State);
    for (Symbol symbol = 0; action->letter_of && targets && symbol < machine_symbol_count(&dfa->machine);
         symbol++) {
        for (State state = 0; state < action->states; state++)
            targets[state] = dfa->targets[dfa->rows[state] + symbol];
        uint32_t letter = key_table_add_word(context, &action->moves, (Word){targets, action->states});
        if (letter == NO_INDEX ||
            (letter == action->letters.count && !vector_push(context, &action->letters, symbol)))
            return false;
        action->letter_of[symbol] = letter;
    }
    return action->letter_of && targets;
}

bool action_is_neutral(const StateAction *action, uint32_t letter) {
    for (State state = 0; state < action->states; state++)
        if (action_move(action, state, letter) != state)
            return false;
    return true;
}

void pair_search_clear(PairSearch *search) {
    key_table_clear(&search->pairs);
    release(search->trail.items);
}

static bool add_pair(Context *context, PairSearch *search, StatePair pair, TrailStep step) {
    uint32_t number = key_table_add(context, &search->pairs, &pair, sizeof pair);
    return number != NO_INDEX && (number < search->trail.count || vector_push(context, &search->trail, step));
}

bool pair_search_add(Context *context, PairSearch *search, StatePair start) {
    return add_pair(context, search, start, EMPTY_TRAIL);
}

bool pair_search_run(Context *context, PairSearch *search, Witness *word) {
    const StateAction *action = search->action;
    SCOPED_MEMORY IndexVector letters = {0};
    for (uint32_t letter = 0; letter < action->letters.count; letter++)
        if (!(search->skips_neutral && action_is_neutral(action, letter)) &&
            !vector_push(context, &letters, letter))
            return false;
    for (uint32_t number = 0; number < search->pairs.count && keep_going(context); number++) {
        StatePair from = *(const StatePair *)key_table_key(&search->pairs, number);
        for (size_t i = 0; i < letters.count; i++) {
            TrailStep step = {number, letters.items[i]};
            StatePair to = {action_move(action, from.left, step.symbol),
                            action_move(action, from.right, step.symbol)};
            PairVerdict verdict = search->judge(search, to);
            if (verdict == PAIR_OPEN && !add_pair(context, search, to, step))
                return false;
            if (verdict != PAIR_GOAL)
                continue;
            for (search->start = number; search->trail.items[search->start].parent != NO_INDEX;)
                search->start = search->trail.items[search->start].parent;
            return witness_spell(context, word, &search->trail, step);
        }
    }
    return !context_failed(context);
}

static PairVerdict judge_arrival(const PairSearch *search, StatePair pair) {
    const StatePair *goal = search->data;
    return pair.left == goal->left && pair.right == goal->right ? PAIR_GOAL : PAIR_OPEN;
}

bool word_between(Context *context, const StateAction *action, StatePair from, StatePair to, Witness *word) {
    SCOPED(PairSearch) search = {action, judge_arrival, &to};
    return pair_search_add(context, &search, from) && pair_search_run(context, &search, word);
}

bool word_round(Context *context, const StateAction *action, StatePair pair, bool on_tier, Witness *word) {
    SCOPED(PairSearch) search = {action, judge_arrival, &pair, on_tier};
    return pair_search_add(context, &search, pair) && pair_search_run(context, &search, word);
}

bool word_to(Context *context, const StateAction *action, State state, Witness *word) {
    return state == 0 || word_between(context, action, (StatePair){0, 0}, (StatePair){state, state}, word);
}
