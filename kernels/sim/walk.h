/* Follows a sim_walk, and translates indices. */
#ifndef QK_SIM_WALK_H
#define QK_SIM_WALK_H

#include "kernels/language.h"
#include "kernels/sim/args.h"

/* Counts within the bits of a mask; gives 0 after the last. */
QK_FUNCTION u64 next_within(u64 x, u64 mask) {
    return (x - mask) & mask;
}

/* The index at which an item starts. */
QK_FUNCTION u64 walk_start(struct sim_walk walk, u64 group_start, u32 item) {
    return walk.fixed | group_start | qk_deposit(item, walk.item_bits);
}

/* Moves each bit of an index to its place in a layout. */
QK_FUNCTION u64 mapped_index(QK_CONSTANT struct sim_layout *layout, u64 index) {
    u64 mapped = 0;
    for (u32 k = 0; index != 0; k++, index >>= 1)
        mapped |= layout->bit[k] & (0 - (index & 1));
    return mapped;
}

#endif
