#include "lang/builtins/draw.h"
#include "lang/builtins/file_options.h"
#include "lang/builtins/json_file.h"
#include "lang/builtins/literal_file.h"
#include "lang/builtins/script_output.h"
#include "lang/builtins/table_file.h"
#include "lang/eval/library.h"
#include "runtime/formats/arpa.h"
#include "runtime/formats/counted_words.h"
#include "runtime/formats/rows/csv.h"
#include "runtime/formats/rows/word_list.h"
#include "runtime/model/gated/gated.h"

enum { SAVE_VALUE, SAVE_PATH, SAVE_FORMAT, SAVE_WEIGHTS, SAVE_SYMBOLS, SAVE_TABLE };

static const char *path_of(const Call *call) {
    return call->arguments[SAVE_PATH].string->text;
}

// A sample, a list of words, or a map from word to weight.
static bool holds_words(Value value) {
    if (value.type != VALUE_LIST && value.type != VALUE_MAP)
        return value.type == VALUE_SAMPLE;
    for (size_t i = 0; i < sequence_count(value); i++) {
        Value item = value.type == VALUE_LIST ? value.list->items[i] : value.map->items[i].value;
        if (value.type == VALUE_LIST ? !is_text(item) : !is_number(item) || value_double(item) < 0)
            return false;
    }
    return true;
}

static Format usual_format(Value value) {
    if (value.type == VALUE_MACHINE)
        return as_ngram(value.machine) ? FORMAT_ARPA : as_gated(value.machine) ? FORMAT_JSON : FORMAT_PFA;
    if (value.type == VALUE_TABLE)
        return FORMAT_CSV;
    if (is_text(value))
        return FORMAT_TEXT;
    return holds_words(value) ? FORMAT_WORDS : FORMAT_JSON;
}

// A string is the text of the file, whatever its name: latex() gives one, and so may any script.
static bool choose_format(Call *call, Format *format) {
    Value value = call->arguments[SAVE_VALUE];
    if (!argument_format(call, SAVE_FORMAT, format))
        return false;
    if (*format == FORMAT_UNKNOWN && !is_text(value))
        *format = format_of_path(path_of(call));
    if (*format != FORMAT_UNKNOWN)
        return true;
    *format = usual_format(value);
    Slice extension = path_extension(path_of(call));
    static const char *const foreign[] = {".xlsx", ".xls",  ".ods", ".xml", ".html", ".jpg",
                                          ".jpeg", ".gif",  ".eps", ".zip", ".bz2",  ".xz",
                                          ".zst",  ".yaml", ".yml", ".pkl", ".npy",  ".npz"};
    for (size_t i = 0; !is_text(value) && i < COUNT_OF(foreign); i++) {
        if (slice_is_like(extension, foreign[i])) {
            blame(call, SAVE_PATH);
            fail(call->context, "a %s file cannot be written", foreign[i]);
            return hint(call->context, "format: \"%s\" can hold %s", format_names[*format],
                        type_phrase(value).text);
        }
    }
    return true;
}

static bool refuse_value(Call *call, Format format) {
    Value value = call->arguments[SAVE_VALUE];
    blame(call, SAVE_VALUE);
    if (value.type == VALUE_MACHINE)
        fail(call->context, "the format \"%s\" cannot hold %s of the kind \"%s\"", format_names[format],
             type_phrase(value).text, machine_kind(value.machine));
    else
        fail(call->context, "the format \"%s\" cannot hold %s", format_names[format],
             type_phrase(value).text);
    if (format == FORMAT_JFLAP && value.type == VALUE_MACHINE)
        return hint(call->context, "JFLAP has no weights: save support(M), or the model as .pfa or .json");
    return hint(call->context, "try format: \"%s\"", format_names[usual_format(value)]);
}

