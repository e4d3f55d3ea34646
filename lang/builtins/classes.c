#include "lang/builtins/class_value.h"
#include "runtime/learn/classes/event_tables.h"
#include "runtime/learn/classes/structure_machine.h"

static bool read_span(Call *call, int index, uint32_t *span) {
    if (call->arguments[index].integer > MAX_CLASS_SPAN) {
        blame(call, index);
        return fail_limit(call->context, "%s's %s can be at most %d", call->builtin->name,
                          call->builtin->parameters[index].name, MAX_CLASS_SPAN);
    }
    *span = (uint32_t)call->arguments[index].integer;
    return true;
}

// The first argument is k, and the last is the alphabet.
static Value class_or_acceptor(Call *call, ClassTerm term) {
    int last = builtin_parameter_count(call->builtin) - 1;
    SCOPED(ModelClass) *model_class = read_span(call, 0, &term.k) ? class_of_term(call->context, term) : NULL;
    if (model_class == NULL || !is_given(call, last))
        return class_value(call->context, TAKE(model_class));
    SCOPED(Names) *alphabet = argument_alphabet(call, last);
    return alphabet ? machine_value(class_acceptor(call->context, model_class, alphabet)) : FAILED;
}

static Value builtin_sl(Call *call) {
    return class_or_acceptor(call, (ClassTerm){TERM_SL});
}

static Value builtin_sp(Call *call) {
    return class_or_acceptor(call, (ClassTerm){TERM_SP});
}

static Value builtin_pt(Call *call) {
    return class_or_acceptor(call, (ClassTerm){TERM_PT});
}

static Value builtin_tsl(Call *call) {
    Value given = call->arguments[1];
    if (is_nil(given))
        return class_or_acceptor(call, (ClassTerm){TERM_TSL});
    if (given.type == VALUE_STRING && strcmp(given.string->text, "auto") == 0)
        warn(call->context,
             "\"auto\" is read as the tier of a, u, t and o, and no tier is searched for; leave it "
             "out to have it learned");
    SCOPED(Names) *tier = argument_alphabet(call, 1);
    return tier ? class_or_acceptor(call, (ClassTerm){TERM_TSL, .tier = tier}) : FAILED;
}

static Value builtin_slp(Call *call) {
    ClassTerm term = {TERM_SLP};
    return read_span(call, 1, &term.l) ? class_or_acceptor(call, term) : FAILED;
}

static FeatureTable *read_feature_table(Context *context, const Names *segments, const Table *table) {
    SCOPED(FeatureTable) *features = feature_table_create(context, segments, table->columns);
    for (Symbol row = 0; features && row < table->row_count; row++)
        for (uint32_t column = 0; column < table_column_count(table); column++)
            if (!feature_table_set(context, features, row, column,
                                   table_cell(table, row, column).string->text))
                return NULL;
    return TAKE(features);
}

static Value builtin_featural(Call *call) {
    SCOPED(ModelClass) *base = read_class(call->context, call->arguments[0]);
    if (base == NULL)
        return blame(call, 0);
    SCOPED(Names) *segments = argument_alphabet(call, 1);
    SCOPED(FeatureTable) *table =
        segments ? read_feature_table(call->context, segments, call->arguments[2].table) : NULL;
    return table ? class_value(call->context, class_featural(call->context, base, table)) : blame(call, 1);
}

static Value event_table_value(Context *context, const EventTable *table) {
    return numbers_table(context, table->rows, names_count(table->rows), table->columns, table->cells);
}

static Value tables_value(Context *context, const EventTables *tables, bool as_list) {
    if (!as_list)
        return event_table_value(context, tables->items);
    Value list = list_value(context);
    for (size_t i = 0; i < tables->count; i++)
        list_add(context, &list, event_table_value(context, &tables->items[i]));
    return list;
}

static Value builtin_frequencies(Call *call) {
    Context *context = call->context;
    SCOPED(ModelClass) *model_class = read_class(context, call->arguments[1]);
    if (model_class == NULL)
        return blame(call, 1);
    SCOPED(Sample) *sample = read_sample_for_class(context, call->arguments[0], model_class);
    SCOPED(EventTables) tables = {0};
    if (sample == NULL ||
        !find_frequencies(context, sample, model_class, call->arguments[2].boolean, &tables))
        return blame(call, 0);
    return tables_value(context, &tables, !class_is_one_dfa(model_class));
}

static Value builtin_mean_coemission(Call *call) {
    const Machine *model = call->arguments[1].machine;
    SCOPED(Sample) *sample = argument_sample(call, 0, model->alphabet);
    SCOPED(EventTables) tables = {0};
    if (sample == NULL || !find_mean_coemission(call->context, sample, model, &tables))
        return FAILED;
    return tables_value(call->context, &tables, as_factored(model) != NULL);
}

