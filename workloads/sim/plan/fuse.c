/* Holds back the latest gates on each wire, to multiply them with the next. */
#include "workloads/sim/plan/fuse.h"

#include "support/bits.h"
#include "workloads/sim/plan/matrix.h"

#include <string.h>

/* What the pass kernel spends on each form, in about the time of one multiply-add for each amplitude. */
enum { COST_TERM = 1, COST_FLIP = 3, COST_ROTATE = 5, COST_CONTROLLED = 8, COST_MATRIX2 = 16 };

static const struct qn_condition always;
static const qn_complex identity[4] = {1, 0, 0, 1};

static unsigned cost_of(struct qn_condition condition, const qn_complex m[4]) {
    if (m[1] == 0 && m[2] == 0)
        return condition.mask ? COST_TERM : 0;
    if (m[0] == 0 && m[3] == 0)
        return COST_FLIP;
    return condition.mask ? COST_CONTROLLED : COST_ROTATE;
}

/* Gives what is held for a wire, or the identity, and holds it no longer. */
static void take_single(struct qn_fuser *fuser, unsigned wire, qn_complex m[4]) {
    memcpy(m, fuser->held & qn_bit(wire) ? fuser->singles[wire] : identity, sizeof identity);
    fuser->held &= ~qn_bit(wire);
}

/* Multiplies a matrix on two wires, from the left, by a gate within them. */
static void multiply_in(qn_complex product[16], uint64_t wires, unsigned wire, struct qn_condition condition,
                        const qn_complex m[4]) {
    const size_t bit = wire == qn_lowest(wires) ? 1 : 2;
    for (size_t row = 0; row < 4; row++)
        if (!(row & bit) && (qn_deposit(row, wires) & condition.mask) == condition.want)
            qn_mix_rows(m, product + 4 * row, product + 4 * (row | bit), 4);
}

static void add_member(struct qn_gate_block *block, unsigned wire, struct qn_condition condition,
                       const qn_complex m[4]) {
    multiply_in(block->product, block->wires, wire, condition, m);
    block->cost += cost_of(condition, m);
    if (block->member_count == QN_BLOCK_MEMBERS) {
        block->cost = COST_MATRIX2 + 1;
        return;
    }
    block->members[block->member_count++] = (struct qn_single){{m[0], m[1], m[2], m[3]}, condition, wire};
}

static void absorb_singles(struct qn_fuser *fuser, struct qn_gate_block *block) {
    for (uint64_t rest = block->wires & fuser->held; rest; rest &= rest - 1) {
        qn_complex m[4];
        take_single(fuser, qn_lowest(rest), m);
        add_member(block, qn_lowest(rest), always, m);
    }
}

/* A dense block takes in the single gates on both sides of it, for nothing. */
static void close_dense(struct qn_fuser *fuser, struct qn_gate_block *block) {
    absorb_singles(fuser, block);
    qn_complex leads[16];
    for (int i = 0; i < 16; i++) {
        const int row = i / 4, column = i % 4;
        leads[i] = block->leads[0][2 * (row & 1) + (column & 1)] * block->leads[1][(row & 2) + (column >> 1)];
    }
    qn_multiply4(block->product, block->product, leads);
    qn_lower_pair(&fuser->queue, block->wires, block->product);
}

static void close_block(struct qn_fuser *fuser, struct qn_gate_block *block) {
    fuser->paired &= ~block->wires;
    const bool diagonal = qn_is_diagonal(block->product, 4);
    if (!diagonal && block->cost > COST_MATRIX2) {
        close_dense(fuser, block);
        return;
    }
    qn_lower_single(&fuser->queue, qn_lowest(block->wires), always, block->leads[0]);
    qn_lower_single(&fuser->queue, qn_log2(block->wires), always, block->leads[1]);
    if (diagonal)
        qn_lower_pair(&fuser->queue, block->wires, block->product);
    for (unsigned k = 0; !diagonal && k < block->member_count; k++)
        qn_lower_single(&fuser->queue, block->members[k].wire, block->members[k].condition,
                        block->members[k].m);
}

