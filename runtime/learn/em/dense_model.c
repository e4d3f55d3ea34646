#include "runtime/learn/em/dense_model.h"

#include "runtime/learn/kernel.h"

enum { MOST_MATRIX_CELLS = 1 << 25 };

static size_t matrix_count(const EmModel *model) {
    return model->emissions ? 1 : machine_symbol_count(&model->moves->machine);
}

static size_t emission_rows(const EmModel *model) {
    return model->emissions ? machine_symbol_count(&model->emissions->machine) : 0;
}

bool dense_is_better(const EmModel *model) {
    double states = model->moves->state_count;
    double cells = states * states * (double)matrix_count(model);
    if (model->moves->machine.is_deterministic && states > 16)
        return false;
    return cells + states * (double)emission_rows(model) <=
           fmin(100.0 * (double)model->size, MOST_MATRIX_CELLS);
}

// Raising a parameter errs by no more than dropping a forward weight does.
static double parameter(const EmModel *model, size_t index) {
    Number weight = model->parameters[index];
    return number_is_zero(weight) ? 0 : fmax(number_to_double(weight), DENSE_TINY);
}

static void fill_state(DenseModel *dense, State state) {
    const EmModel *model = dense->model;
    FOR_EACH_ARC(arc, model->moves, state) {
        Symbol symbol = model->moves->symbols[arc];
        State other = model->moves->targets[arc];
        double weight = parameter(model, arc);
        dense->forward[dense_cell(dense, symbol, state, other)] = weight;
        dense->backward[dense_cell(dense, symbol, other, state)] = weight;
        dense->row_sums[symbol * dense->width + state] += weight;
    }
    dense->end[state] = model->endless ? 1 : parameter(model, model->first_stop + state);
    if (model->emissions == NULL)
        return;
    FOR_EACH_ARC(arc, model->emissions, state) {
        dense->emissions[model->emissions->symbols[arc] * dense->width + state] =
            parameter(model, model->first_emission + arc);
    }
}

bool dense_model_make(Context *context, DenseModel *dense, const EmModel *model) {
    size_t width = padded_to(model->moves->state_count, LANES);
    *dense = (DenseModel){model, width, matrix_count(model), emission_rows(model)};
    dense->products = row_products_for_this_processor();
    dense->forward = ALLOCATE_ALIGNED(context, dense->matrices * width * width, double);
    dense->backward = ALLOCATE_ALIGNED(context, dense->matrices * width * width, double);
    dense->row_sums = ALLOCATE_ALIGNED(context, dense->matrices * width, double);
    dense->emissions = ALLOCATE_ALIGNED(context, dense->emission_rows * width, double);
    dense->start = ALLOCATE_ALIGNED(context, width, double);
    dense->end = ALLOCATE_ALIGNED(context, width, double);
    if (context_failed(context))
        return false;
    for (State state = 0; state < model->moves->state_count && keep_going(context); state++)
        fill_state(dense, state);
    for (uint32_t start = 0; start < model->moves->start_count; start++)
        dense->start[model->moves->starts[start]] = parameter(model, model->first_start + start);
    return !context_failed(context);
}

void dense_model_clear(DenseModel *dense) {
    release_aligned(dense->forward);
    release_aligned(dense->backward);
    release_aligned(dense->row_sums);
    release_aligned(dense->emissions);
    release_aligned(dense->start);
    release_aligned(dense->end);
    *dense = (DenseModel){0};
}
