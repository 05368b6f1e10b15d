/* Montgomery products that are reduced on tensor cores, which takes nearly half of their work from the
 * multiplier. Only where QK_TENSOR_PRODUCTS is 1.
 *
 *   tensor_prepare()                          once, by the whole group, which has TENSOR_SHARED_BYTES
 *   tensor_mul, tensor_square, tensor_cross   as the field's loose_ functions, by a whole warp at once
 *
 * The reduction is linear in a product's low half. Cut into digits d_k of 16 bits, that half over R is the
 * sum of d_k (2^16k / R mod p). With those constants cut into limbs, a warp's 32 sums are one product of
 * matrices, whose entries stay below 2^53 and so are exact in doubles. The constants are subnormal, so the
 * results' bits are those of plain integers. They are also 2^32 times too large: one ordinary step of
 * Montgomery's then removes the 21 bits that the sum has grown.
 *
 * Generic (kernels/generic.h) over QK_FIELD, of montgomery.h or of quadratic.h with its QK_SUBFIELD, and the
 * prime's QK_BITS. Once in a module. */
#include "kernels/group/matrix.h"

#ifdef QK_SUBFIELD
#define PRIME SUBFIELD
#else
#define PRIME FIELD
#endif

QK_STATIC_ASSERT(PRIME(LOOSE) == 2 && QK_BITS <= 512, "the bounds need 5p < R, and at most 32 digits");

enum { STEPS = TENSOR_STEPS(sizeof(QK_INT)), TILES = TENSOR_TILES(sizeof(QK_INT)) };

/* Lays out the constants as the parts b of kernels/group/matrix.h. In each step, lane 4 g + t has the digits
 * 2 t and 2 t + 1. */
QK_FUNCTION void tensor_prepare(void) {
    const u32 digit = threadIdx.x;
    if (digit < 8 * STEPS) {
        QK_INT weight;
        QK_UNROLL
        for (u32 j = 0; j < INT(LIMBS); j++)
            weight.at[j] = j == digit / 2 ? 1U << digit % 2 * 16 : 0;
        const QK_INT constant = PRIME(mul)(INT(small)(1ULL << 32), weight);
        QK_UNROLL
        for (u32 j = 0; j < 8 * TILES; j++)
            QK_SHARED(u64)
        [(digit / 8 * TILES + j / 8) * 64 + j % 8 * 8 + digit % 8] = j < INT(LIMBS) ? constant.at[j] : 0;
    }
    QK_BARRIER();
}

/* Each lane gives the address of four words. Lane 4 g + t gets word t of the lanes g, g + 8, g + 16 and
 * g + 24. */
QK_FUNCTION qk_words4 deal_words(const uint4 *own) {
    qk_words4 words;
    __asm__ volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                     : "=r"(words.at[0]), "=r"(words.at[1]), "=r"(words.at[2]), "=r"(words.at[3])
                     : "r"((u32)__cvta_generic_to_shared(own))
                     : "memory");
    return words;
}

/* A word's two digits. Written so, each takes one instruction. */
QK_FUNCTION qk_doubles2 digits_of(u32 word) {
    qk_doubles2 digits;
    __asm__("{.reg .u16 low, high; mov.b32 {low, high}, %2; cvt.rn.f64.u16 %0, low; cvt.rn.f64.u16 %1, high;}"
            : "=d"(digits.at[0]), "=d"(digits.at[1])
            : "r"(word));
    return digits;
}

/* Multiplies the low halves of a warp's products by the constants. Gives where the lane's first two columns
 * are; each next two follow TENSOR_PAIR_QUADS later. */
QK_FUNCTION const uint4 *multiply_low_halves(INT(wide) t) {
    const u32 lane = threadIdx.x % 32;
    uint4 *halves = QK_SHARED(uint4) + TENSOR_MATRIX_QUADS(sizeof(QK_INT)) +
                    threadIdx.x / 32 * TENSOR_WARP_QUADS((u32)sizeof(QK_INT)),
          *pairs = halves + 32 * STEPS;
    QK_UNROLL
    for (u32 step = 0; step < STEPS; step++)
        halves[32 * step + lane] =
            make_uint4(t.at[4 * step], t.at[4 * step + 1], t.at[4 * step + 2], t.at[4 * step + 3]);
    __syncwarp();
    qk_doubles4 sums[TILES][2] = {}; /* for the first 16 lanes' numbers, and the others' */
    QK_UNROLL
    for (u32 step = 0; step < STEPS; step++) {
        const qk_words4 words = deal_words(halves + 32 * step + lane);
        QK_UNROLL
        for (u32 k = 0; k < 2 * TILES; k++) {
            const qk_doubles2 upper = digits_of(words.at[k % 2 * 2]),
                              lower = digits_of(words.at[k % 2 * 2 + 1]);
            const double2 constants = QK_SHARED(double2)[32 * (step * TILES + k / 2) + lane];
            sums[k / 2][k % 2] =
                qk_doubles_instruction(qk_doubles4_of(upper.at[0], lower.at[0], upper.at[1], lower.at[1]),
                                       qk_doubles2_of(constants.x, constants.y), sums[k / 2][k % 2]);
        }
    }
    QK_UNROLL
    for (u32 k = 0; k < 4 * TILES; k++) {
        const double *pair = sums[k / 4][k / 2 % 2].at + k % 2 * 2;
        ((double2 *)pairs)[(k / 4 * 4 + lane % 4) * TENSOR_PAIR_QUADS + k % 4 * 8 + lane / 4] =
            make_double2(pair[0], pair[1]);
    }
    __syncwarp();
    return pairs + lane;
}

