#include "runtime/formats/foreign.h"

#include <strings.h>

#include "runtime/base/system.h"
#include "runtime/formats/att/att_lines.h"
#include "runtime/formats/format.h"

// A file has a signature if it passes every test that is given. `|` separates alternatives.
typedef struct {
    const char *sort, *way_out;
    const char *start; // Of the file, or of one of its lines up to the first that is no comment.
    const char *holds; // Anywhere.
    const char *extension;
    bool (*fits)(LineReader *lines);
} Signature;

#define AS_OPENFST                                                                                           \
    "list its transitions as lines of `source target symbol probability`, and load those with weights: "     \
    "\"probability\""
#define AS_MATRICES "hmm(start, transitions, emissions) makes an HMM from tables, which CSV can hold"
#define AS_DOT "export the automaton as DOT or as OpenFst text"
#define AS_ARPA "load the ARPA file that it was built from"

static const Signature binary_signatures[] = {
    {"a zip archive, such as a spreadsheet's own file", "unpack it, or save the sheet as CSV", "PK\3\4"},
    {"a file of Excel or Word", "save it as CSV or as plain text", "\xD0\xCF\x11\xE0"},
    {"packed with bzip2", "unpack it with bunzip2", "BZh91AY&SY"},
    {"packed with xz", "unpack it with unxz", "\3757zXZ"},
    {"packed with zstd", "unpack it with unzstd", "\x28\xB5\x2F\xFD"},
    {"packed with gzip twice", "unpack it once with gunzip", "\x1F\x8B"},
    {"in OpenFst's binary form", "fstprint turns it into text", "\xD6\xFD\xB2\x7E"},
    {"an OpenFst archive", "farextract and fstprint turn it into text", "\x5C\xF3\xB2\x7E|\x5C\x51\x56"},
    {"an HFST archive", "hfst-split and hfst-fst2txt turn it into text", "HFST"},
    {"an HFST archive", "hfst-split and hfst-fst2txt turn it into text", .extension = ".hfst|.hfstol"},
    {"in lttoolbox's binary form", "lt-print turns it into text", "LTTB"},
    {"in KenLM's binary form", AS_ARPA, "mmap lm "},
    {"in SRILM's binary form", "ngram -write-lm turns it into ARPA", "SRILM_BINARY"},
    {"in Sphinx's binary form", "sphinx_lm_convert turns it into ARPA", "Trie Language Model"},
    {"in HMMER's binary form", AS_MATRICES, .extension = ".h3m|.h3f|.h3i|.h3p"},
    {"a Python pickle", "write what it holds as JSON or CSV", "\x80\2|\x80\3|\x80\4|\x80\5"},
    {"a NumPy array", "numpy.savetxt writes it as CSV", "\x93NUMPY"},
    {"a Java object, such as JFLAP 3 saved", "save it again with JFLAP 7", "\xAC\xED"},
};

// The header counts states and transitions, and in an MDP choices between them. A line of a chain is
// `source target probability`, which OpenFst would take for an arc with that label.
static bool fits_prism_transitions(LineReader *lines) {
    Slice fields[4];
    size_t declared = 0;
    line_reader_rewind(lines);
    while (line_reader_next_filled(lines) && lines->line.text[0] == '#')
        continue;
    size_t width = slice_split(lines->line, fields, 4);
    if (width < 2 || width > 3 || !slice_to_count(fields[0], &declared) ||
        !slice_to_count(fields[width - 1], &declared))
        return false;
    if (slice_is_like(path_extension(lines->name), ".tra"))
        return true;
    size_t rows = 0;
    bool has_decimal = false;
    for (size_t state = 0; line_reader_next_filled(lines); rows++) {
        size_t count = slice_split(lines->line, fields, 4);
        if (count <= width || count > width + 2 || !slice_to_count(fields[1], &state))
            return false;
        has_decimal |= slice_has(fields[width], '.');
    }
    return has_decimal && rows == declared;
}

// It would pass for a list of words and their counts.
static bool fits_symbol_table(LineReader *lines) {
    Slice fields[2];
    line_reader_rewind(lines);
    return format_of_path(lines->name) == FORMAT_UNKNOWN && line_reader_next_filled(lines) &&
           slice_split(lines->line, fields, 2) == 2 && att_is_epsilon(fields[0]) && slice_is(fields[1], "0");
}

