/* The part of xyzz.h that adds two finite points whose x differ. It has no branch; if the x are equal, the
 * sum's zz is 0 in the field.
 *
 * Generic (kernels/generic.h) over QK_CURVE, QK_FIELD and QK_PRODUCTS: the prefix of these functions, and of
 * the field's mul, square and cross of loose numbers, such as fq_loose. */

/* madd-2008-s starts so. With the rest it has eight products and two squares. */
QK_FUNCTION CURVE(chord) PRODUCTS(chord_to_affine)(CURVE(xyzz) a, CURVE(affine) b) {
    const CURVE(chord) chord = {a, FIELD(loose_sub)(PRODUCTS(mul)(b.x, a.zz), a.x),
                                FIELD(loose_sub)(PRODUCTS(mul)(b.y, a.zzz), a.y)};
    return chord;
}

/* add-2008-s starts so, and has four products more. */
QK_FUNCTION CURVE(chord) PRODUCTS(chord_to)(CURVE(xyzz) a, CURVE(xyzz) b) {
    CURVE(chord) chord;
    chord.from.x = PRODUCTS(mul)(a.x, b.zz);
    chord.dx = FIELD(loose_sub)(PRODUCTS(mul)(b.x, a.zz), chord.from.x);
    chord.from.zz = PRODUCTS(mul)(a.zz, b.zz);
    chord.from.y = PRODUCTS(mul)(a.y, b.zzz);
    chord.dy = FIELD(loose_sub)(PRODUCTS(mul)(b.y, a.zzz), chord.from.y);
    chord.from.zzz = PRODUCTS(mul)(a.zzz, b.zzz);
    return chord;
}

/* The sum of a chord's two ends. */
QK_FUNCTION CURVE(xyzz) PRODUCTS(add_ends)(CURVE(chord) chord) {
    CURVE(xyzz) a = chord.from;
    const QK_FIELD square = PRODUCTS(square)(chord.dx);
    a.zz = PRODUCTS(mul)(a.zz, square);
    const QK_FIELD q = PRODUCTS(mul)(a.x, square), cube = PRODUCTS(mul)(chord.dx, square);
    a.zzz = PRODUCTS(mul)(a.zzz, cube);
    a.x = FIELD(loose_sub)(FIELD(loose_sub)(FIELD(loose_sub)(PRODUCTS(square)(chord.dy), cube), q), q);
    a.y = PRODUCTS(cross)(chord.dy, FIELD(loose_sub)(q, a.x), a.y, cube);
    return a;
}

#undef QK_PRODUCTS
