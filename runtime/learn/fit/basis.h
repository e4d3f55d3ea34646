// The parameters of a product, with most of their redundancy taken out.
//
// A row is a visited state of a factor, and has a log-parameter for each event. The product sees only the sum
// of the current rows, so it can be written over fewer "traits": facts about the word so far, each with a
// parameter for each event, which add up while they hold. A factor that the sample only ever moves along a
// chain has a trait "it has come this far" for each state, and factors that start alike share those. Any
// other factor has a trait for each state, shared with the factors that the sample cannot tell from it. Over
// 39 symbols, sp(3) has 4,642 rows and 1,561 traits.
//
// If A maps rows to traits, the rows of least square sum for given traits t are Aᵀ·K⁻¹·t with K = A·Aᵀ, and
// that sum is tᵀ·K⁻¹·t. The traits form a forest and so does K, which is therefore solved in linear time.
#pragma once

#include "runtime/learn/classes/structure.h"

typedef struct {
    const View *view;
    size_t offset;   // Of its parameters, one for each event of the view.
    uint32_t parent; // The trait before it on a chain, which has a lower number; or NO_INDEX.
    uint32_t factor; // With `state`, the first row that has it.
    State state;
    double rows;  // How many have it.
    double pivot; // What is left of K's diagonal once the traits after it are eliminated.
} Trait;

typedef struct {
    size_t first_row, offset; // Where the factor starts among all rows, and among their parameters.
    bool is_chain;
} FactorPlace;

typedef struct {
    const Structure *structure;
    FactorPlace *places;
    IndexVector trait_of_row;
    VECTOR(Trait) traits;
    VECTOR(const View *) views; // Those that have traits.
    size_t size, row_size;      // The parameters of all traits, and of all rows.
} TraitBasis;

bool trait_basis_find(Context *context, const Structure *structure, TraitBasis *basis);
void trait_basis_clear(TraitBasis *basis);

static inline size_t trait_width(const Trait *trait) {
    return (size_t)view_stop(trait->view) + 1;
}

static inline uint32_t trait_of_row(const TraitBasis *basis, size_t factor, State state) {
    return basis->trait_of_row.items[basis->places[factor].first_row + state];
}

static inline size_t trait_basis_row_offset(const TraitBasis *basis, size_t factor, State state) {
    return basis->places[factor].offset +
           state * ((size_t)view_stop(basis->structure->factors.items[factor].view) + 1);
}

// traits = A·rows.
void trait_basis_from_rows(const TraitBasis *basis, const double *rows, double *traits);

// rows = Aᵀ·traits. It also turns sums over where each trait holds into sums over where each row is current.
void trait_basis_to_rows(const TraitBasis *basis, const double *traits, double *rows);

// traits = K⁻¹·traits.
void trait_basis_solve(const TraitBasis *basis, double *traits);

// How often the sample takes each event while each trait holds. `counts` must be all zeros.
void trait_basis_count(const TraitBasis *basis, double *counts);
