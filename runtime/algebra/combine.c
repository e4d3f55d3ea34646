#include "runtime/algebra/combine.h"

#include "runtime/algebra/determinize.h"
#include "runtime/algebra/trim.h"
#include "runtime/model/factored.h"
#include "runtime/model/full_support.h"
#include "runtime/model/observer.h"
#include "runtime/model/rewrite.h"

// The states of both under their own names, with a prime on those of the second that are taken.
static bool join_state_names(Context *context, const Automaton *a, const Automaton *b, Names **joined) {
    if (a->state_names == NULL && b->state_names == NULL)
        return true;
    *joined = a->state_names ? names_copy(context, a->state_names) : names_numbered(context, a->state_count);
    for (State state = 0; *joined && state < b->state_count; state++)
        if (names_add_unique(context, *joined, STATE_NAME(b, state)) == NO_INDEX)
            return false;
    return *joined != NULL;
}

Automaton *automaton_add(Context *context, const Automaton *a, const Automaton *b) {
    SCOPED(Automaton) *left = NULL;
    SCOPED(Automaton) *right = NULL;
    SCOPED(Builder) builder = {.weights = weight_kind_of_both(&a->machine, &b->machine)};
    if (!expand_both(context, &a->machine, &b->machine, &left, &right) ||
        !builder_add_copy(context, &builder, left, (Renumbering){0}) ||
        !builder_add_copy(context, &builder, right, (Renumbering){.offset = left->state_count}) ||
        !join_state_names(context, left, right, &builder.state_names))
        return NULL;
    return builder_finish(context, &builder, left->machine.alphabet);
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
static bool make_filter(Context *context, Automaton **acceptor) {
    SCOPED(Automaton) *original = TAKE(*acceptor);
    SCOPED(Automaton) *deterministic = automaton_determinize(context, original);
    *acceptor = deterministic ? automaton_trim(context, deterministic) : NULL;
    if (*acceptor && (*acceptor)->state_count == 0)
        return fail(context, "the acceptor accepts no word, so it would leave the model nothing to emit");
    return *acceptor != NULL;
}

static bool is_uncertain_factor(const Machine *machine) {
    return !machine->is_acceptor && !machine->is_deterministic && machine_form(machine) != FORM_FACTORED;
}

bool product_gets_stuck(Context *context, const Machine *product, bool *stuck) {
    enum { MOST_STATES_EXAMINED = 20000, MOST_FACTORS_EXAMINED = 64 };
    *stuck = false;
    if (!as_factored(product) || product->key_width > MOST_FACTORS_EXAMINED || gives_every_word(product))
        return true;
    Context trial = context_silent(context, context->random);
    trial.limits.max_states = MOST_STATES_EXAMINED;
    SCOPED(Automaton) *expanded = machine_expand(&trial, product);
    SCOPED_MEMORY bool *live = expanded ? live_states(&trial, expanded) : NULL;
    for (State state = 0; live && state < expanded->state_count; state++)
        *stuck |= !live[state];
    return trial.error.kind <= ERROR_LIMIT || context_adopt_error(context, &trial);
}

// Trimming the factors of a filter one by one is not enough if they block each other.
static bool add_operand(Context *context, AutomatonList *factors, const Machine *operand, bool has_model) {
    bool stuck = false;
    if (has_model && operand->is_acceptor && !product_gets_stuck(context, operand, &stuck))
        return false;
    return stuck ? automaton_list_adopt(context, factors, machine_expand(context, operand))
                 : automaton_list_add_factors(context, factors, operand);
}

Machine *coemission_product(Context *context, const Machine *a, const Machine *b) {
    SCOPED(AutomatonList) factors = {0};
    bool has_model = !a->is_acceptor || !b->is_acceptor;
    if (!add_operand(context, &factors, a, has_model) || !add_operand(context, &factors, b, has_model))
        return NULL;
    for (size_t i = 0; has_model && i < factors.count; i++)
        if (factors.items[i]->machine.is_acceptor && !make_filter(context, &factors.items[i]))
            return NULL;
    SCOPED(Factored) *product = factored_create(context, factors.items, factors.count);
    if (product && (is_uncertain_factor(a) || is_uncertain_factor(b)))
        warn(context,
             "a factor is not deterministic, so the product depends on how it is drawn, and not only "
             "on its distribution");
    return product && OBSERVE(context, multiplied, product) ? (Machine *)TAKE(product) : NULL;
}
