/* Vectors and polynomials over BN254's Fr. */
#include "kernels/field/bn254.h"

#define QK_FIELD fr
#include "kernels/ntt/wide_pack.h"

#include "kernels/poly/powers.h"
#include "kernels/poly/vector.h"
