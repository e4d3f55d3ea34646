#include "runtime/learn/fit/preconditioner.h"

#include <stdlib.h>
#include <string.h>

#include "runtime/base/parallel.h"
#include "runtime/base/sort.h"
#include "runtime/learn/fit/cholesky.h"
#include "runtime/learn/fit/hessian.h"
#include "runtime/learn/fit/moments.h"

// These sizes are round figures that trade time against memory; they do not move the optimum.
enum { FIRST_BLOCK_SIZE = 256, MAX_BLOCK_SIZE = 1200, MAX_WHOLE_SIZE = 3000, MAX_BLOCK_ENTRIES = 1 << 25 };

// The whole Hessian costs about as much as one iteration for each so many parameters.
enum { FEW_ITERATIONS = 12, MANY_ITERATIONS = 60, PARAMETERS_FOR_AN_ITERATION = 50 };

// For the rounding in the whole Hessian, as a share of its largest entry.
static const double WHOLE_MARGIN = 1e-12;

static void clear_group(BlockGroup *group) {
    for (size_t lane = 0; lane < LANES; lane++) {
        RELEASE_ALL(group->blocks[lane].parameters.items, group->blocks[lane].triangle);
        group->blocks[lane] = (Block){0};
    }
}

void preconditioner_clear(Preconditioner *preconditioner) {
    for (size_t i = 0; i < preconditioner->groups.count; i++)
        clear_group(&preconditioner->groups.items[i]);
    RELEASE_ALL(preconditioner->groups.items, preconditioner->is_free, preconditioner->inverse_diagonal);
    *preconditioner = (Preconditioner){0};
}

// The states of a lone factor never hold together, so its diagonal is all there is.
static void limit_block_size(Preconditioner *preconditioner, size_t wanted) {
    double affordable = sqrt(2.0 * MAX_BLOCK_ENTRIES / (double)(LANES * preconditioner->groups.count));
    bool is_lone = preconditioner->loss->basis.structure->factors.count == 1;
    preconditioner->block_size = is_lone ? 0 : (size_t)fmin(fmin((double)wanted, MAX_BLOCK_SIZE), affordable);
}

void preconditioner_adapt(Preconditioner *preconditioner, size_t iterations) {
    const FeatureBasis *basis = &preconditioner->loss->basis;
    preconditioner->is_whole |= basis->views.count > 1 && basis->size <= MAX_WHOLE_SIZE &&
                                iterations * PARAMETERS_FOR_AN_ITERATION > basis->size &&
                                iterations > FEW_ITERATIONS;
    if (preconditioner->is_whole)
        preconditioner->block_size = basis->size;
    else if (iterations > MANY_ITERATIONS)
        limit_block_size(preconditioner, 2 * preconditioner->block_size);
}

bool preconditioner_create(Context *context, const Loss *loss, Preconditioner *preconditioner) {
    *preconditioner = (Preconditioner){loss};
    preconditioner->is_free = ALLOCATE(context, loss->basis.size, bool);
    preconditioner->inverse_diagonal = ALLOCATE(context, loss->basis.size, double);
    if (context_failed(context))
        return false;
    for (size_t i = 0; i < loss->basis.features.count; i++) {
        const Feature *feature = &loss->basis.features.items[i];
        // The penalty ties the features of a chain together, so it moves those that the likelihood ignores.
        bool is_tied = !loss->keeps_zeros && loss->basis.places[feature->factor].is_chain;
        for (size_t at = feature->offset; at < feature->offset + feature_width(feature); at++)
            preconditioner->is_free[at] = is_tied || loss->matters[at];
    }
    for (size_t i = 0; i < loss->basis.views.count; i++)
        for (uint32_t event = 0; event <= view_stop(loss->basis.views.items[i]); event += LANES)
            if (!vector_push(context, &preconditioner->groups,
                             (BlockGroup){loss->basis.views.items[i], event}))
                return false;
    limit_block_size(preconditioner, FIRST_BLOCK_SIZE);
    return true;
}

// One feature and event, as the preconditioner sees them.
typedef struct {
    size_t parameter;
    double curvature; // 0 where there is no free parameter.
    double ridge;     // What the penalty and the damping add, with a margin for rounding in the sums.
} BlockEntry;

