/* CM31, the numbers re + im i with i^2 = -1, on each lane. Arguments and results are reduced. */
#ifndef QK_FIELD_CM31_H
#define QK_FIELD_CM31_H

#include "kernels/field/m31_sum.h"

typedef struct {
    u32x re, im;
} cm31;

QK_FUNCTION cm31 cm31_of(u32x re, u32x im) {
    const cm31 z = {re, im};
    return z;
}

QK_FUNCTION cm31 cm31_add(cm31 a, cm31 b) {
    return cm31_of(m31_add(a.re, b.re), m31_add(a.im, b.im));
}

QK_FUNCTION cm31 cm31_sub(cm31 a, cm31 b) {
    return cm31_of(m31_sub(a.re, b.re), m31_sub(a.im, b.im));
}

QK_FUNCTION cm31 cm31_conjugate(cm31 a) {
    return cm31_of(a.re, m31_neg(a.im));
}

QK_FUNCTION cm31 cm31_mul_m31(cm31 a, u32x b) {
    return cm31_of(m31_mul(a.re, b), m31_mul(a.im, b));
}

QK_FUNCTION cm31 cm31_mul(cm31 a, cm31 b) {
    return cm31_of(m31_dot2(a.re, b.re, a.im, M31_P - b.im), m31_dot2(a.re, b.im, a.im, b.re));
}

/* a times its conjugate, which is 0 only for 0. */
QK_FUNCTION u32x cm31_norm(cm31 a) {
    return m31_dot2(a.re, a.re, a.im, a.im);
}

/* Inverts `count` elements of M31, a constant of at most 16, by Montgomery's trick: one inversion in all, and
 * three products each. A zero stays zero, and does not disturb the others. */
QK_FUNCTION void m31_invert_each(u32x *x, u32 count) {
    const u32x one = u32x_splat(1);
    u32x before[16], product = one;
    QK_UNROLL
    for (u32 k = 0; k < count; k++) {
        const u32x nonzero = u32x_min(x[k], one);
        before[k] = product & (0 - nonzero);
        x[k] |= nonzero ^ 1;
        product = k ? m31_mul(product, x[k]) : x[k];
    }
    u32x inverse = m31_inverse(product);
    QK_UNROLL
    for (u32 k = count; k > 0; k--) {
        const u32x factor = x[k - 1];
        x[k - 1] = m31_mul(inverse, before[k - 1]);
        inverse = m31_mul(inverse, factor);
    }
}

/* The same for CM31. */
QK_FUNCTION void cm31_invert_each(cm31 *z, u32 count) {
    u32x norms[16];
    QK_UNROLL
    for (u32 k = 0; k < count; k++)
        norms[k] = cm31_norm(z[k]);
    m31_invert_each(norms, count);
    QK_UNROLL
    for (u32 k = 0; k < count; k++)
        z[k] = cm31_mul_m31(cm31_conjugate(z[k]), norms[k]);
}

#endif
