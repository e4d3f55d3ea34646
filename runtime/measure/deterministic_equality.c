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
} UnionFindNode;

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
    VECTOR(UnionFindNode) nodes; // After NOWHERE, the states of the two sides take turns.
    VECTOR(Claim) claims;
    Trail trail;
} EqualityProof;

static void drop_moves(ComparedMachine *side) {
    while (side->moves.count > 0)
        number_release(&side->moves.items[--side->moves.count].weight);
    number_release(&side->stop);
}

DEFINE_CLEANUP(EqualityProof, proof) {
    for (ComparedMachine *side = proof->sides; side < proof->sides + 2; side++) {
        drop_moves(side);
        stepper_clear(&side->stepper);
        key_table_clear(&side->keys);
        RELEASE_ALL(side->united, side->key, side->moves.items);
    }
    for (size_t i = 0; i < proof->nodes.count; i++)
        number_release(&proof->nodes.items[i].ratio);
    for (size_t i = 0; i < proof->claims.count; i++)
        number_release(&proof->claims.items[i].ratio);
    RELEASE_ALL(proof->nodes.items, proof->claims.items, proof->trail.items);
}

static size_t key_size(const ComparedMachine *side) {
    return side->stepper.machine->key_width * sizeof(State);
}

// Adds the move that the side's stepper holds, if it holds one.
static bool add_move(Context *context, EqualityProof *proof, int which, Symbol symbol) {
    ComparedMachine *side = &proof->sides[which];
    if (stepper_move_count(&side->stepper) == 0)
        return true;
    const State *key = stepper_move_key(&side->stepper, 0);
    State state =
        as_automaton(side->stepper.machine) ? *key : key_table_add(context, &side->keys, key, key_size(side));
    if (state == NO_INDEX || !check_state_count(context, side->keys.count, "the comparison"))
        return false;
    uint32_t node = 2 * state + (uint32_t)which + 1;
    while (proof->nodes.count <= node)
        if (!vector_push(context, &proof->nodes,
                         (UnionFindNode){(uint32_t)proof->nodes.count, 0, number_integer(1)}))
            return false;
    return vector_push(context, &side->moves,
                       (Move){symbol, node, number_copy(side->stepper.weights.items[0])});
}

static int compare_moves(const void *a, const void *b) {
    return COMPARE(((const Move *)a)->symbol, ((const Move *)b)->symbol);
}

static bool list_moves(Context *context, EqualityProof *proof, int which, uint32_t node) {
    ComparedMachine *side = &proof->sides[which];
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
                    add_move(context, proof, which, side->united[chance.symbol]);
    }
    if (side->moves.count > 1)
        qsort(side->moves.items, side->moves.count, sizeof(Move), compare_moves);
    return going;
}

// Multiplies `*factor` by the node's ratio to its root. Joining by rank keeps the way there short.
static uint32_t find_root(const EqualityProof *proof, uint32_t node, Number *factor) {
    for (; node != NOWHERE && proof->nodes.items[node].parent != node; node = proof->nodes.items[node].parent)
        number_scale(factor, proof->nodes.items[node].ratio);
    return node;
}

// Records that factors[0] · f(roots[0]) = factors[1] · f(roots[1]). In one class, that can only mean f = 0.
static void join(UnionFindNode *nodes, const uint32_t *roots, const Number *factors) {
    if (roots[0] == roots[1] || roots[0] == NOWHERE || roots[1] == NOWHERE) {
        nodes[roots[roots[0] == NOWHERE]].parent = NOWHERE;
        return;
    }
    int lower = nodes[roots[1]].rank < nodes[roots[0]].rank;
    UnionFindNode *child = &nodes[roots[lower]];
    child->parent = roots[!lower];
    number_replace(&child->ratio, number_divide(factors[!lower], factors[lower]));
    nodes[child->parent].rank += nodes[child->parent].rank == child->rank;
}

// The claim after a move on each side, where `ratio` held before them.
static bool add_claim(Context *context, EqualityProof *proof, Move left, Move right, Number ratio,
                      TrailStep word) {
    SCOPED_NUMBER Number after = number_integer(1);
    if (left.target != NOWHERE && right.target != NOWHERE) {
        number_replace(&after, number_divide(right.weight, left.weight));
        number_scale(&after, ratio);
    }
    SCOPED_NUMBER Number left_factor = number_integer(1);
    SCOPED_NUMBER Number right_factor = number_copy(after);
    uint32_t roots[2] = {find_root(proof, left.target, &left_factor),
                         find_root(proof, right.target, &right_factor)};
    if (roots[0] == roots[1] &&
        (roots[0] == NOWHERE || weights_agree(left_factor, right_factor, WORD_TOLERANCE)))
        return true;
    join(proof->nodes.items, roots, (Number[]){left_factor, right_factor});
    return vector_push(context, &proof->claims, (Claim){{left.target, right.target}, number_copy(after)}) &&
           vector_push(context, &proof->trail, word);
}

static Move move_at(const ComparedMachine *side, size_t position) {
    return position < side->moves.count ? side->moves.items[position]
                                        : (Move){.symbol = NO_INDEX, .target = NOWHERE};
}

static bool add_claims(Context *context, EqualityProof *proof, Number ratio, uint32_t parent) {
    for (size_t i = 0, j = 0; keep_going(context);) {
        Move left = move_at(&proof->sides[0], i);
        Move right = move_at(&proof->sides[1], j);
        Symbol symbol = left.symbol < right.symbol ? left.symbol : right.symbol;
        if (symbol == NO_INDEX)
            return true;
        i += left.symbol == symbol;
        j += right.symbol == symbol;
        left.target = left.symbol == symbol ? left.target : NOWHERE;
        right.target = right.symbol == symbol ? right.target : NOWHERE;
        if (!add_claim(context, proof, left, right, ratio, (TrailStep){parent, symbol}))
            return false;
    }
    return false;
}

static bool check_claim(Context *context, EqualityProof *proof, uint32_t index, Witness *witness) {
    Claim claim = proof->claims.items[index];
    if (!list_moves(context, proof, 0, claim.nodes[0]) || !list_moves(context, proof, 1, claim.nodes[1]))
        return false;
    SCOPED_NUMBER Number expected = number_multiply(claim.ratio, proof->sides[1].stop);
    if (!weights_agree(proof->sides[0].stop, expected, WORD_TOLERANCE))
        return keep_going(context) &&
               witness_spell(context, witness, &proof->trail, proof->trail.items[index]);
    return add_claims(context, proof, claim.ratio, index);
}

static bool start_side(Context *context, EqualityProof *proof, int which, const Names *alphabet) {
    ComparedMachine *side = &proof->sides[which];
    side->united = names_mapping(context, side->stepper.machine->alphabet, alphabet);
    side->key = allocate(context, 1, key_size(side));
    return side->united && side->key && stepper_starts(&side->stepper) && add_move(context, proof, which, 0);
}

bool deterministic_difference(Context *context, const Machine *a, const Machine *b, const Names *alphabet,
                              Witness *witness) {
    bool exact = a->is_exact && b->is_exact;
    SCOPED(EqualityProof) proof = {{{{context, a, exact}}, {{context, b, exact}}}};
    bool going = start_side(context, &proof, 0, alphabet) && start_side(context, &proof, 1, alphabet) &&
                 add_claims(context, &proof, number_integer(1), NO_INDEX);
    for (uint32_t next = 0; going && next < proof.claims.count && !witness->found; next++)
        going = check_claim(context, &proof, next, witness);
    return going;
}