static bool find_entry(const Preconditioner *preconditioner, const Moments *moments, uint32_t index,
                       size_t lane, BlockEntry *entry) {
    const Feature *feature = &preconditioner->loss->basis.features.items[index];
    size_t event = moments->first_event + lane;
    if (feature->view != moments->view || event >= feature_width(feature) ||
        !preconditioner->is_free[feature->offset + event])
        return false;
    double curvature = moments->diagonal[index][lane];
    *entry = (BlockEntry){feature->offset + event, curvature > 0 ? curvature : 0,
                          preconditioner->penalty / feature->pivot + preconditioner->damping +
                              1e-14 * moments->weights[0][lane]};
    return true;
}

// Where the ridge swamps the curvature, the diagonal is close enough.
static bool deserves_block(BlockEntry entry) {
    return entry.curvature > entry.ridge / 2;
}

static int by_more_curvature(const void *left, const void *right, void *curvatures) {
    uint32_t a = *(const uint32_t *)left;
    uint32_t b = *(const uint32_t *)right;
    const double *curvature = curvatures;
    return curvature[a] != curvature[b] ? COMPARE(curvature[b], curvature[a]) : COMPARE(a, b);
}

// Sets the diagonal, and lists the features that deserve more.
static bool choose_features(Context *context, const Preconditioner *preconditioner, const Moments *moments,
                            IndexVector *chosen) {
    size_t count = preconditioner->loss->basis.features.count;
    SCOPED_MEMORY double *curvatures = ALLOCATE(context, count, double);
    for (uint32_t feature = 0; curvatures && feature < count; feature++) {
        for (size_t lane = 0; lane < LANES; lane++) {
            BlockEntry entry;
            if (!find_entry(preconditioner, moments, feature, lane, &entry))
                continue;
            preconditioner->inverse_diagonal[entry.parameter] = 1 / (entry.curvature + entry.ridge);
            curvatures[feature] += deserves_block(entry) ? entry.curvature : 0;
        }
        if (preconditioner->block_size > 0 && curvatures[feature] > 0 &&
            !vector_push(context, chosen, feature))
            return false;
    }
    if (chosen->count > preconditioner->block_size) {
        if (!sort_items(context, chosen->items, chosen->count, sizeof *chosen->items, by_more_curvature,
                        curvatures))
            return false;
        chosen->count = preconditioner->block_size;
    }
    return curvatures != NULL;
}

static bool fill_block(Context *context, const Preconditioner *preconditioner, const Moments *moments,
                       const uint32_t *features, size_t lane, Block *block) {
    SCOPED_MEMORY uint32_t *slots = ALLOCATE(context, moments->size, uint32_t);
    SCOPED_MEMORY double *floors = ALLOCATE(context, moments->size, double);
    block->triangle = ALLOCATE(context, triangle_start(moments->size), double);
    if (slots == NULL || floors == NULL || block->triangle == NULL)
        return false;
    for (uint32_t slot = 0; slot < moments->size; slot++) {
        BlockEntry entry;
        if (!find_entry(preconditioner, moments, features[slot], lane, &entry) || !deserves_block(entry))
            continue;
        size_t size = block->parameters.count;
        double *row = block->triangle + triangle_start(size);
        for (size_t i = 0; i < size; i++)
            row[i] = moments_between(moments, slot, slots[i], lane);
        row[size] = entry.curvature + entry.ridge;
        slots[size] = slot;
        floors[size] = entry.ridge;
        if (!vector_push(context, &block->parameters, entry.parameter))
            return false;
    }
    return triangle_decompose(context, block->triangle, floors, block->parameters.count);
}

static bool update_group(Context *context, size_t index, void *data) {
    const Preconditioner *preconditioner = data;
    BlockGroup *group = &preconditioner->groups.items[index];
    clear_group(group);
    SCOPED(Moments) moments = {preconditioner->loss, group->view, group->first_event};
    SCOPED_MEMORY IndexVector chosen = {0};
    if (!moments_find_diagonal(context, &moments) ||
        !choose_features(context, preconditioner, &moments, &chosen) ||
        !moments_find_square(context, &moments, chosen.items, chosen.count))
        return false;
    for (size_t lane = 0; chosen.count > 0 && lane < LANES; lane++)
        if (!fill_block(context, preconditioner, &moments, chosen.items, lane, &group->blocks[lane]))
            return false;
    return true;
}

