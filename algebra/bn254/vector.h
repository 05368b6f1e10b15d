/* BN254's descriptions, and what provers need of its slices beyond quern/bn254.h. */
#ifndef QN_BN254_VECTOR_H
#define QN_BN254_VECTOR_H

#include "algebra/curve.h"
#include "algebra/poly/poly.h"
#include "quern/bn254.h"

extern const struct qn_field qn_bn254_fr;
extern const struct qn_curve qn_bn254_g1, qn_bn254_g2;

qn_test qn_fr_known_answers;

/* A qn_speed_probe, in points of G1. */
quern_status qn_msm_probe(quern_context *context, uint64_t *size, double *seconds);

/* Elements `first` to `first + count - 1` of a slice over Fr. */
static inline quern_slice qn_elements(quern_slice slice, uint64_t first, uint64_t count) {
    return (quern_slice){slice.buffer, slice.offset + first * sizeof(quern_fr), count * sizeof(quern_fr)};
}

/* For a power of two of elements: first * root^i, at the index i reversed. */
quern_status qn_reversed_powers(quern_slice powers, quern_fr first, quern_fr root);

#endif
