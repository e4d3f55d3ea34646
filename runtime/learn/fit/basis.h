// The parameters of a product, with most of their redundancy taken out.
//
// A row is a visited state of a factor, and has a log-parameter for each event. The product sees only the sum
// of the current rows, so it is a log-linear model over fewer features: facts about the word so far, each
// with a parameter for each event, which add up while they hold. A factor that the sample only ever moves
// along a chain has a feature "it has come this far" for each state, and factors that start alike share
// those. Any other factor has a feature for each state, shared with the factors that the sample cannot tell
// from it. Over 39 symbols, sp(3) has 4,642 rows and 1,561 features.
//
// If A maps rows to features, the rows of least square sum for given features t are Aᵀ·K⁻¹·t with K = A·Aᵀ,
// and that sum is tᵀ·K⁻¹·t. The features form a forest and so does K, which is therefore solved in linear
// time.
#pragma once

#include "runtime/learn/classes/structure.h"

typedef struct {
    const View *view;
    size_t offset;   // Of its parameters, one for each event of the view.
    uint32_t parent; // The feature before it on a chain, which has a lower number; or NO_INDEX.
    uint32_t factor; // With `state`, the first row that has it.
    State state;
    double rows;  // How many have it.
    double pivot; // What is left of K's diagonal once the features after it are eliminated.
} Feature;

typedef struct {
    size_t first_row, offset; // Where the factor starts among all rows, and among their parameters.
    bool is_chain;
} FactorPlace;

typedef struct {
    const Structure *structure;
    FactorPlace *places;
    IndexVector feature_of_row;
    VECTOR(Feature) features;
    VECTOR(const View *) views; // Those that have features.
    size_t size, row_size;      // The parameters of all features, and of all rows.
} FeatureBasis;

bool feature_basis_find(Context *context, const Structure *structure, FeatureBasis *basis);
void feature_basis_clear(FeatureBasis *basis);

static inline size_t feature_width(const Feature *feature) {
    return (size_t)view_stop(feature->view) + 1;
}

static inline uint32_t feature_of_row(const FeatureBasis *basis, size_t factor, State state) {
    return basis->feature_of_row.items[basis->places[factor].first_row + state];
}

static inline size_t feature_basis_row_offset(const FeatureBasis *basis, size_t factor, State state) {
    return basis->places[factor].offset +
           state * ((size_t)view_stop(basis->structure->factors.items[factor].view) + 1);
}

// features = A·rows.
void feature_basis_from_rows(const FeatureBasis *basis, const double *rows, double *features);

// rows = Aᵀ·features. It also turns sums over where each feature holds into sums over where each row is
// current.
void feature_basis_to_rows(const FeatureBasis *basis, const double *features, double *rows);

// features = K⁻¹·features.
void feature_basis_solve(const FeatureBasis *basis, double *features);

// How often the sample takes each event while each feature holds. `counts` must be all zeros.
void feature_basis_count(const FeatureBasis *basis, double *counts);
