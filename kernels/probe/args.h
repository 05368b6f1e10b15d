/* What the probe's kernels and their host code agree on. */
#ifndef QK_PROBE_ARGS_H
#define QK_PROBE_ARGS_H

#include "kernels/launch.h"

#define PROBE_ITEMS 256
#define PROBE_VECTORS_PER_ITEM 4 /* of butterflies */
#define PROBE_KEYS_PER_GROUP 32768
#define PROBE_MAX_SHARED_BINS 4096
#define PROBE_RUN 32 /* numbers that a scan sums: a sub-group's */
#define PROBE_TILES_PER_GROUP 4
#define PROBE_SUM_ENTRIES 128    /* 16 by 8 */
#define PROBE_FACTOR_ENTRIES 192 /* 16 by 8 and 8 by 8, where four bytes are one entry */

typedef struct {
    u64 count;
    u32 rounds; /* of the butterfly and the product */
    u32 bins;   /* of the histogram: a power of two */
} probe_args;

#endif
