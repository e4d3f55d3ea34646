#include "runtime/learn/spectral/spectral.h"

#include <string.h>

#include "runtime/base/simd/lanes.h"
#include "runtime/learn/spectral/hankel_basis.h"
#include "runtime/learn/spectral/truncated_svd.h"
#include "runtime/model/builder.h"

enum { DEFAULT_BASIS = 500, MAX_DEFAULT_RANK = 80 };

// Singular values below this share of the first are rounding errors.
static const double NEGLIGIBLE = 1e-10;

// As many occurrences are added to each string's own before scaling, so that rare ones are not blown up.
static const double ADDED_OCCURRENCES = 5;

// However heavy the sample, this keeps the product of two scales finite.
static const double MIN_ADDED = 1e-100;

typedef struct {
    JoinedWords joined;
    HankelBasis past, future;
    // Once projected, row i of `left` or `right` is the vector of a position whose longest string is i.
    Svd svd;
    size_t rank;
    double noise;
} Spectral;

static void clear_spectral(Spectral *spectral) {
    joined_words_clear(&spectral->joined);
    hankel_basis_clear(&spectral->past);
    hankel_basis_clear(&spectral->future);
    svd_clear(&spectral->svd);
}

DEFINE_SCOPED_VALUE(Spectral, clear_spectral)

bool check_spectral_options(Context *context, const SpectralOptions *options) {
    if (options->rank > SPECTRAL_MAX_RANK)
        return fail(context, "the rank may be at most %d, not %zu", SPECTRAL_MAX_RANK, options->rank);
    if (options->basis > SPECTRAL_MAX_BASIS)
        return fail(context, "the basis may have at most %d strings, not %zu", SPECTRAL_MAX_BASIS,
                    options->basis);
    return options->basis == 0 || options->basis >= options->rank ||
           fail(context, "a basis of %zu strings cannot have the rank %zu", options->basis, options->rank);
}

static double scale_of(const Spectral *spectral, const HankelBasis *basis, size_t string) {
    double added = fmin(ADDED_OCCURRENCES / spectral->joined.total_weight, 1);
    return 1 / sqrt(basis->frequencies[string] + fmax(added, MIN_ADDED));
}

// Counts each position once, under its longest strings, and then passes the counts on to their ancestors.
static bool fill_hankel(Context *context, const Spectral *spectral, const double *weights, Matrix *hankel) {
    const HankelBasis *past = &spectral->past;
    const HankelBasis *future = &spectral->future;
    SCOPED_MEMORY double *column_scales = ALLOCATE(context, future->size, double);
    if (column_scales == NULL || !matrix_create(context, hankel, past->size, future->size))
        return false;
    for (uint32_t column = 0; column < future->size; column++)
        column_scales[column] = scale_of(spectral, future, column);
    for (uint32_t position = 1; position < spectral->joined.count; position++)
        matrix_row(hankel, past->longest[position])[future->longest[position]] +=
            weights[spectral->joined.rows[position]];
    for (uint32_t row = past->size; row-- > 0 && keep_going(context);) {
        double *cells = matrix_row(hankel, row);
        if (row > 0)
            add_multiple(matrix_row(hankel, past->parents[row]), 1, cells, future->size);
        for (uint32_t column = future->size - 1; column > 0; column--)
            cells[future->parents[column]] += cells[column];
        double row_scale = scale_of(spectral, past, row);
        for (uint32_t column = 0; column < future->size; column++)
            cells[column] *= row_scale * column_scales[column];
    }
    return !context_failed(context);
}

static bool decompose_hankel(Context *context, const Spectral *spectral, const double *weights, size_t count,
                             Svd *svd) {
    SCOPED(Matrix) hankel = {0};
    return fill_hankel(context, spectral, weights, &hankel) && truncated_svd(context, &hankel, count, svd);
}

// Giving each observation a random sign cancels the signal, and leaves a matrix like the sampling error.
static bool measure_noise(Context *context, Spectral *spectral, size_t word_count) {
    const JoinedWords *joined = &spectral->joined;
    SCOPED_MEMORY double *weights = ALLOCATE(context, word_count, double);
    if (weights == NULL)
        return false;
    Random random = random_stream(0, 1);
    for (size_t row = 0; row < word_count; row++)
        weights[row] =
            (random_below(&random, 2) ? 1 : -1) * sqrt(joined->weights[row] / fmax(joined->total_weight, 1));
    SCOPED(Svd) svd = {0};
    if (!decompose_hankel(context, spectral, weights, 1, &svd))
        return false;
    spectral->noise = svd.values[0];
    return true;
}

