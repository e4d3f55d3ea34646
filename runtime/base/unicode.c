#include "runtime/base/unicode.h"

#include <stdlib.h>
#include <string.h>

#include <utf8proc.h>

enum { REPLACEMENT_CHARACTER = 0xFFFD, TIE_ABOVE = 0x361, TIE_BELOW = 0x35C };
enum { PRIMARY_STRESS = 0x2C8, SECONDARY_STRESS = 0x2CC, RHOTIC_HOOK = 0x2DE };

static bool is_ascii(char byte) {
    return (unsigned char)byte < 0x80;
}

static utf8proc_ssize_t iterate(const char *text, size_t length, int32_t *code_point) {
    return utf8proc_iterate((const uint8_t *)text, (utf8proc_ssize_t)length, code_point);
}

size_t unicode_valid_length(const char *text, size_t length) {
    size_t offset = 0;
    while (offset < length) {
        int32_t code_point = 0;
        utf8proc_ssize_t step =
            is_ascii(text[offset]) ? 1 : iterate(text + offset, length - offset, &code_point);
        if (step <= 0)
            break;
        offset += (size_t)step;
    }
    return offset;
}

size_t unicode_decode(const char *text, size_t length, int32_t *code_point) {
    if (length > 0 && is_ascii(text[0])) {
        *code_point = (unsigned char)text[0];
        return 1;
    }
    utf8proc_ssize_t step = iterate(text, length, code_point);
    if (step > 0)
        return (size_t)step;
    *code_point = REPLACEMENT_CHARACTER;
    return length > 0;
}

void unicode_append(Text *text, int32_t code_point) {
    uint8_t bytes[4];
    text_append_bytes(text, (const char *)bytes, (size_t)utf8proc_encode_char(code_point, bytes));
}

// No code point below U+0300, where the combining marks start, is changed by NFC.
static bool is_surely_normal(const char *text, size_t length) {
    for (size_t i = 0; i < length; i++)
        if ((unsigned char)text[i] >= 0xCC)
            return false;
    return unicode_valid_length(text, length) == length;
}

// utf8proc puts a run of marks in order in quadratic time, and cannot be interrupted.
static bool check_marks(Context *context, const char *text, size_t length) {
    enum { MAX_MARKS = 200 };
    for (size_t offset = 0, run = 0; offset < length;) {
        int32_t code_point = 0;
        offset += unicode_decode(text + offset, length - offset, &code_point);
        utf8proc_category_t category = utf8proc_category(code_point);
        run = category >= UTF8PROC_CATEGORY_MN && category <= UTF8PROC_CATEGORY_ME ? run + 1 : 0;
        if (run > MAX_MARKS)
            return fail_limit(context, "a character has more than %d combining marks", MAX_MARKS);
    }
    return true;
}

static utf8proc_ssize_t map_text(const char *text, size_t length, uint8_t **mapped, unsigned options) {
    return utf8proc_map((const uint8_t *)text, (utf8proc_ssize_t)length, mapped, (utf8proc_option_t)options);
}

static bool append_composed(Context *context, Text *out, const char *text, size_t length) {
    uint8_t *normal = NULL;
    utf8proc_ssize_t size = map_text(text, length, &normal, UTF8PROC_STABLE | UTF8PROC_COMPOSE);
    if (size < 0)
        return size == UTF8PROC_ERROR_NOMEM ? fail_out_of_memory(context)
                                            : fail(context, "the text is not valid UTF-8");
    text_append_bytes(out, (const char *)normal, (size_t)size);
    free(normal);
    return text_check(context, out);
}

// utf8proc drops the vowel U+11A7 after a Hangul syllable, taking it for an empty final consonant. It
// composes with nothing, so the text can be cut before it.
static size_t safe_piece_length(const char *text, size_t length) {
    static const char vowel[] = "\u11A7";
    size_t size = sizeof vowel - 1;
    for (size_t i = 1; i + size <= length; i++)
        if (memcmp(text + i, vowel, size) == 0)
            return i;
    return length;
}

bool unicode_append_normalized(Context *context, Text *out, const char *text, size_t length) {
    if (is_surely_normal(text, length)) {
        text_append_bytes(out, text, length);
        return text_check(context, out);
    }
    if (!check_marks(context, text, length))
        return false;
    for (size_t offset = 0; offset < length;) {
        size_t piece = safe_piece_length(text + offset, length - offset);
        if (!append_composed(context, out, text + offset, piece))
            return false;
        offset += piece;
    }
    return true;
}

