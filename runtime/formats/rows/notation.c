#include "runtime/formats/rows/notation.h"

#include <ctype.h>

#include "runtime/base/number_text.h"

// One way to read a text. With `plain` set, it gets the number as number_parse() takes it.
typedef struct {
    Slice rest;
    char decimal;
    Text *plain;
    NumberShape shape;
    bool has_mark;
} Reading;

static bool take(Reading *reading, const char *mark, const char *replacement) {
    if (reading->rest.length == 0 || reading->rest.text[0] != mark[0] ||
        !slice_starts_with(reading->rest, mark))
        return false;
    reading->rest = slice_after(reading->rest, strlen(mark));
    if (reading->plain)
        text_append(reading->plain, replacement);
    return true;
}

static size_t take_digits(Reading *reading) {
    size_t count = 0;
    while (count < reading->rest.length && isdigit((unsigned char)reading->rest.text[count]))
        count++;
    if (reading->plain)
        text_append_bytes(reading->plain, reading->rest.text, count);
    reading->rest = slice_after(reading->rest, count);
    return count;
}

static void take_sign(Reading *reading) {
    if (!take(reading, "-", "-") && !take(reading, "−", "-"))
        take(reading, "+", "");
}

static bool take_groups(Reading *reading) {
    const char *const marks[] = {reading->decimal == '.' ? "," : ".", "'", "’", "\u00A0", "\u202F", " "};
    for (size_t i = 0; i < COUNT_OF(marks) && reading->shape == NUMBER_PLAIN; i++) {
        while (take(reading, marks[i], "")) {
            reading->shape = marks[i][0] == ' ' ? NUMBER_SPACED : NUMBER_GROUPED;
            reading->has_mark = i == 0;
            if (take_digits(reading) != 3)
                return false;
        }
    }
    return true;
}

static bool take_number(Reading *reading) {
    take_sign(reading);
    bool starts_with_zero = slice_starts_with(reading->rest, "0");
    size_t digits = take_digits(reading);
    if (digits >= 1 && digits <= 3 && !starts_with_zero && reading->rest.length > 3 && !take_groups(reading))
        return false;
    if (take(reading, reading->decimal == '.' ? "." : ",", ".")) {
        reading->has_mark = true;
        size_t places = take_digits(reading);
        if (places == 0 && reading->decimal == ',')
            return false;
        digits += places;
    }
    if (digits > 0 && reading->shape == NUMBER_PLAIN &&
        (take(reading, "e", "e") || take(reading, "E", "e"))) {
        take_sign(reading);
        digits = take_digits(reading);
    }
    return digits > 0 && reading->rest.length == 0;
}

static Reading read_with(Slice text, char decimal, Text *plain) {
    Reading reading = {slice_trim(text), decimal, plain, NUMBER_PLAIN};
    if (!take_number(&reading))
        reading.shape = NOT_A_NUMBER;
    return reading;
}

NumberShape notation_observe(Notation *notation, Slice text) {
    if (text.length == 0 || isalpha((unsigned char)text.text[0]))
        return NOT_A_NUMBER;
    Reading point = read_with(text, '.', NULL);
    if (point.shape != NOT_A_NUMBER && !point.has_mark)
        return point.shape;
    Reading comma = read_with(text, ',', NULL);
    if (point.shape != NOT_A_NUMBER && comma.shape != NOT_A_NUMBER)
        return NUMBER_PLAIN;
    notation->saw_point |= point.shape != NOT_A_NUMBER;
    notation->saw_comma |= comma.shape != NOT_A_NUMBER;
    return point.shape != NOT_A_NUMBER ? point.shape : comma.shape;
}

NumberShape number_shape(Slice text) {
    return notation_observe(&(Notation){0}, text);
}

// For a text that reads both ways; 0 if nothing decides. Semicolons come from where the comma is decimal.
static char likely_decimal(const Notation *notation, Slice text) {
    if (notation->saw_point != notation->saw_comma)
        return notation->saw_point ? '.' : ',';
    if (slice_has(text, ','))
        return notation->separator == ';' && !notation->saw_point ? ',' : '\0';
    return notation->separator == ';' ? '\0' : '.';
}

static char choose_decimal(const Notation *notation, Slice text) {
    if (notation->decimal != '\0')
        return notation->decimal;
    Reading point = read_with(text, '.', NULL);
    if (point.shape == NOT_A_NUMBER)
        return ',';
    if (!point.has_mark || read_with(text, ',', NULL).shape == NOT_A_NUMBER)
        return '.';
    return likely_decimal(notation, text);
}

bool read_decimal(Slice text, Number *number) {
    enum { MAX_EXACT_DIGITS = 12 };
    size_t digits = 0;
    size_t significant = 0;
    size_t end = 0;
    for (; end < text.length && text.text[end] != 'e' && text.text[end] != 'E'; end++) {
        digits += isdigit((unsigned char)text.text[end]) && (digits > 0 || text.text[end] != '0');
        significant = text.text[end] >= '1' && text.text[end] <= '9' ? digits : significant;
    }
    bool is_whole = end == text.length && !slice_has(text, '.');
    return (is_whole || significant <= MAX_EXACT_DIGITS ? number_parse
                                                        : number_parse_float)(text.text, text.length, number);
}

bool notation_read(Context *context, const Notation *notation, Slice text, Number *number) {
    size_t count = 0;
    if (slice_to_count(text, &count)) {
        *number = number_integer((int64_t)count);
        return true;
    }
    char decimal = choose_decimal(notation, text);
    if (decimal == '\0') {
        fail(context, "%s may be a decimal or a number of thousands", slice_brief(text).text);
        return hint(context, "name the decimal mark: decimal: \".\" or decimal: \",\"");
    }
    SCOPED(Text) plain = {0};
    if (read_with(text, decimal, &plain).shape == NOT_A_NUMBER)
        return fail(context, "%s is not a number with the decimal mark \"%c\"", slice_brief(text).text,
                    decimal);
    if (!text_check(context, &plain) || !read_decimal(slice_of_text(&plain), number))
        return false;
    if (keep_going(context))
        return true;
    number_release(number);
    *number = number_integer(0);
    return false;
}
