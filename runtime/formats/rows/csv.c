#include "runtime/formats/rows/csv.h"

#include "runtime/base/number_text.h"
#include "runtime/formats/rows/read_back.h"
#include "runtime/formats/rows/sample_rows.h"
#include "runtime/formats/rows/speller.h"

Sample *read_csv_sample(Context *context, LineReader *lines, const RowOptions *options, char usual) {
    SCOPED(RowReader) rows = {context, lines, options->separator, true};
    rows.is_ragged = options->is_wide;
    if (!row_reader_start(&rows, options->skip, usual))
        return NULL;
    record_separator(options, rows.separator, usual);
    return read_sample_rows(&rows, options);
}

// Apostrophes in front count too, so that taking one off always gives the text back.
static bool needs_guard(Slice text) {
    size_t first = 0;
    while (first < text.length && text.text[first] == '\'')
        first++;
    return first < text.length && strchr("=+-@", text.text[first]) && !slice_is(text, "+") &&
           !slice_is(text, "-");
}

Slice csv_unguard(Slice text) {
    return text.length > 0 && text.text[0] == '\'' && needs_guard(text) ? slice_after(text, 1) : text;
}

// Every separator counts, since a reader that guesses may try each. A BOM that starts a line is dropped.
static bool needs_quotes(Slice text) {
    for (size_t i = 0; i < text.length; i++)
        if (strchr(",;\t\"\n", text.text[i]))
            return true;
    return text.length == 0 || slice_trim(text).length < text.length ||
           slice_starts_with(text, "\xEF\xBB\xBF");
}

static void append_quoted(Text *out, Slice text) {
    text_append_char(out, '"');
    for (size_t i = 0; i < text.length; i++)
        text_append_repeated(out, text.text[i], text.text[i] == '"' ? 2 : 1);
    text_append_char(out, '"');
}

bool csv_append_text(Context *context, Text *out, Slice text, bool quoted) {
    if (slice_has(text, '\r')) {
        fail(context, "the carriage return in %s would be read back as a plain line end",
             slice_brief(text).text);
        return hint_json(context);
    }
    SCOPED(Text) guarded = {0};
    if (needs_guard(text)) {
        text_append_char(&guarded, '\'');
        text_append_slice(&guarded, text);
        text = slice_of_text(&guarded);
    }
    if (quoted || needs_quotes(text))
        append_quoted(out, text);
    else
        text_append_slice(out, text);
    return text_check(context, &guarded);
}

void csv_append_number(Text *out, Number number) {
    if (!number_is_finite(number)) {
        text_append(out, number_sign(number) > 0 ? "Inf" : "-Inf");
        return;
    }
    size_t start = out->length;
    number_append(out, number, STYLE_FULL);
    if (!out->failed && strchr(out->bytes + start, '/')) {
        text_truncate(out, start);
        number_append(out, number_to_float(number), STYLE_FULL);
    }
}

static bool append_label(Context *context, Text *out, const char *label) {
    if (label == NULL || label[0] != '\0')
        return label == NULL || csv_append_text(context, out, slice_of(label), false);
    fail(context, "an empty label would be read back as none");
    return hint_json(context);
}

static bool write_row(Context *context, Text *out, Speller *speller, size_t row, char separator) {
    const Sample *sample = speller->sample;
    if (!speller_spell(context, speller, row) ||
        !csv_append_text(context, out, slice_of_text(&speller->word), false))
        return false;
    if (sample->weights) {
        text_append_char(out, separator);
        csv_append_number(out, sample_weight(sample, row));
    }
    if (sample->labels) {
        text_append_char(out, separator);
        if (!append_label(context, out, sample_label(sample, row)))
            return false;
    }
    text_append_char(out, '\n');
    return true;
}

static void note_rounding(Context *context, const Sample *sample) {
    for (size_t row = 0; sample->weights && row < sample->count; row++) {
        SCOPED(Text) text = {0};
        number_append(&text, sample->weights[row], STYLE_FULL);
        if (slice_has(slice_of_text(&text), '/')) {
            note(context,
                 "weights such as %s are saved as decimals; a word list or a .json file keeps them exact",
                 number_brief(sample->weights[row]).text);
            return;
        }
    }
}

bool write_csv_sample(Context *context, OutputFile *output, const Sample *sample, char separator) {
    SCOPED(Speller) speller = {sample};
    if (!speller_start(context, &speller))
        return false;
    SCOPED(Text) text = {0};
    text_append(&text, "word");
    if (sample->weights)
        text_printf(&text, "%ccount", separator);
    if (sample->labels)
        text_printf(&text, "%clabel", separator);
    text_append_char(&text, '\n');
    for (size_t row = 0; row < sample->count; row++)
        if (!write_row(context, &text, &speller, row, separator) || !keep_going(context))
            return false;
    Format format = separator == ',' ? FORMAT_CSV : FORMAT_TSV;
    note_rounding(context, sample);
    return deliver_rows(context, output, &text, format, &speller,
                        read_back(context, output, &text, format, &speller));
}
