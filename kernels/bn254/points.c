/* Makes bases for MSMs: as XYZZ in buffer 0, which `normalise` then turns into affine points. */
#include "kernels/bn254/curve.h"
#include "kernels/bn254/points_args.h"

/* Each point of buffer 1 times the weight of each window. */
QK_KERNEL(copies, points_args, POINTS_ITEMS) {
    QK_FOR_EACH (at, args.count) {
        g1_xyzz point = g1_from_affine(QK_BUFFER(1, g1_affine)[at]);
        QK_NO_UNROLL
        for (u32 window = 0; window < args.shape.windows; window++) {
            QK_NO_UNROLL
            for (u32 left = window ? msm_window_bits(args.shape, window - 1) : 0; left > 0; left--)
                point = g1_double(point);
            QK_BUFFER(0, g1_xyzz)[at * args.shape.windows + window] = point;
        }
    }
}

/* One point times each scalar of buffer 1. Buffer 2 has its multiple for each value of each window. */
QK_KERNEL(multiples, points_args, POINTS_ITEMS) {
    QK_FOR_EACH (at, args.count) {
        u256 scalar = fr_to_integer(QK_BUFFER(1, u256)[at]);
        g1_xyzz sum = g1_infinity();
        QK_NO_UNROLL
        for (u32 window = 0; window < args.shape.windows; window++) {
            const u32 value = (u32)scalar.at[0] & ((1U << args.shape.bits) - 1);
            sum = g1_add_affine(sum, QK_BUFFER(2, g1_affine)[window << args.shape.bits | value]);
            scalar = u256_shift_down(scalar, args.shape.bits);
        }
        QK_BUFFER(0, g1_xyzz)[at] = sum;
    }
}

/* Into buffer 1, where a point's x first holds the product of the denominators before it. */
QK_KERNEL(normalise, points_args, POINTS_ITEMS) {
    QK_FOR_EACH (run, (args.count + POINTS_RUN - 1) / POINTS_RUN) {
        QK_GLOBAL const g1_xyzz *from = QK_BUFFER(0, g1_xyzz) + run * POINTS_RUN;
        QK_GLOBAL g1_affine *to = QK_BUFFER(1, g1_affine) + run * POINTS_RUN;
        const u64 left = args.count - run * POINTS_RUN;
        const u32 length = left < POINTS_RUN ? (u32)left : POINTS_RUN;
        u256 product = fq_one();
        QK_NO_UNROLL
        for (u32 k = 0; k < length; k++) {
            to[k].x = product;
            if (!u256_is_zero(from[k].zz))
                product = fq_loose_mul(product, from[k].zzz);
        }
        u256 inverse = fq_inverse(product);
        QK_NO_UNROLL
        for (u32 k = length; k-- > 0;) {
            const g1_xyzz point = from[k];
            const bool finite = !u256_is_zero(point.zz);
            to[k] = g1_to_affine(point, finite ? fq_loose_mul(inverse, to[k].x) : u256_zero());
            if (finite)
                inverse = fq_loose_mul(inverse, point.zzz);
        }
    }
}
