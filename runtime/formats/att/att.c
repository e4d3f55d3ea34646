#include "runtime/formats/att/att.h"

#include "runtime/algebra/completions.h"
#include "runtime/algebra/trim.h"
#include "runtime/base/number_text.h"
#include "runtime/formats/att/att_labels.h"
#include "runtime/formats/att/att_lines.h"
#include "runtime/model/rewrite.h"
#include "runtime/model/transducer.h"

#define LARGEST_COST 1e12

typedef struct {
    Context *context;
    LineReader *lines;
    const AttOptions *options;
    AttSurvey survey;
    size_t label_count; // On each arc: 1 or 2.
    AttLabels labels;
    bool by_number[2]; // Whether the input labels, and the output labels, are the table's numbers.
    Names *pairs;      // Only in a transducer.
    Builder builder;
    KeyTable finals;
} Reader;

DEFINE_CLEANUP(Reader, reader) {
    att_labels_clear(&reader->labels);
    names_release(reader->pairs);
    builder_clear(&reader->builder);
    key_table_clear(&reader->finals);
}

static bool check_field_counts(const Reader *reader) {
    const size_t *first = reader->survey.first_with;
    if (reader->survey.second_automaton > 0) {
        fail(reader->context,
             "a second automaton starts here, and several automata in one file cannot be read");
        blame_line_number(reader->context, reader->lines, reader->survey.second_automaton);
        return hint(reader->context, "cut the file at each line of `--`");
    }
    if (first[ATT_MAX_FIELDS + 1] > 0) {
        fail(reader->context, "a line has at most five fields: source, target, two labels and a weight");
        return blame_line_number(reader->context, reader->lines, first[ATT_MAX_FIELDS + 1]);
    }
    if (first[3] == 0 || (first[ATT_MAX_FIELDS] == 0 && !reader->survey.fourth_has_text))
        return true;
    size_t other = first[ATT_MAX_FIELDS] ? first[ATT_MAX_FIELDS] : first[4];
    fail(reader->context, "this arc has one label, but others have two, as on line %zu", other);
    blame_line_number(reader->context, reader->lines, first[3]);
    return hint(reader->context, "the file may be cut off, or a weight may be misspelt");
}

// Four fields are `label weight` or `input output`; 0 if the file does not show which.
static size_t find_label_count(const AttSurvey *survey, const AttOptions *options) {
    if (survey->first_with[3] > 0 || survey->first_with[ATT_MAX_FIELDS] > 0)
        return survey->first_with[3] > 0 ? 1 : 2;
    if (survey->first_with[4] == 0 || survey->fourth_has_text)
        return 2;
    // One label that equals its weight may be chance, unless a program wrote the file or the weight is 0.
    if (survey->unequal_line == 0 && options->scale == SCALE_UNSTATED &&
        (survey->fourth_varies || survey->has_tabs || survey->fourth_has_tabs || survey->has_zero_label))
        return 2;
    if (survey->fourth_has_decimal)
        return 1;
    if (options->side != SIDE_UNSTATED)
        return 2;
    return options->scale != SCALE_UNSTATED || survey->named_labels > 0 ? 1 : 0;
}

// A table may have numerals for symbols, and then its names win, as they do in fstcompile.
static bool column_has_numbers(const Reader *reader, size_t field) {
    bool has_other_than_names = false;
    size_t number = 0;
    line_reader_rewind(reader->lines);
    for (AttLine line; att_next_line(reader->lines, &line);) {
        if (line.count <= field)
            continue;
        if (!slice_to_count(line.fields[field], &number))
            return false;
        has_other_than_names |= att_labels_entry(&reader->labels, line.fields[field], false) == NO_INDEX;
    }
    return has_other_than_names;
}

// As fstprint writes an acceptor when it has the table for one side only.
static bool is_same_label(const Reader *reader, const AttLine *line) {
    uint32_t input = att_labels_entry(&reader->labels, line->fields[2], reader->by_number[0]);
    return reader->by_number[0] != reader->by_number[1] && input != NO_INDEX &&
           input == att_labels_entry(&reader->labels, line->fields[3], reader->by_number[1]);
}

