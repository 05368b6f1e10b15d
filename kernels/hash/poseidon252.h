/* Starknet's Poseidon permutation, on each lane: 3 felts, cubes, and 4 full, 83 partial and 4 full rounds. */
#ifndef QK_HASH_POSEIDON252_H
#define QK_HASH_POSEIDON252_H

#include "kernels/field/stark.h"

/* The table has a constant for each cube (workloads/circle/poseidon252_constants.py): those that partial
 * rounds add to the other two words are carried forward to where a cube needs them. Each has had a multiple
 * of p added so that its limbs are from 2B to 3B, and a sum with it has no negative limb. */
QK_FUNCTION felt poseidon252_cube(felt x, QK_CONSTANT u32 *limbs) {
    QK_UNROLL
    for (u32 i = 0; i < FELT_LIMBS; i++)
        x.at[i] += limbs[i];
    return felt_cube(x);
}

/* The matrix has the rows (3, 1, 1), (1, -1, 1) and (1, 1, -2). */
QK_FUNCTION void poseidon252_full_round(felt *state, QK_CONSTANT u32 *constants) {
    /* The words take turns, so that the code has one cube and stays in the instruction cache. */
    QK_NO_UNROLL
    for (u32 k = 0; k < 3; k++) {
        const felt cube = poseidon252_cube(state[0], constants + k * FELT_LIMBS);
        state[0] = state[1];
        state[1] = state[2];
        state[2] = cube;
    }
    const felt sum = felt_add(felt_add(state[0], state[1]), state[2]);
    state[0] = felt_tighten(felt_add_times(sum, 2, state[0]));
    state[1] = felt_tighten(felt_add_times(sum, -2, state[1]));
    state[2] = felt_tighten(felt_add_times(sum, -3, state[2]));
}

/* On the sum s and the difference d of the first two words, a round with the cube y gives 2 (s + d + y) and
 * 2s, so only one felt grows and needs tightening. */
QK_FUNCTION void poseidon252_partial_rounds(felt *state, QK_CONSTANT u32 *constants) {
    felt sum = felt_tighten(felt_add(state[0], state[1])),
         difference = felt_add_times(state[0], -1, state[1]);
    QK_NO_UNROLL
    for (u32 round = 0; round < 83; round++) {
        const felt cube = poseidon252_cube(state[2], constants + round * FELT_LIMBS);
        state[1] = felt_add(difference, cube);
        state[2] = felt_add_times(sum, -2, cube);
        difference = felt_add(sum, sum);
        sum = felt_tighten(felt_add_times(difference, 2, state[1]));
    }
    state[0] = felt_tighten(felt_add_times(sum, -1, state[1]));
    state[1] = felt_tighten(state[1]);
}

/* The state is tight before and after. */
QK_FUNCTION void poseidon252_permute(felt *state, QK_CONSTANT u32 *constants) {
    QK_NO_UNROLL
    for (u32 round = 0; round < 8; round++) {
        if (round == 4) {
            poseidon252_partial_rounds(state, constants);
            constants += 83 * FELT_LIMBS;
        }
        poseidon252_full_round(state, constants);
        constants += 3 * FELT_LIMBS;
    }
}

/* Adds two integers of 8 words each to the first two felts, and permutes. */
QK_LARGE_FUNCTION void poseidon252_absorb(felt *state, const u32x *words, QK_CONSTANT u32 *constants) {
    u32x next[8];
    QK_UNROLL
    for (u32 i = 0; i < 8; i++)
        next[i] = words[i];
    QK_NO_UNROLL
    for (u32 k = 0; k < 2; k++) {
        const felt sum = felt_tighten(felt_add(state[0], felt_of_words(next)));
        state[0] = state[1];
        state[1] = sum;
        QK_UNROLL
        for (u32 i = 0; i < 8; i++)
            next[i] = words[8 + i];
    }
    poseidon252_permute(state, constants);
}

/* The state from which absorbing x and y gives poseidon_hash(x, y) in the first felt: 0, 0 and 2. */
QK_FUNCTION void poseidon252_start_pair(felt *state) {
    const u32 two[FELT_LIMBS] = {0x0000001, 0xFFFFFFC, 0xFFFFFFF, 0xFFFFFFF, 0xFFFFFFF,
                                 0xFFFFFFF, 0x0FFFFFF, 0xC000001, 0x7FFFFFB};
    state[0] = state[1] = felt_small(0);
    state[2] = felt_of_limbs(two);
}

#endif
