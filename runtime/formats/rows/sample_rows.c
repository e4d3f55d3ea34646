#include "runtime/formats/rows/sample_rows.h"

#include <ctype.h>

#include "runtime/base/number_text.h"
#include "runtime/base/unicode.h"
#include "runtime/formats/rows/csv.h"
#include "runtime/formats/rows/sample_doubts.h"
#include "runtime/formats/rows/sample_header.h"
#include "runtime/formats/rows/sample_layout.h"

typedef struct {
    Context *context;
    RowReader *rows;
    const RowOptions *options;
    SampleLayout layout;
    SampleBuilder builder;
    Text label;
    bool warned_of_mixture;
} Loader;

static void loader_clear(Loader *loader) {
    sample_layout_clear(&loader->layout);
    sample_builder_clear(&loader->builder);
    text_clear(&loader->label);
}

DEFINE_SCOPED_VALUE(Loader, loader_clear)

static Slice cell_for(const Loader *loader, ColumnRole role) {
    Slice text = row_cell(loader->rows, loader->layout.columns[role]);
    return loader->rows->has_quotes ? csv_unguard(text) : text;
}

static bool parse_count(const Loader *loader, Slice text, Number *count) {
    Context *context = loader->context;
    if (!is_count_text(text))
        return fail(context, "the count %s is not a number", slice_brief(text).text);
    if (slice_has(text, '/') && !number_parse(text.text, text.length, count))
        return fail(context, "the count %s is not a valid fraction", slice_brief(text).text);
    if (!slice_has(text, '/') && !notation_read(context, &loader->layout.notation, text, count))
        return false;
    if (number_sign(*count) >= 0)
        return true;
    fail(context, "the count %s is negative", slice_brief(text).text);
    return hint(context, "if the column holds labels, name it with label:");
}

// A word list may leave a count of 1 out; in a column of a spreadsheet, a gap is a slip.
static bool read_count(const Loader *loader, Number *count) {
    Slice text = cell_for(loader, ROLE_COUNT);
    if (text.length > 0)
        return parse_count(loader, text, count);
    *count = number_integer(1);
    if (loader->layout.columns[ROLE_COUNT] == NO_COLUMN || !loader->rows->has_quotes)
        return true;
    fail(loader->context, "this row has no count");
    return hint(loader->context,
                "fill it in, or ignore the counts with count: false; skip: passes over a title");
}

static bool settle_mixture(Loader *loader, Slice *label, Number *count) {
    size_t column = loader->layout.columns[ROLE_LABEL] + 1;
    if (is_count_text(*label)) {
        Slice text = *label;
        label->length = 0;
        return parse_count(loader, text, count);
    }
    if (loader->rows->has_quotes || isdigit((unsigned char)label->text[0])) {
        fail(loader->context, "column %zu holds counts, but %s is not a number", column,
             slice_brief(*label).text);
        return hint(loader->context,
                    "mend it, pass over a title with skip:, or read the column as labels with label: %zu",
                    column);
    }
    if (!loader->warned_of_mixture)
        warn(loader->context,
             "%s:%zu: %s is taken as a label, though column %zu holds counts too; label: %zu "
             "makes them all labels",
             loader->rows->lines->name, loader->rows->line_number, slice_brief(*label).text, column, column);
    loader->warned_of_mixture = true;
    return true;
}

// The label is left in the loader, and is empty if there is none.
static bool read_count_and_label(Loader *loader, Number *count) {
    Slice label = cell_for(loader, ROLE_LABEL);
    if (slice_is_minus(slice_trim(label)))
        label = slice_of(NEGATIVE_LABEL);
    text_truncate(&loader->label, 0);
    if (!read_count(loader, count) ||
        (loader->layout.counts_mix_with_labels && label.length > 0 && !settle_mixture(loader, &label, count)))
        return false;
    return label.length == 0 ||
           unicode_append_normalized(loader->context, &loader->label, label.text, label.length);
}

static bool check_declared(const Loader *loader) {
    const Names *declared = loader->options->alphabet;
    if (declared == NULL || loader->builder.extended == NULL)
        return true;
    return fail(loader->context, "the symbol %s is not in the alphabet",
                slice_brief(slice_of(names_text(loader->builder.extended, names_count(declared)))).text);
}

