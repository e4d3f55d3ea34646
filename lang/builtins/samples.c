// Words and samples.
#include "lang/value/builtin.h"
#include "runtime/model/sample_split.h"

// How sample() and word() cut their strings: the `alphabet:` and `split:` arguments, which come in that
// order.
typedef struct {
    Names *alphabet;
    Split split;
} Cutting;

DEFINE_CLEANUP(Cutting, cutting) {
    names_release(cutting->alphabet);
}

static bool read_cutting(Call *call, int first, Split usual, Cutting *cutting) {
    cutting->split = usual;
    if (is_given(call, first)) {
        cutting->alphabet = argument_alphabet(call, first);
        cutting->split = SPLIT_ALPHABET;
    }
    if (is_given(call, first + 1) &&
        !split_from_name(call->context, call->arguments[first + 1].string->text, &cutting->split))
        blame(call, first + 1);
    return !context_failed(call->context);
}

// A declared alphabet is a promise, so a symbol outside it is an error.
static Sample *finish_sample(Context *context, SampleBuilder *builder, const Names *promised) {
    SCOPED(Sample) *sample = sample_builder_finish(context, builder);
    if (!sample || !promised || names_count(sample->alphabet) == names_count(promised))
        return TAKE(sample);
    size_t position = 0;
    size_t row = 0;
    while (sample->symbols[position] < names_count(promised))
        position++;
    while (sample->starts[row + 1] <= position)
        row++;
    fail(context, "the word %s has the symbol \"%s\", which the alphabet lacks",
         word_brief(sample->alphabet, sample_word(sample, row)).text,
         names_text(sample->alphabet, sample->symbols[position]));
    hint(context, "add the symbol, or leave `alphabet:` out");
    return NULL;
}

static Value builtin_sample(Call *call) {
    Context *context = call->context;
    Value words = call->arguments[0];
    Value negative = call->arguments[1];
    bool has_negative = is_given(call, 1);
    SCOPED(Cutting) cutting = {0};
    bool has_spaces = words_have_inner_space(words) || (has_negative && words_have_inner_space(negative));
    if (!read_cutting(call, 2, has_spaces ? SPLIT_SPACES : SPLIT_CHARS, &cutting))
        return FAILED;
    if (!is_given(call, 2) && !is_given(call, 3))
        warn_of_stray_spaces(context, words);
    SCOPED(SampleBuilder) builder = {.declared = cutting.alphabet ? cutting.alphabet : own_alphabet(words)};
    if (!add_words(context, &builder, words, cutting.split, NULL))
        return blame(call, 0);
    if (has_negative && !add_words(context, &builder, negative, cutting.split, NEGATIVE_LABEL))
        return blame(call, 1);
    Sample *sample = finish_sample(context, &builder, cutting.alphabet);
    if (sample && !is_given(call, 2) && !is_given(call, 3))
        report_default_cut(context, words, sample, cutting.split);
    return sample_value(sample);
}

static Value builtin_word(Call *call) {
    Context *context = call->context;
    Value given = call->arguments[0];
    SCOPED(Value) words = list_value(context);
    SCOPED(Cutting) cutting = {0};
    if (!list_add(context, &words, value_copy(given)) ||
        !read_cutting(call, 1, words_have_inner_space(words) ? SPLIT_SHOWN : SPLIT_CHARS, &cutting))
        return FAILED;
    SCOPED(SampleBuilder) builder = {.declared = cutting.alphabet ? cutting.alphabet : own_alphabet(words)};
    if (!add_words(context, &builder, words, cutting.split, NULL))
        return blame(call, 0);
    SCOPED(Value) sample = sample_value(finish_sample(context, &builder, cutting.alphabet));
    if (!is_failed(sample) && !is_given(call, 1) && !is_given(call, 2))
        report_default_cut(context, words, sample.sample, cutting.split);
    return is_failed(sample) ? FAILED : sequence_item(context, sample, 0);
}

