#include "lang/builtins/file_options.h"
#include "lang/builtins/json_file.h"
#include "lang/builtins/literal_file.h"
#include "lang/builtins/machine_files.h"
#include "lang/builtins/table_file.h"
#include "lang/eval/library.h"
#include "runtime/formats/arpa.h"
#include "runtime/formats/counted_words.h"
#include "runtime/formats/fasta.h"
#include "runtime/formats/foreign.h"
#include "runtime/formats/pautomac.h"
#include "runtime/formats/rows/conllu.h"
#include "runtime/formats/rows/csv.h"
#include "runtime/formats/rows/lexicon.h"
#include "runtime/formats/rows/stamina.h"
#include "runtime/formats/rows/word_list.h"
#include "runtime/formats/rows/xes.h"

#include <strings.h>

static bool open_file(Call *call, int index, LineReader *lines) {
    const char *encoding = argument_text(call, LOAD_ENCODING, NULL);
    if (line_reader_open(call->context, lines, call->arguments[index].string->text, encoding))
        return true;
    blame(call, index);
    return false;
}

static Value load_pautomac(Context *context, LineReader *lines, const RowOptions *options) {
    line_reader_rewind(lines);
    bool may_be_other =
        options->header == HEADER_UNKNOWN && options->skip == 0 && line_reader_next_filled(lines);
    if (may_be_other && slice_has(lines->line, ':'))
        return machine_value(read_pautomac_model(context, lines));
    if (!may_be_other || slice_split(lines->line, NULL, 0) != 1)
        return sample_value(read_counted_words(context, lines, options, false));
    SCOPED_MEMORY FloatVector solution = {0};
    return read_pautomac_solution(context, lines, &solution)
               ? floats_list(context, solution.items, solution.count)
               : FAILED;
}

static bool read_negative_label(Call *call, Text *label) {
    Value value = call->arguments[LOAD_NEGATIVE];
    if (value.type != VALUE_BOOLEAN)
        return is_nil(value) || read_name(call->context, value, "a label", label);
    text_append(label, value.boolean ? "true" : "false");
    return text_check(call->context, label);
}

static Value load_rows(Call *call, LineReader *lines, Format format, Text *guesses) {
    Context *context = call->context;
    SCOPED(Names) *alphabet = is_given(call, LOAD_ALPHABET) ? argument_alphabet(call, LOAD_ALPHABET) : NULL;
    SCOPED(Text) negative = {0};
    RowOptions options = {.alphabet = alphabet, .guesses = guesses};
    if (context_failed(context) || !read_row_options(call, &options) || !read_negative_label(call, &negative))
        return FAILED;
    options.negative = is_given(call, LOAD_NEGATIVE) ? text_string(&negative) : NULL;
    char separator = format == FORMAT_CSV ? ',' : '\t';
    switch (format) {
    case FORMAT_WORDS: return sample_value(read_word_list(context, lines, &options));
    case FORMAT_FEATURES: return load_feature_file(context, lines, &options);
    case FORMAT_PAUTOMAC: return load_pautomac(context, lines, &options);
    case FORMAT_ABBADINGO: return sample_value(read_counted_words(context, lines, &options, true));
    case FORMAT_STAMINA: return sample_value(read_stamina(context, lines, &options));
    case FORMAT_CONLLU: return sample_value(read_conllu(context, lines, &options));
    case FORMAT_LEXICON: return sample_value(read_lexicon(context, lines, &options));
    case FORMAT_XES: return sample_value(read_xes(context, lines, &options));
    default:
        return wants_table(call) ? load_table_file(context, lines, &options, separator)
                                 : sample_value(read_csv_sample(context, lines, &options, separator));
    }
}

static Value load_att(Call *call, LineReader *lines) {
    static const char *const sides[] = {"input", "output", "both", NULL};
    SCOPED(LineReader) symbols = {0};
    AttOptions options = {.symbols = is_given(call, LOAD_SYMBOLS) ? &symbols : NULL};
    if (is_given(call, LOAD_SIDE))
        options.side = (Side)(SIDE_INPUT + argument_choice(call, LOAD_SIDE, sides));
    if (context_failed(call->context) || !argument_scale(call, LOAD_WEIGHTS, &options.scale) ||
        (options.symbols && !open_file(call, LOAD_SYMBOLS, &symbols)))
        return FAILED;
    return machine_value(read_att(call->context, lines, &options));
}

