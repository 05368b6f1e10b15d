/* Sums over the state. Each group writes its partial sums, and the host adds those in
 * double precision. There are no atomics, so a result is the same on every run. */
#ifndef QK_SIM_SUMS_H
#define QK_SIM_SUMS_H

#include "kernels/lanes/real.h"
#include "kernels/sim/walk.h"

/* Sums of squared magnitudes: a group gives one for each value of the item's kept bits. */
QK_KERNEL(weigh, struct sim_weigh_args, SIM_ITEMS) {
    QK_BUFFERS((const complex1, state)(real, partial_sums));
    QK_LOCAL real *sums = QK_SHARED(real);
    const u64 group_start = qk_deposit(QK_GROUP, args.walk.group_bits);
    QK_PRIVATE(u64, start);
    QK_PRIVATE(real, sum);
    QK_FOR_ITEMS (item) {
        QK_OWN(start, item) = walk_start(args.walk, group_start, item);
        QK_OWN(sum, item) = 0;
    }
    u64 step = 0;
    do {
        QK_FOR_ITEMS (item) {
            QK_OWN(sum, item) += complex_norm(state[QK_OWN(start, item) | step]);
        }
        step = next_within(step, args.walk.loop_bits);
    } while (step != 0);
    QK_FOR_ITEMS (item) {
        sums[item] = QK_OWN(sum, item);
    }
    for (u32 rest = (QK_ITEMS - 1) & ~(u32)args.kept, summed = 0; rest != 0; rest &= rest - 1) {
        const u32 bit = rest & (0 - rest);
        summed |= bit;
        QK_BARRIER();
        QK_FOR_ITEMS (item) {
            if ((item & summed) == 0)
                sums[item] += sums[item | bit];
        }
    }
    QK_BARRIER();
    const u32 outputs = 1U << qk_popcount(args.kept);
    QK_FOR_ITEMS (item) {
        if (item < outputs)
            partial_sums[(u64)QK_GROUP * outputs + item] = sums[qk_deposit(item, args.kept)];
    }
}

#endif
