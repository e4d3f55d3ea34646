#include "runtime/learn/fit_preconditioner.h"

#include <stdlib.h>
#include <string.h>

#include "runtime/base/parallel.h"
#include "runtime/base/simd.h"

void preconditioner_clear(Preconditioner *preconditioner) {
    for (size_t i = 0; i < preconditioner->blocks.count; i++) {
        release(preconditioner->blocks.items[i].parameters);
        release(preconditioner->blocks.items[i].triangle);
    }
    release(preconditioner->blocks.items);
    release(preconditioner->is_free);
    release(preconditioner->inverse_diagonal);
    *preconditioner = (Preconditioner){0};
}

// The penalty ties the traits of a chain together, so it moves even those that the likelihood ignores.
static void find_free(const Loss *loss, bool *is_free) {
    const TraitBasis *basis = &loss->basis;
    for (size_t i = 0; i < basis->traits.count; i++) {
        const Trait *trait = &basis->traits.items[i];
        bool is_tied = !loss->keeps_zeros && basis->places[trait->factor].is_chain;
        for (size_t at = trait->offset; at < trait->offset + trait_width(trait); at++)
            is_free[at] = is_tied || loss->matters[at];
    }
}

bool preconditioner_create(Context *context, Loss *loss, Preconditioner *preconditioner) {
    const Structure *structure = loss->basis.structure;
    *preconditioner = (Preconditioner){loss};
    preconditioner->is_free = ALLOCATE(context, loss->basis.size, bool);
    preconditioner->inverse_diagonal = ALLOCATE(context, loss->basis.size, double);
    if (context_failed(context))
        return false;
    find_free(loss, preconditioner->is_free);
    for (size_t i = 0; i < structure->views.count; i++)
        for (uint32_t event = 0; event <= view_stop(structure->views.items[i]); event++)
            if (!vector_push(context, &preconditioner->blocks, (Block){structure->views.items[i], event}))
                return false;
    double changes = (double)situation_tree_change_count(&loss->tree);
    double largest = structure->factors.count == 1 ? 0 : fmin(fmax(sqrt(1 * changes), 128), 1024);
    preconditioner->largest_block = (size_t)largest;
    preconditioner->cost = 10;
    return true;
}

// What it takes to work out one block.
typedef struct {
    const Preconditioner *preconditioner;
    Block *block;
    double *weights;  // For each situation, the variance of the event, summed over its subtree.
    double *diagonal; // For each trait.
    uint32_t *slots;  // For each trait, its place in the block, or NO_INDEX.
    double *square;
} Workshop;

static void clear_workshop(Workshop *workshop) {
    release(workshop->weights);
    release(workshop->diagonal);
    release(workshop->slots);
    release(workshop->square);
}

DEFINE_SCOPED_VALUE(Workshop, clear_workshop)

static double chance_of_event(const Loss *loss, const Block *block, uint32_t situation) {
    const double *chances = loss->chances + situation * loss->stride;
    Symbol stop = names_count(loss->basis.structure->alphabet);
    if (block->view->value_of == NULL)
        return chances[block->event];
    double chance = block->event == view_stop(block->view) ? chances[stop] : 0;
    for (Symbol symbol = 0; symbol < stop; symbol++)
        chance += block->view->value_of[symbol] == block->event ? chances[symbol] : 0;
    return chance;
}

static void weigh_situations(Workshop *workshop) {
    const Loss *loss = workshop->preconditioner->loss;
    const SituationTree *tree = &loss->tree;
    double keep = 1;
    for (uint32_t index = tree->count; index-- > 0;) {
        const Situation *situation = &tree->situations[index];
        double chance = chance_of_event(loss, workshop->block, index);
        double weight = workshop->weights[index] += situation->weight * chance * (1 - keep * chance);
        if (index > 0)
            workshop->weights[situation->parent] += weight;
        for (uint32_t change = situation->gained; change < situation->lost; change++)
            workshop->diagonal[tree->changes[change]] += weight;
        for (uint32_t change = situation->lost; change < situation[1].gained; change++)
            workshop->diagonal[tree->changes[change]] -= weight;
    }
}

