#include "runtime/algebra/compose.h"

#include "runtime/algebra/completions.h"
#include "runtime/algebra/determinize.h"
#include "runtime/algebra/epsilon.h"
#include "runtime/algebra/trim.h"
#include "runtime/model/rewrite.h"

enum { MAX_NAMED_STATES = 256, MAX_TABULATED_PAIRS = 1 << 16 };

typedef struct {
    Context *context;
    const Automaton *first, *second;
    KeptSides kept;
    KeyTable *states;
    Tape input, written, read, output;
    Symbol *to_read, *to_written; // The symbols that pass between the two, as the other numbers them.
    Builder builder;
    Names *pairs;
    // The pairs by their two sides: in a table if that is small, and else hashed.
    Symbol *pair_table;
    KeyTable pair_keys;
} Composer;

DEFINE_CLEANUP(Composer, composer) {
    RELEASE_ALL(composer->to_read, composer->to_written, composer->pair_table);
    builder_clear(&composer->builder);
    names_release(composer->pairs);
    key_table_clear(&composer->pair_keys);
}

static const char *side_text(const Tape *tape, Symbol symbol) {
    return symbol == EPSILON ? "" : names_text(tape->alphabet, symbol);
}

static Symbol label_of(Composer *composer, Symbol input, Symbol output) {
    if (composer->kept != KEEP_BOTH || (input == EPSILON && output == EPSILON))
        return composer->kept == KEEP_INPUT ? input : output;
    Symbol *known = NULL;
    Symbol number = 0;
    if (composer->pair_table) {
        size_t row = input == EPSILON ? 0 : input + 1;
        known = composer->pair_table + row * (names_count(composer->output.alphabet) + 1) +
                (output == EPSILON ? 0 : output + 1);
        number = *known;
    } else if ((number = key_table_add_pair(composer->context, &composer->pair_keys, input, output)) ==
               NO_INDEX) {
        return NO_INDEX;
    }
    if (number < names_count(composer->pairs))
        return number;
    number = pairs_add(composer->context, composer->pairs, side_text(&composer->input, input),
                       side_text(&composer->output, output));
    if (known)
        *known = number;
    return number;
}

// Either arc may be NO_INDEX, for an operand that stays where it is.
static bool add_move(Composer *composer, State source, ComposedState to, uint32_t first_arc,
                     uint32_t second_arc) {
    bool exact = composer->builder.weights != WEIGHTS_FLOAT;
    SCOPED_NUMBER Number weight = number_whole(1, exact);
    Symbol input = EPSILON;
    Symbol output = EPSILON;
    if (first_arc != NO_INDEX) {
        to.first = composer->first->targets[first_arc];
        input = tape_symbol(&composer->input, composer->first->symbols[first_arc]);
        if (!composer->first->machine.is_acceptor)
            weight = number_copy(weights_get_as(&composer->first->weights, first_arc, exact));
    }
    if (second_arc != NO_INDEX) {
        to.second = composer->second->targets[second_arc];
        output = tape_symbol(&composer->output, composer->second->symbols[second_arc]);
        if (!composer->second->machine.is_acceptor)
            number_scale(&weight, weights_get_as(&composer->second->weights, second_arc, exact));
    }
    State target = key_table_add(composer->context, composer->states, &to, sizeof to);
    Symbol label = target == NO_INDEX ? NO_INDEX : label_of(composer, input, output);
    return label != NO_INDEX &&
           builder_add_arc(composer->context, &composer->builder, source, label, target, weight);
}

// Goes through the shorter of the two lists of arcs, and seeks each symbol in the other.
static bool add_joint_moves(Composer *composer, State source, ArcRange writing, ArcRange reading) {
    bool leads_first = writing.end - writing.begin <= reading.end - reading.begin;
    const Tape *leader = leads_first ? &composer->written : &composer->read;
    const Tape *follower = leads_first ? &composer->read : &composer->written;
    ArcRange led = leads_first ? writing : reading;
    ArcRange sought = leads_first ? reading : writing;
    const Symbol *mapping = leads_first ? composer->to_read : composer->to_written;
    for (uint32_t i = led.begin; i < led.end; i++) {
        Symbol symbol = mapping ? mapping[leader->symbols[i]] : leader->symbols[i];
        for (uint32_t j = tape_seek(follower, sought, symbol);
             j < sought.end && follower->symbols[j] == symbol; j++)
            if (!add_move(composer, source, (ComposedState){0},
                          tape_arc(&composer->written, leads_first ? i : j),
                          tape_arc(&composer->read, leads_first ? j : i)))
                return false;
    }
    return true;
}

