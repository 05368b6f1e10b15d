/* Moves words between the lanes of u32x vectors, on a CPU. Every index is a constant once inlined, and the
 * compiler picks the instructions. */
#ifndef QK_LANES_SHUFFLE_H
#define QK_LANES_SHUFFLE_H

#include "kernels/lanes/quad.h"

#define QK_U32_LANE_BITS ((QK_U32_LANES >= 4) * 2 + (QK_U32_LANES >= 8) + (QK_U32_LANES >= 16))

#if QK_U32_LANES > 1

/* Lane l is word from[l] of a's words followed by b's. */
QK_FUNCTION u32x u32x_shuffle(u32x a, u32x b, u32x from) {
#ifdef __clang__
    u32x result = a;
    QK_UNROLL
    for (int l = 0; l < QK_U32_LANES; l++)
        result[l] = from[l] < QK_U32_LANES ? a[from[l] % QK_U32_LANES] : b[from[l] % QK_U32_LANES];
    return result;
#else
    return __builtin_shuffle(a, b, from);
#endif
}

/* Exchanges the lanes of a that have this bit with the lanes of b that lack it: a transposition of 2 by 2. */
QK_FUNCTION void u32x_exchange(u32x *a, u32x *b, int bit) {
    const u32x lane = u32x_lane_numbers(), from = (lane & ~(1U << bit)) + (lane >> bit & 1) * QK_U32_LANES;
    const u32x first = u32x_shuffle(*a, *b, from);
    *b = u32x_shuffle(*a, *b, from + (1U << bit));
    *a = first;
}

#endif
#endif
