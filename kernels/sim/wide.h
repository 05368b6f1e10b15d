/* Gates on too many qubits for the pass kernel, each in a pass of its own. A gate's entries have its targets
 * in the order of their stored bits. */
#ifndef QK_SIM_WIDE_H
#define QK_SIM_WIDE_H

#include "kernels/lanes/real.h"
#include "kernels/sim/walk.h"

/* Multiplies by a dense matrix. The tile in shared memory is a matrix with a column for each vector that the
 * gate multiplies. An item makes four rows of one column, so each amplitude that it reads serves four
 * products. */
QK_KERNEL(dense, struct sim_dense_args, SIM_ITEMS) {
    QK_BUFFERS((complex1, whole_state)(const complex1, matrix));
    QK_GLOBAL complex1 *state = whole_state + (args.fixed | qk_deposit(QK_GROUP, args.group_bits));
    QK_LOCAL complex1 *tile = QK_SHARED(complex1);
    const u32 size = 1U << qk_popcount(args.targets), log_columns = qk_popcount(args.column_bits);
    const u32 column_mask = (1U << log_columns) - 1;
    QK_FOR_ITEMS (item) {
        const u32 column = item & column_mask, first = (item >> log_columns) * SIM_DENSE_ROWS;
        const u64 start = qk_deposit(column, args.column_bits);
        u64 row = qk_deposit(first, args.targets);
        for (u32 r = 0; r < SIM_DENSE_ROWS; r++, row = next_within(row, args.targets))
            tile[(first + r) << log_columns | column] = state[start | row];
    }
    QK_BARRIER();
    QK_FOR_ITEMS (item) {
        const u32 column = item & column_mask, first = (item >> log_columns) * SIM_DENSE_ROWS;
        complex1 sums[SIM_DENSE_ROWS];
        QK_UNROLL
        for (u32 r = 0; r < SIM_DENSE_ROWS; r++)
            sums[r] = complex_of(0, 0);
        for (u32 k = 0; k < size; k++) {
            const complex1 amplitude = tile[k << log_columns | column];
            QK_UNROLL
            for (u32 r = 0; r < SIM_DENSE_ROWS; r++)
                sums[r] = complex_add_product(sums[r], matrix[(first + r) * size + k], amplitude);
        }
        const u64 start = qk_deposit(column, args.column_bits);
        u64 row = qk_deposit(first, args.targets);
        QK_UNROLL
        for (u32 r = 0; r < SIM_DENSE_ROWS; r++, row = next_within(row, args.targets))
            state[start | row] = sums[r];
    }
}

/* Multiplies by a diagonal. The loop's bits are no targets, so an item needs one entry. */
QK_KERNEL(diagonal, struct sim_diagonal_args, SIM_ITEMS) {
    QK_BUFFERS((complex1, state)(const complex1, entries));
    const u64 group_start = qk_deposit(QK_GROUP, args.walk.group_bits);
    QK_PRIVATE(u64, start);
    QK_PRIVATE(complex1, entry);
    QK_FOR_ITEMS (item) {
        const u64 index = walk_start(args.walk, group_start, item);
        u32 number = 0, k = 0;
        for (u64 rest = args.targets; rest != 0; rest &= rest - 1, k++)
            number |= (index & rest & (0 - rest)) != 0 ? 1U << k : 0;
        QK_OWN(start, item) = index;
        QK_OWN(entry, item) = entries[number];
    }
    u64 step = 0;
    do {
        QK_FOR_ITEMS (item) {
            const u64 index = QK_OWN(start, item) | step;
            state[index] = complex_add_product(complex_of(0, 0), QK_OWN(entry, item), state[index]);
        }
        step = next_within(step, args.walk.loop_bits);
    } while (step != 0);
}

#endif
