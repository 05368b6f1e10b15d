/* What the kernels of fri.c and their host code agree on. */
#ifndef QK_CIRCLE_FRI_ARGS_H
#define QK_CIRCLE_FRI_ARGS_H

#include "kernels/field/extension_words.h"

/* The most folds in one launch. With four, neighbouring items' loads lie so far apart that a second launch is
 * faster. */
#define FRI_MAX_STEPS 3
#define FRI_LANE_ROWS (1 << FRI_MAX_STEPS)
#define FRI_IMBALANCE_STEPS 16 /* for each item, unless the groups would be too many */

typedef struct {
    ext_offsets out, in;
    ext_words alphas[FRI_MAX_STEPS];
    u32 rows; /* of the input */
    u32 steps;
    u64 from_circle;
} fri_fold_args;

typedef struct {
    ext_offsets out, in;
    u32 middle; /* half of the rows */
    u32 inverse_of_rows;
} fri_decompose_args;

typedef struct {
    i64 to[16];
    ext_offsets from;
    u64 rows; /* of the packed columns */
} fri_pack_args;

#endif
