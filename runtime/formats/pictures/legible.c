#include "runtime/formats/pictures/legible.h"

#include <stdio.h>
#include <string.h>

#include "runtime/base/unicode.h"

enum { MAX_EXACT_LENGTH = 9, MAX_EXACT_BITS = 256, DIGITS = 3, MAX_DIGITS = 8 };

// XML cannot hold U+FFFE and U+FFFF, and Pango breaks lines at U+2028 and U+2029.
static bool is_unprintable(int32_t code_point) {
    return code_point < ' ' || (code_point >= 0x7f && code_point < 0xa0) || (code_point | 1) == 0x2029 ||
           (code_point | 1) == 0xffff;
}

static void append_spelled(Text *out, const char *text, size_t length) {
    for (size_t at = 0; at < length;) {
        int32_t code_point = 0;
        at += unicode_decode(text + at, length - at, &code_point);
        if (code_point == '\n' || code_point == '\t')
            text_append(out, code_point == '\n' ? "\\n" : "\\t");
        else if (is_unprintable(code_point))
            text_printf(out, "\\u{%x}", (unsigned)code_point);
        else
            unicode_append(out, code_point);
    }
}

void append_legible_name(Text *out, const char *name, size_t columns) {
    size_t length = strlen(name);
    const char *quote = length == 0 || name[0] == ' ' || name[length - 1] == ' ' ? "\"" : "";
    size_t shown = 0;
    for (size_t width = 0; shown < length && width < columns;) {
        size_t size = unicode_grapheme_length(name + shown, length - shown);
        width += unicode_width(name + shown, size) > 1 ? 2 : 1;
        shown += size;
    }
    text_append(out, quote);
    append_spelled(out, name, shown);
    text_printf(out, "%s%s", shown < length ? "…" : "", quote);
}

static BriefNumber rounded(Number number) {
    const char *mark = number_is_exact(number) ? ROUNDED_MARK : "";
    double narrow = number_to_double(number);
    BriefNumber brief;
    if (!isnormal(narrow) && !number_is_zero(number) && number_is_finite(number)) {
        SCOPED_NUMBER Number size = number_abs(number);
        double power = number_log(size) / M_LN10;
        (void)snprintf(brief.text, sizeof brief.text, "%s%.3ge%.0f", mark,
                       number_sign(number) * pow(10, power - floor(power)), floor(power));
        return brief;
    }
    for (int digits = fabs(narrow) >= 999 && fabs(narrow) < 1e6 ? 6 : DIGITS;; digits++) {
        (void)snprintf(brief.text, sizeof brief.text, "%s%.*g", mark, digits, narrow);
        if (digits == MAX_DIGITS || strcmp(brief.text + strlen(mark), "1") != 0)
            return brief;
    }
}

// Whether the text is short, and just that number.
static bool is_legible_form(BriefNumber brief, Number number) {
    SCOPED_NUMBER Number read = {0};
    return strlen(brief.text) <= MAX_EXACT_LENGTH && number_parse(brief.text, strlen(brief.text), &read) &&
           number_equal(read, number);
}

BriefNumber legible_number(Number number) {
    if (!number_is_exact(number) || number_bits(number) > MAX_EXACT_BITS)
        return rounded(number);
    BriefNumber brief = number_brief(number);
    if (brief.text[0] == '\0')
        alarm_raise(ALARM_MEMORY);
    return is_legible_form(brief, number) ? brief : rounded(number);
}

BriefNumber legible_fraction(Number number) {
    SCOPED(Text) fraction = {0};
    BriefNumber brief = {""};
    if (number_is_exact(number) && number_bits(number) <= MAX_EXACT_BITS)
        number_append(&fraction, number, STYLE_FRACTION);
    (void)snprintf(brief.text, sizeof brief.text, "%s", text_string(&fraction));
    return is_legible_form(brief, number) ? brief : legible_number(number);
}
