/* What the probe's kernels and their host code agree on. */
#ifndef QK_PROBE_ARGS_H
#define QK_PROBE_ARGS_H

#include "kernels/launch.h"

#define PROBE_ITEMS 256
#define PROBE_VECTORS_PER_ITEM 4 /* of butterflies */
#define PROBE_KEYS_PER_GROUP 32768
#define PROBE_MAX_SHARED_BINS 4096

typedef struct {
    u64 count;
    u32 rounds; /* of the butterfly and the product */
    u32 bins;   /* of the histogram: a power of two */
} probe_args;

#endif
