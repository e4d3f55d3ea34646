#include "lang/builtins/learner_value.h"
#include "runtime/base/number_text.h"
#include "runtime/learn/gated_learner.h"
#include "runtime/learn/merging/consistent.h"
#include "runtime/learn/merging/state_merging.h"
#include "runtime/learn/ngram_learner.h"
#include "runtime/learn/spectral/spectral.h"
#include "runtime/model/ngram_boundaries.h"

// Leaves `*level` alone if the argument was left out.
static bool read_level(Call *call, int index, double most, double *level) {
    if (!is_given(call, index))
        return true;
    *level = value_double(call->arguments[index]);
    if (*level > 0 && *level <= most)
        return true;
    blame(call, index);
    return fail(call->context, "%s must be above 0 and %s, not %s", call->builtin->parameters[index].name,
                most == 1 ? "at most 1" : "finite", number_brief(value_number(call->arguments[index])).text);
}

static bool read_addend(Call *call, int index, Number *addend) {
    *addend = value_number(call->arguments[index]);
    if (number_sign(*addend) >= 0 && number_is_finite(*addend))
        return true;
    blame(call, index);
    return fail(call->context, "smoothing must be finite and not negative, not %s",
                number_brief(*addend).text);
}

static bool read_merge_smoothing(Call *call, int index, MergeSmoothing *smoothing) {
    static const char *const choices[] = {"auto", NULL};
    smoothing->is_automatic = !is_number(call->arguments[index]);
    if (!smoothing->is_automatic)
        return read_addend(call, index, &smoothing->addend);
    return argument_choice(call, index, choices) == 0 ||
           hint(call->context, "give \"auto\", a number to add to each count, or 0 for no smoothing");
}

// Each of these learners takes `smoothing` and then `states`, from the given position on.
static Value merging_learner(Call *call, LearnFunction learn, MergingOptions options, int smoothing_index) {
    options.states = argument_count(call, smoothing_index + 1, 0);
    if (!read_merge_smoothing(call, smoothing_index, &options.smoothing))
        return FAILED;
    return learner_value(call, learn, &options, sizeof options);
}

static Machine *run_alergia(Context *context, const Sample *sample, const void *options) {
    return learn_alergia(context, sample, options);
}

static Value builtin_alergia(Call *call) {
    MergingOptions options = {0};
    return read_level(call, 0, 1, &options.alpha) ? merging_learner(call, run_alergia, options, 1) : FAILED;
}

static Machine *run_mdi(Context *context, const Sample *sample, const void *options) {
    return learn_mdi(context, sample, options);
}

static Value builtin_mdi(Call *call) {
    MergingOptions options = {0};
    return read_level(call, 0, DBL_MAX, &options.alpha) ? merging_learner(call, run_mdi, options, 1) : FAILED;
}

static Machine *run_clark_thollard(Context *context, const Sample *sample, const void *options) {
    return learn_clark_thollard(context, sample, options);
}

static Value builtin_clark_thollard(Call *call) {
    MergingOptions options = {0};
    if (!read_level(call, 0, 1, &options.mu) || !read_level(call, 1, 1, &options.alpha))
        return FAILED;
    return merging_learner(call, run_clark_thollard, options, 2);
}

static Machine *run_prefix_tree(Context *context, const Sample *sample, const void *options) {
    return learn_prefix_tree(context, sample, options);
}

static Value builtin_prefix_tree(Call *call) {
    MergingOptions options = {0};
    if (!read_merge_smoothing(call, 0, &options.smoothing))
        return FAILED;
    return learner_value(call, run_prefix_tree, &options, sizeof options);
}

static Machine *run_rpni(Context *context, const Sample *sample, const void *options) {
    (void)options;
    return learn_rpni(context, sample);
}

static Value builtin_rpni(Call *call) {
    return learner_value(call, run_rpni, NULL, 0);
}

static Machine *run_edsm(Context *context, const Sample *sample, const void *options) {
    (void)options;
    return learn_edsm(context, sample);
}

static Value builtin_edsm(Call *call) {
    return learner_value(call, run_edsm, NULL, 0);
}

static Machine *run_ngram(Context *context, const Sample *sample, const void *options) {
    SCOPED(Sample) *inner = sample_without_boundaries(context, sample);
    return inner ? learn_ngram(context, inner, options) : NULL;
}

