// From the values that plot() takes to the grid of a chart.
#pragma once

#include "lang/value/builtin.h"
#include "runtime/formats/pictures/chart.h"

// Fills in the grid, and the kind that suits it. `y` may be nil. A value may still be infinite.
bool read_chart(Context *context, Value x, Value y, Chart *chart);