// An indented word would otherwise be read as the empty word with a label.
static bool check_empty_word(const Loader *loader) {
    const SampleLayout *layout = &loader->layout;
    size_t label = layout->columns[ROLE_LABEL];
    if (loader->rows->has_quotes || label == NO_COLUMN || loader->label.length == 0 ||
        layout->survey.items[label].filled.count == layout->row_count)
        return true;
    fail(loader->context, "this line has no word before its tab");
    return hint(loader->context, "remove the tab, or write the empty word as " EMPTY_WORD_NAME);
}

static const char *label_of(const Loader *loader) {
    return loader->label.length > 0 ? loader->label.bytes : NULL;
}

static bool read_word(Loader *loader) {
    Context *context = loader->context;
    if (loader->rows->filled == 0)
        return sample_builder_end_row(context, &loader->builder, number_integer(1), NULL);
    Slice word = cell_for(loader, ROLE_WORD);
    SCOPED_NUMBER Number count = {0};
    if (!read_count_and_label(loader, &count) || (word.length == 0 && !check_empty_word(loader)))
        return false;
    if (!slice_is(word, EMPTY_WORD_NAME) &&
        !sample_builder_add_text(context, &loader->builder, word.text, word.length, loader->layout.split))
        return false;
    return check_declared(loader) &&
           sample_builder_end_row(context, &loader->builder, count, label_of(loader));
}

static bool check_not_header(const Loader *loader) {
    const Names *header = loader->layout.header;
    if (header == NULL || loader->rows->filled < 2 || loader->rows->filled != names_count(header))
        return true;
    for (uint32_t column = 0; column < names_count(header); column++)
        if (!slice_is(row_cell(loader->rows, column), names_text(header, column)))
            return true;
    fail(loader->context, "the header stands here a second time");
    return hint(loader->context, "if two files were joined, remove this line");
}

// A spreadsheet's last row of totals would be a word as heavy as all the others together.
static void warn_of_total(const Loader *loader, size_t line_number) {
    const SampleBuilder *builder = &loader->builder;
    if (builder->weights.count < 3)
        return;
    SCOPED_NUMBER Number sum = numbers_sum(builder->weights.items, builder->weights.count - 1);
    double last = number_to_double(builder->weights.items[builder->weights.count - 1]);
    if (fabs(number_to_double(sum) - last) <= 1e-6 * last)
        warn(loader->context, "%s:%zu: this row looks like the total of the others, but is read as a word",
             loader->rows->lines->name, line_number);
}

static Sample *read_words(Loader *loader) {
    RowReader *rows = loader->rows;
    size_t total_line = 0;
    while (loader->options->blank_is_word ? row_reader_next(rows) : row_reader_next_filled(rows)) {
        warn_of_joined_lines(rows, loader->layout.columns[ROLE_WORD]);
        if (!check_not_header(loader) || !read_word(loader)) {
            blame_row(rows);
            return NULL;
        }
        total_line = is_total_title(cell_for(loader, ROLE_WORD)) ? rows->line_number : 0;
    }
    if (total_line > 0)
        warn_of_total(loader, total_line);
    return context_failed(loader->context) ? NULL : sample_builder_finish(loader->context, &loader->builder);
}

// The rows of an event log are first read as words of their own, each linked to the next of its group.
typedef struct {
    KeyTable groups;
    IndexVector firsts, lasts, successors;
} EventLog;

static void event_log_clear(EventLog *log) {
    key_table_clear(&log->groups);
    release(log->firsts.items);
    release(log->lasts.items);
    release(log->successors.items);
}

DEFINE_SCOPED_VALUE(EventLog, event_log_clear)

// Pasted text brings no-break spaces, which would make two events of one.
static bool add_event_symbol(Loader *loader, Slice event) {
    static const char no_break[] = "\u00A0";
    SCOPED(Text) plain = {0};
    for (const char *place; (place = memmem(event.text, event.length, no_break, strlen(no_break)));) {
        text_printf(&plain, "%.*s ", (int)(place - event.text), event.text);
        event = slice_after(event, (size_t)(place - event.text) + strlen(no_break));
    }
    if (plain.length > 0) {
        text_append_slice(&plain, event);
        event = slice_of_text(&plain);
    }
    return text_check(loader->context, &plain) &&
           sample_builder_add_symbol(loader->context, &loader->builder, event.text, event.length);
}

