#include "runtime/base/simd/products.h"

#define UNROLLED(i, count) _Pragma("GCC unroll 8") for (size_t i = 0; (i) < (count); (i)++)
#define VECTORS_AT(address) ((NAMED(Vector) *)(address))

// Covers the `width` columns with strips of `most` vectors, 2 or 4, and then with narrower ones.
#define FOR_EACH_STRIP(strip, most, ...)                                                                     \
    size_t column = 0;                                                                                       \
    for (; column + (most)*WIDTH <= width; column += (most)*WIDTH)                                           \
        NAMED(strip)(most, column, __VA_ARGS__);                                                             \
    if ((most) > 2 && (width & 2 * WIDTH))                                                                   \
        NAMED(strip)(2, column, __VA_ARGS__);                                                                \
    if (width & WIDTH)                                                                                       \
        NAMED(strip)(1, width - width % (2 * WIDTH), __VA_ARGS__);                                           \
    if (width % WIDTH != 0)                                                                                  \
    NARROWER(strip)(1, width - LANES, __VA_ARGS__)

#define WIDTH 2
#define NAMED(name) name##_by_twos
#define NARROWER NAMED
#define TARGET
#include "runtime/base/simd/products_body.h"

#ifdef HAS_WIDE_VECTORS
#define WIDTH 4
#define NAMED(name) name##_by_fours
#define TARGET __attribute__((target("avx2")))
#include "runtime/base/simd/products_body.h"

#undef NARROWER
#define WIDTH 8
#define NAMED(name) name##_by_eights
#define NARROWER(name) name##_by_fours
#define TARGET __attribute__((target("avx512f")))
#include "runtime/base/simd/products_body.h"
#endif

const MatrixProducts *matrix_products(__attribute__((unused)) size_t max_lanes) {
#ifdef HAS_WIDE_VECTORS
    if (max_lanes >= 8 && __builtin_cpu_supports("avx512f"))
        return &products_by_eights;
    if (max_lanes >= 4 && __builtin_cpu_supports("avx2"))
        return &products_by_fours;
#endif
    return &products_by_twos;
}
