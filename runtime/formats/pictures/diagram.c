#include "runtime/formats/pictures/diagram.h"

#include "runtime/formats/pictures/caption.h"
#include "runtime/formats/pictures/excerpt.h"
#include "runtime/model/factored.h"
#include "runtime/model/hmm.h"

// What one page holds legibly, with USUAL_DRAWN_STATES. All of them grow with the states asked for.
enum { MAX_ARROWS = 64, MAX_ARROWS_IN_PART = 40, MAX_FACTORS = 12 };
enum { LINES_IN_ALL = 100, MAX_LINES = 30, MIN_ARROW_LINES = 3, MIN_EMISSION_LINES = 8 };

typedef struct {
    Context *context;
    const Machine *machine; // Whose symbols are shown: the whole, or one factor.
    const Machine *graph;   // The same, or an HMM's transitions.
    ExcerptOptions options;
    Excerpt excerpt;
    KeyTable lit; // The steps of the path, each as a source, a target and a symbol.
    Entries entries;
    DiagramPanel *panel;
} Painter;

DEFINE_CLEANUP(Painter, painter) {
    excerpt_clear(&painter->excerpt);
    key_table_clear(&painter->lit);
    release(painter->entries.items);
}

// Each label of the panel's states and arrows in turn, and then NULL.
static Label *panel_label(DiagramPanel *panel, size_t index) {
    if (index / 3 < panel->states.count) {
        DiagramState *state = &panel->states.items[index / 3];
        return (Label *[]){&state->label, &state->start, &state->emissions}[index % 3];
    }
    index -= 3 * panel->states.count;
    return index < panel->arrows.count ? &panel->arrows.items[index].label : NULL;
}

void diagram_clear(Diagram *diagram) {
    for (size_t i = 0; i < diagram->panels.count; i++) {
        DiagramPanel *panel = &diagram->panels.items[i];
        for (size_t label = 0; panel_label(panel, label); label++)
            label_clear(panel_label(panel, label));
        label_clear(&panel->title);
        RELEASE_ALL(panel->states.items, panel->arrows.items);
    }
    release(diagram->panels.items);
    label_clear(&diagram->caption);
    *diagram = (Diagram){0};
}

static size_t scaled_limit(size_t max_states, size_t usual) {
    if (max_states > UINT32_MAX)
        return SIZE_MAX;
    return max_states < USUAL_DRAWN_STATES ? usual : max_states * usual / USUAL_DRAWN_STATES;
}

// The fewer labels there are, the more lines each may have.
static size_t line_limit(const Painter *painter, size_t labels, size_t least) {
    size_t share = LINES_IN_ALL / labels < MAX_LINES ? LINES_IN_ALL / labels : MAX_LINES;
    return scaled_limit(painter->options.max_states, share > least ? share : least);
}

static bool emits_in_states(const Machine *machine) {
    return as_hmm(machine) && !as_hmm(machine)->joint;
}

static State path_state(const Painter *painter, size_t step) {
    return painter->options.path[step * painter->options.stride];
}

// An emission in a state counts as a loop on it, as it is stored.
static bool gather_steps(Painter *painter, const Route *route) {
    size_t ahead = emits_in_states(painter->machine) ? 0 : 1;
    for (size_t i = 0; i + ahead < route->length; i++) {
        uint32_t step[] = {path_state(painter, i), path_state(painter, i + ahead), route->symbols.items[i]};
        if (key_table_add(painter->context, &painter->lit, step, sizeof step) == NO_INDEX)
            return false;
    }
    return true;
}

static bool add_entry(Painter *painter, State source, Move move) {
    uint32_t step[] = {source, move.target, move.symbol};
    bool is_lit = key_table_find(&painter->lit, step, sizeof step) != NO_INDEX;
    return vector_push(painter->context, &painter->entries, (Entry){move.symbol, move.weight, is_lit});
}

static bool write_entries(Painter *painter, Label *label, const char *prefix, size_t max_lines) {
    EntryStyle style = {painter->machine->alphabet, prefix, !painter->machine->is_acceptor, max_lines};
    bool written = label_add_entries(painter->context, label, &painter->entries, style);
    painter->entries.count = 0;
    return written && keep_going(painter->context);
}

static bool gather_emissions(Painter *painter, State source, State target) {
    const Automaton *emissions = as_hmm(painter->machine)->emissions;
    FOR_EACH_ARC(arc, emissions, source)
        if (emissions->targets[arc] == target &&
            !add_entry(painter, source, (Move){emissions->symbols[arc], target, arc_weight(emissions, arc)}))
            return false;
    return true;
}

