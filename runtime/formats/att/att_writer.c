#include "runtime/base/number_text.h"
#include "runtime/base/unicode.h"
#include "runtime/formats/att/att.h"
#include "runtime/formats/att/att_lines.h"
#include "runtime/formats/format.h"
#include "runtime/model/transducer.h"

typedef struct {
    Context *context;
    OutputFile *output;
    const Automaton *automaton;
    WeightScale scale;
    State start; // NO_INDEX if a new one is added.
    Tape input, output_tape;
} Writer;

static const char *label_of(const Names *alphabet, Symbol symbol) {
    if (symbol == EPSILON)
        return ATT_EPSILON;
    return strcmp(names_text(alphabet, symbol), " ") == 0 ? ATT_SPACE : names_text(alphabet, symbol);
}

static bool check_symbols(Context *context, const Names *alphabet) {
    for (Symbol symbol = 0; symbol < names_count(alphabet); symbol++) {
        Slice name = slice_of(names_text(alphabet, symbol));
        bool is_reserved = att_is_epsilon(name) || att_is_flag_diacritic(name) || slice_is(name, ATT_SPACE) ||
                           slice_is(name, "@_IDENTITY_SYMBOL_@") || slice_is(name, "@_UNKNOWN_SYMBOL_@");
        if (is_reserved ||
            (!slice_is(name, " ") && unicode_token_length(name.text, name.length) < name.length)) {
            fail(context, "OpenFst text cannot hold the symbol %s, since %s", slice_brief(name).text,
                 is_reserved ? "that name has a meaning there" : "it has white space");
            return hint_json(context);
        }
    }
    return true;
}

// foma takes state 0 as the start, wherever it stands.
static State number_of(const Writer *writer, State state) {
    if (state == writer->start)
        return 0;
    return state < writer->start ? state + 1 : state;
}

// A weight of 1 is written too, or a model with no other would come back as an acceptor.
static bool end_line(const Writer *writer, Number weight) {
    Text *text = &writer->output->text;
    if (!writer->automaton->machine.is_acceptor) {
        text_append_char(text, '\t');
        if (number_is_zero(weight) && writer->scale != SCALE_PROBABILITY)
            text_append(text, "Infinity");
        else
            number_append(text,
                          writer->scale == SCALE_PROBABILITY ? number_to_float(weight)
                                                             : number_float(-number_log(weight)),
                          STYLE_FULL);
    }
    text_append_char(text, '\n');
    return output_flush(writer->context, writer->output);
}

static bool write_arc(const Writer *writer, State source, Symbol symbol, State target, Number weight) {
    const char *label = label_of(writer->input.alphabet, tape_symbol(&writer->input, symbol));
    const char *output = label_of(writer->output_tape.alphabet, tape_symbol(&writer->output_tape, symbol));
    text_printf(&writer->output->text, "%u\t%u\t%s\t%s", source, target,
                strcmp(label, ATT_SPACE) == 0 ? ATT_SPACE_FOR_ALL : label, output);
    return end_line(writer, weight);
}

static bool write_state(const Writer *writer, State state) {
    const Automaton *automaton = writer->automaton;
    FOR_EACH_ARC(arc, automaton, state)
        if (!write_arc(writer, number_of(writer, state), automaton->symbols[arc],
                       number_of(writer, automaton->targets[arc]), arc_weight(automaton, arc)))
            return false;
    if (!automaton->is_final[state])
        return true;
    text_printf(&writer->output->text, "%u", number_of(writer, state));
    return end_line(writer, final_weight(automaton, state));
}

// The first line must be the start's. If it has nothing to say, it gets an ε-transition to a new dead state,
// since foma would take OpenFst's "0 Infinity" as final.
static bool write_start(const Writer *writer) {
    const Automaton *automaton = writer->automaton;
    State start = writer->start;
    if (start != NO_INDEX &&
        (automaton->is_final[start] || automaton->rows[start] < automaton->rows[start + 1]))
        return write_state(writer, start);
    if (start != NO_INDEX || automaton->start_count == 0)
        return write_arc(writer, 0, EPSILON, automaton->state_count + (start == NO_INDEX), number_integer(0));
    for (uint32_t i = 0; i < automaton->start_count; i++)
        if (!write_arc(writer, 0, EPSILON, number_of(writer, automaton->starts[i]),
                       start_weight(automaton, i)))
            return false;
    return true;
}

static bool write_symbol_table(Context *context, OutputFile *output, const Names *alphabet) {
    text_append(&output->text, ATT_EPSILON "\t0\n");
    for (Symbol symbol = 0; symbol < names_count(alphabet); symbol++)
        text_printf(&output->text, "%s\t%u\n", label_of(alphabet, symbol), symbol + 1);
    return output_flush(context, output);
}

bool write_att(Context *context, OutputFile *output, OutputFile *symbols, const Automaton *automaton,
               WeightScale scale) {
    automaton = automaton_as_written(automaton);
    if (automaton->has_negative_weights && scale != SCALE_PROBABILITY) {
        fail(context, "a negative weight has no cost, which is -ln of the weight");
        return hint(context, "weights: \"probability\" writes the weights themselves");
    }
    bool has_own_start = automaton->start_count == 1 && number_is_one(start_weight(automaton, 0));
    Writer writer = {context, output, automaton, scale, has_own_start ? automaton->starts[0] : NO_INDEX};
    SCOPED(Names) *alphabet = tape_find(context, automaton, TAPE_INPUT, &writer.input) &&
                                      tape_find(context, automaton, TAPE_OUTPUT, &writer.output_tape)
                                  ? names_union(context, writer.input.alphabet, writer.output_tape.alphabet)
                                  : NULL;
    if (alphabet == NULL || !check_symbols(context, alphabet) || !write_start(&writer))
        return false;
    for (State state = 0; state < automaton->state_count; state++)
        if (state != writer.start && !write_state(&writer, state))
            return false;
    return symbols == NULL || write_symbol_table(context, symbols, alphabet);
}
