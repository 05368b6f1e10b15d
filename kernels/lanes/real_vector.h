/* The CPU's half of real.h, which has the contracts, on the compiler's vector types. */
#ifndef QK_LANES_REAL_VECTOR_H
#define QK_LANES_REAL_VECTOR_H

#include "kernels/lanes/shuffle.h"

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

#elif REAL_BYTES == 4 && defined(__x86_64__)

/* A complex64 moves as one word of 64 bits. Each 128 bits of a vector get two lanes' numbers, and a shuffle
 * within those then parts real from imaginary. */
#include <immintrin.h>

QK_FUNCTION __m128 load_two(const u8 *base, const u64 *offsets) {
    return _mm_loadh_pi(_mm_castsi128_ps(_mm_loadu_si64(base + offsets[0])),
                        (const __m64 *)(base + offsets[1]));
}

QK_FUNCTION void store_two(u8 *base, const u64 *offsets, __m128 two) {
    _mm_storel_pi((__m64 *)(base + offsets[0]), two);
    _mm_storeh_pi((__m64 *)(base + offsets[1]), two);
}

#if QK_VECTOR_BYTES == 16
#define load_alternate load_two
#define store_alternate store_two
#define INTRINSIC(name) _mm_##name
#elif QK_VECTOR_BYTES == 32
QK_FUNCTION __m256 load_alternate(const u8 *base, const u64 *offsets) {
    return _mm256_set_m128(load_two(base, offsets + 4), load_two(base, offsets));
}

QK_FUNCTION void store_alternate(u8 *base, const u64 *offsets, __m256 four) {
    store_two(base, offsets, _mm256_castps256_ps128(four));
    store_two(base, offsets + 4, _mm256_extractf128_ps(four, 1));
}
#define INTRINSIC(name) _mm256_##name
#else
QK_FUNCTION __m512 load_alternate(const u8 *base, const u64 *offsets) {
    const __m256 low = _mm256_set_m128(load_two(base, offsets + 4), load_two(base, offsets)),
                 high = _mm256_set_m128(load_two(base, offsets + 12), load_two(base, offsets + 8));
    return _mm512_insertf32x8(_mm512_castps256_ps512(low), high, 1);
}

QK_FUNCTION void store_alternate(u8 *base, const u64 *offsets, __m512 eight) {
    store_two(base, offsets, _mm512_castps512_ps128(eight));
    store_two(base, offsets + 4, _mm512_extractf32x4_ps(eight, 1));
    store_two(base, offsets + 8, _mm512_extractf32x4_ps(eight, 2));
    store_two(base, offsets + 12, _mm512_extractf32x4_ps(eight, 3));
}
#define INTRINSIC(name) _mm512_##name
#endif

QK_FUNCTION complexes complexes_gather(const u8 *base, const u64 *offsets) {
    const reals first = load_alternate(base, offsets), second = load_alternate(base, offsets + 2);
    return (complexes){INTRINSIC(shuffle_ps)(first, second, _MM_SHUFFLE(2, 0, 2, 0)),
                       INTRINSIC(shuffle_ps)(first, second, _MM_SHUFFLE(3, 1, 3, 1))};
}

QK_FUNCTION void complexes_scatter(u8 *base, const u64 *offsets, complexes z) {
    store_alternate(base, offsets, INTRINSIC(unpacklo_ps)(z.re, z.im));
    store_alternate(base, offsets + 2, INTRINSIC(unpackhi_ps)(z.re, z.im));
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

/* Transposes LANES vectors: for each bit of a lane's number, pairs of vectors trade their blocks of that
 * size. */
QK_FUNCTION void reals_transpose(reals *v) {
    QK_UNROLL
    for (int bit = 0; 1 << bit < LANES; bit++) {
        QK_UNROLL
        for (int k = 0; k < LANES; k++) {
            if (k >> bit & 1)
                continue;
            u32x x = (u32x)v[k], y = (u32x)v[k | 1 << bit];
            u32x_exchange(&x, &y, bit + (REAL_BYTES == 8));
            v[k] = (reals)x;
            v[k | 1 << bit] = (reals)y;
        }
    }
}

/* As complexes_gather and complexes_scatter, for the LANES / 2 numbers in a row that start at each lane's
 * place, which become all[which[0]] and so on. Each lane's row moves as one vector. */
QK_FUNCTION void complexes_gather_rows(complexes *all, const u8 *which, const u8 *base, const u64 *offsets) {
    reals v[LANES];
    QK_UNROLL
    for (int l = 0; l < LANES; l++)
        __builtin_memcpy(&v[l], base + offsets[l], sizeof(reals));
    reals_transpose(v);
    QK_UNROLL
    for (int l = 0; l < LANES; l += 2) {
        complexes *to = all + which[l / 2];
        to->re = v[l];
        to->im = v[l + 1];
    }
}

QK_FUNCTION void complexes_scatter_rows(const complexes *all, const u8 *which, u8 *base, const u64 *offsets) {
    reals v[LANES];
    QK_UNROLL
    for (int l = 0; l < LANES; l += 2) {
        v[l] = all[which[l / 2]].re;
        v[l + 1] = all[which[l / 2]].im;
    }
    reals_transpose(v);
    QK_UNROLL
    for (int l = 0; l < LANES; l++)
        __builtin_memcpy(base + offsets[l], &v[l], sizeof(reals));
}

#endif
