#include "runtime/formats/arpa.h"
#include "runtime/infer/generate.h"
#include "runtime/infer/score.h"
#include "runtime/learn/ngram_learner.h"
#include "runtime/model/sample_builder.h"
#include "tests/unit/learning.h"

static const char SMALL[] = "Made by hand.\n\\data\\\nngram 1=4\nngram 2=2\n\n"
                            "\\1-grams:\n-99\t<s>\t-0.30103\n-0.60206\t</s>\n-0.30103\ta\n-0.60206\t<unk>\n\n"
                            "\\2-grams:\n-0.124939\t<s> a\n-0.60206\ta </s>\n\n\\end\\\n";

static Machine *parsed(Context *context, const void *text) {
    SCOPED(LineReader) reader = {0};
    return line_reader_open_text(context, &reader, "m", slice_of(text))
               ? AS_MACHINE(read_arpa(context, &reader))
               : NULL;
}

static Machine *parsed_with(Context *context, const char *old, const char *replacement) {
    const char *place = strstr(SMALL, old);
    SCOPED(Text) text = {0};
    text_printf(&text, "%.*s%s%s", (int)(place - SMALL), SMALL, replacement, place + strlen(old));
    return parsed(context, text_string(&text));
}

static double probability_of(Context *context, const Machine *model, const char *word) {
    SCOPED(Sample) *plain = sample_from(context, 3, word);
    SCOPED(Sample) *sample = sample_over(context, plain, model->alphabet);
    SCOPED_NUMBERS Number *weights = word_weights(context, model, sample);
    return number_to_double(weights[0]);
}

TEST(backing_off_applies_only_where_the_ngram_is_absent) {
    SCOPED(Machine) *model = parsed(context, SMALL);
    REQUIRE(model != NULL);
    CHECK_CLOSE(probability_of(context, model, "a"), 0.75 * 0.25, 1e-5);
    CHECK_CLOSE(probability_of(context, model, "_"), 0.5 * 0.25, 1e-5);
    CHECK_CLOSE(probability_of(context, model, "ca"), 0.5 * 0.25 * 0.5 * 0.25, 1e-5);
    CHECK_TEXT(received_messages(), "");
}

TEST(harmless_differences_change_nothing) {
    static const char *const edits[][2] = {
        {"\\data\\\n", "\\DATA\\ \r\n\r\n"}, {"ngram 1=4", "ngram  1 =   4"}, {"\\end\\\n", "\\end\\"},
        {"-99\t<s>\t", "-inf <s>   "},       {"a </s>", "a </s>\t-5"},        {"2=2\n", "2=2\nngram 3=0\n"},
        {"-0.30103\ta", "-3.0103E-1\ta\t0"},
    };
    SCOPED(Machine) *model = parsed(context, SMALL);
    for (size_t i = 0; i < COUNT_OF(edits); i++) {
        SCOPED(Machine) *edited = parsed_with(context, edits[i][0], edits[i][1]);
        CHECK(distance_between(context, model, edited) < 1e-7);
    }
}

TEST(a_faulty_file_gets_its_line_and_cause) {
    static const char *const edits[][3] = {
        {"\\data\\", "data", "m: this is not an ARPA file"},
        {"ngram 2=2", "ngram 2=99999999999999",
         "m:4: the header counts 99999999999999 2-grams, but the file has 2"},
        {"ngram 1=4", "ngram 1=3", "write \"ngram 1=4\""},
        {"ngram 2=2", "ngram 3=2", "m:4: expected \"ngram 2=COUNT\""},
        {"<s> a", "<s> b", "m:13: \"b\" is not among the 1-grams"},
        {"<s> a", "a </s>", "m:14: this n-gram is listed twice"},
        {"<s> a", "a", "m:13: expected a log probability, 2 symbols"},
        {"-0.124939", "0.75", "m:13: a log probability cannot be \"0.75\""},
        {"-0.124939", "nan", "m:13: expected a log probability, not \"nan\""},
        {"\t-0.30103\n", "\tinf\n", "m:7: a back-off weight cannot be"},
        {"\\2-grams:", "\\3-grams:", "m:12: expected \\2-grams:"},
        {"\\end\\\n", "\\end\\\n\\data\\\n", "m:17: a second model starts here"},
    };
    for (size_t i = 0; i < COUNT_OF(edits); i++) {
        CHECK(parsed_with(context, edits[i][0], edits[i][1]) == NULL);
        CHECK_ERROR(edits[i][2]);
    }
}

TEST(a_file_that_is_cut_off_anywhere_is_refused) {
    for (size_t length = 0; length + 2 < sizeof SMALL; length++) {
        SCOPED_MEMORY char *start = duplicate_text(context, SMALL, length);
        CHECK(parsed(context, start) == NULL);
        CHECK_ERROR("m:");
    }
}

TEST(what_is_odd_but_usable_gets_a_sentence) {
    machine_release(parsed_with(context, "-0.124939", "-1"));
    CHECK(strstr(received_messages(), "the probabilities after \"<s>\" sum to 0.35") != NULL);
    machine_release(parsed_with(context, "a </s>", "<s> <s>"));
    CHECK(strstr(received_messages(), "left out 1 n-gram with <s> or </s> inside") != NULL);
}

// A model of order 4 over a, b, ^ and $, in which any n-gram may be absent whatever its parts do.
typedef struct {
    char gram[5];
    double probability, backoff;
} Entry;

typedef struct {
    Entry items[128];
    size_t count;
} Entries;

