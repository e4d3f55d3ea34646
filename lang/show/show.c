#include "lang/show/show.h"

#include <stdio.h>

#include "lang/show/literal.h"
#include "lang/show/printer.h"
#include "lang/syntax/spelling.h"
#include "lang/value/collections.h"
#include "runtime/base/number_text.h"
#include "runtime/base/unicode.h"

// About a screenful each.
enum { ECHOED_SYMBOLS = 2000 };
enum { TERMINAL_ITEMS = 200, TERMINAL_DIGITS = 100, KEPT_DIGITS = 20, ECHOED_WORDS = 30, SUMMARY_WORDS = 5 };
enum { PIECE_BYTES = 20000 }; // A terminal shows only the first piece of a string.

static void append_digits(Text *out, const char *digits, size_t count) {
    if (count <= TERMINAL_DIGITS)
        text_append_bytes(out, digits, count);
    else
        text_printf(out, "%.*s…(%zu digits)", KEPT_DIGITS, digits, count - (digits[0] == '-'));
}

// Scripts make many keys and names from integers, and printf is several times slower than this.
static void append_integer(Text *out, int64_t integer) {
    char digits[sizeof "-9223372036854775808"];
    char *first = digits + sizeof digits;
    uint64_t rest = integer < 0 ? -(uint64_t)integer : (uint64_t)integer;
    do
        *--first = (char)('0' + rest % 10);
    while ((rest /= 10) > 0);
    if (integer < 0)
        *--first = '-';
    text_append_bytes(out, first, (size_t)(digits + sizeof digits - first));
}

static void print_number(Printer *printer, Number number) {
    if (!printer->shortens && printer->look == LOOK_EXACT) {
        number_append(printer->out, number, STYLE_SHOWN);
        return;
    }
    SCOPED(Text) whole = {0};
    text_append(printer->out, append_in_look(&whole, number, printer->look) ? "≈" : "");
    const char *text = text_string(&whole);
    size_t numerator = strcspn(text, "/");
    printer->out->failed |= whole.failed;
    append_digits(printer->out, text, numerator);
    if (text[numerator]) {
        text_append_char(printer->out, '/');
        append_digits(printer->out, text + numerator + 1, whole.length - numerator - 1);
    }
}

// As append_quoted(), without the quotes.
static void append_escaped_piece(Text *out, const char *text, size_t length) {
    size_t start = out->length;
    append_quoted(out, text, length);
    if (out->failed)
        return;
    memmove(out->bytes + start, out->bytes + start + 1, out->length - start - 1);
    text_truncate(out, out->length - 2);
}

// A piece at a time, so that Ctrl-C need not wait for the end of a long text.
bool print_quoted(Printer *printer, const char *text, size_t length) {
    Text *out = printer->out;
    size_t done = 0;
    text_append_char(out, '"');
    while (done < length && out->length <= printer->budget && !(printer->shortens && done > 0)) {
        size_t size = length - done < PIECE_BYTES ? length - done : PIECE_BYTES;
        while (done + size < length && (text[done + size] & 0xC0) == 0x80)
            size++;
        append_escaped_piece(out, text + done, size);
        done += size;
        if (!keep_going(printer->context) || !text_check(printer->context, out))
            return false;
    }
    text_append_char(out, '"');
    if (done < length)
        text_printf(out, "… %zu more bytes", length - done);
    return true;
}

static bool print_key(Printer *printer, const String *key) {
    if (is_bare_name(key->text))
        text_append(printer->out, key->text);
    else if (!print_quoted(printer, key->text, key->length))
        return false;
    text_append(printer->out, ": ");
    return true;
}

// The items of a sequence, between commas; a map's come with their values.
static bool print_between(Printer *printer, const char *opening, Value sequence, const char *closing) {
    if (printer->depth >= MAX_VALUE_DEPTH)
        return fail_limit(printer->context, "this value nests more than %d deep, too deep to show",
                          MAX_VALUE_DEPTH);
    printer->depth++;
    text_append(printer->out, opening);
    size_t count = sequence_count(sequence);
    for (size_t i = 0; i < count && printer->out->length <= printer->budget; i++) {
        text_append(printer->out, i > 0 ? ", " : "");
        if (printer->shortens && i == TERMINAL_ITEMS) {
            text_printf(printer->out, "… %zu more", count - i);
            break;
        }
        if (sequence.type == VALUE_MAP && !print_key(printer, sequence.map->items[i].key.string))
            return false;
        SCOPED(Value)
        item = sequence.type == VALUE_MAP ? value_copy(sequence.map->items[i].value)
                                          : sequence_item(printer->context, sequence, i);
        if (is_failed(item) || !print_item(printer, item))
            return false;
    }
    text_append(printer->out, closing);
    printer->depth--;
    return true;
}

static bool is_plain(const Sample *sample) {
    return !sample->weights && !sample->labels;
}

static bool print_sample_summary(Printer *printer, Value value) {
    const Sample *sample = value.sample;
    if (is_plain(sample) && sample->count <= ECHOED_WORDS && sample_symbol_count(sample) <= ECHOED_SYMBOLS)
        return print_between(printer, "sample([", value, "])");
    size_t symbols = names_count(sample->alphabet);
    text_printf(printer->out, "<sample: %zu %s%sword%s over %zu symbol%s:", sample->count,
                sample->weights ? "weighted " : "", sample->labels ? "labelled " : "", plural(sample->count),
                symbols, plural(symbols));
    for (size_t row = 0; row < sample->count && row < SUMMARY_WORDS; row++)
        text_printf(printer->out, "%s %s", row > 0 ? "," : "",
                    word_brief(sample->alphabet, sample_word(sample, row)).text);
    text_append(printer->out, sample->count > SUMMARY_WORDS ? ", …>" : ">");
    return true;
}

