/* The interpreter of code.h's programs, for one item. No item reads another's cells, so it has no barriers.
 *
 * A kernel includes rows.h, says where its columns are, and then includes this:
 *
 *   struct air_place                            whatever the functions below need to find the item's rows
 *   air_load(x, place, column)                  reads them from the column that an air_load's `offset` names
 *   air_load_moved(x, place, column, distance)  if it defines AIR_HAS_MOVES
 *   air_store(place, number, x, sum)            if it defines AIR_HAS_STORES; `sum` is an air_result
 *   air_spill(place, slot, x)                   if it defines AIR_HAS_SPILLS
 *
 * A variant of a kernel may define AIR_PROGRAM and AIR_CELLS (algebra/air/text.c), and then runs that program
 * alone, as straight code. */
#ifndef QK_AIR_MACHINE_H
#define QK_AIR_MACHINE_H

typedef struct __attribute__((aligned(16))) {
    u32x of[AIR_VECTORS];
} air_cell;

/* An item's cells, in shared memory. */
struct air_cells {
    QK_LOCAL air_cell *first;
    u32 stride;
};

QK_FUNCTION QK_LOCAL u32x *air_cell_at(struct air_cells cells, u32 number) {
    const u32 index = number * cells.stride;
    return cells.first[index].of;
}

#ifdef AIR_OVER_EXTENSION

#define AIR_SUMS 1
#define AIR_HAS_UNIT(k) ((k) == 0) /* a number of the base field is in this vector of a value */

QK_FUNCTION void air_multiply(u32x *x, const u32x *y) {
    const ext product = EXT(mul)(EXT(of)(x[0], x[1], x[2], x[3]), EXT(of)(y[0], y[1], y[2], y[3]));
    AIR_EACH(k) x[k] = product.c[k];
}

QK_FUNCTION void air_weigh(BASE_SUM sums[4][AIR_SUMS], const u32x *x, ext_words weight) {
    ext shifted = EXT(splat)(weight);
    AIR_EACH(k) {
        QK_UNROLL
        for (int c = 0; c < 4; c++)
            sums[c][0] = BASE_SUM_ADD(sums[c][0], x[k], shifted.c[c]);
        shifted = EXT(times_x)(shifted);
    }
}

#else

#define AIR_SUMS AIR_VECTORS
#define AIR_HAS_UNIT(k) true

QK_FUNCTION void air_multiply(u32x *x, const u32x *y) {
    AIR_EACH(k) x[k] = BASE(mul)(x[k], y[k]);
}

QK_FUNCTION void air_weigh(BASE_SUM sums[4][AIR_SUMS], const u32x *x, ext_words weight) {
    QK_UNROLL
    for (int c = 0; c < 4; c++)
        AIR_EACH(k) sums[c][k] = BASE_SUM_ADD(sums[c][k], x[k], u32x_splat(weight.c[c]));
}

#endif

/* Gives the sums by their coordinates, and starts them again. */
QK_FUNCTION void air_take_sums(u32x result[4][AIR_SUMS], BASE_SUM sums[4][AIR_SUMS]) {
    QK_UNROLL
    for (int c = 0; c < 4; c++) {
        QK_UNROLL
        for (int k = 0; k < AIR_SUMS; k++) {
            result[c][k] = BASE_SUM_VALUE(sums[c][k]);
            sums[c][k] = BASE_SUM_ZERO;
        }
    }
}

#ifdef AIR_HAS_STORES
QK_FUNCTION void air_give(struct air_place place, u32 number, const u32x *x, BASE_SUM sums[4][AIR_SUMS],
                          const QK_GLOBAL u32 *weights) {
    const ext_words added = EXT(load_words)(weights, 0);
    u32x scaled[AIR_VECTORS], result[4][AIR_SUMS];
    air_take_sums(result, sums);
    AIR_EACH(k) scaled[k] = BASE_MUL_FACTOR(x[k], u32x_splat(weights[4]));
    QK_UNROLL
    for (int c = 0; c < 4; c++)
        AIR_EACH(k) result[c][k] = BASE(add)(result[c][k], u32x_splat(added.c[c]));
    air_store(place, number, scaled, result);
}
#endif

QK_FUNCTION void air_load_cells(struct air_cells cells, struct air_place place,
                                const QK_GLOBAL struct air_load *loads) {
    u32x values[AIR_LOADS][AIR_VECTORS];
    QK_UNROLL
    for (int c = 0; c < AIR_LOADS; c++)
        air_load(values[c], place, loads[c].offset);
    QK_UNROLL
    for (int c = 0; c < AIR_LOADS; c++) {
        QK_LOCAL u32x *to = air_cell_at(cells, (u32)loads[c].cell);
        AIR_EACH(k) to[k] = values[c][k];
    }
}

