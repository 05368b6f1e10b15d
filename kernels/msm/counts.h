/* Counters in shared memory, for the phases of the MSM's sort. Each item takes every `items`-th. */
#ifndef QK_MSM_COUNTS_H
#define QK_MSM_COUNTS_H

#include "kernels/msm/args.h"

#define NO_DIGIT 0xFFFFFFFFU /* in place of a digit that is 0 */

QK_FUNCTION void clear(QK_LOCAL u32 *words, u32 count, u32 item, u32 items) {
    for (u32 k = item; k < count; k += items)
        words[k] = 0;
}

QK_FUNCTION void add_counts(QK_GLOBAL u32 *totals, QK_LOCAL const u32 *counts, u32 count, u32 item,
                            u32 items) {
    for (u32 k = item; k < count; k += items)
        if (counts[k] != 0)
            qk_atomic_add(totals + k, counts[k]);
}

#endif
