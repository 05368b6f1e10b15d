/* BabyBear, the field of p = 15 * 2^27 + 1, on each lane of a u32x. As in Plonky3's memory, the number x is
 * the word 2^32 x mod p. An element is reduced: below p. Every result is. */
#ifndef QK_FIELD_BABYBEAR_H
#define QK_FIELD_BABYBEAR_H

#include "kernels/checked.h"
#include "kernels/lanes/quad.h"
#include "kernels/lanes/wide.h"

#define BB_P 0x78000001U
#define BB_P_INVERSE (2 - BB_P) /* modulo 2^32, where (p - 1)^2 is 0 */

/* The element for a constant below 2^32. */
#define BB_OF(x) ((u32)(((u64)(x) << 32) % BB_P))

QK_FUNCTION u32x bb_add(u32x a, u32x b) {
    QK_ASSERT(qk_words_at_most(&a, sizeof a, BB_P - 1) && qk_words_at_most(&b, sizeof b, BB_P - 1));
    return u32x_min(a + b, a + b - BB_P);
}

QK_FUNCTION u32x bb_sub(u32x a, u32x b) {
    QK_ASSERT(qk_words_at_most(&a, sizeof a, BB_P - 1) && qk_words_at_most(&b, sizeof b, BB_P - 1));
    return u32x_min(a - b, a - b + BB_P);
}

/* The number of two words, divided by 2^32 modulo p, for high < p. */
QK_FUNCTION u32x bb_reduce(u32x low, u32x high) {
    u32x multiple;
    u32x_mul_wide(low * BB_P_INVERSE, u32x_splat(BB_P), &multiple);
    return bb_sub(high, multiple);
}

QK_FUNCTION u32x bb_mul(u32x a, u32x b) {
    u32x high;
    const u32x low = u32x_mul_wide(a, b, &high);
    return bb_reduce(low, high);
}

/* Sums of products are reduced only at the end. A sum below 2^33 p is trimmed to one below 2^32 p. As
 * 2p < 2^32, zero has room for four products before that, and a trimmed sum for two. */
QK_FUNCTION u64x bb_trim_sum(u64x sum) {
    return u64x_trim(sum, BB_P);
}

/* The element that a trimmed sum stands for. */
QK_FUNCTION u32x bb_reduce_sum(u64x sum) {
    u32x high;
    const u32x low = u64x_words(sum, &high);
    return bb_reduce(low, high);
}

#endif
