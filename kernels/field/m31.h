/* The field of p = 2^31 - 1, on each lane of a u32x. An element is reduced: below p. Every result is. */
#ifndef QK_FIELD_M31_H
#define QK_FIELD_M31_H

#include "kernels/checked.h"
#include "kernels/lanes/integer.h"

#define M31_P 0x7FFFFFFFU

/* For assertions: no word of x, a variable, is above `most`. */
#define M31_AT_MOST(x, most) qk_words_at_most(&(x), sizeof(x), most)

/* x mod p, for x < 2p. Below p, x - p wraps round and is the greater. */
QK_FUNCTION u32x m31_reduce_once(u32x x) {
    QK_ASSERT(M31_AT_MOST(x, 2 * M31_P - 1));
    return u32x_min(x, x - M31_P);
}

/* x mod p, for any x. */
QK_FUNCTION u32x m31_reduce(u32x x) {
    return m31_reduce_once((x & M31_P) + (x >> 31));
}

/* a + b, for elements. */
QK_FUNCTION u32x m31_add(u32x a, u32x b) {
    QK_ASSERT(M31_AT_MOST(a, M31_P - 1) && M31_AT_MOST(b, M31_P - 1));
    return m31_reduce_once(a + b);
}

/* a - b, for elements. */
QK_FUNCTION u32x m31_sub(u32x a, u32x b) {
    QK_ASSERT(M31_AT_MOST(a, M31_P - 1) && M31_AT_MOST(b, M31_P - 1));
    const u32x difference = a - b;
    return u32x_min(difference, difference + M31_P);
}

/* a * b, for an element a, given the integer 2b <= 2p. As 2^31 = 1, the product is the sum of its low 31 bits
 * and the rest, and the doubling puts that cut between the two words. */
QK_FUNCTION u32x m31_mul_doubled(u32x a, u32x twice_b) {
    QK_ASSERT(M31_AT_MOST(a, M31_P - 1) && M31_AT_MOST(twice_b, 2 * M31_P));
    u32x high;
    const u32x low = u32x_mul_wide(a, twice_b, &high);
    return m31_reduce_once(high + (low >> 1));
}

QK_FUNCTION u32x m31_neg(u32x a) {
    return m31_sub(u32x_splat(0), a);
}

QK_FUNCTION u32x m31_mul(u32x a, u32x b) {
    return m31_mul_doubled(a, b + b);
}

/* a^(2^times) * b. */
QK_FUNCTION u32x m31_square_and_mul(u32x a, u32 times, u32x b) {
    QK_NO_UNROLL
    for (; times > 0; times--)
        a = m31_mul(a, a);
    return m31_mul(a, b);
}

/* 1 / a, or 0 for 0: a^(p - 2) in 37 products. Each name has its exponent. */
QK_FUNCTION u32x m31_inverse(u32x a) {
    const u32x a_5 = m31_square_and_mul(a, 2, a), a_f = m31_square_and_mul(a_5, 1, a_5);
    const u32x a_7d = m31_square_and_mul(a_f, 3, a_5), a_ff = m31_square_and_mul(a_7d, 1, a_5);
    const u32x a_ffffff = m31_square_and_mul(m31_square_and_mul(a_ff, 8, a_ff), 8, a_ff);
    return m31_square_and_mul(a_ffffff, 7, a_7d);
}

/* (a, b) becomes (a + tb, a - tb), for elements, given the integer 2t. a and b do not alias. */
QK_FUNCTION void m31_butterfly(u32x *a, u32x *b, u32x twice_t) {
    const u32x product = m31_mul_doubled(*b, twice_t);
    *b = m31_sub(*a, product);
    *a = m31_add(*a, product);
}

#endif
