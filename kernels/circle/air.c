/* Interprets an AIR's constraints: air_code.h has the machine. Buffer 0 is the sum, 1 the columns, 2 the
 * program and 3 the inverse twiddles.
 *
 * An item takes 4 rows on a GPU, so that it moves 16 bytes at a time, and 8 vectors of them on a CPU; that
 * spreads the cost of decoding. No item reads another's cells, so there are no barriers. */
#include "kernels/circle/air_code.h"
#include "kernels/field/m31.h"
#include "kernels/lanes/quad.h"
#include "kernels/lanes/reversed.h"

#define RUNS (QK_U32_LANES == 1 ? 1 : 2)
#define VECTORS (4 * RUNS)
#define EACH(k)                                                                                              \
    QK_UNROLL                                                                                                \
    for (int k = 0; (k) < VECTORS; (k)++)

typedef struct __attribute__((aligned(16))) {
    u32x of[VECTORS];
} cell;

/* What an item works on. */
struct rows {
    u32 first, count; /* the count is from the first to the end of the sum */
    QK_LOCAL cell *cells;
    u32 stride; /* between its cells */
};

QK_FUNCTION QK_LOCAL u32x *cell_at(struct rows rows, u32 number) {
    const u32 index = number * rows.stride;
    return rows.cells[index].of;
}

QK_FUNCTION void load_rows(u32x *x, struct rows rows, const QK_GLOBAL u8 *column) {
    QK_UNROLL
    for (u32 run = 0; run < RUNS; run++) {
        const u32 skip = run * QK_QUAD_WORDS < rows.count ? run * QK_QUAD_WORDS : 0;
        u32x_load_run(x + (u64)4 * run, (const QK_GLOBAL u32 *)column + rows.first + skip, rows.count - skip);
    }
}

/* Lanes past the end repeat earlier rows. */
QK_FUNCTION u32x row_numbers(struct rows rows, int k, u32 log_rows) {
    return (rows.first + (u32)k * QK_U32_LANES + u32x_lane_numbers()) & ((1U << log_rows) - 1);
}

/* In its own order a domain is a coset and then that coset's conjugate, which runs the other way. */
QK_FUNCTION u32x moved_row(u32x row, u32 distance, u32 log_rows) {
    const u32x conjugate = 0 - (row & 1), place = u32x_reversed(row >> 1, log_rows - 1);
    return u32x_reversed(place + ((distance ^ conjugate) - conjugate), log_rows - 1) << 1 | (row & 1);
}

QK_FUNCTION void load_columns(struct rows rows, const QK_GLOBAL u8 *columns,
                              const QK_GLOBAL struct air_load *loads) {
    u32x values[AIR_LOADS][VECTORS];
    QK_UNROLL
    for (int c = 0; c < AIR_LOADS; c++)
        load_rows(values[c], rows, columns + loads[c].offset);
    QK_UNROLL
    for (int c = 0; c < AIR_LOADS; c++) {
        QK_LOCAL u32x *to = cell_at(rows, (u32)loads[c].cell);
        EACH(k) to[k] = values[c][k];
    }
}

/* The vanishing polynomial of the trace's domain is, up to its sign, the twiddle of that layer of the FFT. */
QK_FUNCTION void add_quotients(u32x sums[4][VECTORS], struct rows rows, QK_GLOBAL u8 *sum,
                               const QK_GLOBAL u32 *twiddles, struct air_args args) {
    u32x twice_inverse[VECTORS];
    EACH(k) {
        const u32x block =
            ((1U << args.log_domain) + row_numbers(rows, k, args.log_rows)) >> args.log_trace_size;
        const u32x negated = 0 - (block & 1);
        twice_inverse[k] = (u32x_gather(twiddles, block >> 1) ^ negated) + negated; /* 2p - t is ~t - 1 */
    }
    QK_UNROLL
    for (int c = 0; c < 4; c++) {
        u32x x[VECTORS];
        load_rows(x, rows, sum + args.sum[c]);
        EACH(k) x[k] = m31_add(x[k], m31_mul_doubled(sums[c][k], twice_inverse[k]));
        for (u32 run = 0; run < RUNS && run * QK_QUAD_WORDS < rows.count; run++)
            u32x_store_run((QK_GLOBAL u32 *)(sum + args.sum[c]) + rows.first + (u64)run * QK_QUAD_WORDS,
                           rows.count - run * QK_QUAD_WORDS, x + (u64)4 * run);
    }
}

