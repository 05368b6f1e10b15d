/* Stark252, the field of p = 2^251 + 17 * 2^192 + 1, on each lane of a u32x.
 *
 * A felt has 9 limbs in base B = 2^28, and x R stands for x, with R = B^10. Limbs have room to spare, so sums
 * and differences go limb by limb, and a column of a product is a plain sum: nothing needs a carry flag,
 * which only one of our targets has, and the CPU works on vectors. A felt is
 *
 *   tight   with limbs from 0 to B - 1, but for the lowest, which may be B, and the top, which may be B + 8
 *   loose   with limbs from 0 to 4B + 8 */
#ifndef QK_FIELD_STARK252_H
#define QK_FIELD_STARK252_H

#include "kernels/checked.h"
#include "kernels/lanes/hashing.h"

#define FELT_LIMBS 9
#define FELT_BITS 28
#define FELT_MASK 0x0FFFFFFFU
#define FELT_TIGHT ((1U << FELT_BITS) + 8) /* the largest limb of a tight felt, and of a loose one */
#define FELT_LOOSE ((4U << FELT_BITS) + 8)

typedef struct {
    u32x at[FELT_LIMBS];
} felt;

QK_FUNCTION felt felt_of_limbs(const u32 *limbs) {
    felt x;
    QK_UNROLL
    for (u32 i = 0; i < FELT_LIMBS; i++)
        x.at[i] = u32x_splat(limbs[i]);
    return x;
}

/* The integer x, not in Montgomery form. */
QK_FUNCTION felt felt_small(u32 x) {
    const u32 limbs[FELT_LIMBS] = {x};
    return felt_of_limbs(limbs);
}

/* a + times * b, limb by limb. Limbs may become negative. */
QK_FUNCTION felt felt_add_times(felt a, i32 times, felt b) {
    QK_UNROLL
    for (u32 i = 0; i < FELT_LIMBS; i++)
        a.at[i] += b.at[i] * (u32)times;
    return a;
}

QK_FUNCTION felt felt_add(felt a, felt b) {
    return felt_add_times(a, 1, b);
}

/* a in the lanes where the mask is all ones, and b where it is 0. */
QK_FUNCTION felt felt_select(u32x mask, felt a, felt b) {
    QK_UNROLL
    for (u32 i = 0; i < FELT_LIMBS; i++)
        a.at[i] = (a.at[i] & mask) | (b.at[i] & ~mask);
    return a;
}

/* x - qp, with all limbs but the top from 0 to B - 1. Limbs and q are signed. */
QK_FUNCTION felt felt_subtract_primes(felt x, u32x q) {
    x.at[0] -= q;
    x.at[6] -= q << 24;
    x.at[7] -= q;
    x.at[8] -= q << 27;
    QK_UNROLL
    for (u32 i = 0; i + 1 < FELT_LIMBS; i++) {
        x.at[i + 1] += u32x_shift_signed(x.at[i], FELT_BITS);
        x.at[i] &= FELT_MASK;
    }
    return x;
}

/* The same element, tight and between about p and 2p. Limbs are from -4B to 7B; or, if the top limb is from B
 * to 7B + 2^20, the lowest may reach 8B - 1 and the others 8B - 8. */
QK_FUNCTION felt felt_tighten(felt x) {
    x = felt_subtract_primes(x, u32x_shift_signed(x.at[8], 27) - 1);
    QK_ASSERT(qk_words_at_most(&x, sizeof x, FELT_TIGHT));
    return x;
}

/* Adds a column of ab, or of a^2 given b = 2a. */
QK_FUNCTION u64x felt_column(u64x sum, const felt *a, const felt *b, u32 column, bool square) {
    QK_UNROLL
    for (u32 i = 0; i < FELT_LIMBS; i++) {
        const u32 j = column - i;
        if (j < FELT_LIMBS && (!square || i <= j))
            sum = u64x_mad(sum, a->at[i], square && i == j ? a->at[j] : b->at[j]);
    }
    return sum;
}

