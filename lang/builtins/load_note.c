#include "lang/builtins/load_note.h"

#include "lang/show/literal.h"
#include "lang/show/show.h"
#include "lang/value/collections.h"
#include "runtime/base/number_text.h"
#include "runtime/model/automaton.h"

// A list is cut short once it has taken this many bytes.
enum { MAX_LIST_BYTES = 44 };

// Appends an item to the list that began at `start`. False, after an ellipsis, if there is no room for it.
static bool append_item(Text *out, size_t start, const char *item) {
    bool fits = out->length - start < MAX_LIST_BYTES;
    text_printf(out, "%s%s", out->length > start ? ", " : "", fits ? item : "…");
    return fits;
}

static BriefSlice quoted(const char *text) {
    return slice_brief(slice_of(text));
}

// The first `count` names, or with `indices` those ones.
static void append_names(Text *out, const Names *names, const uint32_t *indices, size_t count) {
    text_append_char(out, '[');
    for (size_t i = 0, start = out->length; i < count; i++)
        if (!append_item(out, start, quoted(names_text(names, indices ? indices[i] : (uint32_t)i)).text))
            break;
    text_append_char(out, ']');
}

static void describe_sample(Text *out, const Sample *sample) {
    size_t symbols = names_count(sample->alphabet);
    size_t negatives = 0;
    for (size_t row = 0; sample->labels && row < sample->count; row++)
        negatives += sample_is_negative(sample, row);
    text_printf(out, "%zu word%s over %zu symbol%s", sample->count, plural(sample->count), symbols,
                plural(symbols));
    if (negatives > 0)
        text_printf(out, ", %zu negative", negatives);
    if (sample->count == 0)
        return;
    text_append(out, "; the first is ");
    append_names(out, sample->alphabet, sample_word(sample, 0).symbols, sample_word(sample, 0).length);
    if (sample->weights)
        text_printf(out, ", count %s", number_brief(sample_weight(sample, 0)).text);
    if (sample_label(sample, 0))
        text_printf(out, ", label %s", quoted(sample_label(sample, 0)).text);
}

static void describe_table(Text *out, const Table *table) {
    size_t width = table_column_count(table);
    text_printf(out, "%zu row%s, %zu column%s ", table->row_count, plural(table->row_count), width,
                plural(width));
    append_names(out, table->columns, NULL, width);
    if (table->row_count == 0)
        return;
    text_append(out, "; the first row");
    if (table->rows)
        text_printf(out, ", %s,", quoted(names_text(table->rows, 0)).text);
    text_append(out, " is [");
    for (size_t column = 0, start = out->length; column < width; column++)
        if (!append_item(out, start, value_brief(table_cell(table, 0, column)).text))
            break;
    text_append_char(out, ']');
}

static void describe_machine(Text *out, const Machine *machine) {
    append_machine_summary(out, machine);
    const Automaton *automaton = as_automaton(machine);
    State state = automaton && automaton->start_count > 0 ? automaton->starts[0] : NO_INDEX;
    if (state == NO_INDEX || automaton->rows[state] == automaton->rows[state + 1]) {
        text_append(out, " over ");
        append_names(out, machine->alphabet, NULL, machine_symbol_count(machine));
        return;
    }
    uint32_t arc = automaton->rows[state];
    text_printf(out, "; the first arc is %s -%s-> %s", quoted(STATE_NAME(automaton, state)).text,
                quoted(symbol_name(machine->alphabet, automaton->symbols[arc])).text,
                quoted(STATE_NAME(automaton, automaton->targets[arc])).text);
    if (!machine->is_acceptor)
        text_printf(out, " : %s", number_brief(arc_weight(automaton, arc)).text);
}

void note_what_was_read(Context *context, const char *name, Format format, const Text *guesses, Value value) {
    SCOPED(Text) line = {0};
    text_printf(&line, "%s: read as %s", name, format_names[format]);
    if (guesses->length > 0)
        text_printf(&line, " (%s)", text_string(guesses));
    text_append(&line, ": ");
    if (value.type == VALUE_SAMPLE)
        describe_sample(&line, value.sample);
    else if (value.type == VALUE_TABLE)
        describe_table(&line, value.table);
    else if (value.type == VALUE_MACHINE)
        describe_machine(&line, value.machine);
    else if (value.type == VALUE_LIST || value.type == VALUE_MAP)
        text_printf(&line, "%zu item%s, %s", sequence_count(value), plural(sequence_count(value)),
                    value_brief(value).text);
    else
        text_append(&line, value_brief(value).text);
    if (text_check(context, guesses) && text_check(context, &line))
        note(context, "%s", line.bytes);
}
