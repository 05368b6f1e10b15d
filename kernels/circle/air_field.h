/* QM31 for the AIR machine, whose weighted sums are reduced only at their end. A sum is twice its value, as
 * factors are doubled, and stays below 2^32 p. */
#ifndef QK_CIRCLE_AIR_FIELD_H
#define QK_CIRCLE_AIR_FIELD_H

#include "kernels/air/code.h"
#include "kernels/field/m31_sum.h"

QK_FUNCTION u32x m31_reduce_doubled_sum(u64x sum) {
    u32x high;
    const u32x low = u64x_words(sum, &high);
    return m31_reduce_once(high + (low >> 1));
}

#define BASE_SUM u64x
#define BASE_SUM_ZERO u64x_zero()
#define BASE_SUM_ADD(sum, a, f) u64x_trim(u64x_mad(sum, a, f), M31_P)
#define BASE_SUM_VALUE m31_reduce_doubled_sum
#include "kernels/field/qm31.h"

#endif