// A list of whole numbers spells a word, so only a fraction or a lone number shows that a matrix is none.
static bool may_be_words(const List *matrix) {
    for (size_t row = 0; row < matrix->count; row++) {
        Value cells = matrix->items[row];
        if (cells.type != VALUE_LIST)
            return false;
        for (size_t column = 0; column < cells.list->count; column++)
            if (!number_is_integer(value_number(cells.list->items[column])))
                return false;
    }
    return true;
}

static bool write_words(Call *call, OutputFile *output, Format format) {
    Context *context = call->context;
    Value value = call->arguments[SAVE_VALUE];
    char separator = format == FORMAT_CSV ? ',' : '\t';
    bool is_csv = format == FORMAT_CSV || format == FORMAT_TSV;
    if (is_csv && value.type == VALUE_TABLE)
        return write_table_file(context, output, value.table, separator);
    bool wants_numbers = is_true_argument(call, SAVE_TABLE);
    if (is_csv && is_matrix(value) && (wants_numbers || !may_be_words(value.list)))
        return write_matrix_file(context, output, value.list, separator);
    if (wants_numbers) {
        blame(call, SAVE_VALUE);
        return fail(context, "table: true needs a table, a list of numbers, or equally long lists of them");
    }
    if (is_csv && is_matrix(value))
        note(context, "each list of whole numbers is saved as a word; for a matrix, say table: true");
    if (value.type != VALUE_SAMPLE && value.type != VALUE_LIST && value.type != VALUE_MAP)
        return refuse_value(call, format);
    if (value.type == VALUE_LIST && value.list->count > 0 && value.list->items[0].type == VALUE_MAP) {
        fail(context, "a list of maps is not a list of words");
        return hint(context, "table(x) makes it a table, which CSV can hold");
    }
    SCOPED(Sample) *sample = argument_sample(call, SAVE_VALUE, NULL);
    if (sample == NULL)
        return false;
    if (format == FORMAT_PAUTOMAC || format == FORMAT_ABBADINGO)
        return write_counted_words(context, output, sample, format == FORMAT_ABBADINGO);
    return is_csv ? write_csv_sample(context, output, sample, separator)
                  : write_word_list(context, output, sample);
}

// Beside "model.att" it is "model.syms". Standard output and devices have no such place.
static void append_table_path(const Call *call, const OutputFile *output, Text *out) {
    const char *path = path_of(call);
    Slice extension = path_extension(path);
    if (is_given(call, SAVE_SYMBOLS))
        text_append(out, call->arguments[SAVE_SYMBOLS].string->text);
    else if (output->destination.target)
        text_printf(out, "%.*s.syms", (int)(extension.text - path), path);
}

// Both files are complete before either replaces an old one.
static bool save_att(Call *call, OutputFile *output, const Automaton *automaton) {
    Context *context = call->context;
    WeightScale scale = SCALE_COST;
    SCOPED(Text) path = {0};
    SCOPED(OutputFile) table = {0};
    append_table_path(call, output, &path);
    if (!argument_scale(call, SAVE_WEIGHTS, &scale) || !text_check(context, &path))
        return false;
    if (path.length == 0)
        return write_att(context, output, NULL, automaton, scale);
    if (strcmp(path.bytes, path_of(call)) == 0)
        return fail(context, "the symbol table would replace %s itself", path.bytes) ||
               hint(context, "give it another path with symbols:");
    return open_output(call, &table, path.bytes) && write_att(context, output, &table, automaton, scale) &&
           output_finish(context, output) && commit_output(call, &table);
}

