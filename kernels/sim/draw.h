/* One shot's way down a binary tree of weights, which inverts the cumulative distribution.
 *
 * The tree's weights are whole numbers, called depths. Their sums are exact, so devices differ only by the
 * rounding of single leaves, and no shot can reach a leaf without weight. */
#ifndef QK_SIM_DRAW_H
#define QK_SIM_DRAW_H

#include "kernels/lanes/real.h"
#include "kernels/math.h"
#include "kernels/sim/shot_args.h"

/* A shot's place in the whole distribution. It is that number of SplitMix64 (Steele, Lea and Flood), which
 * needs none of the numbers before it. */
QK_FUNCTION i64 place_of_shot(u64 key, u64 shot) {
    u64 z = key + (shot + 1) * 0x9E3779B97F4A7C15UL;
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9UL;
    z = (z ^ z >> 27) * 0x94D049BB133111EBUL;
    return (i64)((z ^ z >> 31) >> (64 - SIM_PLACE_BITS));
}

/* The nearest of 0 to end - 1. */
QK_FUNCTION u64 place_within(i64 place, i64 end) {
    return (u64)(place < 0 ? 0 : place < end ? place : end - 1);
}

/* The scale is two powers of two, as their product might overflow. */
QK_FUNCTION i64 depths_of(complex1 scale, real weight) {
    return (i64)(weight * scale.re * scale.im);
}

/* Chooses a child, 0 or 1, and makes the depth relative to that one. It has no branch, which a CPU would
 * mispredict half the time. */
QK_FUNCTION u32 descend(i64 left, i64 *depth) {
    const u32 turn = *depth >= left;
    *depth -= left & -(i64)turn;
    return turn;
}

/* Passes amplitude number k of a leaf's block. The search ends when the depth is negative, or if rounding
 * keeps it from that, at the last amplitude that is not zero. */
QK_FUNCTION void pass_amplitude(complex1 scale, complex1 amplitude, u32 k, i64 *depth, u32 *found) {
    const real weight = complex_norm(amplitude);
    *found = weight > 0 ? k : *found;
    *depth -= depths_of(scale, weight);
}

#endif
