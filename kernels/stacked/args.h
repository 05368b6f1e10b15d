/* What the kernels of this folder and their host code agree on. */
#ifndef QK_STACKED_ARGS_H
#define QK_STACKED_ARGS_H

#include "kernels/sumcheck/args.h"

/* On every device a group works on a tile of 512 words at a time. An item has a vector of them on a CPU, and
 * four on a GPU. */
#define STACKED_LOG_TILE 9
#define STACKED_TILE (1U << STACKED_LOG_TILE)
#define STACKED_GPU_RUN 4
#define STACKED_SHARED_BYTES (16 * STACKED_TILE)

/* In `evaluate` a column takes this much of the tile: its rows, or the widest vector. */
#define STACKED_LOG_PLACE(log_rows) ((log_rows) > 4 ? (log_rows) : 4)

/* One matrix of a launch: `columns` columns of 2^log_height words, end to end. */
typedef struct {
    i64 source; /* in words */
    u64 output; /* `combine` counts words, and `evaluate` totals (kernels/sumcheck/totals.h) */
    u32 first_group, columns, log_height;
    u32 mask; /* column j has the weight j & mask, or adds to the result (j >> log_parts) & mask */

    /* `combine` sums each piece of 2^log_piece columns, with the weights that start at this entry of the
     * tables. A piece gives a matrix of 4 << log_block columns: coefficient c of row r is in the column 4 (r
     * mod 2^log_block) + c, at r >> log_block. If `adds`, it is added to what is there. */
    u32 weights, log_piece, log_block, adds;

    /* `evaluate` sums each column's rows. A row's number is cut into its low log_rows bits, the next
     * log_steps and the rest, and its weight is the product of an entry in each of these three tables. */
    u32 rows, steps, chunks, log_rows, log_steps;
    u32 log_shifts; /* 1: each result is followed by that of the column rotated by a row */
    u32 log_parts;  /* 2: each four columns are the coefficients of one over the extension; else 0 */
    u32 unused;
} stacked_task;

typedef struct {
    u32 tasks;
} stacked_args;

#endif
