/* Eight numbers modulo a prime, as AVX-512 IFMA multiplies them: in digits of 52 bits, with a vector for each
 * digit. The method is that of Gueron and Krasnov, "Accelerating big integer arithmetic using Intel IFMA
 * extensions".
 *
 * A digit has 12 spare bits and a sign, so sums need no carries until they are multiplied or stored. A number
 * is *carried* if each digit is from 0 to 2^52 - 1. The digits hold GAP_BITS more than the field's integers,
 * so a Montgomery product here is 2^GAP_BITS times smaller than the field's.
 *
 * A part of field_ifma.h, generic over PRIME(name) and `prime`: an instance of montgomery.h, and its type. */
#include <immintrin.h>

enum {
    DIGIT_BITS = 52,
    WORDS = sizeof(prime) / 8,
    DIGITS = 64 * WORDS / DIGIT_BITS + 1,
    GAP_BITS = DIGITS * DIGIT_BITS - 64 * WORDS,
};
#define DIGIT_MASK ((1L << DIGIT_BITS) - 1)

typedef i64 digitx __attribute__((vector_size(64)));
typedef u64 wordx __attribute__((vector_size(64)));

typedef struct {
    digitx at[DIGITS];
} numberx;

/* A product before its reduction. */
typedef struct {
    digitx at[2 * DIGITS];
} productx;

#define FOR_DIGITS(j)                                                                                        \
    QK_UNROLL                                                                                                \
    for (int j = 0; j < DIGITS; j++) // NOLINT(bugprone-macro-parentheses): a name

QK_FUNCTION digitx digitx_splat(i64 x) {
    return (digitx){0} + x;
}

/* These add the lower or the upper 52 bits of the product of the lowest 52 bits of a and b. */

QK_FUNCTION digitx mad_low(digitx sum, digitx a, digitx b) {
    return (digitx)_mm512_madd52lo_epu64((__m512i)sum, (__m512i)a, (__m512i)b);
}

QK_FUNCTION digitx mad_high(digitx sum, digitx a, digitx b) {
    return (digitx)_mm512_madd52hi_epu64((__m512i)sum, (__m512i)a, (__m512i)b);
}

QK_FUNCTION i64 digit_of(prime x, int j) {
    const int word = j * DIGIT_BITS / 64, bit = j * DIGIT_BITS % 64;
    const u64 upper = bit > 64 - DIGIT_BITS && word + 1 < WORDS ? x.at[word + 1] << (64 - bit) : 0;
    return (i64)((x.at[word] >> bit | upper) & DIGIT_MASK);
}

QK_FUNCTION numberx numberx_splat(prime x) {
    numberx all;
    FOR_DIGITS (j)
        all.at[j] = digitx_splat(digit_of(x, j));
    return all;
}

#define MODULUS numberx_splat(PRIME(modulus)())

/* The two words at this offset of every other lane's number, from the first. */
QK_FUNCTION __m512i gather_pairs(const void *const *from, u64 offset) {
#define PAIR(lane) _mm_loadu_si128((const __m128i *)((const u8 *)from[lane] + offset))
    const __m512i two =
        _mm512_castsi256_si512(_mm256_inserti128_si256(_mm256_castsi128_si256(PAIR(0)), PAIR(2), 1));
    return _mm512_inserti32x4(_mm512_inserti32x4(two, PAIR(4), 2), PAIR(6), 3);
#undef PAIR
}

QK_FUNCTION void scatter_pairs(void *const *to, u64 offset, __m512i pairs) {
#define PAIR(lane)                                                                                           \
    _mm_storeu_si128((__m128i *)((u8 *)to[lane] + offset), _mm512_extracti32x4_epi32(pairs, (lane) / 2))
    PAIR(0);
    PAIR(2);
    PAIR(4);
    PAIR(6);
#undef PAIR
}

