/* Sums over the state, buffer 0. Each group writes its partial sums to buffer 1, and the host adds those in
 * double precision. There are no atomics, so a result is the same on every run. */
#ifndef QK_SIM_SUMS_H
#define QK_SIM_SUMS_H

#include "kernels/lanes/real.h"
#include "kernels/sim/walk.h"

/* Sums of squared magnitudes: a group gives one for each value of the item's kept bits. */
QK_KERNEL(weigh, struct sim_weigh_args, SIM_ITEMS) {
    const QK_GLOBAL complex1 *state = QK_BUFFER(0, complex1);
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
            QK_BUFFER(1, real)[(u64)QK_GROUP * outputs + item] = sums[qk_deposit(item, args.kept)];
    }
}

typedef struct {
    real of[SIM_STRINGS];
} string_sums;

/* For each string, the sum of one part of conj(state[i ^ x]) state[i], negated where i & z has odd parity.
 * The item's and the group's share of that sign is put on at the end. */
QK_KERNEL(expect, struct sim_expect_args, SIM_ITEMS) {
    const QK_GLOBAL complex1 *state = QK_BUFFER(0, complex1);
    QK_LOCAL real *sums = QK_SHARED(real);
    const u64 group_start = qk_deposit(QK_GROUP, args.walk.group_bits);
    QK_PRIVATE(u64, start);
    QK_PRIVATE(string_sums, sum);
    QK_FOR_ITEMS (item) {
        QK_OWN(start, item) = walk_start(args.walk, group_start, item);
        QK_UNROLL
        for (int k = 0; k < SIM_STRINGS; k++)
            QK_OWN(sum, item).of[k] = 0;
    }
    u64 step = 0;
    do {
        string_sums of_re, of_im;
        QK_UNROLL
        for (int k = 0; k < SIM_STRINGS; k++) {
            const real sign = qk_popcount(step & args.z[k]) & 1 ? -1 : 1;
            of_re.of[k] = args.imaginary >> k & 1 ? 0 : sign;
            of_im.of[k] = args.imaginary >> k & 1 ? sign : 0;
        }
        QK_FOR_ITEMS (item) {
            const u64 index = QK_OWN(start, item) | step;
            const complex1 a = state[index], b = state[index ^ args.x];
            const real re = b.re * a.re + b.im * a.im, im = b.re * a.im - b.im * a.re;
            QK_UNROLL
            for (int k = 0; k < SIM_STRINGS; k++)
                QK_OWN(sum, item).of[k] += of_re.of[k] * re + of_im.of[k] * im;
        }
        step = next_within(step, args.walk.loop_bits);
    } while (step != 0);
    QK_FOR_ITEMS (item) {
        QK_UNROLL
        for (u32 k = 0; k < SIM_STRINGS; k++) {
            const real value = QK_OWN(sum, item).of[k];
            sums[k * QK_ITEMS + item] = qk_popcount(QK_OWN(start, item) & args.z[k]) & 1 ? -value : value;
        }
    }
    for (u32 span = QK_ITEMS / 2; span != 0; span /= 2) {
        QK_BARRIER();
        QK_FOR_ITEMS (item) {
            for (u32 k = 0; k < SIM_STRINGS && item < span; k++)
                sums[k * QK_ITEMS + item] += sums[k * QK_ITEMS + item + span];
        }
    }
    QK_BARRIER();
    QK_FOR_ITEMS (item) {
        if (item < SIM_STRINGS)
            QK_BUFFER(1, real)[(u64)QK_GROUP * SIM_STRINGS + item] = sums[(u64)item * QK_ITEMS];
    }
}

#endif
