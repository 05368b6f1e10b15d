/* The device's work in a stacked reduction: two products of a matrix over BabyBear with a vector over its
 * extension. `combine` gives the weighted sum of the columns, and `evaluate` that of the rows. A launch takes
 * many matrices, each with a task (args.h); they are column-major, and their heights are powers of two.
 *
 * Both kernels have one inner loop. An item keeps its place in the tile and adds up terms whose weight is the
 * same for its neighbours. Sums are reduced only at the end, so a word costs four wide products and two
 * minima, and memory sets the pace. */
#include "kernels/field/babybear4.h"
#include "kernels/stacked/args.h"
#include "kernels/sumcheck/totals.h"

#if QK_VECTOR_BYTES
#define RUN 1
#else
#define RUN STACKED_GPU_RUN
#endif
#define ITEM_ROWS (RUN * QK_U32_LANES)
#define ITEMS (STACKED_TILE / ITEM_ROWS)

/* Terms that are read together: a GPU has them all in flight, and a CPU moves its sums once for them. */
#define BATCH 8

typedef struct {
    u64x of[RUN][4];
} sums;

/* A weight, which a GPU reads in one access. */
typedef struct __attribute__((aligned(16))) {
    u32 c[4];
} weight_words;

/* Term t of an item is at row + t * row_step, modulo the height, in the column t * column_step words on. */
typedef struct {
    const QK_GLOBAL u32 *column;
    const QK_GLOBAL weight_words *weights;
    u64 column_step;
    u32 row, row_step, height, weight_mask;
} terms;

/* The task that a group belongs to, by binary search. */
QK_FUNCTION stacked_task task_of(const QK_GLOBAL stacked_task *tasks, u32 count, u32 group) {
    u32 first = 0;
    for (; count > 1; count -= count / 2)
        first += tasks[first + count / 2].first_group <= group ? count / 2 : 0;
    return tasks[first];
}

QK_FUNCTION void clear_sums(sums *sum) {
    QK_UNROLL
    for (u32 k = 0; k < 4 * RUN; k++)
        sum->of[k / 4][k % 4] = u64x_zero();
}

QK_FUNCTION bb4 reduce_sums(const sums *sum, u32 k) {
    return bb4_of(bb_reduce_sum(sum->of[k][0]), bb_reduce_sum(sum->of[k][1]), bb_reduce_sum(sum->of[k][2]),
                  bb_reduce_sum(sum->of[k][3]));
}

/* Reads an item's rows of a column. `whole` says that they are aligned, and do not wrap round. */
QK_FUNCTION void load_rows(u32x *x, const QK_GLOBAL u32 *column, u32 row, u32 height, bool whole) {
#if QK_VECTOR_BYTES
    *x = whole || row + QK_U32_LANES <= height
             ? u32x_load(column + row, QK_U32_LANES)
             : u32x_gather(column, (u32x_lane_numbers() + row) & (height - 1));
#else
    if (whole) {
        u32x_load_run(x, column + row, RUN);
        return;
    }
    QK_UNROLL
    for (u32 k = 0; k < RUN; k++)
        x[k] = column[(row + k) & (height - 1)];
#endif
}

QK_FUNCTION void load_terms(u32x x[][RUN], terms from, u32 first, u32 count, bool whole) {
    QK_UNROLL
    for (u32 t = 0; t < count; t++)
        load_rows(x[t], from.column + (first + t) * from.column_step, from.row + (first + t) * from.row_step,
                  from.height, whole);
}

/* Adds `count` terms, a constant, to an item's sums. The reads have a branch to themselves: NVIDIA's
 * assembler otherwise moves each down to its use, to save registers, and leaves too few in flight. */
