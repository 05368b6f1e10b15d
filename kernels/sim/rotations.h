/* Applies many rotations about long Pauli strings in one read and one write of the state.
 *
 * A rotation mixes each amplitude with the one whose index differs by the string's mask x. So however many
 * qubits they touch, rotations whose masks span k dimensions over GF(2) keep within cosets of 2^k amplitudes.
 * A group takes one coset, its tile, into shared memory. On a CPU each lane has a coset of its own. */
#ifndef QK_SIM_ROTATIONS_H
#define QK_SIM_ROTATIONS_H

#include "kernels/lanes/real.h"
#include "kernels/sim/args.h"
#include "kernels/sim/rotations_table.h"

QK_FUNCTION real sign_of(u64 bits) {
    return qk_popcount(bits) & 1 ? -1 : 1;
}

/* The XOR of the basis vectors that the bits of a number choose. */
QK_FUNCTION u64 combination(QK_CONSTANT u64 *basis, u32 number) {
    u64 index = 0;
    for (; number != 0; number >>= 1, basis++)
        index ^= number & 1 ? *basis : 0;
    return index;
}

/* Moves an item's elements. They count in Gray's order, so each index is one XOR from the last. */
QK_FUNCTION void move_tile(bool store, QK_GLOBAL u8 *state, QK_LOCAL complexes *tile,
                           QK_CONSTANT struct sim_rotations *table, struct sim_rotations_args args, u64 start,
                           u32 item, u32 items) {
    const u32 item_bits = qk_popcount(items - 1), turns = 1U << (args.span_bits - item_bits);
    u64 index = start ^ combination(table->basis, item);
    for (u32 turn = 1;; turn++) {
        u32 row = 0;
        u64 rest = args.lane_bits;
        for (u32 bit = 1; bit < LANES; bit *= 2, rest &= rest - 1)
            row |= index & rest & (0 - rest) ? bit : 0;
        QK_GLOBAL u8 *address = state + (index & ~args.lane_bits) * sizeof(complex1);
        QK_LOCAL complexes *element = tile + (((turn - 1) ^ (turn - 1) >> 1) << item_bits | item);
        if (store) {
            complexes_scatter(address, table->lane[row], *element);
        } else {
            const complexes loaded = complexes_gather(address, table->lane[row]);
            COMPLEXES_COPY(*element, loaded);
        }
        if (turn == turns)
            break;
        index ^= table->basis[item_bits + qk_popcount(~turn & (turn - 1))];
    }
}

/* cosine kept + sign factor other */
QK_FUNCTION complexes turned(real cosine, complexes kept, real sign, complexes factor, complexes other) {
    complexes sum = complexes_times(factor, other);
    sum.re = cosine * kept.re + sign * sum.re;
    sum.im = cosine * kept.im + sign * sum.im;
    return sum;
}

/* An item takes pairs of elements. A string of Zs mixes none, so there any two make a pair. */
QK_FUNCTION void rotate_tile(QK_LOCAL complexes *tile, QK_CONSTANT struct sim_rotation *rotation, u64 start,
                             u32 pairs, u32 item, u32 items) {
    QK_CONSTANT complex1 *numbers = (QK_CONSTANT complex1 *)rotation->numbers;
    const real cosine = numbers[0].re;
    reals signs = reals_of(sign_of(start & rotation->z));
    for (u32 bit = 1; bit < LANES; bit *= 2)
        signs = reals_select(bit, bit, rotation->lane_z & bit ? -signs : signs, signs);
    complexes factor;
    factor.re = signs * numbers[1].re;
    factor.im = signs * numbers[1].im;
    const u32 x = rotation->tile_x, z = rotation->tile_z, step = x ? x : pairs;
    u32 split = pairs; /* the highest bit of the step, so that neighbouring items keep to different banks */
    while (!(step & split))
        split >>= 1;
    const real relative = sign_of(step & z);
    for (u32 pair = item; pair < pairs; pair += items) {
        const u32 low = pair + (pair & (0 - split)), high = low ^ step;
        const real sign = sign_of(low & z);
        complexes a, b;
        COMPLEXES_COPY(a, tile[low]);
        COMPLEXES_COPY(b, tile[high]);
        if (x) {
            const complexes new_a = turned(cosine, a, sign * relative, factor, b);
            b = turned(cosine, b, sign, factor, a);
            a = new_a;
        } else {
            a = turned(cosine, a, sign, factor, a);
            b = turned(cosine, b, sign * relative, factor, b);
        }
        COMPLEXES_COPY(tile[low], a);
        COMPLEXES_COPY(tile[high], b);
    }
}

QK_KERNEL(rotations, struct sim_rotations_args, SIM_ITEMS) {
    QK_BUFFERS((u8, state));
    QK_CONSTANT struct sim_rotations *table = QK_TABLE(struct sim_rotations);
    QK_CONSTANT struct sim_rotation *list = (QK_CONSTANT struct sim_rotation *)(table + 1);
    QK_LOCAL complexes *tile = QK_SHARED(complexes);
    const u64 start = qk_deposit(QK_GROUP, args.group_bits);
    QK_FOR_ITEMS (item) {
        move_tile(false, state, tile, table, args, start, item, QK_ITEMS);
    }
    QK_BARRIER();
    for (u32 k = 0; k < args.count; k++) {
        QK_FOR_ITEMS (item) {
            rotate_tile(tile, list + k, start, 1U << (args.span_bits - 1), item, QK_ITEMS);
        }
        QK_BARRIER();
    }
    QK_FOR_ITEMS (item) {
        move_tile(true, state, tile, table, args, start, item, QK_ITEMS);
    }
}

#endif
