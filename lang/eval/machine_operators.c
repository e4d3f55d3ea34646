#include "lang/eval/machine_operators.h"

#include "lang/eval/explain.h"
#include "lang/value/words.h"
#include "runtime/algebra/combine.h"
#include "runtime/algebra/complement.h"
#include "runtime/algebra/determinize.h"
#include "runtime/infer/score.h"
#include "runtime/measure/equivalence.h"
#include "runtime/measure/transducer_equality.h"
#include "runtime/model/rewrite.h"

typedef Automaton *(*Combination)(Context *context, const Automaton *a, const Automaton *b);

static bool check_not_hmm(Context *context, Operator operation, const Machine *machine) {
    if (!machine->weighs_prefixes)
        return true;
    fail(context, "`%s` does not take an %s", operator_text(operation), machine_kind(machine));
    return hint(context, "pfa(H) gives the same model as a PFA that never stops");
}

static void warn_if_complement_is_narrow(Context *context, const Machine *machine, const Machine *other) {
    const Automaton *automaton = as_automaton(machine);
    for (Symbol symbol = 0; automaton && automaton->is_complement && symbol < machine_symbol_count(other);
         symbol++) {
        const char *name = names_text(other->alphabet, symbol);
        if (names_find(machine->alphabet, name, strlen(name)) == NO_INDEX) {
            warn(context,
                 "the complement was taken over an alphabet without \"%s\", so it has no word with that "
                 "symbol; declare the whole alphabet before `~`, or use `-`",
                 name);
            return;
        }
    }
}

void warn_if_spelled_apart(Context *context, const Machine *model, const Machine *acceptor) {
    if (!model->alphabet->has_long_names || !acceptor->is_acceptor || acceptor->alphabet->has_long_names)
        return;
    for (Symbol symbol = 0; symbol < machine_symbol_count(acceptor); symbol++) {
        const char *name = names_text(acceptor->alphabet, symbol);
        if (names_find(model->alphabet, name, strlen(name)) == NO_INDEX) {
            warn(context,
                 "one side has symbols of several characters, and lacks the other's \"%s\"; "
                 "regex(text, alphabet: M) reads the text in M's symbols",
                 name);
            return;
        }
    }
}

// Such a PFA gives every whole word 0, and that is all that these operators keep of it.
static void warn_if_prefixes_are_lost(Context *context, Operator operation, const Machine *a,
                                      const Machine *b) {
    if ((operation == OPERATOR_INTERSECT || operation == OPERATOR_SUBTRACT) &&
        (a->is_endless || b->is_endless))
        warn(context,
             "a PFA that never stops gives every whole word 0, so `%s` keeps nothing of it; `*` with a DFA "
             "filters it at each step",
             operator_text(operation));
}

static Value combine(Context *context, Combination combination, const Machine *a, const Machine *b) {
    SCOPED(Automaton) *left = machine_expand(context, a);
    SCOPED(Automaton) *right = left ? machine_expand(context, b) : NULL;
    return right ? machine_value(combination(context, left, right)) : FAILED;
}

static Value refuse_kinds(Context *context, Operator operation, const Machine *a, const Machine *b,
                          const char *way_out) {
    fail(context, "`%s` is not defined between this %s and this %s", operator_text(operation),
         machine_kind(a), machine_kind(b));
    return HINT(context, "%s", way_out);
}

static Value compare_languages(Context *context, Operator operation, const Machine *a, const Machine *b) {
    if (!a->is_acceptor || !b->is_acceptor)
        return refuse_kinds(context, operation, a, b,
                            "it compares languages; support(M) is the acceptor of a model");
    bool rising = operation == OPERATOR_LESS || operation == OPERATOR_AT_MOST;
    bool strict = operation == OPERATOR_LESS || operation == OPERATOR_GREATER;
    const Machine *smaller = rising ? a : b;
    const Machine *larger = rising ? b : a;
    bool included = false;
    bool equal = false;
    if (!acceptor_includes(context, larger, smaller, &included) ||
        (included && strict && !acceptor_includes(context, smaller, larger, &equal)))
        return FAILED;
    return boolean_value(included && !equal);
}

