#include "runtime/model/ngram_boundaries.h"

#include <string.h>

#include "runtime/model/sample_builder.h"

static const char START_MARK[] = "<s>";
static const char END_MARK[] = "</s>";

static bool has_name(const Names *alphabet, const char *name) {
    return names_find(alphabet, name, strlen(name)) != NO_INDEX;
}

static bool may_have_marks(const Names *alphabet) {
    return has_name(alphabet, START_MARK) || has_name(alphabet, END_MARK) || has_name(alphabet, "<");
}

static bool is_named(const Names *alphabet, Symbol symbol, const char *name) {
    return strcmp(names_text(alphabet, symbol), name) == 0;
}

static bool is_mark(const Names *alphabet, Symbol symbol) {
    return is_named(alphabet, symbol, START_MARK) || is_named(alphabet, symbol, END_MARK);
}

// How many symbols at one end of the word spell the mark, with a space beside it; 0 if they do not.
static size_t mark_length(const Names *alphabet, Word word, const char *mark, bool at_end) {
    size_t count = 0;
    for (size_t spelled = 0, size = strlen(mark); spelled < size; count++) {
        if (count == word.length)
            return 0;
        Symbol symbol = word.symbols[at_end ? word.length - 1 - count : count];
        size_t length = names_length(alphabet, symbol);
        if (length > size - spelled || memcmp(mark + (at_end ? size - spelled - length : spelled),
                                              names_text(alphabet, symbol), length) != 0)
            return 0;
        spelled += length;
    }
    return count + (count < word.length &&
                    is_named(alphabet, word.symbols[at_end ? word.length - 1 - count : count], " "));
}

static Word without_mark(const Names *alphabet, Word word, const char *mark, bool at_end) {
    for (size_t count = 0; (count = mark_length(alphabet, word, mark, at_end)) > 0;)
        word = (Word){word.symbols + (at_end ? 0 : count), word.length - count};
    return word;
}

// The same rows without the symbols that only the marks brought, of those after the first `kept`.
static Sample *drop_unused(Context *context, const Sample *before, const Sample *after, uint32_t kept) {
    const Names *alphabet = before->alphabet;
    SCOPED_MEMORY bool *is_dropped = ALLOCATE(context, names_count(alphabet), bool);
    SCOPED(Names) *rest = is_dropped ? names_create(context) : NULL;
    if (rest == NULL)
        return NULL;
    for (size_t i = 0; i < sample_symbol_count(before); i++)
        is_dropped[before->symbols[i]] = true;
    for (size_t i = 0; i < sample_symbol_count(after); i++)
        is_dropped[after->symbols[i]] = false;
    for (Symbol symbol = 0; symbol < names_count(alphabet); symbol++)
        if ((symbol < kept || (!is_dropped[symbol] && !is_mark(alphabet, symbol))) &&
            names_add(context, rest, names_text(alphabet, symbol), names_length(alphabet, symbol)) ==
                NO_INDEX)
            return NULL;
    return sample_over(context, after, rest);
}

// Adds each stretch between marks as a row.
static bool add_stretches(Context *context, SampleBuilder *builder, const Sample *sample, size_t row) {
    const Names *alphabet = sample->alphabet;
    Word word = without_mark(alphabet, sample_word(sample, row), START_MARK, false);
    word = without_mark(alphabet, word, END_MARK, true);
    for (size_t start = 0, end = 0; end <= word.length; end++) {
        if (end < word.length && !is_mark(alphabet, word.symbols[end]))
            continue;
        if ((end > start || word.length == 0) &&
            !sample_builder_add_row(context, builder, (Word){word.symbols + start, end - start},
                                    sample_weight(sample, row), sample_label(sample, row)))
            return false;
        start = end + 1;
    }
    return true;
}

Sample *sample_without_boundaries(Context *context, const Sample *sample) {
    if (!may_have_marks(sample->alphabet))
        return sample_retain(sample);
    SCOPED(SampleBuilder) builder = {.declared = sample->alphabet};
    bool has_warned = false;
    for (size_t row = 0; row < sample->count; row++) {
        size_t before = sample_builder_row_count(&builder);
        if (!add_stretches(context, &builder, sample, row))
            return NULL;
        if (has_warned || sample_builder_row_count(&builder) <= before + 1)
            continue;
        warn(context,
             "<s> and </s> are the boundaries of a word, so %s is learned as several; give each its own row, "
             "or "
             "rename the symbol",
             word_brief(sample->alphabet, sample_word(sample, row)).text);
        has_warned = true;
    }
    SCOPED(Sample) *inner = sample_builder_finish(context, &builder);
    return inner ? drop_unused(context, sample, inner, 0) : NULL;
}

Sample *sample_within_boundaries(Context *context, const Sample *sample, const Machine *model, bool *ended) {
    const Names *alphabet = sample->alphabet;
    if (!as_ngram(model) || !may_have_marks(alphabet))
        return sample_retain(sample);
    bool marks_start = !has_name(model->alphabet, START_MARK);
    bool marks_end = !has_name(model->alphabet, END_MARK);
    SCOPED(SampleBuilder) builder = {.declared = alphabet};
    for (size_t row = 0; row < sample->count; row++) {
        Word word = sample_word(sample, row);
        Word started = marks_start ? without_mark(alphabet, word, START_MARK, false) : word;
        Word inner = marks_end ? without_mark(alphabet, started, END_MARK, true) : started;
        if (ended)
            ended[row] = inner.length < started.length;
        if (!sample_builder_add_row(context, &builder, inner, sample_weight(sample, row),
                                    sample_label(sample, row)))
            return NULL;
    }
    if (builder.symbols.count == sample_symbol_count(sample))
        return sample_retain(sample);
    SCOPED(Sample) *inner = sample_builder_finish(context, &builder);
    return inner ? drop_unused(context, sample, inner, machine_symbol_count(model)) : NULL;
}