static void close_blocks(struct qn_fuser *fuser, uint64_t wires) {
    while (wires & fuser->paired)
        close_block(fuser, &fuser->blocks[fuser->block_of[qn_lowest(wires & fuser->paired)]]);
}

/* The block on two wires, brought up to date, or a new one. */
static struct qn_gate_block *block_on(struct qn_fuser *fuser, uint64_t wires) {
    const unsigned low = qn_lowest(wires), high = qn_log2(wires);
    struct qn_gate_block *block = &fuser->blocks[low];
    if ((fuser->paired & wires) == wires && fuser->block_of[low] == low && block->wires == wires) {
        absorb_singles(fuser, block);
        return block;
    }
    close_blocks(fuser, wires);
    fuser->paired |= wires;
    fuser->block_of[low] = fuser->block_of[high] = (uint8_t)low;
    block->wires = wires;
    block->member_count = 0;
    for (int i = 0; i < 16; i++)
        block->product[i] = i % 5 == 0;
    take_single(fuser, low, block->leads[0]);
    take_single(fuser, high, block->leads[1]);
    block->cost = cost_of(always, block->leads[0]) + cost_of(always, block->leads[1]);
    return block;
}

void qn_fuser_drain(struct qn_fuser *fuser, uint64_t wires) {
    close_blocks(fuser, wires);
    for (uint64_t rest = wires & fuser->held; rest; rest &= rest - 1)
        qn_lower_single(&fuser->queue, qn_lowest(rest), always, fuser->singles[qn_lowest(rest)]);
    fuser->held &= ~wires;
}

void qn_fuse_single(struct qn_fuser *fuser, unsigned wire, struct qn_condition condition,
                    const qn_complex m[4]) {
    const uint64_t wires = qn_bit(wire) | condition.mask;
    if (condition.mask == 0) {
        qn_complex *held = fuser->singles[wire];
        if (!(fuser->held & wires))
            memcpy(held, identity, sizeof identity);
        qn_mix_rows(m, held, held + 2, 2);
        fuser->held |= wires;
    } else if (qn_popcount(wires) == 2) {
        add_member(block_on(fuser, wires), wire, condition, m);
    } else {
        qn_fuser_drain(fuser, wires);
        qn_lower_single(&fuser->queue, wire, condition, m);
    }
}

void qn_fuse_pair(struct qn_fuser *fuser, uint64_t wires, const qn_complex m[16]) {
    struct qn_gate_block *block = block_on(fuser, wires);
    qn_multiply4(block->product, m, block->product);
    block->cost = COST_MATRIX2 + 1;
}

void qn_fuse_diagonal(struct qn_fuser *fuser, uint64_t wires, struct qn_condition condition,
                      const qn_complex *entries) {
    const qn_complex *e = entries;
    const unsigned count = qn_popcount(wires);
    if (count == 0 && condition.mask) {
        /* One of the controls serves as the target. */
        const uint64_t wire = condition.mask & -condition.mask;
        const bool one = condition.want & wire;
        qn_fuse_single(fuser, qn_lowest(wire),
                       (struct qn_condition){condition.mask ^ wire, condition.want & ~wire},
                       (qn_complex[]){one ? 1 : e[0], 0, 0, one ? e[0] : 1});
    } else if (count == 1) {
        qn_fuse_single(fuser, qn_lowest(wires), condition, (qn_complex[]){e[0], 0, 0, e[1]});
    } else if (count == 2 && !condition.mask) {
        const uint64_t high = qn_bit(qn_log2(wires));
        qn_fuse_single(fuser, qn_lowest(wires), (struct qn_condition){high, 0},
                       (qn_complex[]){e[0], 0, 0, e[1]});
        qn_fuse_single(fuser, qn_lowest(wires), (struct qn_condition){high, high},
                       (qn_complex[]){e[2], 0, 0, e[3]});
    } else {
        qn_fuser_drain(fuser, wires | condition.mask);
        qn_lower_diagonal(&fuser->queue, wires, condition, entries);
    }
}
