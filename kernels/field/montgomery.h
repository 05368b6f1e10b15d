/* A prime field in Montgomery form: the integer xR mod p stands for x, with R = 2^QK_BITS. A number is
 *
 *   reduced   below p; "an element" means this
 *   loose     below 2p where 5p < R, which saves a subtraction after each product; otherwise reduced
 *   lazy      below twice that bound: a sum or difference of loose numbers that has not been reduced yet
 *
 * So a formula that keeps to these three words is right for any p below R / 2.
 *
 * Generic (kernels/generic.h) over these. Long numbers are lists of 64-bit words, the highest first.
 *
 *   QK_FIELD                          the name of the type, such as fr
 *   QK_BITS                           an instance of bigint.h, which is included before
 *   QK_MODULUS_TOP, QK_MODULUS_REST   the highest word of p, and the others
 *   QK_MODULUS_INVERSE                -1/p mod 2^64
 *   QK_RADIX, QK_RADIX_SQUARED        R mod p, and R^2 mod p */

typedef QK_INT QK_FIELD;

QK_STATIC_ASSERT(QK_MODULUS_TOP >> 63 == 0, "the sum of two elements must fit: p must be below R / 2");
QK_STATIC_ASSERT(QK_MODULUS_TOP >> 48 != 0, "reduce() subtracts one multiple at a time: p must be near R");

enum {
    FIELD(PRIME_BYTES) = QK_BITS / 8,
    FIELD(HEADROOM) = 0xFFFFFFFFFFFFFFFF / (QK_MODULUS_TOP + 1), /* so many times p is below R */
    FIELD(MODULUS_MOD_4) = (0 - QK_MODULUS_INVERSE) & 3,
    FIELD(LOOSE) = FIELD(HEADROOM) >= 5 ? 2 : 1, /* loose numbers are below so many times p */
};

QK_FUNCTION QK_INT FIELD(modulus)(void) {
    const u64 words[QK_BITS / 64] = {QK_MODULUS_TOP, QK_MODULUS_REST};
    return INT(of_words)(words);
}

QK_FUNCTION u64 FIELD(modulus_inverse)(void) {
    return QK_MODULUS_INVERSE;
}

QK_FUNCTION QK_INT FIELD(loose_bound)(void) {
    const QK_INT p = FIELD(modulus)();
    QK_INT twice;
    QK_UNROLL
    for (int i = 0; i < INT(LIMBS); i++)
        twice.at[i] = p.at[i] << 1 | (i > 0 ? p.at[i - 1] >> (QK_LIMB_BITS - 1) : 0);
    return FIELD(LOOSE) == 2 ? twice : p;
}

QK_FUNCTION QK_FIELD FIELD(zero)(void) {
    return INT(zero)();
}

QK_FUNCTION QK_FIELD FIELD(one)(void) {
    const u64 words[QK_BITS / 64] = {QK_RADIX};
    return INT(of_words)(words);
}

QK_FUNCTION bool FIELD(is_reduced)(QK_INT x) {
    return INT(less)(x, FIELD(modulus)());
}

QK_FUNCTION bool FIELD(is_loose)(QK_INT x) {
    return INT(less)(x, FIELD(loose_bound)());
}

/* Whether the limbs are equal, which for elements is equality in the field. */
QK_FUNCTION bool FIELD(equal)(QK_FIELD a, QK_FIELD b) {
    return INT(equal)(a, b);
}

QK_FUNCTION bool FIELD(is_zero)(QK_FIELD x) {
    return INT(is_zero)(x);
}

QK_FUNCTION QK_FIELD FIELD(select)(limb condition, QK_FIELD a, QK_FIELD b) {
    return INT(select)(condition, a, b);
}

/* A loose number as an element. */
QK_FUNCTION QK_FIELD FIELD(tighten)(QK_FIELD x) {
    QK_ASSERT(FIELD(is_loose)(x));
    return FIELD(LOOSE) == 2 ? INT(reduce_once)(x, FIELD(modulus)()) : x;
}

/* A lazy number as a loose one. */
QK_FUNCTION QK_FIELD FIELD(loosen)(QK_FIELD x) {
    x = INT(reduce_once)(x, FIELD(loose_bound)());
    QK_ASSERT(FIELD(is_loose)(x));
    return x;
}

/* x mod p, for any x. */
QK_FUNCTION QK_FIELD FIELD(reduce)(QK_INT x) {
    QK_NO_UNROLL
    for (int i = 0; i < FIELD(HEADROOM) / FIELD(LOOSE) + 1; i++)
        x = INT(reduce_once)(x, FIELD(loose_bound)());
    return FIELD(tighten)(x);
}

QK_FUNCTION QK_FIELD FIELD(add)(QK_FIELD a, QK_FIELD b) {
    QK_ASSERT(FIELD(is_reduced)(a) && FIELD(is_reduced)(b));
    return INT(reduce_once)(INT(add)(a, b), FIELD(modulus)());
}

QK_FUNCTION QK_FIELD FIELD(sub)(QK_FIELD a, QK_FIELD b) {
    QK_ASSERT(FIELD(is_reduced)(a) && FIELD(is_reduced)(b));
    return INT(sub_modulo)(a, b, FIELD(modulus)());
}

QK_FUNCTION QK_FIELD FIELD(neg)(QK_FIELD x) {
    return FIELD(sub)(INT(zero)(), x);
}

/* These two take loose numbers and give a lazy one. */

QK_FUNCTION QK_FIELD FIELD(lazy_add)(QK_FIELD a, QK_FIELD b) {
    QK_ASSERT(FIELD(is_loose)(a) && FIELD(is_loose)(b));
    return INT(add)(a, b);
}

