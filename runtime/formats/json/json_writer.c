#include "runtime/base/number_text.h"
#include "runtime/base/unicode.h"
#include "runtime/formats/json/json.h"
#include "runtime/formats/json/json_cursor.h"
#include "runtime/model/factored.h"
#include "runtime/model/gated/gated.h"
#include "runtime/model/hmm.h"
#include "runtime/model/ngram.h"
#include "runtime/model/transducer.h"

enum { NAMES_IN_LINE = 12 };

static void append_valid(Text *out, const char *text, size_t length) {
    for (size_t at = 0; at < length; at++) {
        size_t valid = unicode_valid_length(text + at, length - at);
        text_append_bytes(out, text + at, valid);
        at += valid;
        text_append(out, at < length ? "\uFFFD" : "");
    }
}

void append_json_escaped(Text *out, Slice string, const char *lettered) {
    text_append_char(out, '"');
    for (const char *at = string.text, *end = at + string.length; at < end && !out->failed; at++) {
        size_t plain = 0;
        while (at + plain < end && (unsigned char)at[plain] >= ' ' && at[plain] != '"' && at[plain] != '\\')
            plain++;
        append_valid(out, at, plain);
        at += plain;
        if (at == end)
            break;
        if (*at && strchr(lettered, *at))
            text_append_bytes(out, (char[]){'\\', json_letters[strchr(json_escaped, *at) - json_escaped]}, 2);
        else
            text_printf(out, "\\u%04x", (unsigned)*at);
    }
    text_append_char(out, '"');
}

void append_json_string(Text *out, Slice string) {
    append_json_escaped(out, string, json_escaped);
}

void append_json_float(Text *out, Number number) {
    size_t start = out->length;
    number_append(out, number, STYLE_FULL);
    if (!out->failed && strpbrk(out->bytes + start, ".e") == NULL)
        text_append(out, ".0");
}

typedef struct {
    Context *context;
    OutputFile *output;
    Text *out;
    int depth;
    bool is_first; // Nothing has been written since the last opening bracket.
} JsonWriter;

static void open_block(JsonWriter *writer, char bracket) {
    text_append_char(writer->out, bracket);
    writer->depth++;
    writer->is_first = true;
}

static bool start_line(JsonWriter *writer) {
    text_append(writer->out, writer->is_first ? "\n" : ",\n");
    text_append_repeated(writer->out, ' ', 2 * (size_t)writer->depth);
    writer->is_first = false;
    return output_flush(writer->context, writer->output);
}

static bool close_block(JsonWriter *writer, char bracket) {
    writer->depth--;
    if (!writer->is_first) {
        text_append_char(writer->out, '\n');
        text_append_repeated(writer->out, ' ', 2 * (size_t)writer->depth);
    }
    text_append_char(writer->out, bracket);
    writer->is_first = false;
    return output_flush(writer->context, writer->output);
}

// An error stays in the context, where the end of the document finds it.
static void start_member(JsonWriter *writer, const char *name) {
    start_line(writer);
    text_printf(writer->out, "\"%s\": ", name);
}

static void start_list(JsonWriter *writer, const char *name) {
    start_member(writer, name);
    open_block(writer, '[');
}

// Other programs would round a float beyond a double's range, so in a model it is a string too.
static void write_weight(JsonWriter *writer, Number weight) {
    text_append(writer->out, ", ");
    if (number_is_double(weight)) {
        append_json_float(writer->out, weight);
        return;
    }
    text_append_char(writer->out, '"');
    number_append(writer->out, weight, number_is_exact(weight) ? STYLE_FRACTION : STYLE_FULL);
    text_append_char(writer->out, '"');
}

static void write_symbol(JsonWriter *writer, const Names *alphabet, Symbol symbol) {
    if (symbol == EPSILON || symbol == START_OF_WORD)
        text_append(writer->out, "null");
    else if (!alphabet->has_pairs)
        append_json_string(writer->out, slice_of(symbol_name(alphabet, symbol)));
    SCOPED(Text) text = {0};
    for (TapeSide side = TAPE_INPUT; alphabet->has_pairs && symbol != EPSILON && side <= TAPE_OUTPUT;
         side++) {
        text_append(writer->out, side == TAPE_INPUT ? "[" : ", ");
        append_json_string(writer->out, slice_of(pair_side(&text, alphabet, symbol, side)));
        text_append(writer->out, side == TAPE_INPUT ? "" : "]");
        text_check(writer->context, &text);
    }
}

static void write_word(JsonWriter *writer, const Names *alphabet, Word word) {
    text_append_char(writer->out, '[');
    for (size_t i = 0; i < word.length; i++) {
        text_append(writer->out, i > 0 ? ", " : "");
        write_symbol(writer, alphabet, word.symbols[i]);
    }
    text_append_char(writer->out, ']');
}

