/* Exact sums of extension elements over all the lanes, items and groups of a launch, without a second launch.
 *
 * A total is eight counters in global memory, which start at zero: coordinate c is counter c plus 2^16 times
 * counter 4 + c, modulo p. Groups add to them by atomics, which gives the same total in any order.
 * algebra/sumcheck/totals.h is the host's side. Include a field (kernels/field/extension.h) first.
 *
 *   QK_FOR_ITEMS (i) { ...; total_put(QK_SHARED(u32), QK_ITEMS, i, k, value); }   for each k < count
 *   TOTALS_ADD(QK_SHARED(u32), count, counters);                                  reached by the whole group
 */
#ifndef QK_SUMCHECK_TOTALS_H
#define QK_SUMCHECK_TOTALS_H

#include "kernels/sumcheck/args.h"

/* The sum of the lanes, not reduced. */
QK_FUNCTION u64 total_of_lanes(u32x x) {
    u64 sum = 0;
    for (u32 lane = 0; lane < QK_U32_LANES; lane++)
        sum += u32x_lane(x, lane);
    return sum;
}

/* Stores an item's share of total k in shared memory. */
QK_FUNCTION void total_put(QK_LOCAL u32 *shared, u32 items, u32 item, u32 k, ext value) {
    QK_UNROLL
    for (u32 c = 0; c < 4; c++) {
        const u64 sum = total_of_lanes(value.c[c]);
        shared[4 * (k * items + item) + c] = (u32)(QK_U32_LANES > 1 ? sum % BASE_P : sum);
    }
}

/* The reduced sum of every `stride`th word from `first` to `end`. */
QK_FUNCTION u32 total_of_words(const QK_LOCAL u32 *words, u32 first, u32 stride, u32 end) {
    u64 sum = 0;
    for (u32 at = first; at < end; at += stride)
        sum += words[at];
    return (u32)(sum % BASE_P);
}

/* Adds all the shares of each total into those of its first 16 items. */
QK_FUNCTION void totals_gather(QK_LOCAL u32 *shared, u32 items, u32 item, u32 count) {
    for (u32 task = item; task < 64 * count && items > 16; task += items) {
        QK_LOCAL u32 *words = shared + (u64)(task / 64) * 4 * items;
        words[task % 64] = total_of_words(words, task % 64, 64, 4 * items);
    }
}

/* Adds the group's sums to the counters, in halves of 16 bits. With at most TOTAL_MAX_GROUPS groups no
 * counter wraps round, so no item waits for an atomic's result. */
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

/* In place of TOTALS_ADD, for a total that may get any number of shares: adds `sum` to coordinate c. Here the
 * upper counter counts the lower one's carries. */
QK_FUNCTION void total_add_coordinate(QK_GLOBAL u32 *counters, u32 c, u64 sum) {
    const u32 word = (u32)(sum % BASE_P);
    if (qk_atomic_add(counters + c, word) > ~word)
        qk_atomic_add(counters + 4 + c, 1);
}

#endif
