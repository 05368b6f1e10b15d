/* Arithmetic on single elements of a described field, and checks of a caller's. */
#include "algebra/field.h"

#include <string.h>

u256 qn_field_pow(const struct qn_field *field, u256 x, u256 exponent) {
    u256 power = qn_field_of(field, 1);
    for (; !u256_is_zero(exponent); exponent = u256_shift_down(exponent, 1), x = field->mul(x, x))
        if (exponent.at[0] & 1)
            power = field->mul(power, x);
    return power;
}

static u256 prime_minus(const struct qn_field *field, uint64_t small) {
    limb borrow;
    return u256_sub(field->modulus(), u256_small(small), &borrow);
}

u256 qn_field_inverse(const struct qn_field *field, u256 x) {
    return qn_field_pow(field, x, prime_minus(field, 2));
}

u256 qn_field_root(const struct qn_field *field, uint64_t generator, unsigned log_size) {
    if (log_size > field->two_adicity)
        return u256_zero();
    u256 exponent = prime_minus(field, 1);
    while (log_size-- > 0)
        exponent = u256_shift_down(exponent, 1);
    return qn_field_pow(field, qn_field_of(field, generator), exponent);
}

quern_status qn_field_read(const struct qn_field *field, const char *name, const void *bytes, u256 *x) {
    *x = u256_zero();
    memcpy(x, bytes, field->bytes);
    QN_REQUIRE(u256_less(*x, field->modulus()), "the limbs of the %s are not below %s", name,
               field->prime_name);
    return QUERN_OK;
}
