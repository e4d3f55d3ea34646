// The whole Hessian of the loss, for a class with few parameters. Phonological features overlap, so a
// featural class has many directions without curvature that no block for a single event can see.
//
// It costs the changes of the context tree, times the features that hold at once, times their widths.
#pragma once

#include "runtime/learn/fit/loss.h"

// At the point that was last evaluated, as a lower triangle over all the parameters (see cholesky.h).
double *hessian_triangle(Context *context, const Loss *loss);