static bool write_machine(Call *call, OutputFile *output, Format format) {
    Context *context = call->context;
    const Machine *machine = call->arguments[SAVE_VALUE].machine;
    if (format == FORMAT_PFA)
        return write_literal_file(context, output, machine);
    if (format == FORMAT_ARPA && as_gated(machine))
        machine = &gated_stand_in(context, as_gated(machine))->machine;
    if (format == FORMAT_ARPA)
        return as_ngram(machine) ? write_arpa(context, output, as_ngram(machine))
                                 : refuse_value(call, format);
    if (format == FORMAT_JFLAP && !machine->is_acceptor)
        return refuse_value(call, format);
    if (machine->weighs_prefixes) {
        fail(context, "OpenFst text cannot hold an HMM, whose words have no stopping weight");
        return hint(context, "save pfa(H) for its arcs alone, or the HMM as .pfa or .json");
    }
    SCOPED(Automaton) *automaton = machine_expand(context, machine);
    if (automaton == NULL || format == FORMAT_ATT)
        return automaton && save_att(call, output, automaton);
    SCOPED(Value) acceptor = machine_value(TAKE(automaton));
    SCOPED(Value)
    text = is_failed(acceptor) ? FAILED : library_call(call->interpreter, "_write_jflap", &acceptor, 1);
    if (!is_failed(text))
        text_append_bytes(&output->text, text.string->text, text.string->length);
    return !is_failed(text);
}

static bool write_as(Call *call, OutputFile *output, Format format) {
    Value value = call->arguments[SAVE_VALUE];
    switch (format) {
    case FORMAT_JSON: return write_json_file(call->context, output, value);
    case FORMAT_PFA:
    case FORMAT_ATT:
    case FORMAT_ARPA:
    case FORMAT_JFLAP:
        return value.type == VALUE_MACHINE ? write_machine(call, output, format) : refuse_value(call, format);
    case FORMAT_FEATURES:
    case FORMAT_FASTA:
    case FORMAT_CONLLU:
    case FORMAT_LEXICON:
    case FORMAT_XES:
    case FORMAT_STAMINA:
        fail(call->context, "the format \"%s\" can be loaded but not saved", format_names[format]);
        return hint(call->context, "try format: \"%s\"", format_names[usual_format(value)]);
    case FORMAT_TEXT:
        if (!is_text(value))
            return refuse_value(call, format);
        text_append_bytes(&output->text, value.string->text, value.string->length);
        return true;
    default:
        return is_picture_format(format) ? append_saved_picture(call, &output->text, value, format)
                                         : write_words(call, output, format);
    }
}

static Value builtin_save(Call *call) {
    Format format = FORMAT_UNKNOWN;
    if (!choose_format(call, &format))
        return FAILED;
    for (int option = SAVE_WEIGHTS; format != FORMAT_ATT && option <= SAVE_SYMBOLS; option++)
        if (is_given(call, option) && !refuse_option(call, option, "any format but \"att\""))
            return FAILED;
    if (is_true_argument(call, SAVE_TABLE) && format != FORMAT_CSV && format != FORMAT_TSV &&
        !refuse_option(call, SAVE_TABLE, "any format but \"csv\" and \"tsv\""))
        return FAILED;
    SCOPED(OutputFile) output = {0};
    bool saved = open_output(call, &output, path_of(call)) && write_as(call, &output, format) &&
                 text_check(call->context, &output.text) && commit_output(call, &output);
    return saved ? NIL : FAILED;
}

static const Builtin builtins[] = {
    {"save",
     builtin_save,
     {{"x", TAKES_ANY},
      {"path", TAKES_STRING},
      {"format", TAKES_STRING, OPTIONAL},
      {"weights", TAKES_STRING, OPTIONAL},
      {"symbols", TAKES_STRING, OPTIONAL},
      {"table", TAKES_BOOLEAN, OPTIONAL}},
     "Writes a value to a file, in the format that its name or format: says. A failure leaves the old file "
     "whole, and what the format cannot hold is an error. A string is written as it is. CSV also takes a "
     "list or matrix of numbers; lists of whole numbers are words unless you say table: true. \"-\" is "
     "standard output, and a name that ends in .gz is compressed. OpenFst text gets a symbol table beside "
     "it, or at the path symbols:, and with weights: \"probability\" no costs.",
     "A = pfa { start s;  s -a-> s : 1/3;  final s : 2/3 }\n"
     "save(A, \"model.json\")\n"
     "prob(load(\"model.json\"), \"a\")  #=> 2/9"},
};

const Topic save_topic = {"Saving files", SECTION_FILES, BUILTINS(builtins)};
