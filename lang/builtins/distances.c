// The calls behind the distances and entropies of stdlib/distances.pfa.

#include "lang/builtins/distribution_argument.h"
#include "runtime/measure/bootstrap.h"
#include "runtime/measure/distance.h"
#include "runtime/measure/l2.h"
#include "runtime/model/gated/gated.h"

enum { NAME = 2, MEASURE, LENGTH, TOLERANCE, DETAIL, SEED, BASE };

static const char *const method_names[] = {"closed form", "enumeration", "sampling"};

// Bounds that agree in about the digits that are printed need no remark.
static const double UNREMARKABLE = 1e-10;

// The types of the library's parameters have read any words into a sample, against the other side's alphabet.
static Distribution side(const Call *call, int index) {
    Value value = call->arguments[index];
    return value.type == VALUE_MACHINE ? (Distribution){.model = value.machine}
                                       : (Distribution){.sample = value.sample};
}

static bool is_gated(Distribution side) {
    return side.model && as_gated(side.model);
}

static bool has_closed_l2(const Call *call, Measure measure) {
    return measure.kind == MEASURE_LP && measure.power == 2 && !is_gated(side(call, 0)) &&
           !is_gated(side(call, 1));
}

// A name stands for a sum, and a number for the power of a norm.
static Measure read_measure(Call *call) {
    static const char *const sums[] = {[MEASURE_CROSS_ENTROPY] = "cross_entropy",
                                       [MEASURE_KL] = "kl",
                                       [MEASURE_HELLINGER] = "hellinger",
                                       [MEASURE_TRIANGLE] = "triangle",
                                       NULL};
    if (is_text(call->arguments[MEASURE]))
        return (Measure){(MeasureKind)argument_choice(call, MEASURE, sums)};
    double power = value_double(call->arguments[MEASURE]);
    MeasureKind kind = power == 1 ? MEASURE_L1 : MEASURE_LP;
    return (Measure){isinf(power) ? MEASURE_LINF : kind, power};
}

static bool read_options(Call *call, DistanceOptions *options) {
    *options = (DistanceOptions){.measure = read_measure(call),
                                 .name = call->arguments[NAME].string->text,
                                 .length = argument_count(call, LENGTH, ANY_LENGTH),
                                 .tolerance = value_double(call->arguments[TOLERANCE])};
    if (!(options->tolerance > 0 && options->tolerance < 1)) {
        blame(call, TOLERANCE);
        return fail(call->context,
                    "the tolerance is a share of the result, so it must be above 0 and below 1");
    }
    // l2 draws nothing, so it leaves the script's random stream alone.
    if (!has_closed_l2(call, options->measure))
        options->seed = argument_seed(call, SEED);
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

static bool find_estimate(Call *call, DistanceOptions options, Estimate *estimate) {
    Context *context = call->context;
    Distribution a = side(call, 0);
    Distribution b = side(call, 1);
    if (!has_closed_l2(call, options.measure))
        return measure_distance(context, a, b, options, estimate);
    Number distance = {0};
    bool found = check_has_words(context, a, options.length, options.name) &&
                 check_has_words(context, b, options.length, options.name) &&
                 l2_distance(context, a, b, options.length, &distance);
    *estimate = (Estimate){distance, distance, distance, METHOD_CLOSED_FORM};
    return found;
}

static Value builtin_distance(Call *call) {
    DistanceOptions options;
    Estimate estimate = {0};
    double divisor = 1;
    if (!argument_log_base(call, BASE, &divisor) || !read_options(call, &options) ||
        !find_estimate(call, options, &estimate))
        return FAILED;
    estimate.value = number_divide(estimate.value, number_float(divisor));
    estimate.low = number_divide(estimate.low, number_float(divisor));
    estimate.high = number_divide(estimate.high, number_float(divisor));
    return estimate_value(call->context, options, estimate, call->arguments[DETAIL].boolean);
}

static Value builtin_sum_of_products(Call *call) {
    SCOPED_NUMBER Number sum = {0};
    if (!(call->arguments[3].boolean ? l2_squared : inner_product)(
            call->context, side(call, 0), side(call, 1), argument_count(call, 2, ANY_LENGTH), &sum))
        return FAILED;
    warn_if_beyond_floats(call->context, "the result", sum);
    return number_value(call->context, sum);
}

enum { TAKES_DISTRIBUTION = TAKES_MODEL | TAKES_SAMPLE };

static Value builtin_bootstrap(Call *call) {
    static const char *const statistics[] = {"pearson", "spearman", "auc", NULL};
    const List *xs = call->arguments[1].list;
    SCOPED_MEMORY double *numbers = ALLOCATE(call->context, 2 * xs->count, double);
    for (size_t i = 0; numbers && i < xs->count; i++) {
        numbers[i] = value_double(xs->items[i]);
        numbers[xs->count + i] = value_double(call->arguments[2].list->items[i]);
    }
    double interval[2];
    return numbers && bootstrap_interval(call->context, (Statistic)argument_choice(call, 0, statistics),
                                         (Pairs){numbers, numbers + xs->count, xs->count},
                                         argument_seed(call, 3), interval)
               ? floats_list(call->context, interval, 2)
               : FAILED;
}

static const Builtin builtins[] = {
    {"_bootstrap",
     builtin_bootstrap,
     {{"statistic", TAKES_STRING}, {"xs", TAKES_LIST}, {"ys", TAKES_LIST}, {"seed", TAKES_SEED, OPTIONAL}},
     "The 95% interval of a statistic, from lists as measure/bootstrap.h has them."},
    {"_sum_of_products",
     builtin_sum_of_products,
     {{"M", TAKES_DISTRIBUTION},
      {"N", TAKES_DISTRIBUTION},
      {"length", TAKES_COUNT, OPTIONAL},
      {"of_difference", TAKES_BOOLEAN, "false"}},
     "The inner product of M with N, or of their difference with itself."},
    {"_distance",
     builtin_distance,
     {{"M", TAKES_DISTRIBUTION},
      {"N", TAKES_DISTRIBUTION},
      {"name", TAKES_STRING},
      {"measure", TAKES_STRING | TAKES_NUMBER},
      {"length", TAKES_COUNT, OPTIONAL},
      {"tolerance", TAKES_NUMBER},
      {"detail", TAKES_BOOLEAN},
      {"seed", TAKES_SEED, OPTIONAL},
      {"base", TAKES_NUMBER, OPTIONAL}},
     "Finds or estimates a distance, and says how sure it is. The name is for messages."},
};

const Topic distances_topic = {"Other distances, and entropies", SECTION_DISTANCES, BUILTINS(builtins)};
