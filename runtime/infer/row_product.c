#include "runtime/infer/row_product.h"

#define WIDTH 2
#define NAMED(name) name##_by_twos
#define TARGET
#include "runtime/infer/row_product_body.h"

RowProducts row_products_for_any_processor(void) {
    return products_by_twos;
}

#if defined(__x86_64__) && !defined(PORTABLE_KERNELS)
#define WIDTH 4
#define NAMED(name) name##_by_fours
#define TARGET __attribute__((target("avx2")))
#include "runtime/infer/row_product_body.h"

#define WIDTH 8
#define NAMED(name) name##_by_eights
#define TARGET __attribute__((target("avx512f")))
#include "runtime/infer/row_product_body.h"

RowProducts row_products_for_this_processor(void) {
    if (__builtin_cpu_supports("avx512f"))
        return products_by_eights;
    return __builtin_cpu_supports("avx2") ? products_by_fours : products_by_twos;
}
#else
RowProducts row_products_for_this_processor(void) {
    return products_by_twos;
}
#endif