QK_FUNCTION void compute(u32x *x, struct air_instruction i, struct rows rows) {
    const u32 operation = i.operation_and_to & 0xFFFF;
    const u32x number = u32x_splat(i.number), second = u32x_splat(i.second_number);
    QK_LOCAL u32x *y = cell_at(rows, i.from_and_cell >> 16);
    // clang-format off
    switch (operation) {
    case AIR_ADD: EACH(k) x[k] = m31_add(x[k], y[k]); break;
    case AIR_SUBTRACT: EACH(k) x[k] = m31_sub(x[k], y[k]); break;
    case AIR_SUBTRACT_FROM: EACH(k) x[k] = m31_sub(y[k], x[k]); break;
    case AIR_MULTIPLY: EACH(k) x[k] = m31_mul(x[k], y[k]); break;
    case AIR_SQUARE: EACH(k) x[k] = m31_mul(x[k], x[k]); break;
    case AIR_ADD_NUMBER: EACH(k) x[k] = m31_add(x[k], number); break;
    default: EACH(k) x[k] = m31_add(m31_mul_doubled(x[k], number), second); break;
    }
    // clang-format on
}

QK_FUNCTION void run(u32x sums[4][VECTORS], struct rows rows, const QK_GLOBAL struct air_instruction *next,
                     const QK_GLOBAL u8 *columns, u32 log_rows) {
    u32x x[VECTORS];
    EACH(k) x[k] = u32x_splat(0);
    for (struct air_instruction i = *next++; (i.operation_and_to & 0xFFFF) != AIR_END;) {
        const u32 operation = i.operation_and_to & 0xFFFF, to = i.operation_and_to >> 16,
                  from = i.from_and_cell & 0xFFFF;
        struct air_instruction following = *next++; /* fetched early, to hide the wait */
        if (from != AIR_NO_CELL)
            EACH(k) x[k] = cell_at(rows, from)[k];
        if (operation < AIR_WEIGH) {
            compute(x, i, rows);
        } else if (operation == AIR_WEIGH) {
            const u32 weight[4] = {following.operation_and_to, following.from_and_cell, following.number,
                                   following.second_number};
            following = *next++;
            QK_UNROLL
            for (int c = 0; c < 4; c++)
                EACH(k) sums[c][k] = m31_add(sums[c][k], m31_mul_doubled(x[k], u32x_splat(weight[c])));
        } else if (operation == AIR_LOAD) {
            load_columns(rows, columns, (const QK_GLOBAL struct air_load *)(next - 1));
            next += AIR_LOADS;
            following = next[-1];
        } else {
            const QK_GLOBAL u32 *column =
                (const QK_GLOBAL u32 *)(columns + ((const QK_GLOBAL struct air_load *)(next - 1))->offset);
            following = *next++;
            EACH(k) x[k] = u32x_gather(column, moved_row(row_numbers(rows, k, log_rows), i.number, log_rows));
        }
        if (to != AIR_NO_CELL)
            EACH(k) cell_at(rows, to)[k] = x[k];
        i = following;
    }
}

QK_KERNEL(accumulate, struct air_args, AIR_MAX_ITEMS) {
    QK_FOR_ITEMS (item) {
        const u32 first = (QK_GROUP * QK_ITEMS + item) * (VECTORS * QK_U32_LANES);
        if (first < 1U << args.log_rows) {
            const struct rows rows = {first, (1U << args.log_rows) - first, QK_SHARED(cell) + item, QK_ITEMS};
            u32x sums[4][VECTORS];
            QK_UNROLL
            for (int c = 0; c < 4; c++)
                EACH(k) sums[c][k] = u32x_splat(0);
            run(sums, rows, QK_BUFFER(2, struct air_instruction), QK_BUFFER(1, u8), args.log_rows);
            add_quotients(sums, rows, QK_BUFFER(0, u8), QK_BUFFER(3, u32), args);
        }
    }
}
