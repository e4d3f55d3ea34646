#include "runtime/formats/dot/dot_reader.h"

#include "runtime/algebra/completions.h"
#include "runtime/base/number_text.h"
#include "runtime/base/unicode.h"
#include "runtime/formats/dot/dot_graph.h"
#include "runtime/formats/pictures/dot.h"
#include "runtime/model/hmm.h"

typedef enum {
    DIALECT_OURS, // A label has lines of `a, b : weight`, and a state's second line is its stopping weight.
    DIALECT_LEARNED, // An edge has one symbol, whatever is in it.
    DIALECT_BY_HAND, // Commas separate symbols.
    DIALECT_CHAIN,   // An edge has a probability, and a state's label is what it emits.
} Dialect;

typedef struct {
    Context *context;
    const LineReader *lines;
    DotGraph graph;
    Dialect dialect;
    State *states; // For each node; NO_INDEX if it only holds the tail of a start arrow.
    Builder builder, emissions;
    Names *alphabet;
    bool has_final, is_hmm, emits_on_transitions, has_decimals, warned;
} Reader;

static void reader_clear(Reader *reader) {
    dot_graph_clear(&reader->graph);
    release(reader->states);
    builder_clear(&reader->builder);
    builder_clear(&reader->emissions);
    names_release(reader->alphabet);
}

DEFINE_SCOPED_VALUE(Reader, reader_clear)

// Any other white space may be a symbol.
static Slice without_blanks(Slice text) {
    while (text.length > 0 && (is_blank(text.text[0]) || text.text[0] == '\n'))
        text = slice_after(text, 1);
    while (text.length > 0 && (is_blank(text.text[text.length - 1]) || text.text[text.length - 1] == '\n'))
        text.length--;
    return text;
}

static Slice value_of(const DotAttributes *attributes, DotAttribute attribute) {
    return without_blanks(slice_of(attributes->values[attribute] ? attributes->values[attribute] : ""));
}

static Slice take_line(Slice *rest) {
    const char *end = memchr(rest->text, '\n', rest->length);
    Slice line = {rest->text, end ? (size_t)(end - rest->text) : rest->length};
    *rest = without_blanks(slice_after(*rest, line.length));
    return without_blanks(line);
}

static bool contains(Slice text, const char *part) {
    return memmem(text.text, text.length, part, strlen(part)) != NULL;
}

static bool is_invisible(const DotAttributes *attributes) {
    return contains(value_of(attributes, DOT_STYLE), "invis");
}

static bool is_final(const DotAttributes *node) {
    return slice_starts_with(value_of(node, DOT_SHAPE), "double") ||
           slice_is(value_of(node, DOT_PERIPHERIES), "2");
}

static bool is_start_mark(const Reader *reader, uint32_t node) {
    static const char *const unseen[] = {"none", "point", "plain", "plaintext", NULL};
    const DotAttributes *attributes = &reader->graph.nodes.items[node];
    return slice_starts_with(slice_of(names_text(reader->graph.ids, node)), "__start") ||
           is_invisible(attributes) || slice_is_among(value_of(attributes, DOT_SHAPE), unseen) ||
           (attributes->values[DOT_LABEL] && value_of(attributes, DOT_LABEL).length == 0 &&
            !is_final(attributes));
}

static Slice node_label(const Reader *reader, uint32_t node) {
    Slice label = value_of(&reader->graph.nodes.items[node], DOT_LABEL);
    return label.length > 0 ? label : slice_of(names_text(reader->graph.ids, node));
}

