#include "runtime/learn/classes/class.h"

#include <string.h>

#include "runtime/model/rewrite.h"

FeatureTable *feature_table_create(Context *context, const Names *segments, const Names *features) {
    SCOPED(FeatureTable) *table = ALLOCATE(context, 1, FeatureTable);
    if (table == NULL)
        return NULL;
    *table = (FeatureTable){1, names_retain(segments), names_retain(features)};
    table->values = ALLOCATE(context, names_count(features), Names *);
    table->value_of = ALLOCATE(context, size_product(names_count(features), names_count(segments)), Symbol);
    if (table->values == NULL || table->value_of == NULL)
        return NULL;
    for (uint32_t feature = 0; feature < names_count(features); feature++) {
        table->values[feature] = names_create(context);
        if (table->values[feature] == NULL)
            return NULL;
    }
    return TAKE(table);
}

bool feature_table_set(Context *context, FeatureTable *table, Symbol segment, uint32_t feature,
                       const char *value) {
    Symbol number = names_add(context, table->values[feature], value, strlen(value));
    table->value_of[(size_t)feature * names_count(table->segments) + segment] = number;
    return number != NO_INDEX;
}

void feature_table_release(FeatureTable *table) {
    if (table == NULL || --table->references > 0)
        return;
    for (uint32_t feature = 0; table->values && feature < names_count(table->features); feature++)
        names_release(table->values[feature]);
    names_release(table->segments);
    names_release(table->features);
    RELEASE_ALL(table->values, table->value_of, table);
}

void class_release(ModelClass *model_class) {
    if (model_class == NULL || --model_class->references > 0)
        return;
    for (size_t i = 0; i < model_class->terms.count; i++) {
        ClassTerm *term = &model_class->terms.items[i];
        names_release(term->tier);
        automaton_release(term->dfa);
        feature_table_release(term->table);
    }
    RELEASE_ALL(model_class->terms.items, model_class);
}

// Adds borrowed terms, each seen through the table if there is one, to a class that is made if it is NULL.
static bool add_terms(Context *context, ModelClass **model_class, const ClassTerm *terms, size_t count,
                      const FeatureTable *table) {
    if (*model_class == NULL)
        *model_class = duplicate(context, &(ModelClass){1}, 1, sizeof(ModelClass));
    for (size_t i = 0; *model_class && i < count; i++) {
        ClassTerm term = terms[i];
        term.table = table ? (FeatureTable *)table : term.table;
        if (!vector_push(context, &(*model_class)->terms, term))
            return false;
        names_retain(term.tier);
        automaton_retain(term.dfa);
        if (term.table)
            term.table->references++;
    }
    return *model_class != NULL;
}

ModelClass *class_of_term(Context *context, ClassTerm term) {
    SCOPED(ModelClass) *model_class = NULL;
    return add_terms(context, &model_class, &term, 1, NULL) ? TAKE(model_class) : NULL;
}

ModelClass *class_of_machine(Context *context, const Machine *machine) {
    if (!machine->is_deterministic) {
        fail(context, "a structure to learn on must be deterministic, and this %s is not",
             machine_kind(machine));
        hint(context, machine->is_acceptor ? "use determinize(L)"
                                           : "baum_welch(init: M) learns weights for hidden states");
        return NULL;
    }
    SCOPED(ModelClass) *model_class = NULL;
    SCOPED(AutomatonList) factors = {0};
    if (!automaton_list_add_factors(context, &factors, machine))
        return NULL;
    for (size_t i = 0; i < factors.count; i++) {
        SCOPED(Automaton) *dfa = automaton_with_weights(context, factors.items[i], WEIGHTS_NONE);
        if (dfa == NULL || !add_terms(context, &model_class, &(ClassTerm){TERM_DFA, .dfa = dfa}, 1, NULL))
            return NULL;
    }
    return TAKE(model_class);
}

ModelClass *class_product(Context *context, const ModelClass *a, const ModelClass *b) {
    SCOPED(ModelClass) *product = NULL;
    bool added = add_terms(context, &product, a->terms.items, a->terms.count, NULL) &&
                 add_terms(context, &product, b->terms.items, b->terms.count, NULL);
    return added ? TAKE(product) : NULL;
}

