#include "runtime/learn/classes/expected_steps.h"

#include "runtime/algebra/combine.h"
#include "runtime/algebra/complement.h"
#include "runtime/algebra/epsilon.h"
#include "runtime/algebra/language.h"
#include "runtime/algebra/sums.h"
#include "runtime/algebra/trail.h"
#include "runtime/algebra/trim.h"
#include "runtime/infer/lattice.h"
#include "runtime/learn/classes/structure_machine.h"
#include "runtime/model/rewrite.h"
#include "runtime/model/sample_builder.h"

typedef struct {
    SampleBuilder rows;
    VECTOR(bool) ends_in_stop;
    Witness word;
} StepList;

DEFINE_CLEANUP(StepList, list) {
    sample_builder_clear(&list->rows);
    release(list->ends_in_stop.items);
    witness_clear(&list->word);
}

static bool add_step(Context *context, StepList *list, const Trail *trail, TrailStep last, bool is_stop,
                     Number weight) {
    return witness_spell(context, &list->word, trail, last) && keep_going(context) &&
           vector_push(context, &list->ends_in_stop, is_stop) &&
           sample_builder_add_row(context, &list->rows, witness_word(&list->word), weight, NULL);
}

// The sums are NULL for an acceptor.
static bool add_steps(Context *context, StepList *list, const Automaton *product, const Number *arrivals,
                      const Number *completions) {
    SCOPED_MEMORY Trail trail = {0};
    SCOPED_MEMORY IndexVector queue = {0};
    SCOPED_MEMORY bool *seen = ALLOCATE(context, product->state_count, bool);
    for (uint32_t i = 0; seen && i < product->start_count; i++)
        seen[product->starts[i]] =
            vector_push(context, &queue, product->starts[i]) && vector_push(context, &trail, EMPTY_TRAIL);
    for (uint32_t next = 0; next < trail.count && !context_failed(context); next++) {
        State state = queue.items[next];
        Number arrival = arrivals ? arrivals[state] : number_integer(1);
        SCOPED_NUMBER Number weight = number_multiply(arrival, final_weight(product, state));
        if (product->is_final[state] && !add_step(context, list, &trail, trail.items[next], true, weight))
            return false;
        FOR_EACH_ARC(arc, product, state) {
            State target = product->targets[arc];
            TrailStep step = {next, product->symbols[arc]};
            if (!seen[target] &&
                !(vector_push(context, &queue, target) && vector_push(context, &trail, step)))
                return false;
            seen[target] = true;
            number_replace(&weight, number_multiply(arrival, arc_weight(product, arc)));
            number_scale(&weight, completions ? completions[target] : number_integer(1));
            if (!add_step(context, list, &trail, step, false, weight))
                return false;
        }
    }
    return !context_failed(context);
}

static Automaton *accepting_all(Context *context, const Automaton *dfa) {
    SCOPED(Automaton) *complete = automaton_complete(context, dfa);
    SCOPED(Builder) builder = {0};
    bool added = complete && builder_add_copy(context, &builder, complete, (Renumbering){0});
    for (State state = 0; added && state < complete->state_count; state++)
        added = builder_add_final(context, &builder, state, number_integer(1));
    return added ? builder_finish(context, &builder, dfa->machine.alphabet) : NULL;
}

// The DFA only tells contexts apart here, so that a word which it rejects is found later and not dropped.
static bool add_product(Context *context, StepList *list, const Automaton *source, const Automaton *dfa) {
    SCOPED(Automaton) *contexts = accepting_all(context, dfa);
    SCOPED(Automaton) *whole = contexts ? automaton_intersect(context, source, contexts) : NULL;
    SCOPED(Automaton) *product = whole ? automaton_trim(context, whole) : NULL;
    if (product == NULL || product->machine.is_acceptor)
        return product && add_steps(context, list, product, NULL, NULL);
    SCOPED_NUMBERS Number *arrivals = arrival_weights(context, product);
    SCOPED_NUMBERS Number *completions = arrivals ? completion_weights(context, product) : NULL;
    return completions && add_steps(context, list, product, arrivals, completions);
}

static bool check_source(Context *context, const Machine *source, const ClassOptions *options) {
    if (source->is_acceptor && !options->boolean) {
        fail(context, "an acceptor has no probabilities to learn");
        return hint(context, "boolean: true gives the smallest language of the class that holds it");
    }
    if (!can_stop(source)) {
        fail(context, "the model never stops, so it has no whole words to learn from");
        return hint(context, "give a sample, as from generate(M, 1000, length: 20)");
    }
    if (as_automaton(source) && as_automaton(source)->has_negative_weights && !options->boolean) {
        fail(context, "the model has negative weights, so its steps cannot be counted");
        return hint(context, "give a sample, or a PFA");
    }
    return !options->chooses_penalty ||
           fail(context, "penalty: \"auto\" holds some words out, so it needs a sample and not a model");
}

static Automaton *source_over(Context *context, const Machine *source, const ModelClass *model_class,
                              bool boolean) {
    SCOPED(Names) *own = class_own_alphabet(context, model_class);
    SCOPED(Names) *alphabet = own ? names_union(context, own, source->alphabet) : NULL;
    if (alphabet && class_feature_table(model_class) && names_count(alphabet) > names_count(own)) {
        fail(context, "the automaton has a symbol that the feature table has no row for");
        return NULL;
    }
    SCOPED(Automaton) *expanded = alphabet ? machine_expand(context, source) : NULL;
    SCOPED(Automaton) *kept = expanded && boolean ? automaton_support(context, expanded) : TAKE(expanded);
    SCOPED(Automaton) *plain = kept && boolean ? automaton_remove_epsilon(context, kept) : TAKE(kept);
    return plain ? automaton_over(context, plain, class_feature_table(model_class) ? own : alphabet) : NULL;
}

Sample *expected_steps_in(Context *context, const Machine *source, const ModelClass *model_class,
                          const ClassOptions *options) {
    SCOPED(Automaton) *words = check_source(context, source, options)
                                   ? source_over(context, source, model_class, options->boolean)
                                   : NULL;
    SCOPED(Machine) *structure = words ? class_acceptor(context, model_class, words->machine.alphabet) : NULL;
    SCOPED(AutomatonList) dfas = {0};
    // A language asks of each factor only which steps it takes, whatever the others do meanwhile.
    if (structure == NULL ||
        !(options->boolean ? automaton_list_add_factors(context, &dfas, structure)
                           : automaton_list_adopt(context, &dfas, machine_expand(context, structure)))) {
        if (context->error.kind == ERROR_LIMIT) {
            context->error.hint[0] = '\0';
            hint(context, "learn from a sample instead, as from generate(M, 100000)");
        }
        return NULL;
    }
    SCOPED(StepList) list = {{.declared = words->machine.alphabet}};
    for (size_t i = 0; i < dfas.count; i++)
        if (!add_product(context, &list, words, dfas.items[i]))
            return NULL;
    if (list.ends_in_stop.count == 0) {
        fail(context, "the automaton has no word to learn from");
        return NULL;
    }
    Sample *steps = sample_builder_finish(context, &list.rows);
    if (steps)
        steps->ends_in_stop = TAKE(list.ends_in_stop.items);
    return steps;
}
