/* What the kernels of Merkle trees and of grinding agree on with their host code (algebra/merkle/). */
#ifndef QK_MERKLE_ARGS_H
#define QK_MERKLE_ARGS_H

#include "kernels/launch.h"

#define MERKLE_ITEMS 128
#define MERKLE_BLOCK 16             /* the columns that a hash takes at once */
#define MERKLE_STAGE_BLOCKS 96      /* as many as fit in a table */
#define MERKLE_MAX_TABLE_WORDS 1024 /* of a hash's constants */

/* Lifting: the row that a leaf takes from a column 2^shift times shorter than the tree. The leaf's lowest
 * bits, those of `kept_mask`, stay as they are. For words or lanes of them. */
#define MERKLE_LIFT(leaf, shift, kept_mask) (((leaf) >> (shift) & ~(kept_mask)) | ((leaf) & (kept_mask)))

/* A column 2^shift times shorter than the layer that reads it. */
typedef struct {
    i64 offset;
    u32 shift, unused;
} merkle_column;

typedef struct {
    u32 rows;    /* of the layer that the launch starts with: a power of two */
    u32 tile;    /* the rows of one group */
    u32 levels;  /* the layers above that it also makes, each just before the last in memory */
    u32 clears;  /* the last of them is the root of a tree, whose node 0 it clears */
    u32 variant; /* of the hash, for a module that has several */

    /* The rest is for a stage of the leaves: a run of blocks that are hashed in one launch. Its table has the
     * hash's constants and then the columns of its blocks. */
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
    u32 bits, variant;
    u32 transcript[16]; /* its state, of which a hash may use only the start */
} grind_args;

#define GRIND_NONE 0xFFFFFFFFU

/* A read's list is `columns` of merkle_column and then `indices` of u64. */
typedef struct {
    u64 columns, indices;
    u64 low, high; /* only these indices are read, counted from `low` */
    u32 log_words; /* of an element */
    u32 kept_mask; /* for MERKLE_LIFT */
} gather_args;

#endif
