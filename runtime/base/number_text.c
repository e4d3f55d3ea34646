#include "runtime/base/number_text.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "runtime/base/rational.h"

enum { SHOWN_DIGITS = 12, MAX_LEADING_ZEROS = 5, SMALL_DIGITS = 18, FLOAT_TEXT_SIZE = 64 };
enum { LARGEST_EXACT_EXPONENT = 1000 };

static void append_integer(Text *text, mpz_srcptr integer) {
    char *end = text_reserve(text, mpz_sizeinbase(integer, 10) + 1);
    if (end)
        text->length += strlen(mpz_get_str(end, 10, integer));
}

// Finds digits and places with |value| = digits / 10^places, if there are few enough digits.
static bool find_short_decimal(mpq_srcptr value, uint64_t *digits, size_t *places) {
    if (mpz_sizeinbase(mpq_numref(value), 10) > SHOWN_DIGITS + 1)
        return false;
    mpz_t rest;
    mpz_t five;
    mpz_init(rest);
    mpz_init_set_ui(five, 5);
    size_t fives = mpz_remove(rest, mpq_denref(value), five);
    size_t twos = mpz_scan1(rest, 0);
    bool terminates = mpz_popcount(rest) == 1;
    mpz_clears(rest, five, NULL);

    *places = twos > fives ? twos : fives;
    double scaled = (double)integer_low_bits(mpq_numref(value)) * pow(2, (double)(*places - twos)) *
                    pow(5, (double)(*places - fives));
    if (!terminates || scaled >= 1e12)
        return false;
    *digits = (uint64_t)scaled;
    return true;
}

static void append_decimal(Text *text, uint64_t value, size_t places) {
    char digits[SMALL_DIGITS + 4];
    size_t count = (size_t)snprintf(digits, sizeof digits, "%" PRIu64, value);
    if (count > places)
        text_printf(text, "%.*s.%s", (int)(count - places), digits, digits + count - places);
    else if (places - count <= MAX_LEADING_ZEROS)
        text_printf(text, "0.%.*s%s", (int)(places - count), "00000", digits);
    else
        text_printf(text, "%c%s%se-%zu", digits[0], count > 1 ? "." : "", digits + 1, places - count + 1);
}

static void append_exact(Text *text, Number number, NumberStyle style) {
    RationalView view;
    mpq_srcptr value = rational_view(&view, number);
    bool whole = number_is_integer(number);
    uint64_t digits = 0;
    size_t places = 0;
    if (!whole && style != STYLE_FRACTION && find_short_decimal(value, &digits, &places)) {
        text_append(text, mpq_sgn(value) < 0 ? "-" : "");
        append_decimal(text, digits, places);
        return;
    }
    append_integer(text, mpq_numref(value));
    if (!whole) {
        text_append_char(text, '/');
        append_integer(text, mpq_denref(value));
    }
}

static void format_float(char *buffer, Number number, int digits) {
    if (number_is_double(number)) {
        snprintf(buffer, FLOAT_TEXT_SIZE, "%.*g", digits, number.mantissa);
        return;
    }
    int64_t exponent = 0;
    mpf_t value;
    mpf_init_set_d(value, float_split(number, &exponent));
    if (exponent >= 0)
        mpf_mul_2exp(value, value, (mp_bitcnt_t)exponent);
    else
        mpf_div_2exp(value, value, (mp_bitcnt_t)-exponent);
    gmp_snprintf(buffer, FLOAT_TEXT_SIZE, "%.*Fg", digits, value);
    mpf_clear(value);
}

// Fifteen digits give every shorter form too, since %g drops trailing zeros, and seventeen always do.
static void format_shortest(char *buffer, Number number) {
    for (int digits = DBL_DIG; digits <= DBL_DECIMAL_DIG; digits++) {
        format_float(buffer, number, digits);
        Number read = {0};
        if (digits < DBL_DECIMAL_DIG && number_parse_float(buffer, strlen(buffer), &read) &&
            number_equal(read, number))
            return;
    }
}

Number number_to_exact(Number number) {
    if (number_is_exact(number))
        return number_copy(number);
    char buffer[FLOAT_TEXT_SIZE];
    format_shortest(buffer, number);
    Number exact = {0};
    number_parse(buffer, strlen(buffer), &exact);
    return exact;
}

void number_append(Text *text, Number number, NumberStyle style) {
    if (number_is_exact(number) || (style == STYLE_FRACTION && number_is_finite(number))) {
        SCOPED_NUMBER Number exact = number_to_exact(number);
        append_exact(text, exact, style);
        return;
    }
    char buffer[FLOAT_TEXT_SIZE];
    if (style == STYLE_FULL)
        format_shortest(buffer, number);
    else
        format_float(buffer, number, SHOWN_DIGITS);
    text_append(text, buffer);
}

