#include "runtime/formats/rows/table_reader.h"

#include <ctype.h>

#include "runtime/base/unicode.h"
#include "runtime/formats/rows/csv.h"
#include "runtime/formats/rows/sample_header.h"
#include "runtime/formats/rows/sample_layout.h"

enum { SAMPLED_ROWS = 40 };

typedef enum { SORT_NUMBER, SORT_MISSING, SORT_BOOLEAN, SORT_CODE, SORT_TEXT, SORT_TOTAL } CellSort;

struct TableColumn {
    size_t counts[2][SORT_TOTAL]; // Of the bare cells, and of those in quotes.
    bool is_numeric, is_mostly_numeric, is_boolean, has_codes, warned;
};

void table_reader_clear(TableReader *table) {
    names_release(TAKE(table->columns));
    names_release(TAKE(table->row_names));
    release(TAKE(table->survey));
    row_reader_clear(&table->rows);
}

static bool is_infinity(Slice text) {
    if (slice_starts_with(text, "-") || slice_starts_with(text, "+"))
        text = slice_after(text, 1);
    return slice_is_like(text, "inf") || slice_is_like(text, "infinity");
}

static bool is_missing(Slice text) {
    return slice_is(text, "NA") || slice_is_like(text, "N/A") || slice_is(text, "#N/A") ||
           slice_is_like(text, "NaN") || slice_is_like(text, "null");
}

static CellSort sort_of(Notation *notation, Slice text) {
    NumberShape shape = notation_observe(notation, text);
    if (shape == NUMBER_PLAIN && text.length > 1 && text.text[0] == '0' &&
        isdigit((unsigned char)text.text[1]))
        return SORT_CODE;
    if (shape == NUMBER_PLAIN || shape == NUMBER_GROUPED || is_infinity(text))
        return SORT_NUMBER;
    if (slice_is_like(text, "true") || slice_is_like(text, "false"))
        return SORT_BOOLEAN;
    return is_missing(text) ? SORT_MISSING : SORT_TEXT;
}

bool looks_like_value(Slice text) {
    return sort_of(&(Notation){0}, text) != SORT_TEXT;
}

typedef struct {
    RowMark mark;
    size_t extent, cell_count;
    bool is_comment, follows_blank;
} Glance;

// A header is about as wide as the rows below it; a title is narrower, or stands apart.
static bool is_title(const Glance *row, const Glance *next, size_t widest) {
    if (row->is_comment || row->extent >= widest)
        return row->is_comment;
    if (row->extent == 1 || (next->follows_blank && row->extent < next->extent))
        return true;
    return 2 * row->extent <= widest && row->cell_count != next->cell_count;
}

bool seek_table_header(RowReader *rows) {
    Glance glances[SAMPLED_ROWS];
    size_t count = 0;
    size_t widest = 0;
    for (RowMark mark = row_reader_mark(rows); count < SAMPLED_ROWS && row_reader_next_filled(rows);
         mark = row_reader_mark(rows)) {
        bool is_comment = slice_starts_with(row_cell(rows, 0), "# ") && !rows->cells.items[0].quoted;
        glances[count++] = (Glance){mark, rows->extent, rows->cells.count, is_comment, rows->follows_blank};
        widest = !is_comment && rows->extent > widest ? rows->extent : widest;
    }
    if (context_failed(rows->context) || count == 0)
        return fail(rows->context, "%s is empty, so it has no header", rows->lines->name);
    size_t header = 0;
    while (header + 1 < count && is_title(&glances[header], &glances[header + 1], widest))
        header++;
    row_reader_seek(rows, glances[header].mark);
    return row_reader_next_filled(rows);
}

bool find_name_column(const RowReader *rows, const RowOptions *options, size_t width, size_t *column) {
    const ColumnChoice *choice = &options->columns[ROLE_NAME];
    *column = choice->name ? 0 : choice->number - 1;
    while (choice->name && *column < width &&
           !title_has_role(rows->context, options, csv_unguard(row_cell(rows, *column)), ROLE_NAME))
        ++*column;
    if (*column < width)
        return true;
    if (choice->name)
        fail(rows->context, "no column is called %s; the first is %s",
             slice_brief(slice_of(choice->name)).text, slice_brief(row_cell(rows, 0)).text);
    else
        fail(rows->context, "row_names: %zu is past the last column, which is %zu", choice->number, width);
    return blame_file(rows->context, rows->lines);
}

