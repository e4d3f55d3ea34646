#include "runtime/learn/latent/machine.h"

#include "runtime/base/vector.h"

typedef struct {
    const Latent *latent;
    const Corpus *corpus;
    Builder builder;
    State *numbers; // Of the states, in the result.
    double min_uses;
    bool *occurs; // By the sample's symbols. NULL if those that do not are to get no arcs.
} LatentWriter;

DEFINE_CLEANUP(LatentWriter, writer) {
    builder_clear(&writer->builder);
    RELEASE_ALL(writer->numbers, writer->occurs);
}

static bool writer_start(Context *context, LatentWriter *writer, const Latent *latent, const Corpus *corpus) {
    *writer = (LatentWriter){latent, corpus, {.weights = WEIGHTS_FLOAT, .state_count = latent->states}};
    writer->numbers = indices_ascending(context, latent->states);
    return writer->numbers != NULL;
}

static uint32_t heaviest_target(const Latent *latent, uint32_t row) {
    const float *weights = latent->move_weights + (size_t)row * latent->width;
    uint32_t best = 0;
    for (uint32_t target = 1; target < latent->states; target++)
        best = weights[target] > weights[best] ? target : best;
    return best;
}

// Divides `probability` among the targets that are kept, for a row that is used `uses` times. The source
// NO_INDEX adds starts.
static bool add_row(Context *context, LatentWriter *writer, uint32_t row, ArcEnds from, double probability,
                    double uses) {
    const Latent *latent = writer->latent;
    const float *weights = latent->move_weights + (size_t)row * latent->width;
    double least =
        fmin(writer->min_uses / uses * latent->row_totals[row], weights[heaviest_target(latent, row)]);
    // A row that is hardly used may be flat, and then one of its targets is enough.
    uint32_t first = uses < writer->min_uses ? heaviest_target(latent, row) : 0;
    uint32_t end = uses < writer->min_uses ? first + 1 : latent->states;
    double total = 0;
    for (uint32_t target = first; target < end; target++)
        total += weights[target] >= least ? weights[target] : 0;
    for (uint32_t target = first; target < end; target++) {
        Number weight = number_float(weights[target] >= least ? probability * weights[target] / total : 0);
        if (!(from.source == NO_INDEX
                  ? builder_add_start(context, &writer->builder, writer->numbers[target], weight)
                  : builder_add_arc(context, &writer->builder, from.source, from.symbol,
                                    writer->numbers[target], weight)))
            return false;
    }
    return true;
}

static bool add_starts(Context *context, LatentWriter *writer) {
    return add_row(context, writer, ROW_START, (ArcEnds){NO_INDEX}, 1, writer->latent->row_totals[ROW_START]);
}

static double emit_weight(const Latent *latent, State state, Symbol symbol) {
    return latent->emit_weights[(size_t)symbol * latent->width + state];
}

static double emit_total(const Latent *latent, State state, uint32_t symbols) {
    double total = 0;
    for (Symbol symbol = 0; symbol < symbols; symbol++)
        total += emit_weight(latent, state, symbol);
    return total;
}

// The symbols that never occur share what the prior gives an average one, and leave the state as it is.
static bool add_state(Context *context, LatentWriter *writer, State state) {
    const Latent *latent = writer->latent;
    uint32_t declared = names_count(writer->corpus->alphabet);
    uint32_t unseen = writer->occurs ? declared - latent->symbols : 0;
    double spare = unseen > 0 ? latent->strengths.emit / (latent->symbols + 1) : 0;
    double total = emit_total(latent, state, latent->symbols + 1) + spare;
    State source = writer->numbers[state];
    for (Symbol symbol = 0; symbol < latent->symbols; symbol++) {
        double weight = emit_weight(latent, state, symbol);
        ArcEnds from = {source, writer->corpus->originals[symbol]};
        if (!add_row(context, writer, latent_row(latent, state, symbol), from, weight / total, weight))
            return false;
    }
    for (Symbol symbol = 0; unseen > 0 && symbol < declared; symbol++)
        if (!writer->occurs[symbol] && !builder_add_arc(context, &writer->builder, source, symbol, source,
                                                        number_float(spare / unseen / total)))
            return false;
    return builder_add_final(context, &writer->builder, source,
                             number_float(emit_weight(latent, state, latent->symbols) / total));
}

