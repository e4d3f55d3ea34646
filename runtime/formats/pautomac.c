#include "runtime/formats/pautomac.h"

#include "runtime/algebra/trim.h"
#include "runtime/base/number_text.h"
#include "runtime/model/promises.h"
#include "runtime/model/rewrite.h"

typedef enum { SECTION_I, SECTION_F, SECTION_S, SECTION_T, SECTION_NONE } Section;

enum { MAX_SYMBOLS = 1000000, SPARE_STATES = 10000 };

static const char section_letters[] = "IFST";
static const size_t index_counts[] = {1, 1, 2, 3};

typedef struct {
    uint32_t indices[3]; // A state, a symbol and a target; 0 where the section has none.
    Number probability;  // A float.
} Entry;

typedef struct {
    Context *context;
    LineReader *lines;
    KeyTable keys[SECTION_T]; // The state and symbol of each entry of I, F and S.
    VECTOR(Number) values[SECTION_T];
    uint32_t symbol_count;
    Builder builder;
} ModelReader;

DEFINE_CLEANUP(ModelReader, reader) {
    for (Section section = 0; section < SECTION_T; section++) {
        key_table_clear(&reader->keys[section]);
        release(reader->values[section].items);
    }
    builder_clear(&reader->builder);
}

static Section section_of(Slice line) {
    const char *letter =
        line.length >= 2 && line.text[1] == ':' ? strchr(section_letters, line.text[0]) : NULL;
    return letter ? (Section)(letter - section_letters) : SECTION_NONE;
}

bool looks_like_pautomac_model(LineReader *lines) {
    line_reader_rewind(lines);
    if (!line_reader_next_filled(lines) || section_of(lines->line) != SECTION_I)
        return false;
    Slice rest = slice_trim(slice_after(lines->line, 2));
    return slice_is_like(rest, "(state)") ||
           (rest.length == 0 && line_reader_next_filled(lines) && slice_starts_with(lines->line, "("));
}

static bool parse_probability(Context *context, Slice text, Number *probability) {
    if (!number_parse_float(text.text, text.length, probability))
        return fail(context, "%s is not a number", slice_brief(text).text);
    if (number_sign(*probability) < 0 || number_to_double(*probability) > 1 + 1e-5)
        return fail(context, "%s is not a probability", slice_brief(text).text);
    return keep_going(context);
}

// Every state needs a line of its own, so a number far past the size of the file is a slip.
static bool parse_index(const ModelReader *reader, Slice text, bool is_symbol, uint32_t *index) {
    size_t value = 0;
    if (!slice_to_count(slice_trim(text), &value))
        return fail(reader->context, "%s is not the number of a %s", slice_brief(text).text,
                    is_symbol ? "symbol" : "state");
    if (value >= (is_symbol ? MAX_SYMBOLS : reader->lines->text.length + SPARE_STATES))
        return fail(reader->context, "the %s number %zu is too large", is_symbol ? "symbol" : "state", value);
    *index = (uint32_t)value;
    return true;
}

static bool parse_entry(const ModelReader *reader, Section section, Entry *entry) {
    static const char *const forms[] = {"(state)", "(state)", "(state,symbol)", "(state,symbol,state)"};
    Slice rest = reader->lines->line;
    for (size_t i = 0; i < index_counts[section]; i++) {
        const char *end = memchr(rest.text, i + 1 < index_counts[section] ? ',' : ')', rest.length);
        if (end == NULL || (i == 0 && rest.text[0] != '('))
            return fail(reader->context, "a line of section %c must be %s and a probability",
                        section_letters[section], forms[section]);
        size_t start = i == 0 ? 1 : 0;
        size_t length = (size_t)(end - rest.text);
        if (!parse_index(reader, (Slice){rest.text + start, length - start}, i == 1, &entry->indices[i]))
            return false;
        rest = slice_after(rest, length + 1);
    }
    return parse_probability(reader->context, slice_trim(rest), &entry->probability);
}

static Number look_up(const ModelReader *reader, Section section, uint32_t state, uint32_t symbol) {
    uint32_t key[] = {state, symbol};
    uint32_t index = key_table_find(&reader->keys[section], key, sizeof key);
    return index < reader->values[section].count ? reader->values[section].items[index] : number_float(0);
}

static bool remember(ModelReader *reader, Section section, const Entry *entry) {
    uint32_t index =
        key_table_add(reader->context, &reader->keys[section], entry->indices, 2 * sizeof(uint32_t));
    if (index == NO_INDEX)
        return false;
    if (index < reader->values[section].count)
        return fail(reader->context, "section %c has this entry twice", section_letters[section]);
    return vector_push(reader->context, &reader->values[section], entry->probability);
}

