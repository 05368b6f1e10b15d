/* The CPU's half of hashing.h, which has the contracts. */
#ifndef QK_LANES_HASHING_VECTOR_H
#define QK_LANES_HASHING_VECTOR_H

QK_FUNCTION u32x u32x_of_lanes(const u32 *words) {
    return u32x_load(words, QK_U32_LANES);
}

QK_FUNCTION u32x u32x_funnel(u32x low, u32x high, u32 bits) {
    return low >> bits | high << (32 - bits);
}

/* AVX-512 rotates. Elsewhere whole bytes move in one shuffle, where shifts take three instructions. */
QK_FUNCTION u32x u32x_rotate(u32x x, u32 bits) {
#if QK_VECTOR_BYTES == 32 || defined(__aarch64__)
    if (bits % 8 == 0) {
        const u32x order =
            (u32x_lane_numbers() & 3) * 0x04040404 + (0x03020100U >> bits | 0x03020100U << (32 - bits));
#if defined(__aarch64__)
        return (u32x)vqtbl1q_u8((uint8x16_t)x, (uint8x16_t)order);
#else
        return (u32x)_mm256_shuffle_epi8((__m256i)x, (__m256i)order);
#endif
    }
#endif
    return u32x_funnel(x, x, bits);
}

QK_FUNCTION u32x u32x_shift_signed(u32x x, u32 bits) {
    typedef i32 signed_words __attribute__((vector_size(QK_VECTOR_BYTES)));
    return (u32x)((signed_words)x >> bits);
}

QK_FUNCTION u32x u32x_add_aside(u32x a, u32x b) {
    return a + b;
}

/* Within each 16 bytes, alternates the words of the low or the high halves of a and b. */
QK_FUNCTION u32x u32x_zip_quads(u32x a, u32x b, bool high) {
#if defined(__AVX512F__)
    return (u32x)(high ? _mm512_unpackhi_epi32((__m512i)a, (__m512i)b)
                       : _mm512_unpacklo_epi32((__m512i)a, (__m512i)b));
#elif defined(__AVX2__)
    return (u32x)(high ? _mm256_unpackhi_epi32((__m256i)a, (__m256i)b)
                       : _mm256_unpacklo_epi32((__m256i)a, (__m256i)b));
#else
    return high ? (u32x){a[2], b[2], a[3], b[3]} : (u32x){a[0], b[0], a[1], b[1]};
#endif
}

/* Transposes the 4 x 4 words that four vectors have in each 16 bytes. */
QK_FUNCTION void u32x_transpose_quads(u32x *to, const u32x *from) {
    QK_UNROLL
    for (u32 half = 0; half < 2; half++) {
        const u32x even = u32x_zip_quads(from[0], from[2], half),
                   odd = u32x_zip_quads(from[1], from[3], half);
        to[2 * half] = u32x_zip_quads(even, odd, false);
        to[2 * half + 1] = u32x_zip_quads(even, odd, true);
    }
}

/* A vector of the 16 bytes at each of these places. */
QK_FUNCTION u32x u32x_of_quads(const u32 *const *places) {
#if QK_VECTOR_BYTES == 16
    return u32x_load(places[0], 4);
#else
    const __m256i low = _mm256_loadu2_m128i((const __m128i *)places[1], (const __m128i *)places[0]);
#if QK_VECTOR_BYTES == 32
    return (u32x)low;
#else
    const __m256i high = _mm256_loadu2_m128i((const __m128i *)places[3], (const __m128i *)places[2]);
    return (u32x)_mm512_inserti64x4(_mm512_castsi256_si512(low), high, 1);
#endif
#endif
}

QK_FUNCTION void u32x_load_strided(u32x *x, const u32 *from, u32 stride, u32 left) {
    u32x rows[4];
    QK_UNROLL
    for (u32 k = 0; k < 4; k++) {
        const u32 *places[QK_U32_LANES / 4];
        QK_UNROLL
        for (u32 lane = k; lane < QK_U32_LANES; lane += 4)
            places[lane / 4] = from + (lane < left ? lane : left - 1) * stride;
        rows[k] = u32x_of_quads(places);
    }
    u32x_transpose_quads(x, rows);
}

QK_FUNCTION void u32x_store_strided(u32 *to, u32 stride, u32 left, const u32x *x) {
    u32x rows[4];
    u32x_transpose_quads(rows, x);
    QK_UNROLL
    for (u32 lane = 0; lane < QK_U32_LANES; lane++)
        if (lane < left)
            __builtin_memcpy(to + lane * stride, (const u32 *)&rows[lane % 4] + (lane & ~3U),
                             4 * sizeof(u32));
}

QK_FUNCTION u64x u64x_shift(u64x x, u32 bits) {
    return (u64x){x.first >> bits, x.second >> bits};
}

#endif
