/* The u32x of integer.h on a CPU. Compilers do not find the unsigned minimum and the widening product in
 * generic vector code, so those two are intrinsics. */
#ifndef QK_LANES_INTEGER_VECTOR_H
#define QK_LANES_INTEGER_VECTOR_H

#if defined(__SSE2__)
#include <immintrin.h>
#elif defined(__aarch64__)
#include <arm_neon.h>
#endif

#define QK_U32_LANES (QK_VECTOR_BYTES / 4)
typedef u32 u32x __attribute__((vector_size(QK_VECTOR_BYTES)));

QK_FUNCTION u32x u32x_splat(u32 x) {
    return (u32x){0} + x;
}

QK_FUNCTION u32x u32x_load(const u32 *from, u64 left) {
    u32x whole, part = {0};
    if (left < QK_U32_LANES) {
        __builtin_memcpy(&part, from, left * sizeof(u32));
        return part;
    }
    __builtin_memcpy(&whole, from, sizeof whole);
    return whole;
}

QK_FUNCTION void u32x_store(u32 *to, u64 left, u32x x) {
    if (left < QK_U32_LANES) {
        const u32x part = x;
        __builtin_memcpy(to, &part, left * sizeof(u32));
    } else {
        __builtin_memcpy(to, &x, sizeof x);
    }
}

QK_FUNCTION u32x u32x_min(u32x a, u32x b) {
#if defined(__AVX512F__)
    return (u32x)_mm512_min_epu32((__m512i)a, (__m512i)b);
#elif defined(__AVX2__)
    return (u32x)_mm256_min_epu32((__m256i)a, (__m256i)b);
#elif defined(__aarch64__)
    return (u32x)vminq_u32((uint32x4_t)a, (uint32x4_t)b);
#else
    return b ^ ((a ^ b) & (u32x)(a < b));
#endif
}

#if defined(__aarch64__)

QK_FUNCTION u32x u32x_mul_wide(u32x a, u32x b, u32x *high) {
    const uint32x4_t x = (uint32x4_t)a, y = (uint32x4_t)b;
    const uint32x4_t first = (uint32x4_t)vmull_u32(vget_low_u32(x), vget_low_u32(y));
    const uint32x4_t second = (uint32x4_t)vmull_high_u32(x, y);
    *high = (u32x)vuzp2q_u32(first, second);
    return (u32x)vuzp1q_u32(first, second);
}

#else

/* Two neighbouring lanes as one number. */
typedef u64 u32x_pairs __attribute__((vector_size(QK_VECTOR_BYTES)));

/* The whole product of the even lanes. */
QK_FUNCTION u32x_pairs u32x_mul_even(u32x_pairs a, u32x_pairs b) {
#if defined(__AVX512F__)
    return (u32x_pairs)_mm512_mul_epu32((__m512i)a, (__m512i)b);
#elif defined(__AVX2__)
    return (u32x_pairs)_mm256_mul_epu32((__m256i)a, (__m256i)b);
#elif defined(__SSE2__)
    return (u32x_pairs)_mm_mul_epu32((__m128i)a, (__m128i)b);
#else
    return (a & 0xFFFFFFFF) * (b & 0xFFFFFFFF);
#endif
}

/* The even lanes of one and the odd lanes of the other. */
QK_FUNCTION u32x u32x_blend(u32x_pairs even, u32x_pairs odd) {
#if defined(__AVX512F__)
    return (u32x)_mm512_mask_blend_epi32(0xAAAA, (__m512i)even, (__m512i)odd);
#elif defined(__AVX2__)
    return (u32x)_mm256_blend_epi32((__m256i)even, (__m256i)odd, 0xAA);
#else
    return (u32x)((even & 0xFFFFFFFF) | (odd & 0xFFFFFFFF00000000));
#endif
}

#if defined(__AVX2__) && !defined(__AVX512F__)
/* Lanes i and i + 1 of each half, as its even lanes. The compiler drops this where all lanes are equal. */
QK_FUNCTION u32x_pairs u32x_spread(u32x x, int i) {
    return (u32x_pairs)(u32x){x[i], x[i], x[i + 1], x[i + 1], x[i + 4], x[i + 4], x[i + 5], x[i + 5]};
}
#endif

/* Shifts would do for the moves between lanes, but they compete with the products for a port, and shuffles do
 * not. */
QK_FUNCTION u32x u32x_mul_wide(u32x a, u32x b, u32x *high) {
#if defined(__AVX512F__)
    const __m512 even = (__m512)u32x_mul_even((u32x_pairs)a, (u32x_pairs)b);
    const __m512 odd = (__m512)u32x_mul_even((u32x_pairs)_mm512_movehdup_ps((__m512)a), (u32x_pairs)b >> 32);
    *high = (u32x)_mm512_mask_movehdup_ps(odd, 0x5555, even);
    return (u32x)_mm512_mask_moveldup_ps(even, 0xAAAA, odd);
#elif defined(__AVX2__)
    /* With the lanes spread in this order, one shuffle gathers each half of the products. */
    const __m256 first = (__m256)u32x_mul_even(u32x_spread(a, 0), u32x_spread(b, 0));
    const __m256 second = (__m256)u32x_mul_even(u32x_spread(a, 2), u32x_spread(b, 2));
    *high = (u32x)_mm256_shuffle_ps(first, second, 0xDD);
    return (u32x)_mm256_shuffle_ps(first, second, 0x88);
#else
    const u32x_pairs x = (u32x_pairs)a, y = (u32x_pairs)b;
    const u32x_pairs even = u32x_mul_even(x, y), odd = u32x_mul_even(x >> 32, y >> 32);
    *high = u32x_blend(even >> 32, odd);
    return u32x_blend(even, odd << 32);
#endif
}

#endif
#endif