static const Builtin builtins[] = {
    {"sl",
     builtin_sl,
     {{"k", TAKES_POSITIVE}, {"alphabet", TAKES_ALPHABET, OPTIONAL}},
     "The strictly local class: what comes next depends on the last k - 1 symbols. Like every class it takes "
     "the alphabet of the sample and joins others with `*`; given `alphabet`, it is a DFA at once.",
     "states(sl(2, alphabet: \"ab\"))  #=> [\"λ\", \"a\", \"b\"]\n"
     "predict(learn([\"ab\", \"aabb\"], sl(2)), \"a\").b  #=> 2/3"},
    {"sp",
     builtin_sp,
     {{"k", TAKES_POSITIVE}, {"alphabet", TAKES_ALPHABET, OPTIONAL}},
     "The strictly piecewise class: a factor for each string shorter than k, which follows how much of that "
     "string has come, at any distance.",
     "parameters(sp(2, alphabet: \"ab\"))  #=> 15\n"
     "\"saʃa\" in learn([\"sasa\", \"ʃaʃa\"], sp(2), boolean: true)  #=> false"},
    {"pt",
     builtin_pt,
     {{"k", TAKES_POSITIVE}, {"alphabet", TAKES_ALPHABET, OPTIONAL}},
     "The piecewise testable class: one DFA whose state is the set of subsequences shorter than k that have "
     "come. It is the product of `sp(k)` written out, with a free row for every state.",
     "states(pt(2, alphabet: \"ab\"))  #=> [\"λ\", \"a\", \"b\", \"ab\"]"},
    {"tsl",
     builtin_tsl,
     {{"k", TAKES_POSITIVE}, {"tier", TAKES_ALPHABET, OPTIONAL}, {"alphabet", TAKES_ALPHABET, OPTIONAL}},
     "The tier-based strictly local class: as `sl(k)`, but only the symbols of the tier are remembered. "
     "Without a tier, `learn` finds one, and `report(M).tier` has it.",
     "Harmony = learn([\"sasa\", \"ʃaʃa\"], tsl(2, [\"s\", \"ʃ\"]), boolean: true)\n"
     "[w in Harmony for w in [\"saaas\", \"saaaʃ\"]]  #=> [true, false]"},
    {"slp",
     builtin_slp,
     {{"k", TAKES_POSITIVE}, {"l", TAKES_POSITIVE}, {"alphabet", TAKES_ALPHABET, OPTIONAL}},
     "The strictly local and piecewise class: a factor for each sequence of fewer than l blocks of 1 to k "
     "symbols, which waits for the blocks in order and then remembers the last k - 1 symbols. `slp(k, 1)` is "
     "`sl(k)`, and `slp(1, l)` is `sp(l)`.",
     "len(factors(slp(2, 2, alphabet: \"ab\")))  #=> 7"},
    {"_featural",
     builtin_featural,
     {{"C", TAKES_CLASS | TAKES_ACCEPTOR}, {"segments", TAKES_LIST}, {"table", TAKES_TABLE}},
     "The featural class of a table of strings, which has a row for each of the distinct segments."},
    {"frequencies",
     builtin_frequencies,
     {{"D", TAKES_SAMPLE}, {"C", TAKES_CLASS | TAKES_MACHINE}, {"counts", TAKES_BOOLEAN, "false"}},
     "How often each symbol, or stopping, follows each state of a class when the sample runs through it: a "
     "table of relative frequencies or of counts, and for a product a list of them. A deterministic model "
     "stands for its own structure.",
     "frequencies([\"ab\", \"aabb\"], sl(2))[\"a\", \"b\"]  #=> 2/3\n"
     "frequencies([\"abb\", \"bbb\"], sp(2), counts: true)[2][\"b\", \"<end>\"]  #=> 2"},
    {"mean_coemission",
     builtin_mean_coemission,
     {{"D", TAKES_SAMPLE}, {"M", TAKES_MODEL}},
     "For each factor of a model, a table of the model's mean probability of each symbol, over the positions "
     "of "
     "the "
     "sample where the factor is in each state. The likelihood is greatest when these equal `frequencies`.",
     "D = [\"abb\", \"bbb\"]\n"
     "mean_coemission(D, learn(D, sp(2)))[1][\"λ\", \"b\"]  #~> 0.6 1e-5"},
};

const Topic classes_topic = {"Classes of models", SECTION_LEARNING, BUILTINS(builtins)};
