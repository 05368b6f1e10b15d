/* The program of one pass of blocks, as the host writes it and kernels/sim/blocks.h reads it.
 *
 * A group holds a tile of 9 to 12 bits in shared memory, in doubles, and each stage applies one block to it:
 * an 8 by 8 matrix on three of those bits, its targets. In a stage an item has 16 amplitudes, its slots, and
 * the tile's bits have these parts:
 *
 *   lane bits 0 and 1, and slot bit 1   the targets, which make an amplitude's row
 *   lane bits 2 to 4                    its line
 *   slot bits 0, 2 and 3                its column
 *   the rest                            the sub-group's number
 *
 * A place is the group's number and below it the sub-group's. Up to three conditions on the place, the
 * selectors, choose the matrix, so a sub-group needs only one. Before the matrix a stage may multiply each
 * amplitude by a phase that is a product of three factors: for its row and its place, its row and its line,
 * and its row and its column. That covers any product of phases on a target and one other qubit.
 *
 * A narrow block leaves its third target alone. Its complex matrix of 4 by 4 is one real operand, in the
 * place of the first of the three, that takes four real and four imaginary parts to four complex numbers.
 *
 * A wide block has slot bit 2, or bits 2 and 3, as further targets, and no phases. Its matrix is `span` by
 * `span` of those of 8 by 8, row by row.
 *
 * What all items read alike is in the table: a sim_block_pass. The rest is in a buffer, the data, which
 * starts with a sim_block_item for each item. Offsets are in bytes, and those in shared memory combine by
 * XOR. */
#ifndef QK_SIM_BLOCK_TABLE_H
#define QK_SIM_BLOCK_TABLE_H

#include "kernels/sim/program.h"

#define SIM_BLOCK_TARGETS 3
#define SIM_BLOCK_ROWS 8
#define SIM_BLOCK_SELECTORS 3
#define SIM_BLOCK_LANE_BITS 5
#define SIM_BLOCK_LANES 32
#define SIM_BLOCK_LEAST_TILE_BITS (SIM_BLOCK_LANE_BITS + SIM_SLOT_BITS)
#define SIM_BLOCK_MOST_TILE_BITS 12
#define SIM_BLOCK_MOST_STAGES 64
/* With these, three tiles and their factors still fit an H100's multiprocessor. */
#define SIM_BLOCK_MOST_PHASED 9
#define SIM_BLOCK_MOST_RUNS 128
#define SIM_BLOCK_RUN_TERMS 8

/* The matrix C + iD is three operands of QK_MULTIPLY_DOUBLES, each a pair of doubles for every lane: C,
 * -(C + D) and D - C. Its rows are in the order 0, 4, 1, 5 and so on, so that results land in their slots. */
#define SIM_BLOCK_MATRIX_PAIRS (3 * SIM_BLOCK_LANES)

/* Where an item's first slot is when the tile is loaded and stored. */
struct sim_block_item {
    u64 in_state;
    u32 loaded, stored; /* in shared memory */
};

/* A phased stage has three tables of complex factors in the data, for the terms within the tile. Each has an
 * entry 8 k + row, where k is the line, the column or the sub-group's number. */
enum {
    SIM_BLOCK_BY_LINE = 0,
    SIM_BLOCK_BY_COLUMN = 64,
    SIM_BLOCK_BY_SUBGROUP = 128,
    SIM_BLOCK_FACTORS = 192
};

/* The other terms come in runs, of those that ask the same of the tile. While its tile arrives a group
 * multiplies the terms of each run that hold for its number, and then the runs into the third table. Shared
 * memory has the tile, those tables, and the runs' products. */
struct sim_block_run {
    u32 mask[SIM_BLOCK_RUN_TERMS], want[SIM_BLOCK_RUN_TERMS];
    u64 factors[SIM_BLOCK_RUN_TERMS][2]; /* complex doubles */
};

struct sim_block_phases {
    u32 factors; /* as in the stage */
    u32 first_run, end_run;
};

struct sim_block_stage {
    u32 slot[SIM_SLOT_BITS];                                  /* in shared memory, for each slot bit */
    u32 mask[SIM_BLOCK_SELECTORS], want[SIM_BLOCK_SELECTORS]; /* selector k is bit k of a matrix's number */
    u32 idle;     /* a bit for each matrix that need not be applied */
    u32 homes;    /* in the data: for each item, a u32 that says where its first slot is in shared memory */
    u32 matrices; /* in the data */
    u32 factors;  /* in the data; 0 for a stage without phases */
    u32 place_factors; /* in shared memory: the third table, once the runs are in it */
    u32 span;          /* 1; for a narrow block 0, and for a wide one 2 or 4 */
};

struct sim_block_pass {
    struct sim_gaps gaps;
    u64 in_state[SIM_SLOTS]; /* these three as in sim_block_item, for each slot */
    u32 loaded[SIM_SLOTS], stored[SIM_SLOTS];
    u32 stage_count, phased_count, run_count;
    u32 runs_at; /* in the data */
    struct {
        u8 mask, want; /* the entries that it multiplies */
    } runs[SIM_BLOCK_MOST_RUNS];
    struct sim_block_phases phases[SIM_BLOCK_MOST_PHASED];
    u32 unused;
    struct sim_block_stage stages[SIM_BLOCK_MOST_STAGES];
};

struct sim_block_args {
    u64 readable; /* bytes of the state; the rest is taken for zeros, whatever it holds */
};

#endif
