// State elimination: arcs carry terms, and a state goes by joining each arc into it with each arc out of it.

#include "runtime/algebra/minimize.h"
#include "runtime/algebra/regex/regex.h"
#include "runtime/algebra/regex/term.h"
#include "runtime/algebra/regular.h"
#include "runtime/algebra/trim.h"
#include "runtime/model/observer.h"

// With more states left than this, each sweep also takes those that are nearly the cheapest.
enum { MAX_FOR_EXACT_ORDER = 200, SPARE_TRIAL_STATES = 64, MAX_FOR_BACKWARDS = 5000 };

enum { OUT, IN };

// Loops are kept apart, in their node. A removed edge has NO_TERM.
typedef struct {
    State ends[2];    // Its source and target.
    uint32_t next[2]; // The edge before it out of that source, and into that target.
    Term term;
} Edge;

typedef struct {
    uint32_t newest[2];
    double count[2], size[2];
    Term loop;
} Node;

typedef struct {
    Terms terms;
    Node *nodes; // The states, a new start and a new end.
    KeyTable pairs;
    VECTOR(Edge) edges;
    IndexVector remaining;
    double total_size;
    const Names *alphabet;
    bool is_textbook;
    State leaving; // The state that is being eliminated, or NO_INDEX.
} EliminationGraph;

DEFINE_CLEANUP(EliminationGraph, graph) {
    terms_clear(&graph->terms);
    release(graph->nodes);
    key_table_clear(&graph->pairs);
    RELEASE_ALL(graph->edges.items, graph->remaining.items);
}

// An ε-transition counts a little, so that a graph full of them meets the limit too.
static double size_of(const EliminationGraph *graph, Term term) {
    return term == NO_TERM ? 0 : fmax((double)graph->terms.facts.items[term].size, 0.25);
}

static void set_term(EliminationGraph *graph, Edge *edge, Term term) {
    double growth = size_of(graph, term) - size_of(graph, edge->term);
    for (int side = OUT; side <= IN; side++) {
        graph->nodes[edge->ends[side]].count[side] += (term != NO_TERM) - (edge->term != NO_TERM);
        graph->nodes[edge->ends[side]].size[side] += growth;
    }
    graph->total_size += growth;
    edge->term = term;
}

static void set_loop(EliminationGraph *graph, Node *node, Term term) {
    graph->total_size += size_of(graph, term) - size_of(graph, node->loop);
    node->loop = term;
}

// Every edge will be part of the result, so their total is an early sign of its size.
static bool check_size(Context *context, const EliminationGraph *graph, Term term) {
    if (graph->total_size <= REGEX_MAX_SYMBOLS && graph->terms.facts.items[term].depth < REGEX_MAX_DEPTH)
        return keep_going(context) && !context_failed(context);
    fail_limit(context,
               "the regex of this acceptor would have more than %d symbols, or nest more than %d deep",
               REGEX_MAX_SYMBOLS, REGEX_MAX_DEPTH);
    return hint(
        context,
        "an expression can be exponentially larger than its automaton; `print` or `save` that instead");
}

static bool report_label(Context *context, const EliminationGraph *graph, State source, State target,
                         Term term) {
    SCOPED(Text) text = {0};
    return !OBSERVED(context, labelled) ||
           (terms_append(&text, &graph->terms, term, graph->alphabet, graph->is_textbook) &&
            OBSERVE(context, labelled,
                    (RegexEvent){"arc", text_string(&text), source, target, graph->leaving}));
}

static bool add_edge(Context *context, EliminationGraph *graph, State source, State target, Term term) {
    Node *from = &graph->nodes[source];
    Node *to = &graph->nodes[target];
    if (source == target) {
        set_loop(graph, from, term_choice(&graph->terms, from->loop, term));
        return check_size(context, graph, from->loop) &&
               report_label(context, graph, source, target, from->loop);
    }
    uint32_t index = key_table_add_pair(context, &graph->pairs, source, target);
    if (index == NO_INDEX)
        return false;
    if (index == graph->edges.count) {
        if (!vector_push(context, &graph->edges,
                         (Edge){{source, target}, {from->newest[OUT], to->newest[IN]}, NO_TERM}))
            return false;
        from->newest[OUT] = to->newest[IN] = index;
    }
    Edge *edge = &graph->edges.items[index];
    set_term(graph, edge, term_choice(&graph->terms, edge->term, term));
    return check_size(context, graph, edge->term) && report_label(context, graph, source, target, edge->term);
}

static bool build_graph(Context *context, EliminationGraph *graph, const Automaton *acceptor) {
    State start = acceptor->state_count;
    graph->nodes = ALLOCATE(context, (size_t)start + 2, Node);
    bool going = graph->nodes && terms_start(context, &graph->terms);
    for (State state = 0; going && state < start + 2; state++)
        graph->nodes[state] = (Node){{NO_INDEX, NO_INDEX}, .loop = NO_TERM};
    for (uint32_t i = 0; going && i < acceptor->start_count; i++)
        going = add_edge(context, graph, start, acceptor->starts[i], EMPTY_TERM);
    for (State state = 0; going && state < acceptor->state_count; state++) {
        going = vector_push(context, &graph->remaining, state) &&
                (!acceptor->is_final[state] || add_edge(context, graph, state, start + 1, EMPTY_TERM));
        FOR_EACH_ARC(arc, acceptor, state)
            going = going && add_edge(context, graph, state, acceptor->targets[arc],
                                      term_symbol(&graph->terms, acceptor->symbols[arc]));
    }
    return going;
}

