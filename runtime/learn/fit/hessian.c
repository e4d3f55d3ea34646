#include "runtime/learn/fit/hessian.h"

#include <string.h>

#include "runtime/base/parallel.h"
#include "runtime/learn/fit/cholesky.h"
#include "runtime/learn/fit/index_set.h"

// Where a feature's events lie among the columns of the Hessian and those of a covariance, each padded to
// whole vectors.
typedef struct {
    size_t column, event_column, padded_width;
} FeatureColumns;

typedef struct {
    const Loss *loss;
    FeatureColumns *columns;
    size_t column_count, event_column_count;
    double *indicators; // For each symbol and stopping, a 1 at the event that it is in each view.
    double *halves;     // A row for each parameter. The Hessian is this plus its transpose.
} Layout;

DEFINE_CLEANUP(Layout, layout) {
    release(layout->columns);
    release_aligned(layout->indicators);
    release_aligned(layout->halves);
}

static size_t padded_width(const View *view) {
    return padded_to((size_t)view_stop(view) + 1, LANES);
}

static size_t first_event_column(const FeatureBasis *basis, const View *view) {
    size_t column = 0;
    for (const View **earlier = basis->views.items; *earlier != view; earlier++)
        column += padded_width(*earlier);
    return column;
}

static bool lay_out(Context *context, Layout *layout) {
    const FeatureBasis *basis = &layout->loss->basis;
    layout->columns = ALLOCATE(context, basis->features.count, FeatureColumns);
    for (size_t i = 0; layout->columns && i < basis->features.count; i++) {
        const View *view = basis->features.items[i].view;
        layout->columns[i] =
            (FeatureColumns){layout->column_count, first_event_column(basis, view), padded_width(view)};
        layout->column_count += padded_width(view);
    }
    for (size_t i = 0; i < basis->views.count; i++)
        layout->event_column_count += padded_width(basis->views.items[i]);
    Symbol stop = names_count(basis->structure->alphabet);
    layout->indicators =
        ALLOCATE_ALIGNED(context, size_product(((size_t)stop + 1), layout->event_column_count), double);
    layout->halves = ALLOCATE_ALIGNED(context, size_product(basis->size, layout->column_count), double);
    if (context_failed(context))
        return false;
    for (size_t i = 0; i < basis->views.count; i++) {
        double *columns = layout->indicators + first_event_column(basis, basis->views.items[i]);
        for (Symbol symbol = 0; symbol <= stop; symbol++)
            columns[symbol * layout->event_column_count + view_event(basis->views.items[i], symbol, stop)] =
                1;
    }
    return true;
}

// One task: the rows of the features of one view.
typedef struct {
    const Layout *layout;
    const View *view;
    size_t width; // The view's events.
    IndexSet active;
    // For each context on the way from the root, the covariance of the view's events with all events,
    // summed over what has been seen of its subtree.
    double *covariances;
    double *means;
} Band;

KERNEL_PART double *covariance_at(const Band *band, size_t depth) {
    return band->covariances + depth * band->width * band->layout->event_column_count;
}

KERNEL_PART void add_lanes(double *sum, double factor, const double *term, size_t count) {
    for (size_t i = 0; i < count; i += LANES)
        LANES_AT(sum + i) += factor * LANES_AT(term + i);
}

KERNEL_PART void find_covariance(const Band *band, uint32_t index) {
    const Loss *loss = band->layout->loss;
    const ContextNode *node = &loss->tree.nodes[index];
    const double *probabilities = loss->probabilities + index * loss->stride;
    size_t columns = band->layout->event_column_count;
    double *covariance = memset(covariance_at(band, node->depth), 0, band->width * columns * sizeof(double));
    Symbol stop = names_count(loss->basis.structure->alphabet);
    for (Symbol symbol = 0; symbol <= stop; symbol++)
        add_lanes(covariance + view_event(band->view, symbol, stop) * columns,
                  node->weight * probabilities[symbol], band->layout->indicators + symbol * columns, columns);
    memset(band->means, 0, columns * sizeof(double));
    for (size_t event = 0; event < band->width; event++)
        add_lanes(band->means, 1, covariance + event * columns, columns);
    const double *own_means = band->means + first_event_column(&loss->basis, band->view);
    for (size_t event = 0; event < band->width; event++)
        add_lanes(covariance + event * columns, -own_means[event] / node->weight, band->means, columns);
}

