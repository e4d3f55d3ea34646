// A model with hidden states as the sampling and online learners hold it: counts, a prior, and the weights
// that follow from the two. A state emits a symbol or stops, and then moves. In a PFA the transition depends
// on the state and the symbol; in an HMM, whose transitions are `tied` across symbols, on the state alone.
#pragma once

#include "runtime/base/simd/float_lanes.h"

enum { MAX_LATENT_CELLS = 20000000 };

// The rows of moves that belong to no state: into the start of a word, and into the middle of a long one.
enum { ROW_START, ROW_RESUME, FIRST_STATE_ROW };

// Each row has a Dirichlet prior: a strength (or concentration) times a base distribution.
typedef struct {
    double emit, move, start;
} Strengths;

typedef struct {
    uint32_t states;
    uint32_t width;   // Rows are padded to a multiple of FLOAT_LANES, with weights of 0.
    uint32_t symbols; // Stopping is the symbol with this number.
    uint32_t rows;
    bool tied;
    Strengths strengths;

    double *emit_counts; // [symbol][state]
    double *move_counts; // [row][target]. They follow the others in one array of latent_size().
    float *emit_base;    // [symbol]
    float *move_base;    // [symbol][target], or one row if tied; and last the base of the starts.

    // A probability is a weight times the scale of its state or row, so that changing a count is cheap.
    float *emit_weights, *move_weights;
    double *state_totals, *row_totals;
    float *state_scales, *row_scales;
} Latent;

// No counts, and a flat prior.
Latent *latent_create(Context *context, uint32_t states, uint32_t symbols, bool tied);
Latent *latent_copy(Context *context, const Latent *latent);
void latent_free(Latent *latent);
DEFINE_SCOPED(Latent, latent_free)

static inline uint32_t latent_row(const Latent *latent, uint32_t state, uint32_t symbol) {
    return FIRST_STATE_ROW + (latent->tied ? 0 : symbol * latent->states) + state;
}

// How many rows of moves a state has.
static inline uint32_t latent_rows_per_state(const Latent *latent) {
    return latent->tied ? 1 : latent->symbols;
}

static inline size_t latent_emit_size(const Latent *latent) {
    return (size_t)(latent->symbols + 1) * latent->width;
}

static inline size_t latent_move_size(const Latent *latent) {
    return (size_t)latent->rows * latent->width;
}

static inline size_t latent_size(const Latent *latent) {
    return latent_emit_size(latent) + latent_move_size(latent);
}

static inline const float *latent_row_base(const Latent *latent, uint32_t row) {
    // NOLINTNEXTLINE(clang-analyzer-core.DivideZero): a model has at least one state.
    size_t symbol = (row - FIRST_STATE_ROW) / latent->states;
    size_t index = row < FIRST_STATE_ROW ? latent_rows_per_state(latent) : symbol;
    return latent->move_base + index * latent->width;
}

static inline double latent_row_strength(const Latent *latent, uint32_t row) {
    return row < FIRST_STATE_ROW ? latent->strengths.start : latent->strengths.move;
}

// Whether its states each move to many others. Words then say little about their paths, and EM is slow.
static inline bool latent_is_diffuse(const Latent *latent) {
    enum { MAX_SPARSE_STRENGTH = 4 }; // Empirical, as are the constants of search.c.
    return latent->strengths.move > MAX_SPARSE_STRENGTH;
}

// Random counts that add up to about `events`.
void latent_randomize(Latent *latent, double events, Random *random);

#define VARIATIONAL_DISCOUNT 0.5

// Counts below this change no evidence worth a call of lgamma.
#define NEGLIGIBLE_COUNT 1e-4

// Works the weights out from the counts. A count c weighs c²/(c + discount): with the discount above this is
// close to the exp ψ(c) of variational Bayes, and drives to 0 an arc that the sample hardly uses.
void latent_refresh(Latent *latent, double discount);

// One row of counts with its prior. The rows of moves come first, and then each state's emissions.
typedef struct {
    double *counts;
    size_t stride, length;
    const float *base;
    double strength;
} CountRow;

static inline CountRow latent_count_row(const Latent *latent, uint32_t index) {
    if (index >= latent->rows)
        return (CountRow){latent->emit_counts + index - latent->rows, latent->width, latent->symbols + 1,
                          latent->emit_base, latent->strengths.emit};
    return (CountRow){latent->move_counts + (size_t)index * latent->width, 1, latent->states,
                      latent_row_base(latent, index), latent_row_strength(latent, index)};
}

// Fits the strengths and bases to the counts, by their marginal likelihood.
bool latent_fit_prior(Context *context, Latent *latent);

// The logarithm of the probability of the counts, with the parameters integrated out.
double latent_log_marginal(const Latent *latent);

// The expected number of visits to a state.
double latent_visits(const Latent *latent, uint32_t state);

// The logarithm of prior·(prior + 1)···(prior + count - 1).
double log_rising(double prior, double count);

// A model with `states` states, no counts yet, and the strengths and emission base of `like`.
Latent *latent_create_like(Context *context, const Latent *like, uint32_t states);

// Spreads a share of each row evenly, so that EM can bring back an arc that it had driven to 0.
void latent_smooth(Latent *latent, double share);

// Moves the counts of `mean` that share of the way to those of a model of the same shape.
void latent_blend(Latent *mean, const Latent *latent, double share);

// False, with the error set, if a model of that size would have more than MAX_LATENT_CELLS parameters.
bool check_latent_size(Context *context, size_t states, uint32_t symbols, bool tied);
