/* Montgomery products of 256-bit numbers, as each kind of processor is fastest at them.
 *
 * Each of these is t / 2^256 modulo p, and below t / 2^256 + p + p / 2^31.
 * They need p odd, and inverse = -1/p modulo the limb's base.
 *
 *   u256_montgomery(a, b, p, inverse)             t = ab, where a + 2p <= 2^256
 *   u256_montgomery_square(a, p, inverse)         t = aa, likewise
 *   u256_montgomery_sum(a, b, c, d, p, inverse)   t = ab + cd, where a + c + p <= 2^256
 *
 * For each limb of b they add a row of t, then the multiple of p that clears the lowest limb, and drop that
 * limb. The conditions keep the sum within 256 bits between steps, and within one more limb during them. */
#ifndef QK_FIELD_U256_PRODUCT_H
#define QK_FIELD_U256_PRODUCT_H

#include "kernels/field/u256.h"

#if QK_CARRY_FLAG

/* A wide multiply-add works on an aligned pair of registers, so a sum is kept as even + base * odd. Each
 * product is then one instruction, with little else. */

/* Adds x[0], x[2] and so on, times y. The products do not overlap, so it is one chain. */
QK_FUNCTION void u256_mad_alternate(limb *sum, const limb *x, int products, limb y, limb_carry *carry) {
    QK_UNROLL
    for (int i = 0; i < U256_LIMBS; i += 2)
        if (i < 2 * products)
            limb_mad(sum + i, x[i], y, carry);
}

/* Adds xy. It uses up the carry, which goes into odd. That cannot overflow. */
QK_FUNCTION void u256_mad_row(u256 *even, u256 *odd, u256 x, limb y, limb_carry *carry) {
    u256_mad_alternate(odd->at, x.at + 1, U256_LIMBS / 2, y, carry);
    *carry = 0;
    u256_mad_alternate(even->at, x.at, U256_LIMBS / 2, y, carry);
    odd->at[U256_LIMBS - 1] = limb_add(odd->at[U256_LIMBS - 1], 0, carry);
    *carry = 0;
}

/* 1 / base modulo p, which is (1 + inverse * p) / base. The compiler works it out. */
QK_FUNCTION u256 u256_base_reciprocal(u256 p, limb inverse) {
    limb high = 1;
    limb_mul_add(p.at[0], inverse, 0, &high);
    QK_UNROLL
    for (int j = 0; j < U256_LIMBS; j++)
        p.at[j] = j + 1 < U256_LIMBS ? limb_mul_add(p.at[j + 1], inverse, 0, &high) : high;
    return p;
}

/* t is `start` plus the first `products` of ab and cd. Dropping a limb swaps even and odd, and moves no
 * register.
 *
 * The first steps do not clear their lowest limb, but add it back times 1 / base. That is as many wide
 * products, with no narrow one to wait for. It leaves the sum a limb longer, which two ordinary steps put
 * right, and for which two products have no room. */
QK_FUNCTION u256 u256_montgomery_rows(u256 start, int products, u256 a, u256 b, u256 c, u256 d, u256 p,
                                      limb inverse) {
    const int shortcuts = products < 2 ? U256_LIMBS - 2 : 0;
    u256 even = start, odd = u256_zero();
    QK_UNROLL
    for (int i = 0; i < U256_LIMBS; i++) {
        const u256 dropped = even;
        limb_carry carry = 0;
        if (i > 0) {
            even = odd;
            even.at[0] = limb_add(even.at[0], dropped.at[1], &carry);
            QK_UNROLL
            for (int j = 0; j < U256_LIMBS; j++)
                odd.at[j] = j + 2 < U256_LIMBS ? dropped.at[j + 2] : 0;
        }
        if (products > 0)
            u256_mad_row(&even, &odd, a, b.at[i], &carry);
        if (products > 1)
            u256_mad_row(&even, &odd, c, d.at[i], &carry);
        if (i > 0 && i <= shortcuts)
            u256_mad_row(&even, &odd, u256_base_reciprocal(p, inverse), dropped.at[0], &carry);
        if (i >= shortcuts)
            u256_mad_row(&even, &odd, p, even.at[0] * inverse, &carry);
    }
    QK_UNROLL
    for (int j = 0; j < U256_LIMBS; j++)
        even.at[j] = j + 1 < U256_LIMBS ? even.at[j + 1] : 0;
    return u256_add(even, odd);
}

/* t is twice as long as a u256. */
QK_FUNCTION u256 u256_montgomery_wide(const limb *t, u256 p, limb inverse) {
    u256 low, high;
    QK_UNROLL
    for (int i = 0; i < U256_LIMBS; i++) {
        low.at[i] = t[i];
        high.at[i] = t[U256_LIMBS + i];
    }
    return u256_add(u256_montgomery_rows(low, 0, low, low, low, low, p, inverse), high);
}