static bool numbers_repeat_labels(const Reader *reader) {
    if (reader->options->scale != SCALE_UNSTATED || reader->survey.first_with[3] > 0 || !reader->by_number[1])
        return false;
    line_reader_rewind(reader->lines);
    for (AttLine line; att_next_line(reader->lines, &line);)
        if (line.count == 4 && !is_same_label(reader, &line))
            return false;
    return true;
}

// lttoolbox writes ε for no symbol. It is a symbol beside another spelling of that, and in a file of just the
// shape that we write, which lttoolbox's final tabs and six decimals never have.
static bool epsilon_is_symbol(const Reader *reader) {
    size_t first = 0;
    bool may_be_ours = true;
    line_reader_rewind(reader->lines);
    for (AttLine line; att_next_line(reader->lines, &line);) {
        if (line.count < 3)
            continue;
        Slice text = reader->lines->line;
        Slice output = line.fields[line.count > 3 ? 3 : 2];
        if (att_is_epsilon(line.fields[2]) || att_is_epsilon(output))
            return true;
        if (first == 0 && (slice_is(line.fields[2], "ε") || slice_is(output, "ε")))
            first = reader->lines->line_number;
        may_be_ours &= line.count > 3 && slice_equal(line.fields[2], output) && slice_has(text, '\t') &&
                       text.text[text.length - 1] != '\t' &&
                       !slice_is(line.fields[line.count - 1], "0.000000");
    }
    if (first > 0 && may_be_ours)
        warn(reader->context, "%s:%zu: ε is read as a symbol; an ε-transition has the label " ATT_EPSILON,
             reader->lines->name, first);
    else if (first > 0)
        note(reader->context,
             "%s:%zu: ε is read as no symbol, as lttoolbox writes it; if it is one, give symbols:",
             reader->lines->name, first);
    return may_be_ours;
}

static bool prepare_labels(Reader *reader) {
    reader->labels.alphabet = names_create(reader->context);
    if (reader->labels.alphabet == NULL)
        return false;
    if (reader->options->symbols == NULL) {
        reader->labels.epsilon_is_symbol =
            strstr(text_string(&reader->lines->text), "ε") && epsilon_is_symbol(reader);
        return true;
    }
    if (!att_labels_read_table(reader->context, &reader->labels, reader->options->symbols))
        return false;
    for (size_t side = 0; side < 2; side++)
        reader->by_number[side] = column_has_numbers(reader, 2 + side);
    return true;
}

static bool choose_reading(Reader *reader) {
    const AttSurvey *survey = &reader->survey;
    if (!check_field_counts(reader) || !prepare_labels(reader))
        return false;
    reader->label_count = numbers_repeat_labels(reader) ? 2 : find_label_count(survey, reader->options);
    if (reader->label_count == 0) {
        fail(reader->context, "these four fields may end in a label and a weight, or in two labels");
        blame_line_number(reader->context, reader->lines,
                          survey->unequal_line ? survey->unequal_line : survey->first_with[4]);
        return hint(reader->context, "say weights: \"cost\" for the first, or side: \"both\" for the second");
    }
    bool has_arc_weights = survey->first_with[reader->label_count + 3] > 0;
    bool is_weighted =
        has_arc_weights || survey->final_weights > 0 || reader->options->scale != SCALE_UNSTATED;
    reader->builder.weights = is_weighted ? WEIGHTS_FLOAT : WEIGHTS_NONE;
    return true;
}

// States that are 0 to n - 1 go by their numbers. Any others are names, so that a gap costs nothing.
static bool choose_state_names(Reader *reader) {
    const AttSurvey *survey = &reader->survey;
    size_t unseen = survey->largest_state + 1;
    if (survey->misfits == 0 && survey->largest_state < 2 * survey->lines) {
        SCOPED_MEMORY bool *seen = ALLOCATE(reader->context, unseen, bool);
        line_reader_rewind(reader->lines);
        for (AttLine line; seen && unseen > 0 && att_next_line(reader->lines, &line);) {
            for (size_t i = 0, state = 0; i < (line.count >= 3 ? 2U : 1U); i++) {
                slice_to_count(line.fields[i], &state);
                unseen -= !seen[state];
                seen[state] = true;
            }
        }
    }
    if (unseen > 0)
        reader->builder.state_names = names_create(reader->context);
    return !context_failed(reader->context);
}

