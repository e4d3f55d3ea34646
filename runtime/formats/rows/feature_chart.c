#include "runtime/formats/rows/feature_chart.h"

#include "runtime/base/unicode.h"
#include "runtime/formats/rows/csv.h"
#include "runtime/formats/rows/table_reader.h"
#include "runtime/formats/trial.h"

void feature_chart_clear(FeatureChart *chart) {
    names_release(TAKE(chart->segments));
    names_release(TAKE(chart->features));
    text_clear(&chart->values);
}

// 0 if it is none.
static char feature_value(Slice text) {
    text = slice_trim(csv_unguard(text));
    if (slice_is(text, "+") || slice_is(text, "0"))
        return text.text[0];
    return slice_is_minus(text) ? '-' : '\0';
}

static bool add_new_name(const RowReader *rows, Names *names, Slice text, const char *what) {
    SCOPED(Text) name = {0};
    text = slice_trim(csv_unguard(text));
    if (text.length == 0)
        return fail_at_row(rows, "a %s has no name", what);
    uint32_t count = names_count(names);
    if (!unicode_append_normalized(rows->context, &name, text.text, text.length))
        return false;
    uint32_t index = names_add(rows->context, names, name.bytes, name.length);
    return index == count ||
           (index != NO_INDEX && fail_at_row(rows, "the %s %s is given twice", what, slice_brief(text).text));
}

// The cell above the segments may be empty, have a title, or be left out.
static bool read_header(RowReader *rows, FeatureChart *chart) {
    if (!seek_table_header(rows))
        return false;
    LineReader lines = *rows->lines;
    SCOPED(RowReader) below = {rows->context, &lines, rows->separator, true};
    bool lacks_corner =
        row_cell(rows, 0).length > 0 && row_reader_next_filled(&below) && below.extent == rows->extent + 1;
    bool has_name = false;
    for (size_t column = lacks_corner ? 0 : 1; column < rows->extent; column++)
        has_name |= feature_value(row_cell(rows, column)) == '\0';
    if (!has_name) {
        fail_at_row(rows, "this header names no features");
        return hint(rows->context, "it is an empty cell and then their names, separated by tabs or commas");
    }
    for (size_t column = lacks_corner ? 0 : 1; column < rows->extent; column++)
        if (!add_new_name(rows, chart->features, row_cell(rows, column), "feature"))
            return false;
    return !context_failed(rows->context);
}

static bool read_segment(const RowReader *rows, FeatureChart *chart) {
    uint32_t count = names_count(chart->features);
    if (rows->extent != (size_t)count + 1)
        return fail_at_row(rows, "the segment %s has %zu value%s, but there are %u features",
                           slice_brief(row_cell(rows, 0)).text, rows->extent - 1, plural(rows->extent - 1),
                           count);
    for (uint32_t feature = 0; feature < count; feature++) {
        Slice text = row_cell(rows, (size_t)feature + 1);
        if (feature_value(text) == '\0')
            return fail_at_row(rows, "the value for %s is %s, not +, - or 0",
                               names_text(chart->features, feature), slice_brief(text).text);
        text_append_char(&chart->values, feature_value(text));
    }
    return add_new_name(rows, chart->segments, row_cell(rows, 0), "segment");
}

bool read_feature_chart(Context *context, LineReader *lines, FeatureChart *chart) {
    SCOPED(RowReader) rows = {context, lines, '\0', true};
    chart->segments = names_create(context);
    chart->features = names_create(context);
    if (!chart->segments || !chart->features || !row_reader_start(&rows, 0, '\t') ||
        !read_header(&rows, chart))
        return false;
    while (row_reader_next_filled(&rows))
        if (!read_segment(&rows, chart))
            return false;
    return !context_failed(context) && text_check(context, &chart->values);
}

bool looks_like_feature_chart(Context *context, LineReader *lines) {
    enum { SAMPLED_ROWS = 3, FEWEST_WITHOUT_CORNER = 4 };
    SCOPED(Trial) trial = trial_start(context);
    SCOPED(RowReader) rows = {&trial.context, lines, '\0', true};
    if (!row_reader_start(&rows, 0, '\t') || !seek_table_header(&rows) ||
        (row_cell(&rows, 0).length > 0 && rows.extent < FEWEST_WITHOUT_CORNER) ||
        feature_value(row_cell(&rows, 1)) != '\0' || number_shape(row_cell(&rows, 1)) != NOT_A_NUMBER)
        return false;
    size_t cells = 0;
    size_t values = 0;
    bool has_sign = false;
    for (int seen = 0; seen < SAMPLED_ROWS && row_reader_next_filled(&rows); seen++) {
        for (size_t column = 1; column < rows.extent; column++, cells++) {
            char value = feature_value(row_cell(&rows, column));
            values += value != '\0';
            has_sign |= value == '+' || value == '-';
        }
    }
    return has_sign && 3 * values > 2 * cells;
}
