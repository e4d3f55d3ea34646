#include "runtime/formats/rows/word_list.h"

#include "runtime/base/number_text.h"
#include "runtime/formats/rows/read_back.h"
#include "runtime/formats/rows/sample_rows.h"
#include "runtime/formats/rows/speller.h"

Sample *read_word_list(Context *context, LineReader *lines, const RowOptions *options) {
    SCOPED(RowReader) rows = {context, lines, '\t', false};
    return row_reader_start(&rows, options->skip, '\t') ? read_sample_rows(&rows, options) : NULL;
}

static bool append_cell(Context *context, Text *text, Slice cell, const char *what) {
    if (cell.length == 0 || slice_trim(cell).length < cell.length ||
        strcspn(cell.text, "\t\r\n") < cell.length) {
        fail(context, "a word list cannot hold the %s %s: %s", what, slice_brief(cell).text,
             cell.length == 0 ? "it is empty" : "it has a tab, a line break or a blank at its end");
        return hint_json(context);
    }
    text_append_slice(text, cell);
    return true;
}

static bool write_row(Context *context, Text *text, Speller *speller, size_t row, bool has_counts) {
    const Sample *sample = speller->sample;
    if (!speller_spell(context, speller, row) ||
        !append_cell(context, text, slice_of_text(&speller->word), "word"))
        return false;
    if (has_counts) {
        text_append_char(text, '\t');
        number_append(text, sample_weight(sample, row), STYLE_FULL);
    }
    if (sample_label(sample, row)) {
        text_append_char(text, '\t');
        if (!append_cell(context, text, slice_of(sample_label(sample, row)), "label"))
            return false;
    }
    text_append_char(text, '\n');
    return true;
}

// A header needs two titles to be known for one, so plain words get counts of 1 under it.
static bool write_rows(Context *context, Text *text, Speller *speller, bool has_header) {
    const Sample *sample = speller->sample;
    bool has_counts = sample->weights || (has_header && sample->labels == NULL);
    if (has_header)
        text_printf(text, "word%s%s\n", has_counts ? "\tcount" : "", sample->labels ? "\tlabel" : "");
    for (size_t row = 0; row < sample->count; row++)
        if (!write_row(context, text, speller, row, has_counts) || !keep_going(context))
            return false;
    return true;
}

bool write_word_list(Context *context, OutputFile *output, const Sample *sample) {
    SCOPED(Speller) speller = {sample};
    SCOPED(Text) plain = {0};
    SCOPED(Text) headed = {0};
    if (!speller_start(context, &speller) || !write_rows(context, &plain, &speller, false))
        return false;
    ReadBack back = read_back(context, output, &plain, FORMAT_WORDS, &speller);
    if (back != BACK_SAME && write_rows(context, &headed, &speller, true)) {
        ReadBack with_header = read_back(context, output, &headed, FORMAT_WORDS, &speller);
        if (with_header > back)
            return deliver_rows(context, output, &headed, FORMAT_WORDS, &speller, with_header);
    }
    return deliver_rows(context, output, &plain, FORMAT_WORDS, &speller, back);
}
