#include "runtime/algebra/words.h"

#include <stdlib.h>

#include "runtime/algebra/acceptor_rows.h"
#include "runtime/algebra/attempts.h"
#include "runtime/algebra/language.h"
#include "runtime/algebra/subsets.h"
#include "runtime/algebra/trail.h"
#include "runtime/base/sort.h"
#include "runtime/model/rewrite.h"
#include "runtime/model/sample_builder.h"
#include "runtime/model/stepper.h"

// The symbols take 800 MB. Stepping gets this fraction of the state limit before it gives way to expansion.
enum { MOST_LISTED_SYMBOLS = 200000000, SHARE_FOR_STEPPING = 5 };

typedef struct {
    size_t max_length;
    Stepper stepper; // For a compact machine; an automaton uses the next two.
    Subsets subsets;
    EndDistances distances;
    KeyTable sets;
    Trail prefixes;
    IndexVector prefix_sets; // For each prefix, the number of the set that it reaches.
    IndexVector accepted;    // The prefixes that are words.
    size_t symbol_count;
} WordListing;

DEFINE_CLEANUP(WordListing, listing) {
    stepper_clear(&listing->stepper);
    subsets_clear(&listing->subsets);
    end_distances_clear(&listing->distances);
    key_table_clear(&listing->sets);
    RELEASE_ALL(listing->prefixes.items, listing->prefix_sets.items, listing->accepted.items);
}

static bool can_end_within(const WordListing *listing, StateSet set, size_t length) {
    for (size_t i = 0; i < set.count; i++) {
        uint32_t shortest = listing->distances.lengths[set.states[i]];
        if (shortest != NO_INDEX && shortest <= length)
            return true;
    }
    return false;
}

static bool add_prefix(Context *context, WordListing *listing, TrailStep step, StateSet set) {
    if (listing->prefixes.count >= context->limits.max_states ||
        listing->symbol_count > MOST_LISTED_SYMBOLS) {
        fail_limit(context,
                   "there are too many words to list: they have more than %zu prefixes or %d symbols",
                   context->limits.max_states, MOST_LISTED_SYMBOLS);
        return hint(context, "ask for a smaller max_length");
    }
    uint32_t number = state_set_number(context, &listing->sets, set);
    return number != NO_INDEX && vector_push(context, &listing->prefixes, step) &&
           vector_push(context, &listing->prefix_sets, number);
}

static bool accept_prefix(Context *context, WordListing *listing, uint32_t prefix, size_t length) {
    listing->symbol_count += length;
    return vector_push(context, &listing->accepted, prefix);
}

static bool extend_by_subsets(Context *context, WordListing *listing, uint32_t prefix, size_t length) {
    Subsets *subsets = &listing->subsets;
    StateSet set = state_set_stored(&listing->sets, listing->prefix_sets.items[prefix]);
    bool going =
        !state_set_accepts(subsets->automaton, set) || accept_prefix(context, listing, prefix, length);
    if (!going || length == listing->max_length)
        return going;
    going = subsets_step(context, subsets, set);
    for (size_t i = 0; going && i < subsets->symbols.count; i++) {
        StateSet after = subsets_after(subsets, subsets->symbols.items[i]);
        going = !can_end_within(listing, after, listing->max_length - length - 1) ||
                add_prefix(context, listing, (TrailStep){prefix, subsets->symbols.items[i]}, after);
    }
    return going;
}

static bool add_stepper_move(Context *context, WordListing *listing, TrailStep step) {
    const Stepper *stepper = &listing->stepper;
    return stepper_move_count(stepper) == 0 ||
           add_prefix(context, listing, step,
                      (StateSet){stepper_move_key(stepper, 0), stepper->machine->key_width});
}

// Here the table of sets holds the keys of states.
static bool extend_by_steps(Context *context, WordListing *listing, uint32_t prefix, size_t length) {
    Stepper *stepper = &listing->stepper;
    uint32_t state = listing->prefix_sets.items[prefix];
    bool going = keep_going(context) && stepper_chances(stepper, key_table_key(&listing->sets, state));
    bool can_stop = stepper->machine->is_endless;
    for (size_t i = 0; going && i < stepper->chances.count; i++) {
        Symbol symbol = stepper->chances.items[i].symbol;
        can_stop |= symbol == END_OF_WORD;
        if (symbol != END_OF_WORD && length < listing->max_length)
            going = stepper_moves(stepper, key_table_key(&listing->sets, state), symbol) &&
                    add_stepper_move(context, listing, (TrailStep){prefix, symbol});
    }
    return going && (!can_stop || accept_prefix(context, listing, prefix, length));
}

