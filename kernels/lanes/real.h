/* Real and complex numbers over lanes: one on a GPU, a vector's worth on a CPU. Define REAL_BYTES as 4 or 8
 * first. `reals` takes + - * with other `reals` and with a `real`. */
#ifndef QK_LANES_REAL_H
#define QK_LANES_REAL_H

#include "kernels/language.h"

#if REAL_BYTES == 8
typedef double real;
#else
typedef float real;
#endif

/* As stored in buffers. */
typedef struct __attribute__((aligned(2 * REAL_BYTES))) {
    real re, im;
} complex1;

#if QK_VECTOR_BYTES == 0

#define LANES 1
typedef real reals;
typedef complex1 complexes;

QK_FUNCTION reals reals_of(real x) {
    return x;
}

/* `yes` in each lane whose number equals `want` on the bits of `mask`, else `no`. Higher bits are ignored. */
QK_FUNCTION reals reals_select(u32 mask, u32 want, reals yes, reals no) {
    (void)mask, (void)want, (void)no;
    return yes;
}

/* Lane l is the number at base + offsets[l] bytes. With one lane, the offset must be 0. */
QK_FUNCTION complexes complexes_gather(const QK_GLOBAL u8 *base, QK_CONSTANT u64 *offsets) {
    (void)offsets;
    return *(const QK_GLOBAL complex1 *)base;
}

QK_FUNCTION void complexes_scatter(QK_GLOBAL u8 *base, QK_CONSTANT u64 *offsets, complexes z) {
    (void)offsets;
    *(QK_GLOBAL complex1 *)base = z;
}

#else
#include "kernels/lanes/real_vector.h"
#endif

/* Between any address spaces. GCC would copy a struct of vectors 16 bytes at a time. */
#define COMPLEXES_COPY(to, from) ((to).re = (from).re, (to).im = (from).im)

/* In this order of terms, a = a b needs no copies once they are fused. */
QK_FUNCTION complexes complexes_times(complexes a, complexes b) {
    complexes product;
    product.re = a.re * b.re - a.im * b.im;
    product.im = a.im * b.re + a.re * b.im;
    return product;
}

/* sum + a b */
QK_FUNCTION complexes complexes_add_product(complexes sum, complexes a, complexes b) {
    sum.re = sum.re + a.re * b.re - a.im * b.im;
    sum.im = sum.im + a.re * b.im + a.im * b.re;
    return sum;
}

QK_FUNCTION complexes complexes_of(real re, real im) {
    complexes all;
    all.re = reals_of(re);
    all.im = reals_of(im);
    return all;
}

/* Complex number `index` of a table. NVIDIA's OpenCL would copy it as a struct byte by byte. */
QK_FUNCTION complexes complexes_at(QK_CONSTANT void *table, int index) {
    QK_CONSTANT complex1 *number = (QK_CONSTANT complex1 *)table + index;
    return complexes_of(number->re, number->im);
}

QK_FUNCTION complexes complexes_select(u32 mask, u32 want, complexes yes, complexes no) {
    complexes chosen;
    chosen.re = reals_select(mask, want, yes.re, no.re);
    chosen.im = reals_select(mask, want, yes.im, no.im);
    return chosen;
}

QK_FUNCTION complex1 complex_of(real re, real im) {
    complex1 z;
    z.re = re;
    z.im = im;
    return z;
}

/* sum + a b */
QK_FUNCTION complex1 complex_add_product(complex1 sum, complex1 a, complex1 b) {
    return complex_of(sum.re + a.re * b.re - a.im * b.im, sum.im + a.re * b.im + a.im * b.re);
}

QK_FUNCTION real complex_norm(complex1 z) {
    return z.re * z.re + z.im * z.im;
}

#endif
