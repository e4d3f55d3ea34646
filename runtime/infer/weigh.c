#include "runtime/infer/weigh.h"

#include "runtime/algebra/completions.h"
#include "runtime/base/parallel.h"
#include "runtime/infer/dense.h"
#include "runtime/infer/frontier.h"
#include "runtime/infer/kernels.h"
#include "runtime/infer/trellis.h"
#include "runtime/model/observer.h"

enum { FEWEST_ROWS_IN_CHUNK = 128, MOST_CHUNKS = 64 };

// What all threads share. A kernel that does not apply is all zeros.
typedef struct {
    const Machine *model;
    const Sample *sample;
    bool prefix, exact;
    const Number *completions; // Only for the prefixes of a model that does not surely stop.
    Lattice lattice;
    DenseModel dense;
    FactoredKernel factored;
    size_t chunk_size;
    Number *weights;
} Plan;

static void clear_plan(Plan *plan) {
    numbers_free(plan->weights);
    dense_model_clear(&plan->dense);
    factored_kernel_clear(&plan->factored);
}

DEFINE_SCOPED_VALUE(Plan, clear_plan)

static bool choose_kernels(Context *context, Plan *plan) {
    const Machine *model = plan->model;
    size_t symbols = sample_symbol_count(plan->sample) + plan->sample->count;
    if (as_factored(model))
        return !factored_kernel_pays(as_factored(model), symbols) ||
               factored_kernel_build(context, as_factored(model), &plan->factored);
    if (!as_automaton(model) && !as_hmm(model))
        return true;
    Lattice lattice = lattice_of(model);
    if (!lattice.graph->fits_doubles || (lattice.emissions && !lattice.emissions->fits_doubles))
        return true;
    lattice.ends_anywhere |= plan->prefix;
    plan->lattice = lattice;
    return model->is_deterministic || OBSERVED(context, summed) || !dense_scoring_pays(&lattice, symbols) ||
           dense_model_build(context, &plan->lattice, false, &plan->dense);
}

// One thread's memory.
typedef struct {
    Frontier frontier;
    double *doubles;
    uint32_t *indices;
} Workspace;

static void clear_workspace(Workspace *workspace) {
    frontier_clear(&workspace->frontier);
    release(workspace->doubles);
    release(workspace->indices);
}

DEFINE_SCOPED_VALUE(Workspace, clear_workspace)

static bool allocate_workspace(Context *context, const Plan *plan, Workspace *workspace) {
    bool sparse = plan->lattice.graph && !plan->model->is_deterministic;
    size_t room = sparse ? 2 * (size_t)plan->lattice.graph->state_count : 0;
    workspace->doubles = ALLOCATE(context, room + 2 * plan->factored.event_count, double);
    workspace->indices = ALLOCATE(context, room + plan->model->key_width, uint32_t);
    return workspace->doubles && workspace->indices;
}

static bool try_kernels(const Plan *plan, Workspace *workspace, Word word, Number *weight) {
    if (plan->factored.product) {
        *weight = number_exp(
            factored_log_weight(&plan->factored, workspace->doubles, workspace->indices, word, plan->prefix));
        return true;
    }
    if (plan->lattice.graph == NULL)
        return false;
    if (plan->model->is_deterministic) {
        *weight = deterministic_weight(&plan->lattice, word);
        return true;
    }
    return sparse_weight(&(SparseKernel){&plan->lattice, workspace->doubles, workspace->indices}, word,
                         weight);
}

static bool weigh_by_stepping(const Plan *plan, Frontier *frontier, Word word, Number *weight) {
    if (!frontier_read(frontier, word) || (!plan->prefix && !frontier_advance(frontier, END_OF_WORD)))
        return false;
    *weight = frontier_total(frontier, plan->completions);
    return true;
}

