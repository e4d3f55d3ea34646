#include "runtime/algebra/combine.h"

#include "runtime/algebra/determinize.h"
#include "runtime/algebra/liveness.h"
#include "runtime/algebra/trim.h"
#include "runtime/model/factored.h"
#include "runtime/model/observer.h"
#include "runtime/model/rewrite.h"

// States keep their own names, with a prime on those that are taken. Until a term has names, none are needed.
static bool add_state_names(Context *context, Builder *builder, const Automaton *term, State offset) {
    if (builder->state_names == NULL && term->state_names == NULL)
        return true;
    if (builder->state_names == NULL)
        builder->state_names = names_numbered(context, offset);
    for (State state = 0; builder->state_names && state < term->state_count; state++)
        if (names_add_unique(context, builder->state_names, STATE_NAME(term, state)) == NO_INDEX)
            return false;
    return builder->state_names != NULL;
}

Automaton *automaton_sum(Context *context, Automaton *const *terms, size_t count) {
    SCOPED_MEMORY const Names **alphabets = ALLOCATE(context, count, const Names *);
    SCOPED(Builder) builder = {.weights = WEIGHTS_NONE};
    for (size_t i = 0; alphabets && i < count; i++) {
        alphabets[i] = terms[i]->machine.alphabet;
        if (weight_kind_of(&terms[i]->machine) > builder.weights)
            builder.weights = weight_kind_of(&terms[i]->machine);
    }
    SCOPED(Names) *alphabet = alphabets ? names_union_all(context, alphabets, count) : NULL;
    if (alphabet == NULL)
        return NULL;
    State offset = 0;
    for (size_t i = 0; i < count; offset += terms[i++]->state_count) {
        SCOPED_MEMORY Symbol *symbols = names_mapping(context, alphabets[i], alphabet);
        if (symbols == NULL ||
            !builder_add_copy(context, &builder, terms[i], (Renumbering){offset, .symbols = symbols}) ||
            !add_state_names(context, &builder, terms[i], offset))
            return NULL;
    }
    return builder_finish(context, &builder, alphabet);
}

Automaton *automaton_add(Context *context, const Automaton *a, const Automaton *b) {
    return automaton_sum(context, (Automaton *[]){(Automaton *)a, (Automaton *)b}, 2);
}

Automaton *automaton_scale(Context *context, const Automaton *model, Number factor) {
    bool exact = model->machine.is_exact && number_is_exact(factor);
    SCOPED(Builder)
    builder = {.weights = exact ? WEIGHTS_EXACT : WEIGHTS_FLOAT,
               .state_names = names_retain(model->state_names)};
    if (!builder_add_copy(context, &builder, model, (Renumbering){.without_starts = true}))
        return NULL;
    for (uint32_t start = 0; start < model->start_count; start++) {
        SCOPED_NUMBER Number weight = number_multiply(start_weight(model, start), factor);
        if (!builder_add_start(context, &builder, model->starts[start], weight))
            return NULL;
    }
    return builder_finish(context, &builder, model->machine.alphabet);
}

Automaton *automaton_subtract(Context *context, const Automaton *a, const Automaton *b) {
    SCOPED(Automaton) *negated = automaton_scale(context, b, number_integer(-1));
    return negated ? automaton_add(context, a, negated) : NULL;
}

// Trimming keeps the product from being led into a state from which the filter accepts nothing.
static bool trim_filter(Context *context, Automaton **filter, const char *subject) {
    SCOPED(Automaton) *original = TAKE(*filter);
    *filter = automaton_trim(context, original);
    return *filter && ((*filter)->state_count > 0 ||
                       fail(context, "%s, so the model would have nothing to emit", subject));
}

// The filter is the intersection of all acceptors, wherever they stand. They stay apart unless they can block
// each other, which trimming them one by one would not show.
static bool join_filters(Context *context, AutomatonList *factors) {
    SCOPED_MEMORY AutomatonList filters = {0};
    for (size_t i = 0; i < factors->count; i++)
        if (factors->items[i]->machine.is_acceptor &&
            !(trim_filter(context, &factors->items[i], "the acceptor accepts no word") &&
              vector_push(context, &filters, factors->items[i])))
            return false;
    if (filters.count < 2)
        return true;
    SCOPED(Factored) *together = factored_create(context, filters.items, filters.count);
    Liveness liveness = NEVER_STUCK;
    if (together == NULL || !find_liveness(context, &together->machine, &liveness))
        return false;
    if (liveness == MAY_GET_STUCK)
        warn(context, "together the acceptors are too large to trim, so they may lead the model into dead "
                      "ends; joined with &, they are trimmed as one");
    if (liveness != GETS_STUCK)
        return true;
    SCOPED(Automaton) *joined = machine_expand(context, &together->machine);
    if (joined == NULL || !trim_filter(context, &joined, "the acceptors share no word"))
        return false;
    size_t kept = 0;
    for (size_t i = 0; i < factors->count; i++) {
        if (factors->items[i]->machine.is_acceptor)
            automaton_release(factors->items[i]);
        else
            factors->items[kept++] = factors->items[i];
    }
    factors->count = kept;
    return automaton_list_adopt(context, factors, TAKE(joined));
}

static bool add_operand(Context *context, AutomatonList *factors, const Machine *operand) {
    if (operand->is_acceptor && !operand->is_deterministic)
        return automaton_list_adopt(context, factors, automaton_determinize(context, as_automaton(operand)));
    return automaton_list_add_factors(context, factors, operand);
}

// Equal models give the same product only if their rows are the probabilities of what comes next.
static bool warn_if_drawing_matters(Context *context, const Machine *a, const Machine *b) {
    const char *flaw = NULL;
    for (int i = 0; i < 2 && flaw == NULL; i++) {
        const Machine *operand = i == 0 ? a : b;
        Liveness liveness = NEVER_STUCK;
        if (operand->is_acceptor || as_factored(operand))
            continue;
        if (!operand->is_deterministic)
            flaw = "is not deterministic";
        else if (!operand->is_endless && !find_liveness(context, operand, &liveness))
            return false;
        else if (liveness == GETS_STUCK)
            flaw = "has a state that cannot go on to stop";
    }
    if (flaw)
        warn(context,
             "a factor %s, so the product depends on how it is drawn, and not only on its distribution",
             flaw);
    return true;
}

Machine *coemission_product(Context *context, const Machine *a, const Machine *b) {
    SCOPED(AutomatonList) factors = {0};
    bool has_model = !a->is_acceptor || !b->is_acceptor;
    if (!add_operand(context, &factors, a) || !add_operand(context, &factors, b) ||
        (has_model && !join_filters(context, &factors)))
        return NULL;
    SCOPED(Factored) *product = factored_create(context, factors.items, factors.count);
    return product && warn_if_drawing_matters(context, a, b) && OBSERVE(context, multiplied, product)
               ? (Machine *)TAKE(product)
               : NULL;
}
