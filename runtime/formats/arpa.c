#include "runtime/formats/arpa.h"

#include <stdio.h>

#include "runtime/base/number_text.h"
#include "runtime/base/parallel.h"
#include "runtime/base/unicode.h"
#include "runtime/model/ngram_builder.h"

enum { LOG_OF_ZERO = -99, LARGEST_LOG = 1000000 };

// Toolkits that work in single precision write a certain event a little above 0.
static const double ROUNDING_ABOVE_ZERO = 1e-4;

typedef struct {
    LineReader *reader;
    Slice entry;   // The reader's line, with whatever white space ends it.
    bool has_line; // False once the file has ended.
    size_t declared[NGRAM_MAX_ORDER + 1];
    size_t declared_at[NGRAM_MAX_ORDER + 1];
    size_t unreachable;
    NgramBuilder builder;
    Names *spellings, *alphabet; // The symbols as the file has them, and as we name them.
    Text normalized;
    Symbol
        symbols[NGRAM_MAX_ORDER]; // Of the last entry, which in a sorted file are mostly those of the next.
} Arpa;

DEFINE_CLEANUP(Arpa, arpa) {
    ngram_builder_clear(&arpa->builder);
    names_release(arpa->spellings);
    names_release(arpa->alphabet);
    text_clear(&arpa->normalized);
}

static bool skip_to_data(LineReader *reader) {
    while (line_reader_next_filled(reader))
        if (slice_is_like(reader->line, "\\data\\"))
            return true;
    return false;
}

// A line such as "ngram 2=47", with blanks allowed around the numbers.
static bool parse_count(Slice line, size_t *length, size_t *count) {
    Slice keyword;
    if (!slice_next_field(&line, &keyword) || !slice_is_like(keyword, "ngram") || !slice_has(line, '='))
        return false;
    size_t equals = (size_t)((const char *)memchr(line.text, '=', line.length) - line.text);
    return slice_to_count(slice_trim((Slice){line.text, equals}), length) &&
           slice_to_count(slice_trim(slice_after(line, equals + 1)), count);
}

bool looks_like_arpa(LineReader *reader) {
    size_t length = 0;
    size_t count = 0;
    line_reader_rewind(reader);
    bool found =
        skip_to_data(reader) && line_reader_next_filled(reader) && parse_count(reader->line, &length, &count);
    line_reader_rewind(reader);
    return found;
}

// Moves on, and tells whether the line belongs to the current section.
static bool next_in_section(Arpa *arpa) {
    LineReader *reader = arpa->reader;
    Slice trimmed = {0};
    while ((arpa->has_line = line_reader_next(reader)) && (trimmed = slice_trim(reader->line)).length == 0)
        continue;
    // Only blanks separate: a wide or no-break space at the end of the line is a word.
    arpa->entry = slice_after(reader->line, arpa->has_line ? (size_t)(trimmed.text - reader->line.text) : 0);
    reader->line = arpa->has_line ? trimmed : reader->line;
    return arpa->has_line && trimmed.text[0] != '\\';
}

static bool read_counts(Context *context, Arpa *arpa) {
    LineReader *reader = arpa->reader;
    uint32_t *order = &arpa->builder.order;
    while (next_in_section(arpa)) {
        size_t length = 0;
        size_t count = 0;
        if (!parse_count(reader->line, &length, &count) || length != *order + 1)
            return fail_at_line(context, reader, "expected \"ngram %u=COUNT\", not %s", *order + 1,
                                slice_brief(reader->line).text);
        if (length > NGRAM_MAX_ORDER)
            return fail_at_line(context, reader, "an n-gram may have at most %d symbols", NGRAM_MAX_ORDER);
        arpa->declared[++*order] = count;
        arpa->declared_at[*order] = reader->line_number;
    }
    return *order > 0 || fail_at_line(context, reader, "expected \"ngram 1=COUNT\" after \\data\\");
}

static bool expect_heading(Context *context, const Arpa *arpa, const char *heading) {
    if (!arpa->has_line) {
        fail_at_line(context, arpa->reader, "the file ends before %s", heading);
        return hint(context, "it seems to be cut off; copy or write it again");
    }
    return slice_is_like(arpa->reader->line, heading) ||
           fail_at_line(context, arpa->reader, "expected %s, not %s", heading,
                        slice_brief(arpa->reader->line).text);
}

