// Evaluates automaton literals, in time linear in their length. A first pass numbers the states and symbols,
// and a second evaluates the weights and fills the builders.
#include "lang/eval/literal.h"

#include "lang/show/show.h"
#include "lang/syntax/spelling.h"
#include "runtime/algebra/completions.h"
#include "runtime/base/number_text.h"
#include "runtime/model/hmm.h"

static void literal_clear(Literal *literal) {
    names_release(literal->states);
    names_release(literal->alphabet);
    builder_clear(&literal->arcs);
    builder_clear(&literal->emissions);
    key_table_clear(&literal->seen);
    release(literal->borrowers.items);
    release(literal->silent_states.items);
    text_clear(&literal->label);
    number_release(&literal->weight);
}

static bool fail_at(Literal *literal, Span span) {
    failed_at(literal->frame, span);
    return false;
}

static bool read_into_label(Literal *literal, Span span) {
    return read_label(literal->context, &literal->label, frame_text(literal->frame), &span) ||
           fail_at(literal, span);
}

// The number of a state, which is added if it is new; NO_INDEX after an error.
static State number_state(Literal *literal, Span span) {
    if (!read_into_label(literal, span))
        return NO_INDEX;
    return names_add(literal->context, literal->states, text_string(&literal->label), literal->label.length);
}

// Into `label`, which ε leaves empty. A slip is told of in the first pass.
static bool read_side(Literal *literal, Span span, bool is_first_pass) {
    if (!read_into_label(literal, span))
        return false;
    const char *text = text_string(&literal->label);
    bool is_bare = !is_quoted(frame_text(literal->frame), span);
    if (is_bare && is_epsilon(text)) {
        text_truncate(&literal->label, 0);
        return true;
    }
    if (is_first_pass && is_bare && looks_like_epsilon(text)) {
        frame_mark(literal->frame, span);
        warn(literal->context, "%s is read as a symbol; write eps for none, or \"%s\" if the symbol is meant",
             text, text);
    }
    return check_symbol_text(literal->context, text, literal->label.length) || fail_at(literal, span);
}

static Symbol number_pair(Literal *literal, Names *pairs, const Fact *fact) {
    bool is_first_pass = pairs != literal->alphabet;
    if (!read_side(literal, fact->symbol, is_first_pass))
        return NO_INDEX;
    SCOPED(Text) input = literal->label;
    literal->label = (Text){0};
    bool has_output = span_length(fact->output) > 0;
    return !has_output || read_side(literal, fact->output, is_first_pass)
               ? pairs_add(literal->context, pairs, text_string(&input),
                           text_string(has_output ? &literal->label : &input))
               : NO_INDEX;
}

// The number of a symbol, or EPSILON.
static Symbol number_symbol(Literal *literal, Names *names, const Fact *fact) {
    Context *context = literal->context;
    if (literal->node->family == LITERAL_FST)
        return number_pair(literal, names, fact);
    if (!read_into_label(literal, fact->symbol))
        return NO_INDEX;
    const char *text = text_string(&literal->label);
    if (is_epsilon(text) && !is_quoted(frame_text(literal->frame), fact->symbol)) {
        if (fact->kind == FACT_ARC)
            return EPSILON;
        fail(context, "%s marks an ε-transition, and is no symbol", text);
        hint(context, "as a plain symbol it is written \"%s\"", text);
    } else if (check_symbol_text(context, text, literal->label.length)) {
        return names_add(context, names, text, literal->label.length);
    }
    fail_at(literal, fact->symbol);
    return NO_INDEX;
}

static bool read_declarations(Literal *literal, Names *used) {
    for (const Fact *fact = literal->node->facts; fact; fact = fact->next) {
        if (!keep_going(literal->context) || !check_fact(literal, fact))
            return false;
        if (fact->kind == FACT_FLOAT)
            literal->arcs.weights = literal->emissions.weights = WEIGHTS_FLOAT;
        if (fact->weight && literal->arcs.weights == WEIGHTS_NONE)
            literal->arcs.weights = WEIGHTS_EXACT;
        literal->is_unnormalized |= fact->kind == FACT_UNNORMALIZED;
        if (fact->kind == FACT_STATE && number_state(literal, fact->state) == NO_INDEX)
            return false;
        bool has_symbol = fact->kind == FACT_SYMBOL || fact->kind == FACT_ARC || fact->kind == FACT_EMISSION;
        if (has_symbol &&
            number_symbol(literal, fact->kind == FACT_SYMBOL ? literal->alphabet : used, fact) == NO_INDEX)
            return false;
    }
    return true;
}

