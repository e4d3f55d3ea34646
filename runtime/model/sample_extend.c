// Grows a sample in place, by lending its arrays to a builder.
#include "runtime/model/sample_builder.h"

// As names_union(), but in the time that b takes if it brings nothing new.
static Names *united_alphabet(Context *context, const Names *a, const Names *b) {
    for (uint32_t i = 0; a != b && i < names_count(b); i++)
        if (names_find(a, names_text(b, i), names_length(b, i)) == NO_INDEX)
            return names_union(context, a, b);
    return names_retain(a);
}

#define LEND(vector, array, used)                                                                            \
    ((vector).items = (array), (vector).count = (array) ? (used) : 0,                                        \
     (vector).capacity = (array) ? allocation_size(array) / sizeof *(array) : 0)

static void lend_rows(Sample *sample, SampleBuilder *builder) {
    LEND(builder->symbols, sample->symbols, sample_symbol_count(sample));
    LEND(builder->starts, sample->starts, sample->count + 1);
    LEND(builder->weights, sample->weights, sample->count);
    LEND(builder->labels, sample->labels, sample->count);
}

// Unless the new rows are kept, what the builder added is forgotten, and so are arrays that it began.
static void take_rows_back(Sample *sample, SampleBuilder *builder, bool keeps_new) {
    sample->count = keeps_new ? sample_builder_row_count(builder) : sample->count;
    sample->symbols = TAKE(builder->symbols.items);
    sample->starts = TAKE(builder->starts.items);
    if (builder->weights.items && (keeps_new || sample->weights)) {
        numbers_reset(builder->weights.items + sample->count, builder->weights.count - sample->count);
        sample->weights = TAKE(builder->weights.items);
        builder->weights.count = 0;
    }
    if (keeps_new || sample->labels) {
        sample->labels = TAKE(builder->labels.items);
        sample->label_names = TAKE(builder->label_names);
    }
}

static bool extend_in_place(Context *context, Sample *sample, const Sample *more, const Names *alphabet) {
    bool is_widened = alphabet != sample->alphabet;
    SCOPED_MEMORY Symbol *mapping = is_widened ? names_mapping(context, sample->alphabet, alphabet) : NULL;
    SCOPED(Sample) *rows = is_widened && !mapping ? NULL : sample_over(context, more, alphabet);
    if (rows == NULL)
        return false;
    size_t old_symbols = sample_symbol_count(sample);
    SCOPED(SampleBuilder) builder = {.declared = alphabet, .label_names = TAKE(sample->label_names)};
    lend_rows(sample, &builder);
    bool added = true;
    for (size_t row = 0; added && row < rows->count; row++)
        added = sample_builder_add_row(context, &builder, sample_word(rows, row), sample_weight(rows, row),
                                       sample_label(rows, row));
    take_rows_back(sample, &builder, added);
    if (!added || !is_widened)
        return added;
    bool is_reordered = false;
    for (Symbol symbol = 0; symbol < names_count(sample->alphabet); symbol++)
        is_reordered |= mapping[symbol] != symbol;
    for (size_t i = 0; is_reordered && i < old_symbols; i++)
        sample->symbols[i] = mapping[sample->symbols[i]];
    names_release(sample->alphabet);
    sample->alphabet = names_retain(alphabet);
    return true;
}

bool sample_extend(Context *context, Sample **sample, const Sample *more) {
    SCOPED(Names) *alphabet = united_alphabet(context, (*sample)->alphabet, more->alphabet);
    if (alphabet == NULL)
        return false;
    if ((*sample)->references == 1 && *sample != more)
        return extend_in_place(context, *sample, more, alphabet);
    Sample *both = sample_concatenate(context, *sample, more);
    if (both == NULL)
        return false;
    sample_release(*sample);
    *sample = both;
    return true;
}
