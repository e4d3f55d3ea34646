// The likeliest words of a model.

#include "runtime/infer/top.h"

#include "lang/builtins/distribution_argument.h"

static Value builtin_top(Call *call) {
    Context *context = call->context;
    SCOPED(Sample) *words = top_words(context, call->arguments[0].machine, (size_t)call->arguments[1].integer,
                                      argument_count(call, 2, ANY_LENGTH));
    if (words == NULL)
        return FAILED;
    Value result = map_value(context);
    size_t underflows = 0;
    for (size_t row = 0; row < words->count && !is_failed(result); row++) {
        Word word = sample_word(words, row);
        Number weight = sample_weight(words, row);
        underflows += !number_is_exact(weight) && number_to_double(weight) == 0;
        map_put_value(context, &result, word_value(context, words->alphabet, word.symbols, word.length),
                      number_value(context, weight));
    }
    if (underflows > 0)
        warn(context,
             "for %zu word%s the probability is too small for a float and shows as 0; the order is right, "
             "and logprob gives the logarithm",
             underflows, plural(underflows));
    return result;
}

static const Builtin builtins[] = {
    {"top",
     builtin_top,
     {{"M", TAKES_MODEL}, {"k", TAKES_COUNT, "10"}, {"length", TAKES_COUNT, OPTIONAL}},
     "A map of the k likeliest words to their probabilities, each summed over all its paths. Of equal words "
     "the "
     "shorter comes first, and then the first in the alphabet's order. `length:` keeps to the words of one "
     "length.",
     "M = pfa { start s;  s -a-> s : 1/2;  s -b-> s : 1/4;  final s : 1/4 }\n"
     "top(M, 4)  #=> {\"\": 0.25, a: 0.125, b: 0.0625, aa: 0.0625}"},
};

const Topic top_topic = {"The likeliest words", SECTION_PROBABILITIES, BUILTINS(builtins)};