static void choose_rank(Context *context, Spectral *spectral, size_t wanted) {
    const Svd *svd = &spectral->svd;
    double least = fmax(spectral->noise, NEGLIGIBLE * svd->values[0]);
    spectral->rank = 1;
    while (spectral->rank < svd->count && svd->values[spectral->rank] > least)
        spectral->rank++;
    if (spectral->rank < wanted)
        note(context,
             "the sample's Hankel matrix has only the rank %zu, so the model has %zu state%s, not %zu",
             spectral->rank, spectral->rank, plural(spectral->rank), wanted);
}

// Undoes the scaling, divides by the roots of the singular values, and adds up each string's ancestors.
static void project(const Spectral *spectral, const HankelBasis *basis, Matrix *vectors) {
    for (uint32_t string = 0; string < basis->size; string++) {
        double *vector = matrix_row(vectors, string);
        double scale = scale_of(spectral, basis, string);
        for (size_t state = 0; state < spectral->rank; state++)
            vector[state] *= scale / sqrt(spectral->svd.values[state]);
        if (string > 0)
            add_multiple(vector, 1, matrix_row(vectors, basis->parents[string]), spectral->rank);
    }
}

static const double *vector_before(const Spectral *spectral, uint32_t position) {
    return matrix_row(&spectral->svd.left, spectral->past.longest[position]);
}

static const double *vector_after(const Spectral *spectral, uint32_t position) {
    return matrix_row(&spectral->svd.right, spectral->future.longest[position]);
}

// The initial weights are the mean vector after the start of a word, and the final ones that before its end.
static bool add_boundaries(Context *context, Builder *builder, const Spectral *spectral) {
    const JoinedWords *joined = &spectral->joined;
    double starts[SPECTRAL_MAX_RANK] = {0};
    double finals[SPECTRAL_MAX_RANK] = {0};
    for (uint32_t position = 1; position < joined->count; position++) {
        if (joined->symbols[position - 1] == joined->boundary)
            add_multiple(starts, position_weight(joined, position), vector_after(spectral, position),
                         spectral->rank);
        if (joined->symbols[position] == joined->boundary)
            add_multiple(finals, position_weight(joined, position), vector_before(spectral, position),
                         spectral->rank);
    }
    for (State state = 0; state < spectral->rank; state++)
        if (!builder_add_start(context, builder, state, number_float(starts[state])) ||
            !builder_add_final(context, builder, state, number_float(finals[state])))
            return false;
    return true;
}

// The positions before each symbol, as lists that end in 0.
typedef struct {
    uint32_t *first, *next;
} Occurrences;

// A symbol's matrix is the sum, over its occurrences, of the vector before it times the vector after it.
// Those with the same past are summed first, in `sums`, which is zero before and after.
static bool add_symbol(Context *context, Builder *builder, const Spectral *spectral, Symbol symbol,
                       Occurrences occurrences, Matrix *sums) {
    size_t rank = spectral->rank;
    SCOPED(Matrix) arcs = {0};
    SCOPED_MEMORY bool *is_used = ALLOCATE(context, spectral->past.size, bool);
    if (is_used == NULL || !matrix_create(context, &arcs, rank, rank))
        return false;
    for (uint32_t position = occurrences.first[symbol]; position != 0;
         position = occurrences.next[position]) {
        uint32_t past = spectral->past.longest[position];
        if (!keep_going(context))
            return false;
        is_used[past] = true;
        add_multiple(matrix_row(sums, past), position_weight(&spectral->joined, position),
                     vector_after(spectral, position + 1), rank);
    }
    for (uint32_t past = 0; past < spectral->past.size; past++) {
        if (!is_used[past])
            continue;
        if (!keep_going(context))
            return false;
        for (State source = 0; source < rank; source++)
            add_multiple(matrix_row(&arcs, source), matrix_row(&spectral->svd.left, past)[source],
                         matrix_row(sums, past), rank);
        memset(matrix_row(sums, past), 0, rank * sizeof(double));
    }
    for (State source = 0; source < rank; source++)
        for (State target = 0; target < rank; target++)
            if (!builder_add_arc(context, builder, source, symbol, target,
                                 number_float(matrix_row(&arcs, source)[target])))
                return false;
    return true;
}

