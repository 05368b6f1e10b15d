/* Reaches amplitudes of the state in the user's order, whatever order the passes left it in. */
#ifndef QK_SIM_ACCESS_H
#define QK_SIM_ACCESS_H

#include "kernels/lanes/real.h"
#include "kernels/sim/walk.h"

/* Copies a range of amplitudes out of the state or into it. Items are neighbours in the range, and an item's
 * rows are neighbours in the state, so both sides use whole cache lines. */
QK_KERNEL(transfer, struct sim_transfer_args, SIM_ITEMS) {
    QK_BUFFERS((complex1, state)(complex1, range));
    QK_CONSTANT struct sim_transfer_table *table = QK_TABLE(struct sim_transfer_table);
    const u64 start = table->start + qk_deposit(QK_GROUP, table->group_bits);
    const u64 stored_start = mapped_index(&table->layout, start);
    QK_FOR_ITEMS (item) {
        const u64 stored = stored_start | mapped_index(&table->layout, item);
        for (u32 r = 0; r < SIM_TRANSFER_ROWS; r++) {
            const u64 at = start + table->row[r] + item - args.first; /* wraps before the range */
            if (at < args.count && args.to_state)
                state[stored | table->stored_row[r]] = range[at];
            else if (at < args.count)
                range[at] = state[stored | table->stored_row[r]];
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

#endif
