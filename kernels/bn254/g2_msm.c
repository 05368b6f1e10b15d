/* The MSM on BN254's G2. */
#include "kernels/curve/bn254.h"

#define QK_CURVE g2
#define QK_FIELD fq2
#define QK_SUBFIELD fq
#define QK_BITS 256
#define QK_SCALAR fr
#include "kernels/msm/buckets.h"
#include "kernels/msm/digits.h"