// The alphabet or, given an automaton, its states.
static void write_names(JsonWriter *writer, const Names *alphabet, const Automaton *automaton) {
    start_member(writer, automaton ? "states" : "alphabet");
    text_append_char(writer->out, '[');
    for (uint32_t i = 0; i < (automaton ? automaton->state_count : names_count(alphabet)); i++) {
        if (i % NAMES_IN_LINE == 0 && i > 0)
            start_line(writer);
        else if (i > 0)
            text_append(writer->out, ", ");
        if (automaton)
            append_json_string(writer->out, slice_of(STATE_NAME(automaton, i)));
        else
            write_symbol(writer, alphabet, i);
    }
    text_append_char(writer->out, ']');
}

// The shape says what follows the source: a for the symbol, q for the target. A lone state has no brackets.
static bool write_row(JsonWriter *writer, const Automaton *automaton, const char *shape, ArcEnds ends,
                      Number weight) {
    bool is_list = *shape || !automaton->machine.is_acceptor;
    if (!start_line(writer))
        return false;
    text_append(writer->out, is_list ? "[" : "");
    append_json_string(writer->out, slice_of(STATE_NAME(automaton, ends.source)));
    for (const char *letter = shape; *letter; letter++) {
        text_append(writer->out, ", ");
        if (*letter == 'a')
            write_symbol(writer, automaton->machine.alphabet, ends.symbol);
        else
            append_json_string(writer->out, slice_of(STATE_NAME(automaton, ends.target)));
    }
    if (!automaton->machine.is_acceptor)
        write_weight(writer, weight);
    text_append(writer->out, is_list ? "]" : "");
    return true;
}

static bool write_states_and_starts(JsonWriter *writer, const Automaton *automaton) {
    write_names(writer, automaton->machine.alphabet, automaton);
    start_list(writer, "start");
    for (uint32_t i = 0; i < automaton->start_count; i++)
        if (!write_row(writer, automaton, "", (ArcEnds){automaton->starts[i]}, start_weight(automaton, i)))
            return false;
    return close_block(writer, ']');
}

static bool write_arcs(JsonWriter *writer, const char *name, const Automaton *automaton, const char *shape) {
    start_list(writer, name);
    for (State state = 0; state < automaton->state_count; state++)
        FOR_EACH_ARC(arc, automaton, state)
            if (!write_row(writer, automaton, shape,
                           (ArcEnds){state, automaton->symbols[arc], automaton->targets[arc]},
                           arc_weight(automaton, arc)))
                return false;
    return close_block(writer, ']');
}

static bool write_finals(JsonWriter *writer, const Automaton *automaton) {
    start_list(writer, "final");
    for (State state = 0; state < automaton->state_count; state++)
        if (automaton->is_final[state] &&
            !write_row(writer, automaton, "", (ArcEnds){state}, final_weight(automaton, state)))
            return false;
    return close_block(writer, ']');
}

static bool write_automaton(JsonWriter *writer, const Automaton *automaton) {
    return write_states_and_starts(writer, automaton) && write_arcs(writer, "arcs", automaton, "aq") &&
           write_finals(writer, automaton);
}

static bool write_hmm(JsonWriter *writer, const Hmm *hmm) {
    if (hmm->is_unnormalized) {
        start_member(writer, "unnormalized");
        text_append(writer->out, "true");
    }
    if (!write_states_and_starts(writer, hmm->transitions) ||
        !write_arcs(writer, "transitions", hmm->transitions, "q") ||
        (hmm->has_finals && !write_finals(writer, hmm->transitions)))
        return false;
    if (hmm->silence.is_silent) {
        start_list(writer, "silent");
        for (State state = 0; state < hmm->transitions->state_count; state++)
            if (hmm_is_silent(hmm, state) && start_line(writer))
                append_json_string(writer->out, slice_of(STATE_NAME(hmm->transitions, state)));
        close_block(writer, ']');
    }
    return hmm->is_chain || write_arcs(writer, "emissions", hmm->emissions, hmm->joint ? "aq" : "a");
}

static void write_kind(JsonWriter *writer, const Machine *machine) {
    start_member(writer, "kind");
    append_json_string(writer->out, slice_of(machine_kind(machine)));
    if (machine->is_acceptor || as_factored(machine))
        return;
    start_member(writer, "exact");
    text_append(writer->out, machine->is_exact ? "true" : "false");
}

static bool write_factors(JsonWriter *writer, const Factored *product) {
    start_list(writer, "factors");
    for (uint32_t i = 0; i < product->factor_count; i++) {
        start_line(writer);
        open_block(writer, '{');
        write_kind(writer, &product->factors[i]->machine);
        if (!write_automaton(writer, product->factors[i]) || !close_block(writer, '}'))
            return false;
    }
    return close_block(writer, ']');
}

