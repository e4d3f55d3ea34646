#include "runtime/learn/latent/split.h"

#include <string.h>

#include "runtime/base/key_table.h"

// The constants of this file are empirical, as are those of search.c. Work is in the beam's units.
enum { MAX_VISITS = 30000 };                    // Of one state, that are kept.
enum { MIXTURE_TRIES = 2, MIXTURE_STEPS = 20 }; // Random starts for each state, and steps of EM on each.
static const double FIRST_LOG_ODDS = 3;         // The width of their range in a random start.

// No share is 0 or 1, so that the whole sample can still overrule the visits that were drawn.
static const double SHARE_PSEUDOCOUNT = 0.1, SHARE_SHRINKAGE = 0.96;

// A visit touches three counts: the move in, the emission and the move out.
enum { CELL_IN, CELL_EMIT, CELL_OUT, CELLS };

typedef struct {
    uint32_t cells[CELLS]; // Positions in the model's counts; the last is NO_INDEX if the word ends.
    float weight;
} StateVisit;

typedef VECTOR(StateVisit) Visits;

// A count that the visits of one state touch, or the total of a row of such counts.
typedef struct {
    uint32_t kind, cell;
    uint32_t total; // The statistic that is the total of its row; NO_INDEX in a total and in a move in.
    double prior;
    double halves[2];
    double odds; // Of the second half against the first.
} Statistic;

typedef struct {
    const Latent *latent;
    KeyTable statistic_keys, visit_keys;
    VECTOR(Statistic) statistics;
    Visits visits; // Without repeats, and with statistics for cells.
} Mixture;

// For each count of the model, the part that goes to the second half of a state.
typedef struct {
    float *of[CELLS];
    double *gains;
} Shares;

DEFINE_CLEANUP(Mixture, mixture) {
    key_table_clear(&mixture->statistic_keys);
    key_table_clear(&mixture->visit_keys);
    RELEASE_ALL(mixture->statistics.items, mixture->visits.items);
}

DEFINE_CLEANUP(Shares, shares) {
    RELEASE_ALL(shares->of[CELL_IN], shares->of[CELL_EMIT], shares->of[CELL_OUT], shares->gains);
}

static bool draw_visits(Context *context, const Latent *latent, Beam *beam, const Pieces *copies,
                        Visits *visits) {
    uint16_t path[MAX_PIECE_LENGTH + 1];
    for (const Piece *piece = copies->items; piece < copies->items + copies->count; piece++) {
        beam_forward(beam, latent, piece);
        beam_sample(beam, latent, piece, path);
        if (!keep_going(context))
            return false;
        uint32_t in = (piece->opens ? ROW_START : ROW_RESUME) * latent->width + path[0];
        for (uint32_t at = 0; at < piece->length + piece->closes; at++) {
            bool stops = at == piece->length;
            Symbol symbol = stops ? latent->symbols : piece->symbols[at];
            uint32_t out =
                stops ? NO_INDEX : latent_row(latent, path[at], symbol) * latent->width + path[at + 1];
            StateVisit visit = {{in, symbol * latent->width + path[at], out}, (float)piece->weight};
            if (visits[path[at]].count < MAX_VISITS && !vector_push(context, &visits[path[at]], visit))
                return false;
            in = out;
        }
    }
    return true;
}

// A kind of CELLS or more is the total of a row of that kind less CELLS.
static uint32_t add_statistic(Context *context, Mixture *mixture, Statistic statistic) {
    uint32_t key[] = {statistic.kind, statistic.cell};
    uint32_t index = key_table_add(context, &mixture->statistic_keys, key, sizeof key);
    if (index == mixture->statistics.count && !vector_push(context, &mixture->statistics, statistic))
        return NO_INDEX;
    return index;
}

static uint32_t statistic_of(Context *context, Mixture *mixture, uint32_t kind, uint32_t cell) {
    const Latent *latent = mixture->latent;
    uint32_t row = cell / latent->width;
    Statistic statistic = {.kind = kind, .cell = cell, .total = NO_INDEX};
    double strength = kind == CELL_EMIT ? latent->strengths.emit : latent_row_strength(latent, row);
    statistic.prior = strength * (kind == CELL_EMIT ? latent->emit_base[row]
                                                    : latent_row_base(latent, row)[cell % latent->width]);
    if (kind != CELL_IN)
        statistic.total = add_statistic(
            context, mixture, (Statistic){CELLS + kind, kind == CELL_EMIT ? 0 : row, NO_INDEX, strength});
    return add_statistic(context, mixture, statistic);
}

