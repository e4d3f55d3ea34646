#include "runtime/formats/att/att_labels.h"

#include "runtime/base/unicode.h"
#include "runtime/formats/att/att_lines.h"

void att_labels_clear(AttLabels *labels) {
    names_release(TAKE(labels->alphabet));
    key_table_clear(&labels->labels);
    key_table_clear(&labels->numbers);
    release(TAKE(labels->symbols.items));
}

static Symbol make_symbol(Context *context, AttLabels *labels, Slice label) {
    if (att_is_epsilon(label) || (slice_is(label, "ε") && !labels->epsilon_is_symbol))
        return EPSILON;
    if (slice_is(label, "@_IDENTITY_SYMBOL_@") || slice_is(label, "@_UNKNOWN_SYMBOL_@")) {
        fail(context, "%s stands for every symbol outside the alphabet, which no arc here can",
             slice_brief(label).text);
        hint(context, "compile the expression over a closed alphabet, without `?`");
        return NO_INDEX;
    }
    label = slice_is(label, ATT_SPACE) ? slice_of(" ") : label;
    SCOPED(Text) name = {0};
    if (!unicode_append_normalized(context, &name, label.text, label.length) ||
        !check_symbol_text(context, name.bytes, name.length))
        return NO_INDEX;
    return names_add(context, labels->alphabet, name.bytes, name.length);
}

static bool add_label(Context *context, AttLabels *labels, Slice label, Symbol symbol) {
    return symbol != NO_INDEX &&
           key_table_add(context, &labels->labels, label.text, label.length) != NO_INDEX &&
           vector_push(context, &labels->symbols, symbol);
}

static bool read_table_line(Context *context, AttLabels *labels, Slice line) {
    Slice fields[2];
    size_t number = 0;
    if (slice_split(line, fields, 2) != 2 || !slice_to_count(fields[1], &number))
        return fail(context, "a line of a symbol table must be a symbol and its number");
    if (key_table_find(&labels->labels, fields[0].text, fields[0].length) != NO_INDEX)
        return fail(context, "the symbol %s is listed twice", slice_brief(fields[0]).text);
    if (key_table_find(&labels->numbers, &number, sizeof number) != NO_INDEX)
        return fail(context, "the number %zu is listed twice", number);
    return keep_going(context) &&
           key_table_add(context, &labels->numbers, &number, sizeof number) != NO_INDEX &&
           add_label(context, labels, fields[0],
                     number == 0 ? EPSILON : make_symbol(context, labels, fields[0]));
}

bool att_labels_read_table(Context *context, AttLabels *labels, LineReader *table) {
    labels->table_name = table->name;
    labels->epsilon_is_symbol = true;
    line_reader_rewind(table);
    while (line_reader_next_filled(table))
        if (!read_table_line(context, labels, table->line))
            return blame_line(context, table);
    return true;
}

uint32_t att_labels_entry(const AttLabels *labels, Slice label, bool by_number) {
    size_t number = 0;
    if (!by_number)
        return key_table_find(&labels->labels, label.text, label.length);
    return slice_to_count(label, &number) ? key_table_find(&labels->numbers, &number, sizeof number)
                                          : NO_INDEX;
}

Symbol att_labels_find(Context *context, AttLabels *labels, Slice label, bool by_number) {
    uint32_t entry = att_labels_entry(labels, label, by_number);
    if (entry != NO_INDEX)
        return labels->symbols.items[entry];
    if (labels->table_name == NULL) {
        Symbol symbol = make_symbol(context, labels, label);
        return add_label(context, labels, label, symbol) ? symbol : NO_INDEX;
    }
    if (att_is_epsilon(label) || (by_number && slice_is(label, "0")))
        return EPSILON;
    fail(context, "the label %s is not in %s", slice_brief(label).text, labels->table_name);
    return NO_INDEX;
}
