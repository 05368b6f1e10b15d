/* The quadratic extension F[i] / (i^2 + 1) of a field of montgomery.h, with those of its functions that a
 * curve needs. A number is reduced, or loose, if both its parts are.
 *
 * Generic (kernels/generic.h) over QK_SUBFIELD, and QK_FIELD, the extension's name. */

QK_STATIC_ASSERT(SUBFIELD(MODULUS_MOD_4) == 3, "-1 must have no square root: p must be 3 modulo 4");

enum { FIELD(PRIME_BYTES) = SUBFIELD(PRIME_BYTES) };

typedef struct {
    QK_SUBFIELD re, im;
} QK_FIELD;

QK_FUNCTION QK_FIELD FIELD(of_parts)(QK_SUBFIELD re, QK_SUBFIELD im) {
    const QK_FIELD x = {re, im};
    return x;
}

QK_FUNCTION QK_FIELD FIELD(zero)(void) {
    return FIELD(of_parts)(SUBFIELD(zero)(), SUBFIELD(zero)());
}

QK_FUNCTION QK_FIELD FIELD(one)(void) {
    return FIELD(of_parts)(SUBFIELD(one)(), SUBFIELD(zero)());
}

QK_FUNCTION bool FIELD(equal)(QK_FIELD a, QK_FIELD b) {
    return SUBFIELD(equal)(a.re, b.re) && SUBFIELD(equal)(a.im, b.im);
}

QK_FUNCTION QK_FIELD FIELD(select)(limb condition, QK_FIELD a, QK_FIELD b) {
    return FIELD(of_parts)(SUBFIELD(select)(condition, a.re, b.re), SUBFIELD(select)(condition, a.im, b.im));
}

/* Functions that treat both parts alike. */
#define DEFINE_TEST(name)                                                                                    \
    QK_FUNCTION bool FIELD(name)(QK_FIELD x) {                                                               \
        return SUBFIELD(name)(x.re) && SUBFIELD(name)(x.im);                                                 \
    }
#define DEFINE_UNARY(name)                                                                                   \
    QK_FUNCTION QK_FIELD FIELD(name)(QK_FIELD x) {                                                           \
        return FIELD(of_parts)(SUBFIELD(name)(x.re), SUBFIELD(name)(x.im));                                  \
    }
#define DEFINE_BINARY(name)                                                                                  \
    QK_FUNCTION QK_FIELD FIELD(name)(QK_FIELD a, QK_FIELD b) {                                               \
        return FIELD(of_parts)(SUBFIELD(name)(a.re, b.re), SUBFIELD(name)(a.im, b.im));                      \
    }
DEFINE_TEST(is_zero)
DEFINE_TEST(is_reduced)
DEFINE_TEST(loose_is_zero)
DEFINE_UNARY(tighten)
DEFINE_UNARY(neg)
DEFINE_UNARY(loose_neg)
DEFINE_BINARY(add)
DEFINE_BINARY(sub)
DEFINE_BINARY(loose_add)
DEFINE_BINARY(loose_sub)

/* Four products with two reductions: as many multiplications as Karatsuba's three with three, and fewer
 * additions. */
QK_CALLED_FUNCTION QK_FIELD FIELD(loose_mul)(QK_FIELD a, QK_FIELD b) {
    return FIELD(of_parts)(SUBFIELD(loose_cross)(a.re, b.re, a.im, b.im),
                           SUBFIELD(loose_dot)(a.re, b.im, a.im, b.re));
}

/* (re + im)(re - im) + 2 re im i */
QK_CALLED_FUNCTION QK_FIELD FIELD(loose_square)(QK_FIELD x) {
    return FIELD(of_parts)(
        SUBFIELD(loose_mul)(SUBFIELD(loose_add)(x.re, x.im), SUBFIELD(loose_sub)(x.re, x.im)),
        SUBFIELD(loose_mul)(SUBFIELD(loose_add)(x.re, x.re), x.im));
}

QK_FUNCTION QK_FIELD FIELD(loose_cross)(QK_FIELD a, QK_FIELD b, QK_FIELD c, QK_FIELD d) {
    return FIELD(loose_sub)(FIELD(loose_mul)(a, b), FIELD(loose_mul)(c, d));
}

QK_FUNCTION QK_FIELD FIELD(mul)(QK_FIELD a, QK_FIELD b) {
    return FIELD(tighten)(FIELD(loose_mul)(a, b));
}

QK_FUNCTION QK_FIELD FIELD(scale)(QK_FIELD x, QK_SUBFIELD factor) {
    return FIELD(of_parts)(SUBFIELD(mul)(x.re, factor), SUBFIELD(mul)(x.im, factor));
}

QK_FUNCTION QK_FIELD FIELD(conjugate)(QK_FIELD x) {
    return FIELD(of_parts)(x.re, SUBFIELD(neg)(x.im));
}

/* The conjugate over the norm. */
QK_FUNCTION QK_FIELD FIELD(inverse)(QK_FIELD x) {
    return FIELD(conjugate)(FIELD(scale)(x, SUBFIELD(inverse)(SUBFIELD(loose_dot)(x.re, x.re, x.im, x.im))));
}

#undef DEFINE_TEST
#undef DEFINE_UNARY
#undef DEFINE_BINARY
#undef QK_FIELD
#undef QK_SUBFIELD
