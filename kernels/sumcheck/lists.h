/* The kernels for the short lists that a sumcheck prover keeps on the host between its rounds. They are
 * kernels for the sake of the CPU's vectors: algebra/sumcheck/lists.c runs each as one group of one item.
 * A list has any length, and a round binds the lowest bit of its index. Include a field first. */
#include "kernels/sumcheck/lines.h"
#include "kernels/sumcheck/totals.h"

/* `to` may be `from`. */
QK_KERNEL(scale, mle_args, 1) {
    QK_BUFFERS((u32, to)(const u32, from));
    const ext factor = EXT(splat)(args.factor);
    for (u64 i = 0; i < args.count; i += QK_U32_LANES)
        EXT(store)(to, i, args.count, EXT(mul)(factor, EXT(load)(from, i, args.count)));
}

/* In place, each pair becomes its line's value at the factor. */
QK_KERNEL(fold_pairs, mle_args, 1) {
    QK_BUFFERS((u32, list));
    const ext x = EXT(splat)(args.factor);
    for (u64 i = 0; i < args.count; i += (u64)2 * QK_U32_LANES) {
        const ext_pair pair = load_pairs(list, i, args.count);
        EXT(store)(list, i / 2, (args.count + 1) / 2, line_at(x, pair.even, pair.odd));
    }
}

/* Adds to the two elements of `sums` the products of the two lists' lines, at 1 and at 2. */
QK_KERNEL(product_round, mle_args, 1) {
    QK_BUFFERS((u32, sums)(const u32, values)(const u32, weights));
    ext at[2] = {EXT(zero)(), EXT(zero)()};
    for (u64 i = 0; i < args.count; i += (u64)2 * QK_U32_LANES) {
        const ext_pair v = load_pairs(values, i, args.count), w = load_pairs(weights, i, args.count);
        at[0] = EXT(add)(at[0], EXT(mul)(v.odd, w.odd));
        at[1] = EXT(add)(at[1], EXT(mul)(line_at_2(v.even, v.odd), line_at_2(w.even, w.odd)));
    }
    for (u32 k = 0; k < 8; k++)
        sums[k] = (u32)((sums[k] + total_of_lanes(at[k / 4].c[k % 4])) % BASE_P);
}
