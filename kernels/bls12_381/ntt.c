/* The NTT over BLS12-381's Fr. */
#include "kernels/field/bls12_381.h"

#define QK_FIELD bls_fr
#include "kernels/ntt/field_pack.h"

#include "kernels/ntt/passes.h"
