#include "runtime/model/sample_builder.h"

#include <string.h>

#include "runtime/base/number_text.h"
#include "runtime/base/unicode.h"
#include "runtime/model/word_text.h"

void sample_builder_clear(SampleBuilder *builder) {
    names_release(builder->extended);
    names_release(builder->label_names);
    RELEASE_ALL(builder->symbols.items, builder->starts.items, builder->labels.items);
    numbers_reset(builder->weights.items, builder->weights.count);
    release(builder->weights.items);
    text_clear(&builder->normalized);
    *builder = (SampleBuilder){0};
}

bool split_from_name(Context *context, const char *name, Split *split) {
    static const char *const names[] = {
        [SPLIT_CHARS] = "chars", [SPLIT_SPACES] = "spaces", [SPLIT_IPA] = "ipa"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (strcmp(name, names[i]) == 0) {
            *split = (Split)i;
            return true;
        }
    }
    fail(context, "there is no split \"%s\"", name);
    return hint(context, "use \"chars\", \"spaces\" or \"ipa\"");
}

bool has_inner_space(const char *text, size_t length) {
    size_t offset = unicode_space_length(text, length);
    offset += unicode_token_length(text + offset, length - offset);
    return offset + unicode_space_length(text + offset, length - offset) < length;
}

void warn_of_cut_tie(Context *context, const Names *alphabet) {
    for (Symbol symbol = 0; symbol < names_count(alphabet); symbol++) {
        if (unicode_ends_in_tie(names_text(alphabet, symbol), names_length(alphabet, symbol))) {
            warn(context,
                 "the tie bar of \"%s\" is cut from the letter after it, so one segment is two symbols; "
                 "`split: \"ipa\"` in sample, word or load keeps it whole, and so does a list of symbols",
                 names_text(alphabet, symbol));
            return;
        }
    }
}

Symbol sample_builder_number(Context *context, SampleBuilder *builder, const char *text, size_t length) {
    const Names *alphabet = builder->extended ? builder->extended : builder->declared;
    Symbol symbol = alphabet ? names_find(alphabet, text, length) : NO_INDEX;
    if (symbol != NO_INDEX || !check_symbol_text(context, text, length))
        return symbol;
    if (builder->extended == NULL)
        builder->extended =
            builder->declared ? names_copy(context, builder->declared) : names_create(context);
    return builder->extended ? names_add(context, builder->extended, text, length) : NO_INDEX;
}

static bool add_piece(Context *context, SampleBuilder *builder, const char *text, size_t length) {
    Symbol symbol = sample_builder_number(context, builder, text, length);
    return symbol != NO_INDEX && vector_push(context, &builder->symbols, symbol) && keep_going(context);
}

static bool normalize(Context *context, SampleBuilder *builder, const char *text, size_t length) {
    text_truncate(&builder->normalized, 0);
    return unicode_append_normalized(context, &builder->normalized, text, length);
}

bool sample_builder_add_symbol(Context *context, SampleBuilder *builder, const char *text, size_t length) {
    return normalize(context, builder, text, length) &&
           add_piece(context, builder, text_string(&builder->normalized), builder->normalized.length);
}

// Where nothing matches, one character is an unknown symbol.
static size_t longest_match(const Names *alphabet, const char *text, size_t length) {
    for (size_t size = alphabet->longest < length ? alphabet->longest : length; size > 0; size--)
        if (names_find(alphabet, text, size) != NO_INDEX)
            return size;
    return unicode_grapheme_length(text, length);
}

static size_t piece_length(const SampleBuilder *builder, const char *text, size_t length, Split split) {
    switch (split) {
    case SPLIT_SHOWN:
    case SPLIT_SPACES: return unicode_token_length(text, length);
    case SPLIT_IPA: return unicode_segment_length(text, length);
    case SPLIT_ALPHABET: return longest_match(builder->declared, text, length);
    case SPLIT_CHARS: break;
    }
    return unicode_grapheme_length(text, length);
}

// Takes the first symbol off the text of a quoted word; false at its end.
static bool take_symbol(const char **next, const char *end, Text *symbol) {
    *next += unicode_space_length(*next, (size_t)(end - *next));
    size_t size = quoted_symbol_length(*next, (size_t)(end - *next));
    if (size > 0) {
        unquote_symbol(symbol, *next, size);
    } else {
        size = unicode_token_length(*next, (size_t)(end - *next));
        text_truncate(symbol, 0);
        text_append_bytes(symbol, *next, size);
    }
    *next += size;
    return size > 0;
}

// Beside a model of running text, quotes are text. They mark a symbol if the alphabet has it, or others with
// spaces inside.
static bool reads_quotes(Context *context, const Names *declared, const char *next, const char *end) {
    if (!is_quoted_word(next, (size_t)(end - next)))
        return false;
    if (declared == NULL || names_count(declared) == 0)
        return true;
    SCOPED(Text) symbol = {0};
    bool knows_all = declared->has_long_names;
    while (knows_all && take_symbol(&next, end, &symbol) && text_check(context, &symbol))
        knows_all = next[-1] != '"' || names_find(declared, symbol.bytes, symbol.length) != NO_INDEX;
    return knows_all || has_spaced_symbol(declared);
}

static bool add_quoted_word(Context *context, SampleBuilder *builder, const char *next, const char *end) {
    SCOPED(Text) symbol = {0};
    while (take_symbol(&next, end, &symbol))
        if (!text_check(context, &symbol) || !add_piece(context, builder, symbol.bytes, symbol.length))
            return false;
    return !context_failed(context);
}

