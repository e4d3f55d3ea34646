// The linear system of a power of a weighted automaton; even_power.h describes its states.
#pragma once

#include "runtime/base/linear.h"
#include "runtime/model/automaton.h"

typedef VECTOR(Number) Coefficients;

typedef struct {
    SparseMatrix matrix;
    Coefficients starts; // Of the first states.
    Coefficients finals;
} PowerSystem;

// It fails at a limit, and early, if that would take more than a second or two.
bool power_system_build(Context *context, const Automaton *model, size_t power, PowerSystem *system);

void power_system_clear(PowerSystem *system);
DEFINE_SCOPED_VALUE(PowerSystem, power_system_clear)
