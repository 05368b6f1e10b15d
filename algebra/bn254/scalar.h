/* The kernels' BN254 types for host code. They have the bytes of the API's. */
#ifndef QN_BN254_SCALAR_H
#define QN_BN254_SCALAR_H

#include "runtime/scalar.h"

#include "algebra/bn254/host.h"
#include "kernels/curve/bn254.h"

static inline u256 u256_of_limbs(const uint64_t limbs[4]) {
    return (u256){{limbs[0], limbs[1], limbs[2], limbs[3]}};
}

static inline fr fr_from_api(quern_fr x) {
    return u256_of_limbs(x.limbs);
}

static inline quern_fr fr_to_api(fr x) {
    return (quern_fr){{x.at[0], x.at[1], x.at[2], x.at[3]}};
}

static inline quern_fq fq_to_api(fq x) {
    return (quern_fq){{x.at[0], x.at[1], x.at[2], x.at[3]}};
}

#endif