static Value apply_to_two(Context *context, Operator operation, const Machine *a, const Machine *b) {
    switch (operation) {
    case OPERATOR_INTERSECT: return combine(context, automaton_intersect, a, b);
    case OPERATOR_MULTIPLY: return machine_value(coemission_product(context, a, b));
    case OPERATOR_UNION:
        if (a->is_acceptor && b->is_acceptor)
            return combine(context, automaton_add, a, b);
        return refuse_kinds(context, operation, a, b,
                            "it unites acceptors; a mixture of models is 0.5 * A + 0.5 * B");
    case OPERATOR_ADD:
        if (!a->is_acceptor && !b->is_acceptor)
            return combine(context, automaton_add, a, b);
        return refuse_kinds(context, operation, a, b,
                            "it adds models; acceptors have `|` for union, and concat(A, B)");
    case OPERATOR_SUBTRACT:
        if (a->is_acceptor && !b->is_acceptor)
            return refuse_kinds(context, operation, a, b, "support(M) is the acceptor of a model");
        return combine(context, b->is_acceptor ? automaton_difference : automaton_subtract, a, b);
    case OPERATOR_LESS:
    case OPERATOR_AT_MOST:
    case OPERATOR_GREATER:
    case OPERATOR_AT_LEAST: return compare_languages(context, operation, a, b);
    default: return refuse_kinds(context, operation, a, b, "automata take & * + - | == and <=");
    }
}

bool check_same_tapes(Context *context, const char *operation, const Machine *a, const Machine *b) {
    if (is_transducer(a) == is_transducer(b))
        return true;
    fail(context, "`%s` cannot join a transducer and this %s", operation,
         machine_kind(is_transducer(a) ? b : a));
    return hint(context,
                "compose(L, T) restricts what T reads, and compose(L, L) is the transducer that copies L");
}

static Value refuse_transducer(Context *context, Operator operation) {
    fail(context, "`%s` does not take a transducer", operator_text(operation));
    return HINT(context, "transducers take | + and ==; for the rest there are compose, apply and project");
}

// Beside weights, each alignment of a relation weighs 1.
static Automaton *as_term(Context *context, const Machine *transducer, const Machine *other) {
    if (!transducer->is_acceptor || other->is_acceptor)
        return machine_expand(context, transducer);
    SCOPED(Automaton) *once = automaton_determinize(context, as_automaton(transducer));
    return once ? automaton_with_weights(context, once, WEIGHTS_EXACT) : NULL;
}

static Value apply_to_transducers(Context *context, Operator operation, const Machine *a, const Machine *b) {
    bool equal = is_transducer(a) && is_transducer(b);
    if (operation == OPERATOR_EQUAL)
        return !equal || transducers_equal(context, as_automaton(a), as_automaton(b), &equal)
                   ? boolean_value(equal)
                   : FAILED;
    if (!check_same_tapes(context, operator_text(operation), a, b))
        return FAILED;
    if (operation != OPERATOR_UNION && operation != OPERATOR_ADD)
        return refuse_transducer(context, operation);
    SCOPED(Automaton) *left = as_term(context, a, b);
    SCOPED(Automaton) *right = left ? as_term(context, b, a) : NULL;
    return right ? machine_value(automaton_add(context, left, right)) : FAILED;
}

static Value apply_between(Context *context, Operator operation, const Machine *a, const Machine *b) {
    if (is_transducer(a) || is_transducer(b))
        return apply_to_transducers(context, operation, a, b);
    warn_if_complement_is_narrow(context, a, b);
    warn_if_complement_is_narrow(context, b, a);
    bool equal = false;
    if (operation == OPERATOR_EQUAL)
        return machines_equal(context, a, b, &equal) ? boolean_value(equal) : FAILED;
    if (!check_not_hmm(context, operation, a) || !check_not_hmm(context, operation, b))
        return FAILED;
    warn_if_spelled_apart(context, a, b);
    warn_if_spelled_apart(context, b, a);
    warn_if_prefixes_are_lost(context, operation, a, b);
    return apply_to_two(context, operation, a, b);
}

