/* What the modules of Stwo's hashes agree on with their host code. */
#ifndef QK_CIRCLE_HASH_ARGS_H
#define QK_CIRCLE_HASH_ARGS_H

#include "kernels/merkle/args.h"

/* Stwo's lifting keeps the lowest bit of a leaf's number, which tells a point from its conjugate. */
#define CIRCLE_KEPT_BITS 1

#define CIRCLE_GRIND_PREFIX 0x12345678U
#define BLAKE2S_STATE_WORDS 8
#define POSEIDON252_STATE_WORDS 27
#define POSEIDON252_TABLE_WORDS 964 /* 107 constants of 9 limbs, and padding to 16 bytes */

typedef struct {
    u64 first, count;
} chain_segment;

typedef struct {
    u64 segments, chunk;
    u64 packed; /* the input is M31 words */
} chain_args;

#endif
