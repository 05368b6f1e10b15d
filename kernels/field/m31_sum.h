/* Sums of products of M31 that are reduced only at the end.
 *
 * Each factor is at most p. A u64x that is zero, or fresh from u64x_carry_round (which keeps its value modulo
 * p, as 2^32 = 2), has room for four such products: 4p^2 + 3 * 2^32 < 2^64. */
#ifndef QK_FIELD_M31_SUM_H
#define QK_FIELD_M31_SUM_H

#include "kernels/field/m31.h"
#include "kernels/lanes/wide.h"

/* x mod p, for any x: the sum of its pieces of 31, 31 and 2 bits. */
QK_FUNCTION u32x m31_reduce_sum(u64x x) {
    u32x high;
    const u32x low = u64x_words(x, &high);
    const u32x middle = (high << 1 | low >> 31) & M31_P;
    return m31_reduce_once(m31_reduce_once((low & M31_P) + middle) + (high >> 30));
}

/* ab + cd, for factors of at most p. The sum is below 2^63, so it has two pieces. */
QK_FUNCTION u32x m31_dot2(u32x a, u32x b, u32x c, u32x d) {
    u32x high;
    const u32x low = u64x_words(u64x_mad(u64x_mad(u64x_zero(), a, b), c, d), &high);
    return m31_reduce_once(m31_reduce_once(high << 1 | low >> 31) + (low & M31_P));
}

#endif