static bool mixture_load(Context *context, Mixture *mixture, const Visits *visits) {
    key_table_reset(&mixture->statistic_keys);
    key_table_reset(&mixture->visit_keys);
    mixture->statistics.count = mixture->visits.count = 0;
    for (size_t index = 0; index < visits->count; index++) {
        StateVisit visit = visits->items[index];
        uint32_t number = key_table_add(context, &mixture->visit_keys, visit.cells, sizeof visit.cells);
        if (number < mixture->visits.count) {
            mixture->visits.items[number].weight += visit.weight;
            continue;
        }
        for (uint32_t kind = 0; kind < CELLS && visit.cells[kind] != NO_INDEX; kind++)
            visit.cells[kind] = statistic_of(context, mixture, kind, visit.cells[kind]);
        if (context_failed(context) || !vector_push(context, &mixture->visits, visit))
            return false;
    }
    return true;
}

static double binary_entropy(double share) {
    return share <= 0 || share >= 1 ? 0 : -share * log(share) - (1 - share) * log(1 - share);
}

// The E step: divides each visit by the odds. Gives the entropy of that if `measured`.
static double assign_visits(Mixture *mixture, bool measured) {
    Statistic *statistics = mixture->statistics.items;
    double entropy = 0;
    for (size_t index = 0; index < mixture->statistics.count; index++)
        statistics[index].halves[0] = statistics[index].halves[1] = 0;
    for (size_t index = 0; index < mixture->visits.count; index++) {
        const StateVisit *visit = &mixture->visits.items[index];
        int cells = visit->cells[CELL_OUT] == NO_INDEX ? CELL_OUT : CELLS;
        double odds = 1;
        for (int kind = 0; kind < cells; kind++)
            odds *= statistics[visit->cells[kind]].odds;
        double first = 1 / (1 + odds);
        for (int kind = 0; kind < cells; kind++) {
            statistics[visit->cells[kind]].halves[0] += visit->weight * first;
            statistics[visit->cells[kind]].halves[1] += visit->weight * first * odds;
        }
        entropy += measured ? visit->weight * binary_entropy(first) : 0;
    }
    for (size_t index = 0; index < mixture->statistics.count; index++)
        for (int half = 0; half < 2 && statistics[index].total != NO_INDEX; half++)
            statistics[statistics[index].total].halves[half] += statistics[index].halves[half];
    return entropy;
}

// The M step.
static void update_odds(Mixture *mixture, double discount) {
    Statistic *all = mixture->statistics.items;
    for (Statistic *statistic = all; statistic < all + mixture->statistics.count; statistic++) {
        double weights[2];
        for (int half = 0; half < 2; half++) {
            double count = statistic->halves[half];
            weights[half] = statistic->prior + 1e-3 + count * count / (count + discount + 1e-30);
        }
        statistic->odds = weights[1] / weights[0];
        if (statistic->total != NO_INDEX)
            statistic->odds /= all[statistic->total].odds; // A total comes before its parts.
    }
}

static double split_evidence(const Mixture *mixture) {
    double gain = 0;
    for (size_t index = 0; index < mixture->statistics.count; index++) {
        const Statistic *statistic = &mixture->statistics.items[index];
        double prior = statistic->kind == CELL_IN ? statistic->prior / 2 : statistic->prior;
        double change = log_rising(prior, statistic->halves[0]) + log_rising(prior, statistic->halves[1]) -
                        log_rising(statistic->prior, statistic->halves[0] + statistic->halves[1]);
        gain += statistic->kind < CELLS ? change : -change;
    }
    return gain;
}

static double fit_mixture(Mixture *mixture, Random *random) {
    for (size_t index = 0; index < mixture->statistics.count; index++) {
        Statistic *statistic = &mixture->statistics.items[index];
        statistic->odds =
            statistic->kind == CELL_OUT ? 1 : exp(FIRST_LOG_ODDS * (random_uniform(random) - 0.5));
    }
    for (int step = 0; step < MIXTURE_STEPS; step++) {
        assign_visits(mixture, false);
        update_odds(mixture, step < MIXTURE_STEPS / 2 ? 0 : VARIATIONAL_DISCOUNT);
    }
    double entropy = assign_visits(mixture, true);
    return entropy + split_evidence(mixture);
}

static void keep_shares(const Mixture *mixture, Shares *shares) {
    for (size_t index = 0; index < mixture->statistics.count; index++) {
        const Statistic *statistic = &mixture->statistics.items[index];
        const double *halves = statistic->halves;
        double share = (halves[1] + SHARE_PSEUDOCOUNT) / (halves[0] + halves[1] + 2 * SHARE_PSEUDOCOUNT);
        if (statistic->kind < CELLS)
            shares->of[statistic->kind][statistic->cell] = (float)(SHARE_SHRINKAGE * (share - 0.5));
    }
}

static bool weigh_splits(Context *context, const Latent *latent, Beam *beam, const Visits *visits,
                         Shares *shares, Random *random) {
    SCOPED(Mixture) mixture = {.latent = latent};
    for (uint32_t state = 0; state < latent->states; state++) {
        if (!mixture_load(context, &mixture, &visits[state]) || !keep_going(context))
            return false;
        shares->gains[state] = -INFINITY;
        for (int attempt = 0; attempt < MIXTURE_TRIES && visits[state].count > 1; attempt++) {
            double gain = fit_mixture(&mixture, random);
            if (gain > shares->gains[state]) {
                shares->gains[state] = gain;
                keep_shares(&mixture, shares);
            }
        }
        beam->work +=
            40.0 * (double)visits[state].count +
            MIXTURE_TRIES * MIXTURE_STEPS * 10.0 * (double)(mixture.visits.count + mixture.statistics.count);
    }
    return true;
}