// Declared states and symbols come first. The other symbols follow, sorted.
static bool number_labels(Literal *literal) {
    Context *context = literal->context;
    literal->states = names_create(context);
    literal->alphabet = literal->node->family == LITERAL_FST ? pairs_create(context) : names_create(context);
    SCOPED(Names) *used = names_create(context);
    if (context_failed(context) || !read_declarations(literal, used))
        return false;
    literal->declared_states = names_count(literal->states);
    literal->declared_symbols = names_count(literal->alphabet);
    SCOPED(Names) *sorted = names_sorted(context, used);
    for (uint32_t i = 0; sorted && i < names_count(sorted); i++)
        if (names_add(context, literal->alphabet, names_text(sorted, i), names_length(sorted, i)) == NO_INDEX)
            return false;
    return sorted != NULL;
}

static bool evaluate_weight(Literal *literal, const Node *node) {
    Context *context = literal->context;
    number_replace(&literal->weight, number_integer(1));
    if (!node)
        return true;
    // The floats of a saved model are read as floats, which is several times faster than by way of fractions.
    if (node->kind == NODE_NUMBER && literal->arcs.weights == WEIGHTS_FLOAT &&
        literal->emissions.weights == WEIGHTS_FLOAT &&
        number_parse_float(frame_text(literal->frame) + node->span.start, span_length(node->span),
                           &literal->weight) &&
        number_is_finite(literal->weight))
        return true;
    SCOPED(Value) value = evaluate(literal->frame, node);
    if (is_failed(value))
        return false;
    if (!is_number(value) || !number_is_finite(value_number(value)))
        return fail(context, "a weight must be a finite number, not %s", value_brief(value).text) ||
               fail_at(literal, node->span);
    number_replace(&literal->weight, number_copy(value_number(value)));
    return true;
}

static bool read_weight(Literal *literal, const Fact *fact) {
    if (fact->weight && fact->weight == literal->weight_node)
        return true;
    literal->weight_node = fact->weight;
    return evaluate_weight(literal, fact->weight);
}

// The builders would name a repeated transition as an arc with a symbol, so an HMM checks its own.
static bool check_first_time(Literal *literal, const Fact *fact, ArcEnds ends) {
    uint32_t before = literal->seen.count;
    if (key_table_add(literal->context, &literal->seen, &ends, sizeof ends) == NO_INDEX)
        return false;
    return literal->seen.count > before ||
           fail(literal->context, "this %s is given twice",
                fact->kind == FACT_MOVE ? "transition" : "emission") ||
           fail_at(literal, fact_span(fact));
}

static bool add_arc(Literal *literal, const Fact *fact, State source) {
    State target = span_length(fact->target) > 0 ? number_state(literal, fact->target) : source;
    if (target == NO_INDEX)
        return false;
    Symbol symbol = fact->kind == FACT_MOVE ? EPSILON : number_symbol(literal, literal->alphabet, fact);
    if (symbol == NO_INDEX)
        return false;
    if (!is_hidden_markov(literal))
        return builder_add_arc(literal->context, &literal->arcs, source, symbol, target, literal->weight);
    bool moves = fact->kind == FACT_MOVE;
    return check_first_time(literal, fact, (ArcEnds){source, symbol, target}) &&
           (!fact->borrows_weight || vector_push(literal->context, &literal->borrowers,
                                                 (uint32_t)literal->emissions.arcs.ends.count)) &&
           builder_add_arc(literal->context, moves ? &literal->arcs : &literal->emissions, source,
                           moves ? 0 : symbol, target, literal->weight);
}

static bool add_fact(Literal *literal, const Fact *fact) {
    if (fact->kind == FACT_STATE || fact->kind == FACT_SYMBOL || fact->kind == FACT_FLOAT ||
        fact->kind == FACT_UNNORMALIZED || fact->kind == FACT_ALL_FINAL)
        return true;
    State state = number_state(literal, fact->state);
    if (state == NO_INDEX || !read_weight(literal, fact))
        return false;
    if (fact->kind == FACT_SILENT)
        return vector_push(literal->context, &literal->silent_states, state);
    if (fact->kind == FACT_START)
        return builder_add_start(literal->context, &literal->arcs, state, literal->weight);
    if (fact->kind == FACT_FINAL)
        return builder_add_final(literal->context, &literal->arcs, state, literal->weight);
    return add_arc(literal, fact, state);
}

static bool make_all_final(Literal *literal, const Fact *fact) {
    bool added = read_weight(literal, fact);
    for (State state = 0; added && state < names_count(literal->states); state++)
        added = builder_add_final(literal->context, &literal->arcs, state, literal->weight);
    return added;
}

