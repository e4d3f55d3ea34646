#include "runtime/formats/word_list.h"

#include "runtime/base/number_text.h"
#include "runtime/formats/sample_layout.h"
#include "runtime/formats/sample_rows.h"
#include "runtime/formats/speller.h"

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

// Only a header can tell such a label from a count.
static bool has_numeric_label(const Sample *sample) {
    for (uint32_t i = 0; sample->label_names && i < names_count(sample->label_names); i++)
        if (is_count_text(slice_of(names_text(sample->label_names, i))))
            return true;
    return false;
}

// Without a header, words of digits with counts and only some labels look like OpenFst's arcs.
static bool looks_like_arcs(const Sample *sample) {
    if (sample->weights == NULL || sample->labels == NULL || sample_word(sample, 0).length == 0)
        return false;
    return names_text(sample->alphabet, sample_word(sample, 0).symbols[0])[0] == '0';
}

static bool write_row(Context *context, Text *text, Speller *speller, size_t row) {
    const Sample *sample = speller->sample;
    if (!speller_spell(context, speller, row) ||
        !append_cell(context, text, slice_of_text(&speller->word), "word"))
        return false;
    if (sample->weights) {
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

bool write_word_list(Context *context, OutputFile *output, const Sample *sample) {
    SCOPED(Speller) speller = {sample};
    if (!speller_start(context, &speller))
        return false;
    if (has_numeric_label(sample) || looks_like_arcs(sample))
        text_append(&output->text, sample->weights ? "word\tcount\tlabel\n" : "word\tlabel\n");
    for (size_t row = 0; row < sample->count; row++)
        if (!write_row(context, &output->text, &speller, row) || !output_flush(context, output))
            return false;
    speller_finish(context, &speller);
    return true;
}
