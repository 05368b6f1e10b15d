/* Applies many gates in one read and one write of the state, as the blocks of block_table.h. Define
 * STORED_BYTES, the size of a real number in the state, first; and WIDE, as 1 if blocks may be wide, which
 * takes more registers.
 *
 * Why it is fast: however many gates a block stands for, it costs one trip through shared memory and three
 * real matrix products, by Gauss's trick, on the tensor cores. Three groups fit a multiprocessor, so one
 * moves its tile while the others compute, and about seven stages hide behind the memory's time. */
#ifndef QK_SIM_BLOCKS_H
#define QK_SIM_BLOCKS_H

#define REAL_BYTES 8

#include "kernels/group/copy.h"
#include "kernels/group/matrix.h"
#include "kernels/lanes/real.h"
#include "kernels/sim/block_table.h"
#include "kernels/sim/gaps.h"

#define BLOCK_ITEMS (1 << (SIM_BLOCK_MOST_TILE_BITS - SIM_SLOT_BITS))
#define FROM_SHARED(offset) (*(const QK_LOCAL complex1 *)(shared + (offset)))
#define IN_SHARED(offset) (*(QK_LOCAL complex1 *)(shared + (offset)))

typedef QK_CONSTANT struct sim_block_pass *pass_pointer;
typedef QK_CONSTANT struct sim_block_stage *stage_pointer;

#if STORED_BYTES == 8
typedef complex1 stored_complex;
#else
typedef struct __attribute__((aligned(8))) {
    float re, im;
} stored_complex;
#endif

/* `readable` counts from the tile's start. */
QK_FUNCTION void load_tile(QK_LOCAL u8 *shared, const QK_GLOBAL u8 *tile, i64 readable, pass_pointer pass,
                           struct sim_block_item item) {
    tile += item.in_state;
    readable -= (i64)item.in_state;
    QK_UNROLL
    for (int s = 0; s < SIM_SLOTS; s++) {
        const QK_GLOBAL stored_complex *from = (const QK_GLOBAL stored_complex *)(tile + pass->in_state[s]);
#if STORED_BYTES == 8
        if ((i64)pass->in_state[s] < readable)
            qk_copy_start(&IN_SHARED(item.loaded ^ pass->loaded[s]), from);
        else
            IN_SHARED(item.loaded ^ pass->loaded[s]) = complex_of(0, 0);
#else
        stored_complex z = {0, 0};
        if ((i64)pass->in_state[s] < readable)
            z = *from;
        IN_SHARED(item.loaded ^ pass->loaded[s]) = complex_of(z.re, z.im);
#endif
    }
    qk_copy_commit();
}

QK_FUNCTION void store_tile(const QK_LOCAL u8 *shared, QK_GLOBAL u8 *tile, pass_pointer pass,
                            struct sim_block_item item) {
    QK_UNROLL
    for (int s = 0; s < SIM_SLOTS; s++) {
        const complex1 z = FROM_SHARED(item.stored ^ pass->stored[s]);
#if STORED_BYTES == 8
        const stored_complex rounded = z;
#else
        const stored_complex rounded = {(float)z.re, (float)z.im};
#endif
        *(QK_GLOBAL stored_complex *)(tile + item.in_state + pass->in_state[s]) = rounded;
    }
}

QK_FUNCTION complex1 times(complex1 a, complex1 b) {
    return complex_of(a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re);
}

/* Leaves the product of each run of terms, for this group, in `products`. */
QK_FUNCTION void multiply_runs(QK_LOCAL complex1 *products, const QK_GLOBAL struct sim_block_run *runs,
                               u32 count, u32 group, u32 items, u32 item) {
    for (u32 k = item; k < count; k += items) {
        complex1 product = complex_of(1, 0);
        QK_UNROLL
        for (int t = 0; t < SIM_BLOCK_RUN_TERMS; t++) {
            const complex1 next = times(product, *(const QK_GLOBAL complex1 *)runs[k].factors[t]);
            if ((group & runs[k].mask[t]) == runs[k].want[t])
                product = next;
        }
        products[k] = product;
    }
}

/* From those, works out the factors for the rows and places of all phased stages, each of which has items
 * / 4.
 */
