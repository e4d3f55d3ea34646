#include "runtime/measure/distribution.h"

#include "runtime/infer/score.h"
#include "runtime/model/sample_builder.h"

Sample *relative_frequencies(Context *context, const Sample *sample, size_t length) {
    SCOPED(Sample) *distinct = sample_distinct(context, sample);
    if (distinct == NULL)
        return NULL;
    if (distinct->count == 0) {
        fail(context, "a sample with no words has no relative frequencies");
        return NULL;
    }
    SCOPED_NUMBER Number total = sample_total_weight(distinct);
    SCOPED(SampleBuilder) builder = {.declared = sample->alphabet};
    for (size_t row = 0; row < distinct->count; row++) {
        Word word = sample_word(distinct, row);
        SCOPED_NUMBER Number share = number_divide(sample_weight(distinct, row), total);
        if ((length == ANY_LENGTH || word.length == length) &&
            !sample_builder_add_row(context, &builder, word, share, NULL))
            return NULL;
    }
    return sample_builder_finish(context, &builder);
}

bool check_has_words(Context *context, Distribution distribution, size_t length, const char *name) {
    if (length != ANY_LENGTH || distribution.model == NULL || !distribution.model->is_endless)
        return true;
    fail(context, "this model never stops: it has a distribution at each length, and none over all words");
    return hint(context, "give %s a length, as in `length: 5`", name);
}

static Number *frequencies_of(Context *context, const Sample *sample, const Sample *words) {
    SCOPED(Sample) *frequencies = relative_frequencies(context, sample, ANY_LENGTH);
    SCOPED_NUMBERS Number *weights = frequencies ? numbers_create(context, words->count) : NULL;
    SCOPED(KeyTable) rows = {0};
    for (size_t row = 0; weights && row < frequencies->count; row++)
        if (key_table_add_word(context, &rows, sample_word(frequencies, row)) == NO_INDEX)
            return NULL;
    for (size_t i = 0; weights && i < words->count; i++) {
        Word word = sample_word(words, i);
        uint32_t row = key_table_find(&rows, word.symbols, word.length * sizeof(Symbol));
        if (row != NO_INDEX)
            weights[i] = number_copy(sample_weight(frequencies, row));
    }
    return TAKE(weights);
}

Number *distribution_weights(Context *context, Distribution distribution, const Sample *words) {
    const Machine *model = distribution.model;
    SCOPED(Sample) *renumbered = sample_over(context, words, distribution_alphabet(distribution));
    if (renumbered == NULL)
        return NULL;
    if (model == NULL)
        return frequencies_of(context, distribution.sample, renumbered);
    return (model->is_endless ? prefix_weights : word_weights)(context, model, renumbered);
}