// A symbol with spaces needs no quotes when it stands alone and its parts are not all symbols.
static bool is_lone_symbol(const Names *declared, const char *text, size_t length) {
    if (declared == NULL || length > declared->longest || names_find(declared, text, length) == NO_INDEX)
        return false;
    for (size_t offset = 0, size = 0; offset < length; offset += size) {
        offset += unicode_space_length(text + offset, length - offset);
        size = unicode_token_length(text + offset, length - offset);
        if (size > 0 && names_find(declared, text + offset, size) == NO_INDEX)
            return true;
    }
    return false;
}

bool sample_builder_add_text(Context *context, SampleBuilder *builder, const char *text, size_t length,
                             Split split) {
    if (!normalize(context, builder, text, length))
        return false;
    const char *next = text_string(&builder->normalized);
    const char *end = next + builder->normalized.length;
    if (split == SPLIT_ALPHABET || split == SPLIT_SHOWN) {
        if (reads_quotes(context, builder->declared, next, end))
            return add_quoted_word(context, builder, next, end);
        if (is_lone_symbol(builder->declared, next, builder->normalized.length))
            return add_piece(context, builder, next, builder->normalized.length);
    }
    bool keeps_spaces = split == SPLIT_CHARS || (split == SPLIT_ALPHABET && builder->declared->has_space);
    if (split == SPLIT_ALPHABET && !keeps_spaces && has_inner_space(next, builder->normalized.length))
        split = SPLIT_SPACES;
    while (true) {
        next += keeps_spaces ? 0 : unicode_space_length(next, (size_t)(end - next));
        if (next == end)
            return true;
        size_t size = piece_length(builder, next, (size_t)(end - next), split);
        if (!add_piece(context, builder, next, size))
            return false;
        next += size;
    }
}

// Weights and labels take no memory until a row has one, and the rows before it are filled in then.
static bool add_weight(Context *context, SampleBuilder *builder, size_t row, Number weight) {
    if (builder->weights.count == 0 && number_is_exact(weight) && number_is_one(weight))
        return true;
    if (number_sign(weight) < 0 || !number_is_finite(weight))
        return fail(context, "a word's weight must be finite and not negative, but one is %s",
                    number_brief(weight).text);
    while (builder->weights.count < row)
        if (!vector_push(context, &builder->weights, number_integer(1)))
            return false;
    return vector_push(context, &builder->weights, number_copy(weight));
}

static bool add_label(Context *context, SampleBuilder *builder, size_t row, const char *label) {
    if (label == NULL)
        return builder->labels.count == 0 || vector_push(context, &builder->labels, NO_INDEX);
    if (builder->label_names == NULL)
        builder->label_names = names_create(context);
    uint32_t index =
        builder->label_names ? names_add(context, builder->label_names, label, strlen(label)) : NO_INDEX;
    while (builder->labels.count < row)
        if (!vector_push(context, &builder->labels, NO_INDEX))
            return false;
    return index != NO_INDEX && vector_push(context, &builder->labels, index);
}

static bool start_rows(Context *context, SampleBuilder *builder) {
    return builder->starts.count > 0 || vector_push(context, &builder->starts, 0);
}

bool sample_builder_end_row(Context *context, SampleBuilder *builder, Number weight, const char *label) {
    size_t row = sample_builder_row_count(builder);
    if (row >= INT32_MAX)
        return fail_limit(context, "a sample cannot have more than %d rows", INT32_MAX);
    return keep_going(context) && start_rows(context, builder) && add_weight(context, builder, row, weight) &&
           add_label(context, builder, row, label) &&
           vector_push(context, &builder->starts, builder->symbols.count);
}

bool sample_builder_add_row(Context *context, SampleBuilder *builder, Word word, Number weight,
                            const char *label) {
    return index_vector_append(context, &builder->symbols, word.symbols, word.length) &&
           sample_builder_end_row(context, builder, weight, label);
}

static Names *final_alphabet(Context *context, SampleBuilder *builder) {
    if (builder->declared)
        return names_retain(builder->extended ? builder->extended : builder->declared);
    if (builder->extended == NULL)
        return names_create(context);
    SCOPED(Names) *sorted = names_sorted(context, builder->extended);
    SCOPED_MEMORY Symbol *mapping = sorted ? names_mapping(context, builder->extended, sorted) : NULL;
    if (mapping == NULL)
        return NULL;
    for (size_t i = 0; i < builder->symbols.count; i++)
        builder->symbols.items[i] = mapping[builder->symbols.items[i]];
    return TAKE(sorted);
}

Sample *sample_builder_finish(Context *context, SampleBuilder *builder) {
    SCOPED(Names) *alphabet = final_alphabet(context, builder);
    if (alphabet == NULL || !start_rows(context, builder) ||
        (builder->symbols.items == NULL && !vector_reserve(context, &builder->symbols, 1)))
        return NULL;
    Sample *sample = ALLOCATE(context, 1, Sample);
    if (sample == NULL)
        return NULL;
    sample->references = 1;
    sample->alphabet = TAKE(alphabet);
    sample->count = sample_builder_row_count(builder);
    sample->starts = TAKE(builder->starts.items);
    sample->symbols = TAKE(builder->symbols.items);
    sample->weights = TAKE(builder->weights.items);
    sample->label_names = TAKE(builder->label_names);
    sample->labels = TAKE(builder->labels.items);
    builder->weights.count = 0;
    return sample;
}
