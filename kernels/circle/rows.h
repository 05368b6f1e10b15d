/* Four rows of a circle domain at a time. In bit-reversed order, rows 4j to 4j + 3 are the points (x, y),
 * (x, -y), (-x, -y) and (-x, y), so a lane that takes such a quad of rows shares much of their work. */
#ifndef QK_CIRCLE_ROWS_H
#define QK_CIRCLE_ROWS_H

#include "kernels/circle/twiddles.h"
#include "kernels/field/qm31.h"

/* The first of the `each` elements that an item takes, where the items of a launch take them in turn. */
#define FIRST_OF_ITEM(item, each) (((u64)QK_GROUP * QK_ITEMS + (item)) * (each))

/* A phase of a launch by `count`, in which an item takes `each` neighbouring things from number `at` on, if
 * that is below `end`. */
#define FOR_EACH_RUN(at, each, end)                                                                          \
    QK_FOR_ITEMS (run_item)                                                                                  \
        for (u64 at = FIRST_OF_ITEM(run_item, each), due = at < (end); due; due = 0)

/* Twice the x and the y of row `at` and, lane by lane, of every fourth row after it, on the canonic domain of
 * `size` points. Lanes past its end start again. */
QK_FUNCTION cm31 quad_point(const QK_GLOBAL u32 *twiddles, u32 size, u32 at) {
    if (size == 2)
        return cm31_of(u32x_splat(0), u32x_splat(circle_twiddle(twiddles, 1)));
    const u32x word = size / 4 + ((at / 4 + u32x_lane_numbers()) & (size / 4 - 1));
    const u32x other = u32x_gather(twiddles, word ^ 1), odd = 0 - (word & 1);
    return cm31_of(u32x_gather(twiddles, word), (other & ~odd) | ((2 * M31_P - other) & odd));
}

/* rows[k] is row at + k * QK_U32_LANES and those after it, or with `quads` row at + k and every fourth after
 * it. `left` rows exist from `at` on, as in kernels/lanes/quad.h. */
QK_FUNCTION void rows_load(qm31 *rows, QK_GLOBAL u8 *slab, ext_offsets columns, u64 at, u64 left,
                           bool quads) {
    QK_UNROLL
    for (u32 c = 0; c < 4; c++) {
        u32x x[4];
        if (quads)
            u32x_load_quads(x, words_at(slab, columns.of[c]) + at, left);
        else
            u32x_load_run(x, words_at(slab, columns.of[c]) + at, left);
        rows[0].c[c] = x[0], rows[1].c[c] = x[1], rows[2].c[c] = x[2], rows[3].c[c] = x[3];
    }
}

QK_FUNCTION void rows_store(QK_GLOBAL u8 *slab, ext_offsets columns, u64 at, u64 left, bool quads,
                            const qm31 *rows) {
    QK_UNROLL
    for (u32 c = 0; c < 4; c++) {
        const u32x x[4] = {rows[0].c[c], rows[1].c[c], rows[2].c[c], rows[3].c[c]};
        if (quads)
            u32x_store_quads(words_at(slab, columns.of[c]) + at, left, x);
        else
            u32x_store_run(words_at(slab, columns.of[c]) + at, left, x);
    }
}

#endif
