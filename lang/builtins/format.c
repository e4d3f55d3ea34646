#include "lang/builtins/format.h"

#include <ctype.h>
#include <stdlib.h>

#include "lang/show/show.h"
#include "lang/syntax/spelling.h"
#include "runtime/base/number_text.h"
#include "runtime/base/rational.h"
#include "runtime/base/unicode.h"

enum { LARGEST_FIELD = 1000000, DEFAULT_PRECISION = 6, LONGEST_SHOWN = 60 };

// {position:[[fill]align][+][0][width][,][.precision][type]}
typedef struct {
    long position, width, precision; // -1 where not given.
    char fill[8];
    char align, type;
    bool has_plus, has_zeros, has_commas;
} Field;

static Number times_power_of_ten(Number number, int64_t exponent) {
    SCOPED_NUMBER Number scale = number_power(number_integer(10), exponent);
    return number_multiply(number, scale);
}

static Number nearest_whole(Number exact) {
    SCOPED_NUMBER Number raised = number_add(exact, number_ratio(1, 2));
    Number whole = number_floor(raised);
    SCOPED_NUMBER Number half = number_divide(whole, number_integer(2));
    if (number_equal(whole, raised) && !number_is_integer(half))
        number_increase(&whole, number_integer(-1));
    return whole;
}

// The digits of the number times 10^digits, rounded.
static Number scaled_digits(Number number, int64_t digits) {
    SCOPED_NUMBER Number exact = number_true_value(number);
    SCOPED_NUMBER Number scaled = times_power_of_ten(exact, digits);
    return nearest_whole(scaled);
}

Number round_to_digits(Number number, int64_t digits) {
    SCOPED_NUMBER Number whole = scaled_digits(number, digits);
    return times_power_of_ten(whole, -digits);
}

static void append_fixed(Text *out, Number size, int64_t precision, bool has_commas) {
    SCOPED_NUMBER Number whole = scaled_digits(size, precision);
    SCOPED(Text) digits = {0};
    number_append(&digits, whole, STYLE_FRACTION);
    out->failed |= digits.failed;
    int64_t length = (int64_t)digits.length;
    for (int64_t place = length > precision ? length : precision + 1; place > 0; place--) {
        text_append_bytes(out, place > length ? "0" : digits.bytes + length - place, 1);
        if (place - 1 == precision && precision > 0)
            text_append_char(out, '.');
        else if (has_commas && place - 1 > precision && (place - 1 - precision) % 3 == 0)
            text_append_char(out, ',');
    }
}

// The power of ten of the first digit, once the number is rounded to `precision` more.
static int64_t leading_exponent(Number size, int64_t precision) {
    if (number_is_zero(size))
        return 0;
    int64_t exponent = (int64_t)floor(number_log(size) / M_LN10) - 1;
    SCOPED_NUMBER Number limit = number_power(number_integer(10), precision + 1);
    for (; alarm_current() == ALARM_NONE; exponent++) {
        SCOPED_NUMBER Number digits = scaled_digits(size, precision - exponent);
        if (number_compare(digits, limit) < 0)
            break;
    }
    return exponent;
}

static void drop_trailing_zeros(Text *out) {
    const char *text = text_string(out);
    if (!strchr(text, '.'))
        return;
    size_t length = out->length;
    while (text[length - 1] == '0')
        length--;
    text_truncate(out, text[length - 1] == '.' ? length - 1 : length);
}

static void append_significant(Text *out, Number size, int64_t precision, const Field *field) {
    bool is_general = field->type != 'e';
    precision -= is_general && precision > 0;
    int64_t exponent = leading_exponent(size, precision);
    bool is_plain = is_general && exponent >= -4 && exponent <= precision;
    SCOPED_NUMBER Number shown = times_power_of_ten(size, is_plain ? 0 : -exponent);
    append_fixed(out, shown, is_plain ? precision - exponent : precision, field->has_commas);
    if (is_general)
        drop_trailing_zeros(out);
    if (!is_plain)
        text_printf(out, "e%+03lld", (long long)exponent);
}

static void append_size(Text *out, Number number, const Field *field) {
    SCOPED_NUMBER Number size = number_abs(number);
    SCOPED_NUMBER Number exact = number_true_value(size);
    int64_t precision = field->precision < 0 ? DEFAULT_PRECISION : field->precision;
    bool is_free = field->precision < 0 && (!field->type || field->type == 's');
    if (field->type == '%')
        number_scale(&exact, number_integer(100));
    if (!number_is_finite(number) || (is_free && !(field->has_commas && number_is_integer(number))))
        number_append(out, size, STYLE_SHOWN);
    else if (is_free || field->type == 'd')
        append_fixed(out, exact, 0, field->has_commas);
    else if (field->type == 'f' || field->type == '%')
        append_fixed(out, exact, precision, field->has_commas);
    else
        append_significant(out, exact, precision, field);
    text_append(out, field->type == '%' ? "%" : "");
}

