#include "runtime/formats/rows/timestamp.h"

#include <ctype.h>

static bool take_mark(Slice *rest, const char *marks) {
    bool found = rest->length > 0 && strchr(marks, rest->text[0]);
    *rest = slice_after(*rest, found);
    return found;
}

static size_t count_digits(Slice text) {
    size_t count = 0;
    while (count < text.length && isdigit((unsigned char)text.text[count]))
        count++;
    return count;
}

static bool take_digits(Slice *rest, size_t count, int most, int *value) {
    size_t number = 0;
    if (rest->length < count || !slice_to_count((Slice){rest->text, count}, &number) || number > (size_t)most)
        return false;
    *value = (int)number;
    *rest = slice_after(*rest, count);
    return true;
}

// Days since 1970 in the Gregorian calendar. Years are counted from March, so that a leap day comes last, and
// from 400 years early, so that none is negative.
static int64_t day_number(int year, int month, int day) {
    enum { DAYS_BEFORE_1970 = 719468 + 146097 };
    int64_t years = year + 400 - (month <= 2);
    int months = (month + 9) % 12;
    return 365 * years + years / 4 - years / 100 + years / 400 + (153 * months + 2) / 5 + day - 1 -
           DAYS_BEFORE_1970;
}

static bool take_date(Slice *rest, int64_t *seconds) {
    int year = 0;
    int month = 0;
    int day = 1;
    if (!take_digits(rest, 4, 9999, &year))
        return false;
    bool has_hyphens = take_mark(rest, "-");
    if (!take_digits(rest, 2, 12, &month) ||
        (rest->length > 0 && (has_hyphens != take_mark(rest, "-") || !take_digits(rest, 2, 31, &day))))
        return false;
    *seconds = day_number(year, month, day) * 24 * 60 * 60;
    return month > 0 && day > 0 &&
           day_number(year, month, day) < day_number(year + month / 12, month % 12 + 1, 1);
}

// Hours, and perhaps minutes and seconds. A spreadsheet drops the 0 of an early hour.
static bool take_clock(Slice *rest, int64_t *seconds, size_t *parts) {
    static const int limits[] = {24, 59, 60};
    static const int units[] = {3600, 60, 1};
    for (*parts = 0; *parts < COUNT_OF(units); ++*parts) {
        if (*parts > 0 && !take_mark(rest, ":") && count_digits(*rest) == 0)
            break;
        int value = 0;
        if (!take_digits(rest, *parts == 0 && count_digits(*rest) == 1 ? 1 : 2, limits[*parts], &value))
            return false;
        *seconds += (int64_t)value * units[*parts];
    }
    return true;
}

static bool take_time(Slice *rest, int64_t *seconds, uint32_t *nanoseconds) {
    size_t parts = 0;
    if (!take_clock(rest, seconds, &parts))
        return false;
    if (parts < 3 || !take_mark(rest, ".,"))
        return true;
    size_t places = count_digits(*rest);
    for (size_t i = 0; i < 9; i++)
        *nanoseconds = 10 * *nanoseconds + (i < places ? (uint32_t)(rest->text[i] - '0') : 0);
    *rest = slice_after(*rest, places);
    return places > 0;
}

static bool read_zone(Slice zone, int64_t *seconds) {
    if (slice_is_like(zone, "Z") || slice_is(zone, "UTC"))
        return true;
    bool is_west = slice_starts_with(zone, "-");
    int64_t offset = 0;
    size_t parts = 0;
    if (!take_mark(&zone, "+-") || !take_clock(&zone, &offset, &parts))
        return false;
    *seconds += is_west ? offset : -offset;
    return zone.length == 0;
}

bool parse_iso_moment(Slice text, Moment *moment) {
    int64_t seconds = 0;
    size_t digits = count_digits(text);
    bool has_date = digits == text.length || text.text[digits] != ':';
    *moment = (Moment){has_date ? MOMENT_LOCAL : MOMENT_TIME_OF_DAY};
    if (has_date && !take_date(&text, &seconds))
        return false;
    if (text.length > 0 &&
        ((has_date && !take_mark(&text, "Tt ")) || !take_time(&text, &seconds, &moment->nanoseconds)))
        return false;
    if (text.length > 0 && !(has_date && read_zone(slice_trim(text), &seconds)))
        return false;
    moment->kind = text.length > 0 ? MOMENT_ZONED : moment->kind;
    moment->value = number_integer(seconds);
    return true;
}

int compare_moments(const Moment *a, const Moment *b) {
    int order = number_compare(a->value, b->value);
    return order != 0 ? order : COMPARE(a->nanoseconds, b->nanoseconds);
}

// As 31/12/24, 2024.12.31 and 31-Dec-2024 do, but not the version 1.2.10.
static bool starts_like_date(Slice text) {
    size_t first = count_digits(text);
    Slice rest = slice_after(text, first);
    if (first == 0 || first > 4 || !take_mark(&rest, "-/. "))
        return false;
    char mark = text.text[first];
    const char *second = memchr(rest.text, mark, rest.length);
    size_t middle = second ? (size_t)(second - rest.text) : 0;
    if (middle == 0 || middle > 3)
        return false;
    size_t last = count_digits(slice_after(rest, middle + 1));
    return first == 4 ? last > 0 : last == 4 || (last == 2 && strchr("-/", mark));
}

// As "Jan 5, 2020" and "Mon Jan  5 10:00:00 2020" do.
static bool has_month_and_day(Slice text) {
    static const char *const months[] = {"jan", "feb", "mar", "apr", "may", "jun", "jul",
                                         "aug", "sep", "oct", "nov", "dec", NULL};
    Slice fields[3];
    size_t count = slice_split(text, fields, COUNT_OF(fields));
    for (size_t i = 0; count >= 3 && i < 2; i++)
        if (fields[i].length >= 3 && slice_is_among((Slice){fields[i].text, 3}, months) &&
            count_digits(fields[i + 1]) > 0)
            return true;
    return false;
}

bool looks_like_timestamp(Slice text) {
    size_t digits = count_digits(text);
    Slice rest = slice_after(text, digits);
    // Seconds, or thousandths and so on, from 2001 to 2033; but not a row of bits.
    if (digits >= 10 && digits % 3 == 1 && text.text[0] == '1' && strspn(text.text, "01") < digits)
        return rest.length == 0 || take_mark(&rest, ".");
    if (digits >= 1 && digits <= 2 && take_mark(&rest, ":"))
        return count_digits(rest) == 2;
    return starts_like_date(text) || has_month_and_day(text) || (digits == 8 && take_mark(&rest, "T"));
}
