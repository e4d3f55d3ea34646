// The probabilities of given words, and drawing new ones.

#include "lang/builtins/distribution_argument.h"
#include "lang/eval/library.h"
#include "lang/value/words.h"
#include "runtime/infer/event.h"
#include "runtime/infer/generate.h"
#include "runtime/infer/lattice.h"
#include "runtime/infer/score.h"

typedef Number *(*Weigher)(Context *context, const Machine *model, const Sample *sample);

static bool underflows(Number weight) {
    return !number_is_exact(weight) && !number_is_zero(weight) && fabs(number_to_double(weight)) < DBL_MIN;
}

static Value weigh(Call *call, Weigher weigher, const char *way_out) {
    const Machine *model = call->arguments[0].machine;
    SCOPED_MEMORY bool *ended = NULL;
    SCOPED(Sample) *sample = read_prefixes_for(call->context, call->arguments[1], model, &ended);
    if (sample == NULL)
        return blame(call, 1);
    SCOPED_NUMBERS Number *weights = weigher(call->context, model, sample);
    // A prefix that has its end is a whole word.
    bool needs_whole = weights && weigher != word_weights && memchr(ended, true, sample->count);
    SCOPED_NUMBERS Number *whole = needs_whole ? word_weights(call->context, model, sample) : NULL;
    if (weights == NULL || (needs_whole && whole == NULL))
        return FAILED;
    for (size_t row = 0; whole && row < sample->count; row++)
        if (ended[row])
            number_replace(&weights[row], number_copy(whole[row]));
    size_t lost = 0;
    for (size_t row = 0; row < sample->count; row++)
        lost += underflows(weights[row]);
    if (lost > 0)
        warn(call->context, "the probability of %zu word%s is too small for a float, and underflows; %s",
             lost, plural(lost), way_out);
    return is_text(call->arguments[1]) ? number_value(call->context, weights[0])
                                       : numbers_list(call->context, weights, sample->count);
}

// Whether the question is about a language, and not about words.
static bool is_event(Call *call, int length_index) {
    return call->arguments[1].type == VALUE_MACHINE || is_given(call, length_index);
}

static bool weigh_event(Call *call, int length_index, bool exact, Number *weight) {
    const Machine *model = call->arguments[0].machine;
    if (call->arguments[1].type != VALUE_MACHINE) {
        blame(call, length_index);
        return fail(call->context, "`length:` goes with an acceptor, since a word has its own length");
    }
    Value arguments[] = {call->arguments[0], call->arguments[1], call->arguments[length_index],
                         boolean_value(!can_stop(model))};
    Value length = library_call(call->interpreter, "_event_length", arguments, COUNT_OF(arguments));
    SCOPED(Machine) *converted = is_failed(length) ? NULL : machine_convert(call->context, model, exact);
    return converted && event_weight(call->context, converted, call->arguments[1].machine,
                                     is_nil(length) ? ANY_LENGTH : (size_t)length.integer, weight);
}

static Value builtin_prob(Call *call) {
    SCOPED_NUMBER Number weight = {0};
    if (is_event(call, 2)) {
        if (weigh_event(call, 2, call->arguments[0].machine->is_exact, &weight) && underflows(weight))
            warn(call->context,
                 "the probability is too small for a float, and underflows; logprob never does");
        return number_value(call->context, weight);
    }
    warn_if_never_stops(call->context, call->arguments[0].machine);
    return weigh(call, word_weights, "logprob never does");
}

static Value builtin_prefix_prob(Call *call) {
    if (!call->arguments[2].boolean)
        return weigh(call, prefix_weights, "with log: true it never does");
    const Machine *model = call->arguments[0].machine;
    SCOPED_MEMORY bool *ended = NULL;
    SCOPED(Sample) *sample = read_prefixes_for(call->context, call->arguments[1], model, &ended);
    if (sample == NULL)
        return blame(call, 1);
    SCOPED_MEMORY double *logs = log_prefix_weights(call->context, model, sample);
    SCOPED_MEMORY double *whole =
        logs && memchr(ended, true, sample->count) ? log_probabilities(call->context, model, sample) : NULL;
    if (logs == NULL || context_failed(call->context))
        return FAILED;
    for (size_t row = 0; whole && row < sample->count; row++)
        logs[row] = ended[row] ? whole[row] : logs[row];
    return is_text(call->arguments[1]) ? float_value(call->context, logs[0])
                                       : floats_list(call->context, logs, sample->count);
}