QK_FUNCTION void add_terms(sums *total, terms from, u32 first, u32 count) {
    u32x x[BATCH][RUN];
    if (from.height >= ITEM_ROWS && from.row % ITEM_ROWS == 0)
        load_terms(x, from, first, count, true);
    else
        load_terms(x, from, first, count, false);
    sums sum = *total;
    QK_UNROLL
    for (u32 t = 0; t < count; t++) {
        const weight_words weight = from.weights[(first + t) & from.weight_mask];
        QK_UNROLL
        for (u32 k = 0; k < 4 * RUN; k++) {
            const u64x more = u64x_mad_word(sum.of[k / 4][k % 4], x[t][k / 4], weight.c[k % 4]);
            sum.of[k / 4][k % 4] = t % 2 || count == 1 ? bb_trim_sum(more) : more;
        }
    }
    *total = sum;
}

QK_FUNCTION u32 batch_of(u32 left) {
    return left >= BATCH ? BATCH : 1;
}

QK_FUNCTION void add_batch(sums *sum, terms from, u32 first, u32 left) {
    if (left >= BATCH)
        add_terms(sum, from, first, BATCH);
    else
        add_terms(sum, from, first, 1);
}

/* Lays a tile's rows out as the output has them, with 2^log_run of each column. */
QK_FUNCTION void put_transposed(QK_LOCAL u32 *tile, bb4 value, u32 first_row, u32 log_block, u32 log_run) {
    for (u32 row = first_row; row < first_row + QK_U32_LANES && row >> log_block >> log_run == 0; row++) {
        QK_UNROLL
        for (u32 c = 0; c < 4; c++)
            tile[(4 * (row & ((1U << log_block) - 1)) + c) << log_run | row >> log_block] =
                u32x_lane(value.c[c], row - first_row);
    }
}

/* Sums columns with their weights. A group takes one tile of rows of one piece. */
QK_KERNEL(combine, stacked_args, 128) {
    QK_BUFFERS((const u32, words)(const weight_words, tables)(const stacked_task, tasks)(u32, outputs));
    const stacked_task task = task_of(tasks, args.tasks, QK_GROUP);
    const u32 log_rows = task.log_height < STACKED_LOG_TILE ? task.log_height : STACKED_LOG_TILE;
    const u32 group = QK_GROUP - task.first_group, piece = group >> (task.log_height - log_rows);
    const u32 height = 1U << task.log_height, first_row = group << log_rows & (height - 1);
    const u32 first = piece << task.log_piece, left = task.columns - first;
    const u32 count = left >> task.log_piece ? 1U << task.log_piece : left,
              log_run = log_rows - task.log_block;
    terms from;
    from.column = words + (task.source + ((i64)first << task.log_height));
    from.weights = tables + task.weights + (first & task.mask);
    from.column_step = height, from.row_step = 0, from.height = height, from.weight_mask = task.mask;

    QK_PRIVATE(sums, sum);
    QK_FOR_ITEMS (item) {
        clear_sums(&QK_OWN(sum, item));
    }
    QK_NO_UNROLL
    for (u32 term = 0; term < count; term += batch_of(count - term)) {
        QK_FOR_ITEMS (item) {
            from.row = first_row + item * ITEM_ROWS;
            if (from.row < height)
                add_batch(&QK_OWN(sum, item), from, term, count - term);
        }
    }
    QK_FOR_ITEMS (item) {
        QK_UNROLL
        for (u32 k = 0; k < RUN; k++)
            put_transposed(QK_SHARED(u32), reduce_sums(&QK_OWN(sum, item), k), item * ITEM_ROWS + k,
                           task.log_block, log_run);
    }
    QK_BARRIER();
    QK_GLOBAL u32 *output =
        outputs + task.output + ((u64)4 * piece << task.log_height) + (first_row >> task.log_block);
    for (u32 start = 0; start < 4U << log_rows; start += ITEMS) {
        QK_FOR_ITEMS (item) {
            const u32 n = start + item;
            if (n < 4U << log_rows) {
                const u64 at =
                    (u64)(n >> log_run) << (task.log_height - task.log_block) | (n & ((1U << log_run) - 1));
                const u32 word = QK_SHARED(u32)[n] + (task.adds ? output[at] : 0);
                output[at] = word < BB_P ? word : word - BB_P;
            }
        }
    }
}

/* A unit is one chunk of a column, or of its rotation. */
typedef struct {
    u32 column, chunk, shift;
} unit;