/* Each lane's integer from its own address and this offset, carried. */
QK_FUNCTION numberx numberx_gather(const void *const *from, u64 offset) {
    wordx words[WORDS + 1] = {{0}};
    QK_UNROLL
    for (u64 k = 0; k < WORDS; k += 2) {
        const __m512i even = gather_pairs(from, offset + 8 * k), odd = gather_pairs(from + 1, offset + 8 * k);
        words[k] = (wordx)_mm512_unpacklo_epi64(even, odd);
        words[k + 1] = (wordx)_mm512_unpackhi_epi64(even, odd);
    }
    numberx x;
    FOR_DIGITS (j) {
        const int word = j * DIGIT_BITS / 64, bit = j * DIGIT_BITS % 64;
        const wordx lower = words[word] >> bit;
        x.at[j] =
            (digitx)(bit > 64 - DIGIT_BITS ? lower | words[word + 1] << (64 - bit) : lower) & DIGIT_MASK;
    }
    return x;
}

/* Of a carried number that fits an integer. */
QK_FUNCTION void numberx_scatter(void *const *to, u64 offset, numberx x) {
    wordx words[WORDS + 1] = {{0}};
    FOR_DIGITS (j) {
        const int word = j * DIGIT_BITS / 64, bit = j * DIGIT_BITS % 64;
        words[word] |= (wordx)x.at[j] << bit;
        if (bit > 64 - DIGIT_BITS)
            words[word + 1] |= (wordx)x.at[j] >> (64 - bit);
    }
    QK_UNROLL
    for (u64 k = 0; k < WORDS; k += 2) {
        scatter_pairs(to, offset + 8 * k, _mm512_unpacklo_epi64((__m512i)words[k], (__m512i)words[k + 1]));
        scatter_pairs(to + 1, offset + 8 * k,
                      _mm512_unpackhi_epi64((__m512i)words[k], (__m512i)words[k + 1]));
    }
}

QK_FUNCTION numberx numberx_select(u32 mask, numberx a, numberx b) {
    FOR_DIGITS (j)
        a.at[j] = (digitx)_mm512_mask_blend_epi64((__mmask8)mask, (__m512i)b.at[j], (__m512i)a.at[j]);
    return a;
}

/* Of carried numbers. */
QK_FUNCTION u32 numberx_equal(numberx a, numberx b) {
    digitx differences = {0};
    FOR_DIGITS (j)
        differences |= a.at[j] ^ b.at[j];
    return _mm512_testn_epi64_mask((__m512i)differences, (__m512i)differences);
}

QK_FUNCTION numberx numberx_add(numberx a, numberx b) {
    FOR_DIGITS (j)
        a.at[j] += b.at[j];
    return a;
}

/* a - b + multiple * p */
QK_FUNCTION numberx numberx_sub(numberx a, numberx b, i64 multiple) {
    FOR_DIGITS (j)
        a.at[j] += multiple * digit_of(PRIME(modulus)(), j) - b.at[j];
    return a;
}

/* The top digit keeps the sign. */
QK_FUNCTION numberx numberx_carried(numberx x) {
    FOR_DIGITS (j) {
        if (j > 0) {
            x.at[j] += x.at[j - 1] >> DIGIT_BITS;
            x.at[j - 1] &= DIGIT_MASK;
        }
    }
    return x;
}

/* A carried number times 2^bits, which must fit the digits. It is only for a product, which ignores what this
 * leaves in the spare bits. */
QK_FUNCTION numberx numberx_shifted(numberx x, int bits) {
    numberx shifted;
    FOR_DIGITS (j)
        shifted.at[j] =
            (digitx)((wordx)x.at[j] << bits) | (j > 0 ? x.at[j - 1] >> (DIGIT_BITS - bits) : (digitx){0});
    return shifted;
}

/* x modulo p, carried, for x from 0 to below 8p whose digits are below 2^58 in size. The top digit gives the
 * quotient, or just above a multiple of p one less. */
