#include "runtime/formats/rows/feature_chart.h"

#include "runtime/base/unicode.h"
#include "runtime/formats/rows/csv.h"
#include "runtime/formats/rows/table_reader.h"
#include "runtime/formats/trial.h"

void feature_chart_clear(FeatureChart *chart) {
    names_release(TAKE(chart->segments));
    names_release(TAKE(chart->features));
    names_release(TAKE(chart->values));
    release(TAKE(chart->cells.items));
}

// 0 if it is none.
static char simple_value(Slice text) {
    text = slice_trim(text);
    if (slice_is(text, "+") || slice_is(text, "0"))
        return text.text[0];
    return slice_is_minus(text) ? '-' : '\0';
}

// A value in its plain spelling, or empty if the cell holds none.
typedef struct {
    char text[32];
} FeatureValue;

static FeatureValue feature_value(Slice rest) {
    FeatureValue value = {{0}};
    rest = csv_unguard(rest);
    for (size_t length = 0; length + 2 <= sizeof value.text; length += 2) {
        const char *comma = memchr(rest.text, ',', rest.length);
        size_t size = comma ? (size_t)(comma - rest.text) : rest.length;
        value.text[length] = simple_value((Slice){rest.text, size});
        if (value.text[length] == '\0')
            break;
        if (comma == NULL)
            return value;
        value.text[length + 1] = ',';
        rest = slice_after(rest, size + 1);
    }
    return (FeatureValue){{0}};
}

static bool is_feature_value(Slice text) {
    return feature_value(text).text[0] != '\0';
}

typedef struct {
    RowReader rows;
    FeatureChart *chart;
    size_t width, segment_column;
    bool *is_feature; // For each column.
    Text name;
} ChartReader;

DEFINE_CLEANUP(ChartReader, reader) {
    row_reader_clear(&reader->rows);
    release(reader->is_feature);
    text_clear(&reader->name);
}

// The index of the name, which is added if it is new; NO_INDEX after an error.
static uint32_t add_name(ChartReader *reader, Names *names, Slice text, const char *what) {
    Context *context = reader->rows.context;
    text = slice_trim(csv_unguard(text));
    text_truncate(&reader->name, 0);
    if (text.length == 0)
        fail_at_row(&reader->rows, "a %s has no name", what);
    if (text.length == 0 || !unicode_append_normalized(context, &reader->name, text.text, text.length))
        return NO_INDEX;
    return names_add(context, names, reader->name.bytes, reader->name.length);
}

// The cell above the segments may be empty, have a title, or be left out.
static bool find_columns(ChartReader *reader, const RowOptions *options) {
    const RowReader *header = &reader->rows;
    LineReader lines = *header->lines;
    SCOPED(RowReader) below = {header->context, &lines, header->separator, true};
    bool has_row = row_reader_next_filled(&below);
    bool lacks_corner = row_cell(header, 0).length > 0 && has_row && below.extent == header->extent + 1;
    reader->width = header->extent + lacks_corner;
    reader->is_feature = ALLOCATE(header->context, reader->width, bool);
    if (reader->is_feature == NULL ||
        (!lacks_corner && is_column_chosen(options, ROLE_NAME) &&
         !find_name_column(header, options, reader->width, &reader->segment_column)))
        return false;
    memset(reader->is_feature, !has_row, reader->width);
    for (; has_row; has_row = row_reader_next_filled(&below))
        for (size_t column = 0; column < reader->width && column < below.extent; column++)
            reader->is_feature[column] =
                reader->is_feature[column] || is_feature_value(row_cell(&below, column));
    reader->is_feature[reader->segment_column] = false;
    return !context_failed(header->context);
}

static bool read_titles(ChartReader *reader, const RowOptions *options) {
    const RowReader *rows = &reader->rows;
    Names *features = reader->chart->features;
    bool has_name = false;
    size_t columns = 0;
    for (size_t column = reader->width - rows->extent; column < reader->width; column++) {
        Slice title = row_cell(rows, column - (reader->width - rows->extent));
        uint32_t count = names_count(features);
        if (!reader->is_feature[column] && column != reader->segment_column)
            record_guess(options, "without %s", slice_brief(title).text);
        if (!reader->is_feature[column])
            continue;
        columns++;
        has_name |= !is_feature_value(title);
        if (add_name(reader, features, title, "feature") != count && has_name)
            return !context_failed(rows->context) &&
                   fail_at_row(rows, "the feature %s is given twice", slice_brief(title).text);
    }
    if (has_name && names_count(features) == columns)
        return true;
    fail_at_row(rows, "this header names no features with +, - or 0 below them");
    return hint(rows->context, "it is an empty cell and then their names, separated by tabs or commas");
}