static ArcRange arcs_with_symbols(const Automaton *automaton, const Tape *tape, State state) {
    ArcRange range = {automaton->rows[state], automaton->rows[state + 1]};
    while (range.end > range.begin && tape->symbols[range.end - 1] == EPSILON)
        range.end--;
    return range;
}

static bool add_row(Composer *composer, State source) {
    const Automaton *first = composer->first;
    const Automaton *second = composer->second;
    ComposedState at = *(const ComposedState *)key_table_key(composer->states, source);
    ArcRange writing = arcs_with_symbols(first, &composer->written, at.first);
    ArcRange reading = arcs_with_symbols(second, &composer->read, at.second);
    bool added = add_joint_moves(composer, source, writing, reading);
    for (uint32_t i = writing.end; added && !at.first_waits && i < first->rows[at.first + 1]; i++)
        added = add_move(composer, source, at, tape_arc(&composer->written, i), NO_INDEX);
    // Where the first cannot move alone there is nothing to forbid, and where it can do nothing else, no use
    // in waiting.
    ComposedState waiting = {at.first, at.second, writing.end < first->rows[at.first + 1]};
    bool may_wait = writing.end > writing.begin || first->is_final[at.first];
    for (uint32_t i = reading.end; added && may_wait && i < second->rows[at.second + 1]; i++)
        added = add_move(composer, source, waiting, NO_INDEX, tape_arc(&composer->read, i));
    if (!added || !first->is_final[at.first] || !second->is_final[at.second])
        return added;
    SCOPED_NUMBER Number weight =
        number_multiply(final_weight(first, at.first), final_weight(second, at.second));
    return builder_add_final(composer->context, &composer->builder, source, weight);
}

static bool prepare(Composer *composer) {
    Context *context = composer->context;
    if (!tape_find(context, composer->first, TAPE_INPUT, &composer->input) ||
        !tape_find(context, composer->first, TAPE_OUTPUT, &composer->written) ||
        !tape_find(context, composer->second, TAPE_INPUT, &composer->read) ||
        !tape_find(context, composer->second, TAPE_OUTPUT, &composer->output))
        return false;
    if (!names_equal(composer->written.alphabet, composer->read.alphabet)) {
        composer->to_read = names_mapping(context, composer->written.alphabet, composer->read.alphabet);
        composer->to_written = names_mapping(context, composer->read.alphabet, composer->written.alphabet);
    }
    double pairs =
        (names_count(composer->input.alphabet) + 1.0) * (names_count(composer->output.alphabet) + 1.0);
    if (composer->kept == KEEP_BOTH) {
        composer->pairs = pairs_create(context);
        composer->pair_table =
            pairs <= MAX_TABULATED_PAIRS ? indices_filled(context, (size_t)pairs, NO_INDEX) : NULL;
    }
    for (uint32_t i = 0; i < composer->first->start_count; i++) {
        for (uint32_t j = 0; j < composer->second->start_count && !context_failed(context); j++) {
            ComposedState start = {composer->first->starts[i], composer->second->starts[j]};
            SCOPED_NUMBER Number weight =
                number_multiply(start_weight(composer->first, i), start_weight(composer->second, j));
            State state = key_table_add(context, composer->states, &start, sizeof start);
            if (state != NO_INDEX)
                builder_add_start(context, &composer->builder, state, weight);
        }
    }
    return !context_failed(context);
}

static bool name_states(Composer *composer) {
    SCOPED(Text) name = {0};
    composer->builder.state_names = names_create(composer->context);
    for (State state = 0; !context_failed(composer->context) && state < composer->states->count; state++) {
        const ComposedState *at = key_table_key(composer->states, state);
        text_truncate(&name, 0);
        text_printf(&name, "(%s,%s)%s", STATE_NAME(composer->first, at->first),
                    STATE_NAME(composer->second, at->second), at->first_waits ? "′" : "");
        if (text_check(composer->context, &name))
            names_add_unique(composer->context, composer->builder.state_names, name.bytes);
    }
    return !context_failed(composer->context);
}

