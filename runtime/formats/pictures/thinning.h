// Which values of a long series make a difference to the picture. gnuplot takes seconds over a million, most
// of which would only be drawn over one another.
#pragma once

#include "runtime/formats/pictures/chart.h"

// A flag for each of the chart's values, in their order, or NULL after an error. Short series, bars and heat
// maps keep them all.
//
// A line keeps the first, least, greatest and last value of each run that stays within a strip narrower than
// a pixel, so its outline and its gaps are unchanged. Points keep one in each cell of a grid finer than their
// marks.
bool *thin_chart(Context *context, const Chart *chart);
