/* The quartic extension of BabyBear, F[X] / (X^4 - 11), on each lane of a u32x. The lowest coefficient comes
 * first, and all are reduced. kernels/field/extension.h has its linear operations. */
#ifndef QK_FIELD_BABYBEAR4_H
#define QK_FIELD_BABYBEAR4_H

#include "kernels/field/babybear.h"

#define BASE(name) bb_##name
#define EXT(name) bb4_##name
#define BASE_P BB_P
#define BASE_ONE BB_OF(1)
#define BASE_MUL_FACTOR bb_mul
#define BASE_FACTOR_SCALE 1
#include "kernels/field/extension.h"

typedef ext bb4;

QK_FUNCTION bb4 bb4_times_x(bb4 a) {
    return bb4_of(bb_mul(a.c[3], u32x_splat(BB_OF(11))), a.c[0], a.c[1], a.c[2]);
}

/* Sixteen wide multiply-adds, and some work on `a` alone: let that be the factor that a loop keeps. */
QK_FUNCTION bb4 bb4_mul(bb4 a, bb4 b) {
    const bb4 a1 = bb4_times_x(a), a2 = bb4_times_x(a1), a3 = bb4_times_x(a2);
    bb4 product;
    QK_UNROLL
    for (u32 k = 0; k < 4; k++) {
        const u64x half_way = u64x_mad(u64x_mad(u64x_zero(), b.c[0], a.c[k]), b.c[1], a1.c[k]);
        product.c[k] =
            bb_reduce_sum(bb_trim_sum(u64x_mad(u64x_mad(half_way, b.c[2], a2.c[k]), b.c[3], a3.c[k])));
    }
    return product;
}

#endif
