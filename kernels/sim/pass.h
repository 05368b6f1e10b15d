/* Applies many gates in one read and one write of the state, by interpreting the program of program.h.
 *
 * Why it is fast: slots are indexed by constants only, so on a GPU they are registers; all items run the same
 * operation without diverging; and every operation works in place, so that 16 slots fit in 128 registers. */
#ifndef QK_SIM_PASS_H
#define QK_SIM_PASS_H

#include "kernels/lanes/real.h"
#include "kernels/sim/program.h"

#define LANE_MASK ((u64)LANES - 1)

/* The `index`th slot in which bit t is 0. */
#define SLOT_WITHOUT(index, t) ((index) + ((index) & -(1 << (t))))

/* Whether a condition holds, its lane bits aside. */
QK_FUNCTION bool holds(QK_CONSTANT struct sim_condition *condition, u64 place) {
    return ((place ^ condition->want) & condition->mask & ~LANE_MASK) == 0;
}

/* `held` is what holds() gave. */
QK_FUNCTION complexes where(QK_CONSTANT struct sim_condition *condition, bool held, complexes yes,
                            complexes no) {
    if ((condition->mask & LANE_MASK) != 0)
        yes = complexes_select((u32)condition->mask, (u32)condition->want, yes, no);
    return held ? yes : no;
}

/* A first factor times the terms that follow it. */
QK_FUNCTION complexes product_of_terms(QK_CONSTANT u8 *data, u32 terms, u64 place) {
    complexes product = complexes_of(*(QK_CONSTANT complex1 *)data);
    QK_NO_UNROLL
    for (u32 k = 0; k < terms; k++) {
        QK_CONSTANT struct sim_condition *condition =
            (QK_CONSTANT struct sim_condition *)(data + SIM_NUMBER_BYTES + (u64)k * SIM_TERM_BYTES);
        const complexes factor = complexes_of(*(QK_CONSTANT complex1 *)(condition + 1));
        if (holds(condition, place))
            product = where(condition, true, complexes_times(product, factor), product);
    }
    return product;
}

QK_FUNCTION void rotate_slots(complexes *a, int t, QK_CONSTANT u8 *data, complexes factor) {
    const real p = ((QK_CONSTANT real *)data)[0], q = ((QK_CONSTANT real *)data)[1];
    QK_UNROLL
    for (int pair = 0; pair < SIM_SLOTS / 2; pair++) {
        const int low = SLOT_WITHOUT(pair, t), high = low | 1 << t;
        const complexes turned = complexes_times(a[high], factor);
        a[high].re = turned.re + q * a[low].re;
        a[high].im = turned.im + q * a[low].im;
        a[low].re += p * turned.re;
        a[low].im += p * turned.im;
    }
}

QK_FUNCTION void multiply_slots(complexes *a, u32 slots, complexes factor) {
    QK_UNROLL
    for (int s = 0; s < SIM_SLOTS; s++)
        if (slots >> s & 1)
            a[s] = complexes_times(a[s], factor);
}

QK_FUNCTION void flip_pairs(complexes *a, int t, u32 slots, QK_CONSTANT u8 *data, u64 place) {
    QK_CONSTANT struct sim_condition *condition = (QK_CONSTANT struct sim_condition *)data;
    const bool held = holds(condition, place);
    if (!qk_any(held))
        return;
    QK_UNROLL
    for (int pair = 0; pair < SIM_SLOTS / 2; pair++) {
        const int low = SLOT_WITHOUT(pair, t), high = low | 1 << t;
        if (slots >> low & 1) {
            const complexes v[2] = {a[low], a[high]};
            a[low] = where(condition, held, v[1], v[0]);
            a[high] = where(condition, held, v[0], v[1]);
        }
    }
}

