#include "runtime/model/gated/network.h"

#include <string.h>

// So many vectors stay in registers. A width is a multiple of half that.
enum { BLOCK = 8, BLOCK_WIDTH = BLOCK * FLOAT_LANES };

Network network_of(uint32_t features, uint32_t hidden, uint32_t outputs) {
    uint32_t widths[LAYER_COUNT] = {hidden, (hidden + 1) / 2, outputs};
    Network network = {.unit_count = features + 1};
    for (size_t index = 0; index < LAYER_COUNT; index++) {
        Layer *layer = &network.layers[index];
        *layer = (Layer){index == 0 ? 0 : features, network.unit_count,
                         (uint32_t)padded_to(widths[index], BLOCK_WIDTH / 2), network.weight_count};
        network.weight_count = layer_row(layer, layer->first_unit);
        network.unit_count += layer->width;
    }
    return network;
}

KERNEL_PART void sum_columns(size_t vectors, const Layer *layer, const float *weights,
                             const Activation *input, const Activation *end, float *sums) {
    Floats block[BLOCK] = {0};
    for (; input < end; input++) {
        const float *row = weights + layer_row(layer, input->unit);
#pragma GCC unroll 8
        for (size_t i = 0; i < vectors; i++)
            block[i] += input->value * FLOATS_AT(row + i * FLOAT_LANES);
    }
#pragma GCC unroll 8
    for (size_t i = 0; i < vectors; i++)
        FLOATS_AT(sums + i * FLOAT_LANES) = block[i];
}

VECTORISED static void sum_layer(const Layer *layer, const float *weights, const Activation *inputs,
                                 const Activation *end, float *sums) {
    size_t at = 0;
    for (; at + BLOCK_WIDTH <= layer->width; at += BLOCK_WIDTH)
        sum_columns(BLOCK, layer, weights + at, inputs, end, sums + at);
    if (at < layer->width)
        sum_columns(BLOCK / 2, layer, weights + at, inputs, end, sums + at);
}

// Which units are active cannot be foreseen, so there is no branch on it.
static size_t activate(const Layer *layer, Signals *signals, size_t count) {
    for (uint32_t unit = layer->first_unit, end = unit + layer->width; unit < end; unit++) {
        float sum = signals->sums[unit];
        signals->active[count] = (Activation){unit, sum};
        count += sum > 0;
    }
    return count;
}

float *network_forward(const Network *network, const float *weights, Signals *signals) {
    size_t count = signals->feature_count;
    signals->active[count++] = (Activation){network->layers[1].first_input, 1};
    for (size_t index = 0;; index++) {
        const Layer *layer = &network->layers[index];
        signals->ends[index] = count;
        sum_layer(layer, weights, signals->active + (index == 0 ? 0 : signals->feature_count),
                  signals->active + count, signals->sums + layer->first_unit);
        if (index == LAYER_COUNT - 1)
            return signals->sums + layer->first_unit;
        count = activate(layer, signals, count);
    }
}

// The derivatives stay in registers while the rows pass.
KERNEL_PART void propagate_columns(size_t vectors, size_t at, const Layer *layer, const float *weights,
                                   const Activation *input, const Activation *end, float *sums,
                                   float *gradient) {
    Floats block[BLOCK];
#pragma GCC unroll 8
    for (size_t i = 0; i < vectors; i++)
        block[i] = FLOATS_AT(sums + layer->first_unit + at + i * FLOAT_LANES);
    const Layer own = *layer;
    for (; input < end; input++) {
        Activation active = *input;
        size_t row = layer_row(&own, active.unit) + at;
#pragma GCC unroll 8
        for (size_t i = 0; i < vectors; i++)
            FLOATS_AT(gradient + row + i * FLOAT_LANES) += active.value * block[i];
        if (own.first_input == 0)
            continue;
        Floats products[2] = {0};
#pragma GCC unroll 8
        for (size_t i = 0; i < vectors; i++)
            products[i % 2] += FLOATS_AT(weights + row + i * FLOAT_LANES) * block[i];
        products[0] += products[1];
        sums[active.unit] += sum_floats(&products[0]);
    }
}

// The sums of the units now hold derivatives.
VECTORISED static void propagate_layer(const Layer *layer, const float *weights, const Activation *inputs,
                                       const Activation *end, float *sums, float *gradient) {
    size_t at = 0;
    for (; at + BLOCK_WIDTH <= layer->width; at += BLOCK_WIDTH)
        propagate_columns(BLOCK, at, layer, weights, inputs, end, sums, gradient);
    if (at < layer->width)
        propagate_columns(BLOCK / 2, at, layer, weights, inputs, end, sums, gradient);
}

void network_backward(const Network *network, const float *weights, const Signals *signals, float *gradient) {
    const Layer *last = &network->layers[LAYER_COUNT - 1];
    memset(signals->sums + last->first_input, 0, (last->first_unit - last->first_input) * sizeof(float));
    for (size_t index = LAYER_COUNT; index-- > 0;)
        propagate_layer(&network->layers[index], weights,
                        signals->active + (index == 0 ? 0 : signals->feature_count),
                        signals->active + signals->ends[index], signals->sums, gradient);
}
