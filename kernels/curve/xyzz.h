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

/* A call keeps the additions' code short. */
QK_CALLED_FUNCTION XYZZ CURVE(double_seldom)(XYZZ a) {
    return CURVE(double)(a);
}

/* Two finite points over one denominator: `from`, and the one whose x and y are larger by dx and dy. */
typedef struct {
    XYZZ from;
    QK_FIELD dx, dy;
} CURVE(chord);

#define QK_PRODUCTS FIELD(loose)
#include "kernels/curve/chord.h"

QK_FUNCTION XYZZ CURVE(add_any_ends)(CURVE(chord) chord) {
    if (FIELD(loose_is_zero)(chord.dx))
        return FIELD(loose_is_zero)(chord.dy) ? CURVE(double_seldom)(chord.from) : CURVE(infinity)();
    return FIELD(loose_add_ends)(chord);
}

QK_FUNCTION XYZZ CURVE(add_affine)(XYZZ a, AFFINE b) {
    if (FIELD(is_zero)(b.y))
        return a;
    if (FIELD(is_zero)(a.zz))
        return CURVE(from_affine)(b);
    return CURVE(add_any_ends)(FIELD(loose_chord_to_affine)(a, b));
}

QK_FUNCTION XYZZ CURVE(add)(XYZZ a, XYZZ b) {
    if (FIELD(is_zero)(b.zz))
        return a;
    if (FIELD(is_zero)(a.zz))
        return b;
    return CURVE(add_any_ends)(FIELD(loose_chord_to)(a, b));
}

#undef AFFINE
#undef XYZZ
#undef QK_CURVE
#undef QK_FIELD
