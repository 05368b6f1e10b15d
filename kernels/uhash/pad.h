/* Finds a chain's pad in the layout of args.h. */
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

#endif