void number_append_rounded(Text *text, Number number, int digits) {
    char buffer[FLOAT_TEXT_SIZE];
    format_float(buffer, number_to_float(number), digits);
    text_append(text, buffer);
}

BriefNumber number_brief(Number number) {
    enum { MAX_BITS = 120 };
    SCOPED(Text) text = {0};
    bool rounded = number_bits(number) > MAX_BITS;
    text_append(&text, rounded ? "about " : "");
    number_append(&text, rounded ? number_to_float(number) : number, STYLE_SHOWN);
    BriefNumber brief;
    snprintf(brief.text, sizeof brief.text, "%s", text_string(&text));
    return brief;
}

// A decimal as written: its digits, with perhaps a point among them, times 10^exponent.
typedef struct {
    const char *start, *end;
    size_t digit_count;
    int64_t exponent;
    bool negative;
} Decimal;

static const char *skip_sign(const char *next, const char *end, bool *negative) {
    *negative = next < end && *next == '-';
    return next < end && (*next == '-' || *next == '+') ? next + 1 : next;
}

static bool scan_exponent(const char *next, const char *end, int64_t *exponent) {
    bool negative = false;
    next = skip_sign(next, end, &negative);
    const char *first = next;
    int64_t size = 0;
    for (; next < end && isdigit((unsigned char)*next); next++)
        if (size < INT64_C(1) << 50)
            size = 10 * size + (*next - '0');
    *exponent += negative ? -size : size;
    return next == end && next > first;
}

static bool scan_decimal(const char *text, size_t length, Decimal *decimal) {
    const char *end = text + length;
    *decimal = (Decimal){0};
    const char *next = decimal->start = skip_sign(text, end, &decimal->negative);
    for (bool after_point = false; next < end; next++) {
        if (isdigit((unsigned char)*next)) {
            decimal->digit_count++;
            decimal->exponent -= after_point;
        } else if (*next == '.' && !after_point) {
            after_point = true;
        } else {
            break;
        }
    }
    decimal->end = next;
    if (decimal->digit_count == 0 || next == end)
        return decimal->digit_count > 0;
    return (*next == 'e' || *next == 'E') && scan_exponent(next + 1, end, &decimal->exponent);
}

static Number long_digits(const Decimal *decimal) {
    bool allowed = decimal->digit_count <= NUMBER_MAX_BITS / 3;
    SCOPED_MEMORY char *digits = allowed ? allocate(NULL, decimal->digit_count + 1, 1) : NULL;
    if (digits == NULL) {
        alarm_raise(allowed ? ALARM_MEMORY : ALARM_HUGE_NUMBER);
        return number_integer(1);
    }
    size_t count = 0;
    for (const char *next = decimal->start; next < decimal->end; next++)
        if (*next != '.')
            digits[count++] = *next;
    mpq_t value;
    mpq_init(value);
    mpz_set_str(mpq_numref(value), digits, 10);
    return number_from_rational(value);
}

static Number digits_of(const Decimal *decimal) {
    if (decimal->digit_count > SMALL_DIGITS)
        return long_digits(decimal);
    int64_t value = 0;
    for (const char *next = decimal->start; next < decimal->end; next++)
        if (*next != '.')
            value = 10 * value + (*next - '0');
    return number_integer(value);
}

static Number power_of_ten(int64_t exponent) {
    if (llabs(exponent) > SMALL_DIGITS)
        return number_power(number_integer(10), exponent);
    int64_t power = 1;
    for (int64_t i = 0; i < llabs(exponent); i++)
        power *= 10;
    return exponent < 0 ? number_ratio(1, power) : number_integer(power);
}

static Number decimal_value(const Decimal *decimal) {
    SCOPED_NUMBER Number value = digits_of(decimal);
    if (decimal->exponent != 0 && !number_is_zero(value)) {
        SCOPED_NUMBER Number power = power_of_ten(decimal->exponent);
        number_scale(&value, power);
    }
    return decimal->negative ? number_negate(value) : number_take(&value);
}

static bool parse_infinity(const char *text, size_t length, Number *number) {
    bool negative = false;
    const char *name = skip_sign(text, text + length, &negative);
    size_t rest = length - (size_t)(name - text);
    if ((rest != strlen("inf") && rest != strlen("infinity")) || strncasecmp(name, "infinity", rest) != 0)
        return false;
    *number = number_float(negative ? -INFINITY : INFINITY);
    return true;
}

