#include "runtime/learn/classes/learner.h"

#include "runtime/algebra/liveness.h"
#include "runtime/infer/weigh.h"
#include "runtime/learn/classes/counting.h"
#include "runtime/learn/classes/structure_machine.h"
#include "runtime/learn/fit/fit.h"
#include "runtime/learn/fit/penalty_search.h"
#include "runtime/learn/learner.h"
#include "runtime/model/observer.h"

static bool is_penalised(const ClassOptions *options) {
    return options->penalty > 0 || options->chooses_penalty;
}

static bool leaves_no_zeros(const ClassOptions *options) {
    return is_penalised(options) || !number_is_zero(options->smoothing);
}

bool check_class_options(Context *context, const ClassOptions *options) {
    bool smoothed = !number_is_zero(options->smoothing);
    if (number_sign(options->smoothing) < 0 || !number_is_finite(options->smoothing))
        return fail(context, "smoothing must be a finite number, 0 or more");
    if (options->penalty < 0 || options->penalty > 1e100)
        return fail(context, "a penalty must be a number from 0 to 1e100, or \"auto\"");
    if (options->boolean && (smoothed || is_penalised(options) || options->method != METHOD_LIKELIHOOD)) {
        fail(context, "boolean: true learns a language, which has no weights to smooth, penalise or count");
        return hint(context, "leave out smoothing:, penalty: and method:");
    }
    if (is_penalised(options) && options->method != METHOD_LIKELIHOOD) {
        fail(context, "a penalty belongs to the likelihood, and this method only counts");
        return hint(context, "use smoothing: with it, or leave method: out");
    }
    if (is_penalised(options) && smoothed) {
        fail(context, "smoothing: and penalty: are two ways to do one thing");
        return hint(context, "give only one of them");
    }
    return true;
}

static Machine *count(Context *context, Structure *structure, const ClassOptions *options) {
    static const char *const names[] = {"mle", "frequency", "heinz-rogers"};
    LearningOutcome outcome = {options->boolean ? "boolean" : names[options->method]};
    SCOPED(Machine) *machine = count_factors(context, structure, options);
    const Sample *words = structure->words;
    double loglik = 0;
    if (machine && words->ends_in_stop && !options->boolean) {
        Context silent = context_silent(context, context->random);
        SCOPED_MEMORY double *steps = weigh_steps(&silent, machine, words);
        if (steps == NULL) {
            context_adopt_error(context, &silent);
            return NULL;
        }
        for (size_t row = 0; row < words->count; row++)
            loglik += number_to_double(sample_weight(words, row)) *
                      steps[words->starts[row] + row + sample_steps(words, row).last];
        outcome.loglik = &loglik;
    }
    return machine && finish_learning(context, machine, words, &outcome) ? TAKE(machine) : NULL;
}

static void add_text(Text *list, const char *text) {
    text_append(list, text);
    text_append_char(list, '\0');
}

// The tier, and what `constraints` needs: each factor's term and feature, and the symbols' values for that.
static bool report_structure(Context *context, const Structure *structure, Report *report) {
    SCOPED(Text) tier = {0};
    SCOPED(Text) terms = {0};
    SCOPED(Text) features = {0};
    SCOPED(Text) values = {0};
    for (Symbol symbol = 0; structure->found_tier && symbol < names_count(structure->found_tier); symbol++)
        add_text(&tier, names_text(structure->found_tier, symbol));
    for (size_t i = 0; i < structure->factors.count; i++) {
        const Factor *factor = &structure->factors.items[i];
        const View *view = factor->view;
        class_append_term(&terms, factor->term);
        add_text(&terms, "");
        add_text(&features, view->feature ? view->feature : "");
        bool is_new = view->feature && (i == 0 || factor[-1].view != view);
        for (Symbol symbol = 0; is_new && symbol < names_count(structure->alphabet); symbol++)
            add_text(&values, names_text(view->values, view->value_of[symbol]));
    }
    return (!structure->found_tier || report_set_texts(context, report, "tier", &tier)) &&
           (structure->words->ends_in_stop ||
            report_set_sample(context, report, "_sample", structure->words)) &&
           report_set_texts(context, report, "_terms", &terms) &&
           report_set_texts(context, report, "_features", &features) &&
           report_set_texts(context, report, "_values", &values);
}

static Machine *fit(Context *context, Structure *structure, double penalty) {
    SCOPED(ProductFit) *fit = fit_create(context, structure, penalty > 0);
    FitResult result = {0};
    if (fit == NULL)
        return NULL;
    fit_note_if_slow(context, fit);
    if (!fit_run(context, fit, penalty, FIT_TOLERANCE, &result))
        return NULL;
    LearningOutcome outcome = {
        "mle",         result.stopped, result.history.count - 1, result.history.items, result.history.count,
        &result.loglik};
    SCOPED(Machine) *model = fit_machine(context, fit);
    if (model == NULL || !finish_learning(context, model, structure->words, &outcome) ||
        !report_set_number(context, &model->report, "residual", number_float(result.residual)) ||
        !report_set_number(context, &model->report, "penalty", number_float(penalty)))
        return NULL;
    if (result.residual > FIT_TOLERANCE)
        warn(context,
             "the fit stopped short of the maximum, with a residual of %.2g; a%s penalty: makes it easier",
             result.residual, penalty > 0 ? " larger" : "");
    return TAKE(model);
}

Machine *learn_class(Context *context, const Sample *sample, const ModelClass *model_class,
                     const ClassOptions *options) {
    if (!check_class_options(context, options))
        return NULL;
    bool fits = !options->boolean && options->method == METHOD_LIKELIHOOD &&
                (is_penalised(options) || !class_is_one_dfa(model_class));
    if (fits && !number_is_zero(options->smoothing)) {
        fail(context,
             "smoothing: adds to counts, and the maximum likelihood of a product is not found by counting");
        hint(context,
             "use penalty: 1 or penalty: \"auto\"; or method: \"frequency\", which counts each factor");
        return NULL;
    }
    FactorChoice choice =
        is_penalised(options) || options->method == METHOD_FREQUENCY ? ALL_FACTORS : OCCURRING_FACTORS;
    SCOPED(Structure) structure = {0};
    double penalty = options->penalty;
    if (!structure_trace(context, model_class, sample, choice, &structure) ||
        (leaves_no_zeros(options) && !structure_check_smoothed_size(context, &structure)) ||
        (options->chooses_penalty && !choose_penalty(context, model_class, structure.words, &penalty)))
        return NULL;
    class_check_tiers(context, model_class, structure.alphabet);
    SCOPED(Machine) *machine = fits ? fit(context, &structure, penalty) : count(context, &structure, options);
    SCOPED(Text) name = {0};
    class_append(&name, model_class);
    // Smoothing and penalties weigh every arc of the user's DFAs, also where together they lead nowhere.
    Liveness liveness = NEVER_STUCK;
    if (machine == NULL || !text_check(context, &name) ||
        !report_set_text(context, &machine->report, "class", "%s", name.bytes) ||
        !report_structure(context, &structure, &machine->report) ||
        (leaves_no_zeros(options) && machine->key_width > 1 && !find_liveness(context, machine, &liveness)))
        return NULL;
    if (liveness == GETS_STUCK)
        warn(context,
             "together the DFAs allow prefixes that no word completes, so the model's mass is below 1; "
             "join them with & instead of *, or use normalize(M)");
    bool observed =
        sample->ends_in_stop ? true
        : fits               ? OBSERVE(context, fitted, structure.words, machine)
               : OBSERVE(context, counted, model_class, structure.words, options->smoothing, machine);
    return observed ? TAKE(machine) : NULL;
}
