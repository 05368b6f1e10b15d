/* Sums QM31 values over all the lanes, items and groups of a launch.
 *
 * A group adds its items' values in shared memory, and then adds the halves of the result's words to counters
 * in global memory, which start at zero. That is exact in any order, for up to TOTAL_MAX_GROUPS groups, and
 * needs no second launch. workloads/circle/totals.h is the host's side.
 *
 *   QK_FOR_ITEMS (i) { ...; total_put(QK_SHARED(u32), QK_ITEMS, i, k, value); }   for each k < count
 *   TOTALS_ADD(QK_SHARED(u32), count, counters);                                  reached by the whole group
 */
#ifndef QK_CIRCLE_TOTALS_H
#define QK_CIRCLE_TOTALS_H

#include "kernels/field/qm31.h"

#define TOTAL_MAX_GROUPS 65536
#define TOTAL_COUNTERS 8      /* words for each total */
#define TOTAL_SHARED_BYTES 16 /* for each total and item */

QK_FUNCTION void total_put(QK_LOCAL u32 *shared, u32 items, u32 item, u32 k, qm31 value) {
    QK_UNROLL
    for (u32 c = 0; c < 4; c++) {
        u32x sum = value.c[c];
        for (u32 lane = 1; lane < QK_U32_LANES; lane++)
            sum = m31_add(sum, u32x_splat(u32x_lane(value.c[c], lane)));
        shared[4 * (k * items + item) + c] = u32x_lane(sum, 0);
    }
}

/* The sum of every `stride`th word from `first` to `end`. */
QK_FUNCTION u32 total_of_words(const QK_LOCAL u32 *words, u32 first, u32 stride, u32 end) {
    u64 sum = 0;
    for (u32 at = first; at < end; at += stride)
        sum += words[at];
    return u32x_lane(m31_reduce_once(u32x_splat(((u32)sum & M31_P) + (u32)(sum >> 31))), 0);
}

/* Leaves each total in the places of its first 16 items. */
QK_FUNCTION void totals_gather(QK_LOCAL u32 *shared, u32 items, u32 item, u32 count) {
    for (u32 task = item; task < 64 * count && items > 16; task += items) {
        QK_LOCAL u32 *words = shared + (u64)(task / 64) * 4 * items;
        words[task % 64] = total_of_words(words, task % 64, 64, 4 * items);
    }
}

QK_FUNCTION void totals_publish(const QK_LOCAL u32 *shared, u32 items, u32 item, u32 count,
                                QK_GLOBAL u32 *counters) {
    for (u32 task = item; task < TOTAL_COUNTERS * count; task += items) {
        const u32 word = total_of_words(shared + (u64)(task / TOTAL_COUNTERS) * 4 * items, task % 4, 4,
                                        items > 16 ? 64 : 4 * items);
        qk_atomic_add(counters + task, task & 4 ? word >> 16 : word & 0xFFFF);
    }
}

#define TOTALS_ADD(shared, count, counters)                                                                  \
    do {                                                                                                     \
        QK_BARRIER();                                                                                        \
        QK_FOR_ITEMS (total_item) {                                                                          \
            totals_gather(shared, QK_ITEMS, total_item, count);                                              \
        }                                                                                                    \
        QK_BARRIER();                                                                                        \
        QK_FOR_ITEMS (total_item) {                                                                          \
            totals_publish(shared, QK_ITEMS, total_item, count, counters);                                   \
        }                                                                                                    \
    } while (0)

/* A total from its counters, in a later launch or on the host. */
QK_FUNCTION qm31 total_value(const QK_GLOBAL u32 *counters) {
    qm31 total;
    QK_UNROLL
    for (u32 c = 0; c < 4; c++)
        total.c[c] = m31_add(m31_reduce(u32x_splat(counters[c])),
                             m31_mul(m31_reduce(u32x_splat(counters[4 + c])), u32x_splat(1 << 16)));
    return total;
}

#endif