static bool write_number(Context *context, Text *out, Number number, const Field *field) {
    if (field->type == 'd' && !number_is_integer(number))
        return fail(context, "{:d} needs a whole number, not %s", number_brief(number).text) ||
               hint(context, "{:.0f} rounds");
    SCOPED(Text) size = {0};
    append_size(&size, number, field);
    if (number_sign(number) < 0 || field->has_plus)
        text_append_char(out, number_sign(number) < 0 ? '-' : '+');
    if (field->has_zeros && !field->align && field->width > (long)(out->length + size.length))
        text_append_repeated(out, '0', (size_t)field->width - out->length - size.length);
    text_append(out, text_string(&size));
    return keep_going(context) && text_check(context, &size);
}

static bool write_other(Context *context, Text *out, Value value, const Field *field) {
    if (field->type && field->type != 's')
        return fail(context, "{:%c} needs a number, not %s", field->type, type_phrase(value).text);
    if (!show_value(context, out, value, SHOW_PRINTED))
        return false;
    size_t end = 0;
    for (long kept = 0; kept < field->precision && end < out->length; kept++)
        end += unicode_grapheme_length(out->bytes + end, out->length - end);
    if (field->precision >= 0)
        text_truncate(out, end);
    return true;
}

static void append_fill(Text *out, const Field *field, size_t count) {
    for (size_t i = 0; i < count; i++)
        text_append(out, field->fill);
}

static bool append_field(Context *context, Text *out, Value value, const Field *field) {
    SCOPED(Text) text = {0};
    bool written = is_number(value) ? write_number(context, &text, value_number(value), field)
                                    : write_other(context, &text, value, field);
    if (!written || !text_check(context, &text))
        return false;
    long width = (long)unicode_width(text_string(&text), text.length);
    size_t padding = field->width > width ? (size_t)(field->width - width) : 0;
    bool to_right = field->align ? field->align == '>' : is_number(value);
    size_t before = field->align == '^' ? padding / 2 : padding * to_right;
    append_fill(out, field, before);
    text_append(out, text_string(&text));
    append_fill(out, field, padding - before);
    return true;
}

static long read_digits(const char **text) {
    if (!isdigit((unsigned char)**text))
        return -1;
    char *end = NULL;
    long number = strtol(*text, &end, 10);
    *text = end;
    return number;
}

static bool read_one_of(const char **text, const char *characters) {
    bool found = **text && strchr(characters, **text);
    *text += found;
    return found;
}

static void read_layout(const char **text, Field *field) {
    size_t fill = **text && **text != '}' ? character_length(*text) : 0;
    if (fill > 0 && (*text)[fill] && strchr("<>^", (*text)[fill])) {
        memcpy(field->fill, *text, fill);
        *text += fill;
    }
    if (read_one_of(text, "<>^"))
        field->align = (*text)[-1];
    field->has_plus = read_one_of(text, "+");
    field->has_zeros = read_one_of(text, "0");
    field->width = read_digits(text);
    field->has_commas = read_one_of(text, ",");
    if (read_one_of(text, "."))
        field->precision = read_digits(text);
    if (read_one_of(text, "feg%ds"))
        field->type = (*text)[-1];
}

// `*text` is at the opening brace, and ends after the closing one.
static bool read_field(Context *context, const char **text, Field *field) {
    const char *start = (*text)++;
    *field = (Field){.position = read_digits(text), .width = -1, .precision = -1, .fill = " "};
    if (read_one_of(text, ":"))
        read_layout(text, field);
    if (!read_one_of(text, "}")) {
        size_t length = strnlen(start, LONGEST_SHOWN);
        const char *closing = memchr(start, '}', length);
        length = closing ? (size_t)(closing + 1 - start) : unicode_valid_length(start, length);
        fail(context, "the pattern's field %.*s cannot be read", (int)length, start);
        return hint(context, "fields look like {}, {0}, {:.3f} or {:>8}, and {{ is a brace");
    }
    return (field->width <= LARGEST_FIELD && field->precision <= LARGEST_FIELD) ||
           fail_limit(context, "a width or precision cannot be more than %d", LARGEST_FIELD);
}

bool append_formatted(Context *context, Text *out, const char *pattern, const List *values) {
    size_t next = 0;
    bool by_position = false;
    while (*pattern) {
        if (!keep_going(context) || !text_check(context, out))
            return false;
        if (*pattern != '{' || pattern[1] == '{') {
            text_append_char(out, *pattern);
            pattern += strchr("{}", *pattern) && pattern[1] == *pattern ? 2 : 1;
            continue;
        }
        Field field;
        if (!read_field(context, &pattern, &field))
            return false;
        by_position |= field.position >= 0;
        size_t index = field.position >= 0 ? (size_t)field.position : next++;
        if (index >= values->count)
            return fail(context, "the pattern has more fields than the %zu value%s given", values->count,
                        plural(values->count));
        if (!append_field(context, out, values->items[index], &field))
            return false;
    }
    return by_position || next == values->count ||
           fail(context, "the pattern has %zu field%s for %zu value%s", next, plural(next), values->count,
                plural(values->count)) ||
           hint(context, "each value needs a {} to stand in");
}