static Value builtin_surprisal(Call *call) {
    const Machine *model = call->arguments[0].machine;
    double divisor = 1;
    SCOPED(Sample) *sample =
        argument_log_base(call, 2, &divisor) ? argument_sample_for(call, 1, model) : NULL;
    SCOPED_MEMORY double *steps = sample ? surprisals(call->context, model, sample) : NULL;
    if (steps == NULL)
        return FAILED;
    for (size_t i = 0; i < sample_symbol_count(sample) + sample->count; i++)
        steps[i] /= divisor;
    if (is_text(call->arguments[1]))
        return floats_list(call->context, steps, sample_symbol_count(sample) + can_stop(model));
    Value lists = list_value(call->context);
    for (size_t row = 0; row < sample->count && !is_failed(lists); row++)
        list_add(call->context, &lists,
                 floats_list(call->context, steps + sample->starts[row] + row,
                             sample_word(sample, row).length + can_stop(model)));
    return lists;
}

static Value builtin_predictions(Call *call) {
    Context *context = call->context;
    const Machine *model = call->arguments[0].machine;
    SCOPED(Sample) *sample = argument_sample_for(call, 1, model);
    SCOPED(Names) *events = sample ? names_copy(context, model->alphabet) : NULL;
    if (events == NULL || names_add_unique(context, events, END_OF_WORD_NAME) == NO_INDEX)
        return FAILED;
    Word word = sample_word(sample, 0);
    size_t known = 0;
    SCOPED_NUMBERS Number *rows = predict_throughout(context, model, word, &known);
    Value table = rows ? numbers_table(context, NULL, word.length + 1, events, rows) : FAILED;
    if (rows && known <= word.length)
        warn(context, "nothing can follow the first %zu symbol%s, so the rows from there on are nil", known,
             plural(known));
    for (size_t row = known; row <= word.length && !is_failed(table); row++)
        for (Symbol event = 0; event < names_count(events); event++)
            table_put(context, &table, row, event, NIL);
    return table;
}

static Value builtin_weigh(Call *call) {
    Context *context = call->context;
    const Machine *machine = call->arguments[0].machine;
    SCOPED(Sample) *sample = argument_sample(call, 1, machine->alphabet);
    SCOPED_NUMBERS Number *weights =
        sample && !machine->is_acceptor
            ? distribution_weights(context, (Distribution){.model = machine}, sample)
            : NULL;
    Value list = context_failed(context) ? FAILED : list_value(context);
    for (size_t row = 0; sample && !is_failed(list) && row < sample->count; row++) {
        bool accepted = false;
        if (!weights)
            machine_accepts(context, machine, sample_word(sample, row), &accepted);
        Number weight = weights ? weights[row] : number_integer(accepted);
        list_add(
            context, &list,
            number_value(context, underflows(weight) ? number_float(number_sign(weight) * DBL_MIN) : weight));
    }
    return list;
}

static Value builtin_logprob(Call *call) {
    const Machine *model = call->arguments[0].machine;
    double divisor = 1;
    SCOPED_NUMBER Number weight = {0};
    if (!argument_log_base(call, 2, &divisor) || (is_event(call, 3) && !weigh_event(call, 3, false, &weight)))
        return FAILED;
    if (is_event(call, 3))
        return number_sign(weight) < 0 ? FAIL(call->context, "a negative weight has no logarithm")
                                       : float_value(call->context, number_log(weight) / divisor);
    SCOPED(Sample) *sample = argument_sample_for(call, 1, model);
    SCOPED_MEMORY double *logs = sample ? log_probabilities(call->context, model, sample) : NULL;
    if (logs == NULL)
        return FAILED;
    warn_if_never_stops(call->context, model);
    for (size_t row = 0; row < sample->count; row++)
        logs[row] /= divisor;
    return is_text(call->arguments[1]) ? float_value(call->context, logs[0])
                                       : floats_list(call->context, logs, sample->count);
}

