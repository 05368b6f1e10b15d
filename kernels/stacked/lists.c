/* Passes over the short lists of extension elements that a prover keeps between its rounds. They are kernels
 * for the sake of the CPU's vectors: the host runs each as one group of one item, whatever the device is. */
#include "kernels/field/babybear4.h"
#include "kernels/stacked/args.h"

/* Zeros after the end. */
QK_FUNCTION bb4 load_elements(const QK_GLOBAL u32 *list, u64 first, u64 count) {
    bb4 x = bb4_from_base(u32x_splat(0));
    if (first < count)
        u32x_load_quads(x.c, list + 4 * first, 4 * (count - first));
    return x;
}

QK_FUNCTION void load_pairs(bb4 *even, bb4 *odd, const QK_GLOBAL u32 *list, u64 first, u64 count) {
    *even = load_elements(list, first, count);
    *odd = load_elements(list, first + QK_U32_LANES, count);
    QK_UNROLL
    for (u32 c = 0; c < 4; c++)
        u32x_deal(&even->c[c], &odd->c[c]);
}

QK_FUNCTION bb4 factor_of(stacked_list_args args) {
    return bb4_of(u32x_splat(args.factor[0]), u32x_splat(args.factor[1]), u32x_splat(args.factor[2]),
                  u32x_splat(args.factor[3]));
}

/* Buffer 0 becomes buffer 1, which may be the same, times the factor. */
QK_KERNEL(scale, stacked_list_args, 1) {
    const bb4 factor = factor_of(args);
    for (u64 i = 0; i < args.count; i += QK_U32_LANES) {
        const bb4 product = bb4_mul(load_elements(QK_BUFFER(1, const u32), i, args.count), factor);
        u32x_store_quads(QK_BUFFER(0, u32) + 4 * i, 4 * (args.count - i), product.c);
    }
}

/* In place, each pair of buffer 0 becomes its line's value at the factor. */
QK_KERNEL(fold, stacked_list_args, 1) {
    const bb4 factor = factor_of(args);
    for (u64 i = 0; i < args.count; i += (u64)2 * QK_U32_LANES) {
        bb4 even, odd;
        load_pairs(&even, &odd, QK_BUFFER(0, u32), i, args.count);
        const bb4 folded = bb4_add(even, bb4_mul(bb4_sub(odd, even), factor));
        u32x_store_quads(QK_BUFFER(0, u32) + 2 * i, 4 * ((args.count + 1 - i) / 2), folded.c);
    }
}

/* Adds to the two elements of buffer 0 the products of the pairs' lines in buffers 1 and 2, at 1 and at 2. */
QK_KERNEL(round, stacked_list_args, 1) {
    bb4 sums[2];
    sums[0] = sums[1] = bb4_from_base(u32x_splat(0));
    for (u64 i = 0; i < args.count; i += (u64)2 * QK_U32_LANES) {
        bb4 a0, a1, b0, b1;
        load_pairs(&a0, &a1, QK_BUFFER(1, const u32), i, args.count);
        load_pairs(&b0, &b1, QK_BUFFER(2, const u32), i, args.count);
        sums[0] = bb4_add(sums[0], bb4_mul(a1, b1));
        sums[1] = bb4_add(sums[1], bb4_mul(bb4_add(a1, bb4_sub(a1, a0)), bb4_add(b1, bb4_sub(b1, b0))));
    }
    for (u32 k = 0; k < 8; k++)
        QK_BUFFER(0, u32)[k] = (u32)((QK_BUFFER(0, u32)[k] + bb_lane_total(sums[k / 4].c[k % 4])) % BB_P);
}