// Only the symbols that occur have arcs.
static bool check_size(Context *context, const Spectral *spectral, const uint32_t *first) {
    double arcs = 0;
    for (Symbol symbol = 0; symbol < spectral->joined.boundary; symbol++)
        arcs += first[symbol] != 0 ? (double)(spectral->rank * spectral->rank) : 0;
    return check_arc_count(context, arcs, "with every symbol between every two states, the model") ||
           hint(context, "give a smaller rank:, or use ngram(n), which suits many symbols");
}

static Automaton *build(Context *context, const Spectral *spectral, const Names *alphabet) {
    const JoinedWords *joined = &spectral->joined;
    SCOPED(Builder) builder = {.weights = WEIGHTS_FLOAT};
    SCOPED(Matrix) sums = {0};
    SCOPED_MEMORY uint32_t *first = ALLOCATE(context, (size_t)joined->boundary + 1, uint32_t);
    SCOPED_MEMORY uint32_t *next = ALLOCATE(context, joined->count, uint32_t);
    if (first == NULL || next == NULL ||
        !matrix_create(context, &sums, spectral->past.size, spectral->rank) ||
        !add_boundaries(context, &builder, spectral))
        return NULL;
    for (uint32_t position = joined->count - 1; position > 0; position--) {
        next[position] = first[joined->symbols[position]];
        first[joined->symbols[position]] = position;
    }
    if (!check_size(context, spectral, first))
        return NULL;
    for (Symbol symbol = 0; symbol < joined->boundary; symbol++) {
        progress(context, "spectral: symbol %u of %u", symbol + 1, joined->boundary);
        if (!add_symbol(context, &builder, spectral, symbol, (Occurrences){first, next}, &sums))
            return NULL;
    }
    return builder_finish(context, &builder, alphabet);
}

// The rank is chosen against the noise of so many observations. Relative frequencies give the counts back if
// the rarest word was seen once, and true probabilities have next to no noise.
static void count_rarest_once(Context *context, JoinedWords *joined, size_t word_count) {
    double rarest = 1;
    for (size_t row = 0; row < word_count; row++)
        rarest = fmin(rarest, joined->weights[row]);
    joined->total_weight = 1 / fmax(rarest, MIN_ADDED);
    note(
        context,
        "the weights are not counts, so spectral chooses the rank as if the rarest word was seen once, among "
        "%.3g; rank: sets it",
        joined->total_weight);
}

static bool analyse(Context *context, Spectral *spectral, const Sample *words,
                    const SpectralOptions *options) {
    uint32_t size = options->basis ? (uint32_t)options->basis : DEFAULT_BASIS;
    size_t count = options->rank ? options->rank : MAX_DEFAULT_RANK;
    if (!joined_words_create(context, &spectral->joined, words))
        return false;
    if (options->rank == 0 && !weights_are_counts(words))
        count_rarest_once(context, &spectral->joined, words->count);
    if (!hankel_basis_create(context, &spectral->past, &spectral->joined, LOOK_BACK, size) ||
        !hankel_basis_create(context, &spectral->future, &spectral->joined, LOOK_AHEAD, size) ||
        !decompose_hankel(context, spectral, spectral->joined.weights, count, &spectral->svd) ||
        (options->rank == 0 && !measure_noise(context, spectral, words->count)))
        return false;
    choose_rank(context, spectral, options->rank);
    project(spectral, &spectral->past, &spectral->svd.left);
    project(spectral, &spectral->future, &spectral->svd.right);
    return true;
}

Machine *learn_spectral(Context *context, const Sample *sample, const SpectralOptions *options) {
    SCOPED(Sample) *words = check_spectral_options(context, options) ? training_words(context, sample) : NULL;
    SCOPED(Spectral) spectral = {0};
    if (words == NULL || !analyse(context, &spectral, words, options))
        return NULL;
    SCOPED(Machine) *model = AS_MACHINE(build(context, &spectral, words->alphabet));
    bool is_done =
        model && finish_learning(context, model, words, &(LearningOutcome){.learner = "spectral"}) &&
        report_set_number(context, &model->report, "rank", number_integer((int64_t)spectral.rank)) &&
        report_set_series(context, &model->report, "singular_values", spectral.svd.values,
                          spectral.svd.count);
    return is_done ? TAKE(model) : NULL;
}