static bool add_weight(Painter *painter, Label *label, Number weight) {
    return painter->machine->is_acceptor || label_add(painter->context, label, &(Text){0}, &weight, false);
}

static bool add_state(Painter *painter, const ExcerptState *row) {
    DiagramState blank = {.is_start = !number_is_zero(row->start), .is_final = !number_is_zero(row->stop)};
    blank.is_silent = as_hmm(painter->machine) && hmm_is_silent(as_hmm(painter->machine), row->state);
    if (!vector_push(painter->context, &painter->panel->states, blank))
        return false;
    DiagramState *state = &painter->panel->states.items[painter->panel->states.count - 1];
    SCOPED(Text) name = {0};
    append_drawn_state_name(&name, painter->graph, &row->state);
    const Automaton *graph = as_automaton(painter->graph);
    bool shows_start = state->is_start && (!number_is_one(row->start) || (graph && graph->start_count > 1));
    if (!label_add(painter->context, &state->label, &name, NULL, false) ||
        (state->is_final && !add_weight(painter, &state->label, row->stop)) ||
        (shows_start && !add_weight(painter, &state->start, row->start)))
        return false;
    size_t max_lines = line_limit(painter, painter->excerpt.states.count, MIN_EMISSION_LINES);
    return !emits_in_states(painter->machine) || as_hmm(painter->machine)->is_chain ||
           (gather_emissions(painter, row->state, row->state) &&
            write_entries(painter, &state->emissions, "", max_lines));
}

static bool add_arrow(Painter *painter, const ExcerptArrow *joined) {
    if (!vector_push(painter->context, &painter->panel->arrows,
                     (DiagramArrow){joined->source, joined->target}))
        return false;
    Label *label = &painter->panel->arrows.items[painter->panel->arrows.count - 1].label;
    State source = painter->excerpt.states.items[joined->source].state;
    size_t max_lines = line_limit(painter, painter->excerpt.arrows.count, MIN_ARROW_LINES);
    if (as_hmm(painter->machine))
        return add_weight(painter, label, joined->moves[0].weight) &&
               (emits_in_states(painter->machine) ||
                (gather_emissions(painter, source, joined->moves[0].target) &&
                 write_entries(painter, label, "emits ", max_lines)));
    for (size_t i = 0; i < joined->count; i++)
        if (!add_entry(painter, source, joined->moves[i]))
            return false;
    return write_entries(painter, label, "", max_lines);
}

static void light_path(Painter *painter) {
    uint32_t before = NO_INDEX;
    for (size_t step = 0; step < painter->options.path_length; step++) {
        uint32_t place = excerpt_find_state(&painter->excerpt, path_state(painter, step));
        uint32_t index = excerpt_find_arrow(&painter->excerpt, before, place);
        if (place != NO_INDEX) {
            DiagramState *state = &painter->panel->states.items[place];
            state->is_lit = true;
            state->starts_path |= step == 0;
            if (state->start.count > 0)
                state->start.items[0].is_lit = state->starts_path;
        }
        if (index != NO_INDEX) {
            DiagramArrow *arrow = &painter->panel->arrows.items[index];
            arrow->is_lit = true;
            arrow->label.items[0].is_lit |= as_hmm(painter->machine) != NULL;
        }
        before = place;
    }
}

static void describe_cut(Text *out, const Painter *painter) {
    const Excerpt *excerpt = &painter->excerpt;
    const Automaton *graph = as_automaton(painter->graph);
    const char *best = painter->machine->is_acceptor ? "most visited" : "likeliest";
    if (excerpt->lacks_states && graph)
        text_printf(out, "the %zu %s of %u states", excerpt->states.count, best, graph->state_count);
    else if (excerpt->lacks_states)
        text_printf(out, "the %zu %s state%s", excerpt->states.count, best, plural(excerpt->states.count));
    if (excerpt->arrows.count < excerpt->arrows_between && excerpt->lacks_states)
        text_printf(out, ", and %zu of the %zu arrows between them", excerpt->arrows.count,
                    excerpt->arrows_between);
    else if (excerpt->arrows.count < excerpt->arrows_between)
        text_printf(out, "the %zu %s of %zu arrows", excerpt->arrows.count, best, excerpt->arrows_between);
}

// The machine whose states and arcs are drawn. Each factor of a product has a panel of its own.
static const Machine *graph_of(const Machine *machine) {
    switch (machine_form(machine)) {
    case FORM_HMM: return &as_hmm(machine)->transitions->machine;
    case FORM_AUTOMATON:
    case FORM_FACTORED:
    case FORM_GATED:
    case FORM_POSTERIOR:
    case FORM_NGRAM: break;
    }
    return machine;
}

