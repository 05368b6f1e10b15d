/* What LogUp's kernels and the host share. */
#ifndef QK_CIRCLE_LOGUP_ARGS_H
#define QK_CIRCLE_LOGUP_ARGS_H

#include "kernels/field/extension_words.h"

/* The number of an AIR_STORE says what its value x and its sum s do to the batch's fraction N / D, in this
 * order. A fraction x / s is LOGUP_SETS if it is its batch's first, and else both LOGUP_SCALES. One with a
 * numerator in QM31 takes three stores, with x = 0: its denominator, its numerator and its denominator. */
enum {
    LOGUP_SETS = 1,               /* N = x, D = s */
    LOGUP_SCALES_NUMERATOR = 2,   /* N = N s + x D */
    LOGUP_ADDS = 4,               /* N = N + s D */
    LOGUP_SCALES_DENOMINATOR = 8, /* D = D s */
    LOGUP_ENDS_BATCH = 16,        /* the fraction is used, and becomes 0 / 1 */
};

/* A program's extra data is one of these for each batch. */
struct __attribute__((aligned(16))) logup_batch {
    ext_offsets column;
    /* For constraints. */
    ext_words weight;
    ext_words mean; /* of the rows' sums; the last batch alone uses it */
    u32 is_first, is_last;
    u32 row_above; /* as a distance for air_moved_row */
    u32 unused;
};

/* The interaction trace's workspace starts with these words. The levels of its scan follow. */
struct logup_outcome {
    ext_words claimed_sum;
    u32 zeros; /* how many items met a denominator that is zero */
    u32 unused[3];
};

/* One level of the scan: each of 2^log_nodes nodes has the sum of 2^log_fan children. */
struct logup_level {
    ext_offsets children;
    u64 nodes; /* in words, from the workspace's start */
    u32 log_nodes, log_fan;
    u32 has_rows; /* as its children */
    u32 share;    /* of the claimed sum, for the rows under a child */
};

#endif
