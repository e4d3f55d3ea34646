#include "runtime/formats/rows/read_back.h"

#include "runtime/formats/rows/csv.h"
#include "runtime/formats/rows/word_list.h"
#include "runtime/formats/trial.h"

// Weights are compared as floats, since a float with few digits comes back exact.
static bool is_same_row(const Sample *a, const Sample *b, size_t row) {
    Word left = sample_word(a, row);
    Word right = sample_word(b, row);
    const char *label = sample_label(a, row);
    const char *other = sample_label(b, row);
    return left.length == right.length &&
           (left.length == 0 || memcmp(left.symbols, right.symbols, left.length * sizeof(Symbol)) == 0) &&
           number_to_double(sample_weight(a, row)) == number_to_double(sample_weight(b, row)) &&
           (label && other ? strcmp(label, other) == 0 : label == other);
}

static bool gives_sample(Context *context, LineReader *lines, Format format, const Speller *speller) {
    RowOptions options = {.has_split = speller->split != NULL};
    if (speller->split && !split_from_name(context, speller->split, &options.split))
        return false;
    SCOPED(Sample) *read = format == FORMAT_WORDS
                               ? read_word_list(context, lines, &options)
                               : read_csv_sample(context, lines, &options, format == FORMAT_CSV ? ',' : '\t');
    SCOPED(Sample) *back = read ? sample_over(context, read, speller->sample->alphabet) : NULL;
    bool is_same = back && back->count == speller->sample->count;
    for (size_t row = 0; is_same && row < back->count; row++)
        is_same = is_same_row(speller->sample, back, row);
    return is_same;
}

ReadBack read_back(Context *context, const OutputFile *output, const Text *text, Format format,
                   const Speller *speller) {
    SCOPED(Trial) trial = trial_start(context);
    SCOPED(LineReader) lines = {0};
    const char *path = output->path ? output->path : "-";
    Format detected = FORMAT_UNKNOWN;
    if (!text_check(context, text) ||
        !line_reader_open_text(&trial.context, &lines, path, slice_of_text(text)) ||
        !gives_sample(&trial.context, &lines, format, speller))
        return BACK_CHANGED;
    bool is_same = detect_format(&trial.context, &lines, path, &detected) &&
                   (detected == format ||
                    ((detected == FORMAT_WORDS || detected == FORMAT_CSV || detected == FORMAT_TSV) &&
                     gives_sample(&trial.context, &lines, detected, speller)));
    return is_same ? BACK_SAME : BACK_WITH_FORMAT;
}

bool deliver_rows(Context *context, OutputFile *output, const Text *text, Format format,
                  const Speller *speller, ReadBack back) {
    if (context_failed(context))
        return false;
    if (back == BACK_CHANGED) {
        fail(context, "in the format \"%s\", these rows would not be read back as they are",
             format_names[format]);
        return hint_json(context);
    }
    if (back == BACK_WITH_FORMAT && output->path)
        warn(context, "to get these words back, load the file with format: \"%s\"", format_names[format]);
    speller_finish(context, speller);
    text_append_slice(&output->text, slice_of_text(text));
    return output_flush(context, output);
}