static void append_random_entries(Context *context, Entries *entries, int length, Text *body) {
    for (int code = 0; code < (length == 1 ? 4 : 9 << (length - 2)); code++) {
        Entry entry = {.probability = -random_uniform(&context->random),
                       .backoff = -random_uniform(&context->random)};
        for (int i = 1; i + 1 < length; i++)
            entry.gram[i] = "ab"[(code / 9 >> (i - 1)) & 1];
        entry.gram[length - 1] = "ab$"[code / 3 % 3];
        entry.gram[0] = "ab^$"[length == 1 ? code : code % 3];
        if (length > 1 && random_below(&context->random, 3) > 0)
            continue;
        entries->items[entries->count++] = entry;
        text_printf(body, "%.17g", entry.probability);
        for (const char *at = entry.gram; *at; at++)
            text_printf(body, *at == '^' ? " <s>" : " %s", *at == '$' ? "</s>" : (char[]){*at, 0});
        text_printf(body, " %.17g\n", entry.backoff);
    }
}

static Machine *random_model(Context *context, Entries *entries) {
    SCOPED(Text) header = {0};
    SCOPED(Text) body = {0};
    for (int length = 1; length <= 4; length++) {
        size_t before = entries->count;
        text_printf(&body, "\\%d-grams:\n", length);
        append_random_entries(context, entries, length, &body);
        text_printf(&header, "%sngram %d=%zu\n", length == 1 ? "\\data\\\n" : "", length,
                    entries->count - before);
    }
    text_printf(&header, "%s\\end\\\n", text_string(&body));
    return parsed(context, text_string(&header));
}

static const Entry *find_entry(const Entries *entries, const char *gram, size_t length) {
    for (size_t i = 0; i < entries->count; i++)
        if (slice_is((Slice){gram, length}, entries->items[i].gram))
            return &entries->items[i];
    return NULL;
}

static double plain_log_probability(const Entries *entries, const char *gram, size_t length) {
    const Entry *entry = find_entry(entries, gram, length);
    if (entry)
        return entry->probability;
    const Entry *history = find_entry(entries, gram, length - 1);
    return (history ? history->backoff : 0) + plain_log_probability(entries, gram + 1, length - 1);
}

static double plain_word_probability(const Entries *entries, Word word) {
    char text[16] = "^";
    double total = 0;
    for (size_t end = 1; end <= word.length + 1; end++) {
        text[end] = "ab$"[end <= word.length ? word.symbols[end - 1] : 2];
        size_t first = end < 3 ? 0 : end - 3;
        total += plain_log_probability(entries, text + first, end - first + 1);
    }
    return pow(10, total);
}

static Machine *written_and_read(Context *context, const Machine *model) {
    SCOPED(OutputFile) output = {0};
    return write_arpa(context, &output, as_ngram(model)) ? parsed(context, text_string(&output.text)) : NULL;
}

TEST(ngrams_without_their_prefix_or_suffix_score_by_the_definition) {
    SCOPED(Sample) *words = all_words(context, 2, 5);
    FOR_EACH_SEED(seed, 20) {
        Entries entries = {0};
        SCOPED(Machine) *model = random_model(context, &entries);
        REQUIRE(model != NULL);
        SCOPED(Machine) *copy = written_and_read(context, model);
        REQUIRE(copy != NULL);
        SCOPED(Automaton) *expanded = machine_expand(context, copy);
        SCOPED_NUMBERS Number *weights = word_weights(context, model, words);
        for (size_t row = 0; row < words->count; row++) {
            Word word = sample_word(words, row);
            double expected = plain_word_probability(&entries, word);
            CHECK_CLOSE(number_to_double(weights[row]), expected, 1e-12);
            CHECK_CLOSE(number_to_double(weight_by_paths(expanded, word, false)), expected, 1e-12);
        }
    }
}

TEST(learned_models_survive_a_round_trip_with_their_zeros) {
    SCOPED(Sample) *words = all_words(context, 3, 4);
    FOR_EACH_SEED(seed, 15) {
        SCOPED(Automaton) *source = some_pfa(context, 3, 3, false, false);
        SCOPED(Sample) *sample = generate(context, &source->machine, 10, ANY_LENGTH, seed);
        SCOPED(Machine) *model = learn_ngram(context, sample, &(NgramOptions){1 + seed % 5, seed % 3});
        SCOPED(Machine) *copy = written_and_read(context, model);
        REQUIRE(copy && names_equal(copy->alphabet, model->alphabet));
        SCOPED_NUMBERS Number *expected = word_weights(context, model, words);
        SCOPED_NUMBERS Number *actual = word_weights(context, copy, words);
        for (size_t row = 0; row < words->count; row++)
            CHECK_CLOSE(number_to_double(actual[row]), number_to_double(expected[row]), 1e-12);
    }
    CHECK_TEXT(received_messages(), "");
}

TEST(a_symbol_that_the_format_cannot_hold_is_refused) {
    static const char *const symbols[] = {" ", "t s", "<s>", "</s>", "a\nb"};
    for (size_t i = 0; i < COUNT_OF(symbols); i++) {
        SCOPED(SampleBuilder) builder = {0};
        sample_builder_add_symbol(context, &builder, symbols[i], strlen(symbols[i]));
        sample_builder_end_row(context, &builder, number_integer(1), NULL);
        SCOPED(Sample) *sample = sample_builder_finish(context, &builder);
        SCOPED(Machine) *model = learn_ngram(context, sample, &(NgramOptions){.order = 2});
        CHECK(written_and_read(context, model) == NULL);
        CHECK_ERROR("cannot hold the symbol");
    }
}

TEST(reading_survives_each_failed_allocation) {
    check_every_allocation(context, parsed, SMALL);
}
