/* QM31, the quartic extension of M31: the numbers (c[0] + c[1] i) + (c[2] + c[3] i) u with u^2 = 2 + i, on
 * each lane. Arguments and results are reduced. kernels/field/extension.h has its linear operations. */
#ifndef QK_FIELD_QM31_H
#define QK_FIELD_QM31_H

#include "kernels/field/cm31.h"

#define BASE(name) m31_##name
#define EXT(name) qm31_##name
#define BASE_P M31_P
#define BASE_ONE 1U
#define BASE_MUL_FACTOR m31_mul_doubled
#define BASE_FACTOR_SCALE 2
#include "kernels/field/extension.h"

typedef ext qm31;

/* low + high u, and its two parts. */
QK_FUNCTION qm31 qm31_of_cm31(cm31 low, cm31 high) {
    return qm31_of(low.re, low.im, high.re, high.im);
}

QK_FUNCTION cm31 qm31_low(qm31 a) {
    return cm31_of(a.c[0], a.c[1]);
}

QK_FUNCTION cm31 qm31_high(qm31 a) {
    return cm31_of(a.c[2], a.c[3]);
}

QK_FUNCTION qm31 qm31_neg(qm31 a) {
    return qm31_sub(qm31_zero(), a);
}

/* The conjugate over CM31, in which u becomes -u. */
QK_FUNCTION qm31 qm31_conjugate(qm31 a) {
    return qm31_of(a.c[0], a.c[1], m31_neg(a.c[2]), m31_neg(a.c[3]));
}

/* a * b, given the integer 2b, as the table of twiddles has it. */
QK_FUNCTION qm31 qm31_mul_doubled(qm31 a, u32x twice_b) {
    return qm31_of(m31_mul_doubled(a.c[0], twice_b), m31_mul_doubled(a.c[1], twice_b),
                   m31_mul_doubled(a.c[2], twice_b), m31_mul_doubled(a.c[3], twice_b));
}

QK_FUNCTION qm31 qm31_mul_cm31(qm31 a, cm31 b) {
    return qm31_of_cm31(cm31_mul(qm31_low(a), b), cm31_mul(qm31_high(a), b));
}

/* a u^2. */
QK_FUNCTION cm31 cm31_mul_u_squared(cm31 a) {
    return cm31_add(a, cm31_of(m31_sub(a.re, a.im), m31_add(a.re, a.im)));
}

/* A sum of products that is reduced only at the end. Each coordinate has room for four products of M31 (see
 * m31_sum.h): qm31_mad_m31 takes the room of one, qm31_mad_cm31 of two and qm31_mad of all four.
 * qm31_make_room frees it again. */
typedef struct {
    u64x c[4];
} qm31_sum;

QK_FUNCTION qm31_sum qm31_sum_zero(void) {
    const qm31_sum sum = {{u64x_zero(), u64x_zero(), u64x_zero(), u64x_zero()}};
    return sum;
}

QK_FUNCTION qm31_sum qm31_make_room(qm31_sum s) {
    const qm31_sum sum = {{u64x_carry_round(s.c[0]), u64x_carry_round(s.c[1]), u64x_carry_round(s.c[2]),
                           u64x_carry_round(s.c[3])}};
    return sum;
}

/* s + ab. Here the words of a and b may be p too. */
QK_FUNCTION qm31_sum qm31_mad_m31(qm31_sum s, qm31 a, u32x b) {
    QK_ASSERT(M31_AT_MOST(a, M31_P) && M31_AT_MOST(b, M31_P));
    const qm31_sum sum = {{u64x_mad(s.c[0], a.c[0], b), u64x_mad(s.c[1], a.c[1], b),
                           u64x_mad(s.c[2], a.c[2], b), u64x_mad(s.c[3], a.c[3], b)}};
    return sum;
}

