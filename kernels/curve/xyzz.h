/* Points of a curve y^2 = x^3 + b whose order is odd, so that no point has y = 0. The formulas are
 * Sutherland's for XYZZ coordinates, named as in Bernstein and Lange's Explicit-Formulas Database. None of
 * them uses b.
 *
 * Generic (kernels/generic.h) over QK_CURVE, the prefix of its types and functions, and QK_FIELD, that of the
 * coordinates: an instance of montgomery.h or quadratic.h. */

#define AFFINE CURVE(affine)
#define XYZZ CURVE(xyzz)

/* The coordinates are elements. At infinity both are 0. */
typedef struct {
    QK_FIELD x, y;
} AFFINE;

/* The point (x / zz, y / zzz), where zz^3 = zzz^2. The coordinates are loose. At infinity zz is exactly 0. */
typedef struct {
    QK_FIELD x, y, zz, zzz;
} XYZZ;

QK_FUNCTION XYZZ CURVE(infinity)(void) {
    const XYZZ point = {FIELD(zero)(), FIELD(zero)(), FIELD(zero)(), FIELD(zero)()};
    return point;
}

QK_FUNCTION XYZZ CURVE(from_affine)(AFFINE a) {
    const QK_FIELD z = FIELD(is_zero)(a.y) ? FIELD(zero)() : FIELD(one)();
    const XYZZ point = {a.x, a.y, z, z};
    return point;
}

/* `inverse` is 1 / zzz, or 0 at infinity. */
QK_FUNCTION AFFINE CURVE(to_affine)(XYZZ a, QK_FIELD inverse) {
    const AFFINE point = {FIELD(mul)(a.x, FIELD(loose_square)(FIELD(loose_mul)(a.zz, inverse))),
                          FIELD(mul)(a.y, inverse)};
    return point;
}

QK_FUNCTION AFFINE CURVE(negate_if)(u32 condition, AFFINE a) {
    a.y = FIELD(select)(condition, FIELD(neg)(a.y), a.y);
    return a;
}

/* dbl-2008-s-1 */
QK_FUNCTION XYZZ CURVE(double)(XYZZ a) {
    const QK_FIELD u = FIELD(loose_add)(a.y, a.y), v = FIELD(loose_square)(u), w = FIELD(loose_mul)(u, v),
                   s = FIELD(loose_mul)(a.x, v), xx = FIELD(loose_square)(a.x),
                   m = FIELD(loose_add)(FIELD(loose_add)(xx, xx), xx);
    a.x = FIELD(loose_sub)(FIELD(loose_sub)(FIELD(loose_square)(m), s), s);
    a.y = FIELD(loose_cross)(m, FIELD(loose_sub)(s, a.x), w, a.y);
    a.zz = FIELD(loose_mul)(a.zz, v);
    a.zzz = FIELD(loose_mul)(a.zzz, w);
    return a;
}

/* What the two additions below share: the sum of two finite points over one denominator, a and the one
 * whose x and y are larger by dx and dy. */
QK_FUNCTION XYZZ CURVE(add_differences)(XYZZ a, QK_FIELD dx, QK_FIELD dy) {
    if (FIELD(loose_is_zero)(dx))
        return FIELD(loose_is_zero)(dy) ? CURVE(double)(a) : CURVE(infinity)();
    const QK_FIELD square = FIELD(loose_square)(dx), cube = FIELD(loose_mul)(dx, square),
                   q = FIELD(loose_mul)(a.x, square);
    a.zz = FIELD(loose_mul)(a.zz, square);
    a.zzz = FIELD(loose_mul)(a.zzz, cube);
    a.x = FIELD(loose_sub)(FIELD(loose_sub)(FIELD(loose_sub)(FIELD(loose_square)(dy), cube), q), q);
    a.y = FIELD(loose_cross)(dy, FIELD(loose_sub)(q, a.x), a.y, cube);
    return a;
}

/* madd-2008-s: eight products and two squares. */
QK_FUNCTION XYZZ CURVE(add_affine)(XYZZ a, AFFINE b) {
    if (FIELD(is_zero)(b.y))
        return a;
    if (FIELD(is_zero)(a.zz))
        return CURVE(from_affine)(b);
    return CURVE(add_differences)(a, FIELD(loose_sub)(FIELD(loose_mul)(b.x, a.zz), a.x),
                                  FIELD(loose_sub)(FIELD(loose_mul)(b.y, a.zzz), a.y));
}

/* add-2008-s: twelve products and two squares. */
QK_FUNCTION XYZZ CURVE(add)(XYZZ a, XYZZ b) {
    if (FIELD(is_zero)(b.zz))
        return a;
    if (FIELD(is_zero)(a.zz))
        return b;
    const XYZZ common = {FIELD(loose_mul)(a.x, b.zz), FIELD(loose_mul)(a.y, b.zzz),
                         FIELD(loose_mul)(a.zz, b.zz), FIELD(loose_mul)(a.zzz, b.zzz)};
    return CURVE(add_differences)(common, FIELD(loose_sub)(FIELD(loose_mul)(b.x, a.zz), common.x),
                                  FIELD(loose_sub)(FIELD(loose_mul)(b.y, a.zzz), common.y));
}

#undef AFFINE
#undef XYZZ
#undef QK_CURVE
#undef QK_FIELD
