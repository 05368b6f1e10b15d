/* Unsigned numbers of 256 bits. In memory one is 32 little-endian bytes, aligned to 16, whatever the limb. */
#ifndef QK_FIELD_U256_H
#define QK_FIELD_U256_H

#include "kernels/field/limb.h"

#define U256_LIMBS (256 / QK_LIMB_BITS)

typedef struct __attribute__((aligned(16))) {
    limb at[U256_LIMBS];
} u256;

/* A constant from its 64-bit words, the highest first. */
QK_FUNCTION u256 u256_of(u64 w3, u64 w2, u64 w1, u64 w0) {
    const u64 words[4] = {w0, w1, w2, w3};
    u256 x;
    QK_UNROLL
    for (int i = 0; i < U256_LIMBS; i++)
        x.at[i] = (limb)(words[i * QK_LIMB_BITS / 64] >> (i * QK_LIMB_BITS % 64));
    return x;
}

/* a + b mod 2^256. */
QK_FUNCTION u256 u256_add(u256 a, u256 b) {
    limb_carry carry = 0;
    QK_UNROLL
    for (int i = 0; i < U256_LIMBS; i++)
        a.at[i] = limb_add(a.at[i], b.at[i], &carry);
    return a;
}

/* a - b mod 2^256. *borrow is all ones if a < b, and otherwise 0. */
QK_FUNCTION u256 u256_sub(u256 a, u256 b, limb *borrow) {
    limb_carry carry = 0;
    QK_UNROLL
    for (int i = 0; i < U256_LIMBS; i++)
        a.at[i] = limb_sub(a.at[i], b.at[i], &carry);
    *borrow = limb_sub(0, 0, &carry);
    return a;
}

/* a if the condition is not 0, and otherwise b. */
QK_FUNCTION u256 u256_select(limb condition, u256 a, u256 b) {
    QK_UNROLL
    for (int i = 0; i < U256_LIMBS; i++)
        a.at[i] = condition ? a.at[i] : b.at[i];
    return a;
}

/* x - p if x >= p, and otherwise x. */
QK_FUNCTION u256 u256_reduce_once(u256 x, u256 p) {
    limb borrow;
    const u256 difference = u256_sub(x, p, &borrow);
    return u256_select(borrow, x, difference);
}

/* u256_montgomery(a, b, p, inverse) is (ab + mp) / 2^256, for the one m < 2^256 that makes it whole: so it is
 * below ab / 2^256 + p. It needs p odd, a + p <= 2^256, and inverse = -1/p modulo the limb's base.
 *
 * For each limb of b it adds a row of ab, then the multiple of p that clears the lowest limb, and drops that
 * limb. The sum stays below a + p between steps, and within one more limb during them. */
#if QK_CARRY_FLAG

/* Adds every second limb of x, from `first` on, times y. The products do not overlap, so it is one chain. */
QK_FUNCTION void u256_mad_alternate(u256 *sum, u256 x, int first, limb y, limb_carry *carry) {
    QK_UNROLL
    for (int i = 0; i < U256_LIMBS; i += 2)
        limb_mad(&sum->at[i], x.at[first + i], y, carry);
}

/* Adds xy to the number even + base * odd. `carry` goes into odd, which cannot overflow. */
QK_FUNCTION void u256_mad_row(u256 *even, u256 *odd, u256 x, limb y, limb_carry carry) {
    u256_mad_alternate(odd, x, 1, y, &carry);
    carry = 0;
    u256_mad_alternate(even, x, 0, y, &carry);
    odd->at[U256_LIMBS - 1] = limb_add(odd->at[U256_LIMBS - 1], 0, &carry);
}

/* A wide multiply-add works on an aligned pair of registers, so the sum is kept as even + base * odd.
 * Dropping a limb swaps their parts, and moves no register: each product is one instruction, with little
 * else. */
QK_FUNCTION u256 u256_montgomery(u256 a, u256 b, u256 p, limb inverse) {
    u256 even = u256_of(0, 0, 0, 0), odd = even;
    QK_UNROLL
    for (int i = 0; i < U256_LIMBS; i++) {
        limb_carry carry = 0;
        if (i > 0) {
            const u256 dropped = even;
            even = odd;
            even.at[0] = limb_add(even.at[0], dropped.at[1], &carry);
            QK_UNROLL
            for (int j = 0; j < U256_LIMBS; j++)
                odd.at[j] = j + 2 < U256_LIMBS ? dropped.at[j + 2] : 0;
        }
        u256_mad_row(&even, &odd, a, b.at[i], carry);
        u256_mad_row(&even, &odd, p, even.at[0] * inverse, 0);
    }
    QK_UNROLL
    for (int j = 0; j < U256_LIMBS; j++)
        even.at[j] = j + 1 < U256_LIMBS ? even.at[j + 1] : 0;
    return u256_add(even, odd);
}

#else

/* With no flag to carry in, each product takes the high limb of the one before it as an addend. */
QK_FUNCTION u256 u256_montgomery(u256 a, u256 b, u256 p, limb inverse) {
    u256 sum = u256_of(0, 0, 0, 0);
    QK_UNROLL
    for (int i = 0; i < U256_LIMBS; i++) {
        limb high_ab = 0, high_mp = 0;
        const limb lowest = limb_mul_add(a.at[0], b.at[i], sum.at[0], &high_ab), m = lowest * inverse;
        limb_mul_add(p.at[0], m, lowest, &high_mp);
        QK_UNROLL
        for (int j = 1; j < U256_LIMBS; j++) {
            const limb row = limb_mul_add(a.at[j], b.at[i], sum.at[j], &high_ab);
            sum.at[j - 1] = limb_mul_add(p.at[j], m, row, &high_mp);
        }
        sum.at[U256_LIMBS - 1] = high_ab + high_mp;
    }
    return sum;
}

#endif
#endif
