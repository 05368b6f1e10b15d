/* Stwo's trees and proof of work with Blake2s. Variant 1 reduces each word of a digest modulo 2^31 - 1. */
#include "kernels/hash/blake2s.h"
#include "kernels/circle/hash_args.h"
#include "kernels/field/m31.h"

#define HASH_STATE_WORDS BLAKE2S_STATE_WORDS
#define HASH_KEPT_BITS CIRCLE_KEPT_BITS
#define HASH_TABLE_WORDS 0

QK_FUNCTION void hash_start(u32x *state) {
    blake2s_start(state);
}

QK_FUNCTION void hash_block(u32x *state, const u32x *block, u32 number, u32 columns,
                            QK_CONSTANT u32 *constants) {
    (void)constants;
    const u32 end = (number + 1) * MERKLE_BLOCK;
    blake2s_compress(state, block, 4 * (end < columns ? end : columns), end >= columns);
}

QK_FUNCTION void hash_children(u32x *state, const u32x *block, QK_CONSTANT u32 *constants) {
    hash_block(state, block, 0, MERKLE_BLOCK + 1, constants);
}

QK_FUNCTION void hash_finish(u32x *digest, const u32x *state, u32 reduce) {
    QK_UNROLL
    for (u32 k = 0; k < 8; k++)
        digest[k] = state[k];
    /* As a loop this is jumped over. As a condition its instructions are issued, and then ignored. */
    QK_NO_UNROLL
    for (; reduce > 0; reduce--) {
        QK_UNROLL
        for (u32 k = 0; k < 8; k++)
            digest[k] = m31_reduce(digest[k]);
    }
}

/* The digest of a message of at most one block. */
QK_FUNCTION void hash_words(u32x *digest, const u32x *block, u32 words, u32 reduce) {
    u32x state[8];
    blake2s_start(state);
    blake2s_compress(state, block, 4 * words, true);
    hash_finish(digest, state, reduce);
}

QK_FUNCTION void hash_pair(u32x *digest, const u32x *block, u32 reduce, QK_CONSTANT u32 *constants) {
    (void)constants;
    hash_words(digest, block, 16, reduce);
}

QK_FUNCTION void hash_seed(u32x *seed, const grind_args args, QK_CONSTANT u32 *constants) {
    (void)constants;
    u32x block[16];
    QK_UNROLL
    for (u32 k = 0; k < 16; k++)
        block[k] = u32x_splat(k >= 4 && k < 12 ? args.transcript[k - 4] : 0);
    block[0] = u32x_splat(CIRCLE_GRIND_PREFIX);
    block[12] = u32x_splat(args.bits);
    hash_words(seed, block, 13, args.variant);
}

/* Only the first word counts, which saves part of the last round. */
QK_FUNCTION void hash_nonce(u32x *digest, const u32x *block, const grind_args args,
                            QK_CONSTANT u32 *constants) {
    (void)constants;
    hash_words(digest, block, 10, args.variant);
    digest[1] = u32x_splat(0);
}

#include "kernels/merkle/tree.h"

#include "kernels/merkle/children.h"
#include "kernels/merkle/grind.h"