ModelClass *class_featural(Context *context, const ModelClass *base, const FeatureTable *table) {
    if (class_feature_table(base)) {
        fail(context, "this class is featural already");
        hint(context, "join featural classes with *");
        return NULL;
    }
    SCOPED(ModelClass) *featural = NULL;
    return add_terms(context, &featural, base->terms.items, base->terms.count, table) ? TAKE(featural) : NULL;
}

void class_append_term(Text *text, const ClassTerm *term) {
    switch (term->kind) {
    case TERM_DFA:
        text_printf(text, "<dfa of %u state%s>", term->dfa->state_count, plural(term->dfa->state_count));
        break;
    case TERM_SL: text_printf(text, "sl(%u)", term->k); break;
    case TERM_SP: text_printf(text, "sp(%u)", term->k); break;
    case TERM_PT: text_printf(text, "pt(%u)", term->k); break;
    case TERM_SLP: text_printf(text, "slp(%u, %u)", term->k, term->l); break;
    case TERM_TSL:
        text_printf(text, term->tier ? "tsl(%u, [" : "tsl(%u", term->k);
        for (Symbol symbol = 0; term->tier && symbol < names_count(term->tier); symbol++)
            text_printf(text, "%s\"%s\"", symbol > 0 ? ", " : "", names_text(term->tier, symbol));
        text_append(text, term->tier ? "])" : ")");
        break;
    }
}

void class_append(Text *text, const ModelClass *model_class) {
    const ClassTerm *terms = model_class->terms.items;
    for (size_t i = 0; i < model_class->terms.count; i++) {
        const FeatureTable *table = terms[i].table;
        text_append(text, i > 0 ? " * " : "");
        if (table && (i == 0 || terms[i - 1].table != table))
            text_append(text, "featural(");
        class_append_term(text, &terms[i]);
        if (table && (i + 1 == model_class->terms.count || terms[i + 1].table != table))
            text_printf(text, ", <%u feature%s>)", names_count(table->features),
                        plural(names_count(table->features)));
    }
}

const FeatureTable *class_feature_table(const ModelClass *model_class) {
    for (size_t i = 0; i < model_class->terms.count; i++)
        if (model_class->terms.items[i].table)
            return model_class->terms.items[i].table;
    return NULL;
}

Names *class_own_alphabet(Context *context, const ModelClass *model_class) {
    const FeatureTable *table = class_feature_table(model_class);
    if (table)
        return names_retain(table->segments);
    Names *alphabet = names_create(context);
    for (size_t i = 0; alphabet && i < model_class->terms.count; i++) {
        const Automaton *dfa = model_class->terms.items[i].dfa;
        if (dfa) {
            SCOPED(Names) *previous = alphabet;
            alphabet = names_union(context, previous, dfa->machine.alphabet);
        }
    }
    return alphabet;
}

bool class_is_one_dfa(const ModelClass *model_class) {
    const ClassTerm *term = model_class->terms.items;
    bool has_blocks = (term->kind == TERM_SP && term->k > 1) || (term->kind == TERM_SLP && term->l > 1);
    return model_class->terms.count == 1 && term->table == NULL && !has_blocks;
}

void class_check_tiers(Context *context, const ModelClass *model_class, const Names *alphabet) {
    for (size_t i = 0; i < model_class->terms.count; i++) {
        const ClassTerm *term = &model_class->terms.items[i];
        const Names *tier = term->tier;
        for (Symbol symbol = 0; tier && symbol < names_count(tier); symbol++) {
            bool is_known = term->table == NULL && names_find_from(alphabet, tier, symbol) != NO_INDEX;
            for (uint32_t feature = 0; term->table && feature < names_count(term->table->features); feature++)
                is_known |= names_find_from(term->table->values[feature], tier, symbol) != NO_INDEX;
            if (!is_known) {
                warn(context,
                     term->table ? "inside featural, a tier lists values of features, such as \"+\", and "
                                   "\"%s\" is none"
                                 : "the tier has the symbol \"%s\", which is not in the alphabet",
                     names_text(tier, symbol));
                return;
            }
        }
    }
}
