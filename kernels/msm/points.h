/* Makes bases for MSMs: as XYZZ points, which `normalise` then turns into affine ones. Generic
 * (kernels/generic.h) over QK_CURVE, its QK_FIELD, and QK_SCALAR. */
#include "kernels/msm/args.h"

typedef CURVE(affine) affine;
typedef CURVE(xyzz) xyzz;

/* Each point times the weight of each window. */
QK_KERNEL(copies, points_args, POINTS_ITEMS) {
    QK_BUFFERS((xyzz, copies)(const affine, points));
    QK_FOR_EACH (at, args.count) {
        xyzz point = CURVE(from_affine)(points[at]);
        QK_NO_UNROLL
        for (u32 window = 0; window < args.shape.windows; window++) {
            QK_NO_UNROLL
            for (u32 left = window ? msm_window_bits(args.shape, window - 1) : 0; left > 0; left--)
                point = CURVE(double)(point);
            copies[at * args.shape.windows + window] = point;
        }
    }
}

/* One point times each scalar, by fixed-base windows. The table has its multiple for each value of each
 * window. */
QK_KERNEL(multiples, points_args, POINTS_ITEMS) {
    QK_BUFFERS((xyzz, multiples)(const u256, scalars)(const affine, table));
    QK_FOR_EACH (at, args.count) {
        u256 scalar = SCALAR(to_integer)(scalars[at]);
        xyzz sum = CURVE(infinity)();
        QK_NO_UNROLL
        for (u32 window = 0; window < args.shape.windows; window++) {
            const u32 value = (u32)scalar.at[0] & ((1U << args.shape.bits) - 1);
            sum = CURVE(add_affine)(sum, table[window << args.shape.bits | value]);
            scalar = u256_shift_down(scalar, args.shape.bits);
        }
        multiples[at] = sum;
    }
}

/* Makes points affine, a run of them with one inversion (Montgomery's trick). A point's x first holds the
 * product of the denominators before it. */
QK_KERNEL(normalise, points_args, POINTS_ITEMS) {
    QK_BUFFERS((const xyzz, inputs)(affine, points));
    QK_FOR_EACH (run, (args.count + POINTS_RUN - 1) / POINTS_RUN) {
        QK_GLOBAL const xyzz *from = inputs + run * POINTS_RUN;
        QK_GLOBAL affine *to = points + run * POINTS_RUN;
        const u64 left = args.count - run * POINTS_RUN;
        const u32 length = left < POINTS_RUN ? (u32)left : POINTS_RUN;
        QK_FIELD product = FIELD(one)();
        QK_NO_UNROLL
        for (u32 k = 0; k < length; k++) {
            to[k].x = product;
            if (!FIELD(is_zero)(from[k].zz))
                product = FIELD(loose_mul)(product, from[k].zzz);
        }
        QK_FIELD inverse = FIELD(inverse)(product);
        QK_NO_UNROLL
        for (u32 k = length; k-- > 0;) {
            const xyzz point = from[k];
            const bool finite = !FIELD(is_zero)(point.zz);
            to[k] = CURVE(to_affine)(point, finite ? FIELD(loose_mul)(inverse, to[k].x) : FIELD(zero)());
            if (finite)
                inverse = FIELD(loose_mul)(inverse, point.zzz);
        }
    }
}
