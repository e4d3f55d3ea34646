#include <stdlib.h>
#include <string.h>

#include "runtime/base/number_text.h"
#include "runtime/base/rational.h"
#include "tests/unit/support.h"

static Number parsed(const char *text) {
    Number number = {0};
    CHECK(number_parse(text, strlen(text), &number));
    return number;
}

// Sizes on both sides of where a number stops being small.
static Number random_rational(Random *random) {
    int64_t numerator = (int64_t)random_bits(random) >> random_below(random, 64);
    int64_t denominator = (int64_t)(random_bits(random) >> (1 + random_below(random, 63)));
    return number_ratio(random_below(random, 20) == 0 ? INT64_MIN : numerator, denominator | 1);
}

TEST(exact_numbers_print_in_their_shortest_true_form) {
    static const char *const cases[][2] = {
        {"010", "10"},
        {"2/6", "1/3"},
        {"-.50", "-0.5"},
        {"12.25", "12.25"},
        {"0.000001", "0.000001"},
        {"0.00000015", "1.5e-7"},
        {"1e-400", "1e-400"},
        {"0.123456789012", "0.123456789012"},
        {"0e99999999999", "0"},
        {"0.1234567890123", "1234567890123/10000000000000"},
        {"-Infinity", "-inf"},
        {"1e20", "100000000000000000000"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        SCOPED_NUMBER Number number = parsed(cases[i][0]);
        CHECK_SHOWN(number, cases[i][1]);
    }
}

TEST(other_text_is_no_number) {
    static const char *const texts[] = {"",    "-",   ".",  "1e", "1.2.3", "0x10",
                                        "nan", "1/0", "1 ", "e5", "infin"};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        Number number = {0};
        CHECK(!number_parse(texts[i], strlen(texts[i]), &number));
        CHECK(!number_parse_float(texts[i], strlen(texts[i]), &number));
    }
}

TEST(arithmetic_agrees_with_gmp) {
    Number (*const ours[])(Number, Number) = {number_add, number_subtract, number_multiply, number_divide};
    void (*const theirs[])(mpq_ptr, mpq_srcptr, mpq_srcptr) = {mpq_add, mpq_sub, mpq_mul, mpq_div};
    FOR_EACH_SEED(seed, 8000) {
        SCOPED_NUMBER Number a = random_rational(&context->random);
        SCOPED_NUMBER Number b = random_rational(&context->random);
        if (number_is_zero(b))
            continue;
        RationalView views[3];
        mpq_t expected;
        mpq_init(expected);
        theirs[seed % 4](expected, rational_view(&views[0], a), rational_view(&views[1], b));
        SCOPED_NUMBER Number actual = ours[seed % 4](a, b);
        CHECK(mpq_equal(rational_view(&views[2], actual), expected));
        mpq_clear(expected);
    }
}

TEST(conversion_to_a_float_rounds_as_strtod_does) {
    FOR_EACH_SEED(seed, 2000) {
        char text[64];
        snprintf(text, sizeof text, "%llue%d", (unsigned long long)random_bits(&context->random),
                 (int)random_below(&context->random, 500) - 250);
        SCOPED_NUMBER Number exact = parsed(text);
        CHECK(number_to_double(exact) == strtod(text, NULL));
    }
}

TEST(floats_read_back_from_their_full_text) {
    FOR_EACH_SEED(seed, 500) {
        int64_t exponent = (int64_t)random_below(&context->random, 5000) - 2500;
        Number number = number_wide(random_uniform(&context->random) - 0.5, exponent);
        SCOPED_NUMBER Number exact = number_to_exact(number);
        CHECK_NUMBER(number_to_float(exact), number);
    }
    CHECK_SHOWN(number_to_exact(number_float(0.1)), "0.1");
}

TEST(floats_do_not_underflow) {
    Number tiny = number_power(number_float(0.5), 5000);
    CHECK(number_to_double(tiny) == 0);
    CHECK_CLOSE(number_log(tiny), -5000 * M_LN2, 1e-15);
    CHECK_NUMBER(number_divide(number_add(tiny, tiny), tiny), number_integer(2));
    CHECK_NUMBER(number_sqrt(tiny), number_wide(1, -2500));
    CHECK_CLOSE(number_log(number_exp(-12345.678)), -12345.678, 1e-15);
    CHECK(number_compare(tiny, number_integer(0)) > 0 && number_compare(tiny, number_float(DBL_MIN)) < 0);
}

TEST(exact_and_float_compare_by_true_value) {
    CHECK(number_compare(number_ratio(1, 10), number_float(0.1)) < 0);
    CHECK(number_equal(number_ratio(1, 4), number_float(0.25)));
    CHECK(number_compare(number_integer(INT64_MAX), number_float(INFINITY)) < 0);
}

TEST(a_huge_result_is_an_error) {
    number_power(number_integer(10), 100000000000);
    CHECK(!keep_going(context));
    CHECK_ERROR("float");
    CHECK_SHOWN(number_power(number_integer(-1), INT64_MAX), "-1");
    CHECK_SHOWN(number_floor(number_ratio(-7, 2)), "-4");
}

TEST(fifteen_digits_are_those_of_printf_and_read_back_as_with_strtod) {
    for (int i = 0; i < 20000; i++) {
        double value = (random_uniform(&context->random) - 0.5) * pow(10, i % 24 - 7);
        value = i % 3 == 0 ? round(value * 64) / 64 : value;
        SCOPED(Text) ours = {0};
        SCOPED(Text) theirs = {0};
        append_fifteen_digits(&ours, value);
        text_printf(&theirs, "%.15g", value);
        CHECK_TEXT(text_string(&ours), text_string(&theirs));
        Number read = {0};
        CHECK(number_parse_float(ours.bytes, ours.length, &read) &&
              read.mantissa == strtod(ours.bytes, NULL));
    }
}