// Appends the parameter's row of the Hessian, with the penalty's, over the free parameters so far. Rows only
// move forward in the triangle, so this is done in place.
static void keep_whole_row(const Preconditioner *preconditioner, const Block *block, double *scratch) {
    const FeatureBasis *basis = &preconditioner->loss->basis;
    size_t count = block->parameters.count;
    size_t parameter = block->parameters.items[count - 1];
    memset(scratch, 0, basis->size * sizeof *scratch);
    scratch[parameter] = preconditioner->penalty;
    feature_basis_solve(basis, scratch);
    const double *full = block->triangle + triangle_start(parameter);
    double *row = block->triangle + triangle_start(count - 1);
    for (size_t i = 0; i < count; i++)
        row[i] = full[block->parameters.items[i]] + scratch[block->parameters.items[i]];
}

static bool update_whole(Context *context, Preconditioner *preconditioner) {
    const Loss *loss = preconditioner->loss;
    for (size_t i = 0; i < preconditioner->groups.count; i++)
        clear_group(&preconditioner->groups.items[i]);
    Block *block = &preconditioner->groups.items[0].blocks[0];
    SCOPED_MEMORY double *scratch = ALLOCATE(context, loss->basis.size, double);
    block->triangle = scratch ? hessian_triangle(context, loss) : NULL;
    if (block->triangle == NULL)
        return false;
    double largest = 0;
    for (size_t parameter = 0; parameter < loss->basis.size; parameter++) {
        largest = fmax(largest, block->triangle[triangle_start(parameter) + parameter]);
        if (!preconditioner->is_free[parameter])
            continue;
        if (!keep_going(context) || !vector_push(context, &block->parameters, parameter))
            return false;
        keep_whole_row(preconditioner, block, scratch);
    }
    for (size_t i = 0; i < block->parameters.count; i++) {
        scratch[i] = preconditioner->damping + WHOLE_MARGIN * largest;
        block->triangle[triangle_start(i) + i] += scratch[i];
    }
    return triangle_decompose(context, block->triangle, scratch, block->parameters.count);
}

bool preconditioner_update(Context *context, Preconditioner *preconditioner, double penalty, double damping) {
    preconditioner->penalty = penalty;
    preconditioner->damping = damping;
    if (preconditioner->is_whole)
        return update_whole(context, preconditioner);
    return parallel_for(context, preconditioner->groups.count, update_group, preconditioner);
}

typedef struct {
    const Preconditioner *preconditioner;
    const double *input;
    double *output;
} Application;

static bool solve_group(Context *context, size_t index, void *data) {
    (void)context;
    const Application *application = data;
    double vector[MAX_WHOLE_SIZE];
    for (size_t lane = 0; lane < LANES; lane++) {
        const Block *block = &application->preconditioner->groups.items[index].blocks[lane];
        for (size_t i = 0; i < block->parameters.count; i++)
            vector[i] = application->input[block->parameters.items[i]];
        triangle_solve(block->triangle, vector, block->parameters.count);
        for (size_t i = 0; i < block->parameters.count; i++)
            application->output[block->parameters.items[i]] = vector[i];
    }
    return true;
}

static void center(const bool *is_free, double *values, size_t count) {
    double sum = 0;
    size_t free_count = 0;
    for (size_t i = 0; i < count; i++) {
        sum += values[i];
        free_count += is_free[i];
    }
    double mean = free_count > 0 ? sum / (double)free_count : 0;
    for (size_t i = 0; i < count; i++)
        values[i] -= is_free[i] * mean;
}

bool preconditioner_apply(Context *context, const Preconditioner *preconditioner, const double *input,
                          double *output) {
    const FeatureBasis *basis = &preconditioner->loss->basis;
    for (size_t i = 0; i < basis->size; i++)
        output[i] = input[i] * preconditioner->inverse_diagonal[i];
    if (!parallel_for(context, preconditioner->groups.count, solve_group,
                      &(Application){preconditioner, input, output}))
        return false;
    for (size_t i = 0; i < basis->features.count; i++) {
        const Feature *feature = &basis->features.items[i];
        center(preconditioner->is_free + feature->offset, output + feature->offset, feature_width(feature));
    }
    return true;
}
