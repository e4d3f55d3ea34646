#include "runtime/learn/fit/fit.h"

#include <string.h>

#include "runtime/base/simd/lanes.h"
#include "runtime/infer/generate.h"
#include "runtime/infer/score.h"
#include "runtime/learn/classes/learner.h"
#include "runtime/learn/fit/cholesky.h"
#include "runtime/learn/fit/hessian.h"
#include "runtime/model/sample_builder.h"
#include "tests/unit/machines.h"

enum { SYMBOLS = 4, EVENTS = SYMBOLS + 1, CLASS_COUNT = 7, FEATURAL = 5 };

static ModelClass *product_of(Context *context, ClassTerm first, ClassTerm second) {
    SCOPED(ModelClass) *a = class_of_term(context, first);
    SCOPED(ModelClass) *b = class_of_term(context, second);
    return a && b ? class_product(context, a, b) : NULL;
}

// The feature 0 parts a and b from c and d, and the feature 1 parts a and c from b and from d.
static ModelClass *featural_class(Context *context) {
    SCOPED(Names) *segments = letters(context, SYMBOLS);
    SCOPED(Names) *features = names_numbered(context, 2);
    SCOPED(FeatureTable) *table = feature_table_create(context, segments, features);
    const char *values[2][SYMBOLS] = {{"+", "+", "-", "-"}, {"+", "-", "+", "0"}};
    for (uint32_t feature = 0; feature < 2; feature++)
        for (Symbol segment = 0; segment < SYMBOLS; segment++)
            feature_table_set(context, table, segment, feature, values[feature][segment]);
    SCOPED(ModelClass) *base = product_of(context, (ClassTerm){TERM_SL, 2}, (ClassTerm){TERM_SP, 2});
    return class_featural(context, base, table);
}

static ModelClass *nth_class(Context *context, size_t number) {
    SCOPED(Automaton) *parity =
        automaton_from(context, WEIGHTS_NONE, SYMBOLS,
                       "start 0; 0 a 1; 1 a 0; 0 b 0; 1 b 1; 0 c 0; 1 c 1; 0 d 0; 1 d 0; final 0; final 1");
    switch (number) {
    case 0: return class_of_term(context, (ClassTerm){TERM_SP, 2});
    case 1: return class_of_term(context, (ClassTerm){TERM_SP, 3});
    case 2: return product_of(context, (ClassTerm){TERM_SL, 2}, (ClassTerm){TERM_SP, 2});
    case 3: return product_of(context, (ClassTerm){TERM_DFA, .dfa = parity}, (ClassTerm){TERM_PT, 2});
    case 4: return class_of_term(context, (ClassTerm){TERM_SLP, 2, 2});
    case FEATURAL: return featural_class(context);
    default: return product_of(context, (ClassTerm){TERM_SL, 3}, (ClassTerm){TERM_SL, 2});
    }
}

static Sample *some_words(Context *context, size_t count) {
    SCOPED(Automaton) *source =
        automaton_from(context, WEIGHTS_EXACT, SYMBOLS,
                       "start 0; 0 a 1 2/5; 0 b 0 1/5; 0 c 0 1/5; 0 d 1 1/10; final 0 1/10;"
                       "1 a 0 1/10; 1 b 0 3/10; 1 c 1 1/5; 1 d 1 1/20; final 1 7/20");
    return generate(context, &source->machine, count, ANY_LENGTH, random_bits(&context->random));
}

static void check_derivatives(Context *context, Loss *loss) {
    const double step = 1e-5;
    size_t size = loss->basis.size;
    SCOPED_MEMORY double *memory = ALLOCATE(context, 6 * size, double);
    double *point = memory;
    double *direction = point + size;
    double *gradient = direction + size;
    double *curvature = gradient + size;
    double *above = curvature + size;
    double *below = above + size;
    for (size_t i = 0; i < 2 * size; i++)
        memory[i] = random_uniform(&context->random) - 0.5;
    double value = 0;
    double higher = 0;
    double lower = 0;
    REQUIRE(loss_evaluate(context, loss, point, &value, gradient) &&
            loss_hessian_product(context, loss, direction, curvature));
    add_multiple(point, step, direction, size);
    REQUIRE(loss_evaluate(context, loss, point, &higher, above));
    add_multiple(point, -2 * step, direction, size);
    REQUIRE(loss_evaluate(context, loss, point, &lower, below));
    CHECK_CLOSE(dot_product(gradient, direction, size), (higher - lower) / (2 * step), 1e-6);
    for (size_t i = 0; i < size; i++)
        CHECK(fabs(curvature[i] - (above[i] - below[i]) / (2 * step)) < 1e-5);
}

