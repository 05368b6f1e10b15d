/* What hashes need of u32x (integer.h) and u64x (wide.h) beyond arithmetic.
 *
 *   u32x_of_lanes(words)            from an array of the item's own
 *   u32x_rotate(x, bits)            to the right, by a constant from 1 to 31
 *   u32x_funnel(low, high, bits)    the low word of a number of two words, shifted likewise
 *   u32x_shift_signed(x, bits)      to the right, copying the sign
 *   u64x_shift(x, bits)             to the right
 *   u32x_add_aside(a, b)            a + b, on another pipe than xor and rotation where there is one
 *
 * Lane l of x[0..3] is the four words at from + l * stride, which are aligned to 16 bytes:
 *
 *   u32x_load_strided(x, from, stride, left)    lanes from `left` on repeat the last
 *   u32x_store_strided(to, stride, left, x)     only the lanes below `left` */
#ifndef QK_LANES_HASHING_H
#define QK_LANES_HASHING_H

#include "kernels/lanes/quad.h"
#include "kernels/lanes/wide.h"

#if QK_VECTOR_BYTES
#include "kernels/lanes/hashing_vector.h"
#else

QK_FUNCTION u32x u32x_of_lanes(const u32 *words) {
    return *words;
}

/* Oclgrind lacks the funnel shift that its compiler makes of the plain form. */
QK_FUNCTION u32x u32x_funnel(u32x low, u32x high, u32 bits) {
#ifdef QK_OCLGRIND
    return (u32)(upsample(high, low) >> bits);
#else
    return low >> bits | high << (32 - bits);
#endif
}

/* A permutation of bytes reads one register, where a funnel shift reads two. */
QK_FUNCTION u32x u32x_rotate(u32x x, u32 bits) {
#if defined(QK_CUDA) || defined(QK_PTX)
    if (bits % 8 == 0) {
        __asm__("prmt.b32 %0, %0, 0, %1;" : "+r"(x) : "r"(0x32103210U >> bits / 2 & 0xFFFF));
        return x;
    }
#endif
#ifdef QK_OPENCL
    return rotate(x, 32 - bits);
#else
    return u32x_funnel(x, x, bits);
#endif
}

QK_FUNCTION u32x u32x_shift_signed(u32x x, u32 bits) {
    return (u32)((i32)x >> bits);
}

/* NVIDIA's multiplier is otherwise idle in a hash. The assembler sees through a product with 1, so the 1 is
 * the height of the grid. */
QK_FUNCTION u32x u32x_add_aside(u32x a, u32x b) {
#if defined(QK_CUDA) || defined(QK_PTX)
    u32 one;
    __asm__("mov.u32 %0, %%nctaid.y;" : "=r"(one));
    __asm__("mad.lo.u32 %0, %1, %2, %0;" : "+r"(a) : "r"(b), "r"(one));
    return a;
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

QK_FUNCTION u64x u64x_shift(u64x x, u32 bits) {
    return x >> bits;
}

#endif

#endif