QK_FUNCTION void find_place_factors(QK_LOCAL complex1 *factors, const QK_LOCAL complex1 *products,
                                    const QK_GLOBAL u8 *data, pass_pointer pass, u32 items, u32 item) {
    const u32 each = items / 4, bits = qk_popcount(each - 1), entry = item & (each - 1);
    for (u32 k = item; k < pass->phased_count * each; k += items) {
        QK_CONSTANT struct sim_block_phases *phases = &pass->phases[k >> bits];
        complex1 factor =
            ((const QK_GLOBAL complex1 *)(data + phases->factors))[SIM_BLOCK_BY_SUBGROUP + entry];
        QK_NO_UNROLL
        for (u32 run = phases->first_run; run < phases->end_run; run++) {
            const complex1 next = times(factor, products[run]);
            if ((entry & pass->runs[run].mask) == pass->runs[run].want)
                factor = next;
        }
        factors[k] = factor;
    }
}

/* Which of a stage's matrices a place has. */
QK_FUNCTION u32 selected(stage_pointer stage, u32 place) {
    u32 number = 0;
    QK_UNROLL
    for (int k = 0; k < SIM_BLOCK_SELECTORS; k++)
        number |= (place & stage->mask[k]) == stage->want[k] ? 1U << k : 0;
    return number;
}

QK_FUNCTION u32 slot_offset(stage_pointer stage, u32 home, int s) {
    QK_UNROLL
    for (int bit = 0; bit < SIM_SLOT_BITS; bit++)
        home ^= s >> bit & 1 ? stage->slot[bit] : 0;
    return home;
}

/* Slots 4 q to 4 q + 3, the qth quarter, go through the tensor cores together. */
typedef struct {
    complex1 at[4];
} quarter;

QK_FUNCTION void apply_phases(complex1 *x, int q, const QK_LOCAL u8 *shared, const QK_GLOBAL u8 *data,
                              stage_pointer stage, u32 item) {
    const QK_GLOBAL complex1 *factors = (const QK_GLOBAL complex1 *)(data + stage->factors) + item % 4;
    const QK_LOCAL complex1 *of_place = &FROM_SHARED(stage->place_factors) + (item / 32 * 8 + item % 4);
    QK_UNROLL
    for (int high = 0; high < 8; high += 4) { /* the row's third bit */
        const complex1 common = times(of_place[high], factors[SIM_BLOCK_BY_LINE + item % 32 / 4 * 8 + high]);
        QK_UNROLL
        for (int k = 0; k < 2; k++)
            x[high / 2 + k] =
                times(x[high / 2 + k], times(common, factors[SIM_BLOCK_BY_COLUMN + 8 * (2 * q + k) + high]));
    }
}

typedef struct {
    complex1 at[3]; /* only for their alignment are these pairs complex */
} matrix_part;

QK_FUNCTION matrix_part load_matrix(const QK_GLOBAL u8 *matrices, u32 number, u32 item) {
    const QK_GLOBAL complex1 *pairs =
        (const QK_GLOBAL complex1 *)matrices + (number * SIM_BLOCK_MATRIX_PAIRS + item % SIM_BLOCK_LANES);
    const matrix_part part = {{pairs[0], pairs[SIM_BLOCK_LANES], pairs[SIM_BLOCK_LANES + SIM_BLOCK_LANES]}};
    return part;
}

/* Operands of the three products: from four slots, and from a matrix. */
#define FOUR(x, part) qk_doubles4_of(part((x).at[0]), part((x).at[1]), part((x).at[2]), part((x).at[3]))
#define RE(z) (z).re
#define IM(z) (z).im
#define BOTH(z) ((z).re + (z).im)
#define TWO(matrix, k) qk_doubles2_of((matrix).at[k].re, (matrix).at[k].im)

/* For a wide stage, in which an item holds all its slots: the part of the matrix that takes quarter `from` to
 * quarter `to`. */
QK_FUNCTION u32 part_number(stage_pointer stage, u32 number, u32 to, u32 from) {
    return (number * stage->span + (to & (stage->span - 1))) * stage->span + (from & (stage->span - 1));
}

typedef struct {
    quarter at[SIM_SLOTS / 4];
} all_slots;

QK_FUNCTION qk_doubles4 plus(qk_doubles4 a, qk_doubles4 b) {
    return qk_doubles4_of(a.at[0] + b.at[0], a.at[1] + b.at[1], a.at[2] + b.at[2], a.at[3] + b.at[3]);
}

