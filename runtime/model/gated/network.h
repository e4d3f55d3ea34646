// Ties the parameters of a gated product together. The few features of a state that are not 0 pass through
// two layers of rectified units, and the outputs read both layers. A layer is a matrix with a row for each
// unit that it reads, so the work is in proportion to the units that are active.
#pragma once

#include "runtime/base/simd/float_lanes.h"

enum { LAYER_COUNT = 3 };

// Units are numbered through: the features, a constant 1, each hidden layer, and the outputs.
typedef struct {
    uint32_t first_input, first_unit;
    uint32_t width; // Rounded up, for the vector code.
    size_t offset;  // Of its matrix among the weights.
} Layer;

typedef struct {
    Layer layers[LAYER_COUNT];
    uint32_t unit_count;
    size_t weight_count;
} Network;

// The second hidden layer has half as many units as the first.
Network network_of(uint32_t features, uint32_t hidden, uint32_t outputs);

static inline size_t layer_row(const Layer *layer, uint32_t unit) {
    return layer->offset + (size_t)(unit - layer->first_input) * layer->width;
}

typedef struct {
    uint32_t unit;
    float value;
} Activation;

// One pass through a network. Both arrays have room for every unit.
typedef struct {
    Activation *active;
    size_t feature_count;     // The caller puts the features first in `active`.
    size_t ends[LAYER_COUNT]; // Of the active units that each layer reads.
    float *sums;
} Signals;

// Gives the outputs, which lie in `sums`.
float *network_forward(const Network *network, const float *weights, Signals *signals);

// Adds to the gradient, once the caller has replaced each output by the loss's derivative with respect to it.
void network_backward(const Network *network, const float *weights, const Signals *signals, float *gradient);
