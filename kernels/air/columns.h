/* Where a kernel that runs one program on whole columns finds them, and the slots for the values that its
 * cells have no room for. A module includes a field (kernels/field/extension.h), and first defines
 *
 *   u32x air_moved_row(row, distance, log_rows)    the row that lies `distance` further on
 *
 * A group takes a stretch of rows at a time, and has `args.slots` slots, each a column of one stretch. So
 * slots take memory only for the groups of a launch, however many rows there are. */
#ifndef QK_AIR_COLUMNS_H
#define QK_AIR_COLUMNS_H

#include "kernels/air/rows.h"

#define AIR_HAS_MOVES
#define AIR_HAS_SPILLS

struct air_state; /* what a kernel's air_store keeps from one call to the next */

/* A column is named by its offset in bytes. */
struct air_place {
    const QK_GLOBAL u8 *columns;
    QK_GLOBAL u32 *slots; /* the item's rows of the first */
    u32 stretch;
    u32 first, log_rows;
    struct air_state *state;
};

/* Sets `place` to each of an item's runs of rows. */
#define AIR_FOR_ROWS(place, item, columns, slots, args)                                                      \
    for (struct air_place place = air_first_place(columns, slots, args, QK_GROUP, QK_ITEMS, item);           \
         (place).first < 1U << (args).log_rows; (place).first += QK_GROUPS * (place).stretch)

QK_FUNCTION struct air_place air_first_place(const QK_GLOBAL u8 *columns, QK_GLOBAL u32 *slots,
                                             struct air_args args, u32 group, u32 items, u32 item) {
    const u32 stretch = items * AIR_ROWS, own = item * AIR_ROWS;
    const struct air_place place = {
        columns,       args.slots ? slots + (u64)group * args.slots * stretch + own : 0,
        stretch,       group * stretch + own,
        args.log_rows, 0};
    return place;
}

/* How many rows exist from the item's first on. */
QK_FUNCTION u32 air_rows_left(struct air_place place) {
    return (1U << place.log_rows) - place.first;
}

/* Lanes past the end repeat earlier rows. */
QK_FUNCTION u32x air_rows_of(struct air_place place, int k) {
    return air_row_numbers(place.first, k) & ((1U << place.log_rows) - 1);
}

QK_FUNCTION void air_load(u32x *x, struct air_place place, i64 column) {
    const QK_GLOBAL u8 *base =
        column & 1 ? (const QK_GLOBAL u8 *)place.slots : place.columns + (u64)4 * place.first;
    air_load_rows(x, (const QK_GLOBAL u32 *)(base + (column & ~(i64)1)), air_rows_left(place));
}

QK_FUNCTION void air_load_moved(u32x *x, struct air_place place, i64 column, u32 distance) {
    const QK_GLOBAL u32 *words = (const QK_GLOBAL u32 *)(place.columns + column);
    AIR_EACH(k) x[k] = u32x_gather(words, air_moved_row(air_rows_of(place, k), distance, place.log_rows));
}

QK_FUNCTION void air_spill(struct air_place place, u32 slot, const u32x *x) {
    air_store_rows(place.slots + (u64)slot * place.stretch, air_rows_left(place), x);
}

/* Runs the launch's program, which has its weights at its end. */
#define AIR_RUN(sums, place, item, program, args)                                                            \
    do {                                                                                                     \
        const struct air_cells cells = {QK_SHARED(air_cell) + (item), QK_ITEMS};                             \
        air_run(sums, place, cells, program, 0, (const QK_GLOBAL u32 *)((program) + (args).weights));        \
    } while (0)

#endif