QK_FUNCTION void load_quarter(complex1 *x, const QK_LOCAL u8 *shared, stage_pointer stage, u32 home, int q) {
    QK_UNROLL
    for (int s = 0; s < 4; s++)
        x[s] = FROM_SHARED(slot_offset(stage, home, 4 * q + s));
}

QK_FUNCTION void store_quarter(QK_LOCAL u8 *shared, stage_pointer stage, u32 home, int q, qk_doubles4 re,
                               qk_doubles4 im) {
    QK_UNROLL
    for (int r = 0; r < 4; r++) /* results come in another order than operands */
        IN_SHARED(slot_offset(stage, home, 4 * q + r % 2 * 2 + r / 2)) = complex_of(re.at[r], im.at[r]);
}

/* For a narrow stage: the operand that two slots make, and the result's way back to them. */
QK_FUNCTION qk_doubles4 parts_of(const complex1 *x) {
    return qk_doubles4_of(x[0].re, x[1].re, x[0].im, x[1].im);
}

QK_FUNCTION void store_parts(QK_LOCAL u8 *shared, stage_pointer stage, u32 home, int s, qk_doubles4 parts) {
    IN_SHARED(slot_offset(stage, home, s)) = complex_of(parts.at[0], parts.at[1]);
    IN_SHARED(slot_offset(stage, home, s + 1)) = complex_of(parts.at[2], parts.at[3]);
}

/* The phases of a wide stage, on the kernel's variables: phases cannot stand in a function. Each quarter of
 * the results is stored as it is finished. */
#define APPLY_WIDE_STAGE()                                                                                   \
    do {                                                                                                     \
        QK_PRIVATE(all_slots, all);                                                                          \
        QK_PRIVATE(qk_doubles4, common);                                                                     \
        QK_FOR_ITEMS (i) {                                                                                   \
            QK_UNROLL                                                                                        \
            for (int q = 0; q < SIM_SLOTS / 4; q++)                                                          \
                load_quarter(QK_OWN(all, i).at[q].at, shared, stage, QK_OWN(home, i), q);                    \
        }                                                                                                    \
        QK_NO_UNROLL                                                                                         \
        for (u32 to = 0; to < SIM_SLOTS / 4; to++) {                                                         \
            QK_FOR_ITEMS (i) {                                                                               \
                QK_OWN(common, i) = QK_OWN(re, i) = QK_OWN(im, i) = qk_doubles4_of(0, 0, 0, 0);              \
            }                                                                                                \
            QK_UNROLL                                                                                        \
            for (u32 from = 0; from < SIM_SLOTS / 4; from++) {                                               \
                if ((from ^ to) >= stage->span)                                                              \
                    continue;                                                                                \
                QK_FOR_ITEMS (i) {                                                                           \
                    QK_OWN(matrix, i) = load_matrix(data + stage->matrices,                                  \
                                                    part_number(stage, QK_OWN(number, i), to, from), i);     \
                }                                                                                            \
                QK_MULTIPLY_DOUBLES(i, QK_OWN(common, i), FOUR(QK_OWN(all, i).at[from], BOTH),               \
                                    TWO(QK_OWN(matrix, i), 0), QK_OWN(common, i));                           \
                QK_MULTIPLY_DOUBLES(i, QK_OWN(re, i), FOUR(QK_OWN(all, i).at[from], IM),                     \
                                    TWO(QK_OWN(matrix, i), 1), QK_OWN(re, i));                               \
                QK_MULTIPLY_DOUBLES(i, QK_OWN(im, i), FOUR(QK_OWN(all, i).at[from], RE),                     \
                                    TWO(QK_OWN(matrix, i), 2), QK_OWN(im, i));                               \
            }                                                                                                \
            QK_FOR_ITEMS (i) {                                                                               \
                store_quarter(shared, stage, QK_OWN(home, i), (int)to,                                       \
                              plus(QK_OWN(re, i), QK_OWN(common, i)),                                        \
                              plus(QK_OWN(im, i), QK_OWN(common, i)));                                       \
            }                                                                                                \
        }                                                                                                    \
    } while (0)

