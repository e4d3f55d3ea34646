#include "runtime/formats/rows/sample_layout.h"

#include "runtime/base/system.h"
#include "runtime/formats/rows/sample_header.h"
#include "runtime/formats/rows/timestamp.h"

static const char *const role_names[ROLE_TOTAL] = {"word", "count", "label", "group", "order", "row_names"};

void sample_layout_clear(SampleLayout *layout) {
    names_release(TAKE(layout->header));
    release(TAKE(layout->survey.items));
}

static bool is_fraction(Slice text) {
    const char *slash = memchr(text.text, '/', text.length);
    size_t top = slash ? (size_t)(slash - text.text) : 0;
    return slash && number_shape((Slice){text.text, top}) == NUMBER_PLAIN &&
           number_shape(slice_after(text, top + 1)) == NUMBER_PLAIN;
}

bool is_count_text(Slice text) {
    return number_shape(text) != NOT_A_NUMBER || is_fraction(text);
}

static void tally(Tally *tally, size_t line) {
    if (tally->count++ == 0)
        tally->first_line = line;
}

static void survey_cell(const RowOptions *options, SampleLayout *layout, size_t column, Slice text,
                        size_t line) {
    ColumnSurvey *survey = &layout->survey.items[column];
    tally(&survey->filled, line);
    survey->zeros += slice_is(text, "0");
    survey->ones += slice_is(text, "1");
    // The first column nearly always holds words, which say nothing about the decimal mark.
    if ((column > 0 || layout->header) &&
        (notation_observe(&layout->notation, text) != NOT_A_NUMBER || is_fraction(text)))
        tally(&survey->numbers, line);
    if (has_inner_space(text.text, text.length))
        tally(&survey->spaced, line);
    survey->negatives += is_negative_label(options, text);
    survey->timestamps += is_column_chosen(options, ROLE_GROUP) && looks_like_timestamp(text);
    if (slice_has(text, '+') && find_bytes(text.text, text.length, "E+", 2) &&
        number_shape(text) == NUMBER_PLAIN)
        tally(&survey->exponents, line);
}

static bool starts_like_comment(Slice text) {
    return (text.length >= 3 && text.text[0] == '#') || slice_starts_with(text, "// ") ||
           slice_starts_with(text, ";;; ") || slice_starts_with(text, "% ");
}

static void survey_row_start(SampleLayout *layout, const RowReader *rows) {
    Slice first = row_cell(rows, 0);
    size_t number = 0;
    if (starts_like_comment(first))
        tally(&layout->comments, rows->line_number);
    else if (slice_has(first, '#'))
        layout->hashes += strspn(first.text, "#-=") < first.length;
    if (rows->extent > 1 && layout->numeric_rows == layout->row_count && is_count_text(first)) {
        layout->numeric_rows++;
        layout->decimals += slice_has(first, '.');
    }
    if (rows->extent < 2 || (first.length > 1 && first.text[0] == '0' && first.text[1] >= '0'))
        return;
    for (size_t from = 0; from < 2; from++)
        layout->numbered[from] += slice_to_count(first, &number) && number == layout->row_count + from;
}

static bool widen(Context *context, SampleLayout *layout, size_t width) {
    while (layout->survey.count < width)
        if (!vector_push(context, &layout->survey, (ColumnSurvey){0}))
            return false;
    return true;
}

static bool check_width(const RowReader *rows, SampleLayout *layout) {
    if (layout->usual_width == 0 && rows->cells.count > 1)
        layout->usual_width = rows->cells.count;
    if (rows->extent <= layout->usual_width || rows->extent <= 1 ||
        ((!rows->has_quotes || rows->is_ragged) && !layout->header))
        return true;
    fail_at_row(rows, "this row has %zu cells, but %s has %zu", rows->extent,
                layout->header ? "the header" : "an earlier one", layout->usual_width);
    return hint(rows->context, "a cell that holds the separator must stand in quotes%s",
                layout->header ? "" : "; wide: true reads each cell as a symbol");
}

static bool survey_rows(RowReader *rows, const RowOptions *options, SampleLayout *layout) {
    RowMark start = row_reader_mark(rows);
    layout->usual_width = layout->header ? names_count(layout->header) : 0;
    if (!widen(rows->context, layout, layout->header ? layout->usual_width : 1))
        return false;
    for (; row_reader_next_filled(rows); layout->row_count++) {
        if (!check_width(rows, layout) || !widen(rows->context, layout, rows->extent))
            return false;
        survey_row_start(layout, rows);
        for (size_t column = 0; column < rows->extent; column++)
            if (row_cell(rows, column).length > 0)
                survey_cell(options, layout, column, row_cell(rows, column), rows->line_number);
    }
    row_reader_seek(rows, start);
    return !context_failed(rows->context);
}