QK_FUNCTION u256 u256_montgomery(u256 a, u256 b, u256 p, limb inverse) {
    return u256_montgomery_rows(u256_zero(), 1, a, b, a, b, p, inverse);
}

QK_FUNCTION u256 u256_montgomery_sum(u256 a, u256 b, u256 c, u256 d, u256 p, limb inverse) {
    return u256_montgomery_rows(u256_zero(), 2, a, b, c, d, p, inverse);
}

/* Each product of two different limbs is made once, and doubled. */
QK_FUNCTION u256 u256_montgomery_square(u256 a, u256 p, limb inverse) {
    limb even[2 * U256_LIMBS] = {0}, odd[2 * U256_LIMBS] = {0};
    QK_UNROLL
    for (int i = 0; i + 1 < U256_LIMBS; i++) {
        QK_UNROLL
        for (int gap = 1; gap <= 2; gap++) {
            const int products = (U256_LIMBS + 1 - i - gap) / 2;
            limb *sum = gap == 1 ? odd + 2 * i : even + 2 * i + 2;
            limb_carry carry = 0;
            u256_mad_alternate(sum, a.at + i + gap, products, a.at[i], &carry);
            /* A chain that reaches the top limb of a ends in a pair that nothing has filled yet. */
            if (i > 0 && products > 0 && i + gap + 2 * products == U256_LIMBS)
                sum[2 * products] = limb_add(0, 0, &carry);
        }
    }
    limb_carry carry = 0;
    QK_UNROLL
    for (int i = 1; i < 2 * U256_LIMBS; i++)
        even[i] = limb_add(even[i], odd[i - 1], &carry);
    QK_UNROLL
    for (int i = 2 * U256_LIMBS - 1; i > 0; i--)
        even[i] = even[i] << 1 | even[i - 1] >> (QK_LIMB_BITS - 1);
    carry = 0;
    QK_UNROLL
    for (int i = 0; i < U256_LIMBS; i++)
        limb_mad(even + 2 * i, a.at[i], a.at[i], &carry);
    return u256_montgomery_wide(even, p, inverse);
}

#else

/* Adds xy to the number sum + 2^256 * top. */
#if QK_X86_CHAINS && defined(__BMI2__)
// NOLINTNEXTLINE(readability-non-const-parameter): the assembly writes it
QK_FUNCTION void u256_mad_row(u256 *sum, limb *top, u256 x, limb y) {
    limb low, high;
    __asm__("mulx %7, %5, %6; add %5, %0; adc %6, %1; mulx %9, %5, %6; adc %5, %2; adc %6, %3; adc $0, %4;"
            "mulx %8, %5, %6; add %5, %1; adc %6, %2; mulx %10, %5, %6; adc %5, %3; adc %6, %4"
            : "+&r"(sum->at[0]), "+&r"(sum->at[1]), "+&r"(sum->at[2]), "+&r"(sum->at[3]), "+&r"(*top),
              "=&r"(low), "=&r"(high)
            : "rm"(x.at[0]), "rm"(x.at[1]), "rm"(x.at[2]), "rm"(x.at[3]), "d"(y)
            : "cc");
}
#else
QK_FUNCTION void u256_mad_row(u256 *sum, limb *top, u256 x, limb y) {
    limb high = 0;
    QK_UNROLL
    for (int j = 0; j < U256_LIMBS; j++)
        sum->at[j] = limb_mul_add(x.at[j], y, sum->at[j], &high);
    *top += high;
}
#endif

/* t is the first `products` of ab and cd. */
QK_HEAVY_FUNCTION u256 u256_montgomery_rows(int products, u256 a, u256 b, u256 c, u256 d, u256 p,
                                            limb inverse) {
    u256 sum = u256_zero();
    QK_UNROLL
    for (int i = 0; i < U256_LIMBS; i++) {
        limb top = 0;
        u256_mad_row(&sum, &top, a, b.at[i]);
        if (products > 1)
            u256_mad_row(&sum, &top, c, d.at[i]);
        u256_mad_row(&sum, &top, p, sum.at[0] * inverse);
        QK_UNROLL
        for (int j = 0; j < U256_LIMBS; j++)
            sum.at[j] = j + 1 < U256_LIMBS ? sum.at[j + 1] : top;
    }
    return sum;
}

QK_FUNCTION u256 u256_montgomery(u256 a, u256 b, u256 p, limb inverse) {
    return u256_montgomery_rows(1, a, b, a, b, p, inverse);
}

QK_FUNCTION u256 u256_montgomery_sum(u256 a, u256 b, u256 c, u256 d, u256 p, limb inverse) {
    return u256_montgomery_rows(2, a, b, c, d, p, inverse);
}

QK_FUNCTION u256 u256_montgomery_square(u256 a, u256 p, limb inverse) {
    return u256_montgomery(a, a, p, inverse);
}

#endif
#endif