static const Signature text_signatures[] = {
    {"a symbol table of OpenFst", "pass it as symbols: when you load the automaton",
     .fits = fits_symbol_table},
    {"a profile HMM of HMMER", AS_MATRICES, "HMMER2|HMMER3"},
    {"a profile HMM of HH-suite", AS_MATRICES, "HHsearch 1"},
    {"a covariance model of Infernal", AS_MATRICES, "INFERNAL1|INFERNAL-1"},
    {"a set of HMMs of HTK", AS_MATRICES, "~o|~h|<BeginHMM>", "<BEGINHMM>|<BeginHMM>"},
    {"a FASTQ file", "seqtk seq -a turns it into FASTA", "@", "\n+", ".fq|.fastq"},
    {"a Stockholm alignment", "esl-reformat fasta turns it into FASTA", "# STOCKHOLM 1"},
    {"PRISM's list of transitions", AS_OPENFST, .fits = fits_prism_transitions},
    {"a list of transitions of Storm or MRMC, as for PRISM", AS_OPENFST, "dtmc|ctmc|mdp|STATES ",
     .extension = ".tra"},
    {"PRISM's list of states", "the transitions are in the .tra file", "(", "\n0:("},
    {"PRISM's list of labels", "the transitions are in the .tra file", "0=\"init\""},
    {"PRISM's list of rewards", "the transitions are in the .tra file", .extension = ".srew|.trew"},
    {"a PRISM model", AS_OPENFST, "dtmc|ctmc|mdp|pomdp|pta|probabilistic|stochastic|nondeterministic",
     "endmodule"},
    {"a PRISM model", AS_OPENFST, .holds = "endmodule", .extension = ".pm|.nm|.sm|.prism"},
    {"a Storm model", AS_OPENFST, "@type: ", "\n@model"},
    {"a Petri net in PNML", "export its reachability graph as DOT", "<", "<pnml"},
    {"a graph in GraphML", AS_DOT, "<", "<graphml"},
    {"a statechart in SCXML", AS_DOT, "<", "<scxml"},
    {"a timed automaton of UPPAAL", AS_DOT, "<", "<nta>"},
    {"an ω-automaton in HOA", "only automata of finite words can be read", "HOA: v"},
    {"a transition system in Aldebaran's format", AS_DOT, "des (|des(", ")\n("},
    {"a tree automaton in Timbuk's format", AS_DOT, "Ops ", "\nAutomaton "},
    {"an automaton in Mata's format", AS_DOT, "@NFA|@DFA|@AFA", "\n%Initial"},
    {"in foma's own format", "in foma, `load stack` reads it and `write att` turns it into text",
     "##foma-net"},
    {"a network in the Prolog form of foma and xfst", "in foma, `read prolog` and then `write att`",
     "network(", "\narc("},
    {"a lexicon in lexc", "in foma, `read lexc` and then `write att`", .holds = "LEXICON ",
     .extension = ".lexc"},
    {"a Kaldi archive of several automata", "keep each automaton in a file of its own, without its key",
     .holds = "\n0\t1\t|\n0 1 ", .extension = ".ark|.fsts|.lat"},
    {"a lattice of HTK", AS_OPENFST, "VERSION=1.", "\nJ="},
    {"a language model in IRSTLM's own format", "compile-lm --text=yes turns it into ARPA", "iARPA|qARPA",
     "\\data\\"},
};

typedef bool Match(Slice text, Slice pattern);

static bool starts(Slice text, Slice pattern) {
    return text.length >= pattern.length && memcmp(text.text, pattern.text, pattern.length) == 0;
}

static bool starts_a_first_line(Slice text, Slice pattern) {
    for (;; text = slice_after(text, strcspn(text.text, "\n"))) {
        text = slice_after(text, strspn(text.text, " \t\n"));
        if (starts(text, pattern) || !(slice_starts_with(text, "#") || slice_starts_with(text, "//")))
            return starts(text, pattern);
    }
}

static bool holds(Slice text, Slice pattern) {
    return find_bytes(text.text, text.length, pattern.text, pattern.length) != NULL;
}

static bool is_like(Slice text, Slice pattern) {
    return text.length == pattern.length && strncasecmp(text.text, pattern.text, text.length) == 0;
}

static bool passes(Slice text, Match *match, const char *patterns) {
    for (const char *next = patterns; next; next = strchr(next, '|') ? strchr(next, '|') + 1 : NULL)
        if (match(text, (Slice){next, strcspn(next, "|")}))
            return true;
    return patterns == NULL;
}

static bool has_marks(const LineReader *lines, const Signature *signature, Match *match_start) {
    Slice text = slice_of_text(&lines->text);
    return passes(path_extension(lines->name), is_like, signature->extension) &&
           passes(text, match_start, signature->start) && passes(text, holds, signature->holds);
}

bool check_not_foreign_bytes(Context *context, const LineReader *lines) {
    for (const Signature *each = binary_signatures; each < binary_signatures + COUNT_OF(binary_signatures);
         each++)
        if (has_marks(lines, each, starts))
            return fail(context, "%s is %s, and not text", lines->name, each->sort) ||
                   hint(context, "%s", each->way_out);
    return true;
}

bool check_not_foreign_text(Context *context, LineReader *lines) {
    for (const Signature *each = text_signatures; each < text_signatures + COUNT_OF(text_signatures); each++)
        if (has_marks(lines, each, starts_a_first_line) && (each->fits == NULL || each->fits(lines)))
            return fail(context, "%s is %s, which load does not read", lines->name, each->sort) ||
                   hint(context, "%s; if the file is something else, say format:", each->way_out);
    return !context_failed(context);
}
