// The readers under stress: each allocation fails in turn, and each file is damaged at random. Either way a
// reader must give a value or an error, and leak nothing. What they read is tested in tests/scripts/formats.
#include "runtime/formats/att/att.h"
#include "runtime/formats/counted_words.h"
#include "runtime/formats/fasta.h"
#include "runtime/formats/format.h"
#include "runtime/formats/json/json.h"
#include "runtime/formats/pautomac.h"
#include "runtime/formats/rows/csv.h"
#include "runtime/formats/rows/feature_chart.h"
#include "runtime/formats/rows/table_reader.h"
#include "runtime/formats/rows/word_list.h"
#include "tests/unit/support.h"

static bool keep_sample(Context *context, Sample *owned) {
    SCOPED(Sample) *sample = owned;
    SCOPED(OutputFile) output = {0};
    return sample && write_sample_json(context, &output, sample) &&
           write_csv_sample(context, &output, sample, ',') && write_word_list(context, &output, sample) &&
           text_check(context, &output.text);
}

static bool keep_machine(Context *context, Machine *owned) {
    SCOPED(Machine) *machine = owned;
    SCOPED(OutputFile) output = {0};
    const Automaton *automaton = machine ? as_automaton(machine) : NULL;
    return machine && write_machine_json(context, &output, machine) &&
           (!automaton || write_att(context, &output, &output, automaton, SCALE_COST)) &&
           text_check(context, &output.text);
}

static bool try_words(Context *context, LineReader *lines) {
    return keep_sample(context, read_word_list(context, lines, &(RowOptions){0}));
}

static bool try_csv(Context *context, LineReader *lines) {
    return keep_sample(context, read_csv_sample(context, lines, &(RowOptions){0}, ','));
}

static bool try_log(Context *context, LineReader *lines) {
    return keep_sample(context,
                       read_csv_sample(context, lines, &(RowOptions){.columns[ROLE_GROUP].name = "id"}, ','));
}

static bool try_table(Context *context, LineReader *lines) {
    SCOPED(TableReader) table = {0};
    if (!table_reader_open(context, &table, lines, &(RowOptions){0}, ','))
        return false;
    for (size_t row = 0; row < table.row_count; row++) {
        if (!table_reader_next(&table))
            return false;
        for (size_t column = 0; column < names_count(table.columns); column++) {
            Field field;
            if (!table_reader_field(&table, column, &field))
                return false;
            number_release(&field.number);
        }
    }
    return true;
}

static bool try_features(Context *context, LineReader *lines) {
    SCOPED(FeatureChart) chart = {0};
    return read_feature_chart(context, lines, &(RowOptions){0}, &chart);
}

static bool try_abbadingo(Context *context, LineReader *lines) {
    return keep_sample(context, read_counted_words(context, lines, &(RowOptions){0}, true));
}

static bool try_fasta(Context *context, LineReader *lines) {
    return keep_sample(context, read_fasta(context, lines));
}

static bool try_pautomac(Context *context, LineReader *lines) {
    return keep_machine(context, AS_MACHINE(read_pautomac_model(context, lines)));
}

static bool try_att(Context *context, LineReader *lines) {
    return keep_machine(context, AS_MACHINE(read_att(context, lines, &(AttOptions){0})));
}

static bool try_json(Context *context, LineReader *lines) {
    Machine *machine = NULL;
    Sample *sample = NULL;
    return read_our_json(context, lines, &machine, &sample) &&
           (sample ? keep_sample(context, sample) : keep_machine(context, machine));
}

#define HEAD "{\"format\": \"pfa\", \"version\": 1, \"alphabet\": [\"a\", \"\\u00e9\"], "

typedef struct {
    bool (*read)(Context *context, LineReader *lines);
    Format format;
    const char *text;
} Case;