bool unicode_append_in_case(Context *context, Text *out, const char *text, size_t length, bool to_upper) {
    enum { DOTTED_CAPITAL_I = 0x130, CAPITAL_SIGMA = 0x3A3, FINAL_SIGMA = 0x3C2, MAX_LETTERS = 4 };
    bool follows_letter = false;
    for (size_t offset = 0; offset < length && keep_going(context);) {
        int32_t letter = 0;
        int32_t next = 0;
        offset += unicode_decode(text + offset, length - offset, &letter);
        if (letter == CAPITAL_SIGMA && offset < length)
            unicode_decode(text + offset, length - offset, &next);
        // utf8proc maps one letter to one, and only its case folding knows those that become several.
        int32_t letters[MAX_LETTERS] = {0};
        utf8proc_ssize_t count =
            utf8proc_decompose_char(letter, letters, MAX_LETTERS, UTF8PROC_CASEFOLD, NULL);
        if (count < 2 ||
            (to_upper ? utf8proc_category(letter) == UTF8PROC_CATEGORY_LU : letter != DOTTED_CAPITAL_I)) {
            bool is_final = letter == CAPITAL_SIGMA && follows_letter && !unicode_is_letter(next);
            letters[0] = is_final ? FINAL_SIGMA : letter;
            count = 1;
        }
        for (utf8proc_ssize_t i = 0; i < count; i++)
            unicode_append(out, to_upper ? utf8proc_toupper(letters[i]) : utf8proc_tolower(letters[i]));
        follows_letter = unicode_is_letter(letter);
    }
    return keep_going(context) && text_check(context, out);
}

bool unicode_is_space(int32_t code_point) {
    if (code_point < 0x80)
        return code_point == ' ' || (code_point >= '\t' && code_point <= '\r');
    utf8proc_category_t category = utf8proc_category(code_point);
    return category >= UTF8PROC_CATEGORY_ZS && category <= UTF8PROC_CATEGORY_ZP;
}

bool unicode_is_letter(int32_t code_point) {
    utf8proc_category_t category = utf8proc_category(code_point);
    return category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_LO;
}

static size_t run_length(const char *text, size_t length, bool of_spaces) {
    size_t offset = 0;
    while (offset < length) {
        int32_t code_point = 0;
        size_t step = unicode_decode(text + offset, length - offset, &code_point);
        if (unicode_is_space(code_point) != of_spaces)
            break;
        offset += step;
    }
    return offset;
}

size_t unicode_space_length(const char *text, size_t length) {
    return run_length(text, length, true);
}

size_t unicode_token_length(const char *text, size_t length) {
    return run_length(text, length, false);
}

size_t unicode_grapheme_length(const char *text, size_t length) {
    if (length < 2 || (is_ascii(text[0]) && is_ascii(text[1])))
        return length > 0;
    int32_t previous = 0;
    int32_t state = 0;
    size_t offset = unicode_decode(text, length, &previous);
    while (offset < length) {
        int32_t next = 0;
        size_t step = unicode_decode(text + offset, length - offset, &next);
        if (utf8proc_grapheme_break_stateful(previous, next, &state))
            break;
        previous = next;
        offset += step;
    }
    return offset;
}

bool unicode_ends_in_tie(const char *text, size_t length) {
    int32_t last = 0;
    if (length >= 2)
        unicode_decode(text + length - 2, 2, &last);
    return last == TIE_ABOVE || last == TIE_BELOW;
}

// Stress marks are modifier letters to Unicode, but they belong to the next syllable, not to a segment.
static bool is_modifier(int32_t code_point) {
    if (code_point == PRIMARY_STRESS || code_point == SECONDARY_STRESS)
        return false;
    return code_point == RHOTIC_HOOK || utf8proc_category(code_point) == UTF8PROC_CATEGORY_LM;
}

static int32_t first_code_point(const char *text, size_t length) {
    int32_t code_point = 0;
    if (length > 0)
        unicode_decode(text, length, &code_point);
    return code_point;
}

// Its marks aside.
static bool is_among(int32_t code_point, const char *characters) {
    int32_t parts[4] = {0};
    int boundary = 0;
    utf8proc_decompose_char(code_point, parts, COUNT_OF(parts), UTF8PROC_DECOMPOSE, &boundary);
    char bytes[5] = {0};
    utf8proc_encode_char(parts[0], (uint8_t *)bytes);
    return bytes[0] != '\0' && strstr(characters, bytes) != NULL;
}