TEST(gradient_and_curvature_agree_with_differences) {
    FOR_EACH_SEED(seed, 2 * CLASS_COUNT) {
        SCOPED(Sample) *sample = some_words(context, 40);
        SCOPED(ModelClass) *model_class = nth_class(context, seed / 2);
        SCOPED(Structure) structure = {0};
        SCOPED(Loss) loss = {0};
        REQUIRE(structure_trace(context, model_class, sample, ALL_FACTORS, &structure));
        REQUIRE(loss_create(context, &structure, seed % 2, &loss));
        check_derivatives(context, &loss);
    }
}

TEST(the_whole_hessian_is_the_curvature_along_each_parameter) {
    FOR_EACH_SEED(seed, CLASS_COUNT) {
        SCOPED(Sample) *sample = some_words(context, 40);
        SCOPED(ModelClass) *model_class = nth_class(context, seed - 1);
        SCOPED(Structure) structure = {0};
        SCOPED(Loss) loss = {0};
        REQUIRE(structure_trace(context, model_class, sample, ALL_FACTORS, &structure));
        REQUIRE(loss_create(context, &structure, seed % 2, &loss));
        size_t size = loss.basis.size;
        SCOPED_MEMORY double *point = ALLOCATE(context, size, double);
        SCOPED_MEMORY double *product = ALLOCATE(context, size, double);
        for (size_t i = 0; i < size; i++)
            point[i] = random_uniform(&context->random) - 0.5;
        REQUIRE(loss_evaluate(context, &loss, point, &(double){0}, product));
        SCOPED_MEMORY double *triangle = hessian_triangle(context, &loss);
        REQUIRE(triangle != NULL);
        double worst = 0;
        for (size_t row = 0; row < size; row++) {
            memset(point, 0, size * sizeof *point);
            point[row] = 1;
            REQUIRE(loss_hessian_product(context, &loss, point, product));
            for (size_t column = 0; column <= row; column++)
                worst = fmax(worst, fabs(product[column] - triangle[triangle_start(row) + column]));
        }
        CHECK(worst < 1e-11);
    }
}

static double weight_of(const Automaton *factor, State state, size_t event) {
    if (event == SYMBOLS)
        return number_to_double(final_weight(factor, state));
    uint32_t arc = automaton_find_arc(factor, state, (Symbol)event);
    return arc == NO_INDEX ? 0 : number_to_double(arc_weight(factor, arc));
}

// For each state of one factor: what the sample does less what the model predicts, and last the visits.
static double *find_excess(Context *context, const Machine *model, const Automaton *factor,
                           const Sample *sample) {
    double *excess = ALLOCATE(context, (size_t)factor->state_count * (EVENTS + 1), double);
    for (size_t row = 0; row < sample->count; row++) {
        Word word = sample_word(sample, row);
        State state = factor->starts[0];
        for (size_t i = 0; i <= word.length; i++) {
            SCOPED_NUMBERS Number *probabilities = predict(context, model, (Word){word.symbols, i});
            double *own = excess + (size_t)state * (EVENTS + 1);
            for (size_t event = 0; event < EVENTS; event++)
                own[event] -= number_to_double(probabilities[event]);
            own[i < word.length ? word.symbols[i] : SYMBOLS]++;
            own[EVENTS]++;
            if (i < word.length)
                state = factor->targets[automaton_find_arc(factor, state, word.symbols[i])];
        }
    }
    return excess;
}

