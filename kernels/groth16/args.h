/* What Groth16's kernels take. */
#ifndef QK_GROTH16_ARGS_H
#define QK_GROTH16_ARGS_H

#include "kernels/field/u256.h"

#define GROTH16_ITEMS 256
#define GROTH16_MAX_LOG_SIZE 30

/* An entry of the matrix A (0) or B (1), as a zkey has it. The coefficient is stored times R^2. */
typedef struct {
    u32 matrix, row, variable;
    u32 coefficient[8];
} groth16_term;

/* The sum that a term belongs to. The kernels need the terms in this order, which is snarkjs's. */
#define GROTH16_SUM_OF(term) (2 * (term).row + (term).matrix)

/* The part of a sum that an item hands to the next level. */
typedef struct {
    u256 value;
    u32 sum;
} groth16_carry;

/* The terms that an item takes, and the carries. */
#define GROTH16_TERM_RUN 8
#define GROTH16_CARRY_RUN 16

typedef struct {
    u256 factor;
    u32 count; /* of terms, carries or rows */
    u32 log_size, variables;
    u32 accumulates; /* the sums are no longer all zeros */
} groth16_args;

#endif
