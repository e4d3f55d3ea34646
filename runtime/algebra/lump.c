#include "runtime/algebra/lump.h"

#include <stdlib.h>

#include "runtime/algebra/trim.h"
#include "runtime/algebra/weight_classes.h"
#include "runtime/model/rewrite.h"

enum { MOST_PASSES = 64 };

typedef struct {
    const Automaton *model;
    uint32_t *arc_colours; // By symbol and weight.
    uint32_t *classes, class_count;
    VECTOR(uint64_t) signature;
} Lumping;

DEFINE_CLEANUP(Lumping, lumping) {
    RELEASE_ALL(lumping->arc_colours, lumping->classes, lumping->signature.items);
}

static uint32_t *colours_of(Context *context, const Weights *weights, const uint32_t *tags, uint32_t count,
                            uint32_t *colour_count) {
    SCOPED_MEMORY Number *borrowed = ALLOCATE(context, count, Number);
    for (uint32_t i = 0; borrowed && i < count; i++)
        borrowed[i] = weights_get(weights, i);
    return borrowed ? weight_classes(context, borrowed, tags, count, colour_count) : NULL;
}

static int compare_parts(const void *left, const void *right) {
    uint64_t a = *(const uint64_t *)left;
    uint64_t b = *(const uint64_t *)right;
    return COMPARE(a, b);
}

// Numbers the state by its class, and the colours and classes of its arcs.
static uint32_t next_class(Context *context, Lumping *lumping, KeyTable *signatures, State state) {
    const Automaton *model = lumping->model;
    if (!vector_reserve(context, &lumping->signature, model->rows[state + 1] - model->rows[state] + 1))
        return NO_INDEX;
    uint64_t *parts = lumping->signature.items;
    size_t count = 0;
    FOR_EACH_ARC(arc, model, state)
        parts[count++] = (uint64_t)lumping->arc_colours[arc] << 32 | lumping->classes[model->targets[arc]];
    qsort(parts, count, sizeof *parts, compare_parts);
    parts[count++] = lumping->classes[state];
    return key_table_add(context, signatures, parts, count * sizeof *parts);
}

// Afterwards the classes are numbered in the order of their first states.
static bool refine(Context *context, Lumping *lumping) {
    SCOPED(KeyTable) signatures = {0};
    SCOPED_MEMORY uint32_t *classes = ALLOCATE(context, lumping->model->state_count, uint32_t);
    for (State state = 0; classes && state < lumping->model->state_count; state++) {
        classes[state] = next_class(context, lumping, &signatures, state);
        if (classes[state] == NO_INDEX || !keep_going(context))
            return false;
    }
    release(lumping->classes);
    lumping->classes = TAKE(classes);
    lumping->class_count = signatures.count;
    return lumping->classes != NULL;
}

// Positive and negative starts are summed apart, so that floats which cancel leave 0 and not their rounding.
static bool add_starts(Context *context, Builder *builder, const Lumping *lumping) {
    const Automaton *model = lumping->model;
    SCOPED_NUMBERS Number *sums = numbers_create(context, 2 * (size_t)lumping->class_count);
    for (uint32_t start = 0; sums && start < model->start_count; start++) {
        SCOPED_NUMBER Number size = number_abs(start_weight(model, start));
        bool is_negative = number_sign(start_weight(model, start)) < 0;
        number_increase(&sums[2 * (size_t)lumping->classes[model->starts[start]] + is_negative], size);
    }
    for (size_t state = 0; sums && state < lumping->class_count; state++) {
        SCOPED_NUMBER Number weight = number_subtract(sums[2 * state], sums[2 * state + 1]);
        if (!weights_agree(sums[2 * state], sums[2 * state + 1], WORD_TOLERANCE) &&
            !builder_add_start(context, builder, (State)state, weight))
            return false;
    }
    return sums != NULL;
}

static Automaton *merge_classes(Context *context, const Lumping *lumping) {
    const Automaton *model = lumping->model;
    SCOPED(Builder) builder = {.weights = weight_kind_of(&model->machine), .slack = model->slack};
    bool going = add_starts(context, &builder, lumping);
    for (State state = 0, merged = 0; going && state < model->state_count; state++) {
        if (lumping->classes[state] != merged)
            continue;
        going = builder_add_final(context, &builder, merged, final_weight(model, state));
        FOR_EACH_ARC(arc, model, state)
            going = going && builder_add_arc(context, &builder, merged, model->symbols[arc],
                                             lumping->classes[model->targets[arc]], arc_weight(model, arc));
        merged++;
    }
    SCOPED(Automaton) *lumped = going ? builder_finish(context, &builder, model->machine.alphabet) : NULL;
    return lumped ? automaton_trim(context, lumped) : NULL;
}

Automaton *automaton_lump(Context *context, const Automaton *model) {
    SCOPED(Automaton) *trimmed = automaton_trim(context, model);
    if (trimmed == NULL)
        return NULL;
    SCOPED(Lumping) lumping = {trimmed};
    uint32_t colour_count = 0;
    lumping.arc_colours =
        colours_of(context, &trimmed->weights, trimmed->symbols, trimmed->arc_count, &colour_count);
    lumping.classes =
        colours_of(context, &trimmed->final_weights, NULL, trimmed->state_count, &lumping.class_count);
    if (lumping.arc_colours == NULL || lumping.classes == NULL)
        return NULL;
    for (int pass = 0; pass < MOST_PASSES && lumping.class_count < trimmed->state_count; pass++) {
        uint32_t before = lumping.class_count;
        if (!refine(context, &lumping))
            return NULL;
        if (lumping.class_count == before)
            return merge_classes(context, &lumping);
    }
    return TAKE(trimmed);
}