static Automaton *write_pfa(Context *context, LatentWriter *writer) {
    for (State state = 0; state < writer->latent->states; state++)
        if (!add_state(context, writer, state))
            return NULL;
    return add_starts(context, writer) ? builder_finish(context, &writer->builder, writer->corpus->alphabet)
                                       : NULL;
}

Machine *latent_full_pfa(Context *context, const Latent *latent, const Corpus *corpus) {
    SCOPED(LatentWriter) writer = {0};
    return writer_start(context, &writer, latent, corpus) ? AS_MACHINE(write_pfa(context, &writer)) : NULL;
}

static void number_states(LatentWriter *writer) {
    const Latent *latent = writer->latent;
    const double *visits = latent->state_totals;
    State start = heaviest_target(latent, ROW_START);
    for (State state = 0; state < latent->states; state++) {
        writer->numbers[state] = state != start;
        for (State other = 0; state != start && other < latent->states; other++)
            writer->numbers[state] += other != start && (visits[other] > visits[state] ||
                                                         (visits[other] == visits[state] && other < state));
    }
}

Automaton *latent_pruned_pfa(Context *context, const Latent *latent, const Corpus *corpus, double min_uses) {
    SCOPED(LatentWriter) writer = {0};
    if (!writer_start(context, &writer, latent, corpus))
        return NULL;
    writer.min_uses = min_uses;
    writer.occurs = ALLOCATE(context, names_count(corpus->alphabet), bool);
    if (writer.occurs == NULL)
        return NULL;
    for (Symbol symbol = 0; symbol < corpus->symbol_count; symbol++)
        writer.occurs[corpus->originals[symbol]] = true;
    number_states(&writer);
    return write_pfa(context, &writer);
}

Machine *latent_full_hmm(Context *context, const Latent *latent, const Corpus *corpus) {
    SCOPED(LatentWriter) writer = {0};
    SCOPED(Builder) emissions = {.weights = WEIGHTS_FLOAT};
    if (!writer_start(context, &writer, latent, corpus) || !add_starts(context, &writer))
        return NULL;
    for (State state = 0; state < latent->states; state++) {
        double total = emit_total(latent, state, latent->symbols);
        for (Symbol symbol = 0; symbol < latent->symbols; symbol++)
            if (!builder_add_arc(context, &emissions, state, corpus->originals[symbol], state,
                                 number_float(emit_weight(latent, state, symbol) / total)))
                return NULL;
        if (!add_row(context, &writer, latent_row(latent, state, 0), (ArcEnds){state, 0}, 1, 1))
            return NULL;
    }
    return AS_MACHINE(hmm_finish(context, &writer.builder, &emissions, corpus->alphabet, (HmmOptions){0}));
}

Latent *latent_from_pfa(Context *context, const Automaton *pfa, const Corpus *corpus, double visits) {
    Latent *latent = latent_create(context, pfa->state_count, corpus->symbol_count, false);
    for (uint32_t start = 0; latent && start < pfa->start_count; start++)
        latent->move_counts[ROW_START * latent->width + pfa->starts[start]] =
            visits * number_to_double(start_weight(pfa, start));
    for (State state = 0; latent && state < pfa->state_count; state++) {
        latent->emit_counts[(size_t)latent->symbols * latent->width + state] =
            visits * number_to_double(final_weight(pfa, state));
        for (Symbol symbol = 0; symbol < latent->symbols; symbol++) {
            ArcRange arcs = automaton_arcs_for(pfa, state, corpus->originals[symbol]);
            for (uint32_t arc = arcs.begin; arc < arcs.end; arc++) {
                double count = visits * number_to_double(arc_weight(pfa, arc));
                latent->emit_counts[(size_t)symbol * latent->width + state] += count;
                latent->move_counts[(size_t)latent_row(latent, state, symbol) * latent->width +
                                    pfa->targets[arc]] = count;
            }
        }
    }
    return latent;
}
