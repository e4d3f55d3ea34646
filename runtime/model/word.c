#include "runtime/model/word.h"

#include <stdio.h>
#include <string.h>

#include "runtime/base/unicode.h"
#include "runtime/model/word_text.h"

const char *symbol_name(const Names *alphabet, Symbol symbol) {
    if (symbol == END_OF_WORD)
        return END_OF_WORD_NAME;
    return symbol == EPSILON ? "ε" : names_text(alphabet, symbol);
}

bool check_symbol_text(Context *context, const char *text, size_t length) {
    if (length == 0)
        return fail(context, "a symbol cannot be empty");
    if (memchr(text, '\0', length))
        return fail(context, "a symbol cannot hold a zero byte");
    if (length != strlen(END_OF_WORD_NAME) || memcmp(text, END_OF_WORD_NAME, length) != 0)
        return true;
    fail(context, "\"%s\" names stopping, and cannot be a symbol", END_OF_WORD_NAME);
    return hint(context, "every word ends by itself, so leave it out");
}

void word_append(Text *text, const Names *alphabet, Word word) {
    word_show_in_style(text, alphabet, word, alphabet->has_long_names ? WORD_SPACED : WORD_JOINED);
}

BriefWord word_brief(const Names *alphabet, Word word) {
    enum { MAX_SYMBOLS = 40, MAX_BYTES = 140 };
    SCOPED(Text) text = {0};
    word_show(&text, alphabet, (Word){word.symbols, word.length < MAX_SYMBOLS ? word.length : MAX_SYMBOLS});
    size_t shown =
        unicode_valid_length(text_string(&text), text.length < MAX_BYTES ? text.length : MAX_BYTES);
    bool cut = shown < text.length || word.length > MAX_SYMBOLS;
    BriefWord brief;
    snprintf(brief.text, sizeof brief.text, "\"%.*s%s\"", (int)shown, text_string(&text), cut ? "..." : "");
    return brief;
}