QK_FUNCTION numberx numberx_reduced(numberx x) {
    enum { MOST_CARRY = 1 << (58 - DIGIT_BITS) };
    const i64 top = digit_of(PRIME(modulus)(), DIGITS - 1);
    const int log_top = 63 - __builtin_clzl((u64)top);
    const i64 reciprocal = (i64)(((limb_wide)1 << (DIGIT_BITS + log_top)) / (u64)(top + 1));
    const digitx least =
                     (digitx)_mm512_max_epi64((__m512i)(x.at[DIGITS - 1] - (MOST_CARRY + 1)), (__m512i){0}),
                 quotient = mad_high((digitx){0}, least, digitx_splat(reciprocal)) >> log_top;
    FOR_DIGITS (j) {
        const digitx multiples = (digitx){0, 1, 2, 3, 4, 5, 6, 7} * digit_of(PRIME(modulus)(), j);
        x.at[j] -= (digitx)_mm512_permutexvar_epi64((__m512i)quotient, (__m512i)multiples);
    }
    x = numberx_carried(x);
    if (__builtin_expect(_mm512_cmpge_epi64_mask((__m512i)x.at[DIGITS - 1], (__m512i)digitx_splat(top)), 0)) {
        const numberx less = numberx_carried(numberx_sub(x, MODULUS, 0));
        x = numberx_select(_mm512_movepi64_mask((__m512i)less.at[DIGITS - 1]), x, less);
    }
    QK_ASSERT(!_mm512_cmpgt_epu64_mask((__m512i)x.at[DIGITS - 1], (__m512i)digitx_splat(top)));
    return x;
}

/* Of carried numbers. */
QK_FUNCTION productx productx_of(numberx a, numberx b) {
    productx t = {{{0}}};
    FOR_DIGITS (i) {
        FOR_DIGITS (j) {
            t.at[i + j] = mad_low(t.at[i + j], a.at[i], b.at[j]);
            t.at[i + j + 1] = mad_high(t.at[i + j + 1], a.at[i], b.at[j]);
        }
    }
    return t;
}

/* Each product of two different digits is made once, and doubled. */
QK_FUNCTION productx productx_square(numberx a) {
    productx t = {{{0}}};
    FOR_DIGITS (i) {
        FOR_DIGITS (j) {
            if (i < j) {
                t.at[i + j] = mad_low(t.at[i + j], a.at[i], a.at[j]);
                t.at[i + j + 1] = mad_high(t.at[i + j + 1], a.at[i], a.at[j]);
            }
        }
    }
    FOR_DIGITS (i) {
        t.at[i + i] = mad_low(t.at[i + i] + t.at[i + i], a.at[i], a.at[i]);
        t.at[i + i + 1] = mad_high(t.at[i + i + 1] + t.at[i + i + 1], a.at[i], a.at[i]);
    }
    return t;
}

QK_FUNCTION productx productx_sub(productx a, productx b) {
    QK_UNROLL
    for (int j = 0; j < 2 * DIGITS; j++)
        a.at[j] -= b.at[j];
    return a;
}

/* Montgomery's reduction: t over 2^52 for each digit, plus less than p. It is not carried. */
QK_FUNCTION numberx productx_reduced(productx t) {
    const numberx p = MODULUS;
    FOR_DIGITS (i) {
        const digitx multiple = mad_low((digitx){0}, t.at[i], digitx_splat((i64)PRIME(modulus_inverse)()));
        /* That multiple of p rounds the lowest digit up, so its carry is known without it. */
        t.at[i + 1] += (t.at[i] + DIGIT_MASK) >> DIGIT_BITS;
        FOR_DIGITS (j) {
            if (j > 0)
                t.at[i + j] = mad_low(t.at[i + j], multiple, p.at[j]);
            t.at[i + j + 1] = mad_high(t.at[i + j + 1], multiple, p.at[j]);
        }
    }
    numberx x;
    FOR_DIGITS (j)
        x.at[j] = t.at[DIGITS + j];
    return x;
}
