/* FRI on the circle (Haboeck, Levit and Papini, "Circle STARKs"): its folds, its decomposition, and the
 * packing of a layer into leaves. See quern/circle/fri.h. A layer is four columns of coordinates, in
 * bit-reversed order, so the rows that fold together are neighbours. */
#include "kernels/circle/fri_args.h"
#include "kernels/circle/rows.h"
#include "kernels/sumcheck/totals.h"

/* Folds the rows that two vectors hold in order, given twice the inverse of each pair's t. */
QK_FUNCTION qm31 fold_pairs(qm31 a, qm31 b, u32x twice_inverse, ext_words alpha) {
    QK_UNROLL
    for (u32 c = 0; c < 4; c++)
        u32x_deal(&a.c[c], &b.c[c]);
    return qm31_add(qm31_add(a, b),
                    qm31_mul(qm31_splat(alpha), qm31_mul_doubled(qm31_sub(a, b), twice_inverse)));
}

/* The twiddles that give row `at` and those after it of a line of `rows`. Past its end they start again. */
QK_FUNCTION u32x line_twiddles(const QK_GLOBAL u32 *table, u32 rows, u32 at) {
    return u32x_load(table + rows + (at & (rows - 1)), rows);
}

/* Four vectors of the twiddles that fold a circle. They come in fours from pairs of the line's: see
 * twiddles.h. */
QK_FUNCTION void circle_twiddles(u32x *t, const QK_GLOBAL u32 *table, u32 rows, u32 at) {
    u32x a = u32x_splat(0), b = a;
    if (rows < 4) {
        b = u32x_splat(circle_twiddle(table, rows));
    } else {
        a = line_twiddles(table, rows / 2, at / 2), b = line_twiddles(table, rows / 2, at / 2 + QK_U32_LANES);
        u32x_deal(&a, &b);
    }
    t[0] = b, t[1] = 2 * M31_P - b, t[2] = 2 * M31_P - a, t[3] = a;
    u32x_quads_to_run(t);
}

/* Folds the eight vectors from row `at` on, by up to three steps, into the first of `v`. A column that is
 * shorter repeats, and the results past its end are not stored. */
QK_FUNCTION void fold_eight(qm31 *v, QK_GLOBAL u8 *in, const QK_GLOBAL u32 *table, const fri_fold_args args,
                            u32 at) {
    const u32 rows = args.rows;
    u32x t[4];
    if (rows >= 2 * QK_QUAD_WORDS) {
        rows_load(v, in, args.in, at, QK_QUAD_WORDS, false);
        rows_load(v + 4, in, args.in, at + QK_QUAD_WORDS, QK_QUAD_WORDS, false);
    } else {
        rows_load(v, in, args.in, 0, rows, false);
        v[4] = v[0], v[5] = v[1], v[6] = v[2], v[7] = v[3];
    }
    if (args.from_circle)
        circle_twiddles(t, table, rows / 2, at / 2);
    else
        u32x_load_run(t, table + rows / 2 + at / 2, rows / 2);
    QK_UNROLL
    for (u64 k = 0; k < 4; k++)
        v[k] = fold_pairs(v[2 * k], v[2 * k + 1], t[k], args.alphas[0]);
    if (args.steps > 1) {
        v[0] = fold_pairs(v[0], v[1], line_twiddles(table, rows / 4, at / 4), args.alphas[1]);
        v[1] = fold_pairs(v[2], v[3], line_twiddles(table, rows / 4, at / 4 + QK_U32_LANES), args.alphas[1]);
    }
    if (args.steps > 2)
        v[0] = fold_pairs(v[0], v[1], line_twiddles(table, rows / 8, at / 8), args.alphas[2]);
}

/* Folds a layer by up to three steps. An item keeps all its rows in registers, so each is read once. With one
 * step, every access of a GPU has 16 bytes. */
