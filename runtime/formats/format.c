#include "runtime/formats/format.h"

#include "runtime/base/system.h"
#include "runtime/formats/arpa.h"
#include "runtime/formats/att/att_lines.h"
#include "runtime/formats/counted_words.h"
#include "runtime/formats/dot_lexer.h"
#include "runtime/formats/fasta.h"
#include "runtime/formats/pautomac.h"
#include "runtime/formats/rows/conllu.h"
#include "runtime/formats/rows/feature_chart.h"
#include "runtime/formats/rows/lexicon.h"
#include "runtime/formats/rows/sample_header.h"
#include "runtime/formats/rows/sample_layout.h"
#include "runtime/formats/rows/stamina.h"
#include "runtime/formats/trial.h"
#include "runtime/formats/xml.h"

const char *const format_names[FORMAT_UNKNOWN + 1] = {
    "pfa",  "json", "words", "csv",   "tsv",    "features", "pautomac", "abbadingo",
    "att",  "arpa", "jflap", "fasta", "conllu", "lexicon",  "xes",      "stamina",
    "text", "dot",  "tikz",  "svg",   "png",    "pdf"};

static const struct {
    const char *extension;
    Format format;
} other_extensions[] = {{".tab", FORMAT_TSV},   {".spice", FORMAT_PAUTOMAC}, {".fst", FORMAT_ATT},
                        {".fsa", FORMAT_ATT},   {".lm", FORMAT_ARPA},        {".arpabo", FORMAT_ARPA},
                        {".jff", FORMAT_JFLAP}, {".fa", FORMAT_FASTA},       {".fna", FORMAT_FASTA},
                        {".faa", FORMAT_FASTA}, {".gv", FORMAT_DOT},         {".tex", FORMAT_TIKZ}};

static Slice last_extension(Slice name) {
    const char *dot = find_last_byte(name.text, name.length, '.');
    return slice_after(name, dot ? (size_t)(dot - name.text) : name.length);
}

Slice path_extension(const char *path) {
    const char *slash = strrchr(path, '/');
    Slice name = slice_of(slash ? slash + 1 : path);
    if (slice_is_like(last_extension(name), ".gz"))
        name.length -= strlen(".gz");
    return last_extension(name);
}

Format format_of_path(const char *path) {
    Slice extension = path_extension(path);
    for (Format format = 0; extension.length > 0 && format < FORMAT_UNKNOWN; format++)
        if (format != FORMAT_TEXT && format != FORMAT_LEXICON &&
            slice_is_like(slice_after(extension, 1), format_names[format]))
            return format;
    for (size_t i = 0; i < COUNT_OF(other_extensions); i++)
        if (slice_is_like(extension, other_extensions[i].extension))
            return other_extensions[i].format;
    return FORMAT_UNKNOWN;
}

static bool looks_like_literal(LineReader *lines) {
    static const char *const keywords[] = {"dfa", "nfa", "pfa", "wfa", "hmmt", "hmm", "chain"};
    line_reader_rewind(lines);
    while (line_reader_next_filled(lines) && lines->line.text[0] == '#')
        continue;
    Slice line = slice_after(lines->line, slice_starts_with(lines->line, "("));
    for (size_t i = 0; i < COUNT_OF(keywords); i++)
        if (slice_starts_with(line, keywords[i]))
            return slice_starts_with(slice_trim(slice_after(line, strlen(keywords[i]))), "{");
    return false;
}

// Words of brackets alone, such as "[[]]", are a favourite language, so some data must follow them.
static bool looks_like_json(Slice text) {
    if (!slice_starts_with(text, "{") && !slice_starts_with(text, "["))
        return false;
    size_t opening = strspn(text.text, "[{ \t\n");
    const char *data = text.text + opening;
    if (*data == '"')
        return true;
    size_t digits = strspn(data, "-+.eE0123456789");
    return text.text[0] == '[' && digits > 0 && data[digits] == ',' && text.text[text.length - 1] == ']';
}

static Format detect_by_first_lines(Context *context, LineReader *lines) {
    Slice text = slice_trim(slice_of_text(&lines->text));
    if (slice_starts_with(text, "<?xml") || slice_starts_with(text, "<structure") ||
        slice_starts_with(text, "<!--"))
        return FORMAT_JFLAP;
    if (looks_like_json(text))
        return FORMAT_JSON;
    if (looks_like_dot(lines))
        return FORMAT_DOT;
    if (looks_like_literal(lines))
        return FORMAT_PFA;
    if (looks_like_fasta(lines))
        return FORMAT_FASTA;
    if (looks_like_pautomac_model(lines) || looks_like_pautomac_solution(lines))
        return FORMAT_PAUTOMAC;
    if (looks_like_feature_chart(context, lines))
        return FORMAT_FEATURES;
    return strstr(text.text, "\\data\\") && looks_like_arpa(lines) ? FORMAT_ARPA : FORMAT_UNKNOWN;
}

static Format detect_corpus(LineReader *lines, const char *path) {
    if (slice_is(xml_root(lines), "log"))
        return FORMAT_XES;
    if (looks_like_conllu(lines))
        return FORMAT_CONLLU;
    if (slice_is_like(path_extension(path), ".dict") || slice_starts_with(slice_of_text(&lines->text), ";;;"))
        return looks_like_lexicon(lines) && !looks_like_fasta(lines) ? FORMAT_LEXICON : FORMAT_UNKNOWN;
    return FORMAT_UNKNOWN;
}