/* An item writes only the shared memory that it read, so one barrier a stage is enough. */
QK_KERNEL(pass, struct sim_block_args, BLOCK_ITEMS) {
    QK_BUFFERS((u8, state)(const u8, data));
    QK_MATRIX_ROOM;
    pass_pointer pass = QK_TABLE(struct sim_block_pass);
    QK_LOCAL u8 *shared = QK_SHARED(u8);
    QK_LOCAL complex1 *place_factors = QK_SHARED(complex1) + (u64)QK_ITEMS * SIM_SLOTS,
                      *products = place_factors + (u64)pass->phased_count * (QK_ITEMS / 4);
    const QK_GLOBAL struct sim_block_item *edges = (const QK_GLOBAL struct sim_block_item *)data;
    const u64 start = tile_start(&pass->gaps, QK_GROUP) * sizeof(stored_complex);
    QK_FOR_ITEMS (i) {
        load_tile(shared, state + start, (i64)(args.readable - start), pass, edges[i]);
        multiply_runs(products, (const QK_GLOBAL struct sim_block_run *)(data + pass->runs_at),
                      pass->run_count, QK_GROUP, QK_ITEMS, i);
    }
    if (pass->run_count != 0)
        QK_BARRIER();
    QK_FOR_ITEMS (i) {
        find_place_factors(place_factors, products, data, pass, QK_ITEMS, i);
        qk_copy_wait(0);
    }
    QK_PRIVATE(u32, home);
    QK_PRIVATE(u32, number);
    QK_PRIVATE(bool, active);
    QK_PRIVATE(matrix_part, matrix);
    QK_PRIVATE(quarter, x);
    QK_PRIVATE(qk_doubles4, re);
    QK_PRIVATE(qk_doubles4, im);
    for (u32 k = 0; k < pass->stage_count; k++) {
        stage_pointer stage = &pass->stages[k];
        QK_FOR_ITEMS (i) {
            QK_OWN(number, i) =
                selected(stage, QK_GROUP * (QK_ITEMS / SIM_BLOCK_LANES) + i / SIM_BLOCK_LANES);
            QK_OWN(home, i) = ((const QK_GLOBAL u32 *)(data + stage->homes))[i];
            QK_OWN(matrix, i) = load_matrix(data + stage->matrices, QK_OWN(number, i), i);
            QK_OWN(active, i) = !(stage->idle >> QK_OWN(number, i) & 1);
        }
        QK_BARRIER();
        if (!QK_SUBGROUP_MAY(active))
            continue;
#if WIDE
        if (stage->span > 1) {
            APPLY_WIDE_STAGE();
            continue;
        }
#endif
        QK_UNROLL
        for (int q = 0; q < SIM_SLOTS / 4; q++) {
            QK_FOR_ITEMS (i) {
                load_quarter(QK_OWN(x, i).at, shared, stage, QK_OWN(home, i), q);
                if (stage->factors != 0)
                    apply_phases(QK_OWN(x, i).at, q, shared, data, stage, i);
            }
            if (stage->span == 0) {
                QK_UNROLL
                for (int s = 0; s < 4; s += 2) {
                    QK_MULTIPLY_DOUBLES(i, QK_OWN(re, i), parts_of(QK_OWN(x, i).at + s),
                                        TWO(QK_OWN(matrix, i), 0), qk_doubles4_of(0, 0, 0, 0));
                    QK_FOR_ITEMS (i) {
                        store_parts(shared, stage, QK_OWN(home, i), 4 * q + s, QK_OWN(re, i));
                    }
                }
                continue;
            }
            QK_MULTIPLY_DOUBLES(i, QK_OWN(im, i), FOUR(QK_OWN(x, i), BOTH), TWO(QK_OWN(matrix, i), 0),
                                qk_doubles4_of(0, 0, 0, 0));
            QK_MULTIPLY_DOUBLES(i, QK_OWN(re, i), FOUR(QK_OWN(x, i), IM), TWO(QK_OWN(matrix, i), 1),
                                QK_OWN(im, i));
            QK_MULTIPLY_DOUBLES(i, QK_OWN(im, i), FOUR(QK_OWN(x, i), RE), TWO(QK_OWN(matrix, i), 2),
                                QK_OWN(im, i));
            QK_FOR_ITEMS (i) {
                store_quarter(shared, stage, QK_OWN(home, i), q, QK_OWN(re, i), QK_OWN(im, i));
            }
        }
    }
    /* No register was free to keep the start. */
    const u64 again = tile_start(&pass->gaps, QK_GROUP) * sizeof(stored_complex);
    QK_BARRIER();
    QK_FOR_ITEMS (i) {
        store_tile(shared, state + again, pass, edges[i]);
    }
}

#endif
