// Charts as scripts for gnuplot.
#pragma once

#include "runtime/formats/pictures/chart.h"

// Lines or points on gnuplot's character terminal.
bool plot_in_characters(Context *context, const Chart *chart, size_t width, Text *out);
