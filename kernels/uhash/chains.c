/* UniversalHash v4, in three launches. args.h lays out the pads, and the mailbox that carries nonces in and
 * winners out. */
#include "kernels/uhash/fill.h"
#include "kernels/uhash/mix.h"

/* Compilers emit these instructions only where asked, and the kernels ask only if the processor has them. */
QK_BUILD_FLAGS(x86_64, "-maes -msha")
QK_BUILD_FLAGS(aarch64, "-march=armv8-a+crypto")

#define UHASH_PAD(chain) uhash_pad_of(pads, chain, args.hashes, args.width, args.blocks)

/* BLAKE3 of the header and 8 more bytes, which may spill into another block. */
QK_FUNCTION void uhash_seed(uhash_prefix *prefix, u64 suffix) {
    u32 words[32];
    for (u32 i = 0; i < 32; i++)
        words[i] = i < 16 ? prefix->tail[i] : 0;
    u32 bytes = prefix->tail_bytes;
    for (u32 i = 0; i < 8; i++, bytes++)
        words[bytes / 4] |= (u32)(suffix >> 8 * i & 0xFF) << 8 * (bytes % 4);
    QK_NO_UNROLL
    for (u32 at = 0; at < bytes; at += 64)
        blake3_absorb(&prefix->tree, words + at / 4, bytes - at < 64 ? bytes - at : 64, bytes - at <= 64);
}

/* An item is a chain. It leaves its seed and its delay in block 0. */
QK_KERNEL(seed, uhash_args, UHASH_MAX_ITEMS) {
    QK_BUFFERS((qk_quad, pads)(const u64, nonces));
    QK_FOR_ITEMS (i) {
        const u32 chain = QK_GROUP * QK_ITEMS + i, hash = chain / UHASH_CHAINS, c = chain % UHASH_CHAINS;
        if (hash < args.hashes) {
            const u64 nonce = args.listed ? nonces[hash] : args.first + hash;
            uhash_prefix prefix = args.prefix;
            uhash_seed(&prefix, nonce ^ c * 0x9E3779B97F4A7C15);
            const u32 *seed = prefix.tree.value;
            QK_GLOBAL qk_quad *to = UHASH_PAD(chain).start;
            to[0] = qk_quad_of(seed[0], seed[1], seed[2], seed[3]);
            to[1] = qk_quad_of(seed[4], seed[5], seed[6], seed[7]);
            to[2] = qk_quad_of((u32)((nonce + c) % 3 + 1) % 3, 0, 0, 0);
        }
    }
}

/* An item is a pack, and the width is a multiple of a pack's lanes. A GPU is bound by its memory, where each
 * round reads a block and writes half of it back, so it needs only enough chains to keep the memory busy. */
QK_KERNEL(mix, uhash_args, UHASH_MAX_ITEMS) {
    QK_BUFFERS((qk_quad, pads));
    const u32 first = QK_GROUP * QK_ITEMS * QK_U32_LANES, chains_left = args.hashes * UHASH_CHAINS - first;
    const u32 packs_left = (chains_left + QK_U32_LANES - 1) / QK_U32_LANES;
    const u32 busy = packs_left < QK_ITEMS ? packs_left : QK_ITEMS;
    QK_LOCAL u32 *table = QK_SHARED(u32);
    QK_PRIVATE(uhash_pack, packs);
    QK_FOR_ITEMS (i) {
        if (!args.use_aes)
            aes_make_table(table, i, QK_ITEMS);
        if (i < busy)
            uhash_begin(&QK_OWN(packs, i), UHASH_PAD(first + i * QK_U32_LANES),
                        chains_left - i * QK_U32_LANES, args.blocks);
    }
    QK_BARRIER();
    QK_FOR_ITEMS (i) {
        const uhash_filler by_instruction = {i, busy, table, true},
                           by_table = {i, busy, table + i % AES_COPIES, false};
        if (i < busy && QK_VECTOR_BYTES != 0 && args.use_aes)
            uhash_fill(&QK_OWN(packs, i), args.revision, by_instruction);
        else if (i < busy)
            uhash_fill(&QK_OWN(packs, i), args.revision, by_table);
    }
    QK_BARRIER();
    QK_NO_UNROLL
    for (u32 turn = 0; turn < args.rounds + UHASH_MOST_DELAY; turn++) {
        QK_FOR_ITEMS (i) {
            if (i < busy)
                uhash_turn(&QK_OWN(packs, i), turn % 3, args.rounds, table + i % AES_COPIES, args.use_aes,
                           args.use_sha);
        }
    }
    QK_FOR_ITEMS (i) {
        if (i < busy)
            uhash_end(&QK_OWN(packs, i));
    }
}

/* The hash of the four states, which are in neighbouring blocks. */
QK_FUNCTION void uhash_digest(u32 *hash, QK_GLOBAL const u32 *states) {
    u32x sum[8];
    u32 block[16];
    for (u32 k = 0; k < 8; k++)
        sum[k] = u32x_splat(states[k] ^ states[16 + k] ^ states[32 + k] ^ states[48 + k]);
    sha256_of_digest(sum);
    for (u32 k = 0; k < 8; k++)
        block[k] = u32x_lane(sum[k], 0), block[8 + k] = 0;
    blake3_compress(hash, true, block, 0, 32, BLAKE3_CHUNK_START | BLAKE3_CHUNK_END | BLAKE3_ROOT);
}

QK_FUNCTION bool uhash_meets(const u32 *hash, u32 difficulty) {
    u32 ones = 0;
    for (u32 at = 0; at < 32 && 8 * at < difficulty; at++) {
        const u32 byte = hash[at / 4] >> 8 * (at % 4) & 0xFF, left = difficulty - 8 * at;
        ones |= left < 8 ? byte >> (8 - left) : byte;
    }
    return ones == 0;
}

/* An item is a hash. The mailbox gets the number of winners, which starts at 0, and then the winners, in any
 * order. */
QK_KERNEL(finish, uhash_args, UHASH_MAX_ITEMS) {
    QK_BUFFERS((qk_quad, pads)(u32, count));
    QK_FOR_ITEMS (i) {
        uhash_winner winner = {QK_GROUP * QK_ITEMS + i, {0}};
        if (winner.index < args.hashes) {
            uhash_digest(winner.hash, (QK_GLOBAL const u32 *)UHASH_PAD(winner.index * UHASH_CHAINS).start);
            if (uhash_meets(winner.hash, args.difficulty))
                ((QK_GLOBAL uhash_winner *)(count + 1))[qk_atomic_add(count, 1)] = winner;
        }
    }
}