static bool read_state(Reader *reader, Slice text, State *state) {
    size_t number = 0;
    bool is_number = slice_to_count(text, &number);
    if (!is_number && 2 * reader->survey.misfits <= reader->survey.lines)
        return fail(reader->context, "%s is not the number of a state", slice_brief(text).text);
    while (is_number && text.length > 1 && text.text[0] == '0')
        text = slice_after(text, 1);
    Names *names = reader->builder.state_names;
    *state = names ? names_add(reader->context, names, text.text, text.length) : (State)number;
    return *state != NO_INDEX;
}

static bool read_weight(const Reader *reader, const AttLine *line, size_t field, Number *weight) {
    *weight = number_float(1);
    if (line->count <= field)
        return true;
    Slice text = line->fields[field];
    if (!number_parse_float(text.text, text.length, weight))
        return fail(reader->context, "the weight %s is not a number", slice_brief(text).text);
    double cost = number_to_double(*weight);
    if (!number_is_finite(*weight) && cost > 0)
        *weight = number_float(0);
    else if (reader->options->scale != SCALE_PROBABILITY && fabs(cost) > LARGEST_COST)
        return fail(reader->context,
                    "the cost %s is beyond the limit of ±1e12; Infinity is a probability of 0",
                    slice_brief(text).text);
    else if (reader->options->scale != SCALE_PROBABILITY)
        *weight = number_exp(-cost);
    return true;
}

static bool read_final(Reader *reader, const AttLine *line, State state) {
    Number weight;
    if (!read_weight(reader, line, 1, &weight))
        return false;
    uint32_t count = reader->finals.count;
    if (reader->builder.weights != WEIGHTS_NONE &&
        key_table_add(reader->context, &reader->finals, &state, sizeof state) != count)
        return fail(reader->context, "state %s is given a final weight twice",
                    slice_brief(line->fields[0]).text);
    return builder_add_final(reader->context, &reader->builder, state, weight);
}

static bool check_not_flag(const Reader *reader, Slice label) {
    if (!att_is_flag_diacritic(label))
        return true;
    fail(reader->context, "%s is a flag diacritic, which is a condition on the path and no symbol",
         slice_brief(label).text);
    return hint(reader->context, "`eliminate flags` in foma, or hfst-eliminate-flags, compiles them away");
}

static Symbol read_side(Reader *reader, const AttLine *line, bool is_output) {
    is_output = is_output && reader->label_count == 2;
    Symbol symbol = att_labels_find(reader->context, &reader->labels, line->fields[2 + is_output],
                                    reader->by_number[is_output]);
    bool is_numbered = reader->by_number[is_output] && symbol < names_count(reader->labels.alphabet);
    return is_numbered && !check_not_flag(reader, slice_of(names_text(reader->labels.alphabet, symbol)))
               ? NO_INDEX
               : symbol;
}

static Symbol read_label(Reader *reader, const AttLine *line) {
    if (!check_not_flag(reader, line->fields[2]) ||
        !check_not_flag(reader, line->fields[1 + reader->label_count]))
        return NO_INDEX;
    Symbol first = read_side(reader, line, reader->options->side == SIDE_OUTPUT);
    if (reader->pairs == NULL || first == NO_INDEX)
        return first;
    Symbol second = read_side(reader, line, true);
    const Names *alphabet = reader->labels.alphabet;
    return second == NO_INDEX ? NO_INDEX
                              : pairs_add(reader->context, reader->pairs,
                                          first == EPSILON ? "" : names_text(alphabet, first),
                                          second == EPSILON ? "" : names_text(alphabet, second));
}

static bool has_two_sides(const Reader *reader) {
    if (reader->options->side != SIDE_UNSTATED || reader->label_count == 1)
        return reader->options->side == SIDE_BOTH;
    line_reader_rewind(reader->lines);
    for (AttLine line; att_next_line(reader->lines, &line);)
        if (line.count > 3 && !slice_equal(line.fields[2], line.fields[3]) && !is_same_label(reader, &line) &&
            !(att_is_epsilon(line.fields[2]) && att_is_epsilon(line.fields[3])))
            return true;
    return false;
}

