/* What AES and SHA-256 take from a device's instruction set. Everywhere:
 *
 *   qk_byte_times(x, k, stride)             byte k of a word, as an offset into a table
 *
 * Then a CPU's AES and SHA-256 instructions, on x86-64 and aarch64. QK_CRYPTO is defined in a module that is
 * built with them (backends/cpu/CMakeLists.txt). It may use those that the device's facts list as extensions.
 *
 *   qk_aes_round(x, key)                    ShiftRows, SubBytes, MixColumns, and then the key
 *   qk_swap_bytes(x)                        of each word
 *   qk_sha256_enter(&first, &second)        from a to h in order, to the form that the rounds take
 *   qk_sha256_leave(&first, &second)        and back
 *   qk_sha256_rounds(&first, &second, wk)   four rounds, given their words plus their constants
 *   qk_sha256_schedule(w0, w1, w2, w3)      the four words after these sixteen */
#ifndef QK_LANES_CRYPTO_H
#define QK_LANES_CRYPTO_H

#include "kernels/lanes/rows.h"

/* With this a table's address takes two instructions on NVIDIA's cards. Given C, the compiler makes four. */
QK_FUNCTION u32 qk_byte_times(u32 x, u32 k, u32 stride) {
#if defined(QK_CUDA) || defined(QK_PTX)
    __asm__("prmt.b32 %0, %0, 0, %1; mul.lo.u32 %0, %0, %2;" : "+r"(x) : "r"(0x4440 + k), "r"(stride));
    return x;
#else
    return (x >> 8 * k & 0xFF) * stride;
#endif
}

#if QK_VECTOR_BYTES && defined(__AES__) && defined(__SHA__)
#define QK_CRYPTO 1

QK_FUNCTION qk_quad qk_aes_round(qk_quad x, qk_quad key) {
    return (qk_quad)_mm_aesenc_si128((__m128i)x, (__m128i)key);
}

QK_FUNCTION qk_quad qk_swap_bytes(qk_quad x) {
#ifdef __SSSE3__
    return (qk_quad)_mm_shuffle_epi8((__m128i)x,
                                     _mm_set_epi32(0x0C0D0E0F, 0x08090A0B, 0x04050607, 0x00010203));
#else
    x = x >> 16 | x << 16;
    return (x >> 8 & 0x00FF00FF) | (x & 0x00FF00FF) << 8;
#endif
}

/* The rounds take f, e, b, a and h, g, d, c. */
QK_FUNCTION void qk_sha256_enter(qk_quad *first, qk_quad *second) {
    const __m128 abcd = (__m128)*first, efgh = (__m128)*second;
    *first = (qk_quad)_mm_shuffle_ps(efgh, abcd, 0x11);
    *second = (qk_quad)_mm_shuffle_ps(efgh, abcd, 0xBB);
}

QK_FUNCTION void qk_sha256_leave(qk_quad *first, qk_quad *second) {
    const __m128 feba = (__m128)*first, hgdc = (__m128)*second;
    *first = (qk_quad)_mm_shuffle_ps(feba, hgdc, 0xBB);
    *second = (qk_quad)_mm_shuffle_ps(feba, hgdc, 0x11);
}

QK_FUNCTION void qk_sha256_rounds(qk_quad *first, qk_quad *second, qk_quad wk) {
    *second = (qk_quad)_mm_sha256rnds2_epu32((__m128i)*second, (__m128i)*first, (__m128i)wk);
    *first = (qk_quad)_mm_sha256rnds2_epu32((__m128i)*first, (__m128i)*second,
                                            _mm_shuffle_epi32((__m128i)wk, 0xE));
}

QK_FUNCTION qk_quad qk_sha256_schedule(qk_quad w0, qk_quad w1, qk_quad w2, qk_quad w3) {
#ifdef __SSSE3__
    const qk_quad seven_back = (qk_quad)_mm_alignr_epi8((__m128i)w3, (__m128i)w2, 4);
#else
    const qk_quad seven_back = (qk_quad)(_mm_srli_si128((__m128i)w2, 4) | _mm_slli_si128((__m128i)w3, 12));
#endif
    const qk_quad sum = (qk_quad)_mm_sha256msg1_epu32((__m128i)w0, (__m128i)w1) + seven_back;
    return (qk_quad)_mm_sha256msg2_epu32((__m128i)sum, (__m128i)w3);
}

#elif QK_VECTOR_BYTES && defined(__ARM_FEATURE_AES) && defined(__ARM_FEATURE_SHA2)
#define QK_CRYPTO 1

/* Arm's instruction adds its key first. */
QK_FUNCTION qk_quad qk_aes_round(qk_quad x, qk_quad key) {
    return (qk_quad)vaesmcq_u8(vaeseq_u8((uint8x16_t)x, vdupq_n_u8(0))) ^ key;
}

QK_FUNCTION qk_quad qk_swap_bytes(qk_quad x) {
    return (qk_quad)vrev32q_u8((uint8x16_t)x);
}

QK_FUNCTION void qk_sha256_enter(const qk_quad *first, const qk_quad *second) {
    (void)first, (void)second;
}

QK_FUNCTION void qk_sha256_leave(const qk_quad *first, const qk_quad *second) {
    (void)first, (void)second;
}

QK_FUNCTION void qk_sha256_rounds(qk_quad *first, qk_quad *second, qk_quad wk) {
    const uint32x4_t abcd = (uint32x4_t)*first, efgh = (uint32x4_t)*second;
    *first = (qk_quad)vsha256hq_u32(abcd, efgh, (uint32x4_t)wk);
    *second = (qk_quad)vsha256h2q_u32(efgh, abcd, (uint32x4_t)wk);
}

QK_FUNCTION qk_quad qk_sha256_schedule(qk_quad w0, qk_quad w1, qk_quad w2, qk_quad w3) {
    return (qk_quad)vsha256su1q_u32(vsha256su0q_u32((uint32x4_t)w0, (uint32x4_t)w1), (uint32x4_t)w2,
                                    (uint32x4_t)w3);
}

#endif
#endif
