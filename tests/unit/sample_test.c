#include <string.h>

#include "runtime/model/sample_builder.h"
#include "runtime/model/sample_split.h"
#include "tests/unit/machines.h"

static void check_split(Context *context, const Names *alphabet, Split split, const char *text,
                        const char *pieces) {
    SCOPED(SampleBuilder) builder = {.declared = alphabet};
    sample_builder_add_text(context, &builder, text, strlen(text), split);
    sample_builder_end_row(context, &builder, number_integer(1), NULL);
    SCOPED(Sample) *sample = sample_builder_finish(context, &builder);
    SCOPED(Text) actual = {0};
    for (size_t i = 0; i < sample_symbol_count(sample); i++)
        text_printf(&actual, "%s|", names_text(sample->alphabet, sample->symbols[i]));
    CHECK_TEXT(text_string(&actual), pieces);
}

TEST(text_is_cut_into_symbols) {
    check_split(context, NULL, SPLIT_CHARS, "a\u0303 n\u0329", "\u00e3| |n\u0329|");
    check_split(context, NULL, SPLIT_SPACES, " ts\u00a0a\tʰ ", "ts|a|ʰ|");
    check_split(context, NULL, SPLIT_IPA, "t͡ʃaːˈkʷʰ i", "t͡ʃ|aː|ˈ|kʷʰ|i|");
    SCOPED(Names) *alphabet = letters(context, 2);
    names_add(context, alphabet, "ab", 2);
    check_split(context, alphabet, SPLIT_ALPHABET, "aabxb ", "a|ab|x|b|");
    check_split(context, alphabet, SPLIT_ALPHABET, "a b", "a|b|");
    names_add(context, alphabet, " ", 1);
    check_split(context, alphabet, SPLIT_ALPHABET, "a b", "a| |b|");
}

TEST(an_undeclared_alphabet_has_numbers_first_and_by_value) {
    SCOPED(SampleBuilder) builder = {0};
    sample_builder_add_text(context, &builder, "b 10 01 9 A", 11, SPLIT_SPACES);
    sample_builder_end_row(context, &builder, number_integer(1), NULL);
    SCOPED(Sample) *sample = sample_builder_finish(context, &builder);
    SCOPED(Text) text = {0};
    word_append(&text, sample->alphabet, (Word){(Symbol[]){0, 1, 2, 3, 4}, 5});
    CHECK_TEXT(text_string(&text), "9 10 01 A b");
}

TEST(the_test_parts_of_the_folds_partition_the_weight) {
    static const int64_t weights[] = {1, 7, 1000000000, 300};
    SCOPED(Names) *alphabet = letters(context, 4);
    SCOPED(SampleBuilder) builder = {.declared = alphabet};
    for (Symbol symbol = 0; symbol < 4; symbol++)
        sample_builder_add_row(context, &builder, (Word){&symbol, 1}, number_integer(weights[symbol]), NULL);
    SCOPED(Sample) *sample = sample_builder_finish(context, &builder);
    FOR_EACH_SEED(seed, 20) {
        int64_t totals[4] = {0};
        for (size_t fold = 0; fold < 4; fold++) {
            SCOPED(Sample) *train = NULL;
            SCOPED(Sample) *test = NULL;
            REQUIRE(sample_fold(context, sample, fold, 4, context->random, &train, &test));
            CHECK_SHOWN(sample_total_weight(test), "250000077");
            CHECK_SHOWN(sample_total_weight(train), "750000231");
            for (size_t row = 0; row < test->count; row++)
                totals[sample_word(test, row).symbols[0]] += sample_weight(test, row).numerator;
        }
        CHECK(memcmp(totals, weights, sizeof totals) == 0);
    }
}
