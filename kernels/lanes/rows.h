/* qk_quad, four words that move as one, and rows of them: one quad for each lane of a u32x. A row is the form
 * in which AES and SHA instructions, and loads from scattered places, want their data.
 *
 *   qk_quad_of(x, y, z, w), qk_quad_word(quad, i)
 *   u32x_of_row(x, row)     word k of each quad as x[k]; which lane a quad gets is unspecified, but fixed
 *   u32x_to_row(row, x)     the inverse
 *   u32_rotate(x, bits)     u32x_rotate on one word
 *   u32x_swap_bytes(x)      of each lane
 *   qk_prefetch(quad)       on a CPU, starts to fetch its cache line */
#ifndef QK_LANES_ROWS_H
#define QK_LANES_ROWS_H

#include "kernels/group/exchange.h"
#include "kernels/lanes/hashing.h"

#if QK_VECTOR_BYTES

typedef u32 qk_quad __attribute__((vector_size(16)));

QK_FUNCTION u32 qk_quad_word(qk_quad quad, u32 i) {
    return quad[i];
}

QK_FUNCTION qk_quad qk_quad_of(u32 x, u32 y, u32 z, u32 w) {
    return (qk_quad){x, y, z, w};
}

/* The quads are loaded one by one, as they were stored: a wider load would wait for the stores to retire. */
QK_FUNCTION void u32x_of_row(u32x *x, const qk_quad *row) {
    u32x_load_strided(x, (const u32 *)row, 4, QK_U32_LANES);
}

QK_FUNCTION void u32x_to_row(qk_quad *row, const u32x *x) {
    u32x_store_strided((u32 *)row, 4, QK_U32_LANES, x);
}

QK_FUNCTION u32 u32_rotate(u32 x, u32 bits) {
    return x >> bits | x << (32 - bits);
}

QK_FUNCTION void qk_prefetch(const qk_quad *quad) {
    __builtin_prefetch(quad);
}

#else

QK_FUNCTION u32 qk_quad_word(qk_quad quad, u32 i) {
    return i == 0 ? quad.x : i == 1 ? quad.y : i == 2 ? quad.z : quad.w;
}

QK_FUNCTION qk_quad qk_quad_of(u32 x, u32 y, u32 z, u32 w) {
    qk_quad quad;
    quad.x = x, quad.y = y, quad.z = z, quad.w = w;
    return quad;
}

QK_FUNCTION void u32x_of_row(u32x *x, const qk_quad *row) {
    x[0] = row->x, x[1] = row->y, x[2] = row->z, x[3] = row->w;
}

QK_FUNCTION void u32x_to_row(qk_quad *row, const u32x *x) {
    *row = qk_quad_of(x[0], x[1], x[2], x[3]);
}

QK_FUNCTION u32 u32_rotate(u32 x, u32 bits) {
    return u32x_rotate(x, bits);
}

QK_FUNCTION void qk_prefetch(QK_GLOBAL const qk_quad *quad) {
    (void)quad;
}

#endif

#if defined(QK_CUDA) || defined(QK_PTX)
#define QK_TRADES 1

/* Word by word, since nvcc makes a store of `which ? a : b` two stores, each by half of the wave. */
QK_FUNCTION qk_quad qk_quad_choose(bool which, qk_quad a, qk_quad b) {
    return qk_quad_of(which ? a.x : b.x, which ? a.y : b.y, which ? a.z : b.z, which ? a.w : b.w);
}

/* Where QK_TRADES is defined: the quad that item `item ^ 1` gives. The group's first `callers` items, an even
 * number, call it together. */
QK_FUNCTION qk_quad qk_trade(qk_quad quad, u32 item, u32 callers) {
    const u32 in_wave = callers - item / 32 * 32, mask = in_wave < 32 ? (1U << in_wave) - 1 : ~0U;
    u32 x[4];
    u32x_of_row(x, &quad);
    QK_UNROLL
    for (u32 k = 0; k < 4; k++)
        x[k] = qk_shuffle_among(mask, x[k], item ^ 1);
    return qk_quad_of(x[0], x[1], x[2], x[3]);
}
#endif

QK_FUNCTION u32x u32x_swap_bytes(u32x x) {
#if defined(QK_CUDA) || defined(QK_PTX)
    __asm__("prmt.b32 %0, %0, 0, 0x0123;" : "+r"(x));
    return x;
#else
    return (u32x_rotate(x, 8) & 0xFF00FF00) | (u32x_rotate(x, 24) & 0x00FF00FF);
#endif
}

#endif
