#include "runtime/formats/rows/sample_header.h"

#include <ctype.h>

#include "runtime/base/unicode.h"
#include "runtime/formats/rows/sample_layout.h"

enum { MAX_TITLE_ROWS = 30, MAX_ROWS_ABOVE_ONE_COLUMN = 4, SAMPLED_ROWS = 50, SAMPLED_COLUMNS = 64 };

static const char *const usual_titles[ROLE_TOTAL][6] = {
    [ROLE_WORD] = {"word", "words"},
    [ROLE_COUNT] = {"count", "counts", "frequency", "freq", "weight"},
    [ROLE_LABEL] = {"label", "labels"},
};

static bool same_when_normalized(Context *context, Slice title, const char *name) {
    SCOPED(Text) left = {0};
    SCOPED(Text) right = {0};
    return unicode_append_normalized(context, &left, title.text, title.length) &&
           unicode_append_normalized(context, &right, name, strlen(name)) &&
           slice_is_like(slice_of_text(&left), text_string(&right));
}

bool title_has_role(Context *context, const RowOptions *options, Slice title, ColumnRole role) {
    title = slice_trim(title);
    if (options->columns[role].name)
        return same_when_normalized(context, title, options->columns[role].name);
    return slice_is_among(title, usual_titles[role]);
}

// Case and punctuation aside, so that "Case ID" is "case_id".
static bool is_spelling_of(Slice text, const char *const *titles) {
    char letters[24];
    size_t count = 0;
    for (size_t i = 0; i < text.length && count < sizeof letters; i++)
        if (!strchr(" _-.:", text.text[i]))
            letters[count++] = text.text[i];
    return slice_is_among((Slice){letters, count}, titles);
}

bool is_case_title(Slice text) {
    static const char *const titles[] = {
        "id", "case", "caseid", "caseconceptname", "trace", "traceid", "session", "sessionid", NULL};
    return is_spelling_of(text, titles);
}

bool is_event_title(Slice text) {
    static const char *const titles[] = {"event", "symbol", "activity", "action", "conceptname", NULL};
    return is_spelling_of(text, titles);
}

static bool is_common_title(Slice text) {
    static const char *const titles[] = {
        "id",    "index",  "case",     "session",  "trace",   "user",     "item", "name",          "sequence",
        "seq",   "string", "text",     "sentence", "token",   "form",     "ipa",  "transcription", "stimulus",
        "event", "symbol", "activity", "action",   "class",   "category", "type", "tag",           "target",
        "value", "v1",     "v2",       "column1",  "column2", NULL};
    for (ColumnRole role = 0; role < ROLE_TOTAL; role++)
        if (slice_is_among(text, usual_titles[role]))
            return true;
    return slice_is_among(text, titles);
}

bool is_total_title(Slice text) {
    if (text.length > 0 && text.text[text.length - 1] == ':')
        text.length--;
    return slice_is_like(text, "total") || slice_is_like(text, "totals") || slice_is_like(text, "sum") ||
           slice_is_like(text, "grand total");
}

Names *titles_of_row(const RowReader *rows, size_t count) {
    SCOPED(Names) *titles = names_create(rows->context);
    for (size_t column = 0; titles && column < count; column++) {
        SCOPED(Text) title = {0};
        Slice text = row_cell(rows, column);
        if (text.length == 0)
            text_printf(&title, "column %zu", column + 1);
        if (!unicode_append_normalized(rows->context, &title, text.text, text.length) ||
            names_add_unique(rows->context, titles, text_string(&title)) == NO_INDEX)
            return NULL;
    }
    return TAKE(titles);
}

typedef struct {
    size_t known;  // Roles that have a column here.
    size_t chosen; // Those of them that the user named.
    bool has_word, has_number, has_case, has_event;
} Titles;

static Titles look_at_titles(const RowReader *rows, const RowOptions *options) {
    Titles titles = {0};
    for (ColumnRole role = 0; role < ROLE_TOTAL; role++) {
        size_t column = 0;
        while (column < rows->extent && !title_has_role(rows->context, options, row_cell(rows, column), role))
            column++;
        bool found = column < rows->extent;
        titles.known += found;
        titles.chosen += found && options->columns[role].name != NULL;
        titles.has_word |= found && role == ROLE_WORD;
    }
    for (size_t column = 0; column < rows->extent; column++) {
        titles.has_number |= is_count_text(row_cell(rows, column));
        titles.has_case |= is_case_title(row_cell(rows, column));
        titles.has_event |= is_event_title(row_cell(rows, column));
    }
    return titles;
}

