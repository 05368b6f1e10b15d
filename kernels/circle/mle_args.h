/* What the kernels of mle.c and their host code agree on. */
#ifndef QK_CIRCLE_MLE_ARGS_H
#define QK_CIRCLE_MLE_ARGS_H

#include "kernels/field/qm31_words.h"

#define MLE_ITEMS 256
#define MLE_EQ_LOG_STEPS 6

/* What a layer has for numerators, in the order of quern_gkr_kind. */
enum { GKR_PRODUCT, GKR_SECURE, GKR_BASE, GKR_ONES };

typedef struct {
    u64 count, per_group; /* outputs, or the terms of a sum */
    qm31_words factor;    /* a fold's x, or a round's lambda */
    u32 kind;             /* of a layer */
    u32 log_width;        /* a group works on this many neighbours at each step */
} mle_args;

/* The variables by the bit of the index that is theirs, but for the bits that count a group's steps: their
 * products, with the scale, are in `steps`. */
typedef struct {
    qm31_words y[32], steps[1 << MLE_EQ_LOG_STEPS];
} mle_eq_table;

#endif
