/* The MSM on BLS12-381's G1. */
#define QK_CALLED_PRODUCTS
#include "kernels/curve/bls12_381.h"

#define QK_CURVE bls_g1
#define QK_FIELD bls_fq
#define QK_BITS 384
#define QK_SCALAR bls_fr
#include "kernels/msm/buckets.h"
#include "kernels/msm/digits.h"