static bool parse_fraction(const char *text, size_t length, Number *number) {
    const char *slash = memchr(text, '/', length);
    Decimal top;
    Decimal bottom;
    if (slash == NULL || !scan_decimal(text, (size_t)(slash - text), &top) ||
        !scan_decimal(slash + 1, (size_t)(text + length - slash - 1), &bottom))
        return false;
    SCOPED_NUMBER Number numerator = decimal_value(&top);
    SCOPED_NUMBER Number denominator = decimal_value(&bottom);
    if (number_is_zero(denominator))
        return false;
    *number = number_divide(numerator, denominator);
    return true;
}

bool number_parse(const char *text, size_t length, Number *number) {
    Decimal decimal;
    if (!scan_decimal(text, length, &decimal))
        return length > 0 && (parse_infinity(text, length, number) || parse_fraction(text, length, number));
    *number = decimal_value(&decimal);
    return true;
}

// For a short decimal far outside the range of a double, whose exact value would be slow or too large.
static Number remote_float(const Decimal *decimal) {
    enum { PRECISION = 512 };
    SCOPED_NUMBER Number digits = digits_of(decimal);
    mpf_t power;
    mpf_init2(power, PRECISION);
    mpf_set_ui(power, 10);
    mpf_pow_ui(power, power, (unsigned long)llabs(decimal->exponent));
    long twos = 0;
    mpf_get_d_2exp(&twos, power);
    mpf_div_2exp(power, power, (mp_bitcnt_t)twos);
    mpq_t value;
    mpq_init(value);
    mpq_set_f(value, power);
    mpf_clear(power);
    RationalView view;
    (decimal->exponent < 0 ? mpq_div : mpq_mul)(value, rational_view(&view, digits), value);
    Number rounded = rational_to_float(value);
    mpq_clear(value);
    return number_multiply(rounded,
                           number_wide(decimal->negative ? -1 : 1, decimal->exponent < 0 ? -twos : twos));
}

static const double POWERS_OF_TEN[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8, 1e9,
                                       1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18};

// Where the digits and the power of ten are both doubles, one division rounds rightly (Clinger 1990).
static bool parse_short_decimal(const char *text, size_t length, Number *number) {
    bool is_negative = length > 0 && text[0] == '-';
    uint64_t digits = 0;
    size_t point = length;
    if (length <= is_negative || length > COUNT_OF(POWERS_OF_TEN) + is_negative)
        return false;
    for (size_t i = is_negative; i < length; i++) {
        if (text[i] >= '0' && text[i] <= '9')
            digits = 10 * digits + (uint64_t)(text[i] - '0');
        else if (text[i] == '.' && point == length && i > is_negative && i + 1 < length)
            point = i;
        else
            return false;
    }
    double value = (double)digits / POWERS_OF_TEN[point < length ? length - point - 1 : 0];
    *number = number_float(is_negative ? -value : value);
    return digits < (uint64_t)1 << DBL_MANT_DIG;
}

void append_fifteen_digits(Text *text, double value) {
    enum { DIGITS = 15 };
    double size = fabs(value);
    size_t places = DIGITS + 3;
    while (places > 1 && size * POWERS_OF_TEN[places] >= POWERS_OF_TEN[DIGITS])
        places--;
    double scaled = size * POWERS_OF_TEN[places];
    double whole = floor(scaled);
    double excess = (scaled - whole) + fma(size, POWERS_OF_TEN[places], -scaled);
    if (!(whole > POWERS_OF_TEN[DIGITS - 1] && whole + 1 < POWERS_OF_TEN[DIGITS]) || excess == 0.5) {
        text_printf(text, "%.15g", value);
        return;
    }
    uint64_t digits = (uint64_t)whole + (excess > 0.5);
    for (; places > 0 && digits % 10 == 0; places--)
        digits /= 10;
    char buffer[DIGITS + 8];
    char *first = buffer + sizeof buffer;
    for (size_t written = 0; digits > 0 || written <= places; written++, digits /= 10) {
        if (written == places && places > 0)
            *--first = '.';
        *--first = (char)('0' + digits % 10);
    }
    if (value < 0)
        *--first = '-';
    text_append_bytes(text, first, (size_t)(buffer + sizeof buffer - first));
}

bool number_parse_float(const char *text, size_t length, Number *number) {
    if (parse_short_decimal(text, length, number))
        return true;
    Decimal decimal;
    if (length < FLOAT_TEXT_SIZE && scan_decimal(text, length, &decimal)) {
        char buffer[FLOAT_TEXT_SIZE] = {0};
        memcpy(buffer, text, length);
        *number = number_float(strtod(buffer, NULL));
        if (isnormal(number->mantissa) && number_is_double(*number))
            return true;
        if (llabs(decimal.exponent) > LARGEST_EXACT_EXPONENT) {
            *number = remote_float(&decimal);
            return true;
        }
    }
    SCOPED_NUMBER Number exact = {0};
    if (!number_parse(text, length, &exact))
        return false;
    *number = number_to_float(exact);
    return true;
}