static Value scale(Context *context, Operator operation, const Machine *machine, Number factor) {
    if (is_transducer(machine)) {
        SCOPED(Automaton) *term = as_term(context, machine, &(Machine){0});
        return term ? machine_value(automaton_scale(context, term, factor)) : FAILED;
    }
    if (machine->is_acceptor) {
        fail(context, "an acceptor has no weights to scale");
        return HINT(context, "`~L` is its complement, and normalize(L, local: true) a PFA with its arcs");
    }
    SCOPED(Automaton) *automaton =
        check_not_hmm(context, operation, machine) ? machine_expand(context, machine) : NULL;
    return automaton ? machine_value(automaton_scale(context, automaton, factor)) : FAILED;
}

static Value divide(Context *context, const Machine *machine, Number divisor) {
    if (number_is_zero(divisor))
        return FAIL(context, "division by zero");
    SCOPED_NUMBER Number factor = number_divide(number_integer(1), divisor);
    return scale(context, OPERATOR_DIVIDE, machine, factor);
}

static Value complement(Context *context, const Machine *machine) {
    if (!machine->is_acceptor) {
        fail(context, "`~` takes an acceptor, and this is a %s", machine_kind(machine));
        return HINT(context, "~support(M) has the words to which a model gives 0");
    }
    SCOPED(Automaton) *automaton = machine_expand(context, machine);
    return automaton ? machine_value(automaton_complement(context, automaton)) : FAILED;
}

static Value contains_word(Context *context, const Machine *machine, Value word) {
    if (!is_text(word)) {
        fail(context, "`in` asks an automaton about one word, and this is %s", type_phrase(word).text);
        return HINT(context,
                    "a list is several words: use [w in A for w in words], or word([...]) to spell one out");
    }
    if (gives_only_prefixes(machine))
        warn(context,
             "this model never stops, so no whole word is in it; prefix_prob(M, w) > 0 asks about a prefix");
    SCOPED(Sample) *sample = read_sample_for(context, word, machine);
    bool accepted = false;
    return sample && machine_accepts(context, machine, sample_word(sample, 0), &accepted)
               ? boolean_value(accepted)
               : FAILED;
}

static Value apply(Context *context, Operator operation, Value left, Value right) {
    if ((operation == OPERATOR_IN && is_transducer(right.machine)) ||
        (operation == OPERATOR_COMPLEMENT && is_transducer(left.machine)))
        return refuse_transducer(context, operation);
    switch (operation) {
    case OPERATOR_IN: return contains_word(context, right.machine, left);
    case OPERATOR_COMPLEMENT: return complement(context, left.machine);
    case OPERATOR_NEGATE: return scale(context, operation, left.machine, number_integer(-1));
    case OPERATOR_PLUS: return value_copy(left);
    default: break;
    }
    if (left.type == VALUE_MACHINE && right.type == VALUE_MACHINE)
        return apply_between(context, operation, left.machine, right.machine);
    if (operation == OPERATOR_MULTIPLY && is_number(left))
        return scale(context, operation, right.machine, value_number(left));
    if (operation == OPERATOR_MULTIPLY && is_number(right))
        return scale(context, operation, left.machine, value_number(right));
    if (operation == OPERATOR_DIVIDE && is_number(right))
        return divide(context, left.machine, value_number(right));
    return FAILED;
}

Value apply_machine_operator(Context *context, Operator operation, Value left, Value right) {
    Value result = apply(context, operation, left, right);
    return left.type == VALUE_MACHINE && is_transducer(left.machine)
               ? result
               : explain_operator(context, operation, result, left, right);
}
