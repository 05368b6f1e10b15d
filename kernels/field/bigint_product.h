/* The part of bigint.h that makes Montgomery products, as each kind of processor is fastest at them. The
 * method is CIOS, from Koc, Acar and Kaliski, "Analyzing and Comparing Montgomery Multiplication Algorithms".
 *
 * With R = 2^QK_BITS, each of these is t / R modulo p, and below t / R + p + p / 2^31.
 * They need p odd, and inverse = -1/p modulo the limb's base.
 *
 *   montgomery(a, b, p, inverse)             t = ab, where a + p <= R, and a + 2p <= R if p < R / 4
 *   montgomery_square(a, p, inverse)         t = aa, likewise
 *   montgomery_sum(a, b, c, d, p, inverse)   t = ab + cd, where a + c + p <= R
 *
 * For each limb of b they add a row of t, then the multiple of p that clears the lowest limb, and drop that
 * limb. The conditions keep the sum below R between steps, and within one more limb during them. */

#if QK_CARRY_FLAG

/* A wide multiply-add works on an aligned pair of registers, so a sum is kept as even + base * odd. Each
 * product is then one instruction, with little else. */

/* Adds x[0], x[2] and so on, times y. The products do not overlap, so it is one chain. */
QK_FUNCTION void INT(mad_alternate)(limb *sum, const limb *x, int products, limb y, limb_carry *carry) {
    QK_UNROLL
    for (int i = 0; i < INT(LIMBS); i += 2)
        if (i < 2 * products)
            limb_mad(sum + i, x[i], y, carry);
}

/* Adds xy. It uses up the carry, which goes into odd. That cannot overflow. */
QK_FUNCTION void INT(mad_row)(QK_INT *even, QK_INT *odd, QK_INT x, limb y, limb_carry *carry) {
    INT(mad_alternate)(odd->at, x.at + 1, INT(LIMBS) / 2, y, carry);
    *carry = 0;
    INT(mad_alternate)(even->at, x.at, INT(LIMBS) / 2, y, carry);
    odd->at[INT(LIMBS) - 1] = limb_add(odd->at[INT(LIMBS) - 1], 0, carry);
    *carry = 0;
}

/* 1 / base modulo p, which is (1 + inverse * p) / base. The compiler works it out. */
QK_FUNCTION QK_INT INT(base_reciprocal)(QK_INT p, limb inverse) {
    limb high = 1;
    limb_mul_add(p.at[0], inverse, 0, &high);
    QK_UNROLL
    for (int j = 0; j < INT(LIMBS); j++)
        p.at[j] = j + 1 < INT(LIMBS) ? limb_mul_add(p.at[j + 1], inverse, 0, &high) : high;
    return p;
}

/* t is `start` plus the first `products` of ab and cd. Dropping a limb swaps even and odd, and moves no
 * register.
 *
 * The first steps do not clear their lowest limb, but add it back times 1 / base. That is as many wide
 * products, with no narrow one to wait for. It leaves the sum a limb longer, which two ordinary steps put
 * right, and for which there is no room with two products, or with p above R / 4. */
QK_FUNCTION QK_INT INT(montgomery_rows)(QK_INT start, int products, QK_INT a, QK_INT b, QK_INT c, QK_INT d,
                                        QK_INT p, limb inverse) {
    const int shortcuts =
        products < 2 && p.at[INT(LIMBS) - 1] >> (QK_LIMB_BITS - 2) == 0 ? INT(LIMBS) - 2 : 0;
    QK_INT even = start, odd = INT(zero)();
    QK_UNROLL
    for (int i = 0; i < INT(LIMBS); i++) {
        const QK_INT dropped = even;
        limb_carry carry = 0;
        if (i > 0) {
            even = odd;
            even.at[0] = limb_add(even.at[0], dropped.at[1], &carry);
            QK_UNROLL
            for (int j = 0; j < INT(LIMBS); j++)
                odd.at[j] = j + 2 < INT(LIMBS) ? dropped.at[j + 2] : 0;
        }
        if (products > 0)
            INT(mad_row)(&even, &odd, a, b.at[i], &carry);
        if (products > 1)
            INT(mad_row)(&even, &odd, c, d.at[i], &carry);
        if (i > 0 && i <= shortcuts)
            INT(mad_row)(&even, &odd, INT(base_reciprocal)(p, inverse), dropped.at[0], &carry);
        if (i >= shortcuts)
            INT(mad_row)(&even, &odd, p, even.at[0] * inverse, &carry);
    }
    QK_UNROLL
    for (int j = 0; j < INT(LIMBS); j++)
        even.at[j] = j + 1 < INT(LIMBS) ? even.at[j + 1] : 0;
    return INT(add)(even, odd);
}