/* t / R modulo p, which exceeds the high half of t by less than p + p / 2^11. That half may be negative, in
 * two's complement, and the result then too. */
QK_FUNCTION QK_INT tensor_reduce(INT(wide) t) {
    const uint4 *pairs = multiply_low_halves(t);
    QK_INT even, odd, high;
    QK_UNROLL
    for (u32 j = 0; j < INT(LIMBS); j += 2) {
        const uint4 pair = pairs[j / 2 * TENSOR_PAIR_QUADS];
        even.at[j] = pair.x, even.at[j + 1] = pair.y, odd.at[j] = pair.z, odd.at[j + 1] = pair.w;
    }
    limb_carry carry = 0;
    INT(mad_row)(&even, &odd, PRIME(modulus)(), even.at[0] * (limb)PRIME(modulus_inverse)(), &carry);
    QK_UNROLL
    for (u32 j = 0; j < INT(LIMBS); j++) {
        even.at[j] = j + 1 < INT(LIMBS) ? even.at[j + 1] : 0;
        high.at[j] = t.at[INT(LIMBS) + j];
    }
    return INT(add)(INT(add)(even, odd), high);
}

#ifndef QK_SUBFIELD

#ifdef QK_CALLED_PRODUCTS
#define TENSOR_PRODUCT QK_CALLED_FUNCTION
#else
#define TENSOR_PRODUCT QK_FUNCTION
#endif

TENSOR_PRODUCT QK_FIELD tensor_mul(QK_FIELD a, QK_FIELD b) {
    return tensor_reduce(INT(wide_product)(a, b));
}

TENSOR_PRODUCT QK_FIELD tensor_square(QK_FIELD x) {
    return tensor_reduce(INT(wide_square)(x));
}

QK_FUNCTION QK_FIELD tensor_cross(QK_FIELD a, QK_FIELD b, QK_FIELD c, QK_FIELD d) {
    limb borrow;
    return FIELD(loosen)(
        tensor_reduce(INT(wide_sum)(2, a, b, INT(sub)(FIELD(loose_bound)(), c, &borrow), d)));
}

#else

/* Karatsuba's three products, with two reductions; the last product runs beside the first of those. Inlined,
 * a point's addition would outgrow the instruction cache. */
QK_CALLED_FUNCTION QK_FIELD tensor_mul(QK_FIELD a, QK_FIELD b) {
    const INT(wide) reals = INT(wide_product)(a.re, b.re), imaginaries = INT(wide_product)(a.im, b.im);
    const QK_INT x = PRIME(lazy_add)(a.re, a.im), y = PRIME(lazy_add)(b.re, b.im),
                 re = tensor_reduce(INT(wide_sub)(reals, imaginaries)),
                 im = tensor_reduce(
                     INT(wide_sub)(INT(wide_sub)(INT(wide_sum)(1, x, y, x, y), reals), imaginaries));
    const bool is_negative = re.at[INT(LIMBS) - 1] >> 31;
    return FIELD(of_parts)(is_negative ? INT(add)(re, PRIME(modulus)()) : re, PRIME(loosen)(im));
}

QK_CALLED_FUNCTION QK_FIELD tensor_square(QK_FIELD x) {
    const INT(wide) re = INT(wide_product)(PRIME(loose_add)(x.re, x.im), PRIME(loose_sub)(x.re, x.im));
    return FIELD(of_parts)(tensor_reduce(re),
                           tensor_reduce(INT(wide_product)(PRIME(loose_add)(x.re, x.re), x.im)));
}

QK_FUNCTION QK_FIELD tensor_cross(QK_FIELD a, QK_FIELD b, QK_FIELD c, QK_FIELD d) {
    return FIELD(loose_sub)(tensor_mul(a, b), tensor_mul(c, d));
}

#endif

#undef PRIME