// `cut` gets a description of the part that is shown, unless that is all.
static bool add_panel(Context *context, Diagram *diagram, const Machine *machine, ExcerptOptions options,
                      const Route *route, Text *cut) {
    if (!vector_push(context, &diagram->panels, (DiagramPanel){0}))
        return false;
    const Machine *graph = graph_of(machine);
    SCOPED(Painter) painter = {context, machine, graph, options};
    painter.panel = &diagram->panels.items[diagram->panels.count - 1];
    if (!make_excerpt(context, graph, options, &painter.excerpt) || !gather_steps(&painter, route))
        return false;
    for (size_t i = 0; i < painter.excerpt.states.count; i++)
        if (!add_state(&painter, &painter.excerpt.states.items[i]))
            return false;
    for (size_t i = 0; i < painter.excerpt.arrows.count; i++)
        if (!add_arrow(&painter, &painter.excerpt.arrows.items[i]))
            return false;
    light_path(&painter);
    describe_cut(cut, &painter);
    return text_check(context, cut);
}

static bool add_factors(Context *context, Diagram *diagram, const Factored *factored, ExcerptOptions options,
                        const Route *route, Text *cut) {
    size_t most = scaled_limit(options.max_states, MAX_FACTORS);
    bool is_cut = false;
    for (uint32_t i = 0; i < factored->factor_count && i < most; i++) {
        SCOPED(Text) title = {0};
        SCOPED(Text) part = {0};
        options.path = route->length > 0 ? route->keys.items + i : NULL;
        if (!add_panel(context, diagram, AS_MACHINE(factored->factors[i]), options, route, &part))
            return false;
        is_cut |= part.length > 0;
        text_printf(&title, "factor %u%s%s", i + 1, part.length > 0 ? ": " : "", text_string(&part));
        if (!label_add(context, &diagram->panels.items[i].title, &title, NULL, false))
            return false;
    }
    if (factored->factor_count > most)
        text_printf(cut, "the first %zu of %u factors", most, factored->factor_count);
    else if (is_cut)
        text_append(cut, "a part of each large factor");
    return text_check(context, cut);
}

// 1/3 beside 0.25 is hard to add up, so one fraction makes fractions of them all.
static bool unify_weights(Context *context, Diagram *diagram) {
    DiagramPanel *panels = diagram->panels.items;
    for (size_t i = 0; i < diagram->panels.count; i++)
        for (size_t label = 0; !diagram->uses_fractions && panel_label(&panels[i], label); label++)
            diagram->uses_fractions = label_has_fraction(panel_label(&panels[i], label));
    for (size_t i = 0; diagram->uses_fractions && i < diagram->panels.count; i++)
        for (size_t label = 0; panel_label(&panels[i], label) && keep_going(context); label++)
            label_use_fractions(panel_label(&panels[i], label));
    return !context_failed(context);
}

bool make_diagram(Context *context, const Machine *machine, DiagramOptions options, Diagram *diagram) {
    machine = machine_as_written(machine);
    diagram->is_transducer = machine->alphabet->has_pairs;
    diagram->is_chain = as_hmm(machine) && as_hmm(machine)->is_chain;
    diagram->is_unnormalized = as_hmm(machine) && as_hmm(machine)->is_unnormalized;
    SCOPED(Route) route = {0};
    if (options.word && !find_route(context, machine, *options.word, &route))
        return false;
    ExcerptOptions part = {options.max_states,
                           scaled_limit(options.max_states, MAX_ARROWS),
                           scaled_limit(options.max_states, MAX_ARROWS_IN_PART),
                           route.keys.items,
                           route.length,
                           machine->key_width};
    SCOPED(Text) cut = {0};
    const Factored *factored = as_factored(machine);
    bool made = (factored ? add_factors(context, diagram, factored, part, &route, &cut)
                          : add_panel(context, diagram, machine, part, &route, &cut)) &&
                unify_weights(context, diagram) &&
                (!options.word || add_route_caption(context, diagram, machine, options, &route));
    if (!made || cut.length == 0)
        return made;
    note(context, "the drawing shows only %s; in draw, states: sets the size and whole: true shows all",
         cut.bytes);
    SCOPED(Text) text = {0};
    text_printf(&text, "showing only %s", cut.bytes);
    return label_add(context, &diagram->caption, &text, NULL, false);
}