/* Runs an arithmetic instruction on the accumulator x. */
QK_FUNCTION void air_compute(u32x *x, u32 operation, const QK_LOCAL u32x *y, u32x number, u32x second) {
    u32x copy[AIR_VECTORS];
    // clang-format off
    switch (operation) {
    case AIR_ADD: AIR_EACH(k) x[k] = BASE(add)(x[k], y[k]); break;
    case AIR_SUBTRACT: AIR_EACH(k) x[k] = BASE(sub)(x[k], y[k]); break;
    case AIR_SUBTRACT_FROM: AIR_EACH(k) x[k] = BASE(sub)(y[k], x[k]); break;
    case AIR_MULTIPLY: AIR_EACH(k) copy[k] = y[k]; air_multiply(x, copy); break;
    case AIR_SQUARE: air_multiply(x, x); break;
    case AIR_ADD_NUMBER: AIR_EACH(k) x[k] = AIR_HAS_UNIT(k) ? BASE(add)(x[k], number) : x[k]; break;
    default:
        AIR_EACH(k) x[k] = BASE_MUL_FACTOR(x[k], number);
        AIR_EACH(k) x[k] = AIR_HAS_UNIT(k) ? BASE(add)(x[k], second) : x[k];
    }
    // clang-format on
}

/* Runs any instruction but a load. */
QK_FUNCTION void air_execute(u32x *x, BASE_SUM sums[4][AIR_SUMS], struct air_place place,
                             struct air_cells cells, const QK_GLOBAL u32 **weights, u32 operation_and_to,
                             u32 from_and_cell, u32 number, u32 second_number) {
    const u32 operation = operation_and_to & 0xFFFF, to = operation_and_to >> 16,
              from = from_and_cell & 0xFFFF;
    if (from != AIR_NO_CELL)
        AIR_EACH(k) x[k] = air_cell_at(cells, from)[k];
    if (operation < AIR_WEIGH) {
        air_compute(x, operation, air_cell_at(cells, from_and_cell >> 16), u32x_splat(number),
                    u32x_splat(second_number));
    } else if (operation == AIR_WEIGH) {
        air_weigh(sums, x, EXT(load_words)(*weights, 0));
        *weights += 4;
    }
#ifdef AIR_HAS_STORES
    if (operation == AIR_STORE) {
        air_give(place, number, x, sums, *weights);
        *weights += 4 * AIR_STORE_WEIGHTS;
    }
#endif
#ifdef AIR_HAS_SPILLS
    if (operation == AIR_SPILL) {
        u32x spilled[AIR_VECTORS];
        AIR_EACH(k) spilled[k] = air_cell_at(cells, from_and_cell >> 16)[k];
        air_spill(place, number, spilled);
    }
#endif
    (void)place;
    if (to != AIR_NO_CELL)
        AIR_EACH(k) air_cell_at(cells, to)[k] = x[k];
}

/* Runs a program from its word `first` on, on an item's rows, and gives their weighted sums. `weights` are
 * its own, in order. */
QK_FUNCTION void air_run(u32x result[4][AIR_SUMS], struct air_place place, struct air_cells cells,
                         const QK_GLOBAL struct air_instruction *program, u32 first,
                         const QK_GLOBAL u32 *weights) {
    BASE_SUM sums[4][AIR_SUMS];
    u32x x[AIR_VECTORS];
    AIR_EACH(k) x[k] = u32x_splat(0);
    QK_UNROLL
    for (int k = 0; k < 4 * AIR_SUMS; k++)
        sums[k % 4][k / 4] = BASE_SUM_ZERO;
#ifdef AIR_PROGRAM
#define AIR_DO(a, b, c, d) air_execute(x, sums, place, cells, &weights, a, b, c, d);
#define AIR_READ(cell, column) air_load(own[cell].of, place, column);
    air_cell own[AIR_CELLS];
    (void)program;
    cells.first = own;
    cells.stride = 1;
    switch (first) { AIR_PROGRAM }
#else
    const QK_GLOBAL struct air_instruction *next = program + first;
    for (struct air_instruction i = *next++; (i.operation_and_to & 0xFFFF) != AIR_END;) {
        struct air_instruction following = *next++; /* fetched early, to hide the wait */
#ifdef AIR_HAS_MOVES
        if ((i.operation_and_to & 0xFFFF) == AIR_LOAD_MOVED) {
            air_load_moved(x, place, ((const QK_GLOBAL struct air_load *)(next - 1))->offset, i.number);
            following = *next++;
        }
#endif
        if ((i.operation_and_to & 0xFFFF) == AIR_LOAD) {
            air_load_cells(cells, place, (const QK_GLOBAL struct air_load *)(next - 1));
            next += AIR_LOADS;
            following = next[-1];
        } else {
            air_execute(x, sums, place, cells, &weights, i.operation_and_to, i.from_and_cell, i.number,
                        i.second_number);
        }
        i = following;
    }
#endif
    air_take_sums(result, sums);
}

#endif