static Value builtin_predict(Call *call) {
    const Machine *model = call->arguments[0].machine;
    SCOPED_MEMORY bool *ended = NULL;
    SCOPED(Sample) *prefix = read_prefixes_for(call->context, call->arguments[1], model, &ended);
    if (prefix && ended[0]) {
        fail(call->context, "nothing comes after </s>, which ends the word");
        hint(call->context, "leave it out");
    }
    if (prefix == NULL || ended[0])
        return blame(call, 1);
    SCOPED_NUMBERS Number *probabilities = predict(call->context, model, sample_word(prefix, 0));
    if (probabilities == NULL)
        return FAILED;
    Value result = map_value(call->context);
    Symbol count = machine_symbol_count(model);
    for (Symbol event = 0; event <= count; event++)
        map_put(call->context, &result, symbol_name(model->alphabet, event < count ? event : END_OF_WORD),
                number_value(call->context, probabilities[event]));
    return result;
}

static Value builtin_loglik(Call *call) {
    const Machine *model = call->arguments[0].machine;
    double divisor = 1;
    double total = 0;
    SCOPED(Sample) *sample =
        argument_log_base(call, 2, &divisor) ? argument_sample_for(call, 1, model) : NULL;
    if (sample == NULL || !log_likelihood(call->context, model, sample, &total))
        return FAILED;
    warn_if_never_stops(call->context, model);
    return float_value(call->context, total / divisor);
}

static Value builtin_perplexity(Call *call) {
    const Machine *model = call->arguments[0].machine;
    SCOPED(Sample) *sample = argument_sample_for(call, 1, model);
    double value = 0;
    return sample && perplexity(call->context, model, sample, &value) ? float_value(call->context, value)
                                                                      : FAILED;
}

static Value builtin_generate(Call *call) {
    enum { MODEL, COUNT, LENGTH, SEED, PATHS };
    const Machine *model = call->arguments[MODEL].machine;
    if (model->is_acceptor && call->arguments[PATHS].boolean) {
        fail(call->context, "an acceptor has no probabilities to draw paths by");
        return HINT(call->context, "paths(L, w) lists those of a word");
    }
    if (model->is_acceptor)
        return library_call(call->interpreter, "_generate_uniformly", call->arguments, PATHS);
    uint64_t seed = argument_seed(call, SEED);
    SCOPED(Value)
    words = sample_value(generate(call->context, model, argument_count(call, COUNT, 1),
                                  argument_count(call, LENGTH, ANY_LENGTH), seed));
    if (is_failed(words) || !call->arguments[PATHS].boolean)
        return value_take(&words);
    Value arguments[] = {call->arguments[MODEL], words, integer_value((int64_t)(seed >> 2))};
    return library_call(call->interpreter, "_with_paths", arguments, COUNT_OF(arguments));
}

#define COIN "M = pfa { start s;  s -a-> s : 1/2;  s -b-> s : 1/4;  final s : 1/4 }\n"

