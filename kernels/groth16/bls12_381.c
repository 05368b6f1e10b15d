/* Groth16's rows over BLS12-381's Fr. */
#include "kernels/field/bls12_381.h"

#define QK_FIELD bls_fr
#include "kernels/groth16/rows.h"
