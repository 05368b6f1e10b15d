/* The DEEP quotients of Stwo's commitment scheme, in two steps, and sums of lifted columns: see
 * quern/circle/quotient.h. Each kernel adds up the terms in its table, whose offsets lead into `columns`. */
#include "kernels/circle/quotient_args.h"
#include "kernels/circle/rows.h"

/* Adds terms to a run of rows, four at a time: as many loads in flight, and as many products as a sum has
 * room for. */
QK_FUNCTION void add_terms(qm31_sum *sums, QK_GLOBAL u8 *slab, QK_CONSTANT numerator_term *terms, u32 count,
                           u64 at, u64 left) {
    QK_NO_UNROLL
    for (; count > 0; count -= 4, terms += 4) {
        u32x x[4][4];
        QK_UNROLL
        for (u32 j = 0; j < 4; j++)
            u32x_load_run(x[j], words_at(slab, terms[j].column) + at, left);
        QK_UNROLL
        for (u32 k = 0; k < 4; k++) {
            sums[k] = qm31_make_room(sums[k]);
            QK_UNROLL
            for (u32 j = 0; j < 4; j++)
                sums[k] = qm31_mad_words(sums[k], terms[j].factor, x[j][k]);
        }
    }
}

/* Sums M31 columns times QM31 factors. A value costs four wide multiply-adds and no reduction. A GPU takes
 * all the terms at once. A CPU follows only so many streams, so it passes over the group's rows, which stay
 * in its cache, with a few terms at a time. */
QK_KERNEL(numerator, numerator_args, 256) {
    QK_BUFFERS((u8, out)(u8, columns));
    u32 done = 0;
    do {
        const u32 count = args.terms - done < args.terms_at_once ? args.terms - done : args.terms_at_once;
        QK_CONSTANT numerator_term *terms = QK_TABLE(numerator_term) + done;
        FOR_EACH_RUN (at, QK_QUAD_WORDS, args.rows) {
            qm31_sum sums[4] = {qm31_sum_zero(), qm31_sum_zero(), qm31_sum_zero(), qm31_sum_zero()};
            if (args.rows < QK_QUAD_WORDS)
                add_terms(sums, columns, terms, count, 0, args.rows);
            else
                add_terms(sums, columns, terms, count, at, QK_QUAD_WORDS);
            qm31 rows[4];
            if (args.resume || done > 0)
                rows_load(rows, out, args.out, at, args.rows, false);
            else
                rows[0] = rows[1] = rows[2] = rows[3] = qm31_splat(args.start);
            QK_UNROLL
            for (u32 k = 0; k < 4; k++)
                rows[k] = qm31_add(rows[k], qm31_reduce(sums[k]));
            rows_store(out, args.out, at, args.rows, false, rows);
        }
        done += count;
    } while (done < args.terms);
}

/* A term's quads from row `at` of `size` on. A quad that is lifted has two rows of the term, twice. */
QK_FUNCTION void load_lifted(qm31 *rows, QK_GLOBAL u8 *slab, QK_CONSTANT lifted_term *term, u64 at,
                             u64 size) {
    if (term->shift == 0) {
        rows_load(rows, slab, term->column, at, size - at, true);
        return;
    }
    const u32x quad = ((u32)(at / 4) + u32x_lane_numbers()) & (u32)(size / 4 - 1);
    const u32x even = quad >> (u32)(term->shift - 1) << 1;
    QK_UNROLL
    for (u32 c = 0; c < 4; c++) {
        rows[0].c[c] = rows[2].c[c] = u32x_gather(words_at(slab, term->column.of[c]), even);
        rows[1].c[c] = rows[3].c[c] = u32x_gather(words_at(slab, term->column.of[c]) + 1, even);
    }
}

QK_FUNCTION void add_rows(qm31 *sums, const qm31 *rows) {
    QK_UNROLL
    for (u32 k = 0; k < 4; k++)
        sums[k] = qm31_add(sums[k], rows[k]);
}

/* Adds lifted columns to `out`. */
QK_KERNEL(accumulate, lifted_args, 256) {
    QK_BUFFERS((u8, out)(u8, columns));
    FOR_EACH_RUN (at, QK_QUAD_WORDS, args.rows) {
        qm31 sums[4], rows[4];
        rows_load(sums, out, args.out, at, args.rows - at, true);
        QK_NO_UNROLL
        for (u32 j = 0; j < args.terms; j++) {
            load_lifted(rows, columns, QK_TABLE(lifted_term) + j, at, args.rows);
            add_rows(sums, rows);
        }
        rows_store(out, args.out, at, args.rows - at, true, sums);
    }
}

/* A term's numerators and denominators in the quads of the points whose doubled coordinates are given. */
QK_FUNCTION void load_fractions(qm31 *over, cm31 *under, QK_GLOBAL u8 *slab, QK_CONSTANT lifted_term *term,
                                u64 at, u64 size, cm31 twice) {
    load_lifted(over, slab, term, at, size);
    const qm31 linear = qm31_mul_doubled(qm31_splat(term->linear), twice.im),
               slopes = qm31_splat(term->slopes);
    over[0] = qm31_sub(over[0], linear), over[1] = qm31_add(over[1], linear);
    over[2] = qm31_add(over[2], linear), over[3] = qm31_sub(over[3], linear);
    const cm31 of_one = cm31_of(u32x_splat(term->of_one[0]), u32x_splat(term->of_one[1]));
    const cm31 of_x = qm31_low(qm31_mul_doubled(slopes, twice.re));
    const cm31 of_y = qm31_high(qm31_mul_doubled(slopes, twice.im));
    const cm31 right = cm31_sub(of_one, of_x), left = cm31_add(of_one, of_x);
    under[0] = cm31_add(right, of_y), under[1] = cm31_sub(right, of_y);
    under[2] = cm31_sub(left, of_y), under[3] = cm31_add(left, of_y);
}

/* Sums the quotients of at least one term. They are added as fractions, so that a quad of rows needs one
 * inversion however many there are, and no denominator is stored. */
QK_KERNEL(combine, lifted_args, 256) {
    QK_BUFFERS((u8, out)(u8, columns)(const u32, twiddles));
    FOR_EACH_RUN (at, QK_QUAD_WORDS, args.rows) {
        const cm31 twice = quad_point(twiddles, (u32)args.domain, (u32)at);
        qm31 over[4], a[4];
        cm31 under[4], b[4];
        load_fractions(over, under, columns, QK_TABLE(lifted_term), at, args.rows, twice);
        QK_NO_UNROLL
        for (u32 j = 1; j < args.terms; j++) {
            load_fractions(a, b, columns, QK_TABLE(lifted_term) + j, at, args.rows, twice);
            QK_UNROLL
            for (u32 k = 0; k < 4; k++) {
                over[k] =
                    qm31_reduce(qm31_mad_cm31(qm31_mad_cm31(qm31_sum_zero(), over[k], b[k]), a[k], under[k]));
                under[k] = cm31_mul(under[k], b[k]);
            }
        }
        cm31_invert_each(under, 4);
        QK_UNROLL
        for (u32 k = 0; k < 4; k++)
            over[k] = qm31_mul_cm31(over[k], under[k]);
        if (args.resume) {
            rows_load(a, out, args.out, at, args.rows, true);
            add_rows(over, a);
        }
        rows_store(out, args.out, at, args.rows, true, over);
    }
}
