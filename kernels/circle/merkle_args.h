/* What the kernels of trees, grinding and chains agree on with their host code. */
#ifndef QK_CIRCLE_MERKLE_ARGS_H
#define QK_CIRCLE_MERKLE_ARGS_H

#include "kernels/launch.h"

#define MERKLE_ITEMS 128
#define MERKLE_BLOCK 16        /* the columns that either hash takes at once */
#define MERKLE_STAGE_BLOCKS 96 /* as many as fit in a table */
#define BLAKE2S_STATE_WORDS 8
#define POSEIDON252_STATE_WORDS 27
#define POSEIDON252_TABLE_WORDS 964 /* 107 constants of 9 limbs, and padding to 16 bytes */

/* A column 2^shift times shorter than the layer that reads it. */
typedef struct {
    i64 offset;
    u32 shift, unused;
} merkle_column;

typedef struct {
    u32 rows;   /* of the layer that the launch starts with: a power of two */
    u32 tile;   /* the rows of one group */
    u32 levels; /* the layers above that it also makes, each just before the last in memory */
    u32 clears; /* the last of them is the root of a tree, whose node 0 it clears */
    u32 reduce; /* Blake2s digests are reduced modulo 2^31 - 1 */

    /* A stage of the leaves. Its table has the hash's constants and then the columns of its blocks. */
    u32 columns; /* of a whole leaf */
    u32 first_block, end_block;
    u32 first_tall;  /* from this column on, no shift */
    u32 state_shift; /* of the states that it starts from, unless first_block is 0 */
    u32 finishes;    /* it writes hashes, not states */
} merkle_args;

/* Attempt n is the nonce (n >> low_bits << 32) + (n mod 2^low_bits). */
typedef struct {
    u64 first;    /* attempt of the launch */
    u32 attempts; /* of each group: a power of two, and at least a vector for each item */
    u32 low_bits;
    u32 zeros[2]; /* the bits of a digest's first words that must be 0 */
    u32 bits, reduce;
    u32 digest[8]; /* the channel's */
} grind_args;

#define GRIND_PREFIX 0x12345678U
#define GRIND_NONE 0xFFFFFFFFU

typedef struct {
    u64 first, count;
} chain_segment;

typedef struct {
    u64 segments, chunk;
    u64 packed; /* the input is M31 words */
} chain_args;

/* Buffer 1 has `columns` of merkle_column and then `indices` of u64. */
typedef struct {
    u64 columns, indices;
    u64 low, high; /* only these indices are read, counted from `low` */
    u32 log_words; /* of an element */
    u32 tile;      /* the words of one group */
} gather_args;

typedef struct {
    i64 to[16], from[4];
    u64 rows;
    u64 tile;
} pack_args;

#endif