static bool survey_row(TableReader *table, bool *has_bare_cell) {
    const RowReader *rows = &table->rows;
    if (rows->extent > table->width) {
        fail_at_row(rows, "this row has %zu cells, but the first has %zu", rows->extent, table->width);
        return hint(rows->context,
                    "a cell that holds the separator must stand in quotes; skip: passes over a title");
    }
    for (size_t column = 0; column < rows->extent; column++) {
        Cell cell = rows->cells.items[column];
        if (cell.text.length > 0)
            table->survey[column].counts[cell.quoted][sort_of(&table->notation, cell.text)]++;
        *has_bare_cell |= cell.text.length > 0 && !cell.quoted;
    }
    return true;
}

// Some programs leave the empty cells at the end of a row out, but then not only in an unfinished last line.
static bool report_short_rows(const TableReader *table, size_t count, size_t first_line) {
    const LineReader *lines = table->rows.lines;
    if (count == 1 && first_line == lines->line_number && lines->text.bytes[lines->text.length - 1] != '\n') {
        fail_at_line(table->rows.context, lines, "the last row has too few cells");
        return hint(table->rows.context, "the file may be cut off");
    }
    if (count > 0)
        warn(table->rows.context, "%s:%zu: this row has too few cells, and the rest are nil (%zu such row%s)",
             lines->name, first_line, count, plural(count));
    return true;
}

static bool survey_rows(TableReader *table, size_t titled_width) {
    RowReader *rows = &table->rows;
    size_t short_rows = 0;
    size_t first_short_line = 0;
    size_t total_line = 0;
    for (; row_reader_next_filled(rows); table->row_count++) {
        if (!survey_row(table, &table->quotes_mean_text))
            return false;
        if (rows->cells.count < titled_width && short_rows++ == 0)
            first_short_line = rows->line_number;
        Slice first = row_cell(rows, 0);
        total_line = is_total_title(first) && isupper((unsigned char)first.text[0]) ? rows->line_number : 0;
    }
    if (total_line > 0 && table->row_count > 2)
        warn(rows->context, "%s:%zu: this row looks like a total, but is read as a row like the others",
             rows->lines->name, total_line);
    return !context_failed(rows->context) && report_short_rows(table, short_rows, first_short_line);
}

static void judge_column(TableColumn *column, bool quotes_mean_text) {
    size_t counts[SORT_TOTAL] = {0};
    for (CellSort sort = 0; sort < SORT_TOTAL; sort++) {
        counts[sort] += column->counts[false][sort];
        counts[quotes_mean_text ? SORT_TEXT : sort] += column->counts[true][sort];
    }
    bool has_text = counts[SORT_TEXT] > 0;
    column->has_codes = counts[SORT_CODE] > 0;
    column->is_numeric = !has_text && counts[SORT_BOOLEAN] == 0 && counts[SORT_NUMBER] > 0;
    column->is_mostly_numeric = !column->has_codes && 2 * counts[SORT_TEXT] <= counts[SORT_NUMBER];
    column->is_boolean =
        !has_text && !column->has_codes && counts[SORT_NUMBER] == 0 && counts[SORT_BOOLEAN] > 0;
}

static bool is_unused(const TableColumn *column) {
    static const TableColumn unused = {0};
    return memcmp(column->counts, unused.counts, sizeof unused.counts) == 0;
}

static size_t place_of(const TableReader *table, size_t column) {
    return column + (column >= table->name_column);
}

// Names that repeat or are missing cannot name rows. Unless they were asked for, they stay a column.
static bool read_row_names(TableReader *table, size_t column, bool is_chosen) {
    RowReader *rows = &table->rows;
    SCOPED(Names) *names = names_create(rows->context);
    while (names && row_reader_next_filled(rows)) {
        SCOPED(Text) name = {0};
        Slice text = csv_unguard(row_cell(rows, column));
        uint32_t count = names_count(names);
        if (text.length == 0 && (column >= rows->cells.count || !rows->cells.items[column].quoted))
            return !is_chosen || fail_at_row(rows, "this row has no name");
        if (!unicode_append_normalized(rows->context, &name, text.text, text.length) ||
            names_add(rows->context, names, text_string(&name), name.length) != count)
            return !context_failed(rows->context) &&
                   (!is_chosen ||
                    fail_at_row(rows, "an earlier row is called %s too", slice_brief(text).text));
    }
    table->row_names = TAKE(names);
    table->name_column = column;
    return !context_failed(rows->context);
}

static bool name_columns(TableReader *table, const Names *titles, size_t titled_width) {
    Context *context = table->rows.context;
    while (table->width > titled_width && is_unused(&table->survey[table->width - 1]))
        table->width--;
    table->columns = names_create(context);
    for (size_t column = 0; table->columns && place_of(table, column) < table->width; column++) {
        size_t place = place_of(table, column);
        Slice title = csv_unguard(slice_of(names_text(titles, (uint32_t)place)));
        if (names_add_unique(context, table->columns, title.text) == NO_INDEX)
            return false;
        judge_column(&table->survey[place], table->quotes_mean_text);
    }
    return table->columns != NULL;
}