// What the penalty and the damping add to the diagonal, with a margin for rounding in the sums.
static double ridge(const Workshop *workshop, uint32_t trait) {
    const Preconditioner *preconditioner = workshop->preconditioner;
    return preconditioner->penalty / preconditioner->loss->basis.traits.items[trait].pivot +
           preconditioner->damping + 1e-14 * workshop->weights[0];
}

static int by_more_curvature(const void *left, const void *right, void *diagonal) {
    uint32_t a = *(const uint32_t *)left;
    uint32_t b = *(const uint32_t *)right;
    const double *curvature = diagonal;
    if (curvature[a] != curvature[b])
        return curvature[a] > curvature[b] ? -1 : 1;
    return (a > b) - (a < b);
}

// Sets the diagonal, and lists the traits that deserve more: those whose curvature the ridge does not swamp.
static bool choose_traits(Context *context, Workshop *workshop, IndexVector *chosen) {
    const Preconditioner *preconditioner = workshop->preconditioner;
    const TraitBasis *basis = &preconditioner->loss->basis;
    double least = 0.5;
    for (uint32_t trait = 0; trait < basis->traits.count; trait++) {
        size_t parameter = basis->traits.items[trait].offset + workshop->block->event;
        if (basis->traits.items[trait].view != workshop->block->view || !preconditioner->is_free[parameter])
            continue;
        double curvature = fmax(workshop->diagonal[trait], 0);
        preconditioner->inverse_diagonal[parameter] = 1 / (curvature + ridge(workshop, trait));
        if (preconditioner->largest_block > 0 && curvature > least * ridge(workshop, trait) &&
            !vector_push(context, chosen, trait))
            return false;
    }
    if (chosen->count > preconditioner->largest_block) {
        qsort_r(chosen->items, chosen->count, sizeof *chosen->items, by_more_curvature, workshop->diagonal);
        chosen->count = preconditioner->largest_block;
    }
    return true;
}

// The block's traits that hold in the current situation.
typedef struct {
    uint32_t *slots, *positions;
    size_t count;
} Holding;

// Adds to one row of the square what a trait's coming or going changes; its transpose is added later.
static inline void toggle(Holding *holding, uint32_t slot, bool comes, double *row, double weight) {
    if (!comes) {
        uint32_t last = holding->slots[--holding->count];
        holding->slots[holding->positions[slot]] = last;
        holding->positions[last] = holding->positions[slot];
    }
    for (size_t i = 0; weight != 0 && i < holding->count; i++)
        row[holding->slots[i]] += weight;
    if (comes) {
        holding->positions[slot] = (uint32_t)holding->count;
        holding->slots[holding->count++] = slot;
    }
}

// Applies the changes of a situation, or with a weight of 0 and `forwards` false, takes them back.
static inline void apply_changes(const Workshop *workshop, Holding *holding, uint32_t index, bool forwards) {
    const SituationTree *tree = &workshop->preconditioner->loss->tree;
    const Situation *situation = &tree->situations[index];
    double weight = forwards ? workshop->weights[index] : 0;
    for (uint32_t change = situation[1].gained; change-- > situation->gained;) {
        uint32_t slot = workshop->slots[tree->changes[change]];
        bool comes = (change < situation->lost) == forwards;
        if (slot != NO_INDEX)
            toggle(holding, slot, comes, workshop->square + slot * workshop->block->size,
                   comes ? weight : -weight);
    }
}

static bool fill_square(Context *context, Workshop *workshop) {
    const SituationTree *tree = &workshop->preconditioner->loss->tree;
    size_t size = workshop->block->size;
    SCOPED_MEMORY uint32_t *room = ALLOCATE(context, 2 * size, uint32_t);
    workshop->square = ALLOCATE(context, size * size, double);
    if (room == NULL || workshop->square == NULL)
        return false;
    Holding holding = {room, room + size};
    for (uint32_t index = 0, current = NO_INDEX; index < tree->count; current = index++) {
        for (; current != tree->situations[index].parent; current = tree->situations[current].parent)
            apply_changes(workshop, &holding, current, false);
        apply_changes(workshop, &holding, index, true);
        if (!keep_going(context))
            return false;
    }
    return true;
}

static inline double *triangle_row(const Block *block, size_t row) {
    return block->triangle + row * (row + 1) / 2;
}

