#include "runtime/measure/distances/missed_word.h"

#include "runtime/algebra/trail.h"
#include "runtime/model/stepper.h"

// In indices read. Past it the search gives up, and the caller warns that not every word was checked.
enum { MAX_WORK = 100000000, MOVE_COST = 8 };

// States go by the numbers that they get in `states`. A node is a state of the first side and then,
// ascending, some of the second.
typedef struct {
    const Operand *sides[2];
    Stepper steppers[2];
    KeyTable states[2];
    KeyTable nodes;
    Trail trail;  // In the first side's symbols.
    size_t depth; // The length of the word of the node being visited.
    IndexVector node, next;
    double work;
} MissedWordSearch;

DEFINE_CLEANUP(MissedWordSearch, search) {
    for (size_t side = 0; side < 2; side++) {
        stepper_clear(&search->steppers[side]);
        key_table_clear(&search->states[side]);
    }
    key_table_clear(&search->nodes);
    RELEASE_ALL(search->trail.items, search->node.items, search->next.items);
}

static uint32_t number_of_move(Context *context, MissedWordSearch *search, size_t side, size_t move) {
    const Stepper *stepper = &search->steppers[side];
    search->work += MOVE_COST + stepper->machine->key_width;
    return key_table_add(context, &search->states[side], stepper_move_key(stepper, move),
                         stepper->machine->key_width * sizeof(State));
}

static bool find_moves(MissedWordSearch *search, size_t side, uint32_t state, Symbol symbol) {
    search->work += 2 * search->steppers[side].machine->key_width;
    return stepper_moves(&search->steppers[side], key_table_key(&search->states[side], state), symbol);
}

static bool gather_moves(Context *context, MissedWordSearch *search) {
    for (size_t move = 0; move < stepper_move_count(&search->steppers[1]); move++) {
        uint32_t state = number_of_move(context, search, 1, move);
        if (state == NO_INDEX || !vector_push(context, &search->next, state))
            return false;
    }
    return true;
}

// Pairs each move of the first stepper with the states gathered in `next`, after its first item.
static bool add_nodes(Context *context, MissedWordSearch *search, TrailStep step) {
    uint32_t *next = search->next.items;
    size_t size = 1 + indices_sort_distinct(next + 1, search->next.count - 1);
    for (size_t move = 0; move < stepper_move_count(&search->steppers[0]); move++) {
        next[0] = number_of_move(context, search, 0, move);
        uint32_t node = key_table_add(context, &search->nodes, next, size * sizeof *next);
        if (next[0] == NO_INDEX || node == NO_INDEX ||
            (node == search->trail.count && !vector_push(context, &search->trail, step)))
            return false;
        search->work += (double)size;
    }
    return true;
}

static bool follow(Context *context, MissedWordSearch *search, uint32_t node, Symbol symbol) {
    Symbol own = side_symbol_for(search->sides[1], search->sides[0], symbol);
    search->next.count = 1;
    for (size_t i = 1; own != NO_INDEX && i < search->node.count; i++)
        if (!find_moves(search, 1, search->node.items[i], own) || !gather_moves(context, search))
            return false;
    return symbol == END_OF_WORD || (find_moves(search, 0, search->node.items[0], symbol) &&
                                     add_nodes(context, search, (TrailStep){node, symbol}));
}

// With a length, any prefix that a process has goes on to a whole word, so it is enough to miss a prefix.
static bool visit(Context *context, MissedWordSearch *search, uint32_t node, bool *is_missed) {
    size_t length = search->sides[0]->length;
    search->node.count = 0;
    if (!index_vector_append(context, &search->node, key_table_key(&search->nodes, node),
                             key_table_key_size(&search->nodes, node) / sizeof(uint32_t)))
        return false;
    *is_missed = length != ANY_LENGTH && search->node.count == 1;
    if (*is_missed || search->depth == length)
        return true;
    Stepper *first = &search->steppers[0];
    if (!stepper_chances(first, key_table_key(&search->states[0], search->node.items[0])))
        return false;
    for (size_t i = 0; i < first->chances.count; i++) {
        if (!follow(context, search, node, first->chances.items[i].symbol))
            return false;
        *is_missed = first->chances.items[i].symbol == END_OF_WORD && search->next.count == 1;
    }
    return true;
}

// The node's word, continued to the length if there is one.
static bool name_word(Context *context, MissedWordSearch *search, uint32_t node, BriefWord *name) {
    SCOPED(Witness) witness = {0};
    IndexVector *word = &witness.symbols;
    if (!witness_spell(context, &witness, &search->trail, search->trail.items[node]))
        return false;
    Stepper *first = &search->steppers[0];
    size_t length = search->sides[0]->length;
    for (uint32_t state = search->node.items[0]; length != ANY_LENGTH && word->count < length;) {
        if (state == NO_INDEX || !stepper_chances(first, key_table_key(&search->states[0], state)))
            return false;
        if (first->chances.count == 0)
            break;
        Symbol symbol = first->chances.items[0].symbol;
        if (!vector_push(context, word, symbol) || !find_moves(search, 0, state, symbol))
            return false;
        state = number_of_move(context, search, 0, 0);
    }
    *name = word_brief(first->machine->alphabet, witness_word(&witness));
    return !context_failed(context);
}

static bool plainly_misses_nothing(const Operand *first, const Operand *second) {
    for (Symbol symbol = 0; symbol < machine_symbol_count(first->process); symbol++)
        if (side_symbol_for(second, first, symbol) == NO_INDEX)
            return false;
    const Machine *model = second->given.model;
    return first == second || (model && gives_every_word(model));
}

bool find_missed_word(Context *context, Comparison *comparison) {
    SCOPED(MissedWordSearch) search = {{comparison->sides[0], comparison->sides[1]}};
    comparison->misses_nothing = plainly_misses_nothing(search.sides[0], search.sides[1]);
    if (comparison->misses_nothing)
        return true;
    for (size_t side = 0; side < 2; side++)
        search.steppers[side] = (Stepper){context, search.sides[side]->process, false};
    if (!stepper_starts(&search.steppers[0]) || !stepper_starts(&search.steppers[1]) ||
        !vector_push(context, &search.next, 0) || !gather_moves(context, &search) ||
        !add_nodes(context, &search, EMPTY_TRAIL))
        return false;
    for (uint32_t node = 0, level_end = search.nodes.count; node < search.nodes.count; node++) {
        if (node == level_end) {
            search.depth++;
            level_end = search.nodes.count;
        }
        bool is_missed = false;
        if (!visit(context, &search, node, &is_missed))
            return false;
        if (is_missed)
            return name_word(context, &search, node, &comparison->missed);
        if (search.work > MAX_WORK)
            return true;
    }
    comparison->misses_nothing = true;
    return true;
}