// For an observer, the word goes through the whole trellis, in fractions if they stay short.
static bool weigh_by_trellis(Context *context, const Plan *plan, Word word, Number *weight) {
    Lattice lattice = lattice_of(plan->model);
    size_t states = lattice.graph->state_count;
    lattice.ends_anywhere |= plan->prefix;
    SCOPED_NUMBERS Number *cells =
        forward_table(context, plan->model, word, plan->exact || suits_exact_trellis(plan->model, word));
    SCOPED_NUMBERS Number *worths = cells ? numbers_create(context, states) : NULL;
    for (State state = 0; worths && state < states; state++) {
        worths[state] =
            number_copy(plan->completions ? plan->completions[state] : lattice_final_weight(&lattice, state));
        number_add_product(weight, cells[word.length * states + state], worths[state]);
    }
    return worths && OBSERVE(context, summed, (TrellisEvent){plan->model, word, cells}, worths, *weight);
}

// And in a compact model, symbol by symbol.
static bool weigh_by_chances(Context *context, const Plan *plan, Word word, Number *weight) {
    SCOPED(Frontier)
    frontier = {{context, plan->model, plan->exact || (plan->model->is_exact && word.length < 100)}};
    size_t count = word.length + !plan->prefix;
    SCOPED_NUMBERS Number *chances = numbers_create(context, count);
    if (chances == NULL || !frontier_read(&frontier, (Word){0}))
        return false;
    *weight = frontier_total(&frontier, NULL);
    for (size_t i = 0; i < count; i++) {
        if (!frontier_advance(&frontier, i < word.length ? word.symbols[i] : END_OF_WORD))
            return false;
        SCOPED_NUMBER Number before = number_take(weight);
        *weight = frontier_total(&frontier, NULL);
        chances[i] = number_divide(*weight, before);
    }
    return OBSERVE(context, chained, plan->model, word, chances, count, *weight);
}

static bool weigh_word(Context *context, const Plan *plan, Workspace *workspace, Word word, Number *weight) {
    if (!OBSERVED(context, summed))
        return try_kernels(plan, workspace, word, weight) ||
               weigh_by_stepping(plan, &workspace->frontier, word, weight);
    bool is_explicit = as_automaton(plan->model) || as_hmm(plan->model);
    if (!(is_explicit ? weigh_by_trellis : weigh_by_chances)(context, plan, word, weight))
        return false;
    if (!plan->exact)
        number_replace(weight, number_to_float(*weight));
    return true;
}

static bool weigh_chunk(Context *context, size_t chunk, void *data) {
    const Plan *plan = data;
    SCOPED(Workspace) workspace = {{{context, plan->model, plan->exact}}};
    size_t first = chunk * plan->chunk_size;
    size_t end =
        plan->sample->count - first < plan->chunk_size ? plan->sample->count : first + plan->chunk_size;
    if (!allocate_workspace(context, plan, &workspace) ||
        (plan->dense.matrices &&
         !dense_weights(context, &plan->dense, plan->sample, first, end, plan->weights)))
        return false;
    for (size_t row = first; row < end; row++) {
        if (!number_is_exact(plan->weights[row])) // The dense kernel has done it.
            continue;
        if (!weigh_word(context, plan, &workspace, sample_word(plan->sample, row), &plan->weights[row]) ||
            !keep_going(context))
            return false;
    }
    if (chunk > 0)
        progress(context, "scoring word %zu of %zu", first, plan->sample->count);
    return true;
}

static bool prepare(Context *context, Plan *plan) {
    if (plan->prefix && !find_completions(context, &plan->model, &plan->completions))
        return false;
    return plan->exact || plan->completions || choose_kernels(context, plan);
}

Number *weigh_rows(Context *context, const Machine *model, const Sample *sample, bool prefix, bool exact) {
    SCOPED(Plan) plan = {model, sample, prefix || model->weighs_prefixes, exact};
    plan.chunk_size = FEWEST_ROWS_IN_CHUNK + sample->count / MOST_CHUNKS;
    plan.weights = numbers_create(context, sample->count);
    if (plan.weights == NULL || !prepare(context, &plan))
        return NULL;
    size_t chunks = (sample->count + plan.chunk_size - 1) / plan.chunk_size;
    bool weighed =
        chunks == 1 ? weigh_chunk(context, 0, &plan) : parallel_for(context, chunks, weigh_chunk, &plan);
    return weighed ? TAKE(plan.weights) : NULL;
}
