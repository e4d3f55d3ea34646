// The product construction, on the pairs of states that can be reached.

#include "runtime/algebra/combine.h"
#include "runtime/algebra/determinize.h"
#include "runtime/algebra/epsilon.h"
#include "runtime/model/observer.h"
#include "runtime/model/rewrite.h"

// Nobody reads more names. Once one pair in 8 is reached, a grid of all costs no more than the table.
enum { MOST_NAMED_PAIRS = 20000, SPARSEST_GRID = 8 };

// Taking empty moves out can square the arcs, so a larger acceptor keeps them.
enum { MOST_STATES_CLOSED = 1000 };

typedef struct {
    Context *context;
    const Automaton *left, *right;
    Builder builder;
    KeyTable pairs;
    // Once a fair share of all pairs are reached: for each, its number plus one if it has been looked up
    // since. That costs one read from memory, and the table three.
    State *grid;
} Product;

DEFINE_CLEANUP(Product, product) {
    builder_clear(&product->builder);
    key_table_clear(&product->pairs);
    release(product->grid);
}

static State pair_number(Product *product, State left, State right) {
    State *known = product->grid ? &product->grid[(size_t)left * product->right->state_count + right] : NULL;
    if (known && *known != 0)
        return *known - 1;
    State pair = key_table_add_pair(product->context, &product->pairs, left, right);
    if (pair == NO_INDEX || !check_state_count(product->context, product->pairs.count, "the product"))
        return NO_INDEX;
    if (known)
        *known = pair + 1;
    return pair;
}

static bool consider_grid(Product *product) {
    size_t size = (size_t)product->left->state_count * product->right->state_count;
    if (product->grid || size / SPARSEST_GRID > product->pairs.count)
        return true;
    product->grid = ALLOCATE(product->context, size, State);
    return product->grid != NULL;
}

static bool add_starts(Product *product) {
    for (uint32_t i = 0; i < product->left->start_count; i++) {
        for (uint32_t j = 0; j < product->right->start_count; j++) {
            State pair = pair_number(product, product->left->starts[i], product->right->starts[j]);
            SCOPED_NUMBER Number weight =
                number_multiply(start_weight(product->left, i), start_weight(product->right, j));
            if (pair == NO_INDEX || !builder_add_start(product->context, &product->builder, pair, weight))
                return false;
        }
    }
    return true;
}

static bool add_arcs(Product *product, State source, ArcRange left_arcs, ArcRange right_arcs) {
    const Automaton *left = product->left;
    const Automaton *right = product->right;
    bool exact = product->builder.weights != WEIGHTS_FLOAT;
    for (uint32_t i = left_arcs.begin; i < left_arcs.end; i++) {
        for (uint32_t j = right_arcs.begin; j < right_arcs.end; j++) {
            State target = pair_number(product, left->targets[i], right->targets[j]);
            SCOPED_NUMBER Number weight = number_multiply(weights_get_as(&left->weights, i, exact),
                                                          weights_get_as(&right->weights, j, exact));
            if (target == NO_INDEX || !builder_add_arc(product->context, &product->builder, source,
                                                       left->symbols[i], target, weight))
                return false;
        }
    }
    return true;
}

// Either acceptor may move alone.
static bool add_empty_moves(Product *product, State source, State p, State q) {
    for (size_t side = 0; side < 2; side++) {
        const Automaton *mover = side == 0 ? product->left : product->right;
        ArcRange moves =
            mover->has_empty_moves ? automaton_arcs_for(mover, side == 0 ? p : q, EMPTY_MOVE) : (ArcRange){0};
        for (uint32_t arc = moves.begin; arc < moves.end; arc++) {
            State target = side == 0 ? pair_number(product, mover->targets[arc], q)
                                     : pair_number(product, p, mover->targets[arc]);
            if (target == NO_INDEX || !builder_add_arc(product->context, &product->builder, source,
                                                       EMPTY_MOVE, target, number_integer(1)))
                return false;
        }
    }
    return true;
}

// It walks the shorter row and searches the longer, which matters beside a large vocabulary.
static bool add_row(Product *product, State pair) {
    const State *key = key_table_key(&product->pairs, pair);
    State p = key[0];
    State q = key[1];
    const Automaton *left = product->left;
    const Automaton *right = product->right;
    bool left_leads = left->rows[p + 1] - left->rows[p] <= right->rows[q + 1] - right->rows[q];
    const Automaton *leader = left_leads ? left : right;
    State state = left_leads ? p : q;
    for (uint32_t arc = leader->rows[state];
         arc < leader->rows[state + 1] && leader->symbols[arc] != EMPTY_MOVE;) {
        ArcRange left_arcs = automaton_arcs_for(left, p, leader->symbols[arc]);
        ArcRange right_arcs = automaton_arcs_for(right, q, leader->symbols[arc]);
        if (!add_arcs(product, pair, left_arcs, right_arcs))
            return false;
        arc = left_leads ? left_arcs.end : right_arcs.end;
    }
    SCOPED_NUMBER Number weight = number_multiply(final_weight(left, p), final_weight(right, q));
    return add_empty_moves(product, pair, p, q) &&
           builder_add_final(product->context, &product->builder, pair, weight);
}

static bool name_pairs(Product *product) {
    if (product->pairs.count > MOST_NAMED_PAIRS)
        return true;
    Names *names = product->builder.state_names = names_create(product->context);
    SCOPED(Text) name = {0};
    for (State pair = 0; names && pair < product->pairs.count; pair++) {
        const State *key = key_table_key(&product->pairs, pair);
        text_truncate(&name, 0);
        text_printf(&name, "%s,%s", STATE_NAME(product->left, key[0]), STATE_NAME(product->right, key[1]));
        if (!text_check(product->context, &name) ||
            names_add_unique(product->context, names, name.bytes) == NO_INDEX)
            return false;
    }
    return names != NULL;
}

static Automaton *intersect_alike(Context *context, const Automaton *left, const Automaton *right) {
    SCOPED(Product)
    product = {context, left, right, {.weights = weight_kind_of_both(&left->machine, &right->machine)}};
    // An acceptor leaves the rows of a model as they are, or takes whole arcs out.
    if (left->machine.is_acceptor || right->machine.is_acceptor)
        product.builder.slack = left->slack + right->slack;
    if (!add_starts(&product))
        return NULL;
    for (State pair = 0; pair < product.pairs.count; pair++) {
        if (!consider_grid(&product) || !add_row(&product, pair))
            return NULL;
        progress_at(context, pair, "intersecting: %u states", product.pairs.count);
    }
    SCOPED(Automaton) *result =
        name_pairs(&product) ? builder_finish(context, &product.builder, left->machine.alphabet) : NULL;
    return result && OBSERVE(context, intersected, left, right, &product.pairs, result) ? TAKE(result) : NULL;
}

static Automaton *closed_if_small(Context *context, const Automaton *operand) {
    return operand->state_count <= MOST_STATES_CLOSED ? automaton_remove_epsilon(context, operand)
                                                      : automaton_retain(operand);
}

Automaton *automaton_intersect(Context *context, const Automaton *a, const Automaton *b) {
    SCOPED(Automaton) *first = NULL;
    SCOPED(Automaton) *second = NULL;
    if (!align_operands(context, a, b, &first, &second))
        return NULL;
    SCOPED(Automaton) *left = closed_if_small(context, first);
    SCOPED(Automaton) *right = left ? closed_if_small(context, second) : NULL;
    return right ? intersect_alike(context, left, right) : NULL;
}
