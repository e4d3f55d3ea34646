#include "lang/show/readable.h"

#include <stdio.h>
#include <stdlib.h>

#include "lang/value/collections.h"
#include "runtime/base/number_text.h"

// The digits of a fraction that is still short: alone, where it is compared with others, and among decimals.
enum { DIGITS_ALONE = 10, DIGITS_IN_TABLE = 7, DIGITS_AMONG_DECIMALS = 4 };
enum { ROUNDED_DIGITS = 6, MAX_SHORT_BITS = 200 };

static bool is_fractional(Number number) {
    return number_is_exact(number) && !number_is_integer(number);
}

// Appends the number if that gives a decimal, or a fraction of at most so many digits.
static bool append_if_short(Text *out, Number number, NumberStyle style, size_t max_digits) {
    size_t start = out->length;
    if (number_bits(number) > MAX_SHORT_BITS)
        return false;
    number_append(out, number, style);
    size_t digits = out->length - start - 1 - (number_sign(number) < 0);
    if (out->failed || !strchr(out->bytes + start, '/') || digits <= max_digits)
        return true;
    text_truncate(out, start);
    return false;
}

bool append_in_look(Text *out, Number number, NumberLook look) {
    if (look == LOOK_EXACT || !is_fractional(number)) {
        number_append(out, number, STYLE_SHOWN);
        return false;
    }
    if ((look == LOOK_FRACTIONS && append_if_short(out, number, STYLE_FRACTION, DIGITS_ALONE)) ||
        (look != LOOK_DECIMALS && append_if_short(out, number, STYLE_SHOWN,
                                                  look == LOOK_BRIEF ? DIGITS_AMONG_DECIMALS : DIGITS_ALONE)))
        return false;
    size_t start = out->length;
    number_append_rounded(out, number, ROUNDED_DIGITS);
    SCOPED_NUMBER Number shown = {0};
    return !out->failed &&
           !(number_parse(out->bytes + start, out->length - start, &shown) && number_equal(shown, number));
}

NumberLook table_look(const Table *table) {
    SCOPED(Text) scratch = {0};
    bool needs_fractions = false;
    bool are_all_short = true;
    for (size_t i = 0;
         i < table->row_count * table_column_count(table) && (are_all_short || !needs_fractions); i++) {
        if (table->cells[i].type != VALUE_RATIONAL)
            continue;
        text_truncate(&scratch, 0);
        needs_fractions |= !append_if_short(&scratch, value_number(table->cells[i]), STYLE_SHOWN, 0);
        are_all_short &=
            append_if_short(&scratch, value_number(table->cells[i]), STYLE_FRACTION, DIGITS_IN_TABLE);
    }
    if (scratch.failed)
        alarm_raise(ALARM_MEMORY);
    if (!needs_fractions)
        return LOOK_READABLE;
    return are_all_short ? LOOK_FRACTIONS : LOOK_DECIMALS;
}

static Names *with_symbol_column(Context *context, const Names *states) {
    SCOPED(Names) *columns = names_create(context);
    bool is_taken = names_find(states, "symbol", strlen("symbol")) != NO_INDEX;
    if (!columns || names_add_unique(context, columns, is_taken ? "<symbol>" : "symbol") == NO_INDEX)
        return NULL;
    for (uint32_t column = 0; column < names_count(states); column++)
        if (names_add_unique(context, columns, names_text(states, column)) == NO_INDEX)
            return NULL;
    return TAKE(columns);
}

Value table_as_shown(Context *context, const Table *table) {
    if (table->word.type != VALUE_WORD)
        return value_copy((Value){.type = VALUE_TABLE, .table = (Table *)table});
    size_t first = table->first_shown_row;
    size_t width = table_column_count(table);
    SCOPED(Names) *columns = with_symbol_column(context, table->columns);
    Value shown = columns ? table_value(context, NULL, table->row_count - first, columns) : FAILED;
    for (size_t row = first; row < table->row_count && !is_failed(shown); row++) {
        table_put(context, &shown, row - first, 0,
                  row > 0 ? sequence_item(context, table->word, row - 1) : string_value(context, "ε"));
        for (size_t column = 0; column < width; column++)
            table_put(context, &shown, row - first, column + 1, value_copy(table_cell(table, row, column)));
    }
    if (!is_failed(shown))
        shown.table->first_position = first;
    return shown;
}