Automaton *compose_reachable(Context *context, const Automaton *first, const Automaton *second,
                             KeptSides kept, KeyTable *states) {
    SCOPED(Composer) composer = {context, first, second, kept, states};
    composer.builder = (Builder){.weights = weight_kind_of_both(&first->machine, &second->machine),
                                 .slack = first->slack + second->slack};
    bool added = prepare(&composer);
    for (State state = 0; added && state < states->count; state++) {
        added = add_row(&composer, state);
        progress_at(context, state, "composing: %u states", states->count);
    }
    if (!added || (kept == KEEP_BOTH && states->count <= MAX_NAMED_STATES && !name_states(&composer)))
        return NULL;
    SCOPED(Names) *alphabet =
        kept == KEEP_BOTH ? builder_sort_alphabet(context, &composer.builder, composer.pairs)
                          : names_retain((kept == KEEP_INPUT ? composer.input : composer.output).alphabet);
    return alphabet ? builder_finish(context, &composer.builder, alphabet) : NULL;
}

static Automaton *operand(Context *context, const Automaton *automaton, const Automaton *other) {
    return automaton->machine.is_acceptor && !other->machine.is_acceptor
               ? automaton_determinize(context, automaton)
               : automaton_retain(automaton_as_written(automaton));
}

Automaton *automaton_compose(Context *context, const Automaton *first, const Automaton *second,
                             KeptSides kept) {
    SCOPED(Automaton) *left = operand(context, first, second);
    SCOPED(Automaton) *right = left ? operand(context, second, first) : NULL;
    SCOPED(KeyTable) states = {0};
    SCOPED(Automaton) *reached = right ? compose_reachable(context, left, right, kept, &states) : NULL;
    key_table_clear(&states);
    SCOPED(Automaton) *trim = reached ? automaton_trim(context, reached) : NULL;
    if (trim == NULL || !trim->machine.is_acceptor || !trim->has_epsilons)
        return automaton_keeping_epsilon(context, TAKE(trim));
    SCOPED(Automaton) *plain = automaton_remove_epsilon(context, trim);
    return plain ? automaton_trim(context, plain) : NULL;
}

// Arcs that get the same label become one.
static Automaton *relabel(Context *context, const Automaton *automaton, const Symbol *labels,
                          const Names *alphabet) {
    SCOPED(Builder)
    builder = {.weights = weight_kind_of(&automaton->machine),
               .slack = automaton->slack,
               .state_names = names_retain(automaton->state_names),
               .state_count = automaton->state_count};
    SCOPED(Names) *sorted = builder_add_copy(context, &builder, automaton, (Renumbering){.symbols = labels})
                                ? builder_sort_alphabet(context, &builder, alphabet)
                                : NULL;
    return sorted ? automaton_keeping_epsilon(context, builder_finish(context, &builder, sorted)) : NULL;
}

Automaton *transducer_invert(Context *context, const Automaton *transducer) {
    const Names *pairs = transducer->machine.alphabet;
    SCOPED(Names) *inverted = pairs_create(context);
    SCOPED(Text) input = {0};
    SCOPED(Text) output = {0};
    for (Symbol pair = 0; inverted && pair < names_count(pairs); pair++)
        if (pairs_add(context, inverted, pair_side(&output, pairs, pair, TAPE_OUTPUT),
                      pair_side(&input, pairs, pair, TAPE_INPUT)) == NO_INDEX ||
            !text_check(context, &input) || !text_check(context, &output))
            return NULL;
    return inverted ? relabel(context, automaton_as_written(transducer), NULL, inverted) : NULL;
}

Automaton *transducer_project(Context *context, const Automaton *transducer, TapeSide side) {
    const Automaton *written = automaton_as_written(transducer);
    Tape tape;
    return tape_find(context, written, side, &tape) ? relabel(context, written, tape.of_pair, tape.alphabet)
                                                    : NULL;
}

Automaton *automaton_of_word(Context *context, const Names *alphabet, Word word) {
    SCOPED(Builder) builder = {0};
    bool added = builder_add_start(context, &builder, 0, number_integer(1)) &&
                 builder_add_final(context, &builder, (State)word.length, number_integer(1));
    for (State state = 0; added && state < word.length; state++)
        added = builder_add_arc(context, &builder, state, word.symbols[state], state + 1, number_integer(1));
    return added ? builder_finish(context, &builder, alphabet) : NULL;
}
