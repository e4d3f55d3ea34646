// A class of models with a given structure: a product of terms, each of which stands for one or more DFAs
// once the alphabet is known. Immutable and reference-counted.
#pragma once

#include "runtime/model/factored.h"

// A value for each segment and feature. Immutable and reference-counted once it is filled.
typedef struct {
    atomic_size_t references;
    Names *segments, *features;
    Names **values;   // For each feature, the values that it takes.
    Symbol *value_of; // A row for each feature, a column for each segment.
} FeatureTable;

FeatureTable *feature_table_create(Context *context, const Names *segments, const Names *features);
bool feature_table_set(Context *context, FeatureTable *table, Symbol segment, uint32_t feature,
                       const char *value);
void feature_table_release(FeatureTable *table);
DEFINE_SCOPED(FeatureTable, feature_table_release)

typedef enum { TERM_DFA, TERM_SL, TERM_TSL, TERM_SP, TERM_SLP, TERM_PT } ClassTermKind;

// The most that k and l may be.
enum { MAX_CLASS_SPAN = 1000 };

typedef struct {
    ClassTermKind kind;
    uint32_t k, l;
    Names *tier; // In tsl, NULL asks for it to be learned.
    Automaton *dfa;
    FeatureTable *table; // If set, the term's factors come once for each feature.
} ClassTerm;

typedef struct ModelClass {
    atomic_size_t references;
    VECTOR(ClassTerm) terms;
} ModelClass;

// What the term points to is borrowed.
ModelClass *class_of_term(Context *context, ClassTerm term);

// From a DFA or a product of DFAs. A deterministic model stands for the DFAs under it.
ModelClass *class_of_machine(Context *context, const Machine *machine);

ModelClass *class_product(Context *context, const ModelClass *a, const ModelClass *b);
ModelClass *class_featural(Context *context, const ModelClass *base, const FeatureTable *table);

void class_release(ModelClass *model_class);
DEFINE_SCOPED(ModelClass, class_release)

// As in "sl(2) * sp(2)".
void class_append(Text *text, const ModelClass *model_class);
void class_append_term(Text *text, const ClassTerm *term);

// The symbols that the class brings itself: those of its feature table, or else of its DFAs.
Names *class_own_alphabet(Context *context, const ModelClass *model_class);

// The first feature table of the class, or NULL.
const FeatureTable *class_feature_table(const ModelClass *model_class);

// Whether it is one DFA over the symbols whatever the alphabet, so that counting gives its maximum
// likelihood.
bool class_is_one_dfa(const ModelClass *model_class);

// A tier with a symbol that the alphabet lacks, or in a featural class a value that no feature has, is
// probably a slip.
void class_check_tiers(Context *context, const ModelClass *model_class, const Names *alphabet);