static const Case cases[] = {
    {try_words, FORMAT_WORDS, "t s\t1/3\tx\r\n<eps>\t2,5\nts a\n"},
    {try_csv, FORMAT_CSV, "Title\n\nword;count;label\n\"a\"\"b\";1.234,5;\"x;y\"\n'=a;2;\n"},
    {try_log, FORMAT_CSV, "id,event,count\n1,open,2\n2,x,1\n1,y,2\n"},
    {try_table, FORMAT_CSV, ";a;b\nr;1,5;\"x\ny\"\ns;-1e30;true\n"},
    {try_features, FORMAT_FEATURES, "\tvoice\tnasal\nb\t+\t0\np\t−\t-\n"},
    {try_abbadingo, FORMAT_ABBADINGO, "3 3\n1 2 0 1\n0 0\n-1 1 1\n"},
    {try_fasta, FORMAT_FASTA, ">one x\nAC\ngt\n>two\nA\n"},
    {try_pautomac, FORMAT_PAUTOMAC, "I: (state)\n(1) 1\nF:\n(1) 0.5\nS:\n(1,0) 1\nT:\n(1,0,1) 1\n"},
    {try_att, FORMAT_ATT, "0 1 <eps> <eps> 1\n1 0 @0@ @0@ 2.5\n1 7 a a 900\n7 1 b b\n7 0.5\n"},
    {try_json, FORMAT_JSON,
     HEAD "\"kind\": \"sample\", \"rows\": [{\"word\": [\"é\"], \"weight\": \"1/3\", \"label\": \"x\"}]}"},
    {try_json, FORMAT_JSON,
     HEAD "\"kind\": \"factored\", \"factors\": [{\"kind\": \"wfa\", \"states\": [\"s\"], \"start\": "
          "[[\"s\", 1]], "
          "\"arcs\": [[\"s\", \"a\", \"s\", \"1e-30\"]], \"final\": [[\"s\", 1]]}]}"},
    {try_json, FORMAT_JSON,
     HEAD "\"kind\": \"hmmt\", \"states\": [\"s\"], \"start\": [[\"s\", 1]], \"transitions\": [[\"s\", "
          "\"s\", 1]], "
          "\"emissions\": [[\"s\", \"a\", \"s\", 1]]}"},
    {try_json, FORMAT_JSON,
     HEAD "\"kind\": \"ngram\", \"order\": 2, \"ngrams\": [[[\"a\"], 0.5, 1], [[\"<end>\"], 0.5, 1], [[null, "
          "\"a\"], 0.5, 1]]}"},
};

static bool read_case(Context *context, const Case *each, Slice text) {
    SCOPED(LineReader) lines = {0};
    return line_reader_open_text(context, &lines, "file", text) && each->read(context, &lines);
}

static Format detected(Context *context, Slice text) {
    SCOPED(LineReader) lines = {0};
    Format format = FORMAT_UNKNOWN;
    bool found = line_reader_open_text(context, &lines, "file", text) &&
                 detect_format(context, &lines, "file", &format);
    return found ? format : FORMAT_UNKNOWN;
}

TEST(contents_alone_show_the_format) {
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        if (cases[i].read != try_table)
            CHECK_TEXT(format_names[detected(context, slice_of(cases[i].text))],
                       format_names[cases[i].format]);
}

TEST(every_failed_allocation_is_reported) {
    enum { MORE_THAN_ANY_NEEDS = 400 };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        bool read = false;
        for (long successes = 0; successes < MORE_THAN_ANY_NEEDS; successes++) {
            memory_fail_after(successes);
            read = read_case(context, &cases[i], slice_of(cases[i].text));
            memory_fail_after(-1);
            report_check(read ? !context_failed(context) : context->error.kind == ERROR_LIMIT, __FILE__,
                         __LINE__, "case %zu, allocation %ld: %s", i, successes, context->error.message);
            context_clear_error(context);
            alarm_clear();
        }
        CHECK(read);
    }
}

static void damage(Random *random, Text *out, Slice text) {
    static const char *const pieces[] = {"",  "\n", "\t", " ", ",", ";",  "\"", "0",
                                         "9", "-",  "[",  "]", "}", "\\", "é",  "e"};
    size_t place = random_below(random, text.length);
    size_t removed = random_below(random, 8) == 0 ? text.length - place : random_below(random, 2);
    text_append_bytes(out, text.text, place);
    text_append(out, pieces[random_below(random, COUNT_OF(pieces))]);
    text_append_slice(out, slice_after(text, place + removed));
}

TEST(damaged_files_give_a_value_or_an_error) {
    FOR_EACH_SEED(seed, 500) {
        for (size_t i = 0; i < COUNT_OF(cases); i++) {
            SCOPED(Text) once = {0};
            SCOPED(Text) twice = {0};
            damage(&context->random, &once, slice_of(cases[i].text));
            text_append_char(&once, '\n');
            damage(&context->random, &twice, slice_of_text(&once));
            Slice text = slice_of_text(seed % 2 ? &once : &twice);
            bool is_known = detected(context, text) != FORMAT_UNKNOWN;
            CHECK(is_known != context_failed(context));
            context_clear_error(context);
            bool read = read_case(context, &cases[i], text);
            report_check(read != context_failed(context), __FILE__, __LINE__, "%s", text.text);
            context_clear_error(context);
        }
    }
}