static bool add_facts(Literal *literal) {
    for (const Fact *fact = literal->node->facts; fact; fact = fact->next)
        if (!keep_going(literal->context) || !add_fact(literal, fact))
            return fail_at(literal, fact->state);
    for (const Fact *fact = literal->node->facts; fact; fact = fact->next)
        if (fact->kind == FACT_ALL_FINAL && !make_all_final(literal, fact))
            return fail_at(literal, fact->state);
    literal->arcs.state_names = names_retain(literal->states);
    literal->arcs.state_count = names_count(literal->states);
    return true;
}

// In `p emits a, b : 0`, a has the weight 1 that makes the row a distribution, and does not borrow the 0.
static bool settle_borrowers(Literal *literal) {
    Context *context = literal->context;
    ArcList *arcs = &literal->emissions.arcs;
    SCOPED(KeyTable) rows = {0};
    SCOPED_NUMBERS Number *sums = numbers_create(context, arcs->ends.count);
    SCOPED_MEMORY uint32_t *row_of = ALLOCATE(context, arcs->ends.count, uint32_t);
    for (size_t i = 0, next = 0; !context_failed(context) && i < arcs->ends.count; i++) {
        bool borrows = next < literal->borrowers.count && literal->borrowers.items[next] == i;
        next += borrows;
        row_of[i] =
            key_table_add_pair(context, &rows, arcs->ends.items[i].source, arcs->ends.items[i].target);
        if (row_of[i] != NO_INDEX)
            number_increase(&sums[row_of[i]], borrows ? number_integer(1) : arcs->weights.items[i]);
    }
    bool has_floats = literal->arcs.weights == WEIGHTS_FLOAT || literal->emissions.weights == WEIGHTS_FLOAT;
    for (size_t i = 0; !context_failed(context) && i < literal->borrowers.count; i++) {
        Number sum = sums[row_of[literal->borrowers.items[i]]];
        if (sums_to_one(has_floats ? number_to_float(sum) : sum))
            number_replace(&arcs->weights.items[literal->borrowers.items[i]], number_integer(1));
    }
    return !context_failed(context);
}

static Value finish_hmm(Literal *literal) {
    SCOPED_MEMORY bool *is_silent = ALLOCATE(literal->context, names_count(literal->states), bool);
    if (!is_silent || (literal->borrowers.count > 0 && !settle_borrowers(literal)))
        return FAILED;
    for (size_t i = 0; i < literal->silent_states.count; i++)
        is_silent[literal->silent_states.items[i]] = true;
    LiteralKind family = literal->node->family;
    HmmOptions options = {family == LITERAL_HMMT, family == LITERAL_CHAIN, literal->is_unnormalized,
                          is_silent};
    return machine_value(
        hmm_finish(literal->context, &literal->arcs, &literal->emissions, literal->alphabet, options));
}

static Value finish(Literal *literal) {
    Context *context = literal->context;
    if (is_hidden_markov(literal))
        return finish_hmm(literal);
    bool lacks_start = literal->arcs.starts.ends.count == 0 && literal->arcs.state_count > 0;
    Automaton *automaton = finish_as_typed(context, &literal->arcs, literal->alphabet);
    if (automaton && lacks_start) {
        frame_mark(literal->frame, literal_keyword_span(literal));
        warn(context, "this automaton has no start line, so it accepts no word");
    }
    return machine_value(automaton);
}

Value evaluate_literal(Frame *frame, const Node *node) {
    static const Promise promises[LITERAL_CHAIN + 1] = {
        [LITERAL_DFA] = PROMISE_DFA, [LITERAL_PFA] = PROMISE_PFA};
    WeightKind weights =
        node->family <= LITERAL_NFA || node->family == LITERAL_FST ? WEIGHTS_NONE : WEIGHTS_EXACT;
    // On the heap, since a weight may call a function that holds another literal.
    SCOPED_MEMORY Literal *literal = ALLOCATE(frame->context, 1, Literal);
    if (!literal)
        return FAILED;
    *literal =
        (Literal){frame, frame->context, node,
                  .arcs = {.weights = weights, .promise = promises[node->family], .rejects_repeats = true},
                  .emissions = {.weights = weights, .rejects_repeats = true}};
    Value machine = FAILED;
    if (number_labels(literal) && add_facts(literal) && warn_of_slips(literal)) {
        machine = finish(literal);
        if (is_failed(machine))
            locate_builder_error(literal);
    }
    literal_clear(literal);
    return machine;
}