static bool read_ngram_smoothing(Call *call, int index, NgramOptions *options) {
    options->smoothing = SMOOTHING_ADDITIVE;
    if (is_number(call->arguments[index]))
        return read_addend(call, index, &options->addend);
    int choice = argument_choice(call, index, ngram_smoothing_names);
    if (choice < 0)
        return hint(call->context,
                    "a number is added to each count: 1 is Laplace's rule, and 0 no smoothing");
    options->smoothing = (NgramSmoothing)choice;
    return true;
}

static Value builtin_ngram(Call *call) {
    NgramOptions options = {.order = argument_count(call, 0, 0)};
    if (!read_ngram_smoothing(call, 1, &options))
        return FAILED;
    if (options.smoothing == SMOOTHING_ABSOLUTE)
        options.addend = is_given(call, 2) ? value_number(call->arguments[2]) : number_ratio(3, 4);
    else if (is_given(call, 2))
        return FAIL(call->context, "discount: goes with smoothing: \"absolute\"");
    if (!check_ngram_options(call->context, &options))
        return blame(call, is_given(call, 2) ? 2 : 0);
    return learner_value(call, run_ngram, &options, sizeof options);
}

static Machine *run_spectral(Context *context, const Sample *sample, const void *options) {
    return learn_spectral(context, sample, options);
}

static Value builtin_spectral(Call *call) {
    SpectralOptions options = {.rank = argument_count(call, 0, 0), .basis = argument_count(call, 1, 0)};
    if (!check_spectral_options(call->context, &options))
        return FAILED;
    return learner_value(call, run_spectral, &options, sizeof options);
}

static Machine *run_gated(Context *context, const Sample *sample, const void *options) {
    SCOPED(Sample) *inner = sample_without_boundaries(context, sample);
    return inner ? learn_gated(context, inner, options) : NULL;
}

static uint32_t argument_size(Call *call, int index) {
    return (uint32_t)fmin((double)argument_count(call, index, 0), UINT32_MAX);
}

static Value builtin_gated(Call *call) {
    enum { ORDER, UNITS, MEMBERS, PASSES, SEED };
    GatedOptions options = {{argument_size(call, ORDER), argument_size(call, UNITS),
                             argument_size(call, MEMBERS), argument_size(call, ORDER) / 2 + 1},
                            argument_size(call, PASSES),
                            argument_seed(call, SEED)};
    return check_gated_shape(call->context, options.shape)
               ? learner_value(call, run_gated, &options, sizeof options)
               : FAILED;
}

#define MERGING_PARAMETERS                                                                                   \
    {"smoothing", TAKES_NUMBER | TAKES_STRING, "\"auto\""}, {                                                \
        "states", TAKES_POSITIVE, OPTIONAL                                                                   \
    }

#define EVEN_RUN "M = pfa { start e;  e -a-> o : 1/2;  o -a-> e;  final e : 1/2 }\n"

