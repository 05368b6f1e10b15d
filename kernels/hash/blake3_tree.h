/* A BLAKE3 hash under way, which the host may begin and a kernel finish. All zeros is the start. */
#ifndef QK_HASH_BLAKE3_TREE_H
#define QK_HASH_BLAKE3_TREE_H

#include "kernels/launch.h"

#define BLAKE3_LEVELS 11 /* for messages of up to 2 MiB */

typedef struct {
    u32 value[8];                   /* the chaining value */
    u32 subtrees[BLAKE3_LEVELS][8]; /* of 2^k chunks, for each bit k of the number of finished chunks */
    u32 blocks;                     /* taken so far */
} blake3_tree;

#endif