// A node that an edge enters is a state, however it is drawn.
static bool find_states(Reader *reader) {
    const DotGraph *graph = &reader->graph;
    reader->states = indices_filled(reader->context, graph->nodes.count, NO_INDEX);
    for (size_t i = 0; reader->states && i < graph->edges.count; i++)
        if (!is_invisible(&graph->edges.items[i].attributes))
            reader->states[graph->edges.items[i].target] = 0;
    SCOPED(Text) name = {0};
    for (uint32_t node = 0; reader->states && node < graph->nodes.count; node++) {
        Slice label = without_blanks(node_label(reader, node));
        // pydot ends some files with a node whose name is a line end.
        if (reader->states[node] == NO_INDEX && (is_start_mark(reader, node) || label.length == 0))
            continue;
        reader->has_final |= is_final(&graph->nodes.items[node]);
        text_truncate(&name, 0);
        text_append_slice(&name, take_line(&label));
        reader->states[node] =
            names_add_unique(reader->context, reader->builder.state_names, text_string(&name));
        if (reader->states[node] == NO_INDEX || !text_check(reader->context, &name))
            return false;
    }
    return reader->states &&
           check_state_count(reader->context, names_count(reader->builder.state_names), "the automaton");
}

static bool is_transition(const Reader *reader, const DotEdge *edge) {
    return reader->states[edge->source] != NO_INDEX && !is_invisible(&edge->attributes);
}

static bool is_number(Slice text) {
    SCOPED_NUMBER Number number = {0};
    return number_parse_float(text.text, text.length, &number);
}

// What the transitions' labels look like, as counts.
typedef struct {
    size_t all, numbers, decimals, outputs, spaced_outputs, probabilities;
} LabelSurvey;

static LabelSurvey survey_labels(const Reader *reader) {
    LabelSurvey survey = {0};
    for (size_t i = 0; i < reader->graph.edges.count; i++) {
        if (!is_transition(reader, &reader->graph.edges.items[i]))
            continue;
        Slice label = value_of(&reader->graph.edges.items[i].attributes, DOT_LABEL);
        const char *colon = memrchr(label.text, ':', label.length);
        survey.all++;
        survey.numbers += is_number(label) && !slice_has(label, '/');
        survey.decimals += slice_has(label, '.');
        survey.outputs += slice_has(label, '/') && label.text[0] != '/';
        survey.spaced_outputs += contains(label, " / ");
        survey.probabilities +=
            colon && is_number(without_blanks(slice_after(label, (size_t)(colon + 1 - label.text))));
    }
    return survey;
}

static bool has_state_outputs(const Reader *reader) {
    for (uint32_t node = 0; node < reader->graph.nodes.count; node++)
        if (reader->states[node] != NO_INDEX && !slice_has(node_label(reader, node), '|') &&
            !slice_has(node_label(reader, node), '/'))
            return false;
    return names_count(reader->builder.state_names) > 0;
}

static bool choose_foreign_dialect(Reader *reader) {
    Context *context = reader->context;
    LabelSurvey labels = survey_labels(reader);
    bool is_learned = names_find(reader->graph.ids, "__start0", strlen("__start0")) != NO_INDEX;
    reader->dialect = is_learned ? DIALECT_LEARNED : DIALECT_BY_HAND;
    if (strcmp(reader->graph.name, "FST") == 0)
        return fail(context, "this is a drawing by OpenFst's fstdraw") ||
               hint(context, "load what fstprint writes");
    if (labels.spaced_outputs > 0 ||
        (labels.outputs > 0 && (!reader->has_final || labels.outputs == labels.all)))
        return fail(context,
                    "its edges read `input / output`, and a Mealy machine or transducer cannot be read");
    if (!reader->has_final && has_state_outputs(reader))
        return fail(context, "its states have outputs, and a Moore machine cannot be read");
    if (labels.probabilities == labels.all && labels.all > 0 && (labels.decimals > 0 || !reader->has_final))
        return fail(context, "its edges read `action : probability`, and an MDP cannot be read");
    if (!reader->has_final && labels.numbers == labels.all && labels.decimals > 0) {
        reader->dialect = DIALECT_CHAIN;
        reader->builder.weights = WEIGHTS_FLOAT;
        reader->is_hmm = true;
    } else if (!reader->has_final) {
        warn(context, "%s: no state has a double circle, so nothing is accepted", reader->lines->name);
    }
    return true;
}

