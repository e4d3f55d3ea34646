#include "lang/builtins/class_value.h"
#include "lang/builtins/learner_value.h"
#include "lang/eval/library.h"
#include "runtime/learn/automatic/automatic.h"
#include "runtime/learn/classes/expected_steps.h"
#include "runtime/learn/classes/learner.h"

// The arguments of learn. Those of mle are the same from CLASS to METHOD, each one place earlier.
enum { WORDS, CLASS, SMOOTHING, PENALTY, BOOLEAN, METHOD, EFFORT, SEED, GATED };

static bool read_class_options(Call *call, int shift, ClassOptions *options) {
    static const char *const methods[] = {"mle", "frequency", "heinz-rogers", NULL};
    static const char *const automatic[] = {"auto", NULL};
    Value smoothing = call->arguments[SMOOTHING - shift];
    Value penalty = call->arguments[PENALTY - shift];
    int method = is_given(call, METHOD - shift) ? argument_choice(call, METHOD - shift, methods) : 0;
    if (method < 0 || (is_text(penalty) && argument_choice(call, PENALTY - shift, automatic) < 0))
        return false;
    if (is_text(smoothing)) {
        blame(call, SMOOTHING - shift);
        fail(call->context, "the smoothing of a class is a number to add to each count");
        return hint(call->context, "ngram(n, smoothing:) has the named kinds");
    }
    *options = (ClassOptions){
        .method = (ClassMethod)method,
        .smoothing = is_number(smoothing) ? value_number(smoothing) : number_integer(0),
        .penalty = is_number(penalty) ? value_double(penalty) : 0,
        .chooses_penalty = is_text(penalty),
        .boolean = is_given(call, BOOLEAN - shift) && call->arguments[BOOLEAN - shift].boolean,
    };
    return check_class_options(call->context, options);
}

// False, with the error set, if one of the arguments from `first` to `last` is given.
static bool check_left_out(Call *call, int first, int last, const char *why) {
    for (int i = first; i <= last; i++) {
        if (is_given(call, i)) {
            blame(call, i);
            return fail(call->context, "%s: %s", call->builtin->parameters[i].name, why);
        }
    }
    return true;
}

static Value learn_without_class(Call *call) {
    if (!check_left_out(call, SMOOTHING, METHOD, "needs a class to learn in"))
        return HINT(call->context, "give one, as in learn(D, sl(2), ...)");
    SCOPED(Sample) *sample = argument_sample(call, WORDS, NULL);
    if (sample == NULL)
        return FAILED;
    AutomaticOptions options = {argument_double(call, EFFORT, 1),
                                is_given(call, SEED) ? (uint64_t)call->arguments[SEED].integer
                                                     : random_bits(&call->context->random),
                                !is_given(call, GATED) || call->arguments[GATED].boolean};
    return machine_value(learn_automatically(call->context, sample, options));
}

// Without a sample, it learns from the machine that stands in its place.
static Value learn_in_class(Call *call, const Sample *sample) {
    ClassOptions options;
    if (!check_left_out(call, EFFORT, GATED, "does not apply to a class, whose fit has one answer") ||
        !read_class_options(call, 0, &options))
        return FAILED;
    SCOPED(ModelClass) *model_class = read_class(call->context, call->arguments[CLASS]);
    SCOPED(Sample) *steps = NULL;
    if (model_class && sample == NULL) {
        sample = steps =
            expected_steps_in(call->context, call->arguments[WORDS].machine, model_class, &options);
        if (steps == NULL)
            return blame(call, WORDS);
    }
    return model_class ? machine_value(learn_class(call->context, sample, model_class, &options)) : FAILED;
}

static Value learn_with_learner(Call *call, const Sample *sample) {
    SCOPED(Value) learner = value_copy(call->arguments[CLASS]);
    for (int i = SMOOTHING; i <= GATED; i++) {
        if (is_given(call, i))
            value_replace(&learner, learner_with_argument(call, learner, call->builtin->parameters[i].name,
                                                          call->arguments[i]));
        if (is_failed(learner))
            return blame(call, i);
    }
    return machine_value(apply_learner(call->context, learner, sample));
}

static Value learn_with_function(Call *call) {
    Function *function = call->arguments[CLASS].function;
    if (!library_load(call->interpreter, function) ||
        !check_left_out(call, SMOOTHING, GATED, "does not apply to a function, which gets the sample alone"))
        return FAILED;
    // One that cannot take a sample was most likely meant to be called, as in learn(D, alergia).
    const Builtin *signature = function_signature(function);
    if (signature &&
        !(signature->parameters[0].takes & (TAKES_SAMPLE | TAKES_ITEMS | TAKES_MAP | TAKES_ANY)) &&
        !check_learner(call->context, call->arguments[CLASS]))
        return blame(call, CLASS);
    // A learner of transducers takes the map from inputs to outputs as it is.
    bool takes_pairs = signature && signature->parameters[0].takes == TAKES_MAP;
    SCOPED(Value)
    sample =
        takes_pairs ? value_copy(call->arguments[WORDS]) : sample_value(argument_sample(call, WORDS, NULL));
    Value result =
        is_failed(sample) ? FAILED : call_function(call->interpreter, call->arguments[CLASS], &sample, 1);
    if (result.type == VALUE_MACHINE)
        return result;
    fail(call->context, "a function that learns must give a model or an acceptor, not %s",
         type_phrase(result).text);
    if (!is_failed(result))
        hint(call->context, "it is given the sample, as in fn(D) { learn(D, alergia()) }");
    value_release(result);
    return blame(call, CLASS);
}

