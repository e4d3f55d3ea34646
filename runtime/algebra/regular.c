#include "runtime/algebra/regular.h"

#include "runtime/algebra/combine.h"
#include "runtime/algebra/determinize.h"
#include "runtime/base/number_text.h"
#include "runtime/model/rewrite.h"

static bool check_words_end(Context *context, const Automaton *automaton, const char *operation) {
    if (!automaton->machine.is_endless)
        return true;
    fail(context, "this model never stops, so it has no whole words to %s", operation);
    return hint(context,
                "give it final states, or take `support(M)`, the acceptor of what it can begin with");
}

Automaton *automaton_reverse(Context *context, const Automaton *automaton) {
    SCOPED(Builder)
    builder = {.weights = weight_kind_of(&automaton->machine),
               .state_names = names_retain(automaton->state_names)};
    bool going = check_words_end(context, automaton, "reverse");
    for (uint32_t start = 0; going && start < automaton->start_count; start++)
        going =
            builder_add_final(context, &builder, automaton->starts[start], start_weight(automaton, start));
    for (State state = 0; going && state < automaton->state_count; state++) {
        going = builder_add_start(context, &builder, state, final_weight(automaton, state));
        FOR_EACH_ARC(arc, automaton, state)
            going = going && builder_add_arc(context, &builder, automaton->targets[arc],
                                             automaton->symbols[arc], state, arc_weight(automaton, arc));
    }
    return going ? builder_finish(context, &builder, automaton->machine.alphabet) : NULL;
}

static Number empty_word_weight(const Automaton *model) {
    Number sum = {0};
    for (uint32_t start = 0; start < model->start_count; start++)
        number_add_product(&sum, start_weight(model, start), final_weight(model, model->starts[start]));
    return sum;
}

// Lets `source` go on as the automaton begins, whose states stand at `offset` in the builder.
static bool add_entry(Context *context, Builder *builder, State source, Number factor, const Automaton *next,
                      State offset) {
    for (uint32_t start = 0; start < next->start_count; start++) {
        State first = next->starts[start];
        if (builder->weights == WEIGHTS_NONE) {
            if (!builder_add_arc(context, builder, source, EPSILON, first + offset, factor))
                return false;
            continue;
        }
        SCOPED_NUMBER Number entry = number_multiply(factor, start_weight(next, start));
        FOR_EACH_ARC(arc, next, first) {
            SCOPED_NUMBER Number weight = number_multiply(entry, arc_weight(next, arc));
            if (!builder_add_arc(context, builder, source, next->symbols[arc], next->targets[arc] + offset,
                                 weight))
                return false;
        }
    }
    return true;
}

// Returns the state, or NO_INDEX.
static State add_fresh_state(Context *context, Builder *builder, const char *name) {
    if (builder->state_names && names_add_unique(context, builder->state_names, name) == NO_INDEX)
        return NO_INDEX;
    return builder->state_count++;
}

static bool link_by_epsilons(Context *context, Builder *builder, const Automaton *from, State target) {
    for (State state = 0; state < from->state_count; state++)
        if (!builder_add_arc(context, builder, state, EPSILON, target, final_weight(from, state)))
            return false;
    return true;
}

// Several starts are reached through one more state, so that the moves add up and do not multiply.
static bool link_acceptors(Context *context, Builder *builder, const Automaton *a, const Automaton *b) {
    if (b->start_count == 1)
        return link_by_epsilons(context, builder, a, b->starts[0] + a->state_count);
    State link = add_fresh_state(context, builder, "link");
    return link != NO_INDEX && link_by_epsilons(context, builder, a, link) &&
           add_entry(context, builder, link, number_integer(1), b, a->state_count);
}

