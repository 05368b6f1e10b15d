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

QK_FUNCTION u256 u256_zero(void) {
    return u256_of(0, 0, 0, 0);
}

QK_FUNCTION bool u256_equal(u256 a, u256 b) {
    limb differences = 0;
    QK_UNROLL
    for (int i = 0; i < U256_LIMBS; i++)
        differences |= a.at[i] ^ b.at[i];
    return differences == 0;
}

QK_FUNCTION bool u256_is_zero(u256 x) {
    return u256_equal(x, u256_zero());
}

/* x / 2^bits, for 0 < bits < 32. */
QK_FUNCTION u256 u256_shift_down(u256 x, u32 bits) {
#if defined(QK_OPENCL) && !defined(QK_PTX)
    volatile /* Oclgrind lacks the funnel shift that its compiler would make of this */
#endif
        const u32 rest = QK_LIMB_BITS - bits;
    QK_UNROLL
    for (int i = 0; i < U256_LIMBS; i++)
        x.at[i] = x.at[i] >> bits | (i + 1 < U256_LIMBS ? x.at[i + 1] << rest : 0);
    return x;
}

#if QK_X86_CHAINS

QK_FUNCTION u256 u256_add(u256 a, u256 b) {
    __asm__("add %4, %0; adc %5, %1; adc %6, %2; adc %7, %3"
            : "+&r"(a.at[0]), "+&r"(a.at[1]), "+&r"(a.at[2]), "+&r"(a.at[3])
            : "rm"(b.at[0]), "rm"(b.at[1]), "rm"(b.at[2]), "rm"(b.at[3])
            : "cc");
    return a;
}

QK_FUNCTION u256 u256_sub(u256 a, u256 b, limb *borrow) {
    limb mask = 0;
    __asm__("sub %5, %0; sbb %6, %1; sbb %7, %2; sbb %8, %3; sbb $0, %4"
            : "+&r"(a.at[0]), "+&r"(a.at[1]), "+&r"(a.at[2]), "+&r"(a.at[3]), "+&r"(mask)
            : "rm"(b.at[0]), "rm"(b.at[1]), "rm"(b.at[2]), "rm"(b.at[3])
            : "cc");
    *borrow = mask;
    return a;
}

/* The compiler would branch, and the processor guess wrong half the time. */
QK_FUNCTION u256 u256_select(limb condition, u256 a, u256 b) {
    __asm__("test %4, %4; cmovz %5, %0; cmovz %6, %1; cmovz %7, %2; cmovz %8, %3"
            : "+&r"(a.at[0]), "+&r"(a.at[1]), "+&r"(a.at[2]), "+&r"(a.at[3])
            : "r"(condition), "rm"(b.at[0]), "rm"(b.at[1]), "rm"(b.at[2]), "rm"(b.at[3])
            : "cc");
    return a;
}

#else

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

#endif

/* x - p if x >= p, and otherwise x. */
QK_FUNCTION u256 u256_reduce_once(u256 x, u256 p) {
    limb borrow;
    const u256 difference = u256_sub(x, p, &borrow);
    return u256_select(borrow, x, difference);
}

/* a - b, plus p if that is negative. */
QK_FUNCTION u256 u256_sub_modulo(u256 a, u256 b, u256 p) {
    limb borrow;
    const u256 difference = u256_sub(a, b, &borrow);
    return u256_select(borrow, u256_add(difference, p), difference);
}

#endif
