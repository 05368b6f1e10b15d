/* Gates on too many qubits for the pass kernel, each in a pass of its own. A gate has one matrix, or several
 * for its selecting qubits to choose from. Entries have its targets in the order of their stored bits. */
#ifndef QK_SIM_WIDE_H
#define QK_SIM_WIDE_H

#include "kernels/lanes/real.h"
#include "kernels/sim/walk.h"

/* What those of an index's bits that are `among` add to its matrix's number. */
QK_FUNCTION u64 selected(QK_CONSTANT struct sim_selection *selection, u64 among, u64 index) {
    u64 number = 0;
    for (u64 rest = selection->bits & among; rest != 0; rest &= rest - 1)
        number |= index & rest & (0 - rest) ? selection->adds[qk_popcount(~rest & (rest - 1))] : 0;
    return number;
}

/* Multiplies by a dense matrix. The tile in shared memory is a matrix with a column for each vector that the
 * gate multiplies. An item makes four rows of one column, so each amplitude that it reads serves four
 * products. */
QK_KERNEL(dense, struct sim_dense_args, SIM_ITEMS) {
    QK_BUFFERS((complex1, whole_state)(const complex1, matrices));
    QK_CONSTANT struct sim_selection *selection = QK_TABLE(struct sim_selection);
    const u64 group_start = args.fixed | qk_deposit(QK_GROUP, args.group_bits);
    QK_GLOBAL complex1 *state = whole_state + group_start;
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
        const u64 start = qk_deposit(column, args.column_bits);
        QK_GLOBAL const complex1 *matrix =
            matrices + (selection->first | selected(selection, ~(u64)0, group_start | start)) * size * size;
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
        u64 row = qk_deposit(first, args.targets);
        QK_UNROLL
        for (u32 r = 0; r < SIM_DENSE_ROWS; r++, row = next_within(row, args.targets))
            state[start | row] = sums[r];
    }
}

/* Multiplies by a matrix on one target, or with none by a number, as a diagonal does. The loop's bits select
 * nothing, so an item needs one matrix. */
QK_KERNEL(choose, struct sim_choose_args, SIM_ITEMS) {
    QK_BUFFERS((complex1, state)(const complex1, matrices));
    QK_CONSTANT struct sim_selection *selection = QK_TABLE(struct sim_selection);
    const u64 group_start = qk_deposit(QK_GROUP, args.walk.group_bits),
              first = selection->first | selected(selection, args.walk.group_bits, group_start);
    const complex1 zero = complex_of(0, 0);
    QK_PRIVATE(u64, start);
    QK_PRIVATE(u64, number);
    QK_FOR_ITEMS (item) {
        QK_OWN(start, item) = walk_start(args.walk, group_start, item);
        QK_OWN(number, item) = first | selected(selection, args.walk.item_bits, QK_OWN(start, item));
    }
    u64 step = 0;
    do {
        QK_FOR_ITEMS (item) {
            const u64 index = QK_OWN(start, item) | step;
            const complex1 a = state[index];
            if (args.target) {
                QK_GLOBAL const complex1 *m = matrices + 4 * QK_OWN(number, item);
                const complex1 b = state[index | args.target];
                state[index] = complex_add_product(complex_add_product(zero, m[0], a), m[1], b);
                state[index | args.target] = complex_add_product(complex_add_product(zero, m[2], a), m[3], b);
            } else {
                state[index] = complex_add_product(zero, matrices[QK_OWN(number, item)], a);
            }
        }
        step = next_within(step, args.walk.loop_bits);
    } while (step != 0);
}

#endif
