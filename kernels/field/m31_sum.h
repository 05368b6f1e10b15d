/* Sums of products of M31 that are reduced only at the end.
 *
 * Each factor is at most p. A u64x that is zero, or fresh from u64x_carry_round (which keeps its value modulo
 * p, as 2^32 = 2), has room for four such products: 4p^2 + 3 * 2^32 < 2^64. */
#ifndef QK_FIELD_M31_SUM_H
#define QK_FIELD_M31_SUM_H

#include "kernels/field/m31.h"
#include "kernels/lanes/wide.h"

/* x mod p, for any x. As 2^31 = 1, it is the sum of its low 31 bits and the rest. */
QK_FUNCTION u32x m31_reduce_sum(u64x x) {
    u32x above;
    const u32x low = u64x_cut(u64x_carry_round(x), &above);
    return m31_reduce_once(low + above);
}

/* ab + cd, for factors of at most p. What lies above its low 31 bits is below 2p. */
QK_FUNCTION u32x m31_dot2(u32x a, u32x b, u32x c, u32x d) {
    QK_ASSERT(M31_AT_MOST(a, M31_P) && M31_AT_MOST(b, M31_P) && M31_AT_MOST(c, M31_P) &&
              M31_AT_MOST(d, M31_P));
    u32x above;
    const u32x low = u64x_cut(u64x_mad(u64x_mad(u64x_zero(), a, b), c, d), &above);
    return m31_reduce_once(low + m31_reduce_once(above));
}

#endif