static Value load_as(Call *call, LineReader *lines, Format format, Text *guesses) {
    Context *context = call->context;
    switch (format) {
    case FORMAT_PFA:
        return slice_starts_with(slice_trim(slice_of_text(&lines->text)), "{")
                   ? load_json_file(call->interpreter, lines)
                   : load_literal_file(call->interpreter, lines);
    case FORMAT_JSON: return load_json_file(call->interpreter, lines);
    case FORMAT_ATT: return load_att(call, lines);
    case FORMAT_ARPA: return machine_value(read_arpa(context, lines));
    case FORMAT_JFLAP: return load_jflap_file(call->interpreter, lines);
    case FORMAT_DOT: return load_dot_file(call->interpreter, lines);
    case FORMAT_FASTA: return sample_value(read_fasta(context, lines));
    case FORMAT_TEXT: return text_value(context, &lines->text);
    default: return load_rows(call, lines, format, guesses);
    }
}

// An option that only one format has says as much as the contents do.
static bool choose_format(Call *call, LineReader *lines, Format *format) {
    const char *path = call->arguments[LOAD_PATH].string->text;
    Format named = format_of_path(path);
    Format implied = format_implied_by_options(call);
    bool is_rows =
        implied == FORMAT_CSV || named == FORMAT_WORDS || named == FORMAT_CSV || named == FORMAT_TSV;
    if (!is_rows && !check_not_foreign_text(call->context, lines))
        return false;
    if (implied == FORMAT_UNKNOWN) {
        bool found = detect_format(call->context, lines, path, format);
        *format = is_overruled_by_options(call, *format) ? FORMAT_WORDS : *format;
        return found;
    }
    named = is_overruled_by_options(call, named) ? FORMAT_UNKNOWN : named;
    *format = named == FORMAT_UNKNOWN ? implied : named;
    // Where nothing separates the cells, a comma is only a separator if the name says so.
    if (*format == FORMAT_CSV && named == FORMAT_UNKNOWN && slice_has(slice_of_text(&lines->text), '\t'))
        *format = FORMAT_TSV;
    return true;
}

// These load without an error as a list of words, and none is what was meant.
static void warn_of_slips(Context *context, const LineReader *lines) {
    static const char *const slips[][2] = {
        {"```", "starts with the fence of a Markdown block"},
        {"{\\rtf", "is rich text, as TextEdit and WordPad save it"},
        {"<!DOCTYPE html", "is a web page, perhaps the one that shows the file"},
        {"version https://git-lfs", "is only Git LFS's pointer to the file"},
    };
    Slice text = slice_trim(slice_of_text(&lines->text));
    if (text.length == 0)
        warn(context, "%s is empty", lines->name);
    for (size_t i = 0; i < COUNT_OF(slips); i++)
        if (strncasecmp(text.text, slips[i][0], strlen(slips[i][0])) == 0)
            warn(context, "%s %s, which is read as data", lines->name, slips[i][1]);
}

// An ARPA file is twice the size of its model, so a large one is not held whole.
static bool open_large_arpa(Call *call, LineReader *lines, Format named) {
    if ((named != FORMAT_UNKNOWN && named != FORMAT_ARPA) || is_given(call, LOAD_ENCODING) ||
        !line_reader_open_window(call->context, lines, call->arguments[LOAD_PATH].string->text))
        return false;
    if (looks_like_arpa(lines))
        return true;
    line_reader_clear(lines);
    return false;
}