KERNEL_PART void add_pair(const Band *band, double *rows, uint32_t other, double factor,
                          const double *covariance) {
    const Layout *layout = band->layout;
    FeatureColumns columns = layout->columns[other];
    for (size_t event = 0; event < band->width; event++)
        add_lanes(rows + event * layout->column_count + columns.column, factor,
                  covariance + event * layout->event_column_count + columns.event_column,
                  columns.padded_width);
}

// A feature that comes or goes does so for the whole subtree, beside itself and every other that holds just
// then.
KERNEL_PART void add_change(const Band *band, uint32_t feature, double sign, const double *covariance) {
    const Feature *changed = &band->layout->loss->basis.features.items[feature];
    if (changed->view != band->view)
        return;
    double *rows = band->layout->halves + changed->offset * band->layout->column_count;
    add_pair(band, rows, feature, sign / 2, covariance);
    for (uint32_t i = 0; i < band->active.count; i++)
        add_pair(band, rows, band->active.members[i], sign, covariance);
}

// Undoes the changes, now that the subtree is summed. Gives the parent.
KERNEL_PART uint32_t leave(Band *band, uint32_t index) {
    const ContextTree *tree = &band->layout->loss->tree;
    const ContextNode *node = &tree->nodes[index];
    const double *covariance = covariance_at(band, node->depth);
    for (uint32_t change = node->gained; change < node->lost; change++) {
        index_set_remove(&band->active, tree->changes[change]);
        add_change(band, tree->changes[change], 1, covariance);
    }
    for (uint32_t change = node->lost; change < node[1].gained; change++) {
        add_change(band, tree->changes[change], -1, covariance);
        index_set_add(&band->active, tree->changes[change]);
    }
    if (node->depth > 0)
        add_lanes(covariance_at(band, node->depth - 1), 1, covariance,
                  band->width * band->layout->event_column_count);
    return node->parent;
}

VECTORISED static void walk_tree(Band *band) {
    const ContextTree *tree = &band->layout->loss->tree;
    uint32_t current = NO_INDEX;
    for (uint32_t next = 0; (next < tree->count || current != NO_INDEX) && !is_abandoned();) {
        if (next == tree->count || tree->nodes[next].parent != current) {
            current = leave(band, current);
            continue;
        }
        for (uint32_t change = tree->nodes[next].gained; change < tree->nodes[next + 1].gained; change++)
            index_set_toggle(&band->active, tree->changes[change]);
        find_covariance(band, current = next++);
    }
}

DEFINE_CLEANUP(Band, band) {
    release(band->active.members);
    release_aligned(band->covariances);
    release_aligned(band->means);
}

static bool fill_band(Context *context, size_t index, void *data) {
    const Layout *layout = data;
    const Loss *loss = layout->loss;
    const View *view = loss->basis.views.items[index];
    SCOPED(Band) band = {layout, view, (size_t)view_stop(view) + 1};
    band.covariances = ALLOCATE_ALIGNED(
        context, size_product(loss->tree.height * band.width, layout->event_column_count), double);
    band.means = ALLOCATE_ALIGNED(context, layout->event_column_count, double);
    if (context_failed(context) || !index_set_create(context, &band.active, loss->basis.features.count))
        return false;
    walk_tree(&band);
    return keep_going(context);
}

double *hessian_triangle(Context *context, const Loss *loss) {
    SCOPED(Layout) layout = {loss};
    if (!lay_out(context, &layout) || !parallel_for(context, loss->basis.views.count, fill_band, &layout))
        return NULL;
    double *triangle = ALLOCATE(context, triangle_start(loss->basis.size), double);
    for (size_t row = 0; triangle && row < loss->basis.size; row++)
        for (size_t i = 0; i < loss->basis.features.count; i++) {
            const Feature *feature = &loss->basis.features.items[i];
            const double *halves = layout.halves + row * layout.column_count + layout.columns[i].column;
            for (size_t event = 0; event < feature_width(feature); event++) {
                size_t column = feature->offset + event;
                triangle[row > column ? triangle_start(row) + column : triangle_start(column) + row] +=
                    (row == column ? 2 : 1) * halves[event];
            }
        }
    return triangle;
}
