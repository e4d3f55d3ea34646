// A gated product: a co-emission product in which the state decides how much each factor counts.
//
//     P(s | q) ∝ exp(b_s(q)) · Π_k T_k(q, s) ^ g_k(q)
//
// The factors T_k come from counts (factors.h). The exponents g_k, or gates, and the biases b_s are the
// outputs of a network that reads the state (network.h), averaged over a few such members. A state is the
// start of the word and its latest symbols, so the model is a deterministic PFA, but never one to write out.
#pragma once

#include "runtime/model/gated/network.h"
#include "runtime/model/ngram.h"
#include "runtime/model/sample.h"

enum { GATED_MAX_ORDER = 40, GATED_MAX_UNITS = 1024, GATED_MAX_MEMBERS = 16, GATED_MAX_SYMBOLS = 5000 };

// Weight decay keeps far within this, and within it no sum can overflow.
enum { GATED_MAX_WEIGHT = 100000 };

typedef struct {
    uint32_t order, units, members;
    uint32_t stand_in_order;
} GatedShape;

typedef struct {
    Machine machine;
    GatedShape shape;
    Sample *words;    // What was counted, which is shorter to save than the counts are.
    Ngram *trie;      // Of their n-grams, up to the order.
    uint32_t *counts; // For each of its nodes, as Kneser and Ney count.
    Ngram *stand_in;  // What it expands to, with a warning.
    Network network;
    float *weights; // Those of each member in turn.
} Gated;

// NULL if the machine has another form.
static inline const Gated *as_gated(const Machine *machine) {
    return machine_form(machine) == FORM_GATED ? (const Gated *)machine : NULL;
}

static inline void gated_release(Gated *gated) {
    machine_release(AS_MACHINE(gated));
}

DEFINE_SCOPED(Gated, gated_release)

// With weights of 0, for the caller to fill in. It borrows the words and two n-gram models of them.
Gated *gated_create(Context *context, GatedShape shape, const Sample *words, const Machine *trie,
                    const Machine *stand_in);

// Lends the n-gram model that stands in for it, and warns of that.
const Ngram *gated_stand_in(Context *context, const Gated *gated);
