/* The field of p = 2^31 - 1, on each lane of a u32x. An element is reduced: below p. Every result is. */
#ifndef QK_FIELD_M31_H
#define QK_FIELD_M31_H

#include "kernels/lanes/integer.h"

#define M31_P 0x7FFFFFFFU

/* x mod p, for x < 2p. Below p, x - p wraps round and is the greater. */
QK_FUNCTION u32x m31_reduce_once(u32x x) {
    return u32x_min(x, x - M31_P);
}

/* x mod p, for any x. */
QK_FUNCTION u32x m31_reduce(u32x x) {
    return m31_reduce_once((x & M31_P) + (x >> 31));
}

/* a + b, for elements. */
QK_FUNCTION u32x m31_add(u32x a, u32x b) {
    return m31_reduce_once(a + b);
}

/* a - b, for elements. */
QK_FUNCTION u32x m31_sub(u32x a, u32x b) {
    const u32x difference = a - b;
    return u32x_min(difference, difference + M31_P);
}

/* a * b, for elements, given the integer 2b. As 2^31 = 1, the product is the sum of its low 31 bits and the
 * rest, and the doubling puts that cut between the two words. */
QK_FUNCTION u32x m31_mul_doubled(u32x a, u32x twice_b) {
    u32x high;
    const u32x low = u32x_mul_wide(a, twice_b, &high);
    return m31_reduce_once(high + (low >> 1));
}

/* (a, b) becomes (a + tb, a - tb), for elements, given the integer 2t. a and b do not alias. */
QK_FUNCTION void m31_butterfly(u32x *a, u32x *b, u32x twice_t) {
    const u32x product = m31_mul_doubled(*b, twice_t);
    *b = m31_sub(*a, product);
    *a = m31_add(*a, product);
}

#endif