QK_KERNEL(fold, fri_fold_args, 256) {
    QK_BUFFERS((u8, out)(u8, in)(const u32, inverse_twiddles));
    const u32 out_rows = args.rows >> args.steps;
    QK_FOR_ITEMS (i) {
        const u32 at = (u32)FIRST_OF_ITEM(i, FRI_LANE_ROWS) * QK_U32_LANES, to = at >> args.steps;
        if (at < args.rows) {
            qm31 v[FRI_LANE_ROWS];
            fold_eight(v, in, inverse_twiddles, args, at);
            if (args.steps == 1)
                rows_store(out, args.out, to, out_rows, false, v);
            else
                qm31_store_columns(out, args.out, to, out_rows, v[0]);
            if (args.steps == 2 && out_rows > QK_U32_LANES)
                qm31_store_columns(out, args.out, to + QK_U32_LANES, out_rows, v[1]);
        }
    }
}

/* Adds a fold of one step to the output, which it first multiplies by the second alpha. */
QK_KERNEL(fold_and_add, fri_fold_args, 256) {
    QK_BUFFERS((u8, out)(u8, in)(const u32, inverse_twiddles));
    QK_FOR_ITEMS (i) {
        const u32 at = (u32)FIRST_OF_ITEM(i, FRI_LANE_ROWS) * QK_U32_LANES;
        if (at < args.rows) {
            qm31 v[FRI_LANE_ROWS];
            fold_eight(v, in, inverse_twiddles, args, at);
            rows_load(v + 4, out, args.out, at / 2, args.rows / 2, false);
            QK_UNROLL
            for (u32 k = 0; k < 4; k++)
                v[k] = qm31_add(v[k], qm31_mul(qm31_splat(args.alphas[1]), v[4 + k]));
            rows_store(out, args.out, at / 2, args.rows / 2, false, v);
        }
    }
}

/* The decomposition's first half: the sum of the first half of the rows, less that of the second. */
QK_KERNEL(imbalance, fri_decompose_args, 256) {
    QK_BUFFERS((u32, counters)(u8, in));
    QK_FOR_ITEMS (i) {
        qm31 sum = qm31_zero();
        for (u64 at = FIRST_OF_ITEM(i, QK_U32_LANES); at < args.middle;
             at += (u64)QK_GROUPS * QK_ITEMS * QK_U32_LANES) {
            sum = qm31_add(sum, qm31_load_columns(in, args.in, at, args.middle));
            sum = qm31_sub(sum, qm31_load_columns(in, args.in, args.middle + at, (u64)2 * args.middle));
        }
        total_put(QK_SHARED(u32), QK_ITEMS, i, 0, sum);
    }
    TOTALS_ADD(QK_SHARED(u32), 1, counters);
}

/* Its second half: takes the mean of that sum out of the rows. */
QK_KERNEL(balance, fri_decompose_args, 256) {
    QK_BUFFERS((const u32, counters)(u8, in)(u8, out));
    ext_words total;
    QK_UNROLL
    for (u32 c = 0; c < 4; c++)
        total.c[c] = (u32)(TOTAL_COORDINATE(counters, c, TOTAL_HALVES) % M31_P);
    const qm31 lambda = qm31_scale(qm31_splat(total), u32x_splat(args.inverse_of_rows));
    const u64 middle = args.middle;
    FOR_EACH_RUN (at, QK_U32_LANES, middle) {
        const qm31 early = qm31_load_columns(in, args.in, at, middle);
        const qm31 late = qm31_load_columns(in, args.in, middle + at, 2 * middle);
        qm31_store_columns(out, args.out, at, middle, qm31_sub(early, lambda));
        qm31_store_columns(out, args.out, middle + at, 2 * middle, qm31_add(late, lambda));
    }
}

/* Row r of packed column 4k + c gets coordinate c of value 4r + k. */
QK_KERNEL(pack, fri_pack_args, 256) {
    QK_BUFFERS((u8, packed)(u8, layer));
    /* A CPU follows few streams best, so a group finishes one coordinate before it starts the next. */
    QK_UNROLL
    for (u32 c = 0; c < 4; c++) {
        FOR_EACH_RUN (row, QK_U32_LANES, args.rows) {
            u32x values[4];
            u32x_load_quads(values, words_at(layer, args.from.of[c]) + 4 * row, 4 * (args.rows - row));
            QK_UNROLL
            for (u32 k = 0; k < 4; k++)
                u32x_store(words_at(packed, args.to[4 * k + c]) + row, args.rows - row, values[k]);
        }
    }
}
