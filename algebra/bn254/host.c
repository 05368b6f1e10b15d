/* Arithmetic on single elements of Fr and Fq, with the kernels' own code. */
#include "algebra/bn254/scalar.h"
#include "algebra/bn254/vector.h"

const uint64_t qn_fr_modulus[4] = {0x43E1F593F0000001, 0x2833E84879B97091, 0xB85045B68181585D,
                                   0x30644E72E131A029};
const uint64_t qn_fq_modulus[4] = {0x3C208C16D87CFD47, 0x97816A916871CA8D, 0xB85045B68181585D,
                                   0x30644E72E131A029};

quern_fr qn_fr_reduce(const uint64_t integer[4]) {
    return fr_to_api(fr_from_integer(u256_of_limbs(integer)));
}

quern_fr quern_fr_of(uint64_t integer) {
    return qn_fr_reduce((const uint64_t[4]){integer});
}

quern_status quern_fr_from_integer(quern_fr *x, const uint64_t integer[4]) {
    QN_REQUIRE(x && integer, "quern_fr_from_integer got a NULL argument");
    QN_REQUIRE(qn_is_below(integer, qn_fr_modulus), "a scalar is not below the order of BN254's groups");
    *x = qn_fr_reduce(integer);
    return QUERN_OK;
}

void quern_fr_to_integer(uint64_t integer[4], quern_fr x) {
    if (integer)
        memcpy(integer, fr_to_api(fr_to_integer(fr_from_api(x))).limbs, sizeof x);
}

quern_fr quern_fr_add(quern_fr a, quern_fr b) {
    return fr_to_api(fr_add(fr_from_api(a), fr_from_api(b)));
}

quern_fr quern_fr_sub(quern_fr a, quern_fr b) {
    return fr_to_api(fr_sub(fr_from_api(a), fr_from_api(b)));
}

quern_fr quern_fr_mul(quern_fr a, quern_fr b) {
    return fr_to_api(fr_mul(fr_from_api(a), fr_from_api(b)));
}

quern_fr quern_fr_pow(quern_fr x, uint64_t exponent) {
    return fr_to_api(fr_pow(fr_from_api(x), u256_small(exponent)));
}

quern_fr quern_fr_inverse(quern_fr x) {
    return fr_to_api(fr_inverse(fr_from_api(x)));
}

quern_fr quern_fr_root_of_unity(uint64_t generator, unsigned log_size) {
    return fr_to_api(qn_field_root(&qn_bn254_fr, generator, log_size));
}

quern_fq qn_fq_of(uint64_t integer) {
    return fq_to_api(fq_from_integer(u256_small(integer)));
}

quern_status qn_fq_from_integer(quern_fq *x, const uint64_t integer[4]) {
    QN_REQUIRE(qn_is_below(integer, qn_fq_modulus), "a coordinate is not below BN254's base prime");
    *x = fq_to_api(fq_from_integer(u256_of_limbs(integer)));
    return QUERN_OK;
}

void qn_fq_to_integer(uint64_t integer[4], quern_fq x) {
    memcpy(integer, fq_to_api(fq_to_integer(u256_of_limbs(x.limbs))).limbs, sizeof x);
}
