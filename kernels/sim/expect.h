/* Pauli expectation values of the state: for each string, the sum of the real or imaginary parts of
 * conj(state[i ^ x]) state[i], negated where i & z has odd parity. Each group writes its partial sums.
 *
 * A tile is a coset of a subspace of the indices that holds every string's x, so one reading of the state
 * serves them all. It lies in shared memory as rows, with a column for each item and a tile for each lane.
 * Neighbouring strings with the same x share their products, and then cost one operation an amplitude. */
#ifndef QK_SIM_EXPECT_H
#define QK_SIM_EXPECT_H

#include "kernels/lanes/real.h"
#include "kernels/sim/expect_table.h"

typedef QK_CONSTANT struct sim_expect_table *expect_table;

/* Adds the steps that the bits of `number` select. */
QK_FUNCTION struct sim_step step_by(struct sim_step from, QK_CONSTANT struct sim_step *steps, u64 number) {
    for (; number != 0; number >>= 1, steps++) {
        from.offset ^= number & 1 ? steps->offset : 0;
        from.flips ^= number & 1 ? steps->flips : 0;
    }
    return from;
}

/* A GPU's items read neighbouring cells at once, and a CPU's item reads them in turn. */
QK_FUNCTION u32 cell(struct sim_expect_args args, u32 row, u32 column) {
    return LANES == 1 ? row << args.column_bits ^ column : column * SIM_EXPECT_ROWS ^ row;
}

typedef struct {
    reals of[SIM_STRINGS];
} string_sums;

#if LANES == 1

#define SUMS_OF_ITEMS(x) QK_PRIVATE(string_sums, x)
#define SUMS_OF(x, item) QK_OWN(x, item)
#define HAS_SUMS(item) true

QK_FUNCTION complexes load_lanes(const QK_GLOBAL u8 *state, expect_table table, u64 offset) {
    (void)table;
    return *(const QK_GLOBAL complex1 *)(state + offset);
}

#else

/* One thread runs all the items, so they add to the same sums. */
#define SUMS_OF_ITEMS(x) string_sums x
#define SUMS_OF(x, item) (x)
#define HAS_SUMS(item) ((item) == 0)

QK_FUNCTION complexes load_lanes(const u8 *state, expect_table table, u64 offset) {
    u64 offsets[LANES];
    QK_UNROLL
    for (int l = 0; l < LANES; l++)
        offsets[l] = offset ^ table->lanes[l].offset;
    return complexes_gather(state, offsets);
}

#endif

/* The sum of a column's products, each with its row's sign. */
QK_FUNCTION reals fold_rows(const reals *p, QK_CONSTANT real *signs) {
    return (p[0] + signs[0] * p[1] + signs[1] * (p[2] + signs[0] * p[3])) +
           signs[2] * (p[4] + signs[0] * p[5] + signs[1] * (p[6] + signs[0] * p[7]));
}

QK_FUNCTION void multiply_column(reals *products, const complexes *own, const QK_LOCAL complexes *tile,
                                 struct sim_expect_args args, u32 column, u32 x) {
    QK_UNROLL
    for (u32 row = 0; row < SIM_EXPECT_ROWS; row++) {
        complexes other;
        COMPLEXES_COPY(other, tile[cell(args, row, column) ^ x]);
        products[row] = other.re * own[row].re + other.im * own[row].im;
    }
}

/* The loops are unrolled to keep the sums in registers, and are two so that absent strings are skipped
 * quickly. */