static bool fail_between(Context *context, const LineReader *lines, const char *readings, Format first,
                         Format second) {
    fail(context, "%s may be %s", lines->name, readings);
    return hint(context, "say format: \"%s\" or format: \"%s\"", format_names[first], format_names[second]);
}

// A file that nearly fits is given to the reader, which names the line that does not. With tabs it must fit
// well, since words of digits and their counts have that look.
static bool fits_counted_words(const CountedFit *fit, size_t best, const char *path) {
    Slice extension = path_extension(path);
    if (fit->has_tab || fit->declared == 0)
        return fit->declared == best && best == fit->rows && (!fit->has_tab || best > 2);
    bool is_named = slice_is_like(extension, ".train") || slice_is_like(extension, ".test");
    return 2 * best > fit->rows ||
           (best + 1 >= fit->rows &&
            (is_named ? fit->declared >= fit->rows : best > 0 && fit->declared == fit->rows));
}

static bool detect_counted_words(Context *context, LineReader *lines, const char *path, Format *format) {
    CountedFit fit = counted_words_fit(lines);
    size_t best = fit.plain > fit.labelled ? fit.plain : fit.labelled;
    if (!fit.has_header || !fits_counted_words(&fit, best, path))
        return true;
    if (best > 0 && fit.plain == fit.rows && fit.labelled == fit.rows)
        return fail_between(context, lines,
                            "PAutomaC, where \"1 0\" is the word 0, or Abbadingo, where it is the empty word",
                            FORMAT_PAUTOMAC, FORMAT_ABBADINGO);
    *format = fit.labelled > fit.plain ? FORMAT_ABBADINGO : FORMAT_PAUTOMAC;
    return true;
}

typedef struct {
    size_t rows, even, counted, quoted;
} Evenness;

static Evenness measure_rows(RowReader *rows) {
    enum { SAMPLED_ROWS = 200 };
    Evenness found = {0};
    size_t width = 0;
    for (; found.rows < SAMPLED_ROWS && row_reader_next_filled(rows); found.rows++) {
        width = found.rows == 0 ? rows->cells.count : width;
        found.even += width > 1 && rows->cells.count == width;
        found.counted += is_count_text(row_cell(rows, 1)) && !is_count_text(row_cell(rows, 0));
        found.quoted += rows->cells.items[0].quoted;
    }
    return found;
}

static bool has_known_title(const Names *header) {
    for (uint32_t column = 0; column < names_count(header); column++)
        for (ColumnRole role = 0; role < ROLE_TOTAL; role++)
            if (title_has_role(NULL, &(RowOptions){0}, slice_of(names_text(header, column)), role))
                return true;
    return false;
}

// A comma may well be a symbol, so it separates cells only under a header, before counts or between quotes.
static bool detect_csv(Context *context, LineReader *lines, Format *format) {
    SCOPED(Trial) trial = trial_start(context);
    SCOPED(RowReader) rows = {&trial.context, lines, '\0', true};
    SCOPED(Names) *header = NULL;
    if (!row_reader_start(&rows, 0, '\t') || !find_sample_header(&rows, &(RowOptions){0}, &header))
        return true;
    Evenness found = measure_rows(&rows);
    if (context_failed(&trial.context) || (found.rows == 0 && header == NULL))
        return true;
    if (rows.separator == '\t') {
        *format = found.quoted == found.rows && found.rows > 1 ? FORMAT_TSV : FORMAT_WORDS;
    } else if ((header && names_count(header) > 1 && (has_known_title(header) || found.even == found.rows)) ||
               (found.even == found.rows && (found.counted == found.rows || found.quoted == found.rows))) {
        *format = FORMAT_CSV;
    } else if (found.even == found.rows && found.rows > 2) {
        return fail_between(context, lines, "CSV, or a list of words that all hold the same separators",
                            FORMAT_CSV, FORMAT_WORDS);
    }
    return true;
}

bool detect_format(Context *context, LineReader *lines, const char *path, Format *format) {
    *format = format_of_path(path);
    if ((*format == FORMAT_CSV || *format == FORMAT_TSV) && looks_like_feature_chart(context, lines))
        *format = FORMAT_FEATURES;
    // These extensions have other uses too.
    if (*format == FORMAT_ATT && looks_like_fasta(lines))
        *format = FORMAT_FASTA;
    if (*format == FORMAT_UNKNOWN)
        *format = detect_corpus(lines, path);
    if (*format == FORMAT_UNKNOWN)
        *format = detect_by_first_lines(context, lines);
    if (*format == FORMAT_UNKNOWN && !detect_counted_words(context, lines, path, format))
        return false;
    if (*format != FORMAT_UNKNOWN)
        return !context_failed(context);
    AttLikeness likeness = att_likeness(lines);
    if (likeness == ATT_POSSIBLE)
        return fail_between(context, lines, "OpenFst text or a list of words", FORMAT_ATT, FORMAT_WORDS);
    *format = likeness == ATT_LIKELY ? FORMAT_ATT : FORMAT_WORDS;
    if (*format == FORMAT_WORDS && !detect_csv(context, lines, format))
        return false;
    if (*format == FORMAT_WORDS && looks_like_stamina(lines))
        *format = FORMAT_STAMINA;
    return !context_failed(context);
}

bool hint_json(Context *context) {
    return hint(context, "a .json file can hold it");
}