static Value builtin_load(Call *call) {
    Format format = FORMAT_UNKNOWN;
    if (!argument_format(call, LOAD_FORMAT, &format))
        return FAILED;
    Format named =
        format == FORMAT_UNKNOWN ? format_of_path(call->arguments[LOAD_PATH].string->text) : format;
    if (is_picture_format(named) && named != FORMAT_DOT) {
        fail(call->context, "a picture, such as \"%s\", can be saved but not loaded", format_names[named]);
        return HINT(call->context, "format: \"text\" gives a text file as a string");
    }
    SCOPED(LineReader) lines = {0};
    bool is_guessed = named == FORMAT_UNKNOWN;
    bool is_window = open_large_arpa(call, &lines, named);
    format = is_window ? FORMAT_ARPA : format;
    if ((!is_window && !open_file(call, LOAD_PATH, &lines)) ||
        (format == FORMAT_UNKNOWN && !choose_format(call, &lines, &format)) ||
        !check_load_options(call, format))
        return FAILED;
    if (format != FORMAT_TEXT)
        warn_of_slips(call->context, &lines);
    lines.slides = is_window;
    SCOPED(Text) guesses = {0};
    SCOPED(Value) value = load_as(call, &lines, format, &guesses);
    if (is_guessed && format != FORMAT_WORDS && call->context->error.kind == ERROR_INPUT)
        return HINT(call->context,
                    "the file was read as format: \"%s\"; for a list of words, say format: \"words\"",
                    format_names[format]);
    bool is_noted = text_check(call->context, &guesses) && !context_failed(call->context) &&
                    (format != named || guesses.length > 0);
    SCOPED(Value) read = is_noted ? library_call(call->interpreter, "_what_was_read", &value, 1) : FAILED;
    if (!is_failed(read))
        note(call->context, "%s: read as %s%s%s%s: %s", lines.name, format_names[format],
             guesses.length > 0 ? " (" : "", text_string(&guesses), guesses.length > 0 ? ")" : "",
             read.string->text);
    return context_failed(call->context) ? FAILED : value_take(&value);
}

enum { TAKES_COLUMN = TAKES_STRING | TAKES_POSITIVE };

static const Builtin builtins[] = {
    {"load",
     builtin_load,
     {{"path", TAKES_STRING},
      {"format", TAKES_STRING, OPTIONAL},
      {"encoding", TAKES_STRING, OPTIONAL},
      {"split", TAKES_STRING, OPTIONAL},
      {"alphabet", TAKES_ALPHABET, OPTIONAL},
      {"empty", TAKES_BOOLEAN, OPTIONAL},
      {"word", TAKES_COLUMN, OPTIONAL},
      {"count", TAKES_COLUMN | TAKES_BOOLEAN, OPTIONAL},
      {"label", TAKES_COLUMN | TAKES_BOOLEAN, OPTIONAL},
      {"group", TAKES_COLUMN, OPTIONAL},
      {"table", TAKES_BOOLEAN, OPTIONAL},
      {"header", TAKES_BOOLEAN, OPTIONAL},
      {"skip", TAKES_COUNT, OPTIONAL},
      {"separator", TAKES_STRING, OPTIONAL},
      {"decimal", TAKES_STRING, OPTIONAL},
      {"weights", TAKES_STRING, OPTIONAL},
      {"symbols", TAKES_STRING, OPTIONAL},
      {"side", TAKES_STRING, OPTIONAL},
      {"order", TAKES_COLUMN, OPTIONAL},
      {"wide", TAKES_BOOLEAN, OPTIONAL},
      {"row_names", TAKES_COLUMN | TAKES_BOOLEAN, OPTIONAL},
      {"negative", TAKES_STRING | TAKES_INTEGER | TAKES_BOOLEAN, OPTIONAL}},
     "Reads a sample, an automaton or a table from a file, and never runs code. The name and the contents "
     "choose the format unless it is given: \"words\", \"csv\", \"tsv\", \"features\", \"conllu\", "
     "\"lexicon\", \"xes\", \"pautomac\", \"abbadingo\", \"stamina\", \"fasta\", \"pfa\", \"json\", \"att\", "
     "\"arpa\", \"jflap\", \"dot\" or \"text\". After any guess, a note says what was read. \"-\" is "
     "standard input, "
     "and gzip is unpacked. For words and CSV, word:, count: and label: pick columns by name or by number "
     "from 1, and negative: is the label of the negative rows. group: joins the rows of an event log into "
     "words, and order: sorts their events by a column. wide: true takes each cell as a symbol. table: true "
     "gives a table, whose rows the column row_names: names. weights:, symbols: and side: are for OpenFst "
     "text.",
     "save(\"ab\\t3\\nb\\t1\\n\", \"words.txt\")\n"
     "counts(load(\"words.txt\"))  #=> {ab: 3, b: 1}"},
};

const Topic load_topic = {"Loading files", SECTION_FILES, BUILTINS(builtins)};
