/* What the kernels of this folder and their host code (algebra/sumcheck/) agree on. */
#ifndef QK_SUMCHECK_ARGS_H
#define QK_SUMCHECK_ARGS_H

#include "kernels/field/extension_words.h"

#define MLE_ITEMS 256
#define MLE_EQ_LOG_STEPS 6

/* See totals.h. */
#define TOTAL_MAX_GROUPS 65536
#define TOTAL_COUNTERS 8      /* words for each total */
#define TOTAL_SHARED_BYTES 16 /* for each total and item */
#define TOTAL_HALVES 16       /* log2 of what the upper counters count, after TOTALS_ADD */
#define TOTAL_CARRIES 32      /* and after total_add_coordinate */
#define TOTAL_COORDINATE(counters, c, upper) ((counters)[c] + ((u64)(counters)[4 + (c)] << (upper)))

/* What a GKR layer has for numerators: none, elements of the extension or of the base field, or all ones. */
enum { GKR_PRODUCT, GKR_EXTENSION, GKR_BASE, GKR_ONES };

typedef struct {
    u64 count, per_group; /* outputs, or the terms of a sum */
    ext_words factor;     /* a fold's x, a list's scale, or a GKR round's lambda */
    u32 kind;             /* of a GKR layer */
    u32 log_width;        /* a group works on this many neighbours at each step */
} mle_args;

/* An eq table's point. y[b] is the variable of bit b of an index. The MLE_EQ_LOG_STEPS bits from log_width on
 * count a group's steps, and `steps` is the eq table of their variables alone, times the scale. */
typedef struct {
    ext_words y[32], steps[1 << MLE_EQ_LOG_STEPS];
} mle_eq_table;

#endif
