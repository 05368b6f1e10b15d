/* Finds a chain's pad in the layout of args.h, and keeps the chains that an item works on. */
#ifndef QK_UHASH_PAD_H
#define QK_UHASH_PAD_H

#include "kernels/lanes/rows.h"
#include "kernels/uhash/args.h"

#define UHASH_BLOCK_QUADS 4

typedef struct {
    QK_GLOBAL qk_quad *start; /* block 0; the next chain's follows it, within the bundle */
    u32 stride;               /* quads from one block to the next */
} uhash_pad;

QK_FUNCTION uhash_pad uhash_pad_of(QK_GLOBAL qk_quad *pads, u32 chain, u32 hashes, u32 width, u32 blocks) {
    const u32 column = chain % width, first = chain - column, left = hashes * UHASH_CHAINS - first;
    uhash_pad pad;
    pad.start = pads + ((u64)first * blocks + column) * UHASH_BLOCK_QUADS;
    pad.stride = (left < width ? left : width) * UHASH_BLOCK_QUADS;
    return pad;
}

typedef qk_quad uhash_row[QK_U32_LANES];

/* An item's chains: one on a GPU, and one in each lane on a CPU. */
typedef struct {
    uhash_row state[2];
    u32 round[QK_U32_LANES]; /* starts at minus the delay */
    u32 at[QK_U32_LANES];    /* that round's block, in quads from pad.start */
    uhash_pad pad;           /* of lane 0 */
    u32 chains;
    u32 blocks;
} uhash_pack;

#endif
