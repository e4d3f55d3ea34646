// The algebra behind classify(), which is in stdlib/hierarchy.pfa.

#include "lang/value/builtin.h"
#include "runtime/measure/subregular/classify.h"

enum { MAX_TABULATED_ELEMENTS = 4000 };

static bool read_action(Call *call, StateAction *action) {
    SCOPED(Automaton) *acceptor = machine_expand(call->context, call->arguments[0].machine);
    return acceptor && action_find(call->context, acceptor, action);
}

// It turns the word's letters into symbols.
static Value spelled(Context *context, const StateAction *action, Witness *word) {
    for (size_t i = 0; i < word->symbols.count; i++)
        word->symbols.items[i] = action->letters.items[word->symbols.items[i]];
    return word_value(context, action->dfa->machine.alphabet, word->symbols.items, word->symbols.count);
}

static Value verdict_value(Context *context, const StateAction *action, Verdict *verdict) {
    if (verdict->patterns[0] == NULL)
        return integer_value(verdict->k);
    Value parts = map_value(context);
    for (int i = 0; i < PART_COUNT; i++)
        map_put(context, &parts, (char[]){PATTERN_PARTS[i], '\0'},
                spelled(context, action, &verdict->parts[i]));
    map_put(context, &parts, "patterns",
            pair_value(context, string_value(context, verdict->patterns[0]),
                       string_value(context, verdict->patterns[1])));
    return parts;
}

static Value builtin_classify(Call *call) {
    static const char *const names[CLASS_COUNT] = {"sl", "sp", "tsl", "lt", "ltt", "pt", "star_free"};
    Context *context = call->context;
    SCOPED(StateAction) action = {0};
    SCOPED(Verdicts) verdicts = {0};
    if (!read_action(call, &action) || !classify(context, &action, &verdicts))
        return FAILED;
    Value classes = map_value(context);
    for (int i = 0; i < CLASS_COUNT; i++)
        map_put(context, &classes, names[i], verdict_value(context, &action, &verdicts.of[i]));
    Value tier = list_value(context);
    const Names *alphabet = action.dfa->machine.alphabet;
    for (Symbol symbol = 0; symbol < names_count(alphabet); symbol++)
        if (!action_is_neutral(&action, action.letter_of[symbol]))
            list_add(context, &tier, name_value(context, alphabet, symbol));
    return pair_value(context, classes, tier);
}

static Value builtin_syntactic_monoid(Call *call) {
    Context *context = call->context;
    SCOPED(StateAction) action = {0};
    SCOPED(Monoid) monoid = {0};
    if (!read_action(call, &action) || !monoid_find(context, &action, MAX_TABULATED_ELEMENTS, false, &monoid))
        return context->error.kind == ERROR_LIMIT ? HINT(context, "classify(L) needs no table of it")
                                                  : FAILED;
    uint32_t count = monoid.elements.count;
    SCOPED(Names) *names = names_create(context);
    SCOPED(Value) words = list_value(context);
    SCOPED(Witness) word = {0};
    for (uint32_t element = 0; element < count; element++)
        if (!names || !witness_spell(context, &word, &monoid.words, monoid.words.items[element]) ||
            !list_add(context, &words, spelled(context, &action, &word)) ||
            names_add_unique(context, names, words.list->items[element].string->text) == NO_INDEX)
            return FAILED;
    SCOPED(Value) table = table_value(context, names, count, names);
    SCOPED_MEMORY uint32_t *row = ALLOCATE(context, count, uint32_t);
    for (uint32_t a = 0; row && a < count && keep_going(context); a++) {
        for (uint32_t b = 0; b < count; b++) {
            TrailStep step = monoid.words.items[b];
            row[b] = b == 0 ? a : monoid_successor(&monoid, row[step.parent], step.symbol);
            table_put(context, &table, a, b, value_copy(words.list->items[row[b]]));
        }
    }
    return context_failed(context) ? FAILED : value_take(&table);
}

static const Builtin builtins[] = {
    {"_classify",
     builtin_classify,
     {{"L", TAKES_ACCEPTOR}},
     "A map from each class to its least k, or 0, or to the patterns and parts that refute it; and the "
     "tier."},
    {"syntactic_monoid",
     builtin_syntactic_monoid,
     {{"L", TAKES_ACCEPTOR}},
     "The multiplication table of the language's syntactic monoid. Words are one element if either can "
     "replace "
     "the other in any word, without taking it into or out of the language. Each is named by its first "
     "shortest "
     "word, so the identity is \"\". There may be 4,000.",
     "S = syntactic_monoid(regex(\"(ab)*\"))\n"
     "[rows(S), S[\"ab\", \"a\"]]  #=> [[\"\", \"a\", \"b\", \"aa\", \"ab\", \"ba\"], \"a\"]"},
};

const Topic subregular_topic = {"The subregular hierarchy", SECTION_STRUCTURE, BUILTINS(builtins)};