static Value builtin_symbols(Call *call) {
    SCOPED(Sample) *sample = argument_sample(call, 0, NULL);
    return sample ? names_list(call->context, sample->alphabet, sample->symbols, sample_symbol_count(sample))
                  : FAILED;
}

static Value builtin_select_rows(Call *call) {
    const List *positions = call->arguments[1].list;
    SCOPED_MEMORY uint32_t *rows = ALLOCATE(call->context, positions->count, uint32_t);
    for (size_t i = 0; rows && i < positions->count; i++)
        rows[i] = (uint32_t)positions->items[i].integer;
    return rows
               ? sample_value(sample_select(call->context, call->arguments[0].sample, rows, positions->count))
               : FAILED;
}

static Value builtin_rename_symbols(Call *call) {
    const Sample *sample = call->arguments[0].sample;
    SCOPED(SampleBuilder) builder = {0};
    for (size_t row = 0; row < sample->count; row++) {
        for (size_t i = sample->starts[row]; i < sample->starts[row + 1]; i++) {
            const String *name = call->arguments[1].list->items[sample->symbols[i]].string;
            if (!sample_builder_add_symbol(call->context, &builder, name->text, name->length))
                return FAILED;
        }
        if (!sample_builder_end_row(call->context, &builder, sample_weight(sample, row),
                                    sample_label(sample, row)))
            return FAILED;
    }
    return sample_value(sample_builder_finish(call->context, &builder));
}

static Value builtin_labels(Call *call) {
    SCOPED(Sample) *sample = argument_sample(call, 0, NULL);
    Value labels = sample ? list_value(call->context) : FAILED;
    for (size_t row = 0; !is_failed(labels) && row < sample->count; row++) {
        const char *label = sample_label(sample, row);
        list_add(call->context, &labels, label ? string_value(call->context, label) : NIL);
    }
    return labels;
}

static Value builtin_weights(Call *call) {
    SCOPED(Sample) *sample = argument_sample(call, 0, NULL);
    Value weights = sample ? list_value(call->context) : FAILED;
    for (size_t row = 0; !is_failed(weights) && row < sample->count; row++)
        list_add(call->context, &weights, number_value(call->context, sample_weight(sample, row)));
    return weights;
}

static Value builtin_counts(Call *call) {
    Context *context = call->context;
    SCOPED(Value) sample = sample_value(argument_sample(call, 0, NULL));
    SCOPED(Value) counts = is_failed(sample) ? FAILED : map_value(context);
    for (size_t row = 0; !is_failed(counts) && row < sample.sample->count; row++) {
        SCOPED(Value) word = sequence_item(context, sample, row);
        Value *total = is_failed(word) ? NULL : map_place(context, &counts, word);
        if (total == NULL)
            return FAILED;
        Number before = is_nil(*total) ? number_integer(0) : value_number(*total);
        value_replace(total,
                      number_value_taking(context, number_add(before, sample_weight(sample.sample, row))));
        if (is_failed(*total))
            return FAILED;
    }
    return value_take(&counts);
}

static Value builtin_holdout(Call *call) {
    double share = value_double(call->arguments[1]);
    if (share < 0 || share > 1) {
        fail(call->context, "the share of the test part must be between 0 and 1, not %g", share);
        hint(call->context, "a fifth is written test: 0.2");
        return blame(call, 1);
    }
    SCOPED(Sample) *sample = argument_sample(call, 0, NULL);
    SCOPED(Sample) *train = NULL;
    SCOPED(Sample) *test = NULL;
    Random random = argument_random(call, 2);
    if (!sample || !sample_holdout(call->context, sample, share, &random, &train, &test))
        return FAILED;
    return pair_value(call->context, sample_value(TAKE(train)), sample_value(TAKE(test)));
}

static Value builtin_folds(Call *call) {
    SCOPED(Sample) *sample = argument_sample(call, 0, NULL);
    size_t count = (size_t)call->arguments[1].integer;
    Random random = argument_random(call, 2);
    SCOPED(Value) folds = sample ? list_value(call->context) : FAILED;
    for (size_t i = 0; i < count && !is_failed(folds); i++) {
        SCOPED(Sample) *train = NULL;
        SCOPED(Sample) *test = NULL;
        if (!sample_fold(call->context, sample, i, count, random, &train, &test))
            return FAILED;
        list_add(call->context, &folds,
                 pair_value(call->context, sample_value(TAKE(train)), sample_value(TAKE(test))));
    }
    return value_take(&folds);
}