// Numbers the second halves, after the old states; NO_INDEX for a state that stays whole. Gives the new
// count.
static uint32_t choose_splits(const Latent *latent, const double *gains, uint32_t least, uint32_t most,
                              uint32_t *twins) {
    uint32_t count = 0;
    for (; count < most; count++) {
        uint32_t best = NO_INDEX;
        for (uint32_t state = 0; state < latent->states; state++)
            if (twins[state] == NO_INDEX && (best == NO_INDEX || gains[state] > gains[best]))
                best = state;
        if (best == NO_INDEX || isinf(gains[best]) || (gains[best] <= 0 && count >= least))
            break;
        twins[best] = latent->states + count;
    }
    return latent->states + count;
}

// Shares are stored less a half, so that a count that no visit touched is divided evenly.
static double second_share(const Shares *shares, int kind, size_t cell, uint32_t twin) {
    return twin == NO_INDEX ? 0 : 0.5 + shares->of[kind][cell];
}

static void divide_row(const Latent *latent, const Shares *shares, const uint32_t *twins, uint32_t row,
                       uint32_t source_twin, double *rows[2]) {
    for (uint32_t target = 0; target < latent->states; target++) {
        size_t cell = (size_t)row * latent->width + target;
        double out = second_share(shares, CELL_OUT, cell, source_twin);
        double in = second_share(shares, CELL_IN, cell, twins[target]);
        for (int half = 0; half < (source_twin == NO_INDEX ? 1 : 2); half++) {
            double count = latent->move_counts[cell] * (half ? out : 1 - out);
            rows[half][target] = count * (1 - in);
            if (twins[target] != NO_INDEX)
                rows[half][twins[target]] = count * in;
        }
    }
}

static void divide_counts(const Latent *latent, const Shares *shares, const uint32_t *twins, Latent *split) {
    for (uint32_t row = 0; row < FIRST_STATE_ROW; row++)
        divide_row(latent, shares, twins, row, NO_INDEX,
                   (double *[]){split->move_counts + (size_t)row * split->width, NULL});
    for (uint32_t state = 0; state < latent->states; state++) {
        uint32_t twin = twins[state] == NO_INDEX ? state : twins[state];
        for (size_t symbol = 0; symbol <= latent->symbols; symbol++) {
            size_t cell = symbol * latent->width + state;
            double share = second_share(shares, CELL_EMIT, cell, twins[state]);
            split->emit_counts[symbol * split->width + state] = latent->emit_counts[cell] * (1 - share);
            split->emit_counts[symbol * split->width + twin] += latent->emit_counts[cell] * share;
        }
        for (uint32_t symbol = 0; symbol < latent_rows_per_state(latent); symbol++) {
            double *rows[] = {split->move_counts + (size_t)latent_row(split, state, symbol) * split->width,
                              split->move_counts + (size_t)latent_row(split, twin, symbol) * split->width};
            divide_row(latent, shares, twins, latent_row(latent, state, symbol), twins[state], rows);
        }
    }
}

static bool find_shares(Context *context, const Latent *latent, Beam *beam, const Pieces *copies,
                        Shares *shares, Random *random) {
    for (int kind = 0; kind < CELLS; kind++)
        shares->of[kind] =
            ALLOCATE(context, kind == CELL_EMIT ? latent_emit_size(latent) : latent_move_size(latent), float);
    shares->gains = ALLOCATE(context, latent->states, double);
    SCOPED_MEMORY Visits *visits = ALLOCATE(context, latent->states, Visits);
    bool ok = !context_failed(context) && draw_visits(context, latent, beam, copies, visits) &&
              weigh_splits(context, latent, beam, visits, shares, random);
    for (uint32_t state = 0; visits && state < latent->states; state++)
        release(visits[state].items);
    return ok;
}

Latent *latent_split(Context *context, const Latent *latent, Beam *beam, const Pieces *copies, uint32_t least,
                     uint32_t most, Random *random) {
    SCOPED(Shares) shares = {0};
    SCOPED_MEMORY uint32_t *twins = indices_filled(context, latent->states, NO_INDEX);
    if (!twins || !find_shares(context, latent, beam, copies, &shares, random))
        return NULL;
    SCOPED(Latent) *split =
        latent_create_like(context, latent, choose_splits(latent, shares.gains, least, most, twins));
    if (split == NULL)
        return NULL;
    divide_counts(latent, &shares, twins, split);
    return latent_fit_prior(context, split) ? TAKE(split) : NULL;
}
