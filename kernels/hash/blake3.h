/* BLAKE3 without a key: its rounds on each lane of a u32x, and the tree hash of one message. */
#ifndef QK_HASH_BLAKE3_H
#define QK_HASH_BLAKE3_H

#include "kernels/hash/blake2s.h"
#include "kernels/hash/blake3_tree.h"

#define BLAKE3_CHUNK_START 1
#define BLAKE3_CHUNK_END 2
#define BLAKE3_PARENT 4
#define BLAKE3_ROOT 8

/* Takes 16 words into the state's 8. `last_row` is the last four words of the working state. The rounds are
 * Blake2s's first, with the block permuted after each. */
QK_LARGE_FUNCTION void blake3_rounds(u32x *state, const u32x *block, const u32 *last_row) {
    const u64 permutation = 0x263A704D1BC59EF8;
    u32x v[16], m[2][16];
    QK_UNROLL
    for (u32 i = 0; i < 16; i++) {
        v[i] = i < 8 ? state[i] : u32x_splat(i < 12 ? blake2s_iv(i - 8) : last_row[i - 12]);
        m[0][i] = block[i];
    }
    QK_UNROLL
    for (u32 round = 0; round < 7; round++) {
        QK_UNROLL
        for (u32 quarter = 0; quarter < 4; quarter++)
            blake2s_mix(v, m[round % 2], 0, quarter / 2, quarter % 2);
        QK_UNROLL
        for (u32 i = 0; i < 16; i++)
            m[1 - round % 2][i] = m[round % 2][permutation >> (60 - 4 * i) & 15];
    }
    QK_UNROLL
    for (u32 i = 0; i < 8; i++)
        state[i] = v[i] ^ v[8 + i];
}

/* The compression function on plain words. With `fresh` it starts from the IV, not from `value`. */
QK_FUNCTION void blake3_compress(u32 *value, bool fresh, const u32 *block, u32 chunk, u32 bytes, u32 flags) {
    const u32 last_row[4] = {chunk, 0, bytes, flags};
    u32x state[8], words[16];
    for (u32 i = 0; i < 8; i++)
        state[i] = u32x_splat(fresh ? blake2s_iv(i) : value[i]);
    for (u32 i = 0; i < 16; i++)
        words[i] = u32x_splat(block[i]);
    blake3_rounds(state, words, last_row);
    for (u32 i = 0; i < 8; i++)
        value[i] = u32x_lane(state[i], 0);
}

/* Takes the message's next block: 64 bytes, or if it is the last, `bytes` and then zeros. After the last,
 * tree->value is the hash. */
QK_FUNCTION void blake3_absorb(blake3_tree *tree, const u32 *block, u32 bytes, bool last) {
    const u32 chunk = tree->blocks / 16, place = tree->blocks % 16;
    const bool ends_chunk = last || place == 15;
    tree->blocks++;
    blake3_compress(tree->value, place == 0, block, chunk, bytes,
                    (place == 0 ? BLAKE3_CHUNK_START : 0) | (ends_chunk ? BLAKE3_CHUNK_END : 0) |
                        (last && chunk == 0 ? BLAKE3_ROOT : 0));
    if (!ends_chunk)
        return;
    u32 level = 0;
    for (; (chunk >> level & 1) || (last && chunk >> level != 0); level++) {
        if (!(chunk >> level & 1))
            continue;
        u32 children[16];
        for (u32 i = 0; i < 8; i++)
            children[i] = tree->subtrees[level][i], children[8 + i] = tree->value[i];
        blake3_compress(tree->value, true, children, 0, 64,
                        BLAKE3_PARENT | (last && chunk >> level == 1 ? BLAKE3_ROOT : 0));
    }
    for (u32 i = 0; i < 8 && !last; i++)
        tree->subtrees[level][i] = tree->value[i];
}

#endif