static const Builtin builtins[] = {
    {"ngram",
     builtin_ngram,
     {{"n", TAKES_POSITIVE},
      {"smoothing", TAKES_NUMBER | TAKES_STRING, "\"kneser-ney\""},
      {"discount", TAKES_NUMBER, OPTIONAL}},
     "A learner of n-gram models, which predict from the last n - 1 symbols. `smoothing` is \"kneser-ney\" "
     "(interpolated and modified), \"good-turing\" with Katz's back-off, \"witten-bell\", \"absolute\" with "
     "a `discount` of 0.75 "
     "unless one is given, or a number to add to each count; the last three give "
     "exact weights. Every symbol of the sample's alphabet gets some probability, seen or not.",
     "prob(learn([\"ab\", \"aabb\"], ngram(2, smoothing: 1)), \"ab\")  #=> 0.15\n"
     "prob(learn([\"moss\", \"fern\"], ngram(3)), \"morn\") > 0  #=> true"},
    {"gated",
     builtin_gated,
     {{"order", TAKES_POSITIVE, "10"},
      {"units", TAKES_POSITIVE, "128"},
      {"members", TAKES_POSITIVE, "2"},
      {"passes", TAKES_POSITIVE, "5"},
      {"seed", TAKES_SEED, OPTIONAL}},
     "A learner of gated products, which predict real sequences best. There is a factor for each n-gram "
     "length up to `order`, and the state decides how much each counts. That is worked out by `members` "
     "small networks with so many `units`, which train for so many `passes` through the sample.",
     "M = learn({ab: 300, b: 100}, gated(order: 3, passes: 200, seed: 1))\n"
     "prob(M, \"ab\")  #~> 0.75 0.05"},
    {"alergia",
     builtin_alergia,
     {{"alpha", TAKES_NUMBER, OPTIONAL}, MERGING_PARAMETERS},
     "A learner that merges the states of the prefix tree into a DPFA, unless their frequencies differ at "
     "the level `alpha`. A larger `alpha` keeps more states, up to `states`; by default it shrinks as the "
     "sample grows. `smoothing` is \"auto\" or a number to add to each count. It gives every state every "
     "symbol, so use 0 for a model to read or draw.",
     EVEN_RUN "support(learn(generate(M, 1000), alergia(smoothing: 0))) == regex(\"(aa)*\")  #=> true"},
    {"mdi",
     builtin_mdi,
     {{"alpha", TAKES_NUMBER, OPTIONAL}, MERGING_PARAMETERS},
     "A learner that merges states as long as the divergence from the sample grows by less than `alpha` nats "
     "for each state removed. A smaller `alpha` keeps more states. It is slower than `alergia`, whose other "
     "options it shares.",
     EVEN_RUN "len(states(learn(generate(M, 1000), mdi())))  #=> 2"},
    {"clark_thollard",
     builtin_clark_thollard,
     {{"mu", TAKES_NUMBER, OPTIONAL}, {"delta", TAKES_NUMBER, OPTIONAL}, MERGING_PARAMETERS},
     "A learner that merges two states unless some continuation tells them apart. Its probabilities from the "
     "two "
     "must differ by more than sampling explains with the confidence 1 - `delta`, and by more than half of "
     "`mu`, the least difference between states of the target. The other options are those of `alergia`.",
     EVEN_RUN "len(states(learn(generate(M, 1000), clark_thollard(mu: 0.2))))  #=> 2"},
    {"prefix_tree",
     builtin_prefix_tree,
     {{"smoothing", TAKES_NUMBER | TAKES_STRING, "0"}},
     "A learner that merges nothing: the DPFA with a state for each prefix, which gives each word its "
     "relative frequency. `smoothing` is as in `alergia`.",
     "T = learn([\"ab\", \"ab\", \"b\"], prefix_tree())\n"
     "[states(T), prob(T, \"ab\")]  #=> [[\"λ\", \"a\", \"b\", \"ab\"], 2/3]"},
    {"rpni",
     builtin_rpni,
     {{0}},
     "A learner of a DFA that accepts the positive rows of a sample and rejects the negative ones. It makes "
     "the first merge that the examples allow, and finds the smallest DFA once they are telling enough.",
     "D = sample([\"\", \"aa\", \"aaaa\"], negative: [\"a\", \"aaa\"])\n"
     "learn(D, rpni()) == regex(\"(aa)*\")  #=> true"},
    {"edsm",
     builtin_edsm,
     {{0}},
     "A learner like `rpni` that always makes the merge which most examples support. It is slower, and needs "
     "fewer examples.",
     "D = sample([\"b\", \"ab\", \"aab\"], negative: [\"\", \"a\", \"ba\", \"aa\", \"bb\", \"bab\"])\n"
     "\"aaaab\" in learn(D, edsm())  #=> true"},
    {"spectral",
     builtin_spectral,
     {{"rank", TAKES_POSITIVE, OPTIONAL}, {"basis", TAKES_POSITIVE, OPTIONAL}},
     "A learner of a weighted automaton with `rank` states, from the singular values of a matrix that counts "
     "pairs of the `basis` most frequent substrings. By default the rank is the number of those values that "
     "stand out from the noise. The result is a `wfa`: some words may get a negative weight.",
     EVEN_RUN "l2(M, learn(generate(M, 5000), spectral(rank: 2))) < 0.03  #=> true"},
};

const Topic learners_topic = {"N-grams, state merging and spectral learning", SECTION_LEARNING,
                              BUILTINS(builtins)};
