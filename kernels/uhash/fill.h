/* The fill of a pack's pads, which is all that differs between revisions. Both step through a sequence that
 * starts at the state's high half, by four AES rounds at a time. */
#ifndef QK_UHASH_FILL_H
#define QK_UHASH_FILL_H

#include "kernels/hash/aes.h"
#include "kernels/uhash/pad.h"

#define UHASH_STEP_ROUNDS 4

/* What an item needs for its AES rounds and its stores. */
typedef struct {
    u32 item, callers; /* its number, and how many of the group's items have a pack */
    QK_LOCAL const u32 *table;
    bool instruction;
} uhash_filler;

/* Round k takes keys[k * spacing]. */
QK_FUNCTION qk_quad uhash_step(uhash_filler filler, qk_quad x, const qk_quad *keys, u32 spacing) {
    QK_UNROLL
    for (u32 k = 0; k < UHASH_STEP_ROUNDS; k++, keys += spacing)
        x = aes_round(x, *keys, filler.table, filler.instruction);
    return x;
}

/* Writes x and y as the half of a block at `to`, and if `twice` as the next half too. A store of half a
 * sector costs a GPU's cache as much as a whole one, so two neighbours write both their blocks together: one
 * the first quad of each sector, and the other the second. */
QK_FUNCTION void uhash_write(uhash_filler filler, QK_GLOBAL qk_quad *to, qk_quad x, qk_quad y, bool twice) {
#ifdef QK_TRADES
    const bool odd = filler.item % 2;
    const qk_quad theirs = qk_trade(qk_quad_choose(odd, x, y), filler.item, filler.callers);
    const u32 apart = UHASH_BLOCK_QUADS;
    x = qk_quad_choose(odd, theirs, x), y = qk_quad_choose(odd, y, theirs);
    to -= odd ? UHASH_BLOCK_QUADS - 1 : 0;
#else
    const u32 apart = 1;
    (void)filler;
#endif
    to[0] = x, to[apart] = y;
    if (twice)
        to[2] = x, to[2 + apart] = y;
}

/* Revision 0.4: the key of every round is the state's low half. A block is x, y, x, y, and its y is the next
 * one's x. */
QK_FUNCTION void uhash_fill_0_4(const uhash_pack *pack, uhash_filler filler) {
    const u32 chains = pack->chains, blocks = pack->blocks, stride = pack->pad.stride;
    QK_GLOBAL qk_quad *to = pack->pad.start;
    uhash_row latest;
    for (u32 lane = 0; lane < QK_U32_LANES; lane++)
        latest[lane] = uhash_step(filler, pack->state[1][lane], &pack->state[0][lane], 0);
    QK_NO_UNROLL
    for (u32 block = 0; block < blocks; block++, to += stride) {
        for (u32 lane = 0; lane < QK_U32_LANES && lane < chains; lane++) {
            const qk_quad x = latest[lane], y = uhash_step(filler, x, &pack->state[0][lane], 0);
            uhash_write(filler, to + lane * UHASH_BLOCK_QUADS, x, y, true);
            latest[lane] = y;
        }
    }
}

/* Revision 0.5.1: the keys are the first of the low half's key schedule, and each quad is a new step. A CPU
 * takes one step in all lanes before the next, as a lane's rounds each wait for the one before. */
QK_FUNCTION void uhash_fill_0_5_1(const uhash_pack *pack, uhash_filler filler) {
    const u32 chains = pack->chains, blocks = pack->blocks, stride = pack->pad.stride;
    QK_GLOBAL qk_quad *to = pack->pad.start;
    qk_quad keys[QK_U32_LANES][UHASH_STEP_ROUNDS];
    uhash_row steps[UHASH_BLOCK_QUADS];
    for (u32 lane = 0; lane < QK_U32_LANES; lane++) {
        keys[lane][0] = pack->state[0][lane];
        QK_UNROLL
        for (u32 k = 1; k < UHASH_STEP_ROUNDS; k++)
            keys[lane][k] = aes_next_key(keys[lane][k - 1], k);
        steps[UHASH_BLOCK_QUADS - 1][lane] = pack->state[1][lane];
    }
    QK_NO_UNROLL
    for (u32 block = 0; block < blocks; block++, to += stride) {
        QK_UNROLL
        for (u32 k = 0; k < UHASH_BLOCK_QUADS; k++)
            for (u32 lane = 0; lane < QK_U32_LANES && lane < chains; lane++)
                steps[k][lane] = uhash_step(filler, steps[(k - 1) % UHASH_BLOCK_QUADS][lane], keys[lane], 1);
        for (u32 lane = 0; lane < QK_U32_LANES && lane < chains; lane++) {
            uhash_write(filler, to + lane * UHASH_BLOCK_QUADS, steps[0][lane], steps[1][lane], false);
            uhash_write(filler, to + lane * UHASH_BLOCK_QUADS + 2, steps[2][lane], steps[3][lane], false);
        }
    }
}

QK_FUNCTION void uhash_fill(const uhash_pack *pack, u32 revision, uhash_filler filler) {
    if (revision == UHASH_0_4)
        uhash_fill_0_4(pack, filler);
    else
        uhash_fill_0_5_1(pack, filler);
}

#endif
