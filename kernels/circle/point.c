/* The values of polynomials at a point: see quern/circle/point.h, and point_args.h for the tiles. */
#include "kernels/circle/point_args.h"
#include "kernels/circle/rows.h"
#include "kernels/sumcheck/totals.h"

/* Prepares for `evaluate`: clears the counters, and fills the three tables of products. The groups take the
 * tables in turn. */
QK_KERNEL(basis, point_basis_args, 256) {
    QK_BUFFERS((u32, counters)(const u8, coefficients)(u32, tables));
    const u32 table = QK_GROUP % POINT_TABLES, bits = args.bits[table], count = 1U << qk_popcount(bits);
    QK_FOR_ITEMS (i) {
        for (u64 k = FIRST_OF_ITEM(i, 1); k < args.counters; k += (u64)QK_GROUPS * QK_ITEMS)
            counters[k] = 0;
        const u32 at = (QK_GROUP / POINT_TABLES * QK_ITEMS + i) * QK_U32_LANES;
        if (at < count) {
            qm31 product = qm31_one();
            u32x entry = at + u32x_lane_numbers();
            for (u32 rest = bits; rest != 0; rest &= rest - 1, entry >>= 1)
                product = qm31_mul_if(product, qm31_splat(args.factors[qk_popcount(~rest & (rest - 1))]),
                                      entry & 1);
            qm31_store(tables + (u64)4 * args.starts[table], at, count, product);
        }
    }
}

/* The sum over an item's runs, `at_once` of which, a constant of at most 4, are in flight together. */
QK_FUNCTION qm31_sum sum_runs(const QK_GLOBAL u32 *words, u64 left, u64 stride, u32 steps, u32 at_once,
                              const QK_GLOBAL u32 *basis) {
    qm31_sum sum = qm31_sum_zero();
    QK_NO_UNROLL
    for (u64 step = 0; step < steps; step += at_once) {
        u32x x[4][4];
        QK_UNROLL
        for (u32 j = 0; j < at_once; j++)
            u32x_load_run(x[j], words + (step + j) * stride, left);
        QK_UNROLL
        for (u32 j = 0; j < at_once; j++) {
            sum = qm31_make_room(sum);
            QK_UNROLL
            for (u32 k = 0; k < 4; k++)
                sum = qm31_mad_words(sum, qm31_load_words(basis, 4 * (step + j) + k), x[j][k]);
        }
    }
    return sum;
}

/* Sums each column's coefficients times the basis functions at the point. A coefficient costs four wide
 * multiply-adds, by an entry that all items read alike. What depends on the lane and the tile is multiplied
 * in once, at the end. */
QK_KERNEL(evaluate, point_sum_args, 256) {
    QK_BUFFERS((u32, counters)(u8, coefficients)(const u32, tables));
    const u32 column = QK_GROUP / args.tiles, tile = QK_GROUP % args.tiles;
    const u64 stride = QK_ITEMS * QK_QUAD_WORDS;
    const QK_GLOBAL u32 *words =
        words_at(coefficients, args.columns == 1 ? args.only_offset : QK_TABLE(i64)[column]) +
        tile * stride * args.steps;
    QK_FOR_ITEMS (i) {
        const u64 at = i * QK_QUAD_WORDS;
        const qm31_sum sum =
            args.steps < 4
                ? sum_runs(words + at, args.rows, stride, at < args.rows ? args.steps : 0, 1, tables)
                : sum_runs(words + at, QK_QUAD_WORDS, stride, args.steps, 4, tables);
        const qm31 of_lane =
            qm31_load(tables, args.starts[POINT_OF_LANE] + i * QK_U32_LANES, args.starts[POINT_OF_TILE]);
        const qm31 of_tile = qm31_splat(qm31_load_words(tables, args.starts[POINT_OF_TILE] + tile));
        total_put(QK_SHARED(u32), QK_ITEMS, i, 0, qm31_mul(qm31_mul(of_tile, of_lane), qm31_reduce(sum)));
    }
    TOTALS_ADD(QK_SHARED(u32), 1, counters + (u64)column * TOTAL_COUNTERS);
}

/* Makes the barycentric weights of a point. With h the point less a row's, that row weighs scale (1 + h.x) /
 * h.y, negated in odd rows. The row two further on has -h, so a quad of rows needs two inverses. */
