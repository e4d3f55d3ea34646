#include "runtime/formats/rows/speller.h"

#include "runtime/base/unicode.h"
#include "runtime/formats/format.h"
#include "runtime/formats/rows/row_options.h"

void speller_clear(Speller *speller) {
    text_clear(&speller->word);
}

static Slice symbol_text(const Sample *sample, Symbol symbol) {
    return (Slice){names_text(sample->alphabet, symbol), names_length(sample->alphabet, symbol)};
}

// A combining mark is one character alone, but joins the symbol before it.
static bool stays_apart(Slice text) {
    SCOPED(Text) pair = {0};
    text_append_slice(&pair, text);
    text_append_slice(&pair, text);
    int32_t first = 0;
    unicode_decode(text.text, text.length, &first);
    return !pair.failed && unicode_grapheme_length(pair.bytes, pair.length) == text.length &&
           (first < 0x300 || unicode_is_letter(first));
}

static bool has_long_word(const Sample *sample) {
    for (size_t row = 0; row < sample->count; row++)
        if (sample_word(sample, row).length > 1)
            return true;
    return false;
}

static bool fail_for_space(Context *context, Slice symbol) {
    fail(context, "the symbol %s cannot be written, since spaces must separate the symbols",
         slice_brief(symbol).text);
    return hint_json(context);
}

bool speller_start(Context *context, Speller *speller) {
    const Sample *sample = speller->sample;
    SCOPED_MEMORY bool *used = ALLOCATE(context, names_count(sample->alphabet), bool);
    if (used == NULL)
        return false;
    for (size_t i = 0; i < sample_symbol_count(sample); i++)
        used[sample->symbols[i]] = true;
    Slice with_space = {0};
    bool has_long_symbol = false;
    for (Symbol symbol = 0; symbol < names_count(sample->alphabet); symbol++) {
        Slice text = symbol_text(sample, symbol);
        if (used[symbol] && unicode_token_length(text.text, text.length) < text.length)
            with_space = text;
        has_long_symbol |= used[symbol] && unicode_grapheme_length(text.text, text.length) < text.length;
        speller->spaced |= used[symbol] && !stays_apart(text);
    }
    if (with_space.length > 0 && has_long_symbol)
        return fail_for_space(context, with_space);
    speller->spaced &= with_space.length == 0;
    if (with_space.length > 0)
        speller->split = "chars";
    else if (has_long_symbol && !has_long_word(sample))
        speller->split = "spaces";
    return true;
}

bool speller_spell(Context *context, Speller *speller, size_t row) {
    Word word = sample_word(speller->sample, row);
    text_truncate(&speller->word, 0);
    for (size_t i = 0; i < word.length; i++) {
        if (i > 0 && speller->spaced)
            text_append_char(&speller->word, ' ');
        text_append_slice(&speller->word, symbol_text(speller->sample, word.symbols[i]));
    }
    if (slice_is(slice_of_text(&speller->word), EMPTY_WORD_NAME)) {
        fail(context, "the word \"" EMPTY_WORD_NAME "\" would be read back as the empty word");
        return hint_json(context);
    }
    if (word.length == 0)
        text_append(&speller->word, EMPTY_WORD_NAME);
    return text_check(context, &speller->word);
}

void speller_finish(Context *context, const Speller *speller) {
    if (speller->split)
        warn(context, "to get these symbols back, load the file with split: \"%s\"", speller->split);
}