static bool read_arc(Reader *reader, const AttLine *line, State source) {
    State target = 0;
    Number weight;
    if (!read_state(reader, line->fields[1], &target) ||
        !read_weight(reader, line, 2 + reader->label_count, &weight))
        return false;
    Symbol symbol = read_label(reader, line);
    return symbol != NO_INDEX &&
           builder_add_arc(reader->context, &reader->builder, source, symbol, target, weight);
}

static bool read_lines(Reader *reader) {
    line_reader_rewind(reader->lines);
    for (AttLine line; att_next_line(reader->lines, &line);) {
        State state = 0;
        bool is_first = reader->builder.starts.ends.count == 0;
        if (!read_state(reader, line.fields[0], &state) ||
            (is_first && !builder_add_start(reader->context, &reader->builder, state, number_float(1))) ||
            !(line.count >= 3 ? read_arc : read_final)(reader, &line, state))
            return blame_line(reader->context, reader->lines);
    }
    return !context_failed(reader->context);
}

// The format has no count and no end mark, so these signs are all that a cut leaves.
static void warn_of_doubts(const Reader *reader) {
    const AttSurvey *survey = &reader->survey;
    const LineReader *lines = reader->lines;
    if (survey->final_weights == 1 && survey->first_with[reader->label_count + 3] == 0 && survey->arcs > 0 &&
        survey->real_weights == 0 && survey->last_weight_line == lines->line_number &&
        lines->text.bytes[lines->text.length - 1] != '\n')
        warn(reader->context,
             "%s:%zu: this unfinished line has the file's only weight; it may be an arc that is cut off",
             lines->name, lines->line_number);
    else if (survey->finals == 0 && reader->builder.weights == WEIGHTS_NONE &&
             reader->builder.arcs.ends.count > 0)
        warn(reader->context, "%s:%zu: no state is final, so nothing is accepted; the file may be cut off",
             lines->name, lines->line_number);
    if (reader->label_count == 1 && survey->first_with[4] > 0 && survey->first_with[3] == 0 &&
        !survey->fourth_has_decimal && reader->options->scale == SCALE_UNSTATED)
        warn(reader->context,
             "%s:%zu: the fourth fields are read as costs, but may be the numbers of output labels; say "
             "weights: \"cost\" or side: \"input\"",
             lines->name, survey->first_with[4]);
    if (survey->has_zero_label && survey->named_labels == 0 && reader->options->symbols == NULL)
        note(reader->context,
             "%s: the label 0 is read as a symbol; if it is OpenFst's ε, give symbols:", lines->name);
}

// The format needs ε-transitions even to say that there are several starts, so weighted ones are summed out,
// and the states that only they led to are dropped.
static Automaton *finish(Reader *reader) {
    Context *context = reader->context;
    const Names *met = reader->pairs ? reader->pairs : reader->labels.alphabet;
    SCOPED(Names) *alphabet = reader->options->symbols && !reader->pairs
                                  ? names_retain(met)
                                  : builder_sort_alphabet(context, &reader->builder, met);
    SCOPED(Automaton) *automaton = alphabet ? finish_as_typed(context, &reader->builder, alphabet) : NULL;
    if (automaton == NULL)
        blame_file(context, reader->lines);
    if (automaton == NULL || automaton->machine.with_epsilon == NULL)
        return TAKE(automaton);
    machine_release(TAKE(automaton->machine.with_epsilon));
    SCOPED_MEMORY bool *keep = reachable_states(context, automaton);
    return keep ? automaton_restricted(context, automaton, keep) : NULL;
}

Automaton *read_att(Context *context, LineReader *lines, const AttOptions *options) {
    SCOPED(Reader) reader = {context, lines, options, att_survey(lines)};
    if (!choose_reading(&reader))
        return NULL;
    reader.pairs = has_two_sides(&reader) ? pairs_create(context) : NULL;
    if (!choose_state_names(&reader) || !read_lines(&reader))
        return NULL;
    warn_of_doubts(&reader);
    return finish(&reader);
}
