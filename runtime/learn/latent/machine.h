// From the weights of a Latent to ordinary models, over the alphabet of the sample.
#pragma once

#include "runtime/learn/latent/corpus.h"
#include "runtime/learn/latent/latent.h"
#include "runtime/model/hmm.h"

// The other way: counts in the proportions of a PFA's weights, as if each state were visited `visits` times.
Latent *latent_from_pfa(Context *context, const Automaton *pfa, const Corpus *corpus, double visits);

// Every arc on every symbol that occurs. The HMM needs the tied shape, and leaves stopping out.
Machine *latent_full_pfa(Context *context, const Latent *latent, const Corpus *corpus);
Machine *latent_full_hmm(Context *context, const Latent *latent, const Corpus *corpus);

// Keeps the arcs that a sample of this size would use `min_uses` times or more, and always the likeliest
// one for each state and symbol. So every state can stop and emit every symbol, and no word gets 0.
// State 0 is the likeliest start, and the others follow by how often they are visited.
Automaton *latent_pruned_pfa(Context *context, const Latent *latent, const Corpus *corpus, double min_uses);
