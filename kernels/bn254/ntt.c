/* The NTT over BN254's Fr. */
#include "kernels/field/bn254.h"

#define QK_FIELD fr
#include "kernels/ntt/field_pack.h"

#include "kernels/ntt/passes.h"