// Our nodes are s0, s1, ..., with i0 for a start arrow and gap0 between factors.
static bool is_ours(const DotGraph *graph) {
    for (uint32_t node = 0; node < graph->nodes.count; node++) {
        Slice id = slice_of(names_text(graph->ids, node));
        size_t number = 0;
        size_t prefix =
            slice_starts_with(id, "gap") ? 3 : slice_starts_with(id, "s") || slice_starts_with(id, "i");
        if (prefix == 0 || !slice_to_count(slice_after(id, prefix), &number))
            return false;
    }
    return strcmp(graph->name, "automaton") == 0;
}

static bool fail_partial(Context *context, const char *cause) {
    fail(context, "the drawing %s, so it does not hold the whole machine", cause);
    return hint(context, "save the machine as .pfa or .json, which keep everything");
}

static bool choose_dialect(Reader *reader) {
    const DotGraph *graph = &reader->graph;
    if (!is_ours(graph))
        return choose_foreign_dialect(reader);
    if (graph->caption && strstr(graph->caption, "showing only"))
        return fail_partial(reader->context, "is an excerpt");
    if (graph->has_subgraphs)
        return fail_partial(reader->context, "shows the factors of a product one by one");
    if (strstr(text_string(&reader->lines->text), "\n" DOT_IS_LOSSY))
        return fail_partial(reader->context, "has rounded weights, or symbols that a label cannot spell");
    bool has_weights = false;
    for (uint32_t node = 0; node < graph->nodes.count; node++) {
        has_weights |= slice_has(node_label(reader, node), '\n');
        reader->is_hmm |= slice_is(value_of(&graph->nodes.items[node], DOT_SHAPE), "box");
    }
    for (size_t i = 0; i < graph->edges.count; i++) {
        Slice label = value_of(&graph->edges.items[i].attributes, DOT_LABEL);
        has_weights |=
            is_transition(reader, &graph->edges.items[i]) ? contains(label, " : ") : label.length > 0;
        reader->emits_on_transitions |=
            is_number(take_line(&label)) && slice_starts_with(label, "emits ") && contains(label, " : ");
    }
    reader->is_hmm |= reader->emits_on_transitions;
    reader->builder.weights = has_weights ? WEIGHTS_EXACT : WEIGHTS_NONE;
    return true;
}

// No text is a weight of 1.
static bool read_weight(Reader *reader, Slice text, Number *weight) {
    *weight = number_integer(1);
    reader->has_decimals |= slice_has(text, '.') || slice_has(text, 'e');
    if (slice_starts_with(text, ROUNDED_MARK))
        return fail_partial(reader->context, "has rounded weights");
    return text.length == 0 ||
           (reader->dialect == DIALECT_OURS ? number_parse : number_parse_float)(text.text, text.length,
                                                                                 weight) ||
           fail(reader->context, "the weight %s is not a number", slice_brief(text).text);
}

static bool add_symbol(Reader *reader, Builder *builder, ArcEnds ends, Slice name, Number weight) {
    if (!check_symbol_text(reader->context, name.text, name.length))
        return false;
    Symbol symbol = names_add(reader->context, reader->alphabet, name.text, name.length);
    return symbol != NO_INDEX &&
           builder_add_arc(reader->context, builder, ends.source, symbol, ends.target, weight);
}

// We separate by a comma and a space, and quote a symbol that holds them.
static size_t own_symbol_length(Slice text, bool *is_quoted) {
    const char *closing =
        text.length > 2 && text.text[0] == '"' ? memchr(text.text + 1, '"', text.length - 1) : NULL;
    size_t length = closing ? (size_t)(closing + 1 - text.text) : 0;
    *is_quoted = length > 2 && (length == text.length || slice_starts_with(slice_after(text, length), ", "));
    const char *comma = memmem(text.text, text.length, ", ", 2);
    if (*is_quoted)
        return length;
    return comma ? (size_t)(comma - text.text) : text.length;
}

