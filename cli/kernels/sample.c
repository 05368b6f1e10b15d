/* Four kernels of the kinds that users write, built as a user's are. `quern check kernel` runs them, and
 * bench/kernels times them beside plain CUDA. */
#include "kernels/field/bn254.h"
#include "kernels/group/exchange.h"
#include "sample_args.h"

/* STREAM's triad. */
QK_KERNEL(triad, sample_args, SAMPLE_ITEMS) {
    QK_BUFFERS((float, a)(const float, b)(const float, c));
    QK_FOR_EACH (at, args.count) {
        a[at] = b[at] + args.scale * c[at];
    }
}

/* A sum for each SUM_TERMS_PER_GROUP terms. Shared memory has a float for each sub-group. */
QK_KERNEL(sum, sample_args, SAMPLE_ITEMS) {
    QK_BUFFERS((float, sums)(const float, terms));
    QK_EXCHANGE_ROOM(float);
    QK_LOCAL float *parts = QK_SHARED(float);
    QK_PRIVATE(float, sum);
    const u64 first = (u64)QK_GROUP * SUM_TERMS_PER_GROUP;
    const u32 count =
        args.count - first < SUM_TERMS_PER_GROUP ? (u32)(args.count - first) : SUM_TERMS_PER_GROUP;
    QK_FOR_ITEMS (i) {
        QK_OWN(sum, i) = 0;
    }
    QK_UNROLL
    for (u32 row = 0; row < SUM_TERMS_PER_GROUP; row += SAMPLE_ITEMS) {
        QK_FOR_ITEMS (i) {
            QK_OWN(sum, i) += row + i < count ? terms[first + row + i] : 0;
        }
    }
    QK_SUBGROUP_REDUCE(float, sum, QK_ADD);
    QK_FOR_ITEMS (i) {
        if (i % QK_SUBGROUP_ITEMS == 0)
            parts[i / QK_SUBGROUP_ITEMS] = QK_OWN(sum, i);
    }
    QK_BARRIER();
    QK_FOR_ITEMS (i) {
        if (i != 0)
            continue;
        float total = 0;
        for (u32 k = 0; k < SAMPLE_ITEMS / QK_SUBGROUP_ITEMS; k++)
            total += parts[k];
        sums[QK_GROUP] = total;
    }
}

/* One step of the heat equation on a square grid, whose edges are mirrors. A group has a tile of
 * STENCIL_ROWS_PER_GROUP rows, and an item one column of it. */
QK_KERNEL(stencil, sample_args, SAMPLE_ITEMS) {
    QK_BUFFERS((float, next)(const float, now));
    const u32 width = args.width, tiles = (width + SAMPLE_ITEMS - 1) / SAMPLE_ITEMS;
    const u32 top = QK_GROUP / tiles * STENCIL_ROWS_PER_GROUP, left = QK_GROUP % tiles * SAMPLE_ITEMS;
    QK_UNROLL
    for (u32 k = 0; k < STENCIL_ROWS_PER_GROUP; k++) {
        const u32 y = top + k;
        const u64 row = (u64)y * width, above = y > 0 ? row - width : row,
                  below = y + 1 < width ? row + width : row;
        QK_FOR_ITEMS (i) {
            const u32 x = left + i;
            if (x >= width || y >= width)
                continue;
            const float around =
                now[above + x] + now[below + x] + now[row + x - (x > 0)] + now[row + x + (x + 1 < width)];
            next[row + x] = now[row + x] + args.scale * (around - 4 * now[row + x]);
        }
    }
}

/* Multiplies by a factor `rounds` times, in BN254's scalar field. */
QK_KERNEL(product, sample_args, SAMPLE_ITEMS) {
    QK_BUFFERS((fr, products)(const fr, factors));
    QK_FOR_EACH (at, args.count) {
        const fr factor = factors[at];
        fr product = factor;
        QK_NO_UNROLL
        for (u32 left = args.rounds; left > 0; left--)
            product = fr_mul(product, factor);
        products[at] = product;
    }
}
