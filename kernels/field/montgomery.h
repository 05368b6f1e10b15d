/* A prime field in Montgomery form: the u256 xR mod p stands for x, with R = 2^256. An element is reduced:
 * below p. A loose element is below 2p; long formulas use those, and save a subtraction after each product.
 * p is between R / 8 and R / 5.
 *
 * This header is generic. Define these, which it undefines, and include it once for each field:
 *
 *   QK_FIELD(name)      the field's name for a function, such as fr_##name
 *   QK_FIELD_MODULUS    p, as a u256
 *   QK_FIELD_ONE        R mod p
 *   QK_FIELD_RADIX      R^2 mod p
 *   QK_FIELD_INVERSE    -1/p mod 2^64 */
#include "kernels/field/u256_product.h"

QK_FUNCTION u256 QK_FIELD(modulus)(void) {
    return QK_FIELD_MODULUS;
}

QK_FUNCTION u256 QK_FIELD(twice_modulus)(void) {
    const u256 p = QK_FIELD_MODULUS;
    u256 twice;
    QK_UNROLL
    for (int i = 0; i < U256_LIMBS; i++)
        twice.at[i] = p.at[i] << 1 | (i > 0 ? p.at[i - 1] >> (QK_LIMB_BITS - 1) : 0);
    return twice;
}

QK_FUNCTION u256 QK_FIELD(one)(void) {
    return QK_FIELD_ONE;
}

/* A loose element as an element. */
QK_FUNCTION u256 QK_FIELD(tighten)(u256 x) {
    return u256_reduce_once(x, QK_FIELD_MODULUS);
}

/* A number below 4p as a loose element. */
QK_FUNCTION u256 QK_FIELD(loosen)(u256 x) {
    return u256_reduce_once(x, QK_FIELD(twice_modulus)());
}

/* x mod p, for any x. */
QK_FUNCTION u256 QK_FIELD(reduce)(u256 x) {
    QK_NO_UNROLL
    for (int i = 0; i < 3; i++)
        x = QK_FIELD(loosen)(x);
    return QK_FIELD(tighten)(x);
}

QK_FUNCTION u256 QK_FIELD(add)(u256 a, u256 b) {
    return QK_FIELD(tighten)(u256_add(a, b));
}

QK_FUNCTION u256 QK_FIELD(sub)(u256 a, u256 b) {
    return u256_sub_modulo(a, b, QK_FIELD_MODULUS);
}

QK_FUNCTION u256 QK_FIELD(neg)(u256 x) {
    return QK_FIELD(sub)(u256_zero(), x);
}

QK_FUNCTION u256 QK_FIELD(loose_add)(u256 a, u256 b) {
    return QK_FIELD(loosen)(u256_add(a, b));
}

QK_FUNCTION u256 QK_FIELD(loose_sub)(u256 a, u256 b) {
    return u256_sub_modulo(a, b, QK_FIELD(twice_modulus)());
}

QK_FUNCTION bool QK_FIELD(loose_is_zero)(u256 x) {
    const u256 p = QK_FIELD_MODULUS;
    return (x.at[0] == 0 || x.at[0] == p.at[0]) && u256_is_zero(QK_FIELD(tighten)(x));
}

/* ab / R, loose: for loose a and b, for an element a and b below 4p, or for a below p / 2 and any b. */
QK_FUNCTION u256 QK_FIELD(loose_mul)(u256 a, u256 b) {
    return u256_montgomery(a, b, QK_FIELD_MODULUS, (limb)QK_FIELD_INVERSE);
}

QK_FUNCTION u256 QK_FIELD(loose_square)(u256 x) {
    return u256_montgomery_square(x, QK_FIELD_MODULUS, (limb)QK_FIELD_INVERSE);
}

/* (ab - cd) / R, for loose elements, with one reduction. */
QK_FUNCTION u256 QK_FIELD(loose_cross)(u256 a, u256 b, u256 c, u256 d) {
    limb borrow;
    const u256 minus_c = u256_sub(QK_FIELD(twice_modulus)(), c, &borrow);
    return QK_FIELD(loosen)(u256_montgomery_sum(a, b, minus_c, d, QK_FIELD_MODULUS, (limb)QK_FIELD_INVERSE));
}

/* As loose_mul, but reduced. */
QK_FUNCTION u256 QK_FIELD(mul)(u256 a, u256 b) {
    return QK_FIELD(tighten)(QK_FIELD(loose_mul)(a, b));
}

/* Of any integer. QK_FIELD_RADIX must be below p / 2. */
QK_FUNCTION u256 QK_FIELD(from_integer)(u256 integer) {
    return QK_FIELD(mul)(QK_FIELD_RADIX, integer);
}

/* Below p, whatever x is. */
QK_FUNCTION u256 QK_FIELD(to_integer)(u256 x) {
    return QK_FIELD(mul)(u256_of(0, 0, 0, 1), x);
}

/* Of a loose element. */
QK_FUNCTION u256 QK_FIELD(pow)(u256 x, u256 exponent) {
    u256 power = QK_FIELD_ONE;
    QK_NO_UNROLL
    for (; !u256_is_zero(exponent); exponent = u256_shift_down(exponent, 1)) {
        if (exponent.at[0] & 1)
            power = QK_FIELD(loose_mul)(power, x);
        x = QK_FIELD(loose_square)(x);
    }
    return QK_FIELD(tighten)(power);
}

/* Of a loose element; 0 for 0. It costs about 370 products. */
QK_FUNCTION u256 QK_FIELD(inverse)(u256 x) {
    u256 exponent = QK_FIELD_MODULUS;
    limb borrow;
    exponent = u256_sub(exponent, u256_of(0, 0, 0, 2), &borrow);
    return QK_FIELD(pow)(x, exponent);
}

#undef QK_FIELD
#undef QK_FIELD_MODULUS
#undef QK_FIELD_ONE
#undef QK_FIELD_RADIX
#undef QK_FIELD_INVERSE