bool print_item(Printer *printer, Value value) {
    Text *out = printer->out;
    if (!keep_going(printer->context) || !text_check(printer->context, out))
        return false;
    switch (value.type) {
    case VALUE_FAILED:
    case VALUE_NIL: text_append(out, "nil"); break;
    case VALUE_BOOLEAN: text_append(out, value.boolean ? "true" : "false"); break;
    case VALUE_INTEGER: append_integer(out, value.integer); break;
    case VALUE_FLOAT:
    case VALUE_RATIONAL: print_number(printer, value_number(value)); break;
    case VALUE_STRING:
    case VALUE_WORD: return print_quoted(printer, value.string->text, value.string->length);
    case VALUE_LIST: return print_between(printer, "[", value, "]");
    case VALUE_MAP: return print_between(printer, "{", value, "}");
    case VALUE_TABLE:
        text_printf(out, "<table: %zu row%s, %zu column%s>", value.table->row_count,
                    plural(value.table->row_count), table_column_count(value.table),
                    plural(table_column_count(value.table)));
        break;
    case VALUE_FUNCTION:
        text_printf(out, "<function%s%s>", value.function->name ? " " : "",
                    value.function->name ? value.function->name : "");
        break;
    case VALUE_OBJECT: value.object->type->show(out, value.object->data); break;
    case VALUE_SAMPLE: return print_sample_summary(printer, value);
    case VALUE_MACHINE: append_machine_summary(out, value.machine); break;
    }
    return true;
}

Value sample_table(Context *context, Value value) {
    const Sample *sample = value.sample;
    SCOPED(Names) *columns = names_create(context);
    if (!columns || names_add_unique(context, columns, "word") == NO_INDEX ||
        (sample->weights && names_add_unique(context, columns, "weight") == NO_INDEX) ||
        (sample->labels && names_add_unique(context, columns, "label") == NO_INDEX))
        return FAILED;
    Value table = table_value(context, NULL, sample->count, columns);
    for (size_t row = 0; row < sample->count && !is_failed(table); row++) {
        table_put(context, &table, row, 0, sequence_item(context, value, row));
        if (sample->weights)
            table_put(context, &table, row, 1, number_value(context, sample_weight(sample, row)));
        if (sample_label(sample, row))
            table_put(context, &table, row, names_count(columns) - 1,
                      string_value(context, sample_label(sample, row)));
    }
    return table;
}

static bool print_sample(Printer *printer, Value value, bool in_full) {
    if (is_plain(value.sample) && in_full)
        return print_between(printer, "sample([", value, "])");
    if (is_plain(value.sample) || (!in_full && value.sample->count > ECHOED_WORDS))
        return print_item(printer, value);
    SCOPED(Value) table = sample_table(printer->context, value);
    return !is_failed(table) && print_table(printer, table.table, "");
}

static bool is_list_of_tables(const List *list, bool any_length) {
    for (size_t i = 0; i < list->count; i++)
        if (list->items[i].type != VALUE_TABLE)
            return false;
    return list->count > 0 && (any_length || list->count <= ECHOED_WORDS);
}

static bool print_tables(Printer *printer, const List *list) {
    text_append(printer->out, "[\n");
    for (size_t i = 0; i < list->count; i++) {
        if (!print_table(printer, list->items[i].table, "  "))
            return false;
        text_append(printer->out, i + 1 < list->count ? "\n\n" : "\n]");
    }
    return true;
}

static bool print_whole(Printer *printer, Value value, bool in_full) {
    if (is_text(value) && in_full) {
        text_append_bytes(printer->out, value.string->text, value.string->length);
        return true;
    }
    if (value.type == VALUE_TABLE)
        return print_table(printer, value.table, "");
    if (value.type == VALUE_SAMPLE)
        return print_sample(printer, value, in_full);
    if (value.type == VALUE_LIST && is_list_of_tables(value.list, in_full))
        return print_tables(printer, value.list);
    if (value.type == VALUE_MACHINE && (in_full || is_small_machine(value.machine)))
        return append_literal(printer->context, printer->out, value.machine,
                              in_full ? STYLE_FULL : STYLE_SHOWN, false);
    return print_item(printer, value);
}

bool show_value(Context *context, Text *out, Value value, ShowStyle style) {
    Printer printer = {context, out, .shortens = style == SHOW_TERMINAL || style == SHOW_READABLE,
                       .budget = SIZE_MAX, .look = style == SHOW_READABLE ? LOOK_READABLE : LOOK_EXACT};
    bool shown = style == SHOW_INLINE ? print_item(&printer, value)
                                      : print_whole(&printer, value, style == SHOW_PRINTED);
    return shown && text_check(context, out);
}

BriefValue value_brief(Value value) {
    BriefValue brief;
    size_t room = sizeof brief.text - sizeof "…";
    Context scratch = {0};
    SCOPED(Text) text = {0};
    print_item(&(Printer){&scratch, &text, .shortens = true, .budget = room}, value);
    size_t kept = unicode_valid_length(text_string(&text), text.length < room ? text.length : room);
    (void)snprintf(brief.text, sizeof brief.text, "%.*s%s", (int)kept, text_string(&text),
                   kept < text.length || text.failed ? "…" : "");
    return brief;
}
