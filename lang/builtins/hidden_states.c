#include "lang/builtins/learner_value.h"
#include "lang/show/show.h"
#include "runtime/learn/em/baum_welch.h"
#include "runtime/learn/latent/gibbs.h"

static Machine *run_baum_welch(Context *context, const Sample *sample, const void *options) {
    return learn_baum_welch(context, sample, options);
}

// From the name of a part, or a list of them.
static bool read_frozen(Context *context, Value parts, unsigned *frozen) {
    static const char *const names[] = {"start", "transitions", "emissions"};
    for (size_t i = 0; i < (parts.type == VALUE_LIST ? parts.list->count : 1); i++) {
        Value part = parts.type == VALUE_LIST ? parts.list->items[i] : parts;
        size_t found = 0;
        while (found < COUNT_OF(names) && !(is_text(part) && strcmp(part.string->text, names[found]) == 0))
            found++;
        if (found == COUNT_OF(names))
            return fail(context, "freeze: takes \"start\", \"transitions\" and \"emissions\", not %s",
                        value_brief(part).text);
        *frozen |= (unsigned)EM_START << found;
    }
    return true;
}

static Value builtin_baum_welch(Call *call) {
    enum { STATES, INIT, HMM, ITERATIONS, TOLERANCE, RESTARTS, SEED, FREEZE, SMOOTHING };
    BaumWelchOptions options = {
        .states = argument_count(call, STATES, 0),
        .init = is_given(call, INIT) ? call->arguments[INIT].machine : NULL,
        .hmm = call->arguments[HMM].boolean,
        .iterations = argument_count(call, ITERATIONS, UNTIL_CONVERGED),
        .tolerance = value_double(call->arguments[TOLERANCE]),
        .restarts = argument_count(call, RESTARTS, 0),
        .seed = argument_seed(call, SEED),
        .smoothing = value_double(call->arguments[SMOOTHING]),
    };
    if (is_given(call, FREEZE) && !read_frozen(call->context, call->arguments[FREEZE], &options.frozen))
        return blame(call, FREEZE);
    if (!check_baum_welch_options(call->context, &options))
        return FAILED;
    return learner_value(call, run_baum_welch, &options, sizeof options);
}

static Machine *run_gibbs(Context *context, const Sample *sample, const void *options) {
    return learn_gibbs(context, sample, options);
}

static Value builtin_gibbs(Call *call) {
    enum { STATES, PRIOR, ITERATIONS, RESTARTS, SEED };
    GibbsOptions options = {
        .states = argument_count(call, STATES, 0),
        .prior = argument_double(call, PRIOR, 0),
        .iterations = argument_count(call, ITERATIONS, 0),
        .restarts = argument_count(call, RESTARTS, 0),
        .seed = argument_seed(call, SEED),
    };
    if (is_given(call, PRIOR) && options.prior == 0)
        options.prior = -1; // To the runtime, 0 means that none was given.
    if (!check_gibbs_options(call->context, &options))
        return FAILED;
    return learner_value(call, run_gibbs, &options, sizeof options);
}

static const Builtin builtins[] = {
    {"baum_welch",
     builtin_baum_welch,
     {{"states", TAKES_POSITIVE, OPTIONAL},
      {"init", TAKES_MACHINE, OPTIONAL},
      {"hmm", TAKES_BOOLEAN, "false"},
      {"iterations", TAKES_COUNT, OPTIONAL},
      {"tolerance", TAKES_NUMBER, "1e-7"},
      {"restarts", TAKES_COUNT, OPTIONAL},
      {"seed", TAKES_SEED, OPTIONAL},
      {"freeze", TAKES_LIST | TAKES_STRING, OPTIONAL},
      {"smoothing", TAKES_NUMBER, "0"}},
     "A learner that fits a PFA with that many states, or with `hmm: true` an HMM, by "
     "expectation-maximisation. "
     "`init` is a model to start from instead; its zeros stay. It stops when a step gains less than "
     "`tolerance` "
     "times the log-likelihood, or after `iterations` steps. `restarts` is the number of random starts: 4, "
     "or 1 "
     "if `iterations` is given. `freeze` lists the parts of `init` to keep, of \"start\", \"transitions\" "
     "and \"emissions\". `smoothing` is added to the expected count of each weight that is not 0.",
     "M = learn([\"ab\", \"ab\", \"abab\", \"ab\"], baum_welch(states: 3))\n"
     "prob(M, \"ab\")  #~> 0.8 1e-3\n"
     "report(M).stopped  #=> \"converged\""},
    {"gibbs",
     builtin_gibbs,
     {{"states", TAKES_POSITIVE},
      {"prior", TAKES_NUMBER, OPTIONAL},
      {"iterations", TAKES_POSITIVE, OPTIONAL},
      {"restarts", TAKES_COUNT, OPTIONAL},
      {"seed", TAKES_SEED, OPTIONAL}},
     "A learner that gives the posterior mean of a PFA with that many states, by collapsed Gibbs sampling. "
     "No word "
     "gets 0. `prior` is the pseudo-count of each arc, and is fitted to the sample if left out. The first "
     "half of "
     "the `iterations` are burn-in. Sampling starts from the best of `restarts` (4) quick fits.",
     "M = learn({ab: 300, b: 100}, gibbs(states: 3))\n"
     "prob(M, \"ab\")  #~> 0.75 0.02\n"
     "prob(M, \"bba\") > 0  #=> true"},
};

const Topic hidden_states_topic = {"Learning hidden states", SECTION_LEARNING, BUILTINS(builtins)};
