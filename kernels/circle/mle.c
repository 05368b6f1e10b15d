/* Multilinear folds, eq tables and GKR: see quern/circle/mle.h. Each kernel is one pass over memory, in which
 * a lane moves a whole QM31 at once and neighbouring lanes take neighbouring elements. */
#include "kernels/circle/mle_args.h"
#include "kernels/circle/totals.h"

/* The elements of an item, a vector of them at each step. per_group divides count. */
#define FOR_STEPS(at, item)                                                                                  \
    QK_NO_UNROLL                                                                                             \
    for (u64 at = QK_GROUP * args.per_group + (u64)(item) * QK_U32_LANES;                                    \
         at < (QK_GROUP + (u64)1) * args.per_group; at += (u64)QK_ITEMS * QK_U32_LANES)

/* Buffers: folded, low, high. */
QK_KERNEL(fold, mle_args, MLE_ITEMS) {
    QK_FOR_ITEMS (i) {
        FOR_STEPS(at, i) {
            const qm31 low = qm31_load(QK_BUFFER(1, u32), at, args.count);
            const qm31 rise = qm31_sub(qm31_load(QK_BUFFER(2, u32), at, args.count), low);
            qm31_store(QK_BUFFER(0, u32), at, args.count,
                       qm31_add(low, qm31_mul(qm31_splat(args.factor), rise)));
        }
    }
}

QK_KERNEL(fold_base, mle_args, MLE_ITEMS) {
    QK_FOR_ITEMS (i) {
        FOR_STEPS(at, i) {
            const u32x low = u32x_load(QK_BUFFER(1, u32) + at, args.count - at);
            const u32x rise = m31_sub(u32x_load(QK_BUFFER(2, u32) + at, args.count - at), low);
            qm31 folded = qm31_mul_m31(qm31_splat(args.factor), rise);
            folded.c[0] = m31_add(folded.c[0], low);
            qm31_store(QK_BUFFER(0, u32), at, args.count, folded);
        }
    }
}

/* y in the lanes where `bit` is 1, and 1 - y where it is 0. */
QK_FUNCTION qm31 eq_factor(qm31 y, u32x bit) {
    const qm31 other = qm31_sub(qm31_one(), y);
    QK_UNROLL
    for (u32 c = 0; c < 4; c++)
        y.c[c] = (y.c[c] & (0 - bit)) | (other.c[c] & (bit - 1));
    return y;
}

/* Buffer: the table. A lane multiplies out the bits that its indices share, once; then each value is one
 * product. */
QK_KERNEL(eq, mle_args, MLE_ITEMS) {
    QK_CONSTANT mle_eq_table *table = QK_TABLE(mle_eq_table);
    QK_FOR_ITEMS (i) {
        const u32x index = u32x_lane_numbers() + (u32)(QK_GROUP * args.per_group + (u64)i * QK_U32_LANES);
        qm31 common = qm31_one();
        QK_NO_UNROLL
        for (u32 bit = 0; args.count >> bit > 1; bit++)
            if (bit < args.log_width || bit >= args.log_width + MLE_EQ_LOG_STEPS)
                common = qm31_mul(common, eq_factor(qm31_splat(table->y[bit]), index >> bit & 1));
        u32 step = 0;
        FOR_STEPS(at, i) {
            qm31_store(QK_BUFFER(0, u32), at, args.count, qm31_mul(common, qm31_splat(table->steps[step++])));
        }
    }
}

/* The two inputs of a gate. */
typedef struct {
    qm31 left, right;
} pair;