static bool read_values(ChartReader *reader) {
    const RowReader *rows = &reader->rows;
    FeatureChart *chart = reader->chart;
    for (size_t column = 0, feature = 0; column < reader->width; column++) {
        if (!reader->is_feature[column])
            continue;
        FeatureValue value = feature_value(row_cell(rows, column));
        if (value.text[0] == '\0')
            return fail_at_row(rows, "the value for %s is %s, not +, -, 0 or a contour such as +,-",
                               names_text(chart->features, (uint32_t)feature),
                               slice_brief(row_cell(rows, column)).text);
        uint32_t index = names_add(rows->context, chart->values, value.text, strlen(value.text));
        if (index == NO_INDEX || !vector_push(rows->context, &chart->cells, index))
            return false;
        feature++;
    }
    return true;
}

static bool read_segment(ChartReader *reader) {
    const RowReader *rows = &reader->rows;
    FeatureChart *chart = reader->chart;
    Slice name = row_cell(rows, reader->segment_column);
    if (rows->extent > reader->width ||
        (rows->extent < reader->width && reader->is_feature[reader->width - 1]))
        return fail_at_row(rows, "the segment %s has %zu value%s, but there are %zu features",
                           slice_brief(name).text, rows->extent - 1, plural(rows->extent - 1),
                           reader->width - 1);
    size_t count = names_count(chart->segments);
    size_t width = names_count(chart->features);
    size_t segment = read_values(reader) ? add_name(reader, chart->segments, name, "segment") : NO_INDEX;
    if (segment == NO_INDEX || segment == count)
        return segment == count;
    chart->cells.count -= width;
    const uint32_t *cells = chart->cells.items;
    return memcmp(cells + segment * width, cells + count * width, width * sizeof *cells) == 0 ||
           fail_at_row(rows, "the segment %s is given twice, with other values", slice_brief(name).text) ||
           hint(rows->context, "row_names: picks the column of the segments");
}

static bool has_values(const ChartReader *reader) {
    for (size_t column = 0; column < reader->width; column++)
        if (reader->is_feature[column] && is_feature_value(row_cell(&reader->rows, column)))
            return true;
    return false;
}

// PHOIBLE also lists marks that have no features.
static bool read_segments(ChartReader *reader) {
    RowReader *rows = &reader->rows;
    size_t bare_rows = 0;
    size_t first_line = 0;
    while (row_reader_next_filled(rows)) {
        if (!has_values(reader))
            first_line = bare_rows++ == 0 ? rows->line_number : first_line;
        else if (!read_segment(reader))
            return false;
    }
    if (bare_rows > 0)
        warn(rows->context, "%s:%zu: this row has no +, - or 0, and is left out (%zu such row%s)",
             rows->lines->name, first_line, bare_rows, plural(bare_rows));
    return !context_failed(rows->context);
}

bool read_feature_chart(Context *context, LineReader *lines, const RowOptions *options, FeatureChart *chart) {
    SCOPED(ChartReader) reader = {{context, lines, options->separator, true}, chart};
    RowReader *rows = &reader.rows;
    chart->segments = names_create(context);
    chart->features = names_create(context);
    chart->values = names_create(context);
    if (!chart->segments || !chart->features || !chart->values ||
        !row_reader_start(rows, options->skip, '\t') || !seek_table_header(rows))
        return false;
    if (rows->line_number > options->skip + 1)
        record_guess(options, "header on line %zu", rows->line_number);
    return find_columns(&reader, options) && read_titles(&reader, options) && read_segments(&reader);
}

bool looks_like_feature_chart(Context *context, LineReader *lines) {
    enum { SAMPLED_ROWS = 3, MIN_WITHOUT_CORNER = 4 };
    SCOPED(Trial) trial = trial_start(context);
    SCOPED(RowReader) rows = {&trial.context, lines, '\0', true};
    if (!row_reader_start(&rows, 0, '\t') || !seek_table_header(&rows) ||
        (row_cell(&rows, 0).length > 0 && rows.extent < MIN_WITHOUT_CORNER) ||
        is_feature_value(row_cell(&rows, 1)) || number_shape(row_cell(&rows, 1)) != NOT_A_NUMBER)
        return false;
    size_t cells = 0;
    size_t values = 0;
    bool has_sign = false;
    for (int seen = 0; seen < SAMPLED_ROWS && row_reader_next_filled(&rows); seen++) {
        for (size_t column = 1; column < rows.extent; column++, cells++) {
            char value = feature_value(row_cell(&rows, column)).text[0];
            values += value != '\0';
            has_sign |= value == '+' || value == '-';
        }
    }
    return has_sign && 3 * values > 2 * cells;
}
