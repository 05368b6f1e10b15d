/* The kernel that evaluates an AIR's constraints on every row, by interpreting the program of code.h, and
 * adds their weighted sum to a column of extension elements. A module includes a field
 * (kernels/field/extension.h), and describes its domain by two functions:
 *
 *   u32x air_moved_row(row, distance, log_rows)
 *       the row that lies `distance` further on
 *   u32x air_row_factor(row, domain, args)
 *       the factor of a row's sum, such as the inverse of the trace's vanishing polynomial; `domain` is the
 *       kernel's last buffer
 *
 * An item takes 4 rows on a GPU, so that it moves 16 bytes at a time, and 8 vectors of them on a CPU; that
 * spreads the cost of decoding. No item reads another's cells, so there are no barriers. */
#include "kernels/air/code.h"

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

/* The rows of an item's vector k. Lanes past the end repeat earlier rows. */
QK_FUNCTION u32x row_numbers(struct rows rows, int k, u32 log_rows) {
    return (rows.first + (u32)k * QK_U32_LANES + u32x_lane_numbers()) & ((1U << log_rows) - 1);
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

/* Adds each row's sum, times the domain's factor for that row, to the output. */
QK_FUNCTION void add_to_output(u32x sums[4][VECTORS], struct rows rows, QK_GLOBAL u8 *sum,
                               const QK_GLOBAL u32 *domain, struct air_args args) {
    u32x factors[VECTORS];
    EACH(k) factors[k] = air_row_factor(row_numbers(rows, k, args.log_rows), domain, args);
    QK_UNROLL
    for (int c = 0; c < 4; c++) {
        u32x x[VECTORS];
        load_rows(x, rows, sum + args.sum.of[c]);
        EACH(k) x[k] = BASE(add)(x[k], BASE_MUL_FACTOR(sums[c][k], factors[k]));
        for (u32 run = 0; run < RUNS && run * QK_QUAD_WORDS < rows.count; run++)
            u32x_store_run((QK_GLOBAL u32 *)(sum + args.sum.of[c]) + rows.first + (u64)run * QK_QUAD_WORDS,
                           rows.count - run * QK_QUAD_WORDS, x + (u64)4 * run);
    }
}

/* Runs an arithmetic instruction on the accumulator x. */
QK_FUNCTION void compute(u32x *x, struct air_instruction i, struct rows rows) {
    const u32 operation = i.operation_and_to & 0xFFFF;
    const u32x number = u32x_splat(i.number), second = u32x_splat(i.second_number);
    QK_LOCAL u32x *y = cell_at(rows, i.from_and_cell >> 16);
    // clang-format off
    switch (operation) {
    case AIR_ADD: EACH(k) x[k] = BASE(add)(x[k], y[k]); break;
    case AIR_SUBTRACT: EACH(k) x[k] = BASE(sub)(x[k], y[k]); break;
    case AIR_SUBTRACT_FROM: EACH(k) x[k] = BASE(sub)(y[k], x[k]); break;
    case AIR_MULTIPLY: EACH(k) x[k] = BASE(mul)(x[k], y[k]); break;
    case AIR_SQUARE: EACH(k) x[k] = BASE(mul)(x[k], x[k]); break;
    case AIR_ADD_NUMBER: EACH(k) x[k] = BASE(add)(x[k], number); break;
    default: EACH(k) x[k] = BASE(add)(BASE_MUL_FACTOR(x[k], number), second); break;
    }
    // clang-format on
}

/* Runs the program on an item's rows, and adds the weighted constraints to `sums`. */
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
                EACH(k) sums[c][k] = BASE(add)(sums[c][k], BASE_MUL_FACTOR(x[k], u32x_splat(weight[c])));
        } else if (operation == AIR_LOAD) {
            load_columns(rows, columns, (const QK_GLOBAL struct air_load *)(next - 1));
            next += AIR_LOADS;
            following = next[-1];
        } else {
            const QK_GLOBAL u32 *column =
                (const QK_GLOBAL u32 *)(columns + ((const QK_GLOBAL struct air_load *)(next - 1))->offset);
            following = *next++;
            EACH(k)
            x[k] = u32x_gather(column, air_moved_row(row_numbers(rows, k, log_rows), i.number, log_rows));
        }
        if (to != AIR_NO_CELL)
            EACH(k) cell_at(rows, to)[k] = x[k];
        i = following;
    }
}

QK_KERNEL(accumulate, struct air_args, AIR_MAX_ITEMS) {
    QK_BUFFERS((u8, sum)(const u8, columns)(const struct air_instruction, program)(const u32, domain));
    QK_FOR_ITEMS (item) {
        const u32 first = (QK_GROUP * QK_ITEMS + item) * (VECTORS * QK_U32_LANES);
        if (first < 1U << args.log_rows) {
            const struct rows rows = {first, (1U << args.log_rows) - first, QK_SHARED(cell) + item, QK_ITEMS};
            u32x sums[4][VECTORS];
            QK_UNROLL
            for (int c = 0; c < 4; c++)
                EACH(k) sums[c][k] = u32x_splat(0);
            run(sums, rows, program, columns, args.log_rows);
            add_to_output(sums, rows, sum, domain, args);
        }
    }
}
