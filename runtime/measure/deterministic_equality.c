// A word that leads to p with weight α and to q with weight β claims that α·f(p) = β·f(q), where f(p) is the
// weight that p gives each ending. A claim that follows from earlier ones needs no checking: any ending that
// refutes it refutes one of those, with an earlier word. Every other claim joins two classes.

#include "runtime/measure/deterministic_equality.h"

#include <stdlib.h>
#include <string.h>

#include "runtime/algebra/weight_classes.h"
#include "runtime/model/stepper.h"

// The node of no state, whose f is 0. It is always the root of its class.
enum { NOWHERE = 0 };

// f(node) = ratio · f(parent).
typedef struct {
    uint32_t parent, rank;
    Number ratio;
} Node;

// f(nodes[0]) = ratio · f(nodes[1]).
typedef struct {
    uint32_t nodes[2];
    Number ratio;
} Claim;

typedef struct {
    Symbol symbol; // In the united alphabet.
    uint32_t target;
    Number weight;
} Move;

typedef struct {
    Stepper stepper;
    Symbol *united; // For each of its own symbols.
    KeyTable keys;  // Numbers the states of a compact machine. An automaton's have numbers already.
    State *key;
    VECTOR(Move) moves;
    Number stop;
} ComparedMachine;

typedef struct {
    ComparedMachine sides[2];
    VECTOR(Node) nodes; // After NOWHERE, the states of the two sides take turns.
    VECTOR(Claim) claims;
    Trail trail;
} Comparison;

static void drop_moves(ComparedMachine *side) {
    while (side->moves.count > 0)
        number_release(&side->moves.items[--side->moves.count].weight);
    number_release(&side->stop);
}

static void comparison_clear(Comparison *comparison) {
    for (ComparedMachine *side = comparison->sides; side < comparison->sides + 2; side++) {
        drop_moves(side);
        stepper_clear(&side->stepper);
        key_table_clear(&side->keys);
        release(side->united);
        release(side->key);
        release(side->moves.items);
    }
    for (size_t i = 0; i < comparison->nodes.count; i++)
        number_release(&comparison->nodes.items[i].ratio);
    for (size_t i = 0; i < comparison->claims.count; i++)
        number_release(&comparison->claims.items[i].ratio);
    release(comparison->nodes.items);
    release(comparison->claims.items);
    release(comparison->trail.items);
}

DEFINE_SCOPED_VALUE(Comparison, comparison_clear)

static size_t key_size(const ComparedMachine *side) {
    return side->stepper.machine->key_width * sizeof(State);
}

// Adds the move that the side's stepper holds, if it holds one.
static bool add_move(Context *context, Comparison *comparison, int which, Symbol symbol) {
    ComparedMachine *side = &comparison->sides[which];
    if (stepper_move_count(&side->stepper) == 0)
        return true;
    const State *key = stepper_move_key(&side->stepper, 0);
    State state =
        as_automaton(side->stepper.machine) ? *key : key_table_add(context, &side->keys, key, key_size(side));
    if (state == NO_INDEX || !check_state_count(context, side->keys.count, "the comparison"))
        return false;
    uint32_t node = 2 * state + (uint32_t)which + 1;
    while (comparison->nodes.count <= node)
        if (!vector_push(context, &comparison->nodes,
                         (Node){(uint32_t)comparison->nodes.count, 0, number_integer(1)}))
            return false;
    return vector_push(context, &side->moves,
                       (Move){symbol, node, number_copy(side->stepper.weights.items[0])});
}

static int compare_moves(const void *left, const void *right) {
    Symbol a = ((const Move *)left)->symbol;
    Symbol b = ((const Move *)right)->symbol;
    return (a > b) - (a < b);
}

static bool list_moves(Context *context, Comparison *comparison, int which, uint32_t node) {
    ComparedMachine *side = &comparison->sides[which];
    Stepper *stepper = &side->stepper;
    drop_moves(side);
    if (node == NOWHERE)
        return true;
    State state = (node - 1) / 2;
    memcpy(side->key, as_automaton(stepper->machine) ? &state : key_table_key(&side->keys, state),
           key_size(side));
    side->stop = number_integer(stepper->machine->is_endless);
    bool going = stepper_chances(stepper, side->key);
    for (size_t i = 0; going && i < stepper->chances.count; i++) {
        Chance chance = stepper->chances.items[i];
        if (chance.symbol == END_OF_WORD)
            side->stop = number_copy(chance.weight);
        else
            going = stepper_moves(stepper, side->key, chance.symbol) &&
                    add_move(context, comparison, which, side->united[chance.symbol]);
    }
    if (side->moves.count > 1)
        qsort(side->moves.items, side->moves.count, sizeof(Move), compare_moves);
    return going;
}

