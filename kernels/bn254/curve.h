/* The group G1 of BN254, y^2 = x^3 + 3. Its order is an odd prime, so no point has y = 0. */
#ifndef QK_BN254_CURVE_H
#define QK_BN254_CURVE_H

#include "kernels/field/bn254.h"

/* The coordinates are elements. At infinity both are 0. */
typedef struct {
    u256 x, y;
} g1_affine;

/* The point (x / zz, y / zzz), where zz^3 = zzz^2. The coordinates are loose. At infinity zz is exactly 0. */
typedef struct {
    u256 x, y, zz, zzz;
} g1_xyzz;

QK_FUNCTION g1_xyzz g1_infinity(void) {
    const g1_xyzz point = {u256_zero(), u256_zero(), u256_zero(), u256_zero()};
    return point;
}

QK_FUNCTION g1_xyzz g1_from_affine(g1_affine a) {
    const u256 z = u256_is_zero(a.y) ? u256_zero() : fq_one();
    const g1_xyzz point = {a.x, a.y, z, z};
    return point;
}

/* `inverse` is 1 / zzz, or 0 at infinity. */
QK_FUNCTION g1_affine g1_to_affine(g1_xyzz a, u256 inverse) {
    const g1_affine point = {fq_mul(a.x, fq_loose_square(fq_loose_mul(a.zz, inverse))), fq_mul(a.y, inverse)};
    return point;
}

QK_FUNCTION g1_affine g1_negate_if(u32 condition, g1_affine a) {
    a.y = u256_select(condition, fq_neg(a.y), a.y);
    return a;
}

QK_FUNCTION g1_xyzz g1_double(g1_xyzz a) {
    const u256 u = fq_loose_add(a.y, a.y), v = fq_loose_square(u), w = fq_loose_mul(u, v),
               s = fq_loose_mul(a.x, v), xx = fq_loose_square(a.x),
               m = fq_loose_add(fq_loose_add(xx, xx), xx);
    a.x = fq_loose_sub(fq_loose_sub(fq_loose_square(m), s), s);
    a.y = fq_loose_cross(m, fq_loose_sub(s, a.x), w, a.y);
    a.zz = fq_loose_mul(a.zz, v);
    a.zzz = fq_loose_mul(a.zzz, w);
    return a;
}

/* The sum of two finite points over one denominator: a, and the one whose x and y are larger by dx and dy. */
QK_FUNCTION g1_xyzz g1_add_differences(g1_xyzz a, u256 dx, u256 dy) {
    if (fq_loose_is_zero(dx))
        return fq_loose_is_zero(dy) ? g1_double(a) : g1_infinity();
    const u256 square = fq_loose_square(dx), cube = fq_loose_mul(dx, square), q = fq_loose_mul(a.x, square);
    a.zz = fq_loose_mul(a.zz, square);
    a.zzz = fq_loose_mul(a.zzz, cube);
    a.x = fq_loose_sub(fq_loose_sub(fq_loose_sub(fq_loose_square(dy), cube), q), q);
    a.y = fq_loose_cross(dy, fq_loose_sub(q, a.x), a.y, cube);
    return a;
}

/* Eight products and two squares, with nine reductions. */
QK_FUNCTION g1_xyzz g1_add_affine(g1_xyzz a, g1_affine b) {
    if (u256_is_zero(b.y))
        return a;
    if (u256_is_zero(a.zz))
        return g1_from_affine(b);
    return g1_add_differences(a, fq_loose_sub(fq_loose_mul(b.x, a.zz), a.x),
                              fq_loose_sub(fq_loose_mul(b.y, a.zzz), a.y));
}

/* Four products more. */
QK_FUNCTION g1_xyzz g1_add(g1_xyzz a, g1_xyzz b) {
    if (u256_is_zero(b.zz))
        return a;
    if (u256_is_zero(a.zz))
        return b;
    const g1_xyzz common = {fq_loose_mul(a.x, b.zz), fq_loose_mul(a.y, b.zzz), fq_loose_mul(a.zz, b.zz),
                            fq_loose_mul(a.zzz, b.zzz)};
    return g1_add_differences(common, fq_loose_sub(fq_loose_mul(b.x, a.zz), common.x),
                              fq_loose_sub(fq_loose_mul(b.y, a.zzz), common.y));
}

#endif