QK_FUNCTION void apply_to_pairs(complexes *a, int t, u32 slots, QK_CONSTANT u8 *data, u64 place) {
    QK_CONSTANT struct sim_condition *condition = (QK_CONSTANT struct sim_condition *)data;
    const bool held = holds(condition, place);
    if (!qk_any(held))
        return;
    complexes m[4];
    QK_UNROLL
    for (int k = 0; k < 4; k++)
        m[k] = where(condition, held, complexes_of(((QK_CONSTANT complex1 *)(condition + 1))[k]),
                     complexes_of(complex_of(k == 0 || k == 3 ? 1 : 0, 0)));
    QK_UNROLL
    for (int pair = 0; pair < SIM_SLOTS / 2; pair++) {
        const int low = SLOT_WITHOUT(pair, t), high = low | 1 << t;
        if (slots >> low & 1) {
            const complexes from_high = complexes_times(m[1], a[high]),
                            from_low = complexes_times(m[2], a[low]);
            a[low] = complexes_add_product(from_high, m[0], a[low]);
            a[high] = complexes_add_product(from_low, m[3], a[high]);
        }
    }
}

/* A GPU takes all four sets of four slots through each entry, so that few entries need registers; a CPU has
 * registers for one set. */
#define SETS_AT_ONCE (LANES == 1 ? 4 : 1)

/* One step of SIM_MATRIX2 on slot bits t < u: element `row` gains entry times element `column`, or on the
 * diagonal is multiplied by the entry. */
QK_FUNCTION void eliminate(complexes *a, int t, int u, int first_set, int row, int column,
                           QK_CONSTANT u8 *data) {
    const complexes entry = complexes_of(((QK_CONSTANT complex1 *)data)[4 * row + column]);
    QK_UNROLL
    for (int set = first_set; set < first_set + SETS_AT_ONCE; set++) {
        const int base = SLOT_WITHOUT(SLOT_WITHOUT(set, t), u);
        const int to = base | (row & 1) << t | (row >> 1) << u,
                  from = base | (column & 1) << t | (column >> 1) << u;
        a[to] = row == column ? complexes_times(entry, a[to]) : complexes_add_product(a[to], entry, a[from]);
    }
}

QK_FUNCTION void apply_to_fours(complexes *a, int t, int u, QK_CONSTANT u8 *data) {
    QK_UNROLL
    for (int set = 0; set < SIM_SLOTS / 4; set += SETS_AT_ONCE) {
        QK_UNROLL
        for (int k = 1; k < 16; k++) /* U, downwards */
            if (k % 4 >= k / 4)
                eliminate(a, t, u, set, k / 4, k % 4, data);
        QK_UNROLL
        for (int k = 15; k > 0; k--) /* L, upwards */
            if (k % 4 < k / 4)
                eliminate(a, t, u, set, k / 4, k % 4, data);
    }
}

/* A switch would become an indirect jump, after which a GPU no longer knows that its items agree. */
QK_FUNCTION void run_operation(complexes *a, QK_CONSTANT struct sim_operation *operation, u64 place) {
    QK_CONSTANT u8 *data = (QK_CONSTANT u8 *)(operation + 1);
    const u32 slots = operation->slots, terms = operation->terms;
    const u32 code = operation->code;
    if (code >> SIM_ROTATE & 0xF) {
        const complexes factor = product_of_terms(data + SIM_NUMBER_BYTES, terms, place);
        QK_UNROLL
        for (int t = 0; t < SIM_SLOT_BITS; t++)
            if (code >> (SIM_ROTATE + t) & 1)
                rotate_slots(a, t, data, factor);
    } else if (code >> SIM_PHASE & 1) {
        multiply_slots(a, slots, product_of_terms(data, terms, place));
    } else if (code >> SIM_FLIP & 0xF) {
        QK_UNROLL
        for (int t = 0; t < SIM_SLOT_BITS; t++)
            if (code >> (SIM_FLIP + t) & 1)
                flip_pairs(a, t, slots, data, place);
    } else if (code >> SIM_MATRIX1 & 0xF) {
        QK_UNROLL
        for (int t = 0; t < SIM_SLOT_BITS; t++)
            if (code >> (SIM_MATRIX1 + t) & 1)
                apply_to_pairs(a, t, slots, data, place);
    } else {
        QK_UNROLL
        for (int u = 1; u < SIM_SLOT_BITS; u++) {
            QK_UNROLL
            for (int t = 0; t < u; t++)
                if (code >> (SIM_MATRIX2 + u * (u - 1) / 2 + t) & 1)
                    apply_to_fours(a, t, u, data);
        }
    }
}