bool is_column_free(const SampleLayout *layout, size_t column) {
    for (ColumnRole role = 0; role < ROLE_TOTAL; role++)
        if (layout->columns[role] == column)
            return false;
    return true;
}

// The first column from `from` on that holds something and has no role yet.
static size_t next_unused(const SampleLayout *layout, size_t from) {
    for (size_t column = from; column < layout->survey.count; column++)
        if (is_column_free(layout, column) && layout->survey.items[column].filled.count > 0)
            return column;
    return NO_COLUMN;
}

static void list_unused(Text *text, const SampleLayout *layout) {
    enum { MAX_BYTES = 300 };
    size_t column = next_unused(layout, layout->has_row_numbers);
    for (; column != NO_COLUMN && text->length < MAX_BYTES; column = next_unused(layout, column + 1)) {
        text_append(text, text->length > 0 ? ", " : "");
        if (layout->header)
            text_append(text, slice_brief(slice_of(names_text(layout->header, (uint32_t)column))).text);
        else
            text_printf(text, "%zu", column + 1);
    }
    text_append(text, column != NO_COLUMN ? ", ..." : "");
}

static bool fail_missing(const RowReader *rows, const SampleLayout *layout, const char *name) {
    SCOPED(Text) others = {0};
    list_unused(&others, layout);
    fail(rows->context, "no column is called %s%s%s", slice_brief(slice_of(name)).text,
         others.length > 0 && layout->header ? "; there are " : "",
         layout->header ? text_string(&others) : "");
    return blame_file(rows->context, rows->lines);
}

static bool take_by_number(const RowReader *rows, SampleLayout *layout, ColumnRole role, size_t number) {
    if (number <= layout->survey.count && is_column_free(layout, number - 1)) {
        layout->columns[role] = number - 1;
        return true;
    }
    if (number <= layout->survey.count)
        fail(rows->context, "%s: %zu names a column that has another use", role_names[role], number);
    else
        fail(rows->context, "%s: %zu is past the last column, which is %zu", role_names[role], number,
             layout->survey.count);
    blame_file(rows->context, rows->lines);
    return hint(rows->context,
                "columns are numbered from 1, and the first holds the words unless word: is given");
}

static bool take_by_title(const RowReader *rows, const RowOptions *options, SampleLayout *layout,
                          ColumnRole role) {
    for (uint32_t column = 0; layout->header && column < names_count(layout->header); column++) {
        if (is_column_free(layout, column) &&
            title_has_role(rows->context, options, slice_of(names_text(layout->header, column)), role)) {
            layout->columns[role] = column;
            return true;
        }
    }
    return options->columns[role].name == NULL || fail_missing(rows, layout, options->columns[role].name);
}

static bool is_open(const RowOptions *options, const SampleLayout *layout, ColumnRole role) {
    return layout->columns[role] == NO_COLUMN && !options->columns[role].is_none;
}

static bool take_chosen(const RowReader *rows, const RowOptions *options, SampleLayout *layout) {
    for (ColumnRole role = 0; role < ROLE_TOTAL; role++) {
        const ColumnChoice *choice = &options->columns[role];
        if ((choice->number > 0 && !take_by_number(rows, layout, role, choice->number)) ||
            (choice->name && !take_by_title(rows, options, layout, role)))
            return false;
    }
    for (ColumnRole role = 0; role < ROLE_TOTAL; role++)
        if (is_open(options, layout, role))
            take_by_title(rows, options, layout, role);
    return true;
}

static Slice title_of(const SampleLayout *layout, size_t column) {
    return slice_of(layout->header ? names_text(layout->header, (uint32_t)column) : "");
}

static bool holds_timestamps(const SampleLayout *layout, size_t column) {
    static const char *const titles[] = {"time", "timestamp", "time:timestamp", "date", "datetime", NULL};
    const ColumnSurvey *survey = &layout->survey.items[column];
    return 2 * survey->timestamps > survey->filled.count || slice_is_among(title_of(layout, column), titles);
}

static size_t find_titled(const SampleLayout *layout, bool (*fits)(Slice title)) {
    for (size_t column = 0; layout->header && column < names_count(layout->header); column++)
        if (is_column_free(layout, column) && fits(title_of(layout, column)))
            return column;
    return NO_COLUMN;
}

