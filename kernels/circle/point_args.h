/* What the kernels of point.c and their host code agree on. */
#ifndef QK_CIRCLE_POINT_ARGS_H
#define QK_CIRCLE_POINT_ARGS_H

#include "kernels/field/extension_words.h"

#define POINT_WEIGHTED_COLUMNS 8 /* that share one read of the weights */

/* A column is read in tiles, one for each group. An item of the group takes `steps` runs of four vectors, a
 * group's width apart. So each bit of an index tells the tile, or a lane of some item, or a word that the
 * lane reads; and a basis function is a product from three tables. */
enum { POINT_OF_WORD, POINT_OF_LANE, POINT_OF_TILE, POINT_TABLES };

typedef struct {
    ext_words factors[30];    /* for each bit of an index */
    u32 bits[POINT_TABLES];   /* the mask of those that a table covers */
    u32 starts[POINT_TABLES]; /* in QM31, from the start of the first */
    u64 counters;             /* words to clear */
} point_basis_args;

typedef struct {
    i64 only_offset; /* of a launch's column if it has but one; otherwise the table has their offsets */
    u32 columns, rows, tiles, steps;
    u32 starts[POINT_TABLES + 1];
} point_sum_args;

typedef struct {
    ext_words x, y;
    ext_words scale; /* the domain's vanishing polynomial at (x, y), over its size */
    u32 rows;
} point_weights_args;

#endif
