// The models and solutions of the PAutomaC competition; counted_words.h has its samples.
#pragma once

#include "runtime/formats/line_reader.h"
#include "runtime/model/automaton.h"

// A model starts with the section "I:". A solution is a count and then one number a line.
bool looks_like_pautomac_model(LineReader *lines);
bool looks_like_pautomac_solution(LineReader *lines);

// A PFA of floats. The sections I, F, S and T give an arc the weight (1 - F(p))·S(p, a)·T(p, a, q).
Automaton *read_pautomac_model(Context *context, LineReader *lines);

bool read_pautomac_solution(Context *context, LineReader *lines, FloatVector *probabilities);