QK_FUNCTION QK_INT INT(montgomery)(QK_INT a, QK_INT b, QK_INT p, limb inverse) {
    return INT(montgomery_rows)(INT(zero)(), 1, a, b, a, b, p, inverse);
}

QK_FUNCTION QK_INT INT(montgomery_sum)(QK_INT a, QK_INT b, QK_INT c, QK_INT d, QK_INT p, limb inverse) {
    return INT(montgomery_rows)(INT(zero)(), 2, a, b, c, d, p, inverse);
}

#include "kernels/field/bigint_wide.h"

QK_FUNCTION QK_INT INT(montgomery_square)(QK_INT a, QK_INT p, limb inverse) {
    const INT(wide) t = INT(wide_square)(a);
    QK_INT low, high;
    QK_UNROLL
    for (int i = 0; i < INT(LIMBS); i++) {
        low.at[i] = t.at[i];
        high.at[i] = t.at[INT(LIMBS) + i];
    }
    return INT(add)(INT(montgomery_rows)(low, 0, low, low, low, low, p, inverse), high);
}

#else

/* Adds xy to the number sum + R * top. */
#if !(QK_X86_CHAINS && (QK_BITS == 256 || QK_BITS == 384) && defined(__BMI2__))
QK_FUNCTION void INT(mad_row)(QK_INT *sum, limb *top, QK_INT x, limb y) {
    limb high = 0;
    QK_UNROLL
    for (int j = 0; j < INT(LIMBS); j++)
        sum->at[j] = limb_mul_add(x.at[j], y, sum->at[j], &high);
    *top += high;
}
#endif

/* t is the first `products` of ab and cd. */
#ifdef QK_CPU /* where it must see its constants */
QK_FUNCTION
#else
QK_LARGE_FUNCTION
#endif
QK_INT
INT(montgomery_rows)(int products, QK_INT a, QK_INT b, QK_INT c, QK_INT d, QK_INT p, limb inverse) {
    QK_INT sum = INT(zero)();
    QK_UNROLL
    for (int i = 0; i < INT(LIMBS); i++) {
        limb top = 0;
        INT(mad_row)(&sum, &top, a, b.at[i]);
        if (products > 1)
            INT(mad_row)(&sum, &top, c, d.at[i]);
        INT(mad_row)(&sum, &top, p, sum.at[0] * inverse);
        QK_UNROLL
        for (int j = 0; j < INT(LIMBS); j++)
            sum.at[j] = j + 1 < INT(LIMBS) ? sum.at[j + 1] : top;
    }
    return sum;
}

QK_FUNCTION QK_INT INT(montgomery)(QK_INT a, QK_INT b, QK_INT p, limb inverse) {
    return INT(montgomery_rows)(1, a, b, a, b, p, inverse);
}

QK_FUNCTION QK_INT INT(montgomery_sum)(QK_INT a, QK_INT b, QK_INT c, QK_INT d, QK_INT p, limb inverse) {
    return INT(montgomery_rows)(2, a, b, c, d, p, inverse);
}

QK_FUNCTION QK_INT INT(montgomery_square)(QK_INT a, QK_INT p, limb inverse) {
    return INT(montgomery)(a, a, p, inverse);
}

#endif
