/* Merkle trees over a toy hash, whose short columns are lifted by simply repeating each row. Word k of a
 * digest is Horner's rule, at 2k + 3, over the words of the message. */
#include "kernels/lanes/integer.h"
#include "kernels/merkle/args.h"

#define HASH_STATE_WORDS 8
#define HASH_TABLE_WORDS 0
#define HASH_KEPT_BITS 0

QK_FUNCTION void hash_start(u32x *state) {
    for (u32 k = 0; k < 8; k++)
        state[k] = u32x_splat(1);
}

QK_FUNCTION void hash_block(u32x *state, const u32x *block, u32 number, u32 columns,
                            QK_CONSTANT u32 *constants) {
    (void)constants;
    for (u32 i = 0; i < MERKLE_BLOCK && number * MERKLE_BLOCK + i < columns; i++)
        for (u32 k = 0; k < 8; k++)
            state[k] = state[k] * (2 * k + 3) + block[i];
}

QK_FUNCTION void hash_finish(u32x *digest, const u32x *state, u32 variant) {
    (void)variant;
    for (u32 k = 0; k < 8; k++)
        digest[k] = state[k];
}

QK_FUNCTION void hash_pair(u32x *digest, const u32x *block, u32 variant, QK_CONSTANT u32 *constants) {
    (void)variant;
    hash_start(digest);
    hash_block(digest, block, 0, 16, constants);
}

#include "kernels/merkle/tree.h"