static bool read_weight(Context *context, Slice field, const char *what, double most, Number *weight) {
    Number logarithm = number_integer(LOG_OF_ZERO);
    bool is_read = number_parse_float(field.text, field.length, &logarithm);
    double value = number_to_double(logarithm);
    if ((!is_read || isinf(value)) && (slice_is_like(field, "-inf") || slice_is_like(field, "-infinity")))
        value = LOG_OF_ZERO;
    else if (!is_read)
        return fail(context, "expected %s, not %s", what, slice_brief(field).text);
    if (value > most || value < -LARGEST_LOG)
        return fail(context, "%s cannot be %s", what, slice_brief(field).text);
    if (value == LOG_OF_ZERO)
        *weight = number_float(0);
    else
        *weight =
            fabs(value) < DBL_MAX_10_EXP - 1 ? number_float(pow(10, value)) : number_exp(value * M_LN10);
    return keep_going(context);
}

// Leaves it in `arpa->normalized`.
static bool normalize(Context *context, Arpa *arpa, Slice spelling) {
    Text *name = &arpa->normalized;
    text_truncate(name, 0);
    return unicode_append_normalized(context, name, spelling.text, spelling.length) &&
           check_symbol_text(context, name->bytes, name->length);
}

// Only a unigram may bring a new symbol. NO_INDEX after an error.
static Symbol read_symbol(Context *context, Arpa *arpa, Slice field, bool is_unigram) {
    Symbol symbol = names_find(arpa->spellings, field.text, field.length);
    if (symbol != NO_INDEX)
        return symbol;
    if (slice_is(field, "<s>"))
        return START_OF_WORD;
    if (slice_is(field, "</s>"))
        return END_OF_WORD;
    if (!normalize(context, arpa, field))
        return NO_INDEX;
    if (is_unigram)
        return names_add(context, arpa->spellings, field.text, field.length);
    symbol = names_find(arpa->alphabet, arpa->normalized.bytes, arpa->normalized.length);
    if (symbol == NO_INDEX)
        fail(context, "%s is not among the 1-grams", slice_brief(field).text);
    return symbol;
}

// Toolkits compare bytes, so é and e with an accent may be two words with counts of their own. Typed text is
// in NFC, so that form keeps the name and scores as it does there; the other keeps its probability under a
// new name.
static bool name_symbols(Context *context, Arpa *arpa) {
    Text *name = &arpa->normalized;
    size_t twins = 0;
    for (Symbol symbol = 0; symbol < names_count(arpa->spellings); symbol++) {
        Slice spelling = slice_of(names_text(arpa->spellings, symbol));
        if (!normalize(context, arpa, spelling))
            return false;
        if (!slice_equal(spelling, slice_of_text(name)) &&
            (names_find(arpa->spellings, name->bytes, name->length) != NO_INDEX ||
             names_find(arpa->alphabet, name->bytes, name->length) != NO_INDEX)) {
            text_append(name, "#2");
            if (twins++ == 0)
                note(context,
                     "%s: a word that is listed in two Unicode forms keeps its name in the composed one; the "
                     "other is named as in %s",
                     arpa->reader->name, slice_brief(slice_of_text(name)).text);
        }
        if (!text_check(context, name) || names_add_unique(context, arpa->alphabet, name->bytes) == NO_INDEX)
            return false;
    }
    return true;
}

static bool read_entry(Context *context, Arpa *arpa, size_t length) {
    Slice fields[NGRAM_MAX_ORDER + 2];
    size_t count = slice_split(arpa->entry, fields, length + 2);
    if (count != length + 1 && count != length + 2)
        return fail(context, "expected a log probability, %zu symbol%s and perhaps a back-off weight, not %s",
                    length, plural(length), slice_brief(arpa->reader->line).text);
    Number probability;
    Number backoff = number_float(1);
    if (!read_weight(context, fields[0], "a log probability", ROUNDING_ABOVE_ZERO, &probability) ||
        (count == length + 2 &&
         !read_weight(context, fields[length + 1], "a back-off weight", LARGEST_LOG, &backoff)))
        return false;
    Symbol *symbols = arpa->symbols;
    bool is_reachable = true;
    for (size_t i = 0; i < length; i++) {
        if (symbols[i] >= names_count(arpa->spellings) ||
            !slice_equal(fields[i + 1], (Slice){names_text(arpa->spellings, symbols[i]),
                                                names_length(arpa->spellings, symbols[i])}))
            symbols[i] = read_symbol(context, arpa, fields[i + 1], length == 1);
        if (symbols[i] == NO_INDEX)
            return false;
        is_reachable &=
            (symbols[i] != START_OF_WORD || i == 0) && (symbols[i] != END_OF_WORD || i + 1 == length);
    }
    arpa->unreachable += !is_reachable;
    return !is_reachable ||
           ngram_builder_add(context, &arpa->builder, (Word){symbols, length}, probability, backoff);
}

