/* u64x: a number of 64 bits for each lane of a u32x, in which products are summed.
 *
 *   u64x_zero()
 *   u64x_mad(sum, a, b)       sum + a * b, modulo 2^64
 *   u64x_mad_word(sum, a, b)  the same for a u32 b
 *   u64x_carry_round(x)       the low word plus twice the high word
 *   u64x_trim(x, m)           x - 2^32 m if that is not negative, else x
 *   u64x_words(x, &high)      the low word, and the high word
 *   u64x_cut(x, &above)       the low 31 bits, and the 32 above them */
#ifndef QK_LANES_WIDE_H
#define QK_LANES_WIDE_H

#include "kernels/lanes/integer.h"

#if !QK_VECTOR_BYTES

typedef u64 u64x;

QK_FUNCTION u64x u64x_zero(void) {
    return 0;
}

/* NVIDIA's assembler turns a run of mad.wide into products and a tree of additions, but leaves this form as
 * one instruction each. It sets the carry flag, so it may not stand within a chain of limb.h. */
QK_FUNCTION u64x u64x_mad(u64x sum, u32x a, u32x b) {
#if defined(QK_CUDA) || defined(QK_PTX)
    __asm__("{ .reg .u32 l, h; mov.b64 {l, h}, %0; mad.lo.cc.u32 l, %1, %2, l; madc.hi.u32 h, %1, %2, h; "
            "mov.b64 %0, {l, h}; }"
            : "+l"(sum)
            : "r"(a), "r"(b));
    return sum;
#else
    return sum + (u64)a * b;
#endif
}

QK_FUNCTION u64x u64x_mad_word(u64x sum, u32x a, u32 b) {
    return u64x_mad(sum, a, b);
}

QK_FUNCTION u64x u64x_carry_round(u64x x) {
    return u64x_mad((u32)x, (u32)(x >> 32), 2);
}

QK_FUNCTION u64x u64x_trim(u64x x, u32 m) {
    const u32 high = (u32)(x >> 32);
    return (u64)u32x_min(high, high - m) << 32 | (u32)x;
}

QK_FUNCTION u32x u64x_words(u64x x, u32x *high) {
    *high = (u32)(x >> 32);
    return (u32)x;
}

QK_FUNCTION u32x u64x_cut(u64x x, u32x *above) {
    *above = (u32)(x >> 31);
    return (u32)x & 0x7FFFFFFF;
}

#else

/* The even and the odd lanes; on Arm, the first and the second half of them. */
typedef u64 u64x_half __attribute__((vector_size(QK_VECTOR_BYTES)));
typedef struct {
    u64x_half first, second;
} u64x;

QK_FUNCTION u64x u64x_zero(void) {
    return (u64x){{0}, {0}};
}

#if defined(__aarch64__)

QK_FUNCTION u64x u64x_mad(u64x sum, u32x a, u32x b) {
    const uint32x4_t x = (uint32x4_t)a, y = (uint32x4_t)b;
    return (u64x){(u64x_half)vmlal_u32((uint64x2_t)sum.first, vget_low_u32(x), vget_low_u32(y)),
                  (u64x_half)vmlal_high_u32((uint64x2_t)sum.second, x, y)};
}

QK_FUNCTION u64x u64x_mad_word(u64x sum, u32x a, u32 b) {
    return u64x_mad(sum, a, u32x_splat(b));
}

QK_FUNCTION u64x u64x_carry_round(u64x x) {
    return (u64x){(x.first & 0xFFFFFFFF) + (x.first >> 32 << 1),
                  (x.second & 0xFFFFFFFF) + (x.second >> 32 << 1)};
}

QK_FUNCTION u32x u64x_words(u64x x, u32x *high) {
    *high = (u32x)vuzp2q_u32((uint32x4_t)x.first, (uint32x4_t)x.second);
    return (u32x)vuzp1q_u32((uint32x4_t)x.first, (uint32x4_t)x.second);
}

#else

/* Keeps a sum in the order in which it is written. gcc otherwise forms all the products first, and spills
 * them. */
QK_FUNCTION u64x_half u64x_add_in_order(u64x_half sum, u64x_half product) {
    sum += product;
#if defined(__SSE2__)
    __asm__("" : "+v"(sum));
#endif
    return sum;
}

QK_FUNCTION u64x u64x_mad(u64x sum, u32x a, u32x b) {
    const u64x_half x = (u64x_half)a, y = (u64x_half)b;
    return (u64x){u64x_add_in_order(sum.first, u32x_mul_even(x, y)),
                  u64x_add_in_order(sum.second, u32x_mul_even(x >> 32, y >> 32))};
}

QK_FUNCTION u64x u64x_mad_word(u64x sum, u32x a, u32 b) {
    const u64x_half x = (u64x_half)a, y = (u64x_half)u32x_splat(b);
    return (u64x){u64x_add_in_order(sum.first, u32x_mul_even(x, y)),
                  u64x_add_in_order(sum.second, u32x_mul_even(x >> 32, y))};
}

QK_FUNCTION u64x u64x_carry_round(u64x x) {
    const u64x_half excess = (u64x_half)u32x_splat(0xFFFFFFFE);
    return (u64x){x.first - u32x_mul_even(x.first >> 32, excess),
                  x.second - u32x_mul_even(x.second >> 32, excess)};
}

QK_FUNCTION u32x u64x_words(u64x x, u32x *high) {
    *high = u32x_blend(x.first >> 32, x.second);
    return u32x_blend(x.first, x.second << 32);
}

#endif

QK_FUNCTION u64x u64x_trim(u64x x, u32 m) {
    const u32x first = (u32x)x.first, second = (u32x)x.second, cut = (u32x)((u64x_half){0} + ((u64)m << 32));
    return (u64x){(u64x_half)u32x_min(first, first - cut), (u64x_half)u32x_min(second, second - cut)};
}

QK_FUNCTION u32x u64x_cut(u64x x, u32x *above) {
    u32x high;
    u64x_words((u64x){x.first << 1, x.second << 1}, above);
    return u64x_words(x, &high) & 0x7FFFFFFF;
}

#endif
#endif
