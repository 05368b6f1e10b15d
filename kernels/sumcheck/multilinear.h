/* The kernels of multilinear polynomials: folds and eq tables. Include a field (kernels/field/extension.h)
 * first.
 *
 * A polynomial is its values on the Boolean hypercube, a power of two of whole elements. Each kernel is one
 * pass over memory, in which neighbouring lanes move neighbouring elements, 16 bytes at a time. */
#ifndef QK_SUMCHECK_MULTILINEAR_H
#define QK_SUMCHECK_MULTILINEAR_H

#include "kernels/sumcheck/args.h"
#include "kernels/sumcheck/lines.h"

/* A loop over an item's elements, a vector of them at each step. per_group divides count. */
#define FOR_STEPS(at, item)                                                                                  \
    QK_NO_UNROLL                                                                                             \
    for (u64 at = QK_GROUP * args.per_group + (u64)(item) * QK_U32_LANES;                                    \
         at < (QK_GROUP + (u64)1) * args.per_group; at += (u64)QK_ITEMS * QK_U32_LANES)

/* Fixes the variable that tells `low` from `high`, at the factor. */
QK_KERNEL(fold, mle_args, MLE_ITEMS) {
    QK_BUFFERS((u32, folded)(const u32, low)(const u32, high));
    QK_FOR_ITEMS (i) {
        FOR_STEPS(at, i) {
            const ext at_0 = EXT(load)(low, at, args.count), at_1 = EXT(load)(high, at, args.count);
            EXT(store)(folded, at, args.count, line_at(EXT(splat)(args.factor), at_0, at_1));
        }
    }
}

/* The same from values in the base field. */
QK_KERNEL(fold_base, mle_args, MLE_ITEMS) {
    QK_BUFFERS((u32, folded)(const u32, low)(const u32, high));
    QK_FOR_ITEMS (i) {
        FOR_STEPS(at, i) {
            const u32x at_0 = u32x_load(low + at, args.count - at);
            const u32x slope = BASE(sub)(u32x_load(high + at, args.count - at), at_0);
            ext value = EXT(scale)(EXT(splat)(args.factor), slope);
            value.c[0] = BASE(add)(value.c[0], at_0);
            EXT(store)(folded, at, args.count, value);
        }
    }
}

/* y in the lanes where `bit` is 1, and 1 - y where it is 0. */
QK_FUNCTION ext eq_factor(ext y, u32x bit) {
    const ext other = EXT(sub)(EXT(one)(), y);
    QK_UNROLL
    for (u32 c = 0; c < 4; c++)
        y.c[c] = (y.c[c] & (0 - bit)) | (other.c[c] & (bit - 1));
    return y;
}

/* Fills in an eq table. A lane multiplies out the bits that its indices share, once; then each value is one
 * product. */
QK_KERNEL(eq, mle_args, MLE_ITEMS) {
    QK_BUFFERS((u32, values));
    QK_CONSTANT mle_eq_table *table = QK_TABLE(mle_eq_table);
    QK_FOR_ITEMS (i) {
        const u32x index = u32x_lane_numbers() + (u32)(QK_GROUP * args.per_group + (u64)i * QK_U32_LANES);
        ext common = EXT(one)();
        QK_NO_UNROLL
        for (u32 bit = 0; args.count >> bit > 1; bit++)
            if (bit < args.log_width || bit >= args.log_width + MLE_EQ_LOG_STEPS)
                common = EXT(mul)(common, eq_factor(EXT(splat)(table->y[bit]), index >> bit & 1));
        u32 step = 0;
        FOR_STEPS(at, i) {
            EXT(store)(values, at, args.count, EXT(mul)(common, EXT(splat)(table->steps[step++])));
        }
    }
}

#endif
