// What is wrong with a literal, and where: lines that its family lacks, and the places of the builders'
// errors.
#include "lang/eval/literal.h"
#include "lang/syntax/spelling.h"
#include "runtime/model/promises.h"

Span literal_keyword_span(const Literal *literal) {
    uint32_t start = literal->node->span.start;
    return (Span){start, start + (uint32_t)strlen(literal_keyword(literal->node->family))};
}

Span fact_span(const Fact *fact) {
    return (Span){fact->state.start,
                  fact->symbol.end > fact->target.end ? fact->symbol.end : fact->target.end};
}

static bool refuse(Literal *literal, Span span, const char *cause, const char *way_out) {
    LiteralKind family = literal->node->family;
    bool takes_an =
        family == LITERAL_NFA || family == LITERAL_FST || family == LITERAL_HMM || family == LITERAL_HMMT;
    fail(literal->context, "%s %s %s", takes_an ? "an" : "a", literal_keyword(family), cause);
    failed_at(literal->frame, span);
    return hint(literal->context, "%s", way_out);
}

static bool check_hmm_fact(Literal *literal, const Fact *fact) {
    bool on_transitions = literal->node->family == LITERAL_HMMT;
    const char *form = on_transitions ? "write p -> q : 0.8 emits a : 0.4, b : 0.6"
                                      : "write p -> q : 0.7, and on another line p emits a : 0.4, b : 0.6";
    if (literal->node->family == LITERAL_CHAIN &&
        (fact->kind == FACT_ARC || fact->kind == FACT_EMISSION || fact->kind == FACT_SYMBOL))
        return refuse(literal, fact_span(fact), "has no symbols but the names of its states",
                      "write p -> q : 0.7, or make it an hmm");
    if (fact->kind == FACT_ARC)
        return refuse(literal, fact_span(fact), "has no symbols on its arrows", form);
    if (fact->kind == FACT_EMISSION && on_transitions != (span_length(fact->target) > 0))
        return refuse(literal, fact_span(fact),
                      on_transitions ? "emits on its transitions, and an hmm in its states"
                                     : "emits in its states, and an hmmt on its transitions",
                      form);
    return true;
}

bool check_fact(Literal *literal, const Fact *fact) {
    LiteralKind family = literal->node->family;
    bool emits_in_states = family == LITERAL_HMM || family == LITERAL_CHAIN;
    if (fact->kind == FACT_SILENT && !emits_in_states)
        return refuse(literal, fact->state, "has no silent states",
                      "an hmm has; in a pfa, p -> q reads nothing");
    if (fact->kind == FACT_UNNORMALIZED && !emits_in_states)
        return refuse(literal, fact->state, "cannot be unnormalized",
                      "an hmm or a chain can, and a wfa takes any weights");
    if (span_length(fact->output) > 0 && family != LITERAL_FST)
        return refuse(literal, (Span){fact->symbol.start, fact->output.end}, "has no colon on its arrows",
                      "a weight follows the arc, as in p -a-> q : 0.5; an fst has an input and an output");
    if (is_hidden_markov(literal))
        return check_hmm_fact(literal, fact);
    if (fact->kind == FACT_EMISSION)
        return refuse(literal, fact_span(fact), "has no emissions", "write p -a-> q, or make it an hmm");
    if (fact->kind == FACT_MOVE && family == LITERAL_DFA)
        return refuse(literal, fact_span(fact), "cannot have an ε-transition",
                      "an arc with its symbol is written p -a-> q, and an nfa may have both");
    if (family <= LITERAL_NFA && (fact->weight || fact->kind == FACT_FLOAT))
        return refuse(literal, fact->weight ? fact->weight->span : fact->state, "has no weights",
                      "write pfa for probabilities, or wfa for any weights");
    return true;
}

static bool names_state(Literal *literal, Span span, State state) {
    Context scratch = {0};
    return span_length(span) > 0 &&
           read_label(&scratch, &literal->label, frame_text(literal->frame), &span) &&
           strcmp(text_string(&literal->label), names_text(literal->states, state)) == 0;
}

// The first fact of a kind that is about the state, or NULL. NO_INDEX stands for any state.
static const Fact *find_fact(Literal *literal, FactKind kind, State state) {
    for (const Fact *fact = literal->node->facts; fact; fact = fact->next)
        if (fact->kind == kind && (state == NO_INDEX || names_state(literal, fact->state, state)))
            return fact;
    return NULL;
}

static const Fact *find_arc(const Literal *literal, uint32_t index) {
    for (const Fact *fact = literal->node->facts; fact && index != NO_INDEX; fact = fact->next)
        if ((fact->kind == FACT_ARC || fact->kind == FACT_MOVE) && index-- == 0)
            return fact;
    return NULL;
}

static size_t line_of(const Literal *literal, const Fact *fact) {
    return source_position(&literal->frame->program->tree.source, fact->state.start).line;
}

// The stopping weight stands on another line than the arcs, and is what people forget.
static void hint_stopping(Literal *literal, State state) {
    const char *name = names_text(literal->states, state);
    const Fact *final = find_fact(literal, FACT_FINAL, state);
    if (!final)
        final = find_fact(literal, FACT_ALL_FINAL, NO_INDEX);
    SCOPED(Text) addition = {0};
    if (!final)
        text_printf(&addition, "%s is not final, so it never stops", name);
    else if (final->weight)
        text_printf(&addition, "%s stops with %.*s (line %zu)", name,
                    SPAN_TEXT(frame_text(literal->frame), final->weight->span), line_of(literal, final));
    else
        text_printf(&addition, "%s stops with 1, since line %zu gives it no weight", name,
                    line_of(literal, final));
    extend_hint(literal->context, text_string(&addition));
}

Span find_mention(Literal *literal, State state) {
    // An HMM's emissions are still in their builder if its transitions were at fault.
    bool in_emissions = is_hidden_markov(literal) && literal->emissions.arcs.ends.count == 0;
    FactKind leaving = is_hidden_markov(literal) ? FACT_MOVE : FACT_ARC;
    const Fact *fact = find_fact(literal, in_emissions ? FACT_EMISSION : leaving, state);
    if (fact)
        return fact->state;
    for (fact = literal->node->facts; fact; fact = fact->next) {
        if (fact->kind != FACT_SYMBOL && names_state(literal, fact->state, state))
            return fact->state;
        if (names_state(literal, fact->target, state))
            return fact->target;
    }
    return literal_keyword_span(literal);
}

static Span locate_arcs(Literal *literal, const Fact *arc, const Fact *other) {
    if (!other)
        return fact_span(arc);
    bool is_later = arc->symbol.start > other->symbol.start;
    SCOPED(Text) addition = {0};
    text_printf(&addition, "the other arc is on line %zu", line_of(literal, is_later ? other : arc));
    extend_hint(literal->context, text_string(&addition));
    return fact_span(is_later ? arc : other);
}

void locate_builder_error(Literal *literal) {
    const Error *error = &literal->context->error;
    const Fact *arc = find_arc(literal, error->arc);
    const Fact *start = find_fact(literal, FACT_START, NO_INDEX);
    Span span = start && error->kind == ERROR_INPUT ? start->state : literal_keyword_span(literal);
    if (arc) {
        span = locate_arcs(literal, arc, find_arc(literal, error->other_arc));
    } else if (error->state < names_count(literal->states)) {
        span = find_mention(literal, error->state);
        if (literal->node->family == LITERAL_PFA && strstr(error->message, " sum to "))
            hint_stopping(literal, error->state);
    }
    failed_at(literal->frame, span);
}
