#include "runtime/base/simd/lanes.h"

VECTORISED static double dot_product_kernel(const double *a, const double *b, size_t count) {
    Lanes even = {0};
    Lanes odd = {0};
    size_t i = 0;
    for (; i + 2 * LANES <= count; i += 2 * LANES) {
        even += LANES_AT(a + i) * LANES_AT(b + i);
        odd += LANES_AT(a + i + LANES) * LANES_AT(b + i + LANES);
    }
    even += odd;
    double sum = (even[0] + even[1]) + (even[2] + even[3]);
    for (; i < count; i++)
        sum += a[i] * b[i];
    return sum;
}

VECTORISED static void add_multiple_kernel(double *sum, double factor, const double *term, size_t count) {
    size_t i = 0;
    for (; i + LANES <= count; i += LANES)
        LANES_AT(sum + i) += factor * LANES_AT(term + i);
    for (; i < count; i++)
        sum[i] += factor * term[i];
}

double dot_product(const double *a, const double *b, size_t count) {
    return dot_product_kernel(a, b, count);
}

void add_multiple(double *sum, double factor, const double *term, size_t count) {
    add_multiple_kernel(sum, factor, term, count);
}
