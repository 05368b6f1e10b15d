/* The kernels' BN254 types for host code. They have the bytes of the API's. */
#ifndef QN_BN254_SCALAR_H
#define QN_BN254_SCALAR_H

#include "runtime/scalar.h"
#include "workloads/bn254/host.h"

#include "kernels/bn254/curve.h"

static inline u256 u256_of_limbs(const uint64_t limbs[4]) {
    return (u256){{limbs[0], limbs[1], limbs[2], limbs[3]}};
}

static inline u256 fr_from_api(quern_fr x) {
    return u256_of_limbs(x.limbs);
}

static inline quern_fr fr_to_api(u256 x) {
    return (quern_fr){{x.at[0], x.at[1], x.at[2], x.at[3]}};
}

static inline quern_fq fq_to_api(u256 x) {
    return (quern_fq){{x.at[0], x.at[1], x.at[2], x.at[3]}};
}

static inline g1_affine g1_from_api(quern_g1 point) {
    return (g1_affine){u256_of_limbs(point.x.limbs), u256_of_limbs(point.y.limbs)};
}

static inline quern_g1 g1_to_api(g1_xyzz point) {
    const g1_affine affine = g1_to_affine(point, fq_inverse(point.zzz));
    return (quern_g1){fq_to_api(affine.x), fq_to_api(affine.y)};
}

#endif
