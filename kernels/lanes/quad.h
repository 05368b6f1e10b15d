/* Moves four u32x at once, which on a GPU is one access of 16 bytes. `left` counts the words that exist from
 * the address on, at least 1; the rest read as 0 and are not written. With 4 or more the address is a
 * multiple of 16.
 *
 *   u32x_load_quads(x, from, left)     lane l of x[k] is word 4l + k
 *   u32x_store_quads(to, left, x)
 *   u32x_load_run(x, from, left)       lane l of x[k] is word k * QK_U32_LANES + l: no shuffles on a CPU
 *   u32x_store_run(to, left, x)
 *   u32x_quads_to_run(x)               from the first order to the second
 *   u32x_deal(&a, &b)                  the even lanes of a and then b, and their odd lanes
 *   u32x_riffle(&a, &b)                the inverse
 *   u32x_lane(x, l)                    one lane
 *   u32x_lane_numbers()                0, 1, 2 and so on
 *   u32x_gather(from, at)              the word from[at] in each lane */
#ifndef QK_LANES_QUAD_H
#define QK_LANES_QUAD_H

#include "kernels/lanes/integer.h"

#define QK_QUAD_WORDS ((u64)4 * QK_U32_LANES)

#if !QK_VECTOR_BYTES

#if defined(QK_OPENCL) || defined(QK_CUDA)
typedef uint4 qk_quad;
#else
typedef struct __attribute__((aligned(16))) {
    u32 x, y, z, w;
} qk_quad;
#endif

QK_FUNCTION void u32x_load_run(u32x *x, const QK_GLOBAL u32 *from, u64 left) {
    if (left >= 4) {
        const qk_quad quad = *(const QK_GLOBAL qk_quad *)from;
        x[0] = quad.x, x[1] = quad.y, x[2] = quad.z, x[3] = quad.w;
    } else {
        x[0] = from[0], x[1] = left > 1 ? from[1] : 0, x[2] = left > 2 ? from[2] : 0, x[3] = 0;
    }
}

QK_FUNCTION void u32x_store_run(QK_GLOBAL u32 *to, u64 left, const u32x *x) {
    if (left >= 4) {
        qk_quad quad;
        quad.x = x[0], quad.y = x[1], quad.z = x[2], quad.w = x[3];
        *(QK_GLOBAL qk_quad *)to = quad;
        return;
    }
    to[0] = x[0];
    if (left > 1)
        to[1] = x[1];
    if (left > 2)
        to[2] = x[2];
}

QK_FUNCTION void u32x_deal(const u32x *a, const u32x *b) {
    (void)a, (void)b;
}

QK_FUNCTION void u32x_riffle(const u32x *a, const u32x *b) {
    (void)a, (void)b;
}

QK_FUNCTION u32 u32x_lane(u32x x, u32 lane) {
    (void)lane;
    return x;
}

QK_FUNCTION u32x u32x_lane_numbers(void) {
    return 0;
}

QK_FUNCTION u32x u32x_gather(const QK_GLOBAL u32 *from, u32x at) {
    return from[at];
}

#else

/* Out of line, so that the rare short run costs its callers no code and no registers. */
static __attribute__((noinline, cold, unused)) void qk_copy_words(void *to, const void *from, u64 count) {
    __builtin_memcpy(to, from, count * sizeof(u32));
}

QK_FUNCTION void u32x_load_run(u32x *x, const u32 *from, u64 left) {
    u32 part[QK_QUAD_WORDS];
    if (left < QK_QUAD_WORDS) {
        __builtin_memset(part, 0, sizeof part);
        qk_copy_words(part, from, left);
        from = part;
    }
    QK_UNROLL
    for (u64 k = 0; k < 4; k++)
        x[k] = u32x_load(from + k * QK_U32_LANES, QK_U32_LANES);
}

QK_FUNCTION void u32x_store_run(u32 *to, u64 left, const u32x *x) {
    u32 part[QK_QUAD_WORDS];
    QK_UNROLL
    for (u64 k = 0; k < 4; k++)
        u32x_store((left < QK_QUAD_WORDS ? part : to) + k * QK_U32_LANES, QK_U32_LANES, x[k]);
    if (left < QK_QUAD_WORDS)
        qk_copy_words(to, part, left);
}

/* A constant for each lane, and the lanes that such constants choose from two vectors. */
#if QK_U32_LANES == 4
#define QK_EACH_LANE(f) f(0), f(1), f(2), f(3)
#elif QK_U32_LANES == 8
#define QK_EACH_LANE(f) f(0), f(1), f(2), f(3), f(4), f(5), f(6), f(7)
#else
#define QK_EACH_LANE(f)                                                                                      \
    f(0), f(1), f(2), f(3), f(4), f(5), f(6), f(7), f(8), f(9), f(10), f(11), f(12), f(13), f(14), f(15)
#endif
#ifdef __clang__
#define QK_CHOOSE_LANES(a, b, f) __builtin_shufflevector(a, b, QK_EACH_LANE(f))
#else
#define QK_CHOOSE_LANES(a, b, f) __builtin_shuffle(a, b, (u32x){QK_EACH_LANE(f)})
#endif
#define QK_SAME_LANE(l) (l)
#define QK_EVEN_LANE(l) (2 * (l))
#define QK_ODD_LANE(l) (2 * (l) + 1)
#define QK_EARLY_LANE(l) ((l) / 2 + (l) % 2 * QK_U32_LANES)
#define QK_LATE_LANE(l) (QK_EARLY_LANE(l) + QK_U32_LANES / 2)

QK_FUNCTION void u32x_deal(u32x *a, u32x *b) {
    const u32x even = QK_CHOOSE_LANES(*a, *b, QK_EVEN_LANE);
    *b = QK_CHOOSE_LANES(*a, *b, QK_ODD_LANE);
    *a = even;
}

QK_FUNCTION void u32x_riffle(u32x *a, u32x *b) {
    const u32x early = QK_CHOOSE_LANES(*a, *b, QK_EARLY_LANE);
    *b = QK_CHOOSE_LANES(*a, *b, QK_LATE_LANE);
    *a = early;
}

QK_FUNCTION u32 u32x_lane(u32x x, u32 lane) {
    return x[lane];
}

QK_FUNCTION u32x u32x_lane_numbers(void) {
    return (u32x){QK_EACH_LANE(QK_SAME_LANE)};
}

QK_FUNCTION u32x u32x_gather(const u32 *from, u32x at) {
    u32x x = {0};
    QK_UNROLL
    for (u32 lane = 0; lane < QK_U32_LANES; lane++)
        x[lane] = from[at[lane]];
    return x;
}

#endif

QK_FUNCTION void u32x_load_quads(u32x *x, const QK_GLOBAL u32 *from, u64 left) {
    u32x run[4];
    u32x_load_run(run, from, left);
    u32x_deal(&run[0], &run[1]), u32x_deal(&run[2], &run[3]);
    u32x_deal(&run[0], &run[2]), u32x_deal(&run[1], &run[3]);
    x[0] = run[0], x[1] = run[1], x[2] = run[2], x[3] = run[3];
}

QK_FUNCTION void u32x_quads_to_run(u32x *x) {
    u32x_riffle(&x[0], &x[2]), u32x_riffle(&x[1], &x[3]);
    u32x_riffle(&x[0], &x[1]), u32x_riffle(&x[2], &x[3]);
}

QK_FUNCTION void u32x_store_quads(QK_GLOBAL u32 *to, u64 left, const u32x *x) {
    u32x run[4] = {x[0], x[1], x[2], x[3]};
    u32x_quads_to_run(run);
    u32x_store_run(to, left, run);
}

#endif