static const Builtin builtins[] = {
    {"prob",
     builtin_prob,
     {{"M", TAKES_MODEL}, {"w", TAKES_WORDS | TAKES_ACCEPTOR}, {"length", TAKES_COUNT, OPTIONAL}},
     "The probability of a word, summed over all its paths. It is exact on an exact model. A sample or a "
     "list gives a list. An acceptor gives the probability that the word is one of its own, and of that "
     "`length`, which a model that never stops needs unless they all have the same.",
     COIN "prob(M, \"ab\")  #=> 0.03125\n"
          "prob(M, [\"\", \"a\"])  #=> [0.25, 0.125]\n"
          "prob(M, regex(\"a.\", alphabet: M))  #=> 0.09375"},
    {"logprob",
     builtin_logprob,
     {{"M", TAKES_MODEL},
      {"w", TAKES_WORDS | TAKES_ACCEPTOR},
      {"base", TAKES_NUMBER, OPTIONAL},
      {"length", TAKES_COUNT, OPTIONAL}},
     "The logarithm of a word's probability, natural unless a base is given. It never underflows. A sample "
     "or a list gives a list, and an acceptor is taken as by `prob`.",
     COIN "logprob(M, repeat(\"a\", 5000), base: 2)  #~> -5002"},
    {"prefix_prob",
     builtin_prefix_prob,
     {{"M", TAKES_MODEL}, {"w", TAKES_WORDS}, {"log", TAKES_BOOLEAN, "false"}},
     "The probability that a word starts with this prefix, or its natural logarithm, which never underflows. "
     "A sample or a list gives a list.",
     COIN "prefix_prob(M, \"ab\")  #=> 0.125"},
    {"surprisal",
     builtin_surprisal,
     {{"M", TAKES_MODEL}, {"w", TAKES_WORDS}, {"base", TAKES_NUMBER, OPTIONAL}},
     "For each symbol, minus the logarithm of its probability given those before it; and last that of "
     "stopping, "
     "if the model stops. They sum to `-logprob`. From a symbol that cannot come, they are all inf. A sample "
     "or a "
     "list gives a list of such lists.",
     COIN "surprisal(M, \"ab\", base: 2)  #=> [1, 2, 2]"},
    {"predictions",
     builtin_predictions,
     {{"M", TAKES_MODEL}, {"w", TAKES_WORD}},
     "A table whose row i is what `predict` gives after the first i symbols, all in one pass.",
     COIN "predictions(M, \"ab\")[2, \"<end>\"]  #=> 0.25"},
    {"_weigh",
     builtin_weigh,
     {{"A", TAKES_MACHINE}, {"D", TAKES_SAMPLE}},
     "The weight of each word, with no warning, and never 0 by underflow. An acceptor gives 1 or 0, and a "
     "model that never stops the weights of prefixes."},
    {"predict",
     builtin_predict,
     {{"M", TAKES_MODEL}, {"w", TAKES_WORD}},
     "A map from each symbol, and \"<end>\" for stopping, to its probability of coming next after the "
     "prefix.",
     COIN "predict(M, \"ab\")  #=> {a: 0.5, b: 0.25, \"<end>\": 0.25}"},
    {"loglik",
     builtin_loglik,
     {{"M", TAKES_MODEL}, {"D", TAKES_SAMPLE}, {"base", TAKES_NUMBER, OPTIONAL}},
     "The log-likelihood of a sample: the sum of logprob over its rows, each times its weight. Rows labelled "
     "\"-\" are left out.",
     COIN "loglik(M, {a: 2, b: 1}, base: 2)  #~> -10"},
    {"perplexity",
     builtin_perplexity,
     {{"M", TAKES_MODEL}, {"D", TAKES_SAMPLE}},
     "Among how many equally likely symbols the model seems to choose at each step of the sample. Lower is "
     "better. Each stop counts as one symbol, unless the model is endless.",
     COIN "perplexity(M, [\"bb\", \"\"])  #~> 4"},
    {"generate",
     builtin_generate,
     {{"M", TAKES_MACHINE},
      {"n", TAKES_COUNT, "1"},
      {"length", TAKES_COUNT, OPTIONAL},
      {"seed", TAKES_SEED, OPTIONAL},
      {"paths", TAKES_BOOLEAN, "false"}},
     "A sample of n random words. With `length:` they are drawn from the words of just that length, which an "
     "endless model needs. So does an acceptor, each of whose words of that length is as likely. "
     "`paths: true` gives the same words in a list of `{word, path}`, each with the states that made it.",
     COIN "[len(w) for w in generate(M, 3, length: 4)]  #=> [4, 4, 4]"},
};

const Topic probabilities_topic = {"Probabilities of words", SECTION_PROBABILITIES, BUILTINS(builtins)};