static Sample *list_words(Context *context, WordListing *listing, const Names *alphabet,
                          bool (*extend)(Context *, WordListing *, uint32_t prefix, size_t length)) {
    uint32_t prefix = 0;
    for (size_t length = 0; prefix < listing->prefixes.count; length++)
        for (size_t end = listing->prefixes.count; prefix < end; prefix++)
            if (!extend(context, listing, prefix, length))
                return NULL;
    SCOPED(SampleBuilder) builder = {.declared = alphabet};
    SCOPED(Witness) word = {0};
    for (size_t i = 0; i < listing->accepted.count; i++)
        if (!witness_spell(context, &word, &listing->prefixes,
                           listing->prefixes.items[listing->accepted.items[i]]) ||
            !sample_builder_add_row(context, &builder, witness_word(&word), number_integer(1), NULL) ||
            !keep_going(context))
            return NULL;
    return sample_builder_finish(context, &builder);
}

Sample *automaton_words(Context *context, const Automaton *automaton, size_t max_length) {
    SCOPED(Automaton) *outline = automaton_outline(context, automaton);
    SCOPED(WordListing) listing = {.max_length = max_length};
    if (outline == NULL || !subsets_prepare(context, &listing.subsets, outline) ||
        !end_distances_find(context, outline, &listing.distances) ||
        !add_prefix(context, &listing, EMPTY_TRAIL, subsets_start(&listing.subsets)))
        return NULL;
    return list_words(context, &listing, automaton->machine.alphabet, extend_by_subsets);
}

static Sample *words_by_steps(Context *context, const Machine *machine, size_t max_length) {
    SCOPED(WordListing)
    listing = {.max_length = max_length, .stepper = {context, machine, machine->is_acceptor}};
    if (!stepper_starts(&listing.stepper) || !add_stepper_move(context, &listing, EMPTY_TRAIL))
        return NULL;
    return list_words(context, &listing, machine->alphabet, extend_by_steps);
}

// Stepping cannot tell which prefixes lead nowhere, so it gives way to the expansion if there are many.
Sample *machine_words(Context *context, const Machine *machine, size_t max_length) {
    if (as_automaton(machine) == NULL && machine->is_deterministic) {
        Context trial = attempt_context(context, (double)context->limits.max_states / SHARE_FOR_STEPPING);
        Sample *words = words_by_steps(&trial, machine, max_length);
        if (words || !attempt_ended(context, &trial))
            return words;
    }
    SCOPED(Automaton) *automaton = expand_keeping_words(context, machine);
    return automaton ? automaton_words(context, automaton, max_length) : NULL;
}

// The sorted words from `begin` to `end` - 1 share their first `depth` symbols.
typedef struct {
    uint32_t begin, end, depth;
} WordRange;

typedef VECTOR(WordRange) WordRanges;

static int compare_word_items(const void *a, const void *b, void *unused) {
    (void)unused;
    return compare_words(*(const Word *)a, *(const Word *)b);
}

static bool add_branch(Context *context, AcceptorRows *rows, WordRanges *branches, WordRange branch,
                       const Word *words) {
    uint32_t next = branch.begin;
    while (next < branch.end && words[next].length == branch.depth)
        next++;
    if (!acceptor_rows_add_state(context, rows, next > branch.begin))
        return false;
    while (next < branch.end) {
        uint32_t first = next;
        Symbol symbol = words[first].symbols[branch.depth];
        while (next < branch.end && words[next].symbols[branch.depth] == symbol)
            next++;
        if (!acceptor_rows_add_arc(context, rows, symbol, (State)branches->count) ||
            !vector_push(context, branches, (WordRange){first, next, branch.depth + 1}))
            return false;
    }
    return check_state_count(context, branches->count, "the prefix tree");
}

Automaton *sample_support(Context *context, const Sample *sample) {
    SCOPED_MEMORY Word *words = ALLOCATE(context, sample->count, Word);
    if (words == NULL)
        return NULL;
    uint32_t count = 0;
    for (size_t row = 0; row < sample->count; row++)
        if (!sample_is_negative(sample, row) && !number_is_zero(sample_weight(sample, row)))
            words[count++] = sample_word(sample, row);
    if (!sort_items(context, words, count, sizeof *words, compare_word_items, NULL))
        return NULL;
    SCOPED(AcceptorRows) rows = {0};
    SCOPED_MEMORY WordRanges branches = {0};
    if (!vector_push(context, &branches, (WordRange){0, count, 0}))
        return NULL;
    for (size_t state = 0; state < branches.count; state++)
        if (!add_branch(context, &rows, &branches, branches.items[state], words))
            return NULL;
    return acceptor_rows_finish(context, &rows, sample->alphabet, NULL);
}
