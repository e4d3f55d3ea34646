#include "runtime/formats/rows/row_reader.h"

#include "runtime/formats/trial.h"

enum { SAMPLED_ROWS = 60 };

#define SEPARATORS "\t;,"

void row_reader_clear(RowReader *rows) {
    release(TAKE(rows->cells.items));
    text_clear(&rows->unquoted);
}

static size_t piece_length(const RowReader *rows, Slice rest) {
    const char *separator = memchr(rest.text, rows->separator, rest.length);
    return separator ? (size_t)(separator - rest.text) : rest.length;
}

// Gathers the text up to the closing quote, which may be on a later line, and leaves `*rest` after that
// quote.
static bool unquote(RowReader *rows, Slice *rest) {
    while (keep_going(rows->context)) {
        const char *quote = memchr(rest->text, '"', rest->length);
        size_t length = quote ? (size_t)(quote - rest->text) : rest->length;
        text_append_bytes(&rows->unquoted, rest->text, length);
        if (quote) {
            *rest = slice_after(*rest, length + 1);
            if (!slice_starts_with(*rest, "\""))
                return text_check(rows->context, &rows->unquoted);
        } else if (!line_reader_next(rows->lines)) {
            fail_at_row(rows, "the quote that opens on this line is never closed");
            return hint(
                rows->context,
                "the file may be cut off; if the quote is a symbol, format: \"words\" knows no quoting");
        }
        text_append_char(&rows->unquoted, quote ? '"' : '\n');
        *rest = quote ? slice_after(*rest, 1) : rows->lines->line;
    }
    return false;
}

// The cell's text is found later, by its length, since the storage may still move.
static bool read_quoted(RowReader *rows, Slice *rest) {
    size_t before = rows->unquoted.length;
    if (!unquote(rows, rest))
        return false;
    Slice after = {rest->text, piece_length(rows, *rest)};
    if (slice_trim(after).length > 0) {
        fail_at_row(rows, "a cell starts with a quote, but does not end with the next one");
        return hint(rows->context, "write a quote inside quotes twice; format: \"words\" knows no quoting");
    }
    *rest = slice_after(*rest, after.length);
    return vector_push(rows->context, &rows->cells, (Cell){{NULL, rows->unquoted.length - before}, true});
}

// Leaves `*rest` at the separator after the cell, or empty.
static bool read_cell(RowReader *rows, Slice *rest) {
    size_t length = piece_length(rows, *rest);
    Slice text = slice_trim((Slice){rest->text, length});
    if (rows->has_quotes && slice_starts_with(text, "\"")) {
        *rest = slice_after(*rest, (size_t)(text.text - rest->text) + 1);
        return read_quoted(rows, rest);
    }
    *rest = slice_after(*rest, length);
    return vector_push(rows->context, &rows->cells, (Cell){text, false});
}

static void finish_row(RowReader *rows) {
    const char *unquoted = text_string(&rows->unquoted);
    rows->filled = rows->extent = 0;
    for (size_t i = 0; i < rows->cells.count; i++) {
        Cell *cell = &rows->cells.items[i];
        if (cell->quoted) {
            cell->text.text = unquoted;
            unquoted += cell->text.length;
        }
        // A lone "" is how writers of CSV tell an empty cell from a blank line.
        if (cell->text.length > 0 || (cell->quoted && rows->cells.count == 1)) {
            rows->filled++;
            rows->extent = i + 1;
        }
    }
}

bool row_reader_next(RowReader *rows) {
    if (!keep_going(rows->context) || !line_reader_next(rows->lines))
        return false;
    rows->line_number = rows->lines->line_number;
    rows->cells.count = 0;
    text_truncate(&rows->unquoted, 0);
    for (Slice rest = rows->lines->line;; rest = slice_after(rest, 1)) {
        if (rows->separator == ' ')
            rest = slice_trim(rest);
        if (!read_cell(rows, &rest) || !keep_going(rows->context))
            return false;
        if (rest.length == 0)
            break;
    }
    finish_row(rows);
    return true;
}

bool row_reader_next_filled(RowReader *rows) {
    for (rows->follows_blank = false; row_reader_next(rows); rows->follows_blank = true)
        if (rows->filled > 0)
            return true;
    return false;
}

