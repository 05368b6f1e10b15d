/* What UniversalHash's kernels and their host code agree on.
 *
 * A batch has one buffer, with a pad of `blocks` blocks for each chain. The pads of `width` neighbouring
 * chains are interleaved, block by block, as a bundle; the last bundle may be narrower. Nothing else takes
 * memory: between kernels a chain's state waits in its block 0, and the nonces before the mix, like the
 * winners after it, lie in the mailbox, which is the second half of the first UHASH_CHAINS pads' worth of
 * bytes. */
#ifndef QK_UHASH_ARGS_H
#define QK_UHASH_ARGS_H

#include "kernels/hash/blake3_tree.h"

#define UHASH_CHAINS 4
#define UHASH_BLOCKS 8192
#define UHASH_BLOCK_BYTES 64
#define UHASH_ROUNDS 12288

/* As quern_uhash_revision numbers them. */
#define UHASH_0_4 0
#define UHASH_0_5_1 1

#define UHASH_MAX_ITEMS 256
#define UHASH_SHARED_BYTES 32768 /* the AES table */

typedef struct {
    u32 index; /* in the batch */
    u32 hash[8];
} uhash_winner;

/* A header, hashed as far as it can be without the nonce. */
typedef struct {
    blake3_tree tree;
    u32 tail[16]; /* what is left, and zeros */
    u32 tail_bytes;
} uhash_prefix;

typedef struct {
    u64 first;  /* the nonce of hash 0, with the others after it */
    u32 listed; /* or the mailbox has the nonces */
    u32 hashes, width;
    u32 revision;
    u32 blocks, rounds; /* fewer in the reduced function; blocks are a power of two */
    u32 difficulty;
    u32 use_aes, use_sha; /* the CPU's instructions */
    uhash_prefix prefix;
} uhash_args;

#endif
