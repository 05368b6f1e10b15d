/* u32x: QK_U32_LANES words of 32 bits, which is a scalar on a GPU and one vector register on a CPU.
 *
 * The operators + - * & | ^ << >> work on each lane, and take a u32 as either operand. Comparisons and ?: do
 * not; u32x_min stands in for them.
 *
 *   u32x_splat(x)                 x in every lane
 *   u32x_load(from, left)         min(left, QK_U32_LANES) words, left >= 1, at any word; other lanes are 0
 *   u32x_store(to, left, x)       the same words, and no others
 *   u32x_min(a, b)                the unsigned minimum
 *   u32x_mul_wide(a, b, &high)    the low word of each 64-bit product, and its high word */
#ifndef QK_LANES_INTEGER_H
#define QK_LANES_INTEGER_H

#include "kernels/language.h"

#if QK_VECTOR_BYTES
#include "kernels/lanes/integer_vector.h"
#else

#define QK_U32_LANES 1
typedef u32 u32x;

QK_FUNCTION u32x u32x_splat(u32 x) {
    return x;
}

QK_FUNCTION u32x u32x_load(QK_GLOBAL const u32 *from, u64 left) {
    (void)left;
    return *from;
}

QK_FUNCTION void u32x_store(QK_GLOBAL u32 *to, u64 left, u32x x) {
    (void)left;
    *to = x;
}

QK_FUNCTION u32x u32x_min(u32x a, u32x b) {
    return a < b ? a : b;
}

QK_FUNCTION u32x u32x_mul_wide(u32x a, u32x b, u32x *high) {
    const u64 product = (u64)a * b;
    *high = (u32)(product >> 32);
    return (u32)product;
}

#endif
#endif
