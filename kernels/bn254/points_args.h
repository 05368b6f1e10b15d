/* What the kernels that make points take. */
#ifndef QK_BN254_POINTS_ARGS_H
#define QK_BN254_POINTS_ARGS_H

#include "kernels/bn254/msm_args.h"

#define POINTS_ITEMS 128
#define POINTS_RUN 32 /* points that share an inversion */

/* For `multiples`, all the shape's windows are wide. */
typedef struct {
    msm_shape shape;
    u64 count;
} points_args;

#endif