static bool read_event(Loader *loader) {
    Slice event = cell_for(loader, ROLE_WORD);
    if (event.length == 0) {
        fail(loader->context, "this row has no event");
        return hint(loader->context, "write " EMPTY_WORD_NAME " if it should add nothing to its group");
    }
    if (loader->options->has_split || slice_is(event, EMPTY_WORD_NAME))
        return read_word(loader);
    SCOPED_NUMBER Number count = {0};
    return read_count_and_label(loader, &count) && add_event_symbol(loader, event) &&
           check_declared(loader) &&
           sample_builder_end_row(loader->context, &loader->builder, count, label_of(loader));
}

static bool check_like_first(const Loader *loader, uint32_t first, uint32_t row) {
    const SampleBuilder *builder = &loader->builder;
    bool same_label =
        builder->labels.count == 0 || builder->labels.items[first] == builder->labels.items[row];
    if (same_label && (builder->weights.count == 0 ||
                       number_equal(builder->weights.items[first], builder->weights.items[row])))
        return true;
    const char *option = same_label ? "count" : "label";
    fail(loader->context, "the group %s has another %s here than in its first row",
         slice_brief(cell_for(loader, ROLE_GROUP)).text, option);
    return hint(loader->context, "a word has one %s; %s: false ignores the column", option, option);
}

static bool link_event(Loader *loader, EventLog *log) {
    Context *context = loader->context;
    Slice name = cell_for(loader, ROLE_GROUP);
    if (name.length == 0)
        return fail(context, "this row belongs to no group");
    uint32_t row = (uint32_t)log->successors.count;
    text_truncate(&loader->label, 0);
    if (!unicode_append_normalized(context, &loader->label, name.text, name.length))
        return false;
    uint32_t group = key_table_add(context, &log->groups, loader->label.bytes, loader->label.length);
    if (group == NO_INDEX || !vector_push(context, &log->successors, NO_INDEX))
        return false;
    if (group == log->firsts.count)
        return vector_push(context, &log->firsts, row) && vector_push(context, &log->lasts, row);
    log->successors.items[log->lasts.items[group]] = row;
    log->lasts.items[group] = row;
    return check_like_first(loader, log->firsts.items[group], row);
}

static Sample *join_events(Context *context, const Sample *events, const EventLog *log) {
    SCOPED(SampleBuilder) builder = {.declared = events->alphabet};
    for (size_t group = 0; group < log->firsts.count; group++) {
        uint32_t first = log->firsts.items[group];
        for (uint32_t row = first; row != NO_INDEX; row = log->successors.items[row]) {
            Word word = sample_word(events, row);
            if (!index_vector_append(context, &builder.symbols, word.symbols, word.length))
                return NULL;
        }
        if (!sample_builder_end_row(context, &builder, sample_weight(events, first),
                                    sample_label(events, first)))
            return NULL;
    }
    return sample_builder_finish(context, &builder);
}

static Sample *read_event_log(Loader *loader) {
    SCOPED(EventLog) log = {0};
    while (row_reader_next_filled(loader->rows)) {
        warn_of_joined_lines(loader->rows, loader->layout.columns[ROLE_WORD]);
        if (!check_not_header(loader) || !read_event(loader) || !link_event(loader, &log)) {
            blame_row(loader->rows);
            return NULL;
        }
    }
    if (context_failed(loader->context))
        return NULL;
    SCOPED(Sample) *events = sample_builder_finish(loader->context, &loader->builder);
    return events ? join_events(loader->context, events, &log) : NULL;
}

Sample *read_sample_rows(RowReader *rows, const RowOptions *options) {
    SCOPED(Loader) loader = {rows->context, rows, options, .builder = {.declared = options->alphabet}};
    if (!find_sample_layout(rows, options, &loader.layout))
        return NULL;
    RowMark start = row_reader_mark(rows);
    SCOPED(Sample) *sample =
        loader.layout.columns[ROLE_GROUP] == NO_COLUMN ? read_words(&loader) : read_event_log(&loader);
    row_reader_seek(rows, start);
    if (sample)
        report_doubts(rows, options, &loader.layout, sample);
    return context_failed(rows->context) ? NULL : TAKE(sample);
}
