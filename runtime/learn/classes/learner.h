// Learning within a class: by counting where that is the maximum likelihood, and else by fitting.
#pragma once

#include "runtime/learn/classes/class.h"
#include "runtime/model/sample.h"

typedef enum {
    METHOD_LIKELIHOOD,  // The maximum of the likelihood.
    METHOD_FREQUENCY,   // Each factor is counted on its own.
    METHOD_LAST_STATES, // The same, but a piecewise factor speaks only in its last state.
} ClassMethod;

// One that is all zeros asks for the plain maximum likelihood.
typedef struct {
    ClassMethod method;
    Number smoothing; // Borrowed; added to every count.
    double penalty;
    bool chooses_penalty; // On held-out words.
    bool boolean;         // Learn the smallest language instead of a distribution.
} ClassOptions;

// False, with the error set, if the options contradict one another.
bool check_class_options(Context *context, const ClassOptions *options);

// A fit adds `residual` and `penalty` to the report, and warns if the residual is above FIT_TOLERANCE.
Machine *learn_class(Context *context, const Sample *sample, const ModelClass *model_class,
                     const ClassOptions *options);