QK_FUNCTION void add_column(string_sums *sums, struct sim_expect_args args, expect_table table,
                            const QK_LOCAL complexes *tile, u32 column, u32 flips) {
    enum { BLOCK = 8 };
    complexes own[SIM_EXPECT_ROWS]; /* times -i, for imaginary parts */
    reals products[SIM_EXPECT_ROWS];
    QK_UNROLL
    for (u32 row = 0; row < SIM_EXPECT_ROWS; row++) {
        complexes z;
        COMPLEXES_COPY(z, tile[cell(args, row, column)]);
        own[row].re = args.imaginary ? z.im : z.re;
        own[row].im = args.imaginary ? -z.re : z.im;
        products[row] = reals_of(0);
    }
    QK_UNROLL
    for (u32 first = 0; first < SIM_STRINGS; first += BLOCK) {
        if (first >= args.count)
            continue;
        QK_UNROLL
        for (u32 k = first; k < first + BLOCK; k++) {
            if (k >= args.count)
                continue;
            if (args.fresh >> k & 1)
                multiply_column(products, own, tile, args, column, table->x[k]);
            const real sign = flips >> k & 1 ? (real)-1 : (real)1;
            sums->of[k] += sign * fold_rows(products, (QK_CONSTANT real *)table->row_signs[k]);
        }
    }
}

/* The bound leaves an item 128 registers, so that one group loads while another computes. */
QK_KERNEL(expect, struct sim_expect_args, 2 * SIM_ITEMS) {
    QK_BUFFERS((u8, state)(real, partial_sums));
    expect_table table = QK_TABLE(struct sim_expect_table);
    QK_LOCAL complexes *tile = QK_SHARED(complexes);
    const struct sim_step origin = {0, 0}, group = step_by(origin, table->groups, QK_GROUP);
    QK_PRIVATE(struct sim_step, column);
    SUMS_OF_ITEMS(sums);
    QK_FOR_ITEMS (item) {
        QK_OWN(column, item) = step_by(group, table->columns, item);
        QK_UNROLL
        for (u32 k = 0; k < SIM_STRINGS && HAS_SUMS(item); k++)
            SUMS_OF(sums, item).of[k] = reals_of(0);
    }
    struct sim_step corner = origin; /* goes through the group's tiles by a Gray code */
    for (u64 number = 0; number < args.tiles; number++) {
        /* Columns change places, or a compiler would keep each string's address in a register of its own. */
        const u32 turn = number & 1;
        QK_FOR_ITEMS (item) {
            QK_UNROLL
            for (u32 row = 0; row < SIM_EXPECT_ROWS; row++) {
                const complexes loaded =
                    load_lanes(state, table, QK_OWN(column, item).offset ^ corner.offset ^ table->rows[row]);
                COMPLEXES_COPY(tile[cell(args, row, item ^ turn)], loaded);
            }
        }
        QK_BARRIER();
        QK_FOR_ITEMS (item) {
            add_column(&SUMS_OF(sums, item), args, table, tile, item ^ turn,
                       (u32)(QK_OWN(column, item).flips ^ corner.flips));
        }
        QK_BARRIER();
        corner = step_by(corner, table->tiles + qk_popcount(number & ~(number + 1)), 1);
    }
    QK_GLOBAL real *totals = partial_sums + (u64)QK_GROUP * args.count;
#if LANES == 1
    enum { BATCH = 2 * SIM_EXPECT_ROWS }; /* as many reals as a column has room for */
    QK_LOCAL real *shown = QK_SHARED(real);
    QK_UNROLL
    for (u32 first = 0; first < SIM_STRINGS; first += BATCH) {
        if (first >= args.count)
            continue;
        QK_FOR_ITEMS (item) {
            QK_UNROLL
            for (u32 k = 0; k < BATCH; k++)
                shown[item * BATCH + (k + item) % BATCH] = QK_OWN(sums, item).of[first + k];
        }
        QK_BARRIER();
        QK_FOR_ITEMS (item) {
            if (item < BATCH && first + item < args.count) {
                real total = 0;
                for (u32 other = 0; other < QK_ITEMS; other++)
                    total += shown[other * BATCH + (item + other) % BATCH];
                totals[first + item] = total;
            }
        }
        QK_BARRIER();
    }
#else
    for (u32 k = 0; k < args.count; k++) {
        totals[k] = 0;
        for (int l = 0; l < LANES; l++)
            totals[k] += table->lanes[l].flips >> k & 1 ? -sums.of[k][l] : sums.of[k][l];
    }
#endif
}

#endif