QK_KERNEL(weights, point_weights_args, 256) {
    QK_BUFFERS((u32, weights)(const u32, twiddles));
    FOR_EACH_RUN (at, QK_QUAD_WORDS, args.rows) {
        const cm31 twice = quad_point(twiddles, args.rows, (u32)at);
        const qm31 x = qm31_splat(args.x), y = qm31_splat(args.y);
        const qm31 xx = qm31_mul_doubled(x, twice.re), yy = qm31_mul_doubled(y, twice.im);
        const qm31 yx = qm31_mul_doubled(y, twice.re), xy = qm31_mul_doubled(x, twice.im);
        const qm31 hx[2] = {qm31_add(xx, yy), qm31_sub(xx, yy)};
        const qm31 signed_hy[2] = {qm31_sub(yx, xy), qm31_neg(qm31_add(yx, xy))};
        cm31 norms[2] = {qm31_norm(signed_hy[0]), qm31_norm(signed_hy[1])};
        cm31_invert_each(norms, 2);
        u32x words[4][4];
        QK_UNROLL
        for (u32 k = 0; k < 2; k++) {
            const qm31 ratio =
                qm31_mul(qm31_splat(args.scale), qm31_mul_cm31(qm31_conjugate(signed_hy[k]), norms[k]));
            const qm31 middle = qm31_mul(ratio, hx[k]);
            QK_UNROLL
            for (u32 c = 0; c < 4; c++)
                words[c][k] = m31_add(middle.c[c], ratio.c[c]),
                words[c][k + 2] = m31_sub(middle.c[c], ratio.c[c]);
        }
        QK_UNROLL
        for (u32 c = 0; c < 4; c++)
            u32x_quads_to_run(words[c]);
        QK_UNROLL
        for (u64 k = 0; k < 4; k++)
            if (at + k * QK_U32_LANES < args.rows)
                qm31_store(weights, at + k * QK_U32_LANES, args.rows,
                           qm31_of(words[0][k], words[1][k], words[2][k], words[3][k]));
    }
}

/* Adds a run of each of `count` columns, times the weights, to its sum, four columns at a time. `left` is the
 * same for all runs. */
QK_FUNCTION void weigh_runs(qm31_sum *sums, QK_GLOBAL u8 *slab, const i64 *offsets, u32 count,
                            const QK_GLOBAL u32 *weights, u64 at, u64 left) {
    u32x x[4][4];
    qm31 w[4];
    QK_UNROLL
    for (u64 k = 0; k < 4; k++)
        w[k] = k * QK_U32_LANES < left ? qm31_load(weights + 4 * at, k * QK_U32_LANES, left) : qm31_zero();
    QK_UNROLL
    for (u32 first = 0; first < POINT_WEIGHTED_COLUMNS; first += 4) {
        if (first > 0 && first >= count)
            break;
        QK_UNROLL
        for (u32 j = 0; j < 4; j++)
            u32x_load_run(x[j], words_at(slab, offsets[first + j]) + at, left);
        QK_UNROLL
        for (u32 j = 0; j < 4; j++) {
            sums[first + j] = qm31_make_room(sums[first + j]);
            QK_UNROLL
            for (u32 k = 0; k < 4; k++)
                sums[first + j] = qm31_mad_m31(sums[first + j], w[k], x[j][k]);
        }
    }
}

/* Sums each column's evaluations times the weights. A weight is four times the size of a value, so a group
 * takes a tile of several columns, and neighbouring groups take the same tile, whose weights they find in the
 * cache. */
QK_KERNEL(weigh, point_sum_args, 256) {
    QK_BUFFERS((u32, counters)(u8, evaluations)(const u32, weights));
    const u32 bundles = QK_GROUPS / args.tiles, tile = QK_GROUP / bundles;
    const u32 first = QK_GROUP % bundles * POINT_WEIGHTED_COLUMNS;
    const u32 count =
        args.columns - first < POINT_WEIGHTED_COLUMNS ? args.columns - first : POINT_WEIGHTED_COLUMNS;
    const u64 stride = QK_ITEMS * QK_QUAD_WORDS;
    i64 offsets[POINT_WEIGHTED_COLUMNS];
    QK_UNROLL
    for (u32 j = 0; j < POINT_WEIGHTED_COLUMNS; j++)
        offsets[j] = args.columns == 1 ? args.only_offset : QK_TABLE(i64)[first + (j < count ? j : 0)];
    QK_FOR_ITEMS (i) {
        qm31_sum sums[POINT_WEIGHTED_COLUMNS];
        QK_UNROLL
        for (u32 j = 0; j < POINT_WEIGHTED_COLUMNS; j++)
            sums[j] = qm31_sum_zero();
        const u32 whole_steps = (i + 1) * QK_QUAD_WORDS <= args.rows ? args.steps : 0;
        if (args.rows < QK_QUAD_WORDS && i == 0)
            weigh_runs(sums, evaluations, offsets, count, weights, 0, args.rows);
        QK_NO_UNROLL
        for (u32 step = 0; step < whole_steps; step++)
            weigh_runs(sums, evaluations, offsets, count, weights,
                       (tile * args.steps + step) * stride + i * QK_QUAD_WORDS, QK_QUAD_WORDS);
        QK_UNROLL
        for (u32 j = 0; j < POINT_WEIGHTED_COLUMNS; j++)
            if (j < count)
                total_put(QK_SHARED(u32), QK_ITEMS, i, j, qm31_reduce(sums[j]));
    }
    TOTALS_ADD(QK_SHARED(u32), count, counters + (u64)first * TOTAL_COUNTERS);
}