static Value builtin_learn(Call *call) {
    if (call->arguments[WORDS].type == VALUE_MACHINE) {
        if (call->arguments[CLASS].type == VALUE_MACHINE || object_data(call->arguments[CLASS], &class_type))
            return learn_in_class(call, NULL);
        fail(call->context, "only a class, such as sl(2), learns from an automaton itself");
        hint(call->context, "give a sample of its words, as from generate(M, 10000)");
        return blame(call, WORDS);
    }
    if (!is_given(call, CLASS))
        return learn_without_class(call);
    Value learner = call->arguments[CLASS];
    if (learner.type == VALUE_FUNCTION)
        return learn_with_function(call);
    if (!check_learner(call->context, learner))
        return blame(call, CLASS);
    SCOPED(Sample) *sample = read_sample_for_learner(call->context, call->arguments[WORDS], learner);
    if (sample == NULL)
        return blame(call, WORDS);
    return object_data(learner, &learner_type) ? learn_with_learner(call, sample)
                                               : learn_in_class(call, sample);
}

typedef struct {
    Value model_class;
    ClassOptions options;
} MleOptions;

static Machine *run_mle(Context *context, const Sample *sample, const void *data) {
    const MleOptions *mle = data;
    SCOPED(ModelClass) *model_class = read_class(context, mle->model_class);
    return model_class ? learn_class(context, sample, model_class, &mle->options) : NULL;
}

static Value builtin_mle(Call *call) {
    MleOptions mle = {call->arguments[0]};
    SCOPED(ModelClass) *model_class = read_class(call->context, mle.model_class);
    if (model_class == NULL)
        return blame(call, 0);
    return read_class_options(call, 1, &mle.options) ? learner_value(call, run_mle, &mle, sizeof mle)
                                                     : FAILED;
}

// The call's arguments are borrowed from the learner, which keeps them.
static Machine *run_supervised(Context *context, const Sample *sample, const void *data) {
    const Call *call = data;
    SCOPED(Value) words = sample_value(sample_retain(sample));
    Value arguments[] = {words, call->arguments[0], call->arguments[1], call->arguments[2]};
    SCOPED(Value) pair = library_call(call->interpreter, "_supervised", arguments, COUNT_OF(arguments));
    if (is_failed(pair))
        return NULL;
    Machine *model = pair.list->items[0].machine;
    LearningOutcome outcome = {"supervised", .loglik = &(double){value_double(pair.list->items[1])}};
    return finish_learning(context, model, sample, &outcome) ? machine_retain(model) : NULL;
}

static Value builtin_supervised(Call *call) {
    return learner_value(call, run_supervised, call, sizeof *call);
}

static Value entry_value(Context *context, const ReportEntry *entry) {
    switch (entry->kind) {
    case ENTRY_TEXT: return string_value(context, entry->text);
    case ENTRY_SERIES: return floats_list(context, entry->series, entry->length);
    case ENTRY_SAMPLE: return sample_value(sample_retain(entry->sample));
    case ENTRY_NUMBER: return number_value(context, entry->number);
    case ENTRY_TEXTS: break;
    }
    Value list = list_value(context);
    const char *text = entry->text;
    for (size_t i = 0; i < entry->length; i++, text += strlen(text) + 1)
        list_add(context, &list, string_value(context, text));
    return list;
}

static Value report_value(Context *context, const Report *report, bool is_whole) {
    Value result = map_value(context);
    for (size_t i = 0; i < report->count; i++)
        if (is_whole || report->items[i].key[0] != '_')
            map_put(context, &result, report->items[i].key, entry_value(context, &report->items[i]));
    return result;
}

static Value builtin_whole_report(Call *call) {
    return report_value(call->context, &call->arguments[0].machine->report, true);
}

static Value builtin_with_report(Call *call) {
    Report *report = &call->arguments[0].machine->report;
    const Map *entries = call->arguments[1].map;
    for (size_t i = 0; i < entries->count; i++) {
        const char *key = entries->items[i].key.string->text;
        Value value = entries->items[i].value;
        if (!(is_number(value) ? report_set_number(call->context, report, key, value_number(value))
                               : report_set_text(call->context, report, key, "%s", value.string->text)))
            return FAILED;
    }
    return value_copy(call->arguments[0]);
}

