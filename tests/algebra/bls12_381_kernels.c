/* The generic NTT and polynomials, over a field that the library does not have. */
#include "tests/algebra/bls12_381.h"

#define QK_FIELD bls_fr
#include "kernels/ntt/wide_pack.h"

#include "kernels/ntt/passes.h"
#include "kernels/poly/powers.h"
#include "kernels/poly/vector.h"
