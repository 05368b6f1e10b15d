/* Reaches amplitudes of the state in the user's order, whatever order the passes left it in. */
#ifndef QK_SIM_ACCESS_H
#define QK_SIM_ACCESS_H

#include "kernels/lanes/real.h"
#include "kernels/sim/args.h"

QK_FUNCTION u64 stored_index(QK_CONSTANT struct sim_layout *layout, u64 index) {
    u64 stored = 0;
    for (u32 q = 0; index != 0; q++, index >>= 1)
        stored |= index & 1 ? layout->bit[q] : 0;
    return stored;
}

/* Copies a range of amplitudes out of the state or into it. The table is the layout. Rows start at multiples
 * of SIM_ITEMS, so that the row's and the item's parts of an index are translated apart. */
QK_KERNEL(transfer, struct sim_transfer_args, SIM_ITEMS) {
    QK_BUFFERS((complex1, state)(complex1, range));
    QK_CONSTANT struct sim_layout *layout = QK_TABLE(struct sim_layout);
    QK_PRIVATE(u64, within_row);
    QK_FOR_ITEMS (item) {
        QK_OWN(within_row, item) = stored_index(layout, item);
    }
    u64 row = (args.first / SIM_ITEMS + (u64)QK_GROUP * SIM_TRANSFER_ROWS) * SIM_ITEMS;
    for (u32 r = 0; r < SIM_TRANSFER_ROWS && row < args.first + args.count; r++, row += SIM_ITEMS) {
        QK_GLOBAL complex1 *stored_row = state + stored_index(layout, row);
        QK_FOR_ITEMS (item) {
            const u64 at = row + item - args.first; /* wraps before the range */
            if (at < args.count && args.to_state)
                stored_row[QK_OWN(within_row, item)] = range[at];
            else if (at < args.count)
                range[at] = stored_row[QK_OWN(within_row, item)];
        }
    }
}

/* Reads amplitudes by index. There are `args` cells of 16 bytes. Each starts with a stored index, which its
 * amplitude replaces. */
QK_KERNEL(pick, u64, SIM_ITEMS) {
    QK_BUFFERS((const complex1, state)(u64, cells));
    QK_FOR_ITEMS (item) {
        const u64 number = (u64)QK_GROUP * QK_ITEMS + item;
        if (number < args) {
            QK_GLOBAL u64 *cell = cells + 2 * number;
            *(QK_GLOBAL complex1 *)cell = state[*cell];
        }
    }
}

/* Each shot goes through its block, in the user's order, until the weights pass its depth, and replaces its
 * index with the number of the amplitude there. Rounding never makes it stop at a zero. Entry k of the table
 * is what changes in the stored index when a count carries into bit k. */
QK_KERNEL(sample, struct sim_sample_args, SIM_ITEMS) {
    QK_BUFFERS((const complex1, state)(struct sim_shot, shots));
    QK_FOR_ITEMS (item) {
        const u64 number = (u64)QK_GROUP * QK_ITEMS + item;
        if (number < args.shots) {
            QK_GLOBAL struct sim_shot *shot = shots + number;
            real depth = *(QK_GLOBAL real *)&shot->depth;
            u64 index = shot->index, found = 0;
            for (u64 k = 0; k < args.block_size && depth >= 0; k++) {
                const real weight = complex_norm(state[index]);
                found = weight > 0 ? k : found;
                depth -= weight;
                index ^= QK_TABLE(u64)[qk_popcount(k ^ (k + 1)) - 1];
            }
            shot->index = found;
        }
    }
}

#endif
