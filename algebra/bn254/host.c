/* What algebra/bn254/host.h adds to the public calls on single elements. */
#include "algebra/bn254/scalar.h"
#include "support/error.h"

const uint64_t qn_fr_modulus[4] = {0x43E1F593F0000001, 0x2833E84879B97091, 0xB85045B68181585D,
                                   0x30644E72E131A029};
const uint64_t qn_fq_modulus[4] = {0x3C208C16D87CFD47, 0x97816A916871CA8D, 0xB85045B68181585D,
                                   0x30644E72E131A029};

quern_fr qn_fr_reduce(const uint64_t integer[4]) {
    return fr_to_api(fr_from_integer(u256_of_limbs(integer)));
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
