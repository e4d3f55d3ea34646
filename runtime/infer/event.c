#include "runtime/infer/event.h"

#include "runtime/algebra/combine.h"
#include "runtime/algebra/sums.h"
#include "runtime/infer/trellis.h"
#include "runtime/model/rewrite.h"

// With all its symbols made one, an automaton has one word of each length, which the forward algorithm
// weighs.
static bool weigh_length(Context *context, const Automaton *automaton, size_t length, Number *weight) {
    size_t symbol_count = machine_symbol_count(&automaton->machine);
    SCOPED_MEMORY Symbol *zeros = ALLOCATE(context, length > symbol_count ? length : symbol_count, Symbol);
    SCOPED(Names) *one_symbol = zeros ? names_numbered(context, 1) : NULL;
    SCOPED(Builder) builder = {.weights = weight_kind_of(&automaton->machine)};
    SCOPED(Automaton) *merged =
        one_symbol && builder_add_copy(context, &builder, automaton, (Renumbering){.symbols = zeros})
            ? builder_finish(context, &builder, one_symbol)
            : NULL;
    if (merged == NULL)
        return false;
    SCOPED(Trellis)
    trellis = {{context, &merged->machine, merged->machine.is_exact}, lattice_of(&merged->machine)};
    TrellisTotal total = {0};
    bool is_found = trellis_read(&trellis, (Word){zeros, length}) && trellis_total(&trellis, NULL, &total);
    *weight = total.weight;
    return is_found;
}

bool event_weight(Context *context, const Machine *model, const Machine *acceptor, size_t length,
                  Number *weight) {
    SCOPED(Automaton) *expanded = expand_keeping_words(context, model);
    SCOPED(Automaton) *stopping = expanded ? automaton_stopping(context, expanded) : NULL;
    SCOPED(Automaton) *language = stopping ? machine_expand(context, acceptor) : NULL;
    SCOPED(Automaton) *product = language ? automaton_intersect(context, stopping, language) : NULL;
    return product && (length == ANY_LENGTH ? automaton_mass(context, product, weight)
                                            : weigh_length(context, product, length, weight));
}