static bool hint_other_readings(const RowReader *rows, const SampleLayout *layout) {
    if (layout->columns[ROLE_GROUP] != NO_COLUMN)
        return hint(rows->context, "name the column of the events with word:");
    size_t cases = find_titled(layout, is_case_title);
    if (cases != NO_COLUMN && find_titled(layout, is_event_title) != NO_COLUMN)
        return hint(
            rows->context,
            "for an event log, say group: %s, which joins the rows of each into a word; otherwise name "
            "the words' column with word:",
            slice_brief(title_of(layout, cases)).text);
    return hint(
        rows->context,
        "pick columns with word:, count: and label:; table: true reads them all, wide: true takes each "
        "cell as a symbol, and group: reads an event log%s",
        layout->header ? "; header: false makes the first row a word" : "");
}

static bool take_word_column(const RowReader *rows, const RowOptions *options, SampleLayout *layout) {
    size_t *word = &layout->columns[ROLE_WORD];
    if (*word == NO_COLUMN && layout->columns[ROLE_GROUP] != NO_COLUMN)
        *word = find_titled(layout, is_event_title);
    if (*word != NO_COLUMN)
        return true;
    layout->has_row_numbers =
        slice_is(title_of(layout, 0), "column 1") && next_unused(layout, 1) != NO_COLUMN &&
        (layout->numbered[0] == layout->row_count || layout->numbered[1] == layout->row_count);
    size_t first = next_unused(layout, layout->has_row_numbers);
    bool is_alone = first == NO_COLUMN || next_unused(layout, first + 1) == NO_COLUMN;
    if (layout->header && !is_alone && options->header != HEADER_PRESENT)
        return fail_missing(rows, layout, "word") || hint_other_readings(rows, layout);
    // A file of empty words and their counts has nothing in its first column.
    bool is_count = first != NO_COLUMN && is_alone && !layout->header && is_column_free(layout, 0) &&
                    layout->row_count == 1 && layout->survey.items[first].numbers.count == 1;
    *word = is_count || (first == NO_COLUMN && is_column_free(layout, 0)) ? 0 : first;
    return *word != NO_COLUMN || fail_missing(rows, layout, "word");
}

static bool check_word_column(const RowReader *rows, const RowOptions *options, const SampleLayout *layout) {
    size_t column = layout->columns[ROLE_WORD];
    bool is_log = layout->columns[ROLE_GROUP] != NO_COLUMN;
    if (is_column_chosen(options, ROLE_WORD) || (!is_log && !layout->header && column == 0))
        return true;
    if (is_log && holds_timestamps(layout, column)) {
        fail(rows->context, "column %zu holds timestamps, and no other is known to hold the events",
             column + 1);
        blame_file(rows->context, rows->lines);
        return hint(rows->context, "name the events' column with word:, and sort them with order: %zu",
                    column + 1);
    }
    if (title_has_role(rows->context, options, title_of(layout, column), ROLE_WORD))
        return true;
    record_guess(options, "%s in column %zu", is_log ? "events" : "words", column + 1);
    if (!is_log && find_titled(layout, is_event_title) != NO_COLUMN)
        warn(rows->context,
             "%s looks like an event log, but each row is read as a word; group: names the column whose rows "
             "form one, and word: %zu confirms this reading",
             rows->lines->name, column + 1);
    return true;
}

// The column that has the negative label holds the labels, be they numbers or not.
static bool take_by_negative(const RowReader *rows, const RowOptions *options, SampleLayout *layout) {
    size_t found = NO_COLUMN;
    for (size_t column = 0; is_open(options, layout, ROLE_LABEL) && column < layout->survey.count; column++) {
        if (!is_column_free(layout, column) || layout->survey.items[column].negatives == 0)
            continue;
        if (found != NO_COLUMN) {
            fail(rows->context, "columns %zu and %zu both have the negative label", found + 1, column + 1);
            return blame_file(rows->context, rows->lines) || hint(rows->context, "name one with label:");
        }
        found = column;
    }
    layout->columns[ROLE_LABEL] = found == NO_COLUMN ? layout->columns[ROLE_LABEL] : found;
    return true;
}

