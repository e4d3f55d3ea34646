#include "runtime/learn/em/step.h"

#include "runtime/base/parallel.h"
#include "runtime/learn/em/dense.h"
#include "runtime/learn/em/sparse.h"

// The chunks depend on the sample and the model alone, so that the threads cannot change the sums.
enum { MAX_CHUNKS = 16, MIN_CHUNK_SYMBOLS = 4096, MAX_CHUNK_COUNTS = 1 << 23 };

// Beyond this ratio of weights, the noise of a heavy word in the dense kernel could drown a light one.
static const double MIN_DENSE_WEIGHT = 1e-20;

// A lighter word's counts would underflow, and the next step would find it impossible.
static const double MIN_WEIGHT = 1e-250;

typedef struct {
    const EmModel *model;
    const DenseModel *dense; // NULL if every word goes by the arcs.
    const Sample *words;
    const double *weights;
    size_t first_rows[MAX_CHUNKS + 1];
    double logliks[MAX_CHUNKS];
    double *counts; // [chunk][parameter]
} ExpectationJob;

static bool fail_impossible(Context *context, const Sample *words, Word word) {
    fail(context, "the model to start from gives the word %s probability 0, and Baum-Welch keeps every 0",
         word_brief(words->alphabet, word).text);
    return hint(context, "start from a model that has a path for each word, or leave out init:");
}

static bool expect_chunk(Context *context, size_t chunk, void *data) {
    ExpectationJob *job = data;
    size_t first = job->first_rows[chunk];
    size_t end = job->first_rows[chunk + 1];
    double *counts = job->counts + chunk * job->model->size;
    SCOPED(DensePass) dense = {0};
    SCOPED(SparsePass) sparse = {.model = job->model};
    if (job->dense &&
        !dense_pass_start(context, &dense, job->dense, job->words->starts[end] - job->words->starts[first]))
        return false;
    double loglik = 0;
    for (size_t row = first; row < end; row++) {
        Word word = sample_word(job->words, row);
        if (word.length == 0 && job->model->endless)
            continue;
        double logprob = NAN;
        if (job->dense && (word.length > 0 || !job->model->emissions) &&
            !dense_expect(context, &dense, word, job->weights[row], &logprob))
            return false;
        if (isnan(logprob) && !sparse_expect(context, &sparse, word, job->weights[row], counts, &logprob))
            return false;
        if (isinf(logprob))
            return fail_impossible(context, job->words, word);
        loglik += job->weights[row] * logprob;
    }
    job->logliks[chunk] = loglik;
    if (job->dense)
        dense_collect(&dense, job->model, counts);
    return keep_going(context);
}

// Gives the number of chunks.
static size_t divide_rows(ExpectationJob *job) {
    const Sample *words = job->words;
    size_t symbols = sample_symbol_count(words);
    size_t wanted = MAX_CHUNKS;
    // Each chunk has counts of its own for every symbol of the alphabet, which its words must repay.
    size_t min_symbols = MIN_CHUNK_SYMBOLS + 4 * (size_t)names_count(words->alphabet);
    while (wanted > 1 && (wanted * min_symbols > symbols || wanted * job->model->size > MAX_CHUNK_COUNTS))
        wanted /= 2;
    size_t chunks = 0;
    for (size_t row = 1; row < words->count; row++)
        if (chunks + 1 < wanted && words->starts[row] >= symbols / wanted * (chunks + 1))
            job->first_rows[++chunks] = row;
    job->first_rows[++chunks] = words->count;
    return chunks;
}

// Divides the weights by the largest. Gives that one, and sets the least that is left.
static Number scale_weights(const Sample *words, double *weights, double *least) {
    Number largest = number_float(0);
    for (size_t row = 0; row < words->count; row++)
        if (number_compare(sample_weight(words, row), largest) > 0)
            largest = number_to_float(sample_weight(words, row));
    *least = 1;
    for (size_t row = 0; row < words->count; row++) {
        weights[row] = fmax(number_to_double(number_divide(sample_weight(words, row), largest)), MIN_WEIGHT);
        *least = fmin(*least, weights[row]);
    }
    return largest;
}

static bool check_symbols(Context *context, const EmModel *model, const Sample *words) {
    uint32_t known = machine_symbol_count(AS_MACHINE(model->emissions ? model->emissions : model->moves));
    for (size_t at = 0; names_count(words->alphabet) > known && at < sample_symbol_count(words); at++)
        if (words->symbols[at] >= known) {
            fail(context, "the model to start from lacks the symbol \"%s\"",
                 symbol_name(words->alphabet, words->symbols[at]));
            return hint(context, "start from a model that has a path for each word, or leave out init:");
        }
    return true;
}

bool em_expect(Context *context, const EmModel *model, const Sample *words, Expectation *expectation) {
    SCOPED_MEMORY double *weights = ALLOCATE(context, words->count, double);
    if (weights == NULL || !check_symbols(context, model, words))
        return false;
    double min_weight = 0;
    Number largest = scale_weights(words, weights, &min_weight);
    bool is_dense =
        min_weight >= MIN_DENSE_WEIGHT && model->lattice.fits_doubles && dense_counting_pays(model);
    SCOPED(DenseModel) dense = {0};
    ExpectationJob job = {model, is_dense ? &dense : NULL, words, weights};
    size_t chunks = divide_rows(&job);
    job.counts = ALLOCATE(context, size_product(chunks, model->size), double);
    *expectation = (Expectation){job.counts, is_dense ? DENSE_NOISE : DBL_MIN};
    if (!job.counts || (is_dense && !dense_model_build(context, &model->lattice, true, &dense)) ||
        !parallel_for(context, chunks, expect_chunk, &job))
        return false;
    double loglik = job.logliks[0];
    for (size_t chunk = 1; chunk < chunks; chunk++) {
        add_multiple(job.counts, 1, job.counts + chunk * model->size, model->size);
        loglik += job.logliks[chunk];
    }
    expectation->scaled_loglik = loglik;
    expectation->unit = largest;
    expectation->loglik = number_to_double(number_multiply(number_float(loglik), largest));
    return true;
}

void expectation_clear(Expectation *expectation) {
    release(expectation->counts);
    *expectation = (Expectation){0};
}
