/* Affine additions in batches that share one inversion: six products each, where XYZZ takes ten or fourteen.
 * A CPU keeps a batch of thousands in its cache. A GPU would wait on memory instead. */
#ifndef QK_BN254_BATCH_H
#define QK_BN254_BATCH_H

#include "kernels/bn254/curve.h"

/* *to += *from, or -= if `negative`. The additions of a batch write different points, and none reads a point
 * that another writes. */
typedef struct {
    u256 before; /* the product of the earlier denominators */
    g1_affine *to;
    const g1_affine *from;
    u64 negative;
} g1_addition;

/* The slope of the line through two points that are finite and not opposite, as a fraction. */
QK_FUNCTION u256 slope_denominator(const g1_addition *addition) {
    const u256 dx = fq_sub(addition->from->x, addition->to->x);
    return u256_is_zero(dx) ? fq_add(addition->to->y, addition->to->y) : dx;
}

static __attribute__((noinline, unused)) u256 tangent_numerator(u256 x) {
    const u256 square = fq_mul(x, x);
    return fq_add(fq_add(square, square), square);
}

/* Does an addition that has no slope, and says whether it was one. */
QK_FUNCTION bool add_without_slope(const g1_addition *addition) {
    const g1_affine *from = addition->from;
    g1_affine *to = addition->to;
    if (u256_is_zero(from->y))
        return true;
    if (u256_is_zero(to->y))
        *to = g1_negate_if((u32)addition->negative, *from);
    else if (u256_equal(to->x, from->x) && u256_equal(to->y, from->y) == (addition->negative != 0))
        *to = (g1_affine){u256_zero(), u256_zero()};
    else
        return false;
    return true;
}

static __attribute__((noinline, unused)) void g1_add_batch(g1_addition *batch, u32 count) {
    enum { AHEAD = 12 };
    u256 product = fq_one();
    u32 kept = 0;
    for (u32 k = 0; k < count; k++) {
        if (k + AHEAD < count) {
            __builtin_prefetch(batch[k + AHEAD].from);
            __builtin_prefetch(batch[k + AHEAD].to);
        }
        if (add_without_slope(batch + k))
            continue;
        const u256 denominator = slope_denominator(batch + k);
        batch[kept++] = (g1_addition){product, batch[k].to, batch[k].from, batch[k].negative};
        product = fq_loose_mul(product, denominator);
    }
    u256 inverse = kept ? fq_inverse(product) : product;
    for (const g1_addition *addition = batch + kept; addition-- > batch;) {
        const g1_affine *from = addition->from;
        g1_affine *to = addition->to;
        const u256 reciprocal = fq_loose_mul(inverse, addition->before);
        inverse = fq_loose_mul(inverse, slope_denominator(addition));
        limb borrow;
        const u256 y = u256_select(addition->negative, u256_sub(fq_modulus(), from->y, &borrow), from->y);
        const u256 slope = fq_loose_mul(reciprocal, u256_equal(to->x, from->x) ? tangent_numerator(to->x)
                                                                               : fq_sub(y, to->y));
        const u256 x = fq_sub(fq_sub(fq_tighten(fq_loose_square(slope)), to->x), from->x);
        to->y = fq_sub(fq_mul(slope, fq_sub(to->x, x)), to->y);
        to->x = x;
    }
}

#endif
