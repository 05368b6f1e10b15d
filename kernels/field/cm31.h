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

/* 1 / a, or 0 for 0. */
QK_FUNCTION cm31 cm31_inverse(cm31 a) {
    return cm31_mul_m31(cm31_conjugate(a), m31_inverse(cm31_norm(a)));
}

#endif
