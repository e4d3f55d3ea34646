#include "runtime/formats/rows/sample_rows.h"

#include <ctype.h>

#include "runtime/base/number_text.h"
#include "runtime/base/system.h"
#include "runtime/base/unicode.h"
#include "runtime/formats/rows/csv.h"
#include "runtime/formats/rows/event_log.h"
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
    bool warned_of_mixture, warned_of_gap;
} Loader;

DEFINE_CLEANUP(Loader, loader) {
    sample_layout_clear(&loader->layout);
    sample_builder_clear(&loader->builder);
    text_clear(&loader->label);
}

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

static bool mark_negative(Loader *loader) {
    Slice label = slice_of_text(&loader->label);
    if (!is_negative_label(loader->options, label))
        return loader->options->negative == NULL || !slice_is(label, NEGATIVE_LABEL) ||
               fail(loader->context,
                    "the label \"-\" always marks a negative row, but negative: names another");
    text_truncate(&loader->label, 0);
    text_append(&loader->label, NEGATIVE_LABEL);
    return text_check(loader->context, &loader->label);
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
           (unicode_append_normalized(loader->context, &loader->label, label.text, label.length) &&
            mark_negative(loader));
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

// Pasted text brings no-break spaces, which would make two symbols of one.
static bool add_cell_symbol(Loader *loader, Slice cell) {
    static const char no_break[] = "\u00A0";
    SCOPED(Text) plain = {0};
    for (const char *place; (place = find_bytes(cell.text, cell.length, no_break, strlen(no_break)));) {
        text_printf(&plain, "%.*s ", (int)(place - cell.text), cell.text);
        cell = slice_after(cell, (size_t)(place - cell.text) + strlen(no_break));
    }
    if (plain.length > 0) {
        text_append_slice(&plain, cell);
        cell = slice_of_text(&plain);
    }
    return text_check(loader->context, &plain) &&
           sample_builder_add_symbol(loader->context, &loader->builder, cell.text, cell.length);
}

static bool is_padding(Slice cell) {
    return cell.length == 0 || slice_is(cell, "NA");
}

static bool add_wide_cell(Loader *loader, size_t column) {
    const RowReader *rows = loader->rows;
    Slice cell = csv_unguard(row_cell(rows, column));
    if (cell.length == 0) {
        fail(loader->context, "column %zu is empty, but the word goes on after it", column + 1);
        return hint(loader->context, "write a symbol for the gap, or " EMPTY_WORD_NAME " to close it");
    }
    if (is_padding(cell) && !loader->warned_of_gap)
        warn(loader->context, "%s:%zu: NA is read as a symbol where the word goes on after it",
             rows->lines->name, rows->line_number);
    loader->warned_of_gap |= is_padding(cell);
    return slice_is(cell, EMPTY_WORD_NAME) || add_cell_symbol(loader, cell);
}

static bool add_wide_word(Loader *loader) {
    size_t end = loader->rows->extent;
    while (end > 0 &&
           (!is_column_free(&loader->layout, end - 1) || is_padding(row_cell(loader->rows, end - 1))))
        end--;
    for (size_t column = 0; column < end; column++)
        if (is_column_free(&loader->layout, column) && !add_wide_cell(loader, column))
            return false;
    return true;
}

static bool add_word(Loader *loader) {
    if (loader->options->is_wide)
        return add_wide_word(loader);
    Slice word = cell_for(loader, ROLE_WORD);
    if (word.length == 0)
        return check_empty_word(loader);
    return slice_is(word, EMPTY_WORD_NAME) ||
           sample_builder_add_text(loader->context, &loader->builder, word.text, word.length,
                                   loader->layout.split);
}

static bool read_word(Loader *loader) {
    Context *context = loader->context;
    if (loader->rows->filled == 0)
        return sample_builder_end_row(context, &loader->builder, number_integer(1), NULL);
    SCOPED_NUMBER Number count = {0};
    return read_count_and_label(loader, &count) && add_word(loader) && check_declared(loader) &&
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

static bool read_event(Loader *loader) {
    Slice event = cell_for(loader, ROLE_WORD);
    if (event.length == 0) {
        fail(loader->context, "this row has no event");
        return hint(loader->context, "write " EMPTY_WORD_NAME " if it should add nothing to its group");
    }
    if (loader->options->has_split || slice_is(event, EMPTY_WORD_NAME))
        return read_word(loader);
    SCOPED_NUMBER Number count = {0};
    return read_count_and_label(loader, &count) && add_cell_symbol(loader, event) && check_declared(loader) &&
           sample_builder_end_row(loader->context, &loader->builder, count, label_of(loader));
}

static bool place_event(Loader *loader, EventLog *log) {
    return event_log_link(loader->context, log, &loader->builder, cell_for(loader, ROLE_GROUP)) &&
           (loader->layout.columns[ROLE_ORDER] == NO_COLUMN ||
            event_log_date(loader->context, log, &loader->layout.notation, cell_for(loader, ROLE_ORDER)));
}

static Sample *read_event_log(Loader *loader) {
    SCOPED(EventLog) log = {0};
    while (row_reader_next_filled(loader->rows)) {
        warn_of_joined_lines(loader->rows, loader->layout.columns[ROLE_WORD]);
        if (!check_not_header(loader) || !read_event(loader) || !place_event(loader, &log)) {
            blame_row(loader->rows);
            return NULL;
        }
    }
    if (context_failed(loader->context))
        return NULL;
    SCOPED(Sample) *events = sample_builder_finish(loader->context, &loader->builder);
    return events ? event_log_join(loader->context, &log, events) : NULL;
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