// A fraction stays text, as it may be a date, but it is no title.
static bool is_matrix_entry(Slice text) {
    return sort_of(&(Notation){0}, text) == SORT_NUMBER || (slice_has(text, '/') && is_count_text(text));
}

// Whether the cells from `first` on are numbers, but for some that are missing.
static bool is_row_of_numbers(const RowReader *rows, size_t first) {
    for (size_t column = first; column < rows->extent; column++) {
        Slice text = row_cell(rows, column);
        if (text.length > 0 && !is_matrix_entry(text) && !is_missing(text))
            return false;
    }
    return true;
}

typedef enum { NUMBERS_ANY, NUMBERS_RISING, NUMBERS_YEARS } NumberRun;

// Numbers that are titles are nearly always years, or whole and rising.
static NumberRun find_run(const RowReader *rows, size_t first) {
    enum { MIN_YEAR = 1800, MAX_YEAR = 2200 };
    bool rises = rows->extent > first + 1;
    bool are_years = true;
    for (size_t column = first, previous = 0, number = 0; column < rows->extent;
         column++, previous = number) {
        if (!slice_to_count(row_cell(rows, column), &number))
            return NUMBERS_ANY;
        rises &= column == first || number > previous;
        are_years &= number >= MIN_YEAR && number <= MAX_YEAR && number != previous;
    }
    if (are_years)
        return NUMBERS_YEARS;
    return rises ? NUMBERS_RISING : NUMBERS_ANY;
}

// Whether the current row is no header, but a row of numbers like all below it.
static bool starts_matrix(const RowReader *top, const RowOptions *options) {
    size_t first = options->columns[ROLE_NAME].number == 1;
    if (names_a_column(options) || row_cell(top, 0).length == 0 || !is_row_of_numbers(top, first) ||
        !is_matrix_entry(row_cell(top, first)))
        return false;
    // Between commas, "1,5" needs its quotes; other quotes set a title off from bare numbers.
    bool is_quoted = top->cells.items[first].quoted && !slice_has(row_cell(top, first), ',');
    LineReader lines = *top->lines;
    SCOPED(RowReader) rows = {top->context, &lines, top->separator, true};
    size_t height = 1;
    bool has_decimals = false;
    for (; row_reader_next_filled(&rows); height++) {
        if (!is_row_of_numbers(&rows, first) ||
            (is_quoted && first < rows.extent && !rows.cells.items[first].quoted))
            return false;
        for (size_t column = first; column < rows.extent; column++)
            has_decimals |=
                slice_has(row_cell(&rows, column), '.') || slice_has(row_cell(&rows, column), ',');
    }
    // Of the rising runs, only 0, 1 is a row of probabilities.
    bool is_like_rest = !has_decimals || slice_is(row_cell(top, top->extent - 1), "1");
    NumberRun run = find_run(top, first);
    if (run == NUMBERS_ANY || (run == NUMBERS_RISING && is_like_rest && height == top->extent - first))
        return !is_quoted || height > 1;
    warn(top->context, "%s:%zu: this row of numbers is read as the header; say header: true or header: false",
         top->lines->name, top->line_number);
    return false;
}

// Leaves the reader at the first row of data, and the header, if there is one, as its current row.
static Names *read_titles(TableReader *table, const RowOptions *options) {
    RowReader *rows = &table->rows;
    RowMark start = row_reader_mark(rows);
    bool is_guess = options->header == HEADER_UNKNOWN;
    if (is_guess ? !seek_table_header(rows) : !row_reader_next_filled(rows)) {
        fail(rows->context, "%s is empty, so it has no header", rows->lines->name);
        return NULL;
    }
    table->width = rows->cells.count;
    bool has_header = is_guess ? !starts_matrix(rows, options) : options->header == HEADER_PRESENT;
    if (is_guess)
        record_guess(options, has_header ? "header on line %zu" : "no header, numbers from line %zu",
                     rows->line_number);
    if (!has_header) {
        size_t line_number = rows->line_number;
        row_reader_seek(rows, start);
        while (rows->lines->line_number + 1 < line_number && line_reader_next(rows->lines))
            continue;
        rows->cells.count = rows->extent = 0;
    }
    for (size_t column = 0; column < rows->extent; column++)
        table->quotes_mean_text |= !rows->cells.items[column].quoted && row_cell(rows, column).length > 0;
    return titles_of_row(rows, table->width);
}

