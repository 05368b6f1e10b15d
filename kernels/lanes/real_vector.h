/* The CPU's half of real.h, which has the contracts, on the compiler's vector types. */
#ifndef QK_LANES_REAL_VECTOR_H
#define QK_LANES_REAL_VECTOR_H

#define LANES (QK_VECTOR_BYTES / REAL_BYTES)

typedef real reals __attribute__((vector_size(QK_VECTOR_BYTES)));
#if REAL_BYTES == 8
typedef i64 lane_number;
#else
typedef i32 lane_number;
#endif
typedef lane_number lane_numbers __attribute__((vector_size(QK_VECTOR_BYTES)));

typedef struct {
    reals re, im;
} complexes;

QK_FUNCTION reals reals_of(real x) {
    return x - (reals){0};
}

QK_FUNCTION reals reals_select(u32 mask, u32 want, reals yes, reals no) {
    lane_numbers lane;
    QK_UNROLL
    for (int l = 0; l < LANES; l++)
        lane[l] = l;
    const lane_numbers chosen = ((lane ^ (lane_number)want) & (lane_number)(mask & (LANES - 1))) == 0;
    return (reals)(((lane_numbers)yes & chosen) | ((lane_numbers)no & ~chosen));
}

#if REAL_BYTES == 8 && QK_VECTOR_BYTES >= 32

/* Compilers move the two halves of a complex128 one by one. These move it whole: the even lanes' numbers go
 * into one vector and the odd lanes' into another, and an unpack then parts real from imaginary. */
#include <immintrin.h>

QK_FUNCTION __m256d load_two(const u8 *base, const u64 *offsets) {
    return _mm256_loadu2_m128d((const double *)(base + offsets[2]), (const double *)(base + offsets[0]));
}

QK_FUNCTION void store_two(u8 *base, const u64 *offsets, __m256d two) {
    _mm256_storeu2_m128d((double *)(base + offsets[2]), (double *)(base + offsets[0]), two);
}

#if QK_VECTOR_BYTES == 32
#define load_alternate load_two
#define store_alternate store_two
#define unpack_low _mm256_unpacklo_pd
#define unpack_high _mm256_unpackhi_pd
#else
QK_FUNCTION __m512d load_alternate(const u8 *base, const u64 *offsets) {
    return _mm512_insertf64x4(_mm512_castpd256_pd512(load_two(base, offsets)), load_two(base, offsets + 4),
                              1);
}

QK_FUNCTION void store_alternate(u8 *base, const u64 *offsets, __m512d four) {
    store_two(base, offsets, _mm512_castpd512_pd256(four));
    store_two(base, offsets + 4, _mm512_extractf64x4_pd(four, 1));
}
#define unpack_low _mm512_unpacklo_pd
#define unpack_high _mm512_unpackhi_pd
#endif

QK_FUNCTION complexes complexes_gather(const u8 *base, const u64 *offsets) {
    const reals even = load_alternate(base, offsets), odd = load_alternate(base, offsets + 1);
    return (complexes){unpack_low(even, odd), unpack_high(even, odd)};
}

QK_FUNCTION void complexes_scatter(u8 *base, const u64 *offsets, complexes z) {
    store_alternate(base, offsets, unpack_low(z.re, z.im));
    store_alternate(base, offsets + 1, unpack_high(z.re, z.im));
}

#else

QK_FUNCTION complexes complexes_gather(const u8 *base, const u64 *offsets) {
    union {
        real parts[2][LANES];
        complexes z;
    } gathered;
    QK_UNROLL
    for (int l = 0; l < LANES; l++) {
        gathered.parts[0][l] = ((const complex1 *)(base + offsets[l]))->re;
        gathered.parts[1][l] = ((const complex1 *)(base + offsets[l]))->im;
    }
    return gathered.z;
}

QK_FUNCTION void complexes_scatter(u8 *base, const u64 *offsets, complexes z) {
    QK_UNROLL
    for (int l = 0; l < LANES; l++)
        *(complex1 *)(base + offsets[l]) = (complex1){z.re[l], z.im[l]};
}

#endif
#endif
