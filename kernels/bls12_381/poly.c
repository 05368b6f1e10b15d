/* Vectors and polynomials over BLS12-381's Fr. */
#include "kernels/field/bls12_381.h"

#define QK_FIELD bls_fr
#include "kernels/ntt/wide_pack.h"

#include "kernels/poly/powers.h"
#include "kernels/poly/vector.h"
