#include "runtime/model/sample.h"

#include <string.h>

#include "runtime/model/sample_builder.h"

Sample *sample_retain(const Sample *sample) {
    Sample *shared = (Sample *)sample;
    if (shared)
        shared->references++;
    return shared;
}

void sample_release(Sample *sample) {
    if (sample == NULL || --sample->references > 0)
        return;
    names_release(sample->alphabet);
    names_release(sample->label_names);
    RELEASE_ALL(sample->starts, sample->symbols, sample->labels, sample->ends_in_stop);
    if (sample->weights)
        numbers_reset(sample->weights, sample->count);
    RELEASE_ALL(sample->weights, sample);
}

bool sample_is_negative(const Sample *sample, size_t row) {
    const char *label = sample_label(sample, row);
    return label && strcmp(label, NEGATIVE_LABEL) == 0;
}

Number sample_total_weight(const Sample *sample) {
    return sample->weights ? numbers_sum(sample->weights, sample->count)
                           : number_integer((int64_t)sample->count);
}

// `mapping` remembers the builder's number for each symbol met so far.
static bool add_renumbered(Context *context, SampleBuilder *builder, const Sample *sample, size_t row,
                           Symbol *mapping) {
    Word word = sample_word(sample, row);
    for (size_t i = 0; i < word.length; i++) {
        Symbol symbol = word.symbols[i];
        if (mapping[symbol] == NO_INDEX)
            mapping[symbol] = sample_builder_number(context, builder, names_text(sample->alphabet, symbol),
                                                    names_length(sample->alphabet, symbol));
        if (mapping[symbol] == NO_INDEX || !vector_push(context, &builder->symbols, mapping[symbol]))
            return false;
    }
    return sample_builder_end_row(context, builder, sample_weight(sample, row), sample_label(sample, row));
}

static bool add_all_rows(Context *context, SampleBuilder *builder, const Sample *sample) {
    SCOPED_MEMORY Symbol *mapping = indices_filled(context, names_count(sample->alphabet), NO_INDEX);
    if (mapping == NULL || !vector_reserve(context, &builder->symbols, sample_symbol_count(sample)))
        return false;
    for (size_t row = 0; row < sample->count; row++)
        if (!add_renumbered(context, builder, sample, row, mapping))
            return false;
    return true;
}

Sample *sample_over(Context *context, const Sample *sample, const Names *alphabet) {
    if (names_equal(sample->alphabet, alphabet))
        return sample_retain(sample);
    SCOPED(SampleBuilder) builder = {.declared = alphabet};
    return add_all_rows(context, &builder, sample) ? sample_builder_finish(context, &builder) : NULL;
}

Sample *sample_select(Context *context, const Sample *sample, const uint32_t *rows, size_t count) {
    SCOPED(SampleBuilder) builder = {.declared = sample->alphabet};
    for (size_t i = 0; i < count; i++)
        if (!sample_builder_add_row(context, &builder, sample_word(sample, rows[i]),
                                    sample_weight(sample, rows[i]), sample_label(sample, rows[i])))
            return NULL;
    return sample_builder_finish(context, &builder);
}

Sample *sample_concatenate_all(Context *context, const Sample *const *samples, size_t count) {
    SCOPED_MEMORY const Names **alphabets = ALLOCATE(context, count, const Names *);
    for (size_t i = 0; alphabets && i < count; i++)
        alphabets[i] = samples[i]->alphabet;
    SCOPED(Names) *alphabet = alphabets ? names_union_all(context, alphabets, count) : NULL;
    SCOPED(SampleBuilder) builder = {.declared = alphabet};
    for (size_t i = 0; i < count; i++)
        if (alphabet == NULL || !add_all_rows(context, &builder, samples[i]))
            return NULL;
    return sample_builder_finish(context, &builder);
}

Sample *sample_concatenate(Context *context, const Sample *a, const Sample *b) {
    return sample_concatenate_all(context, (const Sample *[]){a, b}, 2);
}

Sample *sample_distinct(Context *context, const Sample *sample) {
    SCOPED(KeyTable) words = {0};
    SCOPED_NUMBERS Number *totals = numbers_create(context, sample->count);
    if (totals == NULL)
        return NULL;
    for (size_t row = 0; row < sample->count; row++) {
        if (sample_is_negative(sample, row) || number_is_zero(sample_weight(sample, row)))
            continue;
        Word word = sample_word(sample, row);
        uint32_t index = key_table_add(context, &words, word.symbols, word.length * sizeof(Symbol));
        if (index == NO_INDEX || !keep_going(context))
            return NULL;
        number_increase(&totals[index], sample_weight(sample, row));
    }
    SCOPED(SampleBuilder) builder = {.declared = sample->alphabet};
    for (uint32_t index = 0; index < words.count; index++) {
        Word word = {key_table_key(&words, index), key_table_key_size(&words, index) / sizeof(Symbol)};
        if (!sample_builder_add_row(context, &builder, word, totals[index], NULL))
            return NULL;
    }
    return sample_builder_finish(context, &builder);
}