// Chao's tone letters, their dotted and left-stem forms, and his numerals.
static bool is_tone(int32_t code_point) {
    enum { FIRST_VARIANT = 0xA708, LAST_VARIANT = 0xA716 };
    return code_point >= 0x80 && (is_among(code_point, "˥˦˧˨˩⁰¹²³⁴⁵") ||
                                  (code_point >= FIRST_VARIANT && code_point <= LAST_VARIANT));
}

static bool is_base_letter(int32_t code_point) {
    return unicode_is_letter(code_point) && utf8proc_category(code_point) != UTF8PROC_CATEGORY_LM;
}

// The length of a raised nasal at the start, if it belongs to the letter after it; else 0. Between a letter
// and a vowel it is that letter's nasal release, as in dⁿa. A doubly articulated stop may have two.
static size_t prenasal_length(const char *text, size_t length, bool follows_letter) {
    size_t offset = 0;
    int32_t next = first_code_point(text, length);
    for (int marks = 0; marks < 2 && next >= 0x80 && is_among(next, "ᵐᶬⁿᶯᶮᵑᶰ"); marks++) {
        offset += unicode_grapheme_length(text + offset, length - offset);
        next = first_code_point(text + offset, length - offset);
    }
    if (offset == 0 || !is_base_letter(next))
        return 0;
    return follows_letter && is_among(next, "aeiouyæøœɐɑɒɔɘəɚɛɜɝɞɤɨɪɯɵɶʉʊʌʏᵻᵿɿʅAEIOU") ? 0 : offset;
}

size_t unicode_segment_length(const char *text, size_t length) {
    size_t offset = prenasal_length(text, length, false);
    int32_t base = first_code_point(text + offset, length - offset);
    offset += unicode_grapheme_length(text + offset, length - offset);
    while (offset < length) {
        int32_t next = first_code_point(text + offset, length - offset);
        bool joins =
            unicode_ends_in_tie(text, offset) || (is_tone(next) && is_tone(base)) ||
            (is_modifier(next) && prenasal_length(text + offset, length - offset, is_base_letter(base)) == 0);
        if (unicode_is_space(next) || !joins)
            break;
        offset += unicode_grapheme_length(text + offset, length - offset);
    }
    return offset;
}

size_t unicode_width(const char *text, size_t length) {
    size_t width = 0;
    for (size_t offset = 0; offset < length;) {
        int32_t code_point = 0;
        offset += unicode_decode(text + offset, length - offset, &code_point);
        width += (size_t)utf8proc_charwidth(code_point);
    }
    return width;
}

// The plain character that a phonetic, Greek, Cyrillic or typographic one is taken for.
static int32_t plain_form(int32_t code_point, void *unused) {
    static const int32_t pairs[][2] = {
        {0x261, 'g'},   {0x251, 'a'},   {0x2D0, ':'},   {0x2BC, '\''},  {0x2019, '\''},  {0x2018, '\''},
        {0x2C8, '\''},  {0x1C3, '!'},   {0x294, '?'},   {0x2212, '-'},  {0x2013, '-'},   {0x3BF, 'o'},
        {0x430, 'a'},   {0x435, 'e'},   {0x43E, 'o'},   {0x440, 'p'},   {0x441, 'c'},    {0x445, 'x'},
        {0x3B5, 0x25B}, {0x1DD, 0x259}, {0x4D9, 0x259}, {0x3B3, 0x263}, {0x222B, 0x283},
    };
    (void)unused;
    for (size_t i = 0; i < COUNT_OF(pairs); i++)
        if (pairs[i][0] == code_point)
            return pairs[i][1];
    return code_point;
}

static char *skeleton(const char *text) {
    unsigned options = UTF8PROC_NULLTERM | UTF8PROC_DECOMPOSE | UTF8PROC_COMPAT | UTF8PROC_CASEFOLD |
                       UTF8PROC_STRIPMARK | UTF8PROC_IGNORE;
    uint8_t *mapped = NULL;
    utf8proc_map_custom((const uint8_t *)text, 0, &mapped, (utf8proc_option_t)options, plain_form, NULL);
    return (char *)mapped;
}

bool unicode_look_alike(const char *a, const char *b) {
    char *first = skeleton(a);
    char *second = skeleton(b);
    bool alike = first && second && strcmp(first, second) == 0;
    free(first);
    free(second);
    return alike;
}
