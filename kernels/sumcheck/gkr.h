/* The kernels of GKR (Goldwasser, Kalai and Rothblum) for a binary tree of products, or of sums of fractions
 * as in LogUp-GKR (Papini and Haboeck). A gate joins elements 2i and 2i + 1 of a layer. A layer is its
 * `values`, which are factors or denominators, and as many `numerators` of the launch's kind. Include a field
 * first. */
#include "kernels/sumcheck/multilinear.h"
#include "kernels/sumcheck/totals.h"

/* load_pairs for numerators of any kind. */
QK_FUNCTION ext_pair load_numerators(const QK_GLOBAL u32 *numerators, u32 kind, u64 first, u64 end) {
    if (kind == GKR_EXTENSION)
        return load_pairs(numerators, first, end);
    ext_pair pair = {EXT(one)(), EXT(one)()};
    if (kind == GKR_BASE) {
        const u64 second = first + QK_U32_LANES;
        pair.even.c[0] = u32x_load(numerators + first, end - first);
        if (QK_U32_LANES == 1 || second < end)
            pair.odd.c[0] = u32x_load(numerators + second, end - second);
        u32x_deal(&pair.even.c[0], &pair.odd.c[0]);
    }
    return pair;
}

QK_FUNCTION ext times_numerator(ext a, ext numerator, u32 kind) {
    if (kind == GKR_EXTENSION)
        return EXT(mul)(a, numerator);
    return kind == GKR_BASE ? EXT(scale)(a, numerator.c[0]) : a;
}

/* The outputs of a layer's gates. */
QK_KERNEL(next_layer, mle_args, MLE_ITEMS) {
    QK_BUFFERS((u32, next_values)(u32, next_numerators)(const u32, values)(const u32, numerators));
    QK_FOR_ITEMS (i) {
        FOR_STEPS(at, i) {
            const ext_pair v = load_pairs(values, 2 * at, 2 * args.count);
            const ext_pair n = load_numerators(numerators, args.kind, 2 * at, 2 * args.count);
            EXT(store)(next_values, at, args.count, EXT(mul)(v.even, v.odd));
            if (args.kind != GKR_PRODUCT)
                EXT(store)(next_numerators, at, args.count,
                           EXT(add)(times_numerator(v.odd, n.even, args.kind),
                                    times_numerator(v.even, n.odd, args.kind)));
        }
    }
}

QK_FUNCTION ext_pair pair_at_2(ext_pair at_0, ext_pair at_1) {
    const ext_pair at_2 = {line_at_2(at_0.even, at_1.even), line_at_2(at_0.odd, at_1.odd)};
    return at_2;
}

/* A gate's output as one element. For fractions m/a and n/b that is mb + na + lambda ab, which takes a
 * product less as mb + (n + lambda b) a. */
QK_FUNCTION ext gate(ext_pair v, ext_pair n, ext lambda, u32 kind) {
    const ext b = kind == GKR_PRODUCT ? v.odd : EXT(add)(n.odd, EXT(mul)(lambda, v.odd));
    const ext product = EXT(mul)(v.even, b);
    return kind == GKR_PRODUCT ? product : EXT(add)(product, times_numerator(v.odd, n.even, kind));
}

/* One round of a layer's sumcheck: the totals of eq times each gate, with the highest variable at 0 and 2. */
QK_KERNEL(round_sums, mle_args, MLE_ITEMS) {
    QK_BUFFERS((u32, counters)(const u32, eq_table)(const u32, values)(const u32, numerators));
    const ext lambda = EXT(splat)(args.factor);
    const u64 middle = 2 * args.count;
    QK_FOR_ITEMS (i) {
        ext at_0 = EXT(zero)(), at_2 = EXT(zero)();
        FOR_STEPS(at, i) {
            const ext eq = EXT(load)(eq_table, at, args.count); /* 0 in lanes past the end */
            const ext_pair v0 = load_pairs(values, 2 * at, middle);
            const ext_pair v1 = load_pairs(values, middle + 2 * at, 2 * middle);
            const ext_pair n0 = load_numerators(numerators, args.kind, 2 * at, middle);
            const ext_pair n1 = load_numerators(numerators, args.kind, middle + 2 * at, 2 * middle);
            at_0 = EXT(add)(at_0, EXT(mul)(eq, gate(v0, n0, lambda, args.kind)));
            at_2 =
                EXT(add)(at_2, EXT(mul)(eq, gate(pair_at_2(v0, v1), pair_at_2(n0, n1), lambda, args.kind)));
        }
        total_put(QK_SHARED(u32), QK_ITEMS, i, 0, at_0);
        total_put(QK_SHARED(u32), QK_ITEMS, i, 1, at_2);
    }
    TOTALS_ADD(QK_SHARED(u32), 2, counters);
}
