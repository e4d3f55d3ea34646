// The whole Hessian of the loss, for a class with few parameters. Features repeat one another, so a featural
// class has many directions without curvature that no block for a single event can see.
//
// It costs the changes of the situation tree, times the traits that hold at once, times their widths.
#pragma once

#include "runtime/learn/fit/loss.h"

// At the point that was last evaluated, as a lower triangle over all the parameters (see cholesky.h).
double *hessian_triangle(Context *context, const Loss *loss);