// "word" and "count" are English words too, so one of them alone proves less than two.
static bool is_known_header(const RowReader *rows, const RowOptions *options, size_t rows_above,
                            size_t widest_above, bool below_phrases) {
    Titles titles = look_at_titles(rows, options);
    if (titles.chosen > 0 && (rows->filled > 1 || widest_above <= 1))
        return true;
    if (titles.known == 0 || titles.has_number || !rows->has_quotes || widest_above > 1)
        return false;
    if (rows->filled > 1)
        return true;
    return titles.has_word && (below_phrases || rows->follows_blank) &&
           rows_above <= MAX_ROWS_ABOVE_ONE_COLUMN;
}

static bool is_verdict(Slice text) {
    static const char *const verdicts[] = {"+", "true", "false", "yes", "no", NULL};
    return slice_is_among(text, verdicts) || slice_is_minus(text);
}

// What the first rows hold below one cell.
typedef struct {
    size_t rows, numbers, verdicts, repeats;
} Below;

static void look_below(const RowReader *header, Below *columns, size_t count) {
    LineReader lines = *header->lines;
    SCOPED(RowReader) rows = {header->context, &lines, header->separator, header->has_quotes};
    for (size_t seen = 0; seen < SAMPLED_ROWS && row_reader_next_filled(&rows); seen++) {
        for (size_t column = 0; column < count; column++) {
            Slice text = row_cell(&rows, column);
            columns[column].rows++;
            columns[column].numbers += is_count_text(text);
            columns[column].verdicts += is_verdict(text);
            columns[column].repeats += slice_equal(text, row_cell(header, column));
        }
    }
}

static bool is_name(Slice text) {
    int32_t first = 0;
    return text.length > 0 && unicode_decode(text.text, text.length, &first) && unicode_is_letter(first);
}

// Words may be numbers, so the first column proves something only if the second has a title too.
// R and pandas leave the title of their row numbers empty, and pandas calls a column without a name 0.
static bool stands_above_row_numbers(const RowReader *header) {
    Slice corner = row_cell(header, 0);
    Slice title = row_cell(header, 1);
    Below columns[2] = {0};
    look_below(header, columns, 2);
    Below first = columns[0];
    Below second = columns[1];
    if (first.numbers < first.rows || first.rows < (corner.length > 0 ? 2 : 1) || second.repeats > 0)
        return false;
    if (corner.length > 0)
        return is_name(corner) && is_name(title);
    return header->has_quotes && (is_name(title) || (slice_is(title, "0") && second.numbers < second.rows));
}

// Whether the current row is all common titles, or all text with a column of numbers or verdicts below it.
static bool looks_like_header(const RowReader *header, const RowOptions *options) {
    Titles titles = look_at_titles(header, options);
    size_t fewest = header->has_quotes || titles.known > 0 ? 1 : 2;
    size_t common = is_common_title(row_cell(header, 0));
    Below columns[SAMPLED_COLUMNS] = {0};
    size_t count = header->extent < SAMPLED_COLUMNS ? header->extent : SAMPLED_COLUMNS;
    look_below(header, columns, count);
    for (size_t column = 1; !titles.has_number && column < count; column++) {
        Slice title = row_cell(header, column);
        Below below = columns[column];
        if ((below.rows >= fewest && below.numbers == below.rows && title.length > 0) ||
            (below.rows >= 2 && below.verdicts == below.rows && is_name(title) && !is_verdict(title)))
            return true;
        common += is_common_title(title) && below.repeats == 0;
    }
    return common == header->filled || (header->has_quotes && titles.has_case && titles.has_event) ||
           stands_above_row_numbers(header);
}