// The diagonal is stored inverted. A pivot that rounding has ruined is put back, which leaves the trait out.
static bool decompose(Context *context, const Workshop *workshop, const uint32_t *traits) {
    const Block *block = workshop->block;
    for (size_t i = 0; i < block->size; i++) {
        double *row = triangle_row(block, i);
        for (size_t j = 0; j < i; j++) {
            const double *other = triangle_row(block, j);
            double entry = workshop->square[i * block->size + j] + workshop->square[j * block->size + i];
            row[j] = (entry - dot_product(row, other, j)) * other[j];
        }
        double whole = workshop->diagonal[traits[i]] + ridge(workshop, traits[i]);
        double pivot = whole - dot_product(row, row, i);
        row[i] = 1 / sqrt(pivot > 0.5 * ridge(workshop, traits[i]) ? pivot : whole);
        if (!keep_going(context))
            return false;
    }
    return true;
}

static bool update_block(Context *context, size_t index, void *data) {
    const Preconditioner *preconditioner = data;
    const TraitBasis *basis = &preconditioner->loss->basis;
    Block *block = &preconditioner->blocks.items[index];
    SCOPED(Workshop) workshop = {preconditioner, block};
    workshop.weights = ALLOCATE(context, preconditioner->loss->tree.count, double);
    workshop.diagonal = ALLOCATE(context, basis->traits.count, double);
    workshop.slots = indices_filled(context, basis->traits.count, NO_INDEX);
    if (context_failed(context))
        return false;
    weigh_situations(&workshop);
    SCOPED_MEMORY IndexVector chosen = {0};
    if (!choose_traits(context, &workshop, &chosen))
        return false;
    release(block->parameters);
    release(block->triangle);
    block->size = chosen.count;
    block->parameters = ALLOCATE(context, block->size, size_t);
    block->triangle = ALLOCATE(context, block->size * (block->size + 1) / 2, double);
    if (context_failed(context))
        return false;
    for (uint32_t slot = 0; slot < chosen.count; slot++) {
        workshop.slots[chosen.items[slot]] = slot;
        block->parameters[slot] = basis->traits.items[chosen.items[slot]].offset + block->event;
    }
    return chosen.count == 0 ||
           (fill_square(context, &workshop) && decompose(context, &workshop, chosen.items));
}

bool preconditioner_update(Context *context, Preconditioner *preconditioner, double penalty, double damping) {
    preconditioner->penalty = penalty;
    preconditioner->damping = damping;
    return parallel_for(context, preconditioner->blocks.count, update_block, preconditioner);
}

typedef struct {
    const Preconditioner *preconditioner;
    const double *input;
    double *output;
} Application;

static bool solve_block(Context *context, size_t index, void *data) {
    const Application *application = data;
    const Block *block = &application->preconditioner->blocks.items[index];
    SCOPED_MEMORY double *solution = ALLOCATE(context, block->size, double);
    if (solution == NULL)
        return false;
    for (size_t i = 0; i < block->size; i++) {
        const double *row = triangle_row(block, i);
        solution[i] = (application->input[block->parameters[i]] - dot_product(row, solution, i)) * row[i];
    }
    for (size_t i = block->size; i-- > 0;) {
        const double *row = triangle_row(block, i);
        double value = application->output[block->parameters[i]] = solution[i] * row[i];
        add_multiple(solution, -value, row, i);
    }
    return true;
}

static void center(const bool *is_free, double *values, size_t count) {
    double sum = 0;
    double free_count = 0;
    for (size_t i = 0; i < count; i++) {
        sum += values[i];
        free_count += is_free[i];
    }
    double mean = free_count > 0 ? sum / free_count : 0;
    for (size_t i = 0; i < count; i++)
        values[i] -= is_free[i] * mean;
}

bool preconditioner_apply(Context *context, const Preconditioner *preconditioner, const double *input,
                          double *output) {
    const TraitBasis *basis = &preconditioner->loss->basis;
    for (size_t i = 0; i < basis->size; i++)
        output[i] = input[i] * preconditioner->inverse_diagonal[i];
    if (!parallel_for(context, preconditioner->blocks.count, solve_block,
                      &(Application){preconditioner, input, output}))
        return false;
    for (size_t i = 0; i < basis->traits.count; i++) {
        const Trait *trait = &basis->traits.items[i];
        center(preconditioner->is_free + trait->offset, output + trait->offset, trait_width(trait));
    }
    return true;
}
