#include "tests/unit/machines.h"

#include <stdlib.h>
#include <string.h>

#include "runtime/base/number_text.h"
#include "runtime/model/sample_builder.h"

Names *letters(Context *context, size_t count) {
    Names *names = names_create(context);
    for (size_t i = 0; i < count; i++)
        names_add(context, names, &(char){(char)('a' + i)}, 1);
    return names;
}

static State state_from(const char *text) {
    return (State)strtoul(text, NULL, 10);
}

static bool add_entry(Context *context, Builder *builder, const char *entry) {
    char fields[4][64] = {{0}};
    if (sscanf(entry, "%63s %63s %63s %63s", fields[0], fields[1], fields[2], fields[3]) < 2)
        return true;
    bool is_start = strcmp(fields[0], "start") == 0;
    bool is_final = strcmp(fields[0], "final") == 0;
    const char *text = fields[is_start || is_final ? 2 : 3];
    SCOPED_NUMBER Number weight = number_integer(1);
    number_parse(text, strlen(text), &weight);
    if (is_start || is_final)
        return (is_start ? builder_add_start : builder_add_final)(context, builder, state_from(fields[1]),
                                                                  weight);
    Symbol symbol = fields[1][0] == '_' ? EPSILON : (Symbol)(fields[1][0] - 'a');
    return builder_add_arc(context, builder, state_from(fields[0]), symbol, state_from(fields[2]), weight);
}

Automaton *automaton_from(Context *context, WeightKind weights, size_t symbol_count, const char *entries) {
    SCOPED(Builder) builder = {.weights = weights, .is_typed = true};
    SCOPED(Names) *alphabet = letters(context, symbol_count);
    SCOPED_MEMORY char *copy = duplicate_text(context, entries, strlen(entries));
    char *rest = NULL;
    for (char *entry = copy ? strtok_r(copy, ";", &rest) : NULL; entry; entry = strtok_r(NULL, ";", &rest))
        if (!add_entry(context, &builder, entry))
            return NULL;
    return builder_finish(context, &builder, alphabet);
}

Sample *sample_from(Context *context, size_t symbol_count, const char *words) {
    SCOPED(Names) *alphabet = letters(context, symbol_count);
    SCOPED(SampleBuilder) builder = {.declared = alphabet};
    while (*words) {
        size_t length = strcspn(words, " ");
        sample_builder_add_text(context, &builder, words, *words == '_' ? 0 : length, SPLIT_CHARS);
        sample_builder_end_row(context, &builder, number_integer(1), NULL);
        words += length + strspn(words + length, " ");
    }
    return sample_builder_finish(context, &builder);
}

Sample *all_words(Context *context, size_t symbol_count, size_t max_length) {
    SCOPED(Names) *alphabet = letters(context, symbol_count);
    SCOPED(SampleBuilder) builder = {.declared = alphabet};
    SCOPED_MEMORY Symbol *symbols = ALLOCATE(context, max_length + 1, Symbol);
    for (size_t length = 0; length <= max_length;) {
        sample_builder_add_row(context, &builder, (Word){symbols, length}, number_integer(1), NULL);
        size_t place = length;
        while (place > 0 && ++symbols[place - 1] == symbol_count)
            symbols[--place] = 0;
        length += place == 0;
    }
    return sample_builder_finish(context, &builder);
}

static void add_some_row(Context *context, Builder *builder, State state, size_t symbol_count,
                         bool deterministic, bool endless) {
    Random *random = &context->random;
    int64_t parts = 3 + (int64_t)random_below(random, 38);
    int64_t left = parts - (endless ? 0 : 1 + (int64_t)random_below(random, (uint64_t)parts / 2));
    builder_add_final(context, builder, state, number_ratio(parts - left, parts));
    size_t first = random_below(random, symbol_count);
    size_t arcs = deterministic ? symbol_count : 2 * symbol_count;
    for (size_t i = 0; i < arcs; i++) {
        int64_t share = i + 1 == arcs ? left : (int64_t)random_below(random, (uint64_t)(2 * left / 3 + 1));
        builder_add_arc(context, builder, state, (Symbol)((first + i) % symbol_count),
                        (State)random_below(random, builder->state_count), number_ratio(share, parts));
        left -= share;
    }
}

Automaton *some_pfa(Context *context, uint32_t states, size_t symbol_count, bool deterministic,
                    bool endless) {
    SCOPED(Names) *alphabet = letters(context, symbol_count);
    SCOPED(Builder) builder = {.weights = WEIGHTS_EXACT, .promise = PROMISE_PFA, .state_count = states};
    builder_add_start(context, &builder, 0, number_ratio(2, 3));
    builder_add_start(context, &builder, deterministic ? 0 : states - 1, number_ratio(1, 3));
    for (State state = 0; state < states; state++)
        add_some_row(context, &builder, state, symbol_count, deterministic, endless);
    return builder_finish(context, &builder, alphabet);
}

static Number weight_from(const Automaton *automaton, State state, Word word, bool prefix) {
    if (word.length == 0)
        return prefix ? number_integer(1) : number_copy(final_weight(automaton, state));
    Number sum = {0};
    FOR_EACH_ARC(arc, automaton, state) {
        if (automaton->symbols[arc] != word.symbols[0])
            continue;
        SCOPED_NUMBER Number rest = weight_from(automaton, automaton->targets[arc],
                                                (Word){word.symbols + 1, word.length - 1}, prefix);
        number_add_product(&sum, arc_weight(automaton, arc), rest);
    }
    return sum;
}

Number weight_by_paths(const Automaton *automaton, Word word, bool prefix) {
    Number sum = {0};
    for (uint32_t start = 0; start < automaton->start_count; start++) {
        SCOPED_NUMBER Number rest = weight_from(automaton, automaton->starts[start], word, prefix);
        number_add_product(&sum, start_weight(automaton, start), rest);
    }
    return sum;
}
