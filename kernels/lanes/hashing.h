/* What hashes need of u32x (integer.h) beyond arithmetic.
 *
 *   QK_LARGE_FUNCTION                        starts a helper that a CPU calls, and a GPU inlines
 *   u32x_of_lanes(words)                     from an array of the item's own
 *   u32x_rotate(x, bits)                     to the right, by a constant from 1 to 31
 *   u32x_shift_signed(x, bits)               to the right, copying the sign
 *   u32x_add_aside(a, b)                     a + b, on another pipe than xor and rotation where there is one
 *   u32x_load_strided(x, from, stride, left) lane l of x[0..3] is the four words at from + l * stride, which
 * are aligned to 16 bytes; lanes from `left` on repeat the last u32x_store_strided(to, stride, left, x)  the
 * same words, for the lanes below `left` u32x_prefetch(from)                      a hint, which may point
 * anywhere u64x_shift(x, bits)                      to the right, on the u64x of wide.h u64x_mad_long(sum, a,
 * b)                 u64x_mad for long sums; not within a carry chain of limb.h */
#ifndef QK_LANES_HASHING_H
#define QK_LANES_HASHING_H

#include "kernels/lanes/quad.h"
#include "kernels/lanes/wide.h"

#if QK_VECTOR_BYTES
#include "kernels/lanes/hashing_vector.h"
#else

#define QK_LARGE_FUNCTION QK_FUNCTION

QK_FUNCTION u32x u32x_of_lanes(const u32 *words) {
    return *words;
}

QK_FUNCTION u32x u32x_rotate(u32x x, u32 bits) {
    return x >> bits | x << (32 - bits);
}

QK_FUNCTION u32x u32x_shift_signed(u32x x, u32 bits) {
    return (u32)((i32)x >> bits);
}

/* NVIDIA's multiplier is otherwise idle in a hash. The assembler turns a product with 1 back into an
 * addition, so the 1 is the height of the grid. */
QK_FUNCTION u32x u32x_add_aside(u32x a, u32x b) {
#if defined(QK_CUDA) || defined(QK_PTX)
    u32 one, sum;
    __asm__("mov.u32 %0, %%nctaid.y;" : "=r"(one));
    __asm__("mad.lo.u32 %0, %1, %2, %3;" : "=r"(sum) : "r"(b), "r"(one), "r"(a));
    return sum;
#else
    return a + b;
#endif
}

QK_FUNCTION void u32x_load_strided(u32x *x, QK_GLOBAL const u32 *from, u32 stride, u32 left) {
    (void)stride, (void)left;
    u32x_load_run(x, from, 4);
}

QK_FUNCTION void u32x_store_strided(QK_GLOBAL u32 *to, u32 stride, u32 left, const u32x *x) {
    (void)stride, (void)left;
    u32x_store_run(to, 4, x);
}

QK_FUNCTION void u32x_prefetch(QK_GLOBAL const u32 *from) {
    (void)from;
}

/* NVIDIA's assembler turns a run of wide multiply-adds into products and a tree of additions, but it leaves
 * this form as one instruction each. */
QK_FUNCTION u64x u64x_mad_long(u64x sum, u32x a, u32x b) {
#if defined(QK_CUDA) || defined(QK_PTX)
    __asm__("{ .reg .u32 l, h; mov.b64 {l, h}, %0; mad.lo.cc.u32 l, %1, %2, l; madc.hi.u32 h, %1, %2, h; "
            "mov.b64 %0, {l, h}; }"
            : "+l"(sum)
            : "r"(a), "r"(b));
    return sum;
#else
    return u64x_mad(sum, a, b);
#endif
}

QK_FUNCTION u64x u64x_shift(u64x x, u32 bits) {
    return x >> bits;
}

#endif
#endif