static bool check_count(Context *context, const Arpa *arpa, size_t length, size_t count) {
    size_t declared = arpa->declared[length];
    if (count == declared)
        return true;
    if (!arpa->has_line && count < declared) {
        fail_at_line(context, arpa->reader, "the file ends after %zu of its %zu %zu-grams", count, declared,
                     length);
        return hint(context, "it seems to be cut off; copy or write it again");
    }
    fail(context, "the header counts %zu %zu-gram%s, but the file has %zu", declared, length,
         plural(declared), count);
    blame_line_number(context, arpa->reader, arpa->declared_at[length]);
    return hint(context, "if no line is missing or extra, write \"ngram %zu=%zu\"", length, count);
}

static bool read_section(Context *context, Arpa *arpa, size_t length) {
    char heading[32];
    snprintf(heading, sizeof heading, "\\%zu-grams:", length);
    bool is_left_out = arpa->has_line && !slice_is_like(arpa->reader->line, heading);
    if (is_left_out && arpa->declared[length] == 0)
        return true;
    if (!expect_heading(context, arpa, heading))
        return false;
    size_t count = 0;
    while (next_in_section(arpa)) {
        if (!read_entry(context, arpa, length)) {
            blame_line(context, arpa->reader);
            if (context->error.kind == ERROR_INPUT && !line_reader_next_filled(arpa->reader))
                hint(context, "the file ends here, so it seems to be cut off");
            return false;
        }
        if (++count % 65536 == 0)
            progress(context, "reading %zu-grams: %zu of %zu", length, count, arpa->declared[length]);
    }
    return !context_failed(context) && check_count(context, arpa, length, count);
}

static bool read_sections(Context *context, Arpa *arpa) {
    LineReader *reader = arpa->reader;
    line_reader_rewind(reader);
    if (!skip_to_data(reader)) {
        fail(context, "this is not an ARPA file: it has no \\data\\ line");
        return blame_file(context, reader);
    }
    if (!read_counts(context, arpa))
        return false;
    bool has_entries = false;
    for (uint32_t length = 1; length <= arpa->builder.order; length++) {
        if (!read_section(context, arpa, length) || (length == 1 && !name_symbols(context, arpa)))
            return false;
        has_entries |= arpa->declared[length] > 0;
        if (!ngram_builder_close(context, &arpa->builder, length))
            return blame_file(context, reader);
    }
    if (!expect_heading(context, arpa, "\\end\\"))
        return false;
    if (skip_to_data(reader)) {
        fail_at_line(context, reader, "a second model starts here");
        return hint(context, "keep each model in a file of its own");
    }
    if (has_entries || context_failed(context))
        return !context_failed(context);
    fail(context, "the model has no n-grams");
    return blame_file(context, reader);
}

Ngram *read_arpa(Context *context, LineReader *reader) {
    SCOPED(Arpa)
    arpa = {.reader = reader, .spellings = names_create(context), .alphabet = names_create(context)};
    arpa.builder.alphabet = arpa.alphabet;
    if (!arpa.spellings || !arpa.alphabet || !read_sections(context, &arpa))
        return NULL;
    if (arpa.unreachable > 0)
        note(context, "%s: left out %zu n-gram%s with <s> or </s> inside, which no word can use",
             reader->name, arpa.unreachable, plural(arpa.unreachable));
    SCOPED(Ngram) *ngram = ngram_finish(context, &arpa.builder);
    return ngram && ngram_warn_unless_normalized(context, ngram) ? TAKE(ngram) : NULL;
}

static bool check_symbols(Context *context, const Names *alphabet) {
    for (Symbol symbol = 0; symbol < names_count(alphabet); symbol++) {
        Slice name = {names_text(alphabet, symbol), names_length(alphabet, symbol)};
        bool is_reserved = slice_is(name, "<s>") || slice_is(name, "</s>");
        if (!is_reserved && strpbrk(name.text, " \t\r\n") == NULL)
            continue;
        fail(context, "an ARPA file cannot hold the symbol %s, %s", slice_brief(name).text,
             is_reserved ? "which marks a boundary there" : "since white space separates its symbols");
        return hint(context, "save the model as JSON, or rename the symbol before learning");
    }
    return true;
}

// Backing off in a model that is not normalised can give a missing prefix any weight.
static bool check_probabilities(Context *context, const Ngram *ngram) {
    double most = pow(10, ROUNDING_ABOVE_ZERO);
    for (uint32_t node = 1; node < ngram->node_count; node++)
        if (ngram->probabilities.doubles[node] > most) {
            fail(context, "an ARPA file cannot hold the probability %s",
                 number_brief(ngram_probability(ngram, node)).text);
            return hint(context, "save the model as JSON");
        }
    return true;
}