QK_FUNCTION QK_FIELD FIELD(lazy_sub)(QK_FIELD a, QK_FIELD b) {
    QK_ASSERT(FIELD(is_loose)(a) && FIELD(is_loose)(b));
    limb borrow;
    return INT(sub)(INT(add)(a, FIELD(loose_bound)()), b, &borrow);
}

/* The functions named loose_ take and give loose numbers. */

QK_FUNCTION QK_FIELD FIELD(loose_add)(QK_FIELD a, QK_FIELD b) {
    return FIELD(loosen)(FIELD(lazy_add)(a, b));
}

QK_FUNCTION QK_FIELD FIELD(loose_sub)(QK_FIELD a, QK_FIELD b) {
    QK_ASSERT(FIELD(is_loose)(a) && FIELD(is_loose)(b));
    return INT(sub_modulo)(a, b, FIELD(loose_bound)());
}

/* Of an element. It is quicker than neg. */
QK_FUNCTION QK_FIELD FIELD(loose_neg)(QK_FIELD x) {
    limb borrow;
    return FIELD(LOOSE) == 2 ? INT(sub)(FIELD(modulus)(), x, &borrow) : FIELD(neg)(x);
}

QK_FUNCTION bool FIELD(loose_is_zero)(QK_FIELD x) {
    const QK_INT p = FIELD(modulus)();
    return (x.at[0] == 0 || x.at[0] == p.at[0]) && INT(is_zero)(FIELD(tighten)(x));
}

/* A Montgomery product, which is below 2p, as a loose number. */
QK_FUNCTION QK_FIELD FIELD(loose_of_product)(QK_INT product) {
    QK_ASSERT(FIELD(LOOSE) == 1 || FIELD(is_loose)(product));
    return FIELD(LOOSE) == 2 ? product : FIELD(loosen)(product);
}

/* Products are calls in a module that first defines QK_CALLED_PRODUCTS, which makes it much smaller and
 * quicker to compile. So are a CPU's wider ones, to which a call adds next to nothing. */
#if defined(QK_CALLED_PRODUCTS) || (defined(QK_CPU) && QK_BITS > 256)
#define PRODUCT QK_CALLED_FUNCTION
#else
#define PRODUCT QK_FUNCTION
#endif

/* b may be lazy if a is reduced, and any integer if a is below p - p / 2^30. */
PRODUCT QK_FIELD FIELD(loose_mul)(QK_FIELD a, QK_FIELD b) {
    QK_ASSERT(FIELD(is_loose)(a));
    return FIELD(loose_of_product)(INT(montgomery)(a, b, FIELD(modulus)(), (limb)QK_MODULUS_INVERSE));
}

PRODUCT QK_FIELD FIELD(loose_square)(QK_FIELD x) {
    QK_ASSERT(FIELD(is_loose)(x));
    return FIELD(loose_of_product)(INT(montgomery_square)(x, FIELD(modulus)(), (limb)QK_MODULUS_INVERSE));
}

/* ab + cd, with one reduction where there is room. c may also equal the loose bound. */
PRODUCT QK_FIELD FIELD(loose_dot)(QK_FIELD a, QK_FIELD b, QK_FIELD c, QK_FIELD d) {
    QK_ASSERT(FIELD(is_loose)(a) && FIELD(is_loose)(b) && FIELD(is_loose)(d));
    QK_ASSERT(!INT(less)(FIELD(loose_bound)(), c));
    if (FIELD(LOOSE) == 1)
        return FIELD(add)(FIELD(loose_mul)(a, b), FIELD(loose_mul)(d, c));
    return FIELD(loosen)(INT(montgomery_sum)(a, b, c, d, FIELD(modulus)(), (limb)QK_MODULUS_INVERSE));
}

/* ab - cd, likewise. */
QK_FUNCTION QK_FIELD FIELD(loose_cross)(QK_FIELD a, QK_FIELD b, QK_FIELD c, QK_FIELD d) {
    limb borrow;
    return FIELD(loose_dot)(a, b, INT(sub)(FIELD(loose_bound)(), c, &borrow), d);
}

/* As loose_mul, but reduced. */
QK_FUNCTION QK_FIELD FIELD(mul)(QK_FIELD a, QK_FIELD b) {
    return FIELD(tighten)(FIELD(loose_mul)(a, b));
}

/* The element for any integer. */
QK_FUNCTION QK_FIELD FIELD(from_integer)(QK_INT integer) {
    const u64 words[QK_BITS / 64] = {QK_RADIX_SQUARED};
    return FIELD(mul)(INT(of_words)(words), integer);
}

/* The integer below p that x stands for, whatever x is. */
QK_FUNCTION QK_INT FIELD(to_integer)(QK_FIELD x) {
    return FIELD(mul)(INT(small)(1), x);
}

/* A loose number's power, reduced. */
QK_FUNCTION QK_FIELD FIELD(pow)(QK_FIELD x, QK_INT exponent) {
    QK_FIELD power = FIELD(one)();
    QK_NO_UNROLL
    for (; !INT(is_zero)(exponent); exponent = INT(shift_down)(exponent, 1)) {
        if (exponent.at[0] & 1)
            power = FIELD(loose_mul)(power, x);
        x = FIELD(loose_square)(x);
    }
    return FIELD(tighten)(power);
}

#include "kernels/field/inverse.h"

#undef PRODUCT
#undef QK_FIELD
#undef QK_BITS
#undef QK_MODULUS_TOP
#undef QK_MODULUS_REST
#undef QK_MODULUS_INVERSE
#undef QK_RADIX
#undef QK_RADIX_SQUARED