typedef VECTOR(Edge) EdgeList;

static bool take_edges(Context *context, EliminationGraph *graph, State state, int side, EdgeList *taken) {
    for (uint32_t index = graph->nodes[state].newest[side]; index != NO_INDEX;
         index = graph->edges.items[index].next[side]) {
        Edge *edge = &graph->edges.items[index];
        if (edge->term != NO_TERM && !vector_push(context, taken, *edge))
            return false;
        set_term(graph, edge, NO_TERM);
    }
    return true;
}

static bool eliminate(Context *context, EliminationGraph *graph, State state) {
    SCOPED_MEMORY EdgeList entering = {0};
    SCOPED_MEMORY EdgeList leaving = {0};
    Node *node = &graph->nodes[state];
    Term loop = node->loop == NO_TERM ? EMPTY_TERM : term_star(&graph->terms, node->loop);
    set_loop(graph, node, NO_TERM);
    graph->leaving = state;
    bool going =
        take_edges(context, graph, state, IN, &entering) && take_edges(context, graph, state, OUT, &leaving);
    for (size_t i = 0; going && i < entering.count; i++) {
        Term before = term_sequence(&graph->terms, entering.items[i].term, loop);
        for (size_t j = 0; going && j < leaving.count; j++)
            going = add_edge(context, graph, entering.items[i].ends[OUT], leaving.items[j].ends[IN],
                             term_sequence(&graph->terms, before, leaving.items[j].term));
    }
    return going;
}

// How much the total size grows if the state goes.
static double cost_of(const EliminationGraph *graph, State state) {
    const Node *node = &graph->nodes[state];
    return node->size[IN] * (node->count[OUT] - 1) + node->size[OUT] * (node->count[IN] - 1) +
           size_of(graph, node->loop) * (node->count[IN] * node->count[OUT] - 1);
}

static bool eliminate_all(Context *context, EliminationGraph *graph) {
    IndexVector *remaining = &graph->remaining;
    for (double allowed = 0; remaining->count > 0;) {
        double cheapest = INFINITY;
        for (size_t i = 0; i < remaining->count; i++)
            cheapest = fmin(cheapest, cost_of(graph, remaining->items[i]));
        allowed = remaining->count > MAX_FOR_EXACT_ORDER ? fmax(cheapest, 1.1 * allowed + 0.25) : cheapest;
        size_t kept = 0;
        for (size_t i = 0; i < remaining->count; i++) {
            if (cost_of(graph, remaining->items[i]) > allowed)
                remaining->items[kept++] = remaining->items[i];
            else if (!eliminate(context, graph, remaining->items[i]))
                return false;
        }
        remaining->count = kept;
    }
    return true;
}

bool append_by_elimination(Context *context, Text *text, const Automaton *trimmed, bool is_textbook) {
    SCOPED(EliminationGraph) graph = {.alphabet = trimmed->machine.alphabet, is_textbook, NO_INDEX};
    if (!build_graph(context, &graph, trimmed) || !eliminate_all(context, &graph))
        return false;
    uint32_t whole = key_table_find_pair(&graph.pairs, trimmed->state_count, trimmed->state_count + 1);
    return terms_append(text, &graph.terms, whole == NO_INDEX ? NO_TERM : graph.edges.items[whole].term,
                        trimmed->machine.alphabet, is_textbook);
}

typedef Automaton *(*MakeForm)(Context *context, const Automaton *acceptor);

static Automaton *minimal_backwards(Context *context, const Automaton *acceptor) {
    SCOPED(Automaton) *mirror = automaton_reverse(context, acceptor);
    SCOPED(Automaton) *minimal = mirror ? automaton_minimize(context, mirror) : NULL;
    return minimal ? automaton_reverse(context, minimal) : NULL;
}

// Keeps the expression of this form of the acceptor if it is the shortest so far.
static bool try_form(Context *context, MakeForm make_form, const Automaton *acceptor, bool is_textbook,
                     Text *best) {
    SCOPED(Automaton) *form = make_form(context, acceptor);
    SCOPED(Text) text = {0};
    if (form == NULL || !append_by_elimination(context, &text, form, is_textbook))
        return false;
    if (best->length == 0 || text.length < best->length) {
        text_truncate(best, 0);
        text_append(best, text_string(&text));
    }
    return text_check(context, best);
}

bool automaton_append_regex(Context *context, Text *text, const Automaton *acceptor, bool is_textbook) {
    static const MakeForm forms[] = {minimal_backwards, automaton_minimize, automaton_trim};
    SCOPED(Text) best = {0};
    Context trial = {0};
    // A form that is much larger is given up. Backwards, even that can take quadratic time.
    for (size_t i = acceptor->state_count > MAX_FOR_BACKWARDS; i < COUNT_OF(forms); i++) {
        trial = context_silent(context, context->random);
        trial.limits.max_states = 2 * (size_t)acceptor->state_count + SPARE_TRIAL_STATES;
        if (!try_form(&trial, forms[i], acceptor, is_textbook, &best) && trial.error.kind != ERROR_LIMIT)
            return context_adopt_error(context, &trial);
    }
    if (best.length == 0)
        return context_adopt_error(context, &trial);
    text_append(text, text_string(&best));
    return text_check(context, &best) && text_check(context, text);
}