static void append_weight(Text *text, Number weight, double max_logarithm) {
    double logarithm =
        number_is_zero(weight) ? LOG_OF_ZERO : fmin(number_log(weight) / M_LN10, max_logarithm);
    // A weight that happens to be 1e-99 must not read back as 0.
    if (!number_is_zero(weight) && fabs(logarithm - LOG_OF_ZERO) < 1e-12)
        logarithm = LOG_OF_ZERO - 1e-12;
    append_fifteen_digits(text, logarithm);
}

// The entries are put into words on several threads, a batch of pieces at a time.
enum { NODES_IN_PIECE = 8192, PIECES_IN_BATCH = 16 };

typedef struct {
    const Ngram *ngram;
    uint32_t length;
    ArcRange nodes; // From the start of the batch to the end of the section.
    Text pieces[PIECES_IN_BATCH];
} Batch;

DEFINE_CLEANUP(Batch, batch) {
    for (size_t i = 0; i < PIECES_IN_BATCH; i++)
        text_clear(&batch->pieces[i]);
}

// `path` has the nodes along the n-gram.
static void append_entry(Text *text, const Ngram *ngram, const uint32_t *path, uint32_t length) {
    const Names *alphabet = ngram->machine.alphabet;
    uint32_t node = path[length - 1];
    // KenLM rejects a log probability above 0, however little.
    append_weight(text, ngram_probability(ngram, node), 0);
    for (size_t i = 0; i < length; i++) {
        text_append_char(text, i == 0 ? '\t' : ' ');
        text_append(text, ngram_symbol_name(alphabet, ngram->symbols[path[i]]));
    }
    if (ngram_is_state(ngram, node)) {
        text_append_char(text, '\t');
        append_weight(text, ngram_backoff(ngram, node), INFINITY);
    }
    text_append_char(text, '\n');
}

static bool write_piece(Context *context, size_t index, void *data) {
    Batch *batch = data;
    const Ngram *ngram = batch->ngram;
    uint32_t first = batch->nodes.begin + (uint32_t)index * NODES_IN_PIECE;
    uint32_t path[NGRAM_MAX_ORDER] = {0};
    Word gram = ngram_spell(ngram, first, (Symbol[NGRAM_MAX_ORDER]){0});
    for (size_t i = 0; i < gram.length; i++)
        path[i] = ngram_child(ngram, i > 0 ? path[i - 1] : NGRAM_ROOT, gram.symbols[i]);
    // Neighbouring pieces share a line of the cache.
    Text text = batch->pieces[index];
    for (uint32_t node = first; node < batch->nodes.end && node - first < NODES_IN_PIECE; node++) {
        path[batch->length - 1] = node;
        for (uint32_t i = batch->length - 1; i-- > 0;)
            while (ngram->rows[path[i] + 1] <= path[i + 1])
                path[i]++;
        append_entry(&text, ngram, path, batch->length);
    }
    batch->pieces[index] = text;
    return text_check(context, &text);
}

static bool write_section(Context *context, OutputFile *output, Batch *batch) {
    text_printf(&output->text, "\n\\%u-grams:\n", batch->length);
    for (; batch->nodes.begin < batch->nodes.end; batch->nodes.begin += PIECES_IN_BATCH * NODES_IN_PIECE) {
        size_t count = 1 + (batch->nodes.end - batch->nodes.begin - 1) / NODES_IN_PIECE;
        count = count < PIECES_IN_BATCH ? count : PIECES_IN_BATCH;
        if (!parallel_for(context, count, write_piece, batch))
            return false;
        for (size_t i = 0; i < count; i++) {
            text_append_slice(&output->text, slice_of_text(&batch->pieces[i]));
            text_truncate(&batch->pieces[i], 0);
            if (!output_flush(context, output))
                return false;
        }
    }
    return true;
}

// The n-grams of one length are the nodes from `first` to the first child of `first`.
bool write_arpa(Context *context, OutputFile *output, const Ngram *ngram) {
    if (!check_symbols(context, ngram->machine.alphabet) || !check_probabilities(context, ngram))
        return false;
    text_append(&output->text, "\\data\\\n");
    for (uint32_t length = 1, first = 1; length <= ngram->order;
         length++, first = ngram_children(ngram, first).begin)
        text_printf(&output->text, "ngram %u=%u\n", length, ngram_children(ngram, first).begin - first);
    SCOPED(Batch) batch = {ngram, .nodes = {1, 1}};
    for (batch.length = 1; batch.length <= ngram->order; batch.length++) {
        batch.nodes = (ArcRange){batch.nodes.end, ngram_children(ngram, batch.nodes.end).begin};
        if (!write_section(context, output, &batch))
            return false;
    }
    text_append(&output->text, "\n\\end\\\n");
    return output_flush(context, output);
}