/* In bytes. */
QK_FUNCTION u64 tile_start(QK_CONSTANT struct sim_pass *pass, u64 group) {
    for (u32 k = 0; k < pass->gaps; k++)
        group += group & pass->gap[k];
    return group * sizeof(complex1);
}

QK_FUNCTION u64 item_in_state(QK_CONSTANT struct sim_edge *edge, u32 item) {
    u64 offset = 0;
    QK_UNROLL
    for (int b = 0; b < SIM_MAX_ITEM_BITS; b++)
        offset |= item >> b & 1 ? edge->item[b] : 0;
    return offset;
}

QK_FUNCTION u32 item_in_shared(QK_CONSTANT struct sim_stage *stage, u32 item) {
    u32 offset = 0;
    QK_UNROLL
    for (int b = 0; b < SIM_MAX_ITEM_BITS; b++)
        offset ^= item >> b & 1 ? stage->item[b] : 0;
    return offset;
}

/* Buffer 0: the state. An item writes only the shared memory that it read, so one barrier a stage is enough.
 */
QK_KERNEL(pass, struct sim_pass_args, 1 << SIM_MAX_ITEM_BITS) {
    QK_CONSTANT u8 *table = QK_TABLE(u8);
    QK_CONSTANT struct sim_pass *pass = QK_TABLE(struct sim_pass);
    QK_LOCAL u8 *shared = QK_SHARED(u8);
    QK_GLOBAL u8 *tile = QK_BUFFER(0, u8) + tile_start(pass, QK_GROUP);
    u32 at = sizeof(struct sim_pass);
    for (;;) {
        QK_CONSTANT struct sim_stage *stage = (QK_CONSTANT struct sim_stage *)(table + at);
        const bool last = stage->store != SIM_SHARED;
        QK_FOR_ITEMS (item) {
            complexes a[SIM_SLOTS];
            const u32 home = item_in_shared(stage, item);
            if (stage->load != SIM_SHARED) {
                QK_CONSTANT struct sim_edge *edge = (QK_CONSTANT struct sim_edge *)(table + stage->load);
                const u64 offset = item_in_state(edge, item);
                QK_UNROLL
                for (int s = 0; s < SIM_SLOTS; s++)
                    a[s] = complexes_gather(tile + offset + edge->slot[s], pass->lane);
                if (pass->ahead != 0 && QK_GROUP + pass->ahead < QK_GROUPS) {
                    QK_GLOBAL u8 *later =
                        QK_BUFFER(0, u8) + tile_start(pass, QK_GROUP + pass->ahead) + offset;
                    QK_UNROLL
                    for (int s = 0; s < SIM_SLOTS; s++)
                        qk_prefetch(later + edge->slot[s]);
                }
            } else {
                QK_UNROLL
                for (int s = 0; s < SIM_SLOTS; s++)
                    a[s] = *(QK_LOCAL complexes *)(shared + (home ^ stage->slot[s]));
            }

            const u64 place = args.chunk | ((u64)QK_GROUP * QK_ITEMS + item) * LANES;
            for (u32 next = at + (u32)sizeof(struct sim_stage); next < stage->end;) {
                QK_CONSTANT struct sim_operation *operation =
                    (QK_CONSTANT struct sim_operation *)(table + next);
                next += operation->bytes;
                run_operation(a, operation, place);
            }

            if (last) {
                QK_CONSTANT struct sim_edge *edge = (QK_CONSTANT struct sim_edge *)(table + stage->store);
                QK_GLOBAL u8 *to = tile + item_in_state(edge, item);
                QK_UNROLL
                for (int s = 0; s < SIM_SLOTS; s++)
                    complexes_scatter(to + edge->slot[s], pass->lane, a[s]);
            } else {
                QK_UNROLL
                for (int s = 0; s < SIM_SLOTS; s++)
                    *(QK_LOCAL complexes *)(shared + (home ^ stage->slot[s])) = a[s];
            }
        }
        if (last)
            break;
        QK_BARRIER();
        at = stage->end;
    }
}

#endif
