/* BLS12-381's descriptions, and the kernels' types for host code. They have the bytes of the API's. */
#ifndef QN_BLS12_381_CURVE_H
#define QN_BLS12_381_CURVE_H

#include "algebra/curve.h"
#include "kernels/curve/bls12_381.h"
#include "quern/bls12_381.h"

extern const struct qn_field qn_bls12_381_fr;
extern const struct qn_curve qn_bls12_381_g1, qn_bls12_381_g2;

#endif
