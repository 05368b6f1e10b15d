/* The probe's matrix products: a generic header. Its includer defines TILE_PARTS, as in qk_words, TILE_ENTRY,
 * the type in those parts, and TILE_MULTIPLY.
 *
 * A group is one sub-group, and takes PROBE_TILES_PER_GROUP products in turn. The factors of the next arrive
 * in one half of shared memory while it reads the other. */
#ifndef QK_PROBE_TILES_H
#define QK_PROBE_TILES_H

#include "kernels/generic.h"
#include "kernels/group/copy.h"
#include "kernels/group/matrix.h"
#include "kernels/probe/args.h"

#define PART2_OF QK_JOIN(TILE_PARTS, 2_of)
#define PART4_OF QK_JOIN(TILE_PARTS, 4_of)
typedef QK_JOIN(TILE_PARTS, 2) part2;
typedef QK_JOIN(TILE_PARTS, 4) part4;

/* One batch of copies: the factors of a product, unless it is `end`. */
QK_FUNCTION void fetch(QK_LOCAL TILE_ENTRY *halves, const QK_GLOBAL TILE_ENTRY *factors, u64 tile, u64 end,
                       u32 item) {
    const u32 step = QK_COPY_BYTES / sizeof(TILE_ENTRY);
    for (u32 at = item * step; at < PROBE_FACTOR_ENTRIES && tile < end; at += QK_SUBGROUP_ITEMS * step)
        qk_copy_start(halves + tile % 2 * PROBE_FACTOR_ENTRIES + at,
                      factors + tile * PROBE_FACTOR_ENTRIES + at);
    qk_copy_commit();
}

QK_KERNEL(tiles, probe_args, QK_SUBGROUP_ITEMS) {
    QK_BUFFERS((part2, sums)(const TILE_ENTRY, factors));
    QK_MATRIX_ROOM;
    QK_LOCAL TILE_ENTRY *halves = QK_SHARED(TILE_ENTRY);
    const u64 first = (u64)QK_GROUP * PROBE_TILES_PER_GROUP,
              end = args.count - first < PROBE_TILES_PER_GROUP ? args.count : first + PROBE_TILES_PER_GROUP;
    QK_PRIVATE(part4, a);
    QK_PRIVATE(part2, b);
    QK_PRIVATE(part4, c);
    QK_FOR_ITEMS (i) {
        fetch(halves, factors, first, end, i);
    }
    for (u64 tile = first; tile < end; tile++) {
        QK_GLOBAL part2 *sum = sums + tile * (PROBE_SUM_ENTRIES / 2);
        QK_FOR_ITEMS (i) {
            fetch(halves, factors, tile + 1, end, i);
            qk_copy_wait(1);
        }
        QK_BARRIER();
        QK_FOR_ITEMS (i) {
            const QK_LOCAL TILE_ENTRY *x = halves + tile % 2 * PROBE_FACTOR_ENTRIES + (i / 4 * 8 + i % 4);
            QK_OWN(a, i) = PART4_OF(x[0], x[64], x[4], x[68]);
            QK_OWN(b, i) = PART2_OF(x[128], x[132]);
            QK_OWN(c, i) = PART4_OF(sum[i].at[0], sum[i].at[1], sum[i + 32].at[0], sum[i + 32].at[1]);
        }
        TILE_MULTIPLY(i, QK_OWN(c, i), QK_OWN(a, i), QK_OWN(b, i), QK_OWN(c, i));
        QK_FOR_ITEMS (i) {
            sum[i] = PART2_OF(QK_OWN(c, i).at[0], QK_OWN(c, i).at[1]);
            sum[i + 32] = PART2_OF(QK_OWN(c, i).at[2], QK_OWN(c, i).at[3]);
        }
        QK_BARRIER();
    }
}

#endif