// Where `from` would stop, it stops with `stop` times the weight, or enters `next` with `entry` times it.
static bool link_models(Context *context, Builder *builder, const Automaton *from, Number stop, Number entry,
                        const Automaton *next, State offset) {
    for (State state = 0; state < from->state_count; state++) {
        SCOPED_NUMBER Number stopping = number_multiply(final_weight(from, state), stop);
        SCOPED_NUMBER Number entering = number_multiply(final_weight(from, state), entry);
        if (from->is_final[state] && (!builder_add_final(context, builder, state, stopping) ||
                                      !add_entry(context, builder, state, entering, next, offset)))
            return false;
    }
    return true;
}

static Automaton *concatenate_alike(Context *context, const Automaton *a, const Automaton *b) {
    SCOPED(Builder) builder = {.weights = weight_kind_of_both(&a->machine, &b->machine)};
    if (!builder_add_state_names(context, &builder, a, 0) ||
        !builder_add_state_names(context, &builder, b, a->state_count) ||
        !builder_add_copy(context, &builder, a, (Renumbering){.without_finals = true}) ||
        !builder_add_copy(context, &builder, b,
                          (Renumbering){.offset = a->state_count, .without_starts = true}))
        return NULL;
    SCOPED_NUMBER Number empty = empty_word_weight(b);
    bool linked = builder.weights == WEIGHTS_NONE
                      ? link_acceptors(context, &builder, a, b)
                      : link_models(context, &builder, a, empty, number_integer(1), b, a->state_count);
    return linked ? builder_finish(context, &builder, a->machine.alphabet) : NULL;
}

Automaton *automaton_concatenate(Context *context, const Automaton *a, const Automaton *b) {
    SCOPED(Automaton) *left = NULL;
    SCOPED(Automaton) *right = NULL;
    if (!check_words_end(context, a, "concatenate") || !check_words_end(context, b, "concatenate") ||
        !align_operands(context, a, b, &left, &right))
        return NULL;
    return concatenate_alike(context, left, right);
}

// Any number of empty pieces may stand at each cut, which multiplies the weight by 1/(1 - e) there.
static bool link_repeats(Context *context, Builder *builder, const Automaton *model, State start) {
    SCOPED_NUMBER Number empty = empty_word_weight(model);
    SCOPED_NUMBER Number size = number_abs(empty);
    double margin =
        model->machine.is_exact ? 0 : 2 * model->slack + (16.0 + model->start_count) * DBL_EPSILON;
    if (number_compare(size, number_float(1 - margin)) >= 0) {
        fail(context, "the star diverges: the empty word has weight %s, and may be repeated without end",
             number_brief(empty).text);
        return hint(context, "scale the model down, or take the empty word out with `M - regex(\"\")`");
    }
    SCOPED_NUMBER Number rest = number_subtract(number_integer(1), empty);
    SCOPED_NUMBER Number cut = number_divide(number_integer(1), rest);
    return builder_add_final(context, builder, start, cut) &&
           add_entry(context, builder, start, cut, model, 0) &&
           link_models(context, builder, model, cut, cut, model, 0);
}

static bool link_loop(Context *context, Builder *builder, const Automaton *acceptor, State start) {
    return builder_add_final(context, builder, start, number_integer(1)) &&
           add_entry(context, builder, start, number_integer(1), acceptor, 0) &&
           link_by_epsilons(context, builder, acceptor, start);
}

Automaton *automaton_star(Context *context, const Automaton *automaton) {
    SCOPED(Builder) builder = {.weights = weight_kind_of(&automaton->machine)};
    if (!check_words_end(context, automaton, "repeat") ||
        !builder_add_state_names(context, &builder, automaton, 0) ||
        !builder_add_copy(context, &builder, automaton,
                          (Renumbering){.without_starts = true, .without_finals = true}))
        return NULL;
    State start = add_fresh_state(context, &builder, "again");
    if (start == NO_INDEX || !builder_add_start(context, &builder, start, number_integer(1)) ||
        !(automaton->machine.is_acceptor ? link_loop : link_repeats)(context, &builder, automaton, start))
        return NULL;
    return builder_finish(context, &builder, automaton->machine.alphabet);
}