static Value builtin_report(Call *call) {
    const Report *report = &call->arguments[0].machine->report;
    if (report->count == 0) {
        fail(call->context, "this automaton did not come straight from learn, so it has no report");
        hint(call->context, "take the report before changing or saving the model");
        return blame(call, 0);
    }
    return report_value(call->context, report, false);
}

static const Builtin builtins[] = {
    {"learn",
     builtin_learn,
     {{"D", TAKES_SAMPLE | TAKES_MACHINE},
      {"C", TAKES_ANY, OPTIONAL},
      {"smoothing", TAKES_NUMBER | TAKES_STRING, OPTIONAL},
      {"penalty", TAKES_NUMBER | TAKES_STRING, OPTIONAL},
      {"boolean", TAKES_BOOLEAN, OPTIONAL},
      {"method", TAKES_STRING, OPTIONAL},
      {"effort", TAKES_NUMBER, OPTIONAL},
      {"seed", TAKES_SEED, OPTIONAL},
      {"gated", TAKES_BOOLEAN, OPTIONAL}},
     "Learns a model from a sample. Alone, it finds the best model that it can, and `effort` (1 by default) "
     "scales the work; `gated: false` keeps to models that can be written out. C is a learner such as "
     "`alergia()`, a function from a sample to a model, or a class: "
     "a DFA, `sl(2)` and its kin, or a "
     "product of those, which gets the maximum likelihood. On one DFA, `smoothing` is added to each count. "
     "`penalty` (a number or \"auto\") draws any class towards uniform, so that no word gets 0. `boolean: "
     "true` gives the smallest language of the class that holds the sample. `method: \"frequency\"` or "
     "\"heinz-rogers\" counts each factor on its own, which is not the maximum. "
     "In place of a sample, a class takes a model, and gives its member that is nearest in `kl`; or with "
     "`boolean: true` a language.",
     "prob(learn([\"ab\", \"aabb\"], sl(2)), \"ab\")  #=> 4/9\n"
     "prob(learn([\"abb\", \"bbb\"], sp(2)), \"abb\")  #~> 0.125 1e-4\n"
     "\"aaab\" in learn([\"ab\", \"aabb\"], sl(2), boolean: true)  #=> true"},
    {"mle",
     builtin_mle,
     {{"C", TAKES_CLASS | TAKES_MACHINE},
      {"smoothing", TAKES_NUMBER, OPTIONAL},
      {"penalty", TAKES_NUMBER | TAKES_STRING, OPTIONAL},
      {"boolean", TAKES_BOOLEAN, OPTIONAL},
      {"method", TAKES_STRING, OPTIONAL}},
     "A class with the options of `learn`, as a learner to keep or to pass to `compare`.",
     "Laplace = mle(sl(2), smoothing: 1)\n"
     "prob(learn([\"ab\", \"aabb\"], Laplace), \"\")  #=> 0.2"},
    {"supervised",
     builtin_supervised,
     {{"Tags", TAKES_SAMPLE},
      {"smoothing", TAKES_NUMBER | TAKES_STRING, "0", (const char *const[]){"auto", NULL}},
      {"stop", TAKES_BOOLEAN, "true"}},
     "A learner that counts an HMM from words whose states are known: Tags has a row for each row of the "
     "sample, and a tag for each symbol. `smoothing` is added to every count. \"auto\" adds 1 to those of "
     "the transitions, and gives unseen words to the tags as the words seen once were. With `stop: false` "
     "the HMM never stops.",
     "H = learn([\"owls hunt\", \"owls eat mice\"], supervised([\"N V\", \"N V N\"], smoothing: \"auto\"))\n"
     "viterbi(H, \"bats hunt\").path  #=> [\"N\", \"V\"]"},
    {"report",
     builtin_report,
     {{"M", TAKES_GRAPH}},
     "A map on how a model was learned: `learner`, `loglik`, `iterations`, `history` (the log-likelihood "
     "along the way), `stopped` (why), and whatever the learner adds. A fitted class has `penalty` and "
     "`residual`, the proof of the fit, which is at most 1e-6 at the maximum.",
     "r = report(learn([\"abb\", \"bbb\"], sp(2)))\n"
     "[r.stopped, r.residual <= 1e-6]  #=> [\"converged\", true]"},
    {"_report",
     builtin_whole_report,
     {{"M", TAKES_MACHINE}},
     "The report with its hidden entries; it may be empty."},
    {"_with_report",
     builtin_with_report,
     {{"M", TAKES_GRAPH}, {"entries", TAKES_MAP}},
     "Puts numbers and strings in the report of a machine that nobody else holds, and gives the machine."},
};

const Topic learn_topic = {"Learning a model", SECTION_LEARNING, BUILTINS(builtins)};
