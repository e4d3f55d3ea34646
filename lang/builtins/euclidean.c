// The inner product and the square of the Euclidean distance.

#include "lang/builtins/distribution_argument.h"
#include "runtime/measure/l2.h"

typedef bool (*Measure)(Context *context, Distribution a, Distribution b, size_t length, Number *result);

static Value measure(Call *call, Measure function) {
    SCOPED(Sides) sides = {0};
    SCOPED_NUMBER Number result = {0};
    if (!argument_sides(call, &sides) ||
        !function(call->context, sides.a, sides.b, argument_length(call, 2), &result))
        return FAILED;
    warn_if_beyond_floats(call->context, "the result", result);
    return number_value(call->context, result);
}

static Value builtin_l2sq(Call *call) {
    return measure(call, l2_squared);
}

static Value builtin_inner(Call *call) {
    return measure(call, inner_product);
}

#define TWO_SIDES                                                                                            \
    {                                                                                                        \
        {"M", TAKES_DISTRIBUTION}, {"N", TAKES_DISTRIBUTION}, {                                              \
            "length", TAKES_COUNT, OPTIONAL                                                                  \
        }                                                                                                    \
    }
#define TWO_LOOPS                                                                                            \
    "M = pfa { start s;  s -a-> s : 1/2;  final s : 1/2 }\n"                                                 \
    "N = pfa { start s;  s -a-> s : 1/3;  final s : 2/3 }\n"

static const Builtin builtins[] = {
    {"l2sq", builtin_l2sq, TWO_SIDES, "The square of l2, which is exact on exact input.",
     TWO_LOOPS "l2sq(M, N)  #=> 1/30\n"
               "l2sq(M, [\"\", \"a\"])  #=> 1/12"},
    {"inner", builtin_inner, TWO_SIDES,
     "The sum over all words of the products of their probabilities: the chance that the two draw the same "
     "word. It is exact on exact input.",
     TWO_LOOPS "inner(M, N)  #=> 0.4"},
};

const Topic euclidean_topic = {"Exact Euclidean sums", SECTION_DISTANCES, BUILTINS(builtins)};
