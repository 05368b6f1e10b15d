/* The arguments of the simulator's kernels, but for `pass` and `expect`. Masks and indices are of the stored
 * state.
 */
#ifndef QK_SIM_ARGS_H
#define QK_SIM_ARGS_H

#include "kernels/launch.h"

#define SIM_ITEM_BITS 8
#define SIM_ITEMS 256
#define SIM_MAX_BITS 48
#define SIM_CELL_BYTES 16 /* of an index that `pick` replaces */

/* Visits every index that agrees with `fixed` outside three masks: the item's number fills the first, the
 * group's number the second, and a loop the third. */
struct sim_walk {
    u64 fixed, item_bits, group_bits, loop_bits;
};

struct sim_weigh_args {
    struct sim_walk walk;
    u64 kept; /* the bits of the item's number that are not summed over */
};

/* A table: which of a wide gate's matrices an amplitude gets. Each of its index's `bits` adds to the number.
 */
struct sim_selection {
    u64 first, bits, adds[SIM_MAX_BITS];
};

struct sim_choose_args {
    struct sim_walk walk;
    u64 target; /* a bit, or none */
};

#define SIM_DENSE_TILE_BITS 10
#define SIM_DENSE_ROWS 4 /* that one item computes */

/* A tile is the targets and some column bits. */
struct sim_dense_args {
    u64 fixed, targets, column_bits, group_bits;
};

/* For each qubit, the bit of the stored index that holds it. */
struct sim_layout {
    u64 bit[SIM_MAX_BITS];
};

#define SIM_TRANSFER_ROW_BITS 4
#define SIM_TRANSFER_ROWS 16 /* of SIM_ITEMS amplitudes, for one group */

/* As the user numbers amplitudes, a group starts at `start` plus its number in `group_bits`. */
struct sim_transfer_table {
    struct sim_layout layout;
    u64 start, group_bits;
    u64 row[SIM_TRANSFER_ROWS], stored_row[SIM_TRANSFER_ROWS];
};

struct sim_transfer_args {
    u64 first, count; /* as the user numbers amplitudes */
    u64 to_state;
};

#endif
