/* Stwo's trees and proof of work with Poseidon252, and chains of that hash. The table starts with the round
 * constants. */
#include "kernels/hash/poseidon252.h"
#include "kernels/circle/hash_args.h"

#define HASH_STATE_WORDS POSEIDON252_STATE_WORDS
#define HASH_KEPT_BITS CIRCLE_KEPT_BITS
#define HASH_TABLE_WORDS POSEIDON252_TABLE_WORDS

QK_FUNCTION felt felt_at(const u32x *limbs) {
    felt x;
    QK_UNROLL
    for (u32 i = 0; i < FELT_LIMBS; i++)
        x.at[i] = limbs[i];
    return x;
}

QK_FUNCTION void hash_start(u32x *state) {
    QK_UNROLL
    for (u32 k = 0; k < HASH_STATE_WORDS; k++)
        state[k] = u32x_splat(0);
}

/* Packs 8 columns into an element of a leaf's message, with `left` columns from its start to the leaf's end.
 * They are its digits in base 2^31, the highest first, and fewer than 8 add their number times 2^248. The
 * element after the last is 1. */
QK_FUNCTION void pack_element(u32x *words, const u32x *values, i32 left) {
    u32x digits[8];
    QK_UNROLL
    for (u32 k = 0; k < 8; k++)
        digits[k] = values[7 - k];
    QK_NO_UNROLL
    for (i32 missing = left > 0 ? 8 - left : 0; missing > 0; missing--) {
        QK_UNROLL
        for (u32 k = 0; k < 8; k++)
            digits[k] = k < 7 ? digits[k + 1] : u32x_splat(0);
    }
    felt_pack_digits(words, digits);
    words[7] |= left > 0 && left < 8 ? (u32)left << 24 : 0;
    words[0] |= left <= 0 && left > -8 ? 1U : 0;
}

/* Takes any two elements. */
QK_FUNCTION void hash_children(u32x *state, const u32x *words, QK_CONSTANT u32 *constants) {
    felt felts[3] = {felt_at(state), felt_at(state + FELT_LIMBS), felt_at(state + 2 * FELT_LIMBS)};
    poseidon252_absorb(felts, words, constants);
    QK_UNROLL
    for (u32 k = 0; k < HASH_STATE_WORDS; k++)
        state[k] = felts[k / FELT_LIMBS].at[k % FELT_LIMBS];
}

QK_FUNCTION void hash_block(u32x *state, const u32x *block, u32 number, u32 columns,
                            QK_CONSTANT u32 *constants) {
    const i32 left = (i32)(columns - number * MERKLE_BLOCK);
    u32x words[16];
    pack_element(words, block, left);
    pack_element(words + 8, block + 8, left - 8);
    hash_children(state, words, constants);
}

QK_FUNCTION void hash_finish(u32x *digest, const u32x *state, u32 variant) {
    (void)variant;
    felt_to_words(digest, felt_at(state));
}

QK_FUNCTION void hash_pair(u32x *digest, const u32x *block, u32 variant, QK_CONSTANT u32 *constants) {
    (void)variant;
    felt state[3];
    poseidon252_start_pair(state);
    poseidon252_absorb(state, block, constants);
    felt_to_words(digest, state[0]);
}

/* poseidon_hash_many of the prefix, the digest and the bits. */
QK_FUNCTION void hash_seed(u32x *seed, const grind_args args, QK_CONSTANT u32 *constants) {
    felt state[3] = {felt_small(0), felt_small(0), felt_small(0)};
    QK_NO_UNROLL
    for (u32 second = 0; second < 2; second++) {
        u32x words[16];
        QK_UNROLL
        for (u32 k = 0; k < 16; k++)
            words[k] = u32x_splat(k >= 8 && !second ? args.transcript[k - 8] : 0);
        words[0] += second ? args.bits : CIRCLE_GRIND_PREFIX;
        words[8] += second;
        poseidon252_absorb(state, words, constants);
    }
    felt_to_words(seed, state[0]);
}

QK_FUNCTION void hash_nonce(u32x *digest, const u32x *block, const grind_args args,
                            QK_CONSTANT u32 *constants) {
    hash_pair(digest, block, args.variant, constants);
}

#include "kernels/merkle/tree.h"

#include "kernels/merkle/children.h"
#include "kernels/merkle/grind.h"