static bool add_own_line(Reader *reader, Builder *builder, ArcEnds ends, Slice line) {
    if (slice_starts_with(line, "… ") && contains(line, " more"))
        return fail_partial(reader->context, "is an excerpt");
    SCOPED_NUMBER Number weight = number_integer(1);
    const char *colon = builder->weights != WEIGHTS_NONE ? memrchr(line.text, ':', line.length) : NULL;
    if (colon) {
        size_t length = (size_t)(colon - line.text);
        if (!read_weight(reader, without_blanks(slice_after(line, length + 1)), &weight))
            return false;
        line = without_blanks((Slice){line.text, length});
    }
    do {
        bool is_quoted = false;
        Slice name = {line.text, own_symbol_length(line, &is_quoted)};
        line = slice_after(line, name.length < line.length ? name.length + strlen(", ") : name.length);
        if (slice_is(name, "ε")
                ? !builder_add_arc(reader->context, builder, ends.source, EMPTY_MOVE, ends.target, weight)
                : !add_symbol(reader, builder, ends,
                              is_quoted ? (Slice){name.text + 1, name.length - 2} : name, weight))
            return false;
    } while (line.length > 0);
    return true;
}

static bool add_own_lines(Reader *reader, Builder *builder, ArcEnds ends, Slice label, const char *prefix) {
    while (label.length > 0) {
        Slice line = take_line(&label);
        if (!add_own_line(reader, builder, ends,
                          slice_after(line, slice_starts_with(line, prefix) ? strlen(prefix) : 0)))
            return false;
    }
    return true;
}

// Up to the first comma outside brackets, unless the symbol is that comma.
static size_t listed_symbol_length(Slice text) {
    size_t length = 0;
    for (int depth = 0; length < text.length && (text.text[length] != ',' || depth > 0 || length == 0);
         length++)
        depth += (strchr("([{", text.text[length]) != NULL) - (strchr(")]}", text.text[length]) != NULL);
    return length;
}

static bool add_foreign_line(Reader *reader, ArcEnds ends, Slice line, size_t line_number) {
    static const char *const doubtful[] = {"eps", "epsilon", "lambda", NULL};
    while (line.length > 0) {
        size_t listed = listed_symbol_length(line);
        size_t length = reader->dialect == DIALECT_LEARNED ? line.length : listed;
        Slice name = without_blanks((Slice){line.text, length});
        line = without_blanks(slice_after(line, length + (length < line.length)));
        bool is_odd = listed < length || slice_is_among(name, doubtful) ||
                      (reader->dialect == DIALECT_BY_HAND && name.length > 1 &&
                       (slice_has(name, ' ') || slice_has(name, '|') || slice_has(name, '[') ||
                        slice_has(name, ':') || (name.length == 3 && name.text[1] == '-')));
        if (is_odd && !reader->warned)
            warn(reader->context,
                 "%s:%zu: %s is read as one symbol; give each symbol its own edge, and write ε for none",
                 reader->lines->name, line_number, slice_brief(name).text);
        reader->warned |= is_odd;
        bool is_epsilon =
            slice_is(name, "ε") || slice_is(name, "ϵ") || slice_is(name, "λ") || slice_is(name, "<eps>");
        if (is_epsilon ? !builder_add_arc(reader->context, &reader->builder, ends.source, EMPTY_MOVE,
                                          ends.target, number_integer(1))
                       : !add_symbol(reader, &reader->builder, ends, name, number_integer(1)))
            return false;
    }
    return true;
}

static bool add_edge(Reader *reader, const DotEdge *edge) {
    ArcEnds ends = {reader->states[edge->source], 0, reader->states[edge->target]};
    Slice label = value_of(&edge->attributes, DOT_LABEL);
    SCOPED_NUMBER Number weight = number_integer(1);
    bool is_weight =
        reader->dialect == DIALECT_OURS || (reader->dialect == DIALECT_CHAIN && is_number(label));
    if (ends.source == NO_INDEX)
        return (!is_weight || read_weight(reader, label, &weight)) &&
               builder_add_start(reader->context, &reader->builder, ends.target, weight);
    if (label.length == 0)
        return fail(reader->context, "this edge has no label") ||
               hint(reader->context, "an ε-transition has the label ε");
    if (reader->is_hmm)
        return read_weight(reader, take_line(&label), &weight) &&
               builder_add_arc(reader->context, &reader->builder, ends.source, 0, ends.target, weight) &&
               add_own_lines(reader, &reader->emissions, ends, label, "emits ");
    if (reader->dialect == DIALECT_OURS)
        return add_own_lines(reader, &reader->builder, ends, label, "");
    while (label.length > 0)
        if (!add_foreign_line(reader, ends, take_line(&label), edge->attributes.line_number))
            return false;
    return true;
}