static bool add_entry(ModelReader *reader, Section section, const Entry *entry) {
    Context *context = reader->context;
    State state = entry->indices[0];
    Symbol symbol = entry->indices[1];
    if (section >= SECTION_S && symbol >= reader->symbol_count)
        reader->symbol_count = symbol + 1;
    if (section == SECTION_I && !builder_add_start(context, &reader->builder, state, entry->probability))
        return false;
    if (section == SECTION_F && !builder_add_final(context, &reader->builder, state, entry->probability))
        return false;
    if (section != SECTION_T)
        return remember(reader, section, entry);
    Number going_on = number_subtract(number_float(1), look_up(reader, SECTION_F, state, 0));
    Number weight = number_multiply(look_up(reader, SECTION_S, state, symbol), entry->probability);
    return number_sign(going_on) <= 0 || number_is_zero(weight) ||
           builder_add_arc(context, &reader->builder, state, symbol, entry->indices[2],
                           number_multiply(going_on, weight));
}

static bool read_sections(ModelReader *reader) {
    Context *context = reader->context;
    LineReader *lines = reader->lines;
    Section current = SECTION_NONE;
    line_reader_rewind(lines);
    while (line_reader_next_filled(lines)) {
        Section section = section_of(lines->line);
        Entry entry = {0};
        if (current == SECTION_NONE ? section != SECTION_I : section <= current)
            return fail_at_line(context, lines, "the sections must be I:, F:, S: and T:, in that order");
        if (section != SECTION_NONE)
            current = section;
        else if (!parse_entry(reader, current, &entry) || !add_entry(reader, current, &entry))
            return blame_line(context, lines);
    }
    if (current == SECTION_T)
        return true;
    fail_at_line(context, lines, "the model ends before its section T:");
    return hint(context, "the file may be cut off");
}

// A number that the file skips, or a state that nothing leads to, need not have a distribution.
static Automaton *without_idle_states(Context *context, Automaton *automaton) {
    automaton->slack = TYPED_SLACK;
    SCOPED_MEMORY bool *keep = reachable_states(context, automaton);
    for (State state = 0; keep && state < automaton->state_count; state++)
        keep[state] |= sums_to_one(automaton_row_sum(automaton, state));
    return keep ? automaton_restricted(context, automaton, keep) : NULL;
}

Automaton *read_pautomac_model(Context *context, LineReader *lines) {
    SCOPED(ModelReader)
    reader = {context, lines,
              .builder = {.weights = WEIGHTS_FLOAT, .is_typed = true, .rejects_repeats = true}};
    if (!read_sections(&reader))
        return NULL;
    reader.builder.state_names = names_numbered(context, reader.builder.state_count);
    SCOPED(Names) *alphabet =
        reader.builder.state_names ? names_numbered(context, reader.symbol_count) : NULL;
    SCOPED(Automaton) *whole = alphabet ? builder_finish(context, &reader.builder, alphabet) : NULL;
    if (whole && whole->machine.is_stochastic)
        return TAKE(whole);
    SCOPED(Automaton) *model = whole ? without_idle_states(context, whole) : NULL;
    if (model && check_pfa(context, model))
        return TAKE(model);
    context_prefix_error(context, "when the file ends, ");
    blame_line(context, lines);
    return NULL;
}

bool looks_like_pautomac_solution(LineReader *lines) {
    size_t count = 0;
    size_t fractions = 0;
    line_reader_rewind(lines);
    if (!line_reader_next_filled(lines) || !slice_to_count(lines->line, &count))
        return false;
    while (line_reader_next_filled(lines)) {
        Number probability = {0};
        size_t whole = 0;
        if (slice_to_count(lines->line, &whole) ? lines->line.length > 1 || whole > 1
                                                : !parse_probability(NULL, lines->line, &probability))
            return fractions > 0 && !line_reader_next_filled(lines);
        fractions += !slice_to_count(lines->line, &whole) && !slice_has(lines->line, '/');
    }
    return fractions > 0;
}

bool read_pautomac_solution(Context *context, LineReader *lines, FloatVector *probabilities) {
    size_t count = 0;
    line_reader_rewind(lines);
    if (!line_reader_next_filled(lines) || !slice_to_count(lines->line, &count))
        return fail_at_line(context, lines, "a solution must start with the number of its probabilities");
    while (line_reader_next_filled(lines)) {
        Number probability = {0};
        if (probabilities->count == count)
            return fail_at_line(context, lines, "the header promises %zu numbers, but here is one more",
                                count);
        if (!parse_probability(context, lines->line, &probability) ||
            !vector_push(context, probabilities, number_to_double(probability)))
            return blame_line(context, lines);
    }
    if (probabilities->count == count)
        return true;
    fail_at_line(context, lines, "the header promises %zu numbers, but the file ends after %zu", count,
                 probabilities->count);
    return hint(context, "the file may be cut off");
}
