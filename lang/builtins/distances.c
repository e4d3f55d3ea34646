// Entropies, and the distances other than l2.

#include "lang/builtins/distribution_argument.h"
#include "runtime/measure/distance.h"
#include "runtime/measure/l2.h"

// The options that all of them end with, counted from the first.
enum { LENGTH, TOLERANCE, DETAIL, SEED };

static const char *const method_names[] = {"closed form", "enumeration", "sampling"};

// Bounds that agree in about the digits that are printed need no remark.
static const double UNREMARKABLE = 1e-10;

static bool is_l2(Measure measure) {
    return measure.kind == MEASURE_LP && measure.power == 2;
}

static bool read_options(Call *call, int first, DistanceOptions *options) {
    options->name = call->builtin->name;
    options->length = argument_length(call, first + LENGTH);
    options->tolerance = value_double(call->arguments[first + TOLERANCE]);
    if (!(options->tolerance > 0 && options->tolerance < 1)) {
        blame(call, first + TOLERANCE);
        return fail(call->context,
                    "the tolerance is a share of the result, so it must be above 0 and below 1");
    }
    // l2 draws nothing, so it leaves the script's random stream alone.
    if (is_l2(options->measure))
        return true;
    Random random = argument_random(call, first + SEED);
    options->seed = random_bits(&random);
    return true;
}

// Enough digits to tell the bounds apart, and each is rounded outwards.
static void describe_interval(Text *text, Estimate estimate) {
    double low = number_to_double(estimate.low);
    double high = number_to_double(estimate.high);
    double unit = high > low ? pow(10, floor(log10(high - low)) - 1) : 0;
    if (isnormal(unit))
        text_printf(text, "between %.12g and %.12g", floor(low / unit) * unit, ceil(high / unit) * unit);
    else
        text_printf(text, "between exp(%.6g) and exp(%.6g)", number_log(estimate.low),
                    number_log(estimate.high));
    text_append(text, estimate.method == METHOD_SAMPLING ? " (99% confidence, by sampling)"
                                                         : " (certain, by enumeration)");
}

static void remark_on(Context *context, DistanceOptions options, Estimate estimate, bool is_detailed) {
    SCOPED(Text) interval = {0};
    describe_interval(&interval, estimate);
    if (!estimate_is_within(estimate, options.tolerance))
        warn(context, "%s did not reach the tolerance %g within its limit of work: it lies %s", options.name,
             options.tolerance, text_string(&interval));
    else if (!is_detailed && !estimate_is_within(estimate, UNREMARKABLE))
        note(context, "%s is an estimate: it lies %s", options.name, text_string(&interval));
    warn_if_beyond_floats(context, "the result", estimate.value);
}

static Value estimate_value(Context *context, DistanceOptions options, Estimate estimate, bool is_detailed) {
    remark_on(context, options, estimate, is_detailed);
    if (!is_detailed)
        return number_value(context, estimate.value);
    Value result = map_value(context);
    map_put(context, &result, "value", number_value(context, estimate.value));
    map_put(context, &result, "low", number_value(context, estimate.low));
    map_put(context, &result, "high", number_value(context, estimate.high));
    map_put(context, &result, "method", string_value(context, method_names[estimate.method]));
    return result;
}

static bool find_estimate(Context *context, const Sides *sides, DistanceOptions options, Estimate *estimate) {
    if (!is_l2(options.measure))
        return measure_distance(context, sides->a, sides->b, options, estimate);
    Number distance = {0};
    bool found = check_has_words(context, sides->a, options.length, options.name) &&
                 check_has_words(context, sides->b, options.length, options.name) &&
                 l2_distance(context, sides->a, sides->b, options.length, &distance);
    *estimate = (Estimate){distance, distance, distance, METHOD_CLOSED_FORM};
    return found;
}

static Value measure_sides(Call *call, const Sides *sides, Measure measure, int first_option,
                           double divisor) {
    DistanceOptions options = {.measure = measure};
    Estimate estimate = {0};
    if (!read_options(call, first_option, &options) ||
        !find_estimate(call->context, sides, options, &estimate))
        return FAILED;
    estimate.value = number_divide(estimate.value, number_float(divisor));
    estimate.low = number_divide(estimate.low, number_float(divisor));
    estimate.high = number_divide(estimate.high, number_float(divisor));
    return estimate_value(call->context, options, estimate, call->arguments[first_option + DETAIL].boolean);
}

static Value distance(Call *call, Measure measure, int first_option) {
    SCOPED(Sides) sides = {0};
    return argument_sides(call, &sides) ? measure_sides(call, &sides, measure, first_option, 1) : FAILED;
}

static Value divergence(Call *call, MeasureKind kind) {
    SCOPED(Sides) sides = {0};
    double divisor = 1;
    if (!argument_sides(call, &sides) || !argument_log_base(call, 2, &divisor))
        return FAILED;
    return measure_sides(call, &sides, (Measure){kind}, 3, divisor);
}

static Value builtin_entropy(Call *call) {
    SCOPED(Sides) sides = {0};
    if (call->arguments[0].type == VALUE_MACHINE)
        sides.a.model = call->arguments[0].machine;
    else
        sides.a.sample = sides.owned[0] = argument_sample(call, 0, NULL);
    sides.b = sides.a;
    double divisor = 1;
    if (!(sides.a.model || sides.a.sample) || !argument_log_base(call, 1, &divisor))
        return FAILED;
    return measure_sides(call, &sides, (Measure){MEASURE_CROSS_ENTROPY}, 2, divisor);
}

static Value builtin_cross_entropy(Call *call) {
    return divergence(call, MEASURE_CROSS_ENTROPY);
}

