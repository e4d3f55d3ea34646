#include "runtime/learn/em/model.h"

#include "runtime/algebra/conversions.h"
#include "runtime/base/simd/kernel.h"

static void read_parameters(EmModel *model) {
    const Automaton *moves = model->moves;
    for (uint32_t arc = 0; arc < moves->arc_count && !is_abandoned(); arc++)
        model->parameters[arc] = weights_get_float(&moves->weights, arc);
    for (uint32_t start = 0; start < moves->start_count; start++)
        model->parameters[model->first_start + start] = weights_get_float(&moves->start_weights, start);
    for (State state = 0; state < moves->state_count; state++)
        model->parameters[model->first_stop + state] = number_to_float(final_weight(moves, state));
    for (uint32_t arc = 0; model->emissions && arc < model->emissions->arc_count && !is_abandoned(); arc++)
        model->parameters[model->first_emission + arc] = weights_get_float(&model->emissions->weights, arc);
}

static Weights weights_from(const EmModel *model, size_t first) {
    return (Weights){model->parameters + first, model->doubles + first};
}

static bool refresh_lattice(Context *context, EmModel *model, const bool *is_silent) {
    model->lattice = (Lattice){model->moves,
                               model->emissions,
                               weights_from(model, 0),
                               weights_from(model, model->first_start),
                               weights_from(model, model->first_stop),
                               weights_from(model, model->first_emission),
                               .fits_doubles = true,
                               .ends_anywhere = model->endless,
                               .is_endless = model->endless,
                               .silence = is_silent ? &model->silence : NULL};
    for (size_t index = 0; index < model->size; index++) {
        Number weight = model->parameters[index];
        model->doubles[index] = number_is_double(weight) ? weight.mantissa : 0;
        model->lattice.fits_doubles &= number_is_double(weight);
    }
    SCOPED(Silence) outdated __attribute__((unused)) = model->silence;
    model->silence = (Silence){0};
    return silence_find(context, model->moves, &model->lattice.arc_weights, is_silent, &model->silence) &&
           keep_going(context);
}

bool em_model_start(Context *context, EmModel *model, const Machine *start) {
    const Hmm *hmm = as_hmm(start);
    *model = (EmModel){
        .endless = start->is_endless, .is_hmmt = hmm && hmm->joint, .is_chain = hmm && hmm->is_chain};
    if (hmm && !hmm->joint) {
        model->moves = automaton_retain(hmm->transitions);
        model->emissions = automaton_retain(hmm->emissions);
    } else {
        model->moves = machine_expand(context, start);
    }
    if (model->moves == NULL)
        return false;
    model->first_start = model->moves->arc_count;
    model->first_stop = model->first_start + model->moves->start_count;
    model->first_emission = model->first_stop + model->moves->state_count;
    model->size = model->first_emission + (model->emissions ? model->emissions->arc_count : 0);
    model->parameters = ALLOCATE(context, model->size, Number);
    model->doubles = ALLOCATE(context, model->size, double);
    if (!model->parameters || !model->doubles)
        return false;
    read_parameters(model);
    return keep_going(context) && refresh_lattice(context, model, hmm ? hmm->silence.is_silent : NULL);
}

void em_model_clear(EmModel *model) {
    automaton_release(model->moves);
    automaton_release(model->emissions);
    RELEASE_ALL(model->parameters, model->doubles);
    silence_clear(&model->silence);
    *model = (EmModel){0};
}

// The row is the parameters `begin` to `end` - 1, and `stop` unless it is SIZE_MAX.
static void maximize_row(EmModel *model, const double *counts, double least, size_t begin, size_t end,
                         size_t stop) {
    double stops = stop != SIZE_MAX && counts[stop] >= least ? counts[stop] : 0;
    double total = stops;
    for (size_t index = begin; index < end; index++)
        total += counts[index] >= least ? counts[index] : 0;
    if (total == 0)
        return;
    for (size_t index = begin; index < end; index++)
        model->parameters[index] = number_float(counts[index] >= least ? counts[index] / total : 0);
    if (stop != SIZE_MAX)
        model->parameters[stop] = number_float(stops / total);
}

double em_model_adjust_counts(const EmModel *model, double *counts, unsigned frozen, double pseudo_count) {
    double log_prior = 0;
    for (size_t index = 0; (frozen != 0 || pseudo_count > 0) && index < model->size; index++) {
        bool is_start = index >= model->first_start && index < model->first_stop;
        if (frozen & (is_start ? EM_START : index < model->first_emission ? EM_TRANSITIONS : EM_EMISSIONS)) {
            counts[index] = 0;
        } else if (pseudo_count > 0 && !number_is_zero(model->parameters[index])) {
            counts[index] += pseudo_count;
            log_prior += pseudo_count * number_log(model->parameters[index]);
        }
    }
    return log_prior;
}

bool em_model_maximize(Context *context, EmModel *model, const double *counts, double least) {
    maximize_row(model, counts, least, model->first_start, model->first_stop, SIZE_MAX);
    for (State state = 0; state < model->moves->state_count && !is_abandoned(); state++) {
        const uint32_t *rows = model->moves->rows + state;
        maximize_row(model, counts, least, rows[0], rows[1], model->first_stop + state);
        if (model->emissions == NULL)
            continue;
        rows = model->emissions->rows + state;
        maximize_row(model, counts, least, model->first_emission + rows[0], model->first_emission + rows[1],
                     SIZE_MAX);
    }
    return keep_going(context) && refresh_lattice(context, model, model->silence.is_silent);
}

static bool add_arcs(Context *context, Builder *builder, const Automaton *shape, const Number *weights) {
    builder->state_count = shape->state_count;
    for (State state = 0; state < shape->state_count; state++)
        FOR_EACH_ARC(arc, shape, state) {
            if (!builder_add_arc(context, builder, state, shape->symbols[arc], shape->targets[arc],
                                 weights[arc]))
                return false;
        }
    return true;
}

static bool add_moves(Context *context, Builder *builder, const EmModel *model) {
    const Automaton *moves = model->moves;
    builder->state_names = names_retain(moves->state_names);
    for (uint32_t start = 0; start < moves->start_count; start++)
        if (!builder_add_start(context, builder, moves->starts[start],
                               model->parameters[model->first_start + start]))
            return false;
    for (State state = 0; state < moves->state_count; state++)
        if (!builder_add_final(context, builder, state, model->parameters[model->first_stop + state]))
            return false;
    return add_arcs(context, builder, moves, model->parameters);
}

Machine *em_model_machine(Context *context, const EmModel *model) {
    SCOPED(Builder) moves = {.weights = WEIGHTS_FLOAT};
    if (!add_moves(context, &moves, model))
        return NULL;
    if (model->emissions) {
        SCOPED(Builder) emissions = {.weights = WEIGHTS_FLOAT};
        if (!model->is_chain &&
            !add_arcs(context, &emissions, model->emissions, model->parameters + model->first_emission))
            return NULL;
        return AS_MACHINE(
            hmm_finish(context, &moves, &emissions, model->emissions->machine.alphabet,
                       (HmmOptions){.is_chain = model->is_chain, .is_silent = model->silence.is_silent}));
    }
    SCOPED(Machine) *pfa = AS_MACHINE(builder_finish(context, &moves, model->moves->machine.alphabet));
    return pfa && model->is_hmmt ? hmm_from_machine(context, pfa, true) : TAKE(pfa);
}
