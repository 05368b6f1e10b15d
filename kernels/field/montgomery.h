/* A prime field of up to 255 bits in Montgomery form: the u256 xR mod p stands for x, with R = 2^256. An
 * element is reduced: below p. Every result is.
 *
 * This header is generic. Define these, which it undefines, and include it once for each field:
 *
 *   QK_FIELD(name)     the field's name for a function, such as fr_##name
 *   QK_FIELD_MODULUS   p, as a u256
 *   QK_FIELD_INVERSE   -1/p mod 2^64 */
#include "kernels/field/u256.h"

QK_FUNCTION u256 QK_FIELD(modulus)(void) {
    return QK_FIELD_MODULUS;
}

/* x mod p, for any x. It subtracts about 2^256 / p times, so it suits a field of 250 bits or more. */
QK_FUNCTION u256 QK_FIELD(reduce)(u256 x) {
    const u256 p = QK_FIELD_MODULUS;
    QK_NO_UNROLL
    for (limb left = ~(limb)0 / p.at[U256_LIMBS - 1]; left > 0; left--)
        x = u256_reduce_once(x, p);
    return x;
}

/* a + b, for elements. */
QK_FUNCTION u256 QK_FIELD(add)(u256 a, u256 b) {
    return u256_reduce_once(u256_add(a, b), QK_FIELD_MODULUS);
}

/* a - b, for elements. */
QK_FUNCTION u256 QK_FIELD(sub)(u256 a, u256 b) {
    limb borrow;
    const u256 difference = u256_sub(a, b, &borrow);
    return u256_select(borrow, u256_add(difference, QK_FIELD_MODULUS), difference);
}

/* ab / R mod p, for an element a and any b. */
QK_FUNCTION u256 QK_FIELD(mul)(u256 a, u256 b) {
    const u256 p = QK_FIELD_MODULUS;
    return u256_reduce_once(u256_montgomery(a, b, p, (limb)QK_FIELD_INVERSE), p);
}

#undef QK_FIELD
#undef QK_FIELD_MODULUS
#undef QK_FIELD_INVERSE