static Value builtin_kl(Call *call) {
    return divergence(call, MEASURE_KL);
}

static Value builtin_hellinger(Call *call) {
    return distance(call, (Measure){MEASURE_HELLINGER}, 2);
}

static Value builtin_triangle(Call *call) {
    return distance(call, (Measure){MEASURE_TRIANGLE}, 2);
}

static Value builtin_l1(Call *call) {
    return distance(call, (Measure){MEASURE_L1}, 2);
}

static Value builtin_l2(Call *call) {
    return distance(call, (Measure){MEASURE_LP, 2}, 2);
}

static Value builtin_linf(Call *call) {
    return distance(call, (Measure){MEASURE_LINF}, 2);
}

static Value builtin_lp(Call *call) {
    enum { MOST_POWER = 1000000 };
    double power = value_double(call->arguments[2]);
    if (power < 1 || (power > MOST_POWER && isfinite(power))) {
        blame(call, 2);
        return FAIL(call->context, "p must be from 1 to %d, or inf", MOST_POWER);
    }
    MeasureKind kind = power == 1 ? MEASURE_L1 : MEASURE_LP;
    return distance(call, (Measure){isinf(power) ? MEASURE_LINF : kind, power}, 3);
}

// clang-format off
#define SIDES {"M", TAKES_DISTRIBUTION}, {"N", TAKES_DISTRIBUTION}
#define BASE {"base", TAKES_NUMBER, OPTIONAL}
#define OPTIONS {"length", TAKES_COUNT, OPTIONAL}, {"tolerance", TAKES_NUMBER, "0.005"}, \
                {"detail", TAKES_BOOLEAN, "false"}, {"seed", TAKES_SEED, OPTIONAL}
// clang-format on

#define LOOP "M = pfa { start s;  s -a-> s : 1/2;  final s : 1/2 }\n"
#define TWO_LOOPS LOOP "N = pfa { start s;  s -a-> s : 1/3;  final s : 2/3 }\n"

static const Builtin builtins[] = {
    {"l2",
     builtin_l2,
     {SIDES, OPTIONS},
     "The Euclidean distance between two models, over all words. A sample stands for its relative "
     "frequencies, and `length:` keeps to the words of one length. It is always in closed form.",
     TWO_LOOPS "l2(M, N)  #~> 0.182574185835"},
    {"l1",
     builtin_l1,
     {SIDES, OPTIONS},
     "The sum over all words of the differences between their probabilities: twice the total variation "
     "distance. "
     "It is estimated to a relative `tolerance:`, and a note gives its interval; `detail: true` returns "
     "{value, "
     "low, high, method}. A sample stands for its relative frequencies, and `length:` keeps to the words of "
     "one "
     "length.",
     TWO_LOOPS
     "l1(M, N)  #~> 0.333333333333\n"
     "l1(M, [\"\", \"a\"], detail: true)  #=> {value: 0.5, low: 0.5, high: 0.5, method: \"enumeration\"}"},
    {"linf",
     builtin_linf,
     {SIDES, OPTIONS},
     "The largest difference between the probabilities of any one word. The options are those of l1.",
     TWO_LOOPS "linf(M, N)  #~> 0.166666666667"},
    {"lp",
     builtin_lp,
     {SIDES, {"p", TAKES_NUMBER}, OPTIONS},
     "The p-th root of the sum over all words of the p-th powers of the differences. It has a closed form "
     "for an "
     "even p, and is otherwise estimated like l1.",
     TWO_LOOPS "lp(M, N, 4)  #~> 0.167186708951"},
    {"hellinger",
     builtin_hellinger,
     {SIDES, OPTIONS},
     "Hellinger's distance, the root of half the sum of (√P - √Q)², which is from 0 to 1. It has a closed "
     "form for "
     "deterministic models, and is otherwise estimated like l1.",
     TWO_LOOPS "hellinger(M, N)^2  #~> 0.0243369644978"},
    {"triangle",
     builtin_triangle,
     {SIDES, OPTIONS},
     "The triangular discrimination, the sum over all words of (P - Q)²/(P + Q), which is from 0 to 2. It is "
     "estimated like l1.",
     LOOP "triangle(M, [\"\"])  #~> 0.666666666667"},
    {"entropy",
     builtin_entropy,
     {{"M", TAKES_DISTRIBUTION}, BASE, OPTIONS},
     "The mean of -log P over whole words, in nats unless `base:` is given. It has a closed form for a "
     "deterministic model, and is otherwise estimated like l1. With `length:` it is the entropy given that "
     "length.",
     LOOP "entropy(M, base: 2)  #=> 2"},
    {"cross_entropy",
     builtin_cross_entropy,
     {SIDES, BASE, OPTIONS},
     "The mean of -log N(w) over the words of M. It has a closed form if N is deterministic. The options are "
     "those "
     "of entropy.",
     TWO_LOOPS "cross_entropy(M, N)  #~> 1.50407739678"},
    {"kl",
     builtin_kl,
     {SIDES, BASE, OPTIONS},
     "The Kullback-Leibler divergence, the mean of log(M(w)/N(w)) over the words of M. It has a closed form "
     "for "
     "deterministic models. It is inf if N gives 0 to a word of M, and a warning names that word. The "
     "options are "
     "those of entropy.",
     TWO_LOOPS "kl(M, N)  #~> 0.117783035656\n"
               "kl([\"\", \"a\"], M, base: 2)  #=> 0.5"},
};

const Topic distances_topic = {"Other distances, and entropies", SECTION_DISTANCES, BUILTINS(builtins)};