void warn_of_joined_lines(RowReader *rows, size_t word_column) {
    for (size_t i = 0; rows->line_number < rows->lines->line_number && i < rows->extent; i++) {
        Slice text = row_cell(rows, i);
        if (rows->warned_of_quotes || !slice_has(text, '\n') ||
            (i != word_column && !(rows->separator == '\t' && slice_has(text, '\t'))))
            continue;
        rows->warned_of_quotes = true;
        warn(rows->context,
             "%s:%zu: quotes join lines %zu to %zu into one row; if they are symbols, write each twice in a "
             "quoted cell, or say format: \"words\", which reads tabs and knows no quoting",
             rows->lines->name, rows->line_number, rows->line_number, rows->lines->line_number);
    }
}

static bool has_odd_quotes(Slice text) {
    bool odd = false;
    for (size_t i = 0; i < text.length; i++)
        odd ^= text.text[i] == '"';
    return odd;
}

// Whether a quote follows a separator in the text, and is not closed there.
static bool opens_a_quotation(Slice text) {
    for (size_t i = 1; i < text.length; i++)
        if (text.text[i] == '"' && strchr(SEPARATORS, text.text[i - 1]))
            return has_odd_quotes(slice_after(text, 1));
    return false;
}

// As the semicolon does in 1,"a;b".
static bool cuts_a_quotation(const RowReader *rows) {
    for (size_t i = 0; i + 1 < rows->cells.count; i++)
        if (!rows->cells.items[i].quoted && opens_a_quotation(rows->cells.items[i].text))
            return true;
    return false;
}

// Whether the next line lies in a cell that another separator would see as quoted.
static bool ends_in_a_quotation(const RowReader *rows, bool started_in_one) {
    Cell last = rows->cells.items[rows->cells.count - 1];
    if (started_in_one)
        return !has_odd_quotes(rows->lines->line);
    return !last.quoted && opens_a_quotation(last.text) && has_odd_quotes(rows->lines->line);
}

// Counts the cells of the first rows, from the first that is cut at all, since a title may stand above it.
// A separator that is wrong may trip over quotes, which ends the count and is no error.
static size_t sample_widths(const RowReader *model, char separator, size_t *widths, bool *tripped) {
    SCOPED(Trial) trial = trial_start(model->context);
    LineReader lines = *model->lines;
    SCOPED(RowReader) rows = {&trial.context, &lines, separator, true};
    size_t count = 0;
    bool is_quoted = false;
    for (size_t seen = 0; seen < SAMPLED_ROWS && row_reader_next_filled(&rows); seen++) {
        if (count > 0 || rows.cells.count > 1)
            widths[count++] = is_quoted || cuts_a_quotation(&rows) ? 0 : rows.cells.count;
        is_quoted = ends_in_a_quotation(&rows, is_quoted);
    }
    *tripped = context_failed(&trial.context);
    return count;
}

// How many of the first rows the separator cuts into the same number of cells; 0 if it is a stray.
static size_t evenness(const RowReader *model, char separator, bool is_usual) {
    size_t widths[SAMPLED_ROWS];
    bool tripped = false;
    size_t count = sample_widths(model, separator, widths, &tripped);
    size_t best = 0;
    for (size_t i = 0; i < count; i++) {
        size_t same = 0;
        for (size_t j = 0; j < count; j++)
            same += widths[i] > 1 && (widths[j] == widths[i] || (model->is_ragged && widths[j] > 1));
        best = same > best ? same : best;
    }
    LineReader lines = *model->lines;
    bool is_one_line = line_reader_next_filled(&lines) && !line_reader_next_filled(&lines);
    return is_usual || model->is_ragged || (2 * best >= count && (best > 1 || (is_one_line && !tripped)))
               ? best
               : 0;
}

// In "ab;1,5" the comma cuts as evenly as the semicolon, so the order of the candidates settles a tie.
static char find_separator(const RowReader *rows, char usual) {
    char separator = usual;
    size_t best = 0;
    for (const char *candidate = SEPARATORS; *candidate; candidate++) {
        size_t score = evenness(rows, *candidate, *candidate == usual);
        if (score > best) {
            best = score;
            separator = *candidate;
        }
    }
    return separator;
}

bool row_reader_start(RowReader *rows, size_t skip, char usual) {
    if (!line_reader_skip(rows->context, rows->lines, skip))
        return false;
    LineReader ahead = *rows->lines;
    if (rows->has_quotes && line_reader_next(&ahead) && ahead.line.length == strlen("sep=;") &&
        slice_is_like((Slice){ahead.line.text, strlen("sep=")}, "sep=")) {
        line_reader_next(rows->lines);
        if (rows->separator == '\0')
            rows->separator = ahead.line.text[strlen("sep=")];
    }
    if (rows->separator == '\0')
        rows->separator = find_separator(rows, usual);
    return !context_failed(rows->context);
}
