#include "lang/builtins/distribution_argument.h"

bool argument_log_base(Call *call, int index, double *divisor) {
    *divisor = is_given(call, index) ? number_log(value_number(call->arguments[index])) : 1;
    if (*divisor > 0 && isfinite(*divisor))
        return true;
    blame(call, index);
    return fail(call->context, "the base of a logarithm must be a finite number above 1");
}

void warn_if_never_stops(Context *context, const Machine *model) {
    if (gives_only_prefixes(model))
        warn(context, "this model has no final state, so it never stops and gives every whole word 0; "
                      "prefix_prob gives the probability that it starts with a word");
}

void warn_if_beyond_floats(Context *context, const char *what, Number number) {
    if (!number_is_exact(number) && !number_is_double(number))
        warn(context, "%s is beyond the range of a float: its natural logarithm is %.12g", what,
             number_log(number_abs(number)));
}
