/* Groth16's rows over BN254's Fr. */
#include "kernels/field/bn254.h"

#define QK_FIELD fr
#include "kernels/groth16/rows.h"