/* (ab + mp) / R for the m from 1 to R that makes it whole. As p = 1 mod B^6, a limb of m costs no product to
 * find and two to use. The columns are those of ab + mp - 1, whose low limbs must all be B - 1.
 * So a limb of m - 1 is the complement of its column, and adding it carries nothing. */
QK_FUNCTION felt felt_montgomery(felt a, felt b, bool square) {
    felt result;
    u32x m[FELT_LIMBS + 1], high;
    u64x sum = u64x_zero();
    QK_UNROLL
    for (u32 column = 0; column < 2 * FELT_LIMBS; column++) {
        sum = felt_column(sum, &a, &b, column, square);
        if (column >= 6 && column - 6 <= FELT_LIMBS)
            sum = u64x_mad(sum, m[column - 6], u32x_splat(17U << 24));
        if (column >= 8)
            sum = u64x_mad(sum, m[column - 8], u32x_splat(1U << 27));
        const u32x low = u64x_words(sum, &high);
        if (column <= FELT_LIMBS)
            m[column] = (~low & FELT_MASK) + (column == 0 ? 1U : 0U);
        else
            result.at[column - FELT_LIMBS - 1] = low & FELT_MASK;
        sum = u64x_shift(sum, FELT_BITS);
    }
    result.at[0] += 1;
    result.at[FELT_LIMBS - 1] = u64x_words(sum, &high);
    QK_ASSERT(qk_words_at_most(&result, sizeof result, FELT_TIGHT));
    return result;
}

/* ab / R, for loose felts. It is tight, with a top limb below 2^27 + 2^5. */
QK_LARGE_FUNCTION felt felt_mul(felt a, felt b) {
    return felt_montgomery(a, b, false);
}

/* The same for x^3 / R^2. */
QK_LARGE_FUNCTION felt felt_cube(felt x) {
    QK_ASSERT(qk_words_at_most(&x, sizeof x, FELT_LOOSE));
    return felt_mul(x, felt_montgomery(x, felt_add(x, x), true));
}

/* The element of an integer of 8 words, the lowest first, as a product leaves it. The top limb here is more
 * than loose, which the other factor makes up for. */
QK_FUNCTION felt felt_of_words(const u32x *words) {
    const u32 r_squared[FELT_LIMBS] = {0xA943FEF, 0x0000056, 0x37E0004, 0xFFFFFD7, 0x30FFFFF,
                                       0x0000013, 0xE800000, 0x13D83E4, 0x000005C};
    felt x;
    x.at[0] = words[0] & FELT_MASK;
    QK_UNROLL
    for (u32 i = 1; i < 8; i++)
        x.at[i] = u32x_funnel(words[i - 1], words[i], 32 - 4 * i) & FELT_MASK;
    x.at[8] = words[7];
    return felt_mul(x, felt_of_limbs(r_squared));
}

/* The integer below p that a loose felt stands for. */
QK_LARGE_FUNCTION void felt_to_words(u32x *words, felt x) {
    QK_ASSERT(qk_words_at_most(&x, sizeof x, FELT_LOOSE));
    const felt up_to_p = felt_mul(x, felt_small(1));
    const u32x below_p = u32x_shift_signed(felt_subtract_primes(up_to_p, u32x_splat(1)).at[8], 31);
    x = felt_subtract_primes(up_to_p, u32x_splat(0));
    QK_UNROLL
    for (u32 i = 0; i < 7; i++)
        words[i] = (x.at[i] >> 4 * i | x.at[i + 1] << (FELT_BITS - 4 * i)) & below_p;
    words[7] = x.at[8] & below_p;
}

/* The integer of 8 words that has these 8 digits in base 2^31, the lowest first. */
QK_FUNCTION void felt_pack_digits(u32x *words, const u32x *digits) {
    QK_UNROLL
    for (u32 i = 0; i < 7; i++)
        words[i] = digits[i] >> i | digits[i + 1] << (31 - i);
    words[7] = digits[7] >> 7;
}

#endif
