/* LogUp's interaction trace: see quern/circle/logup.h. One kernel writes every column in a single pass over
 * the trace, and two more turn the last into a sum down the rows. */
#include "kernels/circle/air_field.h"
#include "kernels/lanes/reversed.h"

/* On the trace's own domain, step 2j lies in row 2 reversed(j), and step 2j + 1 as far from the last row. So
 * one function takes a step to its row, and a row to its step. */
QK_FUNCTION u32x row_or_step(u32x other, u32 log_rows) {
    return u32x_reversed((other >> 1) ^ (0 - (other & 1)), log_rows - 1) << 1 | (other & 1);
}

QK_FUNCTION u32x air_moved_row(u32x row, u32 distance, u32 log_rows) {
    return row_or_step(row_or_step(row, log_rows) + distance, log_rows);
}

#include "kernels/circle/logup.h"

/* Adds N / D to the total, which is then the batch's column. An item's rows share one inversion. */
QK_FUNCTION void logup_end_batch(struct air_place place, struct air_state *state) {
    cm31 norms[AIR_VECTORS];
    LOGUP_EACH(k) {
        const u32x is_past_end = ((1U << place.log_rows) - 1 - air_row_numbers(place.first, k)) >> 31;
        norms[k] = qm31_norm(state->denominator[k]);
        state->least = u32x_min(state->least, norms[k].re | norms[k].im | is_past_end);
    }
    cm31_invert_each(norms, AIR_VECTORS);
    LOGUP_EACH(k) {
        const qm31 inverse = qm31_mul_cm31(qm31_conjugate(state->denominator[k]), norms[k]);
        logup_add_to_total(state, k, qm31_mul(inverse, state->numerator[k]));
    }
    QK_UNROLL
    for (int c = 0; c < 4; c++)
        air_store_rows(words_at(state->interaction, state->batch->column.of[c]) + place.first,
                       air_rows_left(place), state->total[c]);
}

QK_KERNEL(columns, struct air_args, AIR_MAX_ITEMS) {
    QK_BUFFERS((const struct air_instruction,
                program)(const u8, columns)(u32, slots)(u8, interaction)(struct logup_outcome, outcome));
    QK_FOR_ITEMS (item) {
        AIR_FOR_ROWS(place, item, columns, slots, args) {
            struct air_state state;
            LOGUP_RUN(state, place, item, program, interaction, args);
            u32 is_whole = 1;
            for (u32 lane = 0; lane < QK_U32_LANES; lane++)
                is_whole &= u32x_lane(state.least, lane);
            if (!is_whole)
                qk_atomic_add(&outcome->zeros, 1);
        }
    }
}

/* The scan is Blelloch's, over a tree whose levels are in bit-reversed order as the rows are. A node's
 * children are then a level's width apart, and neighbouring items read neighbouring words, with no
 * transposition. An item takes one coordinate of one node. */

QK_FUNCTION u64 child_of(struct logup_level level, u32 node, u32 k) {
    if (!level.has_rows)
        return ((u64)reversed(k, level.log_fan) << level.log_nodes) + node;
    const u64 row = 2 * (((u64)reversed(k / 2, level.log_fan - 1) << level.log_nodes) + node);
    return k % 2 ? ((u64)1 << (level.log_nodes + level.log_fan)) - 1 - row : row;
}

QK_FUNCTION u32 add_words(u32 a, u32 b) {
    return a + b >= M31_P ? a + b - M31_P : a + b;
}

/* A group's items take neighbouring nodes of one coordinate. */
#define FOR_NODES(node, item, level)                                                                         \
    for (u32 node = QK_GROUP / 4 * QK_ITEMS + (item), due = (node) >> (level).log_nodes == 0; due; due = 0)

QK_KERNEL(sum_children, struct logup_level, 256) {
    QK_BUFFERS((u8, children)(u32, workspace));
    const QK_GLOBAL u32 *words = words_at(children, args.children.of[QK_GROUP % 4]);
    QK_GLOBAL u32 *nodes = workspace + args.nodes + ((u64)(QK_GROUP % 4) << args.log_nodes);
    QK_PRIVATE(u32, sum);
    QK_FOR_ITEMS (item) {
        QK_OWN(sum, item) = 0;
    }
    for (u32 k = 0; k < 1U << args.log_fan; k++) {
        QK_FOR_ITEMS (item) {
            FOR_NODES(node, item, args)
            QK_OWN(sum, item) = add_words(QK_OWN(sum, item), words[child_of(args, node, k)]);
        }
    }
    QK_FOR_ITEMS (item) {
        FOR_NODES(node, item, args)
        nodes[node] = QK_OWN(sum, item);
    }
}

/* A node has the sum, less their mean, of the rows before its own. Gives the same to its children; a row
 * includes itself. The root keeps the claimed sum. */
QK_KERNEL(scan_children, struct logup_level, 256) {
    QK_BUFFERS((u8, children)(const u32, workspace));
    QK_GLOBAL u32 *words = words_at(children, args.children.of[QK_GROUP % 4]);
    const QK_GLOBAL u32 *nodes = workspace + args.nodes + ((u64)(QK_GROUP % 4) << args.log_nodes);
    const u32 less_mean = (u32)((u64)(M31_P - workspace[QK_GROUP % 4]) * args.share % M31_P);
    QK_PRIVATE(u32, sum);
    QK_FOR_ITEMS (item) {
        FOR_NODES(node, item, args)
        QK_OWN(sum, item) = args.log_nodes ? nodes[node] : 0;
    }
    for (u32 k = 0; k < 1U << args.log_fan; k++) {
        QK_FOR_ITEMS (item) {
            FOR_NODES(node, item, args) {
                QK_GLOBAL u32 *child = words + child_of(args, node, k);
                const u32 before = QK_OWN(sum, item);
                QK_OWN(sum, item) = add_words(add_words(before, less_mean), *child);
                *child = args.has_rows ? QK_OWN(sum, item) : before;
            }
        }
    }
}