static bool write_ngram(JsonWriter *writer, const Ngram *ngram) {
    start_member(writer, "order");
    text_printf(writer->out, "%u", ngram->order);
    start_list(writer, "ngrams");
    for (uint32_t node = 1; node < ngram->node_count; node++) {
        Symbol buffer[NGRAM_MAX_ORDER];
        if (!start_line(writer))
            return false;
        text_append_char(writer->out, '[');
        write_word(writer, ngram->machine.alphabet, ngram_spell(ngram, node, buffer));
        write_weight(writer, ngram_probability(ngram, node));
        write_weight(writer, ngram_backoff(ngram, node));
        text_append_char(writer->out, ']');
    }
    return close_block(writer, ']');
}

static void write_sample_row(JsonWriter *writer, const Sample *sample, size_t row) {
    Text *out = writer->out;
    Number weight = sample_weight(sample, row);
    text_append(out, "{\"word\": ");
    write_word(writer, sample->alphabet, sample_word(sample, row));
    if (!number_is_exact(weight)) {
        text_append(out, ", \"weight\": ");
        append_json_float(out, weight);
    } else if (!number_is_one(weight)) {
        text_append(out, ", \"weight\": \"");
        number_append(out, weight, STYLE_FRACTION);
        text_append_char(out, '"');
    }
    if (sample_label(sample, row)) {
        text_append(out, ", \"label\": ");
        append_json_string(out, slice_of(sample_label(sample, row)));
    }
    text_append_char(out, '}');
}

static bool write_sample_rows(JsonWriter *writer, const Sample *sample) {
    start_list(writer, "rows");
    for (size_t row = 0; row < sample->count && start_line(writer); row++)
        write_sample_row(writer, sample, row);
    return close_block(writer, ']');
}

// Nine digits bring a float of single precision back as it was.
static bool write_gated(JsonWriter *writer, const Gated *gated) {
    start_line(writer);
    text_printf(writer->out, "\"order\": %u, \"units\": %u, \"members\": %u, \"stand_in\": %u",
                gated->shape.order, gated->shape.units, gated->shape.members, gated->shape.stand_in_order);
    start_list(writer, "weights");
    for (size_t i = 0; i < gated->network.weight_count * gated->shape.members; i++) {
        if (i % FLOAT_LANES == 0 && !start_line(writer))
            return false;
        text_printf(writer->out, "%s%.9g", i % FLOAT_LANES == 0 ? "" : ", ", (double)gated->weights[i]);
    }
    return close_block(writer, ']') && write_sample_rows(writer, gated->words);
}

static JsonWriter start_document(Context *context, OutputFile *output, int version) {
    JsonWriter writer = {context, output, &output->text};
    open_block(&writer, '{');
    start_member(&writer, "format");
    text_append(writer.out, "\"pfa\"");
    start_member(&writer, "version");
    text_printf(writer.out, "%d", version);
    return writer;
}

static bool end_document(JsonWriter *writer) {
    close_block(writer, '}');
    text_append_char(writer->out, '\n');
    return !context_failed(writer->context);
}

static bool write_parts(JsonWriter *writer, const Machine *machine) {
    switch (machine_form(machine)) {
    case FORM_HMM: return write_hmm(writer, as_hmm(machine));
    case FORM_FACTORED: return write_factors(writer, as_factored(machine));
    case FORM_NGRAM: return write_ngram(writer, as_ngram(machine));
    case FORM_GATED: return write_gated(writer, as_gated(machine));
    case FORM_POSTERIOR:
    case FORM_AUTOMATON: break;
    }
    SCOPED(Automaton) *automaton = machine_expand(writer->context, machine);
    return automaton && write_automaton(writer, automaton);
}

bool write_machine_json(Context *context, OutputFile *output, const Machine *machine) {
    const Hmm *hmm = as_hmm(machine);
    bool is_newer = machine->with_epsilon || is_transducer(machine) || as_gated(machine) ||
                    (hmm && (hmm->is_chain || !is_plain_hmm(hmm)));
    JsonWriter writer = start_document(context, output, is_newer ? JSON_VERSION : 1);
    machine = machine_as_written(machine);
    write_kind(&writer, machine);
    write_names(&writer, machine->alphabet, NULL);
    return write_parts(&writer, machine) && end_document(&writer);
}

bool write_sample_json(Context *context, OutputFile *output, const Sample *sample) {
    JsonWriter writer = start_document(context, output, 1);
    start_member(&writer, "kind");
    text_append(writer.out, "\"sample\"");
    write_names(&writer, sample->alphabet, NULL);
    return write_sample_rows(&writer, sample) && end_document(&writer);
}