// Multiplies `*factor` by the node's ratio to its root. Joining by rank keeps the way there short.
static uint32_t find_root(const Comparison *comparison, uint32_t node, Number *factor) {
    for (; node != NOWHERE && comparison->nodes.items[node].parent != node;
         node = comparison->nodes.items[node].parent)
        number_scale(factor, comparison->nodes.items[node].ratio);
    return node;
}

// Records that factors[0] · f(roots[0]) = factors[1] · f(roots[1]). In one class, that can only mean f = 0.
static void join(Node *nodes, const uint32_t *roots, const Number *factors) {
    if (roots[0] == roots[1] || roots[0] == NOWHERE || roots[1] == NOWHERE) {
        nodes[roots[roots[0] == NOWHERE]].parent = NOWHERE;
        return;
    }
    int lower = nodes[roots[1]].rank < nodes[roots[0]].rank;
    Node *child = &nodes[roots[lower]];
    child->parent = roots[!lower];
    number_replace(&child->ratio, number_divide(factors[!lower], factors[lower]));
    nodes[child->parent].rank += nodes[child->parent].rank == child->rank;
}

// The claim after a move on each side, where `ratio` held before them.
static bool add_claim(Context *context, Comparison *comparison, Move left, Move right, Number ratio,
                      TrailStep word) {
    SCOPED_NUMBER Number after = number_integer(1);
    if (left.target != NOWHERE && right.target != NOWHERE) {
        number_replace(&after, number_divide(right.weight, left.weight));
        number_scale(&after, ratio);
    }
    SCOPED_NUMBER Number left_factor = number_integer(1);
    SCOPED_NUMBER Number right_factor = number_copy(after);
    uint32_t roots[2] = {find_root(comparison, left.target, &left_factor),
                         find_root(comparison, right.target, &right_factor)};
    if (roots[0] == roots[1] &&
        (roots[0] == NOWHERE || weights_agree(left_factor, right_factor, WORD_TOLERANCE)))
        return true;
    join(comparison->nodes.items, roots, (Number[]){left_factor, right_factor});
    return vector_push(context, &comparison->claims,
                       (Claim){{left.target, right.target}, number_copy(after)}) &&
           vector_push(context, &comparison->trail, word);
}

static Move move_at(const ComparedMachine *side, size_t position) {
    return position < side->moves.count ? side->moves.items[position]
                                        : (Move){.symbol = NO_INDEX, .target = NOWHERE};
}

static bool add_claims(Context *context, Comparison *comparison, Number ratio, uint32_t parent) {
    for (size_t i = 0, j = 0; keep_going(context);) {
        Move left = move_at(&comparison->sides[0], i);
        Move right = move_at(&comparison->sides[1], j);
        Symbol symbol = left.symbol < right.symbol ? left.symbol : right.symbol;
        if (symbol == NO_INDEX)
            return true;
        i += left.symbol == symbol;
        j += right.symbol == symbol;
        left.target = left.symbol == symbol ? left.target : NOWHERE;
        right.target = right.symbol == symbol ? right.target : NOWHERE;
        if (!add_claim(context, comparison, left, right, ratio, (TrailStep){parent, symbol}))
            return false;
    }
    return false;
}

static bool check_claim(Context *context, Comparison *comparison, uint32_t index, Witness *witness) {
    Claim claim = comparison->claims.items[index];
    if (!list_moves(context, comparison, 0, claim.nodes[0]) ||
        !list_moves(context, comparison, 1, claim.nodes[1]))
        return false;
    SCOPED_NUMBER Number expected = number_multiply(claim.ratio, comparison->sides[1].stop);
    if (!weights_agree(comparison->sides[0].stop, expected, WORD_TOLERANCE))
        return keep_going(context) &&
               witness_spell(context, witness, &comparison->trail, comparison->trail.items[index]);
    return add_claims(context, comparison, claim.ratio, index);
}

static bool start_side(Context *context, Comparison *comparison, int which, const Names *alphabet) {
    ComparedMachine *side = &comparison->sides[which];
    side->united = names_mapping(context, side->stepper.machine->alphabet, alphabet);
    side->key = allocate(context, 1, key_size(side));
    return side->united && side->key && stepper_starts(&side->stepper) &&
           add_move(context, comparison, which, 0);
}

bool deterministic_difference(Context *context, const Machine *a, const Machine *b, const Names *alphabet,
                              Witness *witness) {
    bool exact = a->is_exact && b->is_exact;
    SCOPED(Comparison) comparison = {{{{context, a, exact}}, {{context, b, exact}}}};
    bool going = start_side(context, &comparison, 0, alphabet) &&
                 start_side(context, &comparison, 1, alphabet) &&
                 add_claims(context, &comparison, number_integer(1), NO_INDEX);
    for (uint32_t next = 0; going && next < comparison.claims.count && !witness->found; next++)
        going = check_claim(context, &comparison, next, witness);
    return going;
}