/* The same for an `a` that all lanes share. */
QK_FUNCTION qm31_sum qm31_mad_words(qm31_sum s, ext_words a, u32x b) {
    QK_ASSERT(M31_AT_MOST(a, M31_P) && M31_AT_MOST(b, M31_P));
    const qm31_sum sum = {{u64x_mad_word(s.c[0], b, a.c[0]), u64x_mad_word(s.c[1], b, a.c[1]),
                           u64x_mad_word(s.c[2], b, a.c[2]), u64x_mad_word(s.c[3], b, a.c[3])}};
    return sum;
}

QK_FUNCTION qm31_sum qm31_mad_cm31(qm31_sum s, qm31 a, cm31 b) {
    const qm31 a_i = qm31_of(M31_P - a.c[1], a.c[0], M31_P - a.c[3], a.c[2]);
    return qm31_mad_m31(qm31_mad_m31(s, a, b.re), a_i, b.im);
}

/* Sixteen wide multiply-adds, and some work on `a` alone: let that be the factor that a loop keeps. */
QK_FUNCTION qm31_sum qm31_mad(qm31_sum s, qm31 a, qm31 b) {
    const qm31 a_u = qm31_of_cm31(cm31_mul_u_squared(qm31_high(a)), qm31_low(a));
    return qm31_mad_cm31(qm31_mad_cm31(s, a, qm31_low(b)), a_u, qm31_high(b));
}

QK_FUNCTION qm31 qm31_reduce(qm31_sum s) {
    return qm31_of(m31_reduce_sum(s.c[0]), m31_reduce_sum(s.c[1]), m31_reduce_sum(s.c[2]),
                   m31_reduce_sum(s.c[3]));
}

/* As with qm31_mad, a constant goes first. */
QK_FUNCTION qm31 qm31_mul(qm31 a, qm31 b) {
    return qm31_reduce(qm31_mad(qm31_sum_zero(), a, b));
}

/* a * b in the lanes where `bit` is 1, and a where it is 0. */
QK_FUNCTION qm31 qm31_mul_if(qm31 a, qm31 b, u32x bit) {
    const u32x mask = 0 - bit;
    return qm31_mul(a, qm31_of((b.c[0] & mask) | (bit ^ 1), b.c[1] & mask, b.c[2] & mask, b.c[3] & mask));
}

/* a times its conjugate, which is 0 only for 0. */
QK_FUNCTION cm31 qm31_norm(qm31 a) {
    const cm31 low = qm31_low(a), high = qm31_high(a);
    return cm31_sub(cm31_mul(low, low), cm31_mul_u_squared(cm31_mul(high, high)));
}

/* The words of a slice that starts `offset` bytes into a kernel's buffer. */
QK_FUNCTION QK_GLOBAL u32 *words_at(QK_GLOBAL u8 *slab, i64 offset) {
    return (QK_GLOBAL u32 *)(slab + offset);
}

/* qm31_load and qm31_store for four columns of coordinates. */
QK_FUNCTION qm31 qm31_load_columns(QK_GLOBAL u8 *slab, ext_offsets columns, u64 at, u64 count) {
    return qm31_of(u32x_load(words_at(slab, columns.of[0]) + at, count - at),
                   u32x_load(words_at(slab, columns.of[1]) + at, count - at),
                   u32x_load(words_at(slab, columns.of[2]) + at, count - at),
                   u32x_load(words_at(slab, columns.of[3]) + at, count - at));
}

QK_FUNCTION void qm31_store_columns(QK_GLOBAL u8 *slab, ext_offsets columns, u64 at, u64 count, qm31 a) {
    u32x_store(words_at(slab, columns.of[0]) + at, count - at, a.c[0]);
    u32x_store(words_at(slab, columns.of[1]) + at, count - at, a.c[1]);
    u32x_store(words_at(slab, columns.of[2]) + at, count - at, a.c[2]);
    u32x_store(words_at(slab, columns.of[3]) + at, count - at, a.c[3]);
}

#endif