/* Those of the gates from `at` on, of `count` that start at gate `first`. */
QK_FUNCTION pair load_pair(const QK_GLOBAL u32 *column, u32 kind, u64 first, u64 at, u64 count) {
    const u64 left = 2 * (first + at), right = left + QK_U32_LANES, end = 2 * (first + count);
    const bool both = QK_U32_LANES == 1 || right < end;
    pair p = {qm31_one(), qm31_one()};
    if (kind == GKR_SECURE) {
        p.left = qm31_load(column, left, end);
        if (both)
            p.right = qm31_load(column, right, end);
    } else if (kind == GKR_BASE) {
        p.left.c[0] = u32x_load(column + left, end - left);
        if (both)
            p.right.c[0] = u32x_load(column + right, end - right);
    }
    QK_UNROLL
    for (u32 c = 0; c < 4; c++)
        u32x_deal(&p.left.c[c], &p.right.c[c]);
    return p;
}

QK_FUNCTION qm31 times_numerator(qm31 a, qm31 numerator, u32 kind) {
    if (kind == GKR_SECURE)
        return qm31_mul(a, numerator);
    return kind == GKR_BASE ? qm31_mul_m31(a, numerator.c[0]) : a;
}

/* Buffers: the next layer's values and numerators, and this layer's. */
QK_KERNEL(next_layer, mle_args, MLE_ITEMS) {
    QK_FOR_ITEMS (i) {
        FOR_STEPS(at, i) {
            const pair v = load_pair(QK_BUFFER(2, u32), GKR_SECURE, 0, at, args.count);
            const pair n = load_pair(QK_BUFFER(3, u32), args.kind, 0, at, args.count);
            qm31_store(QK_BUFFER(0, u32), at, args.count, qm31_mul(v.left, v.right));
            if (args.kind != GKR_PRODUCT)
                qm31_store(QK_BUFFER(1, u32), at, args.count,
                           qm31_add(times_numerator(v.right, n.left, args.kind),
                                    times_numerator(v.left, n.right, args.kind)));
        }
    }
}

/* A line's value at 2, from those at 0 and 1. */
QK_FUNCTION pair extrapolate(pair at_0, pair at_1) {
    const pair at_2 = {qm31_add(at_1.left, qm31_sub(at_1.left, at_0.left)),
                       qm31_add(at_1.right, qm31_sub(at_1.right, at_0.right))};
    return at_2;
}

/* For fractions m/a and n/b, mb + na + lambda ab is mb + (n + lambda b) a. */
QK_FUNCTION qm31 gate(pair v, pair n, qm31 lambda, u32 kind) {
    const qm31 b = kind == GKR_PRODUCT ? v.right : qm31_add(n.right, qm31_mul(lambda, v.right));
    const qm31 product = qm31_mul(v.left, b);
    return kind == GKR_PRODUCT ? product : qm31_add(product, times_numerator(v.right, n.left, kind));
}

/* Buffers: the counters of two totals, eq, and the layer's values and numerators. */
QK_KERNEL(round_sums, mle_args, MLE_ITEMS) {
    const qm31 lambda = qm31_splat(args.factor);
    QK_FOR_ITEMS (i) {
        qm31 at_0 = qm31_zero(), at_2 = qm31_zero();
        FOR_STEPS(at, i) {
            const qm31 eq = qm31_load(QK_BUFFER(1, u32), at, args.count); /* 0 in lanes past the end */
            const pair v0 = load_pair(QK_BUFFER(2, u32), GKR_SECURE, 0, at, args.count);
            const pair v1 = load_pair(QK_BUFFER(2, u32), GKR_SECURE, args.count, at, args.count);
            const pair n0 = load_pair(QK_BUFFER(3, u32), args.kind, 0, at, args.count);
            const pair n1 = load_pair(QK_BUFFER(3, u32), args.kind, args.count, at, args.count);
            at_0 = qm31_add(at_0, qm31_mul(eq, gate(v0, n0, lambda, args.kind)));
            at_2 = qm31_add(at_2,
                            qm31_mul(eq, gate(extrapolate(v0, v1), extrapolate(n0, n1), lambda, args.kind)));
        }
        total_put(QK_SHARED(u32), QK_ITEMS, i, 0, at_0);
        total_put(QK_SHARED(u32), QK_ITEMS, i, 1, at_2);
    }
    TOTALS_ADD(QK_SHARED(u32), 2, QK_BUFFER(0, u32));
}
