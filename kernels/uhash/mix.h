/* The mix, for a pack of chains.
 *
 * Chains take the three functions in the same cyclic order, but begin at different ones. So a chain sits out
 * the first 0, 1 or 2 turns, and in turn t all chains take function t mod 3: waves and vectors never diverge,
 * whatever their nonces are, for two more turns in 12,288. */
#ifndef QK_UHASH_MIX_H
#define QK_UHASH_MIX_H

#include "kernels/hash/aes.h"
#include "kernels/hash/blake3.h"
#include "kernels/hash/sha256.h"
#include "kernels/uhash/pad.h"

#define UHASH_MOST_DELAY 2
#define UHASH_NEVER 0x80000000U /* the round of a lane that has no chain */

/* Only the low 13 bits of the sum count, and the rotated round has none. A lane without a chain reads lane
 * 0's. */
QK_FUNCTION void uhash_aim(uhash_pack *pack, u32 lane) {
    const qk_quad low = pack->state[0][lane];
    const u32 block =
        (qk_quad_word(low, 0) ^ qk_quad_word(low, 2) ^ pack->round[lane] * 0x27220A95) & (pack->blocks - 1);
    pack->at[lane] = lane < pack->chains ? block * pack->pad.stride + lane * UHASH_BLOCK_QUADS : 0;
}

/* Takes the seeds and delays from block 0. */
QK_FUNCTION void uhash_begin(uhash_pack *pack, uhash_pad pad, u32 chains_left, u32 blocks) {
    pack->pad = pad;
    pack->chains = QK_U32_LANES == 1 ? 1 : chains_left;
    pack->blocks = blocks;
    for (u32 lane = 0; lane < QK_U32_LANES; lane++) {
        QK_GLOBAL const qk_quad *seed =
            pack->pad.start + (lane < pack->chains ? lane : 0) * UHASH_BLOCK_QUADS;
        pack->state[0][lane] = seed[0], pack->state[1][lane] = seed[1];
        pack->round[lane] = lane < pack->chains ? 0 - qk_quad_word(seed[2], 0) : UHASH_NEVER;
        uhash_aim(pack, lane);
    }
}

QK_FUNCTION void uhash_by_aes(uhash_row *next, uhash_row *state, uhash_row *block, QK_LOCAL const u32 *table,
                              bool instruction) {
    for (u32 lane = 0; lane < QK_U32_LANES; lane++) {
        qk_quad low = state[0][lane], high = state[1][lane];
        QK_UNROLL
        for (u32 k = 0; k < 4; k++) {
            low = aes_round(low, block[k][lane], table, instruction);
            high = aes_round(high, block[k ^ 2][lane], table, instruction);
        }
        next[0][lane] = low, next[1][lane] = high;
    }
}

/* SHA-256 or BLAKE3, with a word of all the chains in each vector. */
QK_FUNCTION void uhash_by_words(uhash_row *next, uhash_row *state, uhash_row *block, bool sha) {
    const u32 rest_of_iv[4] = {blake2s_iv(4), blake2s_iv(5), blake2s_iv(6), blake2s_iv(7)};
    u32x value[8], words[16];
    u32x_of_row(value, state[0]), u32x_of_row(value + 4, state[1]);
    QK_UNROLL
    for (u32 k = 0; k < 4; k++)
        u32x_of_row(words + 4 * k, block[k]);
    if (sha)
        sha256_compress(value, words);
    else
        blake3_rounds(value, words, rest_of_iv);
    u32x_to_row(next[0], value), u32x_to_row(next[1], value + 4);
}

QK_FUNCTION void uhash_apply(uhash_row *next, uhash_row *state, uhash_row *block, u32 function,
                             QK_LOCAL const u32 *table, bool use_aes, bool use_sha) {
#ifdef QK_CRYPTO
    if (function == 0 && use_aes) {
        uhash_by_aes(next, state, block, table, true);
        return;
    }
    if (function == 1 && use_sha) {
        sha256_compress_rows(next, state, block);
        return;
    }
#endif
    (void)use_aes, (void)use_sha;
    if (function == 0)
        uhash_by_aes(next, state, block, table, false);
    else
        uhash_by_words(next, state, block, function == 1);
}

/* One turn. A CPU fetches the next blocks while the group's other packs take theirs. */
QK_FUNCTION void uhash_turn(uhash_pack *pack, u32 function, u32 rounds, QK_LOCAL const u32 *table,
                            bool use_aes, bool use_sha) {
    QK_GLOBAL qk_quad *pad = pack->pad.start;
    uhash_row block[UHASH_BLOCK_QUADS], next[2];
    for (u32 lane = 0; lane < QK_U32_LANES; lane++) {
        QK_UNROLL
        for (u32 k = 0; k < UHASH_BLOCK_QUADS; k++)
            block[k][lane] = (pad + pack->at[lane])[k];
    }
    uhash_apply(next, pack->state, block, function, table, use_aes, use_sha);
    for (u32 lane = 0; lane < QK_U32_LANES; lane++) {
        QK_GLOBAL qk_quad *to = pad + pack->at[lane];
        if (pack->round[lane]++ < rounds) {
            to[0] = pack->state[0][lane] = next[0][lane];
            to[1] = pack->state[1][lane] = next[1][lane];
        }
        uhash_aim(pack, lane);
        qk_prefetch(pad + pack->at[lane]);
    }
}

/* Leaves the states in block 0. */
QK_FUNCTION void uhash_end(const uhash_pack *pack) {
    for (u32 lane = 0; lane < QK_U32_LANES && lane < pack->chains; lane++) {
        QK_GLOBAL qk_quad *to = pack->pad.start + lane * UHASH_BLOCK_QUADS;
        to[0] = pack->state[0][lane], to[1] = pack->state[1][lane];
    }
}

#endif
