/* The quartic extension of BabyBear, F[X] / (X^4 - 11), on each lane of a u32x. The lowest coefficient comes
 * first, and all are reduced. */
#ifndef QK_FIELD_BABYBEAR4_H
#define QK_FIELD_BABYBEAR4_H

#include "kernels/field/babybear.h"

typedef struct {
    u32x c[4];
} bb4;

/* One element in memory, which a GPU reads in one access. */
typedef struct __attribute__((aligned(16))) {
    u32 c[4];
} bb4_words;

QK_FUNCTION bb4 bb4_of(u32x c0, u32x c1, u32x c2, u32x c3) {
    bb4 a;
    a.c[0] = c0, a.c[1] = c1, a.c[2] = c2, a.c[3] = c3;
    return a;
}

QK_FUNCTION bb4 bb4_from_base(u32x a) {
    return bb4_of(a, u32x_splat(0), u32x_splat(0), u32x_splat(0));
}

QK_FUNCTION bb4 bb4_splat(bb4_words a) {
    return bb4_of(u32x_splat(a.c[0]), u32x_splat(a.c[1]), u32x_splat(a.c[2]), u32x_splat(a.c[3]));
}

QK_FUNCTION bb4 bb4_add(bb4 a, bb4 b) {
    return bb4_of(bb_add(a.c[0], b.c[0]), bb_add(a.c[1], b.c[1]), bb_add(a.c[2], b.c[2]),
                  bb_add(a.c[3], b.c[3]));
}

QK_FUNCTION bb4 bb4_sub(bb4 a, bb4 b) {
    return bb4_of(bb_sub(a.c[0], b.c[0]), bb_sub(a.c[1], b.c[1]), bb_sub(a.c[2], b.c[2]),
                  bb_sub(a.c[3], b.c[3]));
}

QK_FUNCTION bb4 bb4_scale(bb4 a, u32x b) {
    return bb4_of(bb_mul(a.c[0], b), bb_mul(a.c[1], b), bb_mul(a.c[2], b), bb_mul(a.c[3], b));
}

QK_FUNCTION bb4 bb4_times_x(bb4 a) {
    return bb4_of(bb_mul(a.c[3], u32x_splat(BB_OF(11))), a.c[0], a.c[1], a.c[2]);
}

/* In a loop, what is done with b alone is done once. */
QK_FUNCTION bb4 bb4_mul(bb4 a, bb4 b) {
    const bb4 b1 = bb4_times_x(b), b2 = bb4_times_x(b1), b3 = bb4_times_x(b2);
    bb4 product;
    QK_UNROLL
    for (u32 k = 0; k < 4; k++) {
        const u64x half_way = u64x_mad(u64x_mad(u64x_zero(), a.c[0], b.c[k]), a.c[1], b1.c[k]);
        product.c[k] =
            bb_reduce_sum(bb_trim_sum(u64x_mad(u64x_mad(half_way, a.c[2], b2.c[k]), a.c[3], b3.c[k])));
    }
    return product;
}

#endif
