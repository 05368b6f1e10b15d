/* The MSM on BN254's G1. */
#include "kernels/curve/bn254.h"

#define QK_CURVE g1
#define QK_FIELD fq
#define QK_BITS 256
#define QK_SCALAR fr
#include "kernels/msm/buckets.h"
#include "kernels/msm/digits.h"