bool table_reader_open(Context *context, TableReader *table, LineReader *lines, const RowOptions *options,
                       char usual_separator) {
    RowReader *rows = &table->rows;
    *rows = (RowReader){context, lines, options->separator, true};
    if (!row_reader_start(rows, options->skip, usual_separator))
        return false;
    record_separator(options, rows->separator, usual_separator);
    SCOPED(Names) *titles = read_titles(table, options);
    table->survey = titles ? ALLOCATE(context, table->width, TableColumn) : NULL;
    bool is_chosen = is_column_chosen(options, ROLE_NAME);
    size_t name_column = 0;
    if (table->survey == NULL || (is_chosen && !find_name_column(rows, options, table->width, &name_column)))
        return false;
    table->notation = (Notation){options->decimal, rows->separator};
    table->name_column = NO_COLUMN;
    size_t titled_width = rows->extent;
    bool has_corner = titled_width > 1 && row_cell(rows, 0).length == 0 && !chooses_columns(options);
    RowMark start = row_reader_mark(rows);
    if (!survey_rows(table, titled_width))
        return false;
    row_reader_seek(rows, start);
    if (has_corner && is_unused(&table->survey[0]) && table->row_count > 0)
        table->name_column = 0;
    else if ((has_corner || is_chosen) && !read_row_names(table, name_column, is_chosen))
        return false;
    row_reader_seek(rows, start);
    return name_columns(table, titles, titled_width);
}

bool table_reader_next(TableReader *table) {
    if (!row_reader_next_filled(&table->rows))
        return false;
    warn_of_joined_lines(&table->rows, SIZE_MAX);
    return true;
}

// Between commas, "1,5" needs its quotes, so they cannot show that it is text.
static bool is_quoted_text(TableReader *table, TableColumn *column, Cell cell) {
    if (!cell.quoted || !table->quotes_mean_text)
        return false;
    if (table->rows.separator != ',' || !slice_has(cell.text, ',') || number_shape(cell.text) == NOT_A_NUMBER)
        return true;
    if (table->notation.decimal != '\0')
        return false;
    if (!column->warned)
        warn(table->rows.context,
             "%s:%zu: %s is read as text; if it is a number, say decimal: \",\" or decimal: \".\"",
             table->rows.lines->name, table->rows.line_number, slice_brief(cell.text).text);
    column->warned = true;
    return true;
}

static bool is_number_in(const TableReader *table, const TableColumn *column, Slice text) {
    if (column->has_codes)
        return false;
    return column->is_numeric || table->notation.decimal != '\0' || number_shape(text) == NUMBER_PLAIN ||
           slice_is(text, "Inf") || slice_is(text, "-Inf");
}

static void warn_of_stray_text(const TableReader *table, size_t column, Slice text) {
    TableColumn *survey = &table->survey[place_of(table, column)];
    if (!survey->is_mostly_numeric || survey->warned)
        return;
    warn(table->rows.context, "%s:%zu: %s is read as text, though the column %s is mostly numbers",
         table->rows.lines->name, table->rows.line_number, slice_brief(text).text,
         slice_brief(slice_of(names_text(table->columns, (uint32_t)column))).text);
    survey->warned = true;
}

bool table_reader_field(TableReader *table, size_t column, Field *field) {
    size_t place = place_of(table, column);
    Cell cell = place < table->rows.cells.count ? table->rows.cells.items[place] : (Cell){slice_of("")};
    TableColumn *survey = &table->survey[place];
    *field = (Field){FIELD_TEXT, .text = csv_unguard(cell.text)};
    if (is_quoted_text(table, survey, cell))
        return true;
    CellSort sort = sort_of(&(Notation){0}, cell.text);
    if (cell.text.length == 0 || (sort == SORT_MISSING && (survey->is_numeric || survey->is_boolean)))
        field->kind = FIELD_EMPTY;
    else if (sort == SORT_BOOLEAN && survey->is_boolean)
        *field = (Field){FIELD_BOOLEAN, .boolean = slice_is_like(cell.text, "true")};
    else if (sort == SORT_TEXT)
        warn_of_stray_text(table, column, cell.text);
    if (sort != SORT_NUMBER || !is_number_in(table, survey, cell.text))
        return true;
    *field = (Field){FIELD_NUMBER, .number = number_float(cell.text.text[0] == '-' ? -INFINITY : INFINITY)};
    return is_infinity(cell.text) ||
           notation_read(table->rows.context, &table->notation, cell.text, &field->number) ||
           blame_row(&table->rows);
}