// Events in one group share a parameter. At the optimum a state's log-parameters sum to 0.
static double residual_of_state(const Automaton *factor, State state, const double *excess,
                                const char *groups, double penalty) {
    double logarithms[EVENTS] = {0};
    double sums[EVENTS] = {0};
    size_t count = (size_t)(groups[SYMBOLS] - '0') + 1;
    for (size_t event = 0; event < EVENTS; event++) {
        logarithms[groups[event] - '0'] = penalty > 0 ? log(weight_of(factor, state, event)) : 0;
        sums[groups[event] - '0'] += excess[event];
    }
    double mean = 0;
    for (size_t group = 0; group < count; group++)
        mean += logarithms[group] / (double)count;
    double residual = 0;
    for (size_t group = 0; group < count; group++)
        residual = fmax(residual,
                        fabs(sums[group] - penalty * (logarithms[group] - mean)) / fmax(excess[EVENTS], 1));
    return residual;
}

static double plain_residual(Context *context, const Machine *model, const Sample *sample, bool is_featural,
                             double penalty) {
    const Factored *product = as_factored(model);
    double residual = 0;
    for (uint32_t i = 0; i < product->factor_count; i++) {
        const Automaton *factor = product->factors[i];
        const char *feature = i < 4 ? "00112" : "01023";
        SCOPED_MEMORY double *excess = find_excess(context, model, factor, sample);
        for (State state = 0; state < factor->state_count; state++)
            residual = fmax(residual, residual_of_state(factor, state, excess + (size_t)state * (EVENTS + 1),
                                                        is_featural ? feature : "01234", penalty));
    }
    return residual;
}

static double reported(const Machine *model, const char *key) {
    return number_to_double(report_find(&model->report, key)->number);
}

// The loss is convex, so a point where its gradient vanishes is the optimum.
TEST(the_fit_meets_the_conditions_of_the_optimum) {
    FOR_EACH_SEED(seed, 2 * CLASS_COUNT) {
        size_t number = seed % CLASS_COUNT;
        double penalty = seed > CLASS_COUNT ? 0.3 : 0;
        SCOPED(Sample) *sample = some_words(context, number == FEATURAL ? 60 : 25);
        SCOPED(ModelClass) *model_class = nth_class(context, number);
        SCOPED(Machine) *model =
            learn_class(context, sample, model_class, &(ClassOptions){.penalty = penalty});
        REQUIRE(model != NULL);
        double residual = plain_residual(context, model, sample, number == FEATURAL, penalty);
        CHECK(residual <= FIT_TOLERANCE);
        CHECK(fabs(residual - reported(model, "residual")) < 1e-10);
        double loglik = 0;
        REQUIRE(log_likelihood(context, model, sample, &loglik));
        CHECK_CLOSE(reported(model, "loglik"), loglik, 1e-10);
    }
}

TEST(a_factor_that_another_refines_adds_nothing) {
    SCOPED(Sample) *sample = some_words(context, 300);
    SCOPED(ModelClass) *both = product_of(context, (ClassTerm){TERM_SL, 3}, (ClassTerm){TERM_SL, 2});
    SCOPED(ModelClass) *finer = class_of_term(context, (ClassTerm){TERM_SL, 3});
    SCOPED(Machine) *fitted = learn_class(context, sample, both, &(ClassOptions){0});
    SCOPED(Machine) *counted = learn_class(context, sample, finer, &(ClassOptions){0});
    REQUIRE(fitted && counted && counted->is_exact);
    CHECK_CLOSE(reported(fitted, "loglik"), reported(counted, "loglik"), 1e-9);
}

static double distance_on_short_words(Context *context, const Machine *a, const Machine *b) {
    SCOPED(Sample) *words = all_words(context, SYMBOLS, 4);
    SCOPED_MEMORY double *first = log_probabilities(context, a, words);
    SCOPED_MEMORY double *second = log_probabilities(context, b, words);
    double distance = 0;
    for (size_t row = 0; row < words->count; row++)
        distance += fabs(exp(first[row]) - exp(second[row]));
    return distance;
}

TEST(a_target_of_the_class_is_recovered_as_the_sample_grows) {
    FOR_EACH_SEED(seed, CLASS_COUNT) {
        SCOPED(ModelClass) *model_class = nth_class(context, seed - 1);
        SCOPED(Sample) *seeds = some_words(context, 30);
        SCOPED(Machine) *target = learn_class(context, seeds, model_class, &(ClassOptions){.penalty = 2});
        REQUIRE(target != NULL);
        double distances[2];
        for (size_t i = 0; i < 2; i++) {
            SCOPED(Sample) *sample = generate(context, target, i == 0 ? 50 : 2500, ANY_LENGTH, seed);
            SCOPED(Machine) *model =
                learn_class(context, sample, model_class, &(ClassOptions){.penalty = 0.5});
            REQUIRE(model != NULL);
            distances[i] = distance_on_short_words(context, target, model);
        }
        CHECK(distances[1] < distances[0] / 2.5 && distances[1] < 0.15);
    }
}