/* Where a lane is in its chain. A link's message is the hash so far, a chunk, a 1, and a 0 if that makes it
 * even. */
typedef struct {
    u64 next, end; /* in the input */
    u64 room;      /* for elements in this link */
    bool open;     /* the link has not had its 1 */
} chain_cursor;

/* Writes the next element of a link's message into one lane of 8 rows of words. */
QK_FUNCTION void next_element(u32 (*words)[QK_U32_LANES], u32 lane, chain_cursor *cursor,
                              QK_GLOBAL const u32 *input, bool packed) {
    const u64 left = cursor->end - cursor->next;
    if (cursor->room == 0 || left == 0) {
        words[0][lane] = cursor->open ? 1 : 0;
        cursor->open = false;
        return;
    }
    const u32 count = !packed ? 8 : left < 7 ? (u32)left : 7;
    QK_UNROLL
    for (u32 k = 0; k < 8; k++)
        if (k < count)
            words[k][lane] = input[(packed ? cursor->next : 8 * cursor->next) + k];
    cursor->next += packed ? count : 1;
    cursor->room--;
}

/* Fills 16 words with each lane's next two elements, and gives the masks of the lanes that have any and of
 * those that are within a link. A link starts from the state (h, 0, 0), so its first element is already
 * there. */
QK_FUNCTION bool next_block(u32x *block, u32x *active, u32x *within, chain_cursor *cursors,
                            QK_GLOBAL const u32 *input, const chain_args args) {
    u32 words[16][QK_U32_LANES] = {{0}}, is_active[QK_U32_LANES], is_within[QK_U32_LANES], any = 0;
    for (u32 lane = 0; lane < QK_U32_LANES; lane++) {
        chain_cursor *cursor = &cursors[lane];
        is_within[lane] = cursor->open ? ~0U : 0;
        any |= is_active[lane] = cursor->open || cursor->next < cursor->end ? ~0U : 0;
        if (cursor->open) {
            next_element(words, lane, cursor, input, args.packed);
        } else {
            cursor->room = args.chunk;
            cursor->open = true;
        }
        next_element(words + 8, lane, cursor, input, args.packed);
    }
    u32x loaded[16];
    QK_UNROLL
    for (u32 k = 0; k < 16; k++)
        block[k] = loaded[k] = u32x_of_lanes(words[k]);
    if (args.packed) {
        felt_pack_digits(block, loaded);
        felt_pack_digits(block + 8, loaded + 8);
    }
    *active = u32x_of_lanes(is_active);
    *within = u32x_of_lanes(is_within);
    return any != 0;
}

QK_FUNCTION void hash_chains(QK_GLOBAL u32 *hashes, QK_GLOBAL const u32 *input,
                             QK_GLOBAL const chain_segment *segments, u32 count, const chain_args args,
                             QK_CONSTANT u32 *constants) {
    chain_cursor cursors[QK_U32_LANES];
    for (u32 lane = 0; lane < QK_U32_LANES; lane++) {
        const chain_segment segment = segments[lane < count ? lane : 0];
        const chain_cursor cursor = {segment.first, segment.first + segment.count, 0, false};
        cursors[lane] = cursor;
    }
    const felt zero = felt_small(0);
    felt state[3] = {zero, zero, zero}, hash = zero;
    u32x block[16], active, within;
    while (next_block(block, &active, &within, cursors, input, args)) {
        state[1] = felt_select(within, state[1], zero);
        state[2] = felt_select(within, state[2], zero);
        poseidon252_absorb(state, block, constants);
        hash = felt_select(active, state[0], hash);
    }
    felt_to_words(block, hash);
    store_hashes(hashes, 0, count, block);
}

/* Hashes each segment of the input as a chain (see quern/circle/hash.h), with a lane for each. */
QK_KERNEL(chains, chain_args, MERKLE_ITEMS) {
    QK_BUFFERS((u32, hashes)(const u32, input)(const chain_segment, segments));
    QK_FOR_ITEMS (i) {
        const u64 first = ((u64)QK_GROUP * QK_ITEMS + i) * QK_U32_LANES, left = args.segments - first;
        if (first < args.segments)
            hash_chains(hashes + 8 * first, input, segments + first,
                        left < QK_U32_LANES ? (u32)left : QK_U32_LANES, args, QK_TABLE(u32));
    }
}
