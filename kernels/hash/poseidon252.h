/* Starknet's Poseidon permutation, on each lane: 3 felts, cubes, and 4 full, 83 partial and 4 full rounds. */
#ifndef QK_HASH_POSEIDON252_H
#define QK_HASH_POSEIDON252_H

#include "kernels/field/stark252.h"

/* The table has a constant for each cube (workloads/circle/poseidon252_constants.py): those that partial
 * rounds add to the other two words are carried forward to where a cube needs them. Each has had a multiple
 * of p added so that its limbs are from 2B to 3B, and a sum with it has no negative limb. */
QK_FUNCTION felt poseidon252_cube(felt x, QK_CONSTANT u32 *limbs) {
    QK_UNROLL
    for (u32 i = 0; i < FELT_LIMBS; i++)
        x.at[i] += limbs[i];
    return felt_cube(x);
}

/* The first word has been cubed. The words take turns, and after the third comes the matrix, with the rows
 * (3, 1, 1), (1, -1, 1) and (1, 1, -2). */
QK_FUNCTION void poseidon252_full_step(felt *state, felt cube, bool third) {
    state[0] = state[1];
    state[1] = state[2];
    state[2] = cube;
    if (!third)
        return;
    const felt sum = felt_add(felt_add(state[0], state[1]), state[2]);
    state[0] = felt_tighten(felt_add_times(sum, 2, state[0]));
    state[1] = felt_tighten(felt_add_times(sum, -2, state[1]));
    state[2] = felt_tighten(felt_add_times(sum, -3, state[2]));
}

/* Partial rounds hold the words (a, b, c) as (c, a + b, a - b). */
QK_FUNCTION void poseidon252_begin_partial(felt *state) {
    const felt a = state[0], b = state[1];
    state[0] = state[2];
    state[1] = felt_tighten(felt_add(a, b));
    state[2] = felt_add_times(a, -1, b);
}

/* With the cube y, the sum s and the difference d become 2 (s + d + y) and 2s, so only one felt grows and
 * needs tightening. */
QK_FUNCTION void poseidon252_partial_round(felt *state, felt cube, bool last) {
    const felt b = felt_add(state[2], cube);
    state[0] = felt_add_times(state[1], -2, cube);
    state[2] = felt_add(state[1], state[1]);
    state[1] = felt_tighten(felt_add_times(state[2], 2, b));
    if (!last)
        return;
    state[2] = state[0];
    state[0] = felt_tighten(felt_add_times(state[1], -1, b));
    state[1] = felt_tighten(b);
}

/* The state is tight before and after. It is one loop over the cubes, as each copy of one is slow to compile.
 */
QK_FUNCTION void poseidon252_permute(felt *state, QK_CONSTANT u32 *constants) {
    const u32 first_partial = 4 * 3, end_partial = first_partial + 83;
    QK_NO_UNROLL
    for (u32 n = 0; n < end_partial + 4 * 3; n++) {
        const felt cube = poseidon252_cube(state[0], constants + n * FELT_LIMBS);
        if (n >= first_partial && n < end_partial) {
            poseidon252_partial_round(state, cube, n + 1 == end_partial);
        } else {
            poseidon252_full_step(state, cube, (n < first_partial ? n : n - end_partial) % 3 == 2);
            if (n + 1 == first_partial)
                poseidon252_begin_partial(state);
        }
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