// Enough of them for a sweep to be cut into parts.
static Sample *many_long_words(Context *context) {
    SCOPED(Names) *alphabet = letters(context, 20);
    SCOPED(SampleBuilder) builder = {.declared = alphabet};
    for (size_t row = 0; row < 1000; row++) {
        Symbol symbols[10];
        for (size_t i = 0; i < COUNT_OF(symbols); i++)
            symbols[i] = (Symbol)random_below(&context->random, names_count(alphabet));
        if (!sample_builder_add_row(context, &builder, (Word){symbols, COUNT_OF(symbols)}, number_integer(1),
                                    NULL))
            return NULL;
    }
    return sample_builder_finish(context, &builder);
}

TEST(threads_do_not_change_the_model) {
    SCOPED(Sample) *sample = many_long_words(context);
    SCOPED(ModelClass) *model_class = product_of(context, (ClassTerm){TERM_SL, 2}, (ClassTerm){TERM_SP, 2});
    SCOPED(Structure) structure = {0};
    SCOPED(Loss) loss = {0};
    REQUIRE(structure_trace(context, model_class, sample, ALL_FACTORS, &structure));
    REQUIRE(loss_create(context, &structure, false, &loss) && loss.part_count > 1);
    check_derivatives(context, &loss);
    context->limits.threads = 1;
    SCOPED(Machine) *alone = learn_class(context, sample, model_class, &(ClassOptions){.penalty = 1});
    context->limits.threads = 2;
    SCOPED(Machine) *shared = learn_class(context, sample, model_class, &(ClassOptions){.penalty = 1});
    REQUIRE(alone && shared);
    for (uint32_t i = 0; i < alone->key_width; i++) {
        const Automaton *a = as_factored(alone)->factors[i];
        const Automaton *b = as_factored(shared)->factors[i];
        for (uint32_t arc = 0; arc < a->arc_count; arc++)
            CHECK_NUMBER(arc_weight(a, arc), arc_weight(b, arc));
    }
}

static void interrupt_on_progress(void *data, MessageKind kind, const char *text) {
    if (kind == MESSAGE_PROGRESS && strstr(text, "fitting")) {
        ++*(int *)data;
        alarm_raise(ALARM_INTERRUPT);
    }
}

TEST(an_interrupt_ends_the_fit_within_its_step) {
    SCOPED(Sample) *sample = some_words(context, 100);
    SCOPED(ModelClass) *model_class = nth_class(context, 2);
    int reports = 0;
    context->listener = (Listener){interrupt_on_progress, &reports};
    CHECK(learn_class(context, sample, model_class, &(ClassOptions){0}) == NULL);
    CHECK(reports == 1);
    alarm_clear();
    CHECK_ERROR("interrupted");
}

static void fail_each_allocation(Context *context, size_t number, ClassOptions options) {
    SCOPED(Sample) *sample = sample_from(context, SYMBOLS, "abc ba dd");
    SCOPED(ModelClass) *model_class = nth_class(context, number);
    context->limits.threads = 1;
    for (long successes = 0;; successes += 1 + successes / 30) {
        memory_fail_after(successes);
        SCOPED(Machine) *model = learn_class(context, sample, model_class, &options);
        memory_fail_after(-1);
        if (model) {
            CHECK(successes > 20);
            return;
        }
        REQUIRE(CHECK_ERROR("memory"));
    }
}

TEST(running_out_of_memory_is_an_error_and_leaks_nothing) {
    fail_each_allocation(context, 0, (ClassOptions){.boolean = true});
    fail_each_allocation(context, 2, (ClassOptions){0});
    fail_each_allocation(context, 3, (ClassOptions){.chooses_penalty = true});
    fail_each_allocation(context, FEATURAL, (ClassOptions){METHOD_FREQUENCY, number_integer(1)});
}
