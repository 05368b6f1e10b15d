/* The probe's kernels in which the items of a sub-group work together on integers: see quern/probe.h. */
#define TILE_PARTS qk_words
#define TILE_ENTRY u32
#define TILE_MULTIPLY QK_MULTIPLY_BYTES

#include "kernels/probe/tiles.h"

/* A sub-group takes a run. After the step of distance d, `sum` covers the 2 d numbers that end at its own. */
QK_KERNEL(scan, probe_args, PROBE_ITEMS) {
    QK_BUFFERS((u64, numbers)(u64, totals));
    QK_EXCHANGE_ROOM(u64);
    const u64 first = (u64)QK_GROUP * QK_ITEMS;
    QK_PRIVATE(u64, sum);
    QK_PRIVATE(u64, total);
    QK_PRIVATE(u64, earlier);
    QK_FOR_ITEMS (i) {
        QK_OWN(sum, i) = QK_OWN(total, i) = first + i < args.count ? numbers[first + i] : 0;
    }
    // NOLINTBEGIN(clang-analyzer-core.uninitialized.Assign): a group is whole sub-groups
    QK_SUBGROUP_REDUCE(u64, total, QK_ADD);
    for (u32 distance = 1; distance < QK_SUBGROUP_ITEMS; distance *= 2) {
        QK_EXCHANGE(u64, i, QK_OWN(earlier, i), QK_OWN(sum, i), i - distance);
        QK_FOR_ITEMS (i) {
            QK_OWN(sum, i) += i % QK_SUBGROUP_ITEMS >= distance ? QK_OWN(earlier, i) : 0;
        }
    }
    // NOLINTEND(clang-analyzer-core.uninitialized.Assign)
    QK_FOR_ITEMS (i) {
        if (first + i < args.count) {
            numbers[first + i] = QK_OWN(sum, i);
            totals[first + i] = QK_OWN(total, i);
        }
    }
}