QK_FUNCTION unit unit_of(stacked_task task, u64 number) {
    const u32 log_chunks = task.log_height - task.log_rows - task.log_steps;
    unit it;
    it.shift = (u32)number & task.log_shifts;
    it.chunk = (u32)(number >> task.log_shifts) & ((1U << log_chunks) - 1);
    it.column = (u32)(number >> task.log_shifts >> log_chunks);
    return it;
}

/* An item's share of its unit's result. */
QK_FUNCTION bb4 weigh_rows(const sums *sum, const QK_GLOBAL u32 *tables, stacked_task task, unit it,
                           u32 row) {
    bb4 total = bb4_zero();
    QK_UNROLL
    for (u32 k = 0; k < RUN; k++) {
        if (row + k < 1U << task.log_rows) {
            const bb4 weights = bb4_load(tables, task.rows + row + k, task.rows + (1U << task.log_rows));
            total = bb4_add(total, bb4_mul(weights, reduce_sums(sum, k)));
        }
    }
    for (u32 part = it.column & ((1U << task.log_parts) - 1); part > 0; part--)
        total = bb4_times_x(total);
    return bb4_mul(bb4_splat(bb4_load_words(tables, task.chunks + it.chunk)), total);
}

/* Adds coefficient c of some items' shares to their total. */
QK_FUNCTION void publish(QK_GLOBAL u32 *counters, const QK_LOCAL bb4 *shares, u32 count, u32 c) {
    u64 sum = 0;
    for (u32 k = 0; k < count; k++)
        sum += total_of_lanes(shares[k].c[c]);
    total_add_coordinate(counters, c, sum);
}

/* Sums rows with their weights. A group takes as many units as have a place in a tile. */
QK_KERNEL(evaluate, stacked_args, 128) {
    QK_BUFFERS((const u32, words)(const weight_words, tables)(const stacked_task, tasks)(u32, counters));
    const stacked_task task = task_of(tasks, args.tasks, QK_GROUP);
    const u32 log_place = STACKED_LOG_PLACE(task.log_rows), units = STACKED_TILE >> log_place;
    QK_LOCAL bb4 *shares = QK_SHARED(bb4);
    const u32 count = 1U << task.log_steps, place_mask = (1U << log_place) - 1;
    const u64 first_unit = (u64)(QK_GROUP - task.first_group) * units;
    terms from;
    from.weights = tables + task.steps, from.weight_mask = ~0U;
    from.column_step = 0, from.row_step = 1U << task.log_rows, from.height = 1U << task.log_height;

    QK_PRIVATE(sums, sum);
    QK_FOR_ITEMS (item) {
        clear_sums(&QK_OWN(sum, item));
    }
    QK_NO_UNROLL
    for (u32 term = 0; term < count; term += batch_of(count - term)) {
        QK_FOR_ITEMS (item) {
            const unit it = unit_of(task, first_unit + (item * ITEM_ROWS >> log_place));
            const u32 row = item * ITEM_ROWS & place_mask;
            if (it.column < task.columns && row < from.height) {
                from.column = words + (task.source + ((i64)it.column << task.log_height));
                from.row = (it.chunk << task.log_steps << task.log_rows) + row + it.shift;
                add_batch(&QK_OWN(sum, item), from, term, count - term);
            }
        }
    }
    QK_FOR_ITEMS (item) {
        shares[item] = weigh_rows(&QK_OWN(sum, item), tables->c, task,
                                  unit_of(task, first_unit + (item * ITEM_ROWS >> log_place)),
                                  item * ITEM_ROWS & place_mask);
    }
    QK_BARRIER();
    QK_FOR_ITEMS (item) {
        for (u32 n = item; n < 4 * units; n += ITEMS) {
            const unit it = unit_of(task, first_unit + n / 4);
            const u64 result =
                task.output + ((it.column >> task.log_parts & task.mask) << task.log_shifts) + it.shift;
            const u32 sharers = (1U << log_place) / ITEM_ROWS;
            if (it.column < task.columns)
                publish(counters + result * TOTAL_COUNTERS, shares + (u64)(n / 4) * sharers, sharers, n % 4);
        }
    }
}