static const Builtin builtins[] = {
    {"sample",
     builtin_sample,
     {{"words", TAKES_SAMPLE},
      {"negative", TAKES_SAMPLE, OPTIONAL},
      {"alphabet", TAKES_ALPHABET, OPTIONAL},
      {"split", TAKES_STRING, OPTIONAL}},
     "A sample from a list of words, or from a map of words to weights. The rows of `negative` get the label "
     "\"-\". "
     "`split` is \"chars\", \"spaces\" or \"ipa\"; without it, strings are cut by longest match if there is "
     "an "
     "`alphabet`, else at spaces if any has one inside, else into characters.",
     "D = sample([\"t a\", \"ts a\"], negative: [\"a ts\"])\n"
     "[len(D), len(D[1]), labels(D)]  #=> [3, 2, [nil, nil, \"-\"]]"},
    {"word",
     builtin_word,
     {{"symbols", TAKES_LIST | TAKES_STRING},
      {"alphabet", TAKES_ALPHABET, OPTIONAL},
      {"split", TAKES_STRING, OPTIONAL}},
     "One word, from a list of its symbols, or from a string that is cut as `sample` would.",
     "w = word([\"ts\", \"a\"])\n[w, len(w), w[0]]  #=> [\"ts a\", 2, \"ts\"]"},
    {"symbols",
     builtin_symbols,
     {{"w", TAKES_WORD}},
     "The list of a word's symbols.",
     "symbols(word(\"t͡ʃaː\", split: \"ipa\"))  #=> [\"t͡ʃ\", \"aː\"]"},
    {"_rename_symbols",
     builtin_rename_symbols,
     {{"D", TAKES_SAMPLE}, {"names", TAKES_LIST}},
     "The same rows with a string in place of each symbol of the alphabet. D must not be a list or a map."},
    {"_select_rows",
     builtin_select_rows,
     {{"D", TAKES_SAMPLE}, {"rows", TAKES_LIST}},
     "The rows at these positions of a sample, which must not be a list or a map."},
    {"labels",
     builtin_labels,
     {{"D", TAKES_SAMPLE}},
     "The label of each row, or `nil` where it has none.",
     "labels(sample([\"ab\"], negative: [\"ba\"]))  #=> [nil, \"-\"]"},
    {"weights",
     builtin_weights,
     {{"D", TAKES_SAMPLE}},
     "The weight of each row.",
     "weights(sample({ab: 3, b: 0.5}))  #=> [3, 0.5]"},
    {"counts",
     builtin_counts,
     {{"D", TAKES_SAMPLE}},
     "A map from each word to the total weight of its rows.",
     "counts([\"ab\", \"b\", \"ab\"])  #=> {ab: 2, b: 1}"},
    {"holdout",
     builtin_holdout,
     {{"D", TAKES_SAMPLE}, {"test", TAKES_NUMBER, "0.2"}, {"seed", TAKES_SEED, OPTIONAL}},
     "A random split, `[train, test]`. A whole-number weight splits like that many rows, and both parts keep "
     "the alphabet.",
     "train, test = holdout([\"a\", \"b\", \"ab\", \"ba\", \"bb\"])\n[len(train), len(test)]  #=> [4, 1]"},
    {"folds",
     builtin_folds,
     {{"D", TAKES_SAMPLE}, {"k", TAKES_POSITIVE}, {"seed", TAKES_SEED, OPTIONAL}},
     "A list of k pairs `[train, test]` for cross-validation; each row is in one test part.",
     "[len(test) for train, test in folds([\"a\", \"b\", \"ab\", \"ba\"], 2)]  #=> [2, 2]"},
};

const Topic samples_topic = {"Words and samples", SECTION_SAMPLES, BUILTINS(builtins)};