static bool add_node(Reader *reader, uint32_t node) {
    const DotAttributes *attributes = &reader->graph.nodes.items[node];
    State state = reader->states[node];
    Slice label = node_label(reader, node);
    Slice name = take_line(&label);
    SCOPED_NUMBER Number weight = number_integer(1);
    if (slice_is(value_of(attributes, DOT_INITIAL), "true") &&
        !builder_add_start(reader->context, &reader->builder, state, weight))
        return false;
    if (reader->dialect == DIALECT_CHAIN)
        return add_symbol(reader, &reader->emissions, (ArcEnds){state, 0, state}, name, number_float(1));
    if (reader->is_hmm)
        return add_own_lines(reader, &reader->emissions, (ArcEnds){state, 0, state}, label, "");
    return !is_final(attributes) ||
           ((reader->dialect != DIALECT_OURS || read_weight(reader, label, &weight)) &&
            builder_add_final(reader->context, &reader->builder, state, weight));
}

static bool fill(Reader *reader) {
    Context *context = reader->context;
    const DotGraph *graph = &reader->graph;
    reader->emissions.weights = reader->builder.weights;
    for (uint32_t node = 0; node < graph->nodes.count; node++)
        if (reader->states[node] != NO_INDEX && !add_node(reader, node))
            return blame_line_number(context, reader->lines, graph->nodes.items[node].line_number);
    for (size_t i = 0; i < graph->edges.count; i++)
        if (!is_invisible(&graph->edges.items[i].attributes) && !add_edge(reader, &graph->edges.items[i]))
            return blame_line_number(context, reader->lines, graph->edges.items[i].attributes.line_number);
    if (reader->dialect == DIALECT_OURS && reader->has_decimals &&
        !strstr(text_string(&reader->lines->text), "\n" DOT_IS_EXACT))
        warn(context,
             "%s: the weights are read as they are drawn, and a drawing rounds floats to three digits",
             reader->lines->name);
    if (reader->dialect == DIALECT_OURS || reader->builder.starts.ends.count > 0)
        return true;
    fail(context, "no state is marked as the start");
    blame_file(context, reader->lines);
    return hint(context,
                "add `__start0 [shape=none, label=\"\"];  __start0 -> q0;` with the start's name for q0");
}

static Machine *finish(Reader *reader) {
    Context *context = reader->context;
    SCOPED(Names) *alphabet = builder_sort_alphabet(
        context, reader->is_hmm ? &reader->emissions : &reader->builder, reader->alphabet);
    if (alphabet == NULL)
        return NULL;
    if (reader->is_hmm)
        return AS_MACHINE(hmm_finish(context, &reader->builder, &reader->emissions, alphabet,
                                     reader->emits_on_transitions));
    return AS_MACHINE(finish_as_typed(context, &reader->builder, alphabet));
}

Machine *read_dot(Context *context, const LineReader *lines) {
    SCOPED(Reader) reader = {context, lines, .alphabet = names_create(context)};
    reader.builder.state_names = names_create(context);
    if (!reader.alphabet || !reader.builder.state_names || !dot_graph_parse(context, lines, &reader.graph))
        return NULL;
    bool is_known = find_states(&reader) && choose_dialect(&reader);
    if (is_known && !fill(&reader))
        return NULL;
    Machine *machine = is_known ? finish(&reader) : NULL;
    if (machine == NULL)
        line_reader_prefix_error(context, lines, 0);
    return machine;
}