// A title such as "Counts, by word" may hold one known name, so a later row with two is preferred.
static bool seek_known_header(RowReader *rows, const RowOptions *options) {
    size_t widest = 0;
    bool found = false;
    bool below_phrases = true;
    RowMark place = row_reader_mark(rows);
    for (size_t above = 0; above <= MAX_TITLE_ROWS; above++) {
        RowMark mark = row_reader_mark(rows);
        if (!row_reader_next_filled(rows))
            break;
        if (look_at_titles(rows, options).known >= 2)
            return true;
        if (!found && is_known_header(rows, options, above, widest, below_phrases)) {
            found = true;
            place = mark;
        }
        widest = rows->filled > widest ? rows->filled : widest;
        below_phrases &= has_inner_space(row_cell(rows, 0).text, row_cell(rows, 0).length);
    }
    row_reader_seek(rows, place);
    return found && !context_failed(rows->context) && row_reader_next_filled(rows);
}

static bool seek_other_header(RowReader *rows, const RowOptions *options) {
    RowMark start = row_reader_mark(rows);
    bool is_expected = options->header == HEADER_PRESENT || names_a_column(options);
    for (size_t above = 0; above <= MAX_TITLE_ROWS && row_reader_next_filled(rows); above++) {
        if (rows->filled > 1)
            return is_expected || looks_like_header(rows, options);
        if (rows->extent == 2 && (options->header == HEADER_PRESENT || stands_above_row_numbers(rows) ||
                                  (is_common_title(row_cell(rows, 1)) && looks_like_header(rows, options))))
            return true;
    }
    row_reader_seek(rows, start);
    return is_expected && row_reader_next_filled(rows);
}

static bool ends_in_digit(Slice text) {
    return text.length > 0 && isdigit((unsigned char)text.text[text.length - 1]);
}

// Titles such as t1, t2, t3 are as many as the longest word has symbols, and none comes again as a symbol.
static bool is_wide_header(RowReader *rows) {
    enum { MIN_ROWS_BELOW_ANY_TITLES = 3 };
    if (row_cell(rows, 0).length == 0 || is_case_title(row_cell(rows, 0)))
        return true;
    size_t width = rows->extent;
    bool is_numbered = ends_in_digit(row_cell(rows, width - 1));
    SCOPED(Names) *titles = names_create(rows->context);
    for (size_t column = 0; titles && column < width; column++)
        if (names_add(rows->context, titles, row_cell(rows, column).text, row_cell(rows, column).length) !=
            column)
            return false;
    size_t count = 0;
    for (; titles && row_reader_next_filled(rows); count++) {
        is_numbered &= !ends_in_digit(row_cell(rows, rows->extent - 1));
        for (size_t column = 0; column < rows->extent; column++)
            if (column >= width ||
                names_find(titles, row_cell(rows, column).text, row_cell(rows, column).length) != NO_INDEX)
                return false;
    }
    return count >= (is_numbered ? 1 : MIN_ROWS_BELOW_ANY_TITLES);
}

static bool seek_wide_header(RowReader *rows) {
    for (size_t above = 0; above <= MAX_TITLE_ROWS; above++) {
        RowMark mark = row_reader_mark(rows);
        if (!row_reader_next_filled(rows))
            break;
        if (rows->extent > 1) {
            bool found = is_wide_header(rows);
            row_reader_seek(rows, mark);
            return found && row_reader_next_filled(rows);
        }
    }
    return false;
}

static bool seek_header(RowReader *rows, const RowOptions *options, bool is_guess) {
    RowMark start = row_reader_mark(rows);
    if (options->is_wide && is_guess)
        return seek_wide_header(rows);
    if (seek_known_header(rows, options))
        return true;
    row_reader_seek(rows, start);
    return !context_failed(rows->context) && seek_other_header(rows, options);
}

bool find_sample_header(RowReader *rows, const RowOptions *options, Names **header) {
    RowMark start = row_reader_mark(rows);
    if (options->header == HEADER_ABSENT)
        return true;
    size_t first_line = row_reader_next_filled(rows) ? rows->line_number : 0;
    bool may_have_header = rows->has_quotes || rows->filled > 1;
    bool is_guess = options->header == HEADER_UNKNOWN && !names_a_column(options);
    row_reader_seek(rows, start);
    if (context_failed(rows->context) || !seek_header(rows, options, is_guess) ||
        context_failed(rows->context)) {
        row_reader_seek(rows, start);
        if (is_guess && may_have_header)
            record_guess(options, "no header");
        return !context_failed(rows->context);
    }
    if (is_guess || first_line < rows->line_number)
        record_guess(options, "header on line %zu", rows->line_number);
    *header = titles_of_row(rows, rows->cells.count);
    return *header != NULL;
}