static void take_by_content(const RowOptions *options, SampleLayout *layout) {
    size_t column = next_unused(layout, layout->columns[ROLE_WORD]);
    for (; column != NO_COLUMN; column = next_unused(layout, column + 1)) {
        const ColumnSurvey *survey = &layout->survey.items[column];
        bool is_numeric = survey->numbers.count == survey->filled.count;
        if (is_numeric && is_open(options, layout, ROLE_COUNT)) {
            layout->columns[ROLE_COUNT] = column;
            record_guess(options, "counts in column %zu", column + 1);
        } else if (!is_numeric && is_open(options, layout, ROLE_LABEL)) {
            layout->counts_mix_with_labels = survey->numbers.count > 0 &&
                                             is_open(options, layout, ROLE_COUNT) &&
                                             next_unused(layout, column + 1) == NO_COLUMN;
            layout->columns[ROLE_LABEL] = column;
            record_guess(options, "labels in column %zu", column + 1);
        }
    }
}

// CSV with no header and more columns than a sample has may as well hold a symbol in each cell.
static bool report_unused(const RowReader *rows, const RowOptions *options, const SampleLayout *layout) {
    SCOPED(Text) ignored = {0};
    list_unused(&ignored, layout);
    bool is_guess = !layout->header && !chooses_columns(options);
    if (ignored.length > 0 && is_guess && rows->has_quotes) {
        fail(rows->context, "%s has no header, and more columns than a word, a count and a label",
             rows->lines->name);
        return hint_other_readings(rows, layout);
    }
    bool may_be_log =
        layout->columns[ROLE_GROUP] == NO_COLUMN && find_titled(layout, is_case_title) != NO_COLUMN;
    const char *advice = may_be_log ? ", and group: reads an event log" : "";
    if (layout->columns[ROLE_GROUP] != NO_COLUMN && layout->columns[ROLE_ORDER] == NO_COLUMN)
        advice = ", and order: sorts the events, which are in the file's order";
    if (ignored.length > 0 &&
        (is_open(options, layout, ROLE_COUNT) || is_open(options, layout, ROLE_LABEL) || !layout->header))
        note(rows->context, "%s: ignored column %s; count: and label: pick the columns to use%s",
             rows->lines->name, ignored.bytes, advice);
    return true;
}

// Of a wide file, all the other columns that have no role hold symbols.
static void take_row_names(const RowOptions *options, SampleLayout *layout) {
    layout->columns[ROLE_WORD] = NO_COLUMN;
    if (is_open(options, layout, ROLE_NAME) && is_column_free(layout, 0) &&
        (slice_is(title_of(layout, 0), "column 1") || is_case_title(title_of(layout, 0)))) {
        layout->columns[ROLE_NAME] = 0;
        record_guess(options, "row names in column 1");
    }
}

static bool take_columns(const RowReader *rows, const RowOptions *options, SampleLayout *layout) {
    for (ColumnRole role = 0; role < ROLE_TOTAL; role++)
        layout->columns[role] = NO_COLUMN;
    if (!layout->header && !is_column_chosen(options, ROLE_WORD) && !options->is_wide &&
        options->columns[ROLE_GROUP].number == 0 && layout->survey.items[0].filled.count > 0)
        layout->columns[ROLE_WORD] = 0;
    if (!take_chosen(rows, options, layout))
        return false;
    if (options->is_wide) {
        take_row_names(options, layout);
        return true;
    }
    bool is_titled = layout->header && layout->columns[ROLE_WORD] != NO_COLUMN;
    if (!take_word_column(rows, options, layout) || !check_word_column(rows, options, layout) ||
        !take_by_negative(rows, options, layout))
        return false;
    if (!is_titled && layout->columns[ROLE_GROUP] == NO_COLUMN)
        take_by_content(options, layout);
    return report_unused(rows, options, layout);
}

static Split choose_split(const RowOptions *options, const SampleLayout *layout) {
    if (options->has_split || options->alphabet)
        return options->has_split ? options->split : SPLIT_ALPHABET;
    if (options->is_wide || layout->columns[ROLE_GROUP] != NO_COLUMN)
        return SPLIT_CHARS;
    bool has_spaces = layout->survey.items[layout->columns[ROLE_WORD]].spaced.count > 0;
    record_guess(options, has_spaces ? "cut at spaces" : "cut into characters");
    return has_spaces ? SPLIT_SPACES : SPLIT_CHARS;
}

bool find_sample_layout(RowReader *rows, const RowOptions *options, SampleLayout *layout) {
    layout->notation = (Notation){options->decimal, rows->separator};
    if (!find_sample_header(rows, options, &layout->header) || !survey_rows(rows, options, layout) ||
        !take_columns(rows, options, layout))
        return false;
    layout->split = choose_split(options, layout);
    return !context_failed(rows->context);
}
